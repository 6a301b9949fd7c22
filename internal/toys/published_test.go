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
	l, err := likelihood.Compile(m)
	check(t, err)
	f := profile.NewFitter(l)
	f.Lower[l.POI()] = 0
	curve, err := f.Fit(l.Observed(), l.POI(), profile.Nominal(l))
	check(t, err)
	null, err := curve.At(t.Context(), 0)
	check(t, err)
	tested, err := curve.At(t.Context(), 1)
	check(t, err)
	return Plan{
		Likelihood: l, Observed: l.Observed(), Best: curve.Best.X, Statistic: TwoSided,
		Tested: [][]float64{tested.X}, Alternative: null.X, Sources: [][]float64{null.X, tested.X},
	}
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
	made, retried, failed := e.Fits()
	if t.Logf("%d fits, %d retried, %d failed", made, retried, failed); failed*10_000 > made {
		t.Fail()
	}
}

// A careful fit has ten thousand times less tolerance, checks its curvature, and owes nothing to the fit before it.
func TestQuickFitsMatchCarefulOnes(t *testing.T) {
	plan := exclusionPlan(t)
	e, err := New(plan, Runner{})
	check(t, err)
	quick, careful, poi := e.newRecorder(), profile.NewFitter(plan.Likelihood), plan.Likelihood.POI()
	careful.Lower[poi] = 0
	worst := 0.0
	for i := range 300 {
		quick.throw(make(record, e.recordLength()), i)
		careful.SetData(quick.data)
		want, err := careful.Free(slices.Clone(plan.Sources[i%2]))
		check(t, err)
		// The quick fit may be the lower, where its second fit led it to a better minimum.
		worst = math.Max(worst, careful.Value(quick.best)-want)
	}
	if t.Logf("quick fits are at most %.2g above careful ones", worst); worst > 1e-3 {
		t.Fail()
	}
}

func BenchmarkModel(b *testing.B) {
	plan := exclusionPlan(b)
	f := profile.NewFitter(plan.Likelihood)
	b.Run("gradient", func(b *testing.B) {
		f.SetData(plan.Observed)
		for b.Loop() {
			f.Value(plan.Best)
		}
	})
	b.Run("fit", func(b *testing.B) {
		for b.Loop() {
			f.SetData(plan.Observed)
			_, err := f.Free(profile.Nominal(plan.Likelihood))
			check(b, err)
		}
	})
	b.Run("toy", func(b *testing.B) {
		e, err := New(plan, Runner{Threads: 1})
		check(b, err)
		r, out := e.newRecorder(), make(record, e.recordLength())
		for i := 0; b.Loop(); i++ {
			r.throw(out, i)
		}
	})
}
