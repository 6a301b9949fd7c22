package root

import (
	"slices"
	"strings"
	"testing"
)

// testdata/containers.C writes the file.
func TestHistogramsInContainers(t *testing.T) {
	f := open(t, "containers.root")
	for name, want := range map[string]float64{
		"SR/list/first": 1, "SR/list;1/first": 1, "SR/list/inner/deep": 2, "SR/list/labelled": 3, "stack/top": 6, "stack/qcd": 7,
		"canvas/canvas_1/stack/qcd": 7, "canvas/canvas_2/data": 8,
	} {
		if h, err := f.Histogram(name); err != nil || h.Total().Sum != want {
			t.Errorf("%s is %v, %v; want %g", name, h, err, want)
		}
	}
	for name, want := range map[string]string{
		"SR/list/twice": "several objects", "SR/list/profile": "means", "stack": `"stack/top" and "stack/qcd"`, "stack/qdc": `"stack/qcd"`,
	} {
		if _, err := f.Histogram(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", name, err, want)
		}
	}
	copies := f.namesOf(func(o Object) bool { return o.Err != nil || o.IsCopy && o.IsHistogram() })
	if !slices.Equal(copies, []string{"stack/top", "canvas/canvas_1/stack/top", "canvas/canvas_1/stack/qcd"}) {
		t.Errorf("the copies are %q", copies)
	}
}

func TestDoubtfulContents(t *testing.T) {
	f := open(t, "containers.root")
	for name, want := range map[string]string{"average": "kIsAverage", "normalised": "total of 50", "full": "32767", "top": "", "unfilled": ""} {
		if h, err := f.Stored(name); err != nil || h.Validate() != nil || !strings.Contains(h.Doubt, want) || want == "" && h.Doubt != "" {
			t.Errorf("%s is %v, %v; want the doubt %q", name, h, err, want)
		}
	}
	if _, _, err := f.Branches("byBranch"); err == nil || !strings.Contains(err.Error(), "SetEntries") {
		t.Errorf("a tree that counts no entries gave %v", err)
	}
}

// FuzzContainer changes a container's record after decompression, where no checksum stands in the way.
func FuzzContainer(f *testing.F) {
	file := open(f, "containers.root")
	for _, name := range []string{"SR/list", "stack", "canvas"} {
		r, _, _ := file.object(file.key(name))
		f.Add(file.Class(name), r.keySize, r.payload)
	}
	f.Fuzz(func(_ *testing.T, class string, keySize int64, payload []byte) {
		members, err := file.lazyInventory(&key{class: class, within: &record{payload, keySize}, object: payload})()
		if err != nil {
			return
		}
		for _, k := range members.keys {
			if dimensions(k.class) > 0 {
				_, _ = file.histogram(k)
			}
		}
	})
}
