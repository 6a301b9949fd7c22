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
