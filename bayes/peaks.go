package bayes

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A peak is a normal approximation to one mode of the posterior in the parameters of interest. A point near
// it is its mean, plus the sum of z[k] times direction k, plus a remainder in the nuisances; and z is standard normal.
type peak struct {
	*normal
	directions [][]float64
	// logVolume is that of a unit of z, in the parameters of interest. logWeight is Laplace's, less a constant.
	logVolume, logWeight float64
}

// aroundPeaks returns the target over all parameters of a measurement. No peak is wider than a parameter's spread over them all.
func (p *problem) aroundPeaks(spreads []float64) *target {
	const negligible = 15 // in the logarithm of a weight
	t := p.targetAt(p.profile.Best.X)
	t.priors = p.interest
	for _, d := range t.priors {
		t.held[d.parameter] = false
	}
	var normals []*normal
	for _, v := range p.valleys {
		normals = append(normals, t.normalAt(v.X, spreads))
	}
	t.start = t.newNormal(slices.Clone(normals[0].mean), slices.Clone(normals[0].extra))
	for k, d := range t.priors {
		sigma := min(math.Sqrt(t.start.variance(d.parameter)), spreads[k])
		if d.isSteep(sigma) && slices.ContainsFunc(normals, func(n *normal) bool { return n.mean[d.parameter] < d.from+4*sigma }) {
			t.transform(d.parameter, d.from, sigma/2)
		}
	}
	t.transformFactors()
	for _, n := range normals {
		t.peaks = append(t.peaks, t.newPeak(n))
	}
	slices.SortStableFunc(t.peaks, func(a, b peak) int { return cmp.Compare(b.logWeight, a.logWeight) })
	best := t.peaks[0]
	t.peaks = slices.DeleteFunc(t.peaks, func(k peak) bool { return k.logWeight < best.logWeight-negligible })
	t.start, t.fit = best.normal, t.parameters(nil, best.mean)
	t.findModeJumps()
	return t
}

// normalAt approximates the posterior near a minimum, before any transform. The Fisher matrix misses the priors, and a square's curvature at zero.
func (t *target) normalAt(minimum, spreads []float64) *normal {
	x := t.offEdge(minimum)
	extra, diagonal := t.stiffness(minimum), make([]float64, len(x))
	for _, d := range t.priors {
		inside := min(t.profile.Width(minimum, d.parameter, nil), d.to-d.from) / 4
		x[d.parameter] = min(max(x[d.parameter], d.from+inside), d.to-inside)
	}
	t.likelihood.NewMetric(t.profile.Data, x, nil, t.held).Diagonal(diagonal)
	for k, d := range t.priors {
		width := t.profile.Width(x, d.parameter, func(at float64) float64 { return -d.logDensity(at) })
		extra[d.parameter] = max(1/square(2*width)-diagonal[d.parameter], 1/square(2*spreads[k]))
	}
	return t.newNormal(x, extra)
}

// newPeak takes a normal to the target's coordinates, and factors its covariance by Cholesky's method.
func (t *target) newPeak(n *normal) peak {
	const offEdge = 0.01 // in units of a transform's width, as the edge has no coordinate
	for _, s := range t.transforms {
		x := max(n.mean[s.index], s.edge+offEdge*min(s.width, s.parameter(t.start.mean[s.index])-s.edge))
		n.mean[s.index] = s.coordinate(x)
		n.extra[s.index] *= square(s.slope(x))
	}
	k := peak{normal: t.newNormal(n.mean, n.extra)}
	for _, d := range t.priors {
		direction := covarianceColumn(k.metric, len(k.mean), d.parameter)
		for _, earlier := range k.directions {
			floats.AddScaled(direction, -earlier[d.parameter], earlier)
		}
		floats.Scale(1/math.Sqrt(direction[d.parameter]), direction)
		k.directions = append(k.directions, direction)
		k.logVolume += math.Log(direction[d.parameter])
	}
	k.logWeight = -t.newPotential()(k.mean, make([]float64, len(k.mean))) - k.metric.LogDet()/2
	return k
}

// standardise returns a point's z at a peak.
func (t *target) standardise(k peak, u []float64) []float64 {
	z := make([]float64, len(t.priors))
	for a, d := range t.priors {
		offset := u[d.parameter] - k.mean[d.parameter]
		for b := range a {
			offset -= z[b] * k.directions[b][d.parameter]
		}
		z[a] = offset / k.directions[a][d.parameter]
	}
	return z
}

// peakOf returns the one whose normal is highest at a point.
func (t *target) peakOf(u []float64) (best int) {
	least := math.Inf(1)
	for n, k := range t.peaks {
		z := t.standardise(k, u)
		if depth := floats.Dot(z, z)/2 + k.logVolume; depth < least {
			best, least = n, depth
		}
	}
	return best
}

// carry moves a point to the same place at another peak.
func (t *target) carry(u []float64, from, to peak) {
	for a, z := range t.standardise(from, u) {
		floats.AddScaled(u, -z, from.directions[a])
		floats.AddScaled(u, z, to.directions[a])
	}
	floats.Sub(u, from.mean)
	floats.Add(u, to.mean)
}

// leap tries the Metropolis moves between peaks before a chain's n-th transition: each sign that the likelihood ignores, and some
// pairings of the peaks. Each move is its own inverse, and its Jacobian gives every peak its right weight (Green, Biometrika 82 (1995) 711).
func (t *target) leap(w *walker, n int) {
	const mostPairings = 4
	for _, i := range t.even {
		if t.peaks != nil && !t.isTransformed(i) {
			w.Jump(func(u []float64) float64 {
				u[i] = -u[i]
				return 0
			})
		}
	}
	if len(t.peaks) < 2 {
		return
	}
	tried := min(len(t.peaks), mostPairings)
	for pairing := n * tried; pairing < (n+1)*tried; pairing++ {
		w.Jump(func(u []float64) float64 {
			from := t.peakOf(u)
			to := (pairing + len(t.peaks) - from) % len(t.peaks)
			t.carry(u, t.peaks[from], t.peaks[to])
			if to == from || t.peakOf(u) != to {
				return math.Inf(-1)
			}
			return t.peaks[to].logVolume - t.peaks[from].logVolume
		})
	}
}

// gathered carries draws to the first peak, so that their spread is that of one mode.
func (t *target) gathered(draws [][]float64) [][]float64 {
	if t.peaks == nil {
		return draws
	}
	moved := make([][]float64, len(draws))
	for n, draw := range draws {
		u := slices.Clone(draw)
		t.fold(u)
		for _, s := range t.transforms {
			u[s.index] = draw[s.index]
		}
		t.carry(u, t.peaks[t.peakOf(u)], t.peaks[0])
		moved[n] = u
	}
	return moved
}
