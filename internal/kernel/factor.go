package kernel

import (
	"math"
	"slices"
)

// Factor returns the first row whose pivot is not above floor times its diagonal entry, or -1.
// It goes on with that pivot replaced by a positive one, so the factor can always be used.
//
// It works down the matrix in blocks of rows. A block's rows, transposed into a panel, are the right-hand sides of a
// forward substitution with the rows above. Threads take blocks in turn, and each waits only when it reaches another's.
func (c *Cholesky) Factor(floor float64) (deficient int) {
	cost := c.findLeading()
	if c.N <= strip {
		return c.factorTile(0, floor, c.diagonalTile(0))
	}
	workers, blocks, block := c.workers(cost), pieces(c.N, panelWidth), 0
	deficient = -1
	// A block of short rows has nothing to do until the one above is done.
	for ; block < blocks && (workers == 1 || c.start(block*panelWidth, panelWidth) >= (block-1)*panelWidth); block++ {
		deficient = firstRow(deficient, c.factorBlock(&c.work[0], block*panelWidth, floor, nil))
	}
	if block < blocks {
		deficient = firstRow(deficient, c.factorInParallel(workers, block, floor))
	}
	return deficient
}

// firstRow returns the first of two rows that is not -1.
func firstRow(a, b int) int {
	if a >= 0 {
		return a
	}
	return b
}

// factorInParallel factors the blocks from one on.
func (c *Cholesky) factorInParallel(workers, first int, floor float64) (deficient int) {
	done := make([]chan struct{}, pieces(c.N, panelWidth))
	for block := first; block < len(done); block++ {
		done[block] = make(chan struct{})
	}
	rows := make([]int, len(done)-first)
	c.share(workers, len(rows), func(work *workspace, task int) {
		rows[task] = c.factorBlock(work, (first+task)*panelWidth, floor, done)
		close(done[first+task])
	})
	deficient = -1
	for _, row := range rows {
		deficient = firstRow(deficient, row)
	}
	return deficient
}

// findLeading skips the zeros that each row starts with, which L keeps. It sets what the strips store beyond the
// envelope to the identity matrix, and returns the most multiply-adds that the factor can take.
func (c *Cholesky) findLeading() (cost float64) {
	for i, first := range c.first {
		if first > 0 {
			clear(c.span(i, c.left(i&^(strip-1)), first))
		}
		for first < i && c.Values[c.origin[i]+first] == 0 {
			first++
		}
		c.leading[i] = first
		cost += float64(i-first) * float64(i-first) / 2
	}
	for i := c.N; i < len(c.origin); i++ {
		clear(c.span(i, c.left(i&^(strip-1)), i))
		c.Values[c.origin[i]+i] = 1
	}
	return cost
}

// start returns the first strip of columns in which some rows of L are not all zero.
func (c *Cholesky) start(top, rows int) int {
	return slices.Min(c.leading[top:min(top+rows, c.N)]) &^ (strip - 1)
}

func (c *Cholesky) factorBlock(work *workspace, top int, floor float64, done []chan struct{}) (deficient int) {
	bottom := min(top+panelWidth, len(c.origin))
	x := newPanel(&work.panel, c.start(top, panelWidth), bottom, bottom-top)
	var starts [panelWidth / strip]int
	for s := range x.strips {
		row := top + s*strip
		starts[s] = c.start(row, strip)
		clear(x.at(x.top, s).values[:(starts[s]-x.top)*strip])
		transposeTiles(x.down(starts[s], s), c.tiles(row, starts[s]), (row-starts[s])/strip+1)
	}
	// eliminate takes some columns of L out of a strip of the block's square on the diagonal.
	eliminate := func(s, from, to int) {
		if from = max(from, starts[s]); from < to {
			subtractProduct(x.at(top+s*strip, s), x.transposed(from, s), x.at(from, s), to-from, x.strips-s)
		}
	}
	for from := x.top; from < top; {
		block := from / panelWidth
		if done != nil && done[block] != nil {
			<-done[block]
		}
		to := (block + 1) * panelWidth
		c.forward(&x, from, to)
		for s := range x.strips {
			eliminate(s, from, to)
		}
		from = to
	}
	deficient = -1
	for s := range x.strips {
		row := top + s*strip
		eliminate(s, top, row)
		diagonal := c.diagonalTile(row)
		transposeTiles(c.tiles(row, starts[s]), x.down(starts[s], s), (row-starts[s])/strip+1)
		deficient = firstRow(deficient, c.factorTile(row, floor, diagonal))
		if s+1 < x.strips {
			substitute(x.at(row, s+1), x.strips-s-1, c.tiles(row, row), false)
		}
	}
	return deficient
}

// forward takes inverse(L) X through at most panelWidth rows of a panel. Those above are done, and X is zero above the panel.
func (c *Cholesky) forward(x *panel, from, to int) {
	var starts [panelWidth / strip]int
	for row := from; row < to; row += strip {
		starts[(row-from)/strip] = max(c.start(row, strip), x.top)
	}
	for k := max(c.start(from, to-from), x.top); ; k += slab {
		last := k+slab >= from
		for row := from; row < to; row += strip {
			first, end := max(k, starts[(row-from)/strip]), k+slab
			if last {
				end = row
			}
			if first < end {
				l := c.tiles(row, first)
				subtractProduct(x.at(row, 0), view{l.values, l.row, 1}, x.at(first, 0), end-first, x.strips)
			}
			if last {
				substitute(x.at(row, 0), x.strips, c.tiles(row, row), false)
			}
		}
		if last {
			return
		}
	}
}

// diagonalTile returns the diagonal entries of a strip.
func (c *Cholesky) diagonalTile(top int) (diagonal [strip]float64) {
	for i := top; i < min(top+strip, c.N); i++ {
		diagonal[i-top] = c.Values[c.origin[i]+i]
	}
	return diagonal
}

// factorTile factors a tile on the diagonal, from which the columns before it are eliminated. The diagonal is the matrix's own.
func (c *Cholesky) factorTile(top int, floor float64, diagonal [strip]float64) (deficient int) {
	const leastPivot = 1e-300
	deficient = -1
	var room [strip]*[strip]float64
	rows := room[:min(strip, c.N-top)]
	for i := range rows {
		rows[i] = (*[strip]float64)(c.Values[c.origin[top+i]+top:])
	}
	for j, row := range rows {
		pivot, least := row[j], floor*math.Abs(diagonal[j])
		if !(pivot > least) {
			deficient = firstRow(deficient, top+j)
			pivot = max(-pivot, least, leastPivot)
		}
		inverse := 1 / math.Sqrt(pivot)
		row[j] = inverse
		var column [strip]float64
		for i := j + 1; i < len(rows); i++ {
			below := rows[i]
			l := below[j] * inverse
			below[j], column[i] = l, l
			for k := j + 1; k <= i; k++ {
				below[k] -= l * column[k]
			}
		}
	}
	return deficient
}
