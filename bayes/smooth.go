package bayes

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/integrate"
	"github.com/wilks-hep/wilks/internal/kernel"
)

// A smoother estimates the density of draws as the prior times the exponential of a polynomial, by a Poisson
// regression on their histogram. Unlike a kernel estimate it is right at a bound, and keeps the prior's poles and steps.
// This is Lindsey's method, with the prior as the carrier (Efron and Tibshirani, Ann. Stat. 24 (1996) 2431).
type smoother struct {
	prior         priorDensity
	edges         []float64
	logMasses     []float64 // the prior's, by bin
	centre, scale float64
	terms         int
}

func newSmoother(prior priorDensity, quantile func(float64) float64, from, to float64) *smoother {
	const bins, leastScale = 200, 20 // The scale is at least the range over that.
	s := &smoother{prior: prior, edges: floats.Span(make([]float64, bins+1), from, to), centre: quantile(0.5)}
	s.scale = max(quantile(0.9)-quantile(0.1), (to-from)/leastScale)
	for i, low := range s.edges[:len(s.edges)-1] {
		// Substituting mu = low + t^4 tames a pole at the lower edge.
		mass := integrate.Fixed(func(t float64) float64 {
			return 4 * t * t * t * math.Exp(prior.logDensity(low+t*t*t*t)-prior.logDensity(s.centre))
		}, 0, math.Pow(s.edges[i+1]-low, 0.25))
		s.logMasses = append(s.logMasses, math.Log(mass)+prior.logDensity(s.centre))
	}
	return s
}

// basis returns Chebyshev polynomials of a variable that is linear in the bulk and logarithmic in the tails.
func (s *smoother) basis(mu float64) []float64 {
	squeeze := func(mu float64) float64 { return math.Asinh((mu - s.centre) / s.scale) }
	low, high := squeeze(s.edges[0]), squeeze(s.edges[len(s.edges)-1])
	t := 2*(squeeze(mu)-low)/(high-low) - 1
	values := append(make([]float64, 0, s.terms), 1, t)
	for k := 2; k < s.terms; k++ {
		values = append(values, 2*t*values[k-1]-values[k-2])
	}
	return values
}

// choose fits with more terms than Akaike's criterion prefers (IEEE Trans. Autom. Control 19 (1974) 716), and keeps that number.
// It also returns the criterion's best score.
// The extra terms turn bias, which no error shows, into variance.
func (s *smoother) choose(sorted []float64, effectiveSize float64) (logDensity func(float64) float64, best float64) {
	const fewest, most, extra = 3, 10, 2
	best, bestTerms := math.Inf(-1), fewest
	for s.terms = fewest; s.terms <= most; s.terms++ {
		_, meanLog := s.fit(sorted)
		if score := meanLog*min(effectiveSize, float64(len(sorted))) - float64(s.terms); score > best {
			best, bestTerms = score, s.terms
		}
	}
	s.terms = bestTerms + extra
	logDensity, _ = s.fit(sorted)
	return logDensity, best
}

// fit returns the log-density, and the log-likelihood per draw. It iterates weighted least squares from the histogram itself.
func (s *smoother) fit(sorted []float64) (logDensity func(float64) float64, meanLog float64) {
	const iterations, logUnderflow = 12, -700
	bins, n := len(s.logMasses), float64(len(sorted))
	shares, logMeans, bases := sharesBetween(s.edges, sorted), make([]float64, bins), make([][]float64, bins)
	for i := range shares {
		logMeans[i], bases[i] = math.Log(shares[i]+0.5/n), s.basis((s.edges[i]+s.edges[i+1])/2)
	}
	weights := make([]float64, s.terms)
	for range iterations {
		normal := kernel.NewCholesky(s.terms)
		clear(weights)
		for i, basis := range bases {
			if mean := math.Exp(logMeans[i]); s.logMasses[i] > math.Inf(-1) {
				floats.AddScaled(weights, mean*(logMeans[i]-s.logMasses[i])+shares[i]-mean, basis)
				for k, value := range basis {
					floats.AddScaled(normal.Row(k), mean*value, basis[:k+1])
				}
			}
		}
		normal.Factor(leastPivot)
		normal.Solve(weights)
		meanLog = 0
		for i, basis := range bases {
			logMeans[i] = max(min(s.logMasses[i]+floats.Dot(weights, basis), 0), logUnderflow)
			meanLog += shares[i]*logMeans[i] - math.Exp(logMeans[i])
		}
	}
	return func(mu float64) float64 {
		return s.prior.logDensity(mu) + floats.Dot(weights, s.basis(mu))
	}, meanLog
}
