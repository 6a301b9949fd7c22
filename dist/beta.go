package dist

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
)

// Beta has a density proportional to x^(Alpha-1) (1-x)^(Beta-1) on [0, 1]. Both must be positive.
type Beta struct{ Alpha, Beta float64 }

// Support returns the range of values.
func (Beta) Support() Support { return Support{Min: 0, Max: 1} }

// LogPDF returns the logarithm of the density.
func (d Beta) LogPDF(x float64) float64 {
	a, b := d.Alpha, d.Beta
	switch {
	case x < 0 || x > 1:
		return math.Inf(-1)
	case a >= 1 && b >= 1:
		return math.Log(a+b-1) + logBinomial(a-1, b-1, x, 1-x)
	case x == 0 && a == 1 || x == 1 && b == 1:
		return math.Log(a * b)
	}
	return (a-1)*math.Log(x) + (b-1)*math.Log1p(-x) - mathext.Lbeta(a, b)
}

// LogCDF returns ln P(X <= x).
func (d Beta) LogCDF(x float64) float64 { return betaTails(d.Alpha, d.Beta, x, 1-x).lower }

// LogSurvival returns ln P(X > x).
func (d Beta) LogSurvival(x float64) float64 { return betaTails(d.Alpha, d.Beta, x, 1-x).upper }

// Moments returns the mean, variance and shape.
func (d Beta) Moments() Moments {
	a, b, n := d.Alpha, d.Beta, d.Alpha+d.Beta
	return Moments{
		Mean:           a / n,
		Variance:       a * b / (n * n * (n + 1)),
		Skewness:       2 * (b - a) / (n + 2) * math.Sqrt((n+1)/(a*b)),
		ExcessKurtosis: 6 * ((a-b)*(a-b)*(n+1)/(a*b) - (n + 2)) / ((n + 2) * (n + 3)),
	}
}

// Rand draws a value.
func (d Beta) Rand(r *rand.Rand) float64 {
	if max(d.Alpha, d.Beta) < 0.05 { // a ratio of gamma variables would underflow to 0/0
		return Quantile(d, r.Float64())
	}
	return distuv.Beta{Alpha: d.Alpha, Beta: d.Beta, Src: r}.Rand()
}

func (d Beta) mode() float64 {
	switch a, b := d.Alpha, d.Beta; {
	case a > 1 && b > 1:
		return (a - 1) / (a + b - 2)
	case a == 1 && b == 1:
		return 0.5
	case a > b:
		return 1
	}
	return 0
}
