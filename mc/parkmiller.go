package mc

import "fmt"

// ParkMiller is the "minimal standard" linear congruential generator, x <- 16807 x mod (2^31 - 1)
// (Park and Miller, Commun. ACM 31 (1988) 1192).
// It is here for teaching: its period is short and its tuples lie on planes. Use [Stream] for work.
type ParkMiller struct{ state uint64 }

// ParkMillerModulus is one more than the largest value of a [ParkMiller].
const ParkMillerModulus = 1<<31 - 1

// NewParkMiller returns the generator that starts from a seed.
func NewParkMiller(seed uint64) (*ParkMiller, error) {
	if seed == 0 || seed >= ParkMillerModulus {
		return nil, fmt.Errorf("the seed of Park-Miller must lie from 1 to %d, not at %d", ParkMillerModulus-1, seed)
	}
	return &ParkMiller{seed}, nil
}

// Next returns the next value.
func (g *ParkMiller) Next() uint32 {
	g.state = g.state * 16807 % ParkMillerModulus
	return uint32(g.state)
}

// Uint64 joins the leading bits of three values, which makes the generator a source for math/rand/v2.
func (g *ParkMiller) Uint64() uint64 {
	return uint64(g.Next()>>9)<<42 | uint64(g.Next()>>10)<<21 | uint64(g.Next()>>10)
}
