package present

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/study"
)

// limitsAt draws limits of mu, and of 2 mu expected, on cross sections in pb at two masses.
func limitsAt(unit string, masses, crossSections [2]float64, mu, cl float64) plot.Figure {
	r := &study.GridResult{Coordinates: study.Coordinates{Labels: []string{"mass"}, Units: []string{unit}, Axes: []int{0}}, CL: cl, Mu: 1}
	for i, mass := range masses {
		r.Points = append(r.Points, study.Point{
			Values: []float64{mass}, CrossSection: crossSections[i], Limit: mu, ExpectedLimit: infer.Band{mu, 1.5 * mu, 2 * mu, 3 * mu, 4 * mu},
		})
	}
	return GridExclusion(r)
}

func labelledLayers[L plot.Layer](f plot.Figure, label string) (found []L) {
	for _, p := range f.Panels {
		for _, layer := range p.Layers {
			if _, k := describe(layer); k.label == label && is[L](layer) {
				found = append(found, layer.(L))
			}
		}
	}
	return found
}

func TestOverlayOfLimits(t *testing.T) {
	a := Scenario{"A", limitsAt("GeV", [2]float64{500, 1000}, [2]float64{0.1, 0.001}, 1, 0.95)}
	b := Scenario{"B", limitsAt("TeV", [2]float64{0.5, 0.8}, [2]float64{0.1, 0.02}, 3, 0.95)} // drawn in pb, where the first is in fb
	f := must(Overlay(a, b))
	for _, want := range []plot.Line{
		{Label: "A: observed", X: []float64{500, 1000}, Y: []float64{100, 1}, Color: plot.Blue},
		{Label: "A: expected", X: []float64{500, 1000}, Y: []float64{200, 2}, Color: plot.Blue, Dash: plot.Dashed},
		{Label: "B: observed", X: []float64{500, 800}, Y: []float64{300, 60}, Color: plot.Orange},
		{Label: "B: expected", X: []float64{500, 800}, Y: []float64{600, 120}, Color: plot.Orange, Dash: plot.Dashed},
		{Label: "B: theory", X: []float64{500, 800}, Y: []float64{100, 20}, Color: plot.Orange, Dash: plot.DashDotted},
	} {
		got := labelledLayers[plot.Line](f, want.Label)
		if len(got) != 1 || got[0].Color != want.Color || got[0].Dash != want.Dash || !floats.EqualApprox(got[0].X, want.X, 1e-12) || !floats.EqualApprox(got[0].Y, want.Y, 1e-12) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	if bands := only(f.Panels[0].Layers, func(l plot.Layer) bool { return is[plot.Band](l) }); len(bands) != 2 || !floats.EqualApprox(bands[0].(plot.Band).Hi, []float64{400, 4}, 1e-12) {
		t.Errorf("the bands are not the first's: %v", bands)
	}

	b.Figure = limitsAt("TeV", [2]float64{0.5, 1}, [2]float64{0.1, 0.001}, 3, 0.95)
	f = must(Overlay(must(Showing([]string{"expected", "theory"}, a, b))...))
	if labels := each(f.Panels[0].Layers, func(l plot.Layer) string { return l.(plot.Line).Label }); !slices.Equal(labels, []string{"Theory", "A", "B"}) {
		t.Errorf("the expected limits with a common theory have the layers %q", labels)
	}
	for _, other := range []plot.Figure{limitsAt("GeV", [2]float64{5, 9}, [2]float64{1, 1}, 1, 0.9), limitsAt("mm", [2]float64{5, 9}, [2]float64{1, 1}, 1, 0.95)} {
		if _, err := Overlay(a, Scenario{"B", other}); err == nil {
			t.Errorf("%s against %s was overlaid", axisTitle(other.Panels[0].Y), axisTitle(other.Panels[0].X))
		}
	}
}

func TestOverlayMatchesPullsByName(t *testing.T) {
	pulls := func(from, to int, sign float64) plot.Figure {
		return Pulls(&infer.FitResult{Parameters: indexed(to-from, func(i int) infer.FittedParameter {
			return infer.FittedParameter{Name: fmt.Sprint("p", from+i), Pull: sign * float64(from+i) / 100, Constraint: 1}
		})})
	}
	f, counts := must(Overlay(Scenario{"A", pulls(1, 46, 1)}, Scenario{"B", pulls(30, 90, -1)})), map[plot.Color]int{}
	for _, p := range f.Panels {
		for _, layer := range p.Layers {
			points, _ := layer.(plot.Points)
			for i, y := range points.Y {
				if math.IsNaN(y) {
					continue
				}
				counts[points.Color]++
				isFirst, row := points.Color == plot.Blue, math.Round(y)
				if p.Y.Categories[int(row)] != fmt.Sprintf("p%.0f", math.Abs(100*points.X[i])) || isFirst != (points.X[i] > 0) || isFirst != (y < row) {
					t.Errorf("the pull %v lies at %v, by %s", points.X[i], y, p.Y.Categories[int(row)])
				}
			}
		}
	}
	if counts[plot.Blue] != 45 || counts[plot.Orange] != 60 {
		t.Errorf("the numbers of pulls are %v", counts)
	}
}

func TestReferencesTakeTheFiguresUnits(t *testing.T) {
	limits := limitsAt("GeV", [2]float64{500, 1000}, [2]float64{0.1, 0.001}, 1, 0.95)
	for _, c := range []load.Curve{
		{Names: [2]string{"m", "xs"}, Units: [2]string{"TEV", "pb"}, Pieces: [][]plot.XY{{{2, 0.003}, {1, 0.05}}}},
		{Names: [2]string{"xs", "Mass"}, Units: [2]string{"fb", "GeV"}, Pieces: [][]plot.XY{{{50, 1000}, {3, 2000}}}},
	} {
		got := labelledLayers[plot.Line](must(WithReferences(limits, Reference{Label: "SSM", Curve: &c})), "SSM")
		if len(got) != 1 || !floats.EqualApprox(slices.Concat(got[0].X, got[0].Y), []float64{1000, 2000, 50, 3}, 1e-12) {
			t.Errorf("%v is drawn as %v", c, got)
		}
	}
	bare := &load.Curve{Names: [2]string{"m", "xs"}, Units: [2]string{"GeV", ""}, Pieces: [][]plot.XY{{{1, 1}}}}
	if _, err := WithReferences(limits, Reference{Curve: bare}); err == nil || !strings.Contains(err.Error(), `"xs [fb]"`) {
		t.Errorf("a column without a unit gives %v", err)
	}
}

func TestEveryKindCanBeOpened(t *testing.T) {
	opened := map[*Kind]bool{}
	for _, saved := range savedTypes {
		opened[KindOf(saved.empty())] = true
	}
	for _, kind := range kinds {
		if !opened[kind] {
			t.Errorf("a saved result of %s is not recognised", kind.Name)
		}
	}
}

func TestOverlayOfSummariesKeepsEveryNumber(t *testing.T) {
	summary := func(values ...float64) plot.Figure {
		all := indexed(len(values), func(i int) infer.Ranking {
			return infer.Ranking{POI: fmt.Sprint("c", i), MuHat: values[i], Total: infer.Uncertainty{Down: 0.2, Up: 0.3}, Statistical: infer.Uncertainty{Down: 0.1, Up: 0.2}}
		})
		return ParameterSummary(&infer.RankResult{Ranking: all[0], Others: all[1:]})
	}
	f := must(Overlay(Scenario{"A", summary(1.11, 2.22)}, Scenario{"B", summary(3.33, 4.44, 5.55)}))
	svg := string(must(f.Encode(".svg")))
	for _, value := range []string{"1.11", "2.22", "3.33", "4.44", "5.55"} {
		if !strings.Contains(svg, value) {
			t.Errorf("the value %s is not written", value)
		}
	}
	if boxes := labelledLayers[plot.Region](f, "B: statistical"); len(boxes) != 1 || math.Abs(boxes[0].Rings[2][0][0]-5.45) > 1e-12 {
		t.Errorf("the second's statistical errors are %v", boxes)
	}
}
