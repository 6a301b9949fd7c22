package likelihood

import (
	"cmp"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// A Peak is a parameter without a constraint that moves a peak along its channel. Any excess may give it a minimum.
type Peak struct {
	Parameter int
	positions []float64 // in order
}

// A Nudge is a small step in a parameter that moves a border, such as an end point. If another sample can explain the events beyond
// the border, each of them is a barrier between two minima.
type Nudge struct {
	Parameter int
	Step      float64
}

// Nudges lists those that matter for the present data.
func (o *Objective) Nudges() []Nudge {
	if o.nudges == nil || !templatesOf(o.parts[0].state).besideEvents {
		return nil
	}
	return o.nudges
}

// addPeaks takes in those of a survey.
func (l *Likelihood) addPeaks(s *survey) {
	l.nudges = append(l.nudges, s.nudges...)
	for i, p := range l.Parameters {
		known := slices.IndexFunc(l.Peaks, func(peak Peak) bool { return peak.Parameter == i })
		switch positions := slices.Compact(slices.Sorted(slices.Values(s.positions[i]))); {
		case !roams(p) || len(positions) < 2:
		case known < 0:
			l.Peaks = append(l.Peaks, Peak{i, positions})
		case len(positions) > len(l.Peaks[known].positions):
			l.Peaks[known].positions = positions
		}
	}
}

// MayHaveValleys reports whether the profile along a parameter may have several minima.
func (l *Likelihood) MayHaveValleys(parameter int) bool {
	return l.Switches > 0 || l.Peaks != nil || slices.Contains(l.Multimodal, parameter)
}

// Positions returns values of the parameter, in order, between which the peak moves by about its standard deviation.
func (p Peak) Positions() []float64 { return p.positions }

// A scoredPosition says how well a peak fits there, with all else held: by the score test for any yield, and by ln L for its present one.
type scoredPosition struct{ at, score, gain float64 }

// AppendPeakRivals adds the values of a Peak's parameter, within some bounds, near which a minimum may lie that is lower than the one at x.
// signed says that the peak may turn into a dip. Events count as lying on their nearest nodes.
func (o *Objective) AppendPeakRivals(dst []float64, peak Peak, x []float64, lower, upper float64, signed bool) []float64 {
	const mostByScore, mostByGain, leastShare = 3, 2, 0.2 // the last is of the present squared score
	t := &o.parts[0]
	y, own := t.state.(*templateState), int32(slices.Index(t.parameters, peak.Parameter))
	y.fitting, y.near = true, nil
	y.addUp(gather(t.x, x, t.parameters))
	rest, yields := slices.Clone(y.total), make([]float64, len(y.total))
	kernel.AddScaled(rest, -1, y.yieldsMovedBy(yields, own))
	present := y.scorePeak(yields, rest)

	var scan []scoredPosition
	for _, at := range peak.positions {
		if t.x[own] = at; lower <= at && at <= upper {
			y.addUp(t.x)
			scored := y.scorePeak(y.yieldsMovedBy(yields, own), rest)
			if scored.at = at; signed {
				scored.score = math.Abs(scored.score)
			}
			scan = append(scan, scored)
		}
	}
	best := func(most int, merit func(scoredPosition) float64, least float64) {
		var tops []scoredPosition
		for k, here := range scan {
			before, after := scan[max(k-1, 0)], scan[min(k+1, len(scan)-1)]
			isPresent := before.at <= x[peak.Parameter] && x[peak.Parameter] <= after.at && math.Abs(present.gain) > negligible
			if merit(here) > least && merit(here) >= max(merit(before), merit(after)) && !isPresent {
				tops = append(tops, here)
			}
		}
		slices.SortStableFunc(tops, func(a, b scoredPosition) int { return cmp.Compare(merit(b), merit(a)) })
		for _, top := range tops[:min(most, len(tops))] {
			dst = appendNew(dst, top.at)
		}
	}
	if math.Abs(present.gain) > negligible {
		const slack = 3 // in ln L, for what the other parameters may gain
		best(mostByGain, func(p scoredPosition) float64 { return p.gain }, present.gain-max(slack, math.Abs(present.gain)/2))
	}
	best(mostByScore, func(p scoredPosition) float64 { return p.score }, math.Sqrt(leastShare)*math.Abs(present.score))
	return dst
}

// yieldsMovedBy sets dst to the sum, by bin, of the samples whose densities take a parameter.
func (y *templateState) yieldsMovedBy(dst []float64, parameter int32) []float64 {
	clear(dst)
	for _, d := range y.shapers {
		if s := y.samples[d.sample]; !d.asleep && slices.Contains(d.Parameters, int(parameter)) {
			kernel.AddScaled(dst[s.bin:][:s.length], 1, y.yield[s.cell:][:s.length])
		}
	}
	return dst
}

// scorePeak compares the data with some yields on top of the rest. Where those are undefined, it gives the worst of marks.
func (y *templateState) scorePeak(yields, rest []float64) (p scoredPosition) {
	var slope, variance float64
	for bin, n := range y.data {
		if math.IsNaN(n) || yields[bin] == 0 {
			continue
		}
		ratio := yields[bin] / larger(rest[bin], faintNode)
		slope += n*ratio - yields[bin]
		variance += yields[bin] * ratio
		if p.gain -= yields[bin]; n > 0 {
			p.gain += n * math.Log1p(ratio)
		}
	}
	if p.score = slope / math.Sqrt(variance); math.IsNaN(p.score + p.gain) {
		return scoredPosition{score: 0, gain: math.Inf(-1)}
	}
	return p
}
