package hs3

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/format/plain"
	"github.com/wilks-hep/wilks/internal/format/roofit"
	"github.com/wilks-hep/wilks/model"
)

// A spectrumWriter writes a channel with densities or events, as an extended mixture times the constraints of its parameters.
type spectrumWriter struct {
	*writer
	plain.Channel
	// x is the document's name for the observable, and used lists the parameters that have been met.
	x    string
	used []string
}

func (w *writer) addSpectrum(c plain.Channel, name string) {
	s := &spectrumWriter{writer: w, Channel: c, x: w.names.Fresh(identifier(cmp.Or(c.Observable, "obs_x_"+name)))}
	low, high := c.Edges[0], c.Edges[len(c.Edges)-1]
	w.values = append(w.values, object{"name": s.x, "value": low/2 + high/2})
	w.observables = append(w.observables, object{"name": s.x, "min": low, "max": high})
	var summands, coefficients list
	for _, sample := range c.Samples {
		if sample.Shapes != nil || c.BinSets != nil {
			s.refuse("shape systematics or per-bin factors beside densities or events")
		}
		d := cmp.Or(sample.Density, &model.Density{Kind: model.Histogram, Edges: c.Edges, Contents: sample.Yields})
		summands, coefficients = append(summands, s.density(*d, sample.Name)), append(coefficients, s.yield(sample))
	}
	whole := s.add(name+"_model", object{"type": "mixture_dist", "summands": summands, "coefficients": coefficients, "extended": true})
	data := object{"type": "binned", "axes": list{s.axis(c.Edges)}, "contents": c.Data}
	if c.Events != nil {
		data = s.events()
	} else if !c.AtCentres {
		const precision = 1e-8
		whole = s.add(name+"_in_bins", object{"type": "binsampling_dist", "pdf": whole, "observable": s.x, "epsilon": precision})
	}
	factors := list{whole}
	for _, parameter := range s.used {
		if w.Parameter(parameter).Constraint.Shape != model.Unconstrained && !slices.Contains(factors, any(w.constraint(parameter))) {
			factors = append(factors, w.constraint(parameter))
		}
	}
	w.addTerm(s.add(channelPrefix+name, object{"type": "product_dist", "factors": factors}), name, data)
}

func (s *spectrumWriter) refuse(what string) {
	s.err = cmp.Or(s.err, fmt.Errorf("channel %q has %s, which HS3 cannot express; keep the model in its own format", s.Name, what))
}

func (s *spectrumWriter) axis(edges []float64) object { return object{"name": s.x, "edges": edges} }

func (s *spectrumWriter) events() object {
	entries := make([][]float64, len(s.Events.Values))
	for i := range entries {
		entries[i] = s.Events.Values[i : i+1]
	}
	axis := object{"name": s.x, "min": s.Edges[0], "max": s.Edges[s.Bins()], "nbins": s.Bins()}
	data := object{"type": "unbinned", "axes": list{axis}, "entries": entries}
	if s.Events.Weights != nil {
		data["weights"] = s.Events.Weights
	}
	return data
}

// add writes a distribution, and returns the name that it gets.
func (s *spectrumWriter) add(name string, distribution object) string {
	name = s.names.Fresh(identifier(name))
	distribution["name"], s.distributions = name, append(s.distributions, distribution)
	return name
}

// value returns a number, or the name of a parameter or a function.
func (s *spectrumWriter) value(f model.Formula) any {
	s.used = append(s.used, f.Parameters...)
	if x, err := strconv.ParseFloat(f.Expression, 64); err == nil {
		return x
	}
	if f.Expression == "x0" {
		return s.parameter(f.Parameters[0])
	}
	f.Name = cmp.Or(f.Name, "argument")
	return s.function(f)
}

func (s *spectrumWriter) yield(sample model.Sample) string {
	factors := list{floats.Sum(sample.Yields)}
	for _, f := range sample.Factors {
		factors = append(factors, s.value(model.Variable(f.Parameter)))
	}
	for _, f := range sample.Formulas {
		factors = append(factors, s.value(f))
	}
	for _, r := range sample.Rates {
		factors = append(factors, s.value(roofit.RateFormula(r)))
	}
	name := s.names.Fresh(identifier(sample.Name + "_" + s.Name + "_yield"))
	s.functions = append(s.functions, object{"name": name, "type": "product", "factors": factors})
	return name
}

// families holds the type of each kind of density that has one, and the keys of its observable and its arguments.
var families = map[model.DensityKind][]string{
	model.Normal:             {"gaussian_dist", "x", "mean", "sigma"},
	model.BifurcatedGaussian: {"bifurkated_gaussian_dist", "x", "mean", "sigmaL", "sigmaR"},
	model.CrystalBall:        {"crystalball_dist", "m", "m0", "sigma", "alpha", "n"},
	model.DoubleCrystalBall:  {"crystalball_doublesided_dist", "m", "m0", "sigma_L", "sigma_R", "alpha_L", "n_L", "alpha_R", "n_R"},
	model.Landau:             {"landau_dist", "x", "mean", "sigma"},
	model.Argus:              {"ARGUS_dist", "mass", "resonance", "slope", "power"},
}

// density writes one with its parts, and returns its name.
func (s *spectrumWriter) density(d model.Density, name string) string {
	var arguments, parts list
	for _, part := range d.Parts {
		parts = append(parts, s.density(part, cmp.Or(part.Name, name+"_part")))
	}
	switch d.Kind {
	case model.Expression:
		return s.add(name, object{"type": "generic_dist", "expression": s.expression(d.Arguments[0])})
	case model.Exponential: // HS3's is exp(-c x).
		slope := d.Arguments[0]
		d.Arguments = []model.Formula{{Name: name + "_decay", Expression: "-(" + slope.Expression + ")", Parameters: slope.Parameters}}
	}
	for _, f := range d.Arguments {
		arguments = append(arguments, s.value(f))
	}
	var o object
	switch keys := families[d.Kind]; {
	case keys != nil:
		o = object{"type": keys[0], keys[1]: s.x}
		for i, key := range keys[2:] {
			o[key] = arguments[i]
		}
	case d.Kind == model.Exponential:
		o = object{"type": "exponential_dist", "x": s.x, "c": arguments[0]}
	case d.Kind == model.PowerLaw:
		o = object{"type": "power_sum_dist", "x": s.x, "coefficients": list{1.0}, "exponents": arguments}
	case d.Kind == model.BreitWigner:
		o = object{"type": "generic_dist", "expression": fmt.Sprintf("1.0/(pow(%s-(%v),2.0)+pow(%v,2.0)/4.0)", s.x, arguments[0], arguments[1])}
	case d.Kind == model.Bernstein:
		o = object{"type": "bernstein_poly_dist", "x": s.x, "coefficients": arguments}
	case d.Kind == model.Chebychev:
		o = object{"type": "chebychev_dist", "x": s.x, "coefficients": arguments}
	case d.Kind == model.Sum:
		o = object{"type": "mixture_dist", "summands": parts, "coefficients": arguments, "extended": false}
	case d.Kind == model.Product:
		o = object{"type": "product_dist", "factors": parts}
	case d.Kind == model.Histogram && d.Contents != nil && !d.Linear && !d.Extended && slices.Min(d.Contents) >= 0:
		o = object{"type": "histogram_dist", "data": object{"axes": list{s.axis(d.Edges)}, "contents": d.Contents}}
	case d.Kind == model.Histogram:
		s.refuse(fmt.Sprintf("the histogram %q with free, negative or interpolated bins", name))
		return ""
	default:
		s.refuse(fmt.Sprintf("the density %q of the kind %s", name, d.Kind))
		return ""
	}
	return s.add(name, o)
}

// expression spells a formula in the observable.
func (s *spectrumWriter) expression(f model.Formula) string {
	s.used = append(s.used, f.Parameters...)
	f.Expression = regexp.MustCompile(`\bx\b`).ReplaceAllLiteralString(f.Expression, "x"+strconv.Itoa(len(f.Parameters)))
	f.Parameters = append(slices.Clip(f.Parameters), "")
	return s.inROOT(f, func(name string) string {
		if name == "" {
			return s.x
		}
		return s.parameter(name)
	})
}
