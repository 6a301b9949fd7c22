package density

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/model"
)

// A family is a shape that is a formula in x and its arguments.
type family struct {
	definition
	density  *formula.Curve
	features []formula.Feature
	// primitive is nil if there is no closed form.
	primitive *formula.Curve
}

// A definition gives a named family by formulas in x, its arguments, and the ends of the range, low and high.
type definition struct {
	names []string
	// integral is an antiderivative of the shape on each side of the centre, where left is 1 and 0.
	// Where it can, it vanishes far out on both sides, and so keeps the digits of the tails.
	shape, integral string
	// peak, unless it is nil, returns the centre and the width.
	peak func(arguments []float64) (centre, width float64)
	// positive lists the arguments that must be above zero, and nonZero those that may also be below it.
	positive, nonZero []int
}

// Formulas that several families share. V is the distance from the mean in units of sigma. Capitals are to be substituted.
const (
	side         = "(left ? 1 : -1)"
	distance     = "((mean - x) * " + side + ")"
	twoSigmas    = "(left ? sigma_left : sigma_right)"
	gaussianTail = "(sqrt(pi/2) * erfc(V/sqrt(2)))"
	// ballSide is the logarithm of one side of a Crystal Ball, and ballTail its integral from V to infinity.
	ballCore = "-sq(V)/2"
	ballLog  = "log(1 + abs(A)/N * (V - abs(A)))"
	ballSide = "(V > abs(A) ? -sq(A)/2 - N*" + ballLog + " : " + ballCore + ")"
	ballArea = "(exp(-sq(A)/2) * N/abs(A)/(N - 1))"
	ballTail = "(V > abs(A) ? " + ballArea + " * exp((1 - N)*" + ballLog + ") : " + gaussianTail + " + (" + ballArea + " - sqrt(pi/2) * erfc(abs(A)/sqrt(2))))"
	// These are 1 at the end of the range at which their integrals are largest.
	exponential = "exp(slope * (x - (slope > 0 ? high : low)))"
	powerLaw    = "exp(power * (log(x) - log(power > -1 ? high : low)))"
)

func with(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

func firstTwo(a []float64) (centre, width float64) { return a[0], a[1] }

func narrower(a []float64) (centre, width float64) { return a[0], min(a[1], a[2]) }

func gaussian(mean, sigma string) definition {
	return definition{
		shape:    with("exp(-sq((x - M)/S)/2)", "M", mean, "S", sigma),
		integral: with(side+" * S * "+with(gaussianTail, "V", "((M - x) * "+side+" / S)"), "M", mean, "S", sigma),
	}
}

// The closed forms of convolutions with a Gaussian. They take the arguments of both parts, with the Gaussian's last.
const (
	smearedGaussian    model.DensityKind = "smeared gaussian"
	smearedBreitWigner model.DensityKind = "smeared breit_wigner"
	smearedExponential model.DensityKind = "smeared exponential"
)

// rootArgus is the usual ARGUS shape, whose power is the number 1/2. It has an antiderivative.
const rootArgus model.DensityKind = "argus with a square root"

var smeared = map[model.DensityKind]model.DensityKind{
	model.Normal: smearedGaussian, model.BreitWigner: smearedBreitWigner, model.Exponential: smearedExponential,
}

// define follows RooFit's classes, as of ROOT 6.40.
func define(kind model.DensityKind) (d definition) {
	switch kind {
	case model.Normal:
		d = gaussian("mean", "sigma")
		d.peak, d.positive = firstTwo, []int{1}
	case model.BifurcatedGaussian:
		d = gaussian("mean", twoSigmas)
		d.shape, d.peak, d.positive = with(d.shape, "(left ?", "(x < mean ?"), narrower, []int{1, 2}
	case model.CrystalBall:
		v := "(" + distance + " / sigma)"
		d.shape = with("exp("+ballSide+")", "V", "((x - mean)/(alpha < 0 ? sigma : -sigma))", "A", "alpha", "N", "n")
		d.integral = with(side+" * sigma * (left == (alpha > 0) ? "+ballTail+" : "+gaussianTail+")", "V", v, "A", "alpha", "N", "n")
		d.peak, d.positive, d.nonZero = firstTwo, []int{1, 3}, []int{2}
	case model.DoubleCrystalBall:
		v := "(" + distance + " / " + twoSigmas + ")"
		right := with(ballSide, "V", "((x - mean)/sigma_right)", "A", "alpha_right", "N", "n_right", ballCore, "-sq((x - mean)/(x < mean ? sigma_left : sigma_right))/2")
		d.shape = with("exp("+ballSide+")", "V", "((x - mean)/-sigma_left)", "A", "alpha_left", "N", "n_left", ballCore, right)
		d.integral = with(side+" * "+twoSigmas+" * (left ? "+with(ballTail, "A", "alpha_left", "N", "n_left")+" : "+
			with(ballTail, "A", "alpha_right", "N", "n_right")+")", "V", v)
		d.peak, d.positive, d.nonZero = narrower, []int{1, 2, 4, 6}, []int{3, 5}
	case model.BreitWigner:
		d.shape, d.integral = "1 / (sq(x - mean) + sq(width)/4)", side+" * 2/width * atan2(width/2, "+distance+")"
		d.peak, d.positive = firstTwo, []int{1}
	case model.Voigt:
		d.shape = "width >= 0 && sigma >= 0 ? voigt(x - mean, sigma, width) : log(-1)"
		d.peak = func(a []float64) (_, _ float64) { return a[0], max(a[1], a[2]) }
	case model.Landau:
		d.shape, d.integral = "landau_pdf((x - mean)/sigma)", "sigma * landaui((x - mean)/sigma)"
		d.peak, d.positive = firstTwo, []int{1}
	case model.Exponential:
		d.shape, d.integral = exponential, exponential+" / slope"
	case model.PowerLaw:
		d.shape, d.integral = powerLaw, "x * "+powerLaw+" / (power + 1)"
	case model.Argus:
		d.shape = "x < end ? x * exp(power * (log((end - x)/end) + log((end + x)/end)) + curvature * (1 - sq(x/end))) : 0"
		d.positive = []int{0}
	case rootArgus:
		// With t = 1 - (x/end)^2 this is an integral of sqrt(t) exp(curvature t). It would lose its digits for a curvature near zero, and has no value there.
		d = define(model.Argus)
		d.integral = with("curvature * (1 - sq(low/end)) > -0.01 || low < 0 ? log(-1) : x >= end ? 0 : "+
			"sq(end)/2/curvature * (sqrt(-pi/4/curvature) * erf(sqrt(-curvature*T)) - sqrt(T) * exp(curvature*T))", "T", "((end - x)*(end + x)/sq(end))")
	case smearedGaussian:
		d = gaussian("(mean + shift)", "hypot(sigma, resolution)")
		d.names, d.positive = []string{"mean", "sigma", "shift", "resolution"}, []int{1, 3}
		d.peak = func(a []float64) (_, _ float64) { return a[0] + a[2], math.Hypot(a[1], a[3]) }
	case smearedBreitWigner:
		d.shape = "voigt(x - (mean + shift), resolution, width)"
		d.names, d.positive = []string{"mean", "width", "shift", "resolution"}, []int{1, 3}
		d.peak = func(a []float64) (_, _ float64) { return a[0] + a[2], max(a[1], a[3]) }
	case smearedExponential: // which is only multiplied by a constant
		d = define(model.Exponential)
		d.names, d.positive = []string{"slope", "shift", "resolution"}, []int{2}
	}
	if d.names == nil {
		d.names = model.ArgumentNames[kind]
	}
	return d
}

// named holds the families that have been compiled, by their kind.
var named sync.Map

// findFamily sets the part's family, if it has one, and returns the formulas of its arguments.
func (p *part) findFamily() (arguments []model.Formula, err error) {
	kind := p.Kind
	arguments = p.Arguments
	switch kind {
	case model.Expression:
		return p.compileExpression(arguments[0])
	case model.Argus:
		if power, _ := strconv.ParseFloat(arguments[2].Expression, 64); power == 0.5 {
			kind = rootArgus
		}
	case model.Convolution:
		shape, resolution := p.Parts[0], p.Parts[1]
		if resolution.Kind != model.Normal {
			shape, resolution = resolution, shape
		}
		if resolution.Kind == model.Normal && smeared[shape.Kind] != "" {
			kind, arguments = smeared[shape.Kind], slices.Concat(shape.Arguments, resolution.Arguments)
		}
	}
	if known, found := named.Load(kind); found {
		p.family = known.(*family)
		return arguments, nil
	}
	if d := define(kind); d.shape != "" {
		if p.family, err = d.compile(); err != nil {
			return nil, err
		}
		named.Store(kind, p.family)
	}
	return arguments, nil
}

func (d definition) compile() (*family, error) {
	names := append(append([]string{"x"}, d.names...), "low", "high")
	f, err := newFamily(d.shape, names, math.Inf(-1), math.Inf(1))
	if err != nil {
		return nil, err
	}
	f.definition = d
	if d.integral != "" {
		integral, err := formula.Compile(d.integral, append([]string{"x", "left"}, names[1:]...))
		if err != nil {
			return nil, err
		}
		f.primitive = integral.Curve(2, len(names)-1)
	}
	return f, nil
}

func newFamily(shape string, names []string, low, high float64) (*family, error) {
	compiled, err := formula.Compile(shape, names)
	if err != nil {
		return nil, err
	}
	features, err := compiled.Features()
	return &family{density: compiled.SplitCurve(low, high, len(names)-1), features: features}, err
}

// compileExpression makes a family of a formula, whose arguments are its parameters.
func (p *part) compileExpression(f model.Formula) (arguments []model.Formula, err error) {
	names, place := []string{"x"}, map[string]string{}
	for _, parameter := range f.Parameters {
		if place[parameter] == "" {
			place[parameter] = "x" + strconv.Itoa(len(arguments))
			names, arguments = append(names, place[parameter]), append(arguments, model.ValueOf(parameter))
		}
	}
	if len(arguments) < len(f.Parameters) || strings.Contains(f.Expression, "@") { // to Compile, @0 would be x
		f.Expression = f.Text(func(parameter string) string { return place[parameter] })
	}
	low, high := p.low, p.high
	if p.uncut {
		low, high = math.Inf(-1), math.Inf(1)
	}
	p.family, err = newFamily(f.Expression, names, low, high)
	return arguments, err
}
