package dist

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/wilks-hep/wilks/internal/integrate"
)

// Truncate returns the distribution of X given that from <= X <= to.
func Truncate(d Distribution, from, to float64) (Distribution, error) {
	below := justBelow(d, from)
	logMass := LogProbability(d, below, to)
	if !(logMass > math.Inf(-1)) {
		return nil, fmt.Errorf("the distribution has no probability between %g and %g", from, to)
	}
	return truncated{d, below, from, to, logMass}, nil
}

type truncated struct {
	base                     Distribution
	below, from, to, logMass float64
}

func (d truncated) Support() Support {
	s := d.base.Support()
	return Support{max(s.Min, d.from), min(s.Max, d.to), s.Discrete}
}

func (d truncated) LogPDF(x float64) float64 {
	if x < d.from || x > d.to {
		return math.Inf(-1)
	}
	return d.base.LogPDF(x) - d.logMass
}

func (d truncated) LogCDF(x float64) float64 {
	return min(LogProbability(d.base, d.below, min(x, d.to))-d.logMass, 0)
}

func (d truncated) LogSurvival(x float64) float64 {
	return min(LogProbability(d.base, max(x, d.below), d.to)-d.logMass, 0)
}

func (d truncated) Moments() Moments { return expectedMoments(d) }

func (d truncated) Rand(r *rand.Rand) float64 {
	if d.logMass < -5 { // inversion costs about as much as 150 rejected draws
		return Quantile(d, r.Float64())
	}
	for {
		if x := d.base.Rand(r); x >= d.from && x <= d.to {
			return x
		}
	}
}

func (d truncated) expect(g func(float64) float64) float64 {
	if !d.Support().Discrete {
		return integrate.Over(weighted(d, g), landmarks(d)...)
	}
	return Expect(d.base, func(x float64) float64 {
		if x < d.from || x > d.to {
			return 0
		}
		return g(x)
	}) / math.Exp(d.logMass)
}
