package study_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/study"
)

var asymptotic = infer.Options{Method: infer.Asymptotic}

func channel(name string, signal, background, data []float64) model.Channel {
	return model.Channel{Name: name, Data: data, Samples: []model.Sample{
		{Name: "signal", Yields: signal, Factors: []model.Factor{{Parameter: "mu"}}},
		{Name: "background", Yields: background},
	}}
}

func modelOf(channels ...model.Channel) *model.Model {
	return &model.Model{POI: "mu", Parameters: []model.Parameter{model.Normalisation("mu")}, Channels: channels}
}

func counting(s, b, n float64) *model.Model {
	return modelOf(channel("SR", []float64{s}, []float64{b}, []float64{n}))
}

// withRate gives one sample of the first channel a rate uncertainty.
func withRate(m *model.Model, sample int, name string, size float64) *model.Model {
	s := &m.Channels[0].Samples[sample]
	s.Rates = append(s.Rates, model.Rate{Parameter: name, Up: 1 + size, Down: 1 / (1 + size)})
	m.Parameters = append(m.Parameters, model.Systematic(name))
	return m
}

func point(m *model.Model, values ...float64) model.Point {
	return model.Point{Name: fmt.Sprint(values), Values: values, Model: func() (*model.Model, error) { return m, nil }}
}

func runGrid(t *testing.T, grid *model.Grid, options study.GridOptions) *study.GridResult {
	t.Helper()
	r, err := study.Grid(t.Context(), grid, options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %v, want %v within %v", what, got, want, tolerance)
	}
}

// solve returns where a rising function passes zero.
func solve(f func(float64) float64) float64 {
	low, high := 1e-9, 1e9
	for range 200 {
		if middle := math.Sqrt(low * high); f(middle) > 0 {
			high = middle
		} else {
			low = middle
		}
	}
	return low
}

// excludedSignal is the asymptotic 95% limit on a count that equals its known background.
func excludedSignal(b float64) float64 {
	return solve(func(s float64) float64 { return math.Sqrt(2*(s-b*math.Log1p(s/b))) - 1.959964 })
}

func asimovZ(s, b float64) float64 { return math.Sqrt(2 * ((s+b)*math.Log1p(s/b) - s)) }

func signalFor(z, b float64) float64 {
	return solve(func(s float64) float64 { return asimovZ(s, b) - z })
}

func TestMassLimits(t *testing.T) {
	const b = 400
	grid := &model.Grid{Labels: []string{"mass", "width"}}
	for _, mass := range []float64{900, 100, 300, 500, 200, 400, 600, 700, 800} {
		p := point(counting(2000*math.Exp(-mass/150), b, b), mass, 0.1)
		p.CrossSection, p.TheoryDown, p.TheoryUp = math.Exp(-mass/150), 0.2, 0.1
		grid.Points = append(grid.Points, p)
	}
	r := runGrid(t, grid, study.GridOptions{Options: asymptotic})
	for name, signal := range map[string]float64{
		"observed": excludedSignal(b), "expected": excludedSignal(b),
		"observed_theory_down": excludedSignal(b) / 0.8, "observed_theory_up": excludedSignal(b) / 1.1,
		"evidence_expected": signalFor(3, b), "discovery_expected": signalFor(5, b),
	} {
		c := r.Contour(name)
		near(t, name, c.End, 150*math.Log(2000/signal), 0.5)
		if len(c.Ranges) != 1 || c.Ranges[0] != [2]float64{100, c.End} {
			t.Errorf("%s holds in %v", name, c.Ranges)
		}
	}
	for _, p := range r.Points {
		near(t, "cross section limit", p.CrossSectionLimit, excludedSignal(b)/2000, 1e-5)
	}
	if c := r.Contour("evidence_observed"); c.Ranges != nil || !math.IsNaN(c.End) {
		t.Errorf("evidence without an excess: %v", c)
	}
}

// planeOf samples a signal that falls with the distance from (500, 300), on a jittered grid.
func planeOf(allowed func(x, y float64) bool) *model.Grid {
	grid, rng := &model.Grid{Labels: []string{"x", "y"}}, rand.New(rand.NewPCG(1, 2))
	for i := range 21 * 21 {
		x, y := 200+30*float64(i%21)+8*rng.Float64(), 30*float64(i/21)+8*rng.Float64()
		if allowed(x, y) {
			p := point(counting(200*math.Exp(-math.Pow(math.Hypot(x-500, y-300)/150, 2)), 400, 400), x, y)
			p.TheoryDown, p.TheoryUp = 0.3, 0.3
			grid.Points = append(grid.Points, p)
		}
	}
	return grid
}

func TestContoursAreKnownCircles(t *testing.T) {
	for _, edge := range []bool{false, true} {
		r := runGrid(t, planeOf(func(x, y float64) bool { return !edge || y < x-150 }), study.GridOptions{Options: asymptotic})
		for name, signal := range map[string]float64{
			"observed": excludedSignal(400), "expected": excludedSignal(400), "discovery_expected": signalFor(5, 400),
			"observed_theory_down": excludedSignal(400) / 0.7, "observed_theory_up": excludedSignal(400) / 1.3,
		} {
			lines := r.Contour(name).Lines
			if len(lines) != 1 || (lines[0][0] != lines[0][len(lines[0])-1]) != edge {
				t.Fatalf("%s has %d lines; want one, which is open only at a kinematic edge", name, len(lines))
			}
			for _, v := range lines[0] {
				near(t, name+" radius", math.Hypot(v[0]-500, v[1]-300), 150*math.Sqrt(math.Log(200/signal)), 3)
				if edge && v[1] > v[0]-150 {
					t.Fatalf("%s passes the edge at %v", name, v)
				}
			}
		}
	}
}

func TestNoContoursWherePointsCoincide(t *testing.T) {
	m := counting(50, 400, 400)
	grid := &model.Grid{Labels: []string{"mass", "flavour"}, Points: []model.Point{point(m, 1, math.NaN()), point(m, 1, math.NaN()), point(m, 2, math.NaN())}}
	if r := runGrid(t, grid, study.GridOptions{}); r.Contours != nil || !strings.Contains(fmt.Sprint(r.Notes), "no contours") {
		t.Errorf("contours %v, notes %q", r.Contours, r.Notes)
	}
}

// sparse has few events, and a systematic that rules out an exact sum.
func sparse(s float64) *model.Model { return withRate(counting(s, 1.2, 1), 1, "rate", 0.2) }

func TestEveryPointHasTheLimitThatItHasAlone(t *testing.T) {
	grid := &model.Grid{Labels: []string{"x", "y"}, Points: []model.Point{point(sparse(0.2), 0, 0), point(sparse(3.6), 1, 0), point(sparse(0.3), 0, 1)}}
	options := study.GridOptions{Options: infer.Options{Toys: 500}}
	r := runGrid(t, grid, options)
	for i, p := range r.Points {
		m, _ := grid.Points[i].Model()
		alone, err := infer.Limit(t.Context(), m, options.Options)
		if err != nil || p.TestMethod != infer.Toys || p.LimitMethod != infer.Toys || p.Limit != alone.Limit {
			t.Errorf("point %d: %+v, %v", i, p, err)
		}
	}
}

func TestAFailedPointLeavesTheRest(t *testing.T) {
	broken := model.Point{Name: "broken", Values: []float64{2}, Model: func() (*model.Model, error) { return nil, errors.New("no such file") }}
	grid := &model.Grid{Labels: []string{"mass"}, Points: []model.Point{
		point(counting(100, 400, 400), 1), broken, point(counting(math.NaN(), 400, 400), 3), point(counting(10, 400, 400), 4),
	}}
	r := runGrid(t, grid, study.GridOptions{Options: asymptotic, GlobalToys: 100})
	if r.Failed != 2 || r.Points[1].Error != "no such file" || !math.IsNaN(r.Points[2].CLs) || r.Global == nil {
		t.Errorf("%+v", r)
	}
	near(t, "limit", r.Points[3].Limit, excludedSignal(400)/10, 1e-3)
}

// Each bin of the first region expects 100 events of a flat density, whatever its yields say.
func TestRegionLimitsKeepTheRangeOfADensity(t *testing.T) {
	m := modelOf(channel("spectrum", []float64{5, 5}, []float64{150, 50}, []float64{100, 100}), channel("other", []float64{1}, []float64{900}, []float64{900}))
	c := &m.Channels[0]
	c.Edges, c.Samples[1].Density = []float64{0, 1, 2}, &model.Density{Kind: model.Bernstein, Arguments: []model.Formula{model.Number(1)}}
	grid := &model.Grid{Labels: []string{"mass"}, Points: []model.Point{point(m, 1)}, Overlapping: []string{"spectrum", "other"}}
	near(t, "events", runGrid(t, grid, study.GridOptions{Options: asymptotic}).Regions[1].Events, excludedSignal(100), 1e-3)
}

func TestBestRegion(t *testing.T) {
	regions := func(loose, tight float64) *model.Model {
		// The data's deficit makes the loose region's observed limit the best everywhere.
		return modelOf(channel("loose", []float64{loose}, []float64{900}, []float64{820}),
			channel("tight", []float64{tight, 0}, []float64{100, 0.001}, []float64{100, 0}))
	}
	grid := &model.Grid{
		Labels: []string{"mass"}, Points: []model.Point{point(regions(90, 10), 1), point(regions(45, 20), 2), point(regions(9, 0), 3)},
		Overlapping: []string{"loose", "tight"}, Luminosity: 10,
	}
	r := runGrid(t, grid, study.GridOptions{Options: asymptotic})
	if got := []string{r.Points[0].Region, r.Points[1].Region, r.Points[2].Region}; !slices.Equal(got, []string{"loose", "tight", "loose"}) {
		t.Errorf("regions %q", got)
	}
	near(t, "limit", r.Points[1].Limit, excludedSignal(100)/20, 1e-3)
	near(t, "expected events", r.Regions[0].ExpectedEvents[2], excludedSignal(900), 0.01)
	near(t, "visible cross section", r.Regions[1].Visible, excludedSignal(100)/10, 0.001)
	r = runGrid(t, grid, study.GridOptions{})
	near(t, "events where none were seen", r.Regions[2].Events, -math.Log(0.05), 0.01)

	for want, options := range map[string]study.GridOptions{
		"overlap":         {Regions: []study.Region{{Name: "both", Channels: []string{"*"}}}},
		`"tight"`:         {Regions: []study.Region{{Channels: []string{"tihgt"}}}},
		"global p-value":  {GlobalToys: 100},
		"no coordinate":   {Axes: []string{"mas"}},
		"no shard 3 of 2": {Work: study.Work{Shard: 3, Shards: 2}},
	} {
		if _, err := study.Grid(t.Context(), grid, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %s", err, want)
		}
	}
}

func TestOnlyTheQuestionAskedHasContours(t *testing.T) {
	grid := &model.Grid{Labels: []string{"mass"}}
	for mass := 100.0; mass < 900; mass += 100 {
		grid.Points = append(grid.Points, point(counting(2000*math.Exp(-mass/150), 400, 520), mass))
	}
	for only, want := range map[infer.Question][]string{
		infer.Exclusion: {"observed", "expected_minus2", "expected_minus1", "expected", "expected_plus1", "expected_plus2"},
		infer.Discovery: {"evidence_expected", "discovery_expected", "evidence_observed", "discovery_observed"},
	} {
		var names []string
		for _, c := range runGrid(t, grid, study.GridOptions{Options: infer.Options{Method: infer.Asymptotic, Only: only}}).Contours {
			names = append(names, c.Name)
		}
		if !slices.Equal(names, want) {
			t.Errorf("only %v: the contours are %v", only, names)
		}
	}
}
