package formula

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/finite"
)

// randomExpression is in x0, x1 and x2. It repeats terms, and has branches in which there is no value.
func randomExpression(r *rand.Rand, depth int) string {
	if depth == 0 || r.IntN(8) == 0 {
		return []string{"x0", "x0", "x1", "x2", "0.7", "3"}[r.IntN(6)]
	}
	forms := strings.Fields("A+B A-B A*B A/(1+sq(B)) -A A*A+B*A exp(tanh(A)) exp(-sq(A))*B log(1+sq(A)) log10(2+sin(A)) sqrt(1+sq(A)) abs(A-0.1) " +
		"(1+sq(A))^cos(B) (-1-sq(A))^3 (2+cos(A))^-2 min(A,B+0.1) max(A,B+0.1) A>0.1?log(A-0.1):B A<=0.1?B:sqrt(A-0.1)*B (A>=0.1)*B erf(A) atan2(A,1+sq(B)) " +
		"floor(A+0.1)?A:B abs(exp(sin(A))-exp(cos(B))) sqrt(exp(sin(A)))/exp(sin(B))")
	return strings.NewReplacer("A", "("+randomExpression(r, depth-1)+")", "B", "("+randomExpression(r, depth-1)+")").Replace(forms[r.IntN(len(forms))])
}

func (r Row) at(i int) float64 {
	if r.Values == nil || r.Scale == 0 {
		return r.Scale
	}
	if r.Values[i] == 0 {
		return 0
	}
	return r.Scale * r.Values[i]
}

var threeNames = []string{"x0", "x1", "x2"}

func TestCurvesAndColumnsMatchEval(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	x := floats.Span(make([]float64, 19), -1.03, 2.01)
	for range 1000 {
		expression, arguments := randomExpression(r, 4), []float64{r.NormFloat64(), r.NormFloat64()}
		f, err := Compile(expression, threeNames)
		if err != nil {
			t.Fatal(err)
		}
		plain := f.Columns(3).Eval([][]float64{x, slices.Repeat(arguments[:1], len(x)), slices.Repeat(arguments[1:], len(x))}, len(x))
		for _, curve := range []*Curve{f.Curve(1, 2), f.SplitCurve(x[0], x[len(x)-1], 2)} {
			var block, other Block
			tracer, first := curve.NewTracer(), r.IntN(2) == 0
			tracer.Bind(&block, x)
			tracer.Bind(&other, x[5:])
			tracer.Set(arguments, []bool{first, true})
			mantissa, exponent := tracer.Eval(&block)
			for i := range x {
				want := make([]float64, 3)
				value := f.Eval([]float64{x[i], arguments[0], arguments[1]}, want)
				want[0] = value
				got := []float64{mantissa.at(i), tracer.Slope(0).at(i), tracer.Slope(1).at(i)}
				for k := range got {
					got[k] = Row{math.Exp(exponent.at(i)), got}.at(k)
				}
				if !first {
					got[1] = want[1]
				}
				if !finite.Is(value) || plain[i] != value || !floats.EqualApprox(got, want, 1e-9) {
					t.Fatalf("%s at %v and %v: got %v and %v, want %v", expression, x[i], arguments, plain[i], got, want)
				}
			}
		}
	}
}

func TestTapeMatchesEval(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	outputs := []Output{{"2", nil}, {"@0", []int{4}}}
	for range 300 {
		outputs = append(outputs, Output{randomExpression(r, 3), []int{r.IntN(2), 2 + r.IntN(2), r.IntN(5)}})
	}
	tape, err := CompileTape(outputs)
	if err != nil {
		t.Fatal(err)
	}
	run := tape.NewRun()
	for _, x := range [][]float64{{0.3, -0.8, 1.2, 0.5, -2}, {-1.1, 0.4, -0.6, 1.7, 0.9}} {
		run.Eval(x)
		run.Differentiate()
		for i, o := range outputs {
			f, _ := Compile(o.Expression, threeNames)
			values, gradient, got, want := make([]float64, 3), make([]float64, 3), make([]float64, 5), make([]float64, 5)
			for k, v := range o.Variables {
				values[k] = x[v]
			}
			value := f.Eval(values, gradient)
			for k, v := range o.Variables {
				want[v] += gradient[k]
			}
			for k, v := range tape.Variables(i) {
				got[v] = run.Gradient(i)[k]
			}
			if run.Values[i] != value || !floats.EqualApprox(got, want, 1e-12) {
				t.Errorf("%s: got %v and %v, want %v and %v", o.Expression, run.Values[i], got, value, want)
			}
		}
	}
}

func TestWhatOnlyThePlacesEnterIsHoisted(t *testing.T) {
	f, _ := Compile("(1 - x0/13000)^x1 / (x0/13000)^(x2 + 0.1*log(x0/13000))", threeNames)
	if c := f.SplitCurve(1000, 13000, 2); len(c.varying) > 6 {
		t.Errorf("%d instructions depend on the arguments", len(c.varying))
	}
}

func FuzzCurve(f *testing.F) {
	f.Add("x0>x1 ? (x0-x1)^x2*exp(-x0) + floor(x0) : spline(x0,0,1,2,3)")
	f.Fuzz(func(t *testing.T, expression string) {
		compiled, err := Compile(expression, threeNames)
		if err != nil {
			return
		}
		x := floats.Span(make([]float64, 9), 0, 2)
		tracer, block := compiled.SplitCurve(0, 2, 2).NewTracer(), &Block{}
		tracer.Bind(block, x)
		tracer.Set([]float64{0.5, 1.5}, []bool{true, true})
		if mantissa, _ := tracer.Eval(block); mantissa.Values != nil && len(mantissa.Values) != len(x) {
			t.Errorf("%d values", len(mantissa.Values))
		}
		features, _ := compiled.Features()
		for _, feature := range features {
			if !feature.Term.Uses(0) {
				t.Error("a feature does not depend on the place")
			}
		}
	})
}
