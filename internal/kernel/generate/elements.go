package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func elements() {
	for _, e := range []extension{avx2, avx512} {
		e.exp()
		e.log()
		e.product()
		e.comparison("less", less)
		e.comparison("atMost", atMost)
		e.ceiling()
		e.selection()
		e.scaleAdd()
	}
	function("fillAVX2", "func(dst []float64, value float64)")
	value := avx2.scalar("value")
	avx2.eachVector(nil, func([]reg.VecVirtual) reg.VecVirtual { return value })
}

// The predicates of VCMPPD. Only unequal holds for a NaN.
const equal, unequal, less, atMost operand.U8 = 0x00, 0x04, 0x11, 0x12

// pool holds each constant once, by its bits.
var pool = map[uint64]operand.Mem{}

func (e extension) bits(value uint64) reg.VecVirtual {
	if _, known := pool[value]; !known {
		pool[value] = build.ConstData("bits"+operand.U64(value).Asm()[3:], operand.U64(value))
	}
	return e.broadcast(pool[value])
}

func (e extension) number(value float64) reg.VecVirtual { return e.bits(math.Float64bits(value)) }

func (e extension) scalar(name string) reg.VecVirtual {
	return e.broadcast(build.Load(build.Param(name), build.XMM()))
}

// eachVector ends a function with the loop that sets dst from some other slices.
func (e extension) eachVector(slices []string, body func(operands []reg.VecVirtual) reg.VecVirtual) {
	dst, index := base("dst"), build.GP64()
	var pointers []reg.Register
	for _, name := range slices {
		pointers = append(pointers, base(name))
	}
	build.XORQ(index, index)
	repeat("vector", length("dst"), e.lanes, func() {
		var operands []reg.VecVirtual
		for _, pointer := range pointers {
			v := e.vector()
			build.VMOVUPD(indexed(pointer, index), v)
			operands = append(operands, v)
		}
		build.VMOVUPD(body(operands), indexed(dst, index))
		build.ADDQ(operand.U8(e.lanes), index)
	})
	finish()
}

// where returns yes in the lanes in which a predicate holds of a and b, and no in the others.
func (e extension) where(a reg.VecVirtual, predicate operand.U8, b, yes, no reg.VecVirtual) reg.VecVirtual {
	result := e.vector()
	if e.lanes == avx2.lanes {
		build.VCMPPD(predicate, b, a, result)
		build.VBLENDVPD(result, yes, no, result)
	} else {
		mask := build.K()
		build.VCMPPD(predicate, b, a, mask)
		build.VBLENDMPD(yes, no, mask, result)
	}
	return result
}

// of returns a new vector with the result of an instruction, such as a - b.
func (e extension) of(a operand.Op, instruction func(...operand.Op), b operand.Op) reg.VecVirtual {
	result := e.vector()
	instruction(b, a, result)
	return result
}

// series sums the coefficients times the powers of x, by Horner's rule.
func (e extension) series(x reg.VecVirtual, degree int, coefficient func(power float64) float64) reg.VecVirtual {
	sum := e.number(coefficient(float64(degree)))
	for n := degree - 1; n >= 0; n-- {
		build.VFMADD213PD(e.number(coefficient(float64(n))), x, sum)
	}
	return sum
}

// ln2High has so few bits that its product with an exponent is exact.
const ln2High = 0x1.62e42fee00000p-1

// exponential writes x as k ln 2 + r with |r| <= ln(2)/2, and sums the series of exp(r) to r^13. It takes x from -708 to 710, and overwrites it.
func (e extension) exponential(x reg.VecVirtual) reg.VecVirtual {
	// Adding 1.5 * 2^52 rounds to a whole number, and leaves it in the low bits. The rest makes those the exponent of 2^(k-1).
	const round = 0x1.8p52 + 1022
	power := e.number(round)
	build.VFMADD231PD(e.number(math.Log2E), x, power)
	k := e.of(power, build.VSUBPD, e.number(round))
	build.VFNMADD231PD(e.number(ln2High), k, x)
	build.VFNMADD231PD(e.number(math.Ln2-ln2High), k, x)
	twice := e.series(x, 13, func(n float64) float64 { return 2 / math.Gamma(n+1) })
	return e.of(twice, build.VMULPD, e.of(power, build.VPSLLQ, operand.U8(52)))
}

func (e extension) exp() {
	function("exp"+e.name, "func(dst, a []float64)")
	low, high, zero := e.number(-708), e.number(710), e.zero()
	e.eachVector([]string{"a"}, func(v []reg.VecVirtual) reg.VecVirtual {
		within := e.of(high, build.VMINPD, e.of(low, build.VMAXPD, v[0])) // in this order they keep a NaN
		return e.where(v[0], less, low, zero, e.exponential(within))
	})
}

// log writes x as 2^k (1 + f) with 1 + f from sqrt(1/2) to sqrt(2). With s = f/(2 + f), ln(1 + f) = 2 atanh(s) = f - s (f - 2s^2/3 - 2s^4/5 - ...).
func (e extension) log() {
	const bias, boost = 0x1p52 + 1023, 54 // a subnormal number is first multiplied by 2^boost
	function("log"+e.name, "func(dst, a []float64)")
	root, zero, smallest := math.Float64bits(math.Sqrt2/2), e.zero(), e.number(0x1p-1022)
	e.eachVector([]string{"a"}, func(v []reg.VecVirtual) reg.VecVirtual {
		x := e.of(v[0], build.VMULPD, e.where(v[0], less, smallest, e.number(1<<boost), e.number(1)))
		shifted := e.of(x, build.VPADDQ, e.bits(math.Float64bits(1)-root))
		biased := e.of(e.of(shifted, build.VPSRLQ, operand.U8(52)), build.VORPD, e.number(0x1p52))
		k := e.of(biased, build.VSUBPD, e.where(v[0], less, smallest, e.number(bias+boost), e.number(bias)))
		mantissa := e.of(e.of(shifted, build.VANDPD, e.bits(1<<52-1)), build.VPADDQ, e.bits(root))
		f := e.of(mantissa, build.VSUBPD, e.number(1))
		s := e.of(f, build.VDIVPD, e.of(f, build.VADDPD, e.number(2)))
		square := e.of(s, build.VMULPD, s)
		sum := e.series(square, 9, func(n float64) float64 { return 2 / (2*n + 3) })
		build.VFMSUB213PD(f, square, sum)
		build.VFMADD213PD(e.of(k, build.VMULPD, e.number(math.Ln2-ln2High)), s, sum)
		sum = e.of(sum, build.VADDPD, f)
		build.VFMADD231PD(e.number(ln2High), k, sum)
		sum = e.where(v[0], atMost, e.number(math.MaxFloat64), sum, v[0])
		return e.where(v[0], atMost, zero, e.where(v[0], equal, zero, e.number(math.Inf(-1)), e.number(math.NaN())), sum)
	})
}

const binarySignature = "func(dst, a, b []float64)"

func (e extension) product() {
	function("product"+e.name, binarySignature)
	zero := e.zero()
	e.eachVector([]string{"a", "b"}, func(v []reg.VecVirtual) reg.VecVirtual {
		return e.where(v[0], equal, zero, zero, e.where(v[1], equal, zero, zero, e.of(v[0], build.VMULPD, v[1])))
	})
}

func (e extension) comparison(name string, predicate operand.U8) {
	function(name+e.name, binarySignature)
	zero, one := e.zero(), e.number(1)
	e.eachVector([]string{"a", "b"}, func(v []reg.VecVirtual) reg.VecVirtual { return e.where(v[0], predicate, v[1], one, zero) })
}

func (e extension) ceiling() {
	function("ceiling"+e.name, binarySignature)
	lowest := e.number(-math.MaxFloat64)
	e.eachVector([]string{"a", "b"}, func(v []reg.VecVirtual) reg.VecVirtual {
		return e.of(v[1], build.VMAXPD, e.of(v[0], build.VMAXPD, lowest))
	})
}

func (e extension) selection() {
	function("select"+e.name, "func(dst, condition, yes, no []float64)")
	zero := e.zero()
	e.eachVector([]string{"condition", "yes", "no"}, func(v []reg.VecVirtual) reg.VecVirtual { return e.where(v[0], unequal, zero, v[1], v[2]) })
}

func (e extension) scaleAdd() {
	function("scaleAdd"+e.name, "func(dst, a, b []float64, scale float64)")
	scale := e.scalar("scale")
	e.eachVector([]string{"a", "b"}, func(v []reg.VecVirtual) reg.VecVirtual {
		build.VFMADD231PD(scale, v[0], v[1])
		return v[1]
	})
}
