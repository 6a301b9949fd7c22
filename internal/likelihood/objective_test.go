package likelihood

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/wilks-hep/wilks/internal/stream"
	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/model"
)

func compile(t testing.TB, m *model.Model) *Likelihood {
	t.Helper()
	b, err := new(Compiler).Compile(m)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// somewhere returns parameters on both sides of each interpolation's joints.
func somewhere(rng *rand.Rand, m *model.Model) []float64 {
	x := make([]float64, len(m.Parameters))
	for i, p := range m.Parameters {
		if x[i] = 0.9 * rng.NormFloat64(); p.Init == 1 {
			x[i] = math.Exp(0.2 * rng.NormFloat64())
		}
	}
	return x
}

func TestValueAndGradientMatchTheDefinition(t *testing.T) {
	for seed := range uint64(150) {
		rng := stream.New(seed)
		m := synthetic.Random(rng)
		b, x := compile(t, m), somewhere(rng, m)
		if seed%3 == 0 {
			x[0] = 0 // a factor of zero still has a derivative
		}
		o, gradient := b.NewObjective(), make([]float64, len(x))
		o.SetData(b.Observed)
		reference := func(x []float64) float64 { return referenceNLL(m, x) }
		if got, want := o.Evaluate(x, gradient)+o.Constant(), reference(x); math.Abs(got-want) > 1e-9*want {
			t.Fatalf("seed %d: value %v, want %v", seed, got, want)
		}
		want := fd.Gradient(nil, reference, x, &fd.Settings{Formula: fd.Central, Step: 1e-6})
		if x[0] == 0 { // only upwards, since a BinError follows the size of the signal
			want[0] = fd.Gradient(nil, reference, x, &fd.Settings{Formula: fd.Forward, Step: 1e-7})[0]
		}
		if !floats.EqualApprox(gradient, want, 1e-4) {
			t.Fatalf("seed %d: gradient\n got %v\nwant %v", seed, gradient, want)
		}
	}
}

// hessian differentiates the gradient, which is itself checked against the definition.
func hessian(o *Objective, x []float64) *mat.Dense {
	h := mat.NewDense(len(x), len(x), nil)
	fd.Jacobian(h, func(gradient, x []float64) { o.Evaluate(x, gradient) }, x, &fd.JacobianSettings{Formula: fd.Central, Step: 1e-6})
	return h
}

// On Asimov data every residual is zero, so the Fisher matrix is the Hessian.
func TestFisherMatrixInvertsTheHessian(t *testing.T) {
	spaces := map[bool]int{}
	for seed := range uint64(200) {
		rng := stream.New(seed)
		m := synthetic.Random(rng)
		x := somewhere(rng, m)
		b := compile(t, m)
		o, n := b.NewObjective(), len(x)
		o.SetData(o.Asimov(x))
		h := hessian(o, x)

		held, want, v, got := make([]bool, n), make([]float64, n), make([]float64, n), make([]float64, n)
		for i := range want {
			if held[i] = rng.IntN(5) == 0; !held[i] {
				want[i] = rng.NormFloat64()
			}
		}
		o.Evaluate(x, v)
		o.Linearise(seed%2 == 0)
		o.Factor(held, 0)
		mat.NewVecDense(n, v).MulVec(h, mat.NewVecDense(n, want))
		o.Solve(got, v)
		// The error is measured in the Hessian's own metric, as some directions are flat.
		floats.Sub(got, want)
		miss, size := mat.NewVecDense(n, got), mat.NewVecDense(n, want)
		if ratio := math.Abs(mat.Inner(miss, h, miss)) / mat.Inner(size, h, size); ratio > 1e-6 {
			t.Fatalf("seed %d: the solution's squared error is %g of its size", seed, ratio)
		}
		spaces[o.inBinSpace]++
	}
	if spaces[true] < 20 || spaces[false] < 20 {
		t.Errorf("both ways of solving must be tried, got %v", spaces)
	}
}

func TestValueKeepsItsDigitsAtHugeCounts(t *testing.T) {
	// One standard deviation off 1e14 events: 1/2 - 1/(3 sqrt(n)) + O(1/n).
	if got, _ := poissonTerm(1e14, 1e14+1e7); math.Abs(got-(0.5-1/3e7)) > 1e-13 {
		t.Errorf("half-deviance = %.16f", got)
	}
}

func TestOutcomesHoldAllTheProbability(t *testing.T) {
	b := compile(t, synthetic.Counting{Bins: 2, Signal: 3, Background: 1, Simulated: 4}.Model(0))
	law := b.NewObjective().Distribution([]float64{1, 1, 1})
	total, mean := 0.0, 0.0
	for _, o := range Outcomes([]*Distribution{law}, 1e6) {
		p := math.Exp(law.LogDensity(o.Data) + o.LogBase)
		total, mean = total+p, mean+p*(o.Data[1][0]+o.Data[1][1])
	}
	if math.Abs(total-1) > 1e-6 || math.Abs(mean-4) > 1e-5 {
		t.Errorf("probability %v and mean count %v, want 1 and 4", total, mean)
	}
	if Outcomes([]*Distribution{law}, 100) != nil {
		t.Error("the limit was ignored")
	}
}

func BenchmarkEvaluate(b *testing.B) {
	for _, size := range synthetic.BenchmarkSizes() {
		b.Run(size.String(), func(b *testing.B) {
			m := synthetic.Search(stream.New(1), size)
			l, x := compile(b, m), somewhere(stream.New(2), m)
			o, gradient := l.NewObjective(), make([]float64, len(x))
			o.SetData(l.Observed)
			for b.Loop() {
				o.Evaluate(x, gradient)
			}
		})
	}
}

func BenchmarkCompile(b *testing.B) {
	for _, size := range synthetic.BenchmarkSizes() {
		b.Run(size.String(), func(b *testing.B) {
			m := synthetic.Search(stream.New(1), size)
			for b.Loop() {
				compile(b, m)
			}
		})
	}
}
