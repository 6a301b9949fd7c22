package study

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/contour"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// A Contour says where on a grid one conclusion holds.
type Contour struct {
	// Name is "observed", "observed_theory_down" or "observed_theory_up" for the observed exclusion;
	// "expected", "expected_minus2", "expected_minus1", "expected_plus1" or "expected_plus2" for the expected one, by
	// the band's entry, so that minus excludes more; "evidence_expected" or "evidence_observed" for 3 sigma;
	// and "discovery_expected" or "discovery_observed" for 5 sigma.
	Name string `json:"name"`

	// Ranges are where it holds along one axis. End is the top of the last, or NaN if there is none or the grid ends first.
	Ranges [][2]float64 `json:"ranges"`
	End    float64      `json:"end"`

	// Lines are where it begins to hold in a plane. Each is closed, or ends at the edge of the grid.
	// Rings close them along that edge; a ring inside another is a hole.
	Lines [][][2]float64 `json:"lines"`
	Rings [][][2]float64 `json:"rings"`
}

// The significances that have names.
const (
	evidence  = 3.0
	discovery = 5.0
)

// Contour returns the contour with a name, or nil.
func (r *GridResult) Contour(name string) *Contour {
	if i := slices.IndexFunc(r.Contours, func(c Contour) bool { return c.Name == name }); i >= 0 {
		return &r.Contours[i]
	}
	return nil
}

// chooseAxes finds the coordinates that tell the points apart.
func (s *survey) chooseAxes() error {
	for _, name := range s.options.Axes {
		i := slices.Index(s.Labels, name)
		if i < 0 {
			return fmt.Errorf("the grid has no coordinate %q; %s", name, suggest.Phrase(name, s.Labels))
		}
		if !s.varies(i) || slices.Contains(s.axes, i) {
			return fmt.Errorf("the coordinate %q cannot be an axis; give different ones, whose values are numbers that vary", name)
		}
		s.axes = append(s.axes, i)
	}
	for i := range s.Labels {
		if len(s.options.Axes) == 0 && s.varies(i) {
			s.axes = append(s.axes, i)
		}
	}
	if len(s.axes) == 2 {
		x, y := s.coordinate(s.axes[0]), s.coordinate(s.axes[1])
		if _, err := contour.New(x, y, x); err != nil {
			s.axes = s.axes[:1] // the points lie on a line
		}
	}
	if len(s.axes) > 2 || len(s.axes) > 0 && s.overlaps() {
		s.axes = nil
		s.notes = append(s.notes, "there are no contours, as no one or two numeric coordinates tell the points apart; choose a slice with model.Grid.Where, or the coordinates with the option Axes")
	}
	return nil
}

func (s *survey) coordinate(axis int) []float64 {
	return column(s.Points, func(p *model.Point) float64 { return p.Values[axis] })
}

func (s *survey) varies(axis int) bool {
	values := s.coordinate(axis)
	spread := slices.Max(values) - slices.Min(values)
	return spread > 0 && !math.IsInf(spread, 0)
}

// overlaps reports whether two points have the same place on the axes.
func (s *survey) overlaps() bool {
	places := make(map[[2]float64]bool)
	for _, p := range s.Points {
		var place [2]float64
		for k, axis := range s.axes {
			place[k] = p.Values[axis]
		}
		places[place] = true
	}
	return len(places) < len(s.Points)
}

func column[T any](rows []T, value func(*T) float64) []float64 {
	values := make([]float64, len(rows))
	for i := range rows {
		values[i] = value(&rows[i])
	}
	return values
}

// A criterion holds where a point's value reaches a level.
type criterion struct {
	name  string
	level float64
	value func(*Point) float64
}

// criteria lists the conclusions that the points have figures for.
func (r *GridResult) criteria() (all []criterion) {
	// Along one axis the logarithm of the limit is nearly linear, and crosses where the drawn curves do.
	exclusion := func(name string, figures func(*Point) (cls, limit float64)) {
		c := criterion{name, logSignificance(1 - r.CL), func(p *Point) float64 {
			cls, _ := figures(p)
			if cls == 0 && p.TestMethod == infer.Toys {
				cls = beyondToys
			}
			return logSignificance(cls)
		}}
		if len(r.Axes) == 1 && r.Null == nil { // A formula can exclude values that lie within its limits.
			c.level, c.value = 0, func(p *Point) float64 {
				if _, limit := figures(p); !math.IsNaN(limit) {
					return math.Log(r.Mu / limit)
				}
				return math.Inf(-1)
			}
		}
		all = append(all, c)
	}
	has := func(figure func(*Point) float64) bool {
		return slices.ContainsFunc(r.Points, func(p Point) bool { return p.fitted() && !math.IsNaN(figure(&p)) })
	}
	observed := has(func(p *Point) float64 { return p.CLs })
	if observed {
		exclusion("observed", func(p *Point) (float64, float64) { return p.CLs, p.Limit })
	}
	if observed && slices.ContainsFunc(r.Points, func(p Point) bool { return p.Theory != [2]float64{} }) {
		for side, name := range []string{"observed_theory_down", "observed_theory_up"} {
			exclusion(name, func(p *Point) (float64, float64) {
				if p.Theory[side] == 0 {
					return p.CLs, p.Limit
				}
				return p.TheoryCLs[side], p.Limit / theoryFactor(p.Theory, side)
			})
		}
	}
	if has(func(p *Point) float64 { return p.ExpectedCLs[median] }) {
		for i, name := range bandContours {
			exclusion(name, func(p *Point) (float64, float64) { return p.ExpectedCLs[i], p.ExpectedLimit[i] })
		}
	}
	// A significance falls with the cross section, by orders of magnitude, so its logarithm is the smoother.
	expectedZ, observedZ := func(p *Point) float64 { return math.Log(max(p.ExpectedZ, 0)) }, func(p *Point) float64 { return p.Z }
	if has(expectedZ) {
		all = append(all, criterion{"evidence_expected", math.Log(evidence), expectedZ}, criterion{"discovery_expected", math.Log(discovery), expectedZ})
	}
	if has(observedZ) {
		all = append(all, criterion{"evidence_observed", evidence, observedZ}, criterion{"discovery_observed", discovery, observedZ})
	}
	return all
}

const (
	// beyondToys stands for a CLs that is too small for toys to measure.
	beyondToys = 1e-9
	// leastCLs is about where a float64 gives out.
	leastCLs = 1e-300
)

// logSignificance is what is interpolated in a plane. The two-sided significance of CLs is about proportional to the
// signal, however weak, so its logarithm is nearly linear in the masses.
func logSignificance(cls float64) float64 {
	switch {
	case cls >= 1:
		return math.Inf(-1)
	case cls < leastCLs:
		return math.Inf(1)
	}
	return math.Log(max(unitNormal.InverseLogSurvival(math.Log(cls/2)), 0))
}

var bandContours = [...]string{"expected_minus2", "expected_minus1", "expected", "expected_plus1", "expected_plus2"}

// at returns the criterion's value at a point. Nothing holds on the way to a point without
// signal, since the signal may end anywhere before it, as at a kinematic edge.
func (c criterion) at(p *Point) float64 {
	switch {
	case p.Error != "":
		return missing
	case p.ExpectedCLs[0] == 1: // not even a deficit could tell against the signal
		return math.Inf(-1)
	}
	return c.value(p)
}

// axis returns the points' places along the first axis (0) or the second (1).
func (r *GridResult) axis(k int) []float64 {
	return column(r.Points, func(p *Point) float64 { return p.Values[r.Axes[k]] })
}

// trace finds the contours.
func (r *GridResult) trace() {
	if len(r.Axes) == 0 || r.Failed == len(r.Points) {
		return
	}
	for _, c := range r.criteria() {
		z := column(r.Points, c.at)
		traced := Contour{Name: c.name, End: missing}
		if len(r.Axes) == 1 {
			traced.Ranges = contour.Ranges(r.axis(0), z, c.level)
			if last := len(traced.Ranges) - 1; last >= 0 && traced.Ranges[last][1] < r.extent(0)[1] {
				traced.End = traced.Ranges[last][1]
			}
		} else {
			surface, err := contour.NewBounded(r.axis(0), r.axis(1), z, logSignificance(leastCLs))
			if err != nil {
				r.note("there is no contour %q: %v", c.name, err)
				continue
			}
			r.LogAxes, traced.Lines, traced.Rings = surface.Log, surface.Lines(c.level), surface.Above(c.level)
		}
		r.Contours = append(r.Contours, traced)
	}
}

// extent returns the lowest and highest place along an axis, among the points that did not fail.
func (r *GridResult) extent(k int) [2]float64 {
	low, high := math.Inf(1), math.Inf(-1)
	for _, p := range r.Points {
		if p.Error == "" {
			low, high = min(low, p.Values[r.Axes[k]]), max(high, p.Values[r.Axes[k]])
		}
	}
	return [2]float64{low, high}
}

// noteEdges says which contours are cut by the grid's edge, and where.
func (r *GridResult) noteEdges() {
	var places []string
	cut := make(map[string][]string) // the contours' names, by place
	drawn := 0
	for _, c := range r.Contours {
		drawn += min(len(c.Ranges)+len(c.Rings), 1)
		for _, place := range r.edgesReached(c) {
			if cut[place] == nil {
				places = append(places, place)
			}
			cut[place] = append(cut[place], c.Name)
		}
	}
	for i, place := range places {
		which := "every contour"
		if len(cut[place]) < drawn {
			which = strings.Join(cut[place], ", ")
		}
		places[i] = which + " " + place
	}
	if places != nil {
		r.note("the grid's edge cuts %s; nothing is known beyond it", strings.Join(places, "; "))
	}
}

// edgesReached names the places at which a conclusion still holds where the grid ends.
func (r *GridResult) edgesReached(c Contour) (places []string) {
	vertices := slices.Concat(c.Rings...)
	for _, span := range c.Ranges {
		vertices = append(vertices, [2]float64{span[0]}, [2]float64{span[1]})
	}
	var looseEnds [][2]float64
	for _, line := range c.Lines {
		if first, last := line[0], line[len(line)-1]; first != last {
			looseEnds = append(looseEnds, first, last)
		}
	}
	for k, label := range r.Axes {
		for _, end := range r.extent(k) {
			const rounding = 1e-12 // on the way to a logarithm and back
			there := func(v [2]float64) bool { return math.Abs(v[k]-end) <= rounding*math.Abs(end) }
			if slices.ContainsFunc(vertices, there) {
				places = append(places, fmt.Sprintf("at %s = %g", r.Labels[label], end))
			}
			looseEnds = slices.DeleteFunc(looseEnds, there)
		}
	}
	if len(looseEnds) > 0 {
		places = append(places, "where the points stop")
	}
	return places
}
