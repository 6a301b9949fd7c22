package likelihood

import "math"

// A binnedObjective is half the deviance of a data set under a Binned likelihood.
type binnedObjective struct {
	*Yields
	fisher
	counts, aux []float64
	slopes      []float64 // by bin: the derivative by its total
	evenParts   []float64 // by parameter
	folds       []Fold
}

// NewObjective implements Likelihood.
func (b *Binned) NewObjective() Objective {
	return &binnedObjective{
		Yields: b.NewYields(), fisher: newFisher(&b.layout, b.fisherBins()),
		slopes: make([]float64, b.bins), evenParts: make([]float64, len(b.model.Parameters)),
	}
}

func (o *binnedObjective) SetData(data Data) {
	o.counts, o.aux = data[:o.bins], data[o.bins:]
}

func (o *binnedObjective) Round(width float64) { o.rounding = width }

func (o *binnedObjective) NearCorner() bool { return o.rounded }

func (o *binnedObjective) Evaluate(x, gradient []float64) float64 {
	o.Predict(x)
	sum := o.constraints.evaluate(x, o.aux, gradient)
	for bin, n := range o.counts {
		var value, slope float64
		if n >= faint {
			value, slope = poissonTerm(n, o.total[bin])
		} else if n >= 0 {
			value, slope, _ = o.faintTerm(n, o.total[bin])
		}
		sum, o.slopes[bin] = sum+value, slope
	}
	if !(sum < math.Inf(1)) {
		return math.Inf(1)
	}
	o.pullBack(gradient, o.slopes)
	return sum
}

// A count below faint is padding, or the far tail of Asimov data. The pole of its
// logarithm would be a wall with next to no weight, so it is treated much as no count at all.
const faint = 1e-4

// faintTerm is the term of such a count and its two derivatives. It is flat where the total is below
// the count, which for no events gives max(total, 0). That corner is rounded only below 0.
func (o *binnedObjective) faintTerm(n, total float64) (value, slope, curvature float64) {
	if n > o.rounding {
		if total <= n {
			return 0, 0, 0
		}
		value, slope = poissonTerm(n, total)
		return value, slope, n / (total * total)
	}
	o.rounded = o.rounded || n > 0 || total < 0
	if total >= 0 {
		return total, 1, 0
	}
	value, slope, curvature = floor(total+o.rounding, o.rounding)
	return value - o.rounding, slope, curvature
}

func (o *binnedObjective) Constant() (sum float64) {
	for _, n := range o.counts {
		sum += poissonConstant(n)
	}
	for i, p := range o.model.Parameters {
		sum += constraintConstant(p, o.aux[i])
	}
	return sum
}

// Linearise sets the three parts of M = D + J'WJ. Near the minimum, D also has the
// interpolations' own second derivatives, which are large for one-sided systematics.
func (o *binnedObjective) Linearise(far bool) {
	o.differentiate(&o.jacobian)
	for bin, n := range o.counts {
		switch total := o.total[bin]; {
		case n >= faint:
			o.weights[bin] = poissonCurvature(n, total, far)
		case n >= 0:
			_, _, corner := o.faintTerm(n, total)
			// Far below the floor a bin is flat, and must not hold back the parameters that it shares.
			depth := larger(-total, 1)
			o.weights[bin] = poissonCurvature(0, total, far)/(depth*depth) + corner
		default:
			o.weights[bin] = negligible
		}
	}
	o.lineariseCorners()
	o.constraints.curvature(o.stiffness, o.x, o.aux, far)
	copy(o.diagonal, o.stiffness)
	if !far {
		o.shapes.addBending(o.diagonal)
		o.rates.addBending(o.diagonal)
		o.logRates.addBending(o.diagonal)
	}
	o.complete(o.x)
}
