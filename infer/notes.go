package infer

import (
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/internal/toys"
)

// notes gathers what a result has to tell the user, each thing once.
type notes []string

func (n *notes) add(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(*n, note) {
		*n = append(*n, note)
	}
}

// minimum says so if a fit ended on a spike, or left its first minimum, since other tools will then disagree.
func (n *notes) minimum(fit *profile.Fit) {
	for _, note := range fit.Objective.SpikeNotes(fit.Best.X) {
		n.add("%s", note)
	}
	if fit.SecondMinimum >= 0 {
		n.add("the likelihood has more than one minimum in %q, and the lowest found is used; "+
			"a tool that stops at the first gives other numbers", fit.Parameters[fit.SecondMinimum].Name)
	}
}

// bounds adds the likelihood's notes on the fits that a result rests on.
func (n *notes) bounds(l *likelihood.Likelihood, fitted ...[]float64) {
	for _, note := range l.BoundNotes(fitted...) {
		n.add("%s", note)
	}
}

// toys returns the tally of a set of toys, and notes what is amiss in it.
func (n *notes) toys(set *toys.Set) (toys.Tally, error) {
	tally, err := set.Tally()
	if tally.Failed > 0 {
		n.add("%d of %d toys are left out, because a fit did not converge from any start", tally.Failed, set.Len())
	}
	if tally.Held != nil {
		n.add("in the fits to toys, a stated bound often holds %s; widen it unless it is meant", suggest.List(tally.Held))
	}
	return tally, err
}
