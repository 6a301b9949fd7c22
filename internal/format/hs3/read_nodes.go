package hs3

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/internal/format/histfactory"
	"github.com/wilks-hep/wilks/internal/format/roofit"
	"github.com/wilks-hep/wilks/internal/jsondoc"
	"github.com/wilks-hep/wilks/model"
)

// This file states functions and distributions, other than those of HistFactory, as the objects of RooFit that they stand for.

// A class is RooFit's for a type. Each of its arguments is a key, or else key=member.
type class struct{ name, arguments string }

var classes = map[string]class{
	"generic_function": {"RooFormulaVar", ""},
	"generic":          {"RooFormulaVar", ""},
	"product":          {"RooProduct", "factors=compRSet"},
	"sum":              {"RooAddition", "summands=set"},
	"polynomial":       {"RooPolyVar", "x coefficients=coefList"},
	"weighted_sum":     {"RooRealSumFunc", "samples=funcList coefficients=coefList"},
	"histogram":        {"RooHistFunc", ""},

	"generic_dist":                 {"RooGenericPdf", ""},
	"gaussian_dist":                {"RooGaussian", "x mean sigma"},
	"normal_dist":                  {"RooGaussian", "x mean sigma"},
	"bifurkated_gaussian_dist":     {"RooBifurGauss", "x mean sigmaL sigmaR"},
	"crystalball_dist":             {"RooCBShape", "m m0 sigma alpha n"},
	"crystalball_doublesided_dist": {"RooCrystalBall", "m=x m0=x0 sigma_L=sigmaL sigma_R=sigmaR alpha_L=alphaL n_L=nL alpha_R=alphaR n_R=nR"},
	"landau_dist":                  {"RooLandau", "x mean sigma"},
	"exponential_dist":             {"RooExponential", "x c"},
	"ARGUS_dist":                   {"RooArgusBG", "mass=m resonance=m0 slope=c power=p"},
	"gamma_dist":                   {"RooGamma", "x gamma beta mu"},
	"lognormal_dist":               {"RooLognormal", "x mu=m0 sigma=k"},
	"poisson_dist":                 {"RooPoisson", "x mean"},
	"poisson_continuous_dist":      {"RooPoisson", "x mean"},
	"uniform_dist":                 {"RooUniform", "x"},
	"polynomial_dist":              {"RooPolynomial", "x coefficients=coefList"},
	"bernstein_poly_dist":          {"RooBernstein", "x coefficients=coefList"},
	"chebychev_dist":               {"RooChebychev", "x coefficients=coefList"},
	"power_sum_dist":               {"RooPowerSum", "x coefficients=coefList exponents=expList"},
	"histogram_dist":               {"RooHistPdf", ""},
	"mixture_dist":                 {"RooAddPdf", "summands=pdfList coefficients=coefList"},
	"product_dist":                 {"RooProdPdf", "factors=pdfList"},
	"weighted_sum_dist":            {"RooRealSumPdf", "samples=funcList coefficients=coefList"},
	"efficiency_product_pdf_dist":  {"RooEffProd", "pdf eff"},
	"extend_pdf":                   {"RooExtendPdf", "pdf norm=n"},
	"fft_conv_pdf":                 {"RooFFTConvPdf", "conv_var=x pdf1 pdf2"},
	"binsampling":                  {"RooBinSamplingPdf", "pdf observable"},
	"binsampling_dist":             {"RooBinSamplingPdf", "pdf observable"},
}

// argument returns the node of a number or of a name.
func (r *reader) argument(reference jsondoc.Value, depth int) *roofit.Node {
	if !reference.IsString() {
		return roofit.Constant(reference.Number())
	}
	n := r.namedOrNumber(reference.Text(), depth)
	if n == nil {
		r.values.find(reference, "function, distribution or value")
		return roofit.Constant(1)
	}
	return n
}

// namedOrNumber is named for a text that may be a number too, as ROOT writes some.
func (r *reader) namedOrNumber(text string, depth int) *roofit.Node {
	n := r.named(text, depth)
	if x, err := strconv.ParseFloat(text, 64); n == nil && err == nil {
		return roofit.Constant(x)
	}
	return n
}

// named returns the node of a function, a distribution or a variable, or nil if there is none of the name.
func (r *reader) named(name string, depth int) *roofit.Node {
	n, seen := r.nodes[name]
	if n != nil {
		return n
	}
	object, isDefined := r.functions[name]
	if !isDefined {
		object, isDefined = r.distributions[name]
	}
	switch {
	case !isDefined && !r.declares(name):
		return nil
	case !isDefined:
		p := r.stated(scalar(name))
		n = &roofit.Node{Name: name, Class: roofit.RealVar, Value: p.Init, Min: p.Min, Max: p.Max, IsConstant: p.Fixed, Bins: defaultBins}
	case seen:
		object.Failf("%q depends on itself", name)
		return roofit.Constant(1)
	default:
		r.nodes[name] = nil
		n = r.object(object, name, object.Need("type").Text(), depth)
	}
	r.nodes[name] = n
	return n
}

// defaultBins is RooFit's number for a variable.
const defaultBins = 100

// declares reports whether a name is that of a variable.
func (r *reader) declares(name string) bool {
	_, hasValue := r.values[name]
	_, hasRange := r.axes[name]
	return hasValue || hasRange || r.Find(histfactory.ElementName(name)) != nil
}

func (r *reader) object(v jsondoc.Value, name, kind string, depth int) *roofit.Node {
	c, known := classes[kind]
	if !known {
		v.Failf("%q has the type %q, which is not supported here", name, kind)
	}
	if check(v, roofit.CheckDepth(name, depth)); v.Err() != nil {
		return roofit.Constant(1)
	}
	_, isFunction := r.functions[name]
	n := &roofit.Node{Name: name, Class: c.name, IsPDF: !isFunction}
	members := r.settings(v, kind, depth+1)
	for argument := range strings.FieldsSeq(c.arguments) {
		key, member, isRenamed := strings.Cut(argument, "=")
		if !isRenamed {
			member = key
		}
		isOptional := key == "alpha_R" || key == "n_R" || kind == "uniform_dist"
		if slices.ContainsFunc(members, func(m roofit.Member) bool { return m.Name == member }) || isOptional && !v.Get(key).Exists() {
			continue
		}
		references := []jsondoc.Value{v.Need(key)}
		if references[0].IsList() {
			references = references[0].Items()
		}
		m := roofit.Member{Name: member}
		for _, reference := range references {
			m.Nodes = append(m.Nodes, r.argument(reference, depth+1))
		}
		members = append(members, m)
	}
	for _, m := range members {
		check(v, n.Add(m))
	}
	return n
}

func flag(name string, holds bool) roofit.Member {
	if !holds {
		return roofit.Member{Name: name}
	}
	return roofit.Member{Name: name, Numbers: []float64{1}}
}

// settings returns the members that are no plain arguments.
func (r *reader) settings(v jsondoc.Value, kind string, depth int) []roofit.Member {
	switch kind {
	case "generic_function", "generic", "generic_dist":
		expression := v.Need("expression").Text()
		return []roofit.Member{{Name: "formExpr", Text: expression}, {Name: "actualVars", Nodes: r.allNamed(roofit.Names(expression), depth)}}
	case "histogram", "histogram_dist":
		data := r.binned(v.Need("data"))
		var names []string
		for _, axis := range data.Axes {
			names = append(names, axis.Name)
		}
		return []roofit.Member{{Name: "dataHist", Data: data}, {Name: "depList", Nodes: r.allNamed(names, depth)}}
	case "exponential_dist":
		return []roofit.Member{flag("negateCoefficient", true)}
	case "poisson_dist", "poisson_continuous_dist":
		return []roofit.Member{flag("noRounding", !isTrue(v.Get("integer")))}
	case "mixture_dist":
		return []roofit.Member{flag("recursive", v.Get("extended").Exists() && !isTrue(v.Get("extended")))}
	case "weighted_sum_dist":
		return []roofit.Member{flag("extended", isTrue(v.Get("extended")))}
	case "fft_conv_pdf":
		return []roofit.Member{{Name: "xprime", Nodes: r.allNamed([]string{v.Get("conv_func").Text()}, depth)}}
	case "extend_pdf":
		if v.Get("range").Exists() {
			v.Failf("it counts its events in a named range, which is not supported")
		}
	case "lognormal_dist":
		if median, factor := r.exponentOf(v.Need("mu"), depth), r.exponentOf(v.Need("sigma"), depth); median != nil && factor != nil {
			return []roofit.Member{{Name: "m0", Nodes: []*roofit.Node{median}}, {Name: "k", Nodes: []*roofit.Node{factor}}}
		}
		return []roofit.Member{flag("useStandardParametrization", true)}
	}
	return nil
}

// allNamed returns the nodes of those names that have one.
func (r *reader) allNamed(names []string, depth int) (nodes []*roofit.Node) {
	taken := map[*roofit.Node]bool{nil: true}
	for _, name := range names {
		if n := r.named(name, depth); !taken[n] {
			nodes, taken[n] = append(nodes, n), true
		}
	}
	return nodes
}

// exponentOf returns the y of a function log(y), which is how ROOT writes the arguments of a log-normal, or else nil.
func (r *reader) exponentOf(reference jsondoc.Value, depth int) *roofit.Node {
	if !reference.IsString() || !strings.HasSuffix(reference.Text(), "_lognormal_log") {
		return nil
	}
	name := strings.TrimSuffix(reference.Text(), "_lognormal_log")
	if function, found := r.functions[reference.Text()]; !found || function.Get("expression").Text() != "log("+name+")" {
		return nil
	}
	return r.namedOrNumber(name, depth)
}

// Parameter, Find, Replace and IsPOI make a reader the scope of its translator.
func (r *reader) Parameter(variable *roofit.Node) *model.Parameter {
	if r.declares(variable.Name) {
		return r.parameter(scalar(variable.Name))
	}
	return r.parameter(variable.Parameter())
}

func (r *reader) Find(name string) *model.Parameter {
	if i, found := r.positions[name]; found {
		return &r.model.Parameters[i]
	}
	return nil
}

func (*reader) Replace(*roofit.Node) (model.Formula, bool) { return model.Formula{}, false }

func (r *reader) IsPOI(name string) bool {
	return slices.ContainsFunc(r.pois, func(poi string) bool { return histfactory.ElementName(poi) == name })
}

// check lays any error to a place in the document.
func check(place jsondoc.Value, err error) {
	if err != nil {
		place.Failf("%w", err)
	}
}
