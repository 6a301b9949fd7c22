package model_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/model"
)

// withSource returns the histogram with one more symmetric, correlated error.
func withSource(h *hist.Histogram, name string, up ...float64) *hist.Histogram {
	c := *h
	c.Systematics = append(slices.Clip(h.Systematics), hist.Systematic{Name: name, Up: up, Down: typed(up...).Scale(-1).Sums})
	return &c
}

func parameterNames(m *model.Model) string {
	var names []string
	for _, p := range m.Parameters {
		names = append(names, p.Name)
	}
	return strings.Join(names, " ")
}

func hasNote(m *model.Model, text string) bool {
	return slices.ContainsFunc(m.Notes, func(note string) bool { return strings.Contains(note, text) })
}

func TestStoredSystematicsSpanTheBins(t *testing.T) {
	top := withSource(withSource(simulated("top", []float64{8, 4}, []float64{1, 1}), "lumi", 2, 1), "syst", 2, 12)
	w := withSource(simulated("w", []float64{2, 2}, nil), "syst", 6, 6)
	signal := withSource(simulated("s", []float64{4, 4}, nil), "lumi", 1, 1)
	m := fromHistograms(t, model.RegionOptions{MCStat: model.MCStatOff}, signal, top, w)
	if got := parameterNames(m); got != "mu lumi syst_top syst_w" {
		t.Errorf("the parameters are %s", got)
	}
	s := m.Channels[0].Samples
	got := fmt.Sprint(s[0].Rates, s[1].Rates, s[1].Shapes, s[1].Morph.Logarithmic, s[2].Rates)
	if want := "[{lumi 1.25 0.8 0}] [{lumi 1.25 0.8 0}] [{syst_top [10 16] [6.4 1] 0 0}] true [{syst_w 4 0.25 0}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	// A shift of no yield cannot be a factor.
	linear := fromHistograms(t, model.RegionOptions{}, withSource(typed(4, 0), "x", 6, 1), w).Channels[0].Samples[0]
	if got := fmt.Sprint(linear.Shapes, linear.Morph.Clip); got != "[{x [10 1] [-2 -1] 0 0}] true" {
		t.Errorf("got %s", got)
	}
	_, err := model.NewSearch(model.Region{Name: "SR", Backgrounds: []model.Process{{Histogram: top, Rates: []model.Rate{{Parameter: "lumi", Up: 2, Down: 1}}}}})
	if err == nil || !strings.Contains(err.Error(), "count twice") {
		t.Errorf("a source that is also stated gave %v", err)
	}
}

func TestAWholeErrorKeepsWhatIsStored(t *testing.T) {
	// The correlated part is 30 and 40, so whole errors of 50 and 20 leave 40, and less than the stored 10.
	background := withSource(simulated("b", []float64{100, 100}, []float64{100, 100}), "jes", 30, 40)
	m := fromHistograms(t, model.RegionOptions{BackgroundError: []float64{50, 20}}, typed(1, 1), background)
	if got := fmt.Sprintf("%s %g %g", m.Parameters[1].Name, m.Parameters[2].Constraint.Tau, m.Parameters[3].Constraint.Tau); got != "jes 6.25 100" {
		t.Errorf("got %s", got)
	}
	if !hasNote(m, "below the one that the histograms store in bin 2") {
		t.Errorf("the notes are %q", m.Notes)
	}

	background = withSource(simulated("b", []float64{100, 100}, []float64{9, 9}), "jes", 4, 4)
	m = fromHistograms(t, model.RegionOptions{Covariance: &model.Covariance{Matrix: [][]float64{{36, 0}, {0, 4}}}}, typed(1, 1), background)
	if s := m.Channels[0].Samples[1]; fmt.Sprint(s.Rates, s.Shapes[0].Up, s.Shapes[1].Up) != "[] [106 100] [100 105]" {
		t.Errorf("got %v", s)
	}
}

func TestAnErrorOnNoBackgroundIsAdded(t *testing.T) {
	m := fromHistograms(t, model.RegionOptions{BackgroundError: []float64{1, 2}}, typed(1, 1), typed(5, 0))
	if got := fmt.Sprint(m.Channels[0].Samples[1].BinErrors); got != "[{[ background_error_SR[1]] [0 2]}]" {
		t.Errorf("got %s", got)
	}
	for _, p := range m.Parameters {
		if !math.IsInf(p.Max, 1) {
			t.Errorf("%s ends at %g", p.Name, p.Max)
		}
	}
}

func labelled(labels string, sums ...float64) *hist.Histogram {
	h := simulated(labels, sums, nil)
	h.Labels = strings.Split(labels, ",")
	return h
}

func TestASearchMatchesLabels(t *testing.T) {
	region := model.Region{Name: "SR", Data: labelled("em,mm,ee", 7, 21, 11), Backgrounds: []model.Process{
		{Histogram: labelled("ee,mm", 10, 20), Variations: []model.Variation{{Parameter: "x", Up: labelled("mm,ee", 22, 13)}}},
		{Histogram: labelled("em,,", 5, 0, 0)},
	}}
	search, err := model.NewSearch(region)
	if err != nil {
		t.Fatal(err)
	}
	m, err := search.Model(map[string][]model.Process{"SR": {{Histogram: labelled("tt,mm,em,ee,", 1, 2, 4, 8, 0)}}})
	if err != nil {
		t.Fatal(err)
	}
	c := m.Channels[0]
	got := fmt.Sprint(c.Labels, c.Data, c.Samples[0].Yields, c.Samples[1].Shapes[0].Up, c.Samples[2].Yields)
	if got != "[ee mm em] [11 21 7] [8 2 5] [13 22 0] [0 0 5]" || !hasNote(m, "held 1 events") {
		t.Errorf("got %s with the notes %q", got, m.Notes)
	}
	for want, signal := range map[string]*hist.Histogram{"no bin labels": typed(1, 2, 3), "other names": labelled("ee,mm,emu", 1, 2, 3)} {
		if _, err := search.Model(map[string][]model.Process{"SR": {{Histogram: signal}}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}

	background, _ := search.Model(nil)
	m, err = background.WithSignal(model.Signal{Yields: map[string]*hist.Histogram{"SR": withSource(labelled("em,ee", 4, 8), "x", 1, 2)}})
	if err != nil {
		t.Fatal(err)
	}
	if s := m.Channels[0].Samples[2]; fmt.Sprint(s.Yields, s.Rates) != "[8 0 4] [{signal_x 1.25 0.8 0}]" {
		t.Errorf("the added signal is %v", s)
	}
}

func TestMasksAndOverflow(t *testing.T) {
	background, signal := simulated("b", []float64{5, 0, 7}, nil), simulated("s", []float64{1, 50, 2}, nil)
	background.Masked, signal.Overflow.Sum = []int{1}, 1
	m := fromHistograms(t, model.RegionOptions{}, signal, background)
	if c := m.Channels[0]; fmt.Sprint(c.Data, c.Samples[0].Yields) != "[1 2] [1 2]" || !hasNote(m, `"s" has 25% in its overflow`) {
		t.Errorf("got %v with the notes %q", c, m.Notes)
	}
	if m := fromHistograms(t, model.RegionOptions{Binning: hist.Binning{Overflow: true}}, signal, background); hasNote(m, "overflow") {
		t.Errorf("the notes are %q", m.Notes)
	}
}
