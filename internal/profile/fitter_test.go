package profile

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/optimize"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/stream"
	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/model"
)

func fitterOf(t testing.TB, m *model.Model) *Fit {
	t.Helper()
	l, err := new(likelihood.Compiler).Compile(m)
	if err != nil {
		t.Fatal(err)
	}
	return NewFitter(t.Context(), l).NewFit(l.Observed)
}

// fitFrom returns the minimum that a fit reaches from a start, with no memory of the fit before it.
func fitFrom(f *Fit, start []float64) (float64, error) {
	f.Reset(f.Data)
	err := f.Minimize(start)
	return f.Best.Value, err
}

// independentMinimum is gonum's BFGS, on the angles u of x = lower + (upper - lower) sin^2 u.
func independentMinimum(f *Fit, start []float64) float64 {
	f.Value(start)
	f.Objective.Round(1e-12) // as sharp as a fit ever makes it
	n := len(start)
	x, u, gradient := make([]float64, n), make([]float64, n), make([]float64, n)
	lower := func(i int) float64 { return max(f.Lower[i], min(-20, start[i])) }
	width := func(i int) float64 { return min(f.Upper[i], max(20, 10*start[i])) - lower(i) }
	for i := range u {
		u[i] = math.Asin(math.Sqrt(min(max((start[i]-lower(i))/width(i), 1e-12), 1-1e-12)))
	}
	evaluate := func(u []float64) float64 {
		for i := range x {
			x[i] = lower(i) + width(i)*math.Pow(math.Sin(u[i]), 2)
		}
		return f.Objective.Evaluate(x, gradient)
	}
	// It ends by failing to make progress, so its error says nothing.
	result, _ := optimize.Minimize(optimize.Problem{Func: evaluate, Grad: func(dst, u []float64) {
		evaluate(u)
		for i := range dst {
			dst[i] = gradient[i] * width(i) * math.Sin(2*u[i])
		}
	}}, u, &optimize.Settings{FuncEvaluations: 5000}, &optimize.BFGS{})
	if result == nil {
		return math.Inf(1)
	}
	return evaluate(result.X)
}

func TestFitsMatchAnIndependentMinimiser(t *testing.T) {
	const models = 200
	bounded, matched := 0, 0
	for seed := range uint64(models) {
		f := fitterOf(t, synthetic.Random(stream.New(seed)))
		got, err := fitFrom(f, f.Objective.Nominal())
		x := f.Best.X
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if want := independentMinimum(f, f.Objective.Nominal()); got > want+1e-5 {
			t.Errorf("seed %d: minimum %v, but another minimiser reaches %v", seed, got, want)
		} else if got > want-1e-4 {
			matched++
		}
		for i := range x {
			if x[i] == f.Lower[i] || x[i] == f.Upper[i] {
				bounded++
				break
			}
		}
	}
	// The other minimiser stops short at corners.
	if bounded < models/4 || matched < models*2/3 {
		t.Errorf("of %d fits, %d end on a bound and %d match: too few to mean much", models, bounded, matched)
	}
}

func oneBin(data float64, background model.Sample, parameters ...model.Parameter) *model.Model {
	background.Name = "background"
	return &model.Model{Parameters: parameters, Channels: []model.Channel{{Name: "SR", Data: []float64{data}, Samples: []model.Sample{background}}}}
}

// gridMinimum is the brute-force minimum over the one parameter of a model.
func gridMinimum(f *Fit) float64 {
	least := math.Inf(1)
	for x := -5.0; x <= 5; x += 1e-4 {
		least = min(least, f.Value([]float64{x}))
	}
	return least
}

func TestOneSidedSystematics(t *testing.T) {
	for name, c := range map[string]struct{ up, down, aux, start float64 }{
		"a maximum at the start":           {80, 80, 0, 0},
		"the lower minimum is across zero": {80, 82, -0.5, 1},
	} {
		p := model.Systematic("t")
		p.Constraint.Observed = c.aux
		f := fitterOf(t, oneBin(70, model.Sample{Yields: []float64{100}, Shapes: []model.Shape{{Parameter: "t", Up: []float64{c.up}, Down: []float64{c.down}}}}, p))
		got, err := fitFrom(f, []float64{c.start})
		if want := gridMinimum(f); err != nil || math.Abs(got-want) > 1e-6 {
			t.Errorf("%s: minimum %v, %v; want %v", name, got, err, want)
		}
	}
}

// The yield 100 - 20 |t| fits best at a negative t, and has a second minimum at a positive one.
func TestALowerMinimumInATaskMovesTheBestFit(t *testing.T) {
	p := model.Systematic("t")
	p.Constraint.Observed = -0.5
	f := fitterOf(t, oneBin(70, model.Sample{Yields: []float64{100}, Shapes: []model.Shape{{Parameter: "t", Up: []float64{80}, Down: []float64{80}}}}, p))
	x := []float64{1}
	if !f.Descend(x) || x[0] < 0 {
		t.Fatalf("there is no second minimum: %v", x)
	}
	f, rounds := f.Of(f.Data, x), 0
	err := f.Settle(func() error {
		rounds++
		return f.Each(2, 3, nil, func(fit *Fit, i int) error {
			_, err := fit.At(-1 - float64(i))
			return err
		})
	})
	if want := gridMinimum(f); err != nil || rounds != 2 || math.Abs(f.Best.Value-want) > 1e-6 || f.SecondMinimum != 0 {
		t.Errorf("after %d rounds the best fit is %+v, %v; want the value %v", rounds, f.Best, err, want)
	}
}

func TestMinimumOnTheFloorOfAnEmptyBin(t *testing.T) {
	// max(3 + 4t, 0) + t^2/2 is least at the corner t = -3/4.
	f := fitterOf(t, oneBin(0, model.Sample{Yields: []float64{3}, Shapes: []model.Shape{{Parameter: "t", Up: []float64{7}, Down: []float64{-1}}}}, model.Systematic("t")))
	if got, err := fitFrom(f, []float64{0}); err != nil || math.Abs(got-9.0/32) > 1e-6 {
		t.Errorf("minimum %v, %v; want 9/32", got, err)
	}
}

func TestAFitAllocatesNothing(t *testing.T) {
	f := fitterOf(t, synthetic.Search(stream.New(1), synthetic.BenchmarkSizes()[0]))
	start := f.Objective.Nominal()
	if n := testing.AllocsPerRun(5, func() {
		if _, err := fitFrom(f, start); err != nil {
			t.Fatal(err)
		}
	}); n > 0 {
		t.Errorf("%v allocations per fit", n)
	}
}

var stress = flag.Int("stress", 150, "the number of hostile models to fit")

// scattered returns a random start.
func scattered(rng *rand.Rand, f *Fit) []float64 {
	x := f.Objective.Nominal()
	for i := range x {
		if x[i] == 0 {
			x[i] = rng.NormFloat64()
		} else {
			x[i] *= math.Exp(0.5 * rng.NormFloat64())
		}
	}
	return x
}

// TestHostileModels holds each fit against a slow search: twenty more starts, and another minimiser
// from where it ended. A model is well posed if the lowest minimum found describes its data.
func TestHostileModels(t *testing.T) {
	var posed, failed, short, elsewhere, illFailed int
	for seed := range uint64(*stress) {
		rng := stream.New(seed, 1)
		f := fitterOf(t, synthetic.Hostile(rng))
		err := f.Search(nil)
		got, x := f.Best.Value, f.Best.X
		if err != nil {
			x = f.Objective.Nominal()
		} else if math.IsNaN(got) || slices.ContainsFunc(x, math.IsNaN) {
			t.Fatalf("seed %d: NaN from a fit that succeeded", seed)
		}
		polished := independentMinimum(f, x)
		least := polished
		for range 20 {
			if value, err := fitFrom(f, scattered(rng, f)); err == nil {
				least = min(least, value)
			}
		}
		if !(least < 10+2*float64(len(f.Data[1]))) {
			if err != nil {
				illFailed++
			}
			continue
		}
		switch posed++; {
		case err != nil:
			failed++
			t.Logf("seed %d: %v", seed, err)
		case got > polished+1e-3:
			short++
			t.Logf("seed %d: stopped %.3g above the nearest minimum", seed, got-polished)
		case got > least+1e-3:
			elsewhere++
			t.Logf("seed %d: a minimum %.3g lower lies elsewhere", seed, got-least)
		}
	}
	t.Logf("%d models, of which %d well posed: %d failed and said so, %d stopped short, %d missed a lower minimum; %d of the others failed and said so",
		*stress, posed, failed, short, elsewhere, illFailed)
	if 1000*(failed+short+elsewhere) > posed {
		t.Error("more than one well-posed fit in a thousand did not reach the lowest minimum")
	}
}

func BenchmarkFit(b *testing.B) {
	for _, size := range synthetic.BenchmarkSizes() {
		b.Run(size.String(), func(b *testing.B) {
			f := fitterOf(b, synthetic.Search(stream.New(1), size))
			for b.Loop() {
				if _, err := fitFrom(f, f.Objective.Nominal()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
