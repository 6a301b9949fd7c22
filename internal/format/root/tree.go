package root

import (
	"fmt"
	"math"
	"path"
	"reflect"
	"slices"
	"sort"

	"go-hep.org/x/hep/groot/riofs"
	"go-hep.org/x/hep/groot/rtree"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// Branches returns the number of a tree's entries, and its branches that hold one number per entry.
func (f *File) Branches(name string) (entries int64, branches []string, err error) {
	defer f.nameError(name, &err)
	defer recoverDamage(&err)
	tree, flat, err := f.flatTree(name)
	if err != nil {
		return 0, nil, err
	}
	return tree.Entries(), branchNames(flat), nil
}

// Fill makes a histogram of "dir/tree/branch", weighting each entry by the product of some other branches.
func (f *File) Fill(name string, weights []string, edges []float64) (h *hist.Histogram, err error) {
	treeName, branch := path.Split(name)
	treeName = path.Clean(treeName)
	defer f.nameError(treeName, &err)
	defer recoverDamage(&err)
	bins := max(len(edges)-1, 0)
	h = &hist.Histogram{Name: name, Edges: edges, Sums: make([]float64, bins), Variances: make([]float64, bins)}
	if err := h.Validate(); err != nil {
		return nil, err
	}
	err = f.scan(treeName, append([]string{branch}, weights...), func(entry int64, values []float64) error {
		x, weight := values[0], 1.0
		for _, factor := range values[1:] {
			weight *= factor
		}
		if math.IsNaN(x) || weight-weight != 0 {
			return fmt.Errorf("entry %d has the value %g and the weight %g", entry, x, weight)
		}
		sum, variance := &h.Overflow.Sum, &h.Overflow.Variance
		if i := sort.Search(len(edges), func(i int) bool { return edges[i] > x }) - 1; i < 0 {
			sum, variance = &h.Underflow.Sum, &h.Underflow.Variance
		} else if i < bins {
			sum, variance = &h.Sums[i], &h.Variances[i]
		}
		*sum += weight
		*variance += weight * weight
		return nil
	})
	if err != nil {
		return nil, err
	}
	return h, nil
}

func (f *File) nameError(tree string, err *error) {
	if *err != nil {
		*err = fmt.Errorf("%s: tree %q: %w", f.path, tree, *err)
	}
}

// scan visits every entry with the values of some branches.
func (f *File) scan(name string, branches []string, visit func(entry int64, values []float64) error) error {
	tree, flat, err := f.flatTree(name)
	if err != nil {
		return err
	}
	var wanted []rtree.ReadVar
	cells := make([]reflect.Value, len(branches))
	for i, branch := range branches {
		k := slices.Index(branchNames(flat), branch)
		if k < 0 && tree.Branch(branch) != nil {
			return fmt.Errorf("branch %q is not one number per entry; make the histogram first", branch)
		} else if k < 0 {
			return fmt.Errorf("it has no flat branch %q; %s", branch, suggest.Phrase(branch, branchNames(flat)))
		}
		if cells[i] = reflect.ValueOf(flat[k].Value).Elem(); !slices.Contains(branches[:i], branch) {
			wanted = append(wanted, flat[k])
		}
	}
	for _, v := range wanted {
		if err := f.checkBaskets(tree.Branch(v.Name)); err != nil {
			return err
		}
	}
	if tree.Entries() == 0 {
		return nil
	}
	reader, err := rtree.NewReader(tree, wanted)
	if err != nil {
		return err
	}
	defer reader.Close() //nolint:errcheck // It was only read.
	values := make([]float64, len(cells))
	return reader.Read(func(at rtree.RCtx) error {
		for i, cell := range cells {
			values[i], _ = number(cell)
		}
		return visit(at.Entry, values)
	})
}

func (f *File) flatTree(name string) (rtree.Tree, []rtree.ReadVar, error) {
	if class := f.Class(name); class == "" {
		return nil, nil, fmt.Errorf("there is no such tree; %s", suggest.Phrase(name, f.namesOf(Object.IsTree)))
	} else if !(Object{Class: class}).IsTree() {
		return nil, nil, fmt.Errorf("it has the class %q, not TTree", class)
	}
	if _, err := f.checkRecord(f.classesAt, f.classesSize); err != nil {
		return nil, nil, err
	}
	if _, err := f.payload(f.key(name)); err != nil {
		return nil, nil, err
	}
	groot, err := f.openGroot()
	if err != nil {
		return nil, nil, err
	}
	tree, err := riofs.Get[rtree.Tree](groot, name)
	if err != nil {
		return nil, nil, err
	}
	var flat []rtree.ReadVar
	for _, branch := range tree.Branches() {
		leaves := branch.Leaves()
		if len(leaves) != 1 || len(branch.Branches()) > 0 || leaves[0].LeafCount() != nil || leaves[0].Len() != 1 || leaves[0].Class() == "TLeafElement" {
			continue
		}
		cell := reflect.New(leaves[0].Type())
		if _, ok := number(cell.Elem()); ok {
			flat = append(flat, rtree.ReadVar{Name: branch.Name(), Leaf: leaves[0].Name(), Value: cell.Interface()})
		}
	}
	return tree, flat, nil
}

func branchNames(flat []rtree.ReadVar) []string {
	names := make([]string, len(flat))
	for i, v := range flat {
		names[i] = v.Name
	}
	return names
}

func number(cell reflect.Value) (float64, bool) {
	switch {
	case cell.CanFloat():
		return cell.Float(), true
	case cell.CanInt():
		return float64(cell.Int()), true
	case cell.CanUint():
		return float64(cell.Uint()), true
	case cell.Kind() == reflect.Bool && cell.Bool():
		return 1, true
	}
	return 0, cell.Kind() == reflect.Bool
}

// checkBaskets unpacks each basket once beforehand. groot does so in goroutines of its own,
// where damage would be a panic that nothing can recover from, and it checks no checksum.
// It does not export the baskets' positions, hence the reflection.
func (f *File) checkBaskets(branch rtree.Branch) error {
	fields := reflect.ValueOf(branch).Elem()
	positions, sizes := fields.FieldByName("basketSeek"), fields.FieldByName("basketBytes")
	for i := range positions.Len() {
		at, size := positions.Index(i).Int(), sizes.Index(i).Int()
		if size == 0 {
			continue
		}
		header, err := f.checkRecord(at, size)
		if err != nil {
			return err
		}
		header.take(6) // The version and the buffer's size.
		if header.int32() < 0 {
			header.take(1) // Feature bits.
		}
		entries := header.int32()
		header.int32()
		const noOffsets, generatedOffsets = 0, 80
		if flag := header.int8(); header.failed || entries < 0 || entries > maxObject || flag != noOffsets && flag != generatedOffsets {
			return errDamaged
		}
	}
	return nil
}
