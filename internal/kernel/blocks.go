package kernel

import (
	"context"

	"github.com/wilks-hep/wilks/internal/huge"
	"github.com/wilks-hep/wilks/internal/parallel"
)

// The large products and solves are made of operations on tiles, which are squares of strip rows and columns.
const (
	tile = strip * strip
	// A product sums this many terms at a time, so that a strip of its left factor stays in the first cache.
	slab = 256
	// A panel has at most this many columns, so that a slab of it stays in the second cache.
	panelWidth = 12 * strip
	// A job of fewer multiply-adds than this is not worth a second thread.
	leastShared = 1e7
)

// A view is a matrix whose entry (i, k) is values[i*row+k*step].
type view struct {
	values    []float64
	row, step int
}

// tiles is a row of tiles. In each, a row's entries are adjacent.
type tiles struct {
	values    []float64
	row, next int // the distances between rows, and between tiles
}

// A panel is a matrix stored by strips of columns, so that a product reads it in order. It holds its rows from top on.
type panel struct {
	values            []float64
	top, next, strips int
}

// newPanel lays a panel over some room, which it enlarges if need be.
func newPanel(room *[]float64, top, bottom, columns int) panel {
	size := (bottom - top) * columns
	if cap(*room) < size {
		*room = huge.Make[float64](max(size, 2*cap(*room)))
	}
	return panel{(*room)[:size], top, (bottom - top) * strip, columns / strip}
}

// at returns the tiles that start at a row, in a strip and those after it.
func (p *panel) at(row, s int) tiles {
	return tiles{p.values[s*p.next+(row-p.top)*strip:], strip, p.next}
}

// down returns the tiles of one strip, from a row on.
func (p *panel) down(row, s int) tiles {
	return tiles{p.at(row, s).values, strip, tile}
}

// transposed returns one strip, from a row on, as a left factor.
func (p *panel) transposed(row, s int) view {
	return view{p.at(row, s).values, 1, strip}
}

// part returns the strips from one up to another.
func (p *panel) part(from, to int) panel {
	return panel{p.values[from*p.next : to*p.next], p.top, p.next, to - from}
}

// check panics unless so many tiles lie within the slice, since the assembly has no checks.
func (t tiles) check(count int) {
	_ = t.values[(count-1)*t.next+(strip-1)*t.row+strip-1]
}

// subtractProduct takes AB from some tiles. A has strip rows and depth columns, and B is part of a panel.
func subtractProduct(c tiles, a view, b tiles, depth, strips int) {
	if depth <= 0 || strips <= 0 {
		return
	}
	c.check(strips)
	_, _ = a.values[(strip-1)*a.row+(depth-1)*a.step], b.values[(strips-1)*b.next+depth*strip-1]
	switch {
	case useAVX512:
		subtractProductAVX512(c.values, c.row, c.next, a.values, a.row, a.step, b.values, b.next, depth, strips)
	case useAVX2:
		subtractProductAVX2(c.values, c.row, c.next, a.values, a.row, a.step, b.values, b.next, depth, strips)
	default:
		subtractProductGo(c.values, c.row, c.next, a.values, a.row, a.step, b.values, b.next, depth, strips)
	}
}

func subtractProductGo(c []float64, cRow, cNext int, a []float64, aRow, aStep int, b []float64, bNext, depth, strips int) {
	for s := range strips {
		right := b[s*bNext:][:depth*strip]
		for i := range strip {
			var s0, s1, s2, s3, s4, s5, s6, s7 float64
			for k, rest := i*aRow, right; len(rest) >= strip; k, rest = k+aStep, rest[strip:] {
				f := a[k]
				s0, s1, s2, s3 = s0+f*rest[0], s1+f*rest[1], s2+f*rest[2], s3+f*rest[3]
				s4, s5, s6, s7 = s4+f*rest[4], s5+f*rest[5], s6+f*rest[6], s7+f*rest[7]
			}
			for j, sum := range [...]float64{s0, s1, s2, s3, s4, s5, s6, s7} {
				c[s*cNext+i*cRow+j] -= sum
			}
		}
	}
}

// substitute multiplies tiles of a panel by inverse(L), or backward by inverse(L'), for a tile L on a factor's diagonal.
func substitute(x tiles, strips int, l tiles, backward bool) {
	x.check(strips)
	l.check(1)
	switch {
	case useAVX512:
		substituteAVX512(x.values, x.next, strips, l.values, l.row, backward)
	case useAVX2:
		substituteAVX2(x.values, x.next, strips, l.values, l.row, backward)
	default:
		substituteGo(x.values, x.next, strips, l.values, l.row, backward)
	}
}

func substituteGo(x []float64, next, strips int, l []float64, row int, backward bool) {
	mirror := 0 // i^mirror counts down
	if backward {
		mirror = strip - 1
	}
	for s := range strips {
		for n := range strip {
			i := n ^ mirror
			target := (*[strip]float64)(x[s*next+i*strip:])
			for m := range n {
				k := m ^ mirror
				factor, known := l[max(i, k)*row+min(i, k)], (*[strip]float64)(x[s*next+k*strip:])
				for j := range target {
					target[j] -= factor * known[j]
				}
			}
			for j := range target {
				target[j] *= l[i*row+i]
			}
		}
	}
}

// transposeTiles copies the transpose of each tile. The two must not overlap.
func transposeTiles(dst, src tiles, count int) {
	dst.check(count)
	src.check(count)
	if useAVX2 {
		transposeTilesAVX2(dst.values, dst.row, dst.next, src.values, src.row, src.next, count)
	} else {
		transposeTilesGo(dst.values, dst.row, dst.next, src.values, src.row, src.next, count)
	}
}

func transposeTilesGo(dst []float64, dstRow, dstNext int, src []float64, srcRow, srcNext, count int) {
	for t := range count {
		for i := range strip {
			for j, value := range src[t*srcNext+i*srcRow:][:strip] {
				dst[t*dstNext+j*dstRow+i] = value
			}
		}
	}
}

// scaleRows copies len(w) rows of one strip of columns, each times its weight and the sign.
func scaleRows(dst, src tiles, w []float64, sign float64) {
	_, _ = dst.values[(len(w)-1)*dst.row+strip-1], src.values[(len(w)-1)*src.row+strip-1]
	if useAVX2 {
		scaleRowsAVX2(dst.values, dst.row, src.values, src.row, w, sign)
	} else {
		scaleRowsGo(dst.values, dst.row, src.values, src.row, w, sign)
	}
}

func scaleRowsGo(dst []float64, dstRow int, src []float64, srcRow int, w []float64, sign float64) {
	for k, weight := range w {
		out := (*[strip]float64)(dst[k*dstRow:])
		for j, value := range (*[strip]float64)(src[k*srcRow:]) {
			out[j] = sign * weight * value
		}
	}
}

var ones = [strip]float64{1, 1, 1, 1, 1, 1, 1, 1}

func copyTile(dst, src tiles) {
	scaleRows(dst, src, ones[:], 1)
}

// A workspace is one thread's room for panels.
type workspace struct{ panel, spare, sums []float64 }

// workers returns the number of threads for a job of so many multiply-adds, and makes a workspace for each.
func (c *Cholesky) workers(cost float64) int {
	count := max(min(c.Threads, int(cost/leastShared*2)), 1)
	for len(c.work) < count {
		c.work = append(c.work, workspace{})
	}
	return count
}

// share starts the tasks in order, each with a workspace of its own, and waits for them.
func (c *Cholesky) share(workers, tasks int, task func(work *workspace, index int)) {
	if workers == 1 {
		for index := range tasks {
			task(&c.work[0], index)
		}
		return
	}
	_ = parallel.For(context.Background(), workers, tasks, func(worker, index int) error {
		task(&c.work[worker], index)
		return nil
	})
}

// pieces returns the number of pieces of a size that cover n.
func pieces(n, size int) int {
	return (n + size - 1) / size
}
