package dist

import (
	"fmt"
	"math"
	"math/rand/v2"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/integrate"
	"github.com/wilks-hep/wilks/internal/minimize"
)

// FromDensity returns the distribution whose density is proportional to f on a finite range.
// It looks at f in some 18,000 places first, and can miss a peak much narrower than their spacing.
func FromDensity(f func(float64) float64, from, to float64) (Distribution, error) {
	if !(from < to) || math.IsInf(to-from, 0) {
		return nil, fmt.Errorf("a density needs a finite range, not %g to %g", from, to)
	}
	var fault error
	pieces, total := integrate.Pieces(func(x float64) float64 {
		y := f(x)
		if !(y >= 0) && fault == nil {
			fault = fmt.Errorf("the density is %g at %g; it must be a number, and not negative, over the whole range", y, x)
		}
		return y
	}, floats.Span(make([]float64, 513), from, to))
	if fault != nil {
		return nil, fault
	}
	if !(total > 0) {
		return nil, fmt.Errorf("the density has no finite, positive integral from %g to %g", from, to)
	}
	n := len(pieces)
	d := &density{f, pieces, make([]float64, n+1), make([]float64, n+1), total}
	for i := range n {
		d.below[i+1] = d.below[i] + pieces[i].Value
		d.above[n-1-i] = d.above[n-i] + pieces[n-1-i].Value
	}
	return d, nil
}

type density struct {
	f      func(float64) float64
	pieces []integrate.Piece
	// below and above are the integrals on either side of the start of each piece.
	below, above []float64
	total        float64
}

func (d *density) Support() Support {
	return Support{Min: d.pieces[0].From, Max: d.pieces[len(d.pieces)-1].To}
}

func (d *density) LogPDF(x float64) float64 {
	if s := d.Support(); x < s.Min || x > s.Max {
		return math.Inf(-1)
	}
	return math.Log(d.f(x) / d.total)
}

func (d *density) LogCDF(x float64) float64 { return logShare(d.sides(x)) }

func (d *density) LogSurvival(x float64) float64 {
	below, above := d.sides(x)
	return logShare(above, below)
}

// sides returns the integrals below and above x.
func (d *density) sides(x float64) (below, above float64) {
	i := d.find(func(i int) bool { return x <= d.pieces[i].To })
	p := d.pieces[i]
	x = min(max(x, p.From), p.To)
	return d.below[i] + integrate.Fixed(d.f, p.From, x), d.above[i+1] + integrate.Fixed(d.f, x, p.To)
}

// find returns the first piece for which a condition holds, or else the last.
func (d *density) find(holds func(int) bool) int { return sort.Search(len(d.pieces)-1, holds) }

func (d *density) Moments() Moments { return expectedMoments(d) }

// Rand is the inverse-transform method.
func (d *density) Rand(r *rand.Rand) float64 { return Quantile(d, r.Float64()) }

func (d *density) quantile(p float64, upper bool) float64 {
	area := p * d.total
	i := d.find(func(i int) bool { return upper && d.above[i+1] <= area || !upper && d.below[i+1] >= area })
	piece := d.pieces[i]
	excess := func(x float64) float64 {
		if upper {
			return area - d.above[i+1] - integrate.Fixed(d.f, x, piece.To)
		}
		return d.below[i] + integrate.Fixed(d.f, piece.From, x) - area
	}
	x, err := minimize.Root(excess, piece.From, piece.To, 1e-12*(piece.To-piece.From))
	switch {
	case err == nil:
		return x
	case upper: // rounding has put the quantile just outside the piece
		return piece.From
	}
	return piece.To
}

func (d *density) expect(g func(float64) float64) float64 {
	knots := []float64{d.pieces[0].From}
	for _, p := range d.pieces {
		knots = append(knots, p.To)
	}
	return integrate.Over(weighted(d, g), knots...)
}
