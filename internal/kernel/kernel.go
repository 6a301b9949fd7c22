// Package kernel holds the vector loops of the fit engine. Each has an AVX2 version, and those of large
// matrices and of single elements an AVX-512 one too, chosen at run time. Each has a pure-Go twin; the purego build tag keeps only the twins.
package kernel

//go:generate go run -C generate . -pkg kernel -out ../vector_amd64.s -stubs ../vector_amd64.go

// Lanes is the number of values in a vector.
const Lanes = 4

// Padded rounds a length up to what every kernel accepts.
func Padded(n int) int {
	return (n + 2*Lanes - 1) &^ (2*Lanes - 1)
}
