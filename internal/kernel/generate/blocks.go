package main

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// strip is the number of rows and of columns in a tile.
const strip = 8

// An extension is a set of vector instructions.
type extension struct {
	name   string
	lanes  int
	vector func() reg.VecVirtual
	// The sums of a product that stay in registers cover this many rows, and three vectors of columns.
	rows int
}

var (
	avx2   = extension{"AVX2", 4, build.YMM, 4}
	avx512 = extension{"AVX512", 8, build.ZMM, 8}
)

func (e extension) zero() reg.VecVirtual {
	v := e.vector()
	build.VXORPD(v, v, v)
	return v
}

func (e extension) broadcast(from operand.Op) reg.VecVirtual {
	v := e.vector()
	build.VBROADCASTSD(from, v)
	return v
}

func integer(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

// stride loads a distance between float64s, in bytes.
func stride(name string) reg.Register {
	r := integer(name)
	build.SHLQ(operand.U8(3), r)
	return r
}

func clone(from reg.Register) reg.Register {
	r := build.GP64()
	build.MOVQ(from, r)
	return r
}

// times addresses a pointer plus a multiple of a stride.
func times(pointer, stride reg.Register, multiple int) operand.Mem {
	if multiple == 0 {
		return operand.Mem{Base: pointer}
	}
	return operand.Mem{Base: pointer, Index: stride, Scale: uint8(multiple)}
}

// A ladder addresses the rows of a strip with four registers.
type ladder struct{ top, middle, stride, triple reg.Register }

func newLadder(top, stride reg.Register) ladder {
	l := ladder{top, build.GP64(), stride, build.GP64()}
	build.LEAQ(times(top, stride, 4), l.middle)
	build.LEAQ(times(stride, stride, 2), l.triple)
	return l
}

func (l ladder) at(row, column int) operand.Mem {
	half := []reg.Register{l.top, l.middle}[row/4]
	if row%4 == 3 {
		return times(half, l.triple, 1).Offset(8 * column)
	}
	return times(half, l.stride, row%4).Offset(8 * column)
}

func (l ladder) advance(bytes operand.Op) {
	build.ADDQ(bytes, l.top)
	build.ADDQ(bytes, l.middle)
}

// subtractProduct takes three strips at a time, and then the rest.
func (e extension) subtractProduct() {
	function("subtractProduct"+e.name, "func(c []float64, cRow, cNext int, a []float64, aRow, aStep int, b []float64, bNext, depth, strips int)")
	c, b, ahead, strips := base("c"), base("b"), base("a"), integer("strips")
	build.LEAQ(times(ahead, stride("aRow"), strip), ahead)
	for width := 3; width > 0; width-- {
		label := fmt.Sprint("width", width)
		build.Label(label)
		build.CMPQ(strips, operand.U8(width))
		build.JL(operand.LabelRef(label + "_done"))
		var columns []int
		for column := 0; column < width*strip; column += e.lanes {
			columns = append(columns, column)
		}
		vectors := 3
		if len(columns)%vectors != 0 {
			vectors = 2
		}
		for top := 0; top < strip; top += e.rows {
			for part := range slices.Chunk(columns, vectors) {
				e.subtractTile(fmt.Sprint(label, "_", top, "_", part[0]), c, b, ahead, top, part)
			}
		}
		for _, step := range []struct {
			pointer reg.Register
			stride  string
		}{{c, "cNext"}, {b, "bNext"}, {ahead, "aRow"}} {
			bytes := stride(step.stride)
			for range width {
				build.ADDQ(bytes, step.pointer)
			}
		}
		build.SUBQ(operand.U8(width), strips)
		build.JMP(operand.LabelRef(label))
		build.Label(label + "_done")
	}
	finish()
}

// subtractTile keeps the sums for some rows and vectors of columns in registers. Meanwhile it
// fetches c, and three rows of the strip below a, which the next call is likely to need.
func (e extension) subtractTile(label string, c, b, ahead reg.Register, top int, columns []int) {
	forEachTarget := func(visit func(i, j int, target operand.Mem)) {
		row, cRow, cNext := clone(c), stride("cRow"), stride("cNext")
		build.LEAQ(times(row, cRow, top), row)
		for i := range e.rows {
			for j, column := range columns {
				visit(i, j, times(row, cNext, column/strip).Offset(8*(column%strip)))
			}
			build.ADDQ(cRow, row)
		}
	}
	var sums [strip][3]reg.VecVirtual
	forEachTarget(func(i, j int, target operand.Mem) {
		sums[i][j] = e.zero()
		build.PREFETCHT0(target)
	})
	a, aStep, bNext := newLadder(base("a"), stride("aRow")), stride("aStep"), stride("bNext")
	b, ahead = clone(b), clone(ahead)
	repeat(label, integer("depth"), 1, func() {
		var right [3]reg.VecVirtual
		for j, column := range columns {
			right[j] = e.vector()
			build.VMOVUPD(times(b, bNext, column/strip).Offset(8*(column%strip)), right[j])
		}
		for i := range e.rows {
			left := e.broadcast(a.at(top+i, 0))
			for j := range columns {
				build.VFMADD231PD(right[j], left, sums[i][j])
			}
		}
		if e.rows == strip {
			for i := range 3 {
				build.PREFETCHT1(times(ahead, a.stride, i))
			}
			build.ADDQ(aStep, ahead)
		}
		a.advance(aStep)
		advance(b, 8*strip)
	})
	forEachTarget(func(i, j int, target operand.Mem) {
		v := e.vector()
		build.VMOVUPD(target, v)
		build.VSUBPD(sums[i][j], v, v)
		build.VMOVUPD(v, target)
	})
}

func (e extension) substitute() {
	function("substitute"+e.name, "func(x []float64, next, strips int, l []float64, row int, backward bool)")
	x, next, strips, l := base("x"), stride("next"), integer("strips"), newLadder(base("l"), stride("row"))
	solve := func(label string, order []int) {
		repeat(label, strips, 1, func() {
			for column := 0; column < strip; column += e.lanes {
				var rows [strip]reg.VecVirtual
				for n, i := range order {
					rows[i] = e.vector()
					build.VMOVUPD(at(x, i*strip+column), rows[i])
					for _, k := range order[:n] {
						build.VFNMADD231PD(rows[k], e.broadcast(l.at(max(i, k), min(i, k))), rows[i])
					}
					build.VMULPD(e.broadcast(l.at(i, i)), rows[i], rows[i])
					build.VMOVUPD(rows[i], at(x, i*strip+column))
				}
			}
			build.ADDQ(next, x)
		})
		finish()
	}
	backward := build.Load(build.Param("backward"), build.GP8())
	build.TESTB(backward, backward)
	build.JNZ(operand.LabelRef("upper"))
	solve("down", []int{0, 1, 2, 3, 4, 5, 6, 7})
	build.Label("upper")
	solve("up", []int{7, 6, 5, 4, 3, 2, 1, 0})
}

// transposeTiles loads halves of vectors from two rows, so that one shuffle finishes each result.
func transposeTiles() {
	function("transposeTilesAVX2", "func(dst []float64, dstRow, dstNext int, src []float64, srcRow, srcNext, tiles int)")
	dst, src := newLadder(base("dst"), stride("dstRow")), newLadder(base("src"), stride("srcRow"))
	dstNext, srcNext := stride("dstNext"), stride("srcNext")
	repeat("tile", integer("tiles"), 1, func() {
		for column := 0; column < strip; column += 2 {
			for top := 0; top < strip; top += 4 {
				pairs := [2]reg.VecVirtual{build.YMM(), build.YMM()}
				for i, pair := range pairs {
					build.VBROADCASTF128(src.at(top+i, column), pair)
					build.VINSERTF128(operand.U8(1), src.at(top+i+2, column), pair, pair)
				}
				low, high := build.YMM(), build.YMM()
				build.VUNPCKLPD(pairs[1], pairs[0], low)
				build.VUNPCKHPD(pairs[1], pairs[0], high)
				build.VMOVUPD(low, dst.at(column, top))
				build.VMOVUPD(high, dst.at(column+1, top))
			}
		}
		dst.advance(dstNext)
		src.advance(srcNext)
	})
	finish()
}

func scaleRows() {
	function("scaleRowsAVX2", "func(dst []float64, dstRow int, src []float64, srcRow int, w []float64, sign float64)")
	dst, dstRow, src, srcRow, w := base("dst"), stride("dstRow"), base("src"), stride("srcRow"), base("w")
	sign := broadcast(build.Load(build.Param("sign"), build.XMM()))
	repeat("row", length("w"), 1, func() {
		weight, v := broadcast(at(w, 0)), build.YMM()
		build.VMULPD(sign, weight, weight)
		build.PREFETCHT1(times(src, srcRow, strip)) // the tile below
		for half := range 2 {
			build.VMULPD(plane(src, half), weight, v)
			build.VMOVUPD(v, plane(dst, half))
		}
		build.ADDQ(dstRow, dst)
		build.ADDQ(srcRow, src)
		advance(w, 8)
	})
	finish()
}

// peak does nothing but independent multiply-adds, 12 vectors in each round. It measures the processor.
func (e extension) peak() {
	function("peak"+e.name, "func(rounds int)")
	var sums [12]reg.VecVirtual
	for i := range sums {
		sums[i] = e.zero()
	}
	factor := e.broadcast(build.ConstData("third"+e.name, operand.F64(1.0/3)))
	repeat("round", integer("rounds"), 1, func() {
		for _, sum := range sums {
			build.VFMADD231PD(factor, factor, sum)
		}
	})
	finish()
}
