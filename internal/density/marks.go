package density

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/internal/kernel"
	"github.com/wilks-hep/wilks/internal/minimize"
)

// A mark is a place at which a density changes abruptly. A quadrature that did not know of it could step over it.
type mark struct {
	at float64
	// width is the scale on which the density may change there, or 0 for a mere kink or jump.
	width float64
	// clearance is above zero if a jump or a singularity moves with the parameters. It is then the distance at which it is
	// plain on which side a place lies. motion has the derivatives of the place, which are multiplied by direction.
	clearance, direction float64
	motion               []float64
}

// As shares of the range: the narrowest peak that is looked for in a formula, and the clearance of a mark.
const narrowestPeak, clearance = 1e-6, 1e-12

// A featureSearch holds the marks of a curve.
type featureSearch struct {
	// found are those of one version. The first fixed of them do not depend on the parameters.
	found                    []mark
	fixed                    int
	version                  uint64
	gradient, motions, stops []float64
}

func (c *curve) marks(marks []mark) []mark {
	s := &c.search
	if s.version == 0 {
		s.gradient = make([]float64, len(c.inputs))
		c.findFeatures(false)
		s.fixed = len(s.found)
	}
	if s.version != c.version {
		s.found, s.motions, s.version = s.found[:s.fixed], s.motions[:0], c.version
		c.findFeatures(true)
		if c.family.peak != nil {
			centre, width := c.family.peak(c.inputs[1:])
			s.found = append(s.found, mark{at: centre, width: width})
		}
	}
	return append(marks, s.found...)
}

// findFeatures takes inner terms first, as a formula lists them.
func (c *curve) findFeatures(moving bool) {
	isNamed := c.family.names != nil
	for i := range c.family.features {
		feature := &c.family.features[i]
		// A named family states its peak, and one that has a peak is continuous.
		if feature.Moves != moving || isNamed && feature.Kind == formula.Peak || c.family.peak != nil && feature.Kind == formula.Singularity {
			continue
		}
		if feature.Linear && feature.Levels != nil {
			c.solve(feature)
		} else {
			c.scan(feature)
		}
	}
}

func (c *curve) term(feature *formula.Feature, x float64, gradient []float64) float64 {
	c.inputs[0] = x
	return feature.Term.Eval(c.inputs, gradient)
}

func (c *curve) solve(feature *formula.Feature) {
	middle := (c.low + c.high) / 2
	value := c.term(feature, middle, c.search.gradient)
	slope := c.search.gradient[0]
	for _, level := range feature.Levels {
		x := middle + (level-value)/slope
		x += (level - c.term(feature, x, nil)) / slope // for the last digits
		c.addMark(feature, x)
	}
}

// scan looks for crossings between evenly spaced places and the marks so far, so it finds both ends of abs(x - mean) < width however near they are.
func (c *curve) scan(feature *formula.Feature) {
	const evenSteps, mostStops = 64, 200 // the last are at marks
	const lastDigit = 1e-16              // of the range
	steps, low, high := evenSteps, c.low, c.high
	if c.uncut {
		steps, low, high = 3*steps, 2*low-high, 2*high-low
	}
	s := &c.search
	s.stops = floats.Span(resized(s.stops, steps+1), low, high)
	for _, m := range s.found[:min(len(s.found), mostStops)] {
		if low < m.at && m.at < high {
			s.stops = append(s.stops, m.at)
		}
	}
	slices.Sort(s.stops)
	from, before := low, c.term(feature, low, nil)
	for _, to := range s.stops[1:] {
		after := c.term(feature, to, nil)
		feature.Between(before, after, func(level float64) {
			if x, err := minimize.Root(func(x float64) float64 { return c.term(feature, x, nil) - level }, from, to, lastDigit*(high-low)); err == nil {
				c.addMark(feature, x)
			}
		})
		from, before = to, after
	}
}

// moves reports whether an argument shifts a feature's crossing, as none does that of x/scale. It sets the gradient of the term there.
func (c *curve) moves(feature *formula.Feature, x float64) bool {
	c.term(feature, x, c.search.gradient)
	return slices.ContainsFunc(c.search.gradient[1:], func(slope float64) bool { return slope != 0 })
}

func (c *curve) addMark(feature *formula.Feature, x float64) {
	if !finite.Is(x) {
		return
	}
	m, s := mark{at: x}, &c.search
	switch {
	case feature.Kind == formula.Peak:
		m.width = narrowestPeak * (c.high - c.low)
	case feature.Kind >= formula.Jump && c.family.peak == nil && c.moves(feature, x):
		m.clearance, m.direction = clearance*max(math.Abs(x), math.Abs(c.low), math.Abs(c.high)), 1
		if feature.Kind == formula.Singularity {
			m.width = m.clearance
		}
		// The place keeps the term at its level, so dx/da = -(du/da)/(du/dx).
		s.motions = resized(s.motions, len(s.motions)+len(c.entries))
		m.motion = s.motions[len(s.motions)-len(c.entries):]
		clear(m.motion)
		for _, k := range c.active {
			for _, u := range c.entries[k] {
				m.motion[k] -= kernel.Times(c.derivative(u), s.gradient[1+u.argument]) / s.gradient[0]
			}
		}
	}
	s.found = append(s.found, m)
}
