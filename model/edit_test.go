package model_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/model"
)

func twoRegions() *model.Model {
	stat := func(bin int) model.Parameter {
		return model.Parameter{Name: model.Element("stat", bin), Init: 1, Max: 10, Constraint: model.Constraint{Shape: model.Poisson, Observed: 9, Tau: 9}}
	}
	return &model.Model{
		POI:        "mu",
		Parameters: []model.Parameter{model.Normalisation("mu"), model.Normalisation("k"), model.Systematic("jes"), stat(0), stat(1)},
		Channels: []model.Channel{{Name: "SR", Data: []float64{10, 3}, Samples: []model.Sample{
			{Name: "signal", Yields: []float64{1, 2}, Factors: []model.Factor{{Parameter: "mu"}}},
			{
				Name: "top", Yields: []float64{8, 1}, Factors: []model.Factor{{Parameter: "k"}},
				Shapes:     []model.Shape{{Parameter: "jes", Up: []float64{9, 2}, Down: []float64{7, 0.5}}},
				BinFactors: []model.BinFactor{{Parameters: []string{"stat[0]", "stat[1]"}}},
			},
			{Name: "fakes", Yields: []float64{1, -0.5}},
		}}, {Name: "CR/top", Data: []float64{100}, Samples: []model.Sample{
			{Name: "top", Yields: []float64{90}, Factors: []model.Factor{{Parameter: "k"}}, Rates: []model.Rate{{Parameter: "jes", Up: 1.1, Down: 0.9}}},
		}}},
	}
}

func parameterList(m *model.Model) string {
	var names []string
	for _, p := range m.Parameters {
		names = append(names, p.Name)
	}
	return strings.Join(names, " ")
}

func requireFault(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestCheckedRefuses(t *testing.T) {
	for want, spoil := range map[string]func(m *model.Model, top *model.Sample){
		"no channels":                  func(m *model.Model, _ *model.Sample) { m.Channels = nil },
		`channel "SR" appears twice`:   func(m *model.Model, _ *model.Sample) { m.Channels[1].Name = "SR" },
		`sample "fakes" appears twice`: func(_ *model.Model, s *model.Sample) { s.Name = "fakes" },
		`"jes": it appears twice`:      func(_ *model.Model, s *model.Sample) { s.Shapes = append(s.Shapes, s.Shapes[0]) },
		`"k": it appears twice`:        func(_ *model.Model, s *model.Sample) { s.Factors = append(s.Factors, s.Factors[0]) },
		`"k" is defined twice`:         func(m *model.Model, _ *model.Sample) { m.Parameters[0].Name = "k" },
		`"top" has 1 bins`:             func(_ *model.Model, s *model.Sample) { s.Yields = s.Yields[:1] },
		"down: bin 2 holds NaN":        func(_ *model.Model, s *model.Sample) { s.Shapes[0].Down[1] = math.NaN() },
		`"stat" has 1 parameters`:      func(_ *model.Model, s *model.Sample) { s.BinFactors[0].Parameters = []string{"stat[0]"} },
		`did you mean "jes"`:           func(_ *model.Model, s *model.Sample) { s.Shapes[0].Parameter = "jse" },
		"zero or more":                 func(m *model.Model, _ *model.Sample) { m.Channels[1].Samples[0].Rates[0].Down = -0.1 },
		"cannot be negative":           func(m *model.Model, _ *model.Sample) { m.Channels[0].Data[0] = -1 },
		"every channel or for none":    func(m *model.Model, _ *model.Sample) { m.Channels[1].Data = nil },
		"edges must increase":          func(m *model.Model, _ *model.Sample) { m.Channels[0].Edges = []float64{0, 2, 1} },
		"outside its bounds":           func(m *model.Model, _ *model.Sample) { m.Parameters[1].Init = -1 },
		"the lower first":              func(m *model.Model, _ *model.Sample) { m.Parameters[1].Min = math.NaN() },
		"width above zero":             func(m *model.Model, _ *model.Sample) { m.Parameters[2].Constraint.Sigma = 0 },
		"rules out the value 0":        func(m *model.Model, _ *model.Sample) { m.Parameters[3].Init = 0 },
		"limit of 1000000 bins": func(m *model.Model, _ *model.Sample) {
			m.Channels[0].Samples[0].Yields = make([]float64, model.MaxBins)
		},
		"skew: 1 values for 2 bins": func(_ *model.Model, s *model.Sample) { s.Morph.Skew = []float64{1} },
		"piecewise or parabolic":    func(_ *model.Model, s *model.Sample) { s.Shapes[0].Interpolation = model.LogPolynomial },
	} {
		m := twoRegions()
		spoil(m, &m.Channels[0].Samples[1])
		_, err := m.Checked()
		requireFault(t, err, want)
	}
}

func TestOnlyQuestionsNeedASignal(t *testing.T) {
	m := twoRegions()
	m.Channels[0].Samples[0].Factors = nil
	if _, err := m.Checked(); err != nil {
		t.Error(err)
	}
	requireFault(t, m.CheckPOI(), "uses the parameter of interest")
}

func TestCheckedEmptiesANegativeBackground(t *testing.T) {
	m := twoRegions()
	if checked, err := m.Checked(); checked != m || err != nil {
		t.Fatalf("a negative sample in a positive total was changed: %v", err)
	}
	m.Parameters[1].Init = 0.25 // The second bin's total is now 0.25 - 0.5.
	checked, err := m.Checked()
	if err != nil {
		t.Fatal(err)
	}
	s := checked.Channels[0].Samples
	got := slices.Concat(s[0].Yields, s[1].Yields, s[1].Shapes[0].Up, s[1].Shapes[0].Down, s[2].Yields)
	if !slices.Equal(got, []float64{1, 2, 8, 0, 9, 0, 7, 0, 1, 0}) || len(checked.Notes) != 1 || !strings.Contains(checked.Notes[0], `"SR"`) {
		t.Errorf("got %v, %q", got, checked.Notes)
	}
	if again, _ := checked.Checked(); again != checked || !reflect.DeepEqual(m.Channels, twoRegions().Channels) || m.Notes != nil {
		t.Error("the repair is repeated, or changes its input")
	}
}

func TestEditsReturnCopies(t *testing.T) {
	m := twoRegions()
	parameters := func(edited *model.Model, err error) string {
		if err == nil {
			err = edited.Validate()
		}
		if err != nil {
			return err.Error()
		}
		return parameterList(edited)
	}
	rename := func(from, to string) string {
		return parameters(model.Combine([]model.Part{{Model: m}}, model.CombineOptions{Rename: model.Renaming{Parameters: map[string]string{from: to}}}))
	}
	for _, c := range [][2]string{
		{parameters(m.WithChannels("C*")), "mu k jes"},
		{parameters(m.WithoutChannels("SR")), "mu k jes"},
		{parameters(m.WithoutChannels("*")), "no channel is left; keep at least one"},
		{parameters(m.WithChannels("SR", "sr")), `no channel matches "sr"; did you mean "SR"?`},
		{parameters(m.WithoutSamples("signal", "f*")), "mu k jes stat[0] stat[1]"},
		{parameters(m.WithoutSamples("top")), `no sample is left in channel "CR/top"; keep one, or drop the channel`},
		{parameters(m.WithoutParameters("jes", "stat")), "mu k"},
		{parameters(m.WithoutParameters("stat[1]", "k")), "mu jes stat[0]"},
		{parameters(m.WithoutParameters("mu")), `"mu" is a parameter of interest, and cannot be dropped`},
		{parameters(m.WithFixed("jse", 1)), `no parameter matches "jse"; did you mean "jes"?`},
		{parameters(m.WithFixed("stat[2]", 1)), `the set "stat" has no element "stat[2]"; elements count from 0`},
		{rename("stat", "mc"), "mu k jes mc[0] mc[1]"},
		{rename("k", "mu"), "mu jes stat[0] stat[1]"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
	fixed, err := m.WithFixed("stat", 12)
	if err != nil || fixed.Parameters[2].Fixed || !fixed.Parameters[3].Fixed || fixed.Parameters[4].Init != 12 || fixed.Validate() != nil {
		t.Errorf("got %+v, %v", fixed, err)
	}
	if !reflect.DeepEqual(m, twoRegions()) {
		t.Error("an edit changed its input")
	}
}

func TestWithSignal(t *testing.T) {
	m := twoRegions()
	signal := model.Signal{Norm: 0.25, Yields: map[string]*hist.Histogram{"SR": {Sums: []float64{6, 0}, Variances: []float64{4, 0}}}}
	_, err := m.WithSignal(signal)
	requireFault(t, err, "already has a signal")

	signal.POI = "mu2"
	edited, err := m.WithSignal(signal)
	if err != nil {
		t.Fatal(err)
	}
	want := model.Sample{
		Name: "signal (2)", Yields: []float64{6, 0}, Factors: []model.Factor{{Parameter: "mu2"}},
		Rates:      []model.Rate{{Parameter: "signal_norm", Up: 1.25, Down: 0.8}},
		BinFactors: []model.BinFactor{{Parameters: []string{"staterror_SR_signal[0]", ""}}},
	}
	if _, err := edited.Checked(); err != nil || edited.POI != "mu2" || !reflect.DeepEqual(edited.Channels[0].Samples[3], want) || edited.Parameters[7].Constraint.Tau != 9 {
		t.Errorf("got %+v, %v", edited, err)
	}
	signal.Yields["CR/top"] = signal.Yields["SR"]
	_, err = m.WithSignal(signal)
	requireFault(t, err, `channel "CR/top"`)
	if !reflect.DeepEqual(m, twoRegions()) {
		t.Error("the signal went into the input")
	}
}

func TestCombine(t *testing.T) {
	a, b := twoRegions(), twoRegions()
	_, err := model.Combine([]model.Part{{Model: a}, {Model: b}}, model.CombineOptions{})
	requireFault(t, err, "would count twice")

	parts := []model.Part{{Model: a}, {Model: b, Label: "b"}}
	b.Parameters[0].Max = 50
	joined, err := model.Combine(parts, model.CombineOptions{Separate: []string{"k"}})
	if err != nil {
		t.Fatal(err)
	}
	if got := parameterList(joined); got != "mu k_1 jes stat_1[0] stat_1[1] k_b stat_b[0] stat_b[1]" || joined.Parameters[0].Max != 50 ||
		joined.Channels[2].Name != "b_SR" || !joined.Channels[3].Samples[0].Uses("k_b") {
		t.Errorf("got %s in %+v", got, joined)
	}

	b.POI = "k"
	_, err = model.Combine(parts, model.CombineOptions{})
	requireFault(t, err, `parameters of interest are "mu" in model 1 and "k" in b`)
	b.Parameters[2].Constraint.Sigma = 2
	_, err = model.Combine(parts, model.CombineOptions{AnyPOIs: true})
	requireFault(t, err, `"jes" have different constraints`)
	if !reflect.DeepEqual(a, twoRegions()) {
		t.Error("combining changed a part")
	}
}

func TestAnElementsNameIsNoPattern(t *testing.T) {
	m := twoRegions()
	m.Parameters = append(m.Parameters, model.Systematic("stat1"))
	if found, err := m.MatchParameters("stat[1]"); err != nil || len(found) != 1 || m.Parameters[found[0]].Name != "stat[1]" {
		t.Errorf("got %v, %v", found, err)
	}
}
