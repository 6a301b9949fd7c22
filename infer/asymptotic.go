package infer

import (
	"math"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/profile"
)

// The asymptotic formulae are those of Cowan, Cranmer, Gross and Vitells, Eur. Phys. J. C 71 (2011) 1554.

var unitNormal = dist.Normal{Sigma: 1}

// A gaussianLaw gives the asymptotic distribution of a test statistic. The statistic is a rising function of
// a deficit T, which is Gaussian with unit width: about 0 under the alternative, and about -separation if the tested mu holds.
type gaussianLaw struct {
	statistic Statistic
	// separation is the square root of the statistic of the alternative's Asimov data.
	separation float64
}

func newGaussianLaw(statistic Statistic, asimovRise float64) gaussianLaw {
	return gaussianLaw{statistic, max(math.Sqrt(max(asimovRise, 0)), 1e-6)}
}

// deficit returns T for a value of the statistic.
func (g gaussianLaw) deficit(q float64) float64 {
	s := g.separation
	if g.statistic == Ratio || g.statistic == QTilde && q > s*s {
		return (q - s*s) / (2 * s)
	}
	return math.Sqrt(max(q, 0)) - s
}

// value undoes deficit.
func (g gaussianLaw) value(deficit float64) float64 {
	s := g.separation
	if g.statistic == Ratio || g.statistic == QTilde && deficit > 0 {
		return s * (s + 2*deficit)
	}
	return math.Pow(max(deficit+s, 0), 2)
}

// logTails returns the logarithms of CLs+b and CLb.
func (g gaussianLaw) logTails(deficit float64) (tested, alternative float64) {
	return unitNormal.LogSurvival(deficit + g.separation), unitNormal.LogSurvival(deficit)
}

func (g gaussianLaw) logCLs(deficit float64) float64 {
	tested, alternative := g.logTails(deficit)
	if math.IsInf(tested, -1) {
		return tested
	}
	return tested - alternative
}

func (g gaussianLaw) band() (cls Band) {
	for i, sigmas := range bandSigmas {
		cls[i] = math.Exp(g.logCLs(-sigmas))
	}
	return cls
}

// separationAtLimit returns the separation at which the band's CLs, a number of sigmas from its median, is alpha.
func separationAtLimit(alpha, sigmas float64) float64 {
	return sigmas + unitNormal.InverseLogSurvival(math.Log(alpha)+unitNormal.LogCDF(sigmas))
}

// ruledOut is a statistic past which an impossible signal, such as one that makes a yield negative, counts as infinitely unlikely.
const ruledOut = 50

// exclusionKnots returns, at mu, the statistic of an experiment and that of its Asimov data, with their slopes.
func (a *analysis) exclusionKnots(e *experiment, mu float64) (q, asimov profile.Knot, err error) {
	if asimov, err = e.asimov.Approach(a.ctx, mu, ruledOut); err != nil {
		return q, asimov, err
	}
	if a.options.Statistic != Ratio && e.Best.At > mu {
		return profile.Knot{At: mu}, asimov, nil
	}
	if q, err = e.Approach(a.ctx, mu, ruledOut); err != nil || a.options.Statistic != Ratio {
		return q, asimov, err
	}
	null, err := a.nullRise(e)
	q.Value -= null
	return q, asimov, err
}

// nullRise returns twice the log-likelihood ratio of the best fit to that with no signal.
func (a *analysis) nullRise(e *experiment) (float64, error) {
	if e.onlySignal {
		return math.Inf(1), nil
	}
	rise, err := e.Rise(a.ctx, 0)
	return rise.Value, err
}

// logCLsAt returns the observed ln CLs a short way from where the knots were found.
func (a *analysis) logCLsAt(q, asimov profile.Knot, step float64) float64 {
	law := newGaussianLaw(a.options.Statistic, asimov.Value+step*asimov.Slope)
	return law.logCLs(law.deficit(q.Value + step*q.Slope))
}
