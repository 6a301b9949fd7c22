// Package frontal factors and inverts a sparse symmetric matrix that is a sum of dense elements, each over some of the variables.
//
// The variables that only one element has are eliminated within it, in a front. What that leaves of all the elements adds up to a
// skyline matrix over the shared variables, the root. This is the multifrontal method with two levels (Duff and Reid, ACM Trans.
// Math. Softw. 9 (1983) 302). Time and memory are linear in the number of elements, but for the root's.
package frontal

import (
	"cmp"
	"slices"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// A Set is some rows of a matrix J, with the variables in which they are not all zero. It adds an element to J'J.
type Set struct {
	Variables []int
	Rows      int
}

// A Block is some Sets that are taken as one.
type Block struct {
	// Variables lists the Own ones, which no other Block has, and then the shared ones in the order of the root.
	Variables []int
	Own, Rows int
	rootRows  []int // of the shared ones
}

// A Pattern says where a Matrix has entries.
type Pattern struct {
	Blocks []Block
	shared []int   // the variable of each row of the root
	first  []int   // the root's skyline
	places []place // by variable
}

// A place is a row of a Block's front, or of the root.
type place struct{ block, row int32 }

// These stand for a Block in a place.
const inRoot, nowhere = -1, -2

// NewPattern makes a Block of each group of sets. The variables are numbers below count. Own ones keep the order in which the sets
// last list them. The root has the shared ones in order of their last Block, so it is narrow if groups that share them lie together.
func NewPattern(count int, sets []Set, groups [][]int) *Pattern {
	p := &Pattern{Blocks: make([]Block, len(groups)), places: slices.Repeat([]place{{block: nowhere}}, count)}
	firstBlock, lastBlock := make([]int, count), slices.Repeat([]int{-1}, count)
	for k, group := range groups {
		b := &p.Blocks[k]
		for _, s := range slices.Backward(group) {
			b.Rows += sets[s].Rows
			for _, v := range slices.Backward(sets[s].Variables) {
				if lastBlock[v] < 0 {
					firstBlock[v] = k
				}
				if lastBlock[v] != k {
					lastBlock[v], b.Variables = k, append(b.Variables, v)
				}
			}
		}
		slices.Reverse(b.Variables)
	}
	for v, last := range lastBlock {
		if last > firstBlock[v] {
			p.shared = append(p.shared, v)
		}
	}
	slices.SortFunc(p.shared, func(v, w int) int { return cmp.Or(lastBlock[v]-lastBlock[w], firstBlock[w]-firstBlock[v], v-w) })
	for row, v := range p.shared {
		p.places[v], p.first = place{inRoot, int32(row)}, append(p.first, row)
	}
	for k := range p.Blocks {
		p.separate(k)
	}
	return p
}

// separate puts a Block's own variables before its shared ones, and widens the root's skyline to hold the latter.
func (p *Pattern) separate(block int) {
	b := &p.Blocks[block]
	for _, v := range b.Variables {
		if at := p.places[v]; at.block == inRoot {
			b.rootRows = append(b.rootRows, int(at.row))
			continue
		}
		b.Variables[b.Own], p.places[v] = v, place{int32(block), int32(b.Own)}
		b.Own++
	}
	slices.Sort(b.rootRows)
	for k, row := range b.rootRows {
		b.Variables[b.Own+k], p.first[row] = p.shared[row], min(p.first[row], b.rootRows[0])
	}
}

// Size returns about how many numbers a Matrix holds.
func (p *Pattern) Size() (numbers int) {
	for _, b := range p.Blocks {
		own := kernel.Padded(b.Own)
		numbers += own * (own/2 + kernel.Padded(len(b.rootRows)))
	}
	for row, first := range p.first {
		numbers += row - first + 1
	}
	return numbers
}

// Work returns about how many operations it takes to form J'J and to factor it, in those of a large dense product.
func (p *Pattern) Work() (operations float64) {
	for _, b := range p.Blocks {
		operations += BlockWork(len(b.Variables), b.Rows)
	}
	for row, first := range p.first {
		operations += float64(row-first) * float64(row-first)
	}
	return operations
}

// BlockWork is the Work of one Block. Each entry of J and of the element is also copied, which is far slower than a product.
func BlockWork(variables, rows int) float64 {
	const perBlock, perEntry = 1e5, 60
	n, m := float64(variables), float64(rows)
	return perBlock + n*n*(m+n/3) + perEntry*n*(n+m)
}
