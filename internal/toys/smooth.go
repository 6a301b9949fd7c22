package toys

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
)

// Where events are not few, the statistic is a smooth function of S plus a small residual, whose distribution changes slowly
// with S. So each value of S can borrow the residuals of the toys around it, from a local linear regression (Cleveland,
// J. Am. Stat. Assoc. 74 (1979) 829). The toys then measure a mean and a width, and not a count in a tail, which takes far fewer.

// A smoother smooths at one tested mu.
type smoother struct {
	*interpolator
	law *standInLaw
	// separation is the width of S, and sigma that of the best fit. reach is the pull at which its lower bound holds it.
	separation, sigma, reach float64

	histogram          *pullHistogram
	residuals, weights []float64 // of one cell's donors
}

func (in *interpolator) newSmoother(guide likelihood.Contrast, law *standInLaw) *smoother {
	separation := guide.Separation()
	sigma := math.Abs(in.mu-in.Base[in.poi]) / separation
	return &smoother{interpolator: in, law: law, separation: separation, sigma: sigma, reach: (in.mu - in.Like.Lower[in.poi]) / sigma}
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

// replace fills the Sample with bins of the pull, in place of the strata of the toys. Those are in order of S.
// It leaves the Sample alone if the data lie too far out for the law of S to be known there.
func (m *smoother) replace(s *Sample, toys []toy, observed float64) {
	const (
		cellWidth, aroundData = 0.25, 3 // in standard deviations of S
		faintest              = 1e-5    // the least probability of a cell that is worth filling for its own sake
		fewestDonors          = 24
	)
	pulls, width := make([]float64, len(toys)), cellWidth*m.separation
	for i, t := range toys {
		pulls[i] = m.pull(t)
	}
	unknown := !m.law.knows(observed) || observed < m.law.means[tested] && m.law.between(observed-m.separation, observed)[tested] == 0
	if unknown || len(toys) < fewestDonors || !finite.Is(floats.Sum(pulls)) {
		return
	}
	// The window narrows as the toys grow, at the rate that balances bias and variance.
	window := max(int(math.Pow(float64(len(toys)), 0.8)), fewestDonors)
	m.histogram = newPullHistogram(m.binWidth(toys, pulls))
	for from := m.law.low; m.law.covers(from); from += width {
		centre, p := from+width/2, m.law.between(from, from+width)
		inTail := centre < m.law.means[tested] && centre > min(observed-aroundData*m.separation, m.law.means[alternative])
		if most := max(p[tested], p[alternative]); most == 0 || most < faintest && !inTail {
			continue
		}
		first := sort.Search(len(toys)-window, func(i int) bool { return toys[i+window].place-centre > centre-toys[i].place })
		m.fillCell(centre, width/2, toys[first:][:window], pulls[first:][:window])
	}

	// No bin may straddle the data, or the point where the statistic leaves 0.
	cuts := []float64{0, profile.Pull(s.Observed, m.reach), -math.Sqrt(s.Observed)}
	if m.Statistic == Ratio {
		cuts = []float64{s.Observed}
	}
	s.entries, s.factors = slices.DeleteFunc(s.entries, func(e entry) bool { return e.stratum > 0 }), s.factors[:1]
	s.smooth = true
	for ends, masses := range m.histogram.bins(cuts) {
		s.addBin(m.statisticOf(ends[0]), m.statisticOf(ends[1]), masses)
	}
}

// binWidth returns a small share of the pull's standard deviation. That is nominally known, but nuisance parameters can compress it.
func (m *smoother) binWidth(toys []toy, pulls []float64) float64 {
	const share, mostCompressed = 0.08, 0.1
	nominal := 1.0
	if m.Statistic == Ratio {
		nominal = 2 * m.separation
	}
	mean, middle := floats.Sum(pulls)/float64(len(pulls)), toys[len(toys)/2].standIn
	var ofPulls, ofStandIn float64
	for i, pull := range pulls {
		ofPulls += math.Abs(pull - mean)
		ofStandIn += math.Abs(toys[i].standIn - middle)
	}
	return share * min(max(m.separation*ofPulls/cmp.Or(ofStandIn, 1), mostCompressed*nominal), nominal)
}

// fillCell adds the pulls of all data whose S is within some distance of a centre.
// They are those of the regression line, with the residuals of some donors added.
func (m *smoother) fillCell(centre, half float64, donors []toy, pulls []float64) {
	level, gradient, moments := regress(donors, pulls, centre)
	if !finite.Is(level + gradient) {
		return
	}
	m.residuals, m.weights = slices.Grow(m.residuals[:0], len(donors))[:len(donors)], slices.Grow(m.weights[:0], len(donors))[:len(donors)]
	for i := range donors {
		m.residuals[i] = pulls[i] - level - gradient*(donors[i].standIn-centre)
	}
	lower, upper := m.law.between(centre-half, centre), m.law.between(centre, centre+half)
	for h := range moments {
		// The residuals' whole distribution changes with S, so the donors are reweighted to centre on the cell, as far as they can.
		offset, spread := moments[h].meanAndSpread()
		tilt := 0.0
		if spread > 0 {
			tilt = min(max(-offset/spread, -1), 1) / spread
		}
		for i := range donors {
			m.weights[i] = donors[i].weights[h] * max(1+tilt*(donors[i].standIn-centre-offset), 0)
		}
		// The jitter and the bins widen the distribution by a variance v. Moving each value by v/2 times
		// the slope of the log-density undoes that to first order (compare Tweedie's formula: Efron, J. Am. Stat. Assoc. 106 (2011) 1602).
		blur := square(m.law.jitter) + square(min(m.histogram.step/math.Abs(2*gradient), half))
		sharpened := level
		if score := math.Log(upper[h]/lower[h]) / half; finite.Is(score) {
			sharpened += gradient * blur / 2 * score
		}
		m.histogram.setResiduals(donors, m.weights, m.residuals)
		m.histogram.spread(h, sharpened-gradient*half, sharpened+gradient*half, func(share float64) float64 {
			return m.law.below(centre + (2*share-1)*half)[h]
		})
	}
}

// sums holds those of a weight, times 1, x and x^2.
type sums struct{ w, x, xx float64 }

func (s *sums) add(w, x float64) { s.w, s.x, s.xx = s.w+w, s.x+w*x, s.xx+w*x*x }

// meanAndSpread gives no spread where only rounding errors would.
func (s sums) meanAndSpread() (mean, spread float64) {
	const rounding = 1e-12
	if s.w == 0 {
		return 0, 0
	}
	mean = s.x / s.w
	if variance := s.xx/s.w - mean*mean; variance > rounding*mean*mean {
		spread = math.Sqrt(variance)
	}
	return mean, spread
}

// regress returns the line of the pulls in x = S - centre, by weighted least squares, and the sums of x under each hypothesis.
func regress(toys []toy, pulls []float64, centre float64) (level, gradient float64, each [2]sums) {
	var y, xy float64
	for i := range toys {
		w, x := &toys[i].weights, toys[i].standIn-centre
		each[tested].add(w[tested], x)
		each[alternative].add(w[alternative], x)
		y += (w[tested] + w[alternative]) * pulls[i]
		xy += (w[tested] + w[alternative]) * x * pulls[i]
	}
	both := sums{each[0].w + each[1].w, each[0].x + each[1].x, each[0].xx + each[1].xx}
	mean, spread := both.meanAndSpread()
	if spread > 0 {
		gradient = (xy - mean*y) / both.w / square(spread)
	}
	return y/cmp.Or(both.w, 1) - gradient*mean, gradient, each
}

func square(x float64) float64 { return x * x }
