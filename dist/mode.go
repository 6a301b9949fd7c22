package dist

import "math"

// Mode returns a value at which the density or mass is greatest. Without a closed form it searches
// around the best of 128 quantiles, so it can miss a spike that holds under 1% of the probability.
func Mode(d Distribution) float64 {
	if own, ok := d.(interface{ mode() float64 }); ok {
		return own.mode()
	}
	return searchMode(d)
}

func searchMode(d Distribution) float64 {
	const n = 128
	grid := make([]float64, n+1)
	best, highest := n/2, math.Inf(-1)
	for i := range grid {
		grid[i] = Quantile(d, min(max(float64(i)/n, 1e-15), 1-1e-15))
		if height := d.LogPDF(grid[i]); height > highest {
			best, highest = i, height
		}
	}
	if peak := localMaximum(d, grid[max(best-1, 0)], grid[min(best+1, n)]); d.LogPDF(peak) >= highest {
		return peak
	}
	return grid[best]
}

// localMaximum returns the first point between from and to at which the density stops rising.
func localMaximum(d Distribution, from, to float64) float64 {
	if d.Support().Discrete {
		return firstWhere(from, to, func(x float64) bool { return d.LogPDF(math.Floor(x)+1) <= d.LogPDF(math.Floor(x)) })
	}
	step := 1e-4 * (to - from)
	return firstWhere(from, to, func(x float64) bool { return d.LogPDF(x+step) <= d.LogPDF(x-step) })
}
