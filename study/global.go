package study

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/checkpoint"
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
	// or "bonferroni", the number of points times LocalP0, if that bound is lower or there are no axes.
	Method string `json:"method"`

	// Exceeding counts those of the Toys whose largest q0 is at least the data's.
	Toys      int `json:"toys"`
	Exceeding int `json:"toys_exceeding"`
	// Extrapolated is the p-value by Gross and Vitells, whichever method is used.
	Extrapolated float64 `json:"p0_gross_vitells"`
}

// An excess holds the largest q0 of the data, and a summary of each toy.
type excess struct {
	point int // or -1 if there is nothing to report
	q0    float64
	toys  []toySummary
}

// A toySummary is what is kept of a toy's q0 at every point.
type toySummary struct {
	// Largest is NaN if a fit failed.
	Largest float64
	// Excursions is nil where they were not counted.
	Excursions []float64
	Fits       int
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
	for _, toy := range e.toys {
		r.ToyFits += toy.Fits
		if !math.IsNaN(toy.Largest) {
			g.Toys++
		}
		if toy.Largest >= e.q0-tie {
			g.Exceeding++
		}
	}
	if failed := len(e.toys) - g.Toys; failed > len(e.toys)/100 || math.IsNaN(p.Z) {
		r.note("there is no global p-value: fits to %d of %d toys did not converge, or the point %q has no significance", failed, len(e.toys), p.Name)
		return
	} else if failed > 0 {
		r.note("%d of the global p-value's %d toys are left out, because a fit did not converge", failed, len(e.toys))
	}
	factor, factorError := e.extrapolate(len(r.Axes), p.Z)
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

const (
	globalBatch = 250
	// excursionToys is the most toys whose excursions are counted.
	excursionToys = 2000
)

// throwBackgrounds finds the largest excess in the data and in toys without a signal.
func (s *survey) throwBackgrounds(ctx context.Context) (*excess, error) {
	o := s.options
	if o.GlobalToys == 0 {
		return nil, nil
	}
	scan, err := s.newScan(ctx)
	if err != nil {
		return nil, fmt.Errorf("the global p-value: %w", err)
	}
	e := &excess{point: -1, q0: -1}
	for i, p := range scan.points {
		if p != nil && p.q0 > e.q0 {
			e.point, e.q0 = i, p.q0
		}
	}
	var pending error
	for first := 0; first < o.GlobalToys && e.point >= 0; first += globalBatch {
		last := min(first+globalBatch, o.GlobalToys)
		key := func() string { return checkpoint.Digest(scan.digest, o.Seed, first, last) }
		batch, err := remember(o.Work, key, func() ([]toySummary, error) {
			if !o.Work.owns(first / globalBatch) {
				return nil, infer.ErrPending
			}
			return scan.throw(ctx, first, last)
		})
		if errors.Is(err, infer.ErrPending) {
			pending = err
		} else if err != nil {
			return nil, err
		}
		if e.toys = append(e.toys, batch...); o.Progress != nil {
			o.Progress(last, o.GlobalToys)
		}
	}
	return e, pending
}
