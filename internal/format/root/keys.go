package root

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/klauspost/compress/zlib"
	"go-hep.org/x/hep/groot/rbytes"
	"go-hep.org/x/hep/groot/riofs"
)

const (
	// maxObject is the size in bytes of the largest histogram, after decompression.
	maxObject = 256 << 20
	maxDepth  = 64
	// folderSize is enough of a TDirectory record to hold the position of its keys.
	folderSize = 42
)

// read returns n bytes of the file, or none if they are not all there.
func (f *File) read(at, n int64) *cursor {
	if at < 0 || n < 0 || n > f.size-at {
		return &cursor{failed: true}
	}
	data := make([]byte, n)
	_, err := f.source.ReadAt(data, at)
	return &cursor{data: data, failed: err != nil}
}

// readContents follows the file's header to its top folder.
func (f *File) readContents() (err error) {
	defer recoverDamage(&err)
	header := f.read(4, 53)
	wide := header.int32() >= 1000000
	begin := header.int32()
	end := header.position(wide)
	header.position(wide) // The list of free space, its size and its length.
	header.take(8)
	nameSize := header.int32()
	header.take(5) // The width of positions, and the compression.
	f.classesAt, f.classesSize = header.position(wide), header.int32()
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
	keys, err := decodeKeys(f.read(keysAt, size))
	if err != nil {
		return err
	}
	for _, key := range keys {
		name := prefix + key.Name()
		if class := key.ClassName(); class != "TDirectory" && class != "TDirectoryFile" {
			f.add(name, key)
		} else if err := f.readFolder(name+"/", key.SeekKey()+int64(key.KeyLen()), depth+1, seen); err != nil {
			return err
		}
	}
	return nil
}

func decodeKeys(list *cursor) ([]*riofs.Key, error) {
	if list.failed {
		return nil, errDamaged
	}
	var own riofs.Key
	r := rbytes.NewRBuffer(list.data, nil, 0, nil)
	r.ReadObject(&own)
	r.SetPos(int64(own.KeyLen()))
	var keys []*riofs.Key
	for range r.ReadI32() {
		key := new(riofs.Key)
		if r.Len() <= 0 || key.UnmarshalROOT(r) != nil {
			return nil, errDamaged
		}
		keys = append(keys, key)
	}
	return keys, r.Err()
}

func (f *File) add(name string, key *riofs.Key) {
	f.keys[name+";"+strconv.Itoa(key.Cycle())] = key
	earlier := f.keys[name]
	if earlier == nil {
		f.names = append(f.names, name)
	}
	if earlier == nil || earlier.Cycle() < key.Cycle() {
		f.keys[name] = key
	}
}

// payload returns the serialised object of a key.
func (f *File) payload(key *riofs.Key) ([]byte, error) {
	stored := f.read(key.SeekKey()+int64(key.KeyLen()), int64(key.Nbytes()-key.KeyLen()))
	switch size := int(key.ObjLen()); {
	case stored.failed || size < 0:
		return nil, errDamaged
	case size > maxObject:
		return nil, fmt.Errorf("it exceeds the limit of %d MiB", maxObject>>20)
	case size == len(stored.data):
		return stored.data, nil
	case bytes.HasPrefix(stored.data, []byte("ZL")):
		return f.inflate(stored, size)
	}
	f.grootInUse.Lock()
	defer f.grootInUse.Unlock()
	groot, err := f.openGroot()
	if err != nil {
		return nil, err
	}
	key.SetFile(groot)
	return key.Bytes()
}

// inflate undoes ROOT's default compression. Unlike groot, it checks each block's checksum.
func (f *File) inflate(stored *cursor, size int) ([]byte, error) {
	out := bytes.NewBuffer(make([]byte, 0, min(size, 1<<20)+bytes.MinRead))
	inflater, _ := f.inflaters.Get().(io.ReadCloser)
	for out.Len() < size {
		method, packed, unpacked := string(stored.take(3)), stored.uint24(), stored.uint24()
		end := out.Len() + int(unpacked)
		if stored.failed || method != "ZL\x08" || end > size {
			return nil, errDamaged
		}
		block := bytes.NewReader(stored.take(packed))
		var err error
		if inflater == nil {
			inflater, err = zlib.NewReader(block)
		} else {
			err = inflater.(zlib.Resetter).Reset(block, nil)
		}
		if err == nil {
			_, err = out.ReadFrom(io.LimitReader(inflater, unpacked+1))
		}
		if err != nil || out.Len() != end {
			return nil, errDamaged
		}
	}
	f.inflaters.Put(inflater)
	return out.Bytes(), nil
}

// checkRecord unpacks a record before groot is let near it, as groot allocates whatever
// a damaged length says. It returns what the record's header holds after its key.
func (f *File) checkRecord(at, size int64) (*cursor, error) {
	var key riofs.Key
	record := f.read(at, size)
	r := rbytes.NewRBuffer(record.data, nil, 0, nil)
	if record.failed || key.UnmarshalROOT(r) != nil || key.SeekKey() != at || int64(key.Nbytes()) != size {
		return nil, errDamaged
	}
	_, err := f.payload(&key)
	return f.read(at+r.Pos(), int64(key.KeyLen())-r.Pos()), err
}

func (f *File) openGroot() (groot *riofs.File, err error) {
	if f.groot == nil {
		f.groot, err = riofs.NewReader(f.source)
	}
	return f.groot, err
}
