package model

import (
	"reflect"
	"testing"

	"github.com/wilks-hep/wilks/hist"
)

func TestCovarianceFollowsLabels(t *testing.T) {
	c := &Covariance{Labels: []string{"a", "b", "c"}, Matrix: [][]float64{{4, 1, 0}, {1, 9, 2}, {0, 2, 16}}, ThirdMoments: []float64{1, 2, 3}}
	want := &Covariance{Labels: []string{"c", "a", "b"}, Matrix: [][]float64{{16, 0, 2}, {0, 4, 1}, {2, 1, 9}}, ThirdMoments: []float64{3, 1, 2}}
	if got, err := c.inOrderOf(&hist.Histogram{Labels: want.Labels, Sums: []float64{1, 1, 1}}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := c.inOrderOf(&hist.Histogram{Labels: []string{"a", "b", "d"}, Sums: []float64{1, 1, 1}}); err == nil {
		t.Error("other labels were accepted")
	}
}
