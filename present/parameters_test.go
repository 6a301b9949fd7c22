package present

import (
	"context"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/present/plot"
)

func coefficients() *model.Model { return must(load.Model("../examples/eft.yaml", load.Options{})) }

func TestParameterSummary(t *testing.T) {
	r := stored(t, must(infer.Rank(context.Background(), coefficients(), infer.RankOptions{})))
	p, all := panels(ParameterSummary(r))[0], r.Rankings()
	total := layer[plot.Points](t, p, "Total")
	same(t, "total", slices.Concat(total.X, total.Left, total.Right), slices.Concat(field(all, "mu_hat"), field(all, "total.down"), field(all, "total.up")))
	for i, box := range layer[plot.Region](t, p, "Statistical").Rings {
		one := all[i]
		same(t, "box", []float64{box[0][0], box[2][0], (box[0][1] + box[2][1]) / 2}, []float64{one.MuHat - one.Statistical.Down, one.MuHat + one.Statistical.Up, total.Y[i]})
		equal(t, "name", p.Y.Categories[int(total.Y[i])], one.POI)
		same(t, "prediction", layers[plot.Line](p, "SM")[i].X, []float64{0, 0})
	}
	same(t, "a strength's prediction", layer[plot.Line](t, panels(ParameterSummary(ranked()))[0], "Nominal").X, []float64{1, 1})
	text := splitErrorsText(infer.Ranking{
		MuHat: 1.234, Total: infer.Uncertainty{Down: 0.5, Up: 0.5}, Statistical: infer.Uncertainty{Down: 0.3, Up: 0.4}, Systematic: infer.Uncertainty{Down: 0.04, Up: 0.04},
	})
	equal(t, "text", text, `$1.23 \pm 0.50$  (stat. ${}^{+0.40}_{-0.30}$, syst. $\pm 0.04$)`)
}

func TestNormalisationsAndCorrelationsOfInterest(t *testing.T) {
	r := stored(t, fitted())
	p := panels(Normalisations(r))[0]
	free := only(r.Parameters, func(p infer.FittedParameter) bool { return p.Name == "mu" || p.Name == "top_norm" })
	points := layer[plot.Points](t, p, "")
	same(t, "values", points.X, field(free, "value"))
	same(t, "lower ends", floats.SubTo(make([]float64, 2), points.X, points.Left), field(free, "interval.0"))
	same(t, "upper ends", floats.AddTo(make([]float64, 2), points.X, points.Right), field(free, "interval.1"))

	r = stored(t, must(infer.Fit(context.Background(), coefficients(), infer.FitOptions{Method: infer.Asymptotic})))
	equal(t, "coefficients are no normalisations", len(panels(Normalisations(r))[0].Layers), 0)
	names := r.Correlation.Names
	rho := r.Correlation.Matrix[slices.Index(names, "cW")][slices.Index(names, "cB")]
	equal(t, "matrix", layer[plot.HeatMap](t, panels(InterestCorrelations(r))[0], "").Z, [][]float64{{1, rho}, {rho, 1}})
}

func TestAWideScanKeepsItsLevelsReadable(t *testing.T) {
	// The profile of 3 +- 0.1, on a grid far coarser than that.
	parabola := func(x float64) float64 { return (x - 3) * (x - 3) / 0.01 }
	x := floats.Span(make([]float64, 11), -10, 20.5)
	p := panels(Scan(&infer.ScanResult{
		Axes: []infer.ScanAxis{{Name: "c", Best: 3, Interval: [2]float64{2.9, 3.1}, Values: x, Reference: infer.Reference{Null: new(2.8)}}},
		Line: &infer.ScanLine{Rise: each(x, parabola), Regions: []infer.LineRegion{{CL: 0.68, Level: 1, Intervals: [][2]float64{{2.9, 3.1}}}}},
	}))[0]
	if *p.Y.Max > 11 || *p.X.Min < 2.5 || *p.X.Min > 2.69 || *p.X.Max < 3.31 || *p.X.Max > 3.5 {
		t.Errorf("the frame runs from %v to %v, and up to %v", *p.X.Min, *p.X.Max, *p.Y.Max)
	}
	curve := layer[plot.Line](t, p, "Total")
	if !floats.EqualApprox(curve.Y, each(curve.X, parabola), 1e-9) {
		t.Error("the curve leaves the parabola")
	}
	same(t, "null", layer[plot.Line](t, p, "SM").X, []float64{2.8, 2.8})
}

func TestAPlaneMarksTheNull(t *testing.T) {
	options := infer.ScanOptions{X: infer.ScanRange{Name: "cW"}, Y: infer.ScanRange{Name: "cB"}, Points: 5, Method: infer.Asymptotic}
	marker := layer[plot.Points](t, panels(Scan(stored(t, must(infer.Scan(context.Background(), coefficients(), options)))))[0], "SM")
	same(t, "null", slices.Concat(marker.X, marker.Y), []float64{0, 0})
}

func TestTheOverviewOfAFitIsItsSpectrum(t *testing.T) {
	r := *fitted()
	r.Yields = slices.Clone(r.Yields)
	slices.Reverse(r.Yields)
	p := panels(NewStacks(&r).Overview(true))[0]
	equal(t, "channel", p.Channel, "SR")
	same(t, "data", layer[plot.Points](t, p, "Data").Y, r.Yields[1].Data)
	r.Yields[1].Validation = true
	equal(t, "with a validation region", NewStacks(&r).Overview(true).Panels[0].X.Categories, []string{"CR", "SR"})
}

func TestUnevenBinsAreNotSqueezed(t *testing.T) {
	of := func(edges ...float64) binning {
		return binningOf(infer.ChannelYields{Edges: edges, PreFit: infer.Prediction{Total: infer.Yield{Bins: make([]float64, len(edges)-1)}}})
	}
	even, growing, overflow, wild := of(0, 1, 2, 4), of(1, 3, 10, 30, 100), of(0, 50, 100, 150, 200, 1600), of(0, 1, 2, 3, 100, 200)
	equal(t, "logarithmic", []bool{even.axis.Log, growing.axis.Log, overflow.axis.Log}, []bool{false, true, false})
	same(t, "edges", slices.Concat(even.drawn, growing.drawn), []float64{0, 1, 2, 4, 1, 3, 10, 30, 100})
	same(t, "cut short", overflow.drawn, []float64{0, 50, 100, 150, 200, 300})
	equal(t, "remark", overflow.remarks, []string{"Last bin to $1600$"})
	equal(t, "columns", wild.axis.Categories[2:], []string{"$[2, 3)$", "$[3, 100)$", "$[100, 200)$"})
}

func TestAPeakOverDecadesIsLogarithmic(t *testing.T) {
	peak := func(height, floor float64) []float64 {
		return indexed(41, func(i int) float64 { return math.Round(floor + height*math.Exp(-math.Pow(float64(i-20)/4, 2)/2)) })
	}
	equal(t, "which", each([][]float64{peak(1e5, 1), peak(300, 0), peak(1e5, 1e4), nil}, hidesItsTails), []bool{true, false, false, false})
}
