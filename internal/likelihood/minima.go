package likelihood

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/formula"
)

// A Rival is a place where a second, lower minimum may lie. A systematic whose two variations go the same way
// can explain the data with either sign, and a large rate uncertainty can take over an excess from the others.
type Rival struct {
	Parameter int
	Value     float64
	// Beyond is set if that minimum lies on the far side of a Kink.
	Beyond bool
	Kink   float64
	gain   float64
}

// A steepRate is a Rate so large that its exponential matters. Its logarithm is about odd t + even g(t).
type steepRate struct {
	sample    int
	odd, even float64
	// curvature is about the factor's largest second derivative within two sigma.
	curvature float64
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

// turning lists those of a formula's parameters in which it both rises and falls near x, as it also does across a pole.
func turning(f *formula.Formula, x []float64, parameters []int) (found []int) {
	arguments, slopes := gather(nil, x, parameters), make([]float64, len(parameters))
	for k, p := range parameters {
		var rises, falls bool
		last := math.NaN()
		for _, move := range [...]float64{-4, -2, -0.9, -0.3, 0.3, 0.9, 2, 4} {
			arguments[k] = x[p] + move
			if value := f.Eval(arguments, slopes); !math.IsNaN(value) {
				rises, falls = rises || slopes[k] > 0 || value > last, falls || slopes[k] < 0 || value < last
				last = value
			}
		}
		arguments[k] = x[p]
		if rises && falls {
			found = append(found, p)
		}
	}
	return found
}

// appendRivals freezes the residuals, so that the objective splits into one function per parameter:
//
//	phi(t) = (t - aux)^2 / (2 sigma^2) + sum over bins of (1 - n/nu) nu(t).
//
// As the Poisson terms are convex, that underestimates the objective. If each parameter is at the lowest
// point of its own phi, and their effects add, the minimum is global. Any other gives a Rival.
// So does the opposite sign of a parameter, if phi is no more than slack higher there.
func (y *templateState) appendRivals(rivals []Rival, precisions, aux []float64, slack float64) []Rival {
	even, kinks := y.evenParts, y.kinkParts
	clear(even)
	clear(kinks)
	y.crossings = y.crossings[:0]
	for _, l := range []*linearState{&y.shapes, &y.logRates} {
		for k, p := range l.parameters {
			if l.widths[k] > 0 {
				even[p] += l.sums[2*k+1]
			} else {
				kinks[p] += min(l.sums[2*k+1], 0)
			}
		}
	}
	y.rates.addEvenParts(even, y.byNorm)
	y.addFormulaKinks(kinks, precisions)

	for p, precision := range precisions {
		concavity := concavityOf(even[p])
		for _, r := range y.steepRates[p] {
			concavity += larger(-y.byNorm[r.sample], 0) * r.curvature
		}
		if kink := kinks[p]; kink < 0 && precision > 0 {
			y.noteCrossing(p, 0, precision, aux[p], kink+min(even[p], 0))
			if y.initial[p] != 0 {
				y.noteCrossing(p, y.initial[p], precision, aux[p], kink)
			}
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
	return y.appendAcrossKinks(rivals, slack)
}

// isAdditive reports whether each sample has only Shapes, or only one Factor or BinFactor to a bin.
func (t *templates) isAdditive() bool {
	if len(t.formulas)+len(t.families)+len(t.densities)+len(t.morphs)+len(t.binErrors)+len(t.rates.parameters)+len(t.logRates.parameters) > 0 {
		return false
	}
	for _, m := range t.index().modifiersOf {
		kinds := len(m.factors) + min(len(m.shapes), 1) + min(len(m.binFactors), 1)
		if kinds > 1 || len(slices.CompactFunc(slices.Clone(m.binFactors), func(a, b use) bool { return a.target == b.target })) < len(m.binFactors) {
			return false
		}
	}
	return true
}

func (y *templateState) addLeastCurvature(dst []float64) bool {
	if !y.additive() {
		return false
	}
	for k, p := range y.shapes.parameters {
		switch even, width := y.shapes.sums[2*k+1], y.shapes.widths[k]; {
		case width == parabolic:
			dst[p] += 2 * min(even, 0)
		case width > 0:
			dst[p] -= concavityOf(even) / width
		case even < 0:
			dst[p] = math.Inf(-1)
		case y.rounding > 0:
			dst[p] -= concavityOf(even) / y.rounding
		}
	}
	return true
}

// concavityOf returns the most by which even times g(t) curves downwards. The second derivative of g runs from -5/4 to 15/4.
func concavityOf(even float64) float64 { return larger(-even*15/4, even*5/4) }

// addFormulaKinks adds the coefficient of |t| that each formula gives phi around a parameter's nominal value, if that is negative.
func (y *templateState) addFormulaKinks(kinks, precisions []float64) {
	const near = 0.1 // in standard deviations
	for _, f := range y.formulas {
		y.arguments = gather(y.arguments, y.x, f.parameters)
		weight := y.byNorm[f.sample] / nonzero(f.formula.Eval(y.arguments, nil))
		for k, p := range f.parameters {
			step := near / math.Sqrt(precisions[p])
			at := func(move float64) float64 {
				y.arguments[k] = y.initial[p] + move
				return f.formula.Eval(y.arguments, nil)
			}
			if kink := weight * (at(step) + at(-step) - 2*at(0)) / (2 * step); kink < 0 {
				kinks[p] += kink
			}
			y.arguments[k] = y.x[p]
		}
	}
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
	g, slope, _ := smoothAbs(y.x[p], 1)
	there, _, _ := smoothAbs(value, 1)
	move := value - y.x[p]
	gain := -precision*move*move/2 - y.evenParts[p]*(there-g-slope*move)
	for _, r := range y.steepRates[p] {
		change := r.odd*move + r.even*(there-g)
		gain -= y.byNorm[r.sample] * (math.Exp(change) - 1 - change)
	}
	return Rival{Parameter: p, Value: value, gain: gain}
}
