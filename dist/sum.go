package dist

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/wilks-hep/wilks/internal/integrate"
)

// Sum returns the distribution of the sum of two independent variables, by convolution. Each
// density or tail costs a sum or an integral, and underflows to zero below about 1e-300.
func Sum(a, b Distribution) Distribution {
	if b.Support().Discrete && !a.Support().Discrete {
		a, b = b, a
	}
	return sum{a, b, landmarks(a), landmarks(b)}
}

// In a sum, a is discrete unless both are continuous.
type sum struct {
	a, b           Distribution
	aMarks, bMarks []float64
}

func (d sum) Support() Support {
	a, b := d.a.Support(), d.b.Support()
	return Support{a.Min + b.Min, a.Max + b.Max, b.Discrete}
}

func (d sum) LogPDF(x float64) float64 {
	a, b := d.a.Support(), d.b.Support()
	half := (x - a.Min - b.Min) / 2
	if a.Discrete || !(half > 0) || math.IsInf(half, 1) {
		return d.convolve(d.b.LogPDF, x)
	}
	// A density may be infinite at its lower end, which only its own variable resolves.
	swapped := sum{d.b, d.a, d.bMarks, d.aMarks}
	return math.Log(d.integrate(d.b.LogPDF, x, a.Min+half) + swapped.integrate(d.a.LogPDF, x, b.Min+half))
}

func (d sum) LogCDF(x float64) float64 { return min(d.convolve(d.b.LogCDF, x), 0) }

func (d sum) LogSurvival(x float64) float64 { return min(d.convolve(d.b.LogSurvival, x), 0) }

// convolve returns ln E[f(x - A)].
func (d sum) convolve(logF func(float64) float64, x float64) float64 {
	if math.IsInf(x, 0) {
		return logF(x)
	}
	if d.a.Support().Discrete {
		return math.Log(Expect(d.a, func(y float64) float64 { return math.Exp(logF(x - y)) }))
	}
	return math.Log(d.integrate(logF, x, math.Inf(1)))
}

// integrate returns the part of E[f(x - A)] in which a continuous A is below a limit.
func (d sum) integrate(logF func(float64) float64, x, limit float64) float64 {
	support, points := d.a.Support(), slices.Clone(d.aMarks)
	for _, mark := range d.bMarks {
		points = append(points, x-mark)
	}
	for i, point := range points {
		points[i] = min(max(point, support.Min), support.Max, limit)
	}
	slices.Sort(points)
	return integrate.Over(weighted(d.a, func(y float64) float64 { return math.Exp(logF(x - y)) }), points...)
}

func (d sum) Moments() Moments { return momentsOf(d) }

func (d sum) Rand(r *rand.Rand) float64 { return d.a.Rand(r) + d.b.Rand(r) }

// quantile searches between two bounds that hold for any sum: P(A+B > a+b) lies between
// P(A > a) P(B > b) and P(A > a) + P(B > b).
func (d sum) quantile(p float64, upper bool) float64 {
	at := func(p float64) float64 { return quantile(d.a, p, upper) + quantile(d.b, p, upper) }
	far, near := at(p/2), at(math.Sqrt(p))
	x := searchQuantile(d, p, upper, Support{Min: min(far, near), Max: max(far, near)})
	if whole := math.Round(x); d.Support().Discrete && math.Abs(x-whole) < 1e-9*(1+math.Abs(x)) && PDF(d, whole) > 0 {
		return whole // a transformed term has its steps a rounding error early
	}
	return x
}

func (d sum) expect(g func(float64) float64) float64 {
	if !d.Support().Discrete {
		return integrate.Over(weighted(d, g), landmarks(d)...)
	}
	return Expect(d.a, func(a float64) float64 { return Expect(d.b, func(b float64) float64 { return g(a + b) }) })
}

func (d sum) cumulant(n int) float64 { return Cumulant(d.a, n) + Cumulant(d.b, n) }

func (d sum) characteristic(t float64) complex128 {
	return Characteristic(d.a, t) * Characteristic(d.b, t)
}
