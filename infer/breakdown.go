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
// quadrature, when a group of parameters is held at the best fit. Of very many groups, only the largest have that Uncertainty.
type GroupImpact struct {
	Name       string   `json:"name"`
	Parameters []string `json:"parameters"`
	Uncertainty
	// Global is the sum in quadrature of its parameters' global impacts.
	Global float64 `json:"global"`
}

// Parts lists the total, statistical and systematic uncertainties, and then the groups. Last is any global impact that those leave out.
func (r Ranking) Parts() []GroupImpact {
	global := cmp.Or(r.Global, &GlobalUncertainty{missing, missing, missing, missing})
	parts := append([]GroupImpact{
		{Name: "Total", Uncertainty: r.Total, Global: global.Total},
		{Name: "Statistical", Uncertainty: r.Statistical, Global: global.Statistical},
		{Name: "Systematic", Uncertainty: r.Systematic, Global: global.Systematic},
	}, r.Groups...)
	if len(r.Groups) > 0 && global.Ungrouped > 0 {
		parts = append(parts, GroupImpact{Name: "In no group", Uncertainty: Uncertainty{missing, missing}, Global: global.Ungrouped})
	}
	return parts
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
func (k ranker) breakDown(groups map[string][]int, sensitivities []*sensitivity) (fitted [][]float64, err error) {
	defer k.begin("splitting the uncertainty")()
	names := slices.Sorted(maps.Keys(groups))
	chosen := k.chooseGroups(names, groups, sensitivities)
	held := [][]int{nil, k.systematics()}
	for _, name := range chosen {
		held = append(held, groups[name])
	}
	best, found := k.Best, make([]interval, len(k.pois)*len(held))
	err = k.Each(k.threads, len(found), k.options.Progress, func(fit *profile.Fit, task int) (err error) {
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
		r := &k.rankings[n]
		r.Reference = k.reference(poi)
		conditional := k.setParts(r, poi, own, chosen)
		r.Global, r.Groups = sensitivities[n].globalUncertainty(groups), nil
		for _, name := range names {
			group := GroupImpact{Name: name, Uncertainty: Uncertainty{missing, missing}, Global: sensitivities[n].globalSum(groups[name])}
			if u, held := conditional[name]; held {
				group.Uncertainty = u
			}
			for _, i := range groups[name] {
				group.Parameters = append(group.Parameters, k.name(i))
			}
			r.Groups = append(r.Groups, group)
		}
		slices.SortStableFunc(r.Groups, func(a, b GroupImpact) int {
			return cmp.Or(cmp.Compare(size(b.Down, b.Up), size(a.Down, a.Up)), cmp.Compare(size(b.Global), size(a.Global)))
		})
		fitted = append(fitted, own[0].fitted...)
	}
	k.noteGlobal(groups)
	return fitted, nil
}

// chooseGroups returns, in order, the groups to hold in fits. Where all would take long, those are the ones whose parameters have the
// largest post-fit impacts in quadrature, on each parameter of interest.
func (k ranker) chooseGroups(names []string, groups map[string][]int, sensitivities []*sensitivity) (chosen []string) {
	const most, refitsPerInterval = 30, 4 // the second in parameters, each of which takes four quick fits
	if len(names) <= most || k.refitsAll(refitsPerInterval*len(names)*len(k.pois), sensitivities) {
		return names
	}
	for _, s := range sensitivities {
		scores := make([]float64, len(names))
		for g, name := range names {
			for _, i := range groups[name] {
				scores[g] = math.Hypot(scores[g], size(s.column[i]/s.errors.Sigma(i)))
			}
		}
		for _, g := range descending(scores)[:most] {
			chosen = append(chosen, names[g])
		}
	}
	slices.Sort(chosen)
	chosen = slices.Compact(chosen)
	if len(chosen) < len(names) {
		k.notes.add("of %d groups, the %d whose parameters have the largest impacts were held in fits, and the others have only global impacts; "+
			"the option RefitAll holds each", len(names), len(chosen))
	}
	return chosen
}

// setParts takes one parameter's intervals, in the order of breakDown. It returns the uncertainty of each group that was held.
func (d *diagnosis) setParts(r *Ranking, poi int, found []interval, held []string) map[string]Uncertainty {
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
	r.Systematic = r.Total.less(r.Statistical)
	conditional := map[string]Uncertainty{}
	for k, name := range held {
		conditional[name] = r.Total.less(distances(found[k+2].ends))
	}
	return conditional
}

// less subtracts in quadrature.
func (u Uncertainty) less(part Uncertainty) Uncertainty {
	subtract := func(a, b float64) float64 { return math.Sqrt(max(a*a-b*b, 0)) }
	return Uncertainty{subtract(u.Down, part.Down), subtract(u.Up, part.Up)}
}
