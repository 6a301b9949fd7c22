package sample

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/dist"
)

// Posterior updates a conjugate prior on the one parameter of the family that is not fixed: a beta
// prior on p, a gamma prior on a rate or a Poisson mean, or a normal prior on a normal mean.
// For any other prior, give the product of prior and likelihood to [dist.FromDensity].
func (s *Sample) Posterior(family dist.Family, fixed map[string]float64, prior dist.Distribution) (dist.Distribution, error) {
	if s.eventWeights {
		return nil, errEventWeights
	}
	if err := checkFixed(family, fixed); err != nil {
		return nil, err
	}
	if len(fixed) != len(family.Parameters)-1 {
		return nil, fmt.Errorf("a prior is for one parameter; fix all the others of %s", family)
	}
	free, known := "", 1.0 // n, k, shape or sigma
	values := slices.Repeat([]float64{1}, len(family.Parameters))
	for i, p := range family.Parameters {
		if value, isFixed := fixed[p.Name]; isFixed {
			values[i], known = value, value
		} else {
			free = p.Name
		}
	}
	member, err := family.New(values...) // its support is that of all members with the fixed parameters
	if err != nil {
		return nil, err
	}
	if support := member.Support(); s.Min() < support.Min || s.Max() > support.Max || support.Discrete && !s.Whole() {
		return nil, impossible(family, s)
	}
	return s.update(family.Name, free, known, prior)
}

func (s *Sample) update(family, parameter string, known float64, prior dist.Distribution) (dist.Distribution, error) {
	sum, total := 0.0, s.size*known
	for x, count := range s.distinct {
		sum += x * count
	}
	if prior == (dist.Uniform{Max: 1}) {
		prior = dist.Beta{Alpha: 1, Beta: 1}
	}
	switch prior := prior.(type) {
	case dist.Beta: // Alpha gains the successes, and Beta the failures.
		if family == "bernoulli" || family == "binomial" && parameter == "p" {
			return dist.Beta{Alpha: prior.Alpha + sum, Beta: prior.Beta + (total - sum)}, nil
		} else if parameter == "p" {
			return dist.Beta{Alpha: prior.Alpha + total, Beta: prior.Beta + (sum - total)}, nil
		}
	case dist.Gamma: // Shape gains the events, and Rate the exposure.
		if family == "poisson" {
			return dist.Gamma{Shape: prior.Shape + sum, Rate: prior.Rate + s.size}, nil
		} else if parameter == "rate" {
			return dist.Gamma{Shape: prior.Shape + total, Rate: prior.Rate + sum}, nil
		}
	case dist.Normal:
		if family == "normal" && parameter == "mean" {
			sigma := known / math.Sqrt(s.size)
			gain := prior.Sigma / math.Hypot(prior.Sigma, sigma)
			return dist.Normal{Mean: prior.Mean + gain*gain*(s.moments().mean-prior.Mean), Sigma: gain * sigma}, nil
		}
	}
	return nil, errors.New("the prior is not conjugate: use beta for p, gamma for a rate or a Poisson mean, or normal for a normal mean")
}

// Estimates are the usual summaries of a posterior.
type Estimates struct {
	MAP float64 `json:"map"`
	// Mean has the least mean square error, and Std is the root of that error.
	Mean   float64 `json:"mean"`
	Std    float64 `json:"std"`
	Median float64 `json:"median"`
	CL     float64 `json:"cl"`
	// Interval leaves out equal tails.
	Interval [2]float64 `json:"interval"`
}

// Estimate summarises a posterior. A cl of zero means 0.95.
func Estimate(posterior dist.Distribution, cl float64) (*Estimates, error) {
	cl, err := level(cl, 0.95)
	if err != nil {
		return nil, err
	}
	m := posterior.Moments()
	return &Estimates{dist.Mode(posterior), m.Mean, math.Sqrt(m.Variance), dist.Median(posterior), cl, central(posterior, cl)}, nil
}
