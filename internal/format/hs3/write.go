package hs3

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/format/plain"
	"github.com/wilks-hep/wilks/model"
)

type (
	object = map[string]any
	list   = []any
)

// A writer assembles a document. ROOT keeps all its objects under one set of names.
type writer struct {
	*plain.Model
	names plain.Names
	// spelt holds the document's name for each parameter.
	spelt map[string]string
	// constraints holds the distribution that constrains each parameter, once it is written.
	constraints map[string]string
	// written holds the parameters that a modifier has named.
	written map[string]bool
	// functionNames holds the function written for each name and expression.
	functionNames map[[2]string]string

	distributions, functions, values, globals, observables, data list
	channelNames, dataNames                                      []string
	// attributes holds those that ROOT gives the channels of templates.
	attributes object
	// err tells of something that HS3 lacks, or of a formula that ROOT would read otherwise.
	err error
}

// Write returns a valid model as an HS3 document, and a sentence for each way in which that differs from the model.
func Write(m *model.Model) (plain.File, error) {
	reduced, err := plain.Reduce(m)
	if err != nil {
		return plain.File{}, err
	}
	w := &writer{
		Model: reduced, spelt: map[string]string{}, constraints: map[string]string{},
		written: map[string]bool{}, functionNames: map[[2]string]string{}, attributes: object{},
	}
	for _, p := range w.Parameters {
		name := p.Name
		if set, i, ok := model.SplitElement(name); ok {
			name = fmt.Sprintf("%s_bin_%d", set, i)
		}
		w.spelt[p.Name] = w.rename(name, &w.names)
	}
	var channels plain.Names
	for _, c := range w.Channels {
		if name := w.rename(c.Name, &channels); (&model.Model{Channels: []model.Channel{c.Channel}}).HasDensities() {
			w.addSpectrum(c, name)
		} else {
			w.addChannel(c, name)
		}
	}
	if w.err != nil {
		return plain.File{}, w.err
	}
	return w.File(w.document())
}

// identifier keeps a name to the characters that ROOT accepts.
func identifier(name string) string {
	name = strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, name)
	if name == "" || name[0] <= '9' {
		return "_" + name
	}
	return name
}

func (w *writer) rename(name string, taken *plain.Names) string {
	fresh := taken.Fresh(identifier(name))
	if fresh != name {
		w.Change("names are kept to letters, digits and underscores, which changes", name)
	}
	return fresh
}

func (w *writer) dataName() string {
	if w.Asimov {
		return "asimovData"
	}
	return "obsData"
}

func (w *writer) addChannel(c plain.Channel, name string) {
	axis := object{"name": w.names.Fresh("obs_x_" + name), "min": 0, "max": c.Bins(), "nbins": c.Bins()}
	if n := len(c.Edges); n > 0 && !math.IsInf(c.Edges[n-1]-c.Edges[0], 0) {
		axis = object{"name": axis["name"], "edges": c.Edges}
	} else if n > 0 {
		w.Change("bin edges that are not finite become bin numbers", c.Name)
	}
	perBin := make([]list, len(c.Samples))
	for _, set := range c.BinSets {
		modifier := w.binModifier(set)
		for _, i := range set.Samples {
			perBin[i] = append(perBin[i], modifier)
		}
	}
	var samples list
	var sampleNames plain.Names
	for i, s := range c.Samples {
		samples = append(samples, w.samples(s, perBin[i], &sampleNames)...)
	}
	distribution := w.names.Fresh(channelPrefix + name)
	w.distributions = append(w.distributions, object{"name": distribution, "type": "histfactory_dist", "axes": list{axis}, "samples": samples})
	w.attributes[name+"_model"] = object{"tags": list{"BinnedLikelihood", "GenerateBinned"}}
	w.addTerm(distribution, name, object{"type": "binned", "axes": list{axis}, "contents": c.Data})
}

// addTerm puts a channel's distribution into the likelihood, and writes its data.
func (w *writer) addTerm(distribution, channel string, data object) {
	name := w.dataName() + "_" + channel
	data["name"], w.data = name, append(w.data, data)
	w.channelNames, w.dataNames = append(w.channelNames, distribution), append(w.dataNames, name)
}

// constant adds a fixed value and returns its name.
func (w *writer) constant(name string, value float64) string {
	w.values = append(w.values, object{"name": name, "value": value, "const": true})
	return name
}

// parameter returns the document's name for a parameter, which will be listed with its value and bounds.
func (w *writer) parameter(name string) string {
	w.written[name] = true
	return w.spelt[name]
}

// constraint returns the name of the distribution that constrains a parameter, writing it if it is new.
func (w *writer) constraint(name string) string {
	if distribution, ok := w.constraints[name]; ok {
		return distribution
	}
	x, c := w.parameter(name), w.Parameter(name).Constraint
	distribution := object{"type": "uniform_dist", "x": list{x}}
	switch c.Shape {
	case model.Gaussian:
		distribution = object{"type": "gaussian_dist", "x": x, "mean": w.globalObservable(x, c), "sigma": c.Sigma}
		if c.SigmaBelow != 0 {
			distribution = object{"type": "bifurkated_gaussian_dist", "x": x, "mean": distribution["mean"], "sigmaL": c.SigmaBelow, "sigmaR": c.Sigma}
		}
	case model.Poisson:
		mean := w.names.Fresh(x + "_poisMean")
		w.functions = append(w.functions, object{"name": mean, "type": "product", "factors": list{x, w.constant(w.names.Fresh(x+"_tau"), c.Tau)}})
		distribution = object{"type": "poisson_dist", "x": w.globalObservable(x, c), "mean": mean, "integer": false}
	}
	w.constraints[name] = w.names.Fresh(x + "Constraint")
	distribution["name"] = w.constraints[name]
	w.distributions = append(w.distributions, distribution)
	return w.constraints[name]
}

// globalObservable writes an auxiliary measurement under the name that ROOT looks for.
func (w *writer) globalObservable(parameter string, c model.Constraint) string {
	name := w.constant(w.names.Fresh("nom_"+parameter), c.Observed)
	axis := object{"name": name, "min": 0}
	if c.Shape == model.Gaussian {
		axis = object{"name": name, "min": c.Observed - 20*max(c.Sigma, c.SigmaBelow), "max": c.Observed + 20*max(c.Sigma, c.SigmaBelow)}
	}
	w.globals = append(w.globals, axis)
	return name
}

func (w *writer) document() object {
	var interest, nuisance list
	pois := make([]string, len(w.POIs))
	for _, p := range w.Parameters {
		if !w.written[p.Name] && !slices.Contains(w.POIs, p.Name) {
			if !p.Fixed {
				w.Change("parameters that no sample uses are left out", p.Name)
			}
			continue
		}
		name := w.spelt[p.Name]
		w.values = append(w.values, object{"name": name, "value": p.Init, "const": p.Fixed})
		axis := object{"name": name, "min": p.Min, "max": p.Max}
		maps.DeleteFunc(axis, func(_ string, v any) bool { return v == math.Inf(1) || v == math.Inf(-1) })
		if i := slices.Index(w.POIs, p.Name); i >= 0 {
			interest, pois[i] = append(interest, axis), name
		} else {
			nuisance = append(nuisance, axis)
		}
	}
	pois = slices.DeleteFunc(pois, func(name string) bool { return name == "" })
	analysis := "simPdf_" + w.dataName()
	domain := func(name string, axes list) object {
		return object{"name": name, "type": "product_domain", "axes": axes}
	}
	names := []string{analysis + "_parameters_of_interest", analysis + "_nuisance_parameters", analysis + "_global_observables"}
	return object{
		"metadata":         object{"hs3_version": version},
		"analyses":         list{object{"name": analysis, "likelihood": analysis, "parameters_of_interest": pois, "domains": names}},
		"likelihoods":      list{object{"name": analysis, "distributions": w.channelNames, "data": w.dataNames}},
		"distributions":    w.distributions,
		"functions":        w.functions,
		"data":             w.data,
		"parameter_points": list{object{"name": "default_values", "parameters": w.values}},
		"domains": list{
			domain("default_domain", slices.Concat(interest, nuisance, w.globals, w.observables)),
			domain(names[0], interest), domain(names[1], nuisance), domain(names[2], w.globals),
		},
		"misc": object{"ROOT_internal": w.rootLayout(analysis)},
	}
}

// rootLayout tells ROOT to build the workspace as HistFactory does: simPdf, obsData and ModelConfig.
func (w *writer) rootLayout(analysis string) object {
	var indices []int
	var labels []string
	for i, name := range w.dataNames {
		indices, labels = append(indices, i), append(labels, strings.TrimPrefix(name, w.dataName()+"_"))
	}
	categories := object{"index_cat": "channelCat", "indices": indices, "labels": labels}
	combined := object{"distributions": w.channelNames}
	maps.Copy(combined, categories)
	return object{
		"ModelConfigs":           object{analysis: object{"mcName": "ModelConfig", "pdfName": "simPdf"}},
		"attributes":             w.attributes,
		"combined_datasets":      object{w.dataName(): categories},
		"combined_distributions": object{"simPdf": combined},
	}
}
