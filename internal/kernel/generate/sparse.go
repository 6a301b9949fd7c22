package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A walk steps through the columns and blocks of a Sparse matrix.
type walk struct {
	counts, offsets, values reg.Register
	planes                  int
}

func newWalk(planes int) walk {
	return walk{base("counts"), base("offsets"), base("values"), planes}
}

func (w walk) columns(body func()) {
	repeat("column", length("counts"), 1, func() {
		body()
		advance(w.counts, 4)
	})
}

func (w walk) blocks(label string, body func(row reg.Register)) {
	count, row := build.GP64(), build.GP64()
	build.MOVLQSX(at(w.counts, 0), count)
	repeat(label, count, 1, func() {
		build.MOVLQSX(at(w.offsets, 0), row)
		body(row)
		advance(w.offsets, 4)
		advance(w.values, w.planes*vectorBytes)
	})
}

func spread() {
	function("spreadAVX2", "func(dst, weights []float64, counts, offsets []int32, values []float64)")
	dst, weights, w := base("dst"), base("weights"), newWalk(2)
	w.columns(func() {
		a, b := broadcast(at(weights, 0)), broadcast(at(weights, 1))
		w.blocks("block", func(row reg.Register) {
			sum := build.YMM()
			build.VMULPD(plane(w.values, 0), a, sum)
			build.VFMADD231PD(plane(w.values, 1), b, sum)
			build.VADDPD(indexed(dst, row), sum, sum)
			build.VMOVUPD(sum, indexed(dst, row))
		})
		advance(weights, 16)
	})
	finish()
}

func project() {
	function("projectAVX2", "func(dst, v []float64, counts, offsets []int32, values []float64)")
	dst, v, w := base("dst"), base("v"), newWalk(2)
	w.columns(func() {
		a, b := zero(), zero()
		w.blocks("block", func(row reg.Register) {
			x := load(indexed(v, row))
			build.VFMADD231PD(plane(w.values, 0), x, a)
			build.VFMADD231PD(plane(w.values, 1), x, b)
		})
		build.VHADDPD(b, a, a)
		build.VEXTRACTF128(operand.U8(1), a, b.AsX())
		build.VADDPD(b.AsX(), a.AsX(), a.AsX())
		build.VMOVUPD(a.AsX(), at(dst, 0))
		advance(dst, 16)
	})
	finish()
}

func powers() {
	function("powersAVX2", "func(product, exponent, slopes, t []float64, counts, offsets []int32, values []float64)")
	product, exponent, slopes, ts, w := base("product"), base("exponent"), base("slopes"), base("t"), newWalk(8)
	one, minusOne, tiny := constant("one", 1), constant("minusOne", -1), constant("tiny", 1e-100)
	store := func(first, second reg.Register) {
		build.VMOVUPD(first, plane(slopes, 0))
		build.VMOVUPD(second, plane(slopes, 1))
		advance(slopes, 2*vectorBytes)
	}
	w.columns(func() {
		t := broadcast(at(ts, 0))
		advance(ts, 8)
		build.VUCOMISD(one.AsX(), t.AsX())
		build.JAE(operand.LabelRef("above"))
		build.VUCOMISD(minusOne.AsX(), t.AsX())
		build.JBE(operand.LabelRef("below"))

		w.blocks("inside", func(row reg.Register) {
			// Horner's rule for the value f, the slope d and half the curvature e.
			f := load(plane(w.values, 5))
			d, e := load(f), load(f)
			build.VFMADD213PD(plane(w.values, 4), t, f)
			build.VFMADD213PD(f, t, d)
			build.VFMADD213PD(plane(w.values, 3), t, f)
			for _, c := range []operand.Op{plane(w.values, 2), plane(w.values, 1), plane(w.values, 0), one} {
				build.VFMADD213PD(d, t, e)
				build.VFMADD213PD(f, t, d)
				build.VFMADD213PD(c, t, f)
			}
			build.VADDPD(tiny, f, f)
			inverse := build.YMM()
			build.VDIVPD(f, one, inverse)
			build.VMULPD(indexed(product, row), f, f)
			build.VMOVUPD(f, indexed(product, row))
			build.VADDPD(e, e, e)
			build.VMULPD(inverse, d, d)
			build.VMULPD(inverse, e, e)
			store(d, e)
		})
		for side, label := range []string{"above", "below"} {
			build.JMP(operand.LabelRef("next"))
			build.Label(label)
			w.blocks(label+"_block", func(row reg.Register) {
				rate, sum, square := load(plane(w.values, 6+side)), load(indexed(exponent, row)), build.YMM()
				build.VFMADD231PD(rate, t, sum)
				build.VMOVUPD(sum, indexed(exponent, row))
				build.VMULPD(rate, rate, square)
				store(rate, square)
			})
		}
		build.Label("next")
	})
	finish()
}
