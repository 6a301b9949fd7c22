package infer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/profile"
)

// The four moves of a parameter are down and up by its post-fit error, and then by its pre-fit one.
const postFitMoves, moves = 2, 4

// An estimate gives one parameter's impacts without a fit.
type estimate struct {
	at [moves]float64
	// changes are those of the parameter of interest, before its bounds stop them.
	changes [moves]float64
	// bends are the parts of those that come from the yields' not being linear in the parameter.
	bends [moves]float64
	// doubt is how far a post-fit change may be off, apart from an error in proportion to itself.
	doubt float64
	// bounded says that the parameter is at a bound, or near one.
	bounded bool
}

// estimates returns one for every parameter.
//
// If the likelihood is Gaussian, a parameter t that is held d from its best fit moves the one of interest by d cov(poi, t)/var(t).
// To that is added the response to what the yields have beyond their tangent in t, which is all the impact of a one-sided systematic.
func (s *sensitivity) estimates() []estimate {
	x := s.Best.X
	gradient, couplings := s.gradient(x), s.derivative(s.gradient)
	_, information := s.Roles()
	// A bound on the parameter of interest holds it against this force.
	force := 0.0
	if s.atBound(s.poi) {
		force = gradient[s.poi]
	}
	found := make([]estimate, len(x))
	for i := range found {
		// The covariance has no row for a parameter at a bound. It moves until a parabola has risen by 1/2.
		sigma, slope := s.errors.Sigma(i), -couplings[i]
		if sigma > 0 {
			slope = s.column[i] / (sigma * sigma)
		} else {
			sigma = 1 / (math.Abs(gradient[i]) + math.Sqrt(gradient[i]*gradient[i]+information[i]))
		}
		for m, move := range [moves]float64{-sigma, sigma, -widthTowards(s.Parameters[i], -1), widthTowards(s.Parameters[i], 1)} {
			at := min(max(x[i]+move, s.Lower[i]), s.Upper[i])
			found[i].at[m] = at
			found[i].changes[m] = slope*(at-x[i]) - force*(s.column[s.poi]-slope*s.column[i])
		}
	}
	s.addBends(found)
	s.addDoubts(found)
	return found
}

func (s *sensitivity) addBends(estimates []estimate) {
	for m := range moves {
		to := slices.Clone(s.Best.X)
		for i, e := range estimates {
			if !math.IsNaN(e.at[m]) {
				to[i] = e.at[m]
			}
		}
		remainders := func(x []float64) []float64 {
			s.gradient(x)
			return s.probe.Remainders(s.Best.X, to)
		}
		for i, slope := range s.derivative(remainders) {
			estimates[i].bends[m] = -slope
			estimates[i].changes[m] -= slope
		}
	}
}

// addDoubts allows for each parameter's own bend, for what it drags along, and for the whole of its impact of second order.
func (s *sensitivity) addDoubts(estimates []estimate) {
	const nearBound = 2 // in standard deviations
	for i := range estimates {
		e := &estimates[i]
		e.doubt = size(e.bends[:postFitMoves]...)
		e.bounded = s.atBound(i) || s.room(i) < nearBound*s.errors.Sigma(i)
		if s.atBound(i) {
			e.doubt += size(e.changes[:postFitMoves]...)
		}
	}
	s.addDrags(estimates)
	for i, change := range s.secondOrder() {
		e := &estimates[i]
		e.doubt = size(e.doubt, change)
		if s.errors.Roles[i] == profile.Stationary || math.IsNaN(floats.Sum(e.changes[:postFitMoves])) {
			e.doubt = math.Inf(1)
		}
	}
	for _, i := range slices.Concat(s.degenerate, s.Objective.Multimodal) {
		estimates[i].doubt = math.Inf(1)
	}
}

// room is a parameter's distance from its nearer bound.
func (d *diagnosis) room(i int) float64 { return min(d.Best.X[i]-d.Lower[i], d.Upper[i]-d.Best.X[i]) }

// addDrags allows for the parameters that matter most among those that bend or have a bound nearby. Another one that moves by
// its error drags each of them by their correlation. That adds a share of its bend, and takes the impact of any way past its bound.
func (s *sensitivity) addDrags(estimates []estimate) {
	const mostDragged = 30
	stake := func(j int, correlation float64) float64 {
		sigma := s.errors.Sigma(j)
		overshoot := max(math.Abs(correlation)-s.room(j)/sigma, 0)
		return size(correlation*correlation*size(estimates[j].bends[:postFitMoves]...) + overshoot*math.Abs(s.column[j])/sigma)
	}
	stakes := make([]float64, len(estimates))
	for j := range stakes {
		if j != s.poi {
			stakes[j] = stake(j, 1)
		}
	}
	for _, j := range descending(stakes)[:min(mostDragged, len(stakes))] {
		if stakes[j] == 0 {
			break
		}
		for i, covariance := range s.errors.Column(j) {
			if i != j {
				estimates[i].doubt += stake(j, covariance/(s.errors.Sigma(i)*s.errors.Sigma(j)))
			}
		}
	}
}

// secondOrder returns the even part of every post-fit impact, to second order. The third derivative of the objective that makes it
// also makes the parameter's error depend on the value at which the one of interest is held: it is var(poi) d ln(sigma)/d poi.
func (s *sensitivity) secondOrder() []float64 {
	const reach = 0.3 // in standard deviations
	changes := make([]float64, len(s.column))
	var at [2]float64
	var errors [2]*profile.Errors
	for side, sign := range [...]float64{-1, 1} {
		move := s.stop(sign * reach * s.errors.Sigma(s.poi))
		at[side] = s.Best.X[s.poi] + move
		fit := s.Along(s.poi)
		for i, role := range s.errors.Roles {
			if role >= profile.Fixed {
				fit.Hold(i, s.Best.X[i])
			}
		}
		fit.Hold(s.poi, at[side])
		x := floats.AddScaledTo(make([]float64, len(s.column)), s.Best.X, move/s.column[s.poi], s.column)
		if !fit.Descend(x) {
			return changes
		}
		errors[side] = fit.Of(fit.Data, x).Errors()
	}
	for i := range changes {
		changes[i] = s.column[s.poi] * math.Log(errors[1].Sigma(i)/errors[0].Sigma(i)) / (at[1] - at[0])
	}
	return changes
}

// stop keeps a change of the parameter of interest within its bounds.
func (s *sensitivity) stop(change float64) float64 {
	best := s.Best.X[s.poi]
	return min(max(change, s.Lower[s.poi]-best), s.Upper[s.poi]-best)
}

// shifts returns an estimate as an Impact has it.
func (s *sensitivity) shifts(e estimate) (postFit, preFit Shift) {
	shift := func(m int) Shift {
		return Shift{Down: s.stop(e.changes[m]), Up: s.stop(e.changes[m+1]), At: [2]float64(e.at[m:])}
	}
	return shift(0), shift(postFitMoves)
}
