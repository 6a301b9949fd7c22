// Package study asks the questions of package infer many times over: at every point of a grid of
// signals, at every luminosity, for every cut. Long studies can be stored, resumed and split up.
//
// As in package infer, NaN stands for a value that does not exist.
package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/checkpoint"
	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/parallel"
	"github.com/wilks-hep/wilks/internal/toys"
	"github.com/wilks-hep/wilks/model"
)

// GridOptions adjusts Grid.
type GridOptions struct {
	// Options apply at each point. Progress counts points, and Batch is set from Work.
	infer.Options
	// Axes names the one or two coordinates that contours are drawn in. The default is those that vary.
	Axes []string
	// Edge, if set, is the first axis less the second at a plane's kinematic edge. It is only drawn.
	Edge *float64
	// Regions, if any, are alternatives, of which each point uses the one with the best expected limit.
	// The default is the grid's Overlapping channels.
	Regions []Region
	// Luminosity, in 1/fb, turns the Regions' limits on events into visible cross sections. The default is the grid's.
	Luminosity float64
	// GlobalToys, if not zero, asks for the global p-value of the largest excess, from this many toys.
	GlobalToys int
	Work       Work
}

// A GridResult holds the tests and limits at every point, and where the conclusions change.
type GridResult struct {
	Subject
	Coordinates
	Points   []Point       `json:"points"`
	Contours []Contour     `json:"contours"`
	Regions  []RegionLimit `json:"regions,omitempty"`
	Global   *Global       `json:"global,omitempty"`
	// CrossSectionUnit is the one that the input gave cross sections in, and that text and tables show, unless it is pb.
	// Those of the Points are in pb.
	CrossSectionUnit string `json:"display_unit,omitempty"`
	// Failed counts the Points that have an Error.
	Failed int `json:"failed"`

	// Method is the last, in the order of the constants, that any point used.
	Method   infer.Method      `json:"method"`
	Expected infer.Expectation `json:"expected"`
	CL       float64           `json:"cl"`
	Mu       float64           `json:"test_poi"`
	ToyFits  int               `json:"toy_fits,omitempty"`
	Notes    []string          `json:"notes"`
}

// Coordinates describes the Values of a grid's points.
type Coordinates struct {
	Labels []string `json:"labels"`
	// Units has one entry per label, or none.
	Units []string `json:"units"`
	// Axes are the positions in Labels of the contours' coordinates. There are none, one or two.
	Axes []int `json:"axes"`
	// LogAxes says which of two axes were sampled, and so interpolated, evenly in the logarithm.
	LogAxes [2]bool `json:"log_axes"`
	// Edge is the option of that name.
	Edge *float64 `json:"edge,omitempty"`
}

// Heading returns a label with its unit, as in "mass [GeV]".
func (c Coordinates) Heading(label int) string {
	if label < len(c.Units) && c.Units[label] != "" {
		return c.Labels[label] + " [" + c.Units[label] + "]"
	}
	return c.Labels[label]
}

// Grid tests each point of a grid and sets its limits, in parallel. A point that fails has an
// Error, and the rest go on: look at the result's Failed.
func Grid(ctx context.Context, grid *model.Grid, options GridOptions) (*GridResult, error) {
	s, err := newSurvey(ctx, grid, options)
	if err != nil {
		return nil, err
	}
	return s.run(ctx)
}

// A survey is a grid with its checked options.
type survey struct {
	*model.Grid
	options GridOptions
	subject Subject
	axes    []int
	regions []alternative // of the fullest model
	notes   []string
	// compiler serves every point, and so compiles their background once.
	compiler *infer.Compiler
	// projection says that the points are not reported, but only some contours.
	projection bool
}

func newSurvey(ctx context.Context, grid *model.Grid, options GridOptions) (*survey, error) {
	if err := cmp.Or(options.Check(), options.Work.check()); err != nil {
		return nil, err
	}
	options.CL = cmp.Or(options.CL, 0.95)
	s := &survey{options: options, compiler: new(infer.Compiler)}
	s.Grid = edited(grid, func(m *model.Model) (*model.Model, error) { return forBlinded(ctx, s.compiler, m, options.Expected) })
	if len(grid.Points) == 0 {
		return nil, errors.New("the grid has no points")
	}
	for _, p := range grid.Points {
		if len(p.Values) != len(grid.Labels) {
			return nil, fmt.Errorf("the point %q has %d coordinates for %d labels", p.Name, len(p.Values), len(grid.Labels))
		}
	}
	if err := s.chooseSubject(); err != nil {
		return nil, err
	}
	return s, cmp.Or(s.chooseAxes(), s.checkEdge(), s.chooseRegions(ctx))
}

func (s *survey) checkEdge() error {
	switch edge := s.options.Edge; {
	case edge == nil:
		return nil
	case !finite.Is(*edge):
		return fmt.Errorf("the option Edge is %v; give the difference of the two masses at the kinematic edge", *edge)
	case len(s.axes) != 2:
		return errors.New("the option Edge is for a plane of two masses, and the grid has none; leave it out")
	}
	return nil
}

// forBlinded returns the model that tests work on.
func forBlinded(ctx context.Context, compiler *infer.Compiler, m *model.Model, expected infer.Expectation) (*model.Model, error) {
	if !m.HasBlinded() {
		return m.WithoutValidation(), nil
	}
	c, err := compiler.Compile(m)
	if err == nil {
		c, err = c.ForBlinded(ctx, expected)
	}
	if err != nil {
		return nil, err
	}
	return c.Model(), nil
}

// Check reports an option that is out of range.
func (o GridOptions) Check() error {
	switch {
	case o.GlobalToys != 0 && (o.GlobalToys < 100 || o.GlobalToys > infer.MaxToys):
		return fmt.Errorf("the number of toys for the global p-value is %d; give 100 to %d", o.GlobalToys, infer.MaxToys)
	case !(o.Luminosity >= 0) || math.IsInf(o.Luminosity, 1):
		return fmt.Errorf("the luminosity is %v; give a positive number", o.Luminosity)
	case o.GlobalToys != 0 && o.Only == infer.Exclusion:
		return errors.New("a global p-value is about discovery; ask for both questions, or for that one")
	case len(o.Axes) > 2:
		return fmt.Errorf("there are %d axes; give one or two", len(o.Axes))
	}
	return o.Options.Check()
}

func (s *survey) coordinates() Coordinates {
	return Coordinates{Labels: s.Labels, Units: s.Units, Axes: s.axes, Edge: s.options.Edge}
}

func (s *survey) run(ctx context.Context) (*GridResult, error) {
	o := s.options
	r := &GridResult{Subject: s.subject, Coordinates: s.coordinates(), Points: make([]Point, len(s.Points)), CL: o.CL, Mu: o.Mu, Notes: s.notes}
	if s.CrossSectionUnit != "pb" {
		r.CrossSectionUnit = s.CrossSectionUnit
	}
	var excess *excess
	err := toys.Each(
		func() (err error) {
			r.Regions, err = s.regionLimits(ctx)
			return err
		},
		func() error {
			return share(ctx, o.Options, o.Work, len(s.Points), func(i int, options infer.Options, work Work) (err error) {
				r.Points[i], err = s.point(ctx, s.Points[i], options, work)
				return err
			})
		},
		func() (err error) {
			excess, err = s.throwBackgrounds(ctx)
			return err
		},
	)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(r.Points, func(p Point) bool { return p.fitted() || p.Error != "" }) {
		return nil, errors.New("the signal is zero in every bin at every point; check its name, range and channels")
	}
	r.summarise()
	r.trace()
	if !s.projection {
		r.noteEdges()
	}
	if excess != nil {
		excess.report(r)
	}
	return r, nil
}

// point returns one point's result. Its error is one that ends the whole study.
func (s *survey) point(ctx context.Context, p model.Point, options infer.Options, work Work) (Point, error) {
	result := emptyPoint(p)
	m, err := p.Model()
	if err == nil {
		v := visit{s, ctx, options, work, p}
		settings := options
		settings.Threads = 0
		key := func() string { return checkpoint.Digest(m, settings, s.options.Regions, s.projection, p, len(s.axes)) }
		result, err = remember(work, key, func() (Point, error) { return v.bestOf(m, s.options.Regions) })
	}
	if err == nil || ctx.Err() != nil || errors.Is(err, infer.ErrPending) || errors.As(err, new(storeError)) {
		return result, err
	}
	result = emptyPoint(p)
	result.Error = err.Error()
	return result, nil
}

// fullestModel returns the first of the points' models with the most channels: a patch may remove some.
func (s *survey) fullestModel(ctx context.Context) (*model.Model, error) {
	channels := make([]int, len(s.Points))
	err := parallel.For(ctx, s.options.Threads, len(s.Points), func(_, i int) error {
		if m, err := s.Points[i].Model(); err == nil { // a point that fails is reported in its place
			channels[i] = len(m.Channels)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s.Points[slices.Index(channels, slices.Max(channels))].Model()
}

const median = 2 // of a Band

var (
	missing     = math.NaN()
	missingBand = infer.Band{missing, missing, missing, missing, missing}
	unitNormal  = dist.Normal{Sigma: 1}
)
