package study_test

import (
	"math"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/study"
)

// scaledBy puts a formula in a coefficient c in place of the signal strength.
func scaledBy(m *model.Model, expression string, null, from float64) *model.Model {
	m.POI, m.Parameters[0] = "c", model.Parameter{Name: "c", Init: null, Min: from, Max: 50, Strict: true}
	signal := &m.Channels[0].Samples[0]
	signal.Factors, signal.Formulas = nil, []model.Formula{{Name: "scale", Expression: expression, Parameters: []string{"c"}}}
	return m
}

// At a million events the count is normal with a sigma of 1000, so the expected limits are 1.96 sigma from the null.
const million, reach95 = 1e6, 1959.964

func TestGridOfASignedCoefficient(t *testing.T) {
	grid := &model.Grid{Labels: []string{"mass"}}
	for mass := 1.0; mass <= 4; mass += 0.25 {
		p := point(scaledBy(counting(4000/mass, million, million), "x0-2", 2, -50), mass)
		p.CrossSection = 3
		grid.Points = append(grid.Points, p)
	}
	options := study.GridOptions{Options: asymptotic}
	options.Mu = 0.5
	r := runGrid(t, grid, options)
	for _, p := range r.Points {
		near(t, "the upper limit", p.Limit, 2+reach95*p.Values[0]/4000, 3e-3)
		near(t, "the lower limit", p.Lower.Limit, 2-reach95*p.Values[0]/4000, 3e-3)
		if !math.IsNaN(p.CrossSectionLimit) || !math.IsNaN(p.Events) {
			t.Fatalf("a coefficient has %v events, and the limit %v on a cross section", p.Events, p.CrossSectionLimit)
		}
	}
	near(t, "the excluded mass", r.Contour("observed").End, 1.5*4000/reach95, 0.01)

	options.GlobalToys = 100
	if _, err := study.Grid(t.Context(), grid, options); err == nil || !strings.Contains(err.Error(), "one null hypothesis") {
		t.Errorf("the global p-value gives %v", err)
	}
}

// Each point has a bin of its own, so the global p-value is 1 - (1 - p)^3.
func TestGlobalPValueOfACoefficient(t *testing.T) {
	for _, c := range []struct {
		expression        string
		from, pull, local float64
	}{{"x0", -50, -2, 0.0455}, {"x0*x0", 0, 2, 0.02275}} {
		grid := &model.Grid{Labels: []string{"mass"}}
		for bin := range 3 {
			signal := make([]float64, 3)
			signal[bin] = 1000
			m := modelOf(channel("SR", signal, []float64{million, million, million}, []float64{million, million + 1000*c.pull, million}))
			grid.Points = append(grid.Points, point(scaledBy(m, c.expression, 0, c.from), float64(bin)))
		}
		g := runGrid(t, grid, study.GridOptions{Options: asymptotic, GlobalToys: 4000}).Global
		near(t, "the local p-value", g.LocalP0, c.local, 2e-4)
		near(t, "the global p-value", g.P0, -math.Expm1(3*math.Log1p(-c.local)), 4*g.Error)
	}
}

func TestReachOfASignedCoefficient(t *testing.T) {
	m := scaledBy(counting(1000, million, million), "x0-1", 1, -50)
	options := study.ReachOptions{Options: asymptotic, Luminosity: 1, To: 4, Steps: 2}
	if r := runReach(t, m, options); !math.IsNaN(r.Exclusion) || !math.IsNaN(r.Discovery) {
		t.Errorf("the null is excluded at %v, and discovered at %v", r.Exclusion, r.Discovery)
	}
	options.Mu = -1
	r := runReach(t, m, options)
	near(t, "the lower limit", r.Points[1].Lower.ExpectedLimit[2], 1-reach95/2000, 2e-3)
	near(t, "exclusion", r.Exclusion, reach95*reach95/4e6, 3e-3)
	// A two-sided p-value is that of 5 sigma on one side when the pull is 5.1321.
	near(t, "discovery", r.Discovery, 5.1321*5.1321/4, 0.01)
}

// The limits on a square lie beyond both its minima, and the tested value between them. It takes away 750 events at 1/fb.
func TestReachOfAValueBetweenTwoMinima(t *testing.T) {
	options := study.ReachOptions{Options: asymptotic, Luminosity: 1, Steps: 2}
	options.Mu = 0.5
	r := runReach(t, scaledBy(counting(1000, million, million), "x0*x0-1", 1, -50), options)
	near(t, "exclusion", r.Exclusion, reach95*reach95/(750*750), 0.02)
}

func TestStudiesOfSeveralParameters(t *testing.T) {
	m := modelOf(channel("SR", []float64{1000, 0}, []float64{million, 0}, []float64{million + 3000, million + 4000}))
	m.Channels[0].Samples = append(m.Channels[0].Samples,
		model.Sample{Name: "flat", Yields: []float64{0, million}}, model.Sample{Name: "other", Yields: []float64{0, 1000}, Factors: []model.Factor{{Parameter: "nu"}}})
	m.Parameters, m.OtherPOIs = append(m.Parameters, model.Normalisation("nu")), []string{"nu"}
	grid := &model.Grid{Labels: []string{"mass"}, Points: []model.Point{point(m, 1)}}
	_, gridErr := study.Grid(t.Context(), grid, study.GridOptions{})
	_, reachErr := study.Reach(t.Context(), m, study.ReachOptions{Luminosity: 1})
	for _, err := range []error{gridErr, reachErr} {
		if err == nil || !strings.Contains(err.Error(), "choose one with the option POI") {
			t.Errorf("got %v", err)
		}
	}
	options := study.GridOptions{Options: asymptotic}
	options.Only = infer.Discovery
	near(t, "ln p of the joint test", runGrid(t, grid, options).Points[0].Log10P0*math.Ln10, -25.0/2, 0.03)
}
