package infer

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/wilks-hep/wilks/internal/contour"
	"github.com/wilks-hep/wilks/internal/profile"
)

// A ScanPlane is the profile in two parameters.
type ScanPlane struct {
	// Rise has a row for each value of the second axis. It is NaN where the model cannot produce the data.
	Rise [][]float64 `json:"twice_delta_nll"`
	// Regions has the 68% region, then the 95% one.
	Regions []PlaneRegion `json:"regions"`
}

// A PlaneRegion is where the profile lies below a Level, or below the one that toys give at each point.
type PlaneRegion struct {
	CL    float64 `json:"cl"`
	Level float64 `json:"level"`
	// Contours are lists of points (x, y). Each is closed, or ends at the edge of the scan.
	Contours [][][2]float64 `json:"contours"`
}

// planeLevel is the chi-square quantile for two degrees of freedom.
func planeLevel(cl float64) float64 { return -2 * math.Log1p(-cl) }

// A mesh is the profile at each pair of some columns and rows.
type mesh struct {
	columns, rows []float64
	heights       [][]float64
	// minima holds the fit at each point that lies below its neighbours in the row.
	minima map[[2]int][]float64
}

func (d *diagnosis) plane(ctx context.Context, r *ScanResult, scanned []int, options Options) (*ScanPlane, error) {
	coarse := &mesh{columns: r.Axes[0].Values, rows: r.Axes[1].Values}
	if err := d.fill(coarse, scanned, d.Best.X, options.Progress); err != nil {
		return nil, err
	}
	d.noteGaps(slices.Concat(coarse.heights...))
	meshes, err := d.refine(coarse, scanned)
	if err != nil {
		return nil, err
	}
	plane := &ScanPlane{Regions: []PlaneRegion{
		{CL: oneSigmaCL, Level: planeLevel(oneSigmaCL)}, {CL: ninetyFiveCL, Level: planeLevel(ninetyFiveCL)},
	}}
	for _, row := range coarse.heights {
		plane.Rise = append(plane.Rise, slices.Clone(row))
	}
	if err := d.calibratePlane(ctx, r, meshes, scanned, options); err != nil {
		return nil, err
	}
	for _, points := range surfaces(meshes) {
		surface, err := contour.New(points.x, points.y, points.heights)
		if err != nil {
			return nil, fmt.Errorf("%w; scan nearer to the best fit", err)
		}
		for i, region := range plane.Regions {
			plane.Regions[i].Contours = slices.Concat(region.Contours, surface.Lines(region.Level))
		}
	}
	outer := plane.Regions[1].Contours
	switch {
	case !coarse.regionMeetsBorder() && missesIntervals(outer, r.Axes):
		plane.Regions[0].Contours, plane.Regions[1].Contours = nil, nil
		d.notes.add("the regions are withheld, as they are so thin that they pass between the points; scan more points, or the sum and the difference of the two parameters")
	case outer == nil || slices.ContainsFunc(outer, func(c contour.Curve) bool { return c[0] != c[len(c)-1] }):
		d.notes.add("the 95%% region is not closed within the scan: it meets a bound or the end of a range, or the points are too few")
	}
	return plane, nil
}

// regionMeetsBorder reports whether Wilks' 95% region has a point on the border of the mesh.
func (m *mesh) regionMeetsBorder() bool {
	return !m.enclosesRegion(&mesh{columns: []float64{math.Inf(-1), math.Inf(1)}, rows: []float64{math.Inf(-1), math.Inf(1)}})
}

// missesIntervals reports whether contours fall short of the axes' own 68% intervals, although the scan holds those.
func missesIntervals(contours []contour.Curve, axes []ScanAxis) bool {
	points, misses := slices.Concat(contours...), false
	for k, axis := range axes {
		low, high := axis.Interval[0], axis.Interval[1]
		if !(low > axis.Values[0] && high < slices.Max(axis.Values)) {
			return false
		}
		below := slices.ContainsFunc(points, func(p [2]float64) bool { return p[k] <= low })
		above := slices.ContainsFunc(points, func(p [2]float64) bool { return p[k] >= high })
		misses = misses || !below || !above
	}
	return misses
}

// A surface is a set of points that are contoured together.
type surface struct{ x, y, heights []float64 }

// surfaces joins meshes, of which the first is the coarse one, and each replaces the earlier ones where it lies.
// One that holds a whole region stays apart, as it may be far too narrow to triangulate with the rest.
func surfaces(meshes []*mesh) []*surface {
	all := []*surface{{}}
	for k, m := range meshes {
		s := all[0]
		if k > 0 && m.enclosesRegion(meshes[0]) {
			s = new(surface)
			all = append(all, s)
		}
		for row, y := range m.rows {
			for column, x := range m.columns {
				if s != all[0] || !slices.ContainsFunc(meshes[k+1:], func(finer *mesh) bool { return finer.covers(x, y) }) {
					s.x, s.y, s.heights = append(s.x, x), append(s.y, y), append(s.heights, m.heights[row][column])
				}
			}
		}
	}
	return slices.DeleteFunc(all, func(s *surface) bool { return s.x == nil })
}

// enclosesRegion reports whether the 95% region meets the border of the mesh only where the whole scan ends.
func (m *mesh) enclosesRegion(scan *mesh) bool {
	innerEnd := func(k int, own, all []float64) bool {
		return k == 0 && own[k] > all[0] || k == len(own)-1 && own[k] < slices.Max(all)
	}
	for row, heights := range m.heights {
		for column, height := range heights {
			if height < planeLevel(ninetyFiveCL) && (innerEnd(row, m.rows, scan.rows) || innerEnd(column, m.columns, scan.columns)) {
				return false
			}
		}
	}
	return true
}

func (m *mesh) covers(x, y float64) bool {
	return x >= m.columns[0] && x <= slices.Max(m.columns) && y >= m.rows[0] && y <= slices.Max(m.rows)
}

// fill makes the fits of a mesh, each row from near a minimum.
func (d *diagnosis) fill(m *mesh, scanned []int, near []float64, progress func(done, total int)) error {
	m.heights, m.minima = make([][]float64, len(m.rows)), map[[2]int][]float64{}
	var mu sync.Mutex
	return d.EachRow(d.threads, [2]int(scanned), m.rows, progress, func(curve *profile.Fit, row int) error {
		heights := slices.Repeat([]float64{missing}, len(m.columns))
		m.heights[row] = heights
		start := slices.Clone(near)
		// The model may be unable to produce the data at one start, or in the whole row.
		for _, x := range []float64{start[scanned[0]], m.columns[len(m.columns)-1], m.columns[0]} {
			start[scanned[0]] = x
			if curve.Minimize(start) == nil {
				d.walk(curve, m.columns, heights)
				break
			}
		}
		mu.Lock()
		defer mu.Unlock()
		for _, p := range curve.Points() {
			if k, found := slices.BinarySearch(m.columns, p.At); found && !slices.ContainsFunc(around(heights, k), func(h float64) bool { return h < heights[k] }) {
				m.minima[[2]int{row, k}] = p.X
			}
		}
		return nil
	})
}

// around returns an item with its neighbours.
func around[T any](items []T, k int) []T { return items[max(k-1, 0):min(k+2, len(items))] }

// minimaAlong returns the fits at the minima of one parameter's profile. They may lie between the points of a mesh.
func (d *diagnosis) minimaAlong(parameter int, values []float64) (minima [][]float64) {
	curve := d.Along(parameter)
	d.walk(curve, values, make([]float64, len(values)))
	known := curve.Explore(values[0], values[len(values)-1])
	for k, t := range known {
		if !slices.ContainsFunc(around(known, k), func(other profile.Tangent) bool { return other.Value < t.Value }) {
			point, _ := curve.At(t.At) // which is known
			minima = append(minima, point.X)
		}
	}
	return minima
}

// refine returns a mesh, and a finer one around each minimum whose 95% region is too small for it to show.
func (d *diagnosis) refine(coarse *mesh, scanned []int) ([]*mesh, error) {
	const points, sigmas, mostMeshes = 15, 3.5, 8
	meshes, starts := []*mesh{coarse}, slices.Concat([][]float64{d.Best.X}, d.minimaAlong(scanned[0], coarse.columns), d.minimaAlong(scanned[1], coarse.rows))
	for row := range coarse.rows {
		for column := range coarse.columns {
			lower := func(heights []float64) bool {
				return slices.ContainsFunc(around(heights, column), func(h float64) bool { return h < coarse.heights[row][column] })
			}
			if x := coarse.minima[[2]int{row, column}]; x != nil && !slices.ContainsFunc(around(coarse.heights, row), lower) {
				starts = append(starts, x)
			}
		}
	}
	for _, start := range starts {
		local := d.On(d.Fitter)
		if len(meshes) > mostMeshes || local.Minimize(start) != nil || d.height(local.Best.Value) > planeLevel(ninetyFiveCL) {
			continue
		}
		x, y := local.Best.X[scanned[0]], local.Best.X[scanned[1]]
		var axes [2][]float64
		tooCoarse := false
		for k, values := range [][]float64{coarse.columns, coarse.rows} {
			centre, sigma := local.Best.X[scanned[k]], local.Along(scanned[k]).Sigma()
			axes[k] = evenly(points, max(centre-sigmas*sigma, values[0]), min(centre+sigmas*sigma, values[len(values)-1]))
			tooCoarse = tooCoarse || values[1]-values[0] > sigmas/2*sigma
		}
		if !tooCoarse || !coarse.covers(x, y) || slices.ContainsFunc(meshes[1:], func(m *mesh) bool { return m.covers(x, y) }) {
			continue
		}
		fine := &mesh{columns: axes[0], rows: axes[1]}
		if err := d.fill(fine, scanned, local.Best.X, nil); err != nil {
			return nil, err
		}
		meshes = append(meshes, fine)
	}
	return meshes, nil
}
