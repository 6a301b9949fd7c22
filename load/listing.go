package load

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/format/series"
)

// An Entry is one object in a file of histograms.
type Entry struct {
	// Name is what follows the file's path and a colon.
	Name string
	// Kind is the format's own word for the object's type, such as TH1D.
	Kind string
	// Histogram holds the values as the file stores them. It is nil if the object cannot be read as one.
	Histogram *hist.Histogram
	// Remark says why there is no Histogram, or what else to know of it, such as that its values may be densities.
	Remark string
}

func inspectROOT(path string) (*Contents, error) {
	var r Reader
	defer r.Close()
	src, err := r.open(path)
	if err != nil {
		return nil, err
	}
	return &Contents{Format: src.format, Entries: src.list()}, nil
}

// inspectHistograms lists a file that holds no model, for the reason given.
func inspectHistograms(name string, text []byte, noModel error) (*Contents, error) {
	src, err := parseSource(name, text)
	if err != nil {
		return nil, err
	}
	if src.table != nil && src.names() == nil { // Any text passes for a table of words.
		return nil, fmt.Errorf("%s: %w", name, noModel)
	}
	return &Contents{Format: src.format, Entries: src.list()}, nil
}

func (s *source) list() (entries []Entry) {
	add := func(name, kind string, stored *series.Series, err error) {
		e := Entry{Name: name, Kind: kind}
		if err != nil {
			e.Remark = strings.TrimLeft(strings.TrimPrefix(err.Error(), s.name), ":, ")
			e.Remark = strings.TrimPrefix(e.Remark, strconv.Quote(name)+": ")
		} else {
			e.Histogram = &stored.Histogram
			e.Remark = [...]string{series.Density: "a density, multiplied by the bin width in use", series.Unstated: "needs :counts or :density", series.Scaled: "scaled, so needs :counts or :density"}[stored.Meaning]
		}
		entries = append(entries, e)
	}
	for i, e := range s.entries {
		stored, err := s.readEntry(&s.entries[i])
		add(e.Name, e.Kind, stored, err)
	}
	if s.table != nil {
		for _, name := range s.names() {
			stored, err := s.read(name, settings{})
			add(name, "column", stored, err)
		}
	}
	if s.root == nil {
		return entries
	}
	for _, o := range s.root.Objects() {
		switch {
		case o.Err != nil:
			add(o.Name, o.Class, nil, o.Err)
		case o.IsCopy:
			entries = append(entries, Entry{Name: o.Name, Kind: o.Class, Remark: "drawn here, and also stored on its own"})
		case o.IsContainer():
			entries = append(entries, Entry{Name: o.Name, Kind: o.Class, Remark: "any histograms in it follow"})
		case o.IsHistogram():
			stored, err := s.read(o.Name, settings{})
			add(o.Name, o.Class, stored, err)
			if err == nil && o.Cycles > 1 {
				entries[len(entries)-1].Remark = fmt.Sprintf("the latest of %d cycles; add ;1 to its name for the first", o.Cycles)
			}
		case o.IsTree():
			rows, branches, err := s.root.Branches(o.Name)
			if err != nil {
				add(o.Name, o.Class, nil, err)
				continue
			}
			remark := strconv.FormatInt(rows, 10) + " entries; flat branches: " + strings.Join(branches, ", ")
			entries = append(entries, Entry{Name: o.Name, Kind: o.Class, Remark: remark})
		default:
			entries = append(entries, Entry{Name: o.Name, Kind: o.Class, Remark: "not a histogram"})
		}
	}
	return entries
}
