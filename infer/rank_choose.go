package infer

import (
	"cmp"
	"math"
	"slices"
)

const (
	leastTop = 20
	// refitsPerTop limits the refits for each parameter of interest, as a multiple of RankOptions.Top.
	refitsPerTop = 5
	// estimateAccuracy is the share of the smallest top impact by which an estimate may be in doubt.
	estimateAccuracy = 0.1
	// nearTie is the share by which an impact must be able to pass that one, for its place among the top to matter.
	nearTie = 0.02
	// refitPrecision is in standard deviations of the parameter of interest.
	refitPrecision = 1e-4
)

// refitBudget is the number of parameters times the cost of an evaluation up to which all are refitted. That takes about half a second.
const refitBudget = 3e8

// refitsAll reports whether so many parameters are to be refitted without exception.
func (k ranker) refitsAll(parameters int, sensitivities []*sensitivity) bool {
	return k.options.RefitAll || float64(parameters)*k.Objective.Cost() <= k.budget || slices.Contains(sensitivities, nil)
}

// affordable returns the parameters to rank. Without a covariance all need refits, so there are none if that would take many minutes.
func (k ranker) affordable(ranked []int, sensitivities []*sensitivity) []int {
	const patience = 1000 // as a multiple of the budget
	if k.options.RefitAll || !slices.Contains(sensitivities, nil) || float64(len(ranked))*k.Objective.Cost() <= patience*k.budget {
		return ranked
	}
	k.notes.add("there are no impacts: without a covariance each of %d parameters needs refits; "+
		"choose some with the option Parameters, or wait for all with the option RefitAll", len(ranked))
	return nil
}

// estimateAndRefit fills in the Impacts. A large model gets estimates, and then rounds of refits, each of which tells how good those are.
func (k ranker) estimateAndRefit(ranked []int, sensitivities []*sensitivity) error {
	if len(ranked) <= k.options.Top || k.refitsAll(len(ranked), sensitivities) {
		return k.refitRows(ranked, upTo(len(ranked)))
	}
	end := k.begin("estimating impacts")
	shortlists := make([]*shortlist, len(sensitivities))
	for n, s := range sensitivities {
		shortlists[n] = newShortlist(s, ranked, k.rankings[n].Impacts, k.options.Top)
	}
	end()
	refitted := 0
	for {
		var rows []int
		for _, list := range shortlists {
			rows = append(rows, list.next()...)
		}
		slices.Sort(rows)
		rows = slices.Compact(rows)
		if len(rows) == 0 {
			break
		}
		if err := k.refitRows(ranked, rows); err != nil {
			return err
		}
		refitted += len(rows)
	}
	if refitted < len(ranked) {
		k.notes.add("%d parameters were refitted, and the smaller impacts of %d are estimated from the covariance; the option RefitAll refits all",
			refitted, len(ranked)-refitted)
	}
	for _, list := range shortlists {
		if rivals := list.unsettled(); rivals > 0 {
			k.notes.add("up to %d of the estimated impacts on %q may belong among the %d largest; the option RefitAll settles that",
				rivals, k.name(list.poi), list.top)
		}
	}
	return nil
}

// A shortlist chooses the refits that one parameter of interest needs. Its lists are by row of the Impacts.
type shortlist struct {
	*sensitivity
	impacts   []Impact
	estimated []estimate
	top       int
	// left is the number of refits that it may still ask for, beyond those that it must have.
	left int
}

// newShortlist puts the estimates into the Impacts.
func newShortlist(s *sensitivity, ranked []int, impacts []Impact, top int) *shortlist {
	list, all := &shortlist{sensitivity: s, impacts: impacts, top: top, left: refitsPerTop * top}, s.estimates()
	for row, i := range ranked {
		list.estimated = append(list.estimated, all[i])
		impacts[row].PostFit, impacts[row].PreFit = s.shifts(all[i])
	}
	return list
}

// standings returns the rows of the largest impacts as they stand, and the size of the least of them.
func (l *shortlist) standings() (top []int, least float64) {
	rows := upTo(len(l.impacts))
	slices.SortFunc(rows, func(a, b int) int { return cmp.Or(largerImpact(l.impacts[a], l.impacts[b]), a-b) })
	return rows[:l.top], max(l.impacts[rows[l.top-1]].size(), refitPrecision/estimateAccuracy*l.errors.Sigma(l.poi))
}

// ceilings returns the most that each estimated impact may be, and 0 for one that was refitted.
// Besides its own doubt, each is allowed twice the largest relative error that a refit has shown beyond such doubts.
func (l *shortlist) ceilings(least float64) []float64 {
	const safety = 2
	relative := 0.0
	for row, impact := range l.impacts {
		e := l.estimated[row]
		for side, change := range impact.PostFit.changes() {
			excess := math.Abs(change-l.stop(e.changes[side])) - e.doubt
			if !impact.Estimated && excess > 0 {
				relative = max(relative, safety*excess/max(l.linearSize(e), least))
			}
		}
	}
	ceilings := make([]float64, len(l.impacts))
	for row, e := range l.estimated {
		if l.impacts[row].Estimated {
			doubt := e.doubt + relative*l.linearSize(e)
			for _, change := range e.changes[:postFitMoves] {
				ceilings[row] = size(ceilings[row], l.stop(change-doubt), l.stop(change+doubt))
			}
		}
	}
	return ceilings
}

// linearSize is half the difference between an estimate's post-fit changes.
func (*shortlist) linearSize(e estimate) float64 { return math.Abs(e.changes[1]-e.changes[0]) / 2 }

// next returns the rows to refit. Those at the top, and those that have no usable estimate, must be. Then come, as far as
// the limit allows, the ones that could be at the top or are not Gaussian.
func (l *shortlist) next() (rows []int) {
	top, least := l.standings()
	for row, e := range l.estimated {
		if l.impacts[row].Estimated && (math.IsInf(e.doubt, 1) || slices.Contains(top, row)) {
			rows = append(rows, row)
		}
	}
	if rows != nil {
		l.left -= min(len(rows), l.top, l.left)
		return rows
	}
	ceilings := l.ceilings(least)
	for _, row := range descending(ceilings) {
		if l.left > 0 && l.impacts[row].Estimated && (ceilings[row] > (1+nearTie)*least || l.isBent(l.estimated[row], least)) {
			rows = append(rows, row)
			l.left--
		}
	}
	return rows
}

// isBent reports whether an estimate is too far from Gaussian to be trusted. A pre-fit change may be off by a share of itself.
func (l *shortlist) isBent(e estimate, least float64) bool {
	for m, change := range e.changes {
		doubt, scale := e.doubt, least
		if m >= postFitMoves {
			longer := (e.at[3] - e.at[2]) / (e.at[1] - e.at[0])
			doubt, scale = size(e.bends[m], longer*longer*e.doubt), max(least, math.Abs(l.stop(change)))
		}
		if l.stop(change+doubt)-l.stop(change-doubt) > 2*estimateAccuracy*scale {
			return true
		}
	}
	return e.bounded
}

// unsettled counts the estimates that could be clearly larger than the least impact at the top.
func (l *shortlist) unsettled() (count int) {
	_, least := l.standings()
	for _, ceiling := range l.ceilings(least) {
		if ceiling > (1+estimateAccuracy)*least {
			count++
		}
	}
	return count
}

// descending returns the indices of some scores, the highest first and equal ones in order.
func descending(scores []float64) []int {
	indices := upTo(len(scores))
	slices.SortFunc(indices, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	return indices
}

// upTo returns 0, 1, ..., n-1.
func upTo(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}
