package datacard

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/model"
)

// Combine drops a change of the integral that is negligible.
const negligible = 1e-3

// addMorphs adds the shape nuisances. Combine morphs in x = c*t, where c is the cell's value, and
// smooths where |x| is below the smallest c or 1. In t, that is c times the shift, over a width divided by c.
func (p *process) addMorphs(morphs []effect) error {
	logarithmic := len(morphs) > 0 && morphs[0].isLogShape()
	renormalise := p.mcStats == nil || logarithmic
	if len(morphs) == 0 || logarithmic {
		p.clipNominal(renormalise)
	}
	if len(morphs) == 0 {
		return nil
	}
	p.Morph = model.Morph{Logarithmic: logarithmic, Clip: !logarithmic, Renormalise: renormalise}
	smooth := 1.0
	for _, e := range morphs {
		smooth = min(smooth, e.value)
	}
	seen := make(map[string]bool, len(morphs))
	for _, e := range morphs {
		err := p.addMorph(e, smooth/e.value)
		if seen[e.name] {
			err = errors.New("an earlier line morphs it with the same parameter; remove or rename one")
		}
		if seen[e.name] = true; err != nil {
			return at(e.line, fmt.Errorf("%s %q on %v: %w", e.kind, e.name, p.column, err))
		}
	}
	return nil
}

// clipNominal does, once and for all, what Combine does to negative bins where no shift can lift them.
func (p *process) clipNominal(renormalise bool) {
	if slices.Min(p.Yields) >= 0 {
		return
	}
	total := floats.Sum(p.Yields)
	for i, y := range p.Yields {
		p.Yields[i] = max(y, 0)
	}
	if renormalise {
		floats.Scale(total/floats.Sum(p.Yields), p.Yields)
	}
}

func (p *process) addMorph(e effect, width float64) error {
	switch {
	case e.down != 0:
		return errors.New("it has templates, so its entry must be one number and not down/up")
	case e.isLogShape() != p.Morph.Logarithmic:
		return errors.New("a process cannot have both shape and shapeN; use one of them")
	}
	up, kappaUp, err := p.variation(e, "Up")
	if err != nil {
		return err
	}
	down, kappaDown, err := p.variation(e, "Down")
	if err != nil {
		return err
	}
	p.Shapes = append(p.Shapes, model.Shape{Parameter: e.name, Up: up, Down: down, Width: width})
	if math.Abs(kappaUp-1) >= negligible || math.Abs(kappaDown-1) >= negligible {
		p.addLogNormal(e.name, math.Pow(kappaDown, e.value), math.Pow(kappaUp, e.value))
	}
	return nil
}

// variation splits a varied template into the ratio kappa of its integral to the
// nominal one, and the yields that the rest of it gives where t is 1 or -1.
func (p *process) variation(e effect, side string) (yields []float64, kappa float64, err error) {
	h, err := p.templates.read(e.systematic+side, false)
	if err != nil {
		return nil, 0, err
	}
	if len(h.Sums) != len(p.Yields) {
		return nil, 0, fmt.Errorf("the histogram %q has %d bins, but the nominal one has %d; they must agree", h.Name, len(h.Sums), len(p.Yields))
	}
	if err := sameLabels(h, p.nominal); err != nil {
		return nil, 0, err
	}
	kappa = 1
	if p.mcStats == nil || !p.mcStats.unnormalised {
		if kappa = floats.Sum(h.Sums) / floats.Sum(p.nominal.Sums); !(kappa > 0) {
			return nil, 0, fmt.Errorf("the histogram %q sums to %g; a variation must sum to more than zero", h.Name, floats.Sum(h.Sums))
		}
	}
	yields = make([]float64, len(p.Yields))
	for i, nominal := range p.nominal.Sums {
		switch varied := h.Sums[i] / kappa; {
		case !p.Morph.Logarithmic:
			yields[i] = p.Yields[i] + e.value*p.weight*(varied-nominal)
		case varied > 0 && nominal > 0:
			yields[i] = p.Yields[i] * math.Pow(varied/nominal, e.value)
		default:
			yields[i] = p.Yields[i]
		}
	}
	return yields, kappa, nil
}
