package formula

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/mathext"

	"github.com/wilks-hep/wilks/dist"
)

// A definition is a function that is written in terms of others. Its last arguments may have defaults.
type definition struct {
	expression string
	required   int
	defaults   []float64
}

// definitions follow ROOT's TMath.
var definitions = map[string]definition{
	"gaus":        {"exp(-sq((@0-@1)/@2)/2) / (@3 ? sqrt(2*pi)*@2 : 1)", 1, []float64{0, 1, 0}},
	"landau":      {"@2 > 0 ? landau_pdf((@0-@1)/@2) / (@3 ? @2 : 1) : 0", 1, []float64{0, 1, 0}},
	"breitwigner": {"@2 / (2*pi) / (sq(@0-@1) + sq(@2)/4)", 1, []float64{0, 1}},
	"breitwignerrelativistic": {
		"sqrt(8)/pi * @1*@2 * hypot(sq(@1), @1*@2) / sqrt(sq(@1) + hypot(sq(@1), @1*@2)) / (sq(sq(@0)-sq(@1)) + sq(@1*@2))", 1, []float64{0, 1},
	},
	"voigt":     {"@1 == 0 ? breitwigner(@0, 0, @2) : faddeeva(@0/(sqrt(2)*@1), @2/(sqrt(8)*@1)) / (sqrt(2*pi)*@1)", 3, []float64{4}},
	"lognormal": {"@0 > @2 ? gaus(log((@0-@2)/@3), 0, @1, 1) / (@0-@2) : 0", 2, []float64{0, 1}},
	"poisson":   {"@0 < 0 ? 0 : exp((@0 == 0 ? 0 : @0*log(@1)) - @1 - lngamma(@0+1))", 2, nil},
	"binomial":  {"@1 > @0 ? 0 : gamma(@0+1) / gamma(@1+1) / gamma(@0-@1+1)", 2, nil},
	"freq":      {"erfc(-@0/sqrt(2))/2", 1, nil},
	"sign":      {"@1 < 0 ? -abs(@0) : abs(@0)", 2, nil},
	"step":      {"@0 >= 0", 1, nil},
}

func (d definition) takes(arguments int) bool {
	return d.required <= arguments && arguments <= d.required+len(d.defaults)
}

func (g *graph) expand(d definition, operands []int) (int, error) {
	return g.compile(d.expression, func(name string) (int, error) {
		switch i := position(name, "@", d.required+len(d.defaults)); {
		case i < 0:
			return 0, errSyntax
		case i < len(operands):
			return operands[i], nil
		default:
			return g.constant(d.defaults[i-d.required]), nil
		}
	})
}

// digamma leaves gonum only positive arguments, as it steps up from the others one by one.
func digamma(x float64) float64 {
	if x < 0 {
		return mathext.Digamma(1-x) - math.Pi/math.Tan(math.Pi*x)
	}
	return mathext.Digamma(x)
}

var standardLandau = dist.Landau{Scale: 1}

func landauPDF(x float64) float64 { return math.Exp(standardLandau.LogPDF(x)) }

func landauCDF(x float64) float64 { return math.Exp(standardLandau.LogCDF(x)) }

func landauSlope(x, density float64) float64 {
	if density == 0 {
		return 0
	}
	return density * standardLandau.LogPDFSlope(x)
}

// The trapezoidal rule for Faddeeva's function errs by exp(-(pi/step)^2), which is 7e-18. Its last node is at 6.5.
const faddeevaStep, faddeevaNodes = 0.5, 14

// faddeevaWeights holds exp(-t^2) for nodes at whole steps, and at half steps. The node at 0 is its own mirror image.
var faddeevaWeights = func() (weights [2][faddeevaNodes]float64) {
	for k := range 2 * faddeevaNodes {
		t := float64(k) * faddeevaStep / 2
		weights[k%2][k/2] = math.Exp(-t * t)
	}
	weights[0][0] /= 2
	return weights
}()

// faddeeva is the real part of w(x + iy), for y >= 0. It is the trapezoidal rule for w(z) = (i/pi) int exp(-t^2)/(z - t) dt with
// the residue of its pole, on whichever nodes keep clear of x (Al Azah and Chandler-Wilde, SIAM J. Numer. Anal. 59 (2021) 2346).
func faddeeva(x, y float64) (value, dx, dy float64) {
	if !(y >= 0) {
		return math.NaN(), math.NaN(), math.NaN()
	}
	half, sign := 0, complex128(-1)
	if math.Abs(x/faddeevaStep-math.Round(x/faddeevaStep)) < 0.25 {
		half, sign = 1, 1
	}
	z := complex(x, y)
	var sum, squares complex128
	for k, weight := range &faddeevaWeights[half] {
		t := (float64(k) + float64(half)/2) * faddeevaStep
		re, im := (x-t)*(x+t)-y*y, 2*x*y
		scale := 1 / (re*re + im*im)
		inverse, weighted := complex(re*scale, -im*scale), complex(re*scale*weight, -im*scale*weight) // of z^2 - t^2
		sum += weighted
		squares += weighted * inverse
	}
	const factor, frequency = 2i * faddeevaStep / math.Pi, -2i * math.Pi / faddeevaStep
	w, slope := factor*z*sum, factor*(sum-2*z*z*squares)
	// The residue is about exp(y^2 - x^2). It is below 1e-17 of the rest beyond the first bound unless y is tiny, and underflows beyond the second.
	if fall := x*x - y*y; y < math.Pi/faddeevaStep && (fall < 60 || y < 1e-6 && fall < 746) {
		turn := sign * cmplx.Exp(frequency*z)
		inverse := 1 / (1 + turn)
		residue := 2 * cmplx.Exp(-z*z) * inverse
		w += residue
		slope -= residue * (2*z + frequency*turn*inverse)
	}
	return real(w), real(slope), -imag(slope)
}
