// Package checkpoint keeps finished pieces of work, each under a digest of all that it depends on:
// in a folder, so that a run can resume, or in a shard's file, so that runs can be merged.
package checkpoint

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"math"
	"os"
	"reflect"
	"sync"

	"github.com/wilks-hep/wilks/model"
)

// Digest returns a name for the contents of values. It takes in every field, exported or not,
// follows pointers, and passes over functions.
func Digest(values ...any) string {
	d := digester{out: sha256.New(), buffer: make([]byte, 0, 2*flushSize)}
	d.add(reflect.ValueOf(values))
	_, _ = d.out.Write(d.buffer) // a hash takes every write
	return hex.EncodeToString(d.out.Sum(nil))
}

const flushSize = 4096

type digester struct {
	out    hash.Hash
	buffer []byte
}

func (d *digester) number(n uint64) { d.buffer = binary.LittleEndian.AppendUint64(d.buffer, n) }

func (d *digester) text(s string) {
	d.number(uint64(len(s)))
	d.buffer = append(d.buffer, s...)
}

func (d *digester) add(v reflect.Value) {
	if len(d.buffer) >= flushSize {
		_, _ = d.out.Write(d.buffer)
		d.buffer = d.buffer[:0]
	}
	switch kind := v.Kind(); {
	case kind == reflect.Func:
	case v.CanFloat():
		d.number(math.Float64bits(v.Float()))
	case v.CanInt():
		d.number(uint64(v.Int()))
	case kind == reflect.String:
		d.text(v.String())
	case kind == reflect.Slice, kind == reflect.Array:
		d.number(uint64(v.Len()))
		for i := range v.Len() {
			d.add(v.Index(i))
		}
	case kind == reflect.Struct:
		for i := range v.NumField() {
			d.add(v.Field(i))
		}
	case (kind == reflect.Pointer || kind == reflect.Interface) && !v.IsNil():
		d.text(v.Elem().Type().String())
		d.add(v.Elem())
	default:
		d.text(fmt.Sprintf("%#v", v))
	}
}

// Build returns a digest of the running executable. Unlike a version number, it tells apart any two builds.
// If the executable cannot be read, it is a name that no other process has.
var Build = sync.OnceValue(func() string {
	sum := sha256.New()
	if _, err := io.Copy(sum, executable); err != nil {
		return rand.Text()
	}
	return hex.EncodeToString(sum.Sum(nil))
})

// executable is opened as the program starts, since a new build may take its path during a long run.
// If that fails it is nil, and reading it fails too.
var executable = func() *os.File {
	path, _ := os.Executable()
	file, _ := os.Open(path)
	return file
}()

// GridDigest is Digest for a grid and the models of its points.
func GridDigest(grid *model.Grid) string {
	parts := []any{grid}
	for _, p := range grid.Points {
		m, _ := p.Model() // a point that fails is reported in its place
		parts = append(parts, Digest(m))
	}
	return Digest(parts...)
}
