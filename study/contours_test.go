package study_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/study"
)

// halving is a signal that halves with each step of 200 in mass, and reachOf is its inverse.
func halving(mass float64) float64   { return 4000 * math.Exp2(-mass/200) }
func reachOf(signal float64) float64 { return 200 * math.Log2(4000/signal) }

// trueEdges returns the highest mass at which each conclusion holds, over a background of 400.
func trueEdges() map[string]float64 {
	return map[string]float64{
		"observed": reachOf(excludedSignal(400)), "expected": reachOf(excludedSignal(400)),
		"evidence_expected": reachOf(signalFor(3, 400)), "discovery_expected": reachOf(signalFor(5, 400)),
	}
}

// endsAt allows 2% of the step of 200 beyond an edge, and 3% short of it, as a chord lies below a concave curve.
func endsAt(t *testing.T, what string, got, edge float64) {
	t.Helper()
	if !(got > edge-6 && got < edge+4) {
		t.Errorf("%s ends at %g, and the edge is at %g", what, got, edge)
	}
}

func TestInsensitivePointsDoNotStretchAContour(t *testing.T) {
	contours := func(acceptance float64) *study.GridResult {
		grid := &model.Grid{Labels: []string{"m1", "m2"}}
		for i := range 8 * 6 {
			m1, m2 := 600+200*float64(i/6), 200*float64(i%6)
			signal := halving(m1)
			if m2 > 600 {
				signal *= acceptance
			}
			grid.Points = append(grid.Points, point(counting(signal, 400, 400), m1, m2))
		}
		return runGrid(t, grid, study.GridOptions{Options: asymptotic})
	}
	farthest := func(r *study.GridResult, name string, axis int) (far float64) {
		for _, v := range slices.Concat(r.Contour(name).Rings...) {
			far = max(far, v[axis])
		}
		return far
	}
	smooth := contours(1)
	for _, acceptance := range []float64{0, 1e-6, 0.01, 0.3, 0.7} {
		r := contours(acceptance)
		for name, edge := range trueEdges() {
			endsAt(t, fmt.Sprint(name, " beside ", acceptance), farthest(r, name, 0), edge)
			if acceptance == 0 {
				near(t, name+" towards no signal", farthest(r, name, 1), 600, 0.01)
			}
		}
		for _, band := range []string{"expected_minus2", "expected_minus1", "expected_plus1", "expected_plus2"} {
			endsAt(t, fmt.Sprint(band, " beside ", acceptance), farthest(r, band, 0), farthest(smooth, band, 0))
		}
	}
}

func TestInsensitivePointsDoNotStretchARange(t *testing.T) {
	for _, acceptance := range []float64{0, 1e-6, 0.01, 0.3, 0.7} {
		grid := &model.Grid{Labels: []string{"mass"}}
		for mass := 600.0; mass <= 2000; mass += 200 {
			signal := halving(mass)
			if mass > 1400 {
				signal *= acceptance
			}
			grid.Points = append(grid.Points, point(counting(signal, 400, 400), mass))
		}
		r := runGrid(t, grid, study.GridOptions{Options: asymptotic})
		for name, edge := range trueEdges() {
			endsAt(t, fmt.Sprint(name, " beside ", acceptance), r.Contour(name).End, edge)
		}
	}
}

func TestANoteSaysWhereTheGridCutsAContour(t *testing.T) {
	line := func(signals ...float64) *model.Grid {
		grid := &model.Grid{Labels: []string{"mass"}}
		for i, signal := range signals {
			grid.Points = append(grid.Points, point(counting(signal, 400, 400), float64(i+1)))
		}
		return grid
	}
	for _, c := range []struct {
		grid *model.Grid
		want string
	}{
		{line(1, 500, 1), ""},
		{line(500, 100, 25), "cuts every contour at mass = 1; expected_minus2 at mass = 3;"},
		{planeOf(func(_, _ float64) bool { return true }), ""},
		{planeOf(func(x, y float64) bool { return y < x-150 }), "cuts every contour where the points stop;"},
	} {
		notes := runGrid(t, c.grid, study.GridOptions{Options: asymptotic}).Notes
		got := strings.Join(slices.DeleteFunc(notes, func(note string) bool { return !strings.Contains(note, "edge") }), "")
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("got the note %q, want %q", got, c.want)
		}
	}
}
