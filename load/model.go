package load

import (
	"cmp"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/huge"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// Options say which model to take from a file, and how to change it. The zero value
// takes the file as it is. The changes apply in the order of the fields.
type Options struct {
	// Patchset is the path of a pyhf patchset for the workspace.
	Patchset string
	// SignalTable is the path of a table of signal yields, a row per point, for a background-only model.
	SignalTable string
	// Point names one signal hypothesis of a patchset, a signal table or an analysis file.
	Point string
	// Patches are the paths of JSON Patch files for a pyhf workspace.
	Patches []string
	// Measurement names a measurement, or in HS3 an analysis. The default is the file's first. In a ROOT file it
	// holds any of the names of a RooWorkspace, a ModelConfig, a data set and snapshots, with colons between them.
	Measurement string
	// Mass replaces $MASS in a datacard, and {mass} in a path. For a grid it may be a list, as in "200,400,600",
	// or a range with a step, as in "200:600:100". A grid's default is every mass that has templates.
	Mass string
	// CrossSections is the path of a table of a theory's cross sections, a row per point of a grid. NormalisedTo then
	// says which cross section the files' signals have: one such as "1 pb", which is scaled to the table's, or "table".
	CrossSections, NormalisedTo string
	// OnAnalysis, if not nil, is given each analysis file that is read, for what is no part of a model: see plot.ParseStyle.
	OnAnalysis func(path string, text []byte) error
	// Separate and Rename say which parameters several files share, as for model.CombineOptions.
	Separate []string
	Rename   model.Renaming

	// Signal, if it has yields, goes into a background-only model.
	Signal model.Signal
	// Scales multiply samples by formulas, as for model.Model.WithScales.
	Scales []model.Scale
	// POI names the parameters of interest, as patterns with commas between them. It frees those that are fixed.
	POI string
	// Bounds gives parameters a range, Set their initial values, and Fix holds them at values.
	// Each key is a pattern, as for model.Model.MatchParameters.
	Bounds   map[string][2]float64
	Set, Fix map[string]float64
	// FixAtStart holds parameters at their initial values. For their best fit, there is infer.FixAtBest.
	FixAtStart []string
	// Choose holds discrete parameters at the choices that it names.
	Choose map[string]string
	// ScaleSystematics multiplies uncertainties, as for model.Model.WithSystematicsScaled.
	ScaleSystematics map[string]float64
	// Regularise gives series of parameters, each as patterns with commas between them, a width for model.Model.WithRegularisation.
	Regularise map[string]float64
	// Channels and DropChannels are patterns, as for model.Model.WithChannels.
	Channels, DropChannels []string
	// Validation holds the patterns of channels that are predicted but not fitted.
	Validation []string
	// Separately says that the caller takes overlapping channels one at a time.
	// Without it, a model that keeps two which an analysis file declares so is refused.
	Separately bool
}

// Model reads a model from a file of any format, which it tells by the contents.
// The path "-" is standard input, and the file may be compressed with gzip.
// The model is valid, but may lack a signal.
func Model(path string, opts Options) (*model.Model, error) { return Join([]string{path}, opts) }

// Join is Model for several files, of any formats, which it joins exactly with model.Combine.
// Datacards may refer to each other's parameters, as with combineCards.py. A path may be written LABEL=PATH.
func Join(paths []string, opts Options) (*model.Model, error) {
	doc, err := readDocument(paths, opts)
	if err != nil {
		return nil, err
	}
	m, err := doc.chosenModel(opts)
	if err == nil && shapeBytes(m) >= huge.Size {
		runtime.GC() // The text is spent, and its memory is cheaper to use again than fresh memory.
	}
	return m, err
}

// shapeBytes returns the size of a model's shape systematics, which are most of a large one.
func shapeBytes(m *model.Model) (size int) {
	const perBin = 16 // up and down
	for _, c := range m.Channels {
		for _, s := range c.Samples {
			size += perBin * len(s.Shapes) * len(s.Yields)
		}
	}
	return size
}

// Grid reads the signal hypotheses of an analysis file, of a workspace with a patchset or a signal table, of a datacard's
// masses, or of the files that match a pattern such as "cards/m{mass}/card.txt". What they share is read once.
// The options apply to each point's model.
func Grid(path string, opts Options) (*model.Grid, error) { return JoinGrid([]string{path}, opts) }

// JoinGrid is Grid for several files or patterns, which it joins at each point as Join does.
func JoinGrid(paths []string, opts Options) (*model.Grid, error) {
	doc, err := readDocument(paths, opts)
	if err == nil && doc.grid == nil && doc.masses != nil {
		doc.grid, err = doc.masses()
	}
	if err != nil {
		return nil, err
	}
	if doc.grid == nil {
		return nil, fmt.Errorf("%s has no signal points; give a workspace with the option Patchset or the option SignalTable, "+
			"an analysis file that lists them, a datacard with $MASS, or a pattern such as card_{mass}.txt", doc.name)
	}
	grid := *doc.grid
	grid.Points, grid.Overlapping = nil, doc.overlapping
	for _, point := range doc.grid.Points {
		if opts.Point == "" || opts.Point == point.Name {
			build := point.Model
			point.Model = func() (*model.Model, error) { return doc.edited(build, opts) }
			grid.Points = append(grid.Points, point)
		}
	}
	if len(grid.Points) == 0 {
		return nil, doc.unknownPoint(opts.Point)
	}
	return &grid, inFile(doc.name, opts.addCrossSections(&grid))
}

// chosenModel builds the document's one model, or that of the point that the options name.
func (d *document) chosenModel(opts Options) (*model.Model, error) {
	if opts.Point != "" && d.grid == nil && d.masses != nil {
		d.grid, _ = d.masses() // Without any, the message below suits.
	}
	switch {
	case opts.Point == "" && d.model != nil:
		return d.edited(d.model, opts)
	case d.grid == nil:
		return nil, fmt.Errorf("%s has no signal points, so there is no point %q; add the option Patchset, or leave out the option Point", d.name, opts.Point)
	}
	for _, point := range d.grid.Points {
		if point.Name == opts.Point || opts.Point == "" && len(d.grid.Points) == 1 {
			return d.edited(point.Model, opts)
		}
	}
	return nil, d.unknownPoint(opts.Point)
}

func (d *document) unknownPoint(name string) error {
	names := make([]string, len(d.grid.Points))
	for i, point := range d.grid.Points {
		names[i] = point.Name
	}
	if name == "" {
		return fmt.Errorf("%s: choose a signal point with the option Point; the choices are %s", d.name, suggest.List(names))
	}
	return fmt.Errorf("%s: there is no signal point %q; %s", d.name, name, suggest.Phrase(name, names))
}

// edited builds a model, validates it and applies the options that are the same for every format.
func (d *document) edited(build func() (*model.Model, error), opts Options) (*model.Model, error) {
	m, err := build()
	if err != nil {
		return nil, err
	}
	if err = m.Validate(); err == nil {
		m, err = opts.Apply(m)
	}
	if err == nil && !opts.Separately {
		err = refuseOverlap(m.WithoutValidation(), d.overlapping)
	}
	if err != nil {
		return nil, inFile(d.name, err)
	}
	return m, nil
}

// Apply makes the changes from Signal onwards to a model from any source.
func (o Options) Apply(m *model.Model) (*model.Model, error) {
	var err error
	if len(o.Signal.Yields) > 0 {
		if len(o.Scales) == 0 && !strings.Contains(o.POI, ",") {
			o.Signal.POI = cmp.Or(o.Signal.POI, o.POI)
		}
		m, err = m.WithSignal(o.Signal)
	}
	if err == nil {
		m, err = m.WithScales(o.Scales...)
	}
	if err == nil && o.POI != "" {
		m, err = withFreePOIs(m, strings.Split(o.POI, ","))
	}
	if err == nil {
		m, err = applyEach(m, o.Bounds, func(m *model.Model, pattern string, ends [2]float64) (*model.Model, error) {
			return m.WithBounds(pattern, ends[0], ends[1])
		})
	}
	if err == nil {
		m, err = applyEach(m, o.Set, (*model.Model).WithStart)
	}
	if err == nil {
		m, err = o.fix(m)
	}
	if err == nil {
		m, err = applyEach(m, o.Choose, (*model.Model).WithChoice)
	}
	if err == nil {
		m, err = m.WithSystematicsScaled(o.ScaleSystematics)
	}
	if err == nil {
		m, err = m.WithValidation(o.Validation...)
	}
	if err == nil {
		m, err = applyEach(m, o.Regularise, func(m *model.Model, series string, delta float64) (*model.Model, error) {
			return m.WithRegularisation(delta, strings.Split(series, ",")...)
		})
	}
	if err == nil && len(o.Channels) > 0 {
		m, err = m.WithChannels(o.Channels...)
	}
	if err == nil && len(o.DropChannels) > 0 {
		m, err = m.WithoutChannels(o.DropChannels...)
	}
	if err == nil {
		err = m.CheckStart()
	}
	return m, err
}

func withFreePOIs(m *model.Model, patterns []string) (_ *model.Model, err error) {
	for i := range patterns {
		patterns[i] = strings.TrimSpace(patterns[i])
		if m, err = m.WithFreed(patterns[i]); err != nil {
			return nil, err
		}
	}
	return m.WithPOI(patterns...)
}

// fix applies Fix and FixAtStart together, so that the narrower pattern of either holds.
func (o Options) fix(before *model.Model) (*model.Model, error) {
	values := make(map[string]*float64)
	for _, pattern := range o.FixAtStart {
		values[pattern] = nil
	}
	for pattern, value := range o.Fix {
		values[pattern] = &value
	}
	return applyEach(before, values, func(m *model.Model, pattern string, value *float64) (*model.Model, error) {
		if value == nil {
			return m.WithFixedAt(pattern, before.Starts())
		}
		return m.WithFixed(pattern, *value)
	})
}

// applyEach makes an edit for each pattern. The narrower one wins.
func applyEach[V any](m *model.Model, values map[string]V, edit func(*model.Model, string, V) (*model.Model, error)) (_ *model.Model, err error) {
	for _, pattern := range m.WidestFirst(slices.Collect(maps.Keys(values))) {
		if m, err = edit(m, pattern, values[pattern]); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// refuseOverlap keeps one likelihood from counting the same events twice.
func refuseOverlap(m *model.Model, overlapping []string) error {
	var kept []string
	for _, c := range m.Channels {
		if slices.Contains(overlapping, c.Name) {
			kept = append(kept, c.Name)
		}
	}
	if len(kept) > 1 {
		return fmt.Errorf("the channels %s overlap, so they cannot be combined; keep one with the option Channels or the option DropChannels", suggest.List(kept))
	}
	return nil
}
