package roofit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/density"
	"github.com/wilks-hep/wilks/internal/format/histfactory"
	"github.com/wilks-hep/wilks/internal/format/root"
	"github.com/wilks-hep/wilks/model"
)

// A builder makes the model of an analysis. It is the Scope of its parameters.
type builder struct {
	analysis
	model     model.Model
	positions map[string]int
	pois      []*Node
}

func (b *builder) Parameter(variable *Node) *model.Parameter {
	p := variable.Parameter()
	p.Name = histfactory.ElementName(p.Name)
	if b.Find(p.Name) == nil {
		b.positions[p.Name], b.model.Parameters = len(b.model.Parameters), append(b.model.Parameters, p)
	}
	return b.Find(p.Name)
}

func (b *builder) Find(name string) *model.Parameter {
	if i, found := b.positions[name]; found {
		return &b.model.Parameters[i]
	}
	return nil
}

func (*builder) Replace(*Node) (model.Formula, bool) { return model.Formula{}, false }

func (b *builder) IsPOI(name string) bool {
	return slices.ContainsFunc(b.pois, func(poi *Node) bool { return histfactory.ElementName(poi.Name) == name })
}

func (b *builder) build(pdf *Node, data *Data, snapshots []root.Value) (*model.Model, error) {
	b.pois = b.set("fPOIName")
	for _, snapshot := range snapshots {
		b.load(snapshot)
	}
	t := NewTranslator(b)
	for _, global := range slices.Concat(b.set("fGlobalObsName"), data.globals) {
		if data.Axis(global.Name) == nil {
			t.SetGlobal(global.Name, global.Value)
		}
	}
	external := b.set("fExtConstraintsName")
	if err := b.fault(); err != nil {
		return nil, err
	}
	for _, constraint := range external {
		t.FindLogNormals(constraint, data)
		t.AddConstraint(constraint)
	}
	b.model.Channels = t.Channels(strings.TrimPrefix(pdf.Name, "model_"), pdf, data)
	t.Constrain()
	if err := cmp.Or(b.fault(), t.Err()); err != nil {
		return nil, err
	}
	b.model.Notes = t.Notes
	if !b.model.HasDensities() {
		b.dropDefaultRanges()
	}
	for _, poi := range b.pois {
		if poi.Class != RealVar {
			return nil, fmt.Errorf("the parameter of interest is %v; it must be a %s", poi, RealVar)
		}
		if p := b.Parameter(poi); b.model.POI == "" {
			p.Fixed = false // RooStats frees it for its fits.
		}
		histfactory.AddPOI(&b.model, histfactory.ElementName(poi.Name))
	}
	if IsAsimov(data.Name) {
		b.model.Notes = append(b.model.Notes, fmt.Sprintf("%q are Asimov data, so the observed results are not observations", data.Name))
	}
	if prior := b.config.Get("fPriorPdfName").Text(); prior != "" {
		b.model.Notes = append(b.model.Notes, fmt.Sprintf("the prior %q is not read; a posterior has the prior that it is given", prior))
	}
	return density.Fill(b.model.WithoutUnused())
}

// load gives the variables the values of a snapshot, and makes constant those that are constant in it.
func (b *builder) load(snapshot root.Value) {
	for _, v := range itemsOf(snapshot) {
		if own, found := b.objects[nameOf(v)]; found && (own.Class() == RealVar || own.Class() == Category) && own.Class() == v.Class() {
			variable, saved := b.node(own, 0), b.node(v, 0)
			variable.Value, variable.IsConstant = saved.Value, saved.IsConstant
		}
	}
}

// dropDefaultRanges frees the parameters from the ranges that HistFactory gives them, which its input cannot state.
func (b *builder) dropDefaultRanges() {
	near := func(x, y float64) bool { return math.Abs(x-y) <= 1e-6*math.Abs(y) }
	for i, p := range b.model.Parameters {
		c := p.Constraint
		sigma := cmp.Or(c.Sigma, 1/math.Sqrt(c.Tau))
		prefix, _, _ := strings.Cut(p.Name, "_")
		switch {
		case prefix == "alpha" && p.Min == -5 && p.Max == 5:
			b.model.Parameters[i] = p.Unbounded(math.Inf(-1))
		case p.Min != 0:
		case prefix == "gamma" && (near(p.Max, 1+5*sigma) || p.Max == 10 || p.Max == 1000), prefix == "beta" && p.Max == 10,
			p.Name == "Lumi" && near(p.Max, 10*cmp.Or(c.Observed, p.Init)):
			b.model.Parameters[i] = p.Unbounded(0)
		}
	}
}
