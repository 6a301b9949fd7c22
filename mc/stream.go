// Package mc holds Monte Carlo methods: random streams, sampling, integration, point processes
// and the propagation of errors.
package mc

import (
	"math/rand/v2"

	"github.com/wilks-hep/wilks/internal/stream"
)

// DefaultSeed is the seed of every calculation whose options leave theirs at zero.
const DefaultSeed = 1

// Stream returns the generator that belongs to a seed and a tuple of keys, such as a hypothesis
// and the index of a toy. Different tuples give independent streams, so work that is keyed this
// way gives the same result however it is divided among threads or machines.
func Stream(seed uint64, keys ...uint64) *rand.Rand { return stream.New(seed, keys...) }
