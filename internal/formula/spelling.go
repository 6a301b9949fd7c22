package formula

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/wilks-hep/wilks/internal/lazy"
)

// inTMath holds the functions that need their full names in ROOT. Without them gaus and landau are shapes with parameters
// of their own, gamma is C's logarithm of that function, and the rest are unknown.
var inTMath = map[string]string{
	"gaus": "Gaus", "landau": "Landau", "landau_pdf": "Landau", "landaui": "LandauI", "breitwigner": "BreitWigner",
	"breitwignerrelativistic": "BreitWignerRelativistic", "voigt": "Voigt", "lognormal": "LogNormal", "poisson": "Poisson",
	"binomial": "Binomial", "freq": "Freq", "sign": "Sign", "gamma": "Gamma", "lngamma": "LnGamma", "erfinverse": "ErfInverse",
}

var callPattern = lazy.Regexp(`\b(\w+::)*[A-Za-z]\w*\s*\(`)

// SpellForROOT gives the functions of an expression the names that ROOT knows them by, and reports one that it lacks.
func SpellForROOT(expression string) (spelt string, fault error) {
	spelt = callPattern().ReplaceAllStringFunc(expression, func(call string) string {
		scope := strings.LastIndexByte(call, ':') + 1
		name := strings.ToLower(strings.TrimSpace(call[scope : len(call)-1]))
		switch name {
		case "spline", "interpolate", "faddeeva":
			fault = cmp.Or(fault, fmt.Errorf("ROOT has no function %s, so HS3 cannot express it; keep the model in its own format", name))
		case "step":
			fault = cmp.Or(fault, fmt.Errorf("ROOT has no function %s; write (x >= 0) for step(x)", name))
		case "ln", "power":
			return canonical(name) + "("
		}
		switch full := inTMath[canonical(name)]; {
		case full != "":
			return "TMath::" + full + "("
		case scope > 0:
			return call
		}
		return name + "("
	})
	return spelt, fault
}
