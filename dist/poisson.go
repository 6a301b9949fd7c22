package dist

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
)

// Poisson is the distribution of a count of independent events. Mean must not be negative.
type Poisson struct{ Mean float64 }

// Support returns the whole numbers from 0.
func (Poisson) Support() Support { return Support{0, math.Inf(1), true} }

// Moments returns the mean, variance and shape.
func (d Poisson) Moments() Moments { return momentsOf(d) }

func (d Poisson) mode() float64 { return math.Floor(d.Mean) }

func (d Poisson) cumulant(int) float64 { return d.Mean }

func (d Poisson) characteristic(t float64) complex128 {
	return cmplx.Exp(complex(d.Mean, 0) * turnLessOne(t))
}

// LogPDF returns the logarithm of the mass.
func (d Poisson) LogPDF(k float64) float64 {
	if !isCount(k) {
		return math.Inf(-1)
	}
	return logPoisson(k, d.Mean)
}

// LogCDF returns ln P(X <= k).
func (d Poisson) LogCDF(k float64) float64 { return d.tails(k).lower }

// LogSurvival returns ln P(X > k).
func (d Poisson) LogSurvival(k float64) float64 { return d.tails(k).upper }

func (d Poisson) tails(k float64) tails {
	if k < 0 {
		return allAbove
	}
	return gammaTails(math.Floor(k)+1, d.Mean).swapped()
}

// Rand draws a count, exactly and without allocating.
func (d Poisson) Rand(r *rand.Rand) float64 {
	switch {
	case d.Mean <= 0:
		return 0
	case d.Mean < 10:
		return d.randByInversion(r)
	case d.Mean < math.Inf(1):
		return d.randByRejection(r)
	}
	return d.Mean
}

func (d Poisson) randByInversion(r *rand.Rand) float64 {
	k, mass := 0.0, math.Exp(-d.Mean)
	for u := r.Float64(); u > mass && mass > epsilon*epsilon; {
		u -= mass
		k++
		mass *= d.Mean / k
	}
	return k
}

// randByRejection is Hörmann's transformed rejection with a squeeze (PTRS), for means from 10
// (Insurance Math. Econom. 12 (1993) 39).
func (d Poisson) randByRejection(r *rand.Rand) float64 {
	b := 0.931 + 2.53*math.Sqrt(d.Mean)
	a := -0.059 + 0.02483*b
	squeeze := 0.9277 - 3.6224/(b-2)
	for {
		u, v := r.Float64()-0.5, r.Float64()
		edge := 0.5 - math.Abs(u)
		k := math.Floor((2*a/edge+b)*u + d.Mean + 0.43)
		if edge >= 0.07 && v <= squeeze {
			return k
		}
		if k < 0 || edge < 0.013 && v > edge {
			continue
		}
		hat := (1.1239 + 1.1328/(b-3.4)) / (a/(edge*edge) + b)
		if math.Log(v*hat) <= logPoisson(k, d.Mean) {
			return k
		}
	}
}

func isCount(k float64) bool { return k >= 0 && k == math.Floor(k) }
