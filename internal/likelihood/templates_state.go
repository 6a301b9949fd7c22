package likelihood

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// A templateState is the state of a templates term.
type templateState struct {
	*templates
	// counts has the data up to the first node. besideEvents says that observed events take the place of those on the nodes.
	data, counts     []float64
	besideEvents     bool
	rates            rateState
	logRates, shapes linearState
	familyState
	shapers []*shaper
	// fitting says that the last point was evaluated, and not just predicted. undefined says that a density has no value there.
	fitting, undefined bool

	x             []float64 // the point, with no multiplier at 0
	norm          []float64 // by sample: the product of its factors and rates
	exponent      []float64 // by sample
	formulaSlopes [][]float64
	movedSlopes   []float64 // room for those of one formula
	arguments     []float64
	shape         []float64     // by cell: the morphed yield
	stretch       []float64     // by cell: its derivative by the shift
	scale         []float64     // by cell: norm times the bin factors
	yield         []float64     // by cell: scale times shape
	response      []float64     // by cell: room for the derivatives that the Jacobian spreads
	responses     *kernel.Tiles // the same by sample and bin, once a Jacobian is needed
	shares        []float64     // by cell: the derivative of the logarithm of its sample's sum by its shift, if that is renormalised
	bend          []float64     // by cell: the second derivative by the shift over the first, once a Hessian is needed
	errorSizes    []float64     // by binError
	total         []float64     // by bin, before the floor
	nodeLogs      []float64     // room for one by node

	// near is where the shapes are moved from, or nil. Most predictions move only a few parameters from their initial values.
	near, atInitial *anchor

	rounding float64
	rounded  bool // a finer rounding would change the last prediction
	kinks    []kink
	lent     []int // by section: the spare rows in use

	// Derivatives of the term: by a bin's total, a sample's log-normalisation, a cell's shift, and the logarithm of a multiplier.
	slopes, byNorm, byShift, byLog []float64
	crossings                      []crossing
	evenParts, kinkParts           []float64 // by parameter
}

func (t *templates) newState() state {
	byParameter := func() []float64 { return make([]float64, len(t.parameters)) }
	bySample := func() []float64 { return make([]float64, kernel.Padded(len(t.samples))) }
	byCell := func() []float64 { return make([]float64, len(t.nominal)) }
	y := &templateState{
		templates: t, rates: t.rates.newState(), logRates: t.logRates.newState(), shapes: t.shapes.newState(),
		x: byParameter(), byLog: byParameter(), evenParts: byParameter(), kinkParts: byParameter(),
		norm: bySample(), exponent: bySample(), byNorm: bySample(),
		shape: byCell(), stretch: byCell(), scale: byCell(), yield: byCell(), byShift: byCell(), response: byCell(),
		errorSizes: make([]float64, len(t.binErrors)), total: make([]float64, t.binCount), slopes: make([]float64, t.binCount),
	}
	y.monomialValues, y.byMonomial = make([]float64, len(t.monomials)), make([]float64, len(t.monomials))
	floats.AddConst(1, y.stretch)
	y.shapes.cut(len(y.shape))
	for _, f := range t.formulas {
		y.formulaSlopes = append(y.formulaSlopes, make([]float64, len(f.parameters)))
	}
	for i := range t.densities {
		y.shapers = append(y.shapers, t.densities[i].newShaper())
	}
	return y
}

func (y *templateState) useThreads(threads *int) { y.shapes.threads = threads }

func (y *templateState) setData(data []float64) { y.data, y.counts = data, data[:y.firstNode] }

func (y *templateState) evaluate(x, gradient []float64, rounding float64) (sum float64, rounded bool) {
	y.rounding, y.near, y.fitting = rounding, nil, true
	if y.addUp(x); y.undefined {
		return math.Inf(1), false
	}
	for bin, n := range y.counts {
		var value, slope float64
		if n >= faint {
			value, slope = poissonTerm(n, y.total[bin])
		} else if n >= 0 {
			value, slope, _ = y.faintTerm(n, y.total[bin])
		}
		sum += value
		y.slopes[bin] = slope
	}
	if sum += y.evaluateNodes(); sum < math.Inf(1) {
		y.pullBack(gradient, y.slopes)
	}
	for _, s := range y.shapers {
		sum += s.addPenalty(gradient)
	}
	return sum, y.rounded
}

// A count below faint is padding, or the far tail of Asimov data. The pole of its
// logarithm would be a wall with next to no weight, so it is treated much as no count at all.
const faint = 1e-4

// faintTerm is the term of such a count and its two derivatives. It is flat where the total is below
// the count, which for no events gives max(total, 0). That kink is rounded only below 0.
func (y *templateState) faintTerm(n, total float64) (value, slope, curvature float64) {
	if n > y.rounding {
		if total <= n {
			return 0, 0, 0
		}
		value, slope = poissonTerm(n, total)
		return value, slope, n / (total * total)
	}
	y.rounded = y.rounded || n > 0 || total < 0
	if total >= 0 {
		return total, 1, 0
	}
	value, slope, curvature = floor(total+y.rounding, y.rounding)
	return value - y.rounding, slope, curvature
}

func (y *templateState) constant() (sum float64) {
	for _, n := range y.counts {
		sum += poissonConstant(n)
	}
	return sum
}

func (y *templateState) pearson() (sum float64) {
	for bin, n := range y.counts {
		sum += squaredPull(n-y.total[bin], y.total[bin])
	}
	return sum
}

func (y *templateState) linearise(j jacobian, weights, diagonal []float64, far bool) {
	y.differentiate(j)
	y.weigh(weights, far)
	y.lineariseNodes(weights, far)
	y.weighSunk(weights)
	y.lineariseKinks(j, weights)
	if !far {
		y.addOwnCurvature(j, diagonal)
	}
}

// addOwnCurvature adds those second derivatives of the yields that matter in a fit.
func (y *templateState) addOwnCurvature(j jacobian, diagonal []float64) {
	y.shapes.addCurvature(diagonal)
	y.rates.addCurvature(diagonal)
	y.logRates.addCurvature(diagonal)
	y.addFormulaCurvature(diagonal)
	y.addFamilyCurvature(j.mixed, diagonal)
}

// weigh writes the bins' entries of W.
func (y *templateState) weigh(weights []float64, far bool) {
	for bin, n := range y.counts {
		switch total := y.total[bin]; {
		case n >= faint:
			weights[bin] = poissonCurvature(n, total, far)
		case n >= 0:
			_, _, atKink := y.faintTerm(n, total)
			// Far below the floor a bin is flat, and must not hold back the parameters that it shares.
			depth := larger(-total, 1)
			weights[bin] = poissonCurvature(0, total, far)/(depth*depth) + atKink
		}
	}
}

// appendScales adds the weight of each bin. For each sample whose modifiers multiply each other, it adds about what a large rate
// uncertainty of that sample would have on the diagonal.
func (y *templateState) appendScales(dst []float64) []float64 {
	const largeRate = 0.2
	first := len(dst)
	dst = append(dst, make([]float64, y.binCount)...)
	y.weigh(dst[first:], false)
	for k, s := range y.samples {
		if y.index().modifiersOf[k].count() < 2 {
			continue
		}
		sum := 0.0
		for i, yield := range y.yield[s.cell:][:s.length] {
			sum += yield * yield * dst[first+s.bin+i]
		}
		dst = append(dst, 1+largeRate*largeRate*sum)
	}
	return dst
}

// addFormulaCurvature adds the formulas' own second derivatives, from differences. Where a yield
// is least in a parameter, as with interference, they are all the curvature that there is.
func (y *templateState) addFormulaCurvature(diagonal []float64) {
	const share, leastStep = 1e-5, 1e-9
	for k, f := range y.formulas {
		y.arguments = gather(y.arguments, y.x, f.parameters)
		y.movedSlopes = append(y.movedSlopes[:0], y.arguments...)
		value, _ := f.formula.Rounded(y.arguments, nil, y.rounding)
		value = nonzero(value)
		for i, p := range f.parameters {
			step := share*math.Abs(y.x[p]) + leastStep
			y.arguments[i] += step
			f.formula.Rounded(y.arguments, y.movedSlopes, y.rounding)
			y.arguments[i] = y.x[p]
			slope := y.formulaSlopes[k][i] * value
			// A slope that changes by much of itself is at an edge, unless it is all but zero.
			if change := y.movedSlopes[i] - slope; math.Abs(change) < max(math.Abs(slope)/10, 1) {
				diagonal[p] += y.byNorm[f.sample] / value * change / step
			}
		}
	}
}
