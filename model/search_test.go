package model_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/model"
)

func simulated(name string, sums, variances []float64) *hist.Histogram {
	return &hist.Histogram{Name: name, Edges: hist.Uniform(len(sums), 0, float64(len(sums))), Sums: sums, Variances: variances}
}

func typed(sums ...float64) *hist.Histogram { return &hist.Histogram{Sums: sums} }

func fromHistograms(t *testing.T, o model.RegionOptions, signal *hist.Histogram, backgrounds ...*hist.Histogram) *model.Model {
	t.Helper()
	m, err := model.FromHistograms(signal, backgrounds, &hist.Histogram{Labels: signal.Labels, Sums: signal.Sums}, model.HistogramOptions{RegionOptions: o})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestPerBinFactorsFromHistograms(t *testing.T) {
	signal := simulated("s", []float64{2, 0}, []float64{1, 0})
	a, b := simulated("a", []float64{6, 4}, []float64{4, 2}), simulated("b", []float64{4, 0}, []float64{1, 0})
	for want, options := range map[string]model.RegionOptions{
		"[20 8 4]":   {},
		"[9 8 16 4]": {MCStat: model.MCStatFull},
		"[]":         {MCStat: model.MCStatOff},
		"[25 16]":    {BackgroundError: []float64{2, 1}, MCStat: model.MCStatOff},
		"[20 4 4]":   {BackgroundError: []float64{2, 2}},
		"[4 4]":      {RelativeBackgroundError: 0.5, MCStat: model.MCStatOff},
		"[7.84 4]":   {BackgroundError: []float64{3, 4}, Binning: hist.Binning{Factor: 2}},
	} {
		var taus []float64
		for _, p := range fromHistograms(t, options, signal, a, b).Parameters[1:] {
			taus = append(taus, p.Constraint.Tau)
		}
		if got := fmt.Sprint(taus); got != want {
			t.Errorf("%+v gave tau = %s, want %s", options, got, want)
		}
	}
}

func TestBinsWithoutBackgroundAreMerged(t *testing.T) {
	signal, sums := typed(1, 2, 4, 8, 16, 32), []float64{0, 5, -1, 3, 0, 0}
	m := fromHistograms(t, model.RegionOptions{}, signal, simulated("b", sums, []float64{0, 1, 1, 1, 0, 0}))
	c := m.Channels[0]
	if got := fmt.Sprint(c.Edges, c.Data, c.Samples[0].Yields, c.Samples[1].Yields); got != "[0 3 6] [7 56] [7 56] [5 3]" {
		t.Errorf("got %s", got)
	}
	if len(m.Notes) != 3 || !strings.Contains(m.Notes[2], "held 53 events") || !strings.Contains(m.Notes[0], "negative in bin 3") || !strings.Contains(m.Notes[1], "5-6 (4 to 6)") {
		t.Errorf("the notes are %q", m.Notes)
	}
	for _, m := range []*model.Model{
		fromHistograms(t, model.RegionOptions{}, signal, typed(sums...)),
		fromHistograms(t, model.RegionOptions{KeepEmptyBins: true}, signal, simulated("b", sums, nil)),
	} {
		if got := m.Channels[0].Samples[1].Yields; !slices.Equal(got, []float64{0, 5, 0, 3, 0, 0}) {
			t.Errorf("got %v", got)
		}
	}
}

// The yields are quadratic in Gaussians, so four-point Gauss-Hermite sums give their moments exactly.
func TestCovarianceGivesItsMoments(t *testing.T) {
	mean := []float64{50, 20}
	stated := model.Covariance{Matrix: [][]float64{{25, -6}, {-6, 9}}, ThirdMoments: []float64{60, -10}}
	background := fromHistograms(t, model.RegionOptions{Covariance: &stated}, typed(1, 1), typed(30, 5), typed(20, 15)).Channels[0].Samples[1]
	inner, outer := math.Sqrt(3-math.Sqrt(6)), math.Sqrt(3+math.Sqrt(6))
	weights := map[float64]float64{inner: 0.25 / (inner * inner), -inner: 0.25 / (inner * inner), outer: 0.25 / (outer * outer), -outer: 0.25 / (outer * outer)}
	for powers, want := range map[[2]float64]float64{{0, 0}: 1, {1, 0}: 0, {0, 1}: 0, {2, 0}: 25, {0, 2}: 9, {1, 1}: -6, {3, 0}: 60, {0, 3}: -10} {
		got := 0.0
		for x, wx := range weights {
			for y, wy := range weights {
				term := wx * wy
				for i, yield := range background.Yields {
					u := x*(background.Shapes[0].Up[i]-yield) + y*(background.Shapes[1].Up[i]-yield)
					term *= math.Pow(yield+u+background.Morph.Skew[i]*u*u-mean[i], powers[i])
				}
				got += term
			}
		}
		if math.Abs(got-want) > 1e-10 {
			t.Errorf("moment %v is %g, want %g", powers, got, want)
		}
	}
}

func TestSingularCovarianceHasFewerParameters(t *testing.T) {
	options := model.RegionOptions{Covariance: &model.Covariance{Matrix: [][]float64{{4, 6, 0}, {6, 9, 0}, {0, 0, 0}}}}
	shapes := fromHistograms(t, options, typed(1, 1, 1), typed(10, 10, 10)).Channels[0].Samples[1].Shapes
	if len(shapes) != 1 || !slices.Equal(shapes[0].Up, []float64{12, 13, 10}) {
		t.Errorf("got %v", shapes)
	}
}

func TestFromHistogramsRefusals(t *testing.T) {
	covariance := func(a, b, c, d float64, moments ...float64) model.RegionOptions {
		return model.RegionOptions{Covariance: &model.Covariance{Matrix: [][]float64{{a, b}, {c, d}}, ThirdMoments: moments}}
	}
	for want, c := range map[string]struct {
		background *hist.Histogram
		options    model.RegionOptions
	}{
		"differ in length": {background: typed(1)},
		"edges differ":     {background: &hist.Histogram{Edges: []float64{0, 1, 3}, Sums: []float64{1, 1}}},
		"NaN":              {background: typed(1, math.NaN())},
		"one per bin":      {typed(1, 1), model.RegionOptions{BackgroundError: []float64{1}}},
		"semi-definite":    {typed(1, 1), covariance(4, 7, 7, 9)},
		"not symmetric":    {typed(1, 1), covariance(4, 1, 0, 9)},
		"correlation":      {typed(1, 1), covariance(1, 0.5, 0.5, 1)},
		"allows only":      {typed(1, 1), covariance(4, 0, 0, 9, 100, 0)},
	} {
		_, err := model.FromHistograms(simulated("s", []float64{1, 1}, nil), []*hist.Histogram{c.background}, nil, model.HistogramOptions{RegionOptions: c.options})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func ExampleFromHistograms() {
	signal := &hist.Histogram{Sums: []float64{12, 11}}
	background := &hist.Histogram{Sums: []float64{50, 52}}
	data := &hist.Histogram{Sums: []float64{51, 48}}
	var options model.HistogramOptions
	options.BackgroundError, options.SignalNorm = []float64{3, 7}, 0.05

	m, err := model.FromHistograms(signal, []*hist.Histogram{background}, data, options)
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, p := range m.Parameters {
		fmt.Println(p.Name)
	}
	// Output:
	// mu
	// background_error_SR[0]
	// background_error_SR[1]
	// signal_norm
}

func TestCovarianceIsMatchedByLabel(t *testing.T) {
	background := &hist.Histogram{Labels: []string{"c", "a", "b"}, Sums: []float64{50, 60, 70}}
	build := func(c model.Covariance) (*model.Model, error) {
		options := model.HistogramOptions{RegionOptions: model.RegionOptions{Covariance: &c}}
		return model.FromHistograms(typed(1, 1, 1), []*hist.Histogram{background}, nil, options)
	}
	ordered, err := build(model.Covariance{Matrix: [][]float64{{16, 0, 2}, {0, 4, 1}, {2, 1, 9}}, ThirdMoments: []float64{3, 1, 2}})
	if err != nil {
		t.Fatal(err)
	}
	swapped := model.Covariance{Matrix: [][]float64{{4, 1, 0}, {1, 9, 2}, {0, 2, 16}}, ThirdMoments: []float64{1, 2, 3}, Labels: []string{"a", "b", "c"}}
	if m, err := build(swapped); err != nil || !reflect.DeepEqual(m.Channels, ordered.Channels) {
		t.Errorf("got %+v, %v", m, err)
	}
	swapped.Labels = []string{"a", "b", "d"}
	if _, err := build(swapped); err == nil || !strings.Contains(err.Error(), "same labels") {
		t.Errorf("other labels gave %v", err)
	}
}
