package infer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/compiled"
	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// A Compiled model is ready to be evaluated and questioned. It is immutable and safe to share between goroutines.
// It keeps the fits that its questions have in common, and gives the same results in whatever order they are asked.
//
// A vector x holds a value for each of its Parameters, in order.
type Compiled compiled.Model

// Compile checks a model and lays it out for evaluation.
func Compile(m *model.Model) (*Compiled, error) { return new(Compiler).Compile(m) }

// A Compiler compiles many models, and compiles a background that they share only once. The zero value is ready, and safe to share.
type Compiler struct {
	backgrounds likelihood.Compiler
}

// Compile is the function of that name.
func (c *Compiler) Compile(m *model.Model) (*Compiled, error) {
	return public(compiled.New(&c.backgrounds, m))
}

func public(m *compiled.Model, err error) (*Compiled, error) {
	if err != nil {
		return nil, err
	}
	return (*Compiled)(m), nil
}

func (c *Compiled) inner() *compiled.Model { return (*compiled.Model)(c) }

// ask compiles a model for one question.
func ask[O, R any](ctx context.Context, m *model.Model, options O, question func(*Compiled, context.Context, O) (*R, error)) (*R, error) {
	c, err := public(compiled.For(ctx, m))
	if err != nil {
		return nil, err
	}
	return question(c, ctx, options)
}

// Model returns the model as it was checked, without any validation regions. It must not be changed.
func (c *Compiled) Model() *model.Model { return c.inner().Source() }

// Parameters lists the parameters, with the bounds that fits keep.
func (c *Compiled) Parameters() []model.Parameter {
	return slices.Clone(c.inner().Likelihood().Parameters)
}

// A Hypothesis gives values to some parameters, by name.
type Hypothesis map[string]float64

// String lists the values, as in "a = 1, b = 0".
func (h Hypothesis) String() string {
	var settings []string
	for _, name := range slices.Sorted(maps.Keys(h)) {
		settings = append(settings, fmt.Sprintf("%s = %g", name, h[name]))
	}
	return strings.Join(settings, ", ")
}

// Values returns the x that has a hypothesis's values, and the nominal ones for all other parameters.
func (c *Compiled) Values(h Hypothesis) ([]float64, error) {
	x := c.inner().Likelihood().Nominal()
	return x, c.visit(h, func(i int, value float64) { x[i] = value })
}

// visit calls set for each value of a hypothesis, if that lies within its parameter's range.
func (c *Compiled) visit(h Hypothesis, set func(parameter int, value float64)) error {
	l := c.inner().Likelihood()
	names := namesOf(l.Parameters)
	for _, name := range slices.Sorted(maps.Keys(h)) {
		i, value := slices.Index(names, name), h[name]
		if i < 0 {
			return fmt.Errorf("the model has no parameter %q; %s", name, suggest.Phrase(name, names))
		}
		p := l.Parameters[i]
		if l.IsStrength(i) {
			p.Min = min(p.Min, 0) // there is always a hypothesis of no signal
		}
		if !(value >= p.Min && value <= p.Max) || math.IsInf(value, 0) {
			return fmt.Errorf("%q is given the value %v; give a finite one from %v to %v", name, value, p.Min, p.Max)
		}
		if p.Choices != nil && value != math.Floor(value) {
			return fmt.Errorf("%q is discrete, and is given the value %v; give a whole number", name, value)
		}
		set(i, value)
	}
	return nil
}

func namesOf(parameters []model.Parameter) (names []string) {
	for _, p := range parameters {
		names = append(names, p.Name)
	}
	return names
}

// BestFit returns the x that fits the data best, given a hypothesis. That may be nil.
// With no signal, it leaves out the bins that only a signal can fill.
func (c *Compiled) BestFit(ctx context.Context, h Hypothesis) ([]float64, error) {
	l := c.inner().Likelihood()
	switch {
	case l.Observed == nil:
		return nil, errors.New("the model has no data to fit its parameters to; use their nominal values")
	case !c.Model().HasOpenData():
		return nil, compiled.ErrAllBlinded
	}
	fit := profile.NewFitter(ctx, l).NewFit(l.Observed)
	err := c.visit(h, fit.Hold)
	if !slices.ContainsFunc(l.POIs, func(poi likelihood.Interest) bool {
		return !fit.Holds(poi.Parameter) || fit.Lower[poi.Parameter] != poi.Null
	}) {
		fit.Data, _ = l.Background(fit.Data)
	}
	if err == nil && len(l.Parameters) > 0 {
		if err = fit.Search(nil); err != nil {
			if start := c.startFromFreeFit(fit, h); start != nil {
				err = fit.Search(start)
			}
		}
	}
	return fit.Best.X, err
}

// startFromFreeFit finds a start for a hypothesis that the nominal parameters rule out, as they do a signal far below zero, or returns nil.
func (c *Compiled) startFromFreeFit(fit *profile.Fit, h Hypothesis) []float64 {
	var held []int
	x := fit.Objective.Nominal()
	_ = c.visit(h, func(i int, value float64) { held, x[i] = append(held, i), value }) // BestFit has checked it
	free := fit.NewFit(fit.Data)
	if held == nil || free.Search(nil) != nil {
		return nil
	}
	return walkTo(free, x, held)
}

// evaluate lends an Objective for a calculation at x.
func (c *Compiled) evaluate(x []float64, use func(*likelihood.Objective)) error {
	parameters := c.inner().Likelihood().Parameters
	if len(x) != len(parameters) {
		return fmt.Errorf("there are %d values for %d parameters; give one for each", len(x), len(parameters))
	}
	for i, value := range x {
		if math.IsNaN(value) || math.IsInf(value, 0) {
			return fmt.Errorf("the value of %q is %v; give a finite one", parameters[i].Name, value)
		}
	}
	c.inner().Evaluate(use)
	return nil
}

// NLL returns the negative log-likelihood of the data at x, with every constant, and its gradient.
// It is +Inf, with a gradient of NaNs, where the model cannot produce the data. No density is differentiated by a fixed parameter.
func (c *Compiled) NLL(x []float64) (value float64, gradient []float64, err error) {
	if !c.Model().HasData() {
		return missing, nil, errors.New("the model has no data, and so no likelihood; give it some with WithData")
	}
	value, gradient = c.constant(), make([]float64, len(x))
	err = c.evaluate(x, func(o *likelihood.Objective) {
		o.SetData(o.Observed)
		value += o.Evaluate(x, gradient)
	})
	if math.IsInf(value, 1) {
		gradient = slices.Repeat([]float64{missing}, len(x))
	}
	return value, gradient, err
}

// Hessian returns the second derivatives of NLL at x, from differences of its gradient. Those by a fixed or a discrete parameter are 0.
func (c *Compiled) Hessian(x []float64) (hessian [][]float64, err error) {
	const step = 1e-6 // of a value, or of 1
	if _, _, err := c.NLL(x); err != nil {
		return nil, err
	}
	steps := make([]float64, len(x))
	for i, p := range c.inner().Likelihood().Parameters {
		if !p.Fixed && p.Choices == nil {
			steps[i] = step * max(math.Abs(x[i]), 1)
		}
	}
	c.inner().Evaluate(func(o *likelihood.Objective) {
		o.SetData(o.Observed)
		hessian = minimize.Hessian(o.Evaluate, x, steps)
	})
	return hessian, nil
}

// Expected returns the expected count of each bin at x, channel after channel.
func (c *Compiled) Expected(x []float64) (counts []float64, err error) {
	if err := c.evaluate(x, func(o *likelihood.Objective) { counts = o.Means(nil, x) }); err != nil {
		return nil, err
	}
	bins := 0
	for _, channel := range c.Model().Channels {
		bins += channel.Bins()
	}
	for i, mean := range counts[:bins] {
		counts[i] = max(mean, 0)
	}
	return counts[:bins], nil
}

// Yields returns the expected counts at x, by channel, sample and bin.
func (c *Compiled) Yields(x []float64) (yields [][][]float64, err error) {
	err = c.evaluate(x, func(o *likelihood.Objective) { yields = split(c.Model(), o.Yields(nil, x)) })
	return yields, err
}

// split groups numbers that are listed by channel, sample and bin.
func split(m *model.Model, cells []float64) (channels [][][]float64) {
	for _, channel := range m.Channels {
		size := len(channel.Samples) * channel.Bins()
		channels = append(channels, slices.Collect(slices.Chunk(cells[:size], channel.Bins())))
		cells = cells[size:]
	}
	return channels
}

// WithSignal adds a signal to a background-only model, as model.Model.WithSignal does. Only the signal is compiled.
func (c *Compiled) WithSignal(signal model.Signal) (*Compiled, error) {
	m, err := c.inner().Whole().WithSignal(signal)
	if err != nil {
		return nil, err
	}
	return public(c.inner().Compile(m))
}
