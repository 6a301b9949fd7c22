package infer

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/toys"
	"github.com/wilks-hep/wilks/mc"
)

// Where Wilks' theorem fails, a region in a plane is Feldman and Cousins's: each point is held against toys from itself.
// Points that predict nearly the same data have nearly the same distribution of the statistic, so they pool their toys.

// A site is a point of a mesh at which a contour may pass.
type site struct {
	height *float64
	x      []float64 // the fit there
	law    *likelihood.Distribution
	place  []float64 // its Coordinates
	// statistics are those of its own toys, in rising order.
	statistics []float64
}

// sites returns the points of some meshes that are neither surely inside both regions nor surely outside.
func (d *diagnosis) sites(meshes []*mesh, scanned []int) (sites []*site, err error) {
	const lowest, highest = 0.1, 12
	for _, m := range meshes {
		for row, y := range m.rows {
			for column, x := range m.columns {
				if height := &m.heights[row][column]; *height > lowest && *height < highest {
					s := &site{height: height, x: slices.Clone(d.Best.X)}
					s.x[scanned[0]], s.x[scanned[1]] = x, y
					sites = append(sites, s)
				}
			}
		}
	}
	err = d.Each(d.threads, len(sites), nil, func(fit *profile.Fit, k int) error {
		if point, err := fit.Given(sites[k].x, scanned); err == nil {
			s := sites[k]
			s.x, s.law = point.X, fit.Objective.Distribution(point.X)
			s.place = s.law.Coordinates()
		}
		return nil
	})
	return slices.DeleteFunc(sites, func(s *site) bool { return s.law == nil }), err
}

// whyNotWilks says why the theorem may fail at some sites, if it may.
func (d *diagnosis) whyNotWilks(sites []*site, scanned []int) string {
	const fewestEvents = 100
	if d.Objective.Nonlinear || slices.ContainsFunc(scanned, func(i int) bool { return d.source.InFormula(d.name(i)) }) {
		return "the yields are not linear in the parameters, as Wilks' theorem needs"
	}
	if d.Objective.Switches > 0 {
		return "the fits choose among functions, which Wilks' theorem does not cover"
	}
	best := d.Objective.Distribution(d.Best.X)
	for _, s := range sites {
		if slices.ContainsFunc(scanned, func(i int) bool { return s.x[i] == d.Lower[i] || s.x[i] == d.Upper[i] }) {
			return "a bound is near, where Wilks' theorem fails"
		}
		if s.law.Contrast(best).Events() < fewestEvents {
			return "the regions rest on too few events for Wilks' theorem"
		}
	}
	return ""
}

// calibrateLine replaces the regions of a line by those of Interval, if that is asked for.
func (d *diagnosis) calibrateLine(ctx context.Context, c *Compiled, r *ScanResult, options Options) error {
	name := r.Axes[0].Name
	if options.Method == Auto && d.source.InFormula(name) {
		d.notes.add("the yields are not linear in %q, so these levels may not give the coverage that they name; an interval does", name)
	}
	if options.Method == Auto || options.Method == Asymptotic {
		return nil
	}
	c, err := c.edited(c.Model().WithPOI(name))
	if err != nil {
		return err
	}
	for k := range r.Line.Regions {
		options.CL = r.Line.Regions[k].CL
		found, err := c.Interval(ctx, options)
		if err != nil {
			return err
		}
		r.Line.Regions[k].Intervals, r.Method, r.Seed = found.Intervals, found.Method, found.Seed
		r.Toys += found.Toys
	}
	return nil
}

// calibratePlane replaces the heights of some meshes by those at which Wilks' theorem would give the p-values of toys, if that is called for.
func (d *diagnosis) calibratePlane(ctx context.Context, r *ScanResult, meshes []*mesh, scanned []int, options Options) error {
	inFormula := slices.ContainsFunc(scanned, func(i int) bool { return d.source.InFormula(d.name(i)) })
	switch {
	case options.Method == Asymptotic:
		return nil
	case options.Method == Auto && !inFormula && (!d.Objective.IsPOI(scanned[0]) || !d.Objective.IsPOI(scanned[1])):
		r.Reason = "the plane is not one of two parameters of interest"
		return nil
	}
	sites, err := d.sites(meshes, scanned)
	if err != nil || len(sites) == 0 {
		return err
	}
	if options.Method == Auto {
		if r.Reason = d.whyNotWilks(sites, scanned); r.Reason == "" {
			r.Reason = "the yields are linear, the events many and the bounds far"
			return nil
		}
	}
	const mostSources = 600
	var sources []*site
	for k := range min(len(sites), mostSources) {
		sources = append(sources, sites[k*len(sites)/min(len(sites), mostSources)])
	}
	pool := cmp.Or(options.Toys, 1500)
	r.Method, r.Seed = Toys, options.Seed
	if r.Toys, err = d.throwAt(ctx, sources, scanned, pool, options); err != nil {
		return err
	}
	for _, s := range sites {
		*s.height = -2 * math.Log(s.pValue(sources, pool))
	}
	return nil
}

// throwAt gives each site its toys, and returns their number. A pool is to span about half a standard deviation,
// or just one site if the events are so few that single outcomes matter. Unless the toys were asked for, they keep to a budget.
func (d *diagnosis) throwAt(ctx context.Context, sites []*site, scanned []int, pool int, options Options) (int, error) {
	const pools, fewest, most, fewEvents = 30, 3000, 200_000, 10
	job := toys.Job{
		Like: d.Fit, Tolerance: 1e-5, Width: 1, BatchSize: 10 * len(sites),
		Draw: func(dst likelihood.Data, index int) (likelihood.Data, []float64) {
			s := sites[index%len(sites)]
			return s.law.Draw(dst, mc.Stream(options.Seed, planeStream, uint64(index))), s.x
		},
		Measure: func(fit *profile.Fit, start []float64, _ int, out []float64) error {
			if err := fit.Minimize(start); err != nil {
				return err
			}
			point, err := fit.Given(start, scanned)
			out[0] = 2 * (point.Value - fit.Best.Value)
			return err
		},
	}
	set := toys.NewSet(job, toys.Runner{Threads: d.threads})
	if err := set.Grow(ctx, len(sites)); err != nil {
		return 0, err
	}
	wanted := float64(min(pools, len(sites)) * pool)
	if sites[0].law.Contrast(d.Objective.Distribution(d.Best.X)).Events() < fewEvents {
		wanted = float64(len(sites) * pool)
	}
	if tally, _ := set.Tally(); options.Toys == 0 {
		perToy := d.Objective.Cost() * (2 + float64(tally.Evaluations)/float64(set.Len()))
		wanted = min(wanted, max(utmostWork/perToy, fewest), most)
	}
	set.Runner.Progress = options.Progress
	if err := set.Grow(ctx, int(math.Ceil(wanted/float64(len(sites))))*len(sites)); err != nil {
		return 0, err
	}
	for index, measured := range set.All() {
		s := sites[index%len(sites)]
		s.statistics = append(s.statistics, measured[0])
	}
	for _, s := range sites {
		slices.Sort(s.statistics)
	}
	_, err := d.notes.toys(set)
	return set.Len(), err
}

// pValue pools some toys from the sources that are nearest to the site.
func (s *site) pValue(sources []*site, pool int) float64 {
	const tie = 1e-3
	distances, order := make([]float64, len(sources)), make([]int, len(sources))
	for k, source := range sources {
		distances[k] = floats.Distance(s.place, source.place, 2)
	}
	floats.Argsort(distances, order)
	inTail, all := 0, 0
	for _, k := range order {
		if all >= pool {
			break
		}
		below, _ := slices.BinarySearch(sources[k].statistics, *s.height-tie)
		inTail += len(sources[k].statistics) - below
		all += len(sources[k].statistics)
	}
	return (float64(inTail) + 0.5) / (float64(all) + 0.5)
}
