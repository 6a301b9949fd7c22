package study_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/study"
)

// The best cut is that of a full fit to each selection in turn.
func TestCutsAgainstFits(t *testing.T) {
	const bins = 7
	rng := rand.New(rand.NewPCG(5, 6))
	for trial := range 9 {
		signal := &hist.Histogram{Edges: hist.Uniform(bins, 0, bins), Overflow: hist.Bin{Sum: 2}}
		background := &hist.Histogram{Edges: signal.Edges, Overflow: hist.Bin{Sum: 30}}
		for range bins {
			b := math.Exp(6 * rng.Float64())
			signal.Sums, background.Sums, background.Variances = append(signal.Sums, 10*rng.Float64()), append(background.Sums, b), append(background.Variances, b/5)
		}
		keep := study.Selection(trial % 3)
		r, err := study.Cuts(signal, background, study.CutOptions{Keep: keep, BackgroundError: 0.1})
		if err != nil {
			t.Fatal(err)
		}
		var best, efficiency float64
		for cut := range (bins + 1) * (bins + 1) {
			low, high := cut/(bins+1), cut%(bins+1)
			if low >= high || keep == study.Above && high < bins || keep == study.Below && low > 0 {
				continue
			}
			s, b := floats.Sum(signal.Sums[low:high]), floats.Sum(background.Sums[low:high])
			variance := b / 5
			if keep == study.Above {
				s, b = s+2, b+30
			}
			if z := fittedZ(t, s, b, max(math.Sqrt(variance), 0.1*b)); z > best {
				best, efficiency = z, s/(floats.Sum(signal.Sums)+2)
			}
		}
		near(t, keep.String()+" Z", r.Best.ExpectedZ, best, 1e-6)
		near(t, keep.String()+" efficiency", r.Best.SignalEfficiency, efficiency, 1e-12)
		for i, p := range r.ROC[1:] {
			if p[0] <= r.ROC[i][0] || p[1] <= r.ROC[i][1] {
				t.Errorf("the ROC curve does not rise: %v", r.ROC)
			}
		}
	}
}

func fittedZ(t *testing.T, s, b, sigma float64) float64 {
	options := model.HistogramOptions{RegionOptions: model.RegionOptions{BackgroundError: []float64{sigma}}}
	m, err := model.FromHistograms(&hist.Histogram{Sums: []float64{s}}, []*hist.Histogram{{Sums: []float64{b}}}, nil, options)
	if err != nil {
		t.Fatal(err)
	}
	r, err := infer.Test(t.Context(), m, asymptotic)
	if err != nil {
		t.Fatal(err)
	}
	return r.ExpectedZ
}

// A cut that keeps one bin has the significance of that bin's model, whatever errors the background stores.
func TestCutsAgreeWithTest(t *testing.T) {
	signal := &hist.Histogram{Sums: []float64{40}}
	background := &hist.Histogram{Sums: []float64{50}, Variances: []float64{9}, Systematics: []hist.Systematic{
		{Name: "lumi", Up: []float64{5}, Down: []float64{-5}}, {Name: "jes", Up: []float64{-12}, Down: []float64{12}},
	}}
	for _, relative := range []float64{0, 0.1, 0.5} {
		cuts, err := study.Cuts(signal, background, study.CutOptions{BackgroundError: relative})
		if err != nil {
			t.Fatal(err)
		}
		options := model.HistogramOptions{RegionOptions: model.RegionOptions{RelativeBackgroundError: relative}}
		m, err := model.FromHistograms(signal, []*hist.Histogram{background}, nil, options)
		if err != nil {
			t.Fatal(err)
		}
		test, err := infer.Test(t.Context(), m, asymptotic)
		if err != nil {
			t.Fatal(err)
		}
		near(t, "Z", cuts.Best.ExpectedZ, test.ExpectedZ, 1e-6)
	}
}

func TestACutNeedsBackground(t *testing.T) {
	signal, background := &hist.Histogram{Sums: []float64{1, 5, 5, 5}}, &hist.Histogram{Sums: []float64{100, 10, 2, 0}}
	for least, low := range map[float64]float64{0: 2, 3: 1} {
		r, err := study.Cuts(signal, background, study.CutOptions{MinBackground: least})
		if err != nil || r.Best.Low != low || !math.IsNaN(r.Points[3].ExpectedZ) {
			t.Errorf("with at least %v events: %+v, %v", least, r, err)
		}
	}
}

// With 2.6 signal events over 0.005, the median count is 2, and P(n >= 2) = 1 - exp(-b)(1 + b).
func TestTheBestCutHasItsMedianSignificance(t *testing.T) {
	r, err := study.Cuts(&hist.Histogram{Sums: []float64{0, 2.6}}, &hist.Histogram{Sums: []float64{100, 0.005}}, study.CutOptions{})
	if err != nil {
		t.Fatal(err)
	}
	near(t, "median Z", r.MedianZ, math.Sqrt2*math.Erfcinv(2*(1-math.Exp(-0.005)*1.005)), 1e-3)
}
