package hs3

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/format/histfactory"
	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/internal/jsondoc"
	"github.com/wilks-hep/wilks/model"
)

// A code is ROOT's number for an interpolation. ROOT applies a sample's systematics of one type in order:
// an additive one adds a shift to the result so far, and a multiplicative one scales that result.
type code int

const (
	linear                code = 0 // additive
	exponential           code = 1
	parabolic             code = 2 // additive
	polynomialLinear      code = 4 // additive
	polynomialExponential code = 5
	scaledPolynomial      code = 6 // polynomialLinear as a factor
)

func (c code) isAdditive() bool { return c == linear || c == parabolic || c == polynomialLinear }

// interpolation reads a modifier's code, or else its channel's.
func interpolation(m, channel jsondoc.Value) code {
	v := m.Get("interpolation")
	if !v.Exists() {
		v = channel.Get("default_interpolation")
	}
	if v.Exists() && !v.IsNumber() {
		return namedInterpolation(v)
	}
	switch number := numberOr(v, 4); {
	case number == 3:
		return parabolic
	case number == 4 && m.Get("type").Text() == "normsys":
		return polynomialExponential
	case slices.Contains([]float64{0, 1, 2, 4, 5, 6}, number):
		return code(number)
	default:
		v.Failf("there is no interpolation code %g; ROOT's run from 0 to 6", number)
		return linear
	}
}

// namedInterpolation reads an interpolation as version 0.3 writes it: its type, and its functions inside and outside -1 to 1.
func namedInterpolation(v jsondoc.Value) code {
	inside := v.Only("type", "in", "out").Need("in").Text()
	outside := inside
	if out := v.Get("out"); out.Exists() && !out.IsNull() {
		outside = out.Text()
	}
	name := strings.Join([]string{v.Need("type").Text(), inside, outside}, " ")
	c, known := map[string]code{
		"add poly1 poly1": linear, "add poly2 poly1": parabolic, "add poly6 poly1": polynomialLinear,
		"mult exp exp": exponential, "mult poly6 exp": polynomialExponential, "mult poly6 poly1": scaledPolynomial,
	}[name]
	if !known {
		v.Failf("the interpolation %q is not supported, only those that ROOT has", name)
	}
	return c
}

// A codedRate is a normsys, and a codedShape a histosys, before the code has become the model's Interpolation.
type (
	codedRate struct {
		model.Rate
		code code
	}
	codedShape struct {
		model.Shape
		code code
	}
)

// asShapes turns the additive rates at the start of a list into shapes, which the fit handles better than
// a formula. That is exact for a sample that has no other shapes, and no negative bins.
func asShapes(yields []float64, rates []codedRate) (shapes []codedShape, rest []codedRate) {
	for len(rates) > 0 && rates[0].isAdditive() {
		r := rates[0]
		up, down := slices.Clone(yields), slices.Clone(yields)
		floats.Scale(r.Up, up)
		floats.Scale(r.Down, down)
		shapes, rates = append(shapes, codedShape{model.Shape{Parameter: r.Parameter, Up: up, Down: down}, r.code}), rates[1:]
	}
	return shapes, rates
}

func (r codedRate) isAdditive() bool { return r.code.isAdditive() }

// addRates gives a sample its rates. Those up to the last one that the model has no Rate for become one formula.
func addRates(place jsondoc.Value, s *model.Sample, rates []codedRate) {
	inFormula := 0
	for i, r := range rates {
		if r.code != exponential && r.code != polynomialExponential {
			inFormula = i + 1
		}
	}
	for _, r := range rates[inFormula:] {
		r.Up, r.Down = max(r.Up, 0), max(r.Down, 0) // ROOT takes a side below zero for zero.
		if r.code == exponential {
			r.Interpolation = model.Piecewise
		}
		s.Rates = append(s.Rates, r.Rate)
	}
	if inFormula == 0 {
		return
	}
	f := model.Formula{Name: s.Name + "_normsys", Expression: "1"}
	var variables []string
	for i, r := range rates[:inFormula] {
		variables, f.Parameters = append(variables, fmt.Sprint("x", i)), append(f.Parameters, r.Parameter)
		effect := strings.ReplaceAll(r.expression(), "T", variables[i])
		if r.isAdditive() {
			f.Expression += "+" + effect
		} else {
			f.Expression = "(" + f.Expression + ")*(" + effect + ")"
		}
	}
	f.Expression = "max(" + f.Expression + ",0)"
	if _, err := formula.Compile(f.Expression, variables); err != nil {
		place.Failf("sample %q has too many normsys for their interpolation; give them code 1 or 5", s.Name)
	}
	s.Formulas = append(s.Formulas, f)
}

// expression returns a rate's shift or factor as a formula in T. A shift is odd*T + even*g(T), where g is 1 at -1 and 1.
func (r codedRate) expression() string {
	shift := func(g string) string { return fmt.Sprintf("(%v)*T+(%v)*%s", (r.Up-r.Down)/2, (r.Up+r.Down)/2-1, g) }
	const smoothed = "(abs(T)<1 ? T*T*(1.875+T*T*(0.375*T*T-1.25)) : abs(T))"
	const epsilon = 0x1p-52 // ROOT's stand-in for a side of zero or less, whose logarithm is needed.
	up, down := max(r.Up, epsilon), max(r.Down, epsilon)
	switch r.code {
	case linear:
		return shift("abs(T)")
	case parabolic:
		return shift("(abs(T)<1 ? T*T : 2*abs(T)-1)")
	case polynomialLinear:
		return shift(smoothed)
	case scaledPolynomial:
		return "1+" + shift(smoothed)
	case exponential:
		return fmt.Sprintf("exp(T*(T>0 ? %v : %v))", math.Log(up), -math.Log(down))
	default:
		return histfactory.RateExpression(up, down)
	}
}

// withShapes returns a sample with its shapes. Where they are factors that no Morph gives, it returns one sample for each bin.
func withShapes(place jsondoc.Value, s model.Sample, shapes []codedShape) []model.Sample {
	all := func(holds func(code) bool) bool {
		return !slices.ContainsFunc(shapes, func(shape codedShape) bool { return !holds(shape.code) })
	}
	s.Morph.Clip = len(shapes) > 0
	switch {
	case all(code.isAdditive):
	case !all(func(c code) bool { return !c.isAdditive() }):
		place.Failf("sample %q mixes additive and multiplicative histosys, which is not supported; give all of them codes from 0, 2 and 4, or from 1, 5 and 6", s.Name)
	case !haveRatios(s.Yields, shapes):
		place.Failf("sample %q has a multiplicative histosys, so in each bin its contents and their variations must all be above zero, or all be zero", s.Name)
	case all(func(c code) bool { return c == exponential }):
		s.Morph.Logarithmic = true
	default:
		return splitByBin(place, s, shapes)
	}
	for _, shape := range shapes {
		shape.Interpolation = map[code]model.Interpolation{linear: model.Piecewise, exponential: model.Piecewise, parabolic: model.Parabolic}[shape.code]
		s.Shapes = append(s.Shapes, shape.Shape)
	}
	return []model.Sample{s}
}

func haveRatios(yields []float64, shapes []codedShape) bool {
	for _, shape := range shapes {
		for bin, y := range yields {
			if min(y, shape.Up[bin], shape.Down[bin]) <= 0 && (y != 0 || shape.Up[bin] != 0 || shape.Down[bin] != 0) {
				return false
			}
		}
	}
	return true
}

// splitByBin returns a sample for each bin, in which each multiplicative shape is a rate.
func splitByBin(place jsondoc.Value, whole model.Sample, shapes []codedShape) []model.Sample {
	const maxBins = 300 // Each part spans the channel, so memory grows as the square.
	if len(whole.Yields) > maxBins {
		place.Failf("a histosys of code 5 or 6 may have at most %d bins", maxBins)
		return nil
	}
	parts := make([]model.Sample, len(whole.Yields))
	for bin, y := range whole.Yields {
		s := whole
		s.Name, s.Yields, s.Morph = model.Element(whole.Name, bin), make([]float64, len(parts)), model.Morph{}
		s.Yields[bin], s.Rates, s.Formulas = y, slices.Clip(s.Rates), slices.Clip(s.Formulas)
		for _, shape := range shapes {
			if y == 0 {
				break
			}
			rate := codedRate{model.Rate{Parameter: shape.Parameter, Up: shape.Up[bin] / y, Down: shape.Down[bin] / y}, shape.code}
			if slices.ContainsFunc(s.Rates, func(r model.Rate) bool { return r.Parameter == rate.Parameter }) { // A sample holds one Rate for each.
				expression := strings.ReplaceAll(rate.expression(), "T", "x0")
				s.Formulas = append(s.Formulas, model.Formula{Name: rate.Parameter + "_shape", Expression: expression, Parameters: []string{rate.Parameter}})
			} else {
				addRates(place, &s, []codedRate{rate})
			}
		}
		parts[bin] = s
	}
	return parts
}
