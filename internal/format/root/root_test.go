package root

import (
	"bytes"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/hist"
)

// stored is what testdata/make.C writes.
func stored() map[string]hist.Histogram {
	all := map[string]hist.Histogram{
		"plane": {
			Axes: [][]float64{{0, 1, 2}, {0, 10, 20, 30}}, Sums: []float64{11, 12, 21, 22, 31, 32},
			Underflow: hist.Bin{Sum: 10 + 20 + 30 + 40 + 1 + 2}, Overflow: hist.Bin{Sum: 3 + 13 + 23 + 33 + 43 + 41 + 42},
		},
		"SR/weighted;1": {Edges: []float64{0, 1, 10}, Sums: []float64{2, 0}, Variances: []float64{4, 0}},
		"SR/weighted":   {Edges: []float64{0, 1, 10}, Sums: []float64{2, 3}, Variances: []float64{4, 9}, Overflow: hist.Bin{Sum: 4, Variance: 16}},
	}
	for _, kind := range "CSILFD" {
		all[string(kind)] = hist.Histogram{
			Edges: []float64{0, 2, 4, 6}, Sums: []float64{-1, 0, 1}, Underflow: hist.Bin{Sum: -2}, Overflow: hist.Bin{Sum: 2},
		}
	}
	labelled := all["D"]
	labelled.Labels = []string{"first", "", ""}
	all["D"] = labelled
	return all
}

func contents(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/zlib.root")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestHistograms(t *testing.T) {
	var cache Cache
	defer cache.Close()
	for _, path := range []string{"testdata/zlib.root", "testdata/zstd.root", "testdata/lz4.root", "testdata/lzma.root"} {
		for name, want := range stored() {
			want.Name = name
			if got, err := cache.Histogram(path, name); err != nil || !reflect.DeepEqual(*got, want) {
				t.Errorf("%s:%s is %v, %v; want %v", path, name, got, err, want)
			}
		}
	}
}

func TestFill(t *testing.T) {
	f, err := Parse("test", contents(t))
	if err != nil {
		t.Fatal(err)
	}
	// Each of the masses 0 to 9 has 100 entries of weight 0.5.
	want := hist.Histogram{
		Name: "events/mass", Edges: []float64{1, 3, 9}, Sums: []float64{100, 300}, Variances: []float64{50, 150},
		Underflow: hist.Bin{Sum: 50, Variance: 25}, Overflow: hist.Bin{Sum: 50, Variance: 25},
	}
	if got, err := f.Fill("events/mass", Filling{Edges: want.Edges, Weights: []string{"weight"}}); err != nil || !reflect.DeepEqual(*got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	for name, want := range map[string]string{"events/jets": "not one number", "events/mas": `"mass"`, "event/mass": `"events"`, "D/x": "not TTree"} {
		if _, err := f.Fill(name, Filling{Edges: []float64{0, 1}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", name, err, want)
		}
	}
	for name, want := range map[string]string{"SR/weightd": `"SR/weighted"`, "profile": "TProfile", "events/mass": "add bins"} {
		if _, err := f.Histogram(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", name, err, want)
		}
	}
}

func TestTruncatedFilesAreRefused(t *testing.T) {
	data := contents(t)
	for size := range data {
		if _, err := Parse("test", data[:size]); err == nil {
			t.Fatalf("the first %d bytes were accepted", size)
		}
	}
}

func TestDamageToCompressedContentsIsNeverMisread(t *testing.T) {
	data := contents(t)
	whole, err := Parse("test", data)
	if err != nil {
		t.Fatal(err)
	}
	key, want := whole.key("plane"), stored()["plane"].Sums
	for at := key.at; at < key.at+key.size; at++ {
		data[at] ^= 0x10
		if got, err := whole.Histogram("plane"); err == nil && !reflect.DeepEqual(got.Sums, want) {
			t.Errorf("damage at %d gave %v", at, got.Sums)
		}
		data[at] ^= 0x10
	}
}

func FuzzFile(f *testing.F) {
	for _, name := range []string{"zlib", "zstd", "lz4", "lzma", "trees", "containers", "ntuples", "ntuples-uproot"} {
		data, err := os.ReadFile("testdata/" + name + ".root")
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Parse("fuzz", data)
		if err != nil {
			return
		}
		for _, o := range file.Objects() {
			if h, err := file.Histogram(o.Name); err == nil && h.Validate() != nil {
				t.Errorf("%v is invalid", h)
			}
			_, branches, _ := file.Branches(o.Name)
			for _, branch := range branches {
				_, _ = file.Fill(o.Name+"/"+branch, Filling{Edges: []float64{0, 1}})
			}
		}
	})
}

func FuzzHistogram(f *testing.F) {
	file, err := Parse("test", contents(f))
	if err != nil {
		f.Fatal(err)
	}
	for _, name := range []string{"plane", "SR/weighted", "C"} {
		r, _, _ := file.object(file.key(name))
		f.Add(file.Class(name), r.payload)
	}
	f.Fuzz(func(t *testing.T, class string, payload []byte) {
		if dimensions(class) == 0 {
			return
		}
		if h, err := (record{payload: payload}).histogram(class, &cursor{data: payload}); err == nil && len(h.Sums) == 0 {
			t.Error("there are no bins")
		}
	})
}

func TestDamagedBasketsAreRefused(t *testing.T) {
	data := contents(t)
	basket := bytes.Index(data, []byte("TBasket\x04mass\x06events"))
	for at := basket - 35; at < basket+100; at++ {
		data[at] ^= 0x7f
		if f, err := Parse("test", data); err == nil {
			if h, err := f.Fill("events/mass", Filling{Edges: []float64{1, 3, 9}}); err == nil && !reflect.DeepEqual(h.Sums, []float64{200, 600}) {
				t.Errorf("damage at %d gave %v", at, h.Sums)
			}
		}
		data[at] ^= 0x7f
	}
}

// Each branch of trees.root holds one value in all its 3000 entries, of which the last were never flushed.
func TestEveryTypeOfBranch(t *testing.T) {
	f, err := Open("testdata/trees.root")
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	for name, x := range map[string]float64{
		"types/O": 1, "types/B": -100, "types/b": 200, "types/S": -3e4, "types/s": 6e4, "types/I": -2e9, "types/i": 4e9,
		"types/L": -1e12, "types/l": 1e19, "types/F": 0.5, "types/D": 0.1, "types/f": -2.5, "types/d": 3, "tuple/y": 2,
	} {
		h, err := f.Fill(name, Filling{Edges: []float64{x, math.Nextafter(x, math.Inf(1))}})
		if weight := map[byte]float64{'y': 0.25, 'u': 1}[name[1]]; err != nil || h.Sums[0] != 3000*weight {
			t.Errorf("%s gave %v, %v", name, h, err)
		}
	}
	if _, branches, err := f.Branches("types"); err != nil || len(branches) != 13 {
		t.Errorf("the flat branches are %q, %v", branches, err)
	}
}

func TestDamagedTreesDoNotPanic(t *testing.T) {
	f, err := Open("testdata/trees.root")
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	k := f.key("tuple")
	r, _, _ := f.object(k)
	payload := r.payload
	refused := 0
	for at := range payload {
		payload[at] ^= 0x7f
		if fillAll(f, r, k.class) != nil {
			refused++
		}
		payload[at] ^= 0x7f
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}

func fillAll(f *File, r record, class string) error {
	decoded, err := r.tree(class, &cursor{data: r.payload})
	if err != nil || decoded.flatNames() == nil {
		return err
	}
	return f.visit(decoded, "0", Filling{Weights: decoded.flatNames()}, func(_, _ float64) {})
}

// FuzzTree changes a tree's record after decompression, where no checksum stands in the way.
func FuzzTree(f *testing.F) {
	file, err := Open("testdata/trees.root")
	if err != nil {
		f.Fatal(err)
	}
	defer file.Close()
	for _, name := range []string{"types", "tuple"} {
		k := file.key(name)
		r, _, _ := file.object(k)
		f.Add(k.class, k.keySize, r.payload)
	}
	f.Fuzz(func(_ *testing.T, class string, keySize int64, payload []byte) {
		_ = fillAll(file, record{payload, keySize}, class)
	})
}
