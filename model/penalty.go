package model

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/lazy"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// A Penalty adds (Formula/Sigma)^2 to -2 ln L: Tikhonov regularisation, and Combine's constr.
// It is no measurement, so it is the same for the data, for toys and for Asimov data.
type Penalty struct {
	// Formula may name parameters that the model has yet to be given.
	Formula
	Sigma float64
}

// CheckPenalties returns an error unless each Penalty is well formed, and finite where the parameters start.
func (m *Model) CheckPenalties() error {
	if len(m.Penalties) == 0 {
		return nil
	}
	starts := make(map[string]float64, len(m.Parameters))
	for _, p := range m.Parameters {
		starts[p.Name] = p.Init
	}
	return checkEach("penalty", m.Penalties, func(p *Penalty) (string, error) {
		for _, name := range p.Parameters {
			if _, defined := starts[name]; !defined {
				return p.Name, fmt.Errorf("there is no parameter %q, which the option Scales can add; %s", name, suggest.Phrase(name, m.parameterAndSetNames()))
			}
		}
		if !(p.Sigma > 0) || !finite.Is(p.Sigma) {
			return p.Name, fmt.Errorf("its width is %g; give a number above zero", p.Sigma)
		}
		if value := (&Sample{Formulas: []Formula{p.Formula}}).Scale(func(name string) float64 { return starts[name] }); !finite.Is(value) {
			return p.Name, fmt.Errorf("its formula is %g where the parameters start; correct it, or change their starts", value)
		}
		return p.Name, nil
	})
}

// WithRegularisation penalises the curvature of a series of parameters: a - 2b + c of each three neighbours, with the width delta.
// The series has those that match each pattern in turn, as for MatchParameters, in the order of the numbers in their names.
func (m *Model) WithRegularisation(delta float64, patterns ...string) (*Model, error) {
	var series []string
	for _, pattern := range patterns {
		names, err := m.inNumericalOrder(strings.TrimSpace(pattern))
		if err != nil {
			return nil, err
		}
		series = append(series, names...)
	}
	if name, repeated := firstRepeated(series); repeated {
		return nil, fmt.Errorf("%q is twice among the parameters to regularise; name each once", name)
	}
	if len(series) < 3 {
		return nil, errors.New("a curvature needs three parameters or more to regularise, and there are only " + suggest.List(series))
	}
	edited := m.clone()
	for i := range len(series) - 2 {
		edited.Penalties = append(edited.Penalties, Penalty{Formula{"curvature at " + series[i+1], "x0-2*x1+x2", series[i : i+3]}, delta})
	}
	edited.Notes = append(edited.Notes, "the curvature is regularised along "+strings.Join(series, ", "))
	return edited, edited.CheckPenalties()
}

// numberInName matches 10, 0.5 and 0p5.
var numberInName = lazy.Regexp(`\d+(?:[.p]\d+)?`)

// inNumericalOrder puts r_2 before r_10, and r_75_150 before r_150_250.
func (m *Model) inNumericalOrder(pattern string) (names []string, err error) {
	found, err := m.MatchParameters(pattern)
	if err != nil {
		return nil, err
	}
	numbers := make(map[string][]float64)
	for _, i := range found {
		name := m.Parameters[i].Name
		names = append(names, name)
		for _, text := range numberInName().FindAllString(name, -1) {
			x, _ := strconv.ParseFloat(strings.Replace(text, "p", ".", 1), 64) // It matched as a number.
			numbers[name] = append(numbers[name], x)
		}
	}
	order := func(a, b string) int { return slices.Compare(numbers[a], numbers[b]) }
	slices.SortStableFunc(names, order)
	for i := 1; i < len(names); i++ {
		if numbers[names[i-1]] == nil || order(names[i-1], names[i]) == 0 {
			return nil, fmt.Errorf("no number in their names tells whether %q comes before %q; list the parameters to regularise in order", names[i-1], names[i])
		}
	}
	return names, nil
}

// withPenalties appends those that the list lacks: parts of a combination often repeat them.
func withPenalties(list []Penalty, more ...Penalty) []Penalty {
	known := list
	for _, p := range more {
		if !slices.ContainsFunc(known, func(q Penalty) bool {
			return p.Name == q.Name && p.Expression == q.Expression && p.Sigma == q.Sigma && slices.Equal(p.Parameters, q.Parameters)
		}) {
			list = append(list, p)
		}
	}
	return list
}
