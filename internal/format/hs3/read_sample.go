package hs3

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/wilks-hep/wilks/internal/format/histfactory"
	"github.com/wilks-hep/wilks/internal/jsondoc"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

func (r *reader) sample(v jsondoc.Value) model.Sample {
	s := model.Sample{Name: v.Need("name").Text(), Yields: v.Need("data").Need("contents").Numbers()}
	for _, m := range v.Get("modifiers").Objects() {
		if v.Err() != nil {
			break
		}
		switch kind := m.Need("type").Text(); kind {
		case "normfactor", "custom":
			r.addFactor(m, &s)
		case "normsys":
			// ROOT takes a side below zero for zero.
			data := m.Need("data")
			up, down := max(data.Need("hi").Number(), 0), max(data.Need("lo").Number(), 0)
			s.Rates = append(s.Rates, model.Rate{Parameter: r.systematic(m), Up: up, Down: down, Interpolation: interpolation(m, 1, 4, 5)})
		case "histosys":
			data := m.Need("data")
			up, down := data.Need("hi").Need("contents").Numbers(), data.Need("lo").Need("contents").Numbers()
			s.Shapes = append(s.Shapes, model.Shape{Parameter: r.systematic(m), Up: up, Down: down, Interpolation: interpolation(m, 0, 4)})
			s.Morph.Clip = true
		case "shapesys", "shapefactor":
			r.addShapeSys(m, &s)
		case "staterror": // It belongs to the whole channel.
		default:
			kinds := []string{"normfactor", "normsys", "histosys", "shapesys", "shapefactor", "staterror", "custom"}
			m.Failf("a modifier of type %q is not supported; %s", kind, suggest.Phrase(kind, kinds))
		}
	}
	return s
}

// interpolation reads a modifier's code, given ROOT's codes for the two kinds that are supported.
func interpolation(m jsondoc.Value, piecewise float64, polynomial ...float64) model.Interpolation {
	code := numberOr(m.Get("interpolation"), polynomial[0])
	if code == piecewise {
		return model.Piecewise
	}
	if !slices.Contains(polynomial, code) {
		m.Failf("interpolation code %g is not supported here, only %g and %g", code, piecewise, polynomial[0])
	}
	return model.Polynomial
}

func (r *reader) addFactor(m jsondoc.Value, s *model.Sample) {
	name := cmp.Or(m.Get("parameter").Text(), m.Get("name").Text())
	if _, ok := r.functions[name]; ok {
		s.Formulas = append(s.Formulas, r.formula(name, 0))
		return
	}
	if m.Get("type").Text() == "custom" {
		r.functions.find(m.Need("name"), "function")
	}
	p := r.parameter(scalar(name))
	if _, ranged := r.axes[name]; !ranged && p.Customary != [2]float64{} && p.Init >= 0 && name != r.poi {
		p.Min = 0
	}
	s.Factors = append(s.Factors, model.Factor{Parameter: p.Name})
	if constraint := constraintOf(m); constraint.Exists() {
		r.constrainScalar(constraint, name, 1)
	}
}

// systematic defines the parameter of a normsys or a histosys.
func (r *reader) systematic(m jsondoc.Value) string {
	name := m.Get("parameter").Text()
	if name == "" {
		name = "alpha_" + m.Need("name").Text()
	}
	if _, ok := r.functions[name]; ok {
		m.Failf("the parameter %q is a function, which only a factor can be", name)
	}
	unconstrained := model.Systematic(name)
	unconstrained.Constraint = model.Constraint{}
	r.parameter(unconstrained)
	r.constrainScalar(constraintOf(m), name, 0)
	return r.parameter(unconstrained).Name
}

func (r *reader) addShapeSys(m jsondoc.Value, s *model.Sample) {
	var errors []float64
	if data := m.Get("data"); !data.IsNull() {
		errors = data.Get("vals").Numbers()
	}
	if errors != nil && len(errors) != len(s.Yields) {
		m.Failf("%d errors for %d bins; give one per bin", len(errors), len(s.Yields))
		return
	}
	constraint := constraintOf(m)
	isConstant := constraint.IsString() && constraint.Text() == "Const"
	// ROOT exports a shapefactor as a shapesys with no errors.
	isFree := !slices.ContainsFunc(errors, func(e float64) bool { return e != 0 })
	s.BinFactors = append(s.BinFactors, r.binFactor(m, m.Get("name").Text(), len(s.Yields), func(name string, bin int) model.Parameter {
		if _, declared := r.values[name]; isConstant || isFree {
			return histfactory.ShapeFactor(name, 1, isConstant || errors != nil && !declared)
		}
		return histfactory.Gamma(name, errors[bin], gammaShape(constraint, model.Gaussian))
	}))
}

// addStatError gives the samples with a staterror one factor per bin, from their pooled errors.
func (r *reader) addStatError(distribution jsondoc.Value, samples []jsondoc.Value, c *model.Channel) {
	yields, variances := make([]float64, c.Bins()), make([]float64, c.Bins())
	modifiers := make(map[int]jsondoc.Value)
	for i, sample := range samples {
		for _, m := range sample.Get("modifiers").Objects() {
			if m.Get("type").Text() == "staterror" {
				modifiers[i] = m
			}
		}
		if _, ok := modifiers[i]; ok {
			pool(sample.Get("data"), yields, variances)
		}
	}
	config := distribution.Get("staterror")
	for i := range samples {
		m, ok := modifiers[i]
		if !ok {
			continue
		}
		shape := gammaShape(constraintOf(m), gammaShape(constraintOf(config), model.Poisson))
		factor := r.binFactor(m, "stat_"+c.Name, c.Bins(), func(name string, bin int) model.Parameter {
			sigma := math.Sqrt(variances[bin]) / yields[bin]
			p := histfactory.Gamma(name, sigma, shape)
			p.Fixed = p.Fixed || sigma < config.Get("relThreshold").Number()
			return p
		})
		c.Samples[i].BinFactors = append(c.Samples[i].BinFactors, factor)
	}
}

// pool adds a sample's contents and their variances, which are those of a plain count if it states no errors.
func pool(data jsondoc.Value, yields, variances []float64) {
	contents, errors := data.Get("contents").Numbers(), data.Get("errors").Numbers()
	if len(contents) != len(yields) || errors != nil && len(errors) != len(yields) {
		data.Failf("the contents and the errors must have %d entries, one per bin", len(yields))
		return
	}
	for bin, y := range contents {
		if yields[bin] += y; errors != nil {
			variances[bin] += errors[bin] * errors[bin]
		} else {
			variances[bin] += math.Abs(y)
		}
	}
}

// binFactor defines the parameters of a per-bin modifier, which are named after set unless it lists them.
func (r *reader) binFactor(m jsondoc.Value, set string, bins int, fallback func(name string, bin int) model.Parameter) model.BinFactor {
	listed, constraints := m.Get("parameters").Items(), m.Get("constraints").Items()
	if len(listed) > 0 && len(listed) != bins || len(constraints) > 0 && len(constraints) != bins {
		m.Failf("its parameters and its constraints must have %d entries, one per bin", bins)
		return model.BinFactor{}
	}
	if m.Err() != nil {
		return model.BinFactor{}
	}
	names := make([]string, bins)
	for bin := range names {
		name := "gamma_" + set + "_bin_" + strconv.Itoa(bin)
		if len(listed) > 0 {
			name = listed[bin].Text()
		}
		if _, ok := r.functions[name]; ok {
			m.Failf("the parameter %q is a function, which only a factor can be", name)
		}
		p := fallback(name, bin)
		if len(constraints) > 0 {
			p.Constraint = model.Constraint{}
		} else if p.Constraint.Shape != model.Unconstrained {
			p.Constraint.Observed = r.globalObservable(name, p.Constraint.Observed)
		}
		if names[bin] = r.parameter(p).Name; len(constraints) > 0 && !constraints[bin].IsNull() {
			r.constrainBy(constraints[bin], name)
		}
	}
	if err := model.CheckSize(bins, len(r.model.Parameters)); err != nil {
		m.Failf("%w", err)
	}
	return model.BinFactor{Parameters: names}
}
