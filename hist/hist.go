// Package hist holds a one-dimensional histogram and the ways to rebin and scale it.
package hist

// A Histogram holds the sum of weights in each bin.
type Histogram struct {
	Name string
	// Edges has one more entry than Sums. It is nil where the source states none.
	Edges []float64
	Sums  []float64
	// Variances holds the sum of squared weights. It is nil where the source stores no errors.
	Variances []float64
	// Underflow and Overflow hold what fell outside the edges.
	Underflow, Overflow Bin
}

// A Bin is a sum of weights and its variance.
type Bin struct {
	Sum, Variance float64
}
