// Package huge allocates long arrays, where the page faults of first touching one cost more than filling it.
// On Linux it asks for huge pages, which are often given only on request.
package huge

import "unsafe"

// Size is the fewest bytes that count as huge. Smaller arrays do better in the scraps of memory that the system has at hand.
const Size = 32 << 20

// Make is make([]T, n).
func Make[T byte | float64](n int) []T {
	array := make([]T, n)
	if size := n * int(unsafe.Sizeof(array[0])); size >= Size {
		prepare(unsafe.Slice((*byte)(unsafe.Pointer(&array[0])), size))
	}
	return array
}
