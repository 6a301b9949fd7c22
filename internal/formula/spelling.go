package formula

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/wilks-hep/wilks/internal/lazy"
)

// inROOT holds the functions that ROOT knows by other names. There gaus and landau are shapes with parameters
// of their own, and gamma is C's logarithm of that function.
var inROOT = map[string]string{
	"gamma": "tgamma", "lngamma": "lgamma", "%": "fmod",
	"gaus": "TMath::Gaus", "landau": "TMath::Landau", "landau_pdf": "TMath::Landau", "landaui": "TMath::LandauI",
	"breitwigner": "TMath::BreitWigner", "breitwignerrelativistic": "TMath::BreitWignerRelativistic", "voigt": "TMath::Voigt",
	"lognormal": "TMath::LogNormal", "poisson": "TMath::Poisson", "freq": "TMath::Freq", "erfinverse": "TMath::ErfInverse",
	"binomial": "binomial", "sign": "sign",
}

var callPattern = lazy.Regexp(`\b(\w+::)*[A-Za-z]\w*\s*\(`)

// SpellForROOT gives the functions of an expression the names that ROOT knows them by, and reports one that it lacks.
// It leaves out namespaces where it can, since ROOT's reader of HS3 takes them for missing variables.
func SpellForROOT(expression string) (spelt string, fault error) {
	spelt = callPattern().ReplaceAllStringFunc(expression, func(call string) string {
		name := canonical(strings.TrimSpace(call[strings.LastIndexByte(call, ':')+1 : len(call)-1]))
		switch {
		case name == "spline", name == "interpolate", name == "faddeeva":
			fault = cmp.Or(fault, fmt.Errorf("ROOT has no function %s, so HS3 cannot express it; keep the model in its own format", name))
		case name == "step":
			fault = cmp.Or(fault, fmt.Errorf("ROOT has no function %s; write (x >= 0) for step(x)", name))
		case inROOT[name] != "":
			return inROOT[name] + "("
		case unary[name] != nil, binary[name] != nil:
			return name + "("
		}
		return call
	})
	return spelt, fault
}
