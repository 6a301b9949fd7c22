package kernel

import (
	"math"
	"sync"
)

// erfc(x) is exp(-x^2) times a function that is nearly linear in t = 1/(2 + x). That is tabulated as a polynomial in each of some even pieces of t.
const (
	erfcPieces, erfcTerms = 64, 8
	// erfcEnd is where Erfc turns to zero, from 6e-296.
	erfcEnd = 26.0
	// The pieces run from that end to x = 0.
	erfcFirst = 1 / (2 + erfcEnd)
	erfcWidth = (0.5 - erfcFirst) / erfcPieces
)

// erfcTable returns Chebyshev's points from 0 to 1, and for each piece Newton's divided differences at them.
var erfcTable = sync.OnceValues(func() (*[erfcTerms]float64, *[erfcPieces][erfcTerms]float64) {
	nodes, table := new([erfcTerms]float64), new([erfcPieces][erfcTerms]float64)
	for k := range nodes {
		nodes[k] = (1 - math.Cos(math.Pi*(float64(k)+0.5)/erfcTerms)) / 2
	}
	for piece := range table {
		c := &table[piece]
		for k, u := range nodes {
			x := 1/(erfcFirst+erfcWidth*(float64(piece)+u)) - 2
			square := x * x
			c[k] = math.Erfc(x) * math.Exp(square) * (1 + math.FMA(x, x, -square))
		}
		for order := 1; order < erfcTerms; order++ {
			for k := erfcTerms - 1; k >= order; k-- {
				c[k] = (c[k] - c[k-1]) / (nodes[k] - nodes[k-order])
			}
		}
	}
	return nodes, table
})

// Erfc sets dst to erfc(a), within the change that rounding a would make and a few ulp. The two must not overlap.
func Erfc(dst, a []float64) {
	nodes, table := erfcTable()
	a = a[:len(dst)]
	for i, x := range a {
		dst[i] = -x * x
	}
	Exp(dst, dst)
	for i, x := range a {
		tail := 0.0
		if size := math.Abs(x); size < erfcEnd {
			u := (1/(2+size) - erfcFirst) * (1 / erfcWidth)
			piece := min(int(u), erfcPieces-1)
			u -= float64(piece)
			c := &table[piece]
			for k := erfcTerms - 1; k >= 0; k-- {
				tail = tail*(u-nodes[k]) + c[k]
			}
		}
		if dst[i] *= tail; x < 0 {
			dst[i] = 2 - dst[i]
		}
	}
}
