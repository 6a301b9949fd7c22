package likelihood

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/wilks-hep/wilks/model"
)

// Draw, Square and LogDet must describe the matrix that Solve inverts, in bin space and in parameter space.
func TestMetricIsOneMatrix(t *testing.T) {
	for _, systematics := range []int{1, 5} {
		background := model.Sample{Name: "b", Yields: []float64{30, 20, 9}, BinFactors: []model.BinFactor{{Parameters: []string{"g", "", ""}}}}
		parameters := []model.Parameter{
			model.Normalisation("mu"), {Name: "g", Init: 1, Max: 9, Constraint: model.Constraint{Shape: model.Poisson, Observed: 7, Tau: 7}},
		}
		for i := range systematics {
			parameters = append(parameters, model.Systematic(model.Element("s", i)))
			background.Rates = append(background.Rates, model.Rate{Parameter: model.Element("s", i), Up: 1.1 + 0.1*float64(i), Down: 0.9})
		}
		signal := model.Sample{Name: "s", Yields: []float64{1, 4, 8}, Factors: []model.Factor{{Parameter: "mu"}}}
		b := compile(t, &model.Model{POI: "mu", Parameters: parameters, Channels: []model.Channel{
			{Name: "c", Data: []float64{33, 21, 19}, Samples: []model.Sample{signal, background}},
		}})
		n := len(parameters)
		v := slices.Repeat([]float64{0.7}, n)
		m := b.NewMetric(b.Observed, v, v, make([]bool, n))
		m.Stiffen(v)

		inverse, unit := mat.NewDense(n, n, nil), make([]float64, n)
		for i := range n {
			clear(unit)
			unit[i] = 1
			m.Solve(inverse.RawRowView(i), unit)
		}
		if logDet, _ := mat.LogDet(inverse); math.Abs(logDet+m.LogDet()) > 1e-9 {
			t.Errorf("ln det is %v, want %v", m.LogDet(), -logDet)
		}
		if got, want := m.Square(inverse.RawRowView(1)), inverse.At(1, 1); math.Abs(got/want-1) > 1e-9 {
			t.Errorf("the square is %v, want %v", got, want)
		}
		const draws = 20000
		variance, rng := 0.0, rand.New(rand.NewPCG(1, 2))
		for range draws {
			m.Draw(unit, rng)
			variance += math.Pow(floats.Dot(unit, v), 2) / draws
		}
		if want := m.Square(v); math.Abs(variance/want-1) > 4*math.Sqrt(2.0/draws) {
			t.Errorf("draws have variance %v, want %v", variance, want)
		}
	}
}
