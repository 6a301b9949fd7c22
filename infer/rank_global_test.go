package infer

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/internal/stream"
	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/model"
)

func TestGlobalImpactsOfGaussianConstraints(t *testing.T) {
	m := shifted(144)
	m.Parameters[1].Constraint.Sigma = 2
	r := diagnosed(t, Rank, m, RankOptions{Groups: map[string][]string{"first": {"a"}}})
	within(t, "a's impact", impactOf(r.Ranking, "a").Global, -1.2, 1e-5)
	within(t, "b's impact", impactOf(r.Ranking, "b").Global, -0.8, 1e-5)
	for k, want := range []float64{math.Sqrt(1.44 + 1.44 + 0.64), 1.2, math.Hypot(1.2, 0.8), 1.2, 0.8} {
		part := r.Parts()[k]
		within(t, part.Name, part.Global, want, 1e-5)
	}
	overlapping := diagnosed(t, Rank, m, RankOptions{Groups: map[string][]string{"first": {"a"}, "both": {"a", "b"}}})
	if len(r.Notes) > 0 || !strings.Contains(strings.Join(overlapping.Notes, "\n"), "in several groups") {
		t.Errorf("the notes are %q and %q", r.Notes, overlapping.Notes)
	}
}

// With n events in the signal region and m in the sideband, mu is (n - m/4)/10. The sideband is data if it is a channel.
func TestGlobalImpactOfAPoissonConstraint(t *testing.T) {
	const n, m = 90, 240
	asChannel := diagnosed(t, Rank, controlled(n, m), RankOptions{})
	within(t, "the statistical part", asChannel.Global.Statistical, math.Sqrt(n+m/16.0)/10, 1e-5)
	if !math.IsNaN(asChannel.Impacts[0].Global) || asChannel.Global.Systematic != 0 {
		t.Errorf("a free factor has the global impact %v", asChannel.Impacts[0].Global)
	}
	constrained := controlled(n, m)
	constrained.Channels = constrained.Channels[:1]
	constrained.Parameters[1].Constraint = model.Constraint{Shape: model.Poisson, Observed: m, Tau: 200}
	r := diagnosed(t, Rank, constrained, RankOptions{})
	within(t, "the sideband's impact", r.Impacts[0].Global, -math.Sqrt(m)/40, 1e-5)
	within(t, "the statistical part", r.Global.Statistical, math.Sqrt(n)/10, 1e-5)
}

// withoutKinks smooths a model's interpolations in place, so that its best fit has derivatives.
func withoutKinks(m *model.Model) *model.Model {
	for _, c := range m.Channels {
		for _, s := range c.Samples {
			for k := range s.Rates {
				s.Rates[k].Interpolation = model.Polynomial
			}
			for k := range s.Shapes {
				s.Shapes[k].Interpolation = model.Polynomial
			}
		}
	}
	return m
}

func TestGlobalImpactsMatchRefitsOfShiftedMeasurements(t *testing.T) {
	const share = 0.02 // of an error
	checked := 0
	for seed := range uint64(12) {
		m := withoutKinks(synthetic.Random(stream.New(seed)))
		fit := diagnosed(t, Fit, m, FitOptions{Method: Asymptotic})
		onKink := func(p FittedParameter) bool { return p.AtBound || p.Constraint < 0.05 }
		if math.IsNaN(fit.MuError) || slices.ContainsFunc(fit.Parameters, onKink) {
			continue
		}
		checked++
		response := func(measurement *float64, sigma float64) float64 {
			var fitted [2]float64
			observed := *measurement
			for side, sign := range []float64{-1, 1} {
				*measurement = observed + sign*share*sigma
				fitted[side] = diagnosed(t, Fit, m, FitOptions{Method: Asymptotic}).MuHat
			}
			*measurement = observed
			return (fitted[1] - fitted[0]) / (2 * share)
		}
		r := diagnosed(t, Rank, m, RankOptions{Groups: map[string][]string{"systematics": {"systematic*"}}})
		for i, p := range m.Parameters {
			c := &m.Parameters[i].Constraint
			switch c.Shape {
			case model.Gaussian:
				within(t, p.Name, impactOf(r.Ranking, p.Name).Global, response(&c.Observed, c.Sigma), 2e-3*fit.MuError)
			case model.Poisson:
				within(t, p.Name, impactOf(r.Ranking, p.Name).Global, response(&c.Observed, math.Sqrt(c.Observed)), 2e-3*fit.MuError)
			case model.Unconstrained:
			}
		}
		statistical := 0.0
		for _, c := range m.Channels {
			for bin, count := range c.Data {
				statistical = math.Hypot(statistical, response(&c.Data[bin], math.Sqrt(count)))
			}
		}
		within(t, "the statistical part", r.Global.Statistical, statistical, 2e-3*fit.MuError)
		sum := r.Global.Statistical
		for _, part := range r.Parts()[3:] {
			sum = math.Hypot(sum, part.Global)
		}
		within(t, "the sum of the parts", sum, r.Global.Total, 1e-12)
	}
	if checked < 3 {
		t.Errorf("only %d models are smooth at their best fits", checked)
	}
}

func TestGlobalTotalIsTheHessianErrorOfAsimovData(t *testing.T) {
	m, err := Asimov(t.Context(), falling(100), Truth{Values: Hypothesis{"mu": 1}})
	if err != nil {
		t.Fatal(err)
	}
	sigma := diagnosed(t, Fit, m, FitOptions{Method: Asymptotic}).MuError
	within(t, "the total", diagnosed(t, Rank, m, RankOptions{}).Global.Total, sigma, 1e-4*sigma)
}
