package likelihood

import (
	"fmt"
	"strconv"

	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/model"
)

// penalties is the term of Tikhonov regularisation: the sum of (f/sigma)^2/2 over some formulas f. Each is a row of J,
// with the weight 1/sigma^2, which is the whole curvature if f is linear. The term has no bins and no data.
type penalties struct {
	parameters []string
	formulas   []formulaUse
	weights    []float64
}

// linkModel links a model's templates, and then any observed events and penalties. Those come last, as not all Data have parts for them.
func linkModel(m *model.Model, channels *templates, observed *events) (*Likelihood, error) {
	terms := []term{channels}
	if observed != nil {
		terms = append(terms, observed)
	}
	if len(m.Penalties) == 0 {
		return link(m.Parameters, interests(m), terms...), nil
	}
	t, err := newPenalties(m)
	if err != nil {
		return nil, err
	}
	l := link(m.Parameters, interests(m), append(terms, t)...)
	l.Penalties = len(t.formulas)
	l.addFormulas(t.formulas, l.terms[len(terms)].parameters)
	return l, nil
}

// penaltyNote goes with every result of a regularised model.
const penaltyNote = "the fit is regularised, which biases it towards what the penalties favour; errors and intervals do not include that bias"

func newPenalties(m *model.Model) (*penalties, error) {
	if err := m.CheckPenalties(); err != nil {
		return nil, err
	}
	t := new(penalties)
	index := make(map[string]int)
	for _, p := range m.Penalties {
		var use formulaUse
		var arguments []string
		for i, name := range p.Parameters {
			if _, known := index[name]; !known {
				index[name], t.parameters = len(t.parameters), append(t.parameters, name)
			}
			use.parameters, arguments = append(use.parameters, index[name]), append(arguments, "x"+strconv.Itoa(i))
		}
		var err error
		if use.formula, err = formula.Compile(p.Expression, arguments); err != nil {
			return nil, fmt.Errorf("penalty %q: %w", p.Name, err)
		}
		use.formula, use.edges = use.formula.ForFitting()
		t.formulas, t.weights = append(t.formulas, use), append(t.weights, 1/(p.Sigma*p.Sigma))
	}
	return t, nil
}

func (t *penalties) names() []string         { return t.parameters }
func (t *penalties) rows() int               { return len(t.formulas) }
func (t *penalties) law([]float64) *poissons { return nil }

func (t *penalties) cost() float64 {
	const perFormula = 100
	return float64(perFormula * len(t.formulas))
}

func (t *penalties) reaches() []reach {
	reaches := make([]reach, len(t.parameters))
	for row, f := range t.formulas {
		for _, p := range f.parameters {
			reaches[p].extend(reach{int32(row), int32(row + 1), true})
		}
	}
	return reaches
}

func (t *penalties) pieces() (pieces []piece) {
	for row, f := range t.formulas {
		pieces = append(pieces, piece{[]run{{row, 1}}, f.parameters})
	}
	return pieces
}

func (t *penalties) newState() state {
	s := &penaltyState{penalties: t}
	for _, f := range t.formulas {
		s.slopes = append(s.slopes, make([]float64, len(f.parameters)))
	}
	return s
}

type penaltyState struct {
	*penalties
	x, arguments []float64
	rounding     float64
	slopes       [][]float64 // by formula and argument
	squares      float64     // the sum of (f/sigma)^2
}

func (s *penaltyState) evaluate(x, gradient []float64, rounding float64) (value float64, rounded bool) {
	s.x, s.rounding, s.squares = append(s.x[:0], x...), rounding, 0
	for row, f := range s.formulas {
		s.arguments = gather(s.arguments, x, f.parameters)
		value, nearKink := f.formula.Rounded(s.arguments, s.slopes[row], rounding)
		for k, p := range f.parameters {
			gradient[p] += s.weights[row] * value * s.slopes[row][k]
		}
		s.squares += s.weights[row] * value * value
		rounded = rounded || nearKink
	}
	return s.squares / 2, rounded
}

func (s *penaltyState) linearise(j jacobian, weights, _ []float64, _ bool) {
	copy(weights, s.weights)
	for row, f := range s.formulas {
		for k, p := range f.parameters {
			j.add(int32(p), int32(row), s.slopes[row][k])
		}
	}
}

func (s *penaltyState) curve(r *remainder, weights []float64) {
	copy(weights, s.weights)
	for row, f := range s.formulas {
		r.addFormula(f, s.x, s.rounding, func(value float64) float64 { return s.weights[row] * value })
	}
}

func (*penaltyState) appendScales(dst []float64) []float64                        { return dst }
func (*penaltyState) curveRows(*element, run)                                     {}
func (*penaltyState) addLeastCurvature([]float64) bool                            { return false }
func (s *penaltyState) pearson() float64                                          { return s.squares }
func (*penaltyState) constant() float64                                           { return 0 }
func (*penaltyState) setData([]float64)                                           {}
func (*penaltyState) predict([]float64) []float64                                 { return nil }
func (*penaltyState) appendYields(dst []float64) []float64                        { return dst }
func (*penaltyState) appendRivals(dst []Rival, _, _ []float64, _ float64) []Rival { return dst }
