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
		"1<a<b": 1, "1<b<a": 0, "b>a>1==1": 1, "0?1:0?2:3": 3, "0x10 + 1_000": 1016, "2^-a^2": 0.0625, "(a+b)*(a+b)-(a+b)": 20, "step(a-2)+step(-b)": 1,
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

// The values are those of ROOT 6.40, whose Landau and Voigt functions are approximations, and of SciPy's wofz.
func TestNamedFunctions(t *testing.T) {
	const knots = ",0,1,1,3,3,2,4,5)"
	for _, c := range []struct {
		expression      string
		want, tolerance float64
	}{
		{"TMath::Gaus(1,0.2,a)", 0.9231163463866358, 1e-15}, {"Gaus(1,0.2,a,1)", 0.18413507015166167, 1e-15}, {"Gaus(1)", 0.6065306597126334, 1e-15},
		{"Landau(1,0.2,a)", 0.16870391520782813, 1e-7}, {"Landau(1,0.2,a,1)", 0.08435195760391406, 1e-7}, {"Landau(1,0,-a)", 0, 0},
		{"BreitWigner(1,0.2,a)", 0.1940913940145065, 1e-15}, {"BreitWignerRelativistic(1,1.2,a)", 0.4933816891832025, 1e-15},
		{"Voigt(1,0.7,a)", 0.17198300387838347, 1e-4}, {"Voigt(1,0,a)", 0.159154943, 1e-9}, {"Voigt(1,0.7,0)", 0.205425518005961, 1e-8},
		{"Sign(a,-1)", -2, 0}, {"Sign(-a,0)", 2, 0}, {"Freq(0.3)", 0.6179114221889529, 1e-15}, {"Binomial(5,a)", 10, 0},
		{"Gamma(2.5)", 1.329340388179137, 1e-15}, {"LnGamma(2.5)", 0.2846828704729192, 1e-15}, {"ErfInverse(0.3)", 0.2724627147267544, 1e-15},
		{"LogNormal(a,0.5,0.3,1.2)", 0.36822735825136577, 1e-15}, {"Poisson(2.5,b)", 0.23353043198227907, 1e-15},
		{"spline(0.5" + knots, 2.2578125, 1e-15}, {"spline(a" + knots, 2.3125, 1e-15}, {"spline(3.7" + knots, 3.8781875, 1e-15}, {"spline(4" + knots, 5, 0},
		{"interpolate(0" + knots, 1, 0}, {"interpolate(3.7" + knots, 4.1, 1e-15},
		{"faddeeva(0,0.5)", 0.6156903441929258, 1e-13}, {"faddeeva(1.25,0.001)", 0.20988126527631662, 1e-13}, {"faddeeva(-2.6,2)", 0.11183424870743389, 1e-13},
		{"faddeeva(5,1e-09)", 3.79683950788175e-11, 1e-13}, {"faddeeva(0.3,7)", 0.07966068059696363, 1e-13}, {"faddeeva(400,0.1)", 3.5262177352800007e-07, 1e-13},
	} {
		f, err := Compile(c.expression, names)
		if err != nil {
			t.Error(err)
		} else if got := f.Eval([]float64{2, 3}, nil); !(math.Abs(got-c.want) <= c.tolerance*math.Abs(c.want)) {
			t.Errorf("%s = %v, want %v", c.expression, got, c.want)
		}
	}
	if f, _ := Compile("spline(a+b"+knots, names); !math.IsNaN(f.Eval([]float64{2, 3}, nil)) {
		t.Error("a spline has a value beyond its knots")
	}
}

func TestRepeatedTermsCountOnce(t *testing.T) {
	expression := "a+b"
	for range 12 {
		expression = "(" + expression + ")+(" + expression + ")"
	}
	f, err := Compile(expression, names)
	if err != nil {
		t.Fatal(err)
	}
	if len(f.steps) != 15 || f.Eval([]float64{2, 3}, nil) != 5<<12 || f.Polynomial()[0].Coefficient != 1<<12 {
		t.Errorf("%d steps give %v", len(f.steps), f.Polynomial())
	}
}

func TestGradientMatchesDifferences(t *testing.T) {
	expressions := strings.Fields("a/b a^b (-a)^2 min(a,b) max(a,b) atan2(a,b) hypot(a,b) b%a a>b?sqrt(-a):a*b acosh(1+a) -a-b " +
		"(a*b)*(a*b)+a*b gaus(a,b,a+b,1) landau(a,b,b) landau(9*a,b,a,1) voigt(a,b,a*b) voigt(9*a,a,b) voigt(30*b,a,b) spline(a*b,0,1,0.2,3,1,2) interpolate(a*b,0,1,1,2) gamma(a-b)/9")
	for name := range strings.FieldsSeq("abs sq sqrt exp log log2 log10 erf erfc floor sin cos tan asin acos atan sinh cosh tanh asinh atanh expm1 log1p lngamma erfinverse landaui") {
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
		"a!b": "negation", "a not b": "negation", "sin(a,b)": "2 argument", "a.b": "only numbers", strings.Repeat("(", 257): "nested",
		strings.Repeat("a+", 17000) + "a": "more than 16384", strings.Repeat(" ", MaxLength+1): "longer", strings.Repeat("a^", 300): "nested",
		"spline(a,1,2)": "write it as", "spline(a,1,2,1,3)": "knot 2", "interpolate(a,1,b,2,3)": "knot 1", "gaus()": "0 argument",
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
