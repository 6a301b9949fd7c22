package root

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func open(t testing.TB, name string) *File {
	t.Helper()
	f, err := Open("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.Close)
	return f
}

// testdata/labels.C writes the file.
func TestLabels(t *testing.T) {
	f := open(t, "labels.root")
	for name, want := range map[string]struct {
		labels []string
		sums   []float64
	}{
		"grown":  {[]string{"mumu", "ee", "emu"}, []float64{2, 3, 4}},
		"jets":   {[]string{"", "one", ""}, []float64{0, 1, 0}},
		"plane":  {[]string{"0 to 10, mumu", "10 to 20, mumu", "0 to 10, ee", "10 to 20, ee"}, []float64{1, 0, 0, 2}},
		"zoomed": {nil, make([]float64, 5)},
	} {
		stored, err := f.Stored(name)
		if err != nil {
			t.Fatal(err)
		}
		if h := stored.Trimmed(); !slices.Equal(h.Labels, want.labels) || !slices.Equal(h.Sums, want.sums) || h.Validate() != nil {
			t.Errorf("%s is %v; want %v", name, h, want)
		}
	}
	// Datacards and XML match bins by position, so they need the spare ones.
	if h, err := f.Histogram("grown"); err != nil || !slices.Equal(h.Labels, []string{"mumu", "ee", "emu", ""}) {
		t.Errorf("untrimmed it is %v, %v", h, err)
	}
}

func TestZoom(t *testing.T) {
	f := open(t, "labels.root")
	for name, want := range map[string]*Zoom{"zoomed": {2, 4}, "unzoomed": nil} {
		if h, err := f.Stored(name); err != nil || !reflect.DeepEqual(h.Zoom, want) {
			t.Errorf("%s is %v, %v; want the zoom %v", name, h, err, want)
		}
	}
}

// testdata/buffers.py writes the file, with ROOT's own binning of each buffer.
func TestBuffersAreBinnedAsByROOT(t *testing.T) {
	f := open(t, "buffers.root")
	near := func(a, b []float64) bool { return floats.EqualApprox(a, b, 1e-12) }
	compared := 0
	for _, o := range f.Objects() {
		name, isPending := strings.CutPrefix(o.Name, "pending/")
		if !isPending {
			continue
		}
		got, err := f.Histogram(o.Name)
		want, wantErr := f.Histogram("binned/" + name)
		if err != nil || wantErr != nil {
			t.Fatal(err, wantErr)
		}
		if !near(got.Edges, want.Edges) || !slices.EqualFunc(got.Axes, want.Axes, near) || !near(got.Sums, want.Sums) || !near(got.Variances, want.Variances) ||
			!near([]float64{got.Underflow.Sum, got.Overflow.Sum}, []float64{want.Underflow.Sum, want.Overflow.Sum}) {
			t.Errorf("got %v\nwant %v", got, want)
		}
		compared++
	}
	if compared < 36 {
		t.Errorf("only %d histograms were compared", compared)
	}
}
