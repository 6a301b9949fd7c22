package root

import (
	"errors"
	"fmt"
	"strconv"
)

const (
	// maxObject is the size in bytes of the largest record, after decompression.
	maxObject = 256 << 20
	maxDepth  = 64
	// folderSize is enough of a TDirectory record to hold the position of its keys.
	folderSize = 42
)

// read returns n bytes of the file, or none if they are not all there.
func (f *File) read(at, n int64) *cursor {
	if at < 0 || n < 0 || n > min(f.size-at, maxObject) {
		return &cursor{failed: true}
	}
	data := make([]byte, n)
	_, err := f.source.ReadAt(data, at)
	return &cursor{data: data, failed: err != nil}
}

// readContents follows the file's header to its top folder.
func (f *File) readContents() error {
	header := f.read(4, 59)
	wide := header.int32() >= 1000000
	begin := header.int32()
	end := header.position(wide)
	header.position(wide) // The list of free space, its size and its length.
	header.take(8)
	nameSize := header.int32()
	header.take(5) // The size of a position, and the compression.
	f.descriptionsAt = header.position(wide)
	if header.failed || end > f.size {
		return fmt.Errorf("the file is cut short at %d bytes; copy it again", f.size)
	}
	return f.readFolder("", begin+nameSize, 0, map[int64]bool{})
}

func (f *File) readFolder(prefix string, at int64, depth int, seen map[int64]bool) error {
	folder := f.read(at, folderSize)
	wide := folder.int16() > 1000
	folder.take(8) // Two dates.
	size := folder.int32()
	folder.take(4)
	folder.position(wide) // Its own position and its parent's.
	folder.position(wide)
	keysAt := folder.position(wide)
	switch {
	case folder.failed || seen[keysAt]:
		return errDamaged
	case depth > maxDepth:
		return fmt.Errorf("folders are nested more than %d deep", maxDepth)
	case keysAt == 0 && depth == 0:
		return errors.New("the file was not closed by the program that wrote it; hadd can recover it")
	case keysAt == 0:
		return nil
	}
	seen[keysAt] = true
	list := f.read(keysAt, size)
	own := *list
	list.take(own.key().keySize)
	for n := list.int32(); n > 0 && !list.failed; n-- {
		k := list.key()
		if k.class != "TDirectory" && k.class != "TDirectoryFile" {
			f.add(prefix+k.name, k)
		} else if err := f.readFolder(prefix+k.name+"/", k.at+k.keySize, depth+1, seen); err != nil {
			return err
		}
	}
	if own.failed || list.failed {
		return errDamaged
	}
	return nil
}

// A key heads a record: the key itself, then an object that may be compressed.
type key struct {
	class, name string
	cycle       int64
	// at and size are the record's place in the file. objectSize is before compression.
	at, size, keySize, objectSize int64
	// members is nil unless the object is a list or another container.
	members func() (*inventory, error)

	// An object in a container has no place of its own, but is a part of the container's record.
	within      *record
	object      []byte
	isAmbiguous bool
}

func (c *cursor) key() *key {
	k := &key{size: c.int32()}
	wide := c.int16() > 1000
	k.objectSize = c.int32()
	c.take(4) // A date.
	k.keySize, k.cycle, k.at = c.int16(), c.int16(), c.position(wide)
	k.cycle = max(k.cycle, -k.cycle) // TKey::Keep negates it.
	c.position(wide)                 // That of its folder.
	k.class, k.name = c.text(), c.text()
	c.text() // The title.
	return k
}

func (f *File) add(name string, k *key) {
	if isContainer(k.class) {
		k.members = f.lazyInventory(k)
	}
	f.keys[name+";"+strconv.FormatInt(k.cycle, 10)] = k
	earlier := f.keys[name]
	if earlier == nil {
		f.names = append(f.names, name)
	}
	f.cycles[name]++
	if earlier == nil || earlier.cycle < k.cycle {
		f.keys[name] = k
	}
}

// object returns the serialised object of a key, and the record that it is in.
func (f *File) object(k *key) (record, *cursor, error) {
	if k.isAmbiguous {
		return record{}, nil, errors.New("several objects in its list have that name; give each its own")
	}
	if k.within != nil {
		return *k.within, &cursor{data: k.object}, nil
	}
	payload, err := f.read(k.at+k.keySize, k.size-k.keySize).contents(k.objectSize)
	return record{payload, k.keySize}, &cursor{data: payload}, err
}

// contents decompresses all that is left, unless it has the given size already.
func (c *cursor) contents(size int64) ([]byte, error) {
	switch {
	case size > maxObject:
		return nil, fmt.Errorf("it exceeds the limit of %d MiB for one record; write it in smaller parts", maxObject>>20)
	case c.failed || size < 0:
		return nil, errDamaged
	case size == int64(len(c.data)):
		return c.data, nil
	}
	return unpack(c, int(size))
}
