package bayes

import (
	"fmt"
	"math"
	"testing"

	"github.com/wilks-hep/wilks/model"
)

// The background is 100 (floor + g/2), where g is a power of u = 1 + x + y, and u is measured to be 1 +- 0.5.
func TestAnEdgeInTwoParameters(t *testing.T) {
	for _, c := range []struct{ floor, power, n float64 }{{0.5, 0.5, 40}, {0.5, 0.3, 40}, {0, 0.5, 0}, {0.5, 0.5, 75}} {
		x, y := model.Systematic("x"), model.Systematic("y")
		x.Constraint.Sigma, y.Constraint.Sigma = 0.3, 0.4
		signal := model.Sample{Name: "s", Yields: []float64{10}}
		signal.MultiplyBy("mu")
		factor := model.Formula{Name: "f", Expression: fmt.Sprintf("%v+pow(1+x0+x1,%v)/2", c.floor, c.power), Parameters: []string{"x", "y"}}
		r, err := Posterior(t.Context(), &model.Model{
			POI: "mu", Parameters: []model.Parameter{model.Normalisation("mu"), x, y},
			Channels: []model.Channel{{Name: "SR", Data: []float64{c.n}, Samples: []model.Sample{
				signal, {Name: "b", Yields: []float64{100}, Formulas: []model.Formula{factor}},
			}}},
		}, Options{})
		if err != nil {
			t.Fatalf("%v: %v", c, err)
		}
		var below, all float64
		for mu := 0.001; mu < 8; mu += 0.002 {
			for g := 0.001; g < 1.8; g += 0.002 {
				u, mean := math.Pow(g, 1/c.power), 10*mu+100*c.floor+50*g
				weight := u / g * math.Exp(c.n*math.Log(mean/50)-mean-2*(u-1)*(u-1))
				all += weight
				if mu < r.Limit {
					below += weight
				}
			}
		}
		if math.Abs(below/all-0.95) > 0.007 {
			t.Errorf("%v: the limit %v has %v of the posterior below it", c, r.Limit, below/all)
		}
	}
}
