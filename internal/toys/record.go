package toys

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
)

// A record is all that is kept of one data set: a header, then four numbers for each tested hypothesis.
// A weight is the logarithm of a density over that of the mixture which the toy came from.
type record []float64

const (
	muHat = iota
	alternativeWeight
	jitter // a unit Gaussian, for the toy's place in a stratum
	recordHeader
)

const (
	testedWeight = iota
	standIn      // S
	twiceDeltaNLL
	slope
	nodeLength
)

func (r record) node(k int) []float64 {
	return r[recordHeader+k*nodeLength:][:nodeLength]
}

// fill makes the record of a fit's data, whose mixture has the given log-density.
func (e *Ensemble) fill(out record, fit *profile.Fit, start []float64, logMixture float64) error {
	out[alternativeWeight] = e.alternative.LogDensity(fit.Data) - logMixture
	base := e.base.LogDensity(fit.Data)
	for k, law := range e.tested {
		out.node(k)[standIn] = e.guides[k].LogDensity(fit.Data) - base
		out.node(k)[testedWeight] = law.LogDensity(fit.Data) - logMixture
	}
	if e.Statistic == Ratio {
		return nil
	}
	if e.mus[0] == 0 && !e.Signed {
		// Only a signal can give events where there is no background.
		if _, impossible := fit.Objective.Background(fit.Data); impossible {
			out[muHat], out.node(0)[twiceDeltaNLL] = math.Inf(1), math.Inf(1)
			return nil
		}
	}
	if err := fit.Minimize(start); err != nil {
		return err
	}
	if len(e.Held) > 1 {
		point, err := fit.Given(e.Tested[0], e.Held)
		out[muHat], out.node(0)[twiceDeltaNLL] = fit.Best.At, max(2*(point.Value-fit.Best.Value), 0)
		return err
	}
	return fit.Settle(func() error {
		out[muHat] = fit.Best.At
		above, _ := slices.BinarySearch(e.mus, out[muHat])
		err := e.sweep(out, fit, above, 1)
		if err == nil && e.Statistic == TwoSided {
			err = e.sweep(out, fit, above-1, -1)
		}
		return err
	})
}

// sweep fits at the tested values from the k-th on, in one direction.
func (e *Ensemble) sweep(out record, fit *profile.Fit, k, direction int) error {
	for ; k >= 0 && k < len(e.mus); k += direction {
		t, err := fit.Approach(e.mus[k], profile.RuledOut)
		if err != nil {
			return err
		}
		out.node(k)[twiceDeltaNLL], out.node(k)[slope] = t.Value, t.Slope
	}
	return nil
}

// An interpolator carries records to one mu. The profile follows the cubic through the values and
// slopes on either side. A log-weight follows the cubic in ln mu, or in a Signed mu, through four nodes: as it is linear
// in the data, that just interpolates the means which the data are weighted to.
type interpolator struct {
	*Ensemble
	mu           float64
	above, first int // the node at or above mu, and the first of the four
	coefficients []float64
}

func (e *Ensemble) newInterpolator(mu float64) interpolator {
	above, onNode := slices.BinarySearch(e.mus, mu)
	if onNode {
		return interpolator{e, mu, above, above, []float64{1}}
	}
	first := max(min(above-2, len(e.mus)-4), 0)
	nodes := e.mus[first:min(first+4, len(e.mus))]
	coefficients := make([]float64, len(nodes))
	for i, node := range nodes {
		coefficients[i] = 1
		for j, other := range nodes {
			switch {
			case j == i:
			case e.Signed:
				coefficients[i] *= (mu - other) / (node - other)
			default:
				coefficients[i] *= math.Log(mu/other) / math.Log(node/other)
			}
		}
	}
	return interpolator{e, mu, above, first, coefficients}
}

// tie is the difference within which two values of the statistic are the same. Between
// nodes it takes in the errors of the slopes, which go as the square root of the fits' tolerance.
func (in *interpolator) tie() float64 {
	switch {
	case in.Smooth:
		return 0
	case len(in.coefficients) > 1:
		return math.Sqrt(in.Tolerance)
	}
	return 100 * in.Tolerance
}

// impossible is a log-weight that only a probability of zero gives.
const impossible = -1e50

// linear interpolates a node's number that is linear in the data.
func (in *interpolator) linear(r record, number int) (sum float64) {
	for i, c := range in.coefficients {
		value := r.node(in.first + i)[number]
		if math.Abs(value) > -impossible {
			return value // at a node, and so taken to be here
		}
		sum += c * value
	}
	return sum
}

// blend does the same for the Contrasts of the nodes.
func (in *interpolator) blend(contrasts []likelihood.Contrast) (blend likelihood.Contrast, shift float64) {
	return likelihood.Blend(contrasts[in.first:][:len(in.coefficients)], in.coefficients)
}

func (in *interpolator) statistic(r record) float64 {
	switch {
	case in.Statistic == Ratio:
		return 2 * (r[alternativeWeight] - in.linear(r, testedWeight))
	case in.Statistic == Upper && r[muHat] >= in.mu:
		return 0
	}
	tangent := func(k int) profile.Tangent {
		return profile.Tangent{At: in.mus[k], Value: r.node(k)[twiceDeltaNLL], Slope: r.node(k)[slope]}
	}
	right := tangent(in.above)
	if right.At == in.mu || math.IsInf(right.Value, 1) {
		return right.Value
	}
	left, best := tangent(in.above-1), profile.Tangent{At: r[muHat]}
	if best.At >= left.At && best.At < in.mu {
		left = best
	} else if best.At >= in.mu && best.At <= right.At {
		right = best
	}
	return max(profile.Hermite(left, right, in.mu), 0)
}
