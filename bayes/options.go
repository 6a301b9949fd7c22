// Package bayes gives the posterior of a model's parameters of interest, with the nuisance parameters
// integrated out, and compares a signal with the model's null by Bayes factors.
//
// Each nuisance parameter has its constraint as its prior, or else a flat one, within its bounds.
// In a result NaN stands for a value that does not exist; the Notes say why.
package bayes

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/mc"
)

// Options adjusts Posterior. The zero value is right.
type Options struct {
	// Prior is that of each parameter of interest that Priors gives none. Its keys are patterns, as for model.Model.MatchParameters.
	Prior  Prior
	Priors map[string]Prior
	Method Method
	// CL is the probability within the limit and the intervals. Zero means 0.95.
	CL float64
	// Mu is the value of the first parameter of interest that the Bayes factor compares with the null, and Tested gives values
	// by name. The rest are at their null. With neither, signal strengths are tested at 1, and other parameters not at all.
	Mu     float64
	Tested infer.Hypothesis

	// PriorOdds are those of a signal against none. Zero means 1.
	PriorOdds float64
	// FalseClaimLoss is the cost of deciding for a signal that is not there, and MissLoss that
	// of deciding against one that is. Zero means 1.
	FalseClaimLoss, MissLoss float64

	// EffectiveSamples is the effective sample size of every parameter of interest at which NUTS stops. Zero means
	// at least 1,000, and as many more as give 0.5% on the limit within a budget of work.
	EffectiveSamples int
	Seed             uint64
	// Threads is the number of goroutines. Zero means one per core. It never changes a result.
	Threads int
	// Progress, if set, is told how many draws are done. Several goroutines may call it at once.
	Progress func(done, total int)
}

// Method says how the nuisance parameters are integrated out.
type Method int

const (
	// Auto uses quadrature where the dimensions are few and it proves accurate, and NUTS elsewhere.
	Auto Method = iota
	// Quadrature uses nested Gauss-Legendre rules, and fails where Auto would not use them. It is for one parameter of interest.
	Quadrature
	// NUTS draws chains with the No-U-Turn sampler.
	NUTS
)

func (m Method) String() string { return [...]string{"auto", "quadrature", "nuts"}[m] }

// MarshalText returns the name that the command line uses.
func (m Method) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

const fewestSamples, mostSamples = 400, 200_000

// Check reports an option that is out of range.
func (o Options) Check() error {
	for _, option := range []struct {
		name  string
		value float64
	}{
		{"ratio of prior odds", o.PriorOdds},
		{"loss for a false claim", o.FalseClaimLoss}, {"loss for a missed signal", o.MissLoss},
	} {
		if !(option.value >= 0) || math.IsInf(option.value, 1) {
			return fmt.Errorf("the %s is %v; give a positive number", option.name, option.value)
		}
	}
	switch {
	case o.CL != 0 && !(o.CL >= 0.5 && o.CL <= 0.9999999):
		return fmt.Errorf("the credibility level is %v; give a fraction from 0.5 to 0.9999999, such as 0.95", o.CL)
	case o.EffectiveSamples != 0 && (o.EffectiveSamples < fewestSamples || o.EffectiveSamples > mostSamples):
		return fmt.Errorf("the number of effective samples is %d; give %d to %d", o.EffectiveSamples, fewestSamples, mostSamples)
	case o.Threads < 0 || o.Threads > 4096:
		return fmt.Errorf("the number of threads is %d; give 1 to 4096, or 0 for one per core", o.Threads)
	case uint(o.Method) > uint(NUTS):
		return fmt.Errorf("method %d is not one of this package's constants", o.Method)
	}
	err := o.Prior.check()
	for _, pattern := range slices.Sorted(maps.Keys(o.Priors)) {
		err = cmp.Or(err, o.Priors[pattern].check())
	}
	return err
}

func (o Options) withDefaults() Options {
	o.CL, o.PriorOdds = cmp.Or(o.CL, 0.95), cmp.Or(o.PriorOdds, 1)
	o.FalseClaimLoss, o.MissLoss = cmp.Or(o.FalseClaimLoss, 1), cmp.Or(o.MissLoss, 1)
	o.Seed = cmp.Or(o.Seed, mc.DefaultSeed)
	if o.Progress == nil {
		o.Progress = func(int, int) {}
	}
	return o
}
