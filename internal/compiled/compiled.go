// Package compiled holds a checked model with its likelihood, and the fits that its questions share.
// It is public as infer.Compiled, and lies here so that package bayes can reach the likelihood too.
package compiled

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/model"
)

// A Model is immutable, and safe to share. What it remembers changes no result.
type Model struct {
	source, whole *model.Model
	compiler      *likelihood.Compiler
	likelihood    *likelihood.Likelihood
	memory        *memory
}

type memory struct {
	sync.Mutex
	values     map[any]any
	objectives sync.Pool
}

// New checks a model, and compiles all but its validation regions. A signal strength loses its upper bound, unless that is strict.
func New(compiler *likelihood.Compiler, m *model.Model) (*Model, error) {
	return NewWith(compiler, m, likelihood.Hints{})
}

func newOn(compiler *likelihood.Compiler, m *model.Model, hints likelihood.Hints) (*Model, error) {
	whole, err := m.Checked()
	if err != nil {
		return nil, err
	}
	m = whole.WithoutValidation()
	l, err := compiler.CompileWith(withPOIs(m, func(p *model.Parameter) {
		if !p.Strict && m.IsStrength(p.Name) && !m.InFormula(p.Name) {
			p.Max = math.Inf(1)
		}
	}), hints)
	return &Model{m, whole, compiler, l, new(memory)}, err
}

func withPOIs(m *model.Model, edit func(*model.Parameter)) *model.Model {
	edited := *m
	edited.Parameters = slices.Clone(m.Parameters)
	for i, p := range m.Parameters {
		if m.IsPOI(p.Name) {
			edit(&edited.Parameters[i])
		}
	}
	return &edited
}

// Whole returns the model as it was checked.
func (m *Model) Whole() *model.Model { return m.whole }

// Source returns that without its validation regions.
func (m *Model) Source() *model.Model { return m.source }

// Likelihood returns its likelihood.
func (m *Model) Likelihood() *likelihood.Likelihood { return m.likelihood }

// Compile compiles another model. It reuses the background of this one, if that is the same.
func (m *Model) Compile(other *model.Model) (*Model, error) {
	return NewWith(m.compiler, other, likelihood.Hints{Shapes: m.likelihood.Hints().Shapes})
}

// WithDataOf returns the Model of a source that differs from its own only in data, auxiliary measurements, blinding and notes.
// If that has unbinned channels, it must have no data.
func (m *Model) WithDataOf(source *model.Model) *Model {
	return &Model{source, source, m.compiler, m.likelihood.WithDataOf(source), new(memory)}
}

// Evaluate lends an Objective.
func (m *Model) Evaluate(use func(*likelihood.Objective)) {
	objective, pooled := m.memory.objectives.Get().(*likelihood.Objective)
	if !pooled {
		objective = m.likelihood.NewObjective()
	}
	defer m.memory.objectives.Put(objective)
	use(objective)
}

// Remember returns what compute gave for a key, unless that was an error.
func Remember[T any](m *Model, key any, compute func() (T, error)) (T, error) {
	m.memory.Lock()
	value, known := m.memory.values[key].(T)
	m.memory.Unlock()
	if known {
		return value, nil
	}
	value, err := compute()
	if err == nil {
		m.memory.Lock()
		defer m.memory.Unlock()
		if m.memory.values == nil {
			m.memory.values = make(map[any]any)
		}
		m.memory.values[key] = value
	}
	return value, err
}

// Asking returns the Model in which to ask about the first parameter of interest. That means varying it, even if the file fixes it.
func (m *Model) Asking() (*Model, error) {
	if err := m.source.CheckPOI(); err != nil {
		return nil, err
	}
	if !m.likelihood.Parameters[m.likelihood.POI].Fixed {
		return m, nil
	}
	type freed struct{}
	return Remember(m, freed{}, func() (*Model, error) {
		free := withPOIs(m.source, func(p *model.Parameter) { p.Fixed = p.Fixed && p.Name != m.source.POI })
		free.Notes = append(slices.Clip(free.Notes), "the parameter of interest is fixed in the model, and was freed in order to ask about it")
		return m.Compile(free)
	})
}

// ErrAllBlinded says that a model has data, but none that may be used.
var ErrAllBlinded = errors.New("every channel is blinded, so there are no data to fit; blind fewer, or use infer.Asimov with nominal nuisance parameters")

// Fit returns the caller's own copy of the free fit to the data, in which the parameter of interest stays at or above lowest.
// A model without data is fitted to the Asimov data of its nominal parameters. A large one uses some threads, where 0 means all cores.
func (m *Model) Fit(ctx context.Context, lowest float64, threads int) (*profile.Fit, error) {
	l := m.likelihood
	switch {
	case m.source.HasData() && !m.source.HasOpenData():
		return nil, ErrAllBlinded
	case len(l.Parameters) == 0:
		return nil, errors.New("the model has no parameters to fit; give a sample a modifier")
	}
	fitter := profile.NewFitter(ctx, l).WithThreads(threads)
	shared, err := Remember(m, lowest, func() (*profile.Fit, error) {
		fit := fitter.NewFit(l.Observed)
		if l.Observed == nil {
			fit.Data = fitter.Objective.Asimov(l.Nominal())
		}
		if l.POI >= 0 && !fit.Holds(l.POI) {
			fit.Lower[l.POI] = lowest
		}
		err := fit.Search(nil)
		return fit.On(&profile.Fitter{Tally: fitter.Tally}), err
	})
	if err != nil {
		return nil, err
	}
	fitter.Tally = shared.Tally
	return shared.On(fitter), ctx.Err()
}
