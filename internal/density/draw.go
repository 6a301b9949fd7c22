package density

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Panels returns break points, from the lower end of the range to the upper, that resolve the density at the model's parameters x.
// They fall on its kinks and jumps, and a Gauss-Legendre rule of so many Nodes integrates each panel to within a tolerance of the whole.
func (d *Density) Panels(x []float64, tolerance float64) ([]float64, error) {
	e := d.NewEvaluator()
	e.Set(x, nil)
	return e.panels(tolerance)
}

func (e *Evaluator) panels(tolerance float64) ([]float64, error) {
	root, q := e.root, quadrature{rule: shortRule(), tolerance: tolerance, record: true}
	e.BindBins(root.ends[:], false)
	if _, ok := e.Block(0); !ok {
		return nil, e.Fault()
	}
	q.marks = root.marks(nil)
	for i, m := range q.marks { // borders serve only derivatives
		q.marks[i].clearance = 0
		if m.clearance > 0 && m.width > 0 {
			q.marks[i].width = 0
		}
	}
	q.start(root.ends[:])
	if !q.run(root, &frame{}, 1, root) {
		return nil, e.Fault()
	}
	breaks := []float64{root.high}
	for _, p := range q.accepted {
		breaks = append(breaks, p.from)
	}
	slices.Sort(breaks)
	return breaks, nil
}

// A Border is a jump or a singularity that moves. One beyond the range is put at its end.
type Border struct {
	Place float64
	// Speeds has its derivative, up to a sign, by each of the density's Parameters.
	Speeds []float64
}

// Borders returns those that the wanted parameters move, at the model's parameters x.
func (d *Density) Borders(x []float64, wanted []bool) (borders []Border) {
	e := d.NewEvaluator()
	e.Set(x, wanted)
	e.BindBins(e.root.ends[:], false)
	if _, ok := e.Block(0); !ok {
		return nil
	}
	for _, m := range e.root.marks(nil) {
		if slices.ContainsFunc(m.motion, func(speed float64) bool { return speed != 0 }) {
			borders = append(borders, Border{min(max(m.at, e.root.low), e.root.high), slices.Clone(m.motion)})
		}
	}
	return borders
}

// A Sampler draws events from a density. It is immutable.
type Sampler struct {
	breaks []float64
	// series has the density's Legendre series on each panel, and bounds a bound on that. areas adds up the areas below the bounds.
	series, bounds, areas []float64
}

// Sampler returns one for the model's parameters x. Where the density is negative it draws nothing.
func (d *Density) Sampler(x []float64) (*Sampler, error) {
	e := d.NewEvaluator()
	e.Set(x, nil)
	breaks, err := e.panels(precision)
	if err != nil {
		return nil, err
	}
	s, rule := &Sampler{breaks: breaks}, longRule()
	var places []float64
	for i, to := range breaks[1:] {
		for _, t := range rule.Nodes {
			places = append(places, breaks[i]+t*(to-breaks[i]))
		}
	}
	e.BindPlaces(places)
	for k := range e.Blocks() {
		rows, ok := e.Block(k)
		if !ok {
			return nil, e.Fault()
		}
		for values := range slices.Chunk(rows.Values, longNodes) {
			s.series = rule.appendSeries(s.series, values)
		}
	}
	area := 0.0
	for i, to := range breaks[1:] {
		bound := s.series[i*longNodes] // as no Legendre polynomial exceeds 1
		for _, coefficient := range s.series[i*longNodes:][1:longNodes] {
			bound += math.Abs(coefficient)
		}
		area += max(bound, 0) * (to - breaks[i])
		s.bounds, s.areas = append(s.bounds, bound), append(s.areas, area)
	}
	return s, nil
}

// Draw returns one event, by von Neumann's rejection from the bounds.
func (s *Sampler) Draw(r *rand.Rand) float64 {
	var polynomials [longNodes]float64
	for {
		i, _ := slices.BinarySearch(s.areas, r.Float64()*s.areas[len(s.areas)-1])
		t := r.Float64()
		legendre(polynomials[:], t)
		value := 0.0
		for k, coefficient := range s.series[i*longNodes:][:longNodes] {
			value += coefficient * polynomials[k]
		}
		if value > max(0, r.Float64()*s.bounds[i]) {
			return min(s.breaks[i]+t*(s.breaks[i+1]-s.breaks[i]), s.breaks[i+1])
		}
	}
}
