package contour

// gradients estimates the slope at every point.
func (m *mesh) gradients(z []float64) []Point {
	onBoundary := make([]bool, len(z))
	for side, twin := range m.twin {
		if twin < 0 && !m.removed[side/3] {
			onBoundary[m.corners[side]] = true
		}
	}
	gradients := make([]Point, len(z))
	visitor := make([]int, len(z)) // one more than the last point whose stencil took this one
	var stencil []int32
	for i := range z {
		stencil, visitor[i] = stencil[:0], i+1
		take := func(points []int32) {
			for _, p := range points {
				if visitor[p] != i+1 {
					stencil, visitor[p] = append(stencil, p), i+1
				}
			}
		}
		take(m.neighbours[i])
		for _, n := range m.neighbours[i] {
			take(m.neighbours[n][:min(len(m.neighbours[n]), maxSecondNeighbours)])
		}
		gradients[i] = m.limit(m.fitGradient(i, stencil, z), i, z, onBoundary[i])
	}
	return gradients
}

// maxSecondNeighbours bounds the work around a point that has very many neighbours, like the centre of a polar grid.
const maxSecondNeighbours = 12

// fitGradient fits a quadratic through point i to the stencil by least squares, with residuals weighted by the
// inverse cube of the distance. A slight penalty on curvature picks the plane where the points cannot fix more.
func (m *mesh) fitGradient(i int, stencil []int32, z []float64) Point {
	const terms = 5
	unit := 0.0
	for _, n := range m.neighbours[i] {
		unit += length(minus(m.plane[n], m.plane[i])) / float64(len(m.neighbours[i]))
	}
	var normal [terms][terms + 1]float64
	for _, n := range stencil {
		d := minus(m.plane[n], m.plane[i])
		x, y := d[0]/unit, d[1]/unit
		r2 := x*x + y*y + 0.05
		row := [terms + 1]float64{x * x, x * y, y * y, x, y, z[n] - z[i]}
		for j := range terms {
			weighted := row[j] / (r2 * r2 * r2)
			for k := j; k <= terms; k++ {
				normal[j][k] += weighted * row[k]
			}
		}
	}
	// Eliminating the curvatures leaves two equations for the slopes.
	for j := range terms - 1 {
		if j < 3 {
			normal[j][j] += 1e-6
		}
		for k := j + 1; k < terms; k++ {
			factor := normal[j][k] / normal[j][j]
			for l := k; l <= terms; l++ {
				normal[k][l] -= factor * normal[j][l]
			}
		}
	}
	gy := normal[4][5] / normal[4][4]
	gx := (normal[3][5] - normal[3][4]*gy) / normal[3][3]
	if !finite(gx) || !finite(gy) {
		return Point{}
	}
	return Point{gx / unit, gy / unit}
}

// limit shrinks a gradient until it predicts at most three times the largest rise and fall to a neighbour: the
// condition for a cubic not to overshoot. On the boundary, where one of the two may lie outside, the larger counts.
func (m *mesh) limit(g Point, i int, z []float64, onBoundary bool) Point {
	var rise, fall, predictedRise, predictedFall float64
	for _, n := range m.neighbours[i] {
		predicted := dot(g, minus(m.plane[n], m.plane[i]))
		rise, fall = max(rise, z[n]-z[i]), max(fall, z[i]-z[n])
		predictedRise, predictedFall = max(predictedRise, predicted), max(predictedFall, -predicted)
	}
	if onBoundary {
		rise = max(rise, fall)
		fall = rise
	}
	scale := 1.0
	if predictedRise > 3*rise {
		scale = 3 * rise / predictedRise
	}
	if predictedFall > 3*fall {
		scale = min(scale, 3*fall/predictedFall)
	}
	return Point{scale * g[0], scale * g[1]}
}
