package likelihood

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A Chart is an Objective in coordinates that make the edges near a point into plain bounds, up to which it is smooth.
//
// Each such edge lends its coordinate, such as ln(1 + x + y), to one of its parameters, the pivot. That then follows from the others.
// This is the generalised reduced gradient method (Lasdon, Waren, Jain and Ratner, ACM Trans. Math. Softw. 4 (1978) 34).
// A pivot's own bounds are walls, so a fit that stops at one must go on in a new Chart.
type Chart struct {
	*Objective
	// Lower and Upper bound the coordinates, and lower and upper the parameters.
	Lower, Upper, lower, upper []float64

	pivots        []pivot
	origin, point []float64 // the parameters where the pivots were chosen, and those last evaluated
	tangent       mat.Dense // the derivatives of the pivots by the coordinates
}

type pivot struct {
	*edge
	parameter int
}

// Centre chooses the coordinates for a fit from x within some bounds. It reports whether they have changed.
func (c *Chart) Centre(x, lower, upper []float64) (changed bool) {
	const near, dependent = 0.1, 1e-6 // as shares of an edge's scale, and of its largest slope
	c.lower, c.upper = lower, upper
	c.Lower, c.Upper, c.origin = append(c.Lower[:0], lower...), append(c.Upper[:0], upper...), append(c.origin[:0], x...)
	for i := range x {
		c.origin[i] = min(max(x[i], lower[i]), upper[i])
	}
	height := func(e *edge) float64 { return e.margin(c.origin, nil) / e.Scale }
	var edges []*edge
	for i := range c.edges {
		if e := &c.edges[i]; e.Scale > 0 && (height(e) < near || e.Power == 0 && e.margin(c.origin, nil) < near*near) {
			edges = append(edges, e)
		}
	}
	slices.SortStableFunc(edges, func(a, b *edge) int { return cmp.Or(cmp.Compare(height(a), height(b)), cmp.Compare(a.Power, b.Power)) })

	// Gaussian elimination of the margins' slopes passes over an edge that nearer ones imply.
	var pivots []pivot
	var rows [][]float64
	for _, e := range edges {
		row := make([]float64, len(x))
		e.margin(c.origin, row)
		least := dependent * floats.Norm(row, math.Inf(1))
		for k, p := range pivots {
			floats.AddScaled(row, -row[p.parameter]/rows[k][p.parameter], rows[k])
		}
		best, most := -1, 0.0
		for _, i := range c.Multimodal {
			if effect := math.Abs(row[i]) * c.room(e, i); effect > most && math.Abs(row[i]) > least {
				best, most = i, effect
			}
		}
		if best >= 0 {
			pivots, rows = append(pivots, pivot{e, best}), append(rows, row)
			c.Lower[best], _ = e.Coordinate(e.Least())
			c.Upper[best] = math.Inf(1)
		}
	}
	changed, c.pivots = !slices.Equal(pivots, c.pivots), pivots
	return changed
}

// room returns how freely a parameter can move as an edge's pivot, from 0 to 1. A bound that is the edge itself is no hindrance.
func (c *Chart) room(e *edge, i int) float64 {
	room := min(c.origin[i]-c.lower[i], c.upper[i]-c.origin[i], 1)
	switch {
	case room > onEdge:
		return room
	case c.lower[i] < c.upper[i] && len(e.used) == 1 && e.margin(c.origin, nil) < 10*onEdge*max(e.Scale, 1):
		return 1
	}
	return 0
}

// ToCoordinates turns the point on which the Chart is centred into its coordinates.
func (c *Chart) ToCoordinates(x []float64) {
	for _, p := range c.pivots {
		x[p.parameter], _ = p.Coordinate(max(p.margin(c.origin, nil), p.Least()))
	}
}

// ToParameters turns coordinates into parameters. For any that are impossible it gives the centre.
func (c *Chart) ToParameters(z []float64) {
	if !c.moveTo(z) {
		copy(c.point, c.origin)
	}
	copy(z, c.point)
}

// ToSlopes turns the derivative by each pivot's coordinate into that by the pivot, at the point last evaluated.
// The others stay as they are, since at a minimum they are the slopes of the profile.
func (c *Chart) ToSlopes(gradient []float64) {
	for k, p := range c.pivots {
		if slope := c.tangent.At(k, p.parameter); slope != 0 {
			gradient[p.parameter] /= slope
		}
	}
}

// moveTo finds the pivots by Newton's method, and their tangent. It reports whether they exist within their bounds.
func (c *Chart) moveTo(z []float64) bool {
	const mostSteps, roundoff = 20, 1e-15
	c.point = append(c.point[:0], z...)
	n := len(c.pivots)
	if n == 0 {
		return true
	}
	for _, p := range c.pivots {
		c.point[p.parameter] = c.origin[p.parameter]
	}
	slopes, inverse, misses := mat.NewDense(n, len(z), nil), mat.NewDense(n, n, nil), make([]float64, n)
	for step := range mostSteps {
		arrived := step > 0
		slopes.Zero()
		for k, p := range c.pivots {
			row := slopes.RawRowView(k)
			margin := p.margin(c.point, row)
			misses[k] = p.MarginAt(z[p.parameter]) - margin
			size := p.Scale
			for _, i := range p.used {
				size += math.Abs(row[i] * c.point[i])
			}
			arrived = arrived && math.Abs(misses[k]) <= roundoff*size
			for m, other := range c.pivots {
				inverse.Set(k, m, row[other.parameter])
				row[other.parameter] = 0
			}
			_, slope := p.Coordinate(margin)
			row[p.parameter] = -1 / slope
		}
		if inverse.Inverse(inverse) != nil {
			return false
		}
		if arrived {
			c.tangent.Reset()
			c.tangent.Mul(inverse, slopes)
			c.tangent.Scale(-1, &c.tangent)
			return !slices.ContainsFunc(c.pivots, func(p pivot) bool {
				return c.point[p.parameter] < c.lower[p.parameter] || c.point[p.parameter] > c.upper[p.parameter]
			})
		}
		for k, p := range c.pivots {
			c.point[p.parameter] += floats.Dot(inverse.RawRowView(k), misses)
		}
	}
	return false
}

// Evaluate implements minimize.Objective.
func (c *Chart) Evaluate(z, gradient []float64) float64 {
	if !c.moveTo(z) {
		return math.Inf(1)
	}
	value := c.Objective.Evaluate(c.point, gradient)
	copy(c.x, z)
	c.chain(func(i int) []float64 { return gradient[i : i+1] })
	return value
}

// Linearise implements minimize.Objective. A pivot's constraint acts on several coordinates, so it becomes a row of J.
func (c *Chart) Linearise(far bool) {
	c.differentiate(far)
	j := jacobian{c.fisher, c.slot, 0}
	for _, p := range c.pivots {
		spare := c.pivotRows[p.parameter]
		j.from(int32(p.parameter), spare)[0], c.weights[spare] = 1, max(c.stiffness[p.parameter], negligible)
		c.stiffness[p.parameter] = 0
		for _, i := range p.used {
			c.diagonal[i] = c.stiffness[i] // the second derivatives are by the parameters
		}
	}
	for _, b := range c.blocks {
		c.chain(func(i int) []float64 {
			if k := slices.Index(b.Variables, i); k >= 0 {
				return c.byGlobal[b.offset+k*b.width:][:b.width]
			}
			return nil
		})
	}
	c.complete(c.x)
}

// chain turns derivatives by the parameters into those by the coordinates, in place. Those by a pivot may be nil.
func (c *Chart) chain(derivatives func(parameter int) []float64) {
	var byPivot [][]float64
	for _, p := range c.pivots {
		byPivot = append(byPivot, slices.Clone(derivatives(p.parameter)))
		clear(derivatives(p.parameter))
	}
	for k, old := range byPivot {
		for _, i := range c.Multimodal {
			if slope := c.tangent.At(k, i); slope != 0 && old != nil {
				floats.AddScaled(derivatives(i), slope, old)
			}
		}
	}
}
