package root

import (
	"bytes"
	"encoding/binary"
	"math"
	"strings"
)

// A cursor reads ROOT's big-endian records. Past the end it gives zeros and has failed.
type cursor struct {
	data   []byte
	failed bool
	// version is that of the class whose members these are.
	version int64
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

// enter steps to the first member of an object, past its length, which Geant4 leaves out. It returns its version.
func (c *cursor) enter() (version int64) {
	if version = c.int16(); version&(hasByteCount>>16) != 0 {
		c.take(2)
		return c.int16()
	}
	return version
}

// object takes one object, whose length precedes it, and returns its members.
func (c *cursor) object() *cursor {
	members := &cursor{data: c.take(c.int32() - hasByteCount)}
	members.failed = c.failed
	members.version = members.int16()
	return members
}

// since returns the size of members that the class gained in a version, or 0 if it is older.
func (c *cursor) since(version, size int64) int64 {
	if c.version < version {
		return 0
	}
	return size
}

// text reads a TString.
func (c *cursor) text() string { return string(c.textBytes()) }

func (c *cursor) textBytes() []byte {
	n := int64(c.take(1)[0])
	if n == 255 {
		n = c.int32()
	}
	return c.take(n)
}

// longestName bounds the names of classes, and those that are repeated as parts of others.
const longestName = 1024

// terminated reads the name of a class, which ends with a zero.
func (c *cursor) terminated() string {
	name := c.take(int64(bytes.IndexByte(c.data[:min(len(c.data), longestName)], 0)))
	c.take(1)
	return string(name)
}

// identity reads a TObject.
func (c *cursor) identity() (id, bits int64) {
	const isReferenced = 1 << 4
	c.enter()
	id, bits = c.int32(), c.int32()
	if bits&isReferenced != 0 {
		c.take(2)
	}
	return id, bits
}

// name reads the TObject and the name with which TNamed and the collections begin.
func (c *cursor) name() string {
	c.identity()
	return c.text()
}

// list takes a TObjArray, and returns its pointers and their number.
func (c *cursor) list() (pointers *cursor, n int64) {
	pointers = c.object()
	pointers.name()
	n = pointers.int32()
	pointers.int32()
	c.failed = pointers.failed
	return pointers, n
}

// cellSize returns the bytes in a number of a type, as cursor.number names it.
func cellSize(kind byte) int64 {
	return [...]int64{1, 2, 4, 8, 4, 8, 1, 2, 4, 8}[strings.IndexByte("CSILFDcsil", kind)]
}

// number reads a value of the type that ROOT's TArrays name by a letter. In lower case it is unsigned.
func (c *cursor) number(kind byte) float64 {
	switch kind {
	case 'D':
		return c.float64()
	case 'F':
		return float64(math.Float32frombits(uint32(c.int32())))
	case 'C':
		return float64(c.int8())
	case 'S':
		return float64(c.int16())
	case 'I':
		return float64(c.int32())
	case 'L':
		return float64(c.int64())
	case 'c':
		return float64(uint8(c.int8()))
	case 's':
		return float64(uint16(c.int16()))
	case 'i':
		return float64(uint32(c.int32()))
	}
	return float64(uint64(c.int64()))
}

// array reads a TArray.
func (c *cursor) array(kind byte) []float64 {
	n := c.int32()
	if n < 0 || n > maxCells || n*cellSize(kind) > int64(len(c.data)) {
		c.failed = true
		return nil
	}
	values := make([]float64, n)
	for i := range values {
		values[i] = c.number(kind)
	}
	return values
}
