package histfactory_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/format/histfactory"
	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/model"
)

const top = `<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE Combination SYSTEM 'HistFactorySchema.dtd'>
<Combination OutputFilePrefix="out">
 <Function Name="ksq" Expression="k*k+0.1*mu" Dependents="k[1.1,0,4],mu[1,-3,8]"/>
 <Input>a.xml</Input> <Input> b.xml </Input>
 <Measurement Name="plain" Lumi="2" LumiRelErr="0.1"><POI>mu</POI>
  <ParamSetting Const="True" Val="0.5">alpha_s3</ParamSetting><ParamSetting Const="True">gamma_stat_a_bin_2 alpha_s4</ParamSetting></Measurement>
 <Measurement Name="lognormal" Lumi="2" LumiRelErr="0.05"><POI>mu</POI>
  <ConstraintTerm Type="LogNormal" RelativeUncertainty="0.3">s1 h1</ConstraintTerm></Measurement>
 <Measurement Name="uniform" Lumi="2" LumiRelErr="0.05"><POI>mu</POI>
  <ConstraintTerm Type="Uniform" RelativeUncertainty="1">s1 h1</ConstraintTerm><ConstraintTerm Type="NoConstraint">s3</ConstraintTerm></Measurement>
 <Measurement Name="gamma" Lumi="2" LumiRelErr="0"><POI>mu</POI>
  <ConstraintTerm Type="Gamma" RelativeUncertainty="0.25">s1</ConstraintTerm></Measurement>
</Combination>`

const channelA = `<Channel Name="a" InputFile="h.root"><Data HistoName="da"/>
<Sample Name="sig" HistoName="sig"><NormFactor Name="mu" Val="1" Low="0." High="5"/><OverallSys Name="s3" High="1.2" Low="0.9"/></Sample>
<Sample Name="b1" HistoName="b1" NormalizeByTheory="False"><StatError Activate="True"/><OverallSys Name="s1" High="1.3" Low="0.8"/>
 <HistoSys Name="h1" HistoNameHigh="up" HistoNameLow="down" HistoPathHigh="h1/" HistoPathLow="/h1"/><OverallSys Name="h1" High="1.05" Low="0.93"/>
 <NormFactor Name="ksq" Val="1" Low="0" High="5"/></Sample>
<Sample Name="b2" HistoName="b2"><StatError Activate="True"/><ShapeSys Name="ss" HistoName="rel"/><ShapeFactor Name="sf"/></Sample>
</Channel>`

const channelB = `<Channel Name="b" InputFile="h.root"><Data HistoName="db"/><StatErrorConfig RelErrorThreshold="0.01" ConstraintType="Gaussian"/>
<Sample Name="b2" HistoName="b2c"><StatError Activate="True" HistoName="rel"/><ShapeFactor Name="sf"/><ShapeSys Name="sp" HistoName="rel" ConstraintType="Poisson"/></Sample>
<Sample Name="b3" HistoName="b1"><NormFactor Name="k" Val="1" Low="0" High="5"/><OverallSys Name="s1" High="1.1" Low="0.95"/></Sample>
</Channel>`

type memory map[string]string

func (m memory) Text(path string) ([]byte, error) { return []byte(m[path]), nil }

func (memory) Histogram(_, name string) (*hist.Histogram, error) {
	sums := map[string][]float64{
		"da": {260, 150, 75, 30}, "db": {1010, 560, 270, 105}, "sig": {1, 5, 10, 4}, "b1": {60, 40, 10, 2},
		"h1/up": {64, 41, 13, 6}, "h1/down": {57, 38, 8, 0.5}, "b2": {50, 30, 10, 5}, "b2c": {450, 230, 120, 50},
		"labelled": {1, 2, 3, 4}, "weighted": {260, 150, 75, 30},
		"rel": {0.05, 0, 0.1, 0.2}, "short": {1},
	}[name]
	if sums == nil {
		return nil, fmt.Errorf("no histogram %q", name)
	}
	variances := map[string][]float64{"b1": {1, 16, 4, 1}, "b2": {4, 9, 1, 1}, "weighted": {1300, 750, 375, 150}}[name]
	h := &hist.Histogram{Name: name, Edges: []float64{0, 1, 3, 4, 10}[:len(sums)+1], Sums: sums, Variances: variances}
	h.Labels = map[string][]string{"sig": {"ee", "em", "me", "mm"}, "labelled": {"mm", "em", "me", "ee"}}[name]
	h.Overflow.Sum = map[string]float64{"sig": 5}[name]
	return h, nil
}

func build(top, channel, measurement string) (*model.Model, error) {
	config, err := histfactory.Read("top.xml", []byte(top))
	if err != nil {
		return nil, err
	}
	m, err := config.Model(measurement, memory{"a.xml": channel, "b.xml": channelB})
	if err != nil {
		return nil, err
	}
	return m.Checked()
}

// The values are those of ROOT 6.40's hist2workspace and Minuit2 on the same inputs, within its ranges.
func TestFitsAsROOTDoes(t *testing.T) {
	for measurement, want := range map[string]map[string]float64{
		"":          {"mu": 1.121077, "k": 1.017574, "alpha_h1": 0.539592},
		"lognormal": {"mu": 1.183508, "k": 1.015342, "alpha_h1": 0.555340},
		"uniform":   {"mu": 0.806575, "k": 1.829247, "alpha_h1": 1.295287},
	} {
		m, err := build(top, channelA, measurement)
		if err != nil {
			t.Fatal(err)
		}
		for i, p := range m.Parameters {
			m.Parameters[i].Min, m.Parameters[i].Max = p.Span()
		}
		fit, err := infer.Fit(t.Context(), m, infer.FitOptions{})
		if err != nil {
			t.Fatal(err)
		}
		for name, value := range want {
			if got := fit.Values[name][0]; math.Abs(got-value) > 5e-4 {
				t.Errorf("measurement %q: %s = %g, want %g", measurement, name, got, value)
			}
		}
	}
}

func TestThresholdsAndNotes(t *testing.T) {
	m, err := build(top, channelA, "")
	if err != nil {
		t.Fatal(err)
	}
	var fixed []string
	for _, p := range m.Parameters {
		if p.Fixed {
			fixed = append(fixed, p.Name)
		}
	}
	slices.Sort(fixed)
	if want := []string{"alpha_s3", "gamma_sp[1]", "gamma_ss[1]", "gamma_stat_a[0]", "gamma_stat_a[2]", "gamma_stat_b[1]"}; !slices.Equal(fixed, want) {
		t.Errorf("fixed: %v", fixed)
	}
	if notes := strings.Join(m.Notes, "\n"); !strings.Contains(notes, "alpha_s4") || !strings.Contains(notes, "NormalizeByTheory") ||
		!strings.Contains(notes, `"sig" in channel "a" has 20% in its overflow`) {
		t.Errorf("notes: %s", notes)
	}
	if !m.Channels[0].Samples[1].Morph.Clip {
		t.Error("a morphed sample is not clipped")
	}
}

// Each edit of the first kind gives the model of the second in ROOT 6.40.
func TestSpellings(t *testing.T) {
	const fixed, removed = `Const="True" Val="0.5">alpha_s3`, `<ConstraintTerm Type="NoConstraint">s3</ConstraintTerm>`
	for _, c := range []struct{ measurement, old, spelt, meant, note string }{
		{"", fixed, `Const="true" Val="0.5">alpha_s3`, `Val="0.5">alpha_s3`, "fixes nothing"},
		{"", fixed, fixed + "\n", `Const="True">`, "line break"},
		{"uniform", removed, `<ConstraintTerm Type="NoConstraint" RelativeUncertainty="1">s3</ConstraintTerm>`, "", "is ignored"},
		{"uniform", removed, `<ConstraintTerm Type="NoSyst" RelativeUncertainty="1">s3</ConstraintTerm>`, "", "is ignored"},
		{"uniform", removed, `<ConstraintTerm Type="NoConstraint">s33</ConstraintTerm>`, "", `"s33"`},
		{"", `HistoPathHigh="h1/"`, `HistoPathHigh="results/h.root:/h1/"`, `HistoPathHigh="h1/"`, ""},
		{"", `Name="plain"`, "Name=\"m\xfcon\"", `Name="müon"`, ""},
	} {
		var models [2]*model.Model
		for i, text := range []string{c.spelt, c.meant} {
			var err error
			if models[i], err = build(strings.Replace(top, c.old, text, 1), strings.Replace(channelA, c.old, text, 1), c.measurement); err != nil {
				t.Fatal(err)
			}
		}
		notes := strings.Join(models[0].Notes, "\n")
		if models[0].Notes = models[1].Notes; !reflect.DeepEqual(models[0], models[1]) || !strings.Contains(notes, c.note) {
			t.Errorf("%s differs from %s, or has the notes %s", c.spelt, c.meant, notes)
		}
	}
}

func TestEmptyDataAndRepeatedFactor(t *testing.T) {
	const factor = `<NormFactor Name="mu" Val="3" Low="0" High="5"/>`
	m, err := build(`<Combination><Input>a.xml</Input><Measurement Name="m"><POI>mu</POI></Measurement></Combination>`,
		`<Channel Name="a" InputFile="h.root"><Data HistoName="" InputFile=""/><Sample Name="s" HistoName="sig">`+factor+factor+`</Sample></Channel>`, "")
	if err != nil {
		t.Fatal(err)
	}
	scale := m.Channels[0].Samples[0].Scale(func(name string) float64 { return map[string]float64{"mu": 3, "Lumi": 1}[name] })
	if m.HasData() || scale != 9 {
		t.Errorf("the data are %v, and the scale is %g", m.Channels[0].Data, scale)
	}
}

func TestGammaTermIsPoisson(t *testing.T) {
	m, err := build(top, channelA, "gamma")
	if err != nil {
		t.Fatal(err)
	}
	i := slices.IndexFunc(m.Parameters, func(p model.Parameter) bool { return p.Name == "beta_s1" })
	if want := (model.Constraint{Shape: model.Poisson, Observed: 16, Tau: 16}); i < 0 || m.Parameters[i].Constraint != want {
		t.Fatalf("got %+v", m.Parameters)
	}
	f := m.Channels[0].Samples[1].Formulas[0]
	compiled, err := formula.Compile(f.Expression, []string{"x0"})
	if err != nil {
		t.Fatal(err)
	}
	for beta, want := range map[float64]float64{0.5: 0.64, 0.75 + 1e-9: 0.8, 1: 1, 1.25 - 1e-9: 1.3, 1.5: 1.69} {
		if got := compiled.Eval([]float64{beta}, nil); math.Abs(got-want) > 1e-7 {
			t.Errorf("the factor at %g is %g, want %g", beta, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{`High="1.2"`, `High="1,2"`, `a.xml:2: <OverallSys>: High is "1,2"`},
		{`High="1.2"`, `Hihg="1.2"`, `did you mean "High"`},
		{`High="1.2"`, `High="1.2" High="1.3"`, "twice"},
		{`High="1.2"`, ``, "needs the attribute High"},
		{`<ShapeFactor Name="sf"/>`, `<HistoFactor Name="sf"/>`, "no such element"},
		{`<ShapeFactor Name="sf"/>`, `<ShapeFactor Name="sf"/><ShapeFactor Name="sf"/>`, "twice"},
		{`<ShapeFactor Name="sf"/>`, `<StatError Activate="True"/>`, "has two"},
		{`HistoName="rel"`, `HistoName="short"`, "bins"},
		{`HistoName="rel"`, `HistoName="rel" ConstraintType="Gamma"`, "Gaussian or Poisson"},
		{`HistoName="da"`, `HistoName="nothing"`, `no histogram "nothing"`},
		{`Activate="True"`, `Activate="yes"`, "True or False"},
		{`Name="b2"`, `Name="b1"`, `"b1" appears twice`},
		{`</Channel>`, ``, "unexpected EOF"},
		{`k*k`, `k*j`, "ksq"},
		{`k*k`, `1/2*k`, "divides integers"},
		{`HistoPathLow="/h1"`, `HistoPathLow="other.root:/h1"`, "make them agree"},
		{`HistoName="da"`, `HistoName="labelled"`, "labels differ"},
		{`k*k`, `k*x0`, `"x0"`},
		{`Type="Uniform"`, `Type="Unifrom"`, `did you mean "Uniform"`},
	} {
		_, err := build(strings.Replace(top, c[0], c[1], 1), strings.Replace(channelA, c[0], c[1], 1), "uniform")
		if err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s for %s: got %v, want %s", c[1], c[0], err, c[2])
		}
	}
	if _, err := build(channelA, "", ""); err == nil || !strings.Contains(err.Error(), "top-level") {
		t.Errorf("a channel as the top: %v", err)
	}
}

func FuzzXML(f *testing.F) {
	for _, measurement := range []string{"", "lognormal", "gamma"} {
		f.Add(top, channelA, measurement)
	}
	f.Fuzz(func(t *testing.T, top, channel, measurement string) {
		if m, err := build(top, channel, measurement); (m == nil) == (err == nil) {
			t.Fatalf("got %v and %v", m, err)
		}
	})
}

func TestWeightedDataAreNoted(t *testing.T) {
	for name, want := range map[string]bool{"da": false, "weighted": true} {
		m, err := build(top, strings.Replace(channelA, `"da"`, `"`+name+`"`, 1), "plain")
		if err != nil || strings.Contains(strings.Join(m.Notes, " "), "larger errors than counts") != want {
			t.Errorf("%s gave %v, %v", name, m, err)
		}
	}
}

func TestSeveralParametersOfInterest(t *testing.T) {
	m, err := build(`<Combination><Input>a.xml</Input><Input>b.xml</Input><Measurement Name="m">
<POI>mu k</POI><POI>mu ksq absent</POI><ParamSetting Const="True">ksq</ParamSetting></Measurement></Combination>`, channelA, "")
	if err != nil {
		t.Fatal(err)
	}
	if notes := strings.Join(m.Notes, "\n"); fmt.Sprint(m.POIs()) != "[mu k]" || strings.Count(notes, "left out of the parameters of interest") != 2 {
		t.Errorf("%v are of interest, with the notes\n%s", m.POIs(), notes)
	}
}
