package root

import (
	"encoding/binary"
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"
)

// written returns what testdata/ntuples.C and ntuples.py put in a field of entry i.
func written(name string, i int) float64 {
	switch {
	case strings.HasPrefix(name, "real"):
		return float64(i%100-50) / 4
	case strings.HasPrefix(name, "signed"):
		return float64(i%100 - 50)
	case strings.HasPrefix(name, "unsigned"):
		return float64(i % 100)
	case name == "third" && i%3 != 0, name == "late" && i < 130:
		return 0
	}
	return map[string]float64{"third": 1, "late": 7, "nJets": float64(i % 4), "pair._0": float64(i), "pair._1": float64(-i), "hash": math.MaxUint64}[name]
}

func values(f *File, t *tree, name string) ([]float64, error) {
	b, err := t.flat(name)
	if err != nil {
		return nil, err
	}
	c := f.column(b)
	defer c.stop()
	n := int(min(t.entries, blockSize))
	return c.block[:n], c.read(n)
}

func TestEveryTypeOfField(t *testing.T) {
	for _, c := range []struct {
		file, name string
		flat       int
	}{
		{"ntuples.root", "split", 21}, {"ntuples.root", "plain", 21}, {"ntuples.root", "zlib", 1}, {"ntuples.root", "lzma", 1},
		{"ntuples.root", "lz4", 1}, {"ntuples-uproot.root", "dir/events", 11},
	} {
		f := open(t, c.file)
		tree, err := f.tree(c.name)
		if err != nil {
			t.Fatal(c, err)
		}
		if names := tree.flatNames(); tree.entries != 300 || len(names) != c.flat {
			t.Errorf("%v has %d entries and the flat fields %q", c, tree.entries, names)
		}
		for _, name := range tree.flatNames() {
			want := make([]float64, 300)
			for i := range want {
				want[i] = written(name, i)
			}
			if got, err := values(f, tree, name); err != nil || !slices.Equal(got, want) {
				t.Errorf("%v: %s is %v, %v", c, name, got, err)
			}
		}
	}
}

func TestOtherFieldsAreRefusedByName(t *testing.T) {
	f := open(t, "ntuples.root")
	for _, name := range []string{"jets", "text", "array", "bitset", "optional", "pair"} {
		if _, err := f.Fill("split/"+name, Filling{Edges: []float64{0, 1}}); err == nil || !strings.Contains(err.Error(), name+`" is not one number`) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

func TestHalfPrecision(t *testing.T) {
	for bits, want := range map[uint64]float64{1: 0x1p-24, 0x3c00: 1, 0xc000: -2, 0x7bff: 65504, 0xfc00: math.Inf(-1)} {
		if got := halfPrecision(bits); got != want {
			t.Errorf("%#x is %g, want %g", bits, got, want)
		}
	}
}

// Even without compression, checksums cover all that an RNTuple's numbers depend on.
func TestDamagedNtuplesAreNeverMisread(t *testing.T) {
	data, err := os.ReadFile("testdata/ntuples.root")
	if err != nil {
		t.Fatal(err)
	}
	f, err := Parse("test", data)
	if err != nil {
		t.Fatal(err)
	}
	read := func() ([]float64, error) {
		tree, err := f.tree("plain")
		if err != nil {
			return nil, err
		}
		return values(f, tree, "real64")
	}
	want, _ := read()
	refused := 0
	for at := 0; at < len(data); at += 23 {
		data[at] ^= 0x10
		if got, err := read(); errors.Is(err, errDamaged) {
			refused++
		} else if !slices.Equal(got, want) {
			t.Errorf("damage at %d gave %v, %v", at, got, err)
		}
		data[at] ^= 0x10
	}
	if refused < 8*300/23 {
		t.Errorf("damage was noticed only %d times", refused)
	}
}

// FuzzNtuple changes the envelopes after decompression, and mends their checksums, which would stand in the way.
func FuzzNtuple(f *testing.F) {
	file := open(f, "ntuples.root")
	for _, name := range []string{"plain", "split", "zlib"} {
		_, anchor, _ := file.object(file.key(name))
		anchor.take(6 + 8)
		var envelopes [][]byte
		load := func(b blob) ([]byte, error) {
			data, err := new(ntuple).load(file, b, false)
			envelopes = append(envelopes, data)
			return data, err
		}
		if err := new(ntuple).read(load, blob{anchor.int64(), anchor.int64(), anchor.int64()}, blob{anchor.int64(), anchor.int64(), anchor.int64()}); err != nil {
			f.Fatal(err)
		}
		f.Add(envelopes[0], envelopes[1], envelopes[2], envelopes[3])
	}
	f.Fuzz(func(_ *testing.T, header, footer, first, second []byte) {
		envelopes, loaded := [][]byte{header, footer, first, second}, 0
		var headerSum uint64
		load := func(blob) ([]byte, error) {
			if loaded == len(envelopes) || len(envelopes[loaded]) < 32 {
				return nil, errDamaged
			}
			data := slices.Clone(envelopes[loaded])
			binary.LittleEndian.PutUint64(data, uint64(len(data)<<16|min(loaded+1, pageListEnvelope)))
			if loaded > 0 {
				binary.LittleEndian.PutUint64(data[[]int{0, 16, 8, 8}[loaded]:], headerSum)
			}
			sum := xxh3.Hash(data[:len(data)-8])
			if loaded++; loaded == 1 {
				headerSum = sum
			}
			return binary.LittleEndian.AppendUint64(data[:len(data)-8], sum), nil
		}
		if n := new(ntuple); n.read(load, blob{}, blob{}) == nil {
			tree := n.tree()
			for _, name := range tree.flatNames() {
				_, _ = values(file, tree, name)
			}
		}
	})
}
