package root

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/hist"
)

// A Filling says how a tree's entries become a histogram. Weights and cuts are branches, or formulas in them.
type Filling struct {
	Edges []float64
	// Weights are multiplied, with the tree's own weight too, as in TTree::Draw.
	Weights []string
	// Cuts must all hold for an entry to count.
	Cuts []string
}

// Fill makes a histogram of "dir/tree/branch", from a TTree or an RNTuple. The branch may be a formula.
func (f *File) Fill(name string, how Filling) (*hist.Histogram, error) {
	treeName, value := f.cutTree(name)
	bins := max(len(how.Edges)-1, 0)
	h := &hist.Histogram{Name: name, Edges: how.Edges, Sums: make([]float64, bins), Variances: make([]float64, bins)}
	t, err := f.tree(treeName)
	if err == nil {
		err = h.Validate()
	}
	cells := make([]hist.Bin, bins+2)
	if err == nil {
		err = f.visit(t, value, how, func(x, weight float64) {
			cell := &cells[binOf(h.Edges, x)]
			cell.Sum += weight
			cell.Variance += weight * weight
		})
	}
	if err != nil {
		return nil, fmt.Errorf("%s: tree %q: %w", f.path, treeName, err)
	}
	h.Underflow, h.Overflow = cells[0], cells[bins+1]
	for i := range h.Sums {
		h.Sums[i], h.Variances[i] = cells[i+1].Sum, cells[i+1].Variance
	}
	return h, nil
}

// Entries returns what Fill would put into bins, and the name of the branch. The weights are nil if all are 1.
func (f *File) Entries(name string, how Filling) (values, weights []float64, branch string, err error) {
	treeName, branch := f.cutTree(name)
	t, err := f.tree(treeName)
	if err == nil {
		err = f.visit(t, branch, how, func(x, weight float64) {
			if weight != 1 && weights == nil {
				weights = append(slices.Repeat([]float64{1}, len(values)), weight)
			} else if weights != nil {
				weights = append(weights, weight)
			}
			values = append(values, x)
		})
	}
	if err != nil {
		return nil, nil, "", fmt.Errorf("%s: tree %q: %w", f.path, treeName, err)
	}
	return values, weights, branch, nil
}

// cutTree splits a name after the object that it begins with, or else at its last slash.
func (f *File) cutTree(name string) (tree, rest string) {
	for end, letter := range name + "/" {
		if letter != '/' {
			continue
		}
		if k := f.key(name[:end]); k != nil && k.members == nil {
			return name[:end], strings.TrimLeft(name[end:], "/")
		}
	}
	return path.Dir(name), path.Base(name)
}

// visit calls take with the value and the weight of each entry that passes the cuts.
func (f *File) visit(t *tree, value string, how Filling, take func(x, weight float64)) error {
	s := &scan{file: f, tree: t}
	defer s.close()
	var factors []string
	for _, weight := range how.Weights {
		factors = append(factors, t.factors(weight)...)
	}
	terms, err := s.compile(slices.Concat([]string{value}, factors))
	if err != nil {
		return err
	}
	cuts, err := s.compile(how.Cuts)
	if err != nil {
		return err
	}
	weights := make([]float64, blockSize)
	for first := int64(0); first < t.entries; first += blockSize {
		n := int(min(blockSize, t.entries-first))
		if err := s.read(n); err != nil {
			return err
		}
		for i := range n {
			weights[i] = t.weight
		}
		for _, factor := range terms[1:] {
			floats.Mul(weights[:n], factor.eval(n))
		}
		var rejected [blockSize]bool
		for _, cut := range cuts {
			if err := cut.reject(rejected[:n], first); err != nil {
				return err
			}
		}
		for i, x := range terms[0].eval(n) {
			weight := weights[i]
			if rejected[i] {
				continue
			}
			if math.IsNaN(x) || weight-weight != 0 {
				return fmt.Errorf("entry %d has the value %g and the weight %g; leave it out with a cut", first+int64(i), x, weight)
			}
			take(x, weight)
		}
	}
	return nil
}

// factors splits a product of branches, whose names may be such as no formula can hold.
func (t *tree) factors(weight string) []string {
	factors := strings.Split(weight, "*")
	if slices.ContainsFunc(factors, func(name string) bool { return t.index(name) < 0 }) {
		return []string{weight}
	}
	return factors
}

// reject marks the entries of a block for which a cut fails.
func (cut *expression) reject(rejected []bool, first int64) error {
	for _, c := range cut.columns {
		if err := c.checkExact(len(rejected)); err != nil {
			return err
		}
	}
	for i, holds := range cut.eval(len(rejected)) {
		if holds != 0 && holds != 1 {
			return fmt.Errorf("the cut %.80q is %g for entry %d, which could be a weight, as in TTree::Draw, or mean true; "+
				"give it as the weight, or compare it with 0", cut.text, holds, first+int64(i))
		}
		rejected[i] = rejected[i] || holds == 0
	}
	return nil
}
