package root

import (
	"encoding/binary"
	"math"
)

// A cursor reads ROOT's big-endian records. Past the end it gives zeros and has failed.
type cursor struct {
	data   []byte
	failed bool
}

func (c *cursor) take(n int64) []byte {
	if c.failed || n < 0 || n > int64(len(c.data)) {
		c.failed = true
		return make([]byte, 8)
	}
	taken := c.data[:n]
	c.data = c.data[n:]
	return taken
}

func (c *cursor) int8() int64  { return int64(int8(c.take(1)[0])) }
func (c *cursor) int16() int64 { return int64(int16(binary.BigEndian.Uint16(c.take(2)))) }
func (c *cursor) int32() int64 { return int64(int32(binary.BigEndian.Uint32(c.take(4)))) }
func (c *cursor) int64() int64 { return int64(binary.BigEndian.Uint64(c.take(8))) }

func (c *cursor) float64() float64 { return math.Float64frombits(uint64(c.int64())) }

// uint24 reads a length in the header of a compressed block, which alone is little-endian.
func (c *cursor) uint24() int64 {
	b := c.take(3)
	return int64(b[0]) | int64(b[1])<<8 | int64(b[2])<<16
}

// position reads an offset in the file, which is wide in files past 2 GB.
func (c *cursor) position(wide bool) int64 {
	if wide {
		return c.int64()
	}
	return c.int32()
}

// hasByteCount marks the length that precedes an object.
const hasByteCount = 1 << 30

// enter steps to the first member of an object, past its version and its length, which Geant4 leaves out.
func (c *cursor) enter() {
	if c.int16()&(hasByteCount>>16) != 0 {
		c.take(4)
	}
}

// object takes one object, whose length precedes it, and returns its members.
func (c *cursor) object() *cursor {
	members := &cursor{data: c.take(c.int32() - hasByteCount)}
	members.failed = c.failed
	members.int16() // The version of its class.
	return members
}

// array reads a TArray of the type that ROOT names by a letter.
func (c *cursor) array(kind byte) []float64 {
	n := c.int32()
	if n < 0 || n > int64(len(c.data)) {
		c.failed = true
		return nil
	}
	values := make([]float64, n)
	for i := 0; i < len(values) && !c.failed; i++ {
		switch kind {
		case 'D':
			values[i] = c.float64()
		case 'F':
			values[i] = float64(math.Float32frombits(uint32(c.int32())))
		case 'C':
			values[i] = float64(c.int8())
		case 'S':
			values[i] = float64(c.int16())
		case 'I':
			values[i] = float64(c.int32())
		case 'L':
			values[i] = float64(c.int64())
		}
	}
	return values
}
