package profile

import (
	"math"
	"slices"
)

// Summed is At for the sum of the likelihoods of all choices, in place of the largest. Its Value is -ln of that.
// Combinations that Alternatives leaves out count as the product of their single changes.
func (f *Fit) Summed(at float64) (Tangent, error) {
	lowest, err := f.At(at)
	if err != nil {
		return Tangent{}, err
	}
	held := f.On(f.Fitter)
	held.Hold(f.along, at)
	held.Best, held.alternatives = lowest, nil
	others := held.Alternatives()
	lowest = held.Best
	// A weight is a likelihood over the lowest's, with its derivative.
	type weight struct{ value, slope float64 }
	weigh := func(p Point) weight {
		value := math.Exp(lowest.Value - p.Value)
		return weight{value, value * (lowest.Slope - p.Slope)}
	}
	times := func(a, b weight) weight { return weight{a.value * b.value, a.slope*b.value + a.value*b.slope} }
	changed := func(p Point) (picks [][2]int) {
		for _, e := range f.Objective.Envelopes {
			if p.X[e.Index] != lowest.X[e.Index] {
				picks = append(picks, [2]int{e.Index, int(p.X[e.Index])})
			}
		}
		return picks
	}
	singles, sums := map[[2]int]weight{}, slices.Repeat([]weight{{value: 1}}, len(lowest.X))
	for _, p := range others {
		if picks, w := changed(p), weigh(p); len(picks) == 1 {
			singles[picks[0]] = w
			sums[picks[0][0]].value += w.value
			sums[picks[0][0]].slope += w.slope
		}
	}
	total := weight{value: 1}
	for _, sum := range sums {
		total = times(total, sum)
	}
	for _, p := range others {
		fitted, assumed := weigh(p), weight{value: 1}
		for _, pick := range changed(p) {
			assumed = times(assumed, singles[pick])
		}
		total.value += fitted.value - assumed.value
		total.slope += fitted.slope - assumed.slope
	}
	return Tangent{at, lowest.Value - math.Log(total.value), lowest.Slope - total.slope/total.value}, nil
}
