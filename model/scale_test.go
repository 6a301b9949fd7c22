package model

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

func twoSignals() *Model {
	samples := []Sample{
		{Name: "ggH", Yields: []float64{10}, Factors: []Factor{{"r"}, {"k"}}},
		{Name: "qqH", Yields: []float64{5}, Factors: []Factor{{"r"}}},
		{Name: "top", Yields: []float64{100}},
	}
	return &Model{
		POI: "r", Parameters: []Parameter{Normalisation("r"), {Name: "k", Init: 2, Max: 5}},
		Channels: []Channel{{Name: "ee", Samples: samples}, {Name: "mm", Samples: samples}},
	}
}

func TestWithScales(t *testing.T) {
	at := map[string]float64{"r": 7, "k": 2, "a": 3, "b": -4}
	for scales, want := range map[string]string{
		"ggH=a;qqH=b":           "[6 -4 1 6 -4 1] a from 0, b from 0",
		"*H=a;mm/qq*=b":         "[6 3 1 6 -4 1] a from 0, b from 0",
		"ggH=a":                 "[6 1 1 6 1 1] a from 0 with a note",
		"ggH=a;qqH=max(a, b)^2": "[6 9 1 6 9 1] a from -Inf, b from -Inf",
		"*H=r;ee/top=1+b/pi*pi": "[14 7 -3 14 7 1] r from 0, b from -Inf",
		"*H=0;top=k":            "[0 0 2 0 0 2] k from 0",
	} {
		var list []Scale
		for scale := range strings.SplitSeq(scales, ";") {
			samples, text, _ := strings.Cut(scale, "=")
			list = append(list, Scale{samples, text})
		}
		source := twoSignals()
		m, err := source.WithScales(list...)
		if err != nil || m.Validate() != nil || fmt.Sprint(source) != fmt.Sprint(twoSignals()) {
			t.Fatalf("%s: %v, or the source has changed", scales, err)
		}
		var factors []float64
		for s := range m.samples {
			factors = append(factors, s.Scale(func(name string) float64 { return at[name] }))
		}
		var floors []string
		for _, name := range m.POIs() {
			found, _ := m.MatchParameters(name)
			floors = append(floors, fmt.Sprint(name, " from ", m.Parameters[found[0]].Min))
		}
		got := fmt.Sprint(factors, " ", strings.Join(floors, ", ")) + strings.Repeat(" with a note", len(m.Notes))
		if got != want {
			t.Errorf("%s gives %s, want %s", scales, got, want)
		}
	}
	for want, scales := range map[string][]Scale{
		`did you mean "ggH"`:      {{"ggh", "a"}},
		`no channel matches "em"`: {{"em/ggH", "a"}},
		"the last match holds":    {{"ggH", "a"}, {"*H", "b"}},
		`"@0" is no name`:         {{"ggH", "@0"}},
		`unexpected "b"`:          {{"ggH", "a b"}},
	} {
		if _, err := twoSignals().WithScales(scales...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives %v, want %s", scales, err, want)
		}
	}
}

func TestUncertaintiesScaleForEveryConstraint(t *testing.T) {
	for _, c := range []struct {
		from, halved Parameter
		measured     float64
	}{
		{Parameter{Max: 9, Constraint: Constraint{Shape: Gaussian, Observed: 1, Sigma: 4}}, Parameter{Max: 9, Constraint: Constraint{Shape: Gaussian, Observed: 1, Sigma: 2}}, 1},
		{Parameter{Init: 5, Max: 9, Constraint: Constraint{Shape: Poisson, Observed: 4, Tau: 1}}, Parameter{Init: 5, Max: 9, Constraint: Constraint{Shape: Poisson, Observed: 16, Tau: 4}}, 4},
		{Parameter{Init: 1, Max: 9, Constraint: Constraint{Shape: Poisson, Observed: 0, Tau: 1}}, Parameter{Init: 1, Max: 9, Constraint: Constraint{Shape: Poisson, Observed: 0, Tau: 2}}, 0},
		{Parameter{Min: -1, Max: 1}, Parameter{Min: -0.5, Max: 0.5}, 0},
	} {
		m := twoSignals()
		c.from.Name, c.halved.Name = "x", "x"
		m.Parameters, m.Channels[0].Samples[2].Rates = append(m.Parameters, c.from), []Rate{{Parameter: "x", Up: 2, Down: 0.5}}
		halved, err := m.WithSystematicsScaled(map[string]float64{"*": 0.1, "x": 0.5})
		if want := slices.Concat(twoSignals().Parameters, []Parameter{c.halved}); err != nil || fmt.Sprint(halved.Parameters) != fmt.Sprint(want) {
			t.Errorf("got %v and %v, want %v", halved, err, want)
		}
		removed, err := m.WithSystematicsScaled(map[string]float64{"x": 0})
		if err != nil || !removed.Parameters[2].Fixed || removed.Parameters[2].Init != c.measured {
			t.Errorf("removing %v gives %v and %v", c.from, removed, err)
		}
		for pattern, factor := range map[string]float64{"k": 0.5, "x": -1, "*": math.Inf(1), "?": 1e-200, "y": 1} {
			if _, err := m.WithSystematicsScaled(map[string]float64{pattern: factor}); err == nil && (pattern != "?" || c.from.Constraint.Observed > 0) {
				t.Errorf("%s=%g is accepted for %v", pattern, factor, c.from)
			}
		}
	}
}

func FuzzWithScales(f *testing.F) {
	f.Add("ee/*H", "a > 0 ? pow(a, 2) : TMath::Exp (κ*1e-3)")
	f.Add("top", "x0 + x[1]*@2")
	f.Fuzz(func(t *testing.T, samples, text string) {
		m, err := twoSignals().WithScales(Scale{samples, text})
		if err != nil {
			return
		}
		if err := m.Validate(); err != nil {
			t.Error(err)
		}
		_ = m.CheckStart()
	})
}
