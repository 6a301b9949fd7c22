package main

import (
	"fmt"
	"math"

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

// exp writes x as k ln 2 + r with |r| <= ln(2)/2, and sums the series of exp(r) to r^13.
func exp() {
	const ln2High = 0x1.62e42fee00000p-1
	function("scaleByExpAVX2", "func(dst, x []float64)")
	dst, xs := base("dst"), base("x")
	low, high := constant("expLow", -700), constant("expHigh", 700)
	// Adding 1.5 * 2^52 rounds to a whole number, and leaves it in the low bits.
	round, log2e := constant("round", 0x1.8p52), constant("log2e", math.Log2E)
	ln2 := []reg.VecVirtual{constant("ln2High", ln2High), constant("ln2Low", math.Ln2-ln2High)}
	repeat("vector", length("x"), 4, func() {
		r, bits, k := load(at(xs, 0)), load(round), build.YMM()
		build.VMAXPD(low, r, r)
		build.VMINPD(high, r, r)
		build.VFMADD231PD(r, log2e, bits)
		build.VSUBPD(round, bits, k)
		for _, part := range ln2 {
			build.VFNMADD231PD(k, part, r)
		}
		sum := zero()
		for n := 13; n >= 0; n-- {
			build.VFMADD213PD(constant(fmt.Sprint("series", n), 1/math.Gamma(float64(n+1))), r, sum)
		}
		build.VPSLLQ(operand.U8(52), bits, bits)
		build.VPADDQ(bits, sum, sum)
		build.VMULPD(at(dst, 0), sum, sum)
		build.VMOVUPD(sum, at(dst, 0))
		advance(xs, vectorBytes)
		advance(dst, vectorBytes)
	})
	finish()
}
