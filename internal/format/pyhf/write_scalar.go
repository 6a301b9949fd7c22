package pyhf

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/internal/format/plain"
	"github.com/wilks-hep/wilks/model"
)

// A scalar is how a parameter is used and how it is written.
type scalar struct {
	isFactor, isShape bool
	rates             []model.Rate

	name, kind string
	// A factor that is written as a normsys is centre * kappa^t.
	centre, kappa float64
}

// chooseScalars finds a type of modifier for each parameter that is not per-bin, and writes its settings.
func (w *writer) chooseScalars() error {
	if err := w.findUses(); err != nil {
		return err
	}
	lumiParameter := w.chooseLumi()
	if lumiParameter != nil {
		w.setNames.Fresh(lumi)
	}
	for _, p := range w.Parameters {
		s := w.scalars[p.Name]
		if s == nil {
			continue
		}
		if s.name = lumi; p != lumiParameter {
			s.name = w.setNames.Fresh(p.Name)
		}
		if s.name != p.Name {
			w.Change(`pyhf's one constrained factor must be named "lumi", so the name changes for`, p.Name)
		}
		var err error
		switch {
		case s.isFactor && (s.isShape || s.rates != nil):
			err = inexpressible("%q, which is both a factor and a systematic", p.Name)
		case s.isShape || s.rates != nil:
			err = w.addSystematic(s, *p)
		default:
			err = w.addFactor(s, *p, p == lumiParameter)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) findUses() error {
	use := func(name string) *scalar {
		if w.scalars[name] == nil {
			w.scalars[name] = new(scalar)
		}
		return w.scalars[name]
	}
	if w.Parameter(w.poi) != nil {
		use(w.poi)
	}
	for _, c := range w.Channels {
		for i := range c.Samples {
			s := &c.Samples[i]
			if err := expandProducts(s); err != nil {
				return err
			}
			for _, f := range s.Factors {
				use(f.Parameter).isFactor = true
			}
			for _, r := range s.Rates {
				use(r.Parameter).rates = append(use(r.Parameter).rates, r)
			}
			for _, shape := range s.Shapes {
				use(shape.Parameter).isShape = true
			}
		}
	}
	return nil
}

// expandProducts turns formulas that only multiply different parameters into factors.
func expandProducts(s *model.Sample) error {
	for _, f := range s.Formulas {
		for term := range strings.SplitSeq(f.Expression, "*") {
			digits, isVariable := strings.CutPrefix(strings.Trim(term, " ()"), "x")
			i, err := strconv.Atoi(digits)
			if !isVariable || err != nil || i < 0 || i >= len(f.Parameters) || slices.Contains(s.Factors, model.Factor{Parameter: f.Parameters[i]}) {
				return inexpressible("the formula %q of sample %q", f.Name, s.Name)
			}
			s.Factors = append(slices.Clip(s.Factors), model.Factor{Parameter: f.Parameters[i]})
		}
	}
	return nil
}

// chooseLumi picks the one factor that can have a Gaussian constraint: the luminosity, or else the first that floats.
func (w *writer) chooseLumi() (chosen *model.Parameter) {
	for _, p := range w.Parameters {
		if s := w.scalars[p.Name]; s == nil || !s.isFactor || p.Constraint.Shape != model.Gaussian {
			continue
		}
		if strings.EqualFold(p.Name, lumi) {
			return p
		}
		if chosen == nil && !p.Fixed {
			chosen = p
		}
	}
	return chosen
}

// settingsFor writes a parameter's start, and its bounds unless they can stay unstated. pyhf requires those of a lumi.
func (w *writer) settingsFor(s *scalar, p *model.Parameter) settingsJSON {
	settings := settingsJSON{Name: s.name, Inits: []float64{p.Init}, Fixed: p.Fixed}
	unstated := model.Normalisation("")
	if s.kind == normsys {
		unstated = model.Systematic("")
	}
	if s.kind != lumi && hasDefaultBounds(p, unstated) {
		w.noteNarrowed(p, unstated)
	} else {
		settings.Bounds = [][2]float64{w.bounds(p)}
	}
	return settings
}

func (w *writer) addFactor(s *scalar, p model.Parameter, isLumi bool) error {
	s.kind = normfactor
	switch c := p.Constraint; {
	case isLumi:
		s.kind = lumi
	case p.Fixed || c.Shape == model.Unconstrained:
	case c.Shape == model.Poisson:
		w.addAuxiliaryChannel(modifierJSON{Name: s.name, Type: normfactor}, []*model.Parameter{&p})
	case c.Observed <= 0:
		return inexpressible("the factor %q, whose Gaussian constraint is centred on %g", p.Name, c.Observed)
	default:
		s.kind, s.centre, s.kappa = normsys, c.Observed, math.Exp(c.Sigma/c.Observed)
		w.Approximate("a factor with a Gaussian constraint becomes a log-normal normsys of the same relative width", p.Name)
		return nil
	}
	settings := w.settingsFor(s, &p)
	if isLumi {
		settings.AuxData, settings.Sigmas = []float64{p.Constraint.Observed}, []float64{p.Constraint.Sigma}
	}
	w.settings = append(w.settings, settings)
	return nil
}

func (w *writer) addSystematic(s *scalar, p model.Parameter) error {
	s.kind = normsys
	settings := w.settingsFor(s, &p)
	switch c := p.Constraint; {
	case c == model.Systematic("").Constraint && p.Init == 0 && settings.Bounds == nil && !p.Fixed:
		return nil
	case c.Shape == model.Gaussian && c.Sigma == 1:
		settings.AuxData = []float64{c.Observed}
	case p.Fixed:
	case c.Shape == model.Unconstrained && s.isOnePower():
		// Combine's lnU: kappa^t with t flat is a free factor.
		kappa := s.rates[0].Up
		low, high := math.Pow(kappa, p.Min), math.Pow(kappa, p.Max)
		p.Init, p.Min, p.Max = math.Pow(kappa, p.Init), min(low, high), max(low, high)
		s.kind = normfactor
		settings = w.settingsFor(s, &p)
		w.Change("a rate with no constraint becomes a normfactor, whose value is the factor itself", p.Name)
	default:
		return inexpressible("the systematic %q, whose constraint is not a unit Gaussian", p.Name)
	}
	w.settings = append(w.settings, settings)
	return nil
}

// isOnePower reports whether every use multiplies by the same kappa^t.
func (s *scalar) isOnePower() bool {
	return !s.isShape && !slices.ContainsFunc(s.rates, func(r model.Rate) bool { return !plain.IsPower(r) || r.Up != s.rates[0].Up })
}
