package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/model"
)

// FunctionsOptions adjusts Functions.
type FunctionsOptions struct {
	// Parameters holds patterns for the discrete parameters to study. None means all.
	Parameters []string
	// Bias also throws toys from each function, and fits them with each.
	Bias bool
	// Injected is the signal in those and in the Asimov data, as the distance of the first parameter of interest from its null value.
	Injected float64
	// Method says how the p-values are found. It cannot be Exact.
	Method Method
	// Toys is the number for each p-value that takes toys, and for each pair of functions. Zero means a budget set by the model's size.
	Toys int
	// Seed chooses them. Zero means 1.
	Seed uint64
	// Threads and Progress are as in Options.
	Threads  int
	Progress func(done, total int)
}

func (o FunctionsOptions) forFit() FitOptions {
	return FitOptions{Method: o.Method, Toys: o.Toys, Seed: o.Seed, Threads: o.Threads, Progress: o.Progress}
}

// Check reports an option that is out of range.
func (o FunctionsOptions) Check() error {
	if !finite.Is(o.Injected) {
		return fmt.Errorf("the injected signal is %v; give a finite number", o.Injected)
	}
	return cmp.Or(o.forFit().Check(), ValidateOptions{Toys: o.Toys}.Check())
}

// A FunctionsResult compares the functions among which discrete parameters choose.
type FunctionsResult struct {
	Indices  []FunctionSet `json:"indices"`
	POI      string        `json:"poi"`
	Injected float64       `json:"injected"`
	Seed     uint64        `json:"seed"`
	Notes    []string      `json:"notes"`
}

// A FunctionSet compares those of one discrete parameter, in the Channels that it acts on.
type FunctionSet struct {
	Index     string        `json:"index"`
	Channels  []string      `json:"channels"`
	Functions []FunctionFit `json:"functions"`
	Tests     []OrderTest   `json:"f_tests"`
	// Biases has each true function in turn, fitted with each and then with the envelope. It is empty if the channels have no signal.
	Biases []FunctionBias `json:"biases"`
}

// A FunctionFit is the fit of one function to the data, without a signal.
type FunctionFit struct {
	Name   string `json:"name"`
	Family string `json:"family"`
	// Parameters are the function's own, and Free counts those that only the data determine.
	Parameters []FittedParameter `json:"parameters"`
	Free       int               `json:"free_parameters"`
	// TwiceNLL leaves out the Penalty, which is in the same units. TwiceDeltaNLL is their sum, less the lowest.
	TwiceNLL      float64  `json:"twice_nll"`
	Penalty       float64  `json:"penalty"`
	TwiceDeltaNLL float64  `json:"twice_delta_nll"`
	Goodness      Goodness `json:"goodness_of_fit"`
	// InEnvelope says that it is the lowest without a signal, or for some signal that the data allow at three sigma.
	InEnvelope bool `json:"in_envelope"`
	// Recommended marks the first of a family on which the next does not improve. A function without kin has no test, and is not marked.
	Recommended bool `json:"recommended"`
}

// Functions compiles a model for Compiled.Functions.
func Functions(ctx context.Context, m *model.Model, options FunctionsOptions) (*FunctionsResult, error) {
	return ask(ctx, m.WithoutIdlePOI(), options, (*Compiled).Functions)
}

// Functions compares the choices of each discrete parameter: how well each fits the data without a signal, which order of a
// family the data call for, and what signal each finds where another is the truth.
func (c *Compiled) Functions(ctx context.Context, options FunctionsOptions) (*FunctionsResult, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	m := c.Model()
	asked, err := m.MatchParameters(options.Parameters...)
	if err != nil {
		return nil, err
	}
	options.Seed = cmp.Or(options.Seed, mc.DefaultSeed)
	r := &FunctionsResult{POI: m.POI, Injected: m.Null()[m.POI] + options.Injected, Seed: options.Seed, Notes: slices.Clone(m.Notes)}
	for _, e := range c.inner().Likelihood().Envelopes {
		if len(e.Parts) == 0 || asked != nil && !slices.Contains(asked, e.Index) {
			continue
		}
		s := &functionStudy{ctx: ctx, options: options, notes: (*notes)(&r.Notes), FunctionSet: FunctionSet{Index: m.Parameters[e.Index].Name}}
		if err := s.run(m); err != nil {
			return nil, fmt.Errorf("the functions of %q: %w", s.Index, err)
		}
		r.Indices = append(r.Indices, s.FunctionSet)
	}
	switch {
	case r.Indices != nil:
		return r, nil
	case asked != nil:
		return nil, errors.New("the option Parameters matches no discrete parameter; name the index of a choice")
	}
	return nil, errors.New("the model has no functions to compare; give a sample a density that is a choice among several")
}

// A functionStudy fills in a FunctionSet.
type functionStudy struct {
	FunctionSet
	ctx     context.Context
	options FunctionsOptions
	notes   *notes
	// model has just the set's channels, and its index is free. background is that without a signal.
	model, background *model.Model
	index             int
	// fits has that of each function. Its point also has the other functions' parameters at their own best.
	fits []*diagnosis
}

func (s *functionStudy) run(whole *model.Model) error {
	if err := s.isolate(whole); err != nil {
		return err
	}
	for value := range s.model.Parameters[s.index].Choices {
		if err := s.fitFunction(value); err != nil {
			return err
		}
	}
	s.compare()
	if err := s.testOrders(); err != nil {
		return err
	}
	if s.model.POI == "" || !s.model.HasSignal() || s.model.WithoutIdlePOI().POI == "" {
		s.notes.add("the channels of %q have no signal, so there is no spurious one to measure", s.Index)
		return nil
	}
	if err := s.markEnvelope(); err != nil {
		return err
	}
	return s.measureBiases()
}

// isolate takes the open channels that the index acts on, and holds all parameters of interest but the first at their null values.
func (s *functionStudy) isolate(whole *model.Model) (err error) {
	for _, c := range whole.Channels {
		if !c.Blinded && slices.ContainsFunc(c.Samples, func(sample model.Sample) bool { return slices.Contains(sample.Density.Parameters(), s.Index) }) {
			s.Channels = append(s.Channels, c.Name)
		}
	}
	if !whole.HasData() || s.Channels == nil {
		return errors.New("they are compared in fits to data, and their channels have none that are open; give data, or use infer.Asimov")
	}
	if s.model, err = whole.WithChannels(s.Channels...); err != nil {
		return err
	}
	null := whole.Null()
	s.index = slices.Index(namesOf(s.model.Parameters), s.Index)
	s.background = withParameters(s.model, func(i int, p *model.Parameter) {
		if value, ofInterest := null[p.Name]; ofInterest {
			p.Fixed, p.Init, p.Min, p.Max = true, value, min(p.Min, value), max(p.Max, value)
		}
		p.Fixed = p.Fixed && i != s.index
	})
	s.model = withParameters(s.background, func(i int, p *model.Parameter) {
		if p.Name == whole.POI {
			*p = s.model.Parameters[i]
			p.Fixed = false
		}
	})
	return nil
}

// withParameters returns a model with a change made to each of its parameters.
func withParameters(m *model.Model, edit func(i int, p *model.Parameter)) *model.Model {
	edited := *m
	edited.Parameters = slices.Clone(m.Parameters)
	for i := range edited.Parameters {
		edit(i, &edited.Parameters[i])
	}
	return &edited
}

func (s *functionStudy) fitFunction(value int) error {
	name := s.model.Parameters[s.index].Choices[value]
	m, err := s.background.WithFixed(s.Index, float64(value))
	if err != nil {
		return err
	}
	c, err := Compile(m)
	if err != nil {
		return err
	}
	d, err := diagnose(s.ctx, c.inner(), s.options.Threads)
	if err != nil {
		return fmt.Errorf("with %s, %w", name, err)
	}
	d.findErrors()
	f := FunctionFit{Name: name, Family: familyOf(m, s.Index, value, name), Penalty: 2 * d.Objective.PenaltyOf(s.index, value)}
	f.TwiceNLL = 2*(d.Best.Value+c.constant()) - f.Penalty
	if f.Goodness, err = d.goodnessInBins(s.ctx, c.inner(), s.options.forFit()); err != nil {
		return fmt.Errorf("with %s, %w", name, err)
	}
	fitted := d.parameters()
	for _, i := range s.ownParameters(d.Objective.Likelihood, value) {
		f.Parameters = append(f.Parameters, fitted[i])
		if p := d.Parameters[i]; !p.Fixed && p.Constraint.Shape == model.Unconstrained {
			f.Free++
		}
	}
	_, own := d.finish()
	for _, note := range own {
		if !slices.Contains(*s.notes, note) && note != envelopeNote {
			s.notes.add("%s: %s", name, note)
		}
	}
	s.Functions, s.fits = append(s.Functions, f), append(s.fits, d)
	return nil
}

func (s *functionStudy) ownParameters(l *likelihood.Likelihood, value int) []int {
	return l.Envelopes[slices.IndexFunc(l.Envelopes, func(e likelihood.Envelope) bool { return e.Index == s.index })].Parts[value]
}

// compare sets each function against the lowest.
func (s *functionStudy) compare() {
	penalised := func(f FunctionFit) float64 { return f.TwiceNLL + f.Penalty }
	lowest := penalised(slices.MinFunc(s.Functions, func(a, b FunctionFit) int { return cmp.Compare(penalised(a), penalised(b)) }))
	for k := range s.Functions {
		f := &s.Functions[k]
		f.TwiceDeltaNLL, f.InEnvelope = penalised(*f)-lowest, penalised(*f) == lowest
	}
}

// point returns the fit of one function, with the others' own parameters where those fit best.
func (s *functionStudy) point(value int) []float64 {
	x := slices.Clone(s.fits[value].Best.X)
	for other, d := range s.fits {
		for _, i := range s.ownParameters(d.Objective.Likelihood, other) {
			if d.Objective.Unchosen(i, x) {
				x[i] = d.Best.X[i]
			}
		}
	}
	return x
}

// startingAt returns a model whose parameters start at x.
func startingAt(m *model.Model, x []float64) *model.Model {
	return withParameters(m, func(i int, p *model.Parameter) { p.Init = min(max(x[i], p.Min), p.Max) })
}

// markEnvelope follows the profile of the parameter of interest.
func (s *functionStudy) markEnvelope() error {
	const threeSigma = 9
	c, err := Compile(startingAt(s.model, s.point(0)))
	if err != nil {
		return err
	}
	d, err := diagnose(s.ctx, c.inner(), s.options.Threads)
	if err != nil {
		return err
	}
	if _, err := d.Regions(threeSigma); err != nil {
		return err
	}
	const atCrossing = 0.01
	for _, p := range append([]profile.Point{d.Best}, d.Points()...) {
		if 2*(p.Value-d.Best.Value) < threeSigma+atCrossing {
			s.Functions[int(p.X[s.index])].InEnvelope = true
		}
	}
	return nil
}
