package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func combine() {
	function("combineAVX2", "func(dst, a, x []float64)")
	a, x, width := base("a"), base("x"), length("dst")
	repeat("rows", length("x"), 4, func() {
		var weights [4]reg.VecVirtual
		var rows [4]reg.Register
		for r := range rows {
			weights[r], rows[r] = broadcast(at(x, r)), build.GP64()
			build.MOVQ(a, rows[r])
			build.LEAQ(indexed(a, width), a)
		}
		dst, column, sum := base("dst"), build.GP64(), build.YMM()
		build.XORQ(column, column)
		repeat("columns", length("dst"), 4, func() {
			build.VMULPD(indexed(rows[0], column), weights[0], sum)
			for r := 1; r < len(rows); r++ {
				build.VFMADD231PD(indexed(rows[r], column), weights[r], sum)
			}
			build.VADDPD(indexed(dst, column), sum, sum)
			build.VMOVUPD(sum, indexed(dst, column))
			build.ADDQ(operand.U8(4), column)
		})
		advance(x, vectorBytes)
	})
	finish()
}

// multiply takes a strip of rows at a time, and adds up the lanes of four sums together.
func multiply() {
	function("multiplyAVX2", "func(dst, a, x []float64)")
	dst, a, width := base("dst"), base("a"), length("x")
	build.SHLQ(operand.U8(3), width)
	repeat("rows", length("dst"), strip, func() {
		var sums [strip]reg.VecVirtual
		for i := range sums {
			sums[i] = zero()
		}
		rows, x := newLadder(clone(a), width), base("x")
		repeat("columns", length("x"), 4, func() {
			v := load(at(x, 0))
			for i, sum := range sums {
				build.VFMADD231PD(rows.at(i, 0), v, sum)
			}
			rows.advance(operand.U8(vectorBytes))
			advance(x, vectorBytes)
		})
		for top := 0; top < strip; top += 4 {
			s := sums[top:]
			build.VHADDPD(s[1], s[0], s[0])
			build.VHADDPD(s[3], s[2], s[2])
			build.VPERM2F128(operand.U8(0x20), s[2], s[0], s[1])
			build.VPERM2F128(operand.U8(0x31), s[2], s[0], s[3])
			build.VADDPD(s[1], s[3], s[3])
			build.VADDPD(at(dst, top), s[3], s[3])
			build.VMOVUPD(s[3], at(dst, top))
		}
		build.LEAQ(times(a, width, strip), a)
		advance(dst, 8*strip)
	})
	finish()
}

func exp() {
	function("scaleByExpAVX2", "func(dst, x []float64)")
	low, high := constant("expLow", -700), constant("expHigh", 700)
	avx2.eachVector([]string{"dst", "x"}, func(v []reg.VecVirtual) reg.VecVirtual {
		within := avx2.of(avx2.of(v[1], build.VMAXPD, low), build.VMINPD, high)
		return avx2.of(v[0], build.VMULPD, avx2.exponential(within))
	})
}
