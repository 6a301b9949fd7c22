package toys

import (
	"math"
	"math/cmplx"
	"sync"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/wilks-hep/wilks/internal/likelihood"
)

// A standInLaw is the distribution of S, the simple log-likelihood ratio that stands in for the statistic, under both
// hypotheses. It needs no toys: it is the Fourier transform of a characteristic function (Hu and Nielsen, arXiv:physics/9906010).
// A Gaussian jitter, a few grid steps wide, is added to S so that the transform converges where counts are discrete.
type standInLaw struct {
	low, step, jitter float64
	means             [2]float64
	// cumulative has the probability up to each point of the grid. It lacks that of an infinite S, and of what is too rare to be known.
	cumulative [2][]float64
}

const (
	gridPoints = 1024
	// jitterSteps brings the characteristic function down to rounding errors by the highest frequency.
	jitterSteps = 2.6
	// noise is the probability of a grid point below which the transform's rounding errors show.
	noise = 1e-13
)

var transforms = sync.Pool{New: func() any { return fourier.NewFFT(gridPoints) }}

func newStandInLaw(guide likelihood.Contrast, hypotheses [2]likelihood.Contrast) *standInLaw {
	const sigmas, steps, margin = 7.5, 3, 0.025 // how far the grid reaches; the margin is for the jitter
	cumulants := []likelihood.Cumulants{guide.Cumulants(hypotheses[tested], 0), guide.Cumulants(hypotheses[alternative], 0)}
	// The tested hypothesis's far tail, where the alternative lies, is found from its tilt to there.
	const farApart = 3
	if gap := cumulants[tested].Mean - cumulants[alternative].Mean; gap > farApart*math.Sqrt(cumulants[tested].Variance) {
		cumulants = append(cumulants, guide.Cumulants(hypotheses[tested], -1))
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, k := range cumulants {
		reach := sigmas*math.Sqrt(k.Variance) + steps*k.LongestStep + 1e-9
		low, high = min(low, k.Mean-reach), max(high, k.Mean+reach)
	}
	law := &standInLaw{low: low - margin*(high-low), step: (1 + 2*margin) * (high - low) / gridPoints}
	law.jitter, law.means = jitterSteps*law.step, [2]float64{cumulants[tested].Mean, cumulants[alternative].Mean}
	for h := range law.cumulative {
		law.cumulative[h] = law.masses(cumulants[h], 0)
	}
	if len(cumulants) > 2 {
		tilted := cumulants[2]
		tilted.Mean -= law.jitter * law.jitter // the jitter is tilted too
		for j, mass := range law.masses(tilted, -1) {
			if law.centre(j) < (law.means[tested]+law.means[alternative])/2 {
				law.cumulative[tested][j] = mass
			}
		}
	}
	for _, masses := range law.cumulative {
		for j := 1; j < len(masses); j++ {
			masses[j] += masses[j-1]
		}
	}
	return law
}

// centre returns the middle of the step that ends at a point of the grid.
func (law *standInLaw) centre(j int) float64 { return law.low + (float64(j)-0.5)*law.step }

// masses returns the probability of each step, with a tilt undone.
func (law *standInLaw) masses(k likelihood.Cumulants, tilt float64) []float64 {
	spectrum := make([]complex128, gridPoints/2+1)
	k.Characteristic(spectrum, 2*math.Pi/(gridPoints*law.step), law.centre(0), law.jitter)
	for j, value := range spectrum {
		spectrum[j] = cmplx.Conj(value) / gridPoints
	}
	transform := transforms.Get().(*fourier.FFT)
	defer transforms.Put(transform)
	masses := transform.Sequence(nil, spectrum)
	for j, mass := range masses {
		switch {
		case mass < noise:
			masses[j] = 0
		case tilt != 0:
			masses[j] *= math.Exp(k.LogNormaliser + tilt*tilt*law.jitter*law.jitter/2 - tilt*law.centre(j))
		}
	}
	return masses
}

// covers reports whether a value of S lies on the grid.
func (law *standInLaw) covers(s float64) bool {
	return s >= law.low && s < law.low+(gridPoints-1)*law.step
}

// knows reports whether the law can be trusted at a value of S. Far into the alternative's
// tail, the masses that were dropped as noise are no longer a negligible share.
func (law *standInLaw) knows(s float64) bool {
	const deepest = 1e6 * noise
	return s > law.means[alternative] || law.below(s)[alternative] > deepest
}

// below returns the probabilities of the finite values of S up to s.
func (law *standInLaw) below(s float64) (p [2]float64) {
	place := min(max((s-law.low)/law.step, 0), gridPoints-1)
	j := min(int(place), gridPoints-2)
	for h, sums := range law.cumulative {
		p[h] = sums[j] + (place-float64(j))*(sums[j+1]-sums[j])
	}
	return p
}

func (law *standInLaw) between(from, to float64) [2]float64 {
	low, high := law.below(from), law.below(to)
	return [2]float64{high[tested] - low[tested], high[alternative] - low[alternative]}
}
