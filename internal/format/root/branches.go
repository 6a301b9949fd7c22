package root

import (
	"errors"
	"fmt"
)

// A tree is what a TTree's record says: its branches and where their values are.
type tree struct {
	entries int64
	// weight multiplies that of every entry.
	weight   float64
	branches []branch
}

// A branch is a column of a tree. Only a flat one, with one number per entry, has more than a name.
type branch struct {
	name string
	// encoding is nil unless it is flat.
	*encoding
	// baskets holds the position in the file and the size of each run of values.
	baskets [][2]int64
	// unflushed holds the last values, where they are in the tree's own record.
	unflushed []byte
}

// tree reads the members of TTree as far as its branches.
func (r record) tree(class string) (*tree, error) {
	c := &cursor{data: r.payload}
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
		b, ok := r.branch(r.pointer(list))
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

func (r record) branch(class string, object *cursor) (b branch, ok bool) {
	c := object.object()
	if class != "TBranch" { // One of objects, which begins with its TBranch or its TNamed.
		if c = c.object(); class != "TBranchClones" {
			c = c.object()
		}
		return branch{name: c.name()}, !c.failed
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
	c.take(4 + 3*8 + c.since(11, 8)) // The split level, and counts of entries and bytes.
	_, children := c.list()
	if leaves, n := c.list(); n == 1 && children == 0 {
		b.encoding = decodeLeaf(r.pointer(leaves))
	}
	if b.encoding == nil {
		return b, !c.failed && b.name != ""
	}
	baskets, n := c.list()
	for i := int64(0); i < n && !baskets.failed; i++ {
		if class, basket := r.pointer(baskets); class == "TBasket" && i == written {
			b.unflushed = unflushed(basket, b.size)
		}
	}
	// Three arrays follow, each after a byte: the baskets' sizes, first entries and positions.
	c.take(1)
	sizes := &cursor{data: c.take(4 * capacity)}
	c.take(1 + (4+c.since(10, 4))*capacity)
	wide := c.int8() == 2 || c.version >= 10
	for ; written > 0 && !c.failed && !sizes.failed; written-- {
		b.baskets = append(b.baskets, [2]int64{c.position(wide), sizes.int32()})
	}
	return b, !c.failed && !sizes.failed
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

// A column reads a flat branch's values in order, holding one basket at a time.
type column struct {
	file *File
	branch
	values cursor
}

func (c *column) next() (float64, error) {
	for len(c.values.data) == 0 {
		var err error
		switch {
		case len(c.baskets) > 0:
			c.values.data, err = c.basket(c.baskets[0][0], c.baskets[0][1])
			c.baskets = c.baskets[1:]
		case len(c.unflushed) > 0:
			c.values.data, c.unflushed = c.unflushed, nil
		default:
			err = errors.New("it has fewer entries than the tree")
		}
		if err != nil {
			return 0, fmt.Errorf("branch %q: %w", c.name, err)
		}
	}
	return c.read(&c.values), nil
}

func (c *column) basket(at, size int64) ([]byte, error) {
	record := c.file.read(at, size)
	whole := record.data
	k := record.key()
	used := basketEntries(record) * c.size
	if record.failed || k.class != "TBasket" || k.at != at || k.size != size || k.keySize < 0 || k.keySize > size || used < 0 || used > k.objectSize {
		return nil, errDamaged
	}
	values, err := k.contents(&cursor{data: whole[k.keySize:]})
	if err != nil {
		return nil, err
	}
	return values[:used], nil
}
