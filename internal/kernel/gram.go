package kernel

// AddGram adds A' diag(w) A to the matrix. A is stored by row, with len(w) rows of a Padded length, the stride.
// Its column k belongs to row index[k] of the matrix. The index rises; nil stands for all N rows.
// What falls outside the envelope is left out. The weights may be negative.
func (c *Cholesky) AddGram(index []int, a, w []float64, stride int) {
	c.addGram(index, view{a, 1, stride}, w)
}

// AddRowGram is AddGram for the transpose: it adds A diag(w) A'. Row k of A starts at a[k*stride], has len(w)
// entries, and belongs to row index[k] of the matrix. The stride need not be Padded.
func (c *Cholesky) AddRowGram(index []int, a, w []float64, stride int) {
	c.addGram(index, view{a, stride, 1}, w)
}

// A gram is the product A diag(w) A', on its way into a matrix.
type gram struct {
	*Cholesky
	index []int // nil for all rows
	a     view
	w     []float64
	size  int // the Padded number of rows of A
}

func (c *Cholesky) addGram(index []int, a view, w []float64) {
	g := gram{c, nil, a, w, Padded(c.N)}
	entries := len(c.Values)
	if index != nil && len(index) < c.N {
		g.index, g.size = index, Padded(len(index))
		entries = g.size * g.size / 2
	}
	// Wide panels read A less often, and narrow ones balance the threads. An entry's sum is the same for any width.
	const widest, tasksPerWorker = 30 * strip, 4
	workers := c.workers(float64(entries) * float64(len(w)))
	if workers == 1 {
		for left := 0; left < g.size; left += widest {
			g.addColumns(&c.work[0], left, min(left+widest, g.size))
		}
		return
	}
	shared, width := g, min(pieces(g.size, 3*strip*tasksPerWorker*workers)*3*strip, widest)
	c.share(workers, pieces(g.size, width), func(work *workspace, task int) {
		shared.addColumns(work, task*width, min((task+1)*width, shared.size))
	})
}

// addColumns adds the product's columns from left up to right.
func (g *gram) addColumns(work *workspace, left, right int) {
	var sums panel
	if g.index != nil {
		sums = newPanel(&work.sums, left, g.size, right-left)
		clear(sums.values)
	}
	for k := 0; k < len(g.w); k += slab {
		w := g.w[k:min(k+slab, len(g.w))]
		b := newPanel(&work.panel, 0, Padded(len(w)), right-left)
		for s := range b.strips {
			a := g.strip(work, left+s*strip, k, len(w))
			from := tiles{a.values, a.step, 0}
			if a.step == 1 {
				from = b.down(0, s)
				transposeTiles(from, tiles{a.values, a.row, strip}, pieces(len(w), strip))
			}
			scaleRows(b.down(0, s), from, w, -1)
		}
		for top := left; top < g.size; top += strip {
			first, end := left, min(top+strip, right)
			var target tiles
			if g.index != nil {
				target = sums.at(top, 0)
			} else if first = max(first, g.left(top)); first < end {
				target = g.tiles(top, first)
			} else {
				continue
			}
			subtractProduct(target, g.strip(work, top, k, len(w)), b.at(0, (first-left)/strip), len(w), (end-first)/strip)
		}
	}
	if g.index != nil {
		g.scatter(&sums, left, right)
	}
}

// strip returns some columns of a strip of A. Where whole tiles would pass the end of A, it returns a copy that is long enough.
func (g *gram) strip(work *workspace, top, column, depth int) view {
	a := g.a
	a.values = a.values[top*a.row+column*a.step:]
	if a.step != 1 || len(a.values) >= (strip-1)*a.row+Padded(depth) {
		return a
	}
	width := Padded(depth)
	padded := newPanel(&work.spare, 0, width, strip).values
	clear(padded)
	for i := 0; i < strip && i*a.row < len(a.values); i++ {
		copy(padded[i*width:][:depth], a.values[i*a.row:])
	}
	return view{padded, width, 1}
}

// scatter adds a panel of sums to the rows and columns that the index names.
func (g *gram) scatter(sums *panel, left, right int) {
	for k := left; k < len(g.index); k++ {
		row, first := g.Row(g.index[k]), g.first[g.index[k]]
		for l := left; l < min(k+1, right); l += strip {
			from := sums.at(k, (l-left)/strip).values
			for n, j := range g.index[l:min(l+strip, k+1)] {
				if j >= first {
					row[j-first] += from[n]
				}
			}
		}
	}
}
