package study

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat"

	"github.com/wilks-hep/wilks/internal/contour"
	"github.com/wilks-hep/wilks/internal/minimize"
)

// Far out, the global p-value is the mean number of separate places where sqrt(q0) exceeds z. That number is
// a known function of z, whose constants a few toys give at low levels, where such excursions are many (Gross and Vitells).

// The levels of sqrt(q0) at which excursions are counted.
const (
	axisLevel                     = 1.0
	lowPlaneLevel, highPlaneLevel = 0.7, 1.8
)

// excursions describes a field that is known at the points (x) or (x, y), and NaN at those that failed.
// Along one axis it gives, for each pair of neighbours, 1 if the level lies between them. In a plane
// it gives the Euler characteristic, the connected parts less their holes, above each level.
func excursions(x, y, field []float64) (counts []float64) {
	if y == nil {
		order := make([]int, len(x))
		floats.Argsort(slices.Clone(x), order)
		order = slices.DeleteFunc(order, func(i int) bool { return math.IsNaN(field[i]) })
		for k := 1; k < len(order); k++ {
			if counts = append(counts, 0); (field[order[k-1]] > axisLevel) != (field[order[k]] > axisLevel) {
				counts[k-1] = 1
			}
		}
		return counts
	}
	surface, err := contour.New(x, y, field)
	if err != nil {
		return nil
	}
	counts = make([]float64, 2)
	for k, level := range []float64{lowPlaneLevel, highPlaneLevel} {
		for _, ring := range surface.Above(level) {
			area := 0.0 // twice that, and negative around a hole
			for i := range ring[1:] {
				area += (ring[i][0] - ring[i+1][0]) * (ring[i][1] + ring[i+1][1])
			}
			counts[k] += math.Copysign(1, area)
		}
	}
	return counts
}

// extrapolate returns the ratio of the global p-value to the local one at a significance z, and its Monte Carlo error.
func (e *excess) extrapolate(dimensions int, z float64) (factor, mcError float64) {
	if len(e.excursions) == 0 {
		return missing, missing
	}
	count := inPlane
	if dimensions == 1 {
		count = alongLine
	}
	n, nError := count(e.excursions, z)
	scale := math.Exp(-z*z/2 - unitNormal.LogSurvival(z))
	return 1 + scale*n, scale * nError
}

// alongLine returns N in the number of excursions Phi(-z) + N exp(-z^2/2), as the sum of each step's upcrossings.
func alongLine(toys [][]float64, z float64) (n, mcError float64) {
	rates, totals := make([]float64, len(toys[0])), make([]float64, len(toys))
	for i, crossed := range toys {
		floats.AddScaled(rates, 0.5*math.Exp(axisLevel*axisLevel/2)/float64(len(toys)), crossed)
		totals[i] = floats.Sum(crossed)
	}
	for _, rate := range rates {
		angle, err := minimize.Root(func(angle float64) float64 { return upcrossings(angle, axisLevel) - rate }, 0, math.Pi, 1e-9)
		if err != nil {
			angle = math.Pi // more crossings than any correlation gives
		}
		n += upcrossings(angle, z)
	}
	if n == 0 {
		return 0, 0
	}
	mean, spread := stat.MeanStdDev(totals, nil)
	return n, n * stat.StdErr(spread, float64(len(toys))) / mean
}

// upcrossings returns exp(z^2/2) times the probability that one unit Gaussian is below z and another above, if
// their correlation is the cosine of an angle: Owen's 2 T(z, tan(angle/2)). For close points it is angle/(2 pi) at
// every z, as Gross and Vitells have it for a continuous scan; between distant ones it falls, to the local p-value.
func upcrossings(angle, z float64) float64 {
	integrand := func(t float64) float64 { return math.Exp(-math.Pow(z*math.Tan(t), 2) / 2) }
	return quad.Fixed(integrand, 0, min(angle/2, math.Atan2(8, z)), 24, nil, 0) / math.Pi
}

// inPlane returns N1 + N2 z in the mean Euler characteristic Phi(-z) + (N1 + N2 z) exp(-z^2/2).
func inPlane(toys [][]float64, z float64) (n, mcError float64) {
	at := func(level, euler float64) float64 {
		return (euler - math.Exp(unitNormal.LogSurvival(level))) * math.Exp(level*level/2)
	}
	mean, spread := stat.MeanStdDev(column(toys, func(euler *[]float64) float64 {
		low, high := at(lowPlaneLevel, (*euler)[0]), at(highPlaneLevel, (*euler)[1])
		return high + (high-low)*(z-highPlaneLevel)/(highPlaneLevel-lowPlaneLevel)
	}), nil)
	return max(mean, 0), stat.StdErr(spread, float64(len(toys)))
}
