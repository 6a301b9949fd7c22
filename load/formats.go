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
		{"HS3", func(text []byte) bool {
			return jsondoc.FirstKeyOf(text, "distributions", "channels") == "distributions"
		}, readHS3},
		{workspaceFormat, beginsWith("{"), readWorkspace},
		{"HistFactory XML", beginsWith("<"), readXML},
		{analysisFormat, func(text []byte) bool { return analysis.Detect(glance(text)) }, readAnalysis},
		{"Combine datacard", func(text []byte) bool { return datacard.Matches(glance(text)) }, readDatacard},
	}
}

func beginsWith(bracket string) func(text []byte) bool {
	return func(text []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(text), []byte(bracket)) }
}

// A document is a parsed file. A format's reader sets model, grid or both.
type document struct {
	// model builds the model that needs no choice of a point. Its errors name the file.
	model func() (*model.Model, error)
	grid  *model.Grid
	// measurements lists what Options.Measurement can choose, the default first.
	measurements []string
	// overlapping names the channels that share events with one another.
	overlapping []string

	name, format string
}

func readDocument(path string, opts Options) (*document, error) {
	text, err := files.ReadText(path)
	if err != nil {
		return nil, err
	}
	return parseDocument(path, text, opts)
}

func parseDocument(path string, text []byte, opts Options) (*document, error) {
	name := files.Name(path)
	format, err := findFormat(text)
	if err != nil {
		return nil, inFile(name, err)
	}
	if format.name != workspaceFormat && (len(opts.Patches) > 0 || opts.Patchset != "") {
		return nil, fmt.Errorf("%s: its format is %s, and only a %s takes patches; see wilks convert", name, format.name, workspaceFormat)
	}
	doc, err := format.read(path, text, opts)
	if err != nil {
		return nil, err
	}
	if opts.Measurement != "" && doc.measurements == nil {
		return nil, fmt.Errorf("%s has no measurements to choose from; leave out the option Measurement", name)
	}
	doc.name, doc.format = name, format.name
	if opts.SignalTable != "" {
		err = doc.addSignalTable(opts)
	}
	if err == nil && doc.grid != nil && len(doc.grid.Points) > points.Max {
		err = fmt.Errorf("%s: there are more than the limit of %d signal points", name, points.Max)
	}
	return doc, err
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
	if bytes.HasPrefix(text, []byte(root.Magic)) {
		return modelFormat{}, errors.New("a ROOT file is no model: give its histograms with model.FromHistograms, or export a RooWorkspace as HS3")
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return modelFormat{}, errors.New("it is empty")
	}
	return modelFormat{}, fmt.Errorf("it is in none of the formats of a model (%s); give histograms with model.FromHistograms", strings.Join(names, ", "))
}

func readDatacard(path string, text []byte, opts Options) (*document, error) {
	return &document{model: func() (*model.Model, error) { return datacard.Read(path, text, opts.Mass) }}, nil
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

func readXML(path string, text []byte, opts Options) (*document, error) {
	config, err := histfactory.Read(files.Name(path), text)
	if err != nil {
		return nil, err
	}
	build := func() (*model.Model, error) { return config.ModelIn(filepath.Dir(path), opts.Measurement) }
	return &document{model: build, measurements: config.Measurements()}, nil
}
