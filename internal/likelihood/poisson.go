package likelihood

import (
	"math"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// poissonTerm returns the half-deviance mean - n - n ln(mean/n) of a count n > 0, and its
// derivative by the mean. Unlike the plain log-likelihood, it keeps its digits at any count.
func poissonTerm(n, mean float64) (value, slope float64) {
	if !(mean > 0) {
		return math.Inf(1), 0
	}
	excess := mean - n
	// ln(mean/n) = 2 atanh(s), whose series has converged by s^15 for |s| < 0.09.
	if s := excess / (mean + n); math.Abs(s) < 0.09 {
		ss := s * s
		tail := 1.0/3 + ss*(1.0/5+ss*(1.0/7+ss*(1.0/9+ss*(1.0/11+ss*(1.0/13+ss*(1.0/15))))))
		return s * (excess - 2*n*ss*tail), excess / mean
	}
	return excess - n*math.Log(mean/n), excess / mean
}

// poissonCurvature stands for the second derivative n/mean^2 of poissonTerm. Far from the
// minimum it is the expected one, 1/mean, with which one step brings the mean to n.
// It is never 0, so that steps stay finite where no events were seen.
func poissonCurvature(n, mean float64, far bool) float64 {
	least := 0.2 / larger(mean, 1)
	switch {
	case n == 0:
		return least
	case far:
		return 1 / mean
	}
	return larger(n/(mean*mean), least)
}

// poissonConstant returns -ln Poisson(n | n).
func poissonConstant(n float64) float64 {
	if !(n > 0) {
		return 0
	}
	return n - n*math.Log(n) + kernel.LogGamma(n+1)
}
