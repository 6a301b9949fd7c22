package load_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/export"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/model"
)

// couplings expects 100 - 20 a + 4 a^2 b / (1 + b) events in its first bin, and 50 + 10 a + 8 a^2 b / (1 + b) in its second.
const couplings = `version: 1
parameters:
  - {name: a, start: 0, range: [-3, 4]}
  - {name: b, start: 1}
  - {name: share, formula: b/width}
  - {name: width, formula: 1 + b}
channels:
  - {name: SR, data: [90, 60]}
backgrounds:
  - {name: SM, weighted: true, histogram: [100, 50]}
signal:
  - {name: linear, scale: a, weighted: true, histogram: [-20, 10]}
  - {name: square, scale: a^2*share, weighted: true, histogram: [4, 8]}
`

// writeAll writes files, given as names and texts, to one folder, and returns the path of the first.
func writeAll(t *testing.T, namesAndTexts ...string) string {
	t.Helper()
	folder := t.TempDir()
	for pair := range slices.Chunk(namesAndTexts, 2) {
		if err := os.WriteFile(filepath.Join(folder, pair[0]), []byte(pair[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(folder, namesAndTexts[0])
}

func mustLoad(t *testing.T, options load.Options, namesAndTexts ...string) *model.Model {
	t.Helper()
	m, err := load.Model(writeAll(t, namesAndTexts...), options)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// expectCounts compares the first channel's expected counts at a hypothesis with some numbers.
func expectCounts(t *testing.T, m *model.Model, h infer.Hypothesis, want ...float64) {
	t.Helper()
	c, err := infer.Compile(m)
	if err != nil {
		t.Fatal(err)
	}
	x, err := c.Values(h)
	if err != nil {
		t.Fatal(err)
	}
	data, err := c.Asimov(x)
	if err != nil || len(data.Counts[0]) != len(want) || !floats.EqualApprox(data.Counts[0], want, 1e-9) {
		t.Errorf("at %v the counts are %v (%v), want %v", h, data.Counts, err, want)
	}
}

func TestScalesOfAnAnalysisFile(t *testing.T) {
	m := mustLoad(t, load.Options{}, "a.yaml", couplings)
	expectCounts(t, m, infer.Hypothesis{"a": -2, "b": 3}, 100+40+12, 50-20+24)
	var got []string
	for _, p := range m.Parameters {
		got = append(got, fmt.Sprint(p.Name, " ", p.Init, p.Min, p.Max, p.Strict))
	}
	if want := []string{"a 0 -3 4 true", "b 1 -Inf +Inf true"}; !slices.Equal(got, want) || !slices.Equal(m.POIs(), []string{"a", "b"}) {
		t.Errorf("the parameters are %q, and %q are of interest", got, m.POIs())
	}

	m = mustLoad(t, load.Options{}, "a.yaml", couplings+"poi: b\nsystematics: [{name: k, rate: 10%, samples: signal}]")
	expectCounts(t, m, infer.Hypothesis{"a": 1, "k": 1}, 100-1.1*18, 50+1.1*14)
	if !slices.Equal(m.POIs(), []string{"b"}) {
		t.Errorf("%q are of interest", m.POIs())
	}

	// A one-sided variation of a signed template is mirrored in full.
	m = mustLoad(t, load.Options{}, "a.yaml", couplings+"systematics: [{name: k, shape: {up: [-15, 25]}, samples: linear}]")
	expectCounts(t, m, infer.Hypothesis{"a": 1, "b": 0, "k": -1}, 100-25, 50-5)

	// A scale replaces a sample's own, and the others keep theirs.
	m = mustLoad(t, load.Options{Scales: []model.Scale{{Samples: "square", Formula: "0"}}}, "a.yaml", couplings)
	expectCounts(t, m, infer.Hypothesis{"a": 2}, 60, 70)
	if len(m.Parameters) != 1 {
		t.Errorf("the parameters are %v", m.Parameters)
	}
}

func TestFaultsOfScalesNameTheirPlace(t *testing.T) {
	const card = "bin SR\nobservation 9\nbin SR SR\nprocess s b\nprocess 0 1\nrate 2 10\nc extArg 0\n"
	edit := strings.NewReplacer
	for _, c := range []struct {
		text    string
		options load.Options
		want    string
	}{
		{edit("a^2*share", "a^2*shore").Replace(couplings), load.Options{}, `line 13: scale: there is no parameter "shore"`},
		{edit("a^2*share", "a^^2").Replace(couplings), load.Options{}, `line 13: scale: formula "a^^2"`},
		{edit("1 + b", "1 + share").Replace(couplings), load.Options{}, `line 6: formula: "share" is defined by itself: share uses width uses share`},
		{edit("start: 0", "start: 5").Replace(couplings), load.Options{}, `line 3: "a" starts at 5, outside its range`},
		{edit("start: 1", "start: -1").Replace(couplings), load.Options{}, `line 13: channel "SR": sample "square": at the start, a = 0, b = -1, its scale is NaN`},
		{couplings + "poi: [a, width]", load.Options{}, `line 14: "width" is a formula`},
		{couplings + "poi: [a, c]", load.Options{}, `line 14: poi: there is no parameter "c"`},
		{couplings + "systematics: [{name: b, rate: 5%}]", load.Options{}, `line 4: "b" names both`},
		{edit("[-20, 10]", "[-20, -60]").Replace(couplings), load.Options{Set: map[string]float64{"a": 1}},
			`line 12: channel "SR": sample "linear": at the start, a = 1, its yield of -60 in bin 2 brings the total there to -6;`},
		{edit("name: SM,", "name: SM, scale: a - 1,").Replace(couplings), load.Options{}, `line 10: channel "SR": sample "SM": at the start, a = 0, its yield of -100 in bin 1`},
		{edit("name: SM,", "name: SM, scale: 1/a,").Replace(couplings), load.Options{}, `line 10: sample "SM": at the start, a = 0, its scale is +Inf`},
		{card + "f rateParam SR b @0-1 c", load.Options{}, `line 8: channel "SR": sample "b": at the start, c = 0, its yield of -10 in bin 1 brings the total there to -8;`},
		{card + "k rateParam SR b -1", load.Options{}, `line 8: channel "SR": sample "b": at the start, k = -1`},
		{card + "f rateParam SR b @0 d", load.Options{}, `line 8: formula "f": no line defines its argument "d"`},
		{card + "f rateParam SR b @0 g\ng rateParam SR s @0 f", load.Options{}, `line 8: formula "f" refers to itself: f uses g uses f`},
		{card, load.Options{Scales: []model.Scale{{Samples: "s", Formula: "k-7"}}}, `the scale "s=k-7": channel "SR": sample "s": at the start, k = 1, its yield of -12 in bin 1`},
		{card, load.Options{Scales: []model.Scale{{Samples: "s", Formula: "sqr(k)"}}}, `the scale "s=sqr(k)": formula "sqr(k)": no function "sqr"`},
	} {
		_, err := load.Model(writeAll(t, "input", c.text), c.options)
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "input") {
			t.Errorf("got %v\nwant %s", err, c.want)
		}
	}
}

const terms = `low,high,flat,alpha,alpha error,beta,beta error,gap,fakes
0,1,100,400,30,-400,40,10,1
1,2,100,50,0,-20,0,0,-3
`

// Templates that cancel keep their errors: with the scales 1 and 1, the first bin's is sqrt(30^2 + 40^2).
func TestErrorsOfSignedTemplates(t *testing.T) {
	const file = `version: 1
parameters: [{name: a, start: 0}, {name: b, start: 0}]
channels: [{name: SR}]
backgrounds: [{name: flat, weighted: true, histogram: [100, 100]}]
signal:
  - {name: alpha, scale: a, weighted: true, histogram: "t.csv:alpha"}
  - {name: beta, scale: b, weighted: true, histogram: "t.csv:beta"}
`
	m := mustLoad(t, load.Options{}, "a.yaml", file, "t.csv", terms)
	expectCounts(t, m, infer.Hypothesis{"a": 1, "b": 0.5, "staterror_SR_alpha[0]": 1.1, "staterror_SR_beta[0]": -0.5}, 100+440+100, 140)
	if c := m.Parameters[len(m.Parameters)-1].Constraint; c.Shape != model.Gaussian || math.Abs(c.Sigma-0.1) > 1e-12 {
		t.Errorf("the factor on -400 +- 40 has the constraint %v", c)
	}

	// Many templates share a parameter. The background adds a hundredth of the count's error in quadrature.
	many := file
	for i := range 9 {
		many += fmt.Sprintf("  - {name: s%d, scale: a*b, weighted: true, histogram: [0, 0]}\n", i)
	}
	m = mustLoad(t, load.Options{}, "a.yaml", many, "t.csv", terms)
	expectCounts(t, m, infer.Hypothesis{"a": 1, "b": 1, "staterror_SR_signal[0]": 1}, 100+math.Hypot(50, 0.1), 130)
	expectCounts(t, m, infer.Hypothesis{"a": 0, "b": -2, "staterror_SR_signal[0]": -1}, 900-math.Hypot(80, 0.1), 140)

	asBackgrounds := strings.NewReplacer("backgrounds: [", "backgrounds:\n  - ", "}]\nsignal:", "}").Replace(many)
	m = mustLoad(t, load.Options{POI: "a"}, "a.yaml", asBackgrounds, "t.csv", terms)
	expectCounts(t, m, infer.Hypothesis{"a": 1, "b": 1, "staterror_SR_scaled[0]": 1}, 100+math.Hypot(50, 0.1), 130)

	// Toys move the shared parameter's measurement, and their fits must pass where every scale is zero.
	withData := strings.Replace(many, "{name: SR}", "{name: SR, data: [100, 100]}", 1)
	m = mustLoad(t, load.Options{POI: "a", FixAtStart: []string{"b"}}, "a.yaml", withData, "t.csv", strings.Replace(terms, "400,30", "40,30", 1))
	if _, err := infer.Test(t.Context(), m, infer.Options{Method: infer.Toys, Toys: 200, Mu: 0.3}); err != nil {
		t.Error(err)
	}
}

func TestBinsFollowTheBackgroundsAtTheStart(t *testing.T) {
	const file = `version: 1
parameters: [{name: k, start: START}]
channels: [{name: SR}]
backgrounds:
  - {name: flat, scale: k, weighted: true, histogram: [100, 100]}
  - {name: other, weighted: true, histogram: "t.csv:OTHER:nominal"}
signal: {weighted: true, histogram: [1, 2]}
`
	for settings, want := range map[[2]string][]float64{
		{"1", "gap"}:      {111, 102},
		{"0", "gap"}:      {13}, // The second bin has no background, and is merged.
		{"1", "fakes"}:    {102, 99},
		{"0.01", "fakes"}: {5}, // A plain background makes it negative, so it is emptied first.
	} {
		text := strings.NewReplacer("START", settings[0], "OTHER", settings[1]).Replace(file)
		expectCounts(t, mustLoad(t, load.Options{}, "a.yaml", text, "t.csv", terms), nil, want...)
	}
}

func TestSignalsShareTheirPoints(t *testing.T) {
	const file = `version: 1
luminosity: 1 /fb
channels: [{name: SR}]
backgrounds: [{name: b, weighted: true, histogram: [100]}]
signal:
  - {name: gg, histogram: "gg{mass}.csv:n", generated: 10, cross_sections: x.csv}
  - {name: qq, histogram: "qq{mass}.csv:n", generated: 10, cross_section: 5 fb}
  - {name: same, histogram: [1], generated: 10, cross_section: 10 fb}
`
	files := []string{"a.yaml", file, "x.csv", "mass,cross_section [fb]\n1,20\n2,10\n", "gg1.csv", "n\n3\n", "gg2.csv", "n\n4\n", "qq1.csv", "n\n2\n", "qq2.csv", "n\n6\n"}
	grid, err := load.Grid(writeAll(t, files...), load.Options{})
	if err != nil || len(grid.Points) != 2 {
		t.Fatal(grid, err)
	}
	for i, want := range [][2]float64{{0.035, 100 + 6 + 1 + 1}, {0.025, 100 + 4 + 3 + 1}} {
		m, err := grid.Points[i].Model()
		if err != nil || math.Abs(grid.Points[i].CrossSection-want[0]) > 1e-12 {
			t.Fatal(grid.Points[i], err)
		}
		expectCounts(t, m, nil, want[1])
	}
	// A point that only one signal has is an error, and is not passed over.
	_, err = load.Model(writeAll(t, append(files, "qq3.csv", "n\n1\n", "x.csv", "mass,cross_section [fb]\n1,20\n2,10\n3,5\n")...), load.Options{Point: "3"})
	if err == nil || !strings.Contains(err.Error(), "gg3.csv") {
		t.Errorf("got %v", err)
	}
}

func TestParametersOfInterestSurviveConversion(t *testing.T) {
	m := mustLoad(t, load.Options{POI: "b,a"}, "a.yaml", couplings)
	written, err := export.Model(m, export.HS3)
	if err != nil {
		t.Fatal(err)
	}
	back := mustLoad(t, load.Options{}, "m.json", string(written.Text))
	expectCounts(t, back, infer.Hypothesis{"a": -2, "b": 3}, 152, 54)
	if !slices.Equal(back.POIs(), []string{"b", "a"}) || back.Null()["b"] != 1 {
		t.Errorf("%q are of interest, with the null %v", back.POIs(), back.Null())
	}

	m = mustLoad(t, load.Options{}, "a.yaml", strings.Replace(couplings, "a^2*share", "b", 1))
	written, err = export.Model(m, export.Pyhf)
	if changes := strings.Join(written.Changes, "\n"); err != nil || !strings.Contains(changes, `names them again: "b"`) || !strings.Contains(changes, "read back as a signal strength") {
		t.Errorf("%v with the changes\n%s", err, changes)
	}
}
