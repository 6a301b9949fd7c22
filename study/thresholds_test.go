package study_test

import (
	"context"
	"math"
	"testing"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/study"
)

func TestEachSignalsLuminosity(t *testing.T) {
	const b, luminosity = 100.0, 140.0
	grid := &model.Grid{Labels: []string{"s"}, Luminosity: luminosity, Points: []model.Point{
		point(counting(5, b, b), 5), point(counting(80, b, b), 80), point(withRate(counting(10, b, b), 1, "rate", 0.1), 10),
	}}
	r, err := study.GridReach(context.Background(), grid, study.ReachOptions{Options: infer.Options{Method: infer.Asymptotic}, Steps: 2, PerPoint: true})
	if err != nil {
		t.Fatal(err)
	}
	// Without systematics, both statistics of the Asimov data grow as the luminosity.
	for _, signal := range r.Signals[:2] {
		s := signal.Values[0]
		q0, q1 := math.Pow(asimovZ(s, b), 2), 2*(s-b*math.Log1p(s/b))
		near(t, "3 sigma", signal.Evidence*q0/luminosity, 9, 1e-4)
		near(t, "5 sigma", signal.Discovery*q0/luminosity, 25, 1e-4)
		near(t, "exclusion", signal.Exclusion*q1/luminosity, 3.841459, 1e-4)
	}
	if hidden := r.Signals[2]; !math.IsNaN(hidden.Evidence) || hidden.Error != "" {
		t.Errorf("a signal as large as the systematic uncertainty has %+v", hidden)
	}
}
