package root

import (
	"fmt"
	"iter"
	"math"
)

// baskets says where the values of a TTree's flat branch are.
type baskets struct {
	*encoding
	// places holds the position in the file and the size of each run of values.
	places [][2]int64
	// unflushed holds the baskets that are in the tree's own record, by their number: the last, or all of a tree that had no file.
	unflushed map[int][]byte
}

// tree reads the members of TTree as far as its branches.
func (r record) tree(class string, c *cursor) (*tree, error) {
	if class != "TTree" { // A TNtuple begins with its TTree.
		c = c.object()
	}
	c = c.object()
	for range 4 { // TNamed, and the attributes of lines, fills and markers.
		c.object()
	}
	t := &tree{weight: 1}
	switch {
	case c.version == 5: // Geant4 still writes this one.
		t.entries = int64(c.float64())
		c.take(3*8 + 7*4)
	case c.version >= 16 && c.version <= 20:
		t.decodeHeader(c)
	case !c.failed:
		return nil, fmt.Errorf("it is a TTree of version %d, which is not read; histogram it with ROOT", c.version)
	}
	for list, n := c.list(); n > 0 && !c.failed; n-- {
		b, entries, ok := r.branch(r.pointer(list))
		if ok && t.entries == 0 && entries > 0 {
			return nil, fmt.Errorf("it counts no entries, but branch %q has %d; call SetEntries after filling branches one by one", b.name, entries)
		}
		t.branches, c.failed = append(t.branches, b), !ok || list.failed
	}
	if c.failed || t.entries < 0 {
		return nil, errDamaged
	}
	return t, nil
}

// decodeHeader reads the numbers with which the trees of ROOT 5 and 6 begin.
func (t *tree) decodeHeader(c *cursor) {
	t.entries = c.int64()
	c.take(3*8 + c.since(18, 8)) // Counts of bytes.
	t.weight = c.float64()
	c.take(3*4 + c.since(17, 4)) // Settings.
	var clusters int64
	if c.version >= 19 {
		clusters = c.int32()
	}
	c.take(5*8 + c.since(18, 8) + c.since(19, 2+16*clusters))
	if c.version >= 20 {
		c.object() // TIOFeatures.
	}
}

func (r record) branch(class string, object *cursor) (b branch, entries int64, ok bool) {
	c := object.object()
	if class != "TBranch" { // One of objects, which begins with its TBranch or its TNamed.
		if c = c.object(); class != "TBranchClones" {
			c = c.object()
		}
		return branch{name: c.name()}, 0, !c.failed
	}
	b.name = c.object().name()
	c.object()    // The attributes of fills.
	c.take(3 * 4) // Settings.
	written := c.int32()
	c.take(4 + c.since(10, 4))
	if c.version >= 13 {
		c.object() // TIOFeatures.
	}
	c.take(4)
	capacity := c.int32()
	c.take(4) // The split level.
	if entries = c.int64(); c.version < 10 {
		entries = int64(math.Float64frombits(uint64(entries)))
	}
	c.take(2*8 + c.since(11, 8)) // The first entry, and counts of bytes.
	stored := baskets{unflushed: map[int][]byte{}}
	_, children := c.list()
	if leaves, n := c.list(); n == 1 && children == 0 {
		stored.encoding = decodeLeaf(r.pointer(leaves))
	}
	if stored.encoding == nil {
		return b, entries, !c.failed && b.name != ""
	}
	held, n := c.list()
	for i := int64(0); i < n && !held.failed; i++ {
		if class, basket := r.pointer(held); class == "TBasket" && i <= written {
			stored.unflushed[int(i)] = unflushed(basket, stored.size)
		}
	}
	// Three arrays follow, each after a byte: the baskets' sizes, first entries and positions.
	c.take(1)
	sizes := &cursor{data: c.take(4 * capacity)}
	c.take(1 + (4+c.since(10, 4))*capacity)
	wide := c.int8() == 2 || c.version >= 10
	for ; written > 0 && !c.failed && !sizes.failed; written-- {
		stored.places = append(stored.places, [2]int64{c.position(wide), sizes.int32()})
	}
	b.kind, b.runs = stored.kind, stored.runs
	return b, entries, !c.failed && !sizes.failed
}

// basketEntries reads the header of a basket that follows its key, as far as the number of entries.
func basketEntries(c *cursor) int64 {
	c.take(2 + 4) // The version and the buffer's size.
	if c.int32() < 0 {
		c.take(1) // Feature bits.
	}
	return c.int32()
}

// unflushed returns the values of a basket that has no record of its own. They end it.
func unflushed(basket *cursor, valueSize int64) []byte {
	basket.key()
	size := basketEntries(basket) * valueSize
	if basket.take(int64(len(basket.data)) - size); basket.failed {
		return nil
	}
	return basket.data
}

func (b baskets) runs(f *File) iter.Seq2[run, error] {
	return func(yield func(run, error) bool) {
		for i, place := range b.places {
			values, err := b.unflushed[i], error(nil)
			if place[0] != 0 || values == nil {
				values, err = b.basket(f, place[0], place[1])
			}
			if !yield(b.run(values), err) {
				return
			}
		}
		yield(b.run(b.unflushed[len(b.places)]), nil)
	}
}

func (b baskets) run(data []byte) run {
	values := &cursor{data: data}
	return run{int64(len(data)) / b.size, func() float64 { return b.read(values) }}
}

func (b baskets) basket(f *File, at, size int64) ([]byte, error) {
	record := f.read(at, size)
	whole := record.data
	k := record.key()
	used := basketEntries(record) * b.size
	if record.failed || k.class != "TBasket" || k.at != at || k.size != size || k.keySize < 0 || k.keySize > size || used < 0 || used > k.objectSize {
		return nil, errDamaged
	}
	values, err := (&cursor{data: whole[k.keySize:]}).contents(k.objectSize)
	if err != nil {
		return nil, err
	}
	return values[:used], nil
}
