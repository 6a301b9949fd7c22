package bayes

import (
	"math"
	"testing"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/model"
)

// Two clusters of events compete for one peak, and no trajectory leads from one to the other. The posterior of the mass is summed on a grid.
func TestAFreeMassVisitsEachExcess(t *testing.T) {
	m := synthetic.Bump{Bins: 10, Signal: 10, Background: 20, FreeMass: true}.Model(0, mc.Stream(1))
	events := &model.Events{}
	for _, cluster := range []struct{ mass, n float64 }{{112, 21}, {145, 14}} {
		for i := range int(cluster.n) {
			events.Values = append(events.Values, dist.Quantile(dist.Normal{Mean: cluster.mass, Sigma: 2}, (float64(i)+0.5)/cluster.n))
		}
	}
	m.Channels[0].Events, m.Channels[0].Data = events, events.Histogram(m.Channels[0].Edges)
	m.Parameters[2].Fixed, m.Parameters[3].Fixed = true, true
	c, err := infer.Compile(m)
	if err != nil {
		t.Fatal(err)
	}
	var total, mu, mass float64
	for x := []float64{0.04, 0, synthetic.BumpSlope, 1}; x[0] < 5; x[0] += 0.08 {
		for x[1] = 104.2; x[1] < 156; x[1] += 0.4 {
			nll, _, _ := c.NLL(x)
			weight := math.Exp(-nll)
			total, mu, mass = total+weight, mu+weight*x[0], mass+weight*x[1]
		}
	}
	for _, others := range [][]string{nil, {"mass"}} {
		m.OtherPOIs = others
		r, err := Posterior(t.Context(), m, Options{})
		if err != nil {
			t.Fatal(err)
		}
		for k, p := range r.Marginals() {
			if want := []float64{mu / total, mass / total}[k]; !(math.Abs(p.Mean-want) < 0.06*p.Std) {
				t.Errorf("with %v: the mean of %s is %v, want %v", others, p.POI, p.Mean, want)
			}
		}
	}
}
