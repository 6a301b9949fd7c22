package bayes

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/nuts"
	"github.com/wilks-hep/wilks/internal/parallel"
	"github.com/wilks-hep/wilks/mc"
)

// logIntegral returns the logarithm of the target's integral, by bridge sampling (Meng and Wong, Statistica Sinica 6 (1996) 831).
// Each half of the chains is bridged to a normal fitted to the other: one fitted to the same draws would bias the result.
func (e *ensemble) logIntegral() estimate {
	halves := [2][]walker{e.walkers[:chains/2], e.walkers[chains/2:]}
	var parts [2]estimate
	err := parallel.For(e.ctx, e.options.Threads, 2, func(_, h int) error {
		proposal := e.fitNormal(pool(halves[1-h], 0), e.normal)
		parts[h] = bridge(e.logRatios(halves[h], proposal, uint64(h)))
		return nil
	})
	if err != nil {
		return estimate{math.NaN(), math.Inf(1)}
	}
	return estimate{(parts[0].value + parts[1].value) / 2, math.Hypot(parts[0].err, parts[1].err) / 2}
}

// logRatios returns ln(target/proposal) at the draws of some chains, and at draws from the proposal.
func (e *ensemble) logRatios(walkers []walker, proposal *normal, key uint64) (drawn, proposed nuts.Series) {
	const proposalsPerDraw = 3 // they cost one gradient, and a draw many
	logPeak := proposal.metric.LogDet() / 2
	for _, held := range e.held {
		if !held {
			logPeak -= math.Log(2*math.Pi) / 2
		}
	}
	size := len(e.held)
	offset, u, scratch := make([]float64, size), make([]float64, size), make([]float64, size)
	for _, w := range walkers {
		ratios := make([]float64, len(w.draws))
		for n, draw := range w.draws {
			ratios[n] = proposal.metric.Square(floats.SubTo(offset, draw, proposal.mean))/2 - logPeak - w.values[n]
		}
		drawn = append(drawn, ratios)
	}
	rng, potential := mc.Stream(e.options.Seed, e.key, chains+key), e.newPotential()
	ratios := make([]float64, proposalsPerDraw*len(walkers)*e.length())
	for n := 0; n < len(ratios) && e.ctx.Err() == nil; n++ {
		proposal.deviate(offset, scratch, rng)
		ratios[n] = math.Inf(-1)
		if nuts.Within(floats.AddTo(u, proposal.mean, offset), e.lower, e.upper) {
			ratios[n] = proposal.metric.Square(offset)/2 - logPeak - potential(u, scratch)
		}
	}
	return drawn, nuts.Series{ratios}
}

// bridge finds the ln Z at which the two samples agree on the overlap of the two densities.
// The error follows from that of each mean (Frühwirth-Schnatter, Econometrics J. 7 (2004) 143), and is infinite if they hardly overlap.
func bridge(drawn, proposed nuts.Series) estimate {
	const (
		fewestShared      = 3        // effective draws in the overlap
		margin, tolerance = 30, 1e-5 // of the search for ln Z
		widest            = 600      // short of an underflow; draws at another mode lie far beyond
	)
	sorted := drawn.Sorted()
	share := float64(len(sorted)) / float64(len(sorted)+len(proposed[0]))
	overlaps := func(logZ float64) (ofDrawn, ofProposed nuts.Series) {
		return drawn.Map(func(r float64) float64 { return 1 / (share*math.Exp(r-logZ) + 1 - share) }),
			proposed.Map(func(r float64) float64 { return 1 / (share + (1-share)*math.Exp(logZ-r)) })
	}
	logZ, err := minimize.Root(func(logZ float64) float64 {
		a, b := overlaps(logZ)
		return math.Log(a.Average() / b.Average())
	}, sorted[0]-margin, min(sorted[len(sorted)-1], sorted[0]+widest)+margin, tolerance)
	a, b := overlaps(logZ)
	if err != nil || !(a.Average()*float64(len(sorted)) > fewestShared) {
		return estimate{math.NaN(), math.Inf(1)}
	}
	overlap, errorOfDrawn := a.Mean()
	_, errorOfProposed := b.Mean()
	return estimate{logZ, math.Hypot(errorOfDrawn, errorOfProposed) / overlap}
}
