// Package sample describes a set of numbers, tests it, and fits distributions and curves to it.
//
// A statistic that does not exist, such as the variance of one value, is NaN.
package sample

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
)

// Weights gives each value a weight. The zero value weights all alike.
type Weights struct {
	Values []float64
	// Counts says that a weight is the number of times that its value was seen. Otherwise weights
	// are those of simulated events: their scale is immaterial, and some may be negative.
	Counts bool
}

// scaled returns a copy of the weights that adds up to the effective number of values, and that number.
func (w Weights) scaled(n int) (weights []float64, size float64, err error) {
	if w.Values == nil {
		return nil, float64(n), nil
	}
	if len(w.Values) != n {
		return nil, 0, fmt.Errorf("there are %d weights for %d values", len(w.Values), n)
	}
	weights, size = slices.Clone(w.Values), floats.SumCompensated(w.Values)
	switch {
	case !(size > 0) || math.IsInf(size, 0):
		return nil, 0, fmt.Errorf("the weights add up to %g; their sum must be positive", size)
	case w.Counts && floats.Min(weights) < 0:
		return nil, 0, errors.New("a count is negative")
	case w.Counts:
		return weights, size, nil
	}
	floats.Scale(1/size, weights)
	size = 1 / floats.Dot(weights, weights) // Kish: (sum w)^2 / sum w^2
	floats.Scale(size, weights)
	return weights, size, nil
}

// A Sample is an immutable set of values, held in ascending order.
type Sample struct {
	values []float64
	// weights add up to size, and reached[i] is the sum of those before i. Both are nil without weights.
	weights, reached []float64
	size             float64
	eventWeights     bool
}

// Largest is the greatest size of a value. It leaves room for sums.
const Largest = 1e290

// New makes a sample of finite values. To spare a copy it keeps the slice, and reorders it.
// Values of zero weight are left out.
func New(values []float64, w Weights) (*Sample, error) {
	if len(values) == 0 {
		return nil, errors.New("there are no values")
	}
	if i := slices.IndexFunc(values, func(x float64) bool { return !(math.Abs(x) <= Largest) }); i >= 0 {
		return nil, fmt.Errorf("value %d is %g; every value must be finite, and at most %g in size", i+1, values[i], Largest)
	}
	weights, size, err := w.scaled(len(values))
	if err != nil {
		return nil, err
	}
	s := &Sample{values: values, weights: weights, size: size, eventWeights: weights != nil && !w.Counts}
	s.dropWeightless()
	pairs{s.values, s.weights}.sort(0)
	if weights != nil {
		s.reached = make([]float64, len(s.values)+1)
		floats.CumSum(s.reached[1:], s.weights)
	}
	return s, nil
}

func (s *Sample) dropWeightless() {
	if s.weights == nil {
		return
	}
	kept := 0
	for i, w := range s.weights {
		if w != 0 {
			s.values[kept], s.weights[kept] = s.values[i], w
			kept++
		}
	}
	s.values, s.weights = s.values[:kept], s.weights[:kept]
}

// Len returns the number of values.
func (s *Sample) Len() int { return len(s.values) }

// Min returns the smallest value.
func (s *Sample) Min() float64 { return s.values[0] }

// Max returns the largest value.
func (s *Sample) Max() float64 { return s.values[len(s.values)-1] }

// Whole reports whether every value is a whole number.
func (s *Sample) Whole() bool {
	return !slices.ContainsFunc(s.values, func(x float64) bool { return x != math.Floor(x) })
}

// CDF returns the share of the weight at or below x.
func (s *Sample) CDF(x float64) float64 { return s.before(s.firstAbove(x)) / s.size }

// Quantile interpolates linearly between the ordered values, as NumPy and R do by default. With
// weights that is the mean over a window of one effective value, which for counts gives the
// quantile of the repeated values. It is NaN if p is no probability.
func (s *Sample) Quantile(p float64) float64 {
	switch {
	case !(p >= 0 && p <= 1):
		return math.NaN()
	case p == 0:
		return s.Min()
	case p == 1:
		return s.Max()
	}
	width := min(1, s.size)
	from := p * (s.size - width)
	first := min(int(from), len(s.values)-1)
	if s.weights != nil { // negative weights rule out a binary search
		first = max(slices.IndexFunc(s.reached[1:], func(sum float64) bool { return sum > from }), 0)
	}
	offset := 0.0
	for i, at := first, from; i < len(s.values) && at < from+width; i++ {
		next := min(max(s.before(i+1), at), from+width)
		offset += (next - at) * (s.values[i] - s.values[first])
		at = next
	}
	return s.values[first] + offset/width
}

func (s *Sample) weight(i int) float64 {
	if s.weights == nil {
		return 1
	}
	return s.weights[i]
}

// before returns the weight of the values with an index below i.
func (s *Sample) before(i int) float64 {
	if s.weights == nil {
		return float64(i)
	}
	return s.reached[i]
}

func (s *Sample) firstAbove(x float64) int {
	return sort.Search(len(s.values), func(i int) bool { return s.values[i] > x })
}

func (s *Sample) firstFrom(x float64) int { return sort.SearchFloat64s(s.values, x) }

// distinct yields each different value with its total weight.
func (s *Sample) distinct(yield func(x, weight float64) bool) {
	total := 0.0
	for i, x := range s.values {
		total += s.weight(i)
		if i+1 < len(s.values) && s.values[i+1] == x {
			continue
		}
		if !yield(x, total) {
			return
		}
		total = 0
	}
}
