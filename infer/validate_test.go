package infer

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/dist"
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

func TestValidationOfSeveralParameters(t *testing.T) {
	m := controlled(0, 0)
	m.OtherPOIs = []string{"k"}
	r := diagnosed(t, Validate, m, ValidateOptions{Truth: Truth{Values: Hypothesis{"mu": -1, "k": 2}}, Toys: 2000})
	for i, want := range []struct{ injected, variance float64 }{{-1, (90 + 400.0/16) / 100}, {2, 400.0 / (200 * 200)}} {
		p := r.Recoveries()[i]
		within(t, "the injected value", p.Injected, want.injected, 0)
		within(t, "the bias", p.Bias.Value, 0, 3*p.Bias.Error)
		within(t, "the variance", p.Variance.Value, want.variance, 3*p.Variance.Error)
		within(t, "the coverage", p.Coverage[0].Value, 0.6827, 3*p.Coverage[0].Error)
	}
}

func TestValidationLeavesAFixedParameterOfInterestAlone(t *testing.T) {
	m := controlled(0, 0)
	m.OtherPOIs = []string{"k"}
	m, _ = m.WithFixed("mu", 0)
	r := diagnosed(t, Validate, m, ValidateOptions{Truth: Truth{Mu: 2}, Toys: 1000})
	within(t, "the bias", r.Bias.Value, 0, 3*r.Bias.Error)
	within(t, "the bound, from 500 events", r.CramerRao, 500.0/(250*250), 1e-6)
	if r.POI != "k" || r.Others != nil {
		t.Errorf("the estimates are of %q and %d others", r.POI, len(r.Others))
	}
}

func TestValidationOfASquareAtZero(t *testing.T) {
	// Every count below the mean gives 0, and one above it is covered until its deviance passes 1: up to 57 for a mean of 50.
	r := diagnosed(t, Validate, coupled(0, 0), ValidateOptions{Toys: 2000})
	within(t, "the coverage", r.Coverage[0].Value, dist.CDF(dist.Poisson{Mean: 50}, 57), 3*r.Coverage[0].Error)
}

func TestValidationAgainstAnotherModel(t *testing.T) {
	// The truth has 8 more events than the fit expects, in another order of channels, and calls its signal strength r.
	truth := controlled(0, 0)
	truth.POI, truth.Parameters[0].Name = "r", "r"
	truth.Channels[0].Samples = []model.Sample{scaled("signal", "r", 10), scaled("top", "k", 58)}
	slices.Reverse(truth.Channels)
	for _, injected := range []Truth{{Mu: 3}, {Values: Hypothesis{"mu": 3}}, {Values: Hypothesis{"r": 3}}} {
		r := diagnosed(t, Validate, controlled(0, 0), ValidateOptions{Truth: injected, Model: truth, Toys: 2000})
		within(t, "the bias", r.Bias.Value, 0.8, 3*r.Bias.Error)
		within(t, "the variance", r.Variance.Value, (88+200.0/16)/100, 3*r.Variance.Error)
	}
}

func TestAnotherModelsMeasurementsGoByName(t *testing.T) {
	// The estimate is (n - 100 - 6 a - 8 b)/10 for the measurements a and b. The truth measures a twice as badly, and lacks b.
	truth := shifted(0)
	truth.Parameters = []model.Parameter{model.Systematic("a"), signedStrength()}
	truth.Parameters[0].Constraint.Sigma = 2
	background := &truth.Channels[0].Samples[1]
	background.Shapes = background.Shapes[:1]
	r := diagnosed(t, Validate, shifted(0), ValidateOptions{Truth: Truth{Mu: 1, Values: Hypothesis{"a": 1}}, Model: truth, Toys: 2000})
	within(t, "the bias", r.Bias.Value, 0, 3*r.Bias.Error)
	within(t, "the variance", r.Variance.Value, (116+4*36+64)/100.0, 3*r.Variance.Error)
}

func TestATrueModelThatDoesNotMatch(t *testing.T) {
	for want, spoil := range map[string]func(truth, fitted *model.Model){
		`has no channel "CR"`: func(truth, _ *model.Model) { truth.Channels[1].Name = "other" },
		"bin them alike": func(truth, _ *model.Model) {
			truth.Channels[1] = model.Channel{Name: "CR", Data: []float64{0, 0}, Samples: []model.Sample{scaled("top", "k", 1, 2)}}
		},
		"has no signal":                 func(truth, _ *model.Model) { truth.Channels[0].Samples = truth.Channels[0].Samples[1:] },
		"where the fitted one has none": func(_, fitted *model.Model) { fitted.Channels[1].Samples[0].Yields[0] = 0 },
	} {
		truth, fitted := controlled(0, 0), controlled(0, 0)
		spoil(truth, fitted)
		if _, err := Validate(t.Context(), fitted, ValidateOptions{Truth: Truth{Mu: 1}, Model: truth}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestATrueModelIsBlindedWithTheFittedOne(t *testing.T) {
	fitted, _ := controlled(0, 240).WithBlinded("SR")
	all := func(n float64) string {
		return jsonOf(t, diagnosed(t, Validate, fitted, ValidateOptions{Truth: Truth{Mu: 1, Fitted: true}, Model: controlled(n, 240), Toys: 100}))
	}
	if all(0) != all(777) {
		t.Error("the results differ")
	}
}
