package frontal

import (
	"slices"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// A Front holds the rows [A B] of some variables that meet others, the shared ones, only in B. Elimination turns it into
// [L X], where A = LL' and X = inverse(L) B, and takes X'X from the matrix of the shared variables.
type Front struct {
	// Own is A, or L.
	Own    kernel.Cholesky
	border []float64 // B or X, by row, with Padded numbers of rows and columns
	width  int
}

// NewFront returns the Front of a matrix A, with a B of zeros.
func NewFront(own kernel.Cholesky, shared int) Front {
	width := kernel.Padded(shared)
	return Front{own, make([]float64, kernel.Padded(own.N)*width), width}
}

// Border returns a row of B or X, which is Padded.
func (f *Front) Border(row int) []float64 { return f.border[row*f.width:][:f.width] }

// Hold makes a variable's row and column those of the identity matrix.
func (f *Front) Hold(row int) {
	clear(f.Border(row))
	hold(&f.Own, row)
}

func hold(c *kernel.Cholesky, row int) {
	clear(c.Row(row))
	c.Add(row, row, 1)
	for below := row + 1; below < c.N; below++ {
		if column := row - c.First(below); column >= 0 {
			c.Row(below)[column] = 0
		}
	}
}

// HoldShared clears a column of B.
func (f *Front) HoldShared(column int) {
	for row := range f.Own.N {
		f.border[row*f.width+column] = 0
	}
}

// minusOnes are the weights with which X'X is taken away, a slice of its rows at a time.
var minusOnes = slices.Repeat([]float64{-1}, 1024)

// Eliminate factors A, and takes X'X from some rows of another matrix, where nil stands for all. It returns what kernel's Factor does.
func (f *Front) Eliminate(floor float64, into *kernel.Cholesky, rows []int) (deficient int) {
	if f.Own.N == 0 {
		return -1
	}
	deficient = f.Own.Factor(floor)
	if f.width > 0 {
		f.Own.SolveColumns(f.border, f.width)
		for top := 0; top < f.Own.N; top += len(minusOnes) {
			into.AddGram(rows, f.border[top*f.width:], minusOnes[:min(len(minusOnes), f.Own.N-top)], f.width)
		}
	}
	return deficient
}

// Forward replaces the own part of a right-hand side by z = inverse(L) own, and adds X'z to taken. The shared part
// must lose that before its own system is solved. Both vectors are Padded with zeros.
func (f *Front) Forward(own, taken []float64) {
	f.Own.SolveLower(own[:f.Own.N])
	if len(f.border) > 0 {
		kernel.Combine(taken, f.border, own)
	}
}

// Back turns z into the own part of the solution, given minus the shared part.
func (f *Front) Back(own, minusShared []float64) {
	if len(f.border) > 0 {
		kernel.Multiply(own, f.border, minusShared)
	}
	f.Own.SolveUpper(own[:f.Own.N])
}
