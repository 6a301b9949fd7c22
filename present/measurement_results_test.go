package present

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/wilks-hep/wilks/bayes"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/study"
)

func TestRankingsOfSeveralParameters(t *testing.T) {
	ranking := func(poi string, up float64) infer.Ranking {
		impact := infer.Impact{FittedParameter: infer.FittedParameter{Name: "jes"}, PostFit: infer.Shift{Up: up}}
		return infer.Ranking{POI: poi, Total: infer.Uncertainty{Up: 10 * up}, Impacts: []infer.Impact{impact}}
	}
	r := &infer.RankResult{Ranking: ranking("a", 1), Others: []infer.Ranking{ranking("b", 2)}}
	if got := ImpactTable(r); !slices.Equal(got[0].Text, []string{"a", "b"}) || !slices.Equal(got[3].Values, []float64{1, 2}) {
		t.Errorf("the impacts are %+v", got)
	}
	if got := BreakdownTable(r); got[0].Text[3] != "b" || !slices.Equal(got[3].Values, []float64{10, 0, 0, 20, 0, 0}) {
		t.Errorf("the parts are %+v", got)
	}
	if bars, _ := Ranking(r, 5).Panels[1].Layers[0].(plot.Bars); !slices.Equal(bars.Values, []float64{2}) {
		t.Errorf("the second panel has %+v", bars)
	}
	says(t, linesOf(RankText(r, 5)), "Total|0|+20")
}

func TestACredibleSetInPieces(t *testing.T) {
	m := bayes.Marginal{POI: "c", Density: bayes.Density{Mu: []float64{-4, 4}}}
	m.Intervals, m.Probabilities = [][2]float64{{-3, -2}, {1, 2.5}}, []float64{0.25, 0.7}
	ring := [][][2]float64{{{0, 0}, {1, 0}, {0, 1}}}
	r := &bayes.Result{Marginal: m, Others: []bayes.Marginal{m}, CL: 0.95, Null: infer.Hypothesis{"c": 1}, Regions: []bayes.Region{{CL: 0.95, Rings: ring}}}
	says(t, linesOf(PosteriorText(r)), "Credible set: with probability 95%, c is from -3 to -2 (25%), or from 1 to 2.5 (70%).")
	for k, piece := range m.Intervals {
		if shade, _ := Posterior(r).Panels[1].Layers[k].(plot.Shade); [2]float64{shade.From, shade.To} != piece {
			t.Errorf("piece %d is drawn as %+v", k, shade)
		}
	}
	if region, _ := CredibleRegions(r).Panels[0].Layers[0].(plot.Region); !reflect.DeepEqual(region.Rings, ring) {
		t.Errorf("the region is drawn as %+v", region)
	}
}

func TestAGridWithLowerLimits(t *testing.T) {
	lower := &study.LowerLimits{Limit: -7, ExpectedLimit: infer.Band{-1, -2, -3, -4, -5}}
	r := &study.GridResult{
		Subject: study.Subject{POI: "c", Null: infer.Hypothesis{"c": 0}, TwoSided: true}, Coordinates: study.Coordinates{Labels: []string{"m"}, Axes: []int{0}},
		Points: []study.Point{{Values: []float64{1}, Limit: 6, CrossSection: math.NaN(), Lower: lower}},
	}
	var observed []float64
	for _, layer := range GridExclusion(r).Panels[0].Layers {
		if line, _ := layer.(plot.Line); line.Label == "Observed" {
			observed = append(observed, line.Y...)
		}
	}
	if slices.Sort(observed); !slices.Equal(observed, []float64{-7, 6}) {
		t.Errorf("the observed limits are drawn at %v", observed)
	}
	columns := map[string][]float64{}
	for _, c := range PointTable(r) {
		columns[c.Name] = slices.Concat(c.Values, c.BandLow, c.BandHigh)
	}
	if !slices.Equal(columns["lower_limit_obs"], []float64{-7}) || !slices.Equal(columns["lower_limit_exp"], []float64{-3, -4, -2}) {
		t.Errorf("the table has %v", columns)
	}
}
