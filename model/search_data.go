package model

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/hist"
)

// checkData refuses data that are no Poisson counts in the bins that are used. Their stored errors tell:
// weighted or scaled events have other errors than counts do. So do pseudo-data, which stand for counts.
func (b builder) checkData(background *hist.Histogram) error {
	if i := slices.IndexFunc(b.Data.Sums, func(n float64) bool { return n < 0 }); i >= 0 {
		return fmt.Errorf("data: bin %d holds %g; a count cannot be negative", i+1, b.Data.Sums[i])
	}
	counts, variances := b.Data.Sums, b.Data.TotalVariances()
	if variances == nil || holdsSimulation(b.Data, background) {
		return nil
	}
	unusual, tooLarge, equalWeights := -1, false, true
	for i, variance := range variances {
		if b.asked.Bin(i) < 0 || variance == 0 {
			continue
		}
		least, most := hist.PoissonErrors(counts[i])
		if size := math.Sqrt(variance); !tooLarge && (size < least || size > most) {
			unusual, tooLarge = i, size > most
		}
		const tolerance = 0.01 // for single precision
		events := counts[i] * counts[i] / variance
		equalWeights = equalWeights && math.Abs(events-math.Round(events)) < tolerance
	}
	switch {
	case unusual < 0:
	case tooLarge || equalWeights:
		return fmt.Errorf("data: bin %d holds %g with an error of %.3g, where a count has about %.3g, so they may be weighted or scaled events, or pseudo-data; "+
			"give the events without weights, or add :poisson after the histogram's name to take the contents as counts",
			unusual+1, counts[unusual], math.Sqrt(variances[unusual]), math.Sqrt(counts[unusual]))
	default:
		b.note("the data store smaller errors than counts have, so they are taken for pseudo-data, and their errors are not used")
	}
	return nil
}

// holdsSimulation reports whether data were made from the simulated background, perhaps with a signal.
// They then have its contents, or else all of its variance and a mean weight like its own.
func holdsSimulation(data, background *hist.Histogram) bool {
	const rounding, weightRatio = 1e-3, 2
	if floats.EqualFunc(data.Sums, background.Sums, func(n, b float64) bool { return math.Abs(n-b) <= rounding*math.Abs(b) }) {
		return true
	}
	own, simulated := data.Total(), background.Total()
	return simulated.Variance > 0 && own.Variance*simulated.Sum <= weightRatio*simulated.Variance*own.Sum &&
		floats.EqualFunc(data.Variances, background.Variances, func(v, w float64) bool { return v >= (1-rounding)*w })
}
