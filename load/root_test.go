package load

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/model"
)

// The files of this folder are written by the macros beside them.
const rootFiles = "../internal/format/root/testdata/"

func TestCutsMayHoldColons(t *testing.T) {
	// The tree has 100 entries at each of the masses 0 to 9, of weight 0.5.
	for settings, want := range map[string]float64{
		":bins=1,0,10:cut=TMath::Abs(mass-5)<2:weight=weight":      150,
		":cut=mass>4 ? mass<7 : mass==0:edges=0,10":                300,
		":weight=mass>4?0:weight:cut=mass>0:cut=mass<9:edges=0,10": 200,
	} {
		if h, err := Histogram(rootFiles + "zlib.root:events/mass" + settings); err != nil || h.Sums[0] != want {
			t.Errorf("%s gave %v, %v; want %g", settings, h, err, want)
		}
	}
}

func TestROOTSettings(t *testing.T) {
	for spec, want := range map[string]string{
		"zlib.root:D:cut=x>1":                          "only a ROOT tree",
		"zlib.root:events/mass:bins=1,0,10:cut=":       "write cut=",
		"zlib.root:events/mass:bins=1,0,10:edges=0,10": "once",
		"ntuples.root:split/real64":                    "add bins",
		"containers.root:normalised":                   "add :counts",
	} {
		if _, err := Histogram(rootFiles + spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", spec, err, want)
		}
	}
	if h, err := Histogram(rootFiles + "containers.root:normalised:counts"); err != nil || h.Sums[0] != 1 {
		t.Errorf("with :counts it is %v, %v", h, err)
	}
	if h, err := Histogram(rootFiles + "labels.root:grown:unlabelled"); err != nil || h.Labels != nil {
		t.Errorf("with :unlabelled it is %v, %v", h, err)
	}
}

// A draft that listed a histogram and its copy in a stack would count that background twice.
func TestDrawnCopiesAreListedOnce(t *testing.T) {
	contents, err := Inspect(rootFiles+"containers.root", Options{})
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, e := range contents.Entries {
		if e.Sums != nil && (strings.HasSuffix(e.Name, "top") || strings.HasSuffix(e.Name, "qcd")) {
			names = append(names, e.Name)
		}
	}
	if !slices.Equal(names, []string{"stack/qcd", "top"}) {
		t.Errorf("got %q", names)
	}
}

func TestLabelledCovariance(t *testing.T) {
	var r Reader
	defer r.Close()
	want := &model.Covariance{Labels: []string{"ee", "emu", "mumu"}, Matrix: [][]float64{{16, 1, 0}, {1, 25, 0}, {0, 0, 9}}}
	if c, err := r.Covariance(rootFiles+"labels.root:covariance", ""); err != nil || !reflect.DeepEqual(c, want) {
		t.Errorf("got %v, %v", c, err)
	}
}
