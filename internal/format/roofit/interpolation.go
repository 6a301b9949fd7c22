package roofit

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/format/histfactory"
	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/model"
)

// A Code is ROOT's number for an interpolation. ROOT applies a sample's systematics of one type in order:
// an additive one adds a shift to the result so far, and a multiplicative one scales that result.
type Code int

// The codes that ROOT has.
const (
	Linear                Code = 0 // additive
	Exponential           Code = 1
	Parabolic             Code = 2 // additive
	PolynomialLinear      Code = 4 // additive
	PolynomialExponential Code = 5
	ScaledPolynomial      Code = 6 // PolynomialLinear as a factor
)

// CodeOf returns the code that a number means on a rate, or else on a shape.
func CodeOf(number float64, isRate bool) (Code, error) {
	switch {
	case number == 3:
		return Parabolic, nil
	case number == 4 && isRate:
		return PolynomialExponential, nil
	case slices.Contains([]float64{0, 1, 2, 4, 5, 6}, number):
		return Code(number), nil
	}
	return Linear, fmt.Errorf("there is no interpolation code %g; ROOT's run from 0 to 6", number)
}

// IsAdditive reports whether a systematic adds a shift.
func (c Code) IsAdditive() bool { return c == Linear || c == Parabolic || c == PolynomialLinear }

// A CodedRate is a normsys, before its code has become the model's Interpolation.
type CodedRate struct {
	model.Rate
	Code Code
}

// A CodedShape is a histosys likewise.
type CodedShape struct {
	model.Shape
	Code Code
}

// AddRates gives a sample its rates. Those up to the last one that the model has no Rate for become one formula.
func AddRates(s *model.Sample, rates []CodedRate) error {
	inFormula := 0
	for i, r := range rates {
		if r.Code != Exponential && r.Code != PolynomialExponential {
			inFormula = i + 1
		}
	}
	for _, r := range rates[inFormula:] {
		r.Up, r.Down = max(r.Up, 0), max(r.Down, 0) // ROOT takes a side below zero for zero.
		if r.Code == Exponential {
			r.Interpolation = model.Piecewise
		}
		s.Rates = append(s.Rates, r.Rate)
	}
	if inFormula == 0 {
		return nil
	}
	f := model.Formula{Name: s.Name + "_normsys"}
	var variables []string
	for i, r := range rates[:inFormula] {
		variables, f.Parameters = append(variables, fmt.Sprint("x", i)), append(f.Parameters, r.Parameter)
	}
	f.Expression = inOrder(rates[:inFormula], variables)
	if _, err := formula.Compile(f.Expression, variables); err != nil {
		return fmt.Errorf("sample %q has too many normsys for their interpolation; give them code 1 or 5", s.Name)
	}
	s.Formulas = append(s.Formulas, f)
	return nil
}

// inOrder returns the factor of some rates, each of which is at the position that an expression gives.
func inOrder(rates []CodedRate, positions []string) string {
	expression := "1"
	for i := 0; i < len(rates) && len(expression) <= formula.MaxLength; i++ {
		effect := strings.ReplaceAll(rates[i].expression(), "T", positions[i])
		if rates[i].Code.IsAdditive() {
			expression += "+" + effect
		} else {
			expression = "(" + expression + ")*(" + effect + ")"
		}
	}
	return "max(" + expression + ",0)"
}

// expression returns a rate's shift or factor as a formula in T. A shift is odd*T + even*g(T), where g is 1 at -1 and 1.
func (r CodedRate) expression() string {
	shift := func(g string) string { return fmt.Sprintf("(%v)*T+(%v)*%s", (r.Up-r.Down)/2, (r.Up+r.Down)/2-1, g) }
	const smoothed = "(abs(T)<1 ? T*T*(1.875+T*T*(0.375*T*T-1.25)) : abs(T))"
	const epsilon = 0x1p-52 // ROOT's stand-in for a side of zero or less, whose logarithm is needed.
	up, down := max(r.Up, epsilon), max(r.Down, epsilon)
	switch r.Code {
	case Linear:
		return shift("abs(T)")
	case Parabolic:
		return shift("(abs(T)<1 ? T*T : 2*abs(T)-1)")
	case PolynomialLinear:
		return shift(smoothed)
	case ScaledPolynomial:
		return "1+" + shift(smoothed)
	case Exponential:
		return fmt.Sprintf("exp(T*(T>0 ? %v : %v))", math.Log(up), -math.Log(down))
	default:
		return histfactory.RateExpression(up, down)
	}
}

// RateFormula returns a Rate's factor.
func RateFormula(r model.Rate) model.Formula {
	f := model.Formula{Name: r.Parameter + "_kappa", Parameters: []string{r.Parameter}}
	switch r.Interpolation {
	case model.LogPolynomial:
		f.Expression = kappaExpression("x0", string(number(r.Down)), string(number(r.Up)))
	case model.Piecewise:
		f.Expression = strings.ReplaceAll(CodedRate{r, Exponential}.expression(), "T", "x0")
	default:
		f.Expression = strings.ReplaceAll(CodedRate{r, PolynomialExponential}.expression(), "T", "x0")
	}
	return f
}

// ShiftExpression writes the smooth shift of a histogram's bin, which is down at -1 and up at 1, as a formula in t.
func ShiftExpression(t string, down, up float64) string {
	return "(" + strings.ReplaceAll(CodedRate{model.Rate{Down: 1 + down, Up: 1 + up}, PolynomialLinear}.expression(), "T", t) + ")"
}

// WithShapes returns a sample with its shapes. Where they are factors that no Morph gives, it returns one sample for each bin.
func WithShapes(s model.Sample, shapes []CodedShape) ([]model.Sample, error) {
	all := func(holds func(Code) bool) bool {
		return !slices.ContainsFunc(shapes, func(shape CodedShape) bool { return !holds(shape.Code) })
	}
	s.Morph.Clip = len(shapes) > 0
	switch {
	case all(Code.IsAdditive):
	case !all(func(c Code) bool { return !c.IsAdditive() }):
		return nil, fmt.Errorf("sample %q mixes additive and multiplicative histosys, which is not supported; give all of them codes from 0, 2 and 4, or from 1, 5 and 6", s.Name)
	case !haveRatios(s.Yields, shapes):
		return nil, fmt.Errorf("sample %q has a multiplicative histosys, so in each bin its contents and their variations must all be above zero, or all be zero", s.Name)
	case all(func(c Code) bool { return c == Exponential }):
		s.Morph.Logarithmic = true
	default:
		return splitByBin(s, shapes)
	}
	for _, shape := range shapes {
		shape.Interpolation = map[Code]model.Interpolation{Linear: model.Piecewise, Exponential: model.Piecewise, Parabolic: model.Parabolic}[shape.Code]
		s.Shapes = append(s.Shapes, shape.Shape)
	}
	return []model.Sample{s}, nil
}

func haveRatios(yields []float64, shapes []CodedShape) bool {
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
func splitByBin(whole model.Sample, shapes []CodedShape) ([]model.Sample, error) {
	const maxBins = 300 // Each part spans the channel, so memory grows as the square.
	if len(whole.Yields) > maxBins {
		return nil, fmt.Errorf("a histosys of code 5 or 6 may have at most %d bins", maxBins)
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
			rate := CodedRate{model.Rate{Parameter: shape.Parameter, Up: shape.Up[bin] / y, Down: shape.Down[bin] / y}, shape.Code}
			if hasRate(&s, rate.Parameter) { // A sample holds one Rate for each.
				expression := strings.ReplaceAll(rate.expression(), "T", "x0")
				s.Formulas = append(s.Formulas, model.Formula{Name: rate.Parameter + "_shape", Expression: expression, Parameters: []string{rate.Parameter}})
			} else if err := AddRates(&s, []CodedRate{rate}); err != nil {
				return nil, err
			}
		}
		parts[bin] = s
	}
	return parts, nil
}
