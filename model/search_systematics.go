package model

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/hist"
)

// storedSystematics gives a sample the correlated errors that its histogram stores, in the final bins.
// A source that names its cause is the parameter of that name; a general one belongs to the sample.
func (b builder) storedSystematics(s *Sample, sources []hist.Systematic) error {
	stated, taken := *s, map[string]bool{}
	logNormal := s.canBeLogNormal(sources)
	for _, source := range sources {
		name := source.Name
		if source.IsGeneral() {
			name = "syst_" + s.Name
		}
		name = freshName(name, taken)
		if stated.isVariedBy(name) {
			return fmt.Errorf("its histogram stores the error %q, which is also stated as a systematic and would count twice; remove or rename one", name)
		}
		if s.addSystematic(name, source, logNormal) {
			if err := b.share(Systematic(name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// canBeLogNormal reports whether the sample's bins can follow some sources in their logarithms, and so stay above zero.
// That needs a positive yield wherever there is a shift, and no other Shape, as all of a sample's share one Morph.
func (s *Sample) canBeLogNormal(sources []hist.Systematic) bool {
	return s.Shapes == nil && !slices.ContainsFunc(sources, func(source hist.Systematic) bool {
		for i, yield := range s.Yields {
			if yield <= 0 && (source.Up[i] != 0 || source.Down[i] != 0) {
				return true
			}
		}
		return false
	})
}

// addSystematic makes a source a Rate if it is the same fraction of every bin. Any other is a Shape,
// which is log-normal or else linear and stops at zero. It reports whether the source moves anything.
func (s *Sample) addSystematic(parameter string, source hist.Systematic, logNormal bool) bool {
	if floats.Norm(source.Up, 1)+floats.Norm(source.Down, 1) == 0 {
		return false
	}
	up, upIsRate := commonFraction(source.Up, s.Yields)
	down, downIsRate := commonFraction(source.Down, s.Yields)
	if upIsRate && downIsRate {
		s.Rates = append(slices.Clip(s.Rates), Rate{Parameter: parameter, Up: rateFactor(up, down), Down: rateFactor(down, up)})
		return true
	}
	moved := func(shifts, opposite []float64) []float64 {
		yields := floats.AddTo(make([]float64, len(s.Yields)), s.Yields, shifts)
		for i, yield := range s.Yields {
			if logNormal && yield > 0 {
				yields[i] = yield * rateFactor(shifts[i]/yield, opposite[i]/yield)
			}
		}
		return yields
	}
	s.Shapes = append(s.Shapes, Shape{Parameter: parameter, Up: moved(source.Up, source.Down), Down: moved(source.Down, source.Up)})
	// Clipping would change a negative nominal yield. There, the floor on the bin's total has to do.
	s.Morph = Morph{Logarithmic: logNormal, Clip: !logNormal && slices.Min(s.Yields) >= 0}
	return true
}

// sameFraction is the relative difference within which two fractions differ only by the rounding of text.
const sameFraction = 1e-4

// commonFraction returns shifts/yields, and whether that is the same in every bin.
func commonFraction(shifts, yields []float64) (float64, bool) {
	fraction := floats.Sum(shifts) / floats.Sum(yields)
	for i, shift := range shifts {
		if !(math.Abs(shift-fraction*yields[i]) <= sameFraction*math.Abs(shift)) {
			return 0, false
		}
	}
	return fraction, true
}

// rateFactor returns the factor for one side's relative change. The fall of a symmetric error,
// and one of 100% or more, is log-normal: -10% is 1/1.1.
func rateFactor(change, opposite float64) float64 {
	if change < 0 && (change <= -1 || math.Abs(change+opposite) <= -sameFraction*change) {
		return 1 / (1 - change)
	}
	return 1 + change
}
