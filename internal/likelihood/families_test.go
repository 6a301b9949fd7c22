package likelihood

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/wilks-hep/wilks/internal/stream"
	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/model"
)

// polynomialModel has two families in a channel, a template outside them, and shared factors; or else couplings in many channels.
func polynomialModel(seed uint64) *model.Model {
	rng := stream.New(seed)
	if seed%3 == 0 {
		return synthetic.Couplings(rng, 3, 5, 50, false)
	}
	m := synthetic.EFT{Coefficients: 3, Bins: 3 + int(seed), Systematics: 3, Events: 300, Interference: 0.5}.Model(rng)
	samples, statistics := m.Channels[0].Samples, make([]string, m.Channels[0].Bins())
	statistics[1] = "statistics"
	m.Parameters = append(m.Parameters, model.Normalisation("statistics"), model.Normalisation("norm"))
	for i := range samples {
		samples[i].BinFactors = []model.BinFactor{{Parameters: statistics}}
	}
	samples[2].Rates = nil
	samples[3].Factors = []model.Factor{{Parameter: "norm"}}
	samples[4].Shapes = []model.Shape{{Parameter: "shape1", Up: samples[3].Yields, Down: samples[4].Yields}}
	return m
}

func TestFamiliesMatchTheirSamples(t *testing.T) {
	for seed := range uint64(12) {
		m := polynomialModel(seed)
		l, x := compile(t, m), somewhere(stream.New(seed), m)
		if len(l.terms[0].term.(*templates).families) < 2 {
			t.Fatalf("seed %d: no families", seed)
		}
		if seed%4 == 1 {
			x[0] = 0
		}
		o, gradient := l.NewObjective(), make([]float64, len(x))
		o.SetData(l.Observed)
		reference := func(x []float64) float64 { return referenceNLL(m, x) }
		if got, want := o.Evaluate(x, gradient)+o.Constant(), reference(x); !(math.Abs(got-want) < 1e-9*want) {
			t.Errorf("seed %d: value %v, want %v", seed, got, want)
		}
		if want := fd.Gradient(nil, reference, x, &fd.Settings{Formula: fd.Central, Step: 1e-6}); !floats.EqualApprox(gradient, want, 1e-5) {
			t.Errorf("seed %d: gradient\n got %v\nwant %v", seed, gradient, want)
		}
		values := map[string]float64{}
		for i, p := range m.Parameters {
			values[p.Name] = x[i]
		}
		var want []float64
		for _, channel := range m.Channels {
			for _, s := range channel.Samples {
				yields := slices.Clone(referenceShape(s, values))
				floats.Scale(referenceNorm(s, values), yields)
				if s.BinFactors != nil {
					yields[1] *= values["statistics"]
				}
				want = append(want, yields...)
			}
		}
		if got := o.Yields(nil, x); !floats.EqualApprox(got, want, 1e-10) {
			t.Errorf("seed %d: yields\n got %v\nwant %v", seed, got, want)
		}
	}
}

// The data are not the prediction, so the Fisher matrix alone would be several percent off.
func TestCurvatureOfCoefficientsIsTheHessian(t *testing.T) {
	m := synthetic.EFT{Coefficients: 4, Bins: 30, Events: 500, Interference: 0.5}.Model(stream.New(1))
	l, x, want := compile(t, m), []float64{0.1, -0.2, 0.15, 0}, []float64{1, -2, 0.5, 1}
	o, v, got := l.NewObjective(), make([]float64, len(x)), make([]float64, len(x))
	o.SetData(l.Observed)
	h := hessian(o, x)
	o.Evaluate(x, v)
	o.Linearise(false)
	o.Factor(make([]bool, len(x)), 0)
	mat.NewVecDense(len(x), v).MulVec(h, mat.NewVecDense(len(x), want))
	if o.Solve(got, v); !floats.EqualApprox(got, want, 1e-6) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOnlyBowlsHaveAQuadric(t *testing.T) {
	for expression, want := range map[string]bool{
		"(1 + x0 - 3*x1)^2": true, "1 + x0 + x1": true, "1 + x0 + 1e-8*x1^2": true,
		"1 + x0*x1": false, "1 + x0^2 + x0*x1": false, "1 + x0^2*x1^2": false, "exp(x0) + x1^2": false, "1 + x0^2 + 1e-9*x1^4": false,
	} {
		m := synthetic.EFT{Coefficients: 2, Bins: 3, Events: 10}.Model(stream.New(1))
		m.Channels[0].Samples = m.Channels[0].Samples[:2]
		m.Channels[0].Samples[1].Formulas = []model.Formula{{Expression: expression, Parameters: m.POIs()}}
		if got := compile(t, m).IsQuadratic(); got != want {
			t.Errorf("%s: %v, want %v", expression, got, want)
		}
	}
}

func TestQuadricSeesPastAStrengthAndBinErrors(t *testing.T) {
	m := synthetic.EFT{Coefficients: 1, Bins: 1, Events: 10}.Model(stream.New(1))
	m.Parameters = append(m.Parameters, model.Normalisation("mu"), model.Systematic("statistics"))
	m.POI = "mu"
	for i := range m.Channels[0].Samples {
		s := &m.Channels[0].Samples[i]
		s.BinErrors = []model.BinError{{Parameters: []string{"statistics"}, Errors: []float64{1}}}
		if s.Formulas != nil {
			s.MultiplyBy("mu")
		}
	}
	if q := compile(t, m).Quadric; q == nil || !(q.Curvatures[0][0] > 0) {
		t.Errorf("the Quadric is %v", q)
	}
}
