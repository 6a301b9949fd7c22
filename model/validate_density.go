package model

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/finite"
)

// The largest density that is accepted.
const maxParts, maxCoefficients = 1000, 50

// spectrum checks what a channel needs if it has densities or events.
func (v *validator) spectrum(c *Channel) error {
	if c.Events == nil && !slices.ContainsFunc(c.Samples, func(s Sample) bool { return s.Density != nil }) {
		return nil
	}
	if c.Edges == nil || !finite.Is(c.Edges[len(c.Edges)-1]-c.Edges[0]) {
		return errors.New("densities and unbinned events need the edges of its bins; give finite ones")
	}
	if c.Events == nil {
		return nil
	}
	e, low, high := c.Events, c.Edges[0], c.Edges[len(c.Edges)-1]
	if i := slices.IndexFunc(e.Values, func(x float64) bool { return !(low <= x && x <= high) }); i >= 0 {
		return fmt.Errorf("event %d lies at %g, outside the range %g to %g; drop it, or widen the range", i+1, e.Values[i], low, high)
	}
	if e.Weights != nil && len(e.Weights) != len(e.Values) {
		return fmt.Errorf("it has %d weights for %d events; give one for each", len(e.Weights), len(e.Values))
	}
	if i := slices.IndexFunc(e.Weights, func(w float64) bool { return !finite.Is(w) || e.Counts && w < 0 }); i >= 0 {
		return fmt.Errorf("event %d has the weight %g; give a finite number, and none below zero for a count", i+1, e.Weights[i])
	}
	return nil
}

func (v *validator) sampleDensity(s *Sample) error {
	if s.Density != nil && s.Shapes != nil {
		return errors.New("it has both a density and shape systematics; give the density's arguments a constrained parameter instead")
	}
	parts := 0
	for d := range s.Density.All {
		if parts++; parts > maxParts {
			return fmt.Errorf("its density has more than the limit of %d parts", maxParts)
		}
		if d.Extended && (d != s.Density || d.Kind != Histogram) {
			return errors.New("only a sample's own density can be extended, and only if it is a histogram")
		}
		if err := v.density(d); err != nil {
			return fmt.Errorf("density %q: %w", cmp.Or(d.Name, string(d.Kind)), err)
		}
	}
	return nil
}

func (v *validator) density(d *Density) error {
	arguments, parts := len(d.Arguments), len(d.Parts)
	names, fixed := ArgumentNames[d.Kind]
	composite := slices.Contains([]DensityKind{Sum, Product, Convolution, Choice}, d.Kind)
	var err error
	switch {
	case fixed && arguments != len(names):
		err = fmt.Errorf("it has %d arguments; it needs %d: %s", arguments, len(names), strings.Join(names, ", "))
	case composite != (parts > 0):
		err = errors.New("a sum, a product, a convolution and a choice need parts, and no other kind takes any")
	case d.Kind == Convolution && parts != 2:
		err = fmt.Errorf("it has %d parts; give the shape and the resolution", parts)
	case d.Kind == Choice:
		err = v.choice(d)
	case d.Kind == Sum && arguments != parts && arguments != parts-1:
		err = fmt.Errorf("it has %d coefficients for %d parts; give one for each, or for all but the last", arguments, parts)
	case d.Kind == Bernstein && arguments == 0, (d.Kind == Bernstein || d.Kind == Chebychev) && arguments > maxCoefficients:
		err = fmt.Errorf("it has %d coefficients; give from 1 to %d", arguments, maxCoefficients)
	case d.Kind == Histogram:
		err = validateHistogram(d)
	case !fixed && !slices.Contains([]DensityKind{Sum, Bernstein, Chebychev}, d.Kind):
		err = fmt.Errorf("there is no kind of density %q", d.Kind)
	}
	return cmp.Or(err, checkEach("argument", d.Arguments, func(f *Formula) (string, error) { return f.Name, v.formula(f) }))
}

func (v *validator) choice(d *Density) error {
	if err := v.defined([]string{d.Index}, false); err != nil {
		return err
	}
	if choices := len(v.Parameters[v.index[d.Index]].Choices); choices != len(d.Parts) {
		return fmt.Errorf("it has %d parts, but its index %q has %d choices; they must agree", len(d.Parts), d.Index, choices)
	}
	if !finite.Is(d.Penalty) || d.Penalty < 0 {
		return fmt.Errorf("its penalty is %g; give a number of zero or more", d.Penalty)
	}
	return nil
}

func validateHistogram(d *Density) error {
	bins := len(d.Contents) + len(d.Arguments)
	if bins == 0 || d.Contents != nil && d.Arguments != nil || d.Edges == nil {
		return errors.New("it needs edges, and either contents or arguments")
	}
	return cmp.Or(validateEdges(d.Edges, bins), validatePerBin(d.Contents, len(d.Contents)), refuseNegative("a density", d.Contents))
}

func (p *Parameter) validateChoices() error {
	last := float64(len(p.Choices) - 1)
	if p.Choices != nil && (p.Init != math.Floor(p.Init) || p.Init < 0 || p.Init > last || p.Constraint.Shape != Unconstrained) {
		return fmt.Errorf("it is discrete, and has the value %g; give a whole number from 0 to %g, and no constraint", p.Init, last)
	}
	return nil
}
