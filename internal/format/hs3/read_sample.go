package hs3

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/wilks-hep/wilks/internal/format/histfactory"
	"github.com/wilks-hep/wilks/internal/format/roofit"
	"github.com/wilks-hep/wilks/internal/jsondoc"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// A channelReader reads the samples of one distribution.
type channelReader struct {
	*reader
	distribution jsondoc.Value
	name         string
	bins         int
	observables  []axis
	// yields and variances are the sums over the samples that have a staterror.
	yields, variances []float64
	// statError is the first of those modifiers' factors.
	statError []string
}

// sample returns one sample, or its parts.
func (c *channelReader) sample(v jsondoc.Value) []model.Sample {
	v.Only("name", "data", "modifiers", "dict", "tags")
	s := model.Sample{Name: v.Need("name").Text(), Yields: c.contents(v.Need("data"))}
	var rates []roofit.CodedRate
	var shapes []roofit.CodedShape
	var statErrors []jsondoc.Value
	for _, m := range v.Get("modifiers").Objects() {
		if v.Err() != nil {
			break
		}
		m.Only("name", "type", "parameter", "parameters", "data", "interpolation", "constraint", "constraints", "constraint_name", "constraint_type")
		switch kind := m.Need("type").Text(); kind {
		case "normfactor", "custom":
			c.addFactor(m, &s)
		case "normsys":
			data := m.Need("data")
			rate := model.Rate{Parameter: c.systematic(m), Up: data.Need("hi").Number(), Down: data.Need("lo").Number()}
			rates = append(rates, roofit.CodedRate{Rate: rate, Code: interpolation(m, c.distribution)})
		case "histosys":
			data := m.Need("data")
			shape := model.Shape{Parameter: c.systematic(m), Up: c.contents(data.Need("hi")), Down: c.contents(data.Need("lo"))}
			shapes = append(shapes, roofit.CodedShape{Shape: shape, Code: interpolation(m, c.distribution)})
		case "shapesys", "shapefactor":
			s.BinFactors = append(s.BinFactors, c.shapeSys(m))
		case "staterror":
			statErrors = append(statErrors, m)
		default:
			kinds := []string{"normfactor", "normsys", "histosys", "shapesys", "shapefactor", "staterror", "custom"}
			m.Failf("a modifier of type %q is not supported; %s", kind, suggest.Phrase(kind, kinds))
		}
	}
	if len(statErrors) > 1 {
		statErrors[1].Failf("sample %q has a second staterror; remove one", s.Name)
	}
	if v.Err() != nil {
		return nil
	}
	if statErrors != nil {
		s.BinFactors = append(s.BinFactors, c.statFactor(statErrors[0]))
	}
	isAdditive := func(r roofit.CodedRate) bool { return r.Code.IsAdditive() }
	if leading, rest := asShapes(s.Yields, rates); shapes == nil && !slices.ContainsFunc(rest, isAdditive) && c.bins > 0 && slices.Min(s.Yields) >= 0 {
		shapes, rates = leading, rest
	}
	if slices.ContainsFunc(rates, func(r roofit.CodedRate) bool { return r.Code == roofit.Linear }) {
		c.rounded = append(c.rounded, c.name+"/"+s.Name)
	}
	check(v, roofit.AddRates(&s, rates))
	samples, err := roofit.WithShapes(s, shapes)
	check(v, err)
	return samples
}

func (c *channelReader) contents(histogram jsondoc.Value) []float64 {
	contents := histogram.Need("contents").Numbers()
	if len(contents) != c.bins {
		histogram.Failf("there are %d contents for %d bins; give one per bin", len(contents), c.bins)
	}
	return contents
}

// parameterOf returns the name of a modifier's one parameter, if it gives one.
func parameterOf(m jsondoc.Value) string {
	if list := m.Get("parameters"); list.Exists() {
		return single(list).Text()
	}
	return m.Get("parameter").Text()
}

// single returns the item of a list that must have one.
func single(list jsondoc.Value) jsondoc.Value {
	items := list.Items()
	if len(items) != 1 {
		list.Failf("the modifier has one parameter, so this list needs one entry")
		return list.Get("") // absent, as the walk has failed
	}
	return items[0]
}

func (r *reader) addFactor(m jsondoc.Value, s *model.Sample) {
	name := cmp.Or(parameterOf(m), m.Get("name").Text())
	if function, ok := r.functions[name]; ok {
		s.Formulas = append(s.Formulas, r.translator.Formula(r.named(name, 0)))
		check(function, r.translator.Err())
		return
	}
	if m.Get("type").Text() == "custom" {
		r.functions.find(m.Need("name"), "function")
	}
	p := r.parameter(scalar(name))
	if _, ranged := r.axes[name]; !ranged && p.Customary != [2]float64{} && p.Init >= 0 && !slices.Contains(r.pois, name) {
		p.Min = 0
	}
	s.MultiplyBy(p.Name)
	r.constrainScalar(m, name, 1, false)
}

// systematic defines the parameter of a normsys or a histosys.
func (r *reader) systematic(m jsondoc.Value) string {
	name := parameterOf(m)
	if name == "" {
		name = "alpha_" + m.Need("name").Text()
	}
	if _, ok := r.functions[name]; ok {
		m.Failf("the parameter %q is a function, which only a factor can be", name)
	}
	unconstrained := model.Systematic(name)
	unconstrained.Constraint = model.Constraint{}
	r.parameter(unconstrained)
	r.constrainScalar(m, name, 0, !r.explicit)
	return r.parameter(unconstrained).Name
}

func (c *channelReader) shapeSys(m jsondoc.Value) model.BinFactor {
	var errors []float64
	if data := m.Get("data"); !data.IsNull() {
		errors = data.Get("vals").Numbers()
	}
	if len(errors) == 0 {
		errors = nil
	} else if len(errors) != c.bins {
		m.Failf("%d errors for %d bins; give one per bin", len(errors), c.bins)
		return model.BinFactor{}
	}
	constraint := constraintOf(m)
	isConstant := constraint.IsString() && constraint.Text() == "Const"
	// ROOT exports a shapefactor as a shapesys with no errors.
	isFree := !slices.ContainsFunc(errors, func(e float64) bool { return e != 0 })
	if c.explicit && !isFree && !constraint.Exists() && !m.Get("constraints").Exists() {
		m.Failf(`it has errors but no constraint, so its factors could be free or constrained; give "constraints", or remove "vals"`)
	}
	return c.binFactor(m, m.Get("name").Text(), func(name string, bin int) model.Parameter {
		if _, declared := c.values[name]; isConstant || isFree {
			return histfactory.ShapeFactor(name, 1, isConstant || errors != nil && !declared)
		}
		return histfactory.Gamma(name, errors[bin], gammaShape(constraint, model.Gaussian))
	})
}

// poolErrors sums the contents and variances of the samples with a staterror. Before version 0.3,
// one that states no errors has those of a plain count.
func (c *channelReader) poolErrors(samples []jsondoc.Value) {
	c.yields, c.variances = make([]float64, c.bins), make([]float64, c.bins)
	for _, sample := range samples {
		if !slices.ContainsFunc(sample.Get("modifiers").Objects(), func(m jsondoc.Value) bool { return m.Get("type").Text() == "staterror" }) {
			continue
		}
		data := sample.Get("data")
		contents, errors := data.Get("contents").Numbers(), data.Get("errors").Numbers()
		if len(contents) != c.bins || errors != nil && len(errors) != c.bins {
			data.Failf("the contents and the errors must have %d entries, one per bin", c.bins)
			return
		}
		for bin, y := range contents {
			if c.yields[bin] += y; errors != nil {
				c.variances[bin] += errors[bin] * errors[bin]
			} else if !c.explicit {
				c.variances[bin] += math.Abs(y)
			}
		}
	}
}

// statFactor returns the factor of a staterror. Unless it names its constraints, they come from the pooled errors.
func (c *channelReader) statFactor(m jsondoc.Value) model.BinFactor {
	config := c.distribution.Get("staterror")
	isNamed := m.Get("constraints").Exists()
	if c.explicit && !isNamed && !constraintOf(m).Exists() && !constraintOf(config).Exists() {
		m.Failf(`a staterror without "constraints" is free in version 0.3, and was Poisson before; give them, or make it a shapefactor`)
	}
	shape := gammaShape(constraintOf(m), gammaShape(constraintOf(config), model.Poisson))
	factor := c.binFactor(m, "stat_"+c.name, func(name string, bin int) model.Parameter {
		if isNamed && c.explicit {
			return histfactory.ShapeFactor(name, 1, false)
		}
		sigma := math.Sqrt(c.variances[bin]) / c.yields[bin]
		p := histfactory.Gamma(name, sigma, shape)
		p.Fixed = p.Fixed || sigma < config.Get("relThreshold").Number()
		return p
	})
	if c.statError == nil {
		c.statError = factor.Parameters
		for bin, y := range c.yields {
			if y <= 0 && c.variances[bin] > 0 && !isNamed {
				c.model.Notes = append(c.model.Notes, histfactory.DroppedErrors(c.name))
				break
			}
		}
	} else if !isNamed && !slices.Equal(c.statError, factor.Parameters) {
		m.Failf(`the staterror modifiers of a channel pool their errors, so they need the same parameters, or "constraints" of their own`)
	}
	return factor
}

// binFactor defines the parameters of a per-bin modifier, which are named after set unless it lists them.
func (c *channelReader) binFactor(m jsondoc.Value, set string, fallback func(name string, bin int) model.Parameter) model.BinFactor {
	listed, constraints := m.Get("parameters").Items(), m.Get("constraints").Items()
	if len(listed) > 0 && len(listed) != c.bins || len(constraints) > 0 && len(constraints) != c.bins {
		m.Failf("its parameters and its constraints must have %d entries, one per bin", c.bins)
	}
	if m.Err() != nil {
		return model.BinFactor{}
	}
	names := make([]string, c.bins)
	for bin := range names {
		name := "gamma_" + set + "_bin_" + strconv.Itoa(bin)
		if len(listed) > 0 {
			name = listed[bin].Text()
		}
		if _, ok := c.functions[name]; ok {
			m.Failf("the parameter %q is a function, which only a factor can be", name)
		}
		p := fallback(name, bin)
		if len(constraints) > 0 {
			p.Constraint = model.Constraint{}
		} else if p.Constraint.Shape != model.Unconstrained {
			p.Constraint.Observed = c.globalObservable(name, p.Constraint.Observed)
		}
		if names[bin] = c.parameter(p).Name; len(constraints) > 0 && !constraints[bin].IsNull() {
			c.constrainBy(constraints[bin], name)
		}
	}
	if err := model.CheckSize(c.bins, len(c.model.Parameters)); err != nil {
		m.Failf("%w", err)
	}
	if len(c.observables) > 1 && !c.explicit {
		return inBinOrder(m, names, c.observables)
	}
	return model.BinFactor{Parameters: names}
}
