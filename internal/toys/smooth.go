package toys

import (
	"math"
	"slices"
	"sort"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
)

// Where events are not few, the statistic is a smooth function of S plus a small residual, whose distribution changes slowly
// with S. So each value of S can borrow the residuals of the toys around it, from a local linear regression (Cleveland,
// J. Am. Stat. Assoc. 74 (1979) 829). The toys then measure a mean and a width, and not a count in a tail, which takes far fewer.

// A smoother does that at one tested mu.
type smoother struct {
	*interpolator
	law *standInLaw
	// separation is the width of S, and sigma that of the best fit. reach is the pull at which its lower bound holds it.
	separation, sigma, reach float64
}

func (in *interpolator) newSmoother(guide likelihood.Contrast, law *standInLaw) *smoother {
	separation := guide.Separation()
	sigma := math.Abs(in.mu-in.Base[in.poi]) / separation
	return &smoother{in, law, separation, sigma, (in.mu - in.Like.Lower[in.poi]) / sigma}
}

// pull returns a rising function of the tested mu less the best fit, from which the statistic follows, and which is nearly linear in S.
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

// replace fills the Sample with cells of S, in place of the strata of the toys. Those are in order of S.
// It leaves the Sample alone if the data lie too far out for the law of S to be known there.
func (m *smoother) replace(s *Sample, toys []toy, observed float64) {
	const (
		cellWidth, aroundData = 0.15, 3 // in standard deviations of S
		faintest              = 1e-5    // the least probability of a cell that is worth filling for its own sake
		fewestDonors          = 24
		goldenRatio           = 0.6180339887498949
	)
	pulls, width := make([]float64, len(toys)), cellWidth*m.separation
	for i, t := range toys {
		pulls[i] = m.pull(t)
	}
	unknown := !m.law.knows(observed) || observed < m.law.means[tested] && m.law.between(observed-m.separation, observed)[tested] == 0
	if unknown || len(toys) < fewestDonors || slices.ContainsFunc(pulls, func(pull float64) bool { return math.IsInf(pull, 0) }) {
		return
	}
	// The window narrows as the toys grow, at the rate that balances bias and variance.
	window := max(int(math.Pow(float64(len(toys)), 0.8)), fewestDonors)
	donors := max(window/4, fewestDonors)
	s.entries, s.factors = slices.DeleteFunc(s.entries, func(e entry) bool { return e.stratum > 0 }), s.factors[:1]
	cell, turn := make([]toy, donors), 0.0
	for from := m.law.low; m.law.covers(from); from += width {
		centre, p := from+width/2, m.law.between(from, from+width)
		inTail := centre < m.law.means[tested] && centre > min(observed-aroundData*m.separation, m.law.means[alternative])
		if most := max(p[tested], p[alternative]); most == 0 || most < faintest && !inTail {
			continue
		}
		first := sort.Search(len(toys)-window, func(i int) bool { return toys[i+window].place-centre > centre-toys[i].place })
		gradient := regress(toys[first:][:window], pulls[first:][:window])
		// Each cell takes some of the window, and the golden ratio makes neighbours take the others.
		below, part := m.law.below(from), width/float64(donors)
		for k := range cell {
			turn += goldenRatio
			turn -= math.Floor(turn)
			i, end := first+int(turn*float64(window)), from+part*float64(k+1)
			upTo, donor := m.law.below(end), &toys[i]
			cell[k].statistic, cell[k].group = m.statisticOf(pulls[i]+gradient*(end-part/2-donor.standIn)), donor.group
			for h, weight := range donor.weights {
				cell[k].weights[h] = weight * (upTo[h] - below[h])
			}
			below = upTo
		}
		s.addStratum(cell, p)
	}
}

// regress returns the slope of the pulls by S, by weighted least squares.
func regress(toys []toy, pulls []float64) float64 {
	var sum, x, y, xx, xy float64
	for i := range toys {
		w, dx := toys[i].weights[tested]+toys[i].weights[alternative], toys[i].standIn-toys[0].standIn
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
