package root

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/zeebo/xxh3"
)

// This file and pages.go follow the RNTuple Binary Format Specification 1.0.1.0, which ROOT keeps in tree/ntuple/doc.
// All but the anchor is little-endian.

// ntupleClass is the class of an RNTuple's anchor, the only part of it that has a key.
const ntupleClass = "ROOT::RNTuple"

// The types of envelopes.
const (
	headerEnvelope = 1 + iota
	footerEnvelope
	pageListEnvelope
)

// An ntuple is what the envelopes of an RNTuple say.
type ntuple struct {
	// maxKeySize is the size past which a page is stored in pieces, or 0.
	maxKeySize int64
	fields     []field
	columns    []columnFormat
	clusters   []cluster
	entries    int64
}

// A field is a value of each entry, or a part of one.
type field struct {
	name, typeName string
	parent         int64
	role           fieldRole
	// isArray marks a field that is repeated a fixed number of times.
	isArray bool
	// columns holds indices of ntuple.columns. Those of a number are its representations, one of which each cluster uses.
	columns []int
}

type fieldRole int64

const (
	plainField  fieldRole = 0
	recordField fieldRole = 2
)

// A cluster is a range of entries.
type cluster struct {
	first, entries int64
	// pages holds the list of each column's pages, undecoded. It lacks the columns that were added later.
	pages [][]byte
}

// A blob is the place of an envelope or a page in the file, and its size before compression.
type blob struct {
	at, size, unpacked int64
}

// ntuple reads an RNTuple from its anchor.
func (f *File) ntuple(c *cursor) (*tree, error) {
	anchor := c.object()
	if anchor.failed || xxh3.Hash(anchor.data) != uint64(c.int64()) {
		return nil, errChecksum
	}
	if epoch := anchor.int16(); epoch != 1 {
		return nil, fmt.Errorf("it is an RNTuple of epoch %d, and only epoch 1 is read; histogram it with ROOT", epoch)
	}
	anchor.take(3 * 2) // The rest of the version.
	header := blob{anchor.int64(), anchor.int64(), anchor.int64()}
	footer := blob{anchor.int64(), anchor.int64(), anchor.int64()}
	n := &ntuple{maxKeySize: anchor.int64()}
	if err := n.read(func(b blob) ([]byte, error) { return n.load(f, b, false) }, header, footer); err != nil {
		return nil, err
	}
	return n.tree(), nil
}

var errChecksum = fmt.Errorf("%w: a checksum does not match; copy it again", errDamaged)

// load returns the contents of a blob, which may be followed by the checksum of its stored bytes.
func (n *ntuple) load(f *File, b blob, hasChecksum bool) ([]byte, error) {
	size := b.size
	if hasChecksum {
		size += 8
	}
	if n.maxKeySize > 0 && size > n.maxKeySize {
		return nil, errors.New("it is stored in pieces, which is not supported; write it with the default of SetMaxKeySize")
	}
	all := f.read(b.at, size)
	stored := &cursor{data: all.take(b.size)}
	stored.failed = all.failed
	if hasChecksum && !all.failed && xxh3.Hash(stored.data) != all.little(8) {
		return nil, errChecksum
	}
	return stored.contents(b.unpacked)
}

// openEnvelope returns the payload of an envelope, and its checksum.
func openEnvelope(load func(blob) ([]byte, error), b blob, kind uint64) (payload *cursor, checksum uint64, err error) {
	data, err := load(b)
	if err != nil {
		return nil, 0, err
	}
	whole := &cursor{data: data}
	payload = &cursor{data: whole.take(int64(len(data)) - 8)}
	checksum = whole.little(8)
	switch {
	case whole.failed || xxh3.Hash(payload.data) != checksum:
		return nil, 0, errChecksum
	case payload.little(8) != uint64(len(data))<<16|kind:
		return nil, 0, errDamaged
	}
	return payload, checksum, nil
}

// read decodes the header, the footer and the lists of pages.
func (n *ntuple) read(load func(blob) ([]byte, error), headerBlob, footerBlob blob) error {
	header, checksum, err := openEnvelope(load, headerBlob, headerEnvelope)
	if err != nil {
		return err
	}
	footer, _, err := openEnvelope(load, footerBlob, footerEnvelope)
	if err != nil {
		return err
	}
	if features := header.little(8) | footer.little(8); features != 0 {
		return fmt.Errorf("it uses newer features of RNTuple (flags %#x), which are not supported; histogram it with ROOT", features)
	}
	for range 3 { // Its name, its description and its writer.
		header.littleText()
	}
	if footer.little(8) != checksum || !n.readSchema(header) || !n.readSchema(footer.frame()) {
		return errDamaged
	}
	seen := map[int64]bool{}
	for group := range footer.frames() {
		group.take(8 + 8 + 4) // Its entries and clusters, which the list repeats.
		unpacked := int64(group.little(8))
		link := group.locator()
		link.unpacked = unpacked
		if group.failed || seen[link.at] {
			return errDamaged
		}
		seen[link.at] = true
		list, _, err := openEnvelope(load, link, pageListEnvelope)
		if err != nil {
			return err
		}
		if list.little(8) != checksum || !n.readClusters(list) {
			return errDamaged
		}
	}
	if footer.failed {
		return errDamaged
	}
	return nil
}

// readSchema adds the fields and columns of the header, or those that the footer says were added while writing.
func (n *ntuple) readSchema(c *cursor) (ok bool) {
	const isArray, isDeferred, hasRange = 1, 1, 2
	if !c.failed && len(c.data) == 0 {
		return true
	}
	for r := range c.frames() {
		r.take(2 * 4) // Versions.
		f := field{parent: int64(r.little(4)), role: fieldRole(r.little(2)), isArray: r.little(2)&isArray != 0}
		f.name, f.typeName = r.littleText(), r.littleText()
		n.fields = append(n.fields, f)
	}
	attach := func(column, field uint64) {
		if c.failed = c.failed || column >= uint64(len(n.columns)) || field >= uint64(len(n.fields)); !c.failed {
			n.fields[field].columns = append(n.fields[field].columns, int(column))
		}
	}
	for r := range c.frames() {
		format := columnFormat{code: int(r.little(2)), bits: int64(r.little(2))}
		field, flags := r.little(4), r.little(2)
		format.representation = int(r.little(2))
		if flags&isDeferred != 0 {
			format.firstEntry = int64(r.little(8))
		}
		if flags&hasRange != 0 {
			format.low, format.high = math.Float64frombits(r.little(8)), math.Float64frombits(r.little(8))
		}
		n.columns = append(n.columns, format)
		attach(uint64(len(n.columns)-1), field)
	}
	for alias := range c.frames() {
		attach(alias.little(4), alias.little(4))
	}
	return !c.failed
}

// readClusters adds the clusters of a list of pages, which must follow the earlier ones without a gap.
func (n *ntuple) readClusters(list *cursor) (ok bool) {
	const isSharded = 1
	next := len(n.clusters)
	for summary := range list.frames() {
		c := cluster{first: int64(summary.little(8)), entries: int64(summary.little(7))}
		if c.first != n.entries || summary.little(1)&isSharded != 0 || n.entries+c.entries < 0 {
			return false
		}
		n.clusters, n.entries = append(n.clusters, c), n.entries+c.entries
	}
	for columns := range list.frames() {
		if next == len(n.clusters) {
			return false
		}
		for pages := range columns.items() {
			n.clusters[next].pages = append(n.clusters[next].pages, pages.data)
		}
		next++
	}
	return !list.failed && next == len(n.clusters)
}

// tree lists the fields at the top and in records, the latter as "muon.pt".
func (n *ntuple) tree() *tree {
	t := &tree{entries: n.entries, weight: 1}
	listed := map[int64]int{} // The branch of each field that occurs once in an entry.
	for id, f := range n.fields {
		name := f.name
		if f.parent != int64(id) {
			i, isListed := listed[f.parent]
			if !isListed || n.fields[f.parent].isArray || len(t.branches[i].name) > longestName {
				continue
			}
			switch n.fields[f.parent].role {
			case recordField:
				name = t.branches[i].name + "." + name
				if strings.HasPrefix(f.name, ":") { // A base class, whose members are those of its heir.
					listed[int64(id)] = i
					continue
				}
			case plainField: // An enum or an atomic, which wraps its number.
				t.branches[i], listed[int64(id)] = n.branch(t.branches[i].name, f), i
				continue
			default:
				continue
			}
		}
		listed[int64(id)] = len(t.branches)
		t.branches = append(t.branches, n.branch(name, f))
	}
	return t
}
