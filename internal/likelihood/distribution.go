package likelihood

import (
	"math"
	"math/rand/v2"

	"github.com/wilks-hep/wilks/dist"
)

// An independent distribution has a Poisson or Gaussian law for each entry of the data.
type independent struct {
	mean      Data
	counts    []int // the entries that are Poisson
	gaussians []gaussian
	logMeans  []float64 // by count
	total     float64   // of the counts' means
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
		d.logMeans = append(d.logMeans, max(math.Log(d.mean[i]), -1e100)) // finite, so that 0 ln 0 is 0
		d.total += d.mean[i]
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
	sum := -d.total
	for k, i := range d.counts {
		sum += d.logMeans[k] * data[i]
	}
	for _, g := range d.gaussians {
		pull := (data[g.entry] - d.mean[g.entry]) / g.sigma
		sum -= pull * pull / 2
	}
	return sum
}

func (d *independent) Contrast(other Distribution) (c Contrast) {
	means := other.(*independent).mean
	for _, i := range d.counts {
		c.addCount(d.mean[i], means[i])
	}
	for _, g := range d.gaussians {
		pull := (means[g.entry] - d.mean[g.entry]) / g.sigma
		c.squared += pull * pull
	}
	return c
}
