package infer

import (
	"math"
	"testing"

	"github.com/wilks-hep/wilks/model"
)

// The count is 1e4 mu + 1e6 (1 + k/100), with k = 0 -0.5 +2. Its own error is a tenth of a unit of k.
func withTwoWidths(count float64) *model.Model {
	k := model.Systematic("k")
	k.Constraint.Sigma, k.Constraint.SigmaBelow = 2, 0.5
	background := withFormula("b", "1+x0/100", []string{"k"}, 1e6)
	return &model.Model{
		POI: "mu", Parameters: []model.Parameter{signedStrength(), k},
		Channels: []model.Channel{{Name: "SR", Data: []float64{count}, Samples: []model.Sample{scaled("s", "mu", 1e4), background}}},
	}
}

func TestTwoWidthsGiveEachSideItsOwnError(t *testing.T) {
	m := withTwoWidths(1e6)
	r := diagnosed(t, Fit, m, FitOptions{Method: Asymptotic})
	within(t, "the lower end", r.MuInterval[0], -math.Hypot(2, 0.1), 1e-4)
	within(t, "the upper end", r.MuInterval[1], math.Hypot(0.5, 0.1), 1e-4)
	within(t, "twice the NLL", r.TwiceNLL, math.Log(2*math.Pi*1e6)+math.Log(2*math.Pi*1.25*1.25), 1e-5)

	impact := diagnosed(t, Rank, m, RankOptions{}).Impacts[0]
	within(t, "the pre-fit impact of a fall", impact.PreFit.Down, 0.5, 1e-3)
	within(t, "the pre-fit impact of a rise", impact.PreFit.Up, -2, 1e-3)

	for count, want := range map[float64]float64{0.99e6: -0.5 / (0.25 + 0.0099), 1.01e6: 2 / (4 + 0.0101)} {
		r := diagnosed(t, Fit, withTwoWidths(count), FitOptions{Method: Asymptotic, WithoutSignal: true})
		within(t, "the pull", r.WithoutSignal[1].Pull, want, 1e-3)
	}
}

// The best fit is mu + k - a, plus the count's noise, where k - a follows the constraint's own shape. The formulae miss that.
func TestTwoWidthsToysFollowTheConstraint(t *testing.T) {
	below := func(edge float64) (sum float64) {
		for d := -5.0005; d < 15; d += 1e-3 {
			z := max(d/2, -d/0.5)
			sum += 1e-3 * math.Exp(-z*z/2) / (1.25 * math.Sqrt(2*math.Pi)) * math.Erfc((d-edge)/(0.1*math.Sqrt2)) / 2
		}
		return sum
	}
	m := withTwoWidths(1e6 + 0.5e4)
	want := bisect(func(mu float64) float64 { return below(0.5-mu) - 0.05*below(0.5) }, 0.5, 5)
	expectNear(t, "the limit", answer(t, Limit, m, Options{}).Limit, want, 0.02)
}
