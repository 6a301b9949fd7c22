package root

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/suggest"
)

// A tree is what a TTree or an RNTuple says of itself: its branches, or fields, and where their values are.
type tree struct {
	entries int64
	// weight multiplies that of every entry.
	weight   float64
	branches []branch
}

// A branch is a column of a tree. Only a flat one, with one number per entry, has more than a name.
type branch struct {
	name string
	kind numberKind
	// runs yields the values in order. It is nil unless the branch is flat.
	runs func(*File) iter.Seq2[run, error]
}

type numberKind int

const (
	realNumber numberKind = iota
	wholeNumber
	truthValue
)

// A run is a basket or a page of values, decompressed. Each call of next gives one more of them.
type run struct {
	values int64
	next   func() float64
}

// Branches returns the number of a tree's entries, and its branches that hold one number per entry.
func (f *File) Branches(name string) (entries int64, branches []string, err error) {
	t, err := f.tree(name)
	if err != nil {
		return 0, nil, fmt.Errorf("%s: tree %q: %w", f.path, name, err)
	}
	return t.entries, t.flatNames(), nil
}

func (f *File) tree(name string) (*tree, error) {
	k := f.key(name)
	switch {
	case k == nil:
		return nil, fmt.Errorf("there is no such tree; %s", suggest.Phrase(name, f.namesOf(Object.IsTree)))
	case !(Object{Class: k.class}).IsTree():
		return nil, fmt.Errorf("it has the class %q, not TTree or RNTuple%s", k.class, remedy(k.class))
	}
	r, object, err := f.object(k)
	switch {
	case err != nil:
		return nil, err
	case k.class == ntupleClass:
		return f.ntuple(object)
	}
	return r.tree(k.class, object)
}

func (t *tree) index(name string) int {
	return slices.IndexFunc(t.branches, func(b branch) bool { return b.name == name })
}

func (t *tree) flat(name string) (branch, error) {
	i := t.index(name)
	switch {
	case i < 0:
		return branch{}, fmt.Errorf("it has no flat branch %q (friend trees and aliases are not read); %s", name, suggest.Phrase(name, t.flatNames()))
	case t.branches[i].runs == nil:
		return branch{}, fmt.Errorf("branch %q is not one number per entry; make the histogram first", name)
	}
	return t.branches[i], nil
}

func (t *tree) flatNames() (names []string) {
	for _, b := range t.branches {
		if b.runs != nil {
			names = append(names, b.name)
		}
	}
	return names
}

// blockSize is the number of entries that are read at a time, few enough to stay in the processor's cache.
const blockSize = 1024

// A column reads a flat branch's values in order, holding one run at a time.
type column struct {
	branch
	nextRun func() (run, error, bool)
	stop    func()
	current run
	block   []float64
}

func (f *File) column(b branch) *column {
	c := &column{branch: b, block: make([]float64, blockSize)}
	c.nextRun, c.stop = iter.Pull2(b.runs(f))
	return c
}

// read puts the next n values at the start of the block.
func (c *column) read(n int) error {
	for out := c.block[:n]; len(out) > 0; {
		if c.current.values == 0 {
			next, err, more := c.nextRun()
			if !more {
				err = errors.New("it has fewer entries than the tree")
			}
			if err != nil {
				return fmt.Errorf("branch %q: %w", c.name, err)
			}
			c.current = next
		}
		taken := min(int64(len(out)), c.current.values)
		for i := range out[:taken] {
			out[i] = c.current.next()
		}
		out, c.current.values = out[taken:], c.current.values-taken
	}
	return nil
}

// checkExact refuses whole numbers among the first n that have lost their last digits, on which % and == depend.
func (c *column) checkExact(n int) error {
	const firstInexact = 1 << 53
	if c.kind == wholeNumber && slices.ContainsFunc(c.block[:n], func(x float64) bool { return math.Abs(x) >= firstInexact }) {
		return fmt.Errorf("branch %q has whole numbers past 2^53, which a cut cannot compare exactly; store its outcome as a branch", c.name)
	}
	return nil
}
