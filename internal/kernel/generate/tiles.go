package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func combineTiles() {
	function("combineTilesAVX2", "func(dst []float64, mix float64, offsets []int32, values []float64, ends, columns []int32, tiles []float64)")
	dst, offsets, values, ends, columns, tiles := base("dst"), base("offsets"), base("values"), base("ends"), base("columns"), base("tiles")
	mix := broadcast(build.Load(build.Param("mix"), build.XMM()))
	repeat("block", length("offsets"), 1, func() {
		x := load(plane(values, 0))
		build.VFMADD231PD(plane(values, 1), mix, x)
		var weights [4]reg.VecVirtual
		for lane := range weights {
			weights[lane] = build.YMM()
			build.VPERMPD(operand.U8(0b01010101*lane), x, weights[lane])
		}
		// A block's first row is also the offset of its end in bytes.
		row, index, count, tile := build.GP64(), build.GP64(), build.GP64(), build.GP64()
		build.MOVLQSX(at(offsets, 0), row)
		build.MOVLQSX(operand.Mem{Base: ends, Index: row, Scale: 1}, index)
		build.MOVLQSX(operand.Mem{Base: ends, Index: row, Scale: 1, Disp: 4}, count)
		build.SUBQ(index, count)
		build.IMUL3Q(operand.U32(len(weights)*vectorBytes), index, tile)
		build.ADDQ(tiles, tile)
		repeat("tile", count, 1, func() {
			column, sum := build.GP64(), build.YMM()
			build.MOVLQSX(operand.Mem{Base: columns, Index: index, Scale: 4}, column)
			build.VMULPD(plane(tile, 0), weights[0], sum)
			for lane := 1; lane < len(weights); lane++ {
				build.VFMADD231PD(plane(tile, lane), weights[lane], sum)
			}
			build.VADDPD(indexed(dst, column), sum, sum)
			build.VMOVUPD(sum, indexed(dst, column))
			build.INCQ(index)
			advance(tile, len(weights)*vectorBytes)
		})
		advance(offsets, 4)
		advance(values, 2*vectorBytes)
	})
	finish()
}
