package datacard

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/format/roofit"
	"github.com/wilks-hep/wilks/internal/format/root"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// This file finds the objects that a card names as "workspace:object".

func (f *shapeFile) isInWorkspace(name string) bool {
	container, _, found := strings.Cut(name, ":")
	return found && f.Class(container) == roofit.WorkspaceClass
}

// workspace returns that of "workspace:object", which it reads once, and the object's name.
func (f *shapeFile) workspace(name string) (w *roofit.Workspace, object string, err error) {
	container, object, _ := strings.Cut(name, ":")
	open, _ := f.workspaces.LoadOrStore(container, sync.OnceValues(func() (*roofit.Workspace, error) { return roofit.Open(f.File, container) }))
	w, err = open.(func() (*roofit.Workspace, error))()
	return w, object, err
}

// namesIn lists the objects of a workspace as "workspace:object", if there is one of the name.
func (f *shapeFile) namesIn(container string) (names []string) {
	if w, _, err := f.workspace(container); err == nil {
		for _, name := range w.Names() {
			names = append(names, container+":"+name)
		}
	}
	return names
}

// An object is a data set, or else a pdf or a function with its PDF_norm, if it has one. The zero value is in no workspace.
type object struct {
	data       *roofit.Data
	node, norm *roofit.Node
}

func (f *shapeFile) object(name string) (o object, err error) {
	w, name, err := f.workspace(name)
	if err == nil && !w.Has(name) {
		err = fmt.Errorf("workspace %q has no object %q; %s", w.Name, name, suggest.Phrase(name, w.Names()))
	}
	if err == nil {
		o.data, err = w.Data(name)
	}
	if err == nil && o.data == nil {
		o.node, err = w.Node(name)
	}
	if err == nil && o.data == nil {
		o.norm, err = w.Node(name + "_norm")
	}
	if err != nil {
		return o, fmt.Errorf("%s: %w", f.Path(), err)
	}
	return o, nil
}

// dataHist reads a RooDataHist as a template, or a RooHistPdf as one that sums to 1.
func (f *shapeFile) dataHist(name string) (*root.Stored, error) {
	o, err := f.object(name)
	if err != nil {
		return nil, err
	}
	if o.node != nil {
		o.data = o.node.Template()
	}
	if o.data == nil || !o.data.IsBinned {
		return nil, fmt.Errorf("%q is no histogram, as it must be beside the others of its process or channel; give a RooDataHist", name)
	}
	h, err := o.data.Histogram()
	if h.Name = name; o.node != nil && err == nil {
		floats.Scale(1/floats.Sum(h.Sums), h.Sums)
		h.Variances = nil
	}
	return &root.Stored{Histogram: *h}, err
}

// object returns the nominal one of a process.
func (c *card) object(source *library, process, channel string) (o object, line int, err error) {
	rule, err := c.shapeRule(process, channel)
	if err != nil || !strings.Contains(rule.nominal, ":") {
		return o, 0, nil // Building the channel reports the fault.
	}
	f, name, err := templateSet{source, rule, shapeKey{process, channel}}.locate("")
	if err == nil && f.isInWorkspace(name) {
		o, err = f.object(name)
	}
	return o, rule.line, at(rule.line, err)
}

// findObjects gives the columns their pdfs, the channels with pdfs their data, and the lines that import a definition that.
func (c *card) findObjects(source *library) error {
	morphed := map[int]bool{}
	for _, n := range c.nuisances {
		for i := range n.entries {
			if n.isShape() {
				morphed[i] = true
			}
		}
	}
	for i := range c.channels {
		if err := c.findShapes(&c.channels[i], source, morphed); err != nil {
			return err
		}
	}
	for _, v := range c.variables {
		if v.source != "" {
			if err := v.load(source); err != nil {
				return at(v.line, err)
			}
		}
	}
	return nil
}

func (c *card) findShapes(ch *channel, source *library, morphed map[int]bool) error {
	var pdfs []*roofit.Node
	var template *roofit.Data
	for _, i := range ch.columns {
		col := &c.columns[i]
		if col.rate == 0 {
			continue
		}
		o, line, err := c.object(source, col.process, col.channel)
		switch col.norm = o.norm; {
		case err != nil:
			return err
		case o.data != nil && !o.data.IsBinned:
			return at(line, fmt.Errorf("the shape of %v is a RooDataSet, which is not supported; make a RooKeysPdf or a RooDataHist of it", col))
		case o.node == nil:
			template = cmp.Or(template, o.data)
		case o.node.Template() != nil && morphed[i]:
			col.isUnit, template = true, cmp.Or(template, o.node.Template())
		default:
			col.pdf, pdfs = o.node, append(pdfs, o.node)
		}
	}
	if pdfs == nil && (template == nil || !c.hasData) {
		return nil
	}
	o, line, err := c.object(source, dataName, ch.name)
	if err != nil && (c.hasData || template == nil) {
		return err
	}
	if !c.hasData {
		o.data = cmp.Or(o.data, template)
	}
	switch {
	case pdfs == nil && (o.data == nil || o.data.IsBinned):
		return nil
	case o.data == nil:
		return at(cmp.Or(line, c.rateLine), fmt.Errorf("channel %q has a pdf, so its %s must be a RooDataHist or a RooDataSet, which tells its observable", ch.name, dataName))
	}
	if err := c.setSpectrum(ch, o.data, pdfs, template); err != nil {
		return at(line, fmt.Errorf("channel %q: %w", ch.name, err))
	}
	return nil
}

// setSpectrum gives a channel its observable, bins and data. As in Combine, the range is that of the data's variable.
// Events are binned if all the shapes are templates, which leaves the likelihood as it is.
func (c *card) setSpectrum(ch *channel, data *roofit.Data, pdfs []*roofit.Node, template *roofit.Data) (err error) {
	if pdfs != nil {
		ch.observable, err = data.Observable(pdfs...)
	} else if ch.observable = template.Axes[0]; len(template.Axes) > 1 {
		err = errors.New("its templates have several observables, so its data must be a RooDataHist")
	}
	if err != nil {
		return err
	}
	binned := data.Axis(ch.observable.Name)
	if template != nil && (binned == nil || !data.IsBinned) {
		binned = cmp.Or(template.Axis(ch.observable.Name), binned)
	}
	x, err := roofit.AxisOf(binned)
	if err != nil {
		return err
	}
	if own := []float64{ch.observable.Min, ch.observable.Max}; !roofit.SameEdges([]float64{binned.Min, binned.Max}, own) {
		c.notef(c.rateLine, "%q runs from %g to %g in the pdfs of channel %q, but they are normalised from %g to %g, as its data are", x.Name, own[0], own[1], ch.name, binned.Min, binned.Max)
	}
	spectrum, err := data.Channel(ch.name, x)
	if pdfs == nil && err == nil {
		spectrum.Events, spectrum.AtCentres = nil, false
		spectrum.Data, err = data.Counts(x)
	}
	if ch.spectrum = &spectrum; err != nil || !c.hasData {
		spectrum.Data, spectrum.Events, spectrum.AtCentres = nil, nil, data.IsBinned
		return err
	}
	total := floats.Sum(spectrum.Data)
	if spectrum.Events != nil && spectrum.Events.Weights != nil {
		total = floats.Sum(spectrum.Events.Weights)
	}
	return c.checkObserved(ch, data.Name, total)
}

// buildSpectrum is buildChannel for one with pdfs or unbinned data.
func (c *card) buildSpectrum(ch *channel, members []*process) (model.Channel, error) {
	for _, p := range members {
		if p.column.pdf == nil && !roofit.SameEdges(ch.spectrum.Edges, p.edges()) {
			return model.Channel{}, at(p.templates.rule.line, fmt.Errorf("%v has other bins than the data, or the channel's first template; give all the same edges", p.column))
		}
		if p.column.pdf != nil && ch.mcStats != nil {
			return model.Channel{}, at(p.templates.rule.line, fmt.Errorf("%v is a pdf, so the channel cannot have autoMCStats; remove that line", p.column))
		}
	}
	return *ch.spectrum, nil
}

// load reads the definition of an extArg or a rateParam from a workspace.
func (v *variable) load(source *library) error {
	parts := strings.Split(v.source, ":")
	if len(parts) != 3 {
		return fmt.Errorf("write the source of %q as FILE:WORKSPACE", v.Name)
	}
	f, err := source.open(parts[0])
	if err != nil {
		return err
	}
	o, err := f.object(parts[1] + ":" + parts[2])
	switch {
	case err != nil:
		return err
	case o.node == nil:
		return fmt.Errorf("%q is a data set; name a variable or a function", v.source)
	case !slices.Contains([]string{roofit.RealVar, roofit.ConstVar}, o.node.Class):
		v.function, v.expression = o.node, v.source
	default:
		v.Parameter = parameterOf(o.node, v.Name)
	}
	return nil
}
