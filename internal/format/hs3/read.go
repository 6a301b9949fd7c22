package hs3

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"strings"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/format/histfactory"
	"github.com/wilks-hep/wilks/internal/jsondoc"
	"github.com/wilks-hep/wilks/model"
)

// A reader builds the model of one analysis. Its maps are keyed by the document's names.
type reader struct {
	root                     jsondoc.Value
	distributions, functions index
	// values and axes hold each parameter's entry in a parameter point and in a domain.
	values, axes index

	// poi is the document's name for the parameter of interest.
	poi string

	model     model.Model
	positions map[string]int
	formulas  map[string]*model.Formula // nil while one is being read
}

func newReader(root, analysis jsondoc.Value) *reader {
	r := &reader{
		root: root, distributions: byName(root.Get("distributions")), functions: byName(root.Get("functions")),
		values: index{}, axes: index{}, positions: map[string]int{}, formulas: map[string]*model.Formula{},
	}
	// The analysis's own values and domains override the defaults.
	points, domains := byName(root.Get("parameter_points")), byName(root.Get("domains"))
	if point, ok := points["default_values"]; ok {
		r.values = byName(point.Need("parameters"))
	} else if all := root.Get("parameter_points").Objects(); len(all) > 0 {
		r.values = byName(all[0].Need("parameters"))
	}
	if init := analysis.Get("init"); init.IsString() {
		maps.Copy(r.values, byName(points.find(init, "parameter point").Need("parameters")))
	}
	if domain, ok := domains["default_domain"]; ok {
		r.axes = byName(domain.Get("axes"))
	}
	references := analysis.Get("domains").Items()
	if single := analysis.Get("domain"); single.IsString() {
		references = append(references, single)
	}
	for _, reference := range references {
		maps.Copy(r.axes, byName(domains.find(reference, "domain").Get("axes")))
	}
	return r
}

func (r *reader) read(analysis jsondoc.Value) (*model.Model, error) {
	likelihood := likelihoodOf(analysis, byName(r.root.Get("likelihoods")))
	distributions, data := likelihood.Need("distributions").Items(), likelihood.Need("data").Items()
	if len(data) != len(distributions) {
		likelihood.Failf("the likelihood has %d distributions and %d data sets; give one of each per channel", len(distributions), len(data))
	}
	if pois := analysis.Get("parameters_of_interest").Items(); len(pois) > 0 {
		r.poi = pois[0].Text()
	}
	dataSets := byName(r.root.Get("data"))
	for i := 0; i < len(distributions) && r.root.Err() == nil; i++ {
		channel := r.channel(r.distributions.find(distributions[i], "distribution"))
		channel.Data = readData(dataSets.find(data[i], "data set"))
		if r.model.Channels = append(r.model.Channels, channel); r.root.Err() != nil {
			return nil, fmt.Errorf("distribution %q: %w", distributions[i].Text(), r.root.Err())
		}
	}
	for _, reference := range likelihood.Get("aux_distributions").Items() {
		r.constrainBy(reference, "")
	}
	if r.poi != "" {
		r.model.POI = r.parameter(scalar(r.poi)).Name
	}
	if isAsimov(likelihood) {
		r.model.Notes = append(r.model.Notes, fmt.Sprintf("analysis %q is on Asimov data, so its observed results are not observations", analysis.Get("name").Text()))
	}
	if r.root.Err() != nil {
		return nil, r.root.Err()
	}
	return &r.model, nil
}

func readData(data jsondoc.Value) []float64 {
	if kind := data.Need("type").Text(); kind != "binned" {
		data.Failf(`data of type %q are not supported, only "binned"`, kind)
	}
	return data.Need("contents").Numbers()
}

func (r *reader) channel(distribution jsondoc.Value) model.Channel {
	if kind := distribution.Need("type").Text(); kind != "histfactory_dist" {
		distribution.Failf(`a channel of type %q is not supported, only "histfactory_dist"`, kind)
	}
	c := model.Channel{Name: strings.TrimPrefix(distribution.Get("name").Text(), channelPrefix)}
	samples := distribution.Need("samples").Objects()
	for _, sample := range samples {
		c.Samples = append(c.Samples, r.sample(sample))
	}
	r.addStatError(distribution, samples, &c)
	if axes := distribution.Get("axes").Objects(); len(axes) == 1 {
		c.Edges = readEdges(axes[0], c.Bins())
	}
	return c
}

// channelPrefix is what ROOT puts before a channel's name to name its distribution.
const channelPrefix = "model_"

func readEdges(axis jsondoc.Value, bins int) []float64 {
	if edges := axis.Get("edges"); edges.Exists() {
		return edges.Numbers()
	}
	if stated := axis.Need("nbins").Number(); stated != float64(bins) || bins == 0 {
		axis.Failf("the axis has %g bins, but the first sample has %d; they must agree", stated, bins)
		return nil
	}
	return hist.Uniform(bins, axis.Need("min").Number(), axis.Need("max").Number())
}

// scalar returns a parameter of which the document may say nothing. ROOT then confines it to [-3, 5].
func scalar(name string) model.Parameter {
	return model.Parameter{Name: name, Init: 1, Min: -3, Max: 5}.Unbounded(math.Inf(-1))
}

// parameter returns the model's parameter for a name of the document's. If it is new, it
// is the given default with whatever the document says about its value and bounds.
func (r *reader) parameter(fallback model.Parameter) *model.Parameter {
	name := fallback.Name
	if i, ok := r.positions[name]; ok {
		return &r.model.Parameters[i]
	}
	p := fallback
	p.Name = histfactory.ElementName(name)
	if value, ok := r.values[name]; ok {
		p.Init, p.Fixed = value.Need("value").Number(), p.Fixed || isTrue(value.Get("const"))
		if p.Constraint.Shape == model.Unconstrained {
			p.Customary = [2]float64{math.Inf(-1), math.Inf(1)} // ROOT gives a declared variable no range of its own.
		}
		p.Min, p.Max = numberOr(value.Get("min"), p.Min), numberOr(value.Get("max"), p.Max)
	}
	if axis, ok := r.axes[name]; ok {
		p.Min, p.Max = numberOr(axis.Get("min"), math.Inf(-1)), numberOr(axis.Get("max"), math.Inf(1))
	}
	// A floor at zero is all that is written of a factor whose range was never stated.
	if !math.IsInf(p.Max, 1) || p.Min != 0 && !math.IsInf(p.Min, -1) {
		p.Customary = [2]float64{}
	}
	if p.Fixed {
		p.Min, p.Max = min(p.Min, p.Init), max(p.Max, p.Init)
	}
	r.positions[name], r.model.Parameters = len(r.model.Parameters), append(r.model.Parameters, p)
	return &r.model.Parameters[len(r.model.Parameters)-1]
}

func isTrue(v jsondoc.Value) bool {
	if v.IsNumber() {
		return v.Number() != 0
	}
	return v.Bool()
}

func numberOr(v jsondoc.Value, fallback float64) float64 {
	if !v.Exists() || v.IsNull() {
		return fallback
	}
	return v.Number()
}

// formula reads a function of parameters, and the functions that it uses in turn.
func (r *reader) formula(name string, depth int) model.Formula {
	function := r.functions[name]
	if f, seen := r.formulas[name]; f != nil {
		return *f
	} else if seen || depth > jsondoc.MaxDepth {
		function.Failf("function %q depends on itself, or on a chain of more than %d others", name, jsondoc.MaxDepth)
		return model.Formula{}
	}
	r.formulas[name] = nil
	f, err := histfactory.NewFormula(name, expressionOf(function), func(word string) (model.Formula, bool) {
		if _, ok := r.functions[word]; ok {
			return r.formula(word, depth+1), true
		}
		_, hasValue := r.values[word]
		if _, ok := r.positions[word]; !ok && !hasValue {
			return model.Formula{}, false
		}
		return histfactory.Variable(r.parameter(scalar(word)).Name), true
	})
	if err != nil {
		function.Failf("%w", err)
	}
	r.formulas[name] = &f
	return f
}

func expressionOf(function jsondoc.Value) string {
	joined := func(key, operator string) string {
		var terms []string
		for _, term := range function.Need(key).Items() {
			if term.IsString() {
				terms = append(terms, term.Text())
			} else {
				terms = append(terms, fmt.Sprintf("(%v)", term.Number()))
			}
		}
		return strings.Join(terms, operator)
	}
	switch kind := function.Need("type").Text(); kind {
	case "generic_function", "generic":
		return function.Need("expression").Text()
	case "product":
		return cmp.Or(joined("factors", "*"), "1")
	case "sum":
		return cmp.Or(joined("summands", "+"), "0")
	default:
		function.Failf(`a function of type %q is not supported, only "generic_function", "product" and "sum"`, kind)
	}
	return ""
}
