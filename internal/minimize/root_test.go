package minimize

import (
	"errors"
	"math"
	"testing"
)

func TestRoot(t *testing.T) {
	for name, c := range map[string]struct {
		f          func(float64) float64
		a, b, want float64
	}{
		"smooth":   {math.Cos, 0, 3, math.Pi / 2},
		"reversed": {math.Cos, 3, 0, math.Pi / 2},
		"infinite": {math.Log, 0, 1e6, 1},
		"flat":     {func(x float64) float64 { return math.Pow(x-2, 9) }, -5, 40, 2},
		"jump":     {func(x float64) float64 { return math.Floor(x) - 2.5 }, 0, 10, 3},
	} {
		if got, err := Root(c.f, c.a, c.b, 1e-12); err != nil || math.Abs(got-c.want) > 1e-12 {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, c.want)
		}
	}
	if _, err := Root(math.Exp, 0, 1, 0); !errors.Is(err, ErrNoRoot) {
		t.Errorf("exp has no root, got error %v", err)
	}
}

func TestCrossingKeepsItsPrecision(t *testing.T) {
	const share = 1e-7
	for _, power := range []float64{0.3, 0.8, 1.2, 2, 5} {
		for guess := 0.2; guess < 20; guess *= 1.01 {
			got, err := Crossing(func(x float64) (value, slope float64, err error) {
				return math.Pow(x/3, power) - 1, power / 3 * math.Pow(x/3, power-1), nil
			}, 0, guess, math.Inf(1), share)
			if err != nil || math.Abs(got/3-1) > 3*share {
				t.Errorf("power %v from %v: got %v, %v; want 3", power, guess, got, err)
			}
		}
	}
}
