package kernel

import (
	"slices"

	"github.com/wilks-hep/wilks/internal/huge"
)

// A Cholesky is a symmetric matrix that can be factored as LL', and then inverted, in place. It keeps its lower
// triangle as a skyline: each row from a first column up to the diagonal. L has no entries outside that envelope,
// so time and memory are small where the rows that couple everything come last.
type Cholesky struct {
	// Values holds the matrix; after Factor, L with its diagonal inverted; after Invert, the inverse. Matrices with
	// the same envelope have the same layout, so they can be copied, scaled and added through it.
	Values []float64
	N      int
	// Threads is the most goroutines that a large call may use; 0 means 1. Results do not depend on it.
	Threads int

	first   []int // by row: the first column of the envelope
	origin  []int // by row: where in Values its column 0 would be
	leading []int // by row: the first column of L that is not zero
	work    []workspace
}

// Rows are stored in strips of this many. The rows of a strip share their range of columns, whose ends are multiples of it.
const strip = 2 * Lanes

// NewCholesky returns a dense n by n matrix of zeros.
func NewCholesky(n int) Cholesky {
	return NewSkyline(make([]int, n))
}

// NewSkyline returns a matrix of zeros whose row i starts at column first[i], which is at most i. It keeps the slice.
func NewSkyline(first []int) Cholesky {
	n := len(first)
	c := Cholesky{N: n, first: first, origin: make([]int, Padded(n)), leading: make([]int, n)}
	size := 0
	for top := 0; top < n; top += strip {
		left := slices.Min(first[top:min(top+strip, n)]) &^ (strip - 1)
		for i := top; i < top+strip; i++ {
			c.origin[i] = size - left
			size += top + strip - left
		}
	}
	c.Values = huge.Make[float64](size)
	return c
}

// First returns the first column of row i.
func (c *Cholesky) First(i int) int {
	return c.first[i]
}

// Row returns row i from column First(i) up to and including the diagonal.
func (c *Cholesky) Row(i int) []float64 {
	return c.span(i, c.first[i], i+1)
}

// span returns the columns of row i from one up to another.
func (c *Cholesky) span(i, from, to int) []float64 {
	return c.Values[c.origin[i]+from : c.origin[i]+to]
}

// width returns the number of columns that the strip from a row on stores.
func (c *Cholesky) width(top int) int {
	return c.origin[top+1] - c.origin[top]
}

// left returns the first of them.
func (c *Cholesky) left(top int) int {
	return top + strip - c.width(top)
}

// tiles returns the strip from a row on, from a column on.
func (c *Cholesky) tiles(top, column int) tiles {
	return tiles{c.Values[c.origin[top]+column:], c.width(top), strip}
}

// At returns an entry of either triangle, or 0 outside the envelope.
func (c *Cholesky) At(i, j int) float64 {
	i, j = max(i, j), min(i, j)
	if j < c.first[i] {
		return 0
	}
	return c.Values[c.origin[i]+j]
}

// Add adds to an entry of either triangle, and so to its mirror image. It must lie within the envelope.
func (c *Cholesky) Add(i, j int, value float64) {
	i, j = max(i, j), min(i, j)
	c.Row(i)[j-c.first[i]] += value
}

// Clear sets the matrix to zero.
func (c *Cholesky) Clear() {
	clear(c.Values)
}

// Clone returns a copy, factored if c is.
func (c *Cholesky) Clone() Cholesky {
	return Cholesky{
		Values: append(huge.Make[float64](len(c.Values))[:0], c.Values...), N: c.N, Threads: c.Threads,
		first: c.first, origin: c.origin, leading: slices.Clone(c.leading),
	}
}
