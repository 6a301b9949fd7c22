package hs3

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/model"
)

// document returns an analysis of one channel, whose signal has the strength mu and a luminosity of 1 +- 0.05.
func document(axes, data, signal, background string) string {
	const lumi = `{"name": "Lumi", "type": "normfactor", "constraint_name": "lumi"}`
	return fmt.Sprintf(`{"analyses": [{"name": "a", "likelihood": "l", "parameters_of_interest": ["mu"]}],
"likelihoods": [{"name": "l", "distributions": ["model_SR"], "data": ["d"]}], "data": [{"name": "d", "axes": %[1]s, %[2]s}],
"distributions": [{"name": "lumi", "type": "gaussian_dist", "x": "Lumi", "mean": 1, "sigma": 0.05},
 {"name": "model_SR", "type": "histfactory_dist", "axes": %[1]s, "samples": [
  {"name": "s", "data": {"contents": %[3]s}, "modifiers": [%[5]s, {"name": "mu", "type": "normfactor"}]},
  {"name": "b", %[4]s, %[5]s]}]}]}`, axes, data, signal, background, lumi)
}

func mustBuild(t *testing.T, text string) *model.Model {
	t.Helper()
	m, err := build(text, "")
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func bestFit(t *testing.T, text string) float64 {
	t.Helper()
	fit, err := infer.Fit(t.Context(), mustBuild(t, text), infer.FitOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return fit.MuHat
}

func threeBins(modifiers string) string {
	return document(`[{"name": "x", "min": 0, "max": 3, "nbins": 3}]`, `"type": "binned", "contents": [150, 75, 48]`, "[2, 10, 14]",
		`"data": {"contents": [100, 60, 20]}, "modifiers": [`+modifiers)
}

// The values are those of Minuit2 on ROOT 6.40's own model, after setAllInterpCodes.
func TestInterpolationCodes(t *testing.T) {
	const modifiers = `{"name": "m", "type": "normsys", "interpolation": %[1]v, "data": {"hi": 1.05, "lo": 0.8}},
{"name": "n", "type": "normsys", "interpolation": %[1]v, "data": {"hi": 1.15, "lo": 0.9}},
{"name": "g", "type": "histosys", "interpolation": %[2]v, "data": {"hi": {"contents": [104, 66, 21]}, "lo": {"contents": [91, 58, 17]}}},
{"name": "h", "type": "histosys", "interpolation": %[2]v, "data": {"hi": {"contents": [112, 61, 26]}, "lo": {"contents": [95, 52, 19]}}}`
	for _, c := range []struct {
		rate, shape any
		want        float64
	}{
		{0, 4, 0.89318}, {1, 4, 0.88868}, {2, 4, 0.88096}, {4, 4, 0.88370},
		{5, 0, 0.89146}, {5, 1, 0.84230}, {5, 2, 0.81254}, {5, 5, 0.82535}, {5, 6, 0.87538},
		{`{"type": "mult", "in": "exp", "out": null}`, `{"type": "add", "in": "poly6", "out": "poly1"}`, 0.88868},
	} {
		if got := bestFit(t, threeBins(fmt.Sprintf(modifiers, c.rate, c.shape))); math.Abs(got-c.want) > 1e-4 {
			t.Errorf("codes %v and %v: mu = %g, want %g", c.rate, c.shape, got, c.want)
		}
	}
}

// ROOT scales the result so far by a multiplicative rate, and adds an additive one to it.
func TestRatesApplyInOrder(t *testing.T) {
	const power, line = `{"name": "p", "type": "normsys", "interpolation": 1, "data": {"hi": 1.5, "lo": 0.5}}`,
		`{"name": "q", "type": "normsys", "interpolation": 2, "data": {"hi": 1.2, "lo": 0.9}}`
	s := mustBuild(t, threeBins(power+","+line)).Channels[0].Samples[1]
	if got := s.Scale(func(string) float64 { return 1 }); math.Abs(got-1.7) > 1e-12 {
		t.Errorf("the scale is %g, want 1.5 + 0.2", got)
	}
	s = mustBuild(t, threeBins(line+","+power)).Channels[0].Samples[1]
	if len(s.Rates) != 1 || len(s.Shapes) != 1 || s.Shapes[0].Up[0] != 120 || s.Shapes[0].Interpolation != model.Parabolic {
		t.Errorf("got %+v", s)
	}
}

func TestRepeatedFactorIsSquared(t *testing.T) {
	const k = `{"name": "k", "type": "normfactor"}`
	s := mustBuild(t, threeBins(k+","+k)).Channels[0].Samples[1]
	if got := s.Scale(func(name string) float64 { return map[string]float64{"k": 3, "Lumi": 1}[name] }); got != 9 {
		t.Errorf("the scale is %g", got)
	}
}

// ROOT 6.40 exports a TH2's contents with y fastest, but its per-bin parameters and errors with x fastest. The values are its fits.
func TestTwoDimensions(t *testing.T) {
	const (
		axes = `[{"name": "x", "min": 0, "max": 2, "nbins": 2}, {"name": "y", "min": 0, "max": 6, "nbins": 3}]`
		data = `"type": "unbinned", "entries": [[0.5, 1], [0.5, 3], [0.5, 5], [1.5, 1], [1.5, 3], [1.5, 5]], "weights": [50, 74, 88, 66, 85, 105]`
		own  = `"data": {"contents": [48, 66, 84, 57, 75, 93], "errors": [2.88, 5.28, 8.4, 6.84, 10.5, 14.88]}, "modifiers": [` +
			`{"name": "g", "parameters": ["g_bin_0_0", "g_bin_1_0", "g_bin_0_1", "g_bin_1_1", "g_bin_0_2", "g_bin_1_2"], `
	)
	for modifier, want := range map[string]float64{
		`"type": "staterror"}`: 1.41255,
		`"type": "shapesys", "data": {"vals": [0.02, 0.05, 0.08, 0.11, 0.14, 0.17]}}`: 1.42716,
	} {
		text := document(axes, data, "[1, 4, 7, 6, 2, 5]", own+modifier)
		if got := bestFit(t, text); math.Abs(got-want) > 1e-4 {
			t.Errorf("%s: mu = %g, want %g", modifier, got, want)
		}
		for old, mention := range map[string]string{"g_bin_1_0": "does not tell its bin", "[1.5, 5]": "outside the bins"} {
			if _, err := build(strings.Replace(text, old, strings.Replace(old, "1", "7", 1), 1), ""); err == nil || !strings.Contains(err.Error(), mention) {
				t.Errorf("got %v, want %s", err, mention)
			}
		}
	}
}

const explicit = `{"metadata": {"hs3_version": "0.3"},
"analyses": [{"name": "a", "likelihood": "l", "parameters_of_interest": ["mu"]}],
"likelihoods": [{"name": "l", "distributions": ["all"], "data": ["d"], "aux_distributions": ["normal", "counts"]}],
"data": [{"name": "d", "type": "combined", "components": [{"dataset": "d_SR", "key": ["SR"]}]}, {"name": "d_SR", "type": "binned", "contents": [12, 19]}],
"functions": [{"name": "mean", "type": "product", "factors": ["tau", "g0"]}],
"domains": [{"name": "ranges", "type": "product_domain", "axes": [{"name": "mu", "min": -1, "max": 5}, {"name": "tau", "value": 25}]}],
"distributions": [
 {"name": "all", "type": "combined_dist", "components": [{"dist": "model_SR", "key": ["SR"]}]},
 {"name": "normal", "type": "gaussian_dist", "x": 0.5, "mean": "t", "sigma": 1},
 {"name": "counts", "type": "array_dist", "component_type": "poisson_continuous_dist", "components": [{"x": 24.5, "mean": "mean"}]},
 {"name": "model_SR", "type": "histfactory_dist", "default_interpolation": {"type": "mult", "in": "exp", "out": null}, "samples": [
  {"name": "s", "data": {"contents": [10, 20]}, "modifiers": [
   {"type": "normfactor", "parameters": ["mu"]},
   {"type": "normsys", "parameters": ["t"], "constraints": ["normal"], "data": {"hi": 1.1, "lo": 0.8}},
   {"type": "normsys", "parameters": ["free"], "data": {"hi": 1.2, "lo": 0.9}},
   {"type": "staterror", "parameters": ["g0", "g1"], "constraints": ["counts", null]}]}]}]}`

func TestVersionWithExplicitConstraints(t *testing.T) {
	m := mustBuild(t, explicit)
	want := model.Channel{Name: "SR", Data: []float64{12, 19}, Samples: []model.Sample{{
		Name: "s", Yields: []float64{10, 20}, Factors: []model.Factor{{Parameter: "mu"}}, BinFactors: []model.BinFactor{{Parameters: []string{"g0", "g1"}}},
		Rates: []model.Rate{{Parameter: "t", Up: 1.1, Down: 0.8, Interpolation: model.Piecewise}, {Parameter: "free", Up: 1.2, Down: 0.9, Interpolation: model.Piecewise}},
	}}}
	if !reflect.DeepEqual(m.Channels, []model.Channel{want}) || len(m.Parameters) != 5 || m.Parameters[0].Min != -1 {
		t.Fatalf("got %+v", m)
	}
	constraints := map[string]model.Constraint{"t": {Shape: model.Gaussian, Observed: 0.5, Sigma: 1}, "g0": {Shape: model.Poisson, Observed: 24.5, Tau: 25}}
	for _, p := range m.Parameters {
		if p.Fixed || p.Constraint != constraints[p.Name] {
			t.Errorf("got %+v", p)
		}
	}
}
