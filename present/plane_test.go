package present

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/study"
)

// stored returns a result as it comes back from JSON.
func stored[R any](t *testing.T, r *R) *R {
	t.Helper()
	back := new(R)
	if err := json.Unmarshal(must(json.Marshal(r)), back); err != nil {
		t.Fatal(err)
	}
	return back
}

func withoutRegions(r study.GridResult) *study.GridResult {
	r.Points = each(r.Points, func(p study.Point) study.Point {
		p.Region = ""
		return p
	})
	return &r
}

// encloses applies the even-odd rule.
func encloses(rings [][]plot.XY, x, y float64) (inside bool) {
	for _, ring := range rings {
		for i, a := range ring {
			if b := ring[(i+1)%len(ring)]; (a[1] > y) != (b[1] > y) && x < a[0]+(y-a[1])*(b[0]-a[0])/(b[1]-a[1]) {
				inside = !inside
			}
		}
	}
	return inside
}

// checkMap compares the colour just beside each inner point of the example's plane with a value.
func checkMap(t *testing.T, p plot.Panel, x, y, want []float64) {
	t.Helper()
	levels, checked := layers[plot.Levels](p, "")[0], 0
	for i := range want {
		if y[i] == 0 || y[i] == 800 || x[i] == 1600 || x[i]-y[i] <= 200 || x[i] == 400 {
			continue
		}
		top := 0
		for k, rings := range levels.Above {
			top = either(encloses(rings, x[i]+1e-6, y[i]+2e-6), k, top)
		}
		value := min(want[i], levels.Values[len(levels.Above)])
		if value < levels.Values[top]*0.999 || value > levels.Values[top+1]*1.001 {
			t.Errorf("(%v, %v) has the colour of %v to %v, and the value %v", x[i], y[i], levels.Values[top], levels.Values[top+1], want[i])
		}
		checked++
	}
	equal(t, "enough points", checked > 40, true)
}

func TestLimitMap(t *testing.T) {
	r := stored(t, massPlane())
	p, x, y := panels(LimitMap(r))[0], field(r.Points, "values.0"), field(r.Points, "values.1")
	checkMap(t, p, x, y, times(1000, field(r.Points, "cross_section_limit_obs")))
	equal(t, "unit", layers[plot.Levels](p, "")[0].Scale.Unit, "fb")
	equal(t, "contour", layer[plot.Curves](t, p, "Observed").Lines, r.Contour("observed").Lines)

	for i := range r.Points {
		r.Points[i].Limit, r.Points[i].CrossSection = math.NaN(), math.NaN()
	}
	checkMap(t, panels(LimitMap(r))[0], x, y, field(r.Points, "limit_exp.2"))
}

func TestAPlaneKeepsToItsGridAndShadesTheExcludedSide(t *testing.T) {
	r := stored(t, massPlane())
	for _, f := range []plot.Figure{GridExclusion(r), GridSignificance(r)} {
		p := panels(f)[0]
		same(t, "range", []float64{*p.X.Min, *p.X.Max, *p.Y.Min}, []float64{400, 1600, 0})
		equal(t, "first in the legend", p.Legend.Order[0], "observed")
		side := layer[plot.Region](t, p, "Observed")
		for _, at := range only(r.Points, func(p study.Point) bool { return p.Values[0] < 1600 && p.Values[0]-p.Values[1] > 200 }) {
			equal(t, "shading at "+at.Name, encloses(side.Rings, at.Values[0]+1e-6, at.Values[1]+1e-6), at.CLs < 0.05)
		}
	}
	both := panels(GridSignificance(r))[0]
	equal(t, "exclusion", layer[plot.Curves](t, both, "Expected 95").Lines, r.Contour("expected").Lines)
	equal(t, "discovery", layer[plot.Curves](t, both, `Expected $5`).Lines, r.Contour("discovery_expected").Lines)
	for _, dots := range layers[plot.Points](panels(GridPoints(r))[0], "") {
		own := only(r.Points, func(p study.Point) bool { return p.Region == dots.Name })
		same(t, dots.Name, slices.Concat(dots.X, dots.Y), slices.Concat(field(own, "values.0"), field(own, "values.1")))
	}
}

func TestKinematicEdge(t *testing.T) {
	ends := func(r *study.GridResult) (found []float64) {
		for _, l := range layers[plot.Line](panels(GridExclusion(r))[0], `$\Delta m`) {
			found = append(found, l.X[0], l.Y[0], l.X[len(l.X)-1], l.Y[len(l.Y)-1])
		}
		return found
	}
	r := *massPlane()
	same(t, "found", ends(&r), []float64{400, 200, 1000, 800})
	r.Axes = []int{1, 0}
	same(t, "with the axes swapped", ends(&r), []float64{200, 400, 800, 1000})
	r.Axes, r.Edge = []int{0, 1}, new(172.5)
	same(t, "given", ends(stored(t, &r)), []float64{400, 227.5, 972.5, 800})
	r.Edge, r.Points = nil, only(r.Points, func(p study.Point) bool { return p.Values[0] >= 1000 })
	equal(t, "of a rectangle", len(ends(&r)), 0)
}

func TestSignificanceAgainstMass(t *testing.T) {
	r := stored(t, massScan())
	both, mass := panels(GridSignificance(r)), field(r.Points, "values.0")
	checkLine(t, both[0], "Expected", mass, field(r.Points, "Z_exp"))
	checkLine(t, both[1], "", mass, field(r.Points, "Z_obs"))
	equal(t, "logarithmic", both[0].Y.Log, true)

	// One-sided tails: 7.6e-24 at 10 sigma, and 2.8e-89 at 20.
	for _, c := range []struct {
		z, observed, floor float64
	}{{10, 0.5, 7.6e-24}, {20, math.NaN(), 2.8e-89}, {1, 1e-40, 1e-40}} {
		for i := range r.Points {
			r.Points[i].ExpectedZ, r.Points[i].P0 = c.z, c.observed
		}
		if floor := *panels(GridDiscovery(r))[0].Y.Min; floor > c.floor || floor < c.floor/1000 {
			t.Errorf("the p-values end at %g, and the curves at %g", floor, c.floor)
		}
	}
}

func TestLuminosityNeeded(t *testing.T) {
	grid := exampleGrid("resonance")
	grid.Points = grid.Points[:3]
	options := study.ReachOptions{Options: asymptotic, To: 200, Steps: 2, PerPoint: true}
	r := stored(t, must(study.GridReach(context.Background(), grid, options)))
	p, mass := panels(LuminosityNeeded(r))[0], field(r.Signals, "values.0")
	for label, key := range map[string]string{"95": "lumi_exclusion", "$3": "lumi_evidence", "$5": "lumi_discovery"} {
		checkLine(t, p, label, mass, field(r.Signals, key))
	}
	checkColumns(t, LuminosityTable(r), r.Signals, map[string]string{
		"mass": "values.0", "lumi_exclusion": "lumi_exclusion", "lumi_evidence": "lumi_evidence", "lumi_discovery": "lumi_discovery",
	})

	// A plane's colours are those of a known function.
	r = reachOf("stop")
	for i, s := range r.Signals {
		r.Signals[i].Discovery = either(s.Values[0] > 1400, math.NaN(), math.Exp(s.Values[0]/200+s.Values[1]/400))
	}
	want := each(r.Signals, func(s study.SignalReach) float64 { return either(s.Values[0] > 1400, math.Inf(1), s.Discovery) })
	checkMap(t, panels(LuminosityNeeded(r))[0], field(r.Signals, "values.0"), field(r.Signals, "values.1"), want)
}

func TestTheBandsRowsFollowTheExpectedExclusion(t *testing.T) {
	titles := strings.Join(each(contourText(massScan())[1:9], func(row []string) string { return row[0] }), "|")
	equal(t, "rows", titles, "Excluded|  with theory -1 sigma|  with theory +1 sigma|Expected exclusion|"+
		"  with limits at -2 sigma|  with limits at -1 sigma|  with limits at +1 sigma|  with limits at +2 sigma")
}
