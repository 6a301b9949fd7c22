package infer

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/model"
)

// Two equal excesses on a flat background give two pieces that mirror each other.
func TestEachValleyOfAMassHasBothEnds(t *testing.T) {
	const bins, centre = 60, 130
	c := model.Channel{Name: "spectrum", Edges: floats.Span(make([]float64, bins+1), 100, 160)}
	for _, edge := range c.Edges[:bins] {
		distance := math.Abs(edge+0.5-centre) - 15
		c.Data = append(c.Data, 100+40*math.Exp(-distance*distance/2))
	}
	peak := &model.Density{Kind: model.Normal, Arguments: []model.Formula{model.ValueOf("mass"), model.Number(1)}}
	c.Samples = []model.Sample{
		{Name: "flat", Yields: slices.Repeat([]float64{100}, bins)},
		{Name: "peak", Yields: slices.Repeat([]float64{1}, bins), Density: peak, Factors: []model.Factor{{Parameter: "mu"}}},
	}
	m := &model.Model{
		Channels: []model.Channel{c}, POI: "mu", OtherPOIs: []string{"mass"},
		Parameters: []model.Parameter{model.Normalisation("mu"), {Name: "mass", Init: 116, Min: 105, Max: 155}},
	}
	r, err := Fit(t.Context(), m, FitOptions{})
	if err != nil {
		t.Fatal(err)
	}
	pieces := r.Parameters[1].Intervals
	if len(pieces) != 2 || !(math.Abs(pieces[0][0]+pieces[1][1]-2*centre) < 1e-3) || !(math.Abs(pieces[0][1]+pieces[1][0]-2*centre) < 1e-3) {
		t.Errorf("the pieces are %v", pieces)
	}
}
