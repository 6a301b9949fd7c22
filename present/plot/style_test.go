package plot

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func parsed(t *testing.T, text string) Style {
	t.Helper()
	s, err := ParseStyle("s.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func resolved(t *testing.T, f Figure) []*frame {
	t.Helper()
	frames, err := f.frames()
	if err != nil {
		t.Fatal(err)
	}
	return frames
}

func limitFigure() Figure {
	x := []float64{500, 1000, 2000}
	return Single(Panel{
		X: Axis{Label: "m [GeV]"}, Y: Axis{Label: "95% CL limit", Unit: "pb", Qualifier: "95% CL", Log: true},
		Layers: []Layer{
			Line{X: x, Y: []float64{1, 0.1, 0.001}, Name: "theory", Label: "Theory"},
			Line{X: x, Y: []float64{0.04, 0.02, 0.01}, Name: "expected", Label: "Expected"},
			Line{X: x, Y: []float64{0.05, 0.01, 0.02}, Name: "observed", Label: "Observed"},
		},
	}).Of("limits")
}

func TestUnitsAndLabels(t *testing.T) {
	for text, want := range map[string]struct {
		x, y    string
		xEnd    float64
		yFactor float64
		caption []string
	}{
		"units: [TeV, fb]":                              {"m [TeV]", "95% CL limit [fb]", 2, 1000, nil},
		"{units: TeV, x_range: '1,3'}":                  {"m [TeV]", "95% CL limit [pb]", 3, 1, nil},
		"{units: fb, y_label: s}":                       {"m [GeV]", "s [fb]", 2000, 1000, []string{"95% CL"}},
		`{y_label: '95\% C.L. (fb)', units: ab}`:        {"m [GeV]", `95\% C.L. (fb)`, 2000, 1000, nil},
		`x_label: '$m$ [$\mathrm{TeV}$]'`:               {`$m$ [$\mathrm{TeV}$]`, "95% CL limit [pb]", 2, 1, nil},
		"x_label: m at 13 TeV":                          {"m at 13 TeV [GeV]", "95% CL limit [pb]", 2000, 1, nil},
		"figures: {scan: {units: TeV}}":                 {"m [GeV]", "95% CL limit [pb]", 2000, 1, nil},
		"{units: MeV, figures: {limits: {units: TeV}}}": {"m [TeV]", "95% CL limit [pb]", 2, 1, nil},
	} {
		f := resolved(t, limitFigure().With(parsed(t, text)))[0]
		if f.X.title() != want.x || f.Y.title() != want.y || math.Abs(f.x.hi-want.xEnd) > 1e-12 || !slices.Equal(f.Caption, want.caption) {
			t.Errorf("%s: %q up to %g, %q, caption %q", text, f.X.title(), f.x.hi, f.Y.title(), f.Caption)
		}
		// A cross section of 0.01 pb must be level with the tick that says so.
		i := slices.IndexFunc(f.y.ticks(false), func(k tick) bool { return math.Abs(k.position-f.y.position(0.01)) < 1e-9 })
		if label := map[float64]string{1: "$10^{-2}$", 1000: "$10$"}[want.yFactor]; i < 0 || f.y.ticks(false)[i].label != label {
			t.Errorf("%s: 0.01 pb is not at the tick %s", text, label)
		}
	}
}

func TestTheYAxisFollowsAZoom(t *testing.T) {
	figure := Single(Panel{Layers: []Layer{Line{X: []float64{0, 1, 2, 3}, Y: []float64{1000, 20, 10, -1000}}}})
	if y := resolved(t, figure.With(parsed(t, "x_range: [1, 2]")))[0].y; y.lo != 9.5 || y.hi != 20.5 {
		t.Errorf("it runs from %g to %g", y.lo, y.hi)
	}
}

func TestAStyleOverridesAllOfItsBase(t *testing.T) {
	base := parsed(t, "{title: a, status: b, figures: {limits: {title: c, status: d, y_range: [1, 2]}}}")
	got := Style{Title: "e", Y: AxisStyle{Max: new(3.0)}, Base: &base}.For("limits", "")
	if got.Title != "e" || got.Status != "d" || *got.Y.Min != 1 || *got.Y.Max != 3 {
		t.Errorf("got %+v", got)
	}
}

func stackFigure() Figure {
	edges := CategoryEdges(2)
	a, b := Part{Name: "WW", Y: []float64{1, 2}}, Part{Name: "rare", Y: []float64{10, 20}}
	stack := Stack{Edges: edges, Parts: []Part{
		{Name: "others", Label: "All others", Y: []float64{11, 22}, Members: []Part{a, b}},
		{Name: "WZ", Label: "WZ", Y: []float64{100, 200}},
		{Name: "top", Label: "top", Y: []float64{1000, 2000}},
		{Name: "Wprime", Label: "Wprime", Y: []float64{3, 6}, Signal: true, Color: Red},
	}}
	data := Points{X: Positions(2), Y: []float64{1100, 2400}, Down: []float64{30, 60}, Up: []float64{30, 60}, Name: "data", Label: "Data"}
	return Figure{Kind: "yields", Panels: []Panel{
		{Channel: "SR", Edges: edges, X: Axis{Label: BinNumber, Categories: []string{"1", "2"}}, Y: Axis{Label: "Events / bin"}, Layers: []Layer{stack, data}},
		{Layers: []Layer{Points{X: Positions(2), Y: []float64{1, 1.1}}}},
	}}
}

func TestSamplesAreGroupedOrderedAndOverlaid(t *testing.T) {
	original := stackFigure()
	layers := original.With(parsed(t, `samples:
- {name: signal, overlay: true, scale: 10}
- {name: 'W*', label: Diboson, color: '#123'}
- top`)).Panels[0].Layers
	if parts := layers[0].(Stack).Parts; len(parts) != 3 || !slices.Equal(parts[2].Y, []float64{101, 202}) || parts[2].Color != 0x112233ff || parts[1].Name != "top" {
		t.Errorf("the first entry that names a sample should take it: %+v", parts)
	}
	layers = original.With(parsed(t, `samples:
- {name: Wprime, overlay: true, scale: 10}
- {name: 'W*', label: Diboson}
- {name: '*', label: Rest}`)).Panels[0].Layers
	parts, line := layers[0].(Stack).Parts, layers[1].(Steps)
	if len(parts) != 2 || !slices.Equal(parts[0].Y, []float64{1010, 2020}) || !slices.Equal(parts[1].Y, []float64{101, 202}) || parts[0].Color == parts[1].Color {
		t.Errorf("the stack is %+v", parts)
	}
	if !slices.Equal(line.Y, []float64{30, 60}) || !strings.HasSuffix(line.Label, " 10") || layers[2].(Points).Label != "Data" {
		t.Errorf("the signal is %+v, and the data are %+v", line, layers[2])
	}
	if !reflect.DeepEqual(original, stackFigure()) {
		t.Error("the style changed the original")
	}
}

func TestEventsPerWidth(t *testing.T) {
	const channel = "channels: [{name: 'S*', edges: [0, 100, 500], x_label: 'm [GeV]', "
	for text, want := range map[string]struct {
		label   string
		heights []float64
	}{
		channel + "per_width: 50}]":               {"Events / 50 GeV", []float64{550, 300}},
		channel + "per_width: 1}]":                {"Events / GeV", []float64{11, 6}},
		channel + "per_width: 0.05, units: TeV}]": {"Events / 0.05 TeV", []float64{550, 300}},
		channel + "}]":                            {"Events / bin", []float64{1100, 2400}},
		"per_width: 50":                           {"Events / bin", []float64{1100, 2400}},
	} {
		panels := stackFigure().With(parsed(t, text)).Panels
		data, top := panels[0].Layers[1].(Points), panels[0].Layers[0].(Stack).Parts[2]
		for i, height := range want.heights {
			weight := height / []float64{1100, 2400}[i]
			if math.Abs(data.Y[i]-height)+math.Abs(data.Up[i]-weight*float64(30+30*i))+math.Abs(top.Y[i]-weight*float64(1000+1000*i)) > 1e-9 {
				t.Errorf("%s: the data are %+v over %v", text, data, top.Y)
			}
		}
		ratio := panels[1].Layers[0].(Points)
		if panels[0].Y.Label != want.label || ratio.Y[1] != 1.1 || text != "per_width: 50" && !slices.Equal(ratio.X, []float64{50, 300}) {
			t.Errorf("%s: the label is %q, and the ratio %+v", text, panels[0].Y.Label, ratio)
		}
	}
}

func TestADensityKeepsItsWidthInAnotherUnit(t *testing.T) {
	f := Single(Panel{X: Axis{Label: "m [GeV]"}, Y: Axis{Label: "Events / 20 GeV", Per: 20}, Edges: []float64{0, 20, 40}})
	if y := f.With(Style{Units: []string{"TeV"}}).Panels[0].Y; y.Label != "Events / 0.02 TeV" || y.Factor != 0 {
		t.Errorf("got %+v", y)
	}
	if y := f.With(Style{PerWidth: 5}).Panels[0].Y; y.Label != "Events / 5 GeV" || y.Factor != 0.25 {
		t.Errorf("got %+v", y)
	}
	f.Panels = append(f.Panels, Panel{Y: Axis{Per: 20}}, Panel{})
	if p := f.With(Style{PerWidth: 5}).Panels; p[1].Y.Factor != 0.25 || p[2].Y.Factor != 0 {
		t.Errorf("a difference should follow the events, and a ratio not: %+v", p)
	}
}

func TestLegendOrder(t *testing.T) {
	for text, want := range map[string]string{"title: a": "Observed Expected Theory", "legend_order: [theory, Expected]": "Theory Expected Observed",
		"curves: [{name: expected, label: Median}]": "Observed Median Theory"} {
		f := resolved(t, limitFigure().With(parsed(t, text)))[0]
		var labels []string
		for _, e := range f.Legend.entries(f.marks) {
			labels = append(labels, e.marks[0].label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func TestLegendsHideNothingWhereverTheyArePut(t *testing.T) {
	for _, place := range append([]string{""}, Places...) {
		for _, y := range []AxisStyle{{}, {Min: new(0.005), Max: new(0.06)}} {
			figure := limitFigure()
			figure.Panels[0].Layers = append(figure.Panels[0].Layers, Rule{At: 0.5}, Rule{At: 0.03})
			f := resolved(t, figure.With(Style{Legend: Legend{Place: place}, Y: y, Experiment: "X"}))[0]
			if keys := len(f.inside) + len(f.outside); keys != 2 && (place != "none" || keys != 1) {
				t.Errorf("%q: %d keys", place, keys)
			}
			for _, k := range f.inside {
				for _, m := range f.marks {
					if slices.ContainsFunc(f.project(m), k.box.Touches) {
						t.Errorf("%q: a key hides %+v", place, m)
					}
				}
			}
		}
	}
}

func TestFaultsOfAStyleNameTheirPlace(t *testing.T) {
	for text, want := range map[string]string{
		"title: a\nx_rnage: [1, 2]":                             `s.yaml: line 2: a style has no key "x_rnage"; did you mean "x_range"`,
		"samples:\n- name: top\n  color: organe":                `line 3: color: there is no colour "organe"; did you mean "orange"`,
		"samples:\n- name: top\n  color: #ff0000":               "line 3: color is empty; put quotes",
		"samples:\n- top\n- name: [WZ, tpo]":                    `s.yaml: line 3: no sample matches "tpo"; did you mean "top"`,
		"figures:\n  yields:\n    channels:\n    - {name: SR2}": `s.yaml: line 4: no channel matches "SR2"; did you mean "SR"`,
		"channels:\n- {name: SR, edges: [1, 2]}":                `line 2: channel "SR" has 2 bins, which need 3 edges, not 2`,
		"channels:\n- {name: SR, edges: [1, 2, 2]}":             "line 2: edges: give two or more numbers that increase",
		"figures: {limit: {}}":                                  `did you mean "limits"`,
		"curves: [{name: obsreved, color: red}]":                `line 1: name: no curve is called "obsreved"; did you mean "observed"`,
		"units: Tev":                                            `did you mean "TeV"`,
		"y_scale: log\ny_range: [0, 1]":                         "must lie above zero",
		"samples: [{name: top, scale: 2}]":                      "add overlay: true",
		"samples: [{name: top, overlay: true}]":                 `line 1: only a signal can be overlaid`,
		"version: 1\nbackgrounds: []\nstyle: alas":              `line 3: style: there is no preset "alas"; did you mean "atlas"`,
		"": "s.yaml: ",
	} {
		s, err := ParseStyle("s.yaml", []byte(text))
		if err == nil {
			err = s.Check([]string{"top", "WZ"}, []string{"SR"}, []int{2})
		}
		if err == nil {
			_, err = stackFigure().With(s).Encode(".svg")
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestAnAnalysisFileMayNameAStyleBesideIt(t *testing.T) {
	folder := t.TempDir()
	for name, text := range map[string]string{"a.yaml": "version: 1\nbackgrounds: []\nstyle: s.yaml", "s.yaml": "luminosity: 3 /ab"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if s, err := ReadStyle(filepath.Join(folder, "a.yaml")); err != nil || math.Abs(s.Luminosity-3000) > 1e-9 {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestAnExperimentsLabelIsBoldText(t *testing.T) {
	for _, preset := range Presets {
		svg, err := limitFigure().With(Style{Preset: preset, Experiment: "<b>&", Status: "Internal", Energy: "13 TeV", Luminosity: 140}).Encode(".svg")
		for _, want := range []string{`font-weight="bold">&lt;b&gt;&amp;</text>`, "Internal<", "13 TeV", "140 fb"} {
			if err != nil || !strings.Contains(string(svg), want) {
				t.Errorf("%s: no %s; %v", preset, want, err)
			}
		}
	}
}

func FuzzParseStyle(f *testing.F) {
	for _, seed := range []string{
		"{preset: cms, experiment: X, luminosity: 140, units: [TeV, fb], x_range: [1, 2], y_scale: log, size: [100, 100], legend: bottom}",
		"samples: [{name: 'W*', label: a, color: '#123', line: dotted}, {name: signal, overlay: true, scale: 1e300}]",
		"figures: {yields: {channels: [{name: SR, edges: [-1e308, 0, 1e308], per_width: 1e-300, legend_columns: 9}]}}",
		"curves: &a [{name: data, colour: red}]\nsamples: *a", "version: 1\nbackgrounds: 1\nstyle: {title: [1]}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(_ *testing.T, text string) {
		s, err := parseStyle("s.yaml", []byte(text), false) // so that it opens no file
		if err == nil && s.Check([]string{"WW", "WZ", "top", "Wprime"}, []string{"SR"}, []int{2}) == nil {
			_, _ = stackFigure().With(s).Encode(".svg")
			_, _ = limitFigure().With(s).Encode(".svg")
		}
	})
}
