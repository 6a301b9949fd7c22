package root

import (
	"errors"
	"math"
	"slices"
	"sort"
)

// A histogram keeps its first entries in a buffer if it has an automatic range, or after SetBuffer or
// SetDefaultBufferSize, and is written with them still there. ROOT bins them when the contents are first asked
// for. This file does the same, to the rules of TH1::BufferEmpty and THLimitsFinder in ROOT 6.40.

// pending reads fBuffer, and returns the entries that are not yet in the bins: each a weight and a value on each axis.
func pending(c *cursor, dimensions int) []float64 {
	size := c.int32()
	if c.int8() == 0 || size == 0 {
		return nil
	}
	buffer := &cursor{data: c.take(8 * size)}
	entries := buffer.float64() // It is negative once they are binned.
	if c.failed = c.failed || !(entries*float64(dimensions+1) < float64(size)); c.failed || entries <= 0 {
		return nil
	}
	values := make([]float64, int(entries)*(dimensions+1))
	for i := range values {
		values[i] = buffer.float64()
	}
	return values
}

// fill bins the pending entries of a histogram whose cells are of the given kind.
func (h *th1) fill(buffer []float64, kind byte) error {
	entries := slices.Collect(slices.Chunk(buffer, len(h.axes)+1))
	for d := range h.axes {
		values := make([]float64, len(entries))
		for i, entry := range entries {
			values[i] = entry[1+d]
		}
		if err := h.fitAxis(&h.axes[d], values); err != nil {
			return err
		}
	}
	for _, entry := range entries {
		weight, cell := entry[0], 0
		for d, a := range slices.Backward(h.axes) {
			cell = cell*(a.bins+2) + a.find(entry[1+d])
		}
		if len(h.variances) == 0 && weight != 1 && h.bits&isNotWeighted == 0 { // The first weight switches Sumw2 on.
			for _, sum := range h.sums {
				h.variances = append(h.variances, math.Abs(sum))
			}
		}
		if len(h.variances) > 0 {
			h.variances[cell] += weight * weight
		}
		h.sums[cell] = addToCell(h.sums[cell], weight, kind)
	}
	return nil
}

// addToCell adds in the arithmetic of the histogram's type.
func addToCell(sum, weight float64, kind byte) float64 {
	switch kind {
	case 'D':
		return sum + weight
	case 'F':
		return float64(float32(sum) + float32(weight))
	}
	return max(-capacity(kind), min(sum+math.Trunc(weight), capacity(kind)))
}

// fitAxis gives an automatic axis its range, and widens one that may be extended, to hold the finite values.
func (h *th1) fitAxis(a *axis, values []float64) error {
	const remedy = "; call BufferEmpty before writing it"
	values = slices.DeleteFunc(values, func(x float64) bool { return x-x != 0 })
	if len(values) == 0 {
		if a.isAutomatic() {
			return errors.New("it has an automatic range, and no finite entry to choose it from")
		}
		return nil
	}
	ends := []float64{slices.Min(values), slices.Max(values)}
	switch {
	case a.isAutomatic() && (h.bits&hasPowerOfTwoRange != 0 || a.bits&isInteger != 0):
		return errors.New("its automatic range is by kAutoBinPTwo or kIsInteger, which is not supported" + remedy)
	case a.isAutomatic():
		a.low, a.high = automaticRange(a.bins, ends[0], ends[1])
		return nil
	case a.bits2&canExtend == 0 || a.bits2&isAlphanumeric != 0 || a.low <= ends[0] && ends[1] < a.high:
		return nil
	case a.edges != nil || slices.ContainsFunc(h.sums, func(sum float64) bool { return sum != 0 }):
		return errors.New("the entries in its buffer would extend an axis that has contents or unequal bins" + remedy)
	case len(h.axes) == 1:
		values = ends // With more axes, ROOT extends it entry by entry.
	}
	for _, x := range values {
		for x < a.low {
			a.low -= a.high - a.low
		}
		for x >= a.high {
			a.high += a.high - a.low
		}
	}
	return nil
}

// find returns the bin of x, as TAxis::FindBin does: NaN is in the overflow.
func (a *axis) find(x float64) int {
	switch {
	case x < a.low:
		return 0
	case !(x < a.high):
		return a.bins + 1
	case a.edges != nil:
		return binOf(a.edges, x)
	}
	width := (a.high - a.low) / float64(a.bins)
	return sort.Search(a.bins, func(i int) bool { return a.low+float64(float64(i)*width) > x })
}

// binOf returns the bin that includes x, counted from 1, with 0 for the underflow.
func binOf(edges []float64, x float64) int {
	return sort.Search(len(edges), func(i int) bool { return edges[i] > x })
}

// automaticRange returns the ends of an axis for values from least to most: round numbers within a tenth
// of their spread, or else a hundredth of it beyond them.
func automaticRange(bins int, least, most float64) (low, high float64) {
	if least == most {
		least, most = least-1, most+1
	}
	spread := most - least
	low, high = least-0.1*spread, most+0.1*spread
	if least >= 0 {
		low = max(low, 0)
	}
	if most <= 0 {
		high = min(high, 0)
	}
	low, high = roundRange(bins, low, high)
	return min(low, least-0.01*spread), max(high, most+0.01*spread)
}

// roundRange moves the ends of a range inwards to multiples of a round step, or outwards if that leaves nothing.
func roundRange(bins int, low, high float64) (float64, float64) {
	const (
		mostSteps = 1e9  // From zero to the range; past this, ROOT does not round.
		fewBins   = 5    // With more, the step is refined if it gives just half of them.
		onAStep   = 1e-4 // An end this near to a multiple, in steps, stays there.
	)
	below := func(x float64) float64 { // Unlike Floor, it lowers a whole negative number.
		if x < 0 {
			return math.Trunc(x) - 1
		}
		return math.Trunc(x)
	}
	var step, first, last float64
	for divisions := max(bins, 2); ; divisions++ {
		step = roundStep((high - low) / float64(divisions))
		if !(math.Abs(low/step) <= mostSteps) {
			return low, high
		}
		first, last = below(low/step), below(high/step+1.00001)
		if bins <= fewBins || 2*(last-first) != float64(bins) {
			break
		}
	}
	outerLow, outerHigh := first*step, last*step
	if bins == 1 && last-first != 1 {
		step *= 2
	}
	innerLow, innerHigh := outerLow, outerHigh
	if low-outerLow >= onAStep*step {
		innerLow += step
	}
	if outerHigh-high >= onAStep*step {
		innerHigh -= step
	}
	if innerLow >= innerHigh {
		return outerLow, outerHigh
	}
	return innerLow, innerHigh
}

// roundStep rounds a width up to 1, 2 or 5 times a power of ten.
func roundStep(width float64) float64 {
	const rounding = 1e-10
	exponent := math.Trunc(math.Log10(width))
	if width <= 1 {
		exponent--
	}
	for _, digit := range []float64{1, 2, 5} {
		if width*math.Pow(10, -exponent)-rounding <= digit {
			return digit * math.Pow(10, exponent)
		}
	}
	return math.Pow(10, exponent+1)
}
