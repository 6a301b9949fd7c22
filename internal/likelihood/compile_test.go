package likelihood

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/stream"
	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/model"
)

// fingerprint lists what fits and toys take from a likelihood at x: its value, gradient, Newton step, yields and Asimov density.
func fingerprint(l *Likelihood, x []float64) []float64 {
	o, gradient, step := l.NewObjective(), make([]float64, len(x)), make([]float64, len(x))
	o.SetData(l.Observed)
	value := o.Evaluate(x, gradient)
	o.Linearise(false)
	o.Factor(make([]bool, len(x)), 0.1)
	o.Solve(step, gradient)
	return slices.Concat([]float64{value, o.Constant(), o.Pearson()}, gradient, step, o.Yields(nil, x), []float64{o.Distribution(x).LogDensity(l.Observed)})
}

// withOtherSignal changes the size and the modifiers of a model's signal, and keeps its background.
func withOtherSignal(m *model.Model) *model.Model {
	other := *m
	other.Parameters = append(slices.Clone(m.Parameters), model.Systematic("theory"))
	other.Channels = slices.Clone(m.Channels)
	for i := range other.Channels {
		samples := slices.Clone(other.Channels[i].Samples)
		for k := range samples {
			if s := &samples[k]; s.Uses(m.POI) {
				s.Yields = floats.ScaleTo(make([]float64, len(s.Yields)), 1.5, s.Yields)
				s.Rates = append(slices.Clip(s.Rates), model.Rate{Parameter: "theory", Up: 1.4, Down: 0.8})
			}
		}
		other.Channels[i].Samples = samples
	}
	return &other
}

func TestAKnownBackgroundChangesNoDigit(t *testing.T) {
	for seed := range uint64(100) {
		rng := stream.New(seed)
		m := synthetic.Random(rng)
		var shared Compiler
		var compiled []*Likelihood
		models := []*model.Model{withOtherSignal(m), m, withOtherSignal(m)}
		for _, m := range models {
			l, err := shared.Compile(m)
			if err != nil {
				t.Fatal(err)
			}
			compiled = append(compiled, l)
		}
		if len(shared.backgrounds) != 1 {
			t.Fatalf("seed %d: %d backgrounds were compiled", seed, len(shared.backgrounds))
		}
		// Each is looked at after all are compiled, in case a later one overwrote what they share.
		for i, m := range models {
			x := somewhere(rng, m)
			if got, want := fingerprint(compiled[i], x), fingerprint(compile(t, m), x); !floats.Same(got, want) {
				t.Fatalf("seed %d, model %d:\n got %v\nwant %v", seed, i, got, want)
			}
		}
	}
}

func TestAChangedBackgroundIsCompiledAgain(t *testing.T) {
	for name, change := range map[string]func(*model.Sample){
		"yield": func(s *model.Sample) { s.Yields[0]++ },
		"rate":  func(s *model.Sample) { s.Rates[0].Up++ },
		"shape": func(s *model.Sample) { s.Shapes[0].Down[1]++ },
		"width": func(s *model.Sample) { s.Shapes[0].Width = 2 },
		"morph": func(s *model.Sample) { s.Morph.Renormalise = true },
	} {
		build := func() *model.Model {
			return &model.Model{POI: "mu", Parameters: []model.Parameter{model.Normalisation("mu"), model.Systematic("t")}, Channels: []model.Channel{{
				Name: "c", Data: []float64{9, 5}, Samples: []model.Sample{{
					Name: "b", Yields: []float64{8, 4}, Rates: []model.Rate{{Parameter: "t", Up: 1.1, Down: 0.9}},
					Shapes: []model.Shape{{Parameter: "t", Up: []float64{9, 5}, Down: []float64{6, 4}}},
				}},
			}}}
		}
		var shared Compiler
		changed, x := build(), []float64{1, 0.4}
		change(&changed.Channels[0].Samples[0])
		_, _ = shared.Compile(build())
		if l, err := shared.Compile(changed); err != nil || !floats.Same(fingerprint(l, x), fingerprint(compile(t, changed), x)) {
			t.Errorf("another %s is not seen: %v", name, err)
		}
	}
}

// joined links some terms and then one for each channel of a model, and gives the channels their data.
func joined(t *testing.T, m *model.Model, terms []term, data ...[]float64) *Likelihood {
	t.Helper()
	for i, c := range m.Channels {
		own, err := new(Compiler).templates(&model.Model{Channels: m.Channels[i : i+1], POI: m.POI}, nil)
		if err != nil {
			t.Fatal(err)
		}
		terms, data = append(terms, own), append(data, c.Data)
	}
	l := link(m.Parameters, interests(m), terms...)
	if err := l.layOut(false); err != nil {
		t.Fatal(err)
	}
	l.Observed = append(Data{auxiliaryOf(m.Parameters)}, data...)
	return l
}

func TestSeparateChannelsEqualFusedOnes(t *testing.T) {
	several := 0
	for seed := range uint64(100) {
		rng := stream.New(seed)
		m := synthetic.Random(rng)
		if len(m.Channels) > 1 {
			several++
		}
		x := somewhere(rng, m)
		if got, want := fingerprint(joined(t, m, nil), x), fingerprint(compile(t, m), x); !floats.EqualApprox(got, want, 1e-7) {
			t.Fatalf("seed %d:\n got %v\nwant %v", seed, got, want)
		}
	}
	if several < 30 {
		t.Errorf("only %d models have several channels", several)
	}
}

// Events on a flat background share both yields with a histogram, which also has a rate uncertainty.
func TestEventsAndHistogramsInOneLikelihood(t *testing.T) {
	peak, places, counts := dist.Normal{Mean: 5, Sigma: 0.3}, []float64{1, 4.8, 5.1, 5.3, 7, 9}, []float64{2, 1, 3, 1, 1, 2}
	alone, err := NewUnbinned(places, counts, peak, NewContinuum(0, 10, 0, false))
	if err != nil {
		t.Fatal(err)
	}
	m := &model.Model{
		POI: "signal", Parameters: []model.Parameter{model.Systematic("t"), alone.Parameters[1], alone.Parameters[0]},
		Channels: []model.Channel{{Name: "c", Data: []float64{14, 30}, Samples: []model.Sample{
			{Name: "s", Yields: []float64{2, 0.5}, Factors: []model.Factor{{Parameter: "signal"}}},
			{Name: "b", Yields: []float64{1, 4}, Factors: []model.Factor{{Parameter: "background"}}, Rates: []model.Rate{{Parameter: "t", Up: 1.2, Down: 0.8}}},
		}}},
	}
	reference := func(x []float64) float64 {
		nll := referenceNLL(m, x) + x[1] + x[2]
		for i, place := range places {
			nll -= counts[i] * math.Log(x[2]*dist.PDF(peak, place)+x[1]/10)
		}
		return nll
	}
	central := &fd.Settings{Formula: fd.Central, Step: 1e-5}
	o := joined(t, m, []term{alone.terms[0].term}, alone.Observed[1]).NewObjective()
	o.SetData(o.Observed)
	x, gradient := []float64{0.5, 4, 2}, make([]float64, 3)
	if got, want := o.Evaluate(x, gradient)+o.Constant(), reference(x); math.Abs(got-want) > 1e-9 {
		t.Errorf("the value is %v, want %v", got, want)
	}
	if want := fd.Gradient(nil, reference, x, central); !floats.EqualApprox(gradient, want, 1e-7) {
		t.Errorf("the gradient is %v, want %v", gradient, want)
	}

	summary := minimize.New(o, []float64{-9, 0, 0}, []float64{9, 99, 99}).Minimize(x, minimize.Options{})
	if slope := fd.Gradient(nil, reference, x, central); summary.Status != minimize.Converged || summary.Iterations > 15 || floats.Norm(slope, 2) > 1e-4 {
		t.Errorf("the fit %+v ends at %v, where the gradient is %v", summary, x, slope)
	}
	curvature := mat.NewSymDense(3, nil)
	fd.Hessian(curvature, reference, x, &fd.Settings{Formula: fd.Central, Step: 1e-3})
	var want mat.Dense
	c, err := o.Covariance(x, make([]bool, 3))
	if err != nil || want.Inverse(curvature) != nil || math.Abs(c.At(2, 2)/want.At(2, 2)-1) > 1e-4 {
		t.Errorf("the covariance is not the inverse of the Hessian: %v", err)
	}
}
