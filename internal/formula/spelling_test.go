package formula

import (
	"strings"
	"testing"
)

func TestFunctionsAreSpeltAsROOTKnowsThem(t *testing.T) {
	for expression, want := range map[string]string{
		"gaus(x, m, 2.0) * gamma (gamma)":   "TMath::Gaus(x, m, 2.0) * tgamma(gamma)",
		"EXP(ln(x)) + Power(x, step)":       "exp(log(x)) + pow(x, step)",
		"TMath::Erf(TMath::voigt(x, s, w))": "erf(TMath::Voigt(x, s, w))",
	} {
		if got, err := SpellForROOT(expression); got != want || err != nil {
			t.Errorf("%s is spelt %s, %v", expression, got, err)
		}
	}
	for _, call := range []string{"step(x)", "faddeeva(x, 1)", "Spline (x, 0, 1, 1, 2)", "interpolate(x, 0, 1, 1, 2)"} {
		if _, err := SpellForROOT("2*" + call); err == nil || !strings.Contains(err.Error(), "ROOT has no function") {
			t.Errorf("%s: %v", call, err)
		}
	}
}
