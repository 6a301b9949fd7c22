package kernel

import (
	"math"

	"github.com/tphakala/simd/f64"
)

// Dot returns the dot product of a and b.
func Dot(a, b []float64) float64 {
	return f64.DotProduct(a, b)
}

// AddScaled adds scale * v to dst.
func AddScaled(dst []float64, scale float64, v []float64) {
	f64.AddScaled(dst, scale, v)
}

// ScaleByExp multiplies each dst[i] by exp(x[i]), with x[i] kept within ±700. The lengths are Padded.
func ScaleByExp(dst, x []float64) {
	if useAVX2 {
		scaleByExpAVX2(dst[:len(x)], x)
	} else {
		scaleByExp(dst, x)
	}
}

func scaleByExp(dst, x []float64) {
	for i, v := range x {
		if v != 0 {
			dst[i] *= math.Exp(min(max(v, -700), 700))
		}
	}
}

// Combine adds A'x to dst. A is stored by row, with len(x) rows and len(dst) columns, both Padded.
func Combine(dst, a, x []float64) {
	a = a[:len(dst)*len(x)]
	if useAVX2 {
		combineAVX2(dst, a, x)
	} else {
		combine(dst, a, x)
	}
}

func combine(dst, a, x []float64) {
	n := len(dst)
	for r := 0; r < len(x); r += 4 {
		x0, x1, x2, x3 := x[r], x[r+1], x[r+2], x[r+3]
		a0, a1, a2, a3 := a[r*n:][:n], a[(r+1)*n:][:n], a[(r+2)*n:][:n], a[(r+3)*n:][:n]
		for j := range dst {
			dst[j] += x0*a0[j] + x1*a1[j] + x2*a2[j] + x3*a3[j]
		}
	}
}

// Multiply adds Ax to dst. A is stored by row, with len(dst) rows and len(x) columns, both Padded.
func Multiply(dst, a, x []float64) {
	a = a[:len(dst)*len(x)]
	if useAVX2 {
		multiplyAVX2(dst, a, x)
	} else {
		multiply(dst, a, x)
	}
}

func multiply(dst, a, x []float64) {
	n := len(x)
	for r := 0; r < len(dst); r += 4 {
		a0, a1, a2, a3 := a[r*n:][:n], a[(r+1)*n:][:n], a[(r+2)*n:][:n], a[(r+3)*n:][:n]
		var s0, s1, s2, s3 float64
		for j, v := range x {
			s0, s1, s2, s3 = s0+a0[j]*v, s1+a1[j]*v, s2+a2[j]*v, s3+a3[j]*v
		}
		dst[r], dst[r+1], dst[r+2], dst[r+3] = dst[r]+s0, dst[r+1]+s1, dst[r+2]+s2, dst[r+3]+s3
	}
}
