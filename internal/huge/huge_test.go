package huge

import (
	"slices"
	"testing"
)

func TestMakeGivesZeros(t *testing.T) {
	for _, n := range []int{0, 3, Size/8 + 1} {
		if array := Make[float64](n); !slices.Equal(array, make([]float64, n)) {
			t.Errorf("an array of %d has %d values, or some that are not zero", n, len(array))
		}
	}
}
