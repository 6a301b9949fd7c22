package hs3

import (
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/model"
)

const example = `{
"metadata": {"hs3_version": "0.2"},
"analyses": [
 {"name": "expected", "likelihood": "first", "parameters_of_interest": ["mu"]},
 {"name": "observed", "likelihood": "second", "parameters_of_interest": ["mu"], "domains": ["narrow"], "init": "start"}],
"likelihoods": [
 {"name": "first", "distributions": ["model_SR"], "data": ["asimovData_SR"]},
 {"name": "second", "distributions": ["model_SR"], "data": ["obsData_SR"], "aux_distributions": ["k_constraint"]}],
"data": [{"name": "asimovData_SR", "type": "binned", "contents": [55, 42]}, {"name": "obsData_SR", "type": "binned", "contents": [51, 40]}],
"functions": [
 {"name": "square", "type": "generic_function", "expression": "1e0*both^2"},
 {"name": "both", "type": "sum", "summands": ["k", 1]}],
"distributions": [
 {"name": "k_constraint", "type": "gaussian_dist", "x": 0.5, "mean": "k", "sigma": 0.25},
 {"name": "lumiConstraint", "type": "gaussian_dist", "x": "Lumi", "mean": "nominalLumi", "sigma": 0.1},
 {"name": "model_SR", "type": "histfactory_dist", "axes": [{"name": "x", "min": 0, "max": 4, "nbins": 2}], "samples": [
  {"name": "signal", "data": {"contents": [5, 2]}, "modifiers": [
   {"name": "mu", "type": "normfactor"},
   {"name": "Lumi", "parameter": "Lumi", "type": "normfactor", "constraint_name": "lumiConstraint"},
   {"name": "free", "type": "shapesys", "constraint_type": "Gauss", "data": {"vals": [0, 0]}, "parameters": ["f0", "f1"]}]},
  {"name": "top", "data": {"contents": [40, 32], "errors": [10, 0]}, "modifiers": [
   {"name": "square", "type": "custom"},
   {"name": "xs", "type": "normsys", "interpolation": 1, "data": {"hi": 1.2, "lo": -0.1}},
   {"name": "xs", "type": "histosys", "constraint": "Gauss", "data": {"hi": {"contents": [41, 33]}, "lo": {"contents": [39, 30]}}},
   {"name": "staterror", "type": "staterror"},
   {"name": "s", "type": "shapesys", "constraint": "Gauss", "data": {"vals": [0.5, 0]}}]}]}],
"domains": [
 {"name": "default_domain", "axes": [{"name": "mu", "min": 0, "max": 10}, {"name": "Lumi", "min": 0, "max": 2}, {"name": "k", "min": 0, "max": 2},
  {"name": "f0", "min": 0, "max": 9}, {"name": "f1", "min": 0, "max": 9}]},
 {"name": "narrow", "axes": [{"name": "mu", "min": -1, "max": 3}]}],
"parameter_points": [
 {"name": "start", "parameters": [{"name": "mu", "value": 2}]},
 {"name": "default_values", "parameters": [{"name": "mu", "value": 1}, {"name": "k", "value": 0}, {"name": "Lumi", "value": 1, "const": true},
  {"name": "nominalLumi", "value": 1.1, "const": true}, {"name": "nom_alpha_xs", "value": 0.3, "const": true},
  {"name": "f0", "value": 1}, {"name": "f1", "value": 1, "const": true}]}]}`

func build(text, analysis string) (*model.Model, error) {
	d, err := Read("hs3.json", []byte(text))
	if err != nil {
		return nil, err
	}
	m, err := d.Model(analysis)
	if err != nil {
		return nil, err
	}
	return m, m.Validate()
}

func TestRead(t *testing.T) {
	gaussian := func(observed, sigma float64) model.Constraint {
		return model.Constraint{Shape: model.Gaussian, Observed: observed, Sigma: sigma}
	}
	want := &model.Model{
		POI: "mu",
		Parameters: []model.Parameter{
			{Name: "mu", Init: 2, Min: -1, Max: 3},
			{Name: "Lumi", Init: 1, Max: 2, Fixed: true, Constraint: gaussian(1.1, 0.1)},
			{Name: "f0", Init: 1, Max: 9},
			{Name: "f1", Init: 1, Max: 9, Fixed: true},
			{Name: "k", Max: 2, Constraint: gaussian(0.5, 0.25)},
			model.Parameter{Name: "alpha_xs", Min: -5, Max: 5, Constraint: gaussian(0.3, 1)}.Unbounded(math.Inf(-1)),
			model.Parameter{Name: "gamma_s[0]", Init: 1, Max: 3.5, Constraint: gaussian(1, 0.5)}.Unbounded(0),
			model.Parameter{Name: "gamma_s[1]", Init: 1, Max: 1000, Fixed: true}.Unbounded(0),
			model.Parameter{Name: "gamma_stat_SR[0]", Init: 1, Max: 2.25, Constraint: model.Constraint{Shape: model.Poisson, Observed: 16, Tau: 16}}.Unbounded(0),
			model.Parameter{Name: "gamma_stat_SR[1]", Init: 1, Max: 1000, Fixed: true}.Unbounded(0),
		},
		Channels: []model.Channel{{Name: "SR", Edges: []float64{0, 2, 4}, Data: []float64{51, 40}, Samples: []model.Sample{{
			Name: "signal", Yields: []float64{5, 2},
			Factors:    []model.Factor{{Parameter: "mu"}, {Parameter: "Lumi"}},
			BinFactors: []model.BinFactor{{Parameters: []string{"f0", "f1"}}},
		}, {
			Name: "top", Yields: []float64{40, 32}, Morph: model.Morph{Clip: true},
			Formulas: []model.Formula{{Name: "square", Expression: "1e0*(x0+1)^2", Parameters: []string{"k"}}},
			Rates:    []model.Rate{{Parameter: "alpha_xs", Up: 1.2, Interpolation: model.Piecewise}},
			Shapes:   []model.Shape{{Parameter: "alpha_xs", Up: []float64{41, 33}, Down: []float64{39, 30}}},
			BinFactors: []model.BinFactor{
				{Parameters: []string{"gamma_s[0]", "gamma_s[1]"}}, {Parameters: []string{"gamma_stat_SR[0]", "gamma_stat_SR[1]"}},
			},
		}}}},
	}
	if got, err := build(example, ""); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%v\n got %+v\nwant %+v", err, got, want)
	}
}

func TestAsimovAnalysisComesLastAndIsNoted(t *testing.T) {
	d, _ := Read("", []byte(example))
	if got := d.Analyses(); !slices.Equal(got, []string{"observed", "expected"}) {
		t.Errorf("got %v", got)
	}
	if m, err := build(example, "expected"); err != nil || m.Channels[0].Data[0] != 55 || len(m.Notes) != 1 {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{`"0.2"`, `"1.0"`, "version"},
		{`[40, 32]`, `[40, null]`, "found null (hs3.json:21:"},
		{`[10, 0]`, `[10]`, "2 entries"},
		{`[0.5, 0]`, `[0.5]`, "1 errors for 2 bins"},
		{`["f0", "f1"]`, `["f0"]`, "2 entries"},
		{`"nbins": 2`, `"nbins": 3`, "3 bins"},
		{`"histfactory_dist"`, `"decay_dist"`, `"decay_dist", which is not supported`},
		{`"gaussian_dist", "x": "Lumi"`, `"landau_dist", "x": "Lumi"`, `not supported as a constraint`},
		{`"binned", "contents": [51`, `"point", "contents": [51`, `"point" are not supported`},
		{`"interpolation": 1`, `"interpolation": 7`, "interpolation code 7"},
		{`"0.2"`, `"0.25"`, "version"},
		{`"0.2"`, `"0.3"`, `without "constraints"`},
		{`"interpolation": 1`, `"interpolaton": 1`, `did you mean "interpolation"`},
		{`1e0*both^2`, `1/2*both^2`, "divides integers"},
		{`"contents": [51`, `"axes": [{"name": "x", "edges": [0, 1, 4]}], "contents": [51`, "other axes"},
		{`"name": "x", "min": 0, "max": 4`, `"name": "k", "min": 0, "max": 4`, `observable "k"`},
		{`"type": "staterror"`, `"type": "staterorr"`, `did you mean "staterror"`},
		{`["obsData_SR"]`, `["obsData_CR"]`, `did you mean "obsData_SR"`},
		{`["k", 1]`, `["square"]`, "depends on itself"},
		{`["k", 1]`, `["x", 1]`, `"x"`},
		{`"mean": "nominalLumi"`, `"mean": "mu"`, "must be constant"},
		{`"histosys", "constraint": "Gauss"`, `"histosys", "constraint": "lumiConstraint"`, "itself as an argument"},
	} {
		if _, err := build(strings.Replace(example, c[0], c[1], 1), ""); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s for %s: got %v, want %s", c[1], c[0], err, c[2])
		}
	}
}

// FuzzHS3 also writes whatever it can read, and reads that again.
func FuzzHS3(f *testing.F) {
	f.Add(example)
	f.Add(explicit)
	if densities, err := os.ReadFile("../roofit/testdata/zoo.json"); err == nil {
		f.Add(string(densities))
	}
	f.Add(threeBins(`{"name": "h", "type": "histosys", "interpolation": 6, "data": {"hi": {"contents": [112, 61, 26]}, "lo": {"contents": [95, 52, 19]}}}`))
	f.Fuzz(func(t *testing.T, text string) {
		m, err := build(text, "")
		if err != nil {
			_ = err.Error()
			return
		}
		if file, err := Write(m); err == nil {
			written := file.Text
			if _, err := Read("written", written); err != nil {
				t.Fatal(err)
			}
		}
	})
}
