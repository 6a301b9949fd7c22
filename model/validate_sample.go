package model

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/suggest"
)

func (v *validator) modifiedSample(s *Sample) error {
	v.visited++
	bins := len(s.Yields)
	if s.Morph.Skew != nil {
		if err := validatePerBin(s.Morph.Skew, bins); err != nil {
			return fmt.Errorf("skew: %w", err)
		}
	}
	return cmp.Or(
		validatePerBin(s.Yields, bins),
		v.sampleDensity(s),
		checkEach("factor", s.Factors, func(f *Factor) (string, error) { return f.Parameter, v.once(factorKind, f.Parameter) }),
		checkEach("formula", s.Formulas, func(f *Formula) (string, error) { return f.Name, v.formula(f) }),
		checkEach("rate systematic", s.Rates, func(r *Rate) (string, error) { return r.Parameter, v.rate(r) }),
		checkEach("shape systematic", s.Shapes, func(shape *Shape) (string, error) { return shape.Parameter, v.shape(shape, bins) }),
		checkEach("per-bin factor", s.BinFactors, func(f *BinFactor) (string, error) { return "", v.perBinParameters(f.Parameters, bins) }),
		checkEach("per-bin error", s.BinErrors, func(e *BinError) (string, error) { return "", v.binError(e, bins) }),
	)
}

// A sample may hold each of these kinds of modifier only once for a parameter.
const (
	factorKind = iota
	rateKind
	shapeKind
	modifierKinds
)

// defined requires that the model defines some parameters. It passes over empty names, if they are allowed.
func (v *validator) defined(names []string, allowEmpty bool) error {
	for _, name := range names {
		if _, ok := v.index[name]; !ok && (name != "" || !allowEmpty) {
			return fmt.Errorf("the model defines no parameter %q; %s", name, suggest.Phrase(name, slices.Sorted(maps.Keys(v.index))))
		}
	}
	return nil
}

// once requires that the model defines a parameter, and that the current sample has no other modifier of a kind for it.
func (v *validator) once(kind int, name string) error {
	i, ok := v.index[name]
	switch {
	case !ok:
		return v.defined([]string{name}, false)
	case v.lastHolder[i][kind] == v.visited:
		return errors.New("it appears twice; remove or rename one")
	}
	v.lastHolder[i][kind] = v.visited
	return nil
}

func (v *validator) formula(f *Formula) error {
	if f.Expression == "" {
		return errors.New("its expression is empty")
	}
	return v.defined(f.Parameters, false)
}

func (v *validator) rate(r *Rate) error {
	switch {
	case !finite.Is(r.Up) || !finite.Is(r.Down) || r.Up < 0 || r.Down < 0:
		return fmt.Errorf("up is %g and down is %g; give finite factors of zero or more, such as 1.1 and 0.9", r.Up, r.Down)
	case r.Interpolation < Polynomial || r.Interpolation > LogPolynomial:
		return fmt.Errorf("it has the unknown interpolation %d", r.Interpolation)
	case r.Interpolation == LogPolynomial && (r.Up == 0 || r.Down == 0):
		return fmt.Errorf("up is %g and down is %g; a log-normal needs factors above zero", r.Up, r.Down)
	}
	return v.once(rateKind, r.Parameter)
}

func (v *validator) shape(s *Shape, bins int) error {
	switch {
	case s.Interpolation != Polynomial && s.Interpolation != Piecewise && s.Interpolation != Parabolic:
		return errors.New("its interpolation must be polynomial, piecewise or parabolic")
	case !finite.Is(s.Width) || s.Width < 0:
		return fmt.Errorf("its width is %g; give a finite number above zero", s.Width)
	}
	if err := validatePerBin(s.Up, bins); err != nil {
		return fmt.Errorf("up: %w", err)
	}
	if err := validatePerBin(s.Down, bins); err != nil {
		return fmt.Errorf("down: %w", err)
	}
	return v.once(shapeKind, s.Parameter)
}

func (v *validator) perBinParameters(names []string, bins int) error {
	if len(names) != bins {
		set, _, _ := SplitElement(cmp.Or(names...))
		return fmt.Errorf("%q has %d parameters for %d bins; give one per bin", set, len(names), bins)
	}
	return v.defined(names, true)
}

func (v *validator) binError(e *BinError, bins int) error {
	return cmp.Or(v.perBinParameters(e.Parameters, bins), validatePerBin(e.Errors, bins), refuseNegative("an error", e.Errors))
}
