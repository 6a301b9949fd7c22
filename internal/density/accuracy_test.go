package density

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/integrate"
	"github.com/wilks-hep/wilks/model"
)

// reference integrates a function over each bin, with more break points, and normalises it.
func reference(f func(float64) float64, edges []float64, breaks ...float64) (bins []float64) {
	for i, to := range edges[1:] {
		within := slices.DeleteFunc(slices.Clone(breaks), func(x float64) bool { return x <= edges[i] || x >= to })
		bins = append(bins, integrate.Over(f, slices.Concat(edges[i:i+1], within, []float64{to})...))
	}
	floats.Scale(1/floats.Sum(bins), bins)
	return bins
}

func TestSteepAndAwkwardShapes(t *testing.T) {
	var s setup
	tev, near := floats.Span(make([]float64, 51), 1000, 13000), floats.Span(make([]float64, 11), 13000, 13100)
	normal := func(mean, sigma, top float64) func(float64) float64 {
		return func(x float64) float64 {
			return math.Exp(((top-mean)*(top-mean) - (x-mean)*(x-mean)) / (2 * sigma * sigma))
		}
	}
	dijet := func(x float64) float64 { return math.Pow(1-x/13000, 10.3) / math.Pow(x/13000, 5+0.2*math.Log(x/13000)) }
	for name, c := range map[string]struct {
		d      model.Density
		edges  []float64
		f      func(float64) float64
		breaks []float64
	}{
		"dijet":           {s.formula("(1-x/13000)^x0 / (x/13000)^(x1+x2*log(x/13000))", 10.3, 5, 0.2), tev, dijet, nil},
		"high power":      {s.formula("x^x0 * 3", -200), tev[:9], func(x float64) float64 { return math.Pow(x/1000, -200) }, nil},
		"falling":         {s.formula("exp(x0*x)", -0.5), near, func(x float64) float64 { return math.Exp(-0.5 * (x - 13000)) }, nil},
		"rising sum":      {s.formula("exp(x0*x) + sqrt(exp(2*x0*x+2))/2", 0.5), near, func(x float64) float64 { return math.Exp(0.5 * (x - 13100)) }, nil},
		"named falling":   {s.of(model.Exponential, -2), near, func(x float64) float64 { return math.Exp(-2 * (x - 13000)) }, nil},
		"nearly flat":     {s.of(model.Exponential, 1e-9), near, func(x float64) float64 { return math.Exp(1e-9 * x) }, nil},
		"reciprocal":      {s.of(model.PowerLaw, -1), tev, func(x float64) float64 { return 1 / x }, nil},
		"pole":            {s.of(model.PowerLaw, -0.5), []float64{0, 1, 4}, func(x float64) float64 { return 1 / math.Sqrt(x) }, nil},
		"formula's pole":  {s.formula("(x/x1)^x0", -0.5, 3), []float64{0, 1, 4}, func(x float64) float64 { return 1 / math.Sqrt(x) }, nil},
		"far tails":       {s.of(model.Normal, 125, 1), edges, normal(125, 1, 125), nil},
		"formula's tails": {s.formula("gaus(x, x0, x1)", 125, 1), edges, normal(125, 1, 125), nil},
		"far outside":     {s.of(model.Normal, -100, 4), []float64{100, 100.1, 101, 110}, normal(-100, 4, 100), nil},
		"very wide":       {s.of(model.Normal, 125, 1e7), edges, normal(125, 1e7, 125), nil},
		"negative base":   {s.formula("1 + (x-130)^x0/1e8", 5), edges, func(x float64) float64 { return 1 + math.Pow(x-130, 5)/1e8 }, nil},
		"stairs":          {s.formula("floor(x/7)"), edges, func(x float64) float64 { return math.Floor(x / 7) }, floats.Span(make([]float64, 8), 105, 154)},
		"two decays": {
			s.formula("(x>x0)*exp((x0-x)/x1) + (x<=x0)*exp((x-x0)*x2)", 125, 0.02, 30), []float64{100, 124.9, 125.1, 160},
			func(x float64) float64 { return math.Exp(min((125-x)/0.02, (x-125)*30)) }, []float64{124, 125, 126},
		},
		"hidden peak": {
			s.formula("1 + 500*exp(-sq(x-x0)/2/sq(x1))", 137.31, 0.001), edges,
			func(x float64) float64 { return 1 + 500*normal(137.31, 0.001, 137.31)(x) }, []float64{137.3, 137.31, 137.32},
		},
	} {
		e := onBins(compiled(t, c.d, c.edges), c.edges, false)
		checkClose(t, name, evaluate(t, e, s.x, all(e)).Values, reference(c.f, c.edges, c.breaks...), 1e-10)
	}
}

func TestConvolutions(t *testing.T) {
	var s setup
	resolution, fine := s.of(model.Normal, 0.5, 2), floats.Span(make([]float64, 97), 100, 160)
	alone := func(d model.Density) model.Density { return having(s.of(model.Sum), d) } // which hides a closed form
	for name, shape := range map[string]model.Density{
		"gaussian": s.of(model.Normal, 125, 4), "narrow": s.of(model.BreitWigner, 125, 0.004), "exponential": s.of(model.Exponential, -0.1),
	} {
		closed, numerical := compiled(t, smear(shape, resolution), edges), compiled(t, smear(alone(shape), resolution), edges)
		e := onPlaces(closed, fine)
		want, got := evaluate(t, e, s.x, all(e)), evaluate(t, onPlaces(numerical, fine), s.x, all(e))
		checkClose(t, name, got.Values, want.Values, 1e-9)
		for k := range want.Slopes {
			if !floats.EqualApprox(got.Slopes[k], want.Slopes[k], 1e-8) {
				t.Errorf("%s, parameter %d:\n got %v\nwant %v", name, k, got.Slopes[k], want.Slopes[k])
			}
		}
	}
	below := func(x float64) float64 { return math.Exp(dist.Normal{Mean: 0.5, Sigma: 2}.LogCDF(x)) }
	for name, c := range map[string]struct {
		d model.Density
		f func(float64) float64
	}{
		"decay": {smear(s.formula("(x>110) * exp(-x/x0)", 6), resolution), func(x float64) float64 { return math.Exp(-x/6) * below(x-110-4.0/6) }},
		"box": {
			smear(model.Density{Kind: model.Histogram, Edges: []float64{110, 155}, Contents: []float64{1}}, resolution),
			func(x float64) float64 { return below(x-110) - below(x-155) },
		},
		"two Cauchys": {smear(s.of(model.BreitWigner, 120, 3), s.of(model.BreitWigner, 2, 1)), func(x float64) float64 { return 1 / ((x-122)*(x-122) + 4) }},
		"nested": {
			smear(smear(alone(s.of(model.Normal, 125, 4)), resolution), s.of(model.Normal, 1, 4)),
			func(x float64) float64 { return math.Exp(-(x - 126.5) * (x - 126.5) / 72) },
		},
	} {
		checkClose(t, name, evaluate(t, onBins(compiled(t, c.d, edges), edges, false), s.x, nil).Values, reference(c.f, edges), 1e-9)
	}
}

// Along a path the panels change many times. Between two close points, the change must be what the derivatives say.
func TestValuesAreSmooth(t *testing.T) {
	var s setup
	for name, c := range map[string]struct {
		d           model.Density
		step        float64
		evaluations int
	}{
		"dijet":  {s.formula("(1-x/200)^x0 / (x/200)^5", 10), 2e-3, 3000},
		"peak":   {s.formula("1/x + gaus(x, x0, 3)", 120), 2e-3, 3000},
		"slope":  {s.of(model.Exponential, -2e-4), 1e-6, 400},
		"smears": {smear(s.of(model.BreitWigner, 125, 2.5), s.of(model.CrystalBall, 0, 2, 1.2, 3)), 3e-3, 20},
	} {
		compiled := compiled(t, c.d, edges)
		e := onBins(compiled, edges, false)
		var path []Rows
		for range c.evaluations {
			path = append(path, evaluate(t, e, s.x, all(e)))
			s.x[compiled.Parameters[0]] += c.step
		}
		for i := 2; i < len(path); i++ {
			for bin, value := range path[i].Values {
				simpson := c.step / 3 * (path[i-2].Slopes[0][bin] + 4*path[i-1].Slopes[0][bin] + path[i].Slopes[0][bin])
				if jump := math.Abs(value-path[i-2].Values[bin]-simpson) / value; jump > 1e-12 {
					t.Fatalf("%s: bin %d jumps by %g at step %d", name, bin, jump, i)
				}
			}
		}
	}
}

func TestLimits(t *testing.T) {
	var s setup
	steps := "1"
	for i := range 1001 {
		steps += fmt.Sprintf("+(x>%d)", i)
	}
	for want, d := range map[string]model.Density{"2000 parameters": s.formula("x0", make([]float64, 2001)...), "1000 possible peaks": s.formula(steps)} {
		if _, err := Compile(&d, 0, 1, indexOf); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestFill(t *testing.T) {
	line := model.Density{Kind: model.Bernstein, Name: "line", Arguments: []model.Formula{model.Number(0), model.ValueOf("top")}}
	spike := model.Density{Kind: model.Normal, Arguments: []model.Formula{model.Number(0.9), model.Number(1e-4)}}
	m := &model.Model{Parameters: []model.Parameter{{Name: "top", Init: 1, Min: -1, Max: 1}}, Channels: []model.Channel{{
		Name: "SR", Edges: []float64{0, 1, 2}, AtCentres: true,
		Samples: []model.Sample{{Name: "qcd", Yields: []float64{8}, Density: &line}, {Name: "spike", Yields: []float64{1, 2}, Density: &spike}},
	}}}
	filled, err := Fill(m)
	if err != nil {
		t.Fatal(err)
	}
	samples := filled.Channels[0].Samples
	checkClose(t, "yields", slices.Concat(samples[0].Yields, samples[1].Yields, m.Channels[0].Samples[0].Yields), []float64{2, 6, 3, 0, 8}, 1e-15)
	for _, c := range []struct {
		change func()
		want   string
	}{
		{func() { m.Parameters[0].Init = -1 }, "no finite integral"},
		{func() { line.Arguments[0].Expression = "x" }, `"x" is not defined`},
		{func() { line.Kind = model.Voigt }, "it needs 3"},
	} {
		c.change()
		if _, err := Fill(m); err == nil || !strings.HasPrefix(err.Error(), `channel "SR": sample "qcd": density "line": `) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

// The closed form for a power of 1/2 must give what quadrature gives for a power that is a parameter.
func TestArgusWithASquareRoot(t *testing.T) {
	for _, end := range []float64{131.001, 150, 170} {
		for _, curvature := range []float64{-300, -3, -0.05, -1e-9, 0, 4} {
			var s setup
			general := s.of(model.Argus, end, curvature, 0.5)
			usual := general
			usual.Arguments = append(slices.Clone(general.Arguments[:2]), model.Formula{Expression: "0.5"})
			closed, numerical := onBins(compiled(t, usual, edges), edges, false), onBins(compiled(t, general, edges), edges, false)
			got, want := evaluate(t, closed, s.x, all(closed)), evaluate(t, numerical, s.x, all(numerical))
			name := fmt.Sprint("end ", end, ", curvature ", curvature)
			checkClose(t, name, got.Values, want.Values, 1e-8)
			for k, slopes := range got.Slopes {
				if !floats.EqualApprox(slopes, want.Slopes[k], 1e-9) {
					t.Errorf("%s: the slopes by argument %d are %v, want %v", name, k, slopes, want.Slopes[k])
				}
			}
		}
	}
}
