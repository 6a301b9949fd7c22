package likelihood

import (
	"cmp"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/model"
)

// An Objective is half the deviance of a data set: the negative log-likelihood, less that of a model
// which predicts every measurement exactly. It implements minimize.Objective and minimize.Kinked.
type Objective struct {
	*Likelihood
	// Threads is the most goroutines that one large call may use; 0 means 1. Results do not depend on it.
	Threads int
	// The Fisher matrix is large, and is made when it is first needed. The one in use is its own, or else a view of a Curvature.
	*fisher
	own, view *fisher
	pins      pins

	parts    []part
	x, aux   []float64
	scratch  []float64 // room for IsConvex and Overstates
	rounding float64
	rounded  bool
	rivals   []Rival
}

// A part is a term at work.
type part struct {
	*placedTerm
	state
	x, aux, own []float64 // by the term's own parameters: their values, their auxiliary measurements, and room for derivatives
}

// NewObjective returns an Objective with no data yet.
func (l *Likelihood) NewObjective() *Objective {
	o := &Objective{Likelihood: l, x: make([]float64, len(l.Parameters))}
	for i := range l.terms {
		t := &l.terms[i]
		n := len(t.parameters)
		o.parts = append(o.parts, part{t, t.newState(), make([]float64, n), nil, make([]float64, n)})
		if s, ok := o.parts[i].state.(interface{ useThreads(*int) }); ok {
			s.useThreads(&o.Threads)
		}
	}
	return o
}

// SetData chooses the data set.
func (o *Objective) SetData(data Data) {
	o.aux = data.Auxiliary()
	for i := range o.parts {
		var part []float64
		if 1+i < len(data) {
			part = data[1+i]
		}
		o.parts[i].setData(part)
		if _, isEvents := o.parts[i].state.(*eventState); isEvents {
			templatesOf(o.parts[0].state).besideEvents = part != nil
		}
	}
}

// Round implements minimize.Kinked.
func (o *Objective) Round(width float64) { o.rounding = width }

// NearKink implements minimize.Kinked.
func (o *Objective) NearKink() bool { return o.rounded }

// Evaluate implements minimize.Objective.
func (o *Objective) Evaluate(x, gradient []float64) float64 {
	copy(o.x, x)
	o.rounded = false
	sum := o.constraints.evaluate(x, o.aux, gradient) + o.ChoiceCost(x)
	sum += o.offset.evaluate(x, gradient)
	for i := range o.parts {
		t := &o.parts[i]
		clear(t.own)
		value, rounded := t.evaluate(gather(t.x, x, t.parameters), t.own, o.rounding)
		t.addTo(gradient, t.own)
		sum += value
		o.rounded = o.rounded || rounded
	}
	if !(sum < math.Inf(1)) {
		return math.Inf(1)
	}
	return sum
}

// Constant returns what must be added to the Objective for the whole negative log-likelihood.
func (o *Objective) Constant() (sum float64) {
	for _, t := range o.parts {
		sum += t.constant()
	}
	for _, c := range o.choiceCosts {
		sum += c.least
	}
	for i, p := range o.Parameters {
		sum += constraintConstant(p, o.aux[i])
	}
	return sum
}

// Linearise sets the three parts of M = D + J'WJ. Near the minimum, D also has the
// interpolations' own second derivatives, which are large for one-sided systematics.
func (o *Objective) Linearise(far bool) {
	o.differentiate(far)
	o.complete(o.x)
}

func (o *Objective) differentiate(far bool) {
	if o.own == nil {
		o.own = newFisher(&o.Likelihood.layout, o.rows, o.Likelihood.mixed)
	} else {
		clear(o.own.byGlobal)
	}
	o.fisher = o.own
	o.base = o.base[:0]
	o.constraints.curvature(o.stiffness, o.x, o.aux, far)
	copy(o.diagonal, o.stiffness)
	clear(o.byLocal)
	o.fisher.mixed.reset()
	o.far = far
	if o.price > 0 {
		o.scales = o.appendScales(o.scales[:0])
	}
	for row := range o.weights {
		o.weights[row] = negligible // unless it is put to use
	}
	for i := range o.parts {
		t := &o.parts[i]
		clear(t.own)
		o.fisher.mixed.numberAs(t.parameters)
		t.linearise(jacobian{o.fisher, t.slots, t.firstRow}, o.weights[t.firstRow:][:t.rows()], t.own, far)
		t.addTo(o.diagonal, t.own)
	}
}

// Rivals returns the places where another minimum may lie that is lower than the one just evaluated, or no more
// than slack higher. The most promising come first. They are valid until the next call.
func (o *Objective) Rivals(slack float64) []Rival {
	o.rivals = o.rivals[:0]
	for i := range o.parts {
		t, known := &o.parts[i], len(o.rivals)
		t.aux = gather(t.aux, o.aux, t.parameters)
		o.rivals = t.appendRivals(o.rivals, gather(t.own, o.constraints.precision, t.parameters), t.aux, slack)
		for k := known; k < len(o.rivals); k++ {
			o.rivals[k].Parameter = t.parameters[o.rivals[k].Parameter]
		}
	}
	slices.SortStableFunc(o.rivals, func(a, b Rival) int { return cmp.Compare(b.gain, a.gain) })
	return o.rivals
}

// IsConvex implements minimize.Convex by the duality bound of appendRivals: the means are sums of functions of one parameter each,
// and each parameter's own function phi is convex.
func (o *Objective) IsConvex() bool {
	for i := range o.parts {
		t := &o.parts[i]
		clear(t.own)
		if !t.addLeastCurvature(t.own) {
			return false
		}
	}
	o.scratch = append(o.scratch[:0], o.constraints.precision...)
	for i := range o.parts {
		o.parts[i].addTo(o.scratch, o.parts[i].own)
	}
	for p, curvature := range o.scratch {
		if !(curvature >= 0) && !o.Parameters[p].Fixed {
			return false
		}
	}
	return true
}

// EmptyBin is the expected count up to which a bin is mere padding.
const EmptyBin = 1e-8

// Pearson returns the sum of squared residuals over their variances, auxiliary measurements included, at the point last evaluated.
func (o *Objective) Pearson() (sum float64) {
	for _, t := range o.parts {
		sum += t.pearson()
	}
	for i, p := range o.Parameters {
		switch c := p.Constraint; {
		case p.Fixed:
		case c.Shape == model.Gaussian:
			sigma := c.Width(o.x[i] - o.aux[i])
			sum += squaredPull(o.aux[i]-o.x[i], sigma*sigma)
		case c.Shape == model.Poisson:
			sum += squaredPull(o.aux[i]-c.Tau*o.x[i], c.Tau*o.x[i])
		}
	}
	return sum
}

func squaredPull(residual, variance float64) float64 {
	if variance <= EmptyBin || math.IsNaN(residual) {
		return 0
	}
	return residual * residual / variance
}

// Means appends the expected count of each bin and then of each node at x, before the floor at zero.
func (o *Objective) Means(dst, x []float64) []float64 {
	for i := range o.parts {
		t := &o.parts[i]
		dst = append(dst, t.predict(gather(t.x, x, t.parameters))...)
	}
	return dst
}

// Yields appends the expected counts at x by channel, sample and bin. Those of a bin add up to its mean.
func (o *Objective) Yields(dst, x []float64) []float64 {
	for i := range o.parts {
		t := &o.parts[i]
		t.predict(gather(t.x, x, t.parameters))
		dst = t.appendYields(dst)
	}
	return dst
}
