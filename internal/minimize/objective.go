// Package minimize finds bounded minima and roots. It sees an objective, never a model.
//
// An objective is scaled like a negative log-likelihood: a change of 1/2 is one standard deviation.
package minimize

// An Objective is a function to minimise, with a positive-definite approximation M
// of its Hessian that is cheap to invert.
type Objective interface {
	// Evaluate returns the value at x and writes the gradient. Outside the domain it returns +Inf.
	Evaluate(x, gradient []float64) float64
	// Linearise builds M at the point last evaluated, which may be far from the minimum.
	Linearise(far bool)
	// Diagonal writes the diagonal of M.
	Diagonal(dst []float64)
	// Factor prepares Solve for M without the held variables. A positive damping stiffens M,
	// and shortens steps to about 1/(1+damping) of the length over which it can be trusted.
	Factor(held []bool, damping float64)
	// Solve writes inverse(M) v, with zeros for the held variables.
	Solve(dst, v []float64)
}

// A Kinked objective has kinks, which it can round off so that Newton steps find them.
type Kinked interface {
	// Round sets the relative width of the rounding. Zero gives the true objective.
	Round(width float64)
	// NearKink reports whether rounding changed the value last evaluated.
	NearKink() bool
}

// A Costly objective is one whose M is worth keeping for as long as its steps are good.
type Costly interface {
	// Price is the number of evaluations that take as long as building and factoring M, or 0 if that does not matter.
	Price() int
	// Overstates reports whether M may be far too stiff for the point last evaluated, and so make a minimum seem nearer than it is.
	Overstates() bool
}

// A Convex objective can sometimes rule out saddles and other minima.
type Convex interface {
	// IsConvex reports true only if the point last evaluated, should it be stationary, is sure to be the lowest minimum.
	IsConvex() bool
}

// Options tunes one minimisation. The zero value is the careful one.
type Options struct {
	// Tolerance is the estimated distance to the minimum, in value, at which to stop. Zero means 1e-10.
	Tolerance float64
	// Warm starts from the curvature that the last minimisation ended with.
	Warm bool
	// Borrowed starts from the M that the objective has now, which was built elsewhere. Warm is then ignored.
	Borrowed bool
	// Near trusts the start's own curvature, as Warm does the last one. It suits a start from a neighbouring minimum.
	Near bool
	// Quick skips the search for negative curvature. It suits random data, which never put a start on a saddle.
	Quick bool
	// Rival, unless it is zero, is the value to beat. A minimum that is clearly above it is found only roughly.
	Rival float64
	// Smooth leaves kinks rounded, widely enough for differences of the gradient to give the Hessian.
	Smooth bool
}

// toleranceAt returns the Tolerance at a value.
func (o Options) toleranceAt(value float64) float64 {
	const share = 0.15 // of the height above the Rival
	if o.Rival == 0 {
		return o.Tolerance
	}
	return max(o.Tolerance, share*(value-o.Rival))
}

// Status says why a minimisation stopped.
type Status int

// The zero Status is a failure.
const (
	OutOfIterations Status = iota
	BadStart
	Stalled
	Converged
)

func (s Status) String() string {
	return [...]string{
		"it ran out of iterations",
		"the likelihood is zero or undefined at the starting point",
		"no step improves the likelihood, though the gradient is not zero",
		"converged",
	}[s]
}

// A Summary describes one minimisation.
type Summary struct {
	Status Status
	Value  float64
	// Distance is the estimated height above the minimum, g' inverse(H) g / 2.
	Distance                                float64
	Iterations, Evaluations, Linearisations int
}

// Least returns the estimated value at the minimum itself.
func (s Summary) Least() float64 { return s.Value - max(s.Distance, 0) }
