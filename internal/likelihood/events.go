package likelihood

import (
	"math"
	"slices"

	"github.com/tphakala/simd/f64"
	"github.com/wilks-hep/wilks/internal/kernel"
	"github.com/wilks-hep/wilks/model"
)

// An unbinned channel has three sets of rows. Its own bins serve only predictions. The nodes of its grid follow the last bin of the
// templates, and hold Asimov data and toys. Observed events have a term of their own, which only the observed Data have a part for.
// Beside that, the nodes only give back what a negative intensity takes from the mean count, so the likelihood stays bounded:
//
//	-ln L = integral of max(intensity, 0) - sum over events of w ln(intensity).

// faintNode is the count on a node that is taken for none. It is less than faint, as a few events are spread over hundreds of nodes.
const faintNode = 1e-10

// nodeTerm returns that of a node, and its first two derivatives by the mean.
func (y *templateState) nodeTerm(n, mean float64) (value, slope, curvature float64) {
	switch {
	case math.IsNaN(n) || y.besideEvents && mean >= 0:
	case y.besideEvents:
		value, slope, curvature = y.faintTerm(0, mean)
		return value - mean, slope - 1, curvature
	case n >= faintNode:
		value, slope = poissonTerm(n, mean)
		return value, slope, n / (mean * mean)
	default:
		return y.faintTerm(0, mean)
	}
	return 0, 0, 0
}

// evaluateNodes returns the sum of their terms. Small counts lose no digits in the plain logarithm, which is taken of all at once.
func (y *templateState) evaluateNodes() (sum float64) {
	const smallCount = 1000
	counts := y.data[y.firstNode:]
	if len(counts) == 0 {
		return 0
	}
	means, slopes := y.total[y.firstNode:][:len(counts)], y.slopes[y.firstNode:][:len(counts)]
	y.nodeLogs = slices.Grow(y.nodeLogs[:0], len(counts))[:len(counts)]
	ratios, logs := slopes, y.nodeLogs
	f64.Div(ratios, counts, means)
	kernel.Log(logs, ratios)
	kernel.Product(logs, counts, logs)
	for i, n := range counts {
		value, slope := means[i]-n+logs[i], 1-ratios[i]
		if y.besideEvents || !(n >= 0 && n < smallCount && means[i] > faintNode) {
			value, slope, _ = y.nodeTerm(n, means[i])
		}
		sum, slopes[i] = sum+value, slope
	}
	return sum
}

// weighNodes sets their W: the exact one, or if that is less, a share of the expected one for a mean of at least some size.
func (y *templateState) weighNodes(weights []float64, exact, expected, least float64) {
	for bin := y.firstNode; bin < len(y.data); bin++ {
		if n, mean := y.data[bin], y.total[bin]; !math.IsNaN(n) {
			_, _, curvature := y.nodeTerm(n, mean)
			weights[bin] = larger(exact*curvature, larger(expected/larger(math.Abs(mean), least), negligible))
		}
	}
}

// lineariseNodes takes the expected curvature far from the minimum. Near it, a little of that stays, as a few events give too low a rank.
func (y *templateState) lineariseNodes(weights []float64, far bool) {
	const safeguard, starved = 0.02, 0.1
	// A far tail must not hold back a parameter that would fill it, so each node counts as having a share of the mean one.
	share := 1e-4 / float64(len(y.data)-y.firstNode)
	seen, predicted := 0.0, 0.0
	for bin := y.firstNode; bin < len(y.data); bin++ {
		if n := y.data[bin]; n >= 0 {
			seen, predicted = seen+n, predicted+math.Abs(y.total[bin])
		}
	}
	switch {
	case predicted < starved*seen: // With the exact one, a yield that a neighbouring fit left at zero would only double at each step.
		y.weighNodes(weights, 0, 1, share*predicted+tiny*tiny)
	case far:
		y.weighNodes(weights, 0, 1, share*larger(predicted, 1))
	default:
		y.weighNodes(weights, 1, safeguard, share*larger(predicted, 1))
	}
}

// events is the term of the observed events. For each of its grids, it has some bins and then the places, whose data are their weights.
type events struct {
	*templates
	grids []*grid
	bins  []int
	// logWidths has, by row, the logarithm of the width that a place stands for, and NaN for a bin.
	logWidths []float64
}

// newEvents returns the term of those grids whose events are in use, or nil if there are none.
func newEvents(m *model.Model, grids []*grid, hints Hints, moves func(parameter string) bool) (_ *events, err error) {
	e := new(events)
	var samplings []*sampling
	for _, g := range grids {
		if g.counts == nil {
			continue
		}
		s := g.atEvents(hints.Shapes)
		samplings, e.grids, e.bins = append(samplings, s), append(e.grids, g), append(e.bins, s.bins())
		e.logWidths = append(e.logWidths, slices.Repeat([]float64{math.NaN()}, s.bins())...)
		for _, width := range s.factors[s.bins():] {
			e.logWidths = append(e.logWidths, math.Log(width))
		}
	}
	if samplings == nil {
		return nil, nil
	}
	if e.templates, err = new(Compiler).templates(m, samplings, moves); err != nil {
		return nil, err
	}
	for i := range e.densities {
		e.densities[i].positive = false // The nodes see to that.
	}
	return e, nil
}

// law is nil, as toys lie on the nodes. Budgets of work are for those, so the events have no cost.
func (*events) law([]float64) *poissons { return nil }
func (*events) cost() float64           { return 0 }

func (e *events) newState() state {
	return &eventState{y: e.templates.newState().(*templateState), logWidths: e.logWidths, logs: make([]float64, e.binCount)}
}

// An eventState does nothing unless it has data.
type eventState struct {
	y               *templateState
	logWidths, logs []float64
	// events is the sum of the weights, and positive that of those above zero.
	events, positive float64
}

// templatesOf returns the state in which a term works out its yields, or nil if it has none.
func templatesOf(s state) *templateState {
	if e, isEvents := s.(*eventState); isEvents {
		return e.y
	}
	y, _ := s.(*templateState)
	return y
}

func (s *eventState) setData(data []float64) {
	s.y.data, s.events, s.positive = data, 0, 0
	for _, weight := range data {
		if !math.IsNaN(weight) {
			s.events, s.positive = s.events+weight, s.positive+max(weight, 0)
		}
	}
}

func (s *eventState) evaluate(x, gradient []float64, rounding float64) (value float64, rounded bool) {
	y := s.y
	if y.data == nil {
		return 0, false
	}
	y.rounding, y.fitting = rounding, true
	y.addUp(x)
	kernel.Log(s.logs, y.total)
	mean := -s.events
	for row, weight := range y.data {
		switch total := y.total[row]; {
		case math.IsNaN(weight):
			y.slopes[row] = 0
		case math.IsNaN(s.logWidths[row]):
			mean, y.slopes[row] = mean+total, 1
		case total > 0:
			value, y.slopes[row] = value-weight*s.logs[row], -weight/total
		default:
			return math.Inf(1), false
		}
	}
	y.pullBack(gradient, y.slopes)
	return value + mean, y.rounded
}

func (s *eventState) constant() (sum float64) {
	for row, weight := range s.y.data {
		if term := weight * (1 + s.logWidths[row]); !math.IsNaN(term) {
			sum += term
		}
	}
	return sum
}

// linearise leaves the curvature far from the minimum to the nodes. Near it, positive weights stand for the sum of both signs.
func (s *eventState) linearise(j jacobian, weights, diagonal []float64, far bool) {
	if s.y.data == nil {
		return
	}
	if s.y.differentiate(j); far {
		return
	}
	s.y.addOwnCurvature(j, diagonal)
	for row, weight := range s.y.data {
		if total := s.y.total[row]; weight > 0 {
			weights[row] = larger(weight*s.events/s.positive/(total*total), negligible)
		}
	}
}

func (s *eventState) curve(r *remainder, weights []float64) {
	if clear(weights); s.y.data == nil {
		return
	}
	for row, weight := range s.y.data {
		if total := s.y.total[row]; weight > 0 || weight < 0 {
			weights[row] = weight / (total * total)
		}
	}
	s.y.curveShapes(r)
}

func (s *eventState) appendRivals(dst []Rival, precision, aux []float64, slack float64) []Rival {
	if s.y.data == nil {
		return dst
	}
	return s.y.appendRivals(dst, precision, aux, slack)
}

func (s *eventState) curveRows(e *element, rows run) {
	if s.y.data != nil {
		s.y.curveRows(e, rows)
	}
}

// The nodes make the predictions, and give the scales of the curvature.
func (*eventState) predict([]float64) []float64          { return nil }
func (*eventState) appendYields(dst []float64) []float64 { return dst }
func (*eventState) appendScales(dst []float64) []float64 { return dst }
func (*eventState) pearson() float64                     { return 0 }
func (s *eventState) addLeastCurvature([]float64) bool   { return s.y.data == nil }
