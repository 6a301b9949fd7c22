// Package files reads the user's inputs and writes outputs safely.
//
// Wherever a path is read, "-" is standard input and gzip is undone. Errors name the file.
package files

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/wilks-hep/wilks/internal/huge"
)

const (
	// maxSize is the most that Read and ReadText accept, in bytes after decompression.
	maxSize = 1 << 30
	// maxUnmeasured is how much of a gzip file is kept before its length is known.
	maxUnmeasured = 128 << 20
	bufferSize    = 32 << 10
	gzipMagic     = "\x1f\x8b"
)

// stdin is what "-" reads, or nil for the process's standard input.
var stdin atomic.Pointer[io.Reader]

// SetStdin makes "-" stand for a reader, throughout the process.
func SetStdin(r io.Reader) { stdin.Store(&r) }

// Name returns what to call a path in a message.
func Name(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// Extension returns the end of a file's name in lower case, such as ".pdf".
func Extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// Read returns the contents of a file.
func Read(path string) ([]byte, error) {
	return readAll(path, false, maxSize)
}

// ReadText returns the contents of a file as UTF-8 without a byte order mark.
func ReadText(path string) ([]byte, error) {
	return readAll(path, true, maxSize)
}

// OpenText is ReadText as a stream, which has no size limit.
// Errors from reading the stream do not name the file.
func OpenText(path string) (io.ReadCloser, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	text, err := decode(file, true)
	if err != nil {
		_ = file.Close()
		return nil, named(path, err)
	}
	return struct {
		io.Reader
		io.Closer
	}{text, file}, nil
}

// held is an open file of the Memory.
type held struct{ *io.SectionReader }

func (held) Close() error { return nil }

// Open returns the bytes of a file as they are stored.
func Open(path string) (io.ReadCloser, error) {
	if path == "-" {
		Record(path)
		if given := stdin.Load(); given != nil {
			return io.NopCloser(*given), nil
		}
		return io.NopCloser(os.Stdin), nil
	}
	if contents, found := InMemory[[]byte](path); found {
		Record(path)
		return held{io.NewSectionReader(bytes.NewReader(contents), 0, int64(len(contents)))}, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, named(path, err)
	}
	Record(path)
	return file, nil
}

// decode undoes gzip and, for text, a byte order mark.
func decode(stored io.Reader, text bool) (contents io.Reader, err error) {
	buffered := bufio.NewReaderSize(stored, bufferSize)
	magic, err := buffered.Peek(2)
	if contents = buffered; string(magic) == gzipMagic {
		contents, err = gzip.NewReader(buffered)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if !text {
		return contents, nil
	}
	// Most texts have no mark, and are spared the copies that a transformer makes.
	buffered = bufio.NewReaderSize(contents, bufferSize)
	first, err := buffered.Peek(1)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if len(first) == 0 || first[0] < utf8.RuneSelf {
		return buffered, nil
	}
	return transform.NewReader(buffered, unicode.BOMOverride(transform.Nop)), nil
}

func readAll(path string, text bool, limit int64) ([]byte, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	stored, err := rereadable(file, limit)
	var contents []byte
	if err == nil {
		contents, err = readStored(stored, text, limit)
	}
	if err != nil {
		return nil, named(path, err)
	}
	return contents, nil
}

func tooLarge(limit int64) error {
	return fmt.Errorf("the contents exceed the limit of %d MiB", limit>>20)
}

// rereadable returns a regular file as it is, and a copy of anything else.
func rereadable(source io.Reader, limit int64) (*io.SectionReader, error) {
	if file, ok := source.(held); ok {
		return file.SectionReader, nil
	}
	if file, ok := source.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
			return io.NewSectionReader(file, 0, info.Size()), nil
		}
	}
	// Pieces leave no garbage, so that refusing takes no more memory than the limit.
	var pieces [][]byte
	for size := int64(0); size <= limit; {
		piece := bytes.NewBuffer(make([]byte, 0, 1<<20))
		n, err := piece.ReadFrom(io.LimitReader(source, int64(piece.Cap()-bytes.MinRead)))
		if err != nil {
			return nil, err
		}
		if n == 0 {
			return io.NewSectionReader(bytes.NewReader(slices.Concat(pieces...)), 0, size), nil
		}
		pieces, size = append(pieces, piece.Bytes()), size+n
	}
	return nil, tooLarge(limit)
}

// readStored decodes a file into a buffer of the expected size. If the contents are longer, it
// measures them without keeping any and starts again, so a small file cannot fill the memory.
func readStored(stored *io.SectionReader, text bool, limit int64) ([]byte, error) {
	if stored.Size() > limit {
		return nil, tooLarge(limit)
	}
	for size := min(expectedSize(stored), limit); size <= limit; {
		source, err := decode(io.NewSectionReader(stored, 0, stored.Size()), text)
		if err != nil {
			return nil, err
		}
		contents := bytes.NewBuffer(huge.Make[byte](int(size) + bytes.MinRead)[:0])
		if _, err := contents.ReadFrom(io.LimitReader(source, size)); err != nil {
			return nil, err
		}
		rest, err := io.Copy(io.Discard, io.LimitReader(source, limit+1-size))
		if size += rest; err != nil || rest == 0 {
			return contents.Bytes(), err
		}
	}
	return nil, tooLarge(limit)
}

// expectedSize returns a file's length or, within reason, the one that its gzip trailer states.
func expectedSize(stored *io.SectionReader) int64 {
	var magic [len(gzipMagic)]byte
	var trailer [4]byte
	_, _ = stored.ReadAt(magic[:], 0)
	if _, err := stored.ReadAt(trailer[:], stored.Size()-4); err != nil || string(magic[:]) != gzipMagic {
		return stored.Size()
	}
	return min(int64(binary.LittleEndian.Uint32(trailer[:])), maxUnmeasured)
}

// named puts the user's own path before the cause of an error.
func named(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("the compressed file is cut short: %w", err)
	}
	return fmt.Errorf("%s: %w", Name(path), err)
}
