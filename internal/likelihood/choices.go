package likelihood

import (
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/model"
)

// A choiceCost is what -ln L gains from the part that a discrete parameter picks, beyond the least that any part gives.
type choiceCost struct {
	index  int
	excess []float64
	least  float64
}

// addChoices lists those of the model's densities.
func (l *Likelihood) addChoices(m *model.Model, moves func(parameter string) bool) error {
	for _, c := range m.Channels {
		for _, s := range c.Samples {
			for d := range s.Density.All {
				if d.Kind != model.Choice {
					continue
				}
				cost, err := newChoiceCost(d, moves)
				if err != nil {
					return fmt.Errorf("channel %q, sample %q: %w", c.Name, s.Name, err)
				}
				cost.index = slices.IndexFunc(l.Parameters, func(p model.Parameter) bool { return p.Name == d.Index })
				l.choiceCosts = append(l.choiceCosts, cost)
			}
		}
	}
	return nil
}

func newChoiceCost(d *model.Density, moves func(parameter string) bool) (cost choiceCost, err error) {
	for i := range d.Parts {
		for inner := range d.Parts[i].All {
			if inner.Kind == model.Choice {
				return cost, fmt.Errorf("the choice by %q lies within that by %q; list all the functions in one choice", inner.Index, d.Index)
			}
		}
		free := slices.DeleteFunc(d.Parts[i].Parameters(), func(name string) bool { return !moves(name) })
		cost.excess = append(cost.excess, d.Penalty*float64(len(free)))
	}
	cost.least = slices.Min(cost.excess)
	for i := range cost.excess {
		cost.excess[i] -= cost.least
	}
	return cost, nil
}

// ChoiceCost returns the part of the Objective at x that pays for the parameters of the functions that are chosen.
// The cheapest choice costs nothing: its penalty is in the Constant.
func (l *Likelihood) ChoiceCost(x []float64) (sum float64) {
	for _, c := range l.choiceCosts {
		if part := x[c.index]; part >= 0 && part < float64(len(c.excess)) { // or else the density has no value
			sum += c.excess[int(part)]
		}
	}
	return sum
}
