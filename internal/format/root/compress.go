package root

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/pierrec/xxHash/xxHash64"
	"github.com/ulikunitz/xz"
)

// maxBlock is the most that a compressed block holds, as its length has three bytes.
const maxBlock = 1 << 24

// unpack joins the contents of compressed blocks, which must make size bytes.
func unpack(stored *cursor, size int) ([]byte, error) {
	var out []byte
	for len(out) < size {
		method, packed, unpacked := string(stored.take(3)[:2]), stored.uint24(), int(stored.uint24())
		block, start := stored.take(packed), len(out)
		if stored.failed || unpacked == 0 || start+unpacked > size {
			return nil, errDamaged
		}
		out = slices.Grow(out, unpacked)[:start+unpacked]
		var ok bool
		switch method {
		case "ZL":
			ok = unpackZlib(out[start:], block)
		case "ZS":
			ok = unpackZstandard(out[start:], block)
		case "L4":
			ok = unpackLZ4(out[start:], block)
		case "XZ":
			r, err := xz.NewReader(bytes.NewReader(block))
			ok = err == nil && fills(out[start:], r)
		default:
			return nil, fmt.Errorf("%w, or has the unknown compression %q", errDamaged, method)
		}
		if !ok {
			return nil, errDamaged
		}
	}
	return out, nil
}

// fills reports whether a stream holds exactly what fits into out. Reaching its end verifies its checksum.
func fills(out []byte, r io.Reader) bool {
	if _, err := io.ReadFull(r, out); err != nil {
		return false
	}
	_, err := io.ReadFull(r, make([]byte, 1))
	return err == io.EOF
}

// inflaters holds zlib readers, which are costly to make.
var inflaters sync.Pool

func unpackZlib(out, block []byte) bool {
	var err error
	inflater, reused := inflaters.Get().(io.ReadCloser)
	if reused {
		err = inflater.(zlib.Resetter).Reset(bytes.NewReader(block), nil)
	} else {
		inflater, err = zlib.NewReader(bytes.NewReader(block))
	}
	if err != nil {
		return false
	}
	defer inflaters.Put(inflater)
	return fills(out, inflater)
}

var zstandard = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxBlock))
})

func unpackZstandard(out, block []byte) bool {
	decoder, err := zstandard()
	if err != nil {
		return false
	}
	contents, err := decoder.DecodeAll(block, out[:0])
	return err == nil && len(contents) == len(out) && copy(out, contents) > 0
}

// unpackLZ4 reads a raw block after its checksum.
func unpackLZ4(out, block []byte) bool {
	if len(block) < 8 || binary.BigEndian.Uint64(block) != xxHash64.Checksum(block[8:], 0) {
		return false
	}
	n, err := lz4.UncompressBlock(block[8:], out)
	return err == nil && n == len(out)
}
