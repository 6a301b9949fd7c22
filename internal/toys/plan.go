// Package toys finds the distribution of a test statistic, by toys or by a sum over every outcome.
//
// Both give an Ensemble: data sets, each with its profile likelihood at a few values of mu and
// its probability there. Toys come from a mixture of sources, and are weighted to any
// hypothesis by the ratio of densities, so one Ensemble serves a range of mu and reaches far into the tails.
package toys

import (
	"crypto/sha256"
	"fmt"

	"github.com/wilks-hep/wilks/internal/likelihood"
)

// Statistic names a test statistic. Large values speak against the tested mu.
type Statistic int

const (
	// Upper is the profile likelihood ratio, or 0 if the best fit is above the tested mu.
	Upper Statistic = iota
	// TwoSided is the profile likelihood ratio. At mu = 0 it is the statistic of discovery.
	TwoSided
	// Ratio is Neyman and Pearson's: -2 ln of the tested hypothesis's density over the alternative's.
	Ratio
)

// A Plan says what an Ensemble holds. A hypothesis is a full set of parameters.
type Plan struct {
	Likelihood likelihood.Likelihood
	Observed   likelihood.Data
	// Best is the free fit to the observed data.
	Best      []float64
	Statistic Statistic
	// LowestMu bounds the best fit: 0, or minus infinity.
	LowestMu float64
	// Tested holds hypotheses in order of mu. Between them, the Ensemble interpolates.
	Tested      [][]float64
	Alternative []float64
	// Sources are the hypotheses that toys come from in turn. They must cover the others, and the observed data.
	Sources [][]float64
	Seed    uint64
	// Stream tells apart the ensembles that share a Seed.
	Stream uint64
}

// key names the toys from first to last, among those of one likelihood.
func (p *Plan) key(first, last int) string {
	text := fmt.Appendf(nil, "%v", []any{p.Statistic, p.LowestMu, p.Tested, p.Alternative, p.Sources, p.Seed, p.Stream, first, last})
	return fmt.Sprintf("%.16x", sha256.Sum256(text))
}

func (p *Plan) distributions(hypotheses ...[]float64) []likelihood.Distribution {
	laws := make([]likelihood.Distribution, len(hypotheses))
	for i, x := range hypotheses {
		laws[i] = p.Likelihood.Distribution(x)
	}
	return laws
}
