package sample

import (
	"fmt"
	"math"

	"github.com/wilks-hep/wilks/dist"
)

// An Efficiency is a share of trials that passed, with central intervals.
type Efficiency struct {
	Value float64 `json:"efficiency"`
	CL    float64 `json:"cl"`
	// Interval is that of Clopper and Pearson, which never covers less than CL (Biometrika 26 (1934) 404).
	Interval [2]float64 `json:"interval"`
	// Wilson inverts the normal approximation, and Jeffreys is Bayesian. Both cover CL on average
	// (Brown, Cai and DasGupta, Stat. Sci. 16 (2001) 101).
	Wilson   [2]float64 `json:"wilson"`
	Jeffreys [2]float64 `json:"jeffreys"`
}

// NewEfficiency returns the efficiency of passed out of total trials. A cl of zero means 0.95.
func NewEfficiency(passed, total int, cl float64) (*Efficiency, error) {
	cl, err := level(cl, 0.95)
	if err != nil {
		return nil, err
	}
	if passed < 0 || passed > total || total == 0 {
		return nil, fmt.Errorf("%d of %d cannot pass; give the number that passed, then the total", passed, total)
	}
	k, n, tail := float64(passed), float64(total), (1-cl)/2
	z := dist.UpperQuantile(dist.Normal{Sigma: 1}, tail)
	e := &Efficiency{Value: k / n, CL: cl, Interval: [2]float64{0, 1}, Wilson: [2]float64{0, 1}, Jeffreys: [2]float64{0, 1}}
	wilson := around((k+z*z/2)/(n+z*z), z*math.Sqrt(k*(n-k)/n+z*z/4)/(n+z*z))
	jeffreys := central(dist.Beta{Alpha: k + 0.5, Beta: n - k + 0.5}, cl)
	if passed > 0 {
		e.Interval[0], e.Wilson[0], e.Jeffreys[0] = dist.Quantile(dist.Beta{Alpha: k, Beta: n - k + 1}, tail), wilson[0], jeffreys[0]
	}
	if passed < total {
		e.Interval[1], e.Wilson[1], e.Jeffreys[1] = dist.UpperQuantile(dist.Beta{Alpha: k + 1, Beta: n - k}, tail), wilson[1], jeffreys[1]
	}
	return e, nil
}

// central returns the interval that leaves out equal tails.
func central(d dist.Distribution, cl float64) [2]float64 {
	return [2]float64{dist.Quantile(d, (1-cl)/2), dist.UpperQuantile(d, (1-cl)/2)}
}
