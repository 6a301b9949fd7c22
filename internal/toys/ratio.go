package toys

import (
	"math"
	"math/cmplx"
	"sync"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/wilks-hep/wilks/internal/likelihood"
)

// A ratioLaw is the distribution of L, the simple log-likelihood ratio, under the sum of its two hypotheses. It needs
// no toys: it is the Fourier transform of a characteristic function (Hu and Nielsen, arXiv:physics/9906010).
// A Gaussian jitter, a few grid steps wide, is added to L so that the transform converges where counts are discrete.
type ratioLaw struct {
	low, step, jitter float64
	// cumulative has the mass up to each point of the grid. It ends at 2, less the mass where L is infinite.
	cumulative []float64
}

const (
	gridPoints = 2048
	// jitterSteps brings the characteristic function down to rounding errors by the highest frequency.
	jitterSteps = 2.6
	// noise is the mass below which the transform's rounding errors show.
	noise = 1e-11
)

var transforms = sync.Pool{New: func() any { return fourier.NewFFT(gridPoints) }}

func newRatioLaw(c likelihood.Contrast) *ratioLaw {
	const sigmas, steps, margin = 8, 3, 0.02 // how far the grid reaches; the margin is for the jitter
	cumulants := c.Cumulants()
	low, high := math.Inf(1), math.Inf(-1)
	for _, k := range cumulants {
		reach := sigmas*math.Sqrt(k.Variance) + steps*k.LongestStep + 1e-9
		low, high = min(low, k.Mean-reach), max(high, k.Mean+reach)
	}
	width := (1 + 2*margin) * (high - low)
	law := &ratioLaw{low: low - margin*(high-low), step: width / gridPoints}
	law.jitter = jitterSteps * law.step

	spectrum, spacing := make([]complex128, gridPoints/2+1), 2*math.Pi/width
	for _, k := range cumulants {
		// Half a step back, each point has the mass of the step that ends at it.
		k.AddCharacteristic(spectrum, spacing, law.low-law.step/2, law.jitter)
	}
	for j, value := range spectrum {
		spectrum[j] = cmplx.Conj(value) / gridPoints
	}
	transform := transforms.Get().(*fourier.FFT)
	defer transforms.Put(transform)
	law.cumulative = transform.Sequence(nil, spectrum)
	sum := 0.0
	for j, mass := range law.cumulative {
		sum += max(mass, 0)
		law.cumulative[j] = sum
	}
	return law
}

// covers reports whether a value of L lies on the grid.
func (law *ratioLaw) covers(ratio float64) bool {
	return ratio >= law.low && ratio < law.low+(gridPoints-1)*law.step
}

func (law *ratioLaw) below(ratio float64) float64 {
	place := min(max((ratio-law.low)/law.step, 0), gridPoints-1)
	j := min(int(place), gridPoints-2)
	return law.cumulative[j] + (place-float64(j))*(law.cumulative[j+1]-law.cumulative[j])
}

// mass returns that of the finite values of L in a range.
func (law *ratioLaw) mass(from, to float64) float64 { return law.below(to) - law.below(from) }
