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
	const firstPieces = 512
	if !(from < to) || math.IsInf(to-from, 0) {
		return nil, fmt.Errorf("a density needs a finite range, not %g to %g", from, to)
	}
	var fault error
	ends, areas, total := integrate.Pieces(func(x float64) float64 {
		y := f(x)
		if !(y >= 0) && fault == nil {
			fault = fmt.Errorf("the density is %g at %g; it must be a number, and not negative, over the whole range", y, x)
		}
		return y
	}, floats.Span(make([]float64, firstPieces+1), from, to))
	if fault != nil {
		return nil, fault
	}
	if !(total > 0) {
		return nil, fmt.Errorf("the density has no finite, positive integral from %g to %g", from, to)
	}
	n := len(areas)
	d := &density{f, ends, make([]float64, n+1), make([]float64, n+1), total}
	for i := range n {
		d.below[i+1] = d.below[i] + areas[i]
		d.above[n-1-i] = d.above[n-i] + areas[n-1-i]
	}
	return d, nil
}

type density struct {
	f func(float64) float64
	// ends divide the range into pieces, and below and above are the integrals on either side of each.
	ends, below, above []float64
	total              float64
}

func (d *density) Support() Support { return Support{Min: d.ends[0], Max: d.ends[len(d.ends)-1]} }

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
	i := d.find(func(i int) bool { return x <= d.ends[i+1] })
	x = min(max(x, d.ends[i]), d.ends[i+1])
	return d.below[i] + integrate.Fixed(d.f, d.ends[i], x), d.above[i+1] + integrate.Fixed(d.f, x, d.ends[i+1])
}

// find returns the first piece for which a condition holds, or else the last.
func (d *density) find(holds func(int) bool) int { return sort.Search(len(d.ends)-2, holds) }

func (d *density) Moments() Moments { return expectedMoments(d) }

// Rand is the inverse-transform method.
func (d *density) Rand(r *rand.Rand) float64 { return Quantile(d, r.Float64()) }

func (d *density) quantile(p float64, upper bool) float64 {
	area := p * d.total
	i := d.find(func(i int) bool { return upper && d.above[i+1] <= area || !upper && d.below[i+1] >= area })
	from, to := d.ends[i], d.ends[i+1]
	excess := func(x float64) float64 {
		if upper {
			return area - d.above[i+1] - integrate.Fixed(d.f, x, to)
		}
		return d.below[i] + integrate.Fixed(d.f, from, x) - area
	}
	x, err := minimize.Root(excess, from, to, 1e-12*(to-from))
	switch {
	case err == nil:
		return x
	case upper: // rounding has put the quantile just outside the piece
		return from
	}
	return to
}

func (d *density) expect(g func(float64) float64) float64 {
	return integrate.Over(weighted(d, g), d.ends...)
}
