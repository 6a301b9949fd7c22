package infer

import (
	"math"
	"testing"

	"github.com/wilks-hep/wilks/model"
)

func TestValidationOfALinearEstimate(t *testing.T) {
	// mu = (n - m/4)/10 is unbiased, and meets the bound (80 + 200/16)/100.
	r := diagnosed(t, Validate, controlled(0, 0), ValidateOptions{Truth: Truth{Mu: 3}, Toys: 4000, Seed: 1})
	within(t, "the Cramer-Rao bound", r.CramerRao, 0.925, 1e-4)
	within(t, "the bias's error", r.Bias.Error, math.Sqrt(0.925/4000), 1e-3)
	for name, c := range map[string]struct {
		Measured
		want float64
	}{
		"the bias": {r.Bias, 0}, "the variance": {r.Variance, 0.925}, "the width of the pulls": {r.PullWidth, 1},
		"the 68% coverage": {r.Coverage[0].Measured, 0.6827}, "the 95% coverage": {r.Coverage[1].Measured, 0.95},
	} {
		within(t, name, c.Value, c.want, 3*c.Error)
	}
}

func TestValidationShowsTheBiasOfABound(t *testing.T) {
	// Half of a normal estimate is cut off, which leaves the mean sigma/sqrt(2 pi).
	m := controlled(0, 0)
	m.Parameters[0].Min = 0
	r := diagnosed(t, Validate, m, ValidateOptions{Toys: 4000, Seed: 1})
	within(t, "the bias", r.Bias.Value, math.Sqrt(0.625/(2*math.Pi)), 3*r.Bias.Error)
	within(t, "the share at the bound", r.AtBound, 0.5, 0.04)
}

func TestADegenerateSignalHasNoValidationOrGoodness(t *testing.T) {
	m := &model.Model{
		POI: "mu", Parameters: []model.Parameter{model.Normalisation("mu"), model.Normalisation("k")},
		Channels: []model.Channel{{Name: "SR", Data: []float64{40}, Samples: []model.Sample{scaled("s", "mu", 5), scaled("b", "k", 30)}}},
	}
	if r, err := Validate(t.Context(), m, ValidateOptions{Truth: Truth{Mu: 1}}); err == nil {
		t.Errorf("one count gave two parameters the variance %v", r.Variance)
	}
	if g := diagnosed(t, Fit, m, FitOptions{}).Goodness; g.DOF != 0 || !math.IsNaN(g.Saturated.P) {
		t.Errorf("the goodness of fit is %+v", g)
	}
}
