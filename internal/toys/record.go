package toys

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/profile"
)

// A record is all that is kept of one data set: a header, then three numbers for each tested hypothesis.
// A weight is a density over that of the mixture which the toy came from.
type record []float64

const (
	fitCount   = iota
	retryCount // fits that needed another start
	evaluationCount
	muHat             // NaN if a fit failed
	alternativeWeight // as a logarithm
	headerLength
)

const (
	testedWeight = iota // as a logarithm
	rise                // twice the log-likelihood ratio to the best fit
	riseSlope
	nodeLength
)

func (r record) node(k int) []float64 {
	return r[headerLength+k*nodeLength:][:nodeLength]
}

// A recorder makes records. It belongs to one goroutine.
type recorder struct {
	*Ensemble
	fitter         *profile.Fitter
	data           likelihood.Data
	best, x, moved []float64
}

func (e *Ensemble) newRecorder() *recorder {
	fitter, poi := profile.NewFitter(e.Likelihood), e.Likelihood.POI()
	fitter.Lower[poi], fitter.Upper[poi] = e.LowestMu, e.highestMu()
	fitter.Options = minimize.Options{Tolerance: e.tolerance(), Quick: true}
	return &recorder{Ensemble: e, fitter: fitter}
}

// highestMu bounds the best fit, which runs off to infinity in a toy that finds the signal's efficiency to be zero.
// The statistic Upper needs to know only that it is above the tested values.
func (e *Ensemble) highestMu() float64 {
	highest := e.mus[len(e.mus)-1]
	if e.Statistic == Upper {
		return 1.01 * highest
	}
	for _, x := range append([][]float64{e.Best}, e.Sources...) {
		highest = max(highest, x[e.Likelihood.POI()])
	}
	return 1e3 * highest
}

// tolerance is that of the fits. Small models have discrete outcomes, whose ties call for more digits.
func (e *Ensemble) tolerance() float64 {
	if len(e.Likelihood.Parameters()) > 30 {
		return 1e-6
	}
	return 1e-9
}

// fill makes the record of data, whose fits begin at start and whose mixture has the given log-density.
func (r *recorder) fill(out record, data likelihood.Data, start []float64, logMixture float64) {
	clear(out)
	out[alternativeWeight] = r.alternative.LogDensity(data) - logMixture
	for k, law := range r.tested {
		out.node(k)[testedWeight] = law.LogDensity(data) - logMixture
	}
	if r.Statistic == Ratio {
		return
	}
	if r.mus[0] == 0 {
		// Only a signal can give events where there is no background.
		if _, impossible := r.Likelihood.Background(data); impossible {
			out[muHat], out.node(0)[rise] = math.Inf(1), math.Inf(1)
			return
		}
	}
	r.fitter.Tally = profile.Tally{}
	r.fitter.SetData(data)
	r.best = append(r.best[:0], start...)
	if err := r.profile(out); err != nil {
		out[muHat] = math.NaN()
	}
	tally := r.fitter.Tally
	out[fitCount], out[retryCount], out[evaluationCount] = float64(tally.Fits), float64(tally.Retried), float64(tally.Evaluations)
}

// profile makes the free fit, then those at the tested values, outwards from it. If one
// of those is lower, it all starts again from there.
func (r *recorder) profile(out record) error {
	const attempts = 4
	poi := r.Likelihood.POI()
	for attempt := 1; ; attempt++ {
		least, err := r.fitter.Free(r.best)
		if err != nil {
			return err
		}
		out[muHat] = r.best[poi]
		above, _ := slices.BinarySearch(r.mus, out[muHat])
		lower, err := r.sweep(out, least, above, 1)
		if err == nil && !lower && r.Statistic == TwoSided {
			lower, err = r.sweep(out, least, above-1, -1)
		}
		if err != nil || !lower || attempt == attempts {
			return err
		}
		copy(r.best, r.x)
	}
}

// sweep fits at the tested values from the k-th on, in one direction. It stops at a fit lower than the free one.
func (r *recorder) sweep(out record, least float64, k, direction int) (lower bool, err error) {
	poi := r.Likelihood.POI()
	r.x = append(r.x[:0], r.best...)
	for first := k; k >= 0 && k < len(r.mus); k += direction {
		if r.mus[k] == out[muHat] {
			continue
		}
		r.x[poi] = r.mus[k]
		if k != first {
			r.follow(r.Tested[k-direction], r.Tested[k])
		}
		value, slope, err := r.fitter.Fixed(r.x, poi)
		if err != nil || value < least-r.tie() {
			return true, err
		}
		out.node(k)[rise], out.node(k)[riseSlope] = 2*(value-least), 2*slope
	}
	return false, nil
}

// follow moves the toy's nuisance parameters as those fitted to the observed data move, unless that makes the toy impossible.
func (r *recorder) follow(from, to []float64) {
	r.moved = append(r.moved[:0], r.x...)
	for i := range r.moved {
		if i != r.Likelihood.POI() {
			r.moved[i] = min(max(r.moved[i]+to[i]-from[i], r.fitter.Lower[i]), r.fitter.Upper[i])
		}
	}
	if r.fitter.Value(r.moved) < math.Inf(1) {
		copy(r.x, r.moved)
	}
}

// tie is the difference within which two values of the statistic are the same.
func (e *Ensemble) tie() float64 {
	return 100 * e.tolerance()
}
