package report_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/report"
	"github.com/wilks-hep/wilks/study"
)

var asymptotic = infer.Options{Method: infer.Asymptotic}

// leaky expects 30 mu + 100 k in its signal region. Its control region has a trace of signal in the first
// of two bins, 0.5 mu + 200 k and 200 k, and an excess there that mu = 80 would explain.
func leaky() *model.Model {
	channel := func(name string, signal, background, data []float64) model.Channel {
		return model.Channel{Name: name, Data: data, Samples: []model.Sample{
			{Name: "signal", Yields: signal, Factors: []model.Factor{{Parameter: "mu"}}},
			{Name: "background", Yields: background, Factors: []model.Factor{{Parameter: "k"}}},
		}}
	}
	return &model.Model{POI: "mu", Parameters: []model.Parameter{model.Normalisation("mu"), model.Normalisation("k")}, Channels: []model.Channel{
		channel("SR", []float64{30}, []float64{100}, []float64{190}), channel("CR", []float64{0.5, 0}, []float64{200, 200}, []float64{260, 220}),
	}}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestABlindedFitPredictsTheBackgroundAlone(t *testing.T) {
	m := must(leaky().WithBlinded("SR"))
	r := must(report.Model(t.Context(), m, report.Options{Options: asymptotic}))
	for name, fit := range map[string]*infer.FitResult{"report": r.Fit, "fit": must(infer.Fit(t.Context(), m, infer.FitOptions{Method: infer.Asymptotic}))} {
		region := fit.Yields[0]
		if total := region.PostFit.Total; math.Abs(total.Sum-480/4) > 1e-3 || math.Abs(total.SumError-math.Sqrt(480)/4) > 1e-3 || region.Data != nil {
			t.Errorf("the %s predicts %v +- %v, and shows the data %v", name, total.Sum, total.SumError, region.Data)
		}
	}
	if !math.IsNaN(r.Test.Z) || !math.IsNaN(r.Limit.Limit) || !math.IsNaN(r.Posterior.Limit) {
		t.Errorf("there are observed results: %v, %v and %v", r.Test.Z, r.Limit.Limit, r.Posterior.Limit)
	}
}

func TestEveryStudyNotesAStatedBound(t *testing.T) {
	for name, m := range map[string]*model.Model{"k": must(leaky().WithBounds("k", 0, 1.1)), "mu": must(leaky().WithBounds("mu", 0, 1.5))} {
		r := must(report.Model(t.Context(), m, report.Options{Options: asymptotic}))
		point := model.Point{Name: "only", Values: []float64{1}, Model: func() (*model.Model, error) { return m, nil }}
		grid := &model.Grid{Labels: []string{"mass"}, Points: []model.Point{point}, Luminosity: 1}
		all := map[string][]string{
			"report":    r.Notes,
			"posterior": r.Posterior.Notes,
			"grid":      must(report.Grid(t.Context(), grid, study.GridOptions{Options: asymptotic})).Notes,
		}
		if name == "k" {
			all["reach"] = must(study.Reach(t.Context(), m, study.ReachOptions{Options: asymptotic, Luminosity: 1, Steps: 2})).Notes
			grid.Points = append(grid.Points, point)
			grid.Points[1].Name, grid.Points[1].Values = "other", []float64{2}
			all["mass reach"] = must(study.GridReach(t.Context(), grid, study.ReachOptions{Options: asymptotic, Steps: 2})).Notes
		}
		for what, notes := range all {
			if !slices.ContainsFunc(notes, func(note string) bool { return strings.Contains(note, `bound holds "`+name) }) {
				t.Errorf("with a bound on %s, the %s has the notes %q", name, what, notes)
			}
		}
	}
}

func TestAReportKeepsWhatDoesNotFail(t *testing.T) {
	m := leaky()
	m.Parameters = append(m.Parameters, model.Normalisation("twin"))
	for i := range m.Channels {
		m.Channels[i].Samples[0].MultiplyBy("twin")
	}
	r, err := report.Model(t.Context(), m, report.Options{Options: asymptotic})
	if err == nil || !strings.Contains(err.Error(), `"mu" from "twin"`) || r == nil || r.Limit != nil || r.Fit == nil {
		t.Errorf("got %+v and %v", r, err)
	}
}

func TestAReportNamesItsModelAndSeed(t *testing.T) {
	digest := func(count float64) string {
		one := func(x float64) *hist.Histogram { return &hist.Histogram{Sums: []float64{x}} }
		m, err := model.FromHistograms(one(10), []*hist.Histogram{one(100)}, one(count), model.HistogramOptions{})
		if err != nil {
			t.Fatal(err)
		}
		r, err := report.Model(t.Context(), m, report.Options{Options: infer.Options{Method: infer.Asymptotic}, Posterior: new(false)})
		if err != nil || r.Seed != 1 {
			t.Fatalf("got %+v, %v", r, err)
		}
		return r.Model
	}
	if first := digest(100); first != digest(100) || first == digest(101) {
		t.Errorf("the digest %q does not follow the data", first)
	}
}

// Two bins expect 100 + 10 (a - 1) and 100 + 10 (b - 1), so the fit is exact, and the statistic is the sum of their deviances.
func TestAMeasurementHasIntervalsAndNoLimit(t *testing.T) {
	sample := func(name string, yields ...float64) model.Sample {
		return model.Sample{Name: name, Yields: yields, Formulas: []model.Formula{{Name: name + "-1", Expression: "x0-1", Parameters: []string{name}}}}
	}
	m := &model.Model{
		POI: "a", OtherPOIs: []string{"b"}, Parameters: []model.Parameter{{Name: "a", Init: 1, Min: -8, Max: 8}, {Name: "b", Init: 1, Min: -8, Max: 8}},
		Channels: []model.Channel{{Name: "SR", Data: []float64{80, 130}, Samples: []model.Sample{
			sample("a", 10, 0), sample("b", 0, 10), {Name: "background", Yields: []float64{100, 100}},
		}}},
	}
	r := must(report.Model(t.Context(), m, report.Options{Options: asymptotic}))
	if r.Limit != nil || r.Test.Exclusion != nil || r.Plane.Plane == nil || len(r.Rank.Others) != 1 || r.Posterior.Tested != nil {
		t.Fatalf("the report is %+v", r)
	}
	if want := math.Exp(-(80*math.Log(0.8) + 20 + 130*math.Log(1.3) - 30)); math.Abs(r.Test.P0/want-1) > 1e-5 {
		t.Errorf("the p-value is %v, want %v", r.Test.P0, want)
	}
	if a, b := r.Interval.MuHat, r.OtherScans[0].Axes[0].Best; math.Abs(a+1) > 1e-4 || math.Abs(b-4) > 1e-4 {
		t.Errorf("the best fit is %v and %v", a, b)
	}
	var back report.Result
	if err := back.UnmarshalJSON(must(r.MarshalJSON())); err != nil || back.OtherScans[0].Axes[0].Name != "b" {
		t.Errorf("the JSON does not read back: %v", err)
	}
}
