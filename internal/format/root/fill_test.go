package root

import (
	"math"
	"strings"
	"testing"
)

var everything = []float64{-1e9, 1e9}

// Each cut is compared with the same condition in Go, on the numbers that testdata/ntuples.C writes.
func TestCuts(t *testing.T) {
	f := open(t, "ntuples.root")
	type entry struct {
		x, n  float64
		third bool
	}
	for cut, holds := range map[string]func(entry) bool{
		"nJets>=2":                           func(e entry) bool { return e.n >= 2 },
		"nJets=2":                            func(e entry) bool { return e.n == 2 },
		"third":                              func(e entry) bool { return e.third },
		"third==kFALSE":                      func(e entry) bool { return !e.third },
		"!third*(nJets>0)":                   func(e entry) bool { return !e.third && e.n > 0 },
		"!(real32>1.f || third) && nJets!=1": func(e entry) bool { return e.x <= 1 && !e.third && e.n != 1 },
		"!!third":                            func(e entry) bool { return e.third },
		"!TMath::Abs(real32)*third":          func(e entry) bool { return e.x == 0 && e.third },
		"third || nJets>1 && real32<-.5":     func(e entry) bool { return e.third || e.n > 1 && e.x < -0.5 },
		"std::fabs(real64)<2.5e0":            func(e entry) bool { return math.Abs(e.x) < 2.5 },
		"-1 < real64 <= 3":                   func(e entry) bool { return -1 < e.x && e.x <= 3 },
		"(np.abs(real64)>1) & ~third":        func(e entry) bool { return math.Abs(e.x) > 1 && !e.third },
		"(nJets==0) | third":                 func(e entry) bool { return e.n == 0 || e.third },
		"not third and nJets%2==1":           func(e entry) bool { return !e.third && int(e.n)%2 == 1 },
		"third ? real64>0 : nJets/2>=1.5":    func(e entry) bool { return e.third && e.x > 0 || !e.third && e.n == 3 },
		"-real64^2>-4 && pair._0>=0":         func(e entry) bool { return e.x*e.x < 4 },
	} {
		var want float64
		for i := range 300 {
			if holds(entry{written("real", i), written("nJets", i), i%3 == 0}) {
				want += float64(i)
			}
		}
		h, err := f.Fill("split/real64", Filling{Edges: everything, Weights: []string{"pair._0"}, Cuts: []string{cut}})
		if err != nil || h.Sums[0] != want {
			t.Errorf("%s gave %v, %v; want %g", cut, h, err, want)
		}
	}
}

func TestDoubtfulCutsAreRefused(t *testing.T) {
	f := open(t, "ntuples.root")
	for cut, want := range map[string]string{
		"real64*(nJets>1)": "could be a weight", "nJets&2": "act on bits", "~nJets": "act on bits", "nJets>>1": "not supported",
		"third && third | third": "both | and &&", "not nJets>1": "could negate", "hash%2==0": "2^53", "njets>1": `"nJets"`,
		"jets[0]>1": "not one number", "2nJets>1": "2*x", "(third": "parentheses", "Sum$(third)": "no function", "third == '1'": "only numbers",
	} {
		if _, err := f.Fill("split/real64", Filling{Edges: everything, Cuts: []string{cut}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", cut, err, want)
		}
	}
}

// The tree has 100 entries at each of the masses 0 to 9, of weight 0.5.
func TestFormulasOnATree(t *testing.T) {
	f := open(t, "zlib.root")
	how := Filling{Edges: []float64{0, 0.3, 1}, Weights: []string{"4*weight"}}
	if _, err := f.Fill("events/mass/mass/mass", how); err == nil || !strings.Contains(err.Error(), "entry 0 has the value NaN") {
		t.Errorf("0/0 gave %v", err)
	}
	how.Cuts = []string{"mass>0", "mass<6"}
	if h, err := f.Fill("events/mass/mass/mass", how); err != nil || h.Sums[0] != 400 || h.Sums[1] != 400 || h.Overflow.Variance != 400 {
		t.Errorf("got %v, %v", h, err)
	}
}

func FuzzCut(f *testing.F) {
	file := open(f, "ntuples-uproot.root")
	f.Add("!(TMath::Abs(real32)>1.f) && ~third | (signed8%2==0 ? 1 : 0)")
	f.Fuzz(func(t *testing.T, cut string) {
		if h, err := file.Fill("dir/events/real64", Filling{Edges: everything, Cuts: []string{cut}}); err == nil && !(h.Sums[0] <= 300) {
			t.Errorf("%g entries pass", h.Sums[0])
		}
	})
}
