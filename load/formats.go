package load

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/format/analysis"
	"github.com/wilks-hep/wilks/internal/format/datacard"
	"github.com/wilks-hep/wilks/internal/format/histfactory"
	"github.com/wilks-hep/wilks/internal/format/hs3"
	"github.com/wilks-hep/wilks/internal/format/points"
	"github.com/wilks-hep/wilks/internal/format/roofit"
	"github.com/wilks-hep/wilks/internal/format/root"
	"github.com/wilks-hep/wilks/internal/jsondoc"
	"github.com/wilks-hep/wilks/model"
)

// A modelFormat is a kind of file that holds a model.
type modelFormat struct {
	name string
	// matches tells, at a glance, whether a text is meant to be in this format.
	matches func(text []byte) bool
	// read parses the text of the file at path. Its errors name the file.
	read func(path string, text []byte, opts Options) (*document, error)
}

// modelFormats lists the formats. A file has the first that matches it.
func modelFormats() []modelFormat {
	return []modelFormat{
		{rooFitFormat, isROOT, readRooFit},
		{"HS3", func(text []byte) bool {
			return jsondoc.FirstKeyOf(text, "distributions", "channels") == "distributions"
		}, readHS3},
		{workspaceFormat, func(text []byte) bool { return beginsWith(text, "{") && !isAnalysisInJSON(text) }, readWorkspace},
		{"HistFactory XML", func(text []byte) bool { return beginsWith(text, "<") }, readXML},
		{analysisFormat, func(text []byte) bool { return analysis.Detect(glance(text)) || isAnalysisInJSON(text) }, readAnalysis},
		{"Combine datacard", func(text []byte) bool { return datacard.Matches(glance(text)) }, readDatacard},
	}
}

func beginsWith(text []byte, bracket string) bool {
	return bytes.HasPrefix(bytes.TrimSpace(text), []byte(bracket))
}

// isAnalysisInJSON looks for a key that no workspace has. The plain search spares a large one from being scanned.
func isAnalysisInJSON(text []byte) bool {
	const key = "backgrounds"
	return bytes.Contains(text, []byte(key)) && jsondoc.FirstKeyOf(text, key) == key
}

// A document is one or more parsed files. A format's reader sets model, grid or both, or else card.
type document struct {
	// model builds the model that needs no choice of a point. Its errors name the file.
	model func() (*model.Model, error)
	grid  *model.Grid
	card  *datacard.Source
	// masses, if not nil, returns the grid of the datacards' masses, or nil if they depend on none.
	masses func() (*model.Grid, error)
	// measurements lists what Options.Measurement can choose, the default first.
	measurements []string
	// overlapping names the channels that share events with one another.
	overlapping []string

	name, format string
}

// parseDocument parses the text of the file at path. Only a pyhf workspace heeds the options' patches.
func parseDocument(path string, text []byte, opts Options) (*document, error) {
	name := files.Name(path)
	format, err := findFormat(text)
	if err != nil {
		return nil, inFile(name, err)
	}
	doc, err := format.read(path, text, opts)
	if err != nil {
		return nil, err
	}
	doc.name, doc.format = name, format.name
	return doc, nil
}

// complete checks that the options suit the document, and adds the points of their table.
func (d *document) complete(opts Options) (err error) {
	if opts.Measurement != "" && d.measurements == nil {
		return fmt.Errorf("%s has no measurements to choose from; leave out the option Measurement", d.name)
	}
	if opts.SignalTable != "" {
		err = d.addSignalTable(opts)
	}
	if err == nil && d.grid != nil && len(d.grid.Points) > points.Max {
		err = fmt.Errorf("%s: there are more than the limit of %d signal points", d.name, points.Max)
	}
	return err
}

// addSignalTable gives a background-only document the points of Options.SignalTable.
func (d *document) addSignalTable(opts Options) error {
	if d.model == nil || d.grid != nil {
		return fmt.Errorf("%s already has signal points; the option SignalTable goes with a background-only model", d.name)
	}
	background, err := d.edited(d.model, Options{})
	if err != nil {
		return err
	}
	d.model, opts.Signal.POI = nil, cmp.Or(opts.Signal.POI, opts.POI)
	d.grid, err = points.ReadSignals(opts.SignalTable, background, opts.Signal)
	return err
}

// glance returns as much of a text as tells its format.
func glance(text []byte) []byte { return text[:min(len(text), 4<<20)] }

func findFormat(text []byte) (modelFormat, error) {
	var names []string
	for _, format := range modelFormats() {
		if format.matches(text) {
			return format, nil
		}
		names = append(names, format.name)
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return modelFormat{}, errors.New("it is empty")
	}
	return modelFormat{}, fmt.Errorf("it is in none of the formats of a model (%s); give histograms with model.FromHistograms", strings.Join(names, ", "))
}

// readDatacard leaves the work to a join, since a card's meaning may depend on the others beside it.
func readDatacard(path string, text []byte, _ Options) (*document, error) {
	return &document{card: &datacard.Source{Path: path, Text: text}}, nil
}

func readHS3(path string, text []byte, opts Options) (*document, error) {
	name := files.Name(path)
	parsed, err := hs3.Read(name, text)
	if err != nil {
		return nil, inFile(name, err)
	}
	build := func() (*model.Model, error) {
		m, err := parsed.Model(opts.Measurement)
		return m, inFile(name, err)
	}
	return &document{model: build, measurements: parsed.Analyses()}, nil
}

const rooFitFormat = "RooWorkspace"

func isROOT(text []byte) bool { return bytes.HasPrefix(text, []byte(root.Magic)) }

func readRooFit(path string, text []byte, opts Options) (*document, error) {
	name := files.Name(path)
	file, err := root.Parse(name, text)
	if err != nil {
		return nil, err
	}
	workspaces, err := roofit.Read(file)
	if errors.Is(err, roofit.ErrNoModel) {
		err = fmt.Errorf("%w, so this ROOT file is no model; name its workspaces in a datacard, or give its histograms with model.FromHistograms", err)
	}
	if err != nil {
		return nil, inFile(name, err)
	}
	build := func() (*model.Model, error) {
		m, err := workspaces.Model(opts.Measurement)
		return m, inFile(name, err)
	}
	return &document{model: build, measurements: workspaces.Analyses()}, nil
}

func readXML(path string, text []byte, opts Options) (*document, error) {
	config, err := histfactory.Read(files.Name(path), text)
	if err != nil {
		return nil, err
	}
	build := func() (*model.Model, error) { return config.ModelIn(filepath.Dir(path), opts.Measurement) }
	return &document{model: build, measurements: config.Measurements()}, nil
}
