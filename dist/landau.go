package dist

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"sync"

	"github.com/wilks-hep/wilks/internal/integrate"
)

// Landau is the distribution of energy loss in a thin layer, in ROOT's convention: its peak is
// at Location - 0.2228 Scale. Scale must be positive.
type Landau struct{ Location, Scale float64 }

// Support returns the range of values.
func (Landau) Support() Support { return realLine() }

// LogPDF returns the logarithm of the density.
func (d Landau) LogPDF(x float64) float64 {
	density, _, _ := standardLandau((x - d.Location) / d.Scale)
	return density - math.Log(d.Scale)
}

// LogPDFSlope returns the derivative of LogPDF.
func (d Landau) LogPDFSlope(x float64) float64 {
	_, slope, _ := standardLandau((x - d.Location) / d.Scale)
	return slope / d.Scale
}

// LogCDF returns ln P(X <= x).
func (d Landau) LogCDF(x float64) float64 { return d.tails(x).lower }

// LogSurvival returns ln P(X > x).
func (d Landau) LogSurvival(x float64) float64 { return d.tails(x).upper }

func (d Landau) tails(x float64) tails {
	z := (x - d.Location) / d.Scale
	_, _, tail := standardLandau(z)
	if z < 0 {
		return fromLower(tail)
	}
	return fromUpper(tail)
}

// Moments returns an infinite mean and NaN for the rest.
func (Landau) Moments() Moments { return Moments{}.withTail(1, false) }

// Rand draws a value.
func (d Landau) Rand(r *rand.Rand) float64 {
	return d.Location + d.Scale*(logZolotarev(math.Pi*r.Float64())-1-math.Log(r.ExpFloat64()))
}

func (d Landau) mode() float64 { return d.Location - 0.22278298125640850*d.Scale }

func (d Landau) characteristic(t float64) complex128 {
	if t == 0 {
		return 1
	}
	u := d.Scale * t
	return cmplx.Rect(math.Exp(-math.Pi/2*math.Abs(u)), d.Location*t-u*math.Log(math.Abs(u)))
}

// The integrals are too slow for a fit, so they are interpolated in asinh z: each stretch of
// width 1/2 has a polynomial through Chebyshev points, worked out when it is first needed.
const (
	landauFrom, landauTo = -3, 40
	landauNodes          = 16
)

type landauStretch struct {
	once                                sync.Once
	place, weight, density, slope, tail [landauNodes]float64
}

var landauStretches [2 * (landauTo - landauFrom)]landauStretch

// standardLandau returns the logarithms of the density at z and of the tail that leads away from 0, and the slope of the first.
func standardLandau(z float64) (density, slope, tail float64) {
	s := math.Asinh(z)
	switch {
	case math.IsInf(z, -1):
		return z, -z, z
	case s < landauFrom: // the saddle point, where the density is below 1e-3500
		return -math.Exp(-z-1) - (z+1)/2 - logSqrt2Pi, math.Exp(-z-1) - 0.5, -math.Exp(-z-1) + (z+1)/2 - logSqrt2Pi
	case !(s < landauTo):
		return -2 * math.Log(z), -2 / z, -math.Log(z)
	}
	start := math.Floor(2 * s)
	stretch := &landauStretches[int(start)-2*landauFrom]
	stretch.once.Do(func() { stretch.fill(start / 2) })
	density, slope, tail = stretch.at(s)
	if z < 0 {
		fall := math.Exp(-z - 1)
		return density - fall, slope + fall, tail - fall
	}
	return density, slope, tail
}

func (l *landauStretch) fill(start float64) {
	for i := range landauNodes {
		sin, cos := math.Sincos(math.Pi * (float64(i) + 0.5) / landauNodes)
		l.place[i], l.weight[i] = start+(1+cos)/4, side(i%2 == 0)*sin
		if z := math.Sinh(l.place[i]); z < 0 {
			l.density[i], l.tail[i] = landauLeft(z)
		} else {
			l.density[i], l.tail[i] = landauRight(z)
		}
	}
	for i := range landauNodes { // the slope of the polynomial at its own nodes
		for j := range landauNodes {
			if j != i {
				l.slope[i] += l.weight[j] / l.weight[i] * (l.density[j] - l.density[i]) / (l.place[i] - l.place[j])
			}
		}
		l.slope[i] /= math.Cosh(l.place[i])
	}
}

// at is the barycentric interpolation formula (Berrut and Trefethen, SIAM Rev. 46 (2004) 501).
func (l *landauStretch) at(s float64) (density, slope, tail float64) {
	total := 0.0
	for i := range landauNodes {
		if s == l.place[i] {
			return l.density[i], l.slope[i], l.tail[i]
		}
		w := l.weight[i] / (s - l.place[i])
		density, slope, tail, total = density+w*l.density[i], slope+w*l.slope[i], tail+w*l.tail[i], total+w
	}
	return density / total, slope / total, tail / total
}

// logZolotarev returns ln V, where V = (a / sin a) exp(1 - a cot a) rises from 1 at a = 0.
func logZolotarev(a float64) float64 {
	if a < 0.02 {
		return a * a * (0.5 + a*a*(1.0/36+a*a/405))
	}
	return 1 - a/math.Tan(a) - math.Log(sinc(a))
}

// landauLeft integrates CDF = (1/pi) int exp(-u V) da and its derivative, with u = exp(-z-1).
// It leaves out their common factor exp(-u).
func landauLeft(z float64) (density, tail float64) {
	u := math.Exp(-z - 1)
	integral := func(power float64) float64 {
		return math.Log(integrate.Over(func(a float64) float64 {
			logV := logZolotarev(a)
			return math.Exp(power*logV-u*math.Expm1(logV)) / math.Pi
		}, 0, 1/math.Sqrt(1+u), math.Pi))
	}
	return integral(1) - z - 1, integral(0)
}

// landauRight integrates Landau's own form, density = (1/pi) int exp(-t ln t - z t) sin(pi t) dt.
func landauRight(z float64) (density, tail float64) {
	integral := func(power float64) float64 {
		return math.Log(integrate.Over(func(t float64) float64 {
			return math.Exp((power-t)*math.Log(t)-z*t) * sinc(math.Pi*t)
		}, 0, 1/(1+z), 8/(1+z), 50/(1+z)))
	}
	return integral(1), integral(0)
}
