package load

import (
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/format/pyhf"
	"github.com/wilks-hep/wilks/internal/format/roofit"
	"github.com/wilks-hep/wilks/internal/jsondoc"
	"github.com/wilks-hep/wilks/model"
)

// Contents is what a file with a model, a patchset or histograms holds.
type Contents struct {
	// Format names the file's format in words, such as "pyhf workspace".
	Format string
	// Measurements lists what Options.Measurement can choose, the default first.
	Measurements []string
	// Model is the model that the options choose. Where they leave a choice of signal
	// points, it is that of the first. It is nil for a patchset on its own.
	Model *model.Model
	// Point names the signal point of the Model, if it has one.
	Point string
	// Grid is nil if there are no signal points. Those of a patchset on its own have no Model.
	Grid *model.Grid
	// Entries lists a file of histograms, which has no Model unless it holds a RooWorkspace too.
	Entries []EntrySummary
}

// Inspect reads a file as Model does, and also tells what else could be chosen in it.
func Inspect(path string, opts Options) (*Contents, error) {
	return InspectJoined([]string{path}, opts)
}

// InspectJoined is Inspect for several files, as Join reads them.
func InspectJoined(paths []string, opts Options) (*Contents, error) {
	j := newJoin(paths, opts)
	if p := j.parts; len(p) == 1 && !p[0].isPattern {
		contents, text, err := inspectOther(p[0].path)
		if p[0].text = text; contents != nil && slices.ContainsFunc(contents.Entries, isWorkspace) {
			return j.inspectWorkspaces(contents)
		}
		if contents != nil || err != nil {
			return contents, err
		}
	}
	return j.inspect()
}

func isWorkspace(e EntrySummary) bool { return e.Kind == roofit.WorkspaceClass }

// inspectWorkspaces adds its model to the listing of a ROOT file, or else says there why it has none.
func (j *join) inspectWorkspaces(listing *Contents) (*Contents, error) {
	contents, err := j.inspect()
	if err == nil {
		isPart := func(e EntrySummary) bool { return isWorkspace(e) || e.Kind == "TProcessID" }
		contents.Entries = append(contents.Entries, slices.DeleteFunc(listing.Entries, isPart)...)
		return contents, nil
	}
	if j.opts.Measurement != "" {
		return nil, err
	}
	listing.Entries[slices.IndexFunc(listing.Entries, isWorkspace)].Remark = strings.TrimPrefix(err.Error(), j.name+": ")
	return listing, nil
}

func (j *join) inspect() (*Contents, error) {
	opts := j.opts
	doc, err := j.read()
	if err != nil {
		return nil, err
	}
	if opts.Point == "" && doc.model == nil && len(doc.grid.Points) > 0 {
		opts.Point = doc.grid.Points[0].Name
	}
	opts.Separately = true
	m, err := doc.chosenModel(opts)
	if err != nil {
		return nil, err
	}
	return &Contents{Format: doc.format, Measurements: doc.measurements, Model: m, Point: opts.Point, Grid: doc.grid}, nil
}

// inspectOther lists a file of histograms or a patchset. Of a model it returns only the text.
func inspectOther(path string) (c *Contents, text []byte, err error) {
	if isPlainROOT(path) {
		var r Reader
		defer r.Close()
		src, err := r.open(path)
		if err != nil {
			return nil, nil, err
		}
		return &Contents{Format: src.format, Entries: src.list()}, nil, nil
	}
	if text, err = files.ReadText(path); err != nil {
		return nil, nil, err
	}
	_, isSeries := findSeriesFormat(text)
	_, noModel := findFormat(text)
	if jsondoc.FirstKeyOf(text, "patches", "channels", "distributions") == "patches" {
		c, err = inspectPatchset(files.Name(path), text)
	} else if noModel != nil || isSeries || isROOT(text) {
		c, err = inspectHistograms(files.Name(path), text, noModel)
	}
	return c, text, err
}

// inspectHistograms lists a file that holds no model, for the reason given.
func inspectHistograms(name string, text []byte, noModel error) (*Contents, error) {
	src, err := parseSource(name, text)
	if err != nil {
		return nil, err
	}
	entries := src.list()
	if src.table != nil && entries == nil { // Any text passes for a table of words.
		return nil, inFile(name, noModel)
	}
	return &Contents{Format: src.format, Entries: entries}, nil
}

func inspectPatchset(name string, text []byte) (*Contents, error) {
	set, err := pyhf.ReadPatchset(name, text)
	if err != nil {
		return nil, inFile(name, err)
	}
	grid := &model.Grid{Labels: set.Labels}
	for _, p := range set.Points {
		grid.Points = append(grid.Points, model.Point{Name: p.Name, Values: p.Values})
	}
	return &Contents{Format: "pyhf patchset", Grid: grid}, nil
}
