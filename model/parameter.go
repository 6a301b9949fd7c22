package model

import (
	"math"
	"strconv"
	"strings"
)

// A Parameter is one number of the model.
type Parameter struct {
	Name string
	// Init is the nominal value, where fits start and where a Fixed parameter stays.
	Init float64
	// Min and Max bound the parameter. Each is stated by the input, is a physical floor, or is infinite.
	Min, Max float64
	// Customary is the range that other tools impose where the input states none, or the zero value.
	// It never holds a fit, but a note says when a fit lies beyond it.
	Customary [2]float64
	// Strict makes the bounds hold for a signal strength too. Otherwise that has no upper bound, and tests keep it at or above zero.
	Strict     bool
	Fixed      bool
	Constraint Constraint
	// Choices makes the parameter discrete, unless it is nil. It names the values 0, 1, 2 and so on.
	Choices []string
	// Groups names the sets of parameters whose joint impact is of interest.
	Groups []string
}

// Unbounded returns the parameter for an input that does not state its bounds: they become
// its Customary range, and only the floor is kept. The floor may be minus infinity.
func (p Parameter) Unbounded(floor float64) Parameter {
	p.Customary = [2]float64{p.Min, p.Max}
	p.Min, p.Max = floor, math.Inf(1)
	return p
}

// Span returns the part of the bounds that lies within the Customary range, if there is one.
func (p Parameter) Span() (low, high float64) {
	if p.Customary == [2]float64{} {
		return p.Min, p.Max
	}
	return max(p.Min, min(p.Customary[0], p.Init)), min(p.Max, max(p.Customary[1], p.Init))
}

// HeldAt reports whether a fitted value lies on a bound other than a floor at zero.
func (p Parameter) HeldAt(value float64) bool {
	const floor = 1e-9 // some formats keep a factor just above zero
	return !p.Fixed && p.Min < p.Max && (value >= p.Max || value <= p.Min && math.Abs(p.Min) > floor)
}

// A Constraint is an auxiliary measurement of a parameter. The zero value is none.
type Constraint struct {
	Shape ConstraintShape
	// Observed is the measured value; for a Poisson shape, a count that may be fractional.
	Observed float64
	// Sigma is the width of a Gaussian shape. SigmaBelow, unless it is zero, takes its place where the parameter is below Observed.
	Sigma, SigmaBelow float64
	// Tau is the mean count of a Poisson shape where the parameter is 1.
	Tau float64
}

// Width returns that of a Gaussian shape where the parameter lies at an offset from the measurement. At 0 it is the mean of both.
func (c Constraint) Width(offset float64) float64 {
	switch {
	case c.SigmaBelow == 0 || offset > 0:
		return c.Sigma
	case offset < 0:
		return c.SigmaBelow
	}
	return (c.Sigma + c.SigmaBelow) / 2
}

// ConstraintShape is the distribution of an auxiliary measurement of a parameter x.
type ConstraintShape int

const (
	// Unconstrained leaves the parameter to the data.
	Unconstrained ConstraintShape = iota
	// Gaussian is Normal(Observed | x, Sigma).
	Gaussian
	// Poisson is Poisson(Observed | Tau*x).
	Poisson
)

// Normalisation returns a free factor that starts at 1 and stays at or above zero. pyhf stops it at 10.
func Normalisation(name string) Parameter {
	return Parameter{Name: name, Init: 1, Max: 10}.Unbounded(0)
}

// Systematic returns the parameter of a Rate or a Shape: a unit Gaussian with no bounds. HistFactory stops it at 5 sigma.
func Systematic(name string) Parameter {
	return Parameter{Name: name, Min: -5, Max: 5, Constraint: Constraint{Shape: Gaussian, Sigma: 1}}.Unbounded(math.Inf(-1))
}

// Element returns the name of one of a set of per-bin parameters: set[index].
func Element(set string, index int) string {
	return set + "[" + strconv.Itoa(index) + "]"
}

// SplitElement undoes Element. For any other name it returns the name, 0 and false.
func SplitElement(name string) (set string, index int, ok bool) {
	open := strings.LastIndexByte(name, '[')
	if open < 1 || !strings.HasSuffix(name, "]") {
		return name, 0, false
	}
	index, err := strconv.Atoi(name[open+1 : len(name)-1])
	if err != nil || index < 0 {
		return name, 0, false
	}
	return name[:open], index, true
}
