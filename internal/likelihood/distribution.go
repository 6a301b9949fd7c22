package likelihood

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/wilks-hep/wilks/dist"
)

// An independent distribution has a Poisson or Gaussian law for each entry of the data.
type independent struct {
	mean      Data
	counts    []int // the entries that are Poisson
	gaussians []gaussian
	// A count's density is taken relative to that at a typical mean, which keeps its digits however large it is.
	typical   Data
	logRatios []float64 // by count: of its mean to the typical one
	excess    float64   // of all the means over the typical ones
}

type gaussian struct {
	entry int
	sigma float64
}

// Distribution implements Likelihood.
func (b *Binned) Distribution(x []float64) Distribution {
	d := &independent{mean: b.Asimov(x), typical: b.typicalCounts()}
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
		excess := d.mean[i] - d.typical[i]
		logRatio := math.Log(d.mean[i] / d.typical[i])
		if math.Abs(excess) < d.typical[i]/2 {
			logRatio = math.Log1p(excess / d.typical[i])
		}
		d.logRatios = append(d.logRatios, max(logRatio, -1e100)) // finite, so that 0 ln 0 is 0
		d.excess += excess
	}
	return d
}

// typicalCounts returns a positive mean for each entry of the data that is a count.
func (b *Binned) typicalCounts() Data {
	typical := make(Data, b.bins+len(b.model.Parameters))
	for cell, yield := range b.nominal {
		typical[b.binOfCell[cell]] += yield
	}
	for _, p := range b.constraints.poissons {
		typical[b.bins+p.parameter] = p.tau
	}
	for i := range typical {
		if i < len(b.observed) && b.observed[i] >= 0 {
			typical[i] = b.observed[i]
		}
		typical[i] = max(typical[i], 1)
	}
	return typical
}

// Whole returns data with whole numbers of events in the bins, and whether any moved by more than a hundredth.
// It rounds the running sum, so that bins of less than half an event each still get their share.
func (b *Binned) Whole(data Data) (whole Data, moved bool) {
	whole = slices.Clone(data)
	carried := 0.0
	for bin, n := range data[:b.bins] {
		if n != math.Floor(n) && n > 0 {
			whole[bin] = max(math.Floor(n+carried+0.5), 0)
			carried += n - whole[bin]
			moved = moved || math.Abs(whole[bin]-n) > 0.01
		}
	}
	return whole, moved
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
	sum := -d.excess
	for k, i := range d.counts {
		sum += d.logRatios[k] * data[i]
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
