package roofit_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/export"
	"github.com/wilks-hep/wilks/internal/format/histfactory"
	"github.com/wilks-hep/wilks/internal/format/hs3"
	"github.com/wilks-hep/wilks/internal/format/roofit"
	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/model"
)

// wantShapes compares each sample of the zoo with RooFit's.
func wantShapes(t *testing.T, m *model.Model, workspace string, samples int) {
	t.Helper()
	c := m.Channels[0]
	if len(c.Samples) != samples || len(c.Events.Values) != 12 {
		t.Fatalf("there are %d samples and %d events", len(c.Samples), len(c.Events.Values))
	}
	for _, s := range c.Samples {
		want := expected().Densities[workspace+":"+s.Name]
		var places []float64
		for _, p := range want.Points {
			places = append(places, p[0])
		}
		yield, densities := shape(t, m, c, s, values(t, m, nil), places)
		if math.Abs(yield/want.Yield-1) > 1e-12 || places == nil {
			t.Errorf("%s has %v events, want %v", s.Name, yield, want.Yield)
		}
		for i, p := range want.Points {
			if !(math.Abs(densities[i]-p[1]) <= 1e-8*p[1]) {
				t.Errorf("%s is %v at %g, want %v", s.Name, densities[i], p[0], p[1])
			}
		}
	}
}

func fromHS3(t *testing.T, text []byte) *model.Model {
	t.Helper()
	document, err := hs3.Read("w.json", text)
	if err != nil {
		t.Fatal(err)
	}
	m, err := document.Model("")
	if err == nil {
		err = m.Validate()
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func throughHS3(t *testing.T, m *model.Model) *model.Model {
	t.Helper()
	written, err := export.Model(m, export.HS3)
	if err != nil {
		t.Fatal(err)
	}
	return fromHS3(t, written.Text)
}

func TestClassesAgreeWithRooFit(t *testing.T) {
	wantShapes(t, mustRead(t, "zoo"), "zoo", 33)
	text, _ := os.ReadFile("testdata/zoo.json")
	exported := fromHS3(t, text)
	wantShapes(t, exported, "hs3", 21)
	wantShapes(t, throughHS3(t, exported), "hs3", 21)
}

func TestConvolutionOfGaussians(t *testing.T) {
	m := mustRead(t, "convolved_config")
	_, got := shape(t, m, m.Channels[0], m.Channels[0].Samples[0], values(t, m, nil), []float64{4.7})
	if want := 1 / math.Sqrt(2*math.Pi*(0.3*0.3+0.6*0.6)); math.Abs(got[0]/want-1) > 1e-6 {
		t.Errorf("the peak is %v, want %v", got[0], want)
	}
}

func TestLikelihoodsAgreeWithRooFit(t *testing.T) {
	for choice, moves := range expected().Likelihoods {
		m := mustRead(t, choice)
		models := []*model.Model{m}
		if m.HasDensities() {
			models = append(models, throughHS3(t, m))
		}
		for _, move := range moves {
			at := point{}
			for name, value := range move.At {
				if position(m, "log_"+name) >= 0 {
					name, value = "log_"+name, math.Log(value)
				}
				at[histfactory.ElementName(name)] = value
			}
			for i, m := range models {
				if rise := nll(t, m, at) - nll(t, m, nil); !(math.Abs(rise-move.Rise) < 1e-8) {
					t.Errorf("%s, form %d, at %v: -ln L rises by %v, want %v", choice, i, at, rise, move.Rise)
				}
			}
		}
	}
}

func TestSignalStrengthsAreFactors(t *testing.T) {
	for _, choice := range []string{"search", "counting", "histfactory"} {
		if m := mustRead(t, choice); !m.IsStrength("mu") || m.InFormula("mu") || m.CheckPOI() != nil {
			t.Errorf("%s: got %+v", choice, m.Channels[0].Samples)
		}
	}
	if m := mustRead(t, "counting"); m.Starts()["mu"] != 2 {
		t.Errorf("the snapshot of the ModelConfig is not loaded: %v", m.Starts())
	}
}

func TestBinnedData(t *testing.T) {
	m := mustRead(t, "search:binned")
	if c := m.Channels[0]; c.Events != nil || !c.AtCentres || !slices.Equal(c.Data, expected().Binned) || m.Channels[1].Bins() != 4 {
		t.Errorf("got %+v", c)
	}
	if c := throughHS3(t, m).Channels[0]; c.Name != "A" || !c.AtCentres || !slices.Equal(c.Data, expected().Binned) {
		t.Errorf("through HS3, got %+v", c)
	}
	m.Channels[0].AtCentres = false
	if c := throughHS3(t, m).Channels; c[0].AtCentres || !c[1].AtCentres {
		t.Errorf("an integral over each bin is lost: %+v", c)
	}
}

// A RooBinSamplingPdf is flat within each bin, so a data set under it has the likelihood of its histogram.
func TestBinSamplingBinsADataSet(t *testing.T) {
	const document = `{"metadata": {"hs3_version": "0.2"},
		"distributions": [{"name": "peak", "type": "gaussian_dist", "x": "x", "mean": "mean", "sigma": 0.5},
			{"name": "sampled", "type": "binsampling_dist", "pdf": "peak", "observable": "x", "epsilon": 1e-8}],
		"domains": [{"name": "default_domain", "type": "product_domain", "axes": [{"name": "x", "min": 0, "max": 3}, {"name": "mean", "min": 0, "max": 3}]}],
		"parameter_points": [{"name": "default_values", "parameters": [{"name": "x", "value": 1}, {"name": "mean", "value": 1}]}],
		"data": [{"name": "data", "type": "unbinned", "axes": [{"name": "x", "min": 0, "max": 3, "nbins": 3}], %s}],
		"likelihoods": [{"name": "likelihood", "distributions": ["sampled"], "data": ["data"]}],
		"analyses": [{"name": "analysis", "likelihood": "likelihood", "parameters_of_interest": ["mean"], "domains": ["default_domain"]}]}`
	for _, entries := range []string{`"entries": [[0.2], [1.1], [1.9]]`, `"entries": [[0.5], [1.5]], "weights": [1, 2]`} {
		c := fromHS3(t, fmt.Appendf(nil, document, entries)).Channels[0]
		if c.Events != nil || c.AtCentres || !slices.Equal(c.Data, []float64{1, 2, 0}) {
			t.Errorf("with %s, got %+v", entries, c)
		}
	}
}

func TestWeightsAtCentresAreCounts(t *testing.T) {
	for first, isCount := range map[float64]bool{0.5: true, 0.6: false} {
		data := roofit.Data{Axes: []*roofit.Node{{Name: "x"}}, Weights: []float64{3, 2}}
		data.Column = func(string) ([]float64, error) { return []float64{first, 2}, nil }
		c, err := data.Channel("c", roofit.Axis{Name: "x", Edges: []float64{0, 1, 3}})
		if err != nil || c.Events.Counts != isCount || c.AtCentres != isCount || !slices.Equal(c.Data, data.Weights) {
			t.Errorf("got %+v, %v", c, err)
		}
	}
}

func TestHistFactoryGivesTemplates(t *testing.T) {
	m := mustRead(t, "histfactory")
	s := m.Channels[slices.Index(m.ChannelNames(), "SR")].Samples[1]
	if m.HasDensities() || s.Name != "background" || s.Formulas != nil || !slices.Equal(s.Yields, []float64{30, 20, 9}) || !s.Morph.Clip {
		t.Errorf("got %+v", s)
	}
	for _, p := range m.Parameters {
		if !math.IsInf(p.Max, 1) != (p.Name == "mu") {
			t.Errorf("HistFactory's own range holds %+v", p)
		}
	}
	if m := mustRead(t, "histfactory:asimovData"); !strings.Contains(strings.Join(m.Notes, ""), "Asimov") {
		t.Errorf("got %v", m.Notes)
	}
}

func TestRefusals(t *testing.T) {
	for choice, want := range map[string]string{
		"":                     "several models",
		"serch":                `did you mean "search"`,
		"needs_unknown_config": `RooBukinPdf "unknown", which RooAddPdf "needs_unknown" needs: its class is not supported`,
		"ranged_config":        `normalised in the range "part"`,
		"counted_config":       `counts its events in the range "part"`,
		"fixed_range_config":   `coefficients that hold in the range "part"`,
		"parabolas_config":     "order 2",
		"of_pdf_config":        "a pdf cannot be the argument",
		"integers_config":      "divides integers",
		"plane":                `the observables "x" and "y"`,
		"search:a":             `not split by the category "channel"`,
	} {
		if _, err := read(contents(), choice); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", choice, err, want)
		}
	}
	for format, want := range map[export.Format]string{export.Pyhf: "only templates", export.HS3: "cannot express"} {
		if _, err := export.Model(mustRead(t, "zoo"), format); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestInspect(t *testing.T) {
	path := filepath.Join(t.TempDir(), "w.root")
	if err := os.WriteFile(path, contents(), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{path, "testdata/workspaces.root.gz"} {
		found, err := load.Inspect(path, load.Options{})
		if err != nil || found.Model != nil || !strings.Contains(found.Entries[0].Remark, "several models") {
			t.Fatalf("got %+v, %v", found, err)
		}
		if found, err = load.Inspect(path, load.Options{Measurement: "search"}); err != nil {
			t.Fatal(err)
		}
		s := found.Summary()
		if c := s.Channels[0]; !c.Unbinned || c.Observable != "x" || c.Samples[0].Density != "gaussian" || !slices.Contains(s.Measurements, "search:plane:tree") {
			t.Errorf("got %+v", s)
		}
	}
}

// A graph that uses each object twice would be written out in exponentially many terms.
func TestDeepAndCyclicGraphs(t *testing.T) {
	document := func(first, functions string) error {
		d, err := hs3.Read("w.json", []byte(`{"distributions": [{"name": "p", "type": "gaussian_dist", "x": "x", "mean": "`+first+`", "sigma": 1}],
			"functions": [`+functions+`{"name": "f", "type": "sum", "summands": ["a"]}],
			"data": [{"name": "d", "type": "unbinned", "axes": [{"name": "x", "min": 0, "max": 1}], "entries": [[0.5]]}],
			"parameter_points": [{"name": "default_values", "parameters": [{"name": "a", "value": 0}]}],
			"likelihoods": [{"name": "l", "distributions": ["p"], "data": ["d"]}]}`))
		if err == nil {
			_, err = d.Model("")
		}
		return err
	}
	chain := func(length int) error {
		name, functions := "f", ""
		for range length {
			functions += `{"name": "f` + name + `", "type": "sum", "summands": ["` + name + `", "` + name + `"]},`
			name += "f"
		}
		return document(name, functions)
	}
	if err := chain(8); err != nil {
		t.Error(err)
	}
	for want, err := range map[string]error{
		"characters": chain(60), "chain of more than": chain(200), "depends on itself": document("g", `{"name": "g", "type": "sum", "summands": ["g"]},`),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestDamage(t *testing.T) {
	renamed := bytes.Replace(contents(), []byte("\x0aRooAbsReal"), []byte("\x0aRooAbsReel"), 1)
	cut := contents()[:len(contents())/2]
	for _, damaged := range [][]byte{renamed, cut} {
		if _, err := read(damaged, "search"); err == nil {
			t.Error("a damaged file is read")
		}
	}
}

// FuzzWorkspace writes some bytes over a sound file, since few others would get past its header.
func FuzzWorkspace(f *testing.F) {
	choices := []string{"zoo", "search", "search:tree", "search:linked", "search:binned", "search:lognormal:a", "counting", "histfactory"}
	for i := range 40 {
		f.Add(uint32(i*len(contents())/40), []byte{0, 0, byte(i), 0xff}, uint8(i))
	}
	f.Fuzz(func(_ *testing.T, at uint32, patch []byte, choice uint8) {
		damaged := slices.Clone(contents())
		copy(damaged[int(at)%len(damaged):], patch)
		_, _ = read(damaged, choices[int(choice)%len(choices)])
	})
}
