package likelihood

import "math"

// A binnedObjective is half the deviance of a data set under a Binned likelihood.
type binnedObjective struct {
	*Yields
	fisher
	counts, aux []float64
	slopes      []float64 // by bin: the derivative by its total
}

// NewObjective implements Likelihood.
func (b *Binned) NewObjective() Objective {
	return &binnedObjective{Yields: b.NewYields(), fisher: newFisher(&b.layout, b.bins), slopes: make([]float64, b.bins)}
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
		if n > 0 {
			value, slope = poissonTerm(n, o.total[bin])
		} else if n == 0 {
			value, slope, _ = o.emptyTerm(bin)
			o.rounded = o.rounded || o.total[bin] < 0
		}
		sum, o.slopes[bin] = sum+value, slope
	}
	if !(sum < math.Inf(1)) {
		return math.Inf(1)
	}
	o.pullBack(gradient, o.slopes)
	return sum
}

// emptyTerm is the term max(total, 0) of a bin with no events, rounded only below 0, and its two derivatives.
func (o *binnedObjective) emptyTerm(bin int) (value, slope, curvature float64) {
	if o.total[bin] >= 0 {
		return o.total[bin], 1, 0
	}
	width := o.rounding * o.cornerScale[bin]
	value, slope, curvature = floor(o.total[bin]+width, width)
	return value - width, slope, curvature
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
		weight := negligible
		if total := o.total[bin]; n >= 0 {
			weight = poissonCurvature(n, total, far)
			if n == 0 {
				_, _, corner := o.emptyTerm(bin)
				weight += corner
			}
		}
		o.weights[bin] = weight
	}
	o.constraints.curvature(o.stiffness, o.x, o.aux, far)
	copy(o.diagonal, o.stiffness)
	if !far {
		o.shapes.addBending(o.diagonal)
		o.rates.addBending(o.diagonal)
		o.logRates.addBending(o.diagonal)
	}
	o.complete(o.x)
}
