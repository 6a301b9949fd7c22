package infer

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestImpactsOfLinearShifts(t *testing.T) {
	m := shifted(144)
	m.Parameters[1].Groups = []string{"from the model"}
	m.Parameters[2].Max = 0.5
	r := diagnosed(t, Rank, m, RankOptions{Groups: map[string][]string{"both": {"[ab]"}}})
	b, a := r.Impacts[0], r.Impacts[1]
	if b.Name != "b" || b.PreFit.At != [2]float64{b.Value - 1, 0.5} {
		t.Fatalf("the first impact is %+v", b)
	}
	within(t, "a's pre-fit impact", a.PreFit.Up, -0.6, 1e-3)
	within(t, "a's post-fit impact", a.PostFit.Down, 0.6, 1e-3)
	within(t, "b's impact downwards", b.PostFit.Down, 0.8, 1e-3)
	within(t, "b's impact up to its bound", b.PostFit.Up, -0.4, 1e-3)
	within(t, "the rise at the statistical error", poissonDeviance(144, 144+10*r.Statistical.Up), 1, 1e-4)
	within(t, "the rise at the statistical error", poissonDeviance(144, 144-10*r.Statistical.Down), 1, 1e-4)
	if len(r.Groups) != 2 || r.Groups[0].Uncertainty != r.Systematic || r.Groups[1].Parameters[0] != "a" {
		t.Errorf("the groups are %+v", r.Groups)
	}
}

func TestBreakdownAtHighCounts(t *testing.T) {
	// With a million events the likelihood is Gaussian, so variances add.
	m := shifted(1e6)
	m.Parameters[0].Max = math.Inf(1)
	r := diagnosed(t, Rank, m, RankOptions{Groups: map[string][]string{"a": {"a"}}})
	within(t, "the statistical error", r.Statistical.Up, 100, 0.1)
	within(t, "the systematic error", r.Systematic.Up, 1, 0.02)
	within(t, "a's share", r.Groups[0].Up, 0.6, 0.02)
}

func TestImpactOfAFreeFactor(t *testing.T) {
	impact := diagnosed(t, Rank, controlled(90, 240), RankOptions{}).Impacts[0]
	within(t, "the post-fit impact", impact.PostFit.Up, -5*math.Sqrt(240)/200, 1e-3)
	if !math.IsNaN(impact.PreFit.Up) {
		t.Errorf("a free factor has the pre-fit impact %v", impact.PreFit.Up)
	}
}

func TestImpactOfAParameterAtItsBound(t *testing.T) {
	m := controlled(90, 240)
	m.Parameters[1].Max = 1.1
	impact := diagnosed(t, Rank, m, RankOptions{}).Impacts[0]
	k := impact.PostFit.At[0]
	within(t, "the rise at the lower value", poissonDeviance(240, 200*k)-poissonDeviance(240, 220), 1, 1e-4)
	within(t, "the impact", impact.PostFit.Down, 5*(1.1-k), 1e-3)
	within(t, "the impact towards the bound", impact.PostFit.Up, 0, 0)
}

func BenchmarkRank(b *testing.B) {
	m := thrownFrom(20, rand.New(rand.NewPCG(1, 2)))
	for b.Loop() {
		diagnosed(b, Rank, m, RankOptions{})
	}
}
