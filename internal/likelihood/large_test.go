package likelihood

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/stream"
	"github.com/wilks-hep/wilks/internal/synthetic"
	"github.com/wilks-hep/wilks/model"
)

func TestACombinationGrowsLinearly(t *testing.T) {
	sizes := func(channels, shared int) []float64 {
		l := compile(t, synthetic.Sparse{Channels: channels, Bins: 10, Own: 10, Shared: shared, Chosen: 4}.Model(stream.New(1)))
		return []float64{l.Cost(), float64(l.layout.size), float64(l.layout.pattern.Size()), l.layout.work, float64(len(l.Layers()))}
	}
	few, many := sizes(60, 30), sizes(600, 30)
	for k, size := range many {
		if size > 11*few[k] {
			t.Errorf("size %d grows from %v to %v", k, few[k], size)
		}
	}
	// Scattered systematics add only their own triangle.
	if scattered := sizes(600, 1000); scattered[1] > 1.5*many[1] || scattered[2] > 1.5*many[2]+1000*1000/2 {
		t.Errorf("sizes are %v with many shared systematics, and %v with few", scattered, many)
	}
}

// The channels are so small that several make a block. Some cells are on their clips, and a formula's edge joins two channels.
func TestGroupedChannelsAgreeWithOneBlock(t *testing.T) {
	m := synthetic.Sparse{Channels: 150, Bins: 3, Own: 2, Shared: 8, Chosen: 3}.Model(stream.New(2))
	m.Parameters = append(m.Parameters, model.Systematic("a"), model.Systematic("b"))
	m.Channels[3].Samples[0].Formulas = []model.Formula{{Expression: "sqrt(1+x0+x1)", Parameters: []string{"a", "b"}}}
	for k, name := range []string{"a", "b"} {
		s := &m.Channels[70+70*k].Samples[1]
		s.Rates = append(s.Rates, model.Rate{Parameter: name, Up: 1.1, Down: 0.9})
		m.Channels[20+k].Samples = append(m.Channels[20+k].Samples, model.Sample{
			Name: "clipped", Yields: []float64{0, 0, 9}, Morph: model.Morph{Clip: true},
			Shapes: []model.Shape{{Parameter: "shared1", Up: []float64{50, 0, 9}, Down: []float64{-50, 0, 9}}},
		})
		m.Channels[20+k].Data[0] /= 2
	}
	step := func(l *Likelihood) []float64 {
		x, n := l.Nominal(), len(l.Parameters)
		x[n-2], x[n-1] = -0.5, -0.499
		c := &Chart{Objective: l.NewObjective()}
		c.SetData(l.Observed)
		c.Round(0.01)
		c.Centre(x, slices.Repeat([]float64{-9}, n), slices.Repeat([]float64{9}, n))
		c.ToCoordinates(x)
		gradient := make([]float64, n)
		c.Evaluate(x, gradient)
		c.Linearise(false)
		if len(c.pivots) != 1 || len(c.parts[0].state.(*templateState).kinks) != 2 {
			t.Fatal("the point is not on the edge and the kinks")
		}
		c.Factor(make([]bool, n), 0)
		c.Solve(x, gradient)
		return x
	}
	grouped := compile(t, m)
	if blocks := len(grouped.layout.blocks); blocks < 2 || blocks > len(m.Channels)/2 {
		t.Fatalf("there are %d blocks", blocks)
	}
	whole := *grouped
	whole.layout = layout{globals: grouped.layout.globals, locals: grouped.layout.locals, slot: grouped.layout.slot}
	whole.layout.keepWhole(whole.rows, false)
	if got, want := step(grouped), step(&whole); !floats.EqualApprox(got, want, 1e-7) {
		t.Errorf("the steps differ by %v", floats.Distance(got, want, math.Inf(1)))
	}
}

func TestThreadsAndAnchorsChangeNothing(t *testing.T) {
	m := synthetic.Precision(stream.New(1), 520, 520)
	m.Parameters[7].Init = 0.3
	l, x := compile(t, m), somewhere(stream.New(2), m)
	valuesAt := func(x []float64) map[string]float64 {
		values := map[string]float64{}
		for i, p := range m.Parameters {
			values[p.Name] = x[i]
		}
		return values
	}
	var results [][]float64
	for _, threads := range []int{1, 3} {
		o, gradient := l.NewObjective(), make([]float64, len(x))
		o.Threads = threads
		o.SetData(l.Observed)
		o.Evaluate(x, gradient)
		y, background := o.parts[0].state.(*templateState), m.Channels[0].Samples[1]
		if y.shapes.slabs == nil || !floats.EqualApprox(y.shape[:520], referenceShape(background, valuesAt(x)), 1e-12) {
			t.Fatal("the yields are not the sum of slabs")
		}
		whole := make([]float64, len(y.shapes.sums))
		if y.shapes.Project(whole, y.byShift); !floats.Same(whole, y.shapes.sums) {
			t.Fatal("the slabs change the gradient")
		}
		c, err := o.Covariance(l.Nominal(), make([]bool, len(x)))
		if err != nil {
			t.Fatal(err)
		}
		results = append(results, slices.Concat(gradient, c.variances, c.Yields(x, false)[0].Total.Bins))
	}
	if !floats.Same(results[0], results[1]) {
		t.Error("the results depend on the number of threads")
	}
	moved := l.Nominal()
	moved[7], moved[300] = -1.5, 0.4
	if got := l.NewObjective().Yields(nil, moved)[520:]; !floats.EqualApprox(got, referenceShape(m.Channels[0].Samples[1], valuesAt(moved)), 1e-12) {
		t.Error("the yields are wrong where few parameters have moved")
	}
}

func TestABorrowedFactorHoldsAnyParameters(t *testing.T) {
	l := compile(t, synthetic.Sparse{Channels: 250, Bins: 10, Own: 5, Shared: 8, Chosen: 3}.Model(stream.New(3)))
	x, n := l.Nominal(), len(l.Parameters)
	lender, fresh, borrower, gradient := l.NewObjective(), l.NewObjective(), l.NewObjective(), make([]float64, n)
	for _, o := range []*Objective{lender, fresh} {
		o.SetData(l.Observed)
		o.Evaluate(x, gradient)
		o.Linearise(false)
	}
	lender.Factor(make([]bool, n), 0)
	borrower.Borrow(lender.Keep())
	got, want := make([]float64, n), make([]float64, n)
	for _, count := range []int{1, l.Price(), 0, 50, 2} { // 50 are too many to pin
		held := make([]bool, n)
		for _, p := range stream.New(uint64(count)).Perm(n)[:count] {
			held[p] = true
		}
		borrower.Factor(held, 0)
		borrower.Solve(got, gradient)
		fresh.factor(held, 0)
		fresh.solve(want, gradient)
		if l.Price() == 0 || !floats.EqualApprox(got, want, 1e-8) {
			t.Errorf("with %d held, the steps differ by %v", count, floats.Distance(got, want, math.Inf(1)))
		}
	}
}

func TestOnlyAdditiveModelsAreProvedConvex(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(background *model.Sample)
		want bool
	}{
		"symmetric shapes":   {func(*model.Sample) {}, true},
		"a slight asymmetry": {func(s *model.Sample) { s.Shapes[0].Up[2]++ }, true},
		"a one-sided shape":  {func(s *model.Sample) { s.Shapes[0].Up[2], s.Shapes[0].Down[2] = 2*s.Yields[2], 2*s.Yields[2] }, false},
		"a concave kink": {func(s *model.Sample) {
			s.Shapes[0].Interpolation, s.Shapes[0].Up[2] = model.Piecewise, s.Shapes[0].Up[2]+1
		}, false},
		"a factor": {func(s *model.Sample) { s.Factors = []model.Factor{{Parameter: "mu"}} }, false},
		"a rate":   {func(s *model.Sample) { s.Rates = []model.Rate{{Parameter: "systematic_1", Up: 3, Down: 0.3}} }, false},
	} {
		m := synthetic.Precision(stream.New(1), 5, 3)
		m.Channels[0].Data[2] += 1000
		c.edit(&m.Channels[0].Samples[1])
		o := compile(t, m).NewObjective()
		o.SetData(o.Observed)
		o.Evaluate(o.Nominal(), make([]float64, len(m.Parameters)))
		if got := o.IsConvex(); got != c.want {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}

// Rates make a dense Jacobian out of a small model.
func TestWhatWouldNotFitInMemoryIsRefused(t *testing.T) {
	withRates := func(bins, rates int) *model.Model {
		m := synthetic.Precision(stream.New(1), bins, 0)
		for k := range rates {
			p, s := model.Systematic(fmt.Sprint("rate", k)), &m.Channels[0].Samples[1]
			m.Parameters, s.Rates = append(m.Parameters, p), append(s.Rates, model.Rate{Parameter: p.Name, Up: 1.01, Down: 0.99})
		}
		return m
	}
	if _, err := new(Compiler).Compile(withRates(30_000, 10_000)); err == nil || !strings.Contains(err.Error(), "need 2.8 GB") {
		t.Errorf("the error is %v", err)
	}
	l := compile(t, withRates(5, 23_000))
	if _, err := l.NewObjective().Covariance(l.Nominal(), make([]bool, len(l.Parameters))); !errors.Is(err, ErrTooLarge) {
		t.Errorf("the Hessian's error is %v", err)
	}
}
