// Package finite tells ordinary numbers from infinities and NaN.
package finite

import "math"

// Is reports whether x is neither infinite nor NaN.
func Is(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
