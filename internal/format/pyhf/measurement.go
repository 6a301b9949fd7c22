package pyhf

import (
	"errors"
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/internal/jsondoc"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// configure applies a measurement: its parameter of interest and its settings.
func (b *builder) configure(measurement jsondoc.Value) error {
	config := measurement.Only("name", "config").Need("config").Only("poi", "parameters")
	if err := b.choosePOI(config.Need("poi").Text()); err != nil {
		return err
	}
	var unknown []string
	for _, settings := range config.Get("parameters").Objects() {
		name := settings.Need("name").Text()
		if set := b.byName[name]; set != nil {
			set.configure(settings)
		} else {
			unknown = append(unknown, name)
		}
		if err := settings.Err(); err != nil {
			return fmt.Errorf("the settings of parameter %q: %w", name, err)
		}
	}
	if err := config.Err(); err != nil {
		return err
	}
	if set := b.byName[lumi]; set != nil && set.kind == lumi && !set.configured {
		return errors.New(`the measurement has no settings for "lumi"; give its "auxdata" and "sigmas", or "fixed": true`)
	}
	if len(unknown) > 0 {
		names := make([]string, len(b.sets))
		for i, set := range b.sets {
			names[i] = set.name
		}
		b.model.Notes = append(b.model.Notes, suggest.IgnoredSettings(unknown, names)...)
	}
	return nil
}

// choosePOI keeps a parameter of interest that no sample uses, with its settings, for a signal to come.
// The name of a set of several stays as it is, for the caller to choose among them.
func (b *builder) choosePOI(name string) error {
	b.model.POI = name
	parent, index, isElement := model.SplitElement(name)
	switch set, vector := b.byName[name], b.byName[parent]; {
	case name == "", set != nil && len(set.elements) != 1:
	case set != nil:
		b.model.POI = set.elements[0].Name
	case !isElement || vector == nil || index >= len(vector.elements):
		_, err := b.set(name, normfactor)
		return err
	}
	return nil
}

// configure replaces defaults with settings, each on its own, as pyhf does.
func (set *parameterSet) configure(settings jsondoc.Value) {
	settings.Only("name", "inits", "bounds", "fixed", "auxdata", "sigmas", "factors")
	if set.configured {
		settings.Failf("they are given twice; merge them")
	}
	if set.configured = true; set.kind == lumi {
		set.defaultLumi(settings)
	}
	for i, x := range set.numbers(settings, "inits") {
		set.elements[i].Init = x
	}
	for i, x := range set.numbers(settings, "auxdata", normsys, histosys, lumi, staterror, shapesys) {
		set.elements[i].Constraint.Observed = x
	}
	// A width or a factor of zero means no error, as it does in a modifier's data.
	for i, x := range set.numbers(settings, "sigmas", lumi, staterror) {
		setOrFix(&set.elements[i], &set.elements[i].Constraint.Sigma, x)
	}
	for i, x := range set.numbers(settings, "factors", shapesys) {
		setOrFix(&set.elements[i], &set.elements[i].Constraint.Tau, x)
	}
	if bounds := settings.Get("bounds"); bounds.Exists() {
		set.bound(bounds)
	}
	if settings.Get("fixed").Bool() {
		for i := range set.elements {
			set.elements[i].Fixed = true
		}
	}
}

func setOrFix(p *model.Parameter, field *float64, x float64) {
	if x == 0 {
		p.Fixed = true
	} else {
		*field = x
	}
}

// defaultLumi centres the luminosity on its auxdata. If it is fixed and has no width, it has pyhf's width of 1.
func (set *parameterSet) defaultLumi(settings jsondoc.Value) {
	for _, key := range []string{"sigmas", "auxdata"} {
		if !settings.Get(key).Exists() && !settings.Get("fixed").Bool() {
			settings.Failf(`a floating lumi needs %q; give that, or "fixed": true`, key)
		}
	}
	nominal := slices.Concat(set.numbers(settings, "auxdata"), set.numbers(settings, "inits"), []float64{1})[0]
	set.elements[0] = model.Parameter{
		Name: lumi, Init: nominal, Max: 10 * nominal,
		Constraint: model.Constraint{Shape: model.Gaussian, Observed: nominal, Sigma: 1},
	}.Unbounded(0)
}

// numbers returns a setting that has one number per element, or nil. If kinds are given, only those take it.
func (set *parameterSet) numbers(settings jsondoc.Value, key string, kinds ...string) []float64 {
	v := settings.Get(key)
	switch values := v.Numbers(); {
	case values == nil:
	case kinds != nil && !slices.Contains(kinds, set.kind):
		v.Failf("a %s takes no %q; remove them", set.kind, key)
	case len(values) != len(set.elements):
		v.Failf("%q has %d entries, and needs %d", key, len(values), len(set.elements))
	default:
		return values
	}
	return nil
}

func (set *parameterSet) bound(list jsondoc.Value) {
	pairs := list.Items()
	if len(pairs) != len(set.elements) {
		list.Failf(`"bounds" has %d entries, and needs %d, each a pair such as [0, 10]`, len(pairs), len(set.elements))
		return
	}
	for i, v := range pairs {
		pair := v.Numbers()
		if len(pair) != 2 {
			v.Failf("bounds must be a pair such as [0, 10]")
			return
		}
		p := &set.elements[i]
		p.Min, p.Max, p.Customary = pair[0], pair[1], [2]float64{}
		p.Fixed = p.Fixed || p.Min == p.Max
	}
}
