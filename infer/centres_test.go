package infer

import (
	"math"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/internal/density"
	"github.com/wilks-hep/wilks/model"
)

// In RooFit's extended likelihood a lone sample's yield is the number of events, whatever its pdf is at the centres.
func TestCoarseBinsAtCentresKeepTheWholeYield(t *testing.T) {
	peak := &model.Density{Kind: model.Normal, Arguments: []model.Formula{model.Number(1.5), model.Number(0.3)}}
	m, err := density.Fill(&model.Model{POI: "mu", Parameters: []model.Parameter{model.Normalisation("mu")}, Channels: []model.Channel{{
		Name: "spectrum", Edges: []float64{0, 1, 2, 3}, Data: []float64{1, 97, 2}, AtCentres: true,
		Samples: []model.Sample{{Name: "peak", Yields: []float64{50}, Density: peak, Factors: []model.Factor{{Parameter: "mu"}}}},
	}}})
	if err != nil {
		t.Fatal(err)
	}
	r, err := Fit(t.Context(), m, FitOptions{Method: Asymptotic})
	if err != nil {
		t.Fatal(err)
	}
	if mu := r.Parameters[0].Value; math.Abs(mu-2) > 1e-5 || !strings.Contains(strings.Join(r.Notes, ""), "adds up to 134%") {
		t.Errorf("mu is %g, with the notes %q", mu, r.Notes)
	}
}
