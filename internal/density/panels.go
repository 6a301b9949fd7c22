package density

import (
	"cmp"
	"math"
	"slices"
)

// A panel is an interval within a bin, to which one Gauss-Legendre rule is applied.
type panel struct {
	from, to float64
	bin      int32
	depth    int32
	// border, unless it is nil, is the mark whose clearance the panel fills. All its nodes then lie at its outer end.
	// The derivatives of its integral are those of the moving border (Leibniz's rule), which stay finite at a singularity.
	border *mark
}

func (p panel) halves() (left, right panel) {
	p.depth++
	left, right = p, p
	left.to = p.from + (p.to-p.from)/2
	right.from = left.to
	return left, right
}

// grading is the ratio of the widths of neighbouring panels about a mark.
const grading = 4

// A cutter divides bins into first panels.
type cutter struct {
	marks   []mark
	breaks  []float64
	borders []*mark
}

// cut appends the panels of some bins, with a break at each mark and at those given. About a
// mark they grow from its width up to reach. The panels refer to the cutter's marks.
func (c *cutter) cut(panels []panel, edges []float64, firstBin int, reach float64) []panel {
	low, high := edges[0], edges[len(edges)-1]
	c.borders = c.borders[:0]
	add := func(x float64) {
		if low < x && x < high {
			c.breaks = append(c.breaks, x)
		}
	}
	for i := range c.marks {
		m := &c.marks[i]
		if m.clearance > 0 {
			add(m.at - m.clearance)
			add(m.at + m.clearance)
			c.borders = append(c.borders, m)
		} else if m.width == 0 || 2*m.width < reach {
			add(m.at)
		}
		for step := 2 * m.width; 0 < step && step < reach; step *= grading {
			add(m.at - step)
			add(m.at + step)
		}
	}
	slices.Sort(c.breaks)
	slices.SortStableFunc(c.borders, func(a, b *mark) int { return cmp.Compare(a.at, b.at) })
	breaks, borders := c.breaks, c.borders
	for bin, end := range edges[1:] {
		for from := edges[bin]; from < end; {
			for len(breaks) > 0 && breaks[0] <= from {
				breaks = breaks[1:]
			}
			to := end
			if len(breaks) > 0 {
				to = min(to, breaks[0])
			}
			for len(borders) > 0 && borders[0].at+borders[0].clearance <= from {
				borders = borders[1:]
			}
			if len(borders) == 0 || to <= borders[0].at-borders[0].clearance {
				panels = append(panels, panel{from: from, to: to, bin: int32(firstBin + bin)})
			}
			from = to
		}
	}
	c.breaks = c.breaks[:0]
	return c.addBorders(panels, edges, firstBin)
}

// addBorders gives one pair of panels to marks that coincide, as those of x < end and of sqrt(end - x) do.
func (c *cutter) addBorders(panels []panel, edges []float64, firstBin int) []panel {
	last := math.Inf(-1)
	for _, m := range c.borders {
		if m.at-last < m.clearance {
			continue
		}
		last = m.at
		for _, outer := range [...]float64{m.at - m.clearance, m.at + m.clearance} {
			if next, _ := slices.BinarySearch(edges, outer); 0 < next && next < len(edges) {
				panels = append(panels, panel{from: outer, to: outer, bin: int32(firstBin + next - 1), border: m})
			}
		}
	}
	return panels
}

// divide adds breaks, so that no panel of some bins is wider than a limit.
func (c *cutter) divide(edges []float64, widest float64) {
	const rounding = 1e-9 // so that a bin as wide as the limit stays whole
	for i, to := range edges[1:] {
		width := to - edges[i]
		for k, pieces := 1.0, math.Ceil(width/widest-rounding); k < pieces; k++ {
			c.breaks = append(c.breaks, edges[i]+width*k/pieces)
		}
	}
}
