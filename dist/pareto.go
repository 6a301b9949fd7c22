package dist

import (
	"math"
	"math/rand/v2"
)

// Pareto has P(X > x) = (Scale/x)^Shape from x = Scale. Both must be positive.
type Pareto struct{ Scale, Shape float64 }

// Support returns the range of values.
func (d Pareto) Support() Support { return halfLine(d.Scale) }

// LogPDF returns the logarithm of the density.
func (d Pareto) LogPDF(x float64) float64 {
	if x < d.Scale {
		return math.Inf(-1)
	}
	return math.Log(d.Shape/x) + d.LogSurvival(x)
}

// LogCDF returns ln P(X <= x).
func (d Pareto) LogCDF(x float64) float64 { return logComplement(d.LogSurvival(x)) }

// LogSurvival returns ln P(X > x).
func (d Pareto) LogSurvival(x float64) float64 {
	return -d.Shape * math.Log1p(max(x-d.Scale, 0)/d.Scale)
}

// Moments returns the mean, variance and shape.
func (d Pareto) Moments() Moments {
	a := d.Shape
	mean := d.Scale * a / (a - 1)
	return Moments{
		Mean:           mean,
		Variance:       mean * mean / (a * (a - 2)),
		Skewness:       2 * (a + 1) / (a - 3) * math.Sqrt(1-2/a),
		ExcessKurtosis: 6 * (a*a*(a+1) - 6*a - 2) / (a * (a - 3) * (a - 4)),
	}.withTail(a, false)
}

// Rand draws a value.
func (d Pareto) Rand(r *rand.Rand) float64 { return d.Scale * math.Exp(r.ExpFloat64()/d.Shape) }

func (d Pareto) mode() float64 { return d.Scale }

func (d Pareto) quantile(p float64, upper bool) float64 {
	if upper {
		return d.Scale * math.Pow(p, -1/d.Shape)
	}
	return d.Scale * math.Exp(-math.Log1p(-p)/d.Shape)
}
