package bayes

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/synthetic"
)

// The posterior must be the mixture of those of the functions, each of whose peaks has the height of its penalised likelihood.
func TestPosteriorSumsOverFunctions(t *testing.T) {
	m := synthetic.Bump{Bins: 20, Signal: 300, Background: 20_000, Envelope: true}.Model(1, rand.New(rand.NewPCG(1, 1)))
	fit, err := infer.Fit(t.Context(), m, infer.FitOptions{Method: infer.Asymptotic})
	if err != nil {
		t.Fatal(err)
	}
	var parts []dist.Normal
	var weights []float64
	for value, height := range fit.Choices[0].TwiceDeltaNLL {
		held, _ := m.WithFixed("function", float64(value))
		one, err := Posterior(t.Context(), held, Options{})
		if err != nil {
			t.Fatal(err)
		}
		parts, weights = append(parts, dist.Normal{Mean: one.Mean, Sigma: one.Std}), append(weights, one.Std*math.Exp(-height/2))
	}
	var total, mean, square float64
	for k, part := range parts {
		total, mean, square = total+weights[k], mean+weights[k]*part.Mean, square+weights[k]*(part.Mean*part.Mean+part.Sigma*part.Sigma)
	}
	mean /= total
	std := math.Sqrt(square/total - mean*mean)
	r, err := Posterior(t.Context(), m, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if math.Abs(r.Mean-mean) > 0.03*std || math.Abs(r.Std/std-1) > 0.02 {
		t.Errorf("the posterior is %v ± %v, and the mixture %v ± %v", r.Mean, r.Std, mean, std)
	}
	for _, part := range parts {
		if math.Abs(part.Mean-mean) < 0.1*std {
			t.Errorf("one function alone gives %v, so the test shows no sum", part)
		}
	}
}
