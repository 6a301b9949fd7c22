package study_test

import (
	"math"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/study"
)

func runReach(t *testing.T, m *model.Model, options study.ReachOptions) *study.ReachResult {
	t.Helper()
	r, err := study.Reach(t.Context(), m, options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestReachOfACount(t *testing.T) {
	r := runReach(t, counting(10, 100, 100), study.ReachOptions{Options: asymptotic, Luminosity: 100, To: 300})
	z := asimovZ(10, 100)
	near(t, "discovery", r.Discovery, 100*25/(z*z), 0.05)
	near(t, "evidence", r.Evidence, 100*9/(z*z), 0.05)
	near(t, "exclusion", r.Exclusion, 100*1.959964*1.959964/(2*(10-100*math.Log1p(0.1))), 0.1)
	near(t, "last Z", r.Points[10].ExpectedZ, z*math.Sqrt(3), 1e-6)
}

// With no background, exclusion takes -ln 0.05 events, and not the 1.92 of the asymptotic formulae.
func TestReachWithoutBackground(t *testing.T) {
	r := runReach(t, counting(1, 0, 0), study.ReachOptions{Luminosity: 10, Steps: 2})
	near(t, "exclusion", r.Exclusion, -10*math.Log(0.05), 0.02)
	if !math.IsNaN(r.Discovery) {
		t.Errorf("discovery at %v", r.Discovery)
	}
}

// everyModifier has each kind of uncertainty.
func everyModifier() *model.Model {
	m := withRate(modelOf(channel("SR", []float64{30, 50}, []float64{900, 400}, nil)), 1, "rate", 0.03)
	b := &m.Channels[0].Samples[1]
	b.Shapes = []model.Shape{{Parameter: "shape", Up: []float64{920, 390}, Down: []float64{885, 415}}}
	b.Morph.Skew = []float64{0.003, 0.004}
	b.BinFactors = []model.BinFactor{{Parameters: []string{"stat[0]", ""}}}
	b.BinErrors = []model.BinError{{Parameters: []string{"", "bin"}, Errors: []float64{0, 12}}}
	m.Parameters = append(m.Parameters, model.Systematic("shape"), model.Systematic("bin"),
		model.Parameter{Name: "stat[0]", Init: 1, Min: 1e-10, Max: 10, Constraint: model.Constraint{Shape: model.Poisson, Observed: 2000, Tau: 2000}})
	return m
}

// If every uncertainty shrinks, the log-likelihood ratio is proportional to the luminosity.
func TestShrinkingEverything(t *testing.T) {
	r := runReach(t, everyModifier(), study.ReachOptions{Options: asymptotic, Luminosity: 1, From: 0.01, To: 100, Steps: 3, Shrink: []string{"r*", "shape", "bin", "stat"}})
	for _, p := range r.Points {
		near(t, "Z over root luminosity", p.ExpectedZ/math.Sqrt(p.Luminosity), r.Points[1].ExpectedZ, 1e-5)
	}
	_, err := study.Reach(t.Context(), everyModifier(), study.ReachOptions{Luminosity: 1, Shrink: []string{"shpe"}})
	if err == nil || !strings.Contains(err.Error(), `"shape"`) {
		t.Errorf("a misspelt name gave %v", err)
	}
}

func TestFixedSystematicsBoundTheReach(t *testing.T) {
	r := runReach(t, withRate(counting(20, 100, 100), 1, "rate", 0.1), study.ReachOptions{Options: infer.Options{Expected: infer.PreFit}, Luminosity: 1, To: 1e4, Steps: 2})
	near(t, "Z at the plateau", r.Points[1].ExpectedZ, math.Log(1.2)/math.Log(1.1), 1e-3)
	if !math.IsNaN(r.Evidence) || len(r.Notes) == 0 {
		t.Errorf("evidence at %v, notes %q", r.Evidence, r.Notes)
	}
}

func TestReachStartsFromThePostFitExpectation(t *testing.T) {
	m := withRate(counting(60, 400, 480), 1, "rate", 0.1)
	for _, expected := range []infer.Expectation{infer.PostFit, infer.PreFit} {
		options := infer.Options{Method: infer.Asymptotic, Expected: expected}
		want, err := infer.Limit(t.Context(), m, options)
		if err != nil {
			t.Fatal(err)
		}
		r := runReach(t, m, study.ReachOptions{Options: options, Luminosity: 5, Steps: 2})
		near(t, expected.String(), r.Points[0].ExpectedLimit[2], want.ExpectedLimit[2], 1e-4)
		test, err := infer.Test(t.Context(), m, options)
		if err != nil {
			t.Fatal(err)
		}
		near(t, expected.String()+" Z", r.Points[0].ExpectedZ, test.ExpectedZ, 1e-5)
	}
}

func TestMassReach(t *testing.T) {
	grid := &model.Grid{Labels: []string{"mass"}, Luminosity: 10}
	for mass := 100.0; mass <= 900; mass += 50 {
		grid.Points = append(grid.Points, point(counting(2000*math.Exp(-mass/150), 400, 380), mass))
	}
	r, err := study.GridReach(t.Context(), grid, study.ReachOptions{Options: asymptotic, Steps: 3})
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range r.Points[:2] {
		k := p.Luminosity / 10
		near(t, "exclusion", p.Exclusion, 150*math.Log(2000*k/excludedSignal(400*k)), 0.5)
		near(t, "discovery", p.Discovery, 150*math.Log(2000*k/signalFor(5, 400*k)), 0.5)
	}
	if beyond := r.Points[2].Exclusion; !math.IsNaN(beyond) {
		t.Errorf("a reach beyond the grid is %v", beyond)
	}
}
