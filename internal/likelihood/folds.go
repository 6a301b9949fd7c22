package likelihood

import (
	"cmp"
	"math"
	"slices"
)

// A Fold is a place where a lower minimum may lie. A systematic whose two variations go the same way
// can explain the data with either sign, and a large rate uncertainty can take over an excess from the others.
type Fold struct {
	Parameter int
	Value     float64
	gain      float64
}

// A Folded Objective can say where else to look, from a minimum that it has just evaluated.
type Folded interface {
	// Folds returns the most promising first. They are valid until the next call.
	Folds() []Fold
}

// A steepRate is a Rate so large that its exponential matters. Its logarithm is about odd t + even g(t).
type steepRate struct {
	sample    int
	odd, even float64
	// bending is about the factor's largest second derivative within two sigma.
	bending float64
}

// logParts returns the odd and even parts of a Rate's logarithm, with extreme ones tamed.
func logParts(logUp, logDown float64) (odd, even float64) {
	logUp, logDown = min(max(logUp, -4), 4), min(max(logDown, -4), 4)
	return (logUp - logDown) / 2, (logUp + logDown) / 2
}

func (b *Binned) noteSteepRate(parameter int32, sample int, logUp, logDown float64) {
	if rise := min(larger(logUp, logDown), 4); rise > 0.2 {
		odd, even := logParts(logUp, logDown)
		b.steepRates[parameter] = append(b.steepRates[parameter], steepRate{sample, odd, even, rise * rise * math.Exp(2*rise)})
	}
}

// Folds freezes the residuals, so that the objective splits into one function per parameter:
//
//	phi(t) = (t - aux)^2 / (2 sigma^2) + sum over bins of (1 - n/nu) nu(t).
//
// As the Poisson terms are convex, that underestimates the objective. If each parameter is at the lowest
// point of its own phi, and their effects add, the minimum is global. Any other gives a Fold.
func (o *binnedObjective) Folds() []Fold {
	even := o.evenParts
	clear(even)
	o.folds = o.folds[:0]
	for _, l := range []*linearState{&o.shapes, &o.logRates} {
		for k, p := range l.parameters {
			if l.widths[k] > 0 {
				even[p] += l.sums[2*k+1]
			} else {
				o.foldCorner(int(p), l.sums[2*k+1])
			}
		}
	}
	o.rates.addEvenParts(even, o.byNorm)

	for p, precision := range o.constraints.precision {
		// The second derivative of g runs from -5/4 to 15/4.
		concavity := larger(-even[p]*15/4, even[p]*5/4)
		for _, r := range o.steepRates[p] {
			concavity += larger(-o.byNorm[r.sample], 0) * r.bending
		}
		if precision > 0 && concavity > precision {
			if fold := o.findFold(p); fold.gain > 0 {
				o.folds = append(o.folds, fold)
			}
		}
	}
	slices.SortStableFunc(o.folds, func(a, b Fold) int { return cmp.Compare(b.gain, a.gain) })
	return o.folds
}

// foldCorner adds the Fold across the corner of a piecewise interpolation, where phi has the term even |t|.
func (o *binnedObjective) foldCorner(p int, even float64) {
	at, precision := o.x[p], o.constraints.precision[p]
	if across := -2*even/precision - math.Abs(at); precision > 0 && across > math.Abs(at) {
		o.folds = append(o.folds, Fold{p, math.Copysign(min(across, 2), -at), precision * (across*across - at*at) / 2})
	}
}

// findFold walks outwards from a stationary point of phi, both ways, to the first place that is clearly lower, or else the lowest.
func (o *binnedObjective) findFold(p int) Fold {
	at := o.x[p]
	g, slope, _ := bend(at, 1)
	best := Fold{gain: math.Inf(-1)}
	for _, step := range [...]float64{-0.25, 0.25} {
		for move := 2 * step; math.Abs(move) <= 2.5; move += step {
			there, _, _ := bend(at+move, 1)
			gain := -o.constraints.precision[p]*move*move/2 - o.evenParts[p]*(there-g-slope*move)
			for _, r := range o.steepRates[p] {
				change := r.odd*move + r.even*(there-g)
				gain -= o.byNorm[r.sample] * (math.Exp(change) - 1 - change)
			}
			if gain > best.gain {
				best = Fold{p, at + move, gain}
			}
			if gain > 0.3 {
				break
			}
		}
	}
	return best
}
