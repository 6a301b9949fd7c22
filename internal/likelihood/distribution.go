package likelihood

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/wilks-hep/wilks/dist"
)

// A Distribution is the law of the data at one set of parameters.
type Distribution struct {
	// laws has one for each part of the Data. The first covers the auxiliary counts.
	laws      []*poissons
	x         []float64
	expected  []float64 // the auxiliary measurements
	gaussians []gaussian
	twoWidths []twoWidths
}

// A gaussian is an auxiliary measurement of that shape.
type gaussian struct {
	parameter int
	sigma     float64
}

// Distribution returns how data are distributed at x.
func (o *Objective) Distribution(x []float64) *Distribution {
	d := &Distribution{x: x, expected: slices.Clone(x), twoWidths: o.constraints.twoWidths}
	counts, typical := slices.Repeat([]float64{math.NaN()}, len(x)), make([]float64, len(x))
	for _, c := range o.constraints.poissons {
		d.expected[c.parameter] *= c.tau
		counts[c.parameter], typical[c.parameter] = d.expected[c.parameter], c.tau
	}
	for p, precision := range o.constraints.precision {
		if precision > 0 && o.Parameters[p].Constraint.SigmaBelow == 0 {
			d.gaussians = append(d.gaussians, gaussian{p, 1 / math.Sqrt(precision)})
		}
	}
	d.laws = append(d.laws, newPoissons(counts, typical))
	for i := range o.parts {
		t := &o.parts[i]
		means := slices.Clone(t.predict(gather(t.x, x, t.parameters)))
		for bin, mean := range means {
			if !(mean > negligible) {
				means[bin] = 0
			}
		}
		for _, at := range o.leftOut {
			if at.term == i && means != nil {
				means[at.bin] = math.NaN()
			}
		}
		if own := t.law(means); own != nil {
			d.laws = append(d.laws, own)
		}
	}
	return d
}

// Tilted returns a distribution with its density multiplied by (p(guide)/p(base))^tilt. Given that ratio,
// its data are distributed as before (Siegmund, Ann. Statist. 4 (1976) 673).
func (o *Objective) Tilted(own, base, guide *Distribution, tilt float64) *Distribution {
	moved := slices.Clone(own.x)
	for i := range moved {
		moved[i] += tilt * (guide.x[i] - base.x[i])
	}
	o.CopyChoices(moved, own.x)
	d := o.Distribution(moved)
	for k, counts := range d.laws {
		means := slices.Clone(own.laws[k].mean)
		for i, mean := range means {
			a, b := base.laws[k].mean[i], guide.laws[k].mean[i]
			means[i] = max(mean+tilt*(b-a), 0)
			if mean > 0 && a > 0 && b > 0 {
				means[i] = min(mean*math.Pow(b/a, tilt), mean+2*math.Abs(tilt*(b-a))) // a rare count must not grow without end
			}
		}
		d.laws[k] = newPoissons(means, counts.typical)
	}
	return d
}

// Asimov returns the data that x predicts, auxiliary measurements included.
func (o *Objective) Asimov(x []float64) Data {
	d := o.Distribution(x)
	data := Data{d.expected}
	for _, l := range d.laws[1:] {
		data = append(data, l.mean)
	}
	return data
}

// Draw returns a toy, which reuses the storage of dst.
func (d *Distribution) Draw(dst Data, rng *rand.Rand) Data {
	if dst == nil {
		dst = make(Data, len(d.laws))
	}
	for i, l := range d.laws {
		dst[i] = l.draw(dst[i], rng)
	}
	aux := dst.Auxiliary()
	for p, count := range aux {
		if math.IsNaN(count) {
			aux[p] = d.expected[p]
		}
	}
	for _, g := range d.gaussians {
		aux[g.parameter] += g.sigma * rng.NormFloat64()
	}
	for _, t := range d.twoWidths {
		aux[t.parameter] = t.law(d.expected).Rand(rng)
	}
	return dst
}

// LogDensity returns the log-probability of data, less a term that depends on them alone.
func (d *Distribution) LogDensity(data Data) (sum float64) {
	for i, l := range d.laws {
		sum += l.logDensity(data[i])
	}
	aux := data.Auxiliary()
	for _, g := range d.gaussians {
		pull := (aux[g.parameter] - d.expected[g.parameter]) / g.sigma
		sum -= pull * pull / 2
	}
	for _, t := range d.twoWidths {
		sum += t.law(d.expected).LogPDF(aux[t.parameter])
	}
	return sum
}

// poissons is the law of independent counts.
type poissons struct {
	mean   []float64 // NaN for an entry that is no count
	counts []int     // the other entries
	// A count's density is taken relative to that at a typical mean, which keeps its digits however large it is.
	typical   []float64
	logRatios []float64 // by count: of its mean to the typical one
	excess    float64   // of all the means over the typical ones
}

// logZero stands for the logarithm of zero. It is finite, so that 0 ln 0 is 0.
const logZero = -1e100

func newPoissons(means, typical []float64) *poissons {
	p := &poissons{mean: means, typical: typical}
	for i, mean := range means {
		if math.IsNaN(mean) {
			continue
		}
		typical[i] = max(typical[i], 1)
		excess := mean - typical[i]
		logRatio := math.Log(mean / typical[i])
		if math.Abs(excess) < typical[i]/2 {
			logRatio = math.Log1p(excess / typical[i])
		}
		p.counts = append(p.counts, i)
		p.logRatios = append(p.logRatios, max(logRatio, logZero))
		p.excess += excess
	}
	return p
}

func (p *poissons) draw(dst []float64, rng *rand.Rand) []float64 {
	dst = append(dst[:0], p.mean...)
	for _, i := range p.counts {
		dst[i] = dist.Poisson{Mean: dst[i]}.Rand(rng)
	}
	return dst
}

func (p *poissons) logDensity(data []float64) float64 {
	sum := -p.excess
	for k, i := range p.counts {
		sum += p.logRatios[k] * data[i]
	}
	return sum
}

// Whole returns data with whole numbers of events in the bins, and whether any moved by more than a hundredth.
// The running sum becomes the median count of that mean, so that bins of less than an event each still get their share.
func (l *Likelihood) Whole(data Data) (whole Data, moved bool) {
	if len(data) > 2 && !slices.ContainsFunc(l.grids, (*grid).hasFractions) { // single events, even weighted ones, are whole
		return data, false
	}
	whole = data[:2].Clone()
	var mean, placed float64
	for bin, n := range data[1] {
		if n == math.Floor(n) || math.IsNaN(n) {
			continue
		}
		mean += n
		count := max(dist.Median(dist.Poisson{Mean: mean})-placed, 0)
		placed += count
		whole[1][bin] = count
		moved = moved || math.Abs(count-n) > 0.01
	}
	return whole, moved
}
