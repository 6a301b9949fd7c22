package infer

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/stream"
	"github.com/wilks-hep/wilks/model"
)

// The events all lie far below the peak, so each signal event costs 1 in ln L.
func TestAPolynomialCannotHideASignal(t *testing.T) {
	const bins, events, signal = 40, 60, 10
	for seed := range uint64(8) {
		rng, unbinned := stream.New(seed), seed%2 == 0
		c := model.Channel{Name: "spectrum", Edges: floats.Span(make([]float64, bins+1), 0, 10), Events: &model.Events{}}
		for range events {
			c.Events.Values = append(c.Events.Values, 5*(1-math.Sqrt(rng.Float64())))
		}
		if c.Data = c.Events.Histogram(c.Edges); !unbinned {
			c.Events = nil
		}
		flat := func(total float64) []float64 { return slices.Repeat([]float64{total / bins}, bins) }
		c.Samples = []model.Sample{{
			Name: "peak", Yields: flat(signal), Factors: []model.Factor{{Parameter: "mu"}},
			Density: &model.Density{Kind: model.Normal, Arguments: []model.Formula{model.Number(8), model.Number(0.3)}},
		}, {
			Name: "rest", Yields: flat(events), Factors: []model.Factor{{Parameter: "norm"}},
			Density: &model.Density{Kind: model.Chebychev, Arguments: []model.Formula{model.ValueOf("c1"), model.ValueOf("c2")}},
		}}
		compiled, err := Compile(&model.Model{Channels: []model.Channel{c}, POI: "mu", Parameters: []model.Parameter{
			model.Normalisation("mu"), model.Normalisation("norm"), {Name: "c1", Min: -9, Max: 9}, {Name: "c2", Min: -9, Max: 9},
		}})
		if err != nil {
			t.Fatal(err)
		}
		var values [2]float64
		for mu := range values {
			x, err := compiled.BestFit(t.Context(), Hypothesis{"mu": float64(mu)})
			if err != nil {
				t.Fatal(seed, err)
			}
			values[mu], _, _ = compiled.NLL(x)
		}
		if rise := values[1] - values[0]; math.Abs(rise-signal) > 0.05 {
			t.Errorf("seed %d: %d signal events cost %g", seed, signal, rise)
		}
	}
}
