package export_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/export"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/model"
)

func gaussian(name string, observed, sigma float64) model.Parameter {
	return model.Parameter{Name: name, Init: 1, Max: 5, Constraint: model.Constraint{Shape: model.Gaussian, Observed: observed, Sigma: sigma}}
}

func poisson(name string, observed, tau float64) model.Parameter {
	return model.Parameter{Name: name, Init: 1, Max: 5, Constraint: model.Constraint{Shape: model.Poisson, Observed: observed, Tau: tau}}
}

// randomModel has everything that both formats can express exactly.
func randomModel(seed uint64) *model.Model {
	random := rand.New(rand.NewPCG(seed, 0))
	near := func(x float64) float64 { return x * (1 + 0.1*random.NormFloat64()) }
	around := func(x, y, z float64) []float64 { return []float64{near(x), near(y), near(z)} }
	m := &model.Model{POI: "mu", Parameters: []model.Parameter{
		{Name: "mu", Init: 1, Min: math.Inf(-1), Max: 20}, gaussian("Lumi", near(1), 0.05), poisson("control", near(30), 30), model.Systematic("jet-scale"),
	}}
	m.Parameters[3].Constraint.Observed = near(0.5)
	perBin := func(set string, parameter func(name string) model.Parameter) model.BinFactor {
		names := make([]string, 3)
		for bin := range names {
			if random.IntN(4) > 0 {
				p := parameter(model.Element(set, bin))
				if random.IntN(4) == 0 {
					p.Init, p.Fixed = near(1), true
				}
				names[bin], m.Parameters = p.Name, append(m.Parameters, p)
			}
		}
		return model.BinFactor{Parameters: names}
	}
	counted := func(name string) model.Parameter { return poisson(name, near(50), 50) }
	free := perBin("free", model.Normalisation)
	for i, name := range []string{"SR", "C R"} {
		shared := perBin(fmt.Sprint("shared", i), counted)
		pooled := perBin(fmt.Sprint("pooled", i), func(name string) model.Parameter { return gaussian(name, near(1), near(0.1)) })
		m.Channels = append(m.Channels, model.Channel{Name: name, Data: around(220, 170, 130), Samples: []model.Sample{{
			Name: "signal", Yields: around(float64(20-18*i), 10, float64(30-28*i)), Factors: []model.Factor{{Parameter: "mu"}, {Parameter: "Lumi"}},
			BinFactors: []model.BinFactor{perBin(fmt.Sprint("own", i), counted)},
		}, {
			Name: "Z+jets", Yields: around(100, 60, 0.5), Factors: []model.Factor{{Parameter: "Lumi"}}, BinFactors: []model.BinFactor{shared, pooled},
			Rates:  []model.Rate{{Parameter: "jet-scale", Up: near(1.1), Down: near(0.9)}},
			Shapes: []model.Shape{{Parameter: "jet-scale", Up: around(100, 60, -3), Down: around(100, 60, 4)}},
		}, {
			Name: "Z jets", Yields: around(100, 100, 100), Factors: []model.Factor{{Parameter: "control"}}, BinFactors: []model.BinFactor{shared, pooled, free},
		}}})
	}
	return m
}

func roundTrip(t *testing.T, m *model.Model, format export.Format) (*model.Model, string) {
	t.Helper()
	result, err := export.Model(m, format)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "model.json")
	if err := os.WriteFile(path, result.Text, 0o600); err != nil {
		t.Fatal(err)
	}
	read, err := load.Model(path, load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return read, strings.Join(result.Changes, "\n")
}

// requireSameFit compares the best fit and its error, to a fraction of that error.
func requireSameFit(t *testing.T, a, b *model.Model, tolerance float64) {
	t.Helper()
	var fits [2]*infer.FitResult
	for i, m := range []*model.Model{a, b} {
		var err error
		if fits[i], err = infer.Fit(t.Context(), m, infer.FitOptions{}); err != nil {
			t.Fatal(err)
		}
	}
	if x, y := fits[0], fits[1]; !(math.Abs(x.MuHat-y.MuHat)+math.Abs(x.MuError-y.MuError) < tolerance*x.MuError) {
		t.Errorf("%g +- %g becomes %g +- %g", x.MuHat, x.MuError, y.MuHat, y.MuError)
	}
}

func TestWrittenModelsFitTheSame(t *testing.T) {
	for seed := range uint64(20) {
		for _, format := range []export.Format{export.Pyhf, export.HS3} {
			m := randomModel(seed)
			read, _ := roundTrip(t, m, format)
			requireSameFit(t, m, read, 1e-3)
			if len(read.Channels) != len(m.Channels) {
				t.Fatalf("%d channels come back", len(read.Channels))
			}
			if !reflect.DeepEqual(m, randomModel(seed)) {
				t.Fatal("writing changed the model")
			}
		}
	}
}

// Each case gives what each format says about a feature: nothing, a change, or after "!" a refusal.
func TestEveryFeatureIsKeptOrNamed(t *testing.T) {
	shape := func(s *model.Sample) *model.Shape {
		s.Shapes = []model.Shape{{Parameter: "t", Up: []float64{44, 31}, Down: []float64{37, 28}}}
		return &s.Shapes[0]
	}
	rate := func(s *model.Sample, down float64, how model.Interpolation) {
		s.Rates = []model.Rate{{Parameter: "t", Up: 1.25, Down: down, Interpolation: how}}
	}
	for name, c := range map[string]struct {
		edit      func(m *model.Model, t *model.Parameter, s *model.Sample)
		pyhf, hs3 string
	}{
		"plain":           {func(_ *model.Model, _ *model.Parameter, s *model.Sample) { shape(s) }, "", ""},
		"zero side":       {func(_ *model.Model, _ *model.Parameter, s *model.Sample) { rate(s, 0, model.Polynomial) }, "", ""},
		"piecewise rate":  {func(_ *model.Model, _ *model.Parameter, s *model.Sample) { rate(s, 0.9, model.Piecewise) }, "code 4", ""},
		"lnN":             {func(_ *model.Model, _ *model.Parameter, s *model.Sample) { rate(s, 0.7, model.LogPolynomial) }, "code 4", ""},
		"piecewise shape": {func(_ *model.Model, _ *model.Parameter, s *model.Sample) { shape(s).Interpolation = model.Piecewise }, "4p", "4p"},
		"width":           {func(_ *model.Model, _ *model.Parameter, s *model.Sample) { shape(s).Width = 0.5 }, "width", "width"},
		"logarithmic":     {func(_ *model.Model, _ *model.Parameter, s *model.Sample) { shape(s); s.Morph.Logarithmic = true }, "shapeN", "shapeN"},
		"skew":            {func(_ *model.Model, _ *model.Parameter, s *model.Sample) { shape(s); s.Morph.Skew = []float64{0.01, 0} }, "third", "third"},
		"renormalise":     {func(_ *model.Model, _ *model.Parameter, s *model.Sample) { shape(s); s.Morph.Renormalise = true }, "total", "total"},
		"clip":            {func(_ *model.Model, _ *model.Parameter, s *model.Sample) { shape(s).Down[1] = 9; s.Morph.Clip = true }, "above zero", ""},
		"groups":          {func(_ *model.Model, t *model.Parameter, s *model.Sample) { shape(s); t.Groups = []string{"g"} }, "groups", "groups"},
		"wide constraint": {func(_ *model.Model, t *model.Parameter, s *model.Sample) { shape(s); t.Constraint.Sigma = 2 }, "!unit Gaussian", ""},
		"unused":          {func(*model.Model, *model.Parameter, *model.Sample) {}, "no sample uses", "no sample uses"},
		"edges": {func(m *model.Model, _ *model.Parameter, s *model.Sample) {
			shape(s)
			m.Channels[0].Edges = []float64{0, 1, 3}
		}, "edges", ""},
		"no data": {func(m *model.Model, _ *model.Parameter, s *model.Sample) { shape(s); m.Channels[0].Data = nil }, "no data", "no data"},
		"blinded": {func(m *model.Model, _ *model.Parameter, _ *model.Sample) { m.Channels[0].Blinded = true }, "!blinded", "!blinded"},
		"lnU": {func(_ *model.Model, t *model.Parameter, s *model.Sample) {
			rate(s, 0.8, model.LogPolynomial)
			*t = model.Parameter{Name: "t", Min: -1, Max: 1}
		}, "normfactor", ""},
		"bin error": {func(_ *model.Model, _ *model.Parameter, s *model.Sample) {
			s.BinErrors = []model.BinError{{Parameters: []string{"", "t"}, Errors: []float64{0, 4}}}
		}, "autoMCStats", "autoMCStats"},
		"formula": {func(_ *model.Model, _ *model.Parameter, s *model.Sample) {
			s.Formulas = []model.Formula{{Name: "f", Expression: "1+x0/10", Parameters: []string{"t"}}}
		}, `!formula "f"`, ""},
		"integers": {func(_ *model.Model, _ *model.Parameter, s *model.Sample) {
			s.Formulas = []model.Formula{{Name: "f", Expression: "1/2+1/10*x0", Parameters: []string{"t"}}}
		}, `!formula "f"`, ""},
		"product": {func(_ *model.Model, t *model.Parameter, s *model.Sample) {
			s.Formulas, *t = []model.Formula{{Name: "f", Expression: "(x0)", Parameters: []string{"t"}}}, model.Normalisation("t")
		}, "", ""},
		"two Gaussian factors": {func(m *model.Model, t *model.Parameter, s *model.Sample) {
			*t = gaussian("t", 1, 0.1)
			m.Parameters = append(m.Parameters, gaussian("lumi", 1, 0.02))
			s.Factors = []model.Factor{{Parameter: "t"}, {Parameter: "lumi"}}
		}, "log-normal", ""},
	} {
		for format, want := range []string{export.Pyhf: c.pyhf, export.HS3: c.hs3} {
			t.Run(fmt.Sprint(name, format), func(t *testing.T) {
				m := &model.Model{POI: "mu", Parameters: []model.Parameter{model.Normalisation("mu"), model.Systematic("t")}}
				m.Channels = []model.Channel{{Name: "SR", Data: []float64{45, 50}, Samples: []model.Sample{
					{Name: "signal", Yields: []float64{1, 15}, Factors: []model.Factor{{Parameter: "mu"}}},
					{Name: "background", Yields: []float64{40, 30}},
				}}}
				c.edit(m, &m.Parameters[1], &m.Channels[0].Samples[1])
				if refusal, ok := strings.CutPrefix(want, "!"); ok {
					if _, err := export.Model(m, export.Format(format)); err == nil || !strings.Contains(err.Error(), refusal) {
						t.Errorf("got %v, want %s", err, refusal)
					}
					return
				}
				read, changes := roundTrip(t, m, export.Format(format))
				switch {
				case !strings.Contains(changes, want) || want == "" && changes != "":
					t.Errorf("got %q, want %q", changes, want)
				case want == "":
					requireSameFit(t, m, read, 1e-3)
				case m.HasData():
					requireSameFit(t, m, read, 0.2)
				case !reflect.DeepEqual(read.Channels[0].Data, []float64{40, 30}):
					t.Errorf("the data are %v", read.Channels[0].Data)
				}
			})
		}
	}
}

func TestCombinesPerBinErrorsBecomeOneModifier(t *testing.T) {
	const bins = 12
	m := &model.Model{POI: "r", Parameters: []model.Parameter{model.Normalisation("r")}}
	yields, names := slices.Repeat([]float64{9}, bins), make([]string, bins)
	for bin := range names {
		names[bin] = fmt.Sprint("prop_bin1_bin", bin)
		m.Parameters = append(m.Parameters, model.Systematic(names[bin]))
	}
	errors := model.BinError{Parameters: names, Errors: slices.Repeat([]float64{1}, bins)}
	m.Channels = []model.Channel{{Name: "1", Data: yields, Samples: []model.Sample{{Name: "b", Yields: yields, BinErrors: []model.BinError{errors}}}}}
	result, err := export.Model(m, export.Pyhf)
	if n := strings.Count(string(result.Text), "staterror"); err != nil || n != 1 || result.Exact {
		t.Errorf("%d modifiers, exact %v, %v", n, result.Exact, err)
	}
}

func TestBoundsComeBackAsTheyWereStated(t *testing.T) {
	stated := model.Parameter{Name: "stated", Init: 1, Max: 10}
	m := &model.Model{POI: "mu", Parameters: []model.Parameter{
		model.Normalisation("mu"), model.Normalisation("k"), model.Systematic("t"), stated, gaussian("g[0]", 1, 0.1).Unbounded(0),
	}}
	m.Channels = []model.Channel{{Name: "SR", Data: []float64{45}, Samples: []model.Sample{{
		Name: "all", Yields: []float64{1}, Factors: []model.Factor{{Parameter: "mu"}, {Parameter: "k"}, {Parameter: "stated"}},
		Rates: []model.Rate{{Parameter: "t", Up: 1.1, Down: 0.9}}, BinFactors: []model.BinFactor{{Parameters: []string{"g[0]"}}},
	}}}}
	for _, format := range []export.Format{export.Pyhf, export.HS3} {
		read, _ := roundTrip(t, m, format)
		for _, want := range m.Parameters {
			got := read.Parameters[slices.IndexFunc(read.Parameters, func(p model.Parameter) bool { return p.Name == want.Name })]
			if got.Max != want.Max || math.Abs(got.Min-want.Min) > 1e-10 || (got.Customary == stated.Customary) != (want.Name == "stated") {
				t.Errorf("format %d: %+v comes back as %+v", format, want, got)
			}
		}
	}
}
