package bayes

import (
	"math"
	"slices"
)

// A modeJump links two modes that no trajectory joins. A systematic whose two variations go the same way
// can explain the data with either sign, and the other parameters may follow it.
type modeJump struct {
	index       int
	here, there []float64
}

// modeJumps returns those from the mode nearest x to the others that have any weight, and lie clear of it.
func (p *problem) modeJumps(x []float64, held []bool) (jumps []modeJump) {
	const clearly, farBelow = 2.5, 10 // in standard deviations, and in ln L
	fit := p.profile.Of(p.profile.Data, x)
	fit.Hold(p.poi, x[p.poi])
	if !held[p.poi] {
		fit.Lower[p.poi], fit.Upper[p.poi] = p.prior.from, p.prior.to
		if p.search && fit.Minimize(x) == nil {
			x = fit.Best.X
		}
	}
	for _, mode := range fit.Modes(farBelow) {
		i := mode.Parameter
		if !p.isOfInterest(i) && max(math.Abs(x[i]), math.Abs(x[i]-mode.X[i])/2) > clearly*math.Sqrt(covarianceColumn(p.precision(x, held), len(x), i)[i]) {
			jumps = append(jumps, modeJump{i, slices.Clone(x), mode.X})
		}
	}
	return jumps
}

// reflect carries x from either mode's side to the other's. It is its own inverse and keeps volumes,
// as a deterministic Metropolis move must (Tierney, Ann. Appl. Probab. 8 (1998) 1).
func (m modeJump) reflect(x []float64) (logJacobian float64) {
	at, middle := x[m.index], (m.here[m.index]+m.there[m.index])/2
	sign := math.Copysign(1, (at-middle)*(m.here[m.index]-middle))
	for i := range x {
		x[i] += sign * (m.there[i] - m.here[i])
	}
	x[m.index] = 2*middle - at
	return 0
}

// findModeJumps looks for rivals to the mode nearest the fit, and puts them in the target's coordinates.
func (t *target) findModeJumps() {
	t.jumps = t.modeJumps(t.fit, t.held)
	for _, m := range t.jumps {
		for _, s := range t.transforms {
			least := min(1, (s.parameter(t.start.mean[s.index])-s.edge)/s.width) / 2 // the edge has no coordinate
			for _, x := range [][]float64{m.here, m.there} {
				x[s.index] = s.coordinate(s.edge + s.width*max((x[s.index]-s.edge)/s.width, least))
			}
		}
	}
}
