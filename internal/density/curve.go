package density

import (
	"fmt"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/internal/kernel"
)

// A curve is the shape of a family.
type curve struct {
	*node
	density, primitive *formula.Tracer
	// inputs holds x, then the arguments, and the ends of the range for a named family. moving says which arguments are differentiated.
	inputs []float64
	moving []bool
	// domain has, for each argument, the faults of being no more than zero and of being zero.
	domain [][2]error
	growth []float64
	search featureSearch

	// The primitive is taken at the edges, and on both sides of the centre.
	edges, left []float64
	tails       frame
}

func newCurve(n *node) *curve {
	c := &curve{node: n, density: n.family.density.NewTracer(), inputs: make([]float64, 1+n.arguments)}
	if n.family.names != nil {
		c.inputs = append(c.inputs, n.low, n.high)
	}
	if n.family.primitive != nil {
		c.primitive = n.family.primitive.NewTracer()
	}
	c.moving = make([]bool, len(c.inputs)-1)
	for _, name := range n.family.names {
		c.domain = append(c.domain, [2]error{fmt.Errorf("its %s is not above zero", name), fmt.Errorf("its %s is zero", name)})
	}
	return c
}

func (c *curve) prepare() bool {
	arguments := c.inputs[1:]
	copy(arguments, c.run.Values)
	for _, k := range c.family.positive {
		if arguments[k] <= 0 {
			return c.fail(c.domain[k][0])
		}
	}
	for _, k := range c.family.nonZero {
		if arguments[k] == 0 {
			return c.fail(c.domain[k][1])
		}
	}
	clear(c.moving)
	for _, k := range c.active {
		for _, u := range c.entries[k] {
			c.moving[u.argument] = true
		}
	}
	c.density.Set(arguments, c.moving)
	if c.primitive != nil {
		c.primitive.Set(arguments, c.moving)
	}
	return true
}

func (c *curve) values(f *frame, by *norm) bool {
	if !f.settled {
		c.density.Bind(&f.block, f.x)
		f.settled = true
	}
	c.trace(c.density, f, by)
	return true
}

// trace fills a frame from a tracer, with the chain rule from the arguments to the parameters.
func (c *curve) trace(t *formula.Tracer, f *frame, by *norm) {
	f.layOut(c.node, len(f.x))
	mantissa, exponent := t.Eval(&f.block)
	factor, shift := 1.0, 0.0
	if by != nil {
		factor, shift = 1/by.total, by.logScale
	} else {
		shift = largestExponent(mantissa, exponent)
		f.logScale = shift
	}
	var growth []float64
	if exponent.Values != nil {
		c.growth = resized(c.growth, len(f.x))
		growth = c.growth
		kernel.Affine(growth, exponent.Values, exponent.Scale, -shift)
		kernel.Exp(growth, growth)
	} else if exponent.Scale != shift {
		factor *= math.Exp(exponent.Scale - shift)
	}
	value := combination{dst: f.Values}
	value.add(factor*mantissa.Scale, mantissa.Values)
	value.finishTimes(growth)
	for _, k := range c.active {
		slope := combination{dst: f.Slopes[k]}
		if by != nil {
			slope.add(-by.slopes[k]*factor*mantissa.Scale, mantissa.Values)
		}
		for _, u := range c.entries[k] {
			row := t.Slope(u.argument)
			slope.add(factor*kernel.Times(c.derivative(u), row.Scale), row.Values)
		}
		slope.finishTimes(growth)
	}
}

// largestExponent passes over the places where the curve is zero, or has no finite value.
func largestExponent(mantissa, exponent formula.Row) float64 {
	const lowest = -1e300 // of which a few can still be added
	if exponent.Values == nil {
		return max(exponent.Scale, lowest)
	}
	if mantissa.Values == nil && finite.Is(f64.Sum(exponent.Values)) {
		if exponent.Scale < 0 {
			return max(exponent.Scale*f64.Min(exponent.Values), lowest)
		}
		return max(exponent.Scale*f64.Max(exponent.Values), lowest)
	}
	largest := lowest
	for i, e := range exponent.Values {
		if e *= exponent.Scale; e > largest && e <= math.MaxFloat64 && (mantissa.Values == nil || math.Abs(mantissa.Values[i]) > 0) {
			largest = e
		}
	}
	return largest
}

func (c *curve) integrals(f *frame) bool {
	return c.primitive != nil && c.closedForm(f) || c.integrate(f)
}

// closedForm takes differences of the primitive. It reports false if those underflow, or lose more than three digits,
// as they do for an exponential with hardly any slope, a Crystal Ball with n near 1, or very fine bins.
func (c *curve) closedForm(f *frame) bool {
	const mostCancellation, leastTotal = 2e3, 1e-200
	bins, centre := len(f.x)-1, math.Inf(-1)
	c.edges = append(c.edges[:0], f.x...)
	if c.family.peak != nil {
		centre, _ = c.family.peak(c.inputs[1:])
	}
	above, _ := slices.BinarySearch(f.x, centre) // the first edge that is not on the left
	crosses := 0 < above && above <= bins
	if crosses {
		c.edges = append(c.edges, centre, centre)
	}
	c.left = resized(c.left, len(c.edges))
	clear(c.left)
	kernel.Fill(c.left[:above], 1)
	if crosses {
		c.left[bins+1] = 1
	}
	c.tails.x = c.edges
	c.primitive.Bind(&c.tails.block, c.edges, c.left)
	c.trace(c.primitive, &c.tails, nil)

	f.layOut(c.node, bins)
	difference := func(dst, tails []float64) {
		f64.Sub(dst, tails[1:], tails)
		if crosses {
			dst[above-1] += tails[bins+1] - tails[bins+2]
		}
	}
	tails := c.tails.Values
	difference(f.Values, tails)
	for _, k := range c.active {
		difference(f.Slopes[k], c.tails.Slopes[k])
	}
	for i, integral := range f.Values {
		terms := math.Abs(tails[i]) + math.Abs(tails[i+1])
		if crosses && i == above-1 {
			terms += math.Abs(tails[bins+1]) + math.Abs(tails[bins+2])
		}
		if !(terms <= mostCancellation*integral+tiny) {
			return false
		}
	}
	total := f64.Sum(f.Values)
	return total > leastTotal && finite.Is(total)
}
