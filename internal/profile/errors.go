package profile

import (
	"errors"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/model"
)

// A Role says what part a parameter has in a fit.
type Role int

const (
	// Measured is the role of a parameter that is free, has an effect, and lies within its bounds.
	Measured Role = iota
	// AtBound is the same for one that a bound holds.
	AtBound
	// Stationary is the same for one whose effect has no slope or curvature there, as c has in c^2 for the Asimov data of c = 0.
	Stationary
	// Idle is that of a free parameter without effect.
	Idle
	// Fixed is that of one that is held.
	Fixed
	// Discrete is that of a free one that chooses among functions.
	Discrete
	// Unchosen is that of one which only other functions take.
	Unchosen
)

// Roles returns the role of each parameter at the best fit, and the information on each with the others known.
func (f *Fit) Roles() (roles []Role, information []float64) {
	const least = 1e-30 // above what the bins that are left out add to the information
	f.linearise()
	roles, information = make([]Role, len(f.Parameters)), make([]float64, len(f.Parameters))
	f.function.Diagonal(information)
	for i, x := range f.Best.X {
		switch {
		case f.Holds(i):
			roles[i] = Fixed
		case f.Parameters[i].Choices != nil:
			roles[i] = Discrete
		case f.hasEnvelopes() && f.Objective.Unchosen(i, f.Best.X):
			roles[i] = Unchosen
		case information[i] < least && f.actsAside(i):
			roles[i] = Stationary
		case information[i] < least:
			roles[i] = Idle
		case x <= f.Lower[i] || x >= f.Upper[i]:
			roles[i] = AtBound
		}
	}
	return roles, information
}

// actsAside reports whether a parameter that a formula turns in changes the likelihood at some distance from the best fit.
func (f *Fit) actsAside(parameter int) bool {
	const aside = 0.37 // no round number, at which a formula might repeat itself
	if f.Objective == nil || !slices.Contains(f.Objective.Multimodal, parameter) {
		return false
	}
	x := slices.Clone(f.Best.X)
	x[parameter] += aside * min(1, f.Upper[parameter]-x[parameter])
	moved := f.Value(x)
	return moved != f.Value(f.Best.X)
}

// Errors holds the inverse of the Hessian at a best fit.
type Errors struct {
	Roles []Role
	// Covariance is nil if the data cannot tell the Degenerate parameters apart, or if it would be TooLarge for memory.
	Covariance minimize.Covariance
	Degenerate []int
	TooLarge   bool
}

// Sigma returns a parameter's error, or NaN.
func (e *Errors) Sigma(i int) float64 {
	if e.Covariance == nil || e.Covariance.Variance(i) == 0 {
		return math.NaN()
	}
	return math.Sqrt(e.Covariance.Variance(i))
}

// Column returns the covariance of every parameter with one. The Covariance must not be nil.
func (e *Errors) Column(i int) []float64 {
	unit, column := make([]float64, len(e.Roles)), make([]float64, len(e.Roles))
	unit[i] = 1
	e.Covariance.Times(column, unit)
	return column
}

// Errors inverts the Hessian. Parameters at a bound are held there, except for
// the one that the Fit follows, if the likelihood curves upwards through its bound.
func (f *Fit) Errors() *Errors {
	roles, information := f.Roles()
	held := make([]bool, len(roles))
	for i, role := range roles {
		held[i] = role != Measured
	}
	x := f.smoothMinimum()
	if roles[f.along] == AtBound {
		held[f.along] = false
		if covariance, _ := f.invertHessian(x, held, information); covariance != nil {
			return &Errors{Roles: roles, Covariance: covariance}
		}
		held[f.along] = true
	}
	covariance, flat := f.invertHessian(x, held, information)
	if covariance != nil {
		return &Errors{Roles: roles, Covariance: covariance}
	}
	if flat < 0 {
		return &Errors{Roles: roles, TooLarge: true}
	}
	point, _ := f.flatter(flat, 1/math.Sqrt(information[flat]))
	return &Errors{Roles: roles, Degenerate: append([]int{flat}, f.followers(flat, point)...)}
}

// smoothMinimum returns the best fit, with any kink on which it lies rounded, as where a bin is pulled to zero.
// The Hessian then exists, and holds the fit on the kink as it would on a bound.
func (f *Fit) smoothMinimum() []float64 {
	x := slices.Clone(f.Best.X)
	if f.Objective == nil {
		return x
	}
	const nearby = 1e-3
	f.Objective.Round(nearby)
	f.Value(x)
	if f.Objective.NearKink() && f.descend(x, minimize.Options{Smooth: true, Quick: true}).Status != minimize.Converged {
		copy(x, f.Best.X)
	}
	f.Options.Warm = false
	return x
}

// invertHessian returns the covariance, or else a parameter in which the likelihood is flat. It has neither if the Hessian is too large.
func (f *Fit) invertHessian(x []float64, held []bool, information []float64) (covariance minimize.Covariance, flat int) {
	var err error
	if f.Objective != nil {
		covariance, err = f.Objective.Covariance(x, held)
	} else {
		covariance, err = minimize.NewCovariance(f.function, x, held)
	}
	f.Options.Warm = false
	if flat, ok := errors.AsType[*minimize.FlatError](err); ok {
		return nil, flat.Variable
	} else if err != nil {
		return nil, -1
	}
	// Along a flat valley that bends, as for two factors on one sample, what is left of the gradient gives a trace
	// of curvature. The error then dwarfs that which the parameter would have alone, and the profile does not bear it out.
	const dwarfs, expectedAtLeast = 1e5, 0.1 // in the variance, and in -2 delta ln L at one sigma
	worst, inflation := 0, 0.0
	for i := range held {
		if ratio := covariance.Variance(i) * information[i]; ratio > inflation {
			worst, inflation = i, ratio
		}
	}
	if inflation > dwarfs {
		if _, height := f.flatter(worst, math.Sqrt(covariance.Variance(worst))); height < expectedAtLeast {
			return nil, worst
		}
	}
	return covariance, -1
}

// flatter returns the lower of the two points of a parameter's profile at a distance from the best fit, and its -2 delta ln L.
func (f *Fit) flatter(parameter int, distance float64) (lower Point, height float64) {
	curve := f.Along(parameter)
	height = math.Inf(1)
	for _, at := range []float64{curve.Best.At + distance, curve.Best.At - distance} {
		if at < f.Lower[parameter] || at > f.Upper[parameter] {
			continue
		}
		if point, err := curve.At(at); err == nil && 2*(point.Value-f.Best.Value) < height {
			lower, height = point, 2*(point.Value-f.Best.Value)
		}
	}
	return lower, height
}

// followers lists the other parameters that have moved most, for their size, from the best fit to a point.
func (f *Fit) followers(parameter int, point Point) []int {
	const share = 0.05 // of the largest move
	moves, largest := make([]float64, len(point.X)), 0.0
	for i, x := range point.X {
		if i != parameter && (!f.hasEnvelopes() || f.Objective.Adjusts(i, point.X)) {
			moves[i] = math.Abs(x-f.Best.X[i]) / (math.Abs(x) + math.Abs(f.Best.X[i]) + 1)
			largest = max(largest, moves[i])
		}
	}
	followers := []int{}
	for i, move := range moves {
		if move > share*largest {
			followers = append(followers, i)
		}
	}
	return followers
}

// Compensating lists the parameters that make up for the one that the Fit follows, if the data
// cannot tell it from some mix of them as it rises. It reports whether they do so at any value, or only up to a bound.
func (f *Fit) Compensating() (others []int, everywhere bool) {
	sigma := f.Sigma()
	alone := f.sigmaAlone()
	if point := f.flatTo(sigma); point != nil {
		return f.followers(f.along, *point), true
	}
	return f.compensatingNearby(sigma, alone), false
}

// dwarfs is the ratio of Sigma to sigmaAlone past which the profile may be flat.
const dwarfs = 10

// sigmaAlone returns the error if the other parameters were known. It follows a call of Sigma.
func (f *Fit) sigmaAlone() float64 {
	f.function.Diagonal(f.gradient)
	return 1 / math.Sqrt(f.gradient[f.along])
}

// flatTo returns the point a thousand steps from the best fit, or nil unless the profile is flat and unbounded all the way.
func (f *Fit) flatTo(step float64) *Point {
	const flat = 1e-3 // in -2 delta ln L
	var point Point
	for _, steps := range [...]float64{1, 10, 100, 1000} {
		at := f.Best.At + steps*step
		if at <= f.Lower[f.along] || at >= f.Upper[f.along] {
			return nil
		}
		var err error
		if point, err = f.walkTo(at, flat); err != nil || 2*(point.Value-f.Best.Value) > flat {
			return nil
		}
	}
	return &point
}

// compensatingNearby lists those that leave the profile flat over the error that the parameter would have alone.
func (f *Fit) compensatingNearby(sigma, alone float64) []int {
	const flat = 1e-8
	if !(sigma > dwarfs*alone) || f.Objective.Nonlinear { // a formula can make that error meaningless
		return nil
	}
	point, err := f.At(min(f.Best.At+alone, f.Upper[f.along]))
	if err != nil || 2*(point.Value-f.Best.Value) > flat {
		return nil
	}
	others := f.followers(f.along, point)
	if slices.ContainsFunc(others, func(i int) bool { return f.Parameters[i].Constraint.Shape != model.Unconstrained }) {
		return nil // a systematic error can dwarf the statistical one by any factor
	}
	return others
}
