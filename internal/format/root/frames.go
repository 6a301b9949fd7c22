package root

import (
	"encoding/binary"
	"iter"
)

// little reads an unsigned little-endian number of up to 8 bytes.
func (c *cursor) little(size int64) uint64 {
	var padded [8]byte
	copy(padded[:size], c.take(size))
	return binary.LittleEndian.Uint64(padded[:])
}

// littleText reads a string of an RNTuple.
func (c *cursor) littleText() string { return string(c.take(int64(c.little(4)))) }

// frame takes a record or a list of an RNTuple, and returns what follows its size, which is negative for a list.
func (c *cursor) frame() *cursor {
	size := int64(c.little(8))
	frame := &cursor{data: c.take(max(size, -size) - 8)}
	frame.failed = c.failed
	return frame
}

// items yields the frames of a list, after their number. If one is read past its end, the list has failed.
func (c *cursor) items() iter.Seq[*cursor] {
	return func(yield func(*cursor) bool) {
		for n := c.little(4); n > 0 && !c.failed; n-- {
			item := c.frame()
			if !c.failed && !yield(item) {
				return
			}
			c.failed = item.failed
		}
	}
}

// frames takes a list, and yields its items.
func (c *cursor) frames() iter.Seq[*cursor] {
	return func(yield func(*cursor) bool) {
		list := c.frame()
		list.items()(yield)
		c.failed = c.failed || list.failed
	}
}

// locator reads a blob's place. Only one of over 2 GiB, or outside a file, has a negative size, and is not read.
func (c *cursor) locator() blob {
	size := int64(int32(c.little(4)))
	c.failed = c.failed || size < 0
	return blob{size: size, at: int64(c.little(8))}
}
