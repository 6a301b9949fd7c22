package likelihood

import (
	"cmp"
	"math"

	"github.com/wilks-hep/wilks/internal/kernel"
	"github.com/wilks-hep/wilks/model"
)

// A linearTable holds shifts of the form t * odd + g(t) * even, with g(t) = t h(t/width):
// the Shapes of cells, or the logarithms of Rates. Its planes are odd and even, and each
// column has one parameter t and one width.
type linearTable struct {
	kernel.Sparse
	parameters []int32
	widths     []float64 // 0 for a kink, or parabolic
}

// parabolic, in place of a width, makes g(t) = t^2 where |t| < 1, and 2|t| - 1 beyond.
const parabolic = math.MaxFloat64

// widthOf returns the width that stands for a Shape's interpolation in a linearTable.
func widthOf(shape *model.Shape) float64 {
	switch shape.Interpolation {
	case model.Piecewise:
		return 0
	case model.Parabolic:
		return parabolic
	default:
		return cmp.Or(shape.Width, 1)
	}
}

// set enters the shifts at t = 1 and t = -1. Calls come in order of parameter, then of row.
func (l *linearTable) set(parameter int32, width float64, row int, up, down float64) {
	if up == 0 && down == 0 {
		return
	}
	l.openColumn(parameter, width)
	l.Set(row, (up-down)/2, (up+down)/2)
}

// openColumn makes the last column that of a parameter and a width.
func (l *linearTable) openColumn(parameter int32, width float64) {
	if n := len(l.parameters); n == 0 || l.parameters[n-1] != parameter || l.widths[n-1] != width {
		l.parameters, l.widths = append(l.parameters, parameter), append(l.widths, width)
		l.AddColumn()
	}
}

// setShifts is set for a run of rows, with the shifts from nominal values to varied ones. It fills whole blocks at once.
func (l *linearTable) setShifts(parameter int32, width float64, row int, up, down, nominal []float64) {
	type vector = [kernel.Lanes]float64
	for i := 0; i < len(nominal); {
		if (row+i)%kernel.Lanes != 0 || i+kernel.Lanes > len(nominal) {
			l.set(parameter, width, row+i, up[i]-nominal[i], down[i]-nominal[i])
			i++
			continue
		}
		if u, d, n := (*vector)(up[i:]), (*vector)(down[i:]), (*vector)(nominal[i:]); *u != *n || *d != *n {
			l.openColumn(parameter, width)
			block := l.AddBlock(row + i)
			for lane := range n {
				up, down := u[lane]-n[lane], d[lane]-n[lane]
				block[lane], block[kernel.Lanes+lane] = (up-down)/2, (up+down)/2
			}
		}
		i += kernel.Lanes
	}
}

// A linearState holds pairs of numbers, one pair per column of a linearTable.
type linearState struct {
	*linearTable
	basis       []float64 // t and g
	derivatives []float64 // the first and second of g
	sums        []float64 // the projections of the last pull-back

	slabs   []slab // nil unless the table is large
	threads *int   // for those, or nil
	starts  []int  // by column: its first block, once that is needed
	moved   []int  // room for spreadFrom
	move    [2]float64
}

func (l *linearTable) newState() linearState {
	n := 2 * len(l.parameters)
	return linearState{linearTable: l, basis: make([]float64, n), derivatives: make([]float64, n), sums: make([]float64, n)}
}

// spread adds the shifts at x to dst. Kinks get the given width; it reports whether one was within it.
// An anchor, unless it is nil, may differ from x in only a few parameters.
func (l *linearState) spread(dst, x []float64, rounding float64, near *anchor) (rounded bool) {
	basis, derivatives, widths := l.basis, l.derivatives[:len(l.basis)], l.widths[:len(l.parameters)]
	for k, p := range l.parameters {
		t, width := x[p], widths[k]
		if width == 0 {
			width = rounding
			rounded = rounded || math.Abs(t) < width
		}
		g, slope, curvature := smoothAbs(t, width)
		basis[2*k], basis[2*k+1] = t, g
		derivatives[2*k], derivatives[2*k+1] = slope, curvature
	}
	if near == nil || !l.spreadFrom(dst, near) {
		l.spreadAll(dst)
	}
	return rounded
}

// smoothAbs returns g(t) = t h(t/width), a smooth |t|, and its two derivatives.
func smoothAbs(t, width float64) (g, slope, curvature float64) {
	if !(math.Abs(t) < width) {
		return math.Abs(t), math.Copysign(1, t), 0
	}
	if width == parabolic {
		inner := min(max(t, -1), 1)
		if inner == t {
			curvature = 2
		}
		return inner * (2*t - inner), 2 * inner, curvature
	}
	inverse := 1 / width
	u := t * inverse
	uu := u * u
	return t * u * (15.0/8 + uu*(-10.0/8+uu*(3.0/8))),
		u * (30.0/8 + uu*(-40.0/8+uu*(18.0/8))),
		(30.0/8 + uu*(-120.0/8+uu*(90.0/8))) * inverse
}

// pullBack adds to gradient the derivatives of the shifts' dot product with v.
func (l *linearState) pullBack(gradient, v []float64) {
	l.projectAll(v)
	sums, derivatives := l.sums, l.derivatives[:len(l.sums)]
	for k, p := range l.parameters {
		gradient[p] += sums[2*k] + derivatives[2*k]*sums[2*k+1]
	}
}

// addCurvature adds the second derivatives of the product last pulled back.
func (l *linearState) addCurvature(diagonal []float64) {
	for k, p := range l.parameters {
		diagonal[p] += l.derivatives[2*k+1] * l.sums[2*k+1]
	}
}

// A rateTable holds HistFactory's code 4 Rates, in the planes that kernel's Powers takes.
type rateTable struct {
	kernel.Sparse
	parameters []int32
	// parts has the odd and even parts of the logarithms.
	parts kernel.Sparse
}

func (r *rateTable) reserve(blocks int) {
	const planes, parts = 8, 2
	if r.Values == nil {
		r.Reserve(blocks, planes)
		r.parts.Reserve(blocks, parts)
	}
}

// set enters the polynomial that matches up^t at 1 and down^-t at -1 in value, slope and curvature.
// u and d are the logarithms of up and down.
func (r *rateTable) set(parameter int32, row int, up, down, u, d float64) {
	if n := len(r.parameters); n == 0 || r.parameters[n-1] != parameter {
		r.parameters = append(r.parameters, parameter)
		r.AddColumn()
		r.parts.AddColumn()
	}
	even, odd := (up+down)/2-1, (up-down)/2
	oddSlope, evenSlope := (up*u-down*d)/2, (up*u+down*d)/2
	evenCurve, oddCurve := (up*u*u+down*d*d)/2, (up*u*u-down*d*d)/2
	r.Set(row,
		(15*odd-7*oddSlope+oddCurve)/8,
		(24*even-9*evenSlope+evenCurve)/8,
		(-5*odd+5*oddSlope-oddCurve)/4,
		(-12*even+7*evenSlope-evenCurve)/4,
		(3*odd-3*oddSlope+oddCurve)/8,
		(8*even-5*evenSlope+evenCurve)/8,
		u, -d)
	odd, even = logParts(u, d)
	r.parts.Set(row, odd, even)
}

// logFactor keeps the logarithm of 0 finite. The side then has no slope or curvature, as in ROOT.
func logFactor(factor float64) float64 {
	if factor == 0 {
		return -60
	}
	return math.Log(factor)
}

// A rateState holds a rateTable's values at one point.
type rateState struct {
	*rateTable
	t              []float64
	slopes         kernel.Sparse // each factor's first and second derivative, over its value
	sums, partSums []float64
}

func (r *rateTable) newState() rateState {
	slopes := kernel.Sparse{Counts: r.Counts, Offsets: r.Offsets, Values: make([]float64, len(r.Values)/4)}
	n := len(r.parameters)
	return rateState{r, make([]float64, n), slopes, make([]float64, 2*n), make([]float64, 2*n)}
}

// apply puts the factors at x into product and exponent.
func (r *rateState) apply(product, exponent, x []float64) {
	for k, p := range r.parameters {
		r.t[k] = x[p]
	}
	r.Powers(product, exponent, r.slopes.Values, r.t)
}

// pullBack adds to gradient the derivatives of the log-factors' dot product with v.
func (r *rateState) pullBack(gradient, v []float64) {
	r.slopes.Project(r.sums, v)
	for k, p := range r.parameters {
		gradient[p] += r.sums[2*k]
	}
}

// addCurvature adds the second derivatives of the factors, weighted as in the last pull-back.
func (r *rateState) addCurvature(diagonal []float64) {
	for k, p := range r.parameters {
		diagonal[p] += r.sums[2*k+1]
	}
}

// addEvenParts adds each parameter's even parts, weighted by v.
func (r *rateState) addEvenParts(even, v []float64) {
	r.parts.Project(r.partSums, v)
	for k, p := range r.parameters {
		even[p] += r.partSums[2*k+1]
	}
}

// floor is max(x, 0) and its two derivatives, with a parabola in place of the kink where |x| < width.
func floor(x, width float64) (value, slope, curvature float64) {
	switch {
	case x >= width:
		return x, 1, 0
	case x <= -width:
		return 0, 0, 0
	}
	slope = (x + width) / (2 * width)
	return slope * slope * width, slope, 1 / (2 * width)
}
