package frontal

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// A Matrix is a sum of elements, which can be factored in place. Several goroutines may then Solve with it.
type Matrix struct {
	*Pattern
	// Threads is the most goroutines that a large call may use. Results do not depend on it.
	Threads int

	fronts   []Front
	root     kernel.Cholesky
	elements map[int]*kernel.Cholesky // room for one of each size
	diagonal []float64                // the root's, before the fronts are eliminated
	widest   int                      // the most shared variables of a Block, Padded
}

// NewMatrix returns a Matrix of zeros.
func NewMatrix(p *Pattern) *Matrix {
	m := &Matrix{Pattern: p, fronts: make([]Front, len(p.Blocks)), root: kernel.NewSkyline(p.first), diagonal: make([]float64, len(p.shared))}
	for k, b := range p.Blocks {
		m.fronts[k] = NewFront(kernel.NewCholesky(b.Own), len(b.rootRows))
		m.widest = max(m.widest, m.fronts[k].width)
	}
	return m
}

// Clear sets the Matrix to zero.
func (m *Matrix) Clear() {
	m.root.Clear()
	for k := range m.fronts {
		m.fronts[k].Own.Clear()
		clear(m.fronts[k].border)
	}
}

// Copy sets the Matrix to another of the same Pattern, which is not factored.
func (m *Matrix) Copy(other *Matrix) {
	copy(m.root.Values, other.root.Values)
	for k := range m.fronts {
		copy(m.fronts[k].Own.Values, other.fronts[k].Own.Values)
		copy(m.fronts[k].border, other.fronts[k].border)
	}
}

// AddElement lends a dense matrix over a Block's Variables. What fill adds to that is added to the Matrix.
func (m *Matrix) AddElement(block int, fill func(element *kernel.Cholesky)) {
	b, f := &m.Blocks[block], &m.fronts[block]
	if b.rootRows == nil {
		f.Own.Threads = m.Threads
		fill(&f.Own)
		return
	}
	element := m.emptyElement(len(b.Variables))
	fill(element)
	for i := range b.Own {
		kernel.AddScaled(f.Own.Row(i), 1, element.Row(i))
	}
	for k, i := range b.rootRows {
		from, to, first := element.Row(b.Own+k), m.root.Row(i), m.root.First(i)
		for own, value := range from[:b.Own] {
			f.border[own*f.width+k] += value
		}
		for l, value := range from[b.Own:] {
			to[b.rootRows[l]-first] += value
		}
	}
}

func (m *Matrix) emptyElement(n int) *kernel.Cholesky {
	if m.elements == nil {
		m.elements = make(map[int]*kernel.Cholesky)
	}
	if m.elements[n] == nil {
		m.elements[n] = new(kernel.NewCholesky(n))
	}
	element := m.elements[n]
	element.Threads = m.Threads
	element.Clear()
	return element
}

// Add adds to the entry of two variables of one Block, and so to its mirror image.
func (m *Matrix) Add(v, w int, value float64) {
	a, b := m.places[v], m.places[w]
	if a.block == inRoot {
		a, b = b, a
	}
	switch {
	case a.block == inRoot:
		m.root.Add(int(a.row), int(b.row), value)
	case b.block == inRoot:
		column, _ := slices.BinarySearch(m.Blocks[a.block].rootRows, int(b.row))
		m.fronts[a.block].Border(int(a.row))[column] += value
	default:
		m.fronts[a.block].Own.Add(int(a.row), int(b.row), value)
	}
}

// Factor first makes the rows and columns of the held variables those of the identity matrix. It returns a variable whose pivot is not
// above floor times its diagonal entry, or -1. The factor can be used even so.
func (m *Matrix) Factor(held []bool, floor float64) (deficient int) {
	deficient = -1
	m.root.Threads = m.Threads
	for row, v := range m.shared {
		if held[v] {
			hold(&m.root, row)
		}
		m.diagonal[row] = m.root.At(row, row)
	}
	for k := range m.Blocks {
		b, f := &m.Blocks[k], &m.fronts[k]
		for i, v := range b.Variables {
			if held[v] && i < b.Own {
				f.Hold(i)
			} else if held[v] {
				f.HoldShared(i - b.Own)
			}
		}
		f.Own.Threads = m.Threads
		if row := f.Eliminate(floor, &m.root, b.rootRows); row >= 0 && deficient < 0 {
			deficient = b.Variables[row]
		}
	}
	if m.shared == nil {
		return deficient
	}
	failed := m.root.Factor(floor)
	// The root's own test misses what the fronts took from the diagonal. The factor keeps the inverse of each pivot's root.
	for row, v := range m.shared {
		if inverse := m.root.At(row, row); deficient < 0 && (row == failed || floor*m.diagonal[row]*inverse*inverse >= 1) {
			deficient = v
		}
	}
	return deficient
}

// Room returns the scratch space that a goroutine needs for Solve.
func (m *Matrix) Room() []float64 {
	size := len(m.shared) + m.widest
	for k := range m.Blocks {
		size += kernel.Padded(m.Blocks[k].Own)
	}
	return make([]float64, size)
}

// Solve replaces x by the inverse of the Matrix times x. It leaves alone the variables that no Block has.
func (m *Matrix) Solve(x, room []float64) {
	shared, border := room[:len(m.shared)], room[len(m.shared):][:m.widest]
	for row, v := range m.shared {
		shared[row] = x[v]
	}
	next := len(shared) + len(border)
	for k := range m.Blocks {
		b, f := &m.Blocks[k], &m.fronts[k]
		own, taken := room[next:][:kernel.Padded(b.Own)], border[:f.width]
		next += len(own)
		for i, v := range b.Variables[:b.Own] {
			own[i] = x[v]
		}
		clear(own[b.Own:])
		clear(taken)
		f.Forward(own, taken)
		for l, row := range b.rootRows {
			shared[row] -= taken[l]
		}
	}
	m.root.Solve(shared)
	for row, v := range m.shared {
		x[v] = shared[row]
	}
	for k := len(m.Blocks) - 1; k >= 0; k-- {
		b, f := &m.Blocks[k], &m.fronts[k]
		next -= kernel.Padded(b.Own)
		own, minus := room[next:][:kernel.Padded(b.Own)], border[:f.width]
		clear(minus)
		for l, row := range b.rootRows {
			minus[l] = -shared[row]
		}
		f.Back(own, minus)
		for i, v := range b.Variables[:b.Own] {
			x[v] = own[i]
		}
	}
}

// LogDet returns the logarithm of the determinant of a factored Matrix.
func (m *Matrix) LogDet() float64 {
	sum := LogDet(&m.root)
	for k := range m.fronts {
		sum += LogDet(&m.fronts[k].Own)
	}
	return sum
}

// LogDet returns that of a factored skyline matrix.
func LogDet(c *kernel.Cholesky) (sum float64) {
	for i := range c.N {
		sum -= 2 * math.Log(c.At(i, i))
	}
	return sum
}
