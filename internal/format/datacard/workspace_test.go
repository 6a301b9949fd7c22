package datacard

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/model"
)

// beside is the path of a card beside the workspace "card", which that folder's make.py describes.
const beside = "../roofit/testdata/card.txt"

// parametric has a signal and a background in one channel, with some data and shapes.
func parametric(data, signal, background, rate string) string {
	var card strings.Builder
	for process, object := range map[string]string{"data_obs": data, "s": signal, "b": background} {
		card.WriteString("shapes " + process + " * workspaces.root.gz card:" + object + " card:" + object + "_$SYSTEMATIC\n")
	}
	return card.String() + "bin A\nobservation -1\nbin A A\nprocess s b\nprocess 0 1\nrate " + rate + "\n"
}

func scaleAt(m *model.Model, s model.Sample, at point) float64 {
	return s.Scale(func(name string) float64 {
		if value, moved := at[name]; moved {
			return value
		}
		return m.Starts()[name]
	})
}

func TestPdfs(t *testing.T) {
	m := mustRead(t, beside, parametric("events", "sig", "bkg", "4 1")+
		"index discrete\nscale param 0.5 -0.8/+1.2\nbkg_norm flatParam\nslope flatParam\nnuisance edit freeze slope\nnuisance edit rename scale energy\ng group = energy b1")
	c := m.Channels[0]
	if s := c.Samples[0]; len(c.Events.Values) != 30 || c.Bins() != 8 || math.Abs(floats.Sum(s.Yields)*scaleAt(m, s, point{"MH": 128})-4*2.2) > 1e-12 {
		t.Errorf("got %+v", c)
	}
	if mean := c.Samples[0].Density.Arguments[0]; math.Abs(scaleAt(m, model.Sample{Formulas: []model.Formula{mean}}, point{"energy": 2})-127.5) > 1e-12 {
		t.Errorf("the mean is %+v", mean)
	}
	if s := c.Samples[1]; s.Density.Kind != model.Choice || s.Density.Penalty != 0.5 || s.Factors[0].Parameter != "bkg_norm" {
		t.Errorf("got %+v", s)
	}
	energy, index, mass := parameter(t, m, "energy"), parameter(t, m, "index"), parameter(t, m, "MH")
	if energy.Constraint != (model.Constraint{Shape: model.Gaussian, Observed: 0.5, Sigma: 1.2, SigmaBelow: 0.8}) || !math.IsInf(energy.Max, 1) ||
		index.Fixed || !slices.Equal(index.Choices, []string{"falling", "curve"}) || !mass.Fixed || mass.Init != 125 ||
		!parameter(t, m, "slope").Fixed || parameter(t, m, "b1").Max != 3 || parameter(t, m, "b1").Groups == nil || len(m.Notes) != 1 {
		t.Errorf("got %+v, with the notes %q", m.Parameters, m.Notes)
	}

	// The bins are coarse for the signal, so their counts lie at their centres.
	m = mustRead(t, beside, parametric("binned", "sig", "bkg", "4 1"))
	if c := m.Channels[0]; !slices.Equal(c.Events.Weights, c.Data) || !c.Events.Counts || floats.Sum(c.Data) != 30 || !parameter(t, m, "index").Fixed || len(m.Notes) != 1 {
		t.Errorf("got %+v", m)
	}
	if _, depends, err := new(Reader).Masses(Source{beside, []byte(parametric("binned", "sig", "bkg", "4 1"))}); !depends || err != nil {
		t.Errorf("the card does not depend on the mass: %v", err)
	}
}

func TestFrozenIndex(t *testing.T) {
	m := mustRead(t, beside, parametric("binned", "sig", "bkg", "4 1")+"index discrete\nnuisance edit freeze ind.*")
	if !parameter(t, m, "index").Fixed || m.Notes != nil {
		t.Errorf("got %+v, with the notes %q", m.Parameters, m.Notes)
	}
}

func TestEachProcessHasItsOwnNorm(t *testing.T) {
	m := mustRead(t, beside, parametric("events", "bkg", "bkg", "1 1"))
	if s := m.Channels[0].Samples; s[0].Factors[1].Parameter != "bkg_norm" || s[1].Factors[0].Parameter != "shapeBkg_b_A__norm" {
		t.Errorf("got %+v", s)
	}
}

func TestHistogramsInWorkspaces(t *testing.T) {
	m := mustRead(t, beside, parametric("counts", "mc", "unit", "-1 20")+"jes shape 1 1")
	// A RooDataHist's variation changes the integral, and that of a RooHistPdf does not.
	wantYields(t, m, point{"jes": 1}, 6+10, 6+10)
	wantYields(t, m, nil, 4+8, 6+12)

	var expected struct{ Card struct{ Below float64 } }
	text, _ := os.ReadFile("../roofit/testdata/expected.json")
	err := json.Unmarshal(text, &expected)
	m = mustRead(t, beside, parametric("events", "mc", "mc", "-1 -1"))
	if below := expected.Card.Below; err != nil || m.HasDensities() || !slices.Equal(m.Channels[0].Data, []float64{below, 30 - below}) {
		t.Errorf("got %+v, %v", m.Channels, err)
	}
}

func TestParametricHistogram(t *testing.T) {
	card := parametric("counts", "mc", "free", "-1 1")
	s := mustRead(t, beside, card).Channels[0].Samples[1]
	if !s.Density.Extended || s.Formulas != nil || !floats.EqualApprox(s.Yields, []float64{50. / 80, 30. / 80}, 1e-12) {
		t.Errorf("got %+v", s)
	}
	m := mustRead(t, beside, card+"jes shape - 1")
	s = m.Channels[0].Samples[1]
	first := scaleAt(m, model.Sample{Formulas: s.Density.Arguments[:1]}, point{"jes": -1, "bin0": 60})
	if s.Density.Extended || math.Abs(first-55) > 1e-12 || scaleAt(m, s, nil) != 80 || s.Rates[0].Up != 85./80 || s.Rates[0].Down != 78./80 {
		t.Errorf("the first bin is %v in %+v", first, s)
	}
}

func TestImportedDefinitions(t *testing.T) {
	m := mustRead(t, beside, counting+`transfer rateParam B b workspaces.root.gz:card
sig_norm rateParam A s workspaces.root.gz:card
bin1 extArg workspaces.root.gz:card:RecycleConflictNodes
half rateParam A b @0/60 bin1
bin0 param 50 5`)
	wantYields(t, m, point{"transfer": 2, "bin0": 30}, 5*2.5+20*0.5, 200)
	if p := parameter(t, m, "transfer"); p.Init != 1.2 || p.Max != 5 || parameter(t, m, "bin0").Constraint.Sigma != 5 {
		t.Errorf("got %+v", m.Parameters)
	}
}

func TestFaultyWorkspaceCards(t *testing.T) {
	for card, want := range map[string]string{
		parametric("events", "sig", "bkg", "4 1"):                                                            "option Mass",
		parametric("events", "falling", "counted", "4 1"):                                                    "events of its own",
		parametric("events", "fallng", "bkg", "4 1"):                                                         `did you mean "falling"`,
		parametric("events", "falling", "bkg", "-1 1"):                                                       "no integral",
		parametric("events", "events", "bkg", "4 1"):                                                         "is a RooDataSet",
		parametric("falling", "falling", "bkg", "4 1"):                                                       "must be a RooDataHist or a RooDataSet",
		parametric("binned", "mc", "bkg", "-1 1"):                                                            "other bins",
		parametric("events", "bin1", "bkg", "4 1"):                                                           "does not depend on the observable",
		parametric("events", "falling", "bkg", "4 1") + "x shape 1 -":                                        "only histograms can be morphed",
		parametric("binned", "falling", "bkg", "4 1") + "A autoMCStats 0":                                    "cannot have autoMCStats",
		strings.Replace(parametric("events", "falling", "bkg", "4 1"), "observation -1", "observation 9", 1): "observes 9",
	} {
		wantError(t, beside, card, want)
	}
	if _, err := read(beside, []byte(parametric("events", "sig", "bkg", "4 1")), "133"); err == nil || !strings.Contains(err.Error(), "defined from 120 to 130") {
		t.Errorf("beyond the spline, got %v", err)
	}
}
