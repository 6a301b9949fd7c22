package likelihood

import (
	"math"
	"math/rand/v2"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/kernel"
)

// An independent distribution has a Poisson or Gaussian law for each entry of the data.
// Its log-density is linear in them: natural . data - logNormaliser.
type independent struct {
	mean          Data
	counts        []int // the entries that are Poisson
	gaussians     []gaussian
	natural       []float64 // by count
	logNormaliser float64
}

type gaussian struct {
	entry int
	sigma float64
}

// Distribution implements Likelihood.
func (b *Binned) Distribution(x []float64) Distribution {
	d := &independent{mean: b.Asimov(x)}
	for bin, mean := range d.mean[:b.bins] {
		if !math.IsNaN(mean) {
			d.counts = append(d.counts, bin)
		}
	}
	for _, p := range b.constraints.poissons {
		d.counts = append(d.counts, b.bins+p.parameter)
	}
	for p, precision := range b.constraints.precision {
		if precision > 0 {
			d.gaussians = append(d.gaussians, gaussian{b.bins + p, 1 / math.Sqrt(precision)})
		}
	}
	for _, i := range d.counts {
		d.natural = append(d.natural, max(math.Log(d.mean[i]), -1e100)) // finite, so that 0 ln 0 is 0
		d.logNormaliser += d.mean[i]
	}
	return d
}

func (d *independent) Draw(dst Data, rng *rand.Rand) Data {
	dst = append(dst[:0], d.mean...)
	for _, i := range d.counts {
		dst[i] = dist.Poisson{Mean: dst[i]}.Rand(rng)
	}
	for _, g := range d.gaussians {
		dst[g.entry] += g.sigma * rng.NormFloat64()
	}
	return dst
}

func (d *independent) LogDensity(data Data) float64 {
	sum := -d.logNormaliser
	for k, i := range d.counts {
		sum += d.natural[k] * data[i]
	}
	for _, g := range d.gaussians {
		pull := (data[g.entry] - d.mean[g.entry]) / g.sigma
		sum -= pull * pull / 2
	}
	return sum
}

var _ = kernel.Dot
