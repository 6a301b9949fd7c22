package density

import (
	"encoding/json"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/model"
)

func TestAgreesWithRooFit(t *testing.T) {
	var table map[string]struct{ Values, Bins []float64 }
	text, err := os.ReadFile("testdata/roofit.json")
	if err == nil {
		err = json.Unmarshal(text, &table)
	}
	if err != nil {
		t.Fatal(err)
	}
	var s setup
	for name, d := range rooFitCases(&s) {
		tolerance, c := 1e-8, compiled(t, d, edges)
		if name == "landau" { // for which ROOT has CERNLIB's approximation
			tolerance = 1e-6
		}
		checkClose(t, name, evaluate(t, onPlaces(c, places), s.x, nil).Values, table[name].Values, tolerance)
		if name != "linear_histogram" {
			checkClose(t, name+" in bins", evaluate(t, onBins(c, edges, false), s.x, nil).Values, table[name].Bins, tolerance)
		}
	}
}

// evaluators returns one for each way of binding.
func evaluators(d *Density) map[string]*Evaluator {
	return map[string]*Evaluator{"places": onPlaces(d, places), "bins": onBins(d, edges, false), "centres": onBins(d, edges, true)}
}

func TestSlopesMatchDifferences(t *testing.T) {
	var s setup
	for name, d := range allCases(&s) {
		c := compiled(t, d, edges)
		for binding, e := range evaluators(c) {
			if d.Kind == model.Convolution && binding == "centres" {
				continue
			}
			exact := evaluate(t, e, s.x, all(e))
			for k, i := range c.Parameters {
				if c.Choices != nil && c.Choices[0].Index == i {
					continue
				}
				h, x := 1e-5*min(max(math.Abs(s.x[i]), 0.01), 3), slices.Clone(s.x)
				x[i] = s.x[i] + h
				want := evaluate(t, e, x, nil).Values
				x[i] = s.x[i] - h
				floats.Sub(want, evaluate(t, e, x, nil).Values)
				floats.Scale(0.5/h, want)
				if limit := 1e-7*floats.Norm(want, 1) + 1e-14/h; !(floats.Distance(exact.Slopes[k], want, 1) <= limit) {
					t.Errorf("%s on %s, parameter %d:\n got %v\nwant %v", name, binding, k, exact.Slopes[k], want)
				}
			}
		}
	}
}

// The likelihood's grid is a second way to the bins, from the values alone.
func TestPanelsGiveTheBins(t *testing.T) {
	var s setup
	for name, d := range allCases(&s) {
		c := compiled(t, d, edges)
		breaks, err := c.Panels(s.x, 1e-12)
		if err != nil {
			t.Fatal(name, err)
		}
		breaks = slices.Compact(slices.Sorted(slices.Values(append(breaks, edges...))))
		var nodes, weights []float64
		for i, to := range breaks[1:] {
			for j, u := range shortRule().Nodes {
				nodes, weights = append(nodes, breaks[i]+u*(to-breaks[i])), append(weights, shortRule().Weights[j]*(to-breaks[i]))
			}
		}
		sums := make([]float64, len(edges)-1)
		for i, value := range evaluate(t, onPlaces(c, nodes), s.x, nil).Values {
			sums[floats.Within(edges, nodes[i])] += value * weights[i]
		}
		if want := evaluate(t, onBins(c, edges, false), s.x, nil).Values; !floats.EqualApprox(sums, want, 1e-10) {
			t.Errorf("%s:\n got %v\nwant %v", name, sums, want)
		}
	}
}

func TestResultsDoNotDependOnHistory(t *testing.T) {
	var s setup
	for name, d := range allCases(&s) {
		c := compiled(t, d, edges)
		for binding, used := range evaluators(c) {
			moved, some := slices.Clone(s.x), all(used)
			moved[c.Parameters[0]] *= 1.01
			some[0] = false
			used.Set(make([]float64, len(s.x)), some)
			used.Block(0)
			evaluate(t, used, moved, all(used))
			partly, got := evaluate(t, used, s.x, some), evaluate(t, used, s.x, all(used))
			if want := evaluate(t, evaluators(c)[binding], s.x, all(used)); !reflect.DeepEqual(got, want) || !slices.Equal(partly.Values, want.Values) {
				t.Errorf("%s on %s:\n got %v\nwant %v", name, binding, got, want)
			}
			if !reflect.DeepEqual(partly.Slopes[1:], got.Slopes[1:]) || floats.Norm(partly.Slopes[0], 1) != 0 {
				t.Errorf("%s on %s: %v without the first derivative, and %v with it", name, binding, partly.Slopes, got.Slopes)
			}
		}
	}
}

func TestManyPlacesAndNewOnes(t *testing.T) {
	var s setup
	c := compiled(t, allCases(&s)["fractions"], edges)
	e := onPlaces(c, places)
	few := evaluate(t, e, s.x, all(e))
	const repeats = (keptBlocks+3)*BlockSize/8 - 5
	many := slices.Repeat(places, repeats)
	slices.Reverse(many[len(many)-8:])
	e.BindPlaces(many)
	for range 2 {
		got := evaluate(t, e, s.x, all(e))
		slices.Reverse(got.Slopes[2][len(many)-8:])
		if !slices.Equal(got.Slopes[2], slices.Repeat(few.Slopes[2], repeats)) {
			t.Error("the blocks differ")
		}
	}
	e.BindBins(edges)
	checkClose(t, "the sum of the bins", []float64{floats.Sum(evaluate(t, e, s.x, nil).Values)}, []float64{1}, 1e-15)
	e.BindPlaces(nil)
	if got := evaluate(t, e, s.x, all(e)); got.Values != nil {
		t.Errorf("no places give %v", got)
	}
}

func TestWarmEvaluatorsDoNotAllocate(t *testing.T) {
	var s setup
	for name, d := range allCases(&s) {
		c := compiled(t, d, edges)
		e, x := c.NewEvaluator(), slices.Clone(s.x)
		wanted := all(e)
		both := func() {
			for _, factor := range [...]float64{1, 1.001} {
				x[c.Parameters[0]] = s.x[c.Parameters[0]] * factor
				e.Set(x, wanted)
				e.BindPlaces(places)
				e.Block(0)
				e.BindBins(edges)
				e.Block(0)
			}
		}
		both()
		if n := testing.AllocsPerRun(1, both); n != 0 {
			t.Errorf("%s: %v allocations", name, n)
		}
	}
}

func TestFixedPartsAreNotComputedAgain(t *testing.T) {
	var s setup
	e := onBins(compiled(t, having(s.of(model.Sum, 0.1), s.of(model.Voigt, 125, 2, 1), s.of(model.Exponential, -0.1)), edges), edges, false)
	evaluate(t, e, s.x, all(e))
	s.x[0], s.x[4] = 0.2, -0.2
	evaluate(t, e, s.x, all(e))
	if peak, slope := e.root.children[0].version, e.root.children[1].version; peak != 1 || slope != 2 {
		t.Errorf("the peak was computed %d times, and the slope %d", peak, slope)
	}
}

func TestDomains(t *testing.T) {
	var s setup
	peak := s.of(model.Normal, 125, 0)
	peak.Name = "peak"
	for want, d := range map[string]model.Density{
		`"peak": its sigma is not above zero`:     having(s.of(model.Sum, 0.5), s.of(model.Exponential, 0), peak),
		"its alpha is zero":                       s.of(model.CrystalBall, 125, 1, 0, 2),
		"its resolution is not above zero":        smear(s.of(model.BreitWigner, 125, 1), s.of(model.Normal, 0, -1)),
		`"bernstein": it has no finite integral`:  s.of(model.Bernstein, 1, -2),
		`"argus": it has no finite integral`:      s.of(model.Argus, 90, -1, 0.5),
		`"formula": it has no finite integral`:    s.formula("1/sq(x-x0)", 130.3),
		`"formula": it has no finite integral a`:  s.formula("x > x0 ? (x-x0)^-1.5 : 0", 130.3),
		`"formula": it is not a finite number`:    s.formula("(x-x0)^x1", 110, 0.5),
		`"voigt": it is not a finite number`:      s.of(model.Voigt, 125, 1, -1),
		"an argument is not a finite number":      s.of(model.Exponential, math.NaN()),
		"do not add up":                           having(s.of(model.Sum, 1, -1), s.of(model.Exponential, 0), s.of(model.Exponential, 1)),
		"its index is not the number of a part":   having(model.Density{Kind: model.Choice, Index: s.names([]float64{1})[0]}, peak),
		`"formula": it has no finite integral ab`: smear(s.of(model.Normal, 125, 1), s.formula("0*x")),
	} {
		for binding, e := range evaluators(compiled(t, d, edges)) {
			e.Set(s.x, all(e))
			if _, ok := e.Block(0); ok || !strings.Contains(e.Fault().Error(), want) {
				t.Errorf("on %s: got %v, want %s", binding, e.Fault(), want)
			}
		}
	}
}

func TestChoice(t *testing.T) {
	var s setup
	d := having(model.Density{Kind: model.Choice, Index: s.names([]float64{1})[0], Penalty: 0.5}, s.of(model.Normal, 125, -1), s.of(model.Chebychev, 2))
	c := compiled(t, d, edges)
	if want := []Choice{{0, [][]int{{1, 2}, {3}}, 0.5}}; !reflect.DeepEqual(c.Choices, want) {
		t.Errorf("got %v, want %v", c.Choices, want)
	}
	e := onPlaces(c, []float64{100, 160})
	e.Set(s.x, all(e))
	rows, ok := e.Block(0)
	if !ok || rows.Slopes[0] != nil || rows.Slopes[1] != nil {
		t.Fatalf("got %v, %v", rows, e.Fault())
	}
	checkClose(t, "a line that goes negative", rows.Values, []float64{-1.0 / 60, 3.0 / 60}, 1e-14)
}

func TestExtendedHistogram(t *testing.T) {
	d := model.Density{Kind: model.Histogram, Extended: true, Edges: []float64{0, 1, 3}, Arguments: []model.Formula{
		{Expression: "x0*exp(x1)", Parameters: []string{"0", "2"}}, {Expression: "x1*exp(x0)", Parameters: []string{"2", "1"}},
	}}
	e := onBins(compiled(t, d, d.Edges), []float64{0, 2, 3}, false)
	checkClose(t, "bins", evaluate(t, e, []float64{2, 6, math.Ln2}, all(e)).Values, []float64{10.0 / 16, 6.0 / 16}, 1e-15)
	sum, slopes := e.Sum()
	checkClose(t, "sum", append([]float64{sum}, slopes...), []float64{16, 2, 16, 2}, 1e-15)
}
