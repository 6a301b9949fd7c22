package formula

import (
	"math"
	"testing"
)

func TestPolynomialIsTheFormulaMultipliedOut(t *testing.T) {
	const a, b = 0.7, -1.3
	for expression, want := range map[string]struct {
		terms int
		value float64
	}{
		"a*b - b*a/2":         {1, a * b / 2},
		"-(a - 2*b)^2 + +b":   {4, -(a-2*b)*(a-2*b) + b},
		"sq(a + b)*pow(a, 2)": {3, (a + b) * (a + b) * a * a},
		"(1 + a)^4/sqrt(4)":   {5, (1 + a) * (1 + a) * (1 + a) * (1 + a) / 2},
		"a/b":                 {},
		"a^0.5":               {},
		"a^b":                 {},
		"a^9":                 {},
		"a^5*b^5":             {},
		"a/0":                 {},
		"a + log(-1)":         {},
		"abs(a)":              {},
		"a > 0 ? a : b":       {},
	} {
		f, err := Compile(expression, []string{"a", "b"})
		if err != nil {
			t.Fatal(err)
		}
		polynomial, sum := f.Polynomial(), 0.0
		for _, m := range polynomial {
			product := m.Coefficient
			for _, i := range m.Variables {
				product *= []float64{a, b}[i]
			}
			sum += product
		}
		if len(polynomial) != want.terms || math.Abs(sum-want.value) > 1e-14 {
			t.Errorf("%s: %d terms that sum to %v, want %v", expression, len(polynomial), sum, want)
		}
	}
}
