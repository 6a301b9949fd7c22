// Package root reads histograms and flat trees from ROOT files.
//
// It decodes what it needs and skips the rest by byte counts, so it reads every TH1 type whatever is
// attached to it. It checks each length before it allocates, which groot does not: there, damage can
// end the process. Linking groot would also cost a millisecond at every start.
package root

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// Magic is how every ROOT file begins.
const Magic = "root\x00"

// A File is an open ROOT file. Many goroutines may read it at once.
type File struct {
	path   string
	source source
	size   int64
	// names lists the objects in the file's order, and keys finds them as "dir/name" and "dir/name;cycle".
	names []string
	keys  map[string]*key
}

type source interface {
	io.ReaderAt
	io.Closer
}

// An Object is an entry of a file.
type Object struct {
	Name, Class string
}

// IsHistogram reports whether File.Histogram reads the object.
func (o Object) IsHistogram() bool { return dimensions(o.Class) > 0 }

// IsTree reports whether the object is a tree.
func (o Object) IsTree() bool { return o.Class == "TTree" || strings.HasPrefix(o.Class, "TNtuple") }

// Open opens a file and reads its table of contents.
func Open(path string) (*File, error) {
	if source, err := os.Open(path); err == nil {
		files.Record(path)
		var magic [len(Magic)]byte
		_, _ = source.ReadAt(magic[:], 0)
		if info, err := source.Stat(); err == nil && string(magic[:]) == Magic {
			return newFile(path, source, info.Size())
		}
		_ = source.Close()
	}
	// Standard input and gzip allow no seeking.
	contents, err := files.Read(path)
	if err != nil {
		return nil, err
	}
	return Parse(files.Name(path), contents)
}

// Parse is Open for a file's contents.
func Parse(path string, contents []byte) (*File, error) {
	if !bytes.HasPrefix(contents, []byte(Magic)) {
		return nil, fmt.Errorf("%s is not a ROOT file", path)
	}
	return newFile(path, memory{bytes.NewReader(contents)}, int64(len(contents)))
}

type memory struct{ *bytes.Reader }

func (memory) Close() error { return nil }

func newFile(path string, source source, size int64) (*File, error) {
	f := &File{path: path, source: source, size: size, keys: map[string]*key{}}
	if err := f.readContents(); err != nil {
		f.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// Close releases the file.
func (f *File) Close() {
	_ = f.source.Close() // It was only read.
}

// Objects lists everything in the file and its folders, each in its latest cycle.
func (f *File) Objects() []Object {
	objects := make([]Object, len(f.names))
	for i, name := range f.names {
		objects[i] = Object{name, f.keys[name].class}
	}
	return objects
}

// Class returns the class of the object "dir/name", or "" if there is none.
func (f *File) Class(name string) string {
	if key := f.key(name); key != nil {
		return key.class
	}
	return ""
}

func (f *File) key(name string) *key {
	return f.keys[strings.TrimLeft(strings.ReplaceAll(name, "//", "/"), "/")]
}

// Histogram reads "dir/name", or "dir/name;cycle". A TH2 or TH3 is unrolled with x running fastest.
// Its Labels then name a bin on each axis, as in "ee, 0 to 10".
// Variances is nil unless the histogram stores its sums of squared weights.
func (f *File) Histogram(name string) (*hist.Histogram, error) {
	h, err := f.Stored(name)
	if err != nil {
		return nil, err
	}
	if err := h.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", f.path, err)
	}
	return &h.Histogram, nil
}

// Stored is Histogram for a caller that needs more than the bins, or validates only the numbers that it uses.
func (f *File) Stored(name string) (*Stored, error) {
	key := f.key(name)
	if key == nil && (Object{Class: f.Class(path.Dir(name))}).IsTree() {
		return nil, fmt.Errorf("%s: %q is in a tree; add bins, as in %q", f.path, name, name+":bins=20,0,1000")
	}
	if name == "" {
		return nil, fmt.Errorf("%s: name a histogram after a colon; %s", f.path, suggest.Phrase(name, f.namesOf(Object.IsHistogram)))
	}
	if key == nil {
		return nil, fmt.Errorf("%s has no histogram %q; %s", f.path, name, suggest.Phrase(name, f.namesOf(Object.IsHistogram)))
	}
	if dimensions(key.class) == 0 {
		return nil, fmt.Errorf("%s: %q has the class %q, not TH1 or TH2", f.path, name, key.class)
	}
	h, err := f.histogram(key)
	if err != nil {
		return nil, fmt.Errorf("%s: histogram %q: %w", f.path, name, err)
	}
	h.Name = name
	return h, nil
}

func (f *File) histogram(k *key) (*Stored, error) {
	payload, err := f.payload(k)
	if err != nil {
		return nil, err
	}
	return record{payload, k.keySize}.histogram(k.class, &cursor{data: payload})
}

func (f *File) namesOf(wanted func(Object) bool) []string {
	var names []string
	for _, o := range f.Objects() {
		if wanted(o) {
			names = append(names, o.Name)
		}
	}
	return names
}

var errDamaged = errors.New("the file is damaged")

// maxOpen keeps a Cache far below the usual limit of 1024 open files.
const maxOpen = 128

// A Cache opens each file once. The zero value is ready; one goroutine at a time may use it.
type Cache struct {
	open map[string]*File
}

// Open returns the file at path, which stays valid until the next call.
func (c *Cache) Open(path string) (*File, error) {
	if f := c.open[path]; f != nil {
		return f, nil
	}
	f, err := Open(path)
	if err != nil {
		return nil, err
	}
	if c.open == nil || len(c.open) == maxOpen {
		c.Close()
		c.open = map[string]*File{}
	}
	c.open[path] = f
	return f, nil
}

// Histogram reads one histogram of the file at path.
func (c *Cache) Histogram(path, name string) (*hist.Histogram, error) {
	f, err := c.Open(path)
	if err != nil {
		return nil, err
	}
	return f.Histogram(name)
}

// Close closes every file.
func (c *Cache) Close() {
	for _, f := range c.open {
		f.Close()
	}
	c.open = nil
}
