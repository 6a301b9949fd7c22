package likelihood

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/floats"
)

// A Contrast describes L, the logarithm of the likelihood ratio of a hypothesis to a base. That is linear in the data:
//
//	L = sum over counts of u n + sum over Gaussian measurements of g z - Z
//
// where u = ln(b/a) for a count whose mean is a under the base and b under the hypothesis, z is
// a measurement's pull from the base and g that of the hypothesis, and Z = sum of (b - a) + sum of g^2/2.
type Contrast struct {
	bases, means []float64   // a and b
	pulls        []float64   // g
	tables       []tabulated // what measurements of two widths add
}

// Contrast compares d with a base of the same Likelihood.
func (d *Distribution) Contrast(base *Distribution) (c Contrast) {
	for i, l := range d.laws {
		bases := base.laws[i].mean
		for k, mean := range l.mean {
			if !math.IsNaN(mean) {
				c.bases = append(c.bases, bases[k])
				c.means = append(c.means, mean)
			}
		}
	}
	for _, g := range d.gaussians {
		c.pulls = append(c.pulls, (d.expected[g.parameter]-base.expected[g.parameter])/g.sigma)
	}
	for _, t := range d.twoWidths {
		c.tables = append(c.tables, t.tabulate(d.expected, base.expected))
	}
	return c
}

// Blend returns the Contrast whose L is a weighted mean of those of others with the same base, plus a shift.
func Blend(contrasts []Contrast, weights []float64) (blend Contrast, shift float64) {
	if len(contrasts) == 1 {
		return contrasts[0], 0
	}
	first := contrasts[0]
	blend = Contrast{first.bases, make([]float64, len(first.means)), make([]float64, len(first.pulls)), nil}
	blend.tables, shift = blendTables(contrasts, weights)
	for i, nearest := range first.means {
		logRatio := 0.0
		for k, c := range contrasts {
			logRatio += weights[k] * math.Log(c.means[i]/nearest)
		}
		if !math.IsNaN(logRatio - logRatio) { // what is impossible under one of them is so under the blend
			blend.means[i] = nearest * math.Exp(logRatio)
		}
	}
	for k, c := range contrasts {
		floats.AddScaled(blend.pulls, weights[k], c.pulls)
		shift += weights[k] * c.normaliser()
	}
	return blend, shift - blend.normaliser()
}

// normaliser returns Z.
func (c Contrast) normaliser() float64 {
	sum := floats.Dot(c.pulls, c.pulls) / 2
	for i, a := range c.bases {
		sum += c.means[i] - a
	}
	return sum
}

// measured returns the squared Separation by the Gaussian measurements alone.
func (c Contrast) measured() float64 {
	sum := floats.Dot(c.pulls, c.pulls)
	for _, t := range c.tables {
		sum += t.squaredSeparation()
	}
	return sum
}

// Separation returns the distance between the two distributions in standard deviations, by Hellinger's measure.
func (c Contrast) Separation() float64 {
	sum := c.measured()
	for i, a := range c.bases {
		sum += 4 * math.Pow(math.Sqrt(c.means[i])-math.Sqrt(a), 2)
	}
	return math.Sqrt(sum)
}

// Events returns the count of the single bin whose L would have the same kurtosis, under the poorer of the two distributions.
func (c Contrast) Events() float64 {
	variance, fourth := c.measured(), 0.0
	for mean, u := range c.counts {
		variance += mean * u * u
		fourth += mean * u * u * u * u
	}
	if fourth == 0 {
		return 0
	}
	return variance * variance / fourth
}

// Leading returns the effective number of events in the bins that a signal fills most. It says how far L lies, squared
// and in standard deviations, from the outcome in which they are all empty. sign is that of the hypothesis's signal less the base's.
func (c Contrast) Leading(sign float64) float64 {
	const leastStep = 0.15 // as a share of that of the count which varies L most
	var lead, largest, sum, variance float64
	for mean, u := range c.counts {
		if sign*u > 0 && mean*u*u > largest {
			lead, largest = u, mean*u*u
		}
	}
	for mean, u := range c.counts {
		if u/lead > leastStep {
			sum += mean * u
			variance += mean * u * u
		}
	}
	return sum * sum / max(variance, negligible)
}

// counts yields the lower mean and the step of each count that both distributions allow.
func (c Contrast) counts(yield func(mean, u float64) bool) {
	for i, a := range c.bases {
		if b := c.means[i]; a > 0 && b > 0 && !yield(min(a, b), math.Log(b/a)) {
			return
		}
	}
}

// Grain returns the spacing of L's values in standard deviations: the step of the count that varies it most,
// times the characteristic function at that step's frequency, which is 1 on a lattice and 0 once all else blurs it.
func (c Contrast) Grain() float64 {
	k, lead := c.Cumulants(c, -1), 0
	if len(k.steps) == 0 {
		return 0
	}
	for i, u := range k.steps {
		if k.means[i]*u*u > k.means[lead]*k.steps[lead]*k.steps[lead] {
			lead = i
		}
	}
	var values [2]complex128
	k.Characteristic(values[:], 2*math.Pi/k.steps[lead], 0, 0)
	return math.Abs(k.steps[lead]) / math.Sqrt(k.Variance) * cmplx.Abs(values[1])
}

// Cumulants describes the distribution of L, where it is finite.
type Cumulants struct {
	// Mass is the probability of no event in a bin where one would be decisive.
	Mass, Mean, Variance float64
	// LogNormaliser is the logarithm of the mean of exp(tilt L), before the tilt.
	LogNormaliser float64
	// LongestStep is the largest |u| of a count that may hold an event.
	LongestStep float64

	// Gaussian measurements and large counts enter by their second and third cumulants. The other counts are listed.
	second, third float64
	means, steps  []float64
	tables        []tabulated // about their means
}

const (
	// decisive is the |u| beyond which one event tells the two distributions apart, as where one of the means is zero.
	decisive = 25
	// largeCount is the mean from which three cumulants describe a count: the fourth is then below 1e-3.
	largeCount = 1000
	// impossibleCount is the mean below which a count is always zero.
	impossibleCount = 1e-12
)

// Cumulants describes L under any hypothesis, given by its Contrast with the same base, whose density is multiplied by exp(tilt L).
func (c Contrast) Cumulants(under Contrast, tilt float64) Cumulants {
	gaussian := floats.Dot(c.pulls, c.pulls)
	centre := floats.Dot(c.pulls, under.pulls) - gaussian/2
	k := Cumulants{Mass: 1, Mean: centre + tilt*gaussian, Variance: gaussian, second: gaussian, LogNormaliser: tilt * (centre + tilt*gaussian/2)}
	for i, t := range c.tables {
		k.addTable(t, under.tables[i], tilt)
	}
	for i, mean := range under.means {
		excess := c.means[i] - c.bases[i]
		u := math.Log1p(excess / c.bases[i])
		k.Mean -= excess
		k.LogNormaliser -= tilt * excess
		if excess == 0 {
			continue
		}
		if !(math.Abs(u) < decisive) {
			k.Mass *= math.Exp(-mean)
			continue
		}
		k.LogNormaliser += mean * math.Expm1(tilt*u)
		mean *= math.Exp(tilt * u)
		switch {
		case mean < impossibleCount:
			continue
		case mean > largeCount:
			k.second += mean * u * u
			k.third += mean * u * u * u
		default:
			k.means = append(k.means, mean)
			k.steps = append(k.steps, u)
		}
		k.Mean += mean * u
		k.Variance += mean * u * u
		k.LongestStep = max(k.LongestStep, math.Abs(u))
	}
	return k
}

// Characteristic sets dst[j] to the characteristic function, at the frequency j*spacing, of L - origin + a Gaussian jitter.
func (k *Cumulants) Characteristic(dst []complex128, spacing, origin, jitter float64) {
	const vanishing = -37 // the logarithm of a double's precision
	turns, phases := make([]complex128, len(k.steps)), make([]complex128, len(k.steps))
	centre := k.Mean - origin
	for i, u := range k.steps {
		turns[i], phases[i] = cmplx.Rect(1, spacing*u), complex(k.means[i], 0)
		centre -= k.means[i] * u
	}
	total := floats.Sum(k.means)
	clear(dst)
	for j := range dst {
		w := float64(j) * spacing
		damping := -(k.second + jitter*jitter) * w * w / 2
		if damping < vanishing {
			break
		}
		exponent := complex(damping-total, centre*w-k.third*w*w*w/6)
		for i, phase := range phases {
			exponent += phase
			phases[i] *= turns[i]
		}
		if real(exponent) > vanishing {
			dst[j] = complex(k.Mass, 0) * cmplx.Exp(exponent)
		}
	}
	for _, t := range k.tables {
		t.convolve(dst, spacing)
	}
}
