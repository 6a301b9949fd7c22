package frontal

import (
	"slices"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// An Inverse is a factored Matrix, with the entries of its inverse C that join the shared variables of each Block.
type Inverse struct {
	*Matrix
	selected kernel.Cholesky
}

// Invert returns the Inverse of a factored Matrix.
func (m *Matrix) Invert() *Inverse {
	inverse := &Inverse{m, m.root.Clone()}
	if m.shared != nil {
		inverse.selected.Invert()
	}
	return inverse
}

// A Marginal is the part of C that joins the variables of one Block. Only one goroutine at a time may use those of a Block.
type Marginal struct {
	*Block
	front *Front
	// among is the Cholesky factor G of the part of C that joins the shared variables.
	among kernel.Cholesky
	room  []float64
}

// Marginal returns that of a Block.
func (c *Inverse) Marginal(block int) *Marginal {
	b := &c.Blocks[block]
	m := &Marginal{Block: b, front: &c.fronts[block], among: kernel.NewCholesky(len(b.rootRows))}
	for k, i := range b.rootRows {
		for l, j := range b.rootRows[:k+1] {
			m.among.Add(k, l, c.selected.At(i, j))
		}
	}
	if b.rootRows != nil {
		const roundoff = 1e-15
		m.among.Threads = c.Threads
		m.among.Factor(roundoff)
	}
	return m
}

// isAlone reports whether the Block has variables and shares none, so that its part of C is the inverse of its own matrix.
func (m *Marginal) isAlone() bool { return m.rootRows == nil && m.Own > 0 }

// Height returns the number of rows that Whiten needs room for.
func (m *Marginal) Height() int { return len(m.Variables) + kernel.Padded(1) }

// Whiten replaces each column g of a matrix by a vector z with z'z = g'Cg, which is linear in g. For the gradient of a function, that
// is its variance. The matrix is stored by row, with a Padded stride. It has a row for each variable, and finite numbers up to the Height.
//
// The own part of z is inverse(L) times that of g, and the rest is G' times what the front's elimination leaves of the shared part.
func (m *Marginal) Whiten(matrix []float64, stride int) {
	m.front.Own.SolveColumns(matrix, stride)
	shared := matrix[m.Own*stride:]
	for k := 0; k < m.among.N && m.Own > 0; k++ {
		minusX := m.zeros(m.Own)
		for i := range m.Own {
			minusX[i] = -m.front.Border(i)[k]
		}
		kernel.Combine(shared[k*stride:][:stride], matrix, minusX)
	}
	for k := range m.among.N {
		row, below := shared[k*stride:][:stride], m.zeros(m.among.N-k-1)
		diagonal := 1 / m.among.At(k, k) // the factor keeps its inverse
		for j := range row {
			row[j] *= diagonal
		}
		for l := k + 1; l < m.among.N; l++ {
			below[l-k-1] = m.among.At(l, k)
		}
		if len(below) > 0 {
			kernel.Combine(row, shared[(k+1)*stride:], below)
		}
	}
}

func (m *Marginal) zeros(n int) []float64 {
	m.room = append(m.room[:0], make([]float64, kernel.Padded(n))...)
	return m.room
}

// Variances writes the diagonal of C, by variable.
func (m *Marginal) Variances(dst []float64) {
	if m.isAlone() {
		own := make([]float64, m.Own)
		m.front.Own.InverseDiagonal(own)
		for i, v := range m.Variables {
			dst[v] = own[i]
		}
		return
	}
	const mostColumns = 192 // at a time, which bounds the memory
	for left := 0; left < len(m.Variables); left += mostColumns {
		variables := m.Variables[left:min(left+mostColumns, len(m.Variables))]
		stride := kernel.Padded(len(variables))
		units := make([]float64, m.Height()*stride)
		for j, v := range variables {
			units[(left+j)*stride+j], dst[v] = 1, 0
		}
		m.Whiten(units, stride)
		for i := range m.Variables {
			for j, z := range units[i*stride:][:len(variables)] {
				dst[variables[j]] += z * z
			}
		}
	}
}

// Entries returns the part of C that joins the Block's Variables, in their order.
func (m *Marginal) Entries() kernel.Cholesky {
	if m.isAlone() {
		entries := m.front.Own.Clone()
		entries.Invert()
		return entries
	}
	n := len(m.Variables)
	entries, stride := kernel.NewCholesky(n), kernel.Padded(n)
	if n == 0 {
		return entries
	}
	units := make([]float64, m.Height()*stride)
	for i := range n {
		units[i*stride+i] = 1
	}
	m.Whiten(units, stride)
	entries.AddGram(nil, units, slices.Repeat([]float64{1}, n), stride)
	return entries
}
