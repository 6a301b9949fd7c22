package present

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/present/plot"
)

func fittedSpectrum(t *testing.T, m *model.Model) (infer.ChannelYields, []plot.Panel) {
	t.Helper()
	r := must(infer.Fit(t.Context(), m, infer.FitOptions{Method: infer.Asymptotic}))
	return r.Yields[0], panels(NewStacks(r).Summary(true))
}

func TestSteepSpectrum(t *testing.T) {
	c, drawn := fittedSpectrum(t, must(load.Model("../examples/bump/dijet.yaml", load.Options{Point: "2550"})))
	upper, lower := drawn[0], drawn[1]
	equal(t, "axes", []any{upper.X.Log, upper.Y.Log, upper.X.Label, upper.Y.Label}, []any{true, true, "$m_{jj}$ [GeV]", "Events / GeV"})
	widths := floats.SubTo(make([]float64, len(c.Data)), c.Edges[1:], c.Edges[:len(c.Data)])
	same(t, "data", floats.MulTo(make([]float64, len(widths)), layer[plot.Points](t, upper, "Data").Y, widths), c.Data)
	checkLine(t, upper, "Signal + background", c.Curves.X, c.Curves.Total)
	background := layer[plot.Line](t, upper, "Background")
	if area := integrate.Simpsons(background.X, background.Y); math.Abs(area/c.PostFit.Background.Sum-1) > 1e-3 {
		t.Errorf("the background's curve holds %v events, and its bins %v", area, c.PostFit.Background.Sum)
	}
	bars := layer[plot.Band](t, lower, "")
	for i, b := range c.PostFit.Background.Bins {
		if z, want := bars.Lo[i]+bars.Hi[i], (c.Data[i]-b)/math.Sqrt(b); b > 1000 && math.Abs(z-want) > 0.05 {
			t.Errorf("bin %d has the significance %v, want about %v", i, z, want)
		}
	}
}

func TestGentleSpectrumOfWeightedEvents(t *testing.T) {
	m := must(load.Model("../examples/bump/diphoton.yaml", load.Options{Point: "125"}))
	events := m.Channels[0].Events
	events.Weights = slices.Repeat([]float64{4}, len(events.Values))
	counts := m.Channels[0].Data
	m.Channels[0].Data = times(4, counts)
	c, drawn := fittedSpectrum(t, m)
	upper, lower := drawn[0], drawn[1]
	equal(t, "axes", []any{upper.X.Log, upper.Y.Log, upper.Y.Label}, []any{false, false, "Events / 2.5 GeV"})
	checkLine(t, upper, "Signal + background", c.Curves.X, times(2.5, c.Curves.Total))
	checkLine(t, lower, "", c.Curves.X, times(2.5, c.Curves.Samples[0].Values))
	residuals := layer[plot.Points](t, lower, "")
	same(t, "residuals", residuals.Y, floats.SubTo(make([]float64, len(counts)), c.Data, c.PostFit.Background.Bins))
	same(t, "errors", residuals.Up, times(4, each(counts, math.Sqrt)))
	same(t, "band", layer[plot.Band](t, lower, "").Hi[1:1+len(counts)], c.PostFit.Background.Errors)
}

func TestFineBinsAreJoinedButKeepThePeak(t *testing.T) {
	const bins = 400
	for inPeak, want := range map[int]int{0: 5, 40: 5, 8: 4, 1: 2} {
		c := infer.ChannelYields{Edges: hist.Uniform(bins, 0, 1)}
		c.PostFit.Background.Bins, c.PostFit.Total.Bins = make([]float64, bins), make([]float64, bins)
		floats.AddConst(1, c.PostFit.Total.Bins[:inPeak])
		equal(t, "bins to a point", binsToJoin(c), want)
	}
}
