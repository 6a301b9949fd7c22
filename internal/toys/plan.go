package toys

import (
	"cmp"

	"github.com/wilks-hep/wilks/internal/profile"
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

// A Plan says what an Ensemble holds.
type Plan struct {
	// Observed is the free fit to the data. Those to the toys have its bounds.
	Observed *profile.Fit
	// Typical says that the data are the alternative's Asimov data, and so stand for its median outcome.
	Typical bool
	// Smooth lets each toy speak for others with a similar S. It needs more than a few events.
	Smooth bool
	// Shares, unless it is 0, is the number of the Sources that a count of toys for each is meant for. They then have signals of many shapes.
	Shares int
	Design
}

// Toys returns the number in all for so many from each source.
func (p Plan) Toys(each int) int {
	n := len(p.Sources)
	return (each*cmp.Or(p.Shares, n) + n - 1) / n * n
}

// A Design fixes the toys of an Ensemble. A hypothesis is a full set of parameters.
type Design struct {
	Statistic Statistic
	// Tested holds hypotheses in order of mu. Between them, the Ensemble interpolates.
	Tested      [][]float64
	Alternative []float64
	// Signed says that mu is no signal strength: it may have any value, and 0 is not special.
	Signed bool
	// Held lists the parameters that a hypothesis fixes, if there are more than mu. There is then one tested hypothesis.
	Held []int
	// The statistic at each tested hypothesis is nearly a function of S, the simple log-likelihood ratio of its guide to
	// the base. So it is if those are the two fits that make the statistic, for data like the ones at which its tail begins.
	Guides [][]float64
	Base   []float64
	// Sources are where toys come from in turn. They should lie where the tails begin that are to be measured.
	Sources []Source
	Seed    uint64
	// Stream tells apart the ensembles that share a Seed.
	Stream uint64
}

// A Source is a hypothesis whose density is multiplied by exp(Tilt S), for some guide.
type Source struct {
	Hypothesis, Guide []float64
	Tilt              float64
}
