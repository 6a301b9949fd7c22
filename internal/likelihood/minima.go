package likelihood

import "math"

// A Rival is a place where a second, lower minimum may lie. A systematic whose two variations go the same way
// can explain the data with either sign, and a large rate uncertainty can take over an excess from the others.
type Rival struct {
	Parameter int
	Value     float64
	gain      float64
}

// A steepRate is a Rate so large that its exponential matters. Its logarithm is about odd t + even g(t).
type steepRate struct {
	sample    int
	odd, even float64
	// bending is about the factor's largest second derivative within two sigma.
	bending float64
}

// steepestLog caps the logarithm of a Rate where it only guides the search.
const steepestLog = 4

// logParts returns the odd and even parts of a Rate's logarithm, with extreme ones tamed.
func logParts(logUp, logDown float64) (odd, even float64) {
	logUp, logDown = min(max(logUp, -steepestLog), steepestLog), min(max(logDown, -steepestLog), steepestLog)
	return (logUp - logDown) / 2, (logUp + logDown) / 2
}

func (t *templates) noteSteepRate(parameter int32, sample int, logUp, logDown float64) {
	const leastSteep = 0.2 // a smaller rate is as good as linear within two sigma
	if rise := min(larger(logUp, logDown), steepestLog); rise > leastSteep {
		odd, even := logParts(logUp, logDown)
		t.steepRates[parameter] = append(t.steepRates[parameter], steepRate{sample, odd, even, rise * rise * math.Exp(2*rise)})
	}
}

// folded lists the parameters in which some formula both rises and falls near x, or has an edge: its steep side can hold a minimum of its own.
func (t *templates) folded(x []float64) (parameters []int) {
	for _, d := range t.domains {
		parameters = append(parameters, d.used...)
	}
	for _, f := range t.formulas {
		arguments, slopes := f.arguments(nil, x), make([]float64, len(f.parameters))
		for k, p := range f.parameters {
			var rises, falls bool
			for _, move := range [...]float64{-4, -2, -0.9, -0.3, 0.3, 0.9, 2, 4} {
				arguments[k] = x[p] + move
				if value := f.formula.Eval(arguments, slopes); !math.IsNaN(value) {
					rises, falls = rises || slopes[k] > 0, falls || slopes[k] < 0
				}
			}
			arguments[k] = x[p]
			if rises && falls {
				parameters = append(parameters, p)
			}
		}
	}
	return parameters
}

// appendRivals freezes the residuals, so that the objective splits into one function per parameter:
//
//	phi(t) = (t - aux)^2 / (2 sigma^2) + sum over bins of (1 - n/nu) nu(t).
//
// As the Poisson terms are convex, that underestimates the objective. If each parameter is at the lowest
// point of its own phi, and their effects add, the minimum is global. Any other gives a Rival.
// So does the opposite sign of a parameter, if phi is no more than slack higher there.
func (y *templateState) appendRivals(rivals []Rival, precisions []float64, slack float64) []Rival {
	even := y.evenParts
	clear(even)
	for _, l := range []*linearState{&y.shapes, &y.logRates} {
		for k, p := range l.parameters {
			if l.widths[k] > 0 {
				even[p] += l.sums[2*k+1]
			} else {
				rivals = appendAcrossKink(rivals, int(p), y.x[p], precisions[p], l.sums[2*k+1], slack)
			}
		}
	}
	y.rates.addEvenParts(even, y.byNorm)

	for p, precision := range precisions {
		// The second derivative of g runs from -5/4 to 15/4.
		concavity := larger(-even[p]*15/4, even[p]*5/4)
		for _, r := range y.steepRates[p] {
			concavity += larger(-y.byNorm[r.sample], 0) * r.bending
		}
		if precision == 0 || concavity <= precision {
			continue
		}
		rival := y.findRival(p, precision)
		if rival.gain <= 0 {
			rival = y.rivalAt(p, precision, -y.x[p])
		}
		if rival.gain > -slack {
			rivals = append(rivals, rival)
		}
	}
	return rivals
}

// appendAcrossKink adds the Rival across the kink of a piecewise interpolation, where phi has the term even |t|.
func appendAcrossKink(rivals []Rival, p int, at, precision, even, slack float64) []Rival {
	const farthest = 2
	across := -2*even/precision - math.Abs(at)
	gain := precision * (across*across - at*at) / 2
	if precision == 0 || across <= 0 || gain <= -slack {
		return rivals
	}
	return append(rivals, Rival{p, math.Copysign(min(across, farthest), -at), gain})
}

// findRival walks outwards from a stationary point of phi, both ways, to the first place that is clearly lower, or else the lowest.
func (y *templateState) findRival(p int, precision float64) Rival {
	const stride, farthest, clearlyLower = 0.25, 2.5, 0.3
	best := Rival{gain: math.Inf(-1)}
	for _, step := range [...]float64{-stride, stride} {
		for move := 2 * step; math.Abs(move) <= farthest; move += step {
			rival := y.rivalAt(p, precision, y.x[p]+move)
			if rival.gain > best.gain {
				best = rival
			}
			if rival.gain > clearlyLower {
				break
			}
		}
	}
	return best
}

// rivalAt returns how much lower phi is at a value than at its stationary point.
func (y *templateState) rivalAt(p int, precision, value float64) Rival {
	g, slope, _ := bend(y.x[p], 1)
	there, _, _ := bend(value, 1)
	move := value - y.x[p]
	gain := -precision*move*move/2 - y.evenParts[p]*(there-g-slope*move)
	for _, r := range y.steepRates[p] {
		change := r.odd*move + r.even*(there-g)
		gain -= y.byNorm[r.sample] * (math.Exp(change) - 1 - change)
	}
	return Rival{p, value, gain}
}
