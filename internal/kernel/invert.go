package kernel

import "slices"

// Invert replaces the factor by the entries of the matrix's inverse Z that lie within the envelope, which At and Row then give.
//
// It uses Takahashi's recurrence, L'Z = inverse(L), on blocks of columns from the last to the first. For a block J and
// the rows S below it that reach it, whose Z[S,S] is known, two backward substitutions give the block's share of Z:
//
//	L[J,J]' Z[J,S] = -L[S,J]' Z[S,S]
//	L[J,J]' Z[J,J] = inverse(L[J,J]) - L[S,J]' Z[S,J]
func (c *Cholesky) Invert() {
	v := inversion{Cholesky: c}
	for right := len(c.origin); right > 0; right = v.first {
		v.rows = slices.DeleteFunc(v.rows, func(top int) bool { return c.left(top) >= right })
		// A wide block reads Z[S,S] less often, but is dense within.
		const narrowest, widest, rowsPerColumn = 3 * strip, 2 * panelWidth, 8
		below := len(v.rows) * strip
		v.width = min(max(below/rowsPerColumn/narrowest, 1)*narrowest, widest, right)
		v.first = right - v.width
		v.rows = slices.Insert(v.rows, 0, make([]int, v.width/strip)...)
		for s := range v.width / strip {
			v.rows[s] = v.first + s*strip
		}
		v.invertBlock(c.workers(float64(below) * float64(below*v.width)))
	}
}

// An inversion is at one block of columns.
type inversion struct {
	*Cholesky
	first, width int
	rows         []int // the strips of J and then of S, by their first rows
	l, z         panel // L and Z in those rows, as if they were adjacent, and the columns of J
	lRoom, zRoom []float64
}

func (v *inversion) invertBlock(workers int) {
	bottom := v.first + len(v.rows)*strip
	v.l, v.z = newPanel(&v.lRoom, v.first, bottom, v.width), newPanel(&v.zRoom, v.first, bottom, v.width)
	v.forTiles(workers, func(top, row, s int, stored bool) {
		if stored {
			copyTile(v.l.at(row, s), v.tiles(top, v.first+s*strip))
		} else {
			clear(v.l.at(row, s).values[:tile])
		}
	})
	const strips = panelWidth / strip
	below := v.rows[v.l.strips:]
	v.share(workers, pieces(len(below), strips), func(work *workspace, task int) {
		v.solveBelow(work, v.l.strips+task*strips, min(strips, len(below)-task*strips))
	})
	v.share(workers, pieces(v.z.strips, strips/2), func(_ *workspace, task int) {
		v.solveWithin(task*strips/2, min((task+1)*strips/2, v.z.strips))
	})
	v.forTiles(workers, func(top, row, s int, stored bool) {
		if stored {
			copyTile(v.tiles(top, v.first+s*strip), v.z.at(row, s))
		}
	})
}

// forTiles visits the tiles of the block, by their first row in the matrix and in the panels, and their strip.
func (v *inversion) forTiles(workers int, visit func(top, row, s int, stored bool)) {
	const run = 16 // strips in a task
	v.share(workers, pieces(len(v.rows), run), func(_ *workspace, task int) {
		for n := task * run; n < min((task+1)*run, len(v.rows)); n++ {
			top, left := v.rows[n], v.left(v.rows[n])
			for s := range v.l.strips {
				column := v.first + s*strip
				visit(top, v.first+n*strip, s, left <= column && column <= top)
			}
		}
	})
}

// solveBelow finds Z[J,T] for some strips T of S, from the n-th of the rows on.
func (v *inversion) solveBelow(work *workspace, n, strips int) {
	x := newPanel(&work.sums, v.first, v.first+v.width, strips*strip)
	clear(x.values)
	row := v.first + v.width
	for known := range slices.Chunk(v.rows[v.l.strips:], slab/strip) {
		z := newPanel(&work.panel, row, row+len(known)*strip, strips*strip)
		for s, column := range v.rows[n:][:strips] {
			for k, top := range known {
				if top < column {
					transposeTiles(z.at(row+k*strip, s), v.tiles(column, top), 1)
				}
			}
		}
		for k, top := range known {
			for s, column := range v.rows[n:][:strips] {
				if top >= column {
					copyTile(z.at(row+k*strip, s), v.tiles(top, column))
				}
			}
		}
		v.eliminate(&x, &z, row, len(known)*strip)
		row += len(known) * strip
	}
	v.backward(&x)
	for s := range strips {
		transposeTiles(v.z.at(v.first+(n+s)*strip, 0), x.down(v.first, s), v.l.strips)
	}
}

// solveWithin finds some strips of Z[J,J].
func (v *inversion) solveWithin(from, to int) {
	x, end := v.z.part(from, to), v.first+v.width
	v.invertColumns(&x, v.first+from*strip, end)
	for row, bottom := end, v.first+len(v.rows)*strip; row < bottom; row += slab {
		v.eliminate(&x, &x, row, min(slab, bottom-row))
	}
	v.backward(&x)
}

// eliminate takes L[K,J]' Z[K,T] from a panel's rows J, for some rows K of S.
func (v *inversion) eliminate(x, z *panel, row, depth int) {
	for s := range v.l.strips {
		subtractProduct(x.at(v.first+s*strip, 0), v.l.transposed(row, s), z.at(row, 0), depth, x.strips)
	}
}

// backward multiplies a panel's rows J by inverse(L[J,J]').
func (v *inversion) backward(x *panel) {
	for s := v.l.strips - 1; s >= 0; s-- {
		row := v.first + s*strip
		if depth := v.width - (s+1)*strip; depth > 0 {
			subtractProduct(x.at(row, 0), v.l.transposed(row+strip, s), x.at(row+strip, 0), depth, x.strips)
		}
		substitute(x.at(row, 0), x.strips, v.l.at(row, s), true)
	}
}

// invertColumns fills a panel, down to a row, with the columns of inverse(L) from one on.
func (c *Cholesky) invertColumns(x *panel, column, bottom int) {
	for s := range x.strips {
		clear(x.at(x.top, s).values[:(bottom-x.top)*strip])
		for j := range strip {
			x.at(column+s*strip+j, s).values[j] = 1
		}
	}
	for row := column; row < bottom; row += panelWidth {
		c.forward(x, row, min(row+panelWidth, bottom))
	}
}

// InverseDiagonal writes the diagonal of the matrix's inverse, and leaves the factor as it is. In a matrix that is
// nearly dense, it sums the squares in each column of inverse(L), which takes half the time of Invert.
func (c *Cholesky) InverseDiagonal(dst []float64) {
	n := len(c.origin)
	if float64(len(c.Values)) < 0.4*float64(n)*float64(n) { // a full triangle has 0.5
		inverse := c.Clone()
		inverse.Invert()
		for i := range c.N {
			dst[i] = inverse.At(i, i)
		}
		return
	}
	c.share(c.workers(float64(len(c.Values))*float64(n)/3), pieces(n, panelWidth), func(work *workspace, task int) {
		left := task * panelWidth
		x := newPanel(&work.panel, left, n, min(panelWidth, n-left))
		c.invertColumns(&x, left, n)
		for s := range x.strips {
			var sums [strip]float64
			for row := range slices.Chunk(x.part(s, s+1).values, strip) {
				for j, value := range (*[strip]float64)(row) {
					sums[j] += value * value
				}
			}
			copy(dst[left+s*strip:c.N], sums[:])
		}
	})
}
