package load_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/model"
)

// peakOnSlope has a background in proportion to 1 + a x, a flat histogram, and a Gaussian signal, in a window of the data's bins.
const peakOnSlope = `version: 1
parameters:
  - {name: a, start: 0.5}
  - {name: shift, mean: 0, width: {up: 0.2, down: 0.1}}
  - {name: sigma, formula: mass/4}
channels:
  - {name: SR, data: "t.csv:data", range: [0, 3]}
backgrounds:
  - {name: slope, density: 1 + a*x, free: true}
  - {name: flat, histogram: "t.csv:flat", weighted: true}
signal:
  density: {shape: gaussian, mean: mass + shift, sigma: sigma}
  yield: 10*mass
  points: {mass: {from: 1.1, to: 2.05, step: 0.1, unit: GeV}}
systematics:
  - {name: rate, rate: 10%, samples: signal}
`

const window = "low,high,data,flat\n0,1,30,5\n1,2,40,5\n2,3,50,5\n3,4,999,5\n"

func TestDensitiesOfAnAnalysisFile(t *testing.T) {
	grid, err := load.Grid(writeAll(t, "a.yaml", peakOnSlope, "t.csv", window), load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprintln(grid.Labels, grid.Units, len(grid.Points), grid.Points[1].Name, grid.Points[9].Name); got != "[mass] [GeV] 10 1.2 2\n" {
		t.Errorf("got %s", got)
	}
	m, err := grid.Points[9].Model()
	if err != nil {
		t.Fatal(err)
	}
	below := func(x float64) float64 { return math.Erf((x - 2.1) / 0.5 / math.Sqrt2) }
	var want []float64
	for low := range 3 {
		x := float64(low)
		want = append(want, 5+2*105*(1+(x+0.5))/7.5+3*1.1*20*(below(x+1)-below(x))/(below(3)-below(0)))
	}
	expectCounts(t, m, infer.Hypothesis{"a": 1, "slope_norm": 2, "mu": 3, "shift": 0.1, "rate": 1}, want...)
	shift := m.Parameters[slices.IndexFunc(m.Parameters, func(p model.Parameter) bool { return p.Name == "shift" })]
	if c := shift.Constraint; c.Sigma != 0.2 || c.SigmaBelow != 0.1 || fmt.Sprint(m.POIs()) != "[mu]" {
		t.Errorf("got %+v and %v", c, m.POIs())
	}
}

func TestCompositeDensitiesDifferByChannel(t *testing.T) {
	m := mustLoad(t, load.Options{}, "a.yaml", `version: 1
channels:
  - {name: A, data: [10, 30], bins: 2, range: [0, 2]}
  - {name: B, data: [70], bins: [0, 5]}
backgrounds:
  - name: b
    free: true
    density:
      A:
        shape: sum
        fractions: [0.25]
        parts: [{shape: bernstein, coefficients: [1, 0]}, {shape: product, parts: [x, {formula: x}]}]
      B: {shape: choice, parts: [{shape: exponential, slope: -1}, {name: line, formula: 9 - x}]}
signal: {density: "1", channels: A, yield: 2}
`)
	expectCounts(t, m, infer.Hypothesis{"b_norm_B": 5}, 1+40*(0.25*0.75+0.75/8), 1+40*(0.25*0.25+0.75*7/8))
	d := m.Channels[1].Samples[0].Density
	index := m.Parameters[slices.IndexFunc(m.Parameters, func(p model.Parameter) bool { return p.Name == d.Index })]
	if got := fmt.Sprintln(d.Index, d.Penalty, index.Choices, m.Channels[1].Samples[0].Yields); got != "b_choice_B 0.5 [exponential line] [70]\n" {
		t.Errorf("got %s", got)
	}
}

func TestYieldsOfASignalDensity(t *testing.T) {
	const table = "mass [GeV],SR\n2,100\n1,400\n1.5,300\n"
	for yield, want := range map[string]float64{
		`yields: "y.csv:{channel}"`:                                 math.Sqrt(300 * 100),
		"cross_section: 4 fb\n  efficiency: mass/10\n  k_factor: 2": 4 * 50 * 0.175 * 2,
	} {
		text := strings.NewReplacer("yield: 10*mass", yield, "{from: 1.1, to: 2.05, step: 0.1, unit: GeV}", "[1, 1.75]").Replace(peakOnSlope)
		m := mustLoad(t, load.Options{Point: "1.75"}, "a.yaml", text+"luminosity: 50 /fb", "t.csv", window, "y.csv", table)
		if got := floats.Sum(m.Channels[0].Samples[0].Yields); math.Abs(got/want-1) > 1e-12 {
			t.Errorf("%s gave %v, want %v", yield, got, want)
		}
	}
}

func TestUnbinnedEvents(t *testing.T) {
	const file = "version: 1\nchannels: [{name: SR, events: %q, range: %s, bins: 2}]\nbackgrounds: [{name: b, density: x, free: true}]"
	m := mustLoad(t, load.Options{}, "a.yaml", fmt.Sprintf(file, "e.csv:m:weight=w", "[1, 3]"), "e.csv", "w,m [GeV]\n9,0.5\n2,1\n3,2\n4,3\n9,3.5\n")
	c := m.Channels[0]
	got := fmt.Sprintln(c.Observable, c.Edges, c.Data, *c.Events, floats.Sum(c.Samples[0].Yields), m.Notes)
	if want := "m [GeV] [1 2 3] [2 7] {[1 2 3] [2 3 4] false} 9 [channel \"SR\": 2 of its 5 events lie outside the range 1 to 3, and are left out]\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}

	const branch = "../examples/events.root:events/met:weight=weight:cut=met>500"
	var reader load.Reader
	defer reader.Close()
	events, name, _, err := reader.Events(branch)
	filled, fillErr := load.Histogram(branch + ":edges=0,1e9")
	if err != nil || fillErr != nil {
		t.Fatal(err, fillErr)
	}
	if name != "met" || slices.Min(events.Values) <= 500 || math.Abs(floats.Sum(events.Weights)/filled.Sums[0]-1) > 1e-12 {
		t.Errorf("%q has %d events from %v that weigh %v, want %v", name, len(events.Values), slices.Min(events.Values), floats.Sum(events.Weights), filled.Sums)
	}
}

func TestFaultsOfDensitiesNameTheirPlace(t *testing.T) {
	for _, c := range [][3]string{
		{"shape: gaussian", "shape: gausian", `line 12: there is no shape "gausian"; did you mean "gaussian"?`},
		{"sigma: sigma}", "sigm: sigma}", `line 12: the shape "gaussian" has no key "sigm"; did you mean "sigma"?`},
		{", sigma: sigma}", "}", `line 12: the shape "gaussian" needs the key "sigma"`},
		{"shape: gaussian,", "", `line 12: a density is a formula in x`},
		{"mass + shift", "mas + shift", `line 12: mean: there is no parameter "mas"; declare it under parameters, or correct it; did you mean "mass"?`},
		{"mass + shift", "x", `line 12: mean: there is no parameter "x", and only`},
		{"1 + a*x", "1 + sigma*x", `line 9: density: "mass" is a coordinate`},
		{"1 + a*x", "[x, x^2]", `line 9: a list of densities may be their sum or alternatives`},
		{"1 + a*x", "{shape: sum, parts: [x, x^2]}", `line 9: a sum of 2 parts needs`},
		{"1 + a*x", "log(a*x - 9)", `channel "SR": sample "slope"`},
		{"name: a,", "name: x, start: 1}\n  - {name: a,", "line 10: x is the observable"},
		{"name: a,", "name: mass,", `line 3: "mass" is a coordinate`},
		{"mean: 0, ", "", `line 4: a parameter needs the key "mean"`},
		{", free: true", "", "line 9: a background with a density needs a yield"},
		{"10*mass", "10*a", `line 13: yield is a number or a formula of coordinates, and "a" is a parameter`},
		{"10*mass", "1 - mass", "line 13: the yield is -1"},
		{"yield: 10*mass", "yields: y.csv", `y.csv has no row for the point "2"`},
		{"yield: 10*mass", `yields: "e.csv"`, `the column "yield error" holds errors`},
		{"step: 0.1", "step: 1e-9", "line 14: there are more than the limit"},
		{"to: 2.05", "to: 1", "line 14: mass runs from 1.1 to 1"},
		{"rate: 10%", `shape: {up: "t.csv:flat"}`, `line 16: the sample "signal" has a density`},
		{"range: [0, 3]", "range: [0, 3], overflow: true", "can take in no overflow"},
		{"range: [0, 3]", "bins: 3", "line 7: a number of bins needs both ends"},
		{"range: [0, 3]", "background_error: 5%", "line 7: background_error is that of histograms"},
		{`data: "t.csv:data"`, `events: "t.csv:data:cut=low>1"`, "line 7: \"t.csv:data:cut=low>1\": only a ROOT tree"},
		{`data: "t.csv:data", `, "", `no data for the yield of "slope"`},
	} {
		path := writeAll(t, "a.yaml", strings.Replace(peakOnSlope, c[0], c[1], 1), "t.csv", window,
			"y.csv", "mass,yield\n1,5\n1.5,4\n", "e.csv", "mass,yield,yield error\n2,5,1\n")
		if _, err := load.Model(path, load.Options{Point: "2"}); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q gave %v\nwant %s", c[1], err, c[2])
		}
	}
}
