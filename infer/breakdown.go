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

// A GroupImpact is what the uncertainty of a parameter of interest loses, in
// quadrature, when a group of parameters is held at the best fit.
type GroupImpact struct {
	Name       string   `json:"name"`
	Parameters []string `json:"parameters"`
	Uncertainty
}

// Parts lists the total, statistical and systematic uncertainties, and then the groups.
func (r Ranking) Parts() []GroupImpact {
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
		if !d.source.IsPOI(d.name(i)) && !d.Parameters[i].Fixed {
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

// systematics lists the constrained parameters, other than those of interest and the given ones.
func (d *diagnosis) systematics(except ...int) (constrained []int) {
	for i, p := range d.Parameters {
		if !p.Fixed && p.Constraint.Shape != model.Unconstrained && !slices.Contains(except, i) && !d.source.IsPOI(p.Name) {
			constrained = append(constrained, i)
		}
	}
	return constrained
}

// breakDown finds each parameter of interest's interval with nothing held, with the systematics held, and with each group held.
// It returns the fits along the first kind.
func (k ranker) breakDown(groups map[string][]int) (fitted [][]float64, err error) {
	held := [][]int{nil, k.systematics()}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		held = append(held, groups[name])
	}
	best, found := k.Best, make([]interval, len(k.pois)*len(held))
	err = k.Each(k.threads, len(found), nil, func(fit *profile.Fit, task int) (err error) {
		for _, i := range held[task%len(held)] {
			fit.Hold(i, best.X[i])
		}
		found[task], err = intervalOf(fit, k.pois[task/len(held)], 1)
		return err
	})
	if err != nil {
		return nil, err
	}
	for n, poi := range k.pois {
		own := found[n*len(held):]
		k.setParts(&k.rankings[n], poi, own, groups)
		fitted = append(fitted, own[0].fitted...)
	}
	return fitted, nil
}

// setParts takes one parameter's intervals, in the order of breakDown.
func (d *diagnosis) setParts(r *Ranking, poi int, found []interval, groups map[string][]int) {
	best := d.Best.X[poi]
	d.explainEnds(found[0].ends, poi)
	distances := func(ends [2]float64) Uncertainty {
		for side, bound := range d.bounds(poi) {
			if ends[side] == bound {
				ends[side] = missing
			}
		}
		return Uncertainty{best - ends[0], ends[1] - best}
	}
	r.Total, r.Statistical = distances(found[0].ends), distances(found[1].ends)
	r.Systematic, r.Groups = r.Total.less(r.Statistical), nil
	for k, name := range slices.Sorted(maps.Keys(groups)) {
		group := GroupImpact{Name: name, Uncertainty: r.Total.less(distances(found[k+2].ends))}
		for _, i := range groups[name] {
			group.Parameters = append(group.Parameters, d.name(i))
		}
		r.Groups = append(r.Groups, group)
	}
	slices.SortStableFunc(r.Groups, func(a, b GroupImpact) int { return cmp.Compare(size(b.Down, b.Up), size(a.Down, a.Up)) })
}

// less subtracts in quadrature.
func (u Uncertainty) less(part Uncertainty) Uncertainty {
	subtract := func(a, b float64) float64 { return math.Sqrt(max(a*a-b*b, 0)) }
	return Uncertainty{subtract(u.Down, part.Down), subtract(u.Up, part.Up)}
}
