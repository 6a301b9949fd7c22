// Package root reads histograms, and flat trees and RNTuples, from ROOT files. Any other object is a Value,
// whose members are found by the file's own descriptions of its classes.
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
	"sync"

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
	names  []string
	keys   map[string]*key
	cycles map[string]int
	// descriptions reads those of the file's classes, which are at descriptionsAt, when it is first called.
	descriptions   func() (descriptions, error)
	descriptionsAt int64
}

type source interface {
	io.ReaderAt
	io.Closer
}

// An Object is an entry of a file.
type Object struct {
	Name, Class string
	// Cycles counts the versions that were written under the name. It is 0 inside a container.
	Cycles int
	// IsCopy marks an object in a THStack or a canvas whose namesake is stored beside that too.
	IsCopy bool
	// Err says why the objects in a container are not listed.
	Err error
}

// IsHistogram reports whether File.Histogram reads the object.
func (o Object) IsHistogram() bool { return dimensions(o.Class) > 0 }

// IsTree reports whether the object is a tree or an RNTuple.
func (o Object) IsTree() bool {
	return o.Class == "TTree" || o.Class == ntupleClass || strings.HasPrefix(o.Class, "TNtuple")
}

// IsContainer reports whether the object is a list, a THStack or the like, which may hold histograms.
func (o Object) IsContainer() bool { return isContainer(o.Class) }

// Open opens a file and reads its table of contents.
func Open(path string) (*File, error) {
	if _, inMemory := files.InMemory[[]byte](path); inMemory {
		return openWhole(path)
	}
	if source, err := os.Open(path); err == nil {
		files.Record(path)
		var magic [len(Magic)]byte
		_, _ = source.ReadAt(magic[:], 0)
		if info, err := source.Stat(); err == nil && string(magic[:]) == Magic {
			return newFile(path, source, info.Size())
		}
		_ = source.Close()
	}
	return openWhole(path) // Standard input and gzip allow no seeking.
}

func openWhole(path string) (*File, error) {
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
	f := &File{path: path, source: source, size: size, keys: map[string]*key{}, cycles: map[string]int{}}
	f.descriptions = sync.OnceValues(f.readDescriptions)
	if err := f.readContents(); err != nil {
		f.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// Path is what messages call the file.
func (f *File) Path() string { return f.path }

// Close releases the file.
func (f *File) Close() {
	_ = f.source.Close() // It was only read.
}

// Objects lists everything in the file and its folders, each in its latest cycle.
// After a list, a THStack or a canvas come the histograms in it, as "list/name".
func (f *File) Objects() []Object {
	objects := make([]Object, 0, len(f.names))
	for _, name := range f.names {
		k := f.keys[name]
		objects = append(objects, Object{Name: name, Class: k.class, Cycles: f.cycles[name]})
		if k.members == nil {
			continue
		}
		members, err := k.members()
		if err != nil {
			objects[len(objects)-1].Err = err
			continue
		}
		folder, _ := path.Split(name)
		for _, inner := range members.names {
			if class := members.keys[inner].class; !isContainer(class) {
				isCopy := isDrawing(k.class) && f.hasTail(folder, inner)
				objects = append(objects, Object{Name: name + "/" + inner, Class: class, IsCopy: isCopy})
			}
		}
	}
	return objects
}

// Names lists the objects of one class, other than those in containers.
func (f *File) Names(class string) (names []string) {
	for _, name := range f.names {
		if f.keys[name].class == class {
			names = append(names, name)
		}
	}
	return names
}

// hasTail reports whether a folder has an object named by the last parts of a path.
func (f *File) hasTail(folder, name string) bool {
	for more := true; more; _, name, more = strings.Cut(name, "/") {
		if f.key(folder+name) != nil {
			return true
		}
	}
	return false
}

// Class returns the class of the object "dir/name", or "" if there is none.
func (f *File) Class(name string) string {
	if key := f.key(name); key != nil {
		return key.class
	}
	return ""
}

func (f *File) key(name string) *key {
	k, _ := f.find(name)
	return k
}

// find returns the key of an object, or nil. It is an error if the container that would hold it cannot be read.
func (f *File) find(name string) (*key, error) {
	name = strings.TrimLeft(strings.ReplaceAll(name, "//", "/"), "/")
	if k := f.keys[name]; k != nil {
		return k, nil
	}
	for end, letter := range name {
		if letter != '/' {
			continue
		}
		if container := f.keys[name[:end]]; container != nil && container.members != nil {
			members, err := container.members()
			if err != nil {
				return nil, fmt.Errorf("%s %q: %w", container.class, name[:end], err)
			}
			return members.keys[name[end+1:]], nil
		}
	}
	return nil, nil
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
	key, err := f.find(name)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", f.path, err)
	case name == "":
		return nil, fmt.Errorf("%s: name a histogram after a colon; %s", f.path, suggest.Phrase(name, f.namesOf(Object.IsHistogram)))
	case key == nil:
		if tree, _ := f.cutTree(name); (Object{Class: f.Class(tree)}).IsTree() {
			return nil, fmt.Errorf("%s: %q is in a tree; add bins, as in %q", f.path, name, name+":bins=20,0,1000")
		}
		return nil, fmt.Errorf("%s has no histogram %q; %s", f.path, name, suggest.Phrase(name, f.namesOf(Object.IsHistogram)))
	case isContainer(key.class):
		inside := f.namesOf(func(o Object) bool { return o.IsHistogram() && strings.HasPrefix(o.Name, name+"/") })
		return nil, fmt.Errorf("%s: %q is a %s; name a histogram in it: %s", f.path, name, key.class, suggest.List(inside))
	case dimensions(key.class) == 0:
		return nil, fmt.Errorf("%s: %q has the class %q, not TH1, TH2 or TH3%s", f.path, name, key.class, remedy(key.class))
	}
	h, err := f.histogram(key)
	if err != nil {
		return nil, fmt.Errorf("%s: histogram %q: %w", f.path, name, err)
	}
	h.Name = name
	return h, nil
}

// remedy says what to do with an object of a class that is not read, after a semicolon, if there is anything to say.
func remedy(class string) string {
	for _, known := range [][2]string{
		{"TProfile", "it holds means, not numbers of events"},
		{"TEfficiency", "it holds ratios; write its passed or total histogram to the file"},
		{"TH2Poly", "copy its bins to a TH1"},
		{"TGraph", "copy its points to the bins of a TH1"},
		{"THn", "write its Projection to the file"},
		{"TChain", "it holds no entries itself; merge its files with hadd"},
		{"ROOT::Experimental::RNTuple", "it is from before the format was settled; write it again with ROOT 6.34 or later"},
	} {
		if strings.HasPrefix(class, known[0]) {
			return "; " + known[1]
		}
	}
	if (Object{Class: class}).IsTree() {
		return "; name a branch and bins, as in tree/branch:bins=20,0,1000"
	}
	return ""
}

func (f *File) histogram(k *key) (*Stored, error) {
	r, object, err := f.object(k)
	if err != nil {
		return nil, err
	}
	return r.histogram(k.class, object)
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
