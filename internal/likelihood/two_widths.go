package likelihood

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/model"
)

// A twoWidths is a Gaussian constraint whose width depends on the side of the measurement on which its parameter lies.
type twoWidths struct {
	parameter int
	model.Constraint
}

// precisionAt returns 1/sigma^2 on the side of x.
func (t twoWidths) precisionAt(x, aux []float64) float64 {
	sigma := t.Width(x[t.parameter] - aux[t.parameter])
	return 1 / (sigma * sigma)
}

// law returns that of the measurement. It lies above the parameter when the parameter lies below it, so the widths change sides.
func (t twoWidths) law(x []float64) dist.SplitNormal {
	return dist.SplitNormal{Mode: x[t.parameter], Below: t.Sigma, Above: t.SigmaBelow}
}

// A tabulated is the part of a Contrast's L that comes from a measurement of two widths. That is not linear in the measurement,
// and its characteristic function has no closed form. So it is listed on a grid about the base.
type tabulated struct {
	masses, logRatios []float64 // under the base, and L
}

func (t twoWidths) tabulate(x, base []float64) (table tabulated) {
	const sigmas, stepsPerSigma, mostSteps = 10, 20, 2000
	reach := sigmas * max(t.Sigma, t.SigmaBelow)
	steps := int(min(stepsPerSigma*reach/min(t.Sigma, t.SigmaBelow), mostSteps))
	own, other := t.law(x), t.law(base)
	for _, at := range floats.Span(make([]float64, 2*steps+1), other.Mode-reach, other.Mode+reach) {
		if mass := dist.PDF(other, at); mass > 0 {
			table.masses = append(table.masses, mass)
			table.logRatios = append(table.logRatios, own.LogPDF(at)-other.LogPDF(at))
		}
	}
	floats.Scale(1/floats.Sum(table.masses), table.masses)
	return table
}

// tilted returns the base's masses times exp(exponents), normalised, and the logarithm of what they summed to.
func (t tabulated) tilted(exponents []float64) (masses []float64, logSum float64) {
	masses = slices.Clone(exponents)
	for j, mass := range t.masses {
		masses[j] += math.Log(mass)
	}
	logSum = floats.LogSumExp(masses)
	for j, logMass := range masses {
		masses[j] = math.Exp(logMass - logSum)
	}
	return masses, logSum
}

// squaredSeparation is Hellinger's, which is g^2 for one width.
func (t tabulated) squaredSeparation() float64 {
	_, logOverlap := t.tilted(floats.ScaleTo(make([]float64, len(t.masses)), 0.5, t.logRatios))
	return max(-8*logOverlap, 0)
}

// blendTables does for the tables what Blend does for the rest.
func blendTables(contrasts []Contrast, weights []float64) (tables []tabulated, shift float64) {
	for i, first := range contrasts[0].tables {
		sum := make([]float64, len(first.masses))
		for k, c := range contrasts {
			floats.AddScaled(sum, weights[k], c.tables[i].logRatios)
		}
		_, logSum := first.tilted(sum)
		floats.AddConst(-logSum, sum)
		tables, shift = append(tables, tabulated{first.masses, sum}), shift-logSum
	}
	return tables, shift
}

// addTable adds a measurement's part in L under a hypothesis, with a tilt.
func (k *Cumulants) addTable(t, under tabulated, tilt float64) {
	masses, logSum := t.tilted(floats.AddScaledTo(make([]float64, len(t.masses)), under.logRatios, tilt, t.logRatios))
	_, untilted := t.tilted(under.logRatios)
	mean := floats.Dot(masses, t.logRatios)
	var centred tabulated
	for j, mass := range masses {
		if residual := t.logRatios[j] - mean; mass > impossibleCount*impossibleCount {
			k.Variance += mass * residual * residual
			centred.masses, centred.logRatios = append(centred.masses, mass), append(centred.logRatios, residual)
		}
	}
	k.Mean += mean
	k.LogNormaliser += logSum - untilted
	k.tables = append(k.tables, centred)
}

// convolve multiplies a characteristic function, at multiples of a frequency, by that of the table.
func (t tabulated) convolve(dst []complex128, spacing float64) {
	for len(dst) > 0 && dst[len(dst)-1] == 0 {
		dst = dst[:len(dst)-1]
	}
	sums := make([]complex128, len(dst))
	for i, mass := range t.masses {
		phase, turn := complex(mass, 0), cmplx.Rect(1, spacing*t.logRatios[i])
		for j := range sums {
			sums[j] += phase
			phase *= turn
		}
	}
	for j, sum := range sums {
		dst[j] *= sum
	}
}
