// Command generate writes the AVX2 and AVX-512 kernels. Run it with `go generate` in the folder above.
// Each function here has a pure-Go twin there, which states what it computes.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const vectorBytes = 32

func main() {
	build.ConstraintExpr("amd64,!purego")
	spread()
	project()
	powers()
	combine()
	multiply()
	combineTiles()
	transposeTiles()
	scaleRows()
	for _, e := range []extension{avx2, avx512} {
		e.subtractProduct()
		e.substitute()
		e.peak()
	}
	exp()
	elements()
	build.Generate()
}

func function(name, signature string) {
	build.TEXT(name, build.NOSPLIT, signature)
	build.Pragma("noescape")
}

func finish() {
	build.VZEROUPPER()
	build.RET()
}

func base(slice string) reg.Register { return build.Load(build.Param(slice).Base(), build.GP64()) }

func length(slice string) reg.Register { return build.Load(build.Param(slice).Len(), build.GP64()) }

// at addresses the float64 at an index from a pointer.
func at(pointer reg.Register, index int) operand.Mem {
	return operand.Mem{Base: pointer, Disp: 8 * index}
}

// plane addresses the vector at an index from a pointer.
func plane(pointer reg.Register, index int) operand.Mem { return at(pointer, 4*index) }

func indexed(pointer, index reg.Register) operand.Mem {
	return operand.Mem{Base: pointer, Index: index, Scale: 8}
}

func advance(pointer reg.Register, bytes int) { build.ADDQ(operand.U32(bytes), pointer) }

func load(from operand.Op) reg.VecVirtual {
	v := build.YMM()
	build.VMOVUPD(from, v)
	return v
}

func broadcast(from operand.Op) reg.VecVirtual { return avx2.broadcast(from) }

func constant(name string, value float64) reg.VecVirtual {
	return broadcast(build.ConstData(name, operand.F64(value)))
}

func zero() reg.VecVirtual { return avx2.zero() }

// repeat runs body while count, lowered by step each time, is positive.
func repeat(label string, count reg.Register, step int, body func()) {
	build.TESTQ(count, count)
	build.JLE(operand.LabelRef(label + "_done"))
	build.Label(label)
	body()
	build.SUBQ(operand.U8(step), count)
	build.JG(operand.LabelRef(label))
	build.Label(label + "_done")
}
