package profile

import (
	"cmp"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/model"
)

// Discrete profiling (Dauncey, Kenzie, Wardle and Davies, JINST 10 (2015) P04015) takes the lowest minimum over the values of
// the discrete parameters. The minimiser holds those, and the parameters of the functions that are not chosen. These have no
// effect, so a point carries in them where each function last fitted best, and the next fit of that function starts there.

// A choosing is the workspace of that search.
type choosing struct {
	lower, upper []float64 // of the minimiser
	last, trial  []float64 // where the last fit started, and room for another
	switches     []change
}

// A change gives one discrete parameter another value.
type change struct {
	likelihood.Envelope
	value int
	// gap is the height of its minimum above the present one. shift is the square root of the rise in the present
	// valley as the other parameters move to that minimum, and so says how much two changes can help each other.
	gap, shift float64
}

// hasEnvelopes reports whether there are discrete parameters, and switching whether a fit may change any.
func (f *Fitter) hasEnvelopes() bool { return f.Objective != nil && f.Objective.Envelopes != nil }
func (f *Fitter) switching() bool    { return f.Objective != nil && f.Objective.Switches > 0 }

// confine gives the minimiser the bounds for a fit from x. It reports whether the last fit had the same choices.
func (f *Fit) confine(x []float64) (same bool) {
	c := &f.choosing
	c.lower, c.upper = append(c.lower[:0], f.Lower...), append(c.upper[:0], f.Upper...)
	hold := func(i int, value float64) {
		x[i] = min(max(value, f.Lower[i]), f.Upper[i])
		c.lower[i], c.upper[i] = x[i], x[i]
	}
	for _, e := range f.Objective.Envelopes {
		lowest, highest := f.choices(e)
		hold(e.Index, min(max(math.Round(x[e.Index]), float64(lowest)), float64(highest)))
	}
	for i, p := range f.Parameters {
		if p.Constraint.Shape == model.Unconstrained && f.Objective.Unchosen(i, x) { // a constrained one returns to its measurement
			hold(i, x[i])
		}
	}
	f.minimizer.Lower, f.minimizer.Upper = c.lower, c.upper
	same = c.last != nil && f.Objective.SameChoices(x, c.last)
	c.last = append(c.last[:0], x...)
	return same
}

// choices returns the range of values that an envelope's bounds allow.
func (f *Fit) choices(e likelihood.Envelope) (lowest, highest int) {
	last := float64(len(f.Parameters[e.Index].Choices) - 1)
	return int(math.Ceil(min(max(f.Lower[e.Index], 0), last))), int(max(min(f.Upper[e.Index], last), 0))
}

// changes yields the others that an envelope allows at x, which may move meanwhile. A function whose
// own parameter is being held must stay, or the profile of that parameter would be flat.
func (f *Fit) changes(e likelihood.Envelope, x []float64, yield func(change)) {
	lowest, highest := f.choices(e)
	for value := lowest; value <= highest && value < len(e.Parts); value++ {
		dropped := func(i int) bool { return f.studies(i) && !slices.Contains(e.Parts[value], i) }
		if now := int(x[e.Index]); value != now && !slices.ContainsFunc(e.Parts[now], dropped) {
			yield(change{Envelope: e, value: value})
		}
	}
}

// studies reports whether the Fit holds a parameter that the model leaves free.
func (f *Fit) studies(i int) bool { return f.Holds(i) && !f.Parameters[i].Fixed }

// pinned reports whether that is so of one that an envelope's present function takes.
func (f *Fit) pinned(e likelihood.Envelope, x []float64) bool {
	now := int(x[e.Index])
	return now < len(e.Parts) && slices.ContainsFunc(e.Parts[now], f.studies)
}

// choose moves x, which is a minimum, to the lowest over the choices. It changes one discrete parameter at a time until
// none helps, and then tries several at once. Unless it is thorough, a fit ends once it is clear that it will stay higher.
func (f *Fit) choose(x []float64, value float64, thorough bool) float64 {
	if !f.switching() {
		return value
	}
	for f.ctx.Err() == nil {
		value = f.chooseSingly(x, value, thorough)
		before := value
		for _, set := range promising(f.choosing.switches, 0) {
			if value, _ = f.attempt(x, value, thorough, set...); value < before {
				break
			}
		}
		if value == before {
			break
		}
	}
	return value
}

// chooseSingly ends when no single change helps, and leaves those in the switches.
func (f *Fit) chooseSingly(x []float64, value float64, thorough bool) float64 {
	c, envelopes := &f.choosing, f.Objective.Envelopes
	c.switches = c.switches[:0]
	for k, unchanged := 0, 0; unchanged < len(envelopes) && f.ctx.Err() == nil; k++ {
		before := value
		f.changes(envelopes[k%len(envelopes)], x, func(one change) {
			var summary minimize.Summary
			if value, summary = f.attempt(x, value, thorough, one); value == before && len(envelopes) > 1 {
				c.switches = append(c.switches, f.measured(one, x, value, summary))
			}
		})
		unchanged++
		if value < before && len(envelopes) > 1 {
			c.switches, unchanged = c.switches[:0], 0
		}
	}
	return value
}

// measured fills in the gap and the shift of a change from the minimum x, whose fit has just ended at the trial point.
func (f *Fit) measured(one change, x []float64, value float64, summary minimize.Summary) change {
	trial := f.choosing.trial
	one.gap, one.shift = summary.Least()-value, math.Sqrt(max(summary.Distance, 0))
	trial[one.Index] = x[one.Index]
	if finite.Is(one.gap) && !slices.Equal(trial, x) {
		one.shift += math.Sqrt(min(max(f.Value(trial)-value, 0), math.MaxFloat32))
	}
	return one
}

// attempt fits with some changes to the minimum x, and moves x there if that is lower. If not, x keeps what the fit has learnt.
func (f *Fit) attempt(x []float64, value float64, thorough bool, set ...change) (float64, minimize.Summary) {
	options := minimize.Options{Tolerance: max(f.Options.Tolerance, rough), Quick: true, Near: true, Rival: value}
	if thorough {
		options.Rival = 0
	}
	summary, trial := f.descendChanged(x, options, set), f.choosing.trial
	if summary.Least() < value+options.Tolerance && f.Options.Tolerance < options.Tolerance {
		summary = f.descend(trial, f.Options)
	}
	if !(summary.Least() < value-max(f.Options.Tolerance, 1e-9)) || summary.Status != minimize.Converged && !(summary.Value < value) {
		f.learn(x, trial, summary, set)
		return value, summary
	}
	copy(x, trial)
	f.Tally.WorstDistance = max(f.Tally.WorstDistance, summary.Distance)
	if summary.Status != minimize.Converged { // yet it is lower, as where a function nears a limit that no parameters reach
		f.keepSlopes()
		return summary.Value, summary
	}
	return f.tryRivals(x, summary.Least()), summary
}

// descendChanged fits from x with some changes, and ends at the trial point. If that fails, their functions start afresh.
func (f *Fit) descendChanged(x []float64, options minimize.Options, set []change) minimize.Summary {
	c := &f.choosing
	start := func(afresh bool) []float64 {
		c.trial = append(c.trial[:0], x...)
		for _, one := range set {
			c.trial[one.Index] = float64(one.value)
			for _, i := range one.Parts[one.value] {
				if afresh {
					c.trial[i] = f.Parameters[i].Init
				}
			}
		}
		return c.trial
	}
	summary := f.descend(start(false), options)
	if summary.Status == minimize.Converged {
		return summary
	}
	first := slices.Clone(c.trial)
	options.Near = false
	f.Objective.MakePossible(start(true), f.Lower, f.Upper)
	if again := f.descend(c.trial, options); again.Status == minimize.Converged && again.Value < summary.Value+1 || again.Value < summary.Value {
		return again
	}
	copy(c.trial, first)
	return f.descend(c.trial, options)
}

// learn keeps in x where the functions of some changes fitted best.
func (f *Fit) learn(x, fitted []float64, summary minimize.Summary, set []change) {
	for _, one := range set {
		for _, i := range one.Parts[one.value] {
			if summary.Status == minimize.Converged && f.Parameters[i].Constraint.Shape == model.Unconstrained && f.Objective.Unchosen(i, x) {
				x[i] = fitted[i]
			}
		}
	}
}

// promising returns the sets of changes that may together end less than slack above the present minimum, the likeliest first.
// In parabolic valleys two changes help each other by at most twice the product of their shifts, by the Cauchy-Schwarz inequality.
// Where there would be too many sets to list, it takes only pairs.
func promising(switches []change, slack float64) [][]change {
	const (
		safety, margin = 2, 0.3 // for unlike curvatures; and in ln L, for a parameter that only several changes take off its bound
		mostListed     = 1024
	)
	largest := len(switches)
	if combinations(switches) > mostListed {
		largest = 2
	}
	type candidate struct {
		set    []change
		height float64
	}
	var (
		found  []candidate
		extend func(set []change, from int, height, shifts float64)
	)
	extend = func(set []change, from int, height, shifts float64) {
		if len(set) > 1 && height < slack+margin {
			found = append(found, candidate{slices.Clone(set), height})
		}
		for k := from; k < len(switches) && len(set) < largest; k++ {
			if next := switches[k]; finite.Is(next.gap) && (len(set) == 0 || set[len(set)-1].Index != next.Index) {
				extend(append(set, next), k+1, height+next.gap-2*safety*shifts*next.shift, shifts+next.shift)
			}
		}
	}
	if len(switches) > 1 {
		extend(make([]change, 0, largest), 0, 0, 0)
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(a.height, b.height) })
	var sets [][]change
	for _, c := range found[:min(len(found), max(mostCombinations, len(switches)))] {
		sets = append(sets, c.set)
	}
	return sets
}

// combinations counts the sets that some changes make. Those of one discrete parameter lie together.
func combinations(switches []change) float64 {
	count, values := 1.0, 1.0
	for k, one := range switches {
		values++
		if k+1 == len(switches) || switches[k+1].Index != one.Index {
			count, values = count*values, 1
		}
	}
	return count
}

// mostCombinations is the number of sets of several changes up to which all are fitted.
const mostCombinations = 64
