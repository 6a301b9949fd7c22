package root

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"
	"strings"
)

// A columnFormat says how a column of an RNTuple stores its elements.
type columnFormat struct {
	code           int
	bits           int64
	representation int
	// firstEntry is where a column starts that was added while writing. Earlier entries read as zero.
	firstEntry int64
	// low and high are the range of a quantised column.
	low, high float64
}

// An element is the meaning of a column's bits.
type element int

const (
	notANumber element = iota
	unsigned
	signed
	ieee      // Of half, single or double precision.
	truncated // The leading bits of single precision.
	quantised // Equal steps from low to high.
	offset    // The number of a collection's items up to this entry, within the cluster.
)

// A columnType is a row of the specification's table. Its bits are 0 if each column chooses them.
type columnType struct {
	element
	bits int64
	// split stores the first bytes of all elements, then the second bytes, and so on.
	// Signed numbers are then in zigzag code, and offsets are differences within the page.
	split bool
}

var columnTypes = [...]columnType{
	0x00: {unsigned, 1, false}, 0x02: {signed, 8, false}, 0x03: {signed, 8, false}, 0x04: {unsigned, 8, false},
	0x05: {signed, 16, false}, 0x06: {unsigned, 16, false}, 0x11: {signed, 16, true}, 0x12: {unsigned, 16, true},
	0x07: {signed, 32, false}, 0x08: {unsigned, 32, false}, 0x13: {signed, 32, true}, 0x14: {unsigned, 32, true},
	0x09: {signed, 64, false}, 0x0A: {unsigned, 64, false}, 0x15: {signed, 64, true}, 0x16: {unsigned, 64, true},
	0x0B: {ieee, 16, false}, 0x0C: {ieee, 32, false}, 0x0D: {ieee, 64, false},
	0x17: {ieee, 16, true}, 0x18: {ieee, 32, true}, 0x19: {ieee, 64, true},
	0x0E: {offset, 32, false}, 0x0F: {offset, 64, false}, 0x1A: {offset, 32, true}, 0x1B: {offset, 64, true},
	0x1C: {truncated, 0, false}, 0x1D: {quantised, 0, false},
}

func (c columnFormat) columnType() columnType {
	if c.code >= len(columnTypes) {
		return columnType{}
	}
	t := columnTypes[c.code]
	if c.bits == t.bits && t.bits > 0 || t.bits == 0 && c.bits >= 1 && c.bits <= 32 {
		return t
	}
	return columnType{}
}

// branch describes a field, which is flat if each of its representations is one column of numbers.
func (n *ntuple) branch(name string, f field) branch {
	b := branch{name: name}
	if f.role != plainField || f.isArray || len(f.columns) == 0 {
		return b
	}
	countsItems := strings.Contains(f.typeName, "RNTupleCardinality")
	for i, column := range f.columns {
		format := n.columns[column]
		element := format.columnType().element
		if element == notANumber || format.representation != i || (element == offset) != countsItems {
			return b
		}
		switch {
		case format.code == 0:
			b.kind = truthValue
		case element == signed || element == unsigned:
			b.kind = wholeNumber
		}
	}
	b.runs = func(file *File) iter.Seq2[run, error] {
		return func(yield func(run, error) bool) {
			for _, c := range n.clusters {
				if !n.readCluster(file, c, f, yield) {
					return
				}
			}
		}
	}
	return b
}

// A page is a run of a column's elements.
type page struct {
	blob
	elements    int64
	hasChecksum bool
}

// readCluster yields a field's values in one cluster, and reports whether to go on.
func (n *ntuple) readCluster(file *File, c cluster, f field, yield func(run, error) bool) bool {
	format, pages, zeros, ok := n.pages(c, f)
	if !ok {
		yield(run{}, errDamaged)
		return false
	}
	if !yield(run{zeros, func() float64 { return 0 }}, nil) {
		return false
	}
	var items uint64
	for _, p := range pages {
		data, err := n.load(file, p.blob, p.hasChecksum)
		if err != nil {
			yield(run{}, err)
			return false
		}
		if !yield(run{p.elements, format.decoder(data, f.typeName == "float", &items)}, nil) {
			return false
		}
	}
	return true
}

// pages returns the pages of the column that a field uses in a cluster, and the number of entries before they begin.
func (n *ntuple) pages(c cluster, f field) (format columnFormat, pages []page, zeros int64, ok bool) {
	var elements int64
	for _, column := range f.columns {
		zeros = max(zeros, min(max(n.columns[column].firstEntry, 0)-c.first, c.entries))
		if column >= len(c.pages) {
			continue
		}
		list := &cursor{data: c.pages[column]} // That of an unused representation is empty.
		count := list.little(4)
		if count > 0 && pages != nil {
			return format, nil, 0, false
		}
		for ; count > 0 && !list.failed; count-- {
			format = n.columns[column]
			size := int64(int32(list.little(4)))
			p := page{blob: list.locator(), elements: max(size, -size), hasChecksum: size < 0}
			p.unpacked = (p.elements*format.bits + 7) / 8
			pages, elements = append(pages, p), elements+p.elements
		}
		if list.failed {
			return format, nil, 0, false
		}
	}
	return format, pages, zeros, zeros+elements == c.entries
}

// decoder returns a function that gives the values of a page in turn. items is the last offset in the cluster.
func (c columnFormat) decoder(data []byte, isFloat bool, items *uint64) func() float64 {
	t := c.columnType()
	if t.split {
		data = interleave(data, int(c.bits/8))
	}
	data = slices.Grow(data, 8)[:len(data)+8] // So that every element can be loaded as 8 bytes.
	var position uint64
	bits, spare := uint64(c.bits), uint64(64-c.bits)
	next := func() uint64 { // Elements are packed from the lowest bit up.
		word := binary.LittleEndian.Uint64(data[position/8:]) >> (position % 8)
		position += bits
		return word << spare >> spare
	}
	switch {
	case t.element == unsigned:
		return func() float64 { return float64(next()) }
	case t.element == signed && t.split:
		return func() float64 {
			zigzag := next()
			return float64(int64(zigzag>>1) ^ -int64(zigzag&1))
		}
	case t.element == signed:
		return func() float64 { return float64(int64(next()<<spare) >> spare) }
	case t.element == offset:
		return func() float64 {
			isDifference, before := t.split && position > 0, *items
			if *items = next(); isDifference {
				*items += before
			}
			return float64(*items - before)
		}
	case t.element == quantised:
		step := (c.high - c.low) / float64(uint64(1)<<bits-1)
		return func() float64 {
			x := c.low + float64(step*float64(next()))
			if isFloat {
				return float64(float32(x))
			}
			return x
		}
	case bits == 64:
		return func() float64 { return math.Float64frombits(next()) }
	case t.element == ieee && bits == 16:
		return func() float64 { return halfPrecision(next()) }
	}
	return func() float64 { return float64(math.Float32frombits(uint32(next() << (32 - bits)))) }
}

// interleave undoes the splitting of elements of some size into planes of bytes.
func interleave(planes []byte, size int) []byte {
	n := len(planes) / size
	data := make([]byte, len(planes), len(planes)+8)
	for plane := range size {
		for i, b := range planes[plane*n : (plane+1)*n] {
			data[i*size+plane] = b
		}
	}
	return data
}

// halfPrecision decodes IEEE 754's binary16: a sign, 5 bits of exponent and 10 of fraction.
func halfPrecision(bits uint64) float64 {
	sign, exponent, fraction := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return sign * math.Inf(1)
	}
	return math.NaN()
}
