package model_test

import (
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/model"
)

func withFactors(names string) *model.Model {
	m := &model.Model{}
	for name := range strings.FieldsSeq(names) {
		m.Parameters = append(m.Parameters, model.Normalisation(name))
		m.Channels = append(m.Channels, model.Channel{Name: name, Samples: []model.Sample{{Name: "s", Yields: []float64{1}, Factors: []model.Factor{{Parameter: name}}}}})
	}
	return m
}

func TestRegularisationFollowsTheNumbersInNames(t *testing.T) {
	for names, want := range map[string]string{
		"r_10 r_9 r_2":               "r_2 r_9 r_10",
		"r_gt250 r_150_250 r_75_150": "r_75_150 r_150_250 r_gt250",
		"r_0p5 r_1 r_0p25":           "r_0p25 r_0p5 r_1",
	} {
		m, err := withFactors(names).WithRegularisation(0.1, "r_*")
		if err != nil || strings.Join(m.Penalties[0].Parameters, " ") != want {
			t.Errorf("got %+v, %v; want %s", m, err, want)
		}
	}
	m := withFactors("r_high r_low r_mid")
	_, err := m.WithRegularisation(0.1, "r_*")
	requireFault(t, err, "in order")
	_, err = m.WithRegularisation(0.1, "r_low", "r_mid")
	requireFault(t, err, "three parameters")
	_, err = m.WithRegularisation(0.1, "r_low", "r_mid", "r_low")
	requireFault(t, err, "twice")
	_, err = m.WithRegularisation(0, "r_low", "r_mid", "r_high")
	requireFault(t, err, "above zero")
}

func TestEditsKeepPenalties(t *testing.T) {
	m, err := withFactors("a b c").WithRegularisation(0.1, "a", "b", "c")
	if err != nil {
		t.Fatal(err)
	}
	parts := []model.Part{{Model: m, Label: "x"}, {Model: m, Label: "y"}}
	joined, err := model.Combine(parts, model.CombineOptions{Rename: model.Renaming{Parameters: map[string]string{"a": "z"}}})
	if err != nil || len(joined.Penalties) != 1 || joined.Penalties[0].Parameters[0] != "z" || m.Penalties[0].Parameters[0] != "a" {
		t.Errorf("got %+v, %v", joined, err)
	}
	if joined, err = model.Combine(parts, model.CombineOptions{Separate: []string{"b"}}); err != nil || len(joined.Penalties) != 2 {
		t.Errorf("got %+v, %v", joined, err)
	}
	if fewer, err := m.WithoutChannels("b"); err != nil || fewer.CheckPenalties() != nil || len(fewer.Penalties) != 1 {
		t.Errorf("got %+v, %v", fewer, err)
	}
	_, err = m.WithoutParameters("b")
	requireFault(t, err, `penalty "curvature at b" needs "b"`)
}
