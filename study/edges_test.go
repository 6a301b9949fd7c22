package study_test

import (
	"math"
	"slices"
	"testing"

	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/study"
)

// The signal is 1e7 g^2 / m, and changes tenfold between neighbours.
func TestContourOnASteepGrid(t *testing.T) {
	grid := &model.Grid{Labels: []string{"m", "g"}}
	for i := range 7 * 7 {
		m, g := math.Pow(10, float64(i/7)/2), math.Pow(10, float64(i%7)/2-4)
		grid.Points = append(grid.Points, point(counting(1e7*g*g/m, 400, 400), m, g))
	}
	vertices := slices.Concat(runGrid(t, grid, study.GridOptions{Options: asymptotic}).Contour("expected").Lines...)
	if len(vertices) == 0 {
		t.Fatal("no contour")
	}
	for _, v := range vertices {
		near(t, "the signal on the contour, over the limit", 1e7*v[1]*v[1]/v[0]/excludedSignal(400), 1, 0.05)
	}
}

func TestAPointWithoutSignalIsNotExcluded(t *testing.T) {
	grid := &model.Grid{Labels: []string{"mass"}}
	for mass, signal := range []float64{200, 150, 0, 100, 10} {
		grid.Points = append(grid.Points, point(counting(signal, 400, 400), float64(mass)))
	}
	r := runGrid(t, grid, study.GridOptions{GlobalToys: 100})
	ranges := r.Contour("observed").Ranges
	if p := r.Points[2]; r.Failed != 0 || p.CLs != 1 || !math.IsNaN(p.Limit) || len(ranges) != 2 || ranges[0][1] >= 2 || ranges[1][0] <= 2 {
		t.Errorf("%v are excluded, and the point is %+v", ranges, p)
	}
	grid.Points = grid.Points[2:3]
	if _, err := study.Grid(t.Context(), grid, study.GridOptions{}); err == nil {
		t.Error("a grid without any signal has a result")
	}
}

func TestBlindedChannelsGiveExpectedResults(t *testing.T) {
	m := modelOf(channel("SR", []float64{10}, []float64{400}, []float64{777}), channel("CR", []float64{0}, []float64{50}, []float64{50}))
	m.Channels[0].Blinded = true
	p := runGrid(t, &model.Grid{Labels: []string{"mass"}, Points: []model.Point{point(m, 1)}}, study.GridOptions{Options: asymptotic}).Points[0]
	if near(t, "the grid's limit", p.ExpectedLimit[2], excludedSignal(400)/10, 1e-3); !math.IsNaN(p.Limit) || !math.IsNaN(p.Z) {
		t.Errorf("the point has observed results: %+v", p)
	}
	r, err := study.Reach(t.Context(), m, study.ReachOptions{Options: asymptotic, Luminosity: 1, Steps: 2})
	if err != nil {
		t.Fatal(err)
	}
	near(t, "the reach's limit", r.Points[0].ExpectedLimit[2], excludedSignal(400)/10, 1e-3)
}
