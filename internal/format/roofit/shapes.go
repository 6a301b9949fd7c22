package roofit

import "github.com/wilks-hep/wilks/model"

// A shape says what a class of pdf is, by expressions in its members.
type shape struct {
	// kind has the arguments if the member x is the observable itself, and no other depends on it.
	kind      model.DensityKind
	x         string
	arguments []string
	// formula serves otherwise, and need not be normalised. It may be empty.
	formula string
}

var (
	gaussian  = shape{model.Normal, "x", []string{"mean", "sigma"}, "exp(-0.5*sq((x-mean)/sigma))"}
	powerLaw  = shape{model.PowerLaw, "x", []string{"c"}, "pow(x,c)"}
	twoTailed = shape{model.DoubleCrystalBall, "x", []string{"mean", "width", "width", "alpha1", "n1", "alpha2", "n2"}, ""}
)

// shapes holds RooFit's classes, and then Combine's.
var shapes = map[string]shape{
	"RooGaussian":    gaussian,
	"RooBifurGauss":  {model.BifurcatedGaussian, "x", []string{"mean", "sigmaL", "sigmaR"}, "exp(-0.5*sq((x-mean)/(x<mean ? sigmaL : sigmaR)))"},
	"RooCBShape":     {model.CrystalBall, "m", []string{"m0", "sigma", "alpha", "n"}, ""},
	"RooCrystalBall": {model.DoubleCrystalBall, "x", []string{"x0", "sigmaL", "sigmaR", "alphaL", "nL", "alphaR", "nR"}, ""},
	"RooBreitWigner": {model.BreitWigner, "x", []string{"mean", "width"}, "1/(sq(x-mean)+sq(width)/4)"},
	"RooVoigtian":    {model.Voigt, "x", []string{"mean", "width", "sigma"}, ""},
	"RooLandau":      {model.Landau, "x", []string{"mean", "sigma"}, ""},
	"RooExponential": {model.Exponential, "x", []string{"c"}, "exp(c*x)"},
	"RooArgusBG":     {model.Argus, "m", []string{"m0", "c", "p"}, ""},
	"RooGaussModel":  {model.Normal, "x", []string{"mean*msf", "sigma*ssf"}, ""},
	"RooLognormal":   {formula: "exp(-0.5*sq(log(x/m0)/log(k)))/x"},
	"RooGamma":       {formula: "x>mu ? exp((gamma-1)*log((x-mu)/beta)-(x-mu)/beta) : 0"},
	"RooWrapperPdf":  {formula: "func"},
	"RooGaussExpTails": {formula: "(x-x0)/sigma<-kL ? exp(kL*(kL/2+(x-x0)/sigma)) : " +
		"((x-x0)/sigma>kH ? exp(kH*(kH/2-(x-x0)/sigma)) : exp(-0.5*sq((x-x0)/sigma)))"},
	"RooJohnson": {formula: "exp(-0.5*sq(gamma+delta*asinh((mass-mu)/lambda)))/sqrt(1+sq((mass-mu)/lambda))"},
	// 2.3548... is a Gaussian's full width at half maximum, in sigmas.
	"RooNovosibirsk": {formula: "abs(tail)<1e-7 ? exp(-0.5*sq((x-peak)/width)) : ((x-peak)*tail/width<1 ? " +
		"exp(-0.5*sq(log1p((peak-x)*tail/width)*2.3548200450309494/2/asinh(tail*2.3548200450309494/2))) : 0)"},
	"RooDstD0BG": {formula: "dm>dm0 ? max(0,(1-exp((dm0-dm)/C))*pow(dm/dm0,A)+B*(dm/dm0-1)) : 0"},

	"SimpleGaussianConstraint": gaussian,
	"RooPower":                 powerLaw,
	"RooPowerFunction":         {model.PowerLaw, "x", []string{"r"}, "pow(x,r)"},
	"RooDoubleCBFast":          twoTailed,
	"RooDoubleCB":              twoTailed,
	"RooCB":                    {model.CrystalBall, "x", []string{"mean", "sin(theta)*alpha+cos(theta)*width", "cos(theta)*alpha-sin(theta)*width", "n"}, ""},
	"GaussExp":                 {formula: "(x-p0)/p1<p2 ? exp(-0.5*sq((x-p0)/p1)) : exp(p2*(p2/2-(x-p0)/p1))"},
	"RooFermi":                 {formula: "1/(exp((cutOff-x)/beta)+1)"},
	"RooRelBW":                 {formula: "pow(sq(x),n)/(sq(sq(x)-sq(mean))+pow(sq(x/mean),2*n)*sq(mean*width))"},
	"RooqqZZPdf":               {formula: twoTurnOns + "*(1+m4l*(1.074e-3-7.851e-7*m4l))"},
	"RooggZZPdf":               {formula: twoTurnOns + "*(0.17+m4l*(1.55e-7*m4l-2.95e-4))*(1+erf((m4l-169.2)/45.94))"},
}

const twoTurnOns = "(frac*(1+erf((m4l-a1)/a2))*exp(-m4l/a3)+(1-frac)*(1+erf((m4l-b1)/b2))*exp(-m4l/b3))"

// noThreshold lies above the default of a RooJohnson's threshold, and below any that is meant.
const noThreshold = -1e100

// shapeOf returns that of a node's class, as its settings vary it.
func shapeOf(n *Node) (s shape, known bool) {
	switch {
	case n.Class == "RooExponential" && n.flag("negateCoefficient"):
		return shape{model.Exponential, "x", []string{"-c"}, "exp(-c*x)"}, true
	case n.Class == "RooCrystalBall" && !n.has("alphaR"):
		return shape{model.CrystalBall, "x", []string{"x0", "sigmaL", "alphaL", "nL"}, ""}, true
	case n.Class == "RooLognormal" && n.flag("useStandardParametrization"):
		return shape{formula: "exp(-0.5*sq((log(x)-m0)/k))/x"}, true
	case n.Class == "RooDoubleCB" && n.has("xp"):
		return shape{model.DoubleCrystalBall, "x", append([]string{"mean+xp"}, twoTailed.arguments[1:]...), ""}, true
	case n.Class == "RooGaussModel" && n.has("basis"), n.Class == "RooJohnson" && n.number("massThreshold") > noThreshold:
		return shape{}, false
	}
	s, known = shapes[n.Class]
	return s, known
}

// muonFormula returns the expression of one of the backgrounds that Combine has for the dimuon mass, or "".
func muonFormula(n *Node) string {
	or := func(member, fallback string) string {
		if n.has(member) {
			return member
		}
		return fallback
	}
	origin := "0"
	if n.flag("offset") {
		origin = or("m", "91.2")
	}
	exponential := func(slope string) string {
		return "exp(" + slope + "*(x-LOW))*(" + slope + "==0 ? 1/(HIGH-LOW) : " + slope + "/(exp(" + slope + "*(HIGH-LOW))-1))"
	}
	power := func(p, origin string) string {
		x, low, high := "(x-"+origin+")", "(LOW-"+origin+")", "(HIGH-"+origin+")"
		return "pow(" + x + "," + p + ")*(" + p + "==-1 ? 1/log(" + high + "/" + low + ") : (" + p + "+1)/(pow(" + high + "," + p + "+1)-pow(" + low + "," + p + "+1)))"
	}
	switch n.Class {
	case "RooExpPdf":
		return "exp(a1*(x-LOW))"
	case "RooPowerLawPdf":
		return "pow(x-" + origin + ",a1)"
	case "RooSumTwoExpPdf":
		return "f*" + exponential("a1") + "+(1-f)*" + exponential("a2")
	case "RooSumTwoPowerLawPdf":
		return "f*" + power("a1", origin) + "+(1-f)*" + power("a2", "0")
	case "RooModZPdf":
		if mass, exponent := or("m", "91.2"), or("c", "2"); !n.has("bernCoef") {
			return "exp(a*x+" + or("b", "0") + "*sq(x))/(pow(sq(x)-sq(" + mass + ")," + exponent + ")+pow(" + or("w", "2.5") + "*" + mass + "," + exponent + "))"
		}
	}
	return ""
}
