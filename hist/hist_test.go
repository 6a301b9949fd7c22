package hist

import (
	"math"
	"reflect"
	"strings"
	"testing"
)

type f = []float64

func sample() *Histogram {
	return &Histogram{Edges: f{0, 1, 2, 3, 4, 5}, Sums: f{1, 2, 4, 8, 16}, Variances: f{1, 1, 1, 1, 1}, Underflow: Bin{32, 1}, Overflow: Bin{64, 1}}
}

func TestRebin(t *testing.T) {
	for _, c := range []struct {
		binning Binning
		want    Histogram
	}{
		{Binning{}, *sample()},
		{Binning{Factor: 2}, Histogram{Edges: f{0, 2, 4, 5}, Sums: f{3, 12, 16}, Variances: f{2, 2, 1}, Underflow: Bin{32, 1}, Overflow: Bin{64, 1}}},
		{Binning{Edges: f{1, 2.0000001, 4}, Overflow: true}, Histogram{Edges: f{1, 2, 4}, Sums: f{2, 92}, Variances: f{1, 4}, Underflow: Bin{33, 2}}},
		{Binning{Range: &Range{3, math.Inf(1)}, Underflow: true}, Histogram{Edges: f{3, 4, 5}, Sums: f{47, 16}, Variances: f{5, 1}, Overflow: Bin{64, 1}}},
	} {
		if got, err := sample().Rebin(c.binning); err != nil || !reflect.DeepEqual(*got, c.want) {
			t.Errorf("%+v gave %v, %v", c.binning, got, err)
		}
	}
	for want, binning := range map[string]Binning{
		"nearest are 1 and 2": {Edges: f{0, 1.5}},
		"must rise":           {Edges: f{2, 1}},
		"outside":             {Edges: f{2, 6}},
		"misses":              {Range: &Range{5, 9}},
		"no range or factor":  {Edges: f{0, 2}, Factor: 2},
	} {
		if _, err := sample().Rebin(binning); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gave %v, want %s", binning, err, want)
		}
	}
}

func TestScaleAndSum(t *testing.T) {
	h := sample()
	got, err := Sum("total", &Histogram{Sums: f{1, 0, 0, 0, 0}}, h.Scale(2), h)
	want := Histogram{Name: "total", Edges: h.Edges, Sums: f{4, 6, 12, 24, 48}, Variances: f{5, 5, 5, 5, 5}, Underflow: Bin{96, 5}, Overflow: Bin{192, 5}}
	if err != nil || !reflect.DeepEqual(*got, want) || !reflect.DeepEqual(h, sample()) {
		t.Errorf("got %v, %v, leaving %v", got, err, h)
	}
	for _, other := range []*Histogram{{Sums: f{1}}, {Edges: Uniform(5, 0, 5.1), Sums: h.Sums}, {Axes: []f{h.Edges, {0, 1}}, Sums: h.Sums}} {
		if _, err := Sum("total", h, other); err == nil {
			t.Errorf("%v was added", other)
		}
	}
}

func TestSystematicsFollowTheBins(t *testing.T) {
	h := &Histogram{Edges: f{0, 1, 2, 3}, Sums: f{10, 20, 30}, Systematics: []Systematic{
		{"lumi", f{1, 2, 3}, f{-1, -2, -3}}, {"syst", f{1, -1, 4}, f{0, 2, -4}},
	}}
	sum, err := Sum("total", h, h.Scale(2))
	if err != nil {
		t.Fatal(err)
	}
	got, err := sum.Rebin(Binning{Edges: f{0, 1, 2}, Overflow: true})
	want := []Systematic{{"lumi", f{3, 15}, f{-3, -15}}, {"syst", f{1, 3}, f{0, -2}}, {"syst", f{2, 6}, f{0, -4}}}
	if err != nil || !reflect.DeepEqual(got.Systematics, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestLabelledBinsAreMatchedByLabel(t *testing.T) {
	labelled := func(labels string, sums ...float64) *Histogram {
		return &Histogram{Name: labels, Edges: Uniform(len(sums), 0, float64(len(sums))), Labels: strings.Split(labels, ","), Sums: sums, Variances: sums}
	}
	first := labelled("ee,mm", 1, 2)
	got, err := Sum("total", first, labelled("em,mm,,", 10, 20, 0, 0), labelled("mm,ee", 100, 200))
	if err != nil || !reflect.DeepEqual(got.Labels, []string{"ee", "mm", "em"}) ||
		!reflect.DeepEqual(got.Sums, f{201, 122, 10}) || !reflect.DeepEqual(got.Variances, got.Sums) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := labelled("ee,em", 1, 1).InOrderOf(first); err == nil || !strings.Contains(err.Error(), `"em"`) {
		t.Errorf("contents were dropped: %v", err)
	}
	for want, others := range map[string][]*Histogram{
		"other names for the same": {labelled("EE,MM", 1, 2)},
		"could be in the order":    {labelled("mm,ee", 1, 2), {Sums: f{1, 2}}},
		"labels differ":            {labelled("mm,", 1, 2)},
	} {
		if _, err := Sum("total", append(others, first)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestOutside(t *testing.T) {
	h := &Histogram{Sums: f{30, 49}, Underflow: Bin{Sum: 1}, Overflow: Bin{Sum: 20}}
	if got := h.Outside(); got != "20% in its overflow" {
		t.Errorf("got %q", got)
	}
}

func TestABinHasItsLowerEdge(t *testing.T) {
	for x, want := range map[float64]int{-1: 0, 0: 0, 0.5: 0, 1: 1, 2.9: 1, 3: 2, 4: 2, 5: 2} {
		if got := FindBin([]float64{0, 1, 3, 4}, x); got != want {
			t.Errorf("%v is in bin %d, not %d", x, got, want)
		}
	}
}
