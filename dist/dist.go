// Package dist holds probability distributions. Tails are computed directly and as logarithms,
// so they keep their relative precision however small they are.
package dist
