package infer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/toys"
	"github.com/wilks-hep/wilks/model"
)

// An OrderTest asks whether a function fits better than the one before it in its family, by more than its further parameters would by chance.
type OrderTest struct {
	Lower  string `json:"lower"`
	Higher string `json:"higher"`
	// Extra counts those parameters.
	Extra int `json:"extra_parameters"`
	// Ratio is the fall in -2 ln L. F is Fisher's statistic: that fall per Extra parameter, over the
	// higher function's deviance per degree of freedom. Unbinned events have no deviance, and so no F.
	Ratio GoodnessTest `json:"likelihood_ratio"`
	F     GoodnessTest `json:"fisher"`
	// Method is Asymptotic, for the chi-square and F distributions, or Toys of the lower function.
	Method Method `json:"method"`
	Toys   int    `json:"toys,omitempty"`
}

// orderThreshold is the p-value of the likelihood ratio below which the higher order is needed.
const orderThreshold = 0.05

// partsOf returns the densities that one value of an index picks, and all their parts.
func partsOf(m *model.Model, index string, value int) (parts []*model.Density) {
	for _, c := range m.Channels {
		for _, s := range c.Samples {
			for d := range s.Density.All {
				if d.Kind == model.Choice && d.Index == index {
					parts = slices.AppendSeq(parts, d.Parts[value].All)
				}
			}
		}
	}
	return parts
}

// familyOf names the shapes that a function is made of. A formula says nothing of its kin, so it goes by its name without the digits.
func familyOf(m *model.Model, index string, value int, name string) string {
	var kinds []string
	for _, d := range partsOf(m, index, value) {
		if d.Kind == model.Expression {
			stem := strings.Join(strings.FieldsFunc(name, unicode.IsDigit), "")
			return cmp.Or(strings.Trim(stem, " _"), string(d.Kind))
		}
		if d.Parts == nil {
			kinds = append(kinds, string(d.Kind))
		}
	}
	slices.Sort(kinds)
	return strings.Join(slices.Compact(kinds), "+")
}

// testOrders goes up each family.
func (s *functionStudy) testOrders() error {
	families := map[string][]int{}
	for k, f := range s.Functions {
		families[f.Family] = append(families[f.Family], k)
	}
	for k, f := range s.Functions {
		if members := families[f.Family]; members[0] == k {
			if err := s.testFamily(slices.Clone(members)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *functionStudy) testFamily(members []int) error {
	slices.SortStableFunc(members, func(a, b int) int { return s.Functions[a].Free - s.Functions[b].Free })
	members = slices.CompactFunc(members, func(a, b int) bool { return s.Functions[a].Free == s.Functions[b].Free })
	if len(members) < 2 {
		return nil
	}
	recommended := 0
	for n, higher := range members[1:] {
		test, err := s.testOrder(members[n], higher)
		if err != nil {
			return fmt.Errorf("testing %s against %s, %w", test.Higher, test.Lower, err)
		}
		if recommended == n && test.Ratio.P < orderThreshold {
			recommended++
		}
		s.Tests = append(s.Tests, test)
	}
	f := &s.Functions[members[recommended]]
	f.Recommended = true
	switch {
	case recommended == len(members)-1:
		s.notes.add("%s is the highest order of its family, and improves on the one before; add the next to see whether it is enough", f.Name)
	case f.Goodness.Saturated.P < orderThreshold/5:
		s.notes.add("the next order does not improve on %s, but it fits the data badly; look at the higher orders and at other families", f.Name)
	}
	return nil
}

// orderStatistics returns the likelihood ratio and Fisher's F, given the two deviances.
func orderStatistics(lower, higher float64, extra, dof int) (ratio, f float64) {
	ratio = max(lower-higher, 0)
	return ratio, ratio / float64(extra) / (higher / float64(dof))
}

func (s *functionStudy) testOrder(lower, higher int) (OrderTest, error) {
	const local = 0.01 // the least rise in -2 ln L that is no inaccuracy of a fit
	low, high := s.Functions[lower], s.Functions[higher]
	t := OrderTest{Lower: low.Name, Higher: high.Name, Extra: high.Free - low.Free, Method: Asymptotic}
	gain, deviance, dof := low.TwiceNLL-high.TwiceNLL, high.Goodness.Saturated.Statistic, high.Goodness.DOF
	t.Ratio.Statistic, t.F.Statistic = max(gain, 0), missing
	hasF := !s.fits[higher].Objective.Unbinned() && dof > 0 && deviance > chiSquareZero
	if hasF {
		_, t.F.Statistic = orderStatistics(deviance+gain, deviance, t.Extra, dof)
	}
	if gain < -local {
		s.notes.add("%s fits worse than %s, so it does not contain that function, as an F-test supposes", high.Name, low.Name)
	}
	t.Ratio.byChiSquare(t.Extra)
	t.F.P = missing
	if hasF { // dof / (dof + extra F) follows a beta distribution
		share := float64(dof) / (float64(dof) + float64(t.Extra)*t.F.Statistic)
		t.F.P = dist.CDF(dist.Beta{Alpha: float64(dof) / 2, Beta: float64(t.Extra) / 2}, share)
	}
	if method := s.options.Method; method == Asymptotic || method == Auto && s.regular(lower, higher) {
		return t, nil
	}
	return t, s.orderByToys(&t, lower, higher, hasF)
}

// regular reports whether the formulae hold. A further term of a sum has parameters that mean nothing where its share is zero
// (Davies, Biometrika 64 (1977) 247).
func (s *functionStudy) regular(lower, higher int) bool {
	if slices.ContainsFunc(partsOf(s.model, s.Index, higher), func(d *model.Density) bool { return d.Kind == model.Sum }) {
		return false
	}
	return !slices.ContainsFunc([]int{lower, higher}, func(k int) bool {
		d, g := s.fits[k], s.Functions[k].Goodness
		return d.errors.Covariance == nil || slices.Contains(d.errors.Roles, profile.AtBound) || g.Method != Asymptotic || !(g.Saturated.P >= 0)
	})
}

func (s *functionStudy) orderByToys(t *OrderTest, lower, higher int, hasF bool) error {
	const usual = 1000
	truth := s.point(lower)
	c, err := Compile(startingAt(s.background, truth))
	if err != nil {
		return err
	}
	l := c.inner().Likelihood()
	job := toys.From(profile.NewFitter(s.ctx, l).NewFit(l.Observed), truth, s.options.Seed, goodnessStream)
	job.Width = 2
	job.Measure = func(fit *profile.Fit, start []float64, _ int, out []float64) error {
		for k, value := range [...]int{lower, higher} {
			fit.Hold(s.index, float64(value))
			if err := fit.Minimize(start); err != nil {
				return err
			}
			out[k] = 2 * (fit.Best.Value - l.ChoiceCost(fit.Best.X))
		}
		out[0], out[1] = orderStatistics(out[0], out[1], t.Extra, s.Functions[higher].Goodness.DOF)
		return nil
	}
	set := toys.NewSet(job, toys.Runner{Threads: s.options.Threads, Progress: s.options.Progress})
	if err := set.Grow(s.ctx, cmp.Or(s.options.Toys, min(toysFor(l.Cost()), usual))); err != nil {
		return err
	}
	tally, err := set.Tally()
	if tally.Failed > 0 {
		s.notes.add("%d of %d toys are left out of the test of %s, because a fit did not converge from any start", tally.Failed, set.Len(), t.Higher)
	}
	t.Method, t.Toys = Toys, set.Len()-tally.Failed
	t.Ratio.rankAmong(set.Column(0), chiSquareZero)
	if hasF {
		t.F.rankAmong(set.Column(1), chiSquareZero)
	}
	return err
}
