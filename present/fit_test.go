package present

import (
	"context"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/present/table"
)

// checked is the fit of two coefficients, with every check. The first scales a known process, and the second a template of both signs.
var checked = sync.OnceValue(func() *infer.FitResult {
	channel := func(name string, data ...float64) model.Channel {
		return model.Channel{Name: name, Edges: []float64{0, 10, 30}, Data: data, Validation: name == "VR", Samples: []model.Sample{
			{Name: "known", Yields: []float64{400, 100}, Formulas: []model.Formula{{Name: "f", Expression: "x0*x0", Parameters: []string{"kappa"}}}},
			{Name: "interference", Yields: []float64{-20, 30}, Factors: []model.Factor{{Parameter: "c"}}},
			{Name: "fakes", Yields: []float64{50, 50}, Rates: []model.Rate{{Parameter: "rate", Up: 1.1, Down: 0.9}}},
		}}
	}
	m := &model.Model{
		POI: "kappa", OtherPOIs: []string{"c"},
		Parameters: []model.Parameter{{Name: "kappa", Init: 1, Min: -3, Max: 3}, {Name: "c", Min: -9, Max: 9}, model.Systematic("rate")},
		Channels:   []model.Channel{channel("ee", 380, 170), channel("mumu", 350, 160), channel("VR", 400, 140)},
	}
	return must(infer.Fit(context.Background(), m, infer.FitOptions{PerChannel: true, WithoutSignal: true, ShapeTests: true, Toys: 100}))
})

func TestASignalThatTakesEventsAwayIsDrawnOverTheNull(t *testing.T) {
	post := checked().Yields[0].PostFit
	upper := panels(NewStacks(checked()).Channel(0, true))[0]
	parts := layer[plot.Stack](t, upper, "").Parts
	equal(t, "parts", each(parts, func(p plot.Part) string { return p.Label }), []string{"fakes", "known"})
	same(t, "the process at the null", parts[1].Y, []float64{400, 100})
	same(t, "the outline", layer[plot.Steps](t, upper, "Total with signal").Y, post.Total.Bins)
}

func TestSignificancePanels(t *testing.T) {
	z, stacks := checked().Yields[2].Significance, NewStacks(checked())
	heights := func(f plot.Figure) []float64 {
		bars := layer[plot.Band](t, panels(f)[2], "")
		return indexed(len(bars.Lo), func(i int) float64 { return bars.Lo[i] + bars.Hi[i] })
	}
	same(t, "bins", heights(stacks.Channel(2, true)), z.Bins)
	same(t, "regions", heights(stacks.Summary(true)), []float64{math.NaN(), math.NaN(), z.Sum})
	equal(t, "panels before the fit", len(stacks.Summary(false).Panels), 2)
}

func TestFiguresOfAFitsChecks(t *testing.T) {
	r := checked()
	p := panels(Compatibility(r))[0]
	points := layer[plot.Points](t, p, "Each channel")
	equal(t, "channels", p.Y.Categories, []string{"ee", "mumu"})
	for i, c := range r.Compatibility.Channels {
		same(t, c.Name, []float64{points.X[i], points.X[i] - points.Left[i], points.X[i] + points.Right[i]}, []float64{c.Value, c.Interval[0], c.Interval[1]})
	}
	same(t, "the shared interval", layer[plot.Band](t, p, "Shared").X, r.MuInterval[:])

	g := r.Goodness
	for k, test := range []infer.GoodnessTest{g.Saturated, g.Pearson, *g.KolmogorovSmirnov, *g.AndersonDarling} {
		p := panels(Goodness(r))[k]
		checkDensity(t, layer[plot.Steps](t, p, "Toys"), test.Distribution)
		equal(t, "observed", layer[plot.Rule](t, p, "Observed").At, test.Statistic)
	}

	p = panels(Pulls(r))[0]
	same(t, "with signal", layer[plot.Points](t, p, "Best fit").X, []float64{r.Parameters[2].Pull})
	same(t, "without", layer[plot.Points](t, p, "Without signal").X, []float64{r.WithoutSignal[2].Pull})
}

func TestTablesOfAFitsChecks(t *testing.T) {
	r := checked()
	column := func(columns table.Table, name string) table.Column {
		t.Helper()
		i := slices.IndexFunc(columns, func(c table.Column) bool { return c.Name == name })
		if i < 0 {
			t.Fatalf("no %q among %s", name, headings(columns))
		}
		return columns[i]
	}
	same(t, "correlations", column(CorrelationTable(r), "Correlation").Values, slices.Concat(r.Correlation.Matrix...))
	same(t, "pulls", column(ParameterTable(r), "Pull without signal").Values, field(r.WithoutSignal, "pull"))
	same(t, "channels", column(CompatibilityTable(r), "Value").Values, field(r.Compatibility.Channels, "value"))

	bins, vr := BinTable(r), r.Yields[2]
	for name, y := range map[string]infer.Yield{
		"Pre-fit fakes": vr.PreFit.Samples[2], "Post-fit known": vr.PostFit.Samples[0], "Post-fit total background": vr.PostFit.Background, "Post-fit total": vr.PostFit.Total,
	} {
		same(t, name, slices.Concat(column(bins, name).Values[4:], column(bins, name).Up[4:]), slices.Concat(y.Bins, y.Errors))
	}
	same(t, "data", column(bins, "Data").Values, []float64{380, 170, 350, 160, 400, 140})
	same(t, "significances", column(bins, "Significance").Values[4:], vr.Significance.Bins)

	record := FitHEPData(r)
	equal(t, "the correlations of interest", record[1].Table.Rows(), 4)
	last := record[len(record)-1].Table
	for path, want := range map[string]string{".yaml": "- {low: 10, high: 30}", ".csv": "\n10,30,140,", ".tex": "$10$ & $30$ & $140$"} {
		if text := string(must(last.Encode(path))); !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
}

func TestTheTextOfAFitLeadsWithItsParametersOfInterest(t *testing.T) {
	r := checked()
	lines := linesOf(FitText(r, false))
	has := func(lines []string, want string) {
		t.Helper()
		if !strings.Contains(strings.Join(lines, "\n"), want) {
			t.Errorf("no %q in %q", want, lines)
		}
	}
	has(lines[:1], fromTo(r.Parameters[0].Intervals[0])+" and from "+fromTo(r.Parameters[0].Intervals[1]))
	has(lines[1:2], "c = "+measured(r.Parameters[1].Value, r.Parameters[1].Error))
	for _, want := range []string{
		inSigmas(r.Correlation.Matrix[0][1]), inSigmas(r.Yields[2].Significance.Sum), inSigmas(r.WithoutSignal[2].Pull),
		measured(r.Compatibility.P, r.Compatibility.Error), measured(r.Goodness.AndersonDarling.P, r.Goodness.AndersonDarling.Error),
	} {
		has(lines, want)
	}
}
