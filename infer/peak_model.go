package infer

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/model"
)

// The background of a PeakModel is proportional to exp(c1 P1(u) + c2 P2(u) + ...). The P are Legendre polynomials, and u runs
// from -1 to 1 in step with x or with ln x. Its parameters are the c, but that the first is the rate of exp(-rate x) or the index of x^-index.
var legendre = [...]string{"u", "1.5*u*u-0.5", "u*(2.5*u*u-1.5)", "u*u*(4.375*u*u-3.75)+0.375"}

const (
	maxDegree   = len(legendre)
	peakChannel = "events"
)

// model returns one whose signal is flat, and must be given its shape by a hint.
func (m PeakModel) model(events *model.Events) *model.Model {
	total := math.Round(floats.Sum(events.Weights)*1e6) / 1e6 // without the rounding errors of condensed counts
	shape, coefficients := m.continuum()
	background := &model.Density{Kind: model.Expression, Arguments: []model.Formula{shape}}
	if m.Degree == 0 {
		background = nil
	}
	yield := func(name string, density *model.Density) model.Sample {
		return model.Sample{Name: name, Yields: []float64{1}, Density: density, Factors: []model.Factor{{Parameter: name}}}
	}
	return &model.Model{
		POI: "signal",
		Parameters: append([]model.Parameter{
			{Name: "signal", Init: 1, Max: math.Inf(1)}, {Name: "background", Init: max(total, 1), Max: math.Inf(1)},
		}, coefficients...),
		Channels: []model.Channel{{
			Name: peakChannel, Edges: []float64{m.Range.Low, m.Range.High}, Data: []float64{total}, Events: events,
			Samples: []model.Sample{yield("signal", nil), yield("background", background)},
		}},
	}
}

// continuum returns the background's shape, and its parameters.
func (m PeakModel) continuum() (shape model.Formula, parameters []model.Parameter) {
	const steepest = 30 // bounds each coefficient. Without a bound, a toy with an event or two has no best fit.
	low, high, variable, first := m.Range.Low, m.Range.High, "x", "rate"
	if m.Logarithmic {
		low, high, variable, first = math.Log(low), math.Log(high), "log(x)", "index"
	}
	half := (high - low) / 2
	u, exponent := fmt.Sprintf("((%s-(%v))/%v)", variable, low+half, half), "0*x"
	for k, polynomial := range legendre[:m.Degree] {
		name, factor := fmt.Sprint("c", k+1), 1.0
		if k == 0 {
			name, factor = first, -half
		}
		exponent += fmt.Sprintf("+x%d*(%v)*(%s)", k, factor, strings.ReplaceAll(polynomial, "u", u))
		bound := steepest / math.Abs(factor)
		shape.Parameters, parameters = append(shape.Parameters, name), append(parameters, model.Parameter{Name: name, Min: -bound, Max: bound})
	}
	shape.Expression = "exp(" + exponent + ")"
	return shape, parameters
}

// background returns its distribution at some of those.
func (m PeakModel) background(parameters []float64) (dist.Distribution, error) {
	shape, _ := m.continuum()
	f, err := formula.Compile(shape.Expression, []string{"x", "x0", "x1", "x2", "x3"}[:1+m.Degree])
	if err != nil {
		return nil, err
	}
	return dist.FromDensity(func(x float64) float64 { return f.Eval(append([]float64{x}, parameters...), nil) }, m.Range.Low, m.Range.High)
}
