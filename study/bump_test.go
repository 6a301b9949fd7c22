package study_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/study"
)

// The spectra here are Gaussian peaks over a flat background of free yield, from 0 to 1.
const peakWidth = 0.03

var peakPlaces = []float64{0.2, 0.26, 0.32, 0.38, 0.44, 0.5, 0.56, 0.62, 0.68, 0.74}

func peaksOnFlat(t *testing.T, events []float64, edges []float64, unbinned bool) *model.Grid {
	t.Helper()
	region := model.Region{
		Name: "SR", Axis: &hist.Histogram{Edges: edges, Sums: make([]float64, len(edges)-1)}, Events: &model.Events{Values: events},
		Backgrounds: []model.Process{{Free: []string{"norm"}, Density: &model.Density{Kind: model.Bernstein, Arguments: []model.Formula{model.Number(1)}}}},
	}
	if !unbinned {
		region.Data, region.Events = &hist.Histogram{Sums: region.Events.Histogram(edges)}, nil
	}
	search, err := model.NewSearch(region)
	if err != nil {
		t.Fatal(err)
	}
	grid := &model.Grid{Labels: []string{"mass"}}
	for _, place := range peakPlaces {
		peak := &model.Density{Kind: model.Normal, Arguments: []model.Formula{model.Number(place), model.Number(peakWidth)}}
		m, err := search.Model(map[string][]model.Process{"SR": {{Density: peak, Yield: 10}}})
		if err != nil {
			t.Fatal(err)
		}
		grid.Points = append(grid.Points, point(m, place))
	}
	return grid
}

// largestQ0 maximises the sum over events of ln(1 + f (s - 1)) in the signal's fraction f, by Newton's method.
// s is the signal's density at an event, or its mean in that event's bin. The yield drops out of the ratio.
func largestQ0(events, edges []float64, unbinned bool) (largest float64) {
	excesses := make([]float64, len(events))
	for _, place := range peakPlaces {
		peak := distuv.Normal{Mu: place, Sigma: peakWidth}
		for i, x := range events {
			excesses[i] = peak.Prob(x) - 1
			if bin, _ := slices.BinarySearch(edges, x); !unbinned {
				excesses[i] = (peak.CDF(edges[bin])-peak.CDF(edges[bin-1]))/(edges[bin]-edges[bin-1]) - 1
			}
		}
		fraction, q0 := 0.0, 0.0
		for step := 1.0; math.Abs(step) > 1e-7 && fraction >= 0; fraction += step {
			slope, curvature := 0.0, 0.0
			for _, e := range excesses {
				score := e / (1 + fraction*e)
				slope, curvature = slope+score, curvature+score*score
			}
			step = slope / curvature
		}
		for _, e := range excesses {
			q0 += 2 * math.Log1p(max(fraction, 0)*e)
		}
		largest = max(largest, q0)
	}
	return largest
}

func TestGlobalPValueOfDensitiesAgainstBruteForce(t *testing.T) {
	const background, toys, bruteToys = 40, 2500, 5000
	edges := hist.Uniform(25, 0, 1)
	for _, unbinned := range []bool{false, true} {
		t.Run(fmt.Sprint("unbinned ", unbinned), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(5, 6))
			flat := func(n int) (events []float64) {
				for range n {
					events = append(events, random.Float64())
				}
				return events
			}
			seen := append(flat(background), 0.47, 0.485, 0.5, 0.51, 0.515)
			g := runGrid(t, peaksOnFlat(t, seen, edges, unbinned), study.GridOptions{Options: asymptotic, GlobalToys: toys}).Global
			observed, want := largestQ0(seen, edges, unbinned), 0.0
			for range bruteToys {
				if largestQ0(flat(int(distuv.Poisson{Lambda: float64(len(seen)), Src: random}.Rand())), edges, unbinned) >= observed {
					want += 1.0 / bruteToys
				}
			}
			t.Logf("%v ± %v, and by brute force %v", g.P0, g.Error, want)
			near(t, "q0", g.Q0, observed, 1e-4)
			near(t, "global p", g.P0, want, 3*math.Hypot(g.Error, math.Sqrt(want/bruteToys)))
		})
	}
}
