package likelihood

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/wilks-hep/wilks/internal/stream"
	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/model"
)

// On Asimov data the Fisher matrix is the Hessian, if a penalty is linear or else zero there.
func TestPenaltiesHaveExactDerivatives(t *testing.T) {
	for seed := range uint64(60) {
		rng := stream.New(seed)
		m := synthetic.Random(rng)
		x, n := somewhere(rng, m), len(m.Parameters)
		a, b, c := rng.IntN(n), rng.IntN(n), n-1
		names := []string{m.Parameters[a].Name, m.Parameters[b].Name, m.Parameters[c].Name}
		penalise := func(expression string) *Objective {
			m.Penalties = []model.Penalty{{Formula: model.Formula{Expression: expression, Parameters: names}, Sigma: 0.3}}
			return compile(t, m).NewObjective()
		}

		o, gradient := penalise("x0*x1-exp(x2)"), make([]float64, n)
		o.SetData(o.Observed)
		reference := func(x []float64) float64 { return referenceNLL(m, x) + math.Pow((x[a]*x[b]-math.Exp(x[c]))/0.3, 2)/2 }
		if got, want := o.Evaluate(x, gradient)+o.Constant(), reference(x); math.Abs(got-want) > 1e-9*want {
			t.Fatalf("seed %d: value %v, want %v", seed, got, want)
		}
		if want := fd.Gradient(nil, reference, x, &fd.Settings{Formula: fd.Central, Step: 1e-6}); !floats.EqualApprox(gradient, want, 1e-4) {
			t.Fatalf("seed %d: gradient\n got %v\nwant %v", seed, gradient, want)
		}

		o = penalise("x0-2*x1+3*x2")
		o.SetData(o.Asimov(x))
		h, want, v, got := hessian(o, x), somewhere(rng, m), make([]float64, n), make([]float64, n)
		o.Evaluate(x, v)
		o.Linearise(true)
		o.Factor(make([]bool, n), 0)
		mat.NewVecDense(n, v).MulVec(h, mat.NewVecDense(n, want))
		o.Solve(got, v)
		floats.Sub(got, want)
		miss, size := mat.NewVecDense(n, got), mat.NewVecDense(n, want)
		if ratio := math.Abs(mat.Inner(miss, h, miss)) / mat.Inner(size, h, size); ratio > 1e-6 {
			t.Fatalf("seed %d: the solution's squared error is %g of its size", seed, ratio)
		}
	}
}
