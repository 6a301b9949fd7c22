package model_test

import (
	"math"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/model"
)

func TestErrorsOfData(t *testing.T) {
	background := simulated("b", []float64{40, 10.5, 0.7}, []float64{160, 31, 0.4})
	precise := simulated("b", background.Sums, []float64{0.4, 0.1, 0.01})
	squared := func(a, b, c float64) []float64 { return []float64{a * a, b * b, c * c} }
	for name, c := range map[string]struct {
		background        *hist.Histogram
		counts, variances []float64
		want              string
	}{
		"counts":               {precise, []float64{41, 12, 0}, []float64{41, 12, 0}, ""},
		"central intervals":    {precise, []float64{41, 12, 0}, squared(6.9, 4, 0.92), ""},
		"upper sides":          {precise, []float64{41, 1, 0}, squared(7.5, 2.3, 1.84), ""},
		"errors of zero":       {precise, []float64{41, 12, 0}, []float64{0, 0, 0}, ""},
		"the background":       {background, background.Sums, background.Variances, ""},
		"with a signal":        {background, []float64{43, 14.5, 2}, []float64{160.3, 31.4, 0.5}, ""},
		"drawn from it":        {background, []float64{35, 14, 0}, background.Variances, ""},
		"another simulation":   {background, []float64{43.1, 9.7, 0.9}, []float64{0.71, 0.23, 0.02}, "pseudo-data"},
		"prescaled":            {precise, []float64{60, 15, 5}, []float64{300, 75, 25}, "refused"},
		"weighted":             {precise, []float64{61.3, 15.2, 1}, []float64{170, 33, 1}, "refused"},
		"halved":               {precise, []float64{40.5, 10, 1}, []float64{20.25, 5, 0.5}, "refused"},
		"divided by the width": {precise, []float64{4.1, 0.6, 0.02}, []float64{0.41, 0.03, 0.0004}, "refused"},
	} {
		m, err := model.FromHistograms(typed(1, 1, 1), []*hist.Histogram{c.background}, simulated("d", c.counts, c.variances), model.HistogramOptions{})
		got := ""
		if err != nil && strings.Contains(err.Error(), ":poisson") {
			got = "refused"
		} else if err != nil || hasNote(m, "pseudo-data") {
			got = "pseudo-data"
		}
		if got != c.want {
			t.Errorf("%s: got %q, %v, want %q", name, got, err, c.want)
		}
	}

	data := simulated("d", []float64{600, 12, 1}, []float64{6000, 12, 1})
	beyond := model.RegionOptions{Binning: hist.Binning{Range: &hist.Range{Low: 1, High: math.Inf(1)}}}
	if _, err := model.FromHistograms(typed(1, 1, 1), []*hist.Histogram{precise}, data, model.HistogramOptions{RegionOptions: beyond}); err != nil {
		t.Errorf("a weighted bin outside the range gave %v", err)
	}
}

func TestNoisyVariationsAreNoted(t *testing.T) {
	nominal := simulated("b", []float64{100, 100}, []float64{4, 4})
	for want, varied := range map[bool][]*hist.Histogram{
		true:  {simulated("few events", []float64{108, 89}, []float64{100, 100})},
		false: {simulated("reweighted", []float64{101, 99}, []float64{4.1, 3.9}), simulated("large", []float64{150, 60}, []float64{100, 100})},
	} {
		for _, up := range varied {
			process := model.Process{Name: "b", Histogram: nominal, Variations: []model.Variation{{Parameter: "shower", Up: up}}}
			search, err := model.NewSearch(model.Region{Name: "SR", Backgrounds: []model.Process{process}})
			if err != nil {
				t.Fatal(err)
			}
			if m, err := search.Model(nil); err != nil || hasNote(m, "mostly noise") != want {
				t.Errorf("%s: the note should be there: %v; %v", up.Name, want, err)
			}
		}
	}
}

func TestSignalKeepsItsErrorWhereItIsEmpty(t *testing.T) {
	m := fromHistograms(t, model.RegionOptions{}, simulated("s", []float64{4, 0}, []float64{4, 2.25}), typed(10, 10))
	errs := m.Channels[0].Samples[0].BinErrors
	if len(errs) != 1 || errs[0].Errors[0] != 0 || errs[0].Errors[1] != 1.5 || errs[0].Parameters[1] != "staterror_SR_signal[1]" {
		t.Errorf("got %+v", errs)
	}
}

func TestASignalCannotMaskBinsOfAFinishedBackground(t *testing.T) {
	signal := &hist.Histogram{Sums: []float64{1, 0}, Masked: []int{1}}
	search, err := model.NewSearch(model.Region{Name: "SR", Backgrounds: []model.Process{{Histogram: typed(5, 6)}}})
	if err != nil {
		t.Fatal(err)
	}
	background, err := search.Model(nil)
	if err != nil {
		t.Fatal(err)
	}
	_, inSearch := search.Model(map[string][]model.Process{"SR": {{Histogram: signal}}})
	_, added := background.WithSignal(model.Signal{Yields: map[string]*hist.Histogram{"SR": signal}})
	for _, err := range []error{inSearch, added} {
		if err == nil || !strings.Contains(err.Error(), "masks bin 2") {
			t.Errorf("got %v", err)
		}
	}
}
