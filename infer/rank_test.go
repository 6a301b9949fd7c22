package infer

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/model"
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

// Each bin expects 10 mu + 100 + k a, so a moves its mu by -k/10, and two free strengths leave a as its constraint has it.
func TestImpactsOnSeveralParameters(t *testing.T) {
	other := signedStrength()
	other.Name = "nu"
	m := &model.Model{
		POI: "mu", OtherPOIs: []string{"nu"}, Parameters: []model.Parameter{signedStrength(), other, model.Systematic("a")},
		Channels: []model.Channel{{Name: "SR", Data: []float64{144, 121}, Samples: []model.Sample{
			scaled("first", "mu", 10, 0), scaled("second", "nu", 0, 10),
			{Name: "background", Yields: []float64{100, 100}, Shapes: []model.Shape{{Parameter: "a", Up: []float64{106, 97}, Down: []float64{94, 103}}}},
		}}},
	}
	r := diagnosed(t, Rank, m, RankOptions{Groups: map[string][]string{"all": {"*"}}})
	for n, want := range []struct{ count, impact float64 }{{144, -0.6}, {121, 0.3}} {
		got := r.Rankings()[n]
		if got.POI != m.POIs()[n] || len(got.Impacts) != 1 || len(got.Groups[0].Parameters) != 1 {
			t.Fatalf("ranking %d is %+v", n, got)
		}
		within(t, "the best fit", got.MuHat, (want.count-100)/10, 1e-4)
		within(t, "the impact", got.Impacts[0].PostFit.Up, want.impact, 1e-3)
		within(t, "the rise at the statistical error", poissonDeviance(want.count, want.count+10*got.Statistical.Up), 1, 1e-4)
	}
	var back RankResult
	if err := back.UnmarshalJSON([]byte(jsonOf(t, r))); err != nil || back.MuHat != r.MuHat || back.Others[0].Total != r.Others[0].Total {
		t.Errorf("the JSON reads back as %+v, with the error %v", back, err)
	}
}

// squareAndSlope expects 1000 + 100 c^2 + 20 a where 1400 are seen, and 1000 + 10 c + tilt a where 1002 are.
func squareAndSlope(tilt float64) *model.Model {
	power := func(expression string, yields ...float64) model.Sample {
		return model.Sample{Name: expression, Yields: yields, Formulas: []model.Formula{{Name: expression, Expression: expression, Parameters: []string{"c"}}}}
	}
	shape := model.Shape{Parameter: "a", Up: []float64{1020, 1000 + tilt}, Down: []float64{980, 1000 - tilt}}
	return &model.Model{
		POI: "c", Parameters: []model.Parameter{{Name: "c", Min: -10, Max: 10}, model.Systematic("a")},
		Channels: []model.Channel{{Name: "SR", Data: []float64{1400, 1002}, Samples: []model.Sample{
			power("x0*x0", 100, 0), power("x0", 0, 10), {Name: "background", Yields: []float64{1000, 1000}, Shapes: []model.Shape{shape}},
		}}},
	}
}

func TestImpactsKeepToTheirValley(t *testing.T) {
	r := diagnosed(t, Rank, squareAndSlope(30), RankOptions{})
	// At this shift the minimum at negative c is the lower one.
	shift := r.Impacts[0].PreFit
	a, best, least := shift.At[1], 0.0, math.Inf(1)
	for c := 0.0; c < 4; c += 1e-5 {
		if value := poissonDeviance(1400, 1000+100*c*c+20*a) + poissonDeviance(1002, 1000+10*c+30*a); value < least {
			best, least = c, value
		}
	}
	within(t, "the impact", shift.Up, best-r.MuHat, 1e-4)
	if shift.Jumped || !strings.Contains(strings.Join(r.Notes, "\n"), "another minimum lies at c = -") {
		t.Errorf("the shift is %+v, and the notes are %q", shift, r.Notes)
	}
}

func TestImpactThatJumpsSaysSo(t *testing.T) {
	m := squareAndSlope(600)
	m.Channels[0].Samples[1].Yields[1] = 100
	m.Channels[0].Data[0] = 1200
	r := diagnosed(t, Rank, m, RankOptions{})
	if shift := r.Impacts[0].PreFit; !shift.Jumped || !strings.Contains(strings.Join(r.Notes, "\n"), `jump to another minimum: "a"`) {
		t.Errorf("the shift is %+v, and the notes are %q", shift, r.Notes)
	}
}
