package plot

import (
	"math"

	"github.com/wilks-hep/wilks/internal/finite"
)

const (
	rangePadding = 0.05  // of the data's extent, between the data and the frame
	largest      = 1e305 // ranges stay within this, so that their arithmetic cannot overflow
	farOutside   = 1e3   // in lengths of the axis: where infinities are put
)

// A scale maps values onto an axis that runs from 0 to length.
type scale struct {
	lo, hi     float64 // the values at the two ends, or their logarithms
	log        bool
	factor     float64 // from the values of the data to those shown; zero is 1
	length     float64
	categories []string
}

// holds reports whether v has a place on the axis, however far out.
func (s scale) holds(v float64) bool { return !s.log || v > 0 }

func (s scale) transform(v float64) float64 {
	if s.factor != 0 {
		v *= s.factor
	}
	if s.log {
		return math.Log10(max(v, 0))
	}
	return v
}

func (s scale) position(v float64) float64 {
	return s.length * min(max((s.transform(v)-s.lo)/(s.hi-s.lo), -farOutside), farOutside)
}

// middle is the value that lies halfway between two others on the axis.
func (s scale) middle(a, b float64) float64 {
	if s.log {
		return math.Sqrt(a) * math.Sqrt(b)
	}
	return a/2 + b/2
}

// shows reports whether a position is on the axis.
func (s scale) shows(position float64) bool { return position > -1e-6 && position < s.length+1e-6 }

// An interval is the range of some values on a scale.
type interval struct{ lo, hi float64 }

func noInterval() interval { return interval{math.Inf(1), math.Inf(-1)} }

func (r interval) empty() bool { return r.lo > r.hi }

func (r *interval) add(v float64) {
	if finite.Is(v) {
		v = min(max(v, -largest), largest)
		r.lo, r.hi = min(r.lo, v), max(r.hi, v)
	}
}

func (r *interval) join(other interval) {
	r.add(other.lo)
	r.add(other.hi)
}

// newScale fits an axis to coordinate dim (0 for x, 1 for y) of the marks.
func newScale(a Axis, marks []mark, dim int, length float64) scale {
	s := scale{log: a.Log, factor: a.Factor, length: length, categories: a.Categories}
	if n := float64(len(a.Categories)); n > 0 {
		s.log, s.lo, s.hi = false, -0.5, n-0.5
		if dim == 1 {
			s.lo, s.hi = s.hi, s.lo
		}
		return s
	}
	r := s.dataRange(a, marks, dim)
	if r.empty() && s.log && (a.Max == nil || *a.Max <= 0) {
		s.log = false
		r = s.dataRange(a, marks, dim)
	}
	if r.empty() {
		r = interval{0, 1}
	}
	if a.Symmetric && !s.log {
		r.hi = max(-r.lo, r.hi)
		r.lo = -r.hi
	}
	fixedLo, fixedHi := s.fix(&r.lo, a.Min), s.fix(&r.hi, a.Max)
	resolution := max(1e-12*math.Abs(r.lo), 1/largest)
	if s.log {
		resolution = 1e-10
	}
	if r.hi-r.lo < resolution {
		r = s.widen(r, fixedLo, fixedHi)
	}
	s.lo, s.hi = r.lo, r.hi
	return s
}

// fix sets an end of the range to the value given, if there is one and the axis has a place for it.
func (s scale) fix(end, value *float64) bool {
	if value == nil || !(math.Abs(s.transform(*value)) <= largest) {
		return false
	}
	*end = s.transform(*value)
	return true
}

// widen opens a range that has no width, keeping a fixed end where it is.
func (s scale) widen(r interval, fixedLo, fixedHi bool) interval {
	at := r.lo
	if fixedHi && !fixedLo {
		at = r.hi
	}
	half := math.Abs(at) / 2
	if s.log || half < 1/largest {
		half = 1
	}
	switch {
	case fixedLo:
		return interval{at, at + half}
	case fixedHi:
		return interval{at - half, at}
	}
	return interval{at - half, at + half}
}

// dataRange spans the marks. Lines and areas reach the sides of the frame; all else keeps a distance from it, except
// that a range that ends at zero stays there.
func (s scale) dataRange(a Axis, marks []mark, dim int) interval {
	all, padded, minor := noInterval(), noInterval(), noInterval()
	for _, v := range a.Include {
		all.add(s.transform(v))
	}
	for _, m := range marks {
		r := s.extent(m, dim)
		switch {
		case m.optional:
		case m.minor && s.log && dim == 1:
			minor.join(r)
		case m.padded || dim == 1 && m.kind != heatMark:
			padded.join(r)
		default:
			all.join(r)
		}
	}
	all.join(padded)
	if !all.empty() && !minor.empty() { // minor marks get at most one more decade
		minor = interval{max(minor.lo, all.lo-1), max(minor.hi, all.lo)}
	}
	all.join(minor)
	padded.join(minor)
	if all.empty() {
		return all
	}
	pad := rangePadding * (all.hi - all.lo)
	if dim == 0 {
		pad /= 2
	}
	if s.log || all.lo != 0 {
		all.add(padded.lo - pad)
	}
	all.add(padded.hi + pad)
	return all
}

func (s scale) extent(m mark, dim int) interval {
	r := noInterval()
	for _, path := range m.paths {
		for _, p := range path {
			if !math.IsNaN(p[1-dim]) {
				r.add(s.transform(p[dim]))
			}
		}
	}
	return r
}
