package hs3

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/density"
	"github.com/wilks-hep/wilks/internal/format/histfactory"
	"github.com/wilks-hep/wilks/internal/format/roofit"
	"github.com/wilks-hep/wilks/internal/jsondoc"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// A reader builds the model of one analysis. Its maps are keyed by the document's names.
type reader struct {
	root                     jsondoc.Value
	distributions, functions index
	// values and axes hold each parameter's entry in a parameter point and in a domain.
	values, axes index

	// explicit says that the document states every constraint and error, as from version 0.3.
	explicit bool
	// arrays lists the arrays of constraints that the likelihood or a modifier names.
	arrays []string
	// rounded lists the samples whose normsys of code 0 are a formula.
	rounded []string
	// pois holds the document's names for the parameters of interest.
	pois []string

	model model.Model
	// positions finds the model's parameters by their names in it.
	positions map[string]int
	// nodes holds the objects that the translator has been given. One is nil while it is being read.
	nodes      map[string]*roofit.Node
	translator *roofit.Translator
}

func newReader(root, analysis jsondoc.Value) *reader {
	r := &reader{
		root: root, explicit: isExplicit(root), distributions: byName(root.Get("distributions")), functions: byName(root.Get("functions")),
		values: index{}, axes: index{}, positions: map[string]int{}, nodes: map[string]*roofit.Node{},
	}
	r.translator = roofit.NewTranslator(r)
	// The analysis's own values and domains override the defaults.
	points := byName(root.Get("parameter_points"))
	if point, ok := points["default_values"]; ok {
		r.values = byName(point.Need("parameters"))
	} else if all := root.Get("parameter_points").Objects(); len(all) > 0 {
		r.values = byName(all[0].Need("parameters"))
	}
	if init := analysis.Get("init"); init.IsString() {
		maps.Copy(r.values, byName(points.find(init, "parameter point").Need("parameters")))
	}
	r.readDomains(analysis)
	return r
}

// readDomains takes the default domain, or without one the first domain that has a parameter, and then the analysis's own.
func (r *reader) readDomains(analysis jsondoc.Value) {
	domains, inOrder := byName(r.root.Get("domains")), r.root.Get("domains").Objects()
	slices.Reverse(inOrder)
	if domain, ok := domains["default_domain"]; ok {
		inOrder = []jsondoc.Value{domain}
	}
	references := analysis.Get("domains").Items()
	if single := analysis.Get("domain"); single.IsString() {
		references = append(references, single)
	}
	for _, reference := range references {
		inOrder = append(inOrder, domains.find(reference, "domain"))
	}
	for _, domain := range inOrder {
		if kind := domain.Get("type"); kind.Exists() && kind.Text() != "product_domain" {
			kind.Failf(`a domain of type %q is not supported, only "product_domain"`, kind.Text())
		}
		maps.Copy(r.axes, byName(domain.Get("axes")))
	}
}

func (r *reader) read(analysis jsondoc.Value) (*model.Model, error) {
	likelihood := likelihoodOf(analysis, byName(r.root.Get("likelihoods")))
	for _, poi := range analysis.Get("parameters_of_interest").Items() {
		r.pois = append(r.pois, poi.Text())
	}
	for _, reference := range likelihood.Get("aux_distributions").Items() {
		if r.distributions.find(reference, "distribution").Get("type").Text() == "lognormal_dist" {
			r.translator.FindLogNormals(r.argument(reference, 0), &roofit.Data{})
		}
	}
	for _, t := range r.terms(likelihood) {
		if r.root.Err() != nil {
			break
		}
		name := t.distribution.Get("name").Text()
		if r.model.Channels = append(r.model.Channels, r.channels(t)...); r.root.Err() != nil {
			return nil, fmt.Errorf("distribution %q: %w", name, r.root.Err())
		}
	}
	for _, reference := range likelihood.Get("aux_distributions").Items() {
		r.constrainBy(reference, "")
	}
	r.applyArrays()
	r.translator.Constrain()
	check(likelihood, r.translator.Err())
	r.model.Notes = append(r.model.Notes, r.translator.Notes...)
	for i, poi := range r.pois {
		if i == 0 {
			r.model.POI = r.parameter(scalar(poi)).Name
		} else {
			histfactory.AddPOI(&r.model, histfactory.ElementName(poi))
		}
	}
	name := analysis.Get("name").Text()
	if isAsimov(likelihood) {
		r.model.Notes = append(r.model.Notes, fmt.Sprintf("analysis %q is on Asimov data, so its observed results are not observations", name))
	}
	if r.rounded != nil {
		r.model.Notes = append(r.model.Notes, "the corner of interpolation code 0 is rounded within 0.001, and no second minimum is sought across it, for the normsys of "+suggest.List(r.rounded))
	}
	if prior := analysis.Get("prior"); prior.IsString() {
		r.model.Notes = append(r.model.Notes, fmt.Sprintf("the prior %q of analysis %q is not read; a posterior has the prior that it is given", prior.Text(), name))
	}
	if r.root.Err() != nil {
		return nil, r.root.Err()
	}
	return density.Fill(&r.model)
}

// channels returns a term's own, or one for each count in a product of them.
func (r *reader) channels(t term) []model.Channel {
	if t.distribution.Need("type").Text() == "histfactory_dist" {
		return []model.Channel{r.histFactory(t)}
	}
	data := r.data(t.data)
	pdf := r.argument(t.distribution.Need("name"), 0)
	if r.root.Err() != nil {
		return nil
	}
	channels := r.translator.Channels(r.label(pdf.Name), pdf, data)
	check(t.distribution, r.translator.Err())
	return channels
}

// label returns what ROOT's RooSimultaneous calls the channel of a distribution, or else the distribution's name.
func (r *reader) label(distribution string) string {
	internal := r.root.Get("misc").Get("ROOT_internal")
	for _, analysis := range analyses(r.root) {
		pdf := internal.Get("ModelConfigs").Get(analysis.Get("name").Text()).Get("pdfName").Text()
		combined := internal.Get("combined_distributions").Get(pdf)
		labels := combined.Get("labels").Items()
		if i := slices.IndexFunc(combined.Get("distributions").Items(), func(v jsondoc.Value) bool { return v.Text() == distribution }); i >= 0 && i < len(labels) {
			return labels[i].Text()
		}
	}
	return strings.TrimPrefix(distribution, channelPrefix)
}

func (r *reader) histFactory(t term) model.Channel {
	t.distribution.Only("name", "type", "axes", "samples", "staterror", "default_interpolation", "dict", "tags")
	c := &channelReader{reader: r, distribution: t.distribution, name: strings.TrimPrefix(t.distribution.Get("name").Text(), channelPrefix)}
	channel, samples := model.Channel{Name: c.name}, t.distribution.Need("samples").Objects()
	if len(samples) == 0 {
		return channel
	}
	c.bins = len(samples[0].Need("data").Need("contents").Numbers())
	if c.observables = readAxes(t.distribution, c.bins); len(c.observables) == 1 {
		channel.Edges = c.observables[0].edges
	}
	c.poolErrors(samples)
	for _, sample := range samples {
		channel.Samples = append(channel.Samples, c.sample(sample)...)
	}
	for _, a := range c.observables {
		if r.Find(histfactory.ElementName(a.name)) != nil {
			t.distribution.Failf("a modifier depends on the observable %q, which is not supported; put its effect into the contents", a.name)
		}
	}
	channel.Data = r.counts(t.data, c.observables, c.bins)
	return channel
}

// channelPrefix is what ROOT puts before a channel's name to name its distribution.
const channelPrefix = "model_"

// scalar returns a parameter of which the document may say nothing. ROOT then confines it to [-3, 5].
func scalar(name string) model.Parameter {
	return model.Parameter{Name: name, Init: 1, Min: -3, Max: 5}.Unbounded(math.Inf(-1))
}

// parameter returns the model's parameter for a name of the document's. If it is new, it
// is the given default with whatever the document says about its value and bounds.
func (r *reader) parameter(fallback model.Parameter) *model.Parameter {
	name := histfactory.ElementName(fallback.Name)
	if r.Find(name) == nil {
		r.positions[name], r.model.Parameters = len(r.model.Parameters), append(r.model.Parameters, r.stated(fallback))
	}
	return r.Find(name)
}

func (r *reader) stated(fallback model.Parameter) model.Parameter {
	name, p := fallback.Name, fallback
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
	if value, ok := r.singleValue(name); ok {
		p.Init, p.Fixed = value, true
	}
	// A floor at zero is all that is written of a factor whose range was never stated.
	if !math.IsInf(p.Max, 1) || p.Min != 0 && !math.IsInf(p.Min, -1) {
		p.Customary = [2]float64{}
	}
	if _, ok := r.values[name]; !ok && !p.Fixed {
		p.Init = min(max(p.Init, p.Min), p.Max)
	}
	if p.Fixed {
		p.Min, p.Max = min(p.Min, p.Init), max(p.Max, p.Init)
	}
	return p
}

// singleValue returns the value of a constant that is defined by a domain's axis with no range.
func (r *reader) singleValue(name string) (float64, bool) {
	axis, ok := r.axes[name]
	if !ok || axis.Get("min").Exists() || axis.Get("max").Exists() {
		return 0, false
	}
	for _, key := range []string{"value", "const"} {
		if v := axis.Get(key); v.IsNumber() {
			return v.Number(), true
		}
	}
	return 0, false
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
