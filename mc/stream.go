// Package mc holds Monte Carlo methods: random streams, sampling, integration, point processes
// and the propagation of errors.
package mc

import "math/rand/v2"

// DefaultSeed is the seed of every calculation whose options leave theirs at zero.
const DefaultSeed = 1

// Stream returns the generator that belongs to a seed and a tuple of keys, such as a hypothesis
// and the index of a toy. Different tuples give independent streams, so work that is keyed this
// way gives the same result however it is divided among threads or machines.
func Stream(seed uint64, keys ...uint64) *rand.Rand {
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
