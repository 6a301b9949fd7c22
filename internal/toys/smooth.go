package toys

import (
	"math"
	"slices"
	"sort"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
)

// Where events are not few, the statistic is a smooth function of L plus a small residual, whose distribution changes
// slowly with L. As L is the likelihood ratio, that distribution is the same under both hypotheses. So each value of L can
// borrow the residuals of the toys around it, from a local linear regression (Cleveland, J. Am. Stat. Assoc. 74 (1979) 829).
// The toys then measure a mean and a width in place of a count in a tail, which takes ten to a hundred times fewer.

// A smoother does that at one tested mu.
type smoother struct {
	*interpolator
	law *ratioLaw
	// separation is the width of L, and sigma that of the best fit. reach is the pull at which its lower bound holds it.
	separation, sigma, reach float64
	// faintest is the least mass of a cell that is worth filling.
	faintest float64
}

// cellWidth is that of a stratum, in standard deviations of L.
const cellWidth = 0.1

// newSmoother returns nil if the plan forbids smoothing, or if the data lie too far out for the law of L to be known there.
func (in *interpolator) newSmoother(c likelihood.Contrast, law *ratioLaw, observed toy) *smoother {
	const bulk, belowObserved = 1e-5, 1e-3 // a cell is filled if it has that mass, or that share of the data's cell
	separation := c.Separation()
	half := cellWidth * separation / 2
	faintest := min(bulk, belowObserved*law.mass(observed.ratio-half, observed.ratio+half))
	if !in.Smooth || !(faintest > noise) {
		return nil
	}
	sigma := math.Abs(in.mu-in.Alternative[in.poi]) / separation
	return &smoother{in, law, separation, sigma, (in.mu - in.Like.Lower[in.poi]) / sigma, faintest}
}

// pull returns a rising function of the tested mu less the best fit, from which the statistic follows, and which is nearly linear in L.
func (m *smoother) pull(t toy) float64 {
	best := t.record[muHat]
	switch {
	case m.Statistic == Ratio:
		return t.statistic
	case best > m.mu && m.Statistic == Upper:
		return (m.mu - best) / m.sigma
	case best > m.mu:
		return -math.Sqrt(t.statistic)
	case m.reach == 0:
		return t.record.node(m.above)[slope] * m.sigma / 2
	}
	return profile.Pull(t.statistic, m.reach)
}

func (m *smoother) statisticOf(pull float64) float64 {
	switch m.Statistic {
	case Ratio:
		return pull
	case Upper:
		pull = max(pull, 0)
	}
	return profile.Statistic(pull, m.reach)
}

// replace fills the Sample with cells of L, in place of the strata of the toys. Those are in order of L.
func (m *smoother) replace(s *Sample, toys []toy) {
	const fewestDonors, goldenRatio = 24, 0.6180339887498949
	pulls := make([]float64, len(toys))
	for i, t := range toys {
		pulls[i] = m.pull(t)
	}
	if len(toys) < fewestDonors || slices.ContainsFunc(pulls, func(pull float64) bool { return math.IsInf(pull, 0) }) {
		return
	}
	// The window narrows as the toys grow, at the rate that balances bias and variance.
	window := max(int(math.Pow(float64(len(toys)), 0.8)), fewestDonors)
	donors := max(window/4, fewestDonors)
	s.entries, s.factors = slices.DeleteFunc(s.entries, func(e entry) bool { return e.stratum > 0 }), s.factors[:1]
	cell, width, turn := make([]toy, donors), cellWidth*m.separation, 0.0
	for from := m.law.low; m.law.covers(from); from += width {
		mass := m.law.mass(from, from+width)
		if mass < m.faintest {
			continue
		}
		centre := from + width/2
		first := sort.Search(len(toys)-window, func(i int) bool { return toys[i+window].place-centre > centre-toys[i].place })
		gradient := regress(toys[first:][:window], pulls[first:][:window])
		// Each cell takes some of the window, and the golden ratio makes neighbours take the others.
		for k := range cell {
			turn = math.Mod(turn+goldenRatio, 1)
			i := first + int(turn*float64(window))
			low := from + width*float64(k)/float64(donors)
			ratio := low + width/float64(2*donors)
			cell[k].entry = entry{
				statistic: m.statisticOf(pulls[i] + gradient*(ratio-toys[i].ratio)), ratio: ratio,
				mass: toys[i].mass * m.law.mass(low, low+width/float64(donors)), group: toys[i].group,
			}
		}
		s.addStratum(cell, mass)
	}
}

// regress returns the slope of the pulls by L, by weighted least squares.
func regress(toys []toy, pulls []float64) float64 {
	var sum, x, y, xx, xy float64
	for i := range toys {
		w, dx := toys[i].mass, toys[i].ratio-toys[0].ratio
		sum += w
		x += w * dx
		y += w * pulls[i]
		xx += w * dx * dx
		xy += w * dx * pulls[i]
	}
	if spread := xx - x*x/sum; spread > 0 {
		return (xy - x*y/sum) / spread
	}
	return 0
}
