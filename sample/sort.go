package sample

import (
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/finite"
)

// pairs are finite values, and their weights or nil.
type pairs struct{ values, weights []float64 }

func (p pairs) Len() int           { return len(p.values) }
func (p pairs) Less(i, j int) bool { return p.values[i] < p.values[j] }

func (p pairs) Swap(i, j int) {
	p.values[i], p.values[j] = p.values[j], p.values[i]
	if p.weights != nil {
		p.weights[i], p.weights[j] = p.weights[j], p.weights[i]
	}
}

func (p pairs) slice(from, to int) pairs {
	if p.weights == nil {
		return pairs{values: p.values[from:to]}
	}
	return pairs{p.values[from:to], p.weights[from:to]}
}

const (
	maxBuckets = 512
	maxLevels  = 8
	fewValues  = 24
)

// sort deals the values in place into buckets of equal width, and then sorts each. On millions of
// values that is several times faster than comparing them, which would be most of a description's time.
func (p pairs) sort(level int) {
	if p.Len() <= fewValues {
		for i := range p.values {
			for j := i; j > 0 && p.Less(j, j-1); j-- {
				p.Swap(j, j-1)
			}
		}
		return
	}
	low, high := floats.Min(p.values), floats.Max(p.values)
	if low == high {
		return
	}
	buckets := min(p.Len(), maxBuckets)
	scale := (float64(buckets) - 0.5) / (high - low)
	if level == maxLevels || scale == 0 || !finite.Is(scale) { // the values span too many orders of magnitude
		sort.Sort(p)
		return
	}
	var ends [maxBuckets]int
	p.deal(ends[:buckets], low, scale)
	from := 0
	for _, to := range ends[:buckets] {
		if to-from > 1 {
			p.slice(from, to).sort(level + 1)
		}
		from = to
	}
}

// deal moves each value to bucket (x - low) scale, and notes where the buckets end. Each swap puts
// one value in its place for good, and does not wait for the swap before it.
func (p pairs) deal(ends []int, low, scale float64) {
	for _, x := range p.values {
		ends[int((x-low)*scale)]++
	}
	var next [maxBuckets]int
	total := 0
	for b, count := range ends {
		next[b], ends[b] = total, total+count
		total += count
	}
	for left := total; left > 0; {
		for b, end := range ends {
			left -= end - next[b]
			for i := next[b]; i < end; i++ {
				home := &next[int((p.values[i]-low)*scale)]
				p.Swap(i, *home)
				*home++
			}
		}
	}
}
