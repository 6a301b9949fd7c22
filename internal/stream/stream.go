// Package stream makes the keyed random generators that mc.Stream documents. It lies below the fitter, which mc uses.
package stream

import "math/rand/v2"

// New returns the generator that belongs to a seed and a tuple of keys.
func New(seed uint64, keys ...uint64) *rand.Rand {
	high := mix(seed)
	low := mix(high)
	for _, key := range keys {
		high = mix(high ^ mix(low+key))
		low = mix(low ^ high)
	}
	return rand.New(rand.NewPCG(high, low))
}

// mix is a step of SplitMix64: a bijection in which each bit of x affects every bit of the result.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
