package present

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/sample"
)

func sampleOf(values ...float64) *sample.Sample { return must(sample.New(values, sample.Weights{})) }

// checkDensity requires a histogram in which each bin has its share of some values.
func checkDensity(t *testing.T, h plot.Steps, values []float64) {
	t.Helper()
	same(t, "density", h.Y, indexed(len(h.Y), func(i int) float64 {
		inside := func(x float64) bool {
			return x >= h.Edges[i] && (x < h.Edges[i+1] || i == len(h.Y)-1 && x == h.Edges[i+1])
		}
		return float64(floats.Count(inside, values)) / float64(len(values)) / (h.Edges[i+1] - h.Edges[i])
	}))
}

func checkCurve(t *testing.T, line plot.Line, f func(float64) float64) {
	t.Helper()
	same(t, line.Label, line.Y, each(line.X, f))
}

func gaussian(mean, sigma float64) func(float64) float64 {
	return func(x float64) float64 {
		return math.Exp(-(x-mean)*(x-mean)/(2*sigma*sigma)) / (sigma * math.Sqrt(2*math.Pi))
	}
}

func TestValidationFigure(t *testing.T) {
	r := &infer.ValidateResult{Recovery: infer.Recovery{
		Injected: 2, CramerRao: 0.25, Estimates: []float64{2.5, 1.3, 2.1, 1.9}, Pulls: []float64{1.1, -1.4, 0.2, -0.3},
		Bias: infer.Measured{Value: -0.05, Error: 0.25}, PullMean: infer.Measured{Value: -0.1, Error: 0.5}, PullWidth: infer.Measured{Value: 1.04, Error: 0.37},
	}}
	both := panels(Validation(r))
	equal(t, "the result's order", r.Estimates[0], 2.5)
	checkDensity(t, layer[plot.Steps](t, both[0], ""), r.Estimates)
	checkDensity(t, layer[plot.Steps](t, both[1], ""), r.Pulls)
	checkCurve(t, layer[plot.Line](t, both[0], "Cram"), gaussian(2, 0.5))
	checkCurve(t, layer[plot.Line](t, both[1], "Unit"), gaussian(0, 1))
	equal(t, "injected", layer[plot.Rule](t, both[0], "Injected").At, 2.0)
	equal(t, "captions", slices.Concat(both[0].Caption, both[1].Caption), []string{`Bias $-0.05 \pm 0.25$`, `Mean $-0.10 \pm 0.50$`, `Width $1.04 \pm 0.37$`})
}

func TestLawFigure(t *testing.T) {
	both := panels(Law(dist.Gamma{Shape: 1, Rate: 2}, "", "", Tail{From: 1, To: 2, Label: "tail"}))
	checkCurve(t, layer[plot.Line](t, both[0], ""), func(x float64) float64 { return 2 * math.Exp(-2*x) })
	checkCurve(t, layer[plot.Line](t, both[1], ""), func(x float64) float64 { return -math.Expm1(-2 * x) })
	tail := layer[plot.Shade](t, both[0], "tail")
	same(t, "tail", []float64{tail.From, tail.To}, []float64{1, 2})

	both = panels(Law(dist.Binomial{N: 2, P: 0.25}, "", "", Tail{From: 0, To: math.Inf(1), Label: "tail"}))
	same(t, "mass", layer[plot.Steps](t, both[0], "").Y, []float64{9. / 16, 6. / 16, 1. / 16})
	same(t, "above 0", layer[plot.Band](t, both[0], "tail").Hi, []float64{0, 6. / 16, 1. / 16})
	same(t, "CDF", layer[plot.Steps](t, both[1], "").Y, []float64{9. / 16, 15. / 16, 1})
}

func TestColumnFigures(t *testing.T) {
	first, second := []float64{1.5, 2.25, 2.25, 7.5}, []float64{0.5, 3.25, 4.5}
	contrast := Contrast([2]*sample.Sample{sampleOf(first...), sampleOf(second...)}, [2]string{"a", "b"}, "")
	checkDensity(t, layer[plot.Steps](t, contrast, "a"), first)
	checkDensity(t, layer[plot.Steps](t, contrast, "b"), second)

	cdf := layer[plot.Steps](t, EmpiricalCDF(sampleOf(second...), "", false), "")
	same(t, "CDF", slices.Concat(cdf.Edges[1:4], cdf.Y), []float64{0.5, 3.25, 4.5, 0, 1. / 3, 2. / 3, 1})
	same(t, "complement", layer[plot.Steps](t, EmpiricalCDF(sampleOf(second...), "", true), "").Y, []float64{1, 2. / 3, 1. / 3})

	checkLine(t, TimeSeries([]float64{3, 1, 2}, ""), "", []float64{1, 2, 3}, []float64{3, 1, 2})
	blocks := TimeSeries(plot.Positions(2000), "")
	checkCurve(t, layer[plot.Line](t, blocks, "Mean of 2"), func(entry float64) float64 { return entry - 1 })

	shares := Shares(sample.Categories(map[string]float64{"e": 1, "mu": 3}), "")
	equal(t, "categories", shares.Y.Categories, []string{"mu", "e"})
	same(t, "shares", layer[plot.Bars](t, shares, "").Values, []float64{0.75, 0.25})

	student := StudentTest(&sample.TTest{T: 2, DOF: 1, P: 0.1476, Alternative: sample.Greater})
	checkCurve(t, layer[plot.Line](t, student, ""), func(x float64) float64 { return 1 / (math.Pi * (1 + x*x)) })
	same(t, "tail", []float64{layer[plot.Shade](t, student, "p = 0.1476").From, layer[plot.Rule](t, student, "t = 2").At}, []float64{2, 2})
}

func TestFiguresOfFitsToColumns(t *testing.T) {
	flat, h := dist.Uniform{Min: 0, Max: 4}, &hist.Histogram{Edges: []float64{0, 2, 4}, Sums: []float64{9, 0}}
	both := panels(DistributionFit(&sample.Fit{Family: "flat", Distribution: flat}, 8, h, ""))
	checkCurve(t, layer[plot.Line](t, both[0], "flat"), func(float64) float64 { return 4 })
	same(t, "counts", layer[plot.Points](t, both[0], "Data").Y, h.Sums)
	if pulls := layer[plot.Steps](t, both[1], "").Y; !floats.EqualApprox(pulls, []float64{math.Sqrt(2 * (9*math.Log(9./4) - 5)), -math.Sqrt(8)}, 1e-6) {
		t.Errorf("the pulls are %v", pulls)
	}

	peak := &infer.PeakResult{Parameters: []infer.FittedParameter{{Value: 2, Error: 1.5}, {Value: 6}}, Total: flat, Background: flat, Z: 1.25}
	top := panels(Peak(peak, h, ""))[0]
	checkCurve(t, layer[plot.Line](t, top, "Signal"), func(float64) float64 { return 4 })
	checkCurve(t, layer[plot.Line](t, top, "Background"), func(float64) float64 { return 3 })
	equal(t, "caption", top.Caption, []string{plot.Literal("Signal: 2.0 ± 1.5"), "Local $Z$ = 1.25"})

	double := func(x float64) float64 { return 2 * x }
	both = panels(Regression(&sample.Regression{}, []float64{1, 2}, []float64{2.5, 3}, []float64{0.1, 0.2}, "", "", double))
	checkCurve(t, layer[plot.Line](t, both[0], "Fit"), double)
	points := layer[plot.Points](t, both[0], "Data")
	same(t, "points", slices.Concat(points.X, points.Y, points.Up), []float64{1, 2, 2.5, 3, 0.1, 0.2})
	same(t, "residuals", layer[plot.Points](t, both[1], "").Y, []float64{0.5, -1})
}

func TestSimulationFigures(t *testing.T) {
	counts := layer[plot.Steps](t, EventCounts([]mc.Arrivals{{0.5, 2}}, []string{"a"}, 3, ""), "a")
	same(t, "counts", slices.Concat(counts.Edges, counts.Y), []float64{0, 0.5, 2, 3, 0, 1, 2})

	means := LargeNumbers(dist.Normal{Mean: 1, Sigma: 3}, "", []float64{1, 9}, [][]float64{{4, 2}})
	checkLine(t, means, "", []float64{1, 9}, []float64{4, 2})
	band := layer[plot.Band](t, means, "")
	same(t, "band", slices.Concat(band.Lo, band.Hi), []float64{-5, -1, 7, 3})

	rare := SmallNumbers(1, []dist.Binomial{{N: 2, P: 0.5}})
	same(t, "Poisson", layer[plot.Steps](t, rare, "Poisson").Y[:3], times(1/math.E, []float64{1, 1, 0.5}))
	same(t, "binomial", layer[plot.Line](t, rare, "2 trials").Y[:4], []float64{0.25, 0.5, 0.25, 0})

	draws := []float64{1.5, 2.25, 3.5}
	propagated := panels(Propagation(&mc.Propagation{Outputs: []mc.Output{{Value: 2, Error: 0.5, MonteCarlo: mc.Drawn{Sample: sampleOf(draws...)}}}}))[0]
	checkDensity(t, layer[plot.Steps](t, propagated, ""), draws)
	checkCurve(t, layer[plot.Line](t, propagated, "Linear"), gaussian(2, 0.5))
}
