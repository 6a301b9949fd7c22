package infer

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"

	"github.com/wilks-hep/wilks/model"
)

func TestHessianAndItsErrorsMatchABruteForceLikelihood(t *testing.T) {
	c, nll := must(Compile(everyKind())), everyKindNLL([]float64{61, 38, 210}, 0, 25)
	x := must(c.BestFit(t.Context(), nil))
	var hessian mat.SymDense
	fd.Hessian(&hessian, nll, x, &fd.Settings{Formula: fd.Central, Step: 1e-4})
	expectEqual(t, "the Hessian", slices.Concat(must(c.Hessian(x))...), mat.DenseCopyOf(&hessian).RawMatrix().Data, 1e-4)

	var covariance mat.Dense
	if err := covariance.Inverse(&hessian); err != nil {
		t.Fatal(err)
	}
	r := must(c.HessianErrors(t.Context(), true))
	within(t, "twice the NLL", r.TwiceNLL, 2*nll(x), 1e-8)
	for i, p := range r.Parameters {
		got, want := []float64{p.Value, p.Error * p.Error}, []float64{x[i], covariance.At(i, i)}
		for j, correlation := range r.Correlation.Matrix[i] {
			got, want = append(got, correlation), append(want, covariance.At(i, j)/math.Sqrt(covariance.At(i, i)*covariance.At(j, j)))
		}
		expectEqual(t, p.Name, got, want, 1e-4)
	}
}

func TestBestFitReachesASignalThatTheNominalParametersRuleOut(t *testing.T) {
	m := must(everyKind().WithBounds("mu", -100, 100))
	x := must(must(Compile(m)).BestFit(t.Context(), Hypothesis{"mu": -3}))
	slopes := slopesOf(everyKindNLL([]float64{61, 38, 210}, 0, 25), x)
	expectEqual(t, "the slopes, and mu", []float64{slopes[0], slopes[2], slopes[3], x[1]}, []float64{0, 0, 0, -3}, 1e-3)
}

func TestHasFewEvents(t *testing.T) {
	for background, want := range map[float64]bool{3: true, 30_000: false} {
		samples := []model.Sample{scaled("signal", "mu", 2*math.Sqrt(background)), {Name: "background", Yields: []float64{background}}}
		m := &model.Model{
			POI: "mu", Parameters: []model.Parameter{model.Normalisation("mu")},
			Channels: []model.Channel{{Name: "SR", Data: []float64{background}, Samples: samples}},
		}
		if got := must(must(Compile(m)).HasFewEvents(t.Context(), 1)); got != want {
			t.Errorf("with a background of %g, HasFewEvents is %v", background, got)
		}
	}
}
