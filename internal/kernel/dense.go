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

// Gram sets the lower triangle of the n by n matrix dst to A' diag(w) A. A is stored by
// row, with len(w) rows and n columns; n is Padded. The upper triangle is scratch.
func Gram(dst, a, w []float64, n int) {
	const slab = 32 // rows that stay in cache while every tile visits them
	dst, a = dst[:n*n], a[:n*len(w)]
	clear(dst)
	var room [128]int
	for r := 0; r < len(w); r += slab {
		weights := w[r:min(r+slab, len(w))]
		rows := a[r*n:][:len(weights)*n]
		strips := filledStrips(room[:0], rows, n)
		for k, i := range strips {
			for _, j := range strips[:k+1] {
				for i := i; i < strips[k]+2*Lanes; i += Lanes {
					if useAVX2 {
						gramTileAVX2(dst[i*n+j:], rows[i:], rows[j:], weights, n)
					} else {
						gramTile(dst[i*n+j:], rows[i:], rows[j:], weights, n)
					}
				}
			}
		}
	}
}

// filledStrips appends the first column of each strip of 8 that is not all zeros.
func filledStrips(strips []int, rows []float64, n int) []int {
	for column := 0; column < n; column += 2 * Lanes {
		for i := column; i < len(rows); i += n {
			if v := (*[2 * Lanes]float64)(rows[i:]); v[0] != 0 || v[1] != 0 || v[2] != 0 || v[3] != 0 ||
				v[4] != 0 || v[5] != 0 || v[6] != 0 || v[7] != 0 {
				strips = append(strips, column)
				break
			}
		}
	}
	return strips
}

// gramTile adds one tile of 4 rows and 8 columns.
func gramTile(dst, left, right, w []float64, stride int) {
	for i := range Lanes {
		var s0, s1, s2, s3, s4, s5, s6, s7 float64
		for r, weight := range w {
			f, b := weight*left[r*stride+i], (*[2 * Lanes]float64)(right[r*stride:])
			s0, s1, s2, s3 = s0+f*b[0], s1+f*b[1], s2+f*b[2], s3+f*b[3]
			s4, s5, s6, s7 = s4+f*b[4], s5+f*b[5], s6+f*b[6], s7+f*b[7]
		}
		for j, sum := range [...]float64{s0, s1, s2, s3, s4, s5, s6, s7} {
			dst[i*stride+j] += sum
		}
	}
}
