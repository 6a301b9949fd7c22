package pyhf

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/format/plain"
	"github.com/wilks-hep/wilks/model"
)

type (
	workspaceJSON struct {
		Channels     []channelJSON     `json:"channels"`
		Observations []observationJSON `json:"observations"`
		Measurements []measurementJSON `json:"measurements"`
		Version      string            `json:"version"`
	}
	channelJSON struct {
		Name    string       `json:"name"`
		Samples []sampleJSON `json:"samples"`
	}
	sampleJSON struct {
		Name      string         `json:"name"`
		Data      []float64      `json:"data"`
		Modifiers []modifierJSON `json:"modifiers"`
	}
	modifierJSON struct {
		Name string `json:"name"`
		Type string `json:"type"`
		Data any    `json:"data"`
	}
	observationJSON struct {
		Name string    `json:"name"`
		Data []float64 `json:"data"`
	}
	measurementJSON struct {
		Name   string `json:"name"`
		Config struct {
			POI        string         `json:"poi"`
			Parameters []settingsJSON `json:"parameters"`
		} `json:"config"`
	}
	settingsJSON struct {
		Name    string       `json:"name"`
		Inits   []float64    `json:"inits,omitempty"`
		Bounds  [][2]float64 `json:"bounds,omitempty"`
		AuxData []float64    `json:"auxdata,omitempty"`
		Sigmas  []float64    `json:"sigmas,omitempty"`
		Fixed   bool         `json:"fixed,omitempty"`
	}
)

// A writer assembles a workspace.
type writer struct {
	*plain.Model
	poi      string
	out      workspaceJSON
	settings []settingsJSON
	scalars  map[string]*scalar
	// binSets holds the set in which each per-bin parameter was written.
	binSets map[*model.Parameter]writtenSet
	// binUses counts the samples that each per-bin parameter multiplies.
	binUses map[*model.Parameter]int
	// auxiliary holds the channels that stand for constraints.
	auxiliary                []channelJSON
	setNames, auxiliaryNames plain.Names
}

// Write returns a valid model as a workspace, and a sentence for each way in which that differs
// from the model. What pyhf has nothing close to is an error.
func Write(m *model.Model) (plain.File, error) {
	if m.HasDensities() {
		return plain.File{}, errors.New("the model has densities or unbinned events, and a pyhf workspace holds only templates; write it as HS3")
	}
	if i := slices.IndexFunc(m.Parameters, func(p model.Parameter) bool { return p.Constraint.SigmaBelow != 0 }); i >= 0 {
		return plain.File{}, fmt.Errorf("the constraint of %q has two widths, which a pyhf workspace cannot express; write it as HS3", m.Parameters[i].Name)
	}
	reduced, err := plain.Reduce(m)
	if err != nil {
		return plain.File{}, err
	}
	w := &writer{Model: reduced, poi: m.POI, scalars: map[string]*scalar{}, binSets: map[*model.Parameter]writtenSet{}, binUses: map[*model.Parameter]int{}}
	for _, name := range m.OtherPOIs {
		w.Change("a workspace has one parameter of interest, so the others are written as free parameters; the option POI names them again", name)
	}
	for _, c := range w.Channels {
		w.auxiliaryNames.Fresh(c.Name)
	}
	if err := w.chooseScalars(); err != nil {
		return plain.File{}, err
	}
	for _, c := range w.Channels {
		w.addChannel(c)
	}
	for i, c := range w.Channels {
		for _, set := range c.BinSets {
			if err := w.addBinSet(i, set); err != nil {
				return plain.File{}, fmt.Errorf("channel %q: %w", c.Name, err)
			}
		}
	}
	if err := w.addMeasurement(); err != nil {
		return plain.File{}, err
	}
	w.out.Channels = append(w.out.Channels, w.auxiliary...)
	return w.File(w.out)
}

func inexpressible(format string, args ...any) error {
	return fmt.Errorf("a pyhf workspace cannot express %s; write HS3 instead (export.HS3)", fmt.Sprintf(format, args...))
}

func (w *writer) addChannel(c plain.Channel) {
	out := channelJSON{Name: c.Name}
	for _, s := range c.Samples {
		if s.Morph.Clip && plain.Shortfall(&s) != nil {
			w.Approximate("a morphed sample is no longer kept at or above zero", c.Name+"/"+s.Name)
		}
		out.Samples = append(out.Samples, w.sample(s))
	}
	for _, set := range c.BinSets {
		for _, p := range set.Parameters {
			w.binUses[p] += len(set.Samples)
		}
	}
	if c.Edges != nil {
		w.Change("bin edges, which fits do not use, are left out", c.Name)
	}
	w.out.Channels = append(w.out.Channels, out)
	w.out.Observations = append(w.out.Observations, observationJSON{c.Name, c.Data})
}

func (w *writer) sample(s model.Sample) sampleJSON {
	out := sampleJSON{Name: s.Name}
	add := func(parameter, kind string, data any) {
		out.Modifiers = append(out.Modifiers, modifierJSON{w.scalars[parameter].name, kind, data})
	}
	scale := 1.0
	for _, f := range s.Factors {
		if p := w.scalars[f.Parameter]; p.kind == normsys {
			scale *= p.centre
			add(f.Parameter, normsys, map[string]float64{"hi": p.kappa, "lo": 1 / p.kappa})
		} else {
			add(f.Parameter, p.kind, nil)
		}
	}
	for _, r := range s.Rates {
		if w.scalars[r.Parameter].kind == normfactor {
			add(r.Parameter, normfactor, nil)
			continue
		}
		if r.Interpolation != model.Polynomial && (r.Up != 1 || r.Down != 1) {
			w.Approximate("rates follow pyhf's polynomial between -1 and 1 (code 4), not their own interpolation", r.Parameter)
		}
		// pyhf takes the logarithm of a side. The limit at zero is ROOT's rule.
		const tiny = 1e-20
		add(r.Parameter, normsys, map[string]float64{"hi": max(r.Up, tiny), "lo": max(r.Down, tiny)})
	}
	out.Data = scaled(scale, s.Yields)
	for _, shape := range s.Shapes {
		add(shape.Parameter, histosys, map[string][]float64{"hi_data": scaled(scale, shape.Up), "lo_data": scaled(scale, shape.Down)})
	}
	return out
}

func scaled(scale float64, values []float64) []float64 {
	return floats.ScaleTo(make([]float64, len(values)), scale, values)
}

// hasDefaultBounds reports whether a parameter can be written without bounds, given what a reader then
// takes it for. pyhf itself imposes the customary range of that, and refuses a start outside it.
func hasDefaultBounds(p *model.Parameter, unstated model.Parameter) bool {
	if p.Init < unstated.Customary[0] || p.Init > unstated.Customary[1] {
		return false
	}
	sameFloor := p.Min == unstated.Min || math.Abs(p.Min-unstated.Min) <= minBinFactor
	return sameFloor && math.IsInf(p.Max, 1)
}

// noteNarrowed tells where pyhf's own default range is narrower than the one that the source's tool would use.
func (w *writer) noteNarrowed(p *model.Parameter, unstated model.Parameter) {
	if _, high := p.Span(); high > unstated.Customary[1] && !p.Fixed {
		w.Change("bounds that were not stated are left out, so pyhf itself will impose 10 on a factor and 5 sigma on a systematic", p.Name)
	}
}

// bounds replaces an infinite bound, which JSON lacks, with one that no fit should reach.
func (w *writer) bounds(p *model.Parameter) [2]float64 {
	reach := 1000 * max(math.Abs(p.Init), 1)
	if p.Constraint.Shape == model.Gaussian {
		reach = math.Abs(p.Constraint.Observed-p.Init) + 20*p.Constraint.Sigma
	}
	bounds := [2]float64{p.Min, p.Max}
	for i, wide := range []float64{p.Init - reach, p.Init + reach} {
		if math.IsInf(bounds[i], 0) {
			bounds[i] = wide
			w.Change("infinite bounds become wide ones", p.Name)
		}
	}
	return bounds
}

func (w *writer) addMeasurement() error {
	for _, p := range w.Parameters {
		_, perBin := w.binSets[p]
		switch {
		case perBin && (w.scalars[p.Name] != nil || p.Name == w.poi):
			return inexpressible("%q, which is a per-bin factor and has another use too", p.Name)
		case !perBin && w.scalars[p.Name] == nil && !p.Fixed:
			w.Change("parameters that no sample uses are left out", p.Name)
		}
	}
	measurement := measurementJSON{Name: "measurement"}
	measurement.Config.POI, measurement.Config.Parameters = w.poi, w.settings
	if p := w.scalars[w.poi]; p != nil {
		measurement.Config.POI = p.name
	}
	w.out.Measurements, w.out.Version = []measurementJSON{measurement}, schemaVersion
	return nil
}
