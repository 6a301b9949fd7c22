package infer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/likelihood"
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

// groupsOf returns the members of each group.
func groupsOf(l *likelihood.Binned, patterns map[string][]string) (map[string][]int, error) {
	groups, grouped := map[string][]int{}, make([]bool, len(l.Parameters()))
	join := func(group string, i int) {
		if i != l.POI() && !l.Parameters()[i].Fixed {
			groups[group], grouped[i] = append(groups[group], i), true
		}
	}
	for i, p := range l.Parameters() {
		for _, group := range p.Groups {
			join(group, i)
		}
	}
	for _, group := range slices.Sorted(maps.Keys(patterns)) {
		members, err := l.Model().MatchParameters(patterns[group]...)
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
	for _, i := range slices.Concat(l.Blocks()...) {
		if !grouped[i] && l.Parameters()[i].Constraint.Shape != model.Unconstrained {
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
func (f *bestFit) systematics(except ...int) (constrained []int) {
	for i, p := range f.likelihood.Parameters() {
		if !p.Fixed && p.Constraint.Shape != model.Unconstrained && !slices.Contains(except, i) {
			constrained = append(constrained, i)
		}
	}
	return constrained
}

// breakDown finds the signal strength's interval with nothing held, with the systematics held, and with each group held.
func (f *bestFit) breakDown(ctx context.Context, r *RankResult, groups map[string][]int) error {
	poi, best := f.likelihood.POI(), f.curve.Best
	names, held := slices.Sorted(maps.Keys(groups)), [][]int{nil, f.systematics(poi)}
	for _, name := range names {
		held = append(held, groups[name])
	}
	ends := make([][2]float64, len(held))
	err := f.refit(ctx, len(held), nil, func(r *refitter, k int) (err error) {
		for _, i := range held[k] {
			r.hold(i, best.X[i])
		}
		ends[k], err = r.crossings(ctx, poi, 1)
		return err
	})
	if err != nil {
		return err
	}
	f.explainEnds(ends[0], poi)
	distances := func(ends [2]float64) Uncertainty {
		for side, bound := range f.bounds(poi) {
			if ends[side] == bound {
				ends[side] = missing
			}
		}
		return Uncertainty{best.At - ends[0], ends[1] - best.At}
	}
	r.Total, r.Statistical = distances(ends[0]), distances(ends[1])
	r.Systematic, r.Groups = r.Total.less(r.Statistical), nil
	for k, name := range names {
		group := GroupImpact{Name: name, Uncertainty: r.Total.less(distances(ends[k+2]))}
		for _, i := range groups[name] {
			group.Parameters = append(group.Parameters, f.name(i))
		}
		r.Groups = append(r.Groups, group)
	}
	slices.SortStableFunc(r.Groups, func(a, b GroupImpact) int { return cmp.Compare(size(b.Down, b.Up), size(a.Down, a.Up)) })
	return nil
}

// less subtracts in quadrature.
func (u Uncertainty) less(part Uncertainty) Uncertainty {
	subtract := func(a, b float64) float64 { return math.Sqrt(max(a*a-b*b, 0)) }
	return Uncertainty{subtract(u.Down, part.Down), subtract(u.Up, part.Up)}
}
