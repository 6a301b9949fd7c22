package kernel

import (
	"math"

	"github.com/tphakala/simd/f64"

	"github.com/wilks-hep/wilks/internal/finite"
)

// The routines here act element by element, on any length. dst may be one of the operands, and none is shorter.
// In their products zero times anything is zero, so that a factor of zero shuts out a NaN or an infinity.

// vectored returns how many of n elements the assembly takes.
func vectored(n int) int {
	if !useAVX2 {
		return 0
	}
	return n &^ (2*Lanes - 1)
}

// Times is that product for two numbers.
func Times(a, b float64) float64 {
	if a == 0 || b == 0 {
		return 0
	}
	return a * b
}

// lowestExponent is where Exp turns to zero, since numbers below 2e-308 are slow on many processors.
const lowestExponent = -708

// Exp sets dst to exp(a), within 1 ulp.
func Exp(dst, a []float64) {
	n := vectored(len(dst))
	switch a = a[:len(dst)]; {
	case n == 0:
	case useAVX512:
		expAVX512(dst[:n], a)
	default:
		expAVX2(dst[:n], a)
	}
	expGo(dst[n:], a[n:])
}

func expGo(dst, a []float64) {
	for i := range dst {
		if a[i] < lowestExponent {
			dst[i] = 0
		} else {
			dst[i] = math.Exp(a[i])
		}
	}
}

// Log sets dst to ln(a), within 1 ulp.
func Log(dst, a []float64) {
	n := vectored(len(dst))
	switch a = a[:len(dst)]; {
	case n == 0:
	case useAVX512:
		logAVX512(dst[:n], a)
	default:
		logAVX2(dst[:n], a)
	}
	logGo(dst[n:], a[n:])
}

func logGo(dst, a []float64) {
	for i := range dst {
		dst[i] = math.Log(a[i])
	}
}

// binary applies one of the three forms of a routine.
func binary(dst, a, b []float64, avx512, avx2, twin func(dst, a, b []float64)) {
	n := vectored(len(dst))
	switch a, b = a[:len(dst)], b[:len(dst)]; {
	case n == 0:
	case useAVX512:
		avx512(dst[:n], a, b)
	default:
		avx2(dst[:n], a, b)
	}
	if n < len(dst) {
		twin(dst[n:], a[n:], b[n:])
	}
}

// Product sets dst to a times b.
func Product(dst, a, b []float64) { binary(dst, a, b, productAVX512, productAVX2, productGo) }

func productGo(dst, a, b []float64) {
	for i := range dst {
		dst[i] = Times(a[i], b[i])
	}
}

// Less sets dst to 1 where a < b, and to 0 elsewhere.
func Less(dst, a, b []float64) { binary(dst, a, b, lessAVX512, lessAVX2, lessGo) }

func lessGo(dst, a, b []float64) {
	for i := range dst {
		dst[i] = truth(a[i] < b[i])
	}
}

// AtMost sets dst to 1 where a <= b, and to 0 elsewhere.
func AtMost(dst, a, b []float64) { binary(dst, a, b, atMostAVX512, atMostAVX2, atMostGo) }

func atMostGo(dst, a, b []float64) {
	for i := range dst {
		dst[i] = truth(a[i] <= b[i])
	}
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// Ceiling sets dst to the largest of a, b and -math.MaxFloat64. It passes over a NaN.
func Ceiling(dst, a, b []float64) { binary(dst, a, b, ceilingAVX512, ceilingAVX2, ceilingGo) }

func ceilingGo(dst, a, b []float64) {
	for i := range dst {
		largest := -math.MaxFloat64
		if a[i] > largest {
			largest = a[i]
		}
		if b[i] > largest {
			largest = b[i]
		}
		dst[i] = largest
	}
}

// Select sets dst to yes where the condition is not zero, and to no where it is.
func Select(dst, condition, yes, no []float64) {
	n := vectored(len(dst))
	switch condition, yes, no = condition[:len(dst)], yes[:len(dst)], no[:len(dst)]; {
	case n == 0:
	case useAVX512:
		selectAVX512(dst[:n], condition, yes, no)
	default:
		selectAVX2(dst[:n], condition, yes, no)
	}
	selectGo(dst[n:], condition[n:], yes[n:], no[n:])
}

func selectGo(dst, condition, yes, no []float64) {
	for i := range dst {
		if condition[i] != 0 {
			dst[i] = yes[i]
		} else {
			dst[i] = no[i]
		}
	}
}

// ScaleAdd sets dst to scale times a, plus b.
func ScaleAdd(dst, a, b []float64, scale float64) {
	n := vectored(len(dst))
	switch a, b = a[:len(dst)], b[:len(dst)]; {
	case n == 0 || scale == 0 || !finite.Is(scale):
		n = 0
	case useAVX512:
		scaleAddAVX512(dst[:n], a, b, scale)
	default:
		scaleAddAVX2(dst[:n], a, b, scale)
	}
	scaleAddGo(dst[n:], a[n:], b[n:], scale)
}

func scaleAddGo(dst, a, b []float64, scale float64) {
	for i := range dst {
		dst[i] = Times(scale, a[i]) + b[i]
	}
}

// Affine sets dst to scale times a, plus an offset.
func Affine(dst, a []float64, scale, offset float64) {
	switch a = a[:len(dst)]; {
	case scale == 0:
		Fill(dst, offset)
	case finite.Is(scale) && len(dst) >= 2*Lanes:
		f64.Affine(dst, a, scale, offset)
	default:
		for i := range dst {
			dst[i] = Times(scale, a[i]) + offset
		}
	}
}

// Fill sets all of dst to one value.
func Fill(dst []float64, value float64) {
	n := vectored(len(dst))
	if n > 0 {
		fillAVX2(dst[:n], value)
	}
	fillGo(dst[n:], value)
}

func fillGo(dst []float64, value float64) {
	for i := range dst {
		dst[i] = value
	}
}
