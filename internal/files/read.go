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

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the most that Read and ReadText accept, in bytes after decompression.
const MaxSize = 1 << 30

const (
	bufferSize = 32 << 10
	// maxDeflateRatio is the best that gzip can do, which exposes a false size in its trailer.
	maxDeflateRatio = 1032
)

// Name returns what to call a path in a message.
func Name(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// Read returns the contents of a file.
func Read(path string) ([]byte, error) {
	return readAll(path, false, MaxSize)
}

// ReadText returns the contents of a file as UTF-8 without a byte order mark.
func ReadText(path string) ([]byte, error) {
	return readAll(path, true, MaxSize)
}

// OpenText is ReadText as a stream, which has no size limit.
// Errors from reading the stream do not name the file.
func OpenText(path string) (io.ReadCloser, error) {
	return open(path, true)
}

type stream struct {
	io.Reader
	file *os.File
	// size is the expected length of the contents, or 0.
	size int64
}

func (s *stream) Close() error {
	if s.file == os.Stdin {
		return nil
	}
	return s.file.Close()
}

func open(path string, text bool) (*stream, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, named(path, err)
		}
	}
	Record(path)
	buffered := bufio.NewReaderSize(file, bufferSize)
	s := &stream{Reader: buffered, file: file}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		s.size = info.Size()
	}
	magic, err := buffered.Peek(2)
	if string(magic) == "\x1f\x8b" {
		s.size = inflatedSize(file, s.size)
		s.Reader, err = gzip.NewReader(buffered)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		_ = s.Close()
		return nil, named(path, err)
	}
	if text {
		s.Reader = transform.NewReader(s.Reader, unicode.BOMOverride(transform.Nop))
	}
	return s, nil
}

// inflatedSize returns the length that a gzip file's trailer states, or 0 if that cannot be right.
func inflatedSize(file *os.File, size int64) int64 {
	var trailer [4]byte
	if _, err := file.ReadAt(trailer[:], size-4); err != nil {
		return 0
	}
	stated := int64(binary.LittleEndian.Uint32(trailer[:]))
	if stated > size*maxDeflateRatio || stated > MaxSize {
		return 0
	}
	return stated
}

func readAll(path string, text bool, limit int64) ([]byte, error) {
	s, err := open(path, text)
	if err != nil {
		return nil, err
	}
	defer s.Close() //nolint:errcheck // It was only read.

	var contents bytes.Buffer
	if s.size <= limit {
		contents = *bytes.NewBuffer(make([]byte, 0, s.size+bytes.MinRead))
		if s.size, err = contents.ReadFrom(io.LimitReader(s, limit+1)); err != nil {
			return nil, named(path, err)
		}
	}
	if s.size > limit {
		return nil, fmt.Errorf("%s: the contents exceed the limit of %d MiB", Name(path), limit>>20)
	}
	return contents.Bytes(), nil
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
