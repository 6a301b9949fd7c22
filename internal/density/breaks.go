package density

import "slices"

// Panels returns break points, from the lower end of the range to the upper, that resolve the density at the model's parameters x.
// They fall on its kinks and jumps, and a Gauss-Legendre rule of so many Nodes integrates each panel to within a tolerance of the whole.
func (d *Density) Panels(x []float64, tolerance float64) ([]float64, error) {
	e := d.NewEvaluator()
	e.Set(x, nil)
	return e.panels(tolerance)
}

func (e *Evaluator) panels(tolerance float64) ([]float64, error) {
	root, q := e.root, quadrature{rule: shortRule(), tolerance: tolerance, record: true}
	e.BindBins(root.ends[:])
	if _, ok := e.Block(0); !ok {
		return nil, e.Fault()
	}
	q.marks = root.marks(nil)
	for i, m := range q.marks { // A border's own panels serve only derivatives, so here it is a plain break.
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
	e.BindBins(e.root.ends[:])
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
