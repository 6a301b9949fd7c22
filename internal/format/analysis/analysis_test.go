package analysis

import (
	"fmt"
	"strings"
	"testing"
)

const sample = `version: 1
luminosity: 3 /ab
channels:
  - name: SR
    rebin: [0, 5, 10]
  - {name: CR, data: [7, 8]}
backgrounds:
  - &top
    name: top
    histogram: top.root:{channel}
    cross_section: 30 fb
    generated: {histogram: top.root:cutflow, bin: 1}
  - <<: *top
    name: other
signal:
  weighted: yes
  histogram: s_{mass}.root:{channel}
  points:
    - mass: 500
    - {mass: 600, k_factor: 2}
systematics:
  - name: jes
    rate: {up: +5%, down: -3%}
    samples: top
`

func TestParse(t *testing.T) {
	f, err := Parse([]byte(sample))
	if err != nil {
		t.Fatal(err)
	}
	other, point := f.Backgrounds[1], f.Signals[0].Points[1]
	got := fmt.Sprintln(f.Luminosity, f.Channels[0].Options.Binning.Edges, f.Channels[1].Data.Specs, other.Name, other.CrossSection,
		f.Signals[0].Labels, point.Coordinates, point.KFactor, f.Systematics[0].Rate.Down, f.Systematics[0].Channels)
	if want := "3e+06 [0 5 10] [7,8] other 0.03 [mass] [600] 2 0.97 [SR CR]\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{"version: 1", "version: 2\nfuture: 1", "line 1: this wilks reads version 1"},
		{"version: 1", "", `begins with "version: 1"`},
		{"version: 1", "```yaml\nversion:\u00a01", ""},
		{"rebin", "rebbin", `line 5: a channel has no key "rebbin"; did you mean "rebin"?`},
		{"- mass: 500", "- {mass: 500, k_facter: 2}", `did you mean "k_factor"?`},
		{"30 fb", "30", "line 11: cross_section"},
		{"3 /ab", "3 ab", "line 2: luminosity"},
		{"luminosity: 3 /ab", "", "needs the file's luminosity"},
		{"  weighted: yes", "", "weighted: true"},
		{", bin: 1", "", `needs the key "bin"`},
		{"name: other", "name: top", "used twice"},
		{"name: other", "name: other\n    name: more", "appears twice"},
		{"top.root:{channel}", "top.root:SR", ""},
		{"rebin: [0, 5, 10]", "overflow: 3", "true or false"},
		{"samples: top", "samples: tpo", `line 24: there is no sample "tpo"`},
		{"-3%", "3%", "needs a sign"},
		{"+5%", "1.05", "not a percentage"},
		{"top.root:{channel}", "{channel}.root:top", "put quotes"},
		{"signal:", "---\nsignal:", "remove any ---"},
		{"  - {name: CR, data: [7, 8]}", "  - name: CR\n  - name: VR", ""},
	} {
		_, err := Parse([]byte(strings.Replace(sample, c[0], c[1], 1)))
		if (err == nil) != (c[2] == "") || err != nil && !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q gave %v, want %s", c[1], err, c[2])
		}
	}
	alike := strings.NewReplacer("    rebin: [0, 5, 10]\n", "", "top.root:{channel}", "top.root:SR").Replace(sample)
	if _, err := Parse([]byte(alike)); err == nil || !strings.Contains(err.Error(), "would be the same") {
		t.Errorf("one histogram in two channels gave %v", err)
	}
}

func TestNothingCountsTwiceOrNotAtAll(t *testing.T) {
	const file = `version: 1
channels: [{name: A, data: "f:d", range: [0, 5]}, {name: B, data: "f:d", range: [5, 9]}]
backgrounds: [{name: a, histogram: "f:a", weighted: true}, {name: b, histogram: "f:b", weighted: true, channels: B}]
systematics: [{name: x, rate: 5%, samples: b}]
`
	for _, c := range [][3]string{
		{"", "", ""},
		{"[5, 9]", "[4, 9]", "do not overlap"},
		{"[0, 5]", "[0, 5], overflow: true", "do not overlap"},
		{"[5, 9]}]", "[4, 9]}]\noverlapping: [A, B]", ""},
		{"samples: b", "samples: b, channels: A", "acts on nothing"},
	} {
		_, err := Parse([]byte(strings.Replace(file, c[0], c[1], 1)))
		if (err == nil) != (c[2] == "") || err != nil && !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q gave %v, want %s", c[1], err, c[2])
		}
	}
}

func TestMatch(t *testing.T) {
	got := Match("a.{m}_{n}/$x_{i}$/{m}", []string{"a.1p5_-2/$x_{i}$/1p5", "a.1_2/$x_{i}$/3", "ax1_2/$x_{i}$/1"}, map[string]string{})
	if fmt.Sprint(got) != "[map[m:1p5 n:-2]]" {
		t.Errorf("got %v", got)
	}
}

func TestDraft(t *testing.T) {
	for specs, want := range map[string]string{
		"f:SR/data_obs f:SR/top f:SR/top_jesUp f:SR/top_jesDown f:SR/signal":                     "[SR] [f:SR/data_obs] top [f:SR/signal] 1",
		"f:A/Data/Nominal f:A/Bkg/Nominal f:A/Bkg/Model_Up f:A/Signal/Nominal":                   "[A] [f:A/Data/Nominal] Bkg [f:A/Signal/Nominal] 1",
		"top.root:mll top.root:pt data.root:mll z_10_5.root:mll z_20_5.root:mll z_30_5.root:mll": "[SR] [data.root:mll] top [z_{mass}_5.root:mll] 0",
		"f:SR/a\"\n#b f:SR/sig": "[SR] [] a\"\n#b [f:SR/sig] 0",
	} {
		var found []Found
		for spec := range strings.SplitSeq(specs, " ") {
			file, name, _ := strings.Cut(spec, ":")
			found = append(found, Found{File: file, Name: name})
		}
		f, err := Parse(Draft(found))
		if err != nil {
			t.Errorf("%v in\n%s", err, Draft(found))
			continue
		}
		c := f.Channels[0]
		got := fmt.Sprintf("[%s] %v %s %v %d", c.Name, c.Data.Specs, f.Backgrounds[0].Name, f.Signals[0].Histograms[c.Name].Specs, len(f.Systematics))
		if got != want || len(f.Channels) != 1 || len(f.Backgrounds) != 1 {
			t.Errorf("got %s, want %s, from\n%s", got, want, Draft(found))
		}
	}
	if _, err := Parse(Draft([]Found{{"f", "top", true}, {"f", "signal", false}})); err == nil || !strings.Contains(err.Error(), "FIXME") {
		t.Errorf("unweighted events gave %v", err)
	}
}

func TestDraftLeavesTheScalesOfTermsToTheUser(t *testing.T) {
	draft := string(Draft([]Found{{"f", "data", false}, {"f", "sm", false}, {"f", "lin_cW", false}, {"f", "quad_cW", false}}))
	if _, err := Parse([]byte(draft)); err == nil || !strings.Contains(err.Error(), "FIXME") {
		t.Errorf("got %v for\n%s", err, draft)
	}
	f, err := Parse([]byte(strings.ReplaceAll(draft, "FIXME", "c")))
	if err != nil || len(f.Backgrounds) != 1 || len(f.Signals) != 2 || fmt.Sprint(f.POIs) != "[c]" {
		t.Errorf("got %v and %v for\n%s", f, err, draft)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte(`version: 1
parameters: [{name: c, start: 0, range: [-1, 1]}, {name: w, formula: 1 + v}, {name: v, formula: c^2}, {name: m, start: 2, fixed: true}]
poi: [c, mu]
channels: [{name: SR}]
backgrounds: [{name: b, scale: "max(m, k)", free: k, weighted: true, histogram: [9]}]
signal: [{name: s, weighted: true, histogram: [1]}, {name: i, scale: c/w, weighted: true, histogram: [-1]}]
systematics: [{name: x, rate: 5%, samples: [b, signal]}]`))
	f.Add([]byte(`version: 1
luminosity: 1 /fb
parameters: [{name: a, start: -1}, {name: k, mean: 1, width: {up: 0.1, down: 0.2}}, {name: u, formula: x/100}]
channels: [{name: A, events: [1, 2], range: [0, 9], bins: 3}, {name: B, data: [4, 5], bins: [0, 1, 3], observable: m}]
backgrounds:
  - {name: b, free: true, density: {A: u^a, B: {shape: choice, penalty: 1, parts: [{formula: x}, {shape: bernstein, coefficients: [1, a]}]}}}
  - {name: c, channels: A, cross_section: 1 pb, efficiency: 0.1, density: {shape: convolution, parts: [x, {shape: landau, mean: 0, sigma: k}]}}
signal:
  density: {shape: sum, fractions: [0.5], parts: [{shape: gaussian, mean: m*k, sigma: w}, {shape: product, parts: [x, 1 - x]}]}
  yield: {A: 1/m, B: 2}
  points: {m: {from: 1, to: 2, step: 0.5, unit: GeV}, w: [1, 2]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if file, err := Parse(text); (file == nil) == (err == nil) {
			t.Errorf("got %v and %v", file, err)
		}
	})
}

func FuzzDraft(f *testing.F) {
	f.Add("a.root", "SR/sig_100", "SR/sig_100_xUp", "SR/top")
	f.Fuzz(func(t *testing.T, file, a, b, c string) {
		draft := Draft([]Found{{File: file, Name: a}, {File: file, Name: b}, {File: file, Name: c}})
		if _, err := decode(draft); err != nil && len(draft) < 2000 {
			t.Errorf("%v in\n%s", err, draft)
		}
	})
}
