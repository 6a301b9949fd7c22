package study

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/parallel"
)

// Global holds the probability that the background alone gives, anywhere on the grid, an excess as large as the largest seen.
type Global struct {
	// Point is where the statistic q0 is largest.
	Point   string  `json:"point"`
	Q0      float64 `json:"q0"`
	LocalP0 float64 `json:"p0_local"`
	LocalZ  float64 `json:"Z_local"`

	P0      float64 `json:"p0_global"`
	Log10P0 float64 `json:"log10_p0_global"`
	// Z is 0 where P0 is a half or more.
	Z            float64 `json:"Z_global"`
	Error        float64 `json:"p0_global_mc_error"`
	TrialsFactor float64 `json:"trials_factor"`
	// Method is "toys" if enough of them exceed the data. Otherwise it is "gross-vitells",
	// or "bonferroni", the number of points times LocalP0, if that bound is lower there are no axes or the test is two-sided.
	Method string `json:"method"`

	// Exceeding counts those of the Toys whose largest q0 is at least the data's.
	Toys      int `json:"toys"`
	Exceeding int `json:"toys_exceeding"`
	// Extrapolated is the p-value by Gross and Vitells, whichever method is used.
	Extrapolated float64 `json:"p0_gross_vitells"`
}

// An excess holds the largest q0 of the data and of each toy.
type excess struct {
	point int // or -1 if there is nothing to report
	q0    float64
	// largest is NaN for a toy in which a fit failed. excursions has those of the first toys.
	largest    []float64
	excursions [][]float64
	fits       int
}

// enoughExceeding is the count of toys that gives a p-value to 20%.
const enoughExceeding = 25

func (e *excess) report(r *GridResult) {
	if e.point < 0 {
		r.note("there is no global p-value, as no point has an observed significance")
		return
	}
	p := r.Points[e.point]
	g := &Global{Point: p.Name, Q0: e.q0, LocalP0: p.P0, LocalZ: p.Z}
	const tie = 1e-5
	r.ToyFits += e.fits
	failed := floats.Count(math.IsNaN, e.largest)
	g.Toys, g.Exceeding = len(e.largest)-failed, floats.Count(func(q0 float64) bool { return q0 >= e.q0-tie }, e.largest)
	if math.IsNaN(p.Z) {
		r.note("there is no global p-value, as the point %q has no significance", p.Name)
		return
	}
	if failed > 0 {
		r.note("%d of the global p-value's %d toys are left out, because a fit did not converge", failed, len(e.largest))
	}
	factor, factorError := e.extrapolate(len(r.Axes), p.Z)
	if r.TwoSided { // Their formula is for one side.
		factor = missing
	}
	g.Extrapolated, r.Global = min(factor*p.P0, 1), g
	g.Method, g.TrialsFactor = "bonferroni", float64(len(r.Points)-r.Failed)
	if factor < g.TrialsFactor {
		g.Method, g.TrialsFactor, g.Error = "gross-vitells", factor, factorError*p.P0
	}
	g.conclude(p.Log10P0 * math.Ln10)
}

// conclude takes the toys' count in place of the formula's TrialsFactor if it is precise enough, or
// shows the formula to be too low, as it can be where events are few. Then it fills in the p-value.
func (g *Global) conclude(logLocal float64) {
	logP := math.Log(g.TrialsFactor) + logLocal
	predicted := dist.Poisson{Mean: float64(g.Toys) * math.Exp(logP)}
	if g.Exceeding >= enoughExceeding || g.Exceeding > 0 && predicted.LogSurvival(float64(g.Exceeding-1)) < math.Log(1e-3) {
		share := float64(g.Exceeding) / float64(g.Toys)
		g.Method, logP, g.Error = "toys", math.Log(share), math.Sqrt(share*(1-share)/float64(g.Toys))
	}
	logP = min(max(logP, logLocal), 0)
	g.P0, g.Log10P0, g.TrialsFactor = math.Exp(logP), logP/math.Ln10, math.Exp(logP-logLocal)
	g.Z = max(unitNormal.InverseLogSurvival(min(logP, -math.Ln2)), 0)
}

// excursionToys is the most toys whose excursions are counted.
const excursionToys = 2000

// throwBackgrounds finds the largest excess in the data and in toys without a signal, which are the same at every point.
func (s *survey) throwBackgrounds(ctx context.Context) (*excess, error) {
	o := s.options
	if o.GlobalToys == 0 {
		return nil, nil
	}
	if err := s.CheckSharedData(); err != nil {
		return nil, err
	}
	fullest, err := s.fullestModel(ctx)
	if err != nil {
		return nil, err
	}
	if !fullest.HasData() {
		return nil, errors.New("there is no global p-value without data, as there is no excess to judge")
	}
	reference, err := s.compiler.Compile(fullest)
	if err == nil {
		reference, err = reference.ForExcesses(s.compiledPoints)
	}
	if err != nil {
		return nil, err
	}
	e := &excess{point: -1, q0: -1, largest: make([]float64, o.GlobalToys)}
	fields := make([][]float64, min(o.GlobalToys, excursionToys)) // by toy and point: sqrt(q0)
	for toy := range fields {
		fields[toy] = slices.Repeat([]float64{missing}, len(s.Points))
	}
	var mu sync.Mutex
	err = share(ctx, o.Options, o.Work, len(s.Points), func(i int, options infer.Options, work Work) error {
		m, err := s.Points[i].Model()
		if err != nil {
			return nil // the point is reported in its place
		}
		c, options, err := visit{survey: s, own: options, work: work}.compile(m)
		if err != nil {
			return nil
		}
		options.Toys = o.GlobalToys
		found, err := c.Excesses(ctx, reference, options)
		if err != nil {
			return fmt.Errorf("the global p-value, at %q: %w", s.Points[i].Name, err)
		}
		mu.Lock()
		defer mu.Unlock()
		if found.Observed > e.q0 || found.Observed == e.q0 && i < e.point {
			e.point, e.q0 = i, found.Observed
		}
		e.fits += found.Fits
		for toy, q0 := range found.Toys {
			e.largest[toy] = max(e.largest[toy], q0)
			if toy < len(fields) {
				fields[toy][i] = math.Sqrt(q0)
			}
		}
		return nil
	})
	if err != nil || len(s.axes) == 0 {
		return e, err
	}
	var axes [2][]float64
	for k, axis := range s.axes {
		axes[k] = s.coordinate(axis)
	}
	err = parallel.For(ctx, o.Threads, len(fields), func(_, toy int) error {
		field := fields[toy]
		fields[toy] = nil
		if !math.IsNaN(e.largest[toy]) {
			fields[toy] = excursions(axes[0], axes[1], field)
		}
		return nil
	})
	e.excursions = slices.DeleteFunc(fields, func(counts []float64) bool { return counts == nil })
	return e, err
}

// compiledPoints yields those that compile. The others are reported in their places.
func (s *survey) compiledPoints(yield func(*infer.Compiled) bool) {
	for _, p := range s.Points {
		m, err := p.Model()
		if err != nil {
			continue
		}
		if c, err := s.compiler.Compile(m); err == nil && !yield(c) {
			return
		}
	}
}
