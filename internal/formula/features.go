package formula

import (
	"fmt"
	"math"
	"slices"
)

// maxFeatures bounds those of one formula, each of which has to be found whenever it is integrated.
const maxFeatures = 1000

// A Feature is where a formula may change abruptly along its first name: wherever a term of it crosses a level.
type Feature struct {
	Kind FeatureKind
	Term *Formula
	// Levels ascend. If there are none, every whole number is one.
	Levels []float64
	// Linear says that the Term is so in the first name, and Moves that other names enter it.
	Linear, Moves bool
}

// A FeatureKind says what may happen at a Feature.
type FeatureKind int

// Each kind of feature allows for all that those before it do.
const (
	// A Peak is smooth, but may be very narrow.
	Peak FeatureKind = iota
	Kink
	Jump
	// A Singularity is a power of the distance, or its logarithm.
	Singularity
)

var atZero = []float64{0}

// Features lists those of a formula.
func (f *Formula) Features() ([]Feature, error) {
	s := survey{graph: graph{steps: slices.Clone(f.steps)}}
	for place := range f.steps {
		s.visit(place)
	}
	if len(s.found) > maxFeatures {
		return nil, fmt.Errorf("the formula has more than %d possible peaks, kinks and jumps; use a histogram, or a sum of simpler densities", maxFeatures)
	}
	features := make([]Feature, len(s.found))
	for i, found := range s.found {
		features[i] = found.Feature
		features[i].Term = formulaOf(s.steps, found.place)
	}
	return features, nil
}

type survey struct {
	graph
	depends []dependence
	// degrees has that of each step in the first name, where 2 stands for all that is not linear.
	degrees []int
	found   []located
}

type located struct {
	Feature
	place int
}

// degree also brings the lists up to date.
func (s *survey) degree(place int) int {
	s.depends = dependences(s.depends, s.steps, 1)
	for i := len(s.degrees); i < len(s.steps); i++ {
		s.degrees = append(s.degrees, s.degreeOf(&s.steps[i], s.depends[i]))
	}
	return s.degrees[place]
}

func (s *survey) degreeOf(step *step, depends dependence) int {
	switch {
	case depends&onColumns == 0:
		return 0
	case step.kind == variable:
		return 1
	case step.kind == choice:
		return min(2, max(2*s.degrees[step.operands[0]], s.degrees[step.operands[1]], s.degrees[step.operands[2]]))
	}
	switch x, y := s.degrees[step.operands[0]], s.degrees[step.operands[1]]; step.name {
	case "+", "-":
		return max(x, y)
	case "*":
		return min(2, x+y)
	case "/":
		return min(2, x+2*y)
	}
	return 2
}

func (s *survey) visit(place int) {
	step := s.steps[place]
	if step.kind != call || s.degree(place) < 2 {
		return
	}
	x, y := step.operands[0], step.operands[1]
	switch ends := endsOf(s.steps, step); {
	case step.ordering:
		s.note(Jump, s.call(opSubtract, x, y), atZero)
	case step.name == "min" || step.name == "max":
		s.note(Kink, s.call(opSubtract, x, y), atZero)
	case step.name == "abs":
		s.note(Kink, x, atZero)
		s.note(Peak, x, atZero)
	case step.name == "floor" || step.name == "ceil":
		s.note(Jump, x, nil)
	case step.name == "%":
		s.note(Jump, s.call(opDivide, x, y), nil)
	case step.knots != nil:
		s.note(Kink, x, step.knots)
	case ends != nil:
		for _, end := range ends {
			s.note(Singularity, x, []float64{end.at})
		}
		if step.operation == opPower && s.degree(x) == 1 { // whose exponent may be even
			s.note(Peak, x, atZero)
		}
	case step.name == "sq" || step.operation == opMultiply && x == y:
		s.note(Peak, x, atZero)
	default:
		for _, input := range step.inputs() { // such as x - mean
			if s.degree(input) == 1 {
				s.note(Peak, input, atZero)
			}
		}
	}
}

func (s *survey) note(kind FeatureKind, place int, levels []float64) {
	if s.degree(place) == 0 || len(s.found) > maxFeatures {
		return
	}
	same := func(l located) bool { return l.place == place && l.Kind == kind && slices.Equal(l.Levels, levels) }
	if !slices.ContainsFunc(s.found, same) {
		s.found = append(s.found, located{Feature{kind, nil, levels, s.degree(place) == 1, s.depends[place] == onBoth}, place})
	}
}

// maxCrossings bounds the whole numbers that Between yields.
const maxCrossings = 10_000

// Between yields the levels from the lower of two values up to the higher, but not that one.
func (f *Feature) Between(a, b float64, yield func(level float64)) {
	low, high := min(a, b), max(a, b)
	if f.Levels == nil && high-low < maxCrossings {
		for n := range int(math.Ceil(high) - math.Ceil(low)) {
			yield(math.Ceil(low) + float64(n))
		}
	}
	first, _ := slices.BinarySearch(f.Levels, low)
	for i := first; i < len(f.Levels) && low <= f.Levels[i] && f.Levels[i] < high; i++ {
		yield(f.Levels[i])
	}
}
