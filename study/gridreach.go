package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/toys"
	"github.com/wilks-hep/wilks/model"
)

// A GridReachResult holds how much of a grid a search can reach, against luminosity.
type GridReachResult struct {
	Coordinates
	Points []GridReachPoint `json:"points"`
	// Signals lists the grid's points. PerPoint says that their luminosities were looked for.
	Signals  []SignalReach `json:"signals"`
	PerPoint bool          `json:"per_point,omitempty"`
	// Failures says which signal points failed at which luminosity, and why. The contours leave them out.
	Failures []string `json:"failures"`
	Projection
}

// A GridReachPoint holds the reach at one luminosity.
type GridReachPoint struct {
	Luminosity float64 `json:"lumi"`
	// Exclusion, Evidence and Discovery are the highest values of the first axis at which those
	// are expected. One is NaN if it is nowhere expected, or still is where the grid ends.
	Exclusion float64 `json:"mass_exclusion"`
	Evidence  float64 `json:"mass_evidence"`
	Discovery float64 `json:"mass_discovery"`
	// Contours are "expected", "evidence_expected" and "discovery_expected", in that order.
	Contours []Contour    `json:"contours"`
	Method   infer.Method `json:"method"`
}

// GridReach gives the mass reach against luminosity, for a grid with one or two axes.
func GridReach(ctx context.Context, grid *model.Grid, options ReachOptions) (*GridReachResult, error) {
	options.Luminosity = cmp.Or(options.Luminosity, grid.Luminosity)
	if err := options.Check(); err != nil {
		return nil, err
	}
	s, err := newSurvey(ctx, grid, GridOptions{Options: options.Options, Axes: options.Axes, Edge: options.Edge, Regions: options.Regions, Work: options.Work})
	if err != nil {
		return nil, err
	}
	if s.subject.TwoSided {
		return nil, fmt.Errorf("a mass reach is for one parameter of interest that reaches upwards from 0, but the null here is %v in a wider range; "+
			"choose one signal with the option Point, or such a range with the option Bounds", s.subject.Null)
	}
	if len(s.axes) == 0 {
		return nil, errors.New("no one or two numeric coordinates tell the points apart; choose a slice with model.Grid.Where, the coordinates with the option Axes, or one signal with the option Point")
	}
	m, err := s.fullestModel(ctx)
	if err == nil {
		err = checkShrink(m, options.Shrink)
	}
	if err != nil {
		return nil, err
	}
	if len(s.regions) > 1 { // they cannot be fitted together
		options.Expected, s.options.Expected = infer.PreFit, infer.PreFit
	}
	r := &GridReachResult{Coordinates: s.coordinates(), Signals: s.listSignals(), PerPoint: options.PerPoint, Projection: options.projection(m, s.subject)}
	luminosities, _ := options.luminosities()
	var steps []func() error
	for i, luminosity := range luminosities {
		steps = append(steps, func() error {
			k := luminosity / options.Luminosity
			limits, significances := s.atBaseline(ctx, infer.Exclusion).times(k, options.Shrink), s.atBaseline(ctx, infer.Discovery).times(k, options.Shrink)
			significances.options.Progress = nil
			if options.Progress != nil {
				limits.options.Progress = func(done, total int) { options.Progress(i*total+done, len(luminosities)*total) }
			}
			exclusion, err := limits.run(ctx)
			if err != nil && !errors.Is(err, infer.ErrPending) {
				return err
			}
			discovery, discoveryErr := significances.run(ctx)
			if err = cmp.Or(discoveryErr, err); err == nil {
				r.add(luminosity, exclusion, discovery)
			}
			return err
		})
	}
	if options.PerPoint {
		steps = append(steps, func() error { return s.findThresholds(ctx, options, r) })
	}
	if err := toys.Each(steps...); err != nil {
		return nil, err
	}
	return r, nil
}

// atBaseline returns the survey of one question, with each model at its baseline for that.
func (s survey) atBaseline(ctx context.Context, only infer.Question) *survey {
	compiler, mu := s.compiler, map[infer.Question]float64{infer.Exclusion: 0, infer.Discovery: 1}[only]
	s.Grid = edited(s.Grid, func(m *model.Model) (*model.Model, error) {
		return baseline(ctx, compiler, m, s.options.Expected, s.subject.at(m, mu))
	})
	for i := range s.Points {
		s.Points[i].TheoryDown, s.Points[i].TheoryUp = 0, 0
	}
	s.regions, s.projection = nil, true
	s.options.Only, s.options.ExpectedOnly = only, true
	return &s
}

// times returns the survey at k times the luminosity.
func (s survey) times(k float64, shrink []string) *survey {
	s.Grid = edited(s.Grid, func(m *model.Model) (*model.Model, error) { return scaled(m, k, shrink), nil })
	s.compiler = new(infer.Compiler)
	return &s
}

func (r *GridReachResult) add(luminosity float64, result, discovery *GridResult) {
	point := GridReachPoint{Luminosity: luminosity, Method: max(result.Method, discovery.Method)}
	last := math.Inf(-1)
	for i, p := range result.Points {
		last = max(last, p.Values[r.Axes[0]])
		if failure := cmp.Or(p.Error, discovery.Points[i].Error); failure != "" {
			r.Failures = append(r.Failures, fmt.Sprintf("%s at %.4g/fb: %s", p.Name, luminosity, failure))
		}
	}
	reach := func(from *GridResult, name string) float64 {
		c := *cmp.Or(from.Contour(name), &Contour{Name: name, End: missing})
		point.Contours = append(point.Contours, c)
		return c.farthest(last)
	}
	point.Exclusion, point.Evidence, point.Discovery = reach(result, "expected"), reach(discovery, "evidence_expected"), reach(discovery, "discovery_expected")
	r.Notes = union(r.Notes, result.Notes, discovery.Notes)
	if math.IsNaN(point.Exclusion + point.Evidence + point.Discovery) {
		r.Notes = union(r.Notes, []string{"where a reach is missing, it lies outside the grid"})
	}
	r.Points, r.LogAxes = append(r.Points, point), result.LogAxes
	r.Method, r.ToyFits = max(r.Method, point.Method), r.ToyFits+result.ToyFits+discovery.ToyFits
}

// farthest returns the highest value of the first axis at which a conclusion holds, if that is before the grid's last.
func (c Contour) farthest(last float64) float64 {
	if c.Rings == nil {
		return c.End
	}
	far := math.Inf(-1)
	for _, vertex := range slices.Concat(c.Rings...) {
		far = max(far, vertex[0])
	}
	if far >= last-1e-9*math.Abs(last) {
		return missing
	}
	return far
}
