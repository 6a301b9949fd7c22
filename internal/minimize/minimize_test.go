package minimize

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func filled(n int, value float64) []float64 { return slices.Repeat([]float64{value}, n) }

// boxMinimum tries every active set of x'Ax/2 + b'x on the cube from -1 to 1.
func boxMinimum(a *mat.Dense, b []float64) (least float64) {
	n := len(b)
	for code := range int(math.Pow(3, float64(n))) {
		system, right := mat.DenseCopyOf(a), make([]float64, n)
		floats.ScaleTo(right, -1, b)
		for i := range n {
			if side := code/int(math.Pow(3, float64(i)))%3 - 1; side != 0 {
				system.SetRow(i, make([]float64, n))
				system.Set(i, i, 1)
				right[i] = float64(side)
			}
		}
		var x mat.VecDense
		if x.SolveVec(system, mat.NewVecDense(n, right)) == nil && x.Norm(math.Inf(1)) < 1+1e-9 {
			least = min(least, mat.Inner(&x, a, &x)/2+floats.Dot(b, x.RawVector().Data))
		}
	}
	return least
}

func TestBoundedQuadraticsMatchBruteForce(t *testing.T) {
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 0))
		n := 1 + rng.IntN(5)
		root, b := mat.NewDense(n, n, nil), make([]float64, n)
		root.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, root)
		var a mat.Dense
		a.Mul(root, root.T())
		for i := range b {
			b[i] = 3 * rng.NormFloat64()
		}
		objective := Dense(func(x, gradient []float64) float64 {
			mat.NewVecDense(n, gradient).MulVec(&a, mat.NewVecDense(n, x))
			value := floats.Dot(x, gradient)/2 + floats.Dot(b, x)
			floats.Add(gradient, b)
			return value
		}, filled(n, 1))
		s := New(objective, filled(n, -1), filled(n, 1)).Minimize(make([]float64, n), Options{})
		if want := boxMinimum(&a, b); s.Status != Converged || math.Abs(s.Value-want) > 1e-8 {
			t.Errorf("seed %d: %+v, want %v", seed, s, want)
		}
	}
}

func TestHardShapes(t *testing.T) {
	for name, c := range map[string]struct {
		f           func(x, gradient []float64) float64
		start, want []float64
	}{
		"Rosenbrock's valley": {func(x, g []float64) float64 {
			gap := x[1] - x[0]*x[0]
			g[0], g[1] = -400*gap*x[0]-2*(1-x[0]), 200*gap
			return 100*gap*gap + (1-x[0])*(1-x[0])
		}, []float64{-1.2, 1}, []float64{1, 1}},
		"a saddle at the start": {func(x, g []float64) float64 {
			g[0], g[1] = 2*x[0], 4*x[1]*(x[1]*x[1]-1)+0.3*x[1]*x[1]*(x[1]*x[1]-1)
			return x[0]*x[0] + (x[1]*x[1]-1)*(x[1]*x[1]-1) + 0.06*math.Pow(x[1], 5) - 0.1*x[1]*x[1]*x[1]
		}, []float64{0, 0}, []float64{0, 1}},
		"a pole beside the start": {func(x, g []float64) float64 {
			if x[0] <= 0 {
				return math.Inf(1)
			}
			g[0], g[1] = 1-3/x[0], x[1]
			return x[0] - 3*math.Log(x[0]) + x[1]*x[1]/2
		}, []float64{1e-3, 4}, []float64{3, 0}},
	} {
		s := New(Dense(c.f, filled(2, 1)), filled(2, -50), filled(2, 50)).Minimize(c.start, Options{})
		if s.Status != Converged || !floats.EqualApprox(c.start, c.want, 1e-4) {
			t.Errorf("%s: ended at %v, %+v", name, c.start, s)
		}
	}
}

func TestFailuresAreReported(t *testing.T) {
	infinite := []float64{math.Inf(1)}
	for want, f := range map[Status]func(x, g []float64) float64{
		BadStart: func(_, _ []float64) float64 { return math.NaN() },
		Stalled:  func(x, g []float64) float64 { g[0] = 1 - x[0]; return x[0] * x[0] }, // a wrong gradient
	} {
		if s := New(Dense(f, []float64{1}), []float64{-infinite[0]}, infinite).Minimize([]float64{0}, Options{}); s.Status != want {
			t.Errorf("status %q, want %q", s.Status, want)
		}
	}
	sum := Dense(func(x, g []float64) float64 { g[0], g[1] = x[0]+x[1], x[0]+x[1]; return g[0] * g[0] / 2 }, filled(2, 1))
	if _, err := NewCovariance(sum, filled(2, 0), make([]bool, 2)); !errors.As(err, new(*FlatError)) {
		t.Errorf("a flat direction gave the error %v", err)
	}
}
