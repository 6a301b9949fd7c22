package formula

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// A machine runs a program.
type machine struct {
	*program
	cells   []cell // of the scalar steps
	row     [][]float64
	scratch []float64
}

func (p *program) newMachine() machine {
	m := machine{program: p, cells: make([]cell, len(p.steps)), row: make([][]float64, p.rows)}
	m.compute(slices.DeleteFunc(slices.Clone(p.scalars), func(i int) bool { return p.depends[i] != 0 }), nil)
	return m
}

// compute sets some scalar steps.
func (m *machine) compute(places []int, arguments []float64) {
	cells := m.cells
	for _, i := range places {
		switch s, c := &m.steps[i], &cells[i]; s.kind {
		case constant:
			c.value = s.constant
		case variable:
			c.value = arguments[s.operands[0]-m.columns]
		case call:
			c.value, c.partials[0], c.partials[1] = s.function(cells[s.operands[0]].value, cells[s.operands[1]].value)
		case choice:
			c.value = cells[s.chosen(cells)].value
		case partial:
			c.value = tamed(cells[s.operands[0]].partials[s.which])
		}
	}
}

// A Block is a set of places, with what has been computed from them alone.
type Block struct {
	columns [][]float64
	length  int
	kept    []float64
}

// bind gives a block its columns, and keeps no copy of their values.
func (m *machine) bind(b *Block, length int, columns [][]float64) {
	b.columns, b.length = append(b.columns[:0], columns...), length
	b.kept = slices.Grow(b.kept[:0], m.kept*kernel.Padded(length))
	m.attach(b)
	m.execute(m.fixed)
}

// attach points the rows at a block.
func (m *machine) attach(b *Block) {
	n, stride := b.length, kernel.Padded(b.length)
	m.scratch = slices.Grow(m.scratch[:0], (m.rows-m.columns-m.kept)*stride)
	for k, column := range b.columns {
		m.row[k] = column[:n]
	}
	for k := range m.kept {
		m.row[m.columns+k] = b.kept[k*stride : k*stride+n]
	}
	for k := range m.row[m.columns+m.kept:] {
		m.row[m.columns+m.kept+k] = m.scratch[k*stride : k*stride+n]
	}
}

func (m *machine) execute(instructions []instruction) {
	row := m.row
	for i := range instructions {
		in := &instructions[i]
		switch dst := row[in.out[0]]; in.code {
		case fill:
			kernel.Fill(dst, m.cells[in.offset].value)
		case affine:
			kernel.Affine(dst, row[in.in[0]], m.cells[in.scale].value, m.cells[in.offset].value)
		case scaleAdd:
			kernel.ScaleAdd(dst, row[in.in[0]], row[in.in[1]], m.cells[in.scale].value)
		case selection:
			kernel.Select(dst, row[in.in[0]], row[in.in[1]], row[in.in[2]])
		case vectorised:
			in.vector(dst, row[in.in[0]], row[in.in[1]])
		case oneByOne:
			m.oneByOne(in)
		}
	}
}

func (m *machine) oneByOne(in *instruction) {
	dst, a, b := m.row[in.out[0]], m.row[in.in[0]], m.row[in.in[1]]
	for i := range dst {
		value, dx, dy := in.function(a[i], b[i])
		dst[i] = value
		if in.out[1] >= 0 {
			m.row[in.out[1]][i] = tamed(dx)
		}
		if in.out[2] >= 0 {
			m.row[in.out[2]][i] = tamed(dy)
		}
	}
}

// steepest stands for the infinite slope at the edge of a domain, as that of sqrt(x) at 0, so that a fit can leave it.
const steepest = 1e6

func tamed(slope float64) float64 {
	if math.Abs(slope) > math.MaxFloat64 {
		return math.Copysign(steepest, slope)
	}
	return slope
}

// Columns evaluates a formula for many rows at a time, without derivatives. One goroutine at a time may use it.
type Columns struct {
	machine
	block    Block
	result   int
	constant []float64
}

// Columns returns an evaluator that takes the given number of columns: one for each name passed to Compile.
func (f *Formula) Columns(columns int) *Columns {
	p, results := newProgram(f.steps, columns, len(f.steps)-1)
	return &Columns{machine: p.newMachine(), result: results[0]}
}

// Eval returns the formula's value in each of the rows. The result is valid until the next call, or until the columns change.
func (c *Columns) Eval(columns [][]float64, rows int) []float64 {
	if !c.isRow(c.result) {
		c.constant = slices.Grow(c.constant[:0], rows)[:rows]
		kernel.Fill(c.constant, c.cells[c.result].value)
		return c.constant
	}
	c.bind(&c.block, rows, columns)
	return c.row[c.slots[c.result]]
}
