package roofit_test

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/density"
	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/format/roofit"
	"github.com/wilks-hep/wilks/internal/format/root"
	"github.com/wilks-hep/wilks/model"
)

type point = map[string]float64

// expected holds what RooFit gives the models of testdata/make.py.
var expected = sync.OnceValue(func() (e struct {
	Densities map[string]struct {
		Yield  float64
		Points [][2]float64
	}
	Likelihoods map[string][]struct {
		At   point
		Rise float64
	}
	Binned []float64
}) {
	text, _ := os.ReadFile("testdata/expected.json")
	if err := json.Unmarshal(text, &e); err != nil {
		panic(err)
	}
	return e
})

var contents = sync.OnceValue(func() []byte {
	contents, err := files.Read("testdata/workspaces.root.gz")
	if err != nil {
		panic(err)
	}
	return contents
})

func read(contents []byte, choice string) (*model.Model, error) {
	file, err := root.Parse("w.root", contents)
	if err != nil {
		return nil, err
	}
	workspaces, err := roofit.Read(file)
	if err != nil {
		return nil, err
	}
	m, err := workspaces.Model(choice)
	if err != nil {
		return nil, err
	}
	return m, m.Validate()
}

func mustRead(t *testing.T, choice string) *model.Model {
	t.Helper()
	m, err := read(contents(), choice)
	if err != nil {
		t.Fatal(choice, err)
	}
	return m
}

func position(m *model.Model, name string) int {
	return slices.IndexFunc(m.Parameters, func(p model.Parameter) bool { return p.Name == name })
}

// values returns those of all parameters at a point, and elsewhere their starts.
func values(t *testing.T, m *model.Model, at point) (x []float64) {
	t.Helper()
	for _, p := range m.Parameters {
		x = append(x, p.Init)
	}
	for name, value := range at {
		if position(m, name) < 0 {
			t.Fatalf("there is no parameter %q among %+v", name, m.Parameters)
		}
		x[position(m, name)] = value
	}
	return x
}

// shape returns a sample's number of events, and its density at some places.
func shape(t *testing.T, m *model.Model, c model.Channel, s model.Sample, x, places []float64) (yield float64, densities []float64) {
	t.Helper()
	compiled, err := density.Compile(s.Density, c.Edges[0], c.Edges[c.Bins()], func(name string) int { return position(m, name) })
	if err != nil {
		t.Fatal(err)
	}
	e := compiled.NewEvaluator()
	e.BindPlaces(places)
	e.Set(x, nil)
	rows, ok := e.Block(0)
	if !ok {
		t.Fatal(e.Fault())
	}
	for _, r := range s.Rates {
		s.Formulas = append(slices.Clip(s.Formulas), roofit.RateFormula(r))
	}
	return floats.Sum(s.Yields) * s.Scale(func(name string) float64 { return x[position(m, name)] }), rows.Values
}

// nll returns -ln L, up to a constant.
func nll(t *testing.T, m *model.Model, at point) (sum float64) {
	t.Helper()
	x := values(t, m, at)
	if !m.HasDensities() {
		compiled, err := infer.Compile(m)
		if err == nil {
			sum, _, err = compiled.NLL(x)
		}
		if err != nil {
			t.Fatal(err)
		}
		return sum
	}
	for _, c := range m.Channels {
		rates := make([]float64, len(c.Events.Values))
		for _, s := range c.Samples {
			yield, densities := shape(t, m, c, s, x, c.Events.Values)
			floats.AddScaled(rates, yield, densities)
			sum += yield
		}
		for i, rate := range rates {
			if c.Events.Weights != nil {
				rate = math.Pow(rate, c.Events.Weights[i])
			}
			sum -= math.Log(rate)
		}
	}
	for i, p := range m.Parameters {
		switch c := p.Constraint; c.Shape {
		case model.Poisson:
			sum += c.Tau*x[i] - c.Observed*math.Log(x[i])
		case model.Gaussian:
			pull := (x[i] - c.Observed) / c.Sigma
			if c.SigmaBelow != 0 && pull < 0 {
				pull *= c.Sigma / c.SigmaBelow
			}
			sum += pull * pull / 2
		}
	}
	return sum
}
