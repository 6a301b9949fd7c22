package model_test

import (
	"math"
	"testing"

	"github.com/wilks-hep/wilks/model"
)

func TestCombineKeepsOnlyStatedBounds(t *testing.T) {
	part := func(channel string, k model.Parameter) model.Part {
		sample := model.Sample{Name: "b", Yields: []float64{1}, Factors: []model.Factor{{Parameter: "k"}}}
		return model.Part{Model: &model.Model{
			Parameters: []model.Parameter{k}, Channels: []model.Channel{{Name: channel, Samples: []model.Sample{sample}}},
		}}
	}
	free, wider := model.Normalisation("k"), model.Parameter{Name: "k", Init: 1, Max: 20}.Unbounded(0)
	stated := model.Parameter{Name: "k", Init: 3, Min: 2, Max: 5}
	for _, c := range []struct {
		a, b            model.Parameter
		init, low, high float64
		notes           int
	}{{free, wider, 1, 0, math.Inf(1), 0}, {free, stated, 3, 2, 5, 1}, {stated, free, 3, 2, 5, 1}} {
		m, err := model.Combine([]model.Part{part("A", c.a), part("B", c.b)}, model.CombineOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if k := m.Parameters[0]; k.Init != c.init || k.Min != c.low || k.Max != c.high || len(m.Notes) != c.notes {
			t.Errorf("%+v and %+v give %+v, with the notes %q", c.a, c.b, k, m.Notes)
		}
	}
}

func TestCombineKeepsMarksInEitherOrder(t *testing.T) {
	marked, err := twoRegions().WithBounds("mu", -1, 4)
	if err != nil {
		t.Fatal(err)
	}
	marked.Asimov = true
	a, b := model.Part{Model: twoRegions(), Label: "a"}, model.Part{Model: marked, Label: "b"}
	for _, parts := range [][]model.Part{{a, b}, {b, a}} {
		m, err := model.Combine(parts, model.CombineOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if mu := m.Parameters[0]; !m.Asimov || !mu.Strict || mu.Min != -1 || mu.Max != 4 {
			t.Errorf("got %+v, and Asimov is %v", mu, m.Asimov)
		}
	}
}
