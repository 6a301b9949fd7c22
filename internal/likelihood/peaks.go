package likelihood

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/density"
	"github.com/wilks-hep/wilks/internal/integrate"
	"github.com/wilks-hep/wilks/model"
)

// A leaf of a density is a part that is no sum, product or choice. A survey finds where the leaves of a channel have their structure.
type survey struct {
	channel    *model.Channel
	parameters []model.Parameter
	x          []float64
	sweeps     bool // it follows the peaks that can move
	// breaks resolve the leaves at x. bumps has those that are not polynomials or histograms, and swept has them wherever they may move.
	breaks       []float64
	bumps, swept []bump
	// borders are the jumps and singularities that can move.
	borders []float64
	nudges  []Nudge
	// widths are the parameters that can shrink a peak to nothing. mayNarrow says that some parameter can narrow one at all.
	widths    []int
	mayNarrow bool
	// positions lists, for each parameter that moves a peak, some values that lie about a standard deviation of the peak apart.
	positions map[int][]float64
}

// A bump says where a density f lies: its place is the mean under f^2, and its width is 1 over the integral of f^2, or 3.5 sigma for a Gaussian.
type bump struct{ place, width float64 }

// A motion is what a bump does as one parameter takes a step, whose length is 1 over the root of an event's Fisher information.
type motion struct{ step, shift, growth float64 }

// quadratureError is the share of a density that a grid may get wrong.
const quadratureError = 1e-7

// gaussLegendre has its nodes in rising order. Its weights are symmetric.
var gaussLegendre = func() integrate.Rule {
	rule := integrate.NewRule(density.Nodes)
	slices.Sort(rule.Nodes)
	return rule
}()

// nodesOn returns the quadrature rule of some panels.
func nodesOn(breaks []float64) (places, weights []float64) {
	for i, to := range breaks[1:] {
		for k, t := range gaussLegendre.Nodes {
			places, weights = append(places, breaks[i]+t*(to-breaks[i])), append(weights, gaussLegendre.Weights[k]*(to-breaks[i]))
		}
	}
	return places, weights
}

// surveyChannel makes the survey at the model's parameters x. For a binned channel it finds only the positions.
func surveyChannel(c *model.Channel, parameters []model.Parameter, x []float64, index func(parameter string) int, sweeps bool) *survey {
	s := &survey{channel: c, parameters: parameters, x: slices.Clone(x), sweeps: sweeps, positions: map[int][]float64{}}
	var visit func(d *model.Density)
	visit = func(d *model.Density) {
		if d.Kind == model.Sum || d.Kind == model.Choice || d.Kind == model.Product {
			for i := range d.Parts {
				visit(&d.Parts[i])
			}
			if d.Kind != model.Product { // which may be narrower than its parts
				return
			}
		}
		smooth := d.Kind != model.Histogram && d.Kind != model.Bernstein && d.Kind != model.Chebychev
		unconstrained := slices.ContainsFunc(d.Parameters(), func(name string) bool { return roams(parameters[index(name)]) })
		if c.Events == nil && (!smooth || !unconstrained) {
			return
		}
		low, high := c.Edges[0], c.Edges[len(c.Edges)-1]
		if compiled, err := density.Compile(d, low, high, index); err == nil { // or else compiling the term reports it
			s.add(compiled, low, high, smooth)
		}
	}
	for _, sample := range c.Samples {
		if sample.Density != nil {
			visit(sample.Density)
		}
	}
	return s
}

// roams reports whether only the data determine a parameter.
func roams(p model.Parameter) bool {
	return !p.Fixed && p.Choices == nil && p.Constraint.Shape == model.Unconstrained
}

// add takes in a leaf, unless it has no value at x.
func (s *survey) add(d *density.Density, low, high float64, smooth bool) {
	span := high - low
	breaks, err := d.Panels(s.x, quadratureError)
	s.breaks = append(s.breaks, breaks...)
	if err != nil || !smooth {
		return
	}
	e, wanted := d.NewEvaluator(), make([]bool, len(d.Parameters))
	for k, p := range d.Parameters {
		wanted[k] = !s.parameters[p].Fixed
	}
	for _, border := range d.Borders(s.x, wanted) {
		s.borders = append(s.borders, border.Place)
		for k, speed := range border.Speeds {
			if speed != 0 {
				s.nudges = append(s.nudges, Nudge{d.Parameters[k], span / perBorder / math.Abs(speed)})
			}
		}
	}
	b, motions := measure(e, s.x, wanted, breaks)
	if motions == nil {
		return
	}
	s.bumps = append(s.bumps, b)
	if !s.sweeps {
		return
	}
	for k, m := range motions {
		if m.movesPeak(b, span) {
			s.sweep(d, k, m.step, span)
		} else if b.isPeak(span) && roams(s.parameters[d.Parameters[k]]) {
			s.mayNarrow = true
		}
	}
	s.addWidths(d, b, motions, low, high)
}

// isPeak reports whether the bump fills less than half of a range.
func (b bump) isPeak(span float64) bool { return b.width < span/2 }

func (m motion) movesPeak(b bump, span float64) bool {
	const leastShift, mostGrowth = 0.12, 0.5 // a Gaussian's mean gives a shift of 0.28, and its sigma a growth of 0.71
	return b.isPeak(span) && math.Abs(m.shift) > leastShift*b.width && math.Abs(m.growth) < mostGrowth
}

// sweep follows a peak both ways as one of its parameters moves, to the end of the range or of what a constraint allows.
func (s *survey) sweep(d *density.Density, own int, firstStep, span float64) {
	const mostSteps, sigmas = 1000, 4
	i, e, wanted := d.Parameters[own], d.NewEvaluator(), make([]bool, len(d.Parameters))
	p, start := s.parameters[i], s.x[i]
	wanted[own] = true
	if c := p.Constraint; c.Shape == model.Gaussian {
		reach := sigmas * max(c.Sigma, c.SigmaBelow)
		if p.Min, p.Max = max(p.Min, start-reach), min(p.Max, start+reach); reach < firstStep {
			return
		}
	}
	s.positions[i] = append(s.positions[i], start)
	for _, end := range []float64{p.Min, p.Max} {
		for step, steps := firstStep, 0; s.x[i] != end && steps < mostSteps; steps++ {
			s.x[i] = min(max(s.x[i]+math.Copysign(step, end-start), p.Min), p.Max)
			breaks, err := d.Panels(s.x, math.Sqrt(quadratureError))
			if err != nil {
				break
			}
			b, motions := measure(e, s.x, wanted, breaks)
			if motions == nil {
				break
			}
			s.swept, s.positions[i], step = append(s.swept, b), append(s.positions[i], s.x[i]), motions[own].step
			if !motions[own].movesPeak(b, span) {
				break
			}
		}
		s.x[i] = start
	}
}

// measure returns a density's bump, and its motion by each parameter. Those are nil if it has no value.
func measure(e *density.Evaluator, x []float64, wanted []bool, breaks []float64) (bump, []motion) {
	places, weights := nodesOn(breaks)
	e.BindPlaces(places)
	e.Set(x, wanted)
	var squares, moment float64
	sums := make([]struct{ information, squares, moment float64 }, len(wanted))
	for block := range e.Blocks() {
		rows, ok := e.Block(block)
		if !ok {
			return bump{}, nil
		}
		for i, f := range rows.Values {
			at, weight := places[block*density.BlockSize+i], weights[block*density.BlockSize+i]
			squares, moment = squares+weight*f*f, moment+weight*f*f*at
			for k, slopes := range rows.Slopes {
				if slopes != nil && f > tiny {
					sums[k].information += weight * slopes[i] * slopes[i] / f
					sums[k].squares += 2 * weight * f * slopes[i]
					sums[k].moment += 2 * weight * f * slopes[i] * at
				}
			}
		}
	}
	b, motions := bump{moment / squares, 1 / squares}, make([]motion, len(wanted))
	for k, sum := range sums {
		step := 1 / math.Sqrt(sum.information)
		motions[k] = motion{step, step * (sum.moment - b.place*sum.squares) / squares, -step * sum.squares / squares}
	}
	return b, motions
}
