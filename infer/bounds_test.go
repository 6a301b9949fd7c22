package infer

import (
	"math"
	"testing"

	"github.com/wilks-hep/wilks/model"
)

// notesOfEvery returns the notes of each question about a model.
func notesOfEvery(t *testing.T, m *model.Model) map[string][]string {
	t.Helper()
	return map[string][]string{
		"test":     answer(t, Test, m, asymptotically).Notes,
		"limit":    answer(t, Limit, m, asymptotically).Notes,
		"interval": answer(t, Interval, m, asymptotically).Notes,
		"toys":     answer(t, Test, m, Options{Method: Toys, Toys: 100}).Notes,
		"fit":      diagnosed(t, Fit, m, FitOptions{Method: Asymptotic}).Notes,
		"rank":     diagnosed(t, Rank, m, RankOptions{}).Notes,
		"scan":     diagnosed(t, Scan, m, ScanOptions{}).Notes,
		"plane":    diagnosed(t, Scan, m, ScanOptions{Y: ScanRange{Name: m.Parameters[1].Name}, Points: 5}).Notes,
		"validate": diagnosed(t, Validate, m, ValidateOptions{Truth: Truth{Mu: 1, Fitted: true}, Toys: 100}).Notes,
	}
}

// The control region wants k = 20, twice pyhf's default bound.
func TestOnlyAStatedBoundHolds(t *testing.T) {
	const n, control = 1010, 4000
	m := controlled(n, control)
	k := float64(n+control) / 250
	within(t, "Z", answer(t, Test, m, asymptotically).Z, math.Sqrt(poissonDeviance(n, 50*k)+poissonDeviance(control, 200*k)), 1e-5)
	for question, notes := range notesOfEvery(t, m) {
		if !hasNote(notes, `"k" beyond the default range`) || hasNote(notes, "holds", `"k"`) {
			t.Errorf("without a bound, the %s has the notes %q", question, notes)
		}
	}
	m = must(m.WithBounds("k", 0, 19))
	within(t, "Z within a bound", answer(t, Test, m, asymptotically).Z, math.Sqrt(poissonDeviance(n, 950)), 1e-5)
	for question, notes := range notesOfEvery(t, m) {
		if !hasNote(notes, `bound holds "k"`) || hasNote(notes, "default range") {
			t.Errorf("with a bound, the %s has the notes %q", question, notes)
		}
	}
}

// A second bin pulls the systematic to about -7.
func TestASystematicPassesFiveSigma(t *testing.T) {
	background := model.Sample{Name: "b", Yields: []float64{1000, 1e4}, Shapes: []model.Shape{{Parameter: "a", Up: []float64{1050, 11000}, Down: []float64{950, 9000}}}}
	m := region([]float64{660, 3000}, []model.Sample{scaled("s", "mu", 10, 0), background}, model.Systematic("a"))
	expectProfile(t, m, func(mu float64) float64 {
		return least(func(a float64) float64 {
			return halfDeviance(660, 10*mu+1000+50*a) + halfDeviance(3000, 1e4+1000*a) + a*a/2
		}, -9, 0)
	}, 10)
	for question, notes := range notesOfEvery(t, m) {
		if !hasNote(notes, `"a" beyond the default range`) {
			t.Errorf("the %s has the notes %q", question, notes)
		}
	}
}

func TestBoundsOnTheSignalStrength(t *testing.T) {
	above := must(controlled(100, 200).WithBounds("m*", 0, 2))
	within(t, "the capped best fit", answer(t, Test, above, asymptotically).MuHat, 2, 0)
	for question, notes := range notesOfEvery(t, above) {
		if !hasNote(notes, "bound", `"mu"`) {
			t.Errorf("the %s has the notes %q", question, notes)
		}
	}
	for lowest, want := range map[float64]float64{-1: -1, -4: -2} {
		r := answer(t, Test, must(controlled(30, 200).WithBounds("mu", lowest, math.Inf(1))), asymptotically)
		if within(t, "the negative best fit", r.MuHat, want, 1e-4); hasNote(r.Notes, `bound holds "mu"`) != (want == lowest) {
			t.Errorf("from %v, the notes are %q", lowest, r.Notes)
		}
	}
}

func TestSettingTheSignalStrengthChangesNoAnswer(t *testing.T) {
	m := controlled(90, 240)
	want := answer(t, Limit, m, asymptotically)
	for _, edited := range []*model.Model{must(m.WithFixed("mu", 0)), must(m.WithFixed("m?", 30)), must(m.WithStart("mu", 0)), must(m.WithStart("m*", 7))} {
		r := answer(t, Limit, edited, asymptotically)
		expectEqual(t, "the limits", append(r.ExpectedLimit[:], r.Limit), append(want.ExpectedLimit[:], want.Limit), 1e-5)
	}
	// With mu = 0, both regions measure k.
	within(t, "k with mu held", diagnosed(t, Fit, must(m.WithFixed("mu", 0)), FitOptions{Method: Asymptotic}).Values["k"][0], 330.0/250, 1e-5)
}
