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
	// separation is the square root of the statistic of the alternative's Asimov data.
	separation float64
	// reach is the distance from the tested mu to the lower bound of the best fit, in standard deviations.
	reach float64
	// ratio says that the statistic is the simple likelihood ratio.
	ratio bool
}

// law returns that of the exclusion statistic at mu, given its value for the Asimov data.
func (a *analysis) law(mu, asimov float64) gaussianLaw {
	separation := max(math.Sqrt(max(asimov, 0)), 1e-6)
	return gaussianLaw{separation, separation * (1 - a.lowest/max(mu, 1e-300)), a.options.Statistic == Ratio}
}

// deficit returns T for a value of the statistic.
func (g gaussianLaw) deficit(q float64) float64 {
	if g.ratio {
		return (q - g.separation*g.separation) / (2 * g.separation)
	}
	return profile.Pull(q, g.reach) - g.separation
}

// value undoes deficit.
func (g gaussianLaw) value(deficit float64) float64 {
	if g.ratio {
		return g.separation * (g.separation + 2*deficit)
	}
	return profile.Statistic(max(deficit+g.separation, 0), g.reach)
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

// curves returns ln CLs for each entry of the band, and for an observed statistic.
func (g gaussianLaw) curves(q float64) (logCLs limits) {
	for i, sigmas := range bandSigmas {
		logCLs[i] = g.logCLs(-sigmas)
	}
	logCLs[observedCurve] = g.logCLs(g.deficit(q))
	return logCLs
}

// separationAtLimit returns the separation at which the band's CLs, a number of sigmas from its median, is alpha.
func separationAtLimit(alpha, sigmas float64) float64 {
	return sigmas + unitNormal.InverseLogSurvival(math.Log(alpha)+unitNormal.LogCDF(sigmas))
}

// exclusionStatistics returns, at mu, the statistic of an experiment and that of its Asimov data, with their slopes.
func (a *analysis) exclusionStatistics(e *experiment, mu float64) (q, asimov profile.Tangent, err error) {
	if asimov, err = e.asimov.Approach(mu, profile.RuledOut); err != nil {
		return q, asimov, err
	}
	if mu < a.bias(e) {
		asimov = profile.Tangent{At: mu}
	}
	if a.options.Statistic != Ratio && e.Best.At > mu {
		return profile.Tangent{At: mu}, asimov, nil
	}
	if q, err = e.Approach(mu, profile.RuledOut); err != nil || a.options.Statistic != Ratio {
		return q, asimov, err
	}
	null, err := e.nullStatistic()
	q.Value -= null
	return q, asimov, err
}

// bias returns the best fit to an experiment's Asimov data, which only a penalty takes above 0. They exclude nothing below it.
func (a *analysis) bias(e *experiment) float64 {
	if !a.Objective.Penalised() {
		return 0
	}
	return max(e.asimov.Best.At, 0)
}

// nullStatistic returns -2 ln of the profile likelihood ratio with no signal.
func (e *experiment) nullStatistic() (float64, error) {
	if e.onlySignal {
		return math.Inf(1), nil
	}
	t, err := e.TwiceDeltaNLL(0)
	return t.Value, err
}

// significance returns the Z of a one-sided p-value, given its logarithm.
func significance(logP float64) float64 { return unitNormal.InverseLogSurvival(logP) }

// withSlope returns a function of two profiles where they were found, and its slope by mu.
func withSlope(q, asimov profile.Tangent, f func(q, asimov float64) float64) (value, slope float64) {
	step := 1e-6 * q.At
	value = f(q.Value, asimov.Value)
	return value, (f(q.Value+step*q.Slope, asimov.Value+step*asimov.Slope) - value) / step
}
