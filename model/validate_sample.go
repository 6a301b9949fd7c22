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
		checkEach(s.Factors, func(f *Factor) error { return inside("factor", f.Parameter, v.once(factorKind, f.Parameter)) }),
		checkEach(s.Formulas, func(f *Formula) error { return inside("formula", f.Name, v.formula(f)) }),
		checkEach(s.Rates, func(r *Rate) error { return inside("rate systematic", r.Parameter, v.rate(r)) }),
		checkEach(s.Shapes, func(shape *Shape) error { return inside("shape systematic", shape.Parameter, v.shape(shape, bins)) }),
		checkEach(s.BinFactors, func(f *BinFactor) error { return inside("per-bin factor", "", v.perBinParameters(f.Parameters, bins)) }),
		checkEach(s.BinErrors, func(e *BinError) error { return inside("per-bin error", "", v.binError(e, bins)) }),
	)
}

// A sample may hold each of these kinds of modifier only once for a parameter.
const (
	factorKind = iota
	rateKind
	shapeKind
	modifierKinds
)

func (v *validator) defined(name *string) error {
	if _, ok := v.index[*name]; !ok {
		return fmt.Errorf("the model defines no parameter %q; %s", *name, suggest.Phrase(*name, slices.Sorted(maps.Keys(v.index))))
	}
	return nil
}

// once requires that the model defines a parameter, and that the current sample has no other modifier of a kind for it.
func (v *validator) once(kind int, name string) error {
	i, ok := v.index[name]
	switch {
	case !ok:
		return v.defined(&name)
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
	return checkEach(f.Parameters, v.defined)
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
	return cmp.Or(inside("up", "", validatePerBin(s.Up, bins)), inside("down", "", validatePerBin(s.Down, bins)), v.once(shapeKind, s.Parameter))
}

func (v *validator) perBinParameters(names []string, bins int) error {
	if len(names) != bins {
		set, _, _ := SplitElement(cmp.Or(names...))
		return fmt.Errorf("%q has %d parameters for %d bins; give one per bin", set, len(names), bins)
	}
	return checkEach(names, func(name *string) error {
		if *name == "" {
			return nil
		}
		return v.defined(name)
	})
}

func (v *validator) binError(e *BinError, bins int) error {
	return cmp.Or(v.perBinParameters(e.Parameters, bins), validatePerBin(e.Errors, bins), refuseNegative("an error", e.Errors))
}
