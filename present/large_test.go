package present

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/report"
)

// flatChannel expects the same count in each bin, and sees an excess in all of them.
func flatChannel(name string, bins int, count, excess float64) infer.ChannelYields {
	total := infer.Yield{Name: "background", Bins: slices.Repeat([]float64{count}, bins), Errors: make([]float64, bins), Sum: count * float64(bins)}
	prediction := infer.Prediction{Samples: []infer.Yield{total}, Total: total}
	return infer.ChannelYields{Name: name, Data: slices.Repeat([]float64{count + excess}, bins), PreFit: prediction, PostFit: prediction}
}

// largeFit has pulls that rise with the index, and channels whose yields and excesses do.
func largeFit() *infer.FitResult {
	r := &infer.FitResult{POI: "mu", POIs: []string{"mu"}}
	for i := range 1500 {
		pull := float64(i) / 1000
		r.Parameters = append(r.Parameters, infer.FittedParameter{Name: fmt.Sprint("p", i), Value: pull, Error: 1, Pull: pull, Constraint: 1})
	}
	r.Parameters = append(r.Parameters, infer.FittedParameter{Name: "mu", Value: 1, Error: 0.5, Pull: math.NaN(), Constraint: math.NaN()})
	for c := range 100 {
		r.Yields = append(r.Yields, flatChannel(fmt.Sprint("c", c), 2, 1000+float64(c), float64(c)))
	}
	return r
}

func TestALargeFitShowsTheMostNotableFirst(t *testing.T) {
	r := largeFit()
	text := parameterText(r)
	equal(t, "the first rows", each(text[1:4], func(cells []string) string { return cells[0] }), []string{"mu", "p1499", "p1498"})
	says(t, linesOf(text), "1470 more are left out, which the fit pulls and narrows less; present.ParameterTable has all.")

	pulls := panels(Pulls(r))[0]
	equal(t, "the first pulls", pulls.Y.Categories[:2], []string{"p1499", "p1498"})
	same(t, "their values", layer[plot.Points](t, pulls, "").X[:2], []float64{1.499, 1.498})

	summary := panels(NewStacks(r).Summary(true))[0]
	same(t, "the largest channels", layer[plot.Stack](t, summary, "").Parts[0].Y[:2], []float64{2198, 2196})
	same(t, "their data", layer[plot.Points](t, summary, "Data").Y[:2], []float64{2396, 2392})
}

func TestALargePageHoldsEveryRow(t *testing.T) {
	r := largeFit()
	page := Report("", &report.Result{Fit: r})
	captions := each(page.Sections[1].Figures, func(f PageFigure) string { return f.Caption })
	if len(captions) != 26 || captions[2] != "c99, before the fit." || captions[25] != "c88, after the fit." {
		t.Errorf("the yields have the figures %q", captions)
	}
	html := string(must(page.HTML(t.Context(), 0)))
	var stored [][]any
	if err := json.Unmarshal([]byte(regexp.MustCompile(`"application/json">(.*)</script>`).FindStringSubmatch(html)[1]), &stored); err != nil {
		t.Fatal(err)
	}
	if laidOut := strings.Count(html, "<td>p"); laidOut != 199 || len(stored) != 1301 {
		t.Fatalf("%d rows are laid out, and %d stored", laidOut, len(stored))
	}
	equal(t, "the first stored row", stored[0], []any{"p1300", []any{"1.3 ± 1.0", "1.3"}, "1.30", "1.00"})
}

func TestManyBinsAreComparedInRuns(t *testing.T) {
	r := &infer.FitResult{Yields: []infer.ChannelYields{flatChannel("all", 3000, 100, 10)}}
	figure := panels(NewStacks(r).Channel(0, true))
	same(t, "the data", layer[plot.Points](t, figure[0], "Data").Y, r.Yields[0].Data)
	runs := layer[plot.Points](t, figure[1], "Sums of 50 bins")
	same(t, "the ratios", runs.Y, slices.Repeat([]float64{1.1}, 60))
	same(t, "their centres", runs.X[:2], []float64{25.5, 75.5})
	if want := math.Sqrt(5500) / 5000; math.Abs(runs.Down[0]/want-1) > 1e-3 {
		t.Errorf("their error is %v, want %v", runs.Down[0], want)
	}
}

func TestEstimatedImpactsAreMarked(t *testing.T) {
	impact := func(name string, estimated bool) infer.Impact {
		return infer.Impact{FittedParameter: infer.FittedParameter{Name: name}, PostFit: infer.Shift{Up: 1}, Estimated: estimated, Global: 0.5}
	}
	r := &infer.RankResult{Ranking: infer.Ranking{
		POI: "mu", Impacts: []infer.Impact{impact("a", false), impact("b", true)}, Global: &infer.GlobalUncertainty{Total: 5, Statistical: 3, Systematic: 4},
	}}
	equal(t, "the figure's rows", panels(Ranking(r, 2))[0].Y.Categories, []string{"a", plot.Literal("b (estimated)")})
	equal(t, "the table's methods", ImpactTable(r)[8].Text, []string{"refitted", "estimated"})
	says(t, linesOf(RankText(r, 2)), "Statistical|0|0|3")
	says(t, linesOf(RankText(r, 2)), "b (estimated)|0|+1|0|0|+0.5| 0.00| 0.00")
}
