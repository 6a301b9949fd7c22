package likelihood

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/stream"
	"github.com/wilks-hep/wilks/model"
)

// An edge is where a formula such as sqrt(1 + x) ceases to be defined. A fit can end there.
type edge struct {
	formula.Edge
	// parameters are the formula's arguments, and used those that the margin depends on.
	parameters, used []int
}

// margin returns what may not be negative at x. It adds the derivatives to gradient, unless that is nil.
func (e *edge) margin(x, gradient []float64) float64 {
	const usual = 8 // so many arguments need no allocation
	var room [2][usual]float64
	arguments := gather(room[0][:0], x, e.parameters)
	if gradient == nil {
		return e.Margin.Eval(arguments, nil)
	}
	slopes := append(room[1][:0], arguments...)
	value := e.Margin.Eval(arguments, slopes)
	for k, p := range e.parameters {
		gradient[p] += slopes[k]
	}
	return value
}

// addEdges takes in those of a formula of some parameters. An edge in one parameter becomes its bound. x is the Nominal point.
func (l *Likelihood) addEdges(edges []formula.Edge, parameters []int, x []float64) {
	for _, formulaEdge := range edges {
		e := edge{Edge: formulaEdge, parameters: parameters}
		for _, k := range e.Margin.Variables() {
			e.used = appendNew(e.used, parameters[k])
		}
		if len(e.used) == 1 {
			e.restrict(&l.Parameters[e.used[0]], x)
		}
		if e.used != nil {
			l.HasEdges, l.edges, l.Multimodal = true, append(l.edges, e), appendNew(l.Multimodal, e.used...)
		}
	}
}

func appendNew[T comparable](list []T, values ...T) []T {
	for _, value := range values {
		if !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list
}

func (e *edge) restrict(p *model.Parameter, x []float64) {
	defer func() { x[e.used[0]] = p.Init }()
	inside := func(value float64) bool {
		x[e.used[0]] = value
		return e.margin(x, nil) >= 0
	}
	if !inside(p.Init) {
		return
	}
	const roundoff = 1e-14 // of the search, which would keep log(x) above -35
	for _, bound := range []*float64{&p.Min, &p.Max} {
		end := minimize.Edge(inside, p.Init, *bound)
		if end != *bound && math.Abs(end) < roundoff*math.Abs(p.Init) && inside(0) {
			end = 0
		}
		*bound = end
	}
}

// keptByBounds reports whether an edge in several parameters, as that of sqrt(r*k),
// is out of reach at all of some points, near and far, within their bounds. x is room for a point.
func (l *Likelihood) keptByBounds(e edge, x []float64) bool {
	const points, decades = 200, 3
	if len(e.used) == 1 {
		return false
	}
	rng := stream.New(0)
	for range points {
		for _, i := range e.used {
			p := &l.Parameters[i]
			x[i] = min(max(p.Init+rng.NormFloat64()*math.Pow(10, decades*rng.Float64()), p.Min), p.Max)
		}
		if e.margin(x, nil) < 0 {
			return false
		}
	}
	return true
}

// Margin returns how far x is within the nearest edge that several parameters share, or +Inf if there is none.
// It writes the derivatives to gradient, unless that is nil.
func (l *Likelihood) Margin(x, gradient []float64) float64 {
	least := math.Inf(1)
	for _, e := range l.edges {
		if len(e.used) > 1 && e.margin(x, nil) < least {
			clear(gradient)
			least = e.margin(x, gradient)
		}
	}
	return least
}

// onEdge is the margin, or the distance from a bound, within which a fit has ended there.
const onEdge = 1e-6

// AtEdge names the parameters that put some fit on the edge of a formula's domain.
// It leaves out an edge where a parameter is zero, as for sqrt(r). That is a floor like any other.
func (l *Likelihood) AtEdge(fitted ...[]float64) (names []string) {
	for _, x := range fitted {
		for _, e := range l.edges {
			floor := len(e.used) == 1 && math.Abs(x[e.used[0]]) <= onEdge && e.Power > 0
			if floor || !(e.margin(x, nil) < onEdge*max(e.Scale, 1)) {
				continue
			}
			for _, i := range e.used {
				if p := l.Parameters[i]; !p.Fixed {
					names = appendNew(names, p.Name)
				}
			}
		}
	}
	return names
}
