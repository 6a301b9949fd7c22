package present

import (
	"cmp"
	"math"
	"slices"
)

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func isNumber(x float64) bool { return !math.IsNaN(x) }

// each returns one value for each item.
func each[T, V any](items []T, value func(T) V) []V {
	return indexed(len(items), func(i int) V { return value(items[i]) })
}

func orZero(x float64) float64 { return either(math.IsNaN(x), 0, x) }

// falling returns the indices below n, with the highest score first.
func falling(n int, score func(int) float64) []int {
	indices, scores := indexed(n, func(i int) int { return i }), indexed(n, score)
	slices.SortStableFunc(indices, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return indices
}

// highest returns the first of those, up to most of them, in rising order.
func highest(n, most int, score func(int) float64) []int {
	return slices.Sorted(slices.Values(falling(n, score)[:min(n, most)]))
}

func pick[T any](all []T, indices []int) []T {
	return each(indices, func(i int) T { return all[i] })
}

// only returns the items that pass a test.
func only[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// indexed returns a value for each index below n.
func indexed[V any](n int, value func(int) V) []V {
	values := make([]V, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}
