package sample

import (
	"math"

	"github.com/wilks-hep/wilks/hist"
)

// Condense returns places and counts that stand for the values in a range, in any sum of a function
// that is smooth over the given resolution. They are few, however many the values are. At a
// resolution of zero they are just the different values. It refuses event weights.
func (s *Sample) Condense(r hist.Range, resolution float64) (places, counts []float64, err error) {
	if s.eventWeights {
		return nil, nil, errEventWeights
	}
	if inside, err := s.Within(r); err == nil { // or else there are none
		for _, n := range inside.condense(resolution) {
			places, counts = append(places, n.from), append(counts, n.count)
		}
	}
	return places, counts, nil
}

// condense returns a few thousand nodes, however large the sample, over which the sum of a smooth
// function such as a log-density is its sum over the sample, to about 1e-10 for each value.
//
// Each run of neighbouring values becomes two nodes that have its first four moments, so the error
// is of fourth order in the run's width. A run is 32 times narrower than its distance from the values
// that lie 3% of the sample away on either side. So it resolves every peak, and the two ends, where
// a density may be singular.
func (s *Sample) condense(widest float64) []cell {
	const narrowness = 32
	if s.eventWeights { // a Gauss rule needs weights of one sign
		negative := s.reweighted(func(w float64) float64 { return max(-w, 0) }).condense(widest)
		for i := range negative {
			negative[i].count *= -1
		}
		return append(s.reweighted(func(w float64) float64 { return max(w, 0) }).condense(widest), negative...)
	}
	away := s.Len() / narrowness
	var nodes []cell
	for from := 0; from < s.Len(); {
		x := s.values[from]
		width := min(x-s.values[max(from-away, 0)], s.values[min(from+away, s.Len()-1)]-x) / narrowness
		to := s.firstAbove(x + min(width, widest))
		nodes = s.appendRun(nodes, from, to)
		from = to
	}
	return nodes
}

// reweighted returns the values with a function of each weight as their count. There may be none left.
func (s *Sample) reweighted(count func(weight float64) float64) *Sample {
	r := &Sample{reached: []float64{0}}
	for i, w := range s.weights {
		w = count(w)
		if w > 0 {
			r.size += w
			r.values, r.weights, r.reached = append(r.values, s.values[i]), append(r.weights, w), append(r.reached, r.size)
		}
	}
	return r
}

// appendRun adds the two-point Gauss rule of the values from one index up to another.
func (s *Sample) appendRun(nodes []cell, from, to int) []cell {
	first, width := s.values[from], s.values[to-1]-s.values[from]
	if width == 0 {
		return append(nodes, node(first, s.before(to)-s.before(from)))
	}
	var count, m1, m2, m3 float64
	for i := from; i < to; i++ {
		w, u := s.weight(i), (s.values[i]-first)/width
		count, m1, m2, m3 = count+w, m1+w*u, m2+w*u*u, m3+w*u*u*u
	}
	m1, m2, m3 = m1/count, m2/count, m3/count
	variance := m2 - m1*m1
	lean := (m3 - m1*(3*variance+m1*m1)) / (2 * variance)
	reach := math.Sqrt(lean*lean + variance)
	if !(variance > 1e-12) { // one value has nearly all the weight
		return append(nodes, node(first+width*m1, count))
	}
	return append(nodes,
		node(first+width*(m1+lean-reach), count*(1+lean/reach)/2),
		node(first+width*(m1+lean+reach), count*(1-lean/reach)/2))
}

// onLattice shares each node among the four nearest whole numbers, by cubic interpolation, so that
// a mass can stand in for a density. Their counts keep the node's moments, and some are negative.
func onLattice(nodes []cell) []cell {
	var whole []cell
	for _, n := range nodes {
		if k := math.Round(n.from); math.Abs(n.from-k) < 1e-9 {
			whole = append(whole, node(k, n.count))
			continue
		}
		k := math.Floor(n.from)
		t := n.from - k
		whole = append(whole,
			node(k-1, -n.count*t*(t-1)*(t-2)/6), node(k, n.count*(t+1)*(t-1)*(t-2)/2),
			node(k+1, -n.count*(t+1)*t*(t-2)/2), node(k+2, n.count*(t+1)*t*(t-1)/6))
	}
	return whole
}
