package infer

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/model"
)

// A GlobalUncertainty splits an uncertainty by the measurements whose fluctuations cause it. Each count and each auxiliary measurement
// is shifted by its error, and the changes of the best fit add in quadrature (Pinto et al.,
// Eur. Phys. J. C 84 (2024) 593). The changes are taken to first order.
type GlobalUncertainty struct {
	// Total is the Statistical part, from the data, and the Systematic one, from the auxiliary measurements, in quadrature.
	// It is the Hessian error wherever the yields are linear in the parameters, or fit the data exactly.
	Total       float64 `json:"total"`
	Statistical float64 `json:"statistical"`
	Systematic  float64 `json:"systematic"`
	// Ungrouped is the share of the Systematic part that is in no group.
	Ungrouped float64 `json:"ungrouped"`
}

// globalImpact is the covariance times the force of a shifted measurement a on its parameter x: -sigma_a d^2(-ln L)/(dx da).
func (s *sensitivity) globalImpact(i int) float64 {
	if s == nil {
		return missing
	}
	switch p := s.Parameters[i]; {
	case p.Fixed || p.Constraint.Shape == model.Unconstrained:
		return missing
	case p.Constraint.Shape == model.Gaussian:
		return s.column[i] / p.Constraint.Width(s.Best.X[i]-s.Data.Auxiliary()[i])
	case s.column[i] == 0:
		return 0
	default:
		return s.column[i] * math.Sqrt(s.Data.Auxiliary()[i]) / s.Best.X[i]
	}
}

// globalSum adds the global impacts of some parameters in quadrature.
func (s *sensitivity) globalSum(parameters []int) float64 {
	if s == nil {
		return missing
	}
	variance := 0.0
	for _, i := range parameters {
		impact := size(s.globalImpact(i))
		variance += impact * impact
	}
	return math.Sqrt(variance)
}

// statistical shifts each count n by its square root. That moves the best fit by sqrt(n)/nu times the derivative of its mean nu
// along the column. A constraint on a parameter of interest counts as data, and events count as lying on their nearest nodes.
func (s *sensitivity) statistical() float64 {
	const leastCount = 1e-4 // below which the likelihood takes a bin for empty
	means := func(x []float64) []float64 { return s.probe.Means(nil, x) }
	slopes, fitted := s.derivative(means), means(s.Best.X)
	variance := 0.0
	for bin, count := range s.Data[1] {
		if count >= leastCount || count > 0 && s.Objective.IsNode(bin) {
			relative := slopes[bin] / fitted[bin]
			variance += count * relative * relative
		}
	}
	sum := math.Sqrt(variance)
	for _, poi := range s.Objective.POIs {
		sum = math.Hypot(sum, size(s.globalImpact(poi.Parameter)))
	}
	return sum
}

func (s *sensitivity) globalUncertainty(groups map[string][]int) *GlobalUncertainty {
	if s == nil {
		return nil
	}
	memberships, systematics := s.memberships(groups), s.systematics()
	u := &GlobalUncertainty{Statistical: s.statistical(), Systematic: s.globalSum(systematics)}
	u.Total = math.Hypot(u.Statistical, u.Systematic)
	u.Ungrouped = s.globalSum(slices.DeleteFunc(systematics, func(i int) bool { return memberships[i] > 0 }))
	return u
}

// memberships counts the groups that each parameter is in.
func (d *diagnosis) memberships(groups map[string][]int) []int {
	counts := make([]int, len(d.Parameters))
	for _, members := range groups {
		for _, i := range members {
			counts[i]++
		}
	}
	return counts
}

// noteGlobal says where global impacts do not add up to what a reader expects.
func (k ranker) noteGlobal(groups map[string][]int) {
	const tolerance = 0.1
	memberships := k.memberships(groups)
	if slices.ContainsFunc(k.systematics(), func(i int) bool { return memberships[i] > 1 }) {
		k.notes.add("some parameters are in several groups, so the groups' global impacts add up to more than the systematic one")
	}
	reason := "the yields are not linear in the parameters"
	if k.Objective.Penalties > 0 {
		reason = "a penalty adds to that error, and is no measurement"
	}
	for n, poi := range k.pois {
		global, sigma := k.rankings[n].Global, k.errors.Sigma(poi)
		if global != nil && !k.atBound(poi) && math.Abs(global.Total/sigma-1) > tolerance {
			k.notes.add("the global impacts on %q add up to %s, and its Hessian error is %s: %s",
				k.name(poi), round.Number(global.Total), round.Number(sigma), reason)
		}
	}
}
