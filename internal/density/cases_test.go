package density

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/wilks-hep/wilks/model"
)

// A setup builds densities in which every number is a parameter. x has their values.
type setup struct{ x []float64 }

func (s *setup) names(values []float64) (names []string) {
	for _, v := range values {
		names, s.x = append(names, strconv.Itoa(len(s.x))), append(s.x, v)
	}
	return names
}

func (s *setup) of(kind model.DensityKind, values ...float64) model.Density {
	d := model.Density{Kind: kind}
	for _, name := range s.names(values) {
		d.Arguments = append(d.Arguments, model.ValueOf(name))
	}
	return d
}

func (s *setup) formula(expression string, values ...float64) model.Density {
	return model.Density{Kind: model.Expression, Arguments: []model.Formula{{Expression: expression, Parameters: s.names(values)}}}
}

func having(d model.Density, parts ...model.Density) model.Density {
	d.Parts = parts
	return d
}

func smear(shape, resolution model.Density) model.Density {
	return having(model.Density{Kind: model.Convolution}, shape, resolution)
}

func indexOf(name string) int {
	i, _ := strconv.Atoi(name)
	return i
}

var (
	edges  = []float64{100, 112, 121, 124.5, 131, 160}
	places = []float64{100.5, 113, 120, 124, 125.5, 129, 141, 159}
)

func compiled(t testing.TB, d model.Density, edges []float64) *Density {
	t.Helper()
	c, err := Compile(&d, edges[0], edges[len(edges)-1], indexOf)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func onPlaces(d *Density, places []float64) *Evaluator {
	e := d.NewEvaluator()
	e.BindPlaces(places)
	return e
}

func onBins(d *Density, edges []float64, atCentres bool) *Evaluator {
	e := d.NewEvaluator()
	if atCentres {
		e.BindCentres(edges)
	} else {
		e.BindBins(edges)
	}
	return e
}

func all(e *Evaluator) []bool { return slices.Repeat([]bool{true}, len(e.density.Parameters)) }

// evaluate returns a copy of all blocks, with zeros for the rows that are nil.
func evaluate(t testing.TB, e *Evaluator, x []float64, wanted []bool) (joined Rows) {
	t.Helper()
	e.Set(x, wanted)
	joined.Slopes = make([][]float64, len(e.density.Parameters))
	for k := range e.Blocks() {
		rows, ok := e.Block(k)
		if !ok {
			t.Fatalf("at %v: %v", x, e.Fault())
		}
		joined.Values = append(joined.Values, rows.Values...)
		for i, row := range rows.Slopes {
			joined.Slopes[i] = append(append(joined.Slopes[i], row...), make([]float64, len(rows.Values)-len(row))...)
		}
	}
	return joined
}

func checkClose(t *testing.T, what string, got, want []float64, relative float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(g, w float64) bool { return math.Abs(g-w) <= relative*math.Abs(w)+1e-300 }) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// rooFitCases are those of testdata/roofit.py.
func rooFitCases(s *setup) map[string]model.Density {
	c := map[string]model.Density{
		"gaussian":      s.of(model.Normal, 125, 4),
		"bifurcated":    s.of(model.BifurcatedGaussian, 125, 6, 5),
		"ball":          s.of(model.CrystalBall, 125, 8, 1.3, 5),
		"mirrored_ball": s.of(model.CrystalBall, 125, 6, -0.8, 0.7),
		"double_ball":   s.of(model.DoubleCrystalBall, 125, 2, 3, 1.1, 4, 1.6, 2.5),
		"breit_wigner":  s.of(model.BreitWigner, 125, 2.5),
		"voigt":         s.of(model.Voigt, 125, 2.5, 1.7),
		"landau":        s.of(model.Landau, 110, 4),
		"exponential":   s.of(model.Exponential, -0.04),
		"bernstein":     s.of(model.Bernstein, 1, 0.6, 0.1, 0.5),
		"chebychev":     s.of(model.Chebychev, -0.5, 0.2, -0.1),
		"argus":         s.of(model.Argus, 150, -3, 0.5),
		"power_law":     s.of(model.PowerLaw, -4.5),
	}
	c["fractions"] = having(s.of(model.Sum, 0.2, 0.3), c["gaussian"], c["exponential"], c["bernstein"])
	c["yields"] = having(s.of(model.Sum, 20, 300), c["breit_wigner"], c["chebychev"])
	c["product"] = having(s.of(model.Product), c["gaussian"], c["exponential"])
	h := s.of(model.Histogram, 9, 4, 12, 3, 0, 1)
	h.Edges = []float64{100, 110, 120, 130, 140, 150, 160}
	c["histogram"] = h
	h.Linear = true
	c["linear_histogram"] = h
	return c
}

// allCases adds those that take the other paths.
func allCases(s *setup) map[string]model.Density {
	c := rooFitCases(s)
	tied := s.of(model.Normal, 124, 3)
	tied.Arguments[0] = model.Formula{Expression: "x0*(1+0.01*x1)+x2/3", Parameters: []string{tied.Arguments[0].Name, s.names([]float64{0.4})[0], tied.Arguments[1].Name}}
	choice := having(model.Density{Kind: model.Choice, Index: s.names([]float64{1})[0]}, c["bernstein"], c["power_law"])
	for name, d := range map[string]model.Density{
		"tied":           tied,
		"choice":         having(s.of(model.Sum, 0.3), tied, choice),
		"flat":           s.of(model.Exponential, 0),
		"ball_n_1":       s.of(model.CrystalBall, 125, 3, 1.2, 1),
		"argus_steep":    s.of(model.Argus, 150, -20, 0.3),
		"dijet":          s.formula("(1-x/200)^x0 / (x/200)^(x1+x2*log(x/200))", 10, 5, 0.3),
		"two_slopes":     s.formula("exp(x0*x) + x1*exp(x2*x) + 1e-3*sqrt(x)", -0.04, 30, -0.08),
		"turn_on":        s.formula("(1+erf((x-x0)/x1)) * x^x2 * tanh(x/x0)", 115, 6, -3),
		"threshold":      s.formula("x > x0 ? (x-x0)^x1 * exp(x2*(x-x0)) : 0", 105, 0.4, -0.1),
		"window":         s.formula("1 + x2*(x > x0 && sq(x) < sq(x1)) + abs(x-x0)/50 + max(x, x1)/100", 115, 135, 2),
		"slit":           s.formula("1 + 99*(abs(x-x0) < x1)", 137.31, 0.05),
		"hidden_peak":    s.formula("1 + x0*exp(-0.5*(x-x1)*(x-x1)/x2/x2)", 500, 137.31, 0.004),
		"spline":         s.formula("interpolate(x-x0, 90,1, 121.01,3, 170,2) * spline(x1, 0,1, 1,2, 3,0.5)^(x/100)", 0.3, 0.7),
		"cut_product":    having(s.of(model.Product), c["argus"], c["linear_histogram"], c["yields"]),
		"smeared_peak":   smear(c["gaussian"], s.of(model.Normal, 0.5, 2)),
		"smeared_slope":  smear(c["exponential"], s.of(model.Normal, 0.5, 2)),
		"smeared_cauchy": smear(s.of(model.Normal, 0.5, 2), c["breit_wigner"]),
		"line_shape":     smear(c["breit_wigner"], s.of(model.CrystalBall, 0.3, 2, 1.2, 3)),
		"smeared_argus":  smear(c["argus"], having(s.of(model.Sum, 0.7), s.of(model.Normal, 0, 2), s.of(model.Normal, 1, 5))),
		"smeared_box":    smear(c["gaussian"], s.formula("abs(x) < x0", 3)),
	} {
		c[name] = d
	}
	return c
}
