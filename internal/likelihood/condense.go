package likelihood

import (
	"errors"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/density"
	"github.com/wilks-hep/wilks/model"
)

// Many events are condensed in one pass. Each node of the grid owns a stretch as wide as its weight, which is halved into two cells.
// The events of one sign in a cell become the three Gauss points that have their first six moments, so the error in a sum over them
// is of sixth order in the cell's width.
const (
	cellsPerNode  = 2
	cellsPerPanel = cellsPerNode * density.Nodes
	// mostExact is the number of events up to which each keeps its own place.
	mostExact = 2000
)

// A cell sums the sizes of some weights times the powers of u, which is the distance from its first event over its width.
type cell struct {
	first   float64
	moments [6]float64
}

// weightSums describe the events in a stretch.
type weightSums struct{ events, sum, sizes, squares float64 }

func (s *weightSums) add(other weightSums) {
	*s = weightSums{s.events + other.events, s.sum + other.sum, s.sizes + other.sizes, s.squares + other.squares}
}

// worth returns the number of events, less what weights of both signs cancel.
func (s weightSums) worth() float64 {
	if !(s.sum > 0) {
		return 0
	}
	return s.events * s.sum * s.sum / (s.sizes * s.sizes)
}

// cellEdges returns those of some cells for each node.
func (g *grid) cellEdges(perNode int) []float64 {
	edges := []float64{g.breaks[0]}
	for panel, to := range g.breaks[1:] {
		for k := range perNode * density.Nodes {
			edges = append(edges, min(edges[len(edges)-1]+gaussLegendre.Weights[k/perNode]/float64(perNode)*(to-g.breaks[panel]), to))
		}
		edges[len(edges)-1] = to
	}
	return edges
}

// A finder gives hist.FindBin in constant time, by a table of where to start.
type finder struct {
	edges   []float64
	starts  []int32
	perUnit float64
}

func newFinder(edges []float64) finder {
	const slotsPerBin = 8
	f := finder{edges: edges, starts: make([]int32, slotsPerBin*len(edges)+1)}
	f.perUnit = float64(len(f.starts)-1) / (edges[len(edges)-1] - edges[0])
	for slot := range f.starts {
		f.starts[slot] = int32(hist.FindBin(edges, edges[0]+(float64(slot)-1e-6)/f.perUnit))
	}
	return f
}

func (f finder) bin(x float64) int {
	bin := int(f.starts[int((x-f.edges[0])*f.perUnit)])
	for bin < len(f.edges)-2 && f.edges[bin+1] <= x {
		bin++
	}
	return bin
}

// condense sets all that the grid keeps of some events.
func (g *grid) condense(events *model.Events) error {
	edges := g.cellEdges(cellsPerNode)
	cells, sums, finder := make([][2]cell, len(edges)-1), make([]weightSums, len(g.scales)), newFinder(edges)
	for i, x := range events.Values {
		k, weight, sign := finder.bin(x), 1.0, 0
		if events.Weights != nil {
			weight = events.Weights[i]
		}
		if weight < 0 {
			sign = 1
		}
		if weight == 0 {
			continue
		}
		cells[k][sign].add(x, math.Abs(weight), edges[k+1]-edges[k])
		sums[k/cellsPerPanel].add(weightSums{1, weight, math.Abs(weight), weight * weight})
		if len(events.Values) <= mostExact {
			g.places, g.weights = append(g.places, x), append(g.weights, weight)
		}
	}
	if events.Weights != nil && !events.Counts {
		if err := g.findScales(sums); err != nil {
			return err
		}
	}
	g.counts = make([]float64, len(cells)/cellsPerNode)
	for k, pair := range cells {
		g.counts[k/cellsPerNode] += g.scales[k/cellsPerPanel] * (pair[0].moments[0] - pair[1].moments[0])
		for sign := 0; sign < len(pair) && len(events.Values) > mostExact; sign++ {
			pair[sign].gaussPoints(func(u, weight float64) {
				place := min(max(pair[sign].first+u*(edges[k+1]-edges[k]), edges[k]), math.Nextafter(edges[k+1], edges[k]))
				g.places, g.weights = append(g.places, place), append(g.weights, weight*float64(1-2*sign))
			})
		}
	}
	for i, x := range g.places {
		g.weights[i] *= g.scales[hist.FindBin(g.breaks, x)]
	}
	if !g.inCells {
		g.shareAmongNodes(sums)
	}
	return nil
}

// shareAmongNodes gives each node of a crowded panel the sum of its Lagrange polynomial over the events. Sums over the nodes then
// follow those over the events to seventh order, where the counts in their own stretches do so only to first.
func (g *grid) shareAmongNodes(sums []weightSums) {
	const crowded = 100
	shares := make([]float64, len(g.counts))
	for i, x := range g.places {
		panel := hist.FindBin(g.breaks, x)
		t := (x - g.breaks[panel]) / (g.breaks[panel+1] - g.breaks[panel])
		for k, node := range gaussLegendre.Nodes {
			share := g.weights[i]
			for j, other := range gaussLegendre.Nodes {
				if j != k {
					share *= (t - other) / (node - other)
				}
			}
			shares[panel*density.Nodes+k] += share
		}
	}
	for panel, s := range sums {
		if own := shares[panel*density.Nodes:][:density.Nodes]; s.sum*g.scales[panel] > crowded && slices.Min(own) >= 0 {
			copy(g.counts[panel*density.Nodes:], own)
		}
	}
}

// findScales gives each panel the scale sum w / sum w^2 (Bohm and Zech, Nucl. Instrum. Meth. A 748 (2014) 1). The variance of the score
// is then the curvature, as for counts. A scale from the panel's own events would bias it by about one event. So unless those are far more
// than the root of their total, it comes from the nearest events outside the panel.
func (g *grid) findScales(sums []weightSums) error {
	const fewest, perRoot = 60, 5
	var all weightSums
	for _, s := range sums {
		all.add(s)
	}
	if all.events == 0 {
		return nil
	}
	if !(all.sum > 0) {
		return errors.New("the weights of its events add up to zero or less; give a sample with a positive sum")
	}
	for panel, near := range sums {
		if near.worth() < max(fewest, perRoot*math.Sqrt(all.worth())) {
			near = weightSums{}
		}
		for reach := 1; near.worth() < fewest && reach < len(sums); reach++ {
			for _, other := range [...]int{panel - reach, panel + reach} {
				if other >= 0 && other < len(sums) {
					near.add(sums[other])
				}
			}
		}
		if near.worth() < fewest {
			near = all
		}
		g.scales[panel] = near.sum / near.squares
	}
	return nil
}

func (c *cell) add(x, weight, width float64) {
	if c.moments[0] == 0 {
		c.first = x
	}
	u := (x - c.first) / max(width, tiny)
	for k := range c.moments {
		c.moments[k] += weight
		weight *= u
	}
}

// gaussPoints visits the zeros of the cell's orthogonal polynomial of degree three, or of a lower one if the events lie
// at fewer places, with their weights (Gautschi, Orthogonal Polynomials, 2004, sections 1.4 and 2.1).
func (c *cell) gaussPoints(visit func(u, weight float64)) {
	const roundoff = 1e-11
	total := c.moments[0]
	if total == 0 {
		return
	}
	m, mean := c.moments, c.moments[1]/total
	for first := 1; first < len(m); first++ { // Horner's shift to the mean
		for k := len(m) - 1; k >= first; k-- {
			m[k] -= mean * m[k-1]
		}
	}
	variance := m[2] / total
	if !(variance > roundoff) {
		visit(mean, total)
		return
	}
	// p1 = v, p2 = (v - a1) p1 - variance and p3 = (v - a2) p2 - norm2/variance p1, where v = u - mean and norm2 is the mean of p2^2.
	a1 := m[3] / m[2]
	norm2 := (m[4]-a1*m[3])/total - variance*variance
	if !(norm2 > roundoff*variance) {
		for _, sign := range [...]float64{-1, 1} {
			v := a1/2 + sign*math.Sqrt(a1*a1/4+variance)
			visit(mean+v, total/(1+v*v/variance))
		}
		return
	}
	a2 := (m[5] - 2*a1*m[4] + (a1*a1-2*variance)*m[3] + 2*a1*variance*m[2]) / total / norm2
	// Viete's solution of p3 = v^3 - 3 centre v^2 + linear v + a2 variance.
	centre, linear := (a1+a2)/3, a1*a2-variance-norm2/variance
	radius := math.Sqrt(centre*centre - linear/3)
	angle := math.Acos(min(max((2*centre*centre*centre-centre*linear-a2*variance)/(2*radius*radius*radius), -1), 1))
	var zeros [3]float64
	for turn := range zeros {
		zeros[turn] = centre + 2*radius*math.Cos((angle+2*math.Pi*float64(turn))/3)
	}
	for k, v := range zeros { // Lagrange's weights keep the first moments, even if two zeros are so close that they have lost digits.
		second, third := zeros[(k+1)%3], zeros[(k+2)%3]
		visit(mean+v, total*(variance+second*third)/((v-second)*(v-third)))
	}
}
