package root

import (
	"fmt"
	"math"
	"path"
	"slices"
	"sort"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// Branches returns the number of a tree's entries, and its branches that hold one number per entry.
func (f *File) Branches(name string) (entries int64, branches []string, err error) {
	t, err := f.tree(name)
	if err != nil {
		return 0, nil, fmt.Errorf("%s: tree %q: %w", f.path, name, err)
	}
	return t.entries, t.flatNames(), nil
}

// Fill makes a histogram of "dir/tree/branch", weighting each entry by the product of some other
// branches and, as TTree::Draw does, by the tree's own weight.
func (f *File) Fill(name string, weights []string, edges []float64) (*hist.Histogram, error) {
	treeName, branch := path.Split(name)
	treeName = path.Clean(treeName)
	bins := max(len(edges)-1, 0)
	h := &hist.Histogram{Name: name, Edges: edges, Sums: make([]float64, bins), Variances: make([]float64, bins)}
	t, err := f.tree(treeName)
	if err == nil {
		err = h.Validate()
	}
	if err == nil {
		err = f.fill(h, t, append([]string{branch}, weights...))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: tree %q: %w", f.path, treeName, err)
	}
	return h, nil
}

// fill adds every entry, taking the first branch as its value and the others as weights.
func (f *File) fill(h *hist.Histogram, t *tree, branches []string) (err error) {
	columns, values := make([]column, len(branches)), make([]float64, len(branches))
	for i, name := range branches {
		columns[i].file = f
		if columns[i].branch, err = t.flat(name); err != nil {
			return err
		}
	}
	for entry := range t.entries {
		for i := range columns {
			if values[i], err = columns[i].next(); err != nil {
				return err
			}
		}
		x, weight := values[0], t.weight
		for _, factor := range values[1:] {
			weight *= factor
		}
		if math.IsNaN(x) || weight-weight != 0 {
			return fmt.Errorf("entry %d has the value %g and the weight %g", entry, x, weight)
		}
		add(h, x, weight)
	}
	return nil
}

func add(h *hist.Histogram, x, weight float64) {
	sum, variance := &h.Overflow.Sum, &h.Overflow.Variance
	if i := sort.Search(len(h.Edges), func(i int) bool { return h.Edges[i] > x }) - 1; i < 0 {
		sum, variance = &h.Underflow.Sum, &h.Underflow.Variance
	} else if i < len(h.Sums) {
		sum, variance = &h.Sums[i], &h.Variances[i]
	}
	*sum += weight
	*variance += weight * weight
}

func (f *File) tree(name string) (*tree, error) {
	k := f.key(name)
	switch {
	case k == nil:
		return nil, fmt.Errorf("there is no such tree; %s", suggest.Phrase(name, f.namesOf(Object.IsTree)))
	case !(Object{Class: k.class}).IsTree():
		return nil, fmt.Errorf("it has the class %q, not TTree", k.class)
	}
	payload, err := f.payload(k)
	if err != nil {
		return nil, err
	}
	return record{payload, k.keySize}.tree(k.class)
}

func (t *tree) flat(name string) (branch, error) {
	i := slices.IndexFunc(t.branches, func(b branch) bool { return b.name == name })
	switch {
	case i < 0:
		return branch{}, fmt.Errorf("it has no flat branch %q; %s", name, suggest.Phrase(name, t.flatNames()))
	case t.branches[i].encoding == nil:
		return branch{}, fmt.Errorf("branch %q is not one number per entry; make the histogram first", name)
	}
	return t.branches[i], nil
}

func (t *tree) flatNames() (names []string) {
	for _, b := range t.branches {
		if b.encoding != nil {
			names = append(names, b.name)
		}
	}
	return names
}
