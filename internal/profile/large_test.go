package profile

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/stream"
	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/model"
)

func largeFit(t *testing.T, m *model.Model) *Fit {
	t.Helper()
	l, err := new(likelihood.Compiler).Compile(m)
	if err != nil || l.Price() == 0 {
		t.Fatalf("the model is not costly: %v", err)
	}
	fit := NewFitter(t.Context(), l).NewFit(l.Observed)
	if err := fit.Search(nil); err != nil {
		t.Fatal(err)
	}
	return fit
}

// The means are linear and the counts huge, so generalised least squares gives the error of mu.
func TestAPrecisionFitNeedsOneFactor(t *testing.T) {
	const bins = 400
	m := synthetic.Precision(stream.New(1), bins, 400)
	c, covariance := m.Channels[0], mat.NewSymDense(bins, nil)
	for i, n := range c.Data {
		covariance.SetSym(i, i, n)
	}
	shift, signal := mat.NewVecDense(bins, nil), mat.NewVecDense(bins, c.Samples[0].Yields)
	for _, shape := range c.Samples[1].Shapes {
		shift.SubVec(mat.NewVecDense(bins, shape.Up), mat.NewVecDense(bins, c.Samples[1].Yields))
		covariance.SymRankOne(covariance, 1, shift)
	}
	if err := shift.SolveVec(covariance, signal); err != nil {
		t.Fatal(err)
	}
	want := 1 / math.Sqrt(mat.Dot(shift, signal))

	fit := largeFit(t, m)
	kept := fit.curvature
	ends, err := fit.Interval(1)
	if half := (ends[1] - ends[0]) / 2; err != nil || math.Abs(half/want-1) > 2e-3 {
		t.Errorf("the interval's half-width is %v, want %v: %v", half, want, err)
	}
	if got := fit.Errors().Sigma(0); math.Abs(got/want-1) > 2e-3 {
		t.Errorf("the error is %v, want %v", got, want)
	}
	if kept == nil || kept != fit.curvature || fit.Tally.Evaluations > 40 {
		t.Errorf("the fits took %d evaluations", fit.Tally.Evaluations)
	}
}

// With a huge signal the bins' weights are far below those of the curvature, which would make a start seem to be the minimum.
func TestABorrowedCurvatureDoesNotStopAToyShort(t *testing.T) {
	const tolerance = 3e-3
	m := synthetic.Sparse{Channels: 250, Bins: 10, Own: 5, Shared: 8, Chosen: 3}.Model(stream.New(1))
	like := largeFit(t, m)
	for _, mu := range []float64{1, 1e8} {
		truth := like.Objective.Nominal()
		truth[0] = mu
		data := like.Objective.Asimov(truth)
		toy := NewFitter(t.Context(), like.Objective.Likelihood).NewFit(data).Curved(like)
		toy.Options = minimize.Options{Tolerance: tolerance, Quick: true}
		truth[0] += math.Sqrt(mu) / 15
		if err := toy.Minimize(truth); err != nil || toy.Value(toy.Best.X) > 2*tolerance || toy.Value(truth) < 10*tolerance {
			t.Errorf("mu = %v: the fit went from %v to %v: %v", mu, toy.Value(truth), toy.Value(toy.Best.X), err)
		}
	}
}

// The channels are independent, and each starts in the higher of its two minima.
func TestEveryChannelFindsItsLowerMinimum(t *testing.T) {
	const channels = 30
	m, one := new(model.Model), new(model.Model)
	for k := range channels {
		p := model.Systematic(fmt.Sprint("t", k))
		p.Constraint.Observed = -0.5
		one = oneBin(70, model.Sample{Yields: []float64{100}, Shapes: []model.Shape{{Parameter: p.Name, Up: []float64{80}, Down: []float64{82}}}}, p)
		m.Parameters, m.Channels = append(m.Parameters, p), append(m.Channels, one.Channels...)
	}
	got, err := fitFrom(fitterOf(t, m), slices.Repeat([]float64{1}, channels))
	if want := channels * gridMinimum(fitterOf(t, one)); err != nil || math.Abs(got-want) > 1e-5 {
		t.Errorf("the minimum is %v, want %v: %v", got, want, err)
	}
}
