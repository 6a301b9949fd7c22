package dist

import (
	"math"
	"math/cmplx"

	"github.com/wilks-hep/wilks/internal/kernel"
)

const (
	logSqrt2Pi = 0.918938533204672741780329736406
	epsilon    = 0x1p-53
)

// tails are ln P(X <= x) and ln P(X > x). The smaller is computed, and gives the other.
type tails struct{ lower, upper float64 }

var allAbove, allBelow = tails{math.Inf(-1), 0}, tails{0, math.Inf(-1)}

func fromLower(logP float64) tails { return tails{logP, logComplement(logP)} }
func fromUpper(logP float64) tails { return tails{logComplement(logP), logP} }
func (t tails) swapped() tails     { return tails{t.upper, t.lower} }

// logComplement returns ln(1 - p) from ln p, keeping its digits at both ends.
func logComplement(logP float64) float64 {
	if logP > -math.Ln2 {
		return math.Log(-math.Expm1(min(logP, 0)))
	}
	return math.Log1p(-math.Exp(logP))
}

// stirlingError returns ln n! - ln(sqrt(2 pi n) (n/e)^n) for real n > 0.
func stirlingError(n float64) float64 {
	if n < 15 {
		return kernel.LogGamma(n+1) - (n+0.5)*math.Log(n) + n - logSqrt2Pi
	}
	r := 1 / (n * n)
	return (1.0/12 - r*(1.0/360-r*(1.0/1260-r*(1.0/1680-r/1188)))) / n
}

// deviance returns k ln(k/mean) + mean - k, by a series where those terms cancel.
func deviance(k, mean float64) float64 {
	v := (k - mean) / 2 / (k/2 + mean/2)
	if !(math.Abs(v) < 0.1) {
		if ratio := k / mean; ratio > 1e-300 && ratio < 1e300 {
			return k*math.Log(ratio) + mean - k
		}
		return k*(math.Log(k)-math.Log(mean)) + mean - k
	}
	sum, term := (k-mean)*v, 2*v*k
	for j := 3.0; j < 20; j += 2 {
		term *= v * v
		sum += term / j
	}
	return sum
}

// logPoisson returns ln(mean^k exp(-mean) / k!) for real k >= 0. Stirling's formula is taken
// out first, so that no large terms cancel (Loader, Fast and Accurate Computation of Binomial Probabilities, 2000).
func logPoisson(k, mean float64) float64 {
	switch {
	case k == 0:
		return -mean
	case mean == 0 || math.IsInf(mean, 1) || math.IsInf(k, 1):
		return math.Inf(-1)
	}
	return -stirlingError(k) - deviance(k, mean) - 0.5*math.Log(k) - logSqrt2Pi
}

// gammaTails returns the logarithms of the regularised incomplete gamma functions
// P(a, x) and Q(a, x), for a > 0, by a series and a continued fraction (Press et al., Numerical Recipes, 3rd ed., section 6.2).
func gammaTails(a, x float64) tails {
	const tinyShape, hugeShape, nearMean = 1e-4, 1e5, 0.02
	switch {
	case x <= 0:
		return allAbove
	case math.IsInf(x, 1):
		return allBelow
	case a > hugeShape && math.Abs(x-a) < nearMean*a:
		return gammaTailsUniform(a, x)
	case x < a+1 && a < tinyShape:
		return gammaTailsOfTinyShape(a, x)
	case x < a+1:
		sum := 1.0
		for term, n := 1.0, a+1; term > sum*epsilon; n++ {
			term *= x / n
			sum += term
		}
		return fromLower(logPoisson(a, x) + math.Log(sum))
	}
	fraction := continuedFraction(x-a+1, func(n float64) (float64, float64) { return n * (a - n), x - a + 1 + 2*n })
	return fromUpper(logPoisson(a, x) + math.Log(a) - math.Log(fraction))
}

// gammaTailsOfTinyShape keeps the digits of a P(a, x) that is within about a of 1, for x < a + 1:
// P = x^a / a! (1 + a sum (-x)^n / (n! (a + n))), with ln a! by its series in the zeta function.
func gammaTailsOfTinyShape(a, x float64) tails {
	const euler, zeta2, zeta3 = 0.5772156649015329, math.Pi * math.Pi / 6, 1.2020569031595943
	sum, term := 0.0, 1.0
	for n := 1.0; n < 20; n++ {
		term *= -x / n
		sum += term / (a + n)
	}
	return fromLower(a*(math.Log(x)+euler-a*(zeta2/2-a*zeta3/3)) + math.Log1p(a*sum))
}

// gammaTailsUniform is Temme's expansion, Q = Phi(-z) + phi(z) (c0 + c1/a) / sqrt(a), for
// large a and x near it, where the series and the fraction would take sqrt(a) steps (SIAM J. Math. Anal. 10 (1979) 757).
func gammaTailsUniform(a, x float64) tails {
	z := math.Copysign(math.Sqrt(2*deviance(a, x)), x-a)
	eta := z / math.Sqrt(a)
	c0 := -1.0/3 + eta*(1.0/12+eta*(-2.0/135+eta*(1.0/864+eta/2835)))
	c1 := -1.0/540 + eta*(-1.0/288+eta/378)
	correction := (c0 + c1/a) / math.Sqrt(a)
	if z < 0 {
		return fromLower(logNormalTail(-z) + math.Log1p(-correction*normalHazard(-z)))
	}
	return fromUpper(logNormalTail(z) + math.Log1p(correction*normalHazard(z)))
}

// continuedFraction returns b0 + a1/(b1 + a2/(b2 + ...)) by Lentz's method (Appl. Opt. 15 (1976) 668); terms gives a_n and b_n.
func continuedFraction(b0 float64, terms func(n float64) (a, b float64)) float64 {
	value, c, d := b0, b0, 0.0
	for n := 1.0; n < 1e7; n++ {
		a, b := terms(n)
		c, d = b+a/c, 1/(b+a*d)
		value *= c * d
		if !(math.Abs(c*d-1) > 4*epsilon) {
			return value
		}
	}
	return math.NaN()
}

// logAdd returns ln(a + b) from ln a and ln b.
func logAdd(logA, logB float64) float64 {
	high, low := max(logA, logB), min(logA, logB)
	if math.IsInf(high, 0) {
		return high
	}
	return high + math.Log1p(math.Exp(low-high))
}

// logSubtract returns ln(a - b) from ln a and ln b, for a >= b.
func logSubtract(logA, logB float64) float64 {
	if math.IsInf(logB, -1) {
		return logA
	}
	return logA + logComplement(logB-logA)
}

// logBinomial returns the logarithm of the chance of k successes and m failures, for real
// k, m >= 0, where one trial succeeds with chance p and fails with chance q.
func logBinomial(k, m, p, q float64) float64 {
	n := k + m
	return logPoisson(k, n*p) + logPoisson(m, n*q) - logPoisson(n, n)
}

// betaTails returns the logarithms of the regularised incomplete beta function I_x(a, b) and
// of its complement, for a, b > 0. The caller gives y = 1 - x, which it may know more precisely.
func betaTails(a, b, x, y float64) tails {
	switch {
	case x <= 0:
		return allAbove
	case y <= 0:
		return allBelow
	case x*(b+1) > y*(a+1):
		return fromUpper(logBetaLower(b, a, y, x))
	}
	return fromLower(logBetaLower(a, b, x, y))
}

// logBetaLower is the continued fraction of DiDonato and Morris (ACM Trans. Math. Softw. 18 (1992) 360), for x up to about a/(a+b).
func logBetaLower(a, b, x, y float64) float64 {
	gap := a*y - b*x + 1
	fraction := continuedFraction(gap*(a/(a+1)), func(n float64) (float64, float64) {
		width := a + (2*n - 1)
		shared := n * (b - n) * x / width
		return shared * (a + (n - 1)) / width * (a + b + (n - 1)) * x, n + shared + (a+n)/(width+2)*(gap+n*(1+y))
	})
	return logBinomial(a, b, x, y) + math.Log(a*(b/(a+b))) - math.Log(fraction)
}

func factorial(n int) float64 { return math.Gamma(float64(n + 1)) }

// turnLessOne returns exp(it) - 1, without cancellation at small t.
func turnLessOne(t float64) complex128 { return cmplx.Rect(2*math.Sin(t/2), t/2) * 1i }

// pow1p returns (1 + w)^power, keeping its digits for a tiny w and a huge power.
func pow1p(w complex128, power float64) complex128 {
	if cmplx.Abs(w) > 0.5 {
		return cmplx.Pow(1+w, complex(power, 0))
	}
	return cmplx.Rect(math.Exp(power/2*math.Log1p(real(w)*(2+real(w))+imag(w)*imag(w))), power*cmplx.Phase(1+w))
}
