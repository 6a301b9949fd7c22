package likelihood

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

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

// joined links one term for each channel of a model, and gives the channels their data.
func joined(t *testing.T, m *model.Model) *Likelihood {
	t.Helper()
	var terms []term
	var data Data
	for i, c := range m.Channels {
		own, err := new(Compiler).templates(m, ownBins(m)[i:i+1], nil)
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
		if got, want := fingerprint(joined(t, m), x), fingerprint(compile(t, m), x); !floats.EqualApprox(got, want, 1e-7) {
			t.Fatalf("seed %d:\n got %v\nwant %v", seed, got, want)
		}
	}
	if several < 30 {
		t.Errorf("only %d models have several channels", several)
	}
}
