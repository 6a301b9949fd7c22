package infer

import (
	"math"
	"slices"
	"testing"

	"github.com/wilks-hep/wilks/model"
)

// coupled has a process of 100 events, scaled by the square of the coupling kappa, over a background of 50.
func coupled(start, n float64) *model.Model {
	process := model.Sample{Name: "process", Yields: []float64{100}, Formulas: []model.Formula{{Name: "f", Expression: "x0*x0", Parameters: []string{"kappa"}}}}
	return &model.Model{
		POI: "kappa", Parameters: []model.Parameter{{Name: "kappa", Init: start, Min: -5, Max: 5}},
		Channels: []model.Channel{{Name: "SR", Data: []float64{n}, Samples: []model.Sample{process, {Name: "other", Yields: []float64{50}}}}},
	}
}

func TestFitProfilesEachParameterOfInterest(t *testing.T) {
	m := controlled(90, 240)
	m.OtherPOIs = []string{"k"}
	r := diagnosed(t, Fit, m, FitOptions{})
	within(t, "mu", r.MuHat, 3, 1e-4)
	for _, end := range r.Parameters[1].Interval {
		within(t, "the rise at an end of k's interval", poissonDeviance(240, 200*end), 1, 1e-4)
	}
	if !slices.Equal(r.POIs, []string{"mu", "k"}) || r.MuInterval != *r.Parameters[0].Interval || r.Parameters[0].Intervals != nil {
		t.Errorf("the fit is %+v", r)
	}
}

func TestFitGivesBothSignsOfACoupling(t *testing.T) {
	r := diagnosed(t, Fit, coupled(1, 114), FitOptions{})
	p := r.Parameters[0]
	if len(p.Intervals) != 2 || !slices.Contains(p.Intervals, r.MuInterval) || p.Value < r.MuInterval[0] || p.Value > r.MuInterval[1] {
		t.Fatalf("the coupling is %+v", p)
	}
	for _, end := range slices.Concat(p.Intervals[0][:], p.Intervals[1][:]) {
		within(t, "the rise at an end", poissonDeviance(114, 50+100*end*end), 1, 1e-4)
	}
	post := r.Yields[0].PostFit
	within(t, "the process", post.Samples[0].Sum, 64, 1e-3)
	within(t, "the process at the null", post.Samples[0].AtNull[0], 100, 1e-9)
	within(t, "the background", post.Background.Sum, 150, 1e-9)
	within(t, "its error, to which the coupling adds nothing", post.Background.SumError, 0, 1e-9)
}

func TestASquareFittedAtZeroHasAnInterval(t *testing.T) {
	for _, n := range []float64{45, 50} { // with 50 the likelihood has no curvature
		r := diagnosed(t, Fit, coupled(0, n), FitOptions{})
		within(t, "the coupling", r.MuHat, 0, 1e-4)
		within(t, "the interval's centre", r.MuInterval[0]+r.MuInterval[1], 0, 1e-4)
		within(t, "the rise at its end", poissonDeviance(n, 50+100*r.MuInterval[1]*r.MuInterval[1])-poissonDeviance(n, 50), 1, 1e-4)
	}
}

func TestABlindedCouplingIsHeldAtItsNull(t *testing.T) {
	for null, want := range map[float64]float64{0: 50, 1: 150} {
		m := coupled(null, 0)
		trace := m.Channels[0].Samples[0]
		trace.Yields = []float64{0.1}
		m.Channels = append(m.Channels, model.Channel{Name: "CR", Data: []float64{210}, Samples: []model.Sample{trace, scaled("top", "k", 200)}})
		m.Parameters = append(m.Parameters, model.Systematic("k"))
		m.Parameters[1].Init, m.Parameters[1].Constraint.Observed, m.Parameters[1].Constraint.Sigma = 1, 1, 0.01
		m, _ = m.WithBlinded("SR")
		within(t, "the blinded region", diagnosed(t, Fit, m, FitOptions{}).Yields[0].PostFit.Total.Sum, want, 1e-9)
	}
}

func TestTheBackgroundHasItsOwnError(t *testing.T) {
	background := diagnosed(t, Fit, controlled(90, 240), FitOptions{}).Yields[0].PostFit.Background
	within(t, "the background", background.Sum, 60, 1e-3)
	within(t, "its error", background.Errors[0], math.Sqrt(240)/4, 1e-3)
}
