package dist

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"
)

// Binomial counts the successes in N trials, each with chance P.
type Binomial struct{ N, P float64 }

// Bernoulli returns the distribution that is 1 with chance p, and otherwise 0.
func Bernoulli(p float64) Binomial { return Binomial{N: 1, P: p} }

// Support returns the range of values.
func (d Binomial) Support() Support { return Support{0, d.N, true} }

// LogPDF returns the logarithm of the mass.
func (d Binomial) LogPDF(k float64) float64 {
	if !isCount(k) || k > d.N {
		return math.Inf(-1)
	}
	return logBinomial(k, d.N-k, d.P, 1-d.P)
}

// LogCDF returns ln P(X <= k).
func (d Binomial) LogCDF(k float64) float64 { return d.tails(k).lower }

// LogSurvival returns ln P(X > k).
func (d Binomial) LogSurvival(k float64) float64 { return d.tails(k).upper }

func (d Binomial) tails(k float64) tails {
	k = math.Floor(k)
	switch {
	case k < 0:
		return allAbove
	case k >= d.N:
		return allBelow
	}
	return betaTails(k+1, d.N-k, d.P, 1-d.P).swapped()
}

// Moments returns the mean, variance and shape.
func (d Binomial) Moments() Moments { return momentsOf(d) }

// Rand draws a value.
func (d Binomial) Rand(r *rand.Rand) float64 {
	if d.P == 0 || d.P == 1 || d.N == 0 {
		return d.N * d.P
	}
	if d.N < 1e6 {
		return distuv.Binomial{N: d.N, P: d.P, Src: r}.Rand()
	}
	// Rejection loses digits at large N. Draw the median of N uniform numbers, which settles half of them.
	rank := math.Ceil(d.N / 2)
	median := Beta{rank, d.N + 1 - rank}.Rand(r)
	if median > d.P {
		return Binomial{rank - 1, d.P / median}.Rand(r)
	}
	return rank + Binomial{d.N - rank, (d.P - median) / (1 - median)}.Rand(r)
}

func (d Binomial) mode() float64 { return min(math.Floor((d.N+1)*d.P), d.N) }

func (d Binomial) cumulant(n int) float64 {
	if n > 1 && d.P > 0.5 { // count the failures, whose polynomial does not cancel
		return side(n%2 == 0) * d.N * trialCumulant(n, 1-d.P, -1)
	}
	return d.N * trialCumulant(n, d.P, -1)
}

func (d Binomial) characteristic(t float64) complex128 {
	return pow1p(complex(d.P, 0)*turnLessOne(t), d.N)
}

// Pascal counts the trials, each with chance P > 0, up to and including success number K >= 1.
type Pascal struct{ K, P float64 }

// Geometric returns the distribution of the number of trials up to and including the first success.
func Geometric(p float64) Pascal { return Pascal{K: 1, P: p} }

// Support returns the range of values.
func (d Pascal) Support() Support { return Support{d.K, math.Inf(1), true} }

// LogPDF returns the logarithm of the mass.
func (d Pascal) LogPDF(k float64) float64 {
	if !isCount(k-d.K) || math.IsInf(k, 1) {
		return math.Inf(-1)
	}
	return math.Log(d.P) + logBinomial(d.K-1, k-d.K, d.P, 1-d.P)
}

// LogCDF returns ln P(X <= k).
func (d Pascal) LogCDF(k float64) float64 { return d.tails(k).lower }

// LogSurvival returns ln P(X > k).
func (d Pascal) LogSurvival(k float64) float64 { return d.tails(k).upper }

func (d Pascal) tails(k float64) tails {
	if math.IsInf(k, 1) {
		return allBelow
	}
	return Binomial{math.Floor(k), d.P}.tails(d.K - 1).swapped()
}

// Moments returns the mean, variance and shape.
func (d Pascal) Moments() Moments { return momentsOf(d) }

// Rand draws a value. The number of failures is Poisson, with a mean that is gamma distributed.
func (d Pascal) Rand(r *rand.Rand) float64 {
	return d.K + Poisson{Gamma{d.K, 1}.Rand(r) * (1 - d.P) / d.P}.Rand(r)
}

func (d Pascal) mode() float64 { return math.Floor((d.K-1)/d.P) + 1 }

func (d Pascal) cumulant(n int) float64 {
	if n == 1 {
		return d.K / d.P
	}
	return d.K * trialCumulant(n, (1-d.P)/d.P, 1)
}

func (d Pascal) characteristic(t float64) complex128 {
	return cmplx.Rect(1, d.K*t) * pow1p(complex((d.P-1)/d.P, 0)*turnLessOne(t), -d.K)
}

// trialCumulant returns a cumulant of the exponential family whose variance at mean m is
// m + c m^2. Each is a polynomial in m: the variance times the derivative of the one before.
func trialCumulant(n int, m, c float64) float64 {
	coefficients := make([]float64, n+1)
	coefficients[1] = 1
	for degree := 2; degree <= n; degree++ {
		for i := degree; i >= 1; i-- {
			coefficients[i] = float64(i)*coefficients[i] + c*float64(i-1)*coefficients[i-1]
		}
	}
	value := 0.0
	for i := n; i >= 0; i-- {
		value = value*m + coefficients[i]
	}
	return value
}
