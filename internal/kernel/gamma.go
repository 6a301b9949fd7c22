package kernel

import "math"

// LogGamma returns ln |Gamma(x)|.
func LogGamma(x float64) float64 {
	value, _ := math.Lgamma(x)
	return value
}
