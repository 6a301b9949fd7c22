package study_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/study"
)

const flat = 10_000 // events in each bin: so many that q0 is the square of a matched filter

// bumpHunt scans a Gaussian peak over a flat background, in one or two dimensions, with an excess of z sigma in the middle.
func bumpHunt(dimensions, side, steps int, width, z float64) (grid *model.Grid, shapes [][]float64) {
	bins, points := side, steps
	grid = &model.Grid{Labels: []string{"x", "y"}}
	if dimensions == 2 {
		bins, points = side*side, steps*steps
	}
	var places [][]float64
	for i := range points {
		x, y := float64(i%steps*(side-1))/float64(steps-1), float64(i/steps*(side-1))/float64(steps-1)
		shape := make([]float64, bins)
		for bin := range shape {
			shape[bin] = math.Exp(-math.Pow(math.Hypot(float64(bin%side)-x, float64(bin/side)-y)/width, 2) / 2)
		}
		floats.Scale(math.Sqrt(flat)/floats.Norm(shape, 2), shape)
		shapes, places = append(shapes, shape), append(places, []float64{x, y})
	}
	background := slices.Repeat([]float64{flat}, bins)
	data := floats.AddScaledTo(make([]float64, bins), background, z, shapes[points/2])
	for i, shape := range shapes {
		grid.Points = append(grid.Points, point(modelOf(channel("SR", shape, background, data)), places[i]...))
	}
	return grid, shapes
}

// bruteForce returns how often the largest significance of Poisson toys reaches z, and that fraction's error.
func bruteForce(shapes [][]float64, z float64, toys int) (p, mcError float64) {
	law, excess := distuv.Poisson{Lambda: flat, Src: rand.NewPCG(3, 4)}, make([]float64, len(shapes[0]))
	for range toys {
		for bin := range excess {
			excess[bin] = (law.Rand() - flat) / flat
		}
		if slices.ContainsFunc(shapes, func(shape []float64) bool { return floats.Dot(shape, excess) >= z }) {
			p += 1 / float64(toys)
		}
	}
	return p, math.Sqrt(p / float64(toys))
}

func TestGlobalPValueAgainstBruteForce(t *testing.T) {
	for _, c := range []struct {
		name, method            string
		dimensions, side, steps int
		width, z                float64
		toys                    int
		// bias is the most by which the extrapolation, an upper bound, may exceed the truth.
		bias float64
	}{
		{"toys", "toys", 1, 20, 21, 1.5, 2, 3000, 0},
		{"fine scan", "gross-vitells", 1, 20, 41, 1.5, 3.3, 1000, 0.02},
		{"coarse scan", "gross-vitells", 1, 20, 11, 1, 3.3, 1000, 0.02},
		{"plane", "gross-vitells", 2, 6, 9, 1.3, 3.3, 500, 0.1},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			grid, shapes := bumpHunt(c.dimensions, c.side, c.steps, c.width, c.z)
			g := runGrid(t, grid, study.GridOptions{Options: asymptotic, GlobalToys: c.toys}).Global
			want, wantError := bruteForce(shapes, c.z, 100_000)
			t.Logf("%v ± %v, and by brute force %v ± %v", g.P0, g.Error, want, wantError)
			near(t, "local Z", g.LocalZ, c.z, 0.02)
			near(t, "global p", g.P0, want, 3*math.Hypot(g.Error, wantError)+c.bias*want)
			if g.Method != c.method || g.Point != grid.Points[len(shapes)/2].Name {
				t.Errorf("%+v", g)
			}
		})
	}
}

// Points that differ only in their layout and in parameters of the signal are one test, if they see the same toys.
func TestGlobalToysAreShared(t *testing.T) {
	build := func() *model.Model {
		return withRate(modelOf(channel("SR", []float64{30}, []float64{400}, []float64{455}), channel("CR", []float64{0}, []float64{50}, []float64{48})), 1, "background", 0.05)
	}
	reordered := withRate(build(), 0, "signal", 0.1)
	slices.Reverse(reordered.Channels)
	slices.Reverse(reordered.Parameters)
	global := func(points ...model.Point) *study.Global {
		return runGrid(t, &model.Grid{Labels: []string{"mass"}, Points: points}, study.GridOptions{Options: asymptotic, GlobalToys: 4000}).Global
	}
	alone, both := global(point(build(), 1)), global(point(build(), 1), point(reordered, 2))
	near(t, "one point's p", alone.P0, alone.LocalP0, 3*alone.Error)
	if both.Exceeding != alone.Exceeding {
		t.Errorf("%d toys exceed the data with one point, and %d with its twin", alone.Exceeding, both.Exceeding)
	}
}
