package infer

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/model"
)

// A GroupImpact is what the uncertainty of the signal strength loses, in
// quadrature, when a group of parameters is held at the best fit.
type GroupImpact struct {
	Name       string   `json:"name"`
	Parameters []string `json:"parameters"`
	Uncertainty
}

// Parts lists the total, statistical and systematic uncertainties, and then the groups.
func (r *RankResult) Parts() []GroupImpact {
	return append([]GroupImpact{
		{Name: "Total", Uncertainty: r.Total}, {Name: "Statistical", Uncertainty: r.Statistical}, {Name: "Systematic", Uncertainty: r.Systematic},
	}, r.Groups...)
}

// perBinGroup holds the constrained parameters that act on one bin and are in no other group.
const perBinGroup = "per-bin statistics"

// groups returns the members of each group.
func (d *diagnosis) groups(patterns map[string][]string) (map[string][]int, error) {
	groups, grouped := map[string][]int{}, make([]bool, len(d.Parameters))
	join := func(group string, i int) {
		if i != d.poi && !d.Parameters[i].Fixed {
			groups[group], grouped[i] = append(groups[group], i), true
		}
	}
	for i, p := range d.Parameters {
		for _, group := range p.Groups {
			join(group, i)
		}
	}
	for _, group := range slices.Sorted(maps.Keys(patterns)) {
		members, err := d.source.MatchParameters(patterns[group]...)
		if err != nil {
			return nil, fmt.Errorf("group %q: %w", group, err)
		}
		for _, i := range members {
			join(group, i)
		}
		if groups[group] == nil {
			return nil, fmt.Errorf("group %q has no free nuisance parameter; give it other patterns", group)
		}
	}
	for _, i := range slices.Concat(d.Objective.Blocks()...) {
		if !grouped[i] && d.Parameters[i].Constraint.Shape != model.Unconstrained {
			join(perBinGroup, i)
		}
	}
	for group, members := range groups {
		slices.Sort(members)
		groups[group] = slices.Compact(members)
	}
	return groups, nil
}

// systematics lists the constrained parameters, other than the given ones.
func (d *diagnosis) systematics(except ...int) (constrained []int) {
	for i, p := range d.Parameters {
		if !p.Fixed && p.Constraint.Shape != model.Unconstrained && !slices.Contains(except, i) {
			constrained = append(constrained, i)
		}
	}
	return constrained
}

// breakDown finds the signal strength's interval with nothing held, with the systematics held, and with each group held.
// It returns the fits along the first.
func (d *diagnosis) breakDown(r *RankResult, groups map[string][]int) (fitted [][]float64, err error) {
	poi, best := d.poi, d.Best
	names, held := slices.Sorted(maps.Keys(groups)), [][]int{nil, d.systematics(poi)}
	for _, name := range names {
		held = append(held, groups[name])
	}
	found := make([]interval, len(held))
	err = d.Each(d.threads, len(held), nil, func(fit *profile.Fit, k int) (err error) {
		for _, i := range held[k] {
			fit.Hold(i, best.X[i])
		}
		found[k], err = intervalOf(fit, poi, 1)
		return err
	})
	if err != nil {
		return nil, err
	}
	d.explainEnds(found[0].ends, poi)
	distances := func(ends [2]float64) Uncertainty {
		for side, bound := range d.bounds(poi) {
			if ends[side] == bound {
				ends[side] = missing
			}
		}
		return Uncertainty{best.At - ends[0], ends[1] - best.At}
	}
	r.Total, r.Statistical = distances(found[0].ends), distances(found[1].ends)
	r.Systematic, r.Groups = r.Total.less(r.Statistical), nil
	for k, name := range names {
		group := GroupImpact{Name: name, Uncertainty: r.Total.less(distances(found[k+2].ends))}
		for _, i := range groups[name] {
			group.Parameters = append(group.Parameters, d.name(i))
		}
		r.Groups = append(r.Groups, group)
	}
	slices.SortStableFunc(r.Groups, func(a, b GroupImpact) int { return cmp.Compare(size(b.Down, b.Up), size(a.Down, a.Up)) })
	return found[0].fitted, nil
}

// less subtracts in quadrature.
func (u Uncertainty) less(part Uncertainty) Uncertainty {
	subtract := func(a, b float64) float64 { return math.Sqrt(max(a*a-b*b, 0)) }
	return Uncertainty{subtract(u.Down, part.Down), subtract(u.Up, part.Up)}
}
