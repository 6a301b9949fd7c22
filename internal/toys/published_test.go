package toys

import (
	"flag"
	"math"
	"slices"
	"testing"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/mc"
)

var (
	modelPath = flag.String("model", "", "a file with the model to test and time, in place of a generated one")
	patchPath = flag.String("patch", "", "a patch for that file")
	toyCount  = flag.Int("toys", 300, "the number of toys that must not fail")
)

// exclusionPlan tests mu = 1. Its statistic takes two fits for every toy.
func exclusionPlan(t testing.TB) Plan {
	t.Helper()
	m := synthetic.Search(mc.Stream(1), synthetic.BenchmarkSizes()[0])
	var err error
	if *modelPath != "" {
		m, err = load.Model(*modelPath, load.Options{Patches: slices.DeleteFunc([]string{*patchPath}, func(p string) bool { return p == "" })})
	}
	check(t, err)
	l, err := new(likelihood.Compiler).Compile(m)
	check(t, err)
	fit := profile.NewFitter(t.Context(), l).NewFit(l.Observed)
	fit.Lower[l.POI] = 0
	check(t, fit.Minimize(l.Nominal()))
	null, err := fit.At(0)
	check(t, err)
	tested, err := fit.At(1)
	check(t, err)
	return Plan{Observed: fit, Design: Design{
		Statistic: TwoSided, Tested: [][]float64{tested.X}, Alternative: null.X, Guides: [][]float64{tested.X}, Base: null.X,
		Sources: []Source{{Hypothesis: null.X, Guide: tested.X}, {Hypothesis: tested.X, Guide: tested.X}},
	}}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestToyFitsDoNotFail(t *testing.T) {
	e, err := New(exclusionPlan(t), Runner{})
	check(t, err)
	check(t, e.Grow(t.Context(), *toyCount))
	tally, err := e.Tally()
	check(t, err)
	if t.Logf("%d fits, %d retried, %d failed", tally.Fits, tally.Retried, tally.Failed); tally.Failed*10_000 > tally.Fits {
		t.Fail()
	}
}

// A careful fit has ten thousand times less tolerance, checks its curvature, and owes nothing to the fit before it.
func TestQuickFitsMatchCarefulOnes(t *testing.T) {
	plan := exclusionPlan(t)
	e, err := New(plan, Runner{})
	check(t, err)
	quick, careful := e.newWorker(t.Context()), plan.Observed
	worst := 0.0
	for i := range 300 {
		e.throw(quick, i, make([]float64, e.stride()))
		careful = careful.Of(quick.Data, plan.Sources[i%2].Hypothesis)
		check(t, careful.Minimize(plan.Sources[i%2].Hypothesis))
		// The quick fit may be the lower, where its second fit led it to a better minimum.
		worst = math.Max(worst, careful.Value(quick.Best.X)-careful.Best.Value)
	}
	if t.Logf("quick fits are at most %.2g above careful ones", worst); worst > 1e-3 {
		t.Fail()
	}
}

func BenchmarkModel(b *testing.B) {
	plan := exclusionPlan(b)
	b.Run("gradient", func(b *testing.B) {
		for b.Loop() {
			plan.Observed.Value(plan.Observed.Best.X)
		}
	})
	b.Run("fit", func(b *testing.B) {
		fit, start := plan.Observed.NewFit(plan.Observed.Data), plan.Observed.Objective.Nominal()
		copy(fit.Lower, plan.Observed.Lower)
		for b.Loop() {
			fit.Reset(fit.Data)
			check(b, fit.Minimize(start))
		}
	})
	b.Run("toy", func(b *testing.B) {
		e, err := New(plan, Runner{Threads: 1})
		check(b, err)
		worker, out := e.newWorker(b.Context()), make([]float64, e.stride())
		for i := 0; b.Loop(); i++ {
			e.throw(worker, i, out)
		}
	})
}
