package profile

import (
	"math"
	"testing"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/model"
)

// One bin of mean b + a c + q c^2 allows the means from low to high, and each of those is a quadratic's root twice.
func TestRegionsOfAQuadraticYield(t *testing.T) {
	for _, c := range []struct{ b, a, q, n float64 }{{100, 0, 10, 160}, {1e6, 1e4, 10, 1e6}, {50, -20, 4, 60}, {100, 0, 10, 104}, {1e8, 0, 1e6, 2e8}} {
		scaled := func(name, expression string, yield float64) model.Sample {
			return model.Sample{Name: name, Yields: []float64{yield}, Formulas: []model.Formula{{Expression: expression, Parameters: []string{"c"}}}}
		}
		l, err := new(likelihood.Compiler).Compile(&model.Model{
			POI: "c", Parameters: []model.Parameter{{Name: "c", Min: math.Inf(-1), Max: math.Inf(1)}},
			Channels: []model.Channel{{Data: []float64{c.n}, Samples: []model.Sample{{Yields: []float64{c.b}}, scaled("a", "x0", c.a), scaled("q", "x0*x0", c.q)}}},
		})
		if err != nil {
			t.Fatal(err)
		}
		fit := NewFitter(t.Context(), l).NewFit(l.Observed)
		if err := fit.Search(nil); err != nil {
			t.Fatal(err)
		}
		got, err := fit.Regions(1)
		mean := func(side float64) float64 {
			nu := c.n + side*math.Sqrt(c.n)
			for range 20 {
				nu -= (2*(nu-c.n-c.n*math.Log1p((nu-c.n)/c.n)) - 1) / (2 - 2*c.n/nu)
			}
			return nu
		}
		root := func(nu, side float64) float64 { return (-c.a + side*math.Sqrt(c.a*c.a+4*c.q*(nu-c.b))) / (2 * c.q) }
		want := [][2]float64{{root(mean(1), -1), root(mean(-1), -1)}, {root(mean(-1), 1), root(mean(1), 1)}}
		if math.IsNaN(want[0][1]) {
			want = [][2]float64{{want[0][0], want[1][1]}}
		}
		if err != nil || len(got) != len(want) {
			t.Fatalf("%v: got %v, %v, want %v", c, got, err, want)
		}
		for k, ends := range want {
			if math.Abs(got[k][0]-ends[0])+math.Abs(got[k][1]-ends[1]) > 1e-3*(ends[1]-ends[0]) {
				t.Errorf("%v: got %v, want %v", c, got, want)
			}
		}
	}
}
