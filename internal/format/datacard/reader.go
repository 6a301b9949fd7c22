package datacard

import (
	"slices"
	"strconv"
	"sync"

	"github.com/wilks-hep/wilks/internal/density"
	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/format/root"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// A Source is a card's text, and the path beside which its templates are looked for.
type Source struct {
	Path string
	Text []byte
}

// Options say how cards are read.
type Options struct {
	// Mass, which may be empty, replaces $MASS.
	Mass string
	// Separate holds the patterns of the names that mean something else in each card.
	Separate []string
	// Outer lists the parameters of the other models that the cards will join. Their formulas and groups may name those.
	Outer []model.Parameter
}

// A Reader keeps the templates that it has read, for other cards and other masses. The zero value is ready, and safe to share.
type Reader struct {
	// Beside looks for a file of templates beside its card first, as combineCards.py does.
	Beside bool

	mutex sync.Mutex
	kept  map[string]*shapeFile
}

// Read returns a model for each card, for model.Combine to join. A name means the same in
// all of them, whichever defines it. Errors name the file and the line.
func (r *Reader) Read(sources []Source, o Options) ([]*model.Model, error) {
	if len(sources) == 0 {
		return nil, nil
	}
	if m, err := number(o.Mass); err == nil {
		o.Mass = strconv.FormatFloat(m, 'f', -1, 64) // Combine writes 125.0 as 125.
	}
	d, err := parseDeck(sources, o.Separate)
	if err != nil {
		return nil, err
	}
	libraries := make([]*library, len(d))
	for i, c := range d {
		libraries[i] = r.newLibrary(sources[i].Path, o.Mass)
		err := c.findObjects(libraries[i])
		if libraries[i].close(); err != nil {
			return nil, c.named(err)
		}
	}
	d.listImported()
	models, scopes := make([]*model.Model, len(d)), make([]*scope, len(d))
	used := map[string]bool{}
	var s *scope
	for i, c := range d {
		if s == nil || o.Separate != nil {
			if s, err = d.seenFrom(c, o.Separate).newScope(o.Mass, o.Outer); err != nil {
				return nil, err
			}
		}
		m, err := c.build(s, libraries[i])
		libraries[i].close()
		if err == nil {
			m, err = density.Fill(m.WithoutUnused())
		}
		if err != nil {
			return nil, c.named(err)
		}
		models[i], scopes[i] = m, s
		for _, p := range models[i].Parameters {
			used[p.Name] = true
		}
	}
	for _, p := range o.Outer { // What a card says of one must reach the join, though no yield of its own needs it.
		if i, defined := s.index[p.Name]; defined && !used[p.Name] {
			last := models[len(d)-1]
			last.Parameters, used[p.Name] = append(last.Parameters, s.parameters[i]), true
		}
	}
	for i, c := range d {
		c.noteIdle(scopes[i], used)
		models[i].Notes = slices.Concat(c.notes, suggest.Outside(c.outside))
	}
	return models, nil
}

// Close closes the files. The Reader may be used again.
func (r *Reader) Close() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, f := range r.kept {
		f.Close()
	}
	r.kept = nil
}

// mostKept holds a Reader far below the usual limit of 1024 open files.
const mostKept = 128

// A shapeFile is a ROOT file that decodes each histogram once.
type shapeFile struct {
	*root.File
	// kept says that it belongs to the Reader. Otherwise whoever asked for it closes it.
	kept bool
	// histograms and workspaces hold those that have been read, by name.
	histograms, workspaces sync.Map
	// names lists its objects.
	names func() []string
}

func (r *Reader) file(path string) (*shapeFile, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if f := r.kept[path]; f != nil {
		return f, nil
	}
	opened, err := root.Open(path)
	if err != nil {
		return nil, err
	}
	f := &shapeFile{File: opened, kept: len(r.kept) < mostKept}
	f.names = sync.OnceValue(func() (names []string) {
		for _, o := range opened.Objects() {
			names = append(names, o.Name)
		}
		return names
	})
	if r.kept == nil {
		r.kept = map[string]*shapeFile{}
	}
	if f.kept {
		r.kept[path] = f
	}
	return f, nil
}

// stored returns a copy of a histogram, whose slices are shared.
func (f *shapeFile) stored(name string) (root.Stored, error) {
	if known, ok := f.histograms.Load(name); ok {
		return *known.(*root.Stored), nil
	}
	read := f.Stored
	if f.isInWorkspace(name) {
		read = f.dataHist
	}
	h, err := read(name)
	if err != nil {
		return root.Stored{}, err
	}
	f.histograms.Store(name, h)
	return *h, nil
}

func (s Source) parse(joined bool) (*card, error) {
	name := files.Name(s.Path)
	c, err := parse(name, s.Text, joined)
	return c, (&card{name: name}).named(err)
}
