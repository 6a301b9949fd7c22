package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/suggest"
)

func (v *validator) modifiedSample(s *Sample) error {
	v.sample++
	bins := len(s.Yields)
	if err := validatePerBin(s.Yields, bins); err != nil {
		return err
	}
	if s.Morph.Skew != nil {
		if err := validatePerBin(s.Morph.Skew, bins); err != nil {
			return fmt.Errorf("skew: %w", err)
		}
	}
	for _, f := range s.Factors {
		if err := v.factor(f); err != nil {
			return fmt.Errorf("factor %q: %w", f.Parameter, err)
		}
	}
	for _, f := range s.Formulas {
		if err := v.formula(f); err != nil {
			return fmt.Errorf("formula %q: %w", f.Name, err)
		}
	}
	for i := range s.Rates {
		if err := v.rate(&s.Rates[i]); err != nil {
			return fmt.Errorf("rate systematic %q: %w", s.Rates[i].Parameter, err)
		}
	}
	for i := range s.Shapes {
		if err := v.shape(&s.Shapes[i], bins); err != nil {
			return fmt.Errorf("shape systematic %q: %w", s.Shapes[i].Parameter, err)
		}
	}
	for _, f := range s.BinFactors {
		if err := v.perBinParameters(f.Parameters, bins); err != nil {
			return fmt.Errorf("per-bin factor: %w", err)
		}
	}
	for _, e := range s.BinErrors {
		if err := v.binError(e, bins); err != nil {
			return fmt.Errorf("per-bin error: %w", err)
		}
	}
	return nil
}

// use marks a parameter as used, and requires that the model defines it.
func (v *validator) use(name string) (*parameterUse, error) {
	i, ok := v.index[name]
	if !ok {
		return nil, fmt.Errorf("the model defines no parameter %q; %s", name, suggest.Phrase(name, v.model.parameterNames()))
	}
	return &v.uses[i], nil
}

// once requires that last, the sample that last held a modifier, is not the current one.
func (v *validator) once(last *int32) error {
	if *last == v.sample {
		return errors.New("it appears twice; remove or rename one")
	}
	*last = v.sample
	return nil
}

func (v *validator) factor(f Factor) error {
	use, err := v.use(f.Parameter)
	if err != nil {
		return err
	}
	return v.once(&use.factor)
}

func (v *validator) formula(f Formula) error {
	if f.Expression == "" {
		return errors.New("its expression is empty")
	}
	for _, name := range f.Parameters {
		if _, err := v.use(name); err != nil {
			return err
		}
	}
	return nil
}

func (v *validator) rate(r *Rate) error {
	use, err := v.use(r.Parameter)
	switch {
	case err != nil:
		return err
	case !finite.Is(r.Up) || !finite.Is(r.Down) || r.Up < 0 || r.Down < 0:
		return fmt.Errorf("up is %g and down is %g; give finite factors of zero or more, such as 1.1 and 0.9", r.Up, r.Down)
	case r.Interpolation < Polynomial || r.Interpolation > LogPolynomial:
		return fmt.Errorf("it has the unknown interpolation %d", r.Interpolation)
	case r.Interpolation == LogPolynomial && (r.Up == 0 || r.Down == 0):
		return fmt.Errorf("up is %g and down is %g; a log-normal needs factors above zero", r.Up, r.Down)
	}
	return v.once(&use.rate)
}

func (v *validator) shape(s *Shape, bins int) error {
	use, err := v.use(s.Parameter)
	switch {
	case err != nil:
		return err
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
	return v.once(&use.shape)
}

func (v *validator) perBinParameters(names []string, bins int) error {
	if len(names) != bins {
		set, _, _ := SplitElement(cmp.Or(names...))
		return fmt.Errorf("%q has %d parameters for %d bins; give one per bin", set, len(names), bins)
	}
	for _, name := range names {
		if name == "" {
			continue
		}
		if _, err := v.use(name); err != nil {
			return err
		}
	}
	return nil
}

func (v *validator) binError(e BinError, bins int) error {
	if err := cmp.Or(v.perBinParameters(e.Parameters, bins), validatePerBin(e.Errors, bins)); err != nil {
		return err
	}
	if i := slices.IndexFunc(e.Errors, func(x float64) bool { return x < 0 }); i >= 0 {
		return fmt.Errorf("bin %d holds %g; an error cannot be negative", i+1, e.Errors[i])
	}
	return nil
}
