package likelihood

import (
	"math"
	"slices"
	"testing"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/stream"
)

func peakOverPower(t *testing.T) *Likelihood {
	t.Helper()
	signal, err := dist.Truncate(dist.Cauchy{Location: 3, Scale: 0.2}, 1, 10)
	if err != nil {
		t.Fatal(err)
	}
	return threePlaces(t, []float64{1, 2, 1}, signal)
}

func TestUnbinnedGradientMatchesDifferences(t *testing.T) {
	checkUnbinnedGradient(t, peakOverPower(t))
	checkUnbinnedGradient(t, narrowPeak(t))
}

// narrowPeak has events beyond the reach of its signal.
func narrowPeak(t *testing.T) *Likelihood {
	return threePlaces(t, []float64{1, 2, 3}, dist.Normal{Mean: 3, Sigma: 0.01})
}

func threePlaces(t *testing.T, counts []float64, signal dist.Distribution) *Likelihood {
	t.Helper()
	l, err := NewUnbinned([]float64{1.2, 3, 7}, counts, signal, NewContinuum(1, 10, MaxDegree, true))
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func checkUnbinnedGradient(t *testing.T, l *Likelihood) {
	t.Helper()
	x := []float64{2, 5, 1.5, 0.3, -0.2, 0.1}
	o, gradient, unused := l.NewObjective(), make([]float64, len(x)), make([]float64, len(x))
	o.SetData(l.Observed)
	if whole := o.Evaluate(x, gradient) + o.Constant(); !(math.Abs(whole+o.Distribution(x).LogDensity(l.Observed)) < 1e-12) {
		t.Errorf("the objective %v is not minus the log-density", whole)
	}
	for i := range x {
		up, down := slices.Clone(x), slices.Clone(x)
		up[i], down[i] = x[i]+1e-5, x[i]-1e-5
		if want := (o.Evaluate(up, unused) - o.Evaluate(down, unused)) / 2e-5; !(math.Abs(gradient[i]-want) < 1e-8) {
			t.Errorf("derivative %d = %v, want %v", i, gradient[i], want)
		}
	}
}

// The gradient at the truth vanishes on Asimov data, and on average over toys.
func TestUnbinnedDataFollowTheirParameters(t *testing.T) {
	l := peakOverPower(t)
	for _, x := range [][]float64{{10, 40, 1.5, 0.3, -0.2, 0.1}, {-2, 40, 1, 0, 0, 0}} {
		o, gradient := l.NewObjective(), make([]float64, len(x))
		o.SetData(o.Asimov(x))
		if o.Evaluate(x, gradient); !(max(slices.Max(gradient), -slices.Min(gradient)) < 1e-6) {
			t.Errorf("gradient on Asimov data: %v", gradient)
		}
		law, sums, squares := o.Distribution(x), make([]float64, len(x)), make([]float64, len(x))
		for toy := range uint64(2000) {
			o.SetData(law.Draw(nil, stream.New(toy)))
			o.Evaluate(x, gradient)
			for i, g := range gradient {
				sums[i], squares[i] = sums[i]+g, squares[i]+g*g
			}
		}
		for i := range sums {
			if pull := sums[i] / math.Sqrt(squares[i]); !(math.Abs(pull) < 4) {
				t.Errorf("at %v, the mean of derivative %d is %.1f sigma from zero", x, i, pull)
			}
		}
	}
}

// Over toys, the variance of the gradient at the truth is the curvature on Asimov data.
func TestCrowdedToysAreSmallAndKeepTheInformation(t *testing.T) {
	const toys = 2000
	l := narrowPeak(t)
	for _, x := range [][]float64{{5, 1000, 1.5, 0.3, -0.2, 0.1}, {300, 1e8, 1, 0, 0, 0}} {
		o := l.NewObjective()
		law := o.Distribution(x)
		gradient, squares := make([]float64, len(x)), make([]float64, len(x))
		for toy := range uint64(toys) {
			data := law.Draw(nil, stream.New(toy))
			if len(data[1]) > 2*len(l.terms[0].term.(*unbinned).grid) {
				t.Fatalf("a toy has %d places", len(data[1])/placeLength)
			}
			o.SetData(data)
			o.Evaluate(x, gradient)
			for i, g := range gradient {
				squares[i] += g * g / toys
			}
		}
		o.SetData(o.Asimov(x))
		for i := range x {
			moved, step := slices.Clone(x), 1e-3*max(x[i], 1)
			moved[i] += step
			if o.Evaluate(moved, gradient); !(math.Abs(squares[i]*step/gradient[i]-1) < 4*math.Sqrt(2.0/toys)) {
				t.Errorf("at %v, derivative %d has the variance %v, want %v", x, i, squares[i], gradient[i]/step)
			}
		}
	}
}
