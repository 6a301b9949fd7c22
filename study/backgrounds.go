package study

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/checkpoint"
	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/parallel"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/model"
)

// A scan fits every point to the same toys of the background.
//
// Each point has a likelihood of its own, with its own layout and perhaps its own parameters. So each
// measurement is drawn from a stream that is keyed by its name, about a mean that the points share by name.
type scan struct {
	*survey
	points []*scanPoint // nil for one that fails
	digest string
}

// A scanPoint holds a point's fit to the data with no signal.
type scanPoint struct {
	null         []float64
	q0           float64
	measurements []measurement
}

// A measurement is one entry of a data set.
type measurement struct {
	identity
	stream uint64
	mean   float64
}

// An identity is the same for one measurement at any point. A bin's is that of a Poisson constraint that observed its count.
type identity struct {
	name       string
	constraint model.Constraint
}

// tie is the difference within which two values of q0 are the same.
const tie = 1e-5

func (s *survey) newScan(ctx context.Context) (*scan, error) {
	m, err := s.fullestModel(ctx)
	if err != nil {
		return nil, err
	}
	if !m.HasData() {
		return nil, errors.New("there are no data, and so no excess to judge")
	}
	reference, err := newScanPoint(m)
	if err != nil {
		return nil, err
	}
	shared := make(map[string]measurement)
	for _, known := range reference.measurements {
		shared[known.name] = known
	}
	sc, digests := &scan{survey: s, points: make([]*scanPoint, len(s.Points))}, make([]string, len(s.Points))
	err = parallel.For(ctx, s.options.Threads, len(s.Points), func(_, i int) error {
		m, err := s.Points[i].Model()
		if err == nil {
			digests[i] = checkpoint.Digest(m, s.Points[i].Values)
			sc.points[i], err = newScanPoint(m)
		}
		if err != nil {
			return nil // the point is reported in its place
		}
		return sc.points[i].adopt(shared, len(sc.points[i].measurements)-len(sc.points[i].null))
	})
	sc.digest = checkpoint.Digest(digests, s.axes)
	return sc, err
}

// adopt takes the means of the measurements that the point shares with the reference. The first are its bins.
func (p *scanPoint) adopt(shared map[string]measurement, bins int) error {
	for i, own := range p.measurements {
		if known, ok := shared[own.name]; known.identity == own.identity {
			p.measurements[i].mean = known.mean
		} else if ok && i < bins {
			return fmt.Errorf("the points have different data in %s; give all of them the same bins and data", own.name)
		}
	}
	return nil
}

func newScanPoint(m *model.Model) (*scanPoint, error) {
	f, err := newDiscoveryFitter(m)
	if err != nil {
		return nil, err
	}
	l := f.Likelihood
	p := &scanPoint{null: profile.Nominal(l)}
	if p.q0, err = f.q0(l.Observed(), p.null); err != nil {
		return nil, err
	}
	var identities []identity
	for _, c := range m.Channels {
		for bin, count := range c.Data {
			identities = append(identities, identity{fmt.Sprintf("bin %d of %q", bin+1, c.Name), model.Constraint{Shape: model.Poisson, Observed: count}})
		}
	}
	for _, parameter := range l.Parameters() {
		if parameter.Fixed {
			parameter.Constraint = model.Constraint{}
		}
		identities = append(identities, identity{"parameter " + parameter.Name, parameter.Constraint})
	}
	for i, mean := range l.Asimov(p.null) {
		name := fnv.New64a()
		_, _ = name.Write([]byte(identities[i].name)) // a hash takes every write
		p.measurements = append(p.measurements, measurement{identities[i], name.Sum64(), mean})
	}
	return p, nil
}

func (m *measurement) draw(seed uint64, toy int) float64 {
	switch {
	case math.IsNaN(m.mean) || m.constraint.Shape == model.Unconstrained:
		return m.mean
	case m.constraint.Shape == model.Gaussian:
		return m.mean + m.constraint.Sigma*mc.Stream(seed, m.stream, uint64(toy)).NormFloat64()
	}
	return dist.Poisson{Mean: m.mean}.Rand(mc.Stream(seed, m.stream, uint64(toy)))
}

// throw fits the toys from first up to last at every point.
func (s *scan) throw(ctx context.Context, first, last int) ([]toySummary, error) {
	q0s := make([][]float64, len(s.points))
	err := parallel.For(ctx, s.options.Threads, len(s.points), func(_, i int) (err error) {
		if s.points[i] != nil {
			q0s[i], err = s.throwAt(ctx, i, first, last)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	var axes [2][]float64
	for k, axis := range s.axes {
		axes[k] = s.coordinate(axis)
	}
	toys := make([]toySummary, last-first)
	return toys, parallel.For(ctx, s.options.Threads, len(toys), func(_, toy int) error {
		t, field := toySummary{}, slices.Repeat([]float64{missing}, len(q0s))
		for i, q0 := range q0s {
			if q0 != nil {
				t.Largest, field[i] = max(t.Largest, q0[toy]), math.Sqrt(q0[toy])
				if t.Fits++; q0[toy] != 0 {
					t.Fits++
				}
			}
		}
		if len(s.axes) > 0 && first+toy < excursionToys && !math.IsNaN(t.Largest) {
			t.Excursions = excursions(axes[0], axes[1], field)
		}
		toys[toy] = t
		return nil
	})
}

// throwAt returns the toys' q0 at one point: NaN where a fit fails. The model is compiled anew, so that memory does not grow with the grid.
func (s *scan) throwAt(ctx context.Context, point, first, last int) (q0s []float64, err error) {
	m, err := s.Points[point].Model()
	if err != nil {
		return nil, err
	}
	f, err := newDiscoveryFitter(m)
	if err != nil {
		return nil, err
	}
	f.Options = minimize.Options{Tolerance: tie / 100, Quick: true}
	p := s.points[point]
	data, x := make(likelihood.Data, len(p.measurements)), make([]float64, len(p.null))
	for toy := first; toy < last && ctx.Err() == nil; toy++ {
		for i := range data {
			data[i] = p.measurements[i].draw(s.options.Seed, toy)
		}
		copy(x, p.null)
		q0, err := f.q0(data, x)
		if err != nil {
			q0 = missing
		}
		q0s = append(q0s, q0)
	}
	return q0s, ctx.Err()
}

// A discoveryFitter fits with the signal strength anywhere from zero up.
type discoveryFitter struct{ *profile.Fitter }

func newDiscoveryFitter(m *model.Model) (discoveryFitter, error) {
	free := *m
	free.Parameters = mapped(m.Parameters, func(p *model.Parameter) { p.Fixed = p.Fixed && p.Name != m.POI })
	l, err := likelihood.Compile(&free)
	if err != nil {
		return discoveryFitter{}, err
	}
	if l.POI() < 0 {
		return discoveryFitter{}, errors.New("the model has no parameter of interest; name one with --poi")
	}
	f := profile.NewFitter(l)
	f.Lower[l.POI()] = 0
	return discoveryFitter{f}, nil
}

// q0 returns the statistic of discovery, without the bins that have no background. It moves x to the fit with no signal.
func (f discoveryFitter) q0(data likelihood.Data, x []float64) (float64, error) {
	data, _ = f.Likelihood.Background(data)
	f.SetData(data)
	poi := f.Likelihood.POI()
	x[poi] = 0
	null, slope, err := f.Fixed(x, poi)
	if err != nil {
		return missing, fmt.Errorf("the fit with no signal %w", err)
	}
	if slope >= 0 {
		return 0, nil // any signal fits worse
	}
	best, err := f.Free(slices.Clone(x))
	return max(2*(null-best), 0), err
}
