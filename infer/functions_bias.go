package infer

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/model"
)

// A FunctionBias says what a fit with one function finds where the truth is another, as fitted to the data without a signal.
type FunctionBias struct {
	True string `json:"true"`
	// Fitted is empty for the envelope of all.
	Fitted string `json:"fitted"`
	// Spurious is the best fit to the Asimov data, less the injected value. Events is the signal that this stands for.
	Spurious float64 `json:"spurious"`
	Events   float64 `json:"spurious_events"`
	// Error is half the 68% profile interval of that fit, which holds all constrained parameters. Share is Spurious over it.
	Error float64 `json:"statistical_error"`
	Share float64 `json:"share_of_error"`
	// FromToys is nil unless the option Bias is set.
	FromToys *ToyBias `json:"from_toys,omitempty"`
}

// A ToyBias has the figures of a Recovery that tell of a wrong function.
type ToyBias struct {
	Bias      Measured   `json:"bias"`
	PullMean  Measured   `json:"pull_mean"`
	PullWidth Measured   `json:"pull_width"`
	Coverage  []Coverage `json:"coverage"`
	Toys      int        `json:"toys"`
}

// measureBiases lets a signal strength go below zero, unless its range is stated: a floor would hide a bias downwards.
func (s *functionStudy) measureBiases() error {
	open := withParameters(s.model, func(_ int, p *model.Parameter) {
		if p.Name == s.model.POI && !p.Strict && s.model.IsStrength(p.Name) {
			p.Min, p.Max, p.Customary, p.Strict = math.Inf(-1), math.Inf(1), [2]float64{}, true
		}
	})
	for truth := range s.Functions {
		c, err := Compile(startingAt(open, s.point(truth)))
		if err != nil {
			return err
		}
		for fitted := range len(s.Functions) + 1 {
			b := FunctionBias{True: s.Functions[truth].Name}
			if fitted < len(s.Functions) {
				b.Fitted = s.Functions[fitted].Name
			}
			err := s.findSpurious(&b, c, fitted)
			if err == nil && s.options.Bias {
				b.FromToys, err = s.biasByToys(c.Model(), truth, fitted)
			}
			if err != nil {
				return fmt.Errorf("with %s as the truth, %w", b.True, err)
			}
			s.Biases = append(s.Biases, b)
		}
	}
	return nil
}

func (s *functionStudy) injected() Hypothesis {
	return Hypothesis{s.model.POI: s.model.Null()[s.model.POI] + s.options.Injected}
}

// findSpurious fits a function to the Asimov data of a model's nominal parameters. One past the last stands for the envelope.
func (s *functionStudy) findSpurious(b *FunctionBias, c *Compiled, fitted int) error {
	x, err := c.Values(s.injected())
	if err != nil {
		return err
	}
	fitter := profile.NewFitter(s.ctx, c.inner().Likelihood())
	fit, poi := fitter.NewFit(fitter.Objective.Asimov(x)), fitter.Objective.POI
	for i, p := range fit.Parameters {
		if p.Constraint.Shape != model.Unconstrained && i != poi && !fit.Objective.Unchosen(i, x) {
			fit.Hold(i, x[i])
		}
	}
	start := slices.Clone(x)
	if fitted < len(s.Functions) {
		fit.Hold(s.index, float64(fitted))
		for _, i := range s.ownParameters(fit.Objective.Likelihood, fitted) {
			start[i] = s.fits[fitted].Best.X[i]
		}
	}
	if err := fit.Search(start); err != nil {
		return err
	}
	ends, err := fit.Interval(1)
	b.Spurious, b.Error, b.Events = fit.Best.At-x[poi], (ends[1]-ends[0])/2, missing
	b.Share = b.Spurious / b.Error
	if fit.Objective.IsStrength(poi) && !fit.Objective.Nonlinear {
		before := floats.Sum(fit.Objective.Yields(nil, x))
		x[poi]++
		b.Events = b.Spurious * (floats.Sum(fit.Objective.Yields(nil, x)) - before)
	}
	return err
}

func (s *functionStudy) biasByToys(source *model.Model, truth, fitted int) (*ToyBias, error) {
	m := source
	if fitted < len(s.Functions) {
		m = startingAt(m, s.point(fitted))
		m.Parameters[s.index].Fixed = true
	}
	const usual = 500
	o := s.options
	if o.Toys == 0 {
		o.Toys = min(toysFor(s.fits[truth].Objective.Cost()), usual)
	}
	r, err := Validate(s.ctx, m, ValidateOptions{
		Truth: Truth{Values: s.injected()}, Model: source, Toys: o.Toys, Seed: o.Seed, Threads: o.Threads, Progress: o.Progress,
	})
	if err != nil {
		return nil, err
	}
	return &ToyBias{r.Bias, r.PullMean, r.PullWidth, r.Coverage, r.Toys}, nil
}
