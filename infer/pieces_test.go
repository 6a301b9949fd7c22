package infer

import (
	"slices"
	"testing"
)

func TestTheBestFitIsAlwaysAccepted(t *testing.T) {
	piece := func(from, to float64) [2]figure { return [2]figure{{value: from}, {value: to}} }
	got := joined([][2]figure{piece(-2, -2), piece(0, 0), piece(1, 2), piece(2, 3)}, 1)
	if want := [][2]figure{piece(0, 0), piece(1, 3)}; !slices.Equal(got, want) {
		t.Errorf("the pieces are %v, want %v", got, want)
	}
}
