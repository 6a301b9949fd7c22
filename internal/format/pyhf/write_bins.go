package pyhf

import (
	"cmp"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/format/plain"
	"github.com/wilks-hep/wilks/model"
)

// A writtenSet is a per-bin factor and the modifier that stands for it.
type writtenSet struct {
	parameters []*model.Parameter
	name, kind string
}

// addBinSet writes a per-bin factor of the channel at a position.
func (w *writer) addBinSet(channel int, set *plain.BinSet) error {
	samples := w.out.Channels[channel].Samples
	written, isNew, err := w.nameBinSet(set)
	if err != nil {
		return err
	}
	errs := binErrors(set, samples)
	for i, position := range set.Samples {
		modifier := modifierJSON{Name: written.name, Type: written.kind}
		if written.kind != shapefactor {
			modifier.Data = errs[i]
		}
		samples[position].Modifiers = append(samples[position].Modifiers, modifier)
	}
	if !isNew {
		return nil
	}
	if written.kind == shapefactor && set.Shape == model.Poisson {
		w.addAuxiliaryChannel(modifierJSON{Name: written.name, Type: shapefactor}, set.Parameters)
	}
	for bin, p := range set.Parameters {
		if written.kind != shapefactor && isFloating(p) && !slices.ContainsFunc(errs, func(e []float64) bool { return e[bin] > 0 }) {
			w.Approximate("a per-bin factor on a yield of zero or less is fixed", p.Name)
		}
	}
	w.addBinSettings(written)
	return nil
}

func isFloating(p *model.Parameter) bool { return p != nil && !p.Fixed }

// nameBinSet picks a set's modifier. pyhf's constrained ones belong to one channel, and a shapesys to one
// sample, so a Poisson constraint that several share needs a shapefactor and an auxiliary channel.
func (w *writer) nameBinSet(set *plain.BinSet) (written writtenSet, isNew bool, err error) {
	for _, p := range set.Parameters {
		if earlier, ok := w.binSets[p]; ok {
			if earlier.kind != shapefactor || !slices.Equal(earlier.parameters, set.Parameters) {
				return written, false, inexpressible("the way in which channels or samples share the per-bin factor %q", p.Name)
			}
			return earlier, false, nil
		}
	}
	written = writtenSet{set.Parameters, w.setNames.Fresh(set.Name), shapefactor}
	switch {
	case set.Shape == model.Gaussian:
		written.kind = staterror
	case set.Shape == model.Poisson && w.binUses[cmp.Or(set.Parameters...)] == 1:
		written.kind = shapesys
	}
	for _, p := range set.Parameters {
		if _, repeated := w.binSets[p]; repeated {
			return written, false, inexpressible("the per-bin factor %q, which several bins share", p.Name)
		} else if p != nil {
			w.binSets[p] = written
		}
	}
	return written, true, nil
}

// binErrors returns, for each of a set's samples, the absolute errors from which pyhf derives
// its constraint. They share the variance in proportion to their yields. An error of zero fixes a bin.
func binErrors(set *plain.BinSet, samples []sampleJSON) [][]float64 {
	errs := make([][]float64, len(set.Samples))
	for i := range errs {
		errs[i] = make([]float64, len(set.Parameters))
	}
	for bin, p := range set.Parameters {
		var total, absolute float64
		for _, position := range set.Samples {
			total, absolute = total+samples[position].Data[bin], absolute+math.Abs(samples[position].Data[bin])
		}
		if !isFloating(p) || total <= 0 {
			continue
		}
		relative := p.Constraint.Sigma
		if set.Shape == model.Poisson {
			relative = 1 / math.Sqrt(p.Constraint.Tau)
		}
		for i, position := range set.Samples {
			errs[i][bin] = relative * total * math.Sqrt(math.Abs(samples[position].Data[bin])/absolute)
		}
	}
	return errs
}

// addBinSettings writes the settings that differ from pyhf's defaults.
func (w *writer) addBinSettings(set writtenSet) {
	settings := settingsJSON{Name: set.name}
	unstated, shifted := model.Normalisation(""), false
	absent := unstated
	absent.Fixed = true
	// Bounds are given for all of a set or for none, and they are the one way to fix part of a shapefactor.
	needsBounds := slices.ContainsFunc(set.parameters, func(p *model.Parameter) bool {
		p = cmp.Or(p, &absent)
		return !hasDefaultBounds(p, unstated) || p.Fixed && set.kind == shapefactor
	})
	for _, p := range set.parameters {
		p = cmp.Or(p, &absent)
		observed := 1.0
		if !p.Fixed && p.Constraint.Shape != model.Unconstrained {
			observed = p.Constraint.Observed
			shifted = shifted || observed != cmp.Or(p.Constraint.Tau, 1)
		}
		settings.Inits, settings.AuxData = append(settings.Inits, p.Init), append(settings.AuxData, observed)
		if needsBounds {
			settings.Bounds = append(settings.Bounds, w.binBounds(p))
		} else {
			w.noteNarrowed(p, unstated)
		}
	}
	if !shifted || set.kind == shapefactor {
		settings.AuxData = nil
	}
	if !slices.ContainsFunc(settings.Inits, func(x float64) bool { return x != 1 }) {
		settings.Inits = nil
	}
	if settings.Inits != nil || settings.Bounds != nil || settings.AuxData != nil {
		w.settings = append(w.settings, settings)
	}
}

func (w *writer) binBounds(p *model.Parameter) [2]float64 {
	if p.Fixed {
		return [2]float64{p.Init, p.Init}
	}
	bounds := w.bounds(p)
	if p.Constraint.Shape != model.Unconstrained {
		bounds[0] = min(max(bounds[0], minBinFactor), p.Init) // at zero pyhf's likelihood is NaN
	}
	return bounds
}
