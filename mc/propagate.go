package mc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/sample"
)

// A Function is a quantity that is computed from the inputs.
type Function struct {
	Name  string
	Value func(inputs []float64) float64
	// Gradient writes the derivatives. If it is nil they come from differences.
	Gradient func(inputs, gradient []float64)
}

// PropagateOptions adjusts a propagation of errors.
type PropagateOptions struct {
	Correlations []Correlation
	// Draws is the size of the Monte Carlo sample. Zero means 100,000.
	Draws int
	Seed  uint64
}

// A Propagation holds the uncertainties of some functions, and how they are correlated.
type Propagation struct {
	Outputs []Output `json:"outputs"`
	// Covariance and Correlation are to first order.
	Covariance  [][]float64 `json:"covariance"`
	Correlation [][]float64 `json:"correlation"`
	// DrawnCorrelation is from the draws in which every function is finite.
	DrawnCorrelation [][]float64 `json:"monte_carlo_correlation"`
	Draws            int         `json:"draws"`
	Notes            []string    `json:"notes"`
}

// An Output is one function's value at the means of the inputs, and its uncertainty.
type Output struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
	// Error is to first order.
	Error         float64        `json:"error"`
	Contributions []Contribution `json:"contributions"`
	MonteCarlo    Drawn          `json:"monte_carlo"`
}

// A Contribution is the change in a function, to first order, when one input rises by its standard deviation.
type Contribution struct {
	Name  string  `json:"name"`
	Shift float64 `json:"shift"`
}

// Drawn describes the Monte Carlo values of a function.
type Drawn struct {
	Mean      float64 `json:"mean"`
	MeanError float64 `json:"mean_error"`
	Std       float64 `json:"std"`
	Median    float64 `json:"median"`
	// Interval holds the central 68.27%.
	Interval [2]float64 `json:"interval"`
	// Undefined counts the draws that were left out, because the function was not finite.
	Undefined int            `json:"undefined"`
	Sample    *sample.Sample `json:"-"`
}

// Propagate carries the uncertainties of inputs through functions, to first order and by Monte Carlo.
func Propagate(ctx context.Context, functions []Function, inputs []Input, options PropagateOptions) (*Propagation, error) {
	p := &Propagation{Draws: cmp.Or(options.Draws, 100_000)}
	if len(functions) == 0 || len(inputs) == 0 {
		return nil, errors.New("a propagation needs a function and an input")
	}
	if p.Draws < 2 || p.Draws > MaxDraws/len(functions) {
		return nil, fmt.Errorf("the number of draws must lie from 2 to %d, not at %d", MaxDraws/len(functions), p.Draws)
	}
	joint, err := newJointInputs(inputs, options.Correlations)
	if err != nil {
		return nil, err
	}
	if err := p.linearise(functions, joint); err != nil {
		return nil, err
	}
	columns := make([][]float64, len(functions))
	r, x := Stream(cmp.Or(options.Seed, DefaultSeed)), make([]float64, len(inputs))
	if err := repeat(ctx, p.Draws, func(int) {
		joint.draw(x, r)
		for i, f := range functions {
			columns[i] = append(columns[i], f.Value(x))
		}
	}); err != nil {
		return nil, err
	}
	p.DrawnCorrelation = finiteCorrelation(columns)
	for i, column := range columns {
		if err := p.Outputs[i].summarise(column); err != nil {
			return nil, fmt.Errorf("%s: %w", p.Outputs[i].Name, err)
		}
		p.Notes = append(p.Notes, p.Outputs[i].notes(p.Draws)...)
	}
	return p, nil
}

func (p *Propagation) linearise(functions []Function, joint *jointInputs) error {
	var shifts [][]float64
	for _, f := range functions {
		out := Output{Name: f.Name, Value: f.Value(joint.centres)}
		if !finite.Is(out.Value) {
			return fmt.Errorf("%s is %g at the given values", f.Name, out.Value)
		}
		shift := f.shifts(joint.centres, joint.sigmas)
		for i, input := range joint.inputs {
			out.Contributions = append(out.Contributions, Contribution{input.Name, shift[i]})
		}
		p.Outputs, shifts = append(p.Outputs, out), append(shifts, joint.independent(shift))
	}
	for i, a := range shifts {
		row := make([]float64, len(shifts))
		for j, b := range shifts {
			row[j] = floats.Dot(a, b)
		}
		p.Covariance, p.Outputs[i].Error = append(p.Covariance, row), floats.Norm(a, 2)
	}
	p.Correlation = sample.Correlation(p.Covariance)
	return nil
}

// shifts returns each derivative times that input's standard deviation.
func (f Function) shifts(centres, sigmas []float64) []float64 {
	gradient := make([]float64, len(centres))
	if f.Gradient != nil {
		f.Gradient(centres, gradient)
	}
	for i, sigma := range sigmas {
		if f.Gradient == nil {
			x := slices.Clone(centres)
			gradient[i] = fd.Derivative(func(v float64) float64 {
				x[i] = v
				return f.Value(x)
			}, centres[i], &fd.Settings{Formula: fd.Central, Step: 1e-4*sigma + 1e-12*math.Abs(centres[i])})
		}
		if sigma == 0 || gradient[i] == 0 { // even if the other is not finite
			gradient[i], sigma = 0, 0
		}
		gradient[i] *= sigma
	}
	return gradient
}

func finiteCorrelation(columns [][]float64) [][]float64 {
	if len(columns) == 1 {
		return [][]float64{{1}}
	}
	kept := make([][]float64, len(columns))
	for row := range columns[0] {
		if !slices.ContainsFunc(columns, func(c []float64) bool { return !finite.Is(c[row]) }) {
			for i, c := range columns {
				kept[i] = append(kept[i], c[row])
			}
		}
	}
	joint, err := sample.NewJoint(kept, sample.Weights{})
	if err != nil {
		return nil
	}
	return joint.Correlation
}

func (o *Output) summarise(values []float64) error {
	s, err := sample.New(slices.DeleteFunc(values, func(x float64) bool { return !finite.Is(x) }), sample.Weights{})
	if err != nil {
		return fmt.Errorf("among the Monte Carlo draws: %w", err)
	}
	tail := 100 * dist.Survival(dist.Normal{Sigma: 1}, 1)
	d, err := s.Describe(sample.DescribeOptions{Percentiles: []float64{tail, 100 - tail}})
	if err != nil {
		return err
	}
	o.MonteCarlo = Drawn{d.Mean, d.MeanError, d.Std, d.Median, [2]float64{d.Percentiles[0].Value, d.Percentiles[1].Value}, len(values) - d.N, s}
	return nil
}

func (o *Output) notes(draws int) (notes []string) {
	m := o.MonteCarlo
	if m.Undefined > 0 {
		notes = append(notes, fmt.Sprintf("%s is not finite in %d of %d draws, which are left out", o.Name, m.Undefined, draws))
	}
	noise := 5 / math.Sqrt(float64(draws))
	miss := max(math.Abs(o.Value-o.Error-m.Interval[0]), math.Abs(o.Value+o.Error-m.Interval[1]))
	rounding := 1e-14 * math.Abs(o.Value)
	for _, c := range o.Contributions {
		rounding += 1e-10 * math.Abs(c.Shift) // they may cancel
	}
	if !(miss <= (0.1+noise)*o.Error+rounding) || !finite.Is(o.Error) {
		notes = append(notes, o.Name+" is far from normal, so a linear error does not describe it; use the Monte Carlo interval")
	}
	return notes
}
