package formula

import (
	"math"
	"strings"
	"testing"
)

var names = []string{"a", "b"}

func TestValues(t *testing.T) {
	for expression, want := range map[string]float64{
		"1/2": 0.5, "-a^2": -4, "2**3**2": 512, "a^-1*b": 1.5, "(@0*@1/@0)": 3, "1.*a + .5 + 1e1 + 2./b*3": 14.5,
		"a<b ? 1 : log(-1)": 1, "(a>1)*b + (a==b)": 3, "a>1 && !(b>5)": 1, "TMath::Power(a,b)": 8, "max(a,min(b,7))": 3,
		"TMath::Pi() - pi": 0, "TMath::Exp(log(b))": 3, "log10(1000)": 3, "abs(a-b)": 1, "7%a": 1,
		"!0*b": 3, "!(0*b)": 1, "b*!0*a": 6, "!a/b": 0, "!0%a*b": 3, "-!0*b": -3, "!!a*b": 3, "not 0*b": 3, "a+!0+b": 6, "a!=!b": 1,
		strings.Repeat("a+", 99) + "a": 200,
	} {
		f, err := Compile(expression, names)
		if err != nil {
			t.Error(err)
		} else if got := f.Eval([]float64{2, 3}, nil); !(math.Abs(got-want) < 1e-14) {
			t.Errorf("%s = %v, want %v", expression, got, want)
		}
	}
}

func TestGradientMatchesDifferences(t *testing.T) {
	expressions := strings.Fields("a/b a^b (-a)^2 min(a,b) max(a,b) atan2(a,b) hypot(a,b) b%a a>b?sqrt(-a):a*b acosh(1+a) -a-b")
	for name := range strings.FieldsSeq("abs sq sqrt exp log log2 log10 erf erfc floor sin cos tan asin acos atan sinh cosh tanh asinh atanh") {
		expressions = append(expressions, name+"(a*b)+a")
	}
	for _, expression := range expressions {
		f, err := Compile(expression, names)
		if err != nil {
			t.Fatal(err)
		}
		gradient := []float64{9, 9}
		f.Eval([]float64{0.3, 0.8}, gradient)
		for i, h := range [][2]float64{{1e-6, 0}, {0, 1e-6}} {
			want := (f.Eval([]float64{0.3 + h[0], 0.8 + h[1]}, nil) - f.Eval([]float64{0.3 - h[0], 0.8 - h[1]}, nil)) / 2e-6
			if !(math.Abs(gradient[i]-want) < 1e-8) {
				t.Errorf("d(%s)/d%s = %v, want %v", expression, names[i], gradient[i], want)
			}
		}
	}
}

func TestEvalDoesNotAllocate(t *testing.T) {
	for _, terms := range []int{1, 100} {
		f, _ := Compile(strings.Repeat("a*", terms)+"b", names)
		values, gradient := []float64{1, 2}, make([]float64, 2)
		if n := testing.AllocsPerRun(10, func() { f.Eval(values, gradient) }); n != 0 {
			t.Errorf("%d terms: %v allocations", terms, n)
		}
	}
}

func TestRefusals(t *testing.T) {
	for expression, want := range map[string]string{
		"": "unexpected", "2a": "2*x", "c": `"c" is not defined`, "@2": `"@2"`, "a//b": "only numbers", `"a"`: "only numbers",
		"a!b": "negation", "a not b": "negation", "sin(a,b)": "2 argument", "a.b": "only numbers", strings.Repeat("(", 65): "nested",
		strings.Repeat("a+", 600) + "a": "more than 1024", strings.Repeat(" ", 9000): "longer",
	} {
		if _, err := Compile(expression, names); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", expression, err, want)
		}
	}
}

func FuzzCompile(f *testing.F) {
	f.Add("a>1 ? TMath::Exp(-@1^2) : max(a,1/2)")
	f.Fuzz(func(t *testing.T, expression string) {
		compiled, err := Compile(expression, names)
		if err != nil {
			return
		}
		compiled.Polynomial()
		plain, withGradient := compiled.Eval([]float64{2, 3}, nil), compiled.Eval([]float64{2, 3}, make([]float64, 2))
		if math.Float64bits(plain) != math.Float64bits(withGradient) {
			t.Errorf("%v without the gradient, %v with it", plain, withGradient)
		}
	})
}
