package load

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/format/hepdata"
	"github.com/wilks-hep/wilks/internal/format/root"
	"github.com/wilks-hep/wilks/internal/format/saf"
	"github.com/wilks-hep/wilks/internal/format/series"
	"github.com/wilks-hep/wilks/internal/format/table"
	"github.com/wilks-hep/wilks/internal/format/yoda"
)

// A source is an open file of histograms: a ROOT file, a table, or else a list of entries.
type source struct {
	name, format string
	root         *root.File
	table        *table.Table
	entries      series.Index
	// use tells what the user gives a histogram as.
	use func(name string) table.Use
}

// A seriesFormat is a text format that lists its histograms.
type seriesFormat struct {
	name   string
	detect func(text string) bool
	parse  func(text string) ([]series.Entry, error)
}

func seriesFormats() []seriesFormat {
	return []seriesFormat{
		{yodaFormat, yoda.Detect, yoda.Parse},
		{"SAF file", saf.Detect, saf.Parse},
		{"HEPData CSV table", hepdata.DetectCSV, hepdata.ParseCSV},
		{"HEPData YAML table", hepdata.DetectYAML, hepdata.ParseYAML},
	}
}

const rootFormat, tableFormat, yodaFormat = "ROOT file", "table", "YODA file"

func (r *Reader) open(path string) (src *source, err error) {
	src, known := r.sources[path]
	if !known && !isPlainROOT(path) {
		text, err := files.ReadText(path)
		if err != nil {
			return nil, err
		}
		if src, err = parseSource(files.Name(path), text); err != nil {
			return nil, err
		}
		src.use = r.usesIn(path)
		if src.table != nil {
			src.table.Uses = src.use
		}
	}
	if r.sources == nil {
		r.sources = map[string]*source{}
	}
	if r.sources[path] = src; src != nil {
		return src, nil
	}
	file, err := r.roots.Open(path)
	return &source{name: path, format: rootFormat, root: file}, err
}

// isPlainROOT reports whether path is a ROOT file that can be read in pieces, however large it is.
func isPlainROOT(path string) bool {
	if !files.IsRegular(path) {
		return false
	}
	file, err := files.Open(path)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // It was only read.
	var magic [len(root.Magic)]byte
	_, _ = file.Read(magic[:])
	return string(magic[:]) == root.Magic
}

func parseSource(name string, contents []byte) (src *source, err error) {
	src = &source{name: name, format: rootFormat}
	if bytes.HasPrefix(contents, []byte(root.Magic)) {
		src.root, err = root.Parse(name, contents)
		return src, err
	}
	format, found := findSeriesFormat(contents)
	if !found {
		src.format = tableFormat
		src.table, err = table.Parse(name, contents)
		return src, err
	}
	src.format = format.name
	entries, err := format.parse(withLineFeeds(contents))
	src.entries = series.NewIndex(entries)
	return src, inFile(name, err)
}

// inFile puts a file's name before an error, if there is one.
func inFile(name string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func withLineFeeds(text []byte) string {
	return strings.ReplaceAll(strings.ReplaceAll(string(text), "\r\n", "\n"), "\r", "\n")
}

func findSeriesFormat(contents []byte) (seriesFormat, bool) {
	text := withLineFeeds(glance(contents))
	for _, format := range seriesFormats() {
		if format.detect(text) {
			return format, true
		}
	}
	return seriesFormat{}, false
}

// names lists the histograms.
func (s *source) names() (names []string) {
	switch {
	case s.table != nil:
		return s.table.Histograms()
	case s.root == nil:
		return s.entries.Names()
	}
	for _, o := range s.root.Objects() {
		if o.IsHistogram() && !o.IsCopy {
			names = append(names, o.Name)
		}
	}
	return names
}

// orOnly lets the empty name stand for a file's only histogram.
func (s *source) orOnly(name string) string {
	if name == "" {
		if names := s.names(); len(names) == 1 {
			return names[0]
		}
	}
	return name
}

func (s *source) read(name string, settings settings) (*series.Series, error) {
	switch name = s.orOnly(name); {
	case settings.filling.Edges != nil && s.root != nil:
		h, err := s.root.Fill(name, settings.filling)
		if err != nil {
			return nil, err
		}
		return &series.Series{Histogram: *h}, nil
	case settings.filling.Edges != nil || settings.filling.Weights != nil || settings.filling.Cuts != nil:
		return nil, fmt.Errorf("%s: %q: only a ROOT tree or RNTuple takes bins, edges, weight and cut, and it needs bins or edges", s.name, name)
	case s.root != nil:
		return s.readROOT(name, settings)
	case s.table != nil:
		return s.table.Histogram(name)
	}
	e, err := s.entries.Find(name)
	if err != nil {
		return nil, inFile(s.name, err)
	}
	return s.readEntry(e)
}

// readROOT refuses a histogram whose contents are in doubt, unless the settings say what they are.
func (s *source) readROOT(name string, settings settings) (*series.Series, error) {
	stored, err := s.root.Stored(name)
	if err != nil {
		return nil, err
	}
	if stored.Doubt != "" && !settings.counts && settings.per == 0 {
		return nil, fmt.Errorf("%s: %q: %s; after its name add :counts to take the bins as they are", s.name, name, stored.Doubt)
	}
	return &series.Series{Histogram: *stored.Trimmed()}, inFile(s.name, stored.Validate())
}

func (s *source) readEntry(e series.Entry) (*series.Series, error) {
	stored, err := e.Read()
	if err != nil {
		return nil, fmt.Errorf("%s: %q: %w", s.name, e.Name, err)
	}
	stored.Name = e.Name
	return stored, inFile(s.name, stored.Validate())
}

// matrix reads a covariance, with the labels of its rows if it has any.
func (s *source) matrix(name string) (matrix [][]float64, labels []string, err error) {
	switch {
	case s.table != nil:
		return s.table.Matrix()
	case s.root != nil:
		return s.root.Matrix(s.orOnly(name))
	}
	e, err := s.entries.Find(name)
	if err == nil {
		matrix, labels, err = e.ReadMatrix()
	}
	return matrix, labels, inFile(s.name, err)
}
