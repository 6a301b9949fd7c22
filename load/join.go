package load

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/format/analysis"
	"github.com/wilks-hep/wilks/internal/format/datacard"
	"github.com/wilks-hep/wilks/model"
)

// A join makes one document of one or more files.
type join struct {
	parts []*part
	opts  Options
	cards datacard.Reader
	name  string
}

// A part is one of the files of a join, or a pattern that names one for each signal point.
type part struct {
	label, path string
	// text is the file's, if it has been read already.
	text []byte
	// doc is the file's or, for a pattern, that of its first match.
	doc       *document
	isPattern bool
	// variants is nil if the part is the same at every signal point. labels names their coordinates, and byKey finds them.
	variants []variant
	labels   []string
	byKey    map[string][]variant
}

// CutLabel splits LABEL=PATH, unless the whole names a file or is a pattern that matches one. The label "." is none.
func CutLabel(text string) (label, path string) {
	label, path, found := strings.Cut(text, "=")
	if !found || strings.Contains(label, "/") || exists(text) || analysis.Placeholders(text) != nil && analysis.MatchFiles(text) != nil {
		return "", text
	}
	if label == "." {
		label = ""
	}
	return label, path
}

func exists(path string) bool {
	_, exists := files.Stat(path)
	return exists
}

func newJoin(paths []string, opts Options) *join {
	j := &join{opts: opts}
	var names []string
	for _, text := range paths {
		p := new(part)
		p.label, p.path = CutLabel(text)
		p.isPattern = analysis.Placeholders(p.path) != nil && !exists(p.path)
		j.parts, names = append(j.parts, p), append(names, files.Name(p.path))
		j.cards.Beside = j.cards.Beside || len(paths) > 1 || p.isPattern
	}
	j.name = strings.Join(names, " + ")
	return j
}

func distinct(names []string) (kept []string) {
	for _, name := range names {
		if !slices.Contains(kept, name) {
			kept = append(kept, name)
		}
	}
	return kept
}

func readDocument(paths []string, opts Options) (*document, error) {
	return newJoin(paths, opts).read()
}

func (j *join) read() (*document, error) {
	if len(j.parts) == 0 {
		return nil, errors.New("there is no file to read")
	}
	joined := &document{name: j.name}
	var formats []string
	for _, p := range j.parts {
		if err := j.open(p); err != nil {
			return nil, err
		}
		formats = append(formats, p.doc.format)
		joined.measurements = distinct(slices.Concat(joined.measurements, p.doc.measurements))
		if joined.overlapping != nil && p.doc.overlapping != nil {
			return nil, fmt.Errorf("%s: more than one file has overlapping channels; put them in one analysis file", j.name)
		}
		for _, name := range p.doc.overlapping {
			if p.label != "" {
				name = p.label + "_" + name
			}
			joined.overlapping = append(joined.overlapping, cmp.Or(j.opts.Rename.Channels[name], name))
		}
	}
	joined.format = strings.Join(distinct(formats), " and ")
	if err := j.checkPatches(formats); err != nil {
		return nil, err
	}
	if err := j.addModels(joined); err != nil {
		return nil, err
	}
	return joined, joined.complete(j.opts)
}

// checkPatches requires one workspace for any patches.
func (j *join) checkPatches(formats []string) error {
	switch i := slices.Index(formats, workspaceFormat); {
	case len(j.opts.Patches) == 0 && j.opts.Patchset == "":
	case i < 0:
		return fmt.Errorf("%s: its format is %s, and only a %s takes patches; see wilks convert", j.name, formats[0], workspaceFormat)
	case slices.Contains(formats[i+1:], workspaceFormat):
		return fmt.Errorf("%s: the patches could be meant for more than one of these; patch each first, with wilks convert", j.name)
	}
	return nil
}

func (j *join) parse(path string, text []byte) (doc *document, err error) {
	if text == nil {
		if text, err = files.ReadText(path); err != nil {
			return nil, err
		}
	}
	return parseDocument(path, text, j.opts)
}

// addModels gives the joined document its model, its grid, or the means to find its masses.
func (j *join) addModels(joined *document) (err error) {
	first := j.parts[0]
	renaming := j.opts.Rename
	if edits := len(j.opts.Separate) + len(renaming.Channels) + len(renaming.Samples) + len(renaming.Parameters); edits == 0 &&
		len(j.parts) == 1 && first.label == "" && first.doc.card == nil && !first.isPattern {
		joined.model, joined.grid = first.doc.model, first.doc.grid
		return nil
	}
	if joined.grid, err = j.grid(); joined.grid != nil || err != nil {
		return err
	}
	joined.masses = j.massGrid
	joined.model = func() (*model.Model, error) {
		masses, err := massList(j.opts.Mass)
		if err != nil {
			return nil, inFile(j.name, err)
		}
		if len(masses) > 1 {
			return nil, fmt.Errorf("%s: one model has one mass; give a single number as the option Mass, or ask for a grid", j.name)
		}
		defer j.cards.Close()
		return j.model(nil, model.Point{}, j.opts.Mass)
	}
	return nil
}

// model joins the parts at a point, whose coordinates have some labels.
func (j *join) model(labels []string, at model.Point, mass string) (*model.Model, error) {
	parts := make([]model.Part, len(j.parts))
	options := datacard.Options{Mass: mass, Separate: j.opts.Separate}
	var sources []datacard.Source
	var cards []*model.Part
	for i, p := range j.parts {
		doc, err := p.at(labels, at)
		if err != nil {
			return nil, err
		}
		parts[i] = model.Part{Label: p.label, Name: files.Name(p.path)}
		if doc.card != nil {
			sources, cards = append(sources, *doc.card), append(cards, &parts[i])
			continue
		}
		if parts[i].Model, err = doc.chosenModel(Options{Separately: true}); err != nil {
			return nil, err
		}
		options.Outer = append(options.Outer, parts[i].Model.Parameters...)
	}
	models, err := j.cards.Read(sources, options)
	if err != nil {
		return nil, err
	}
	for i, m := range models {
		cards[i].Model = m
		if err := m.Validate(); err != nil {
			return nil, inFile(files.Name(sources[i].Path), err)
		}
	}
	m, err := model.Combine(parts, model.CombineOptions{Separate: j.opts.Separate, Rename: j.opts.Rename, AnyPOIs: j.opts.POI != ""})
	if err != nil {
		return nil, inFile(j.name, err)
	}
	for _, p := range j.parts { // Made-up labels would hide the overlap.
		if p.label == "" && p.doc.overlapping != nil && !slices.Contains(m.ChannelNames(), cmp.Or(j.opts.Rename.Channels[p.doc.overlapping[0]], p.doc.overlapping[0])) {
			return nil, fmt.Errorf("%s: it has overlapping channels, and the files repeat a channel's name; label it, as in a=%[1]s", p.doc.name)
		}
	}
	return m, nil
}
