package likelihood

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/density"
	"github.com/wilks-hep/wilks/model"
)

// Hints say what a model cannot about its unbinned channels.
type Hints struct {
	// Breaks lists, by channel, further places at which its grid's panels must end.
	Breaks map[string][]float64
	// Shapes gives some samples, by name, a fixed shape in place of their histogram's.
	Shapes map[string]dist.Distribution
	// Floors gives some widths, by name, a lower bound in place of the one that their start implies.
	Floors map[string]float64
}

// With returns the hints with the Breaks of others too, and with the lower of two Floors.
func (h Hints) With(other Hints) Hints {
	joined := Hints{map[string][]float64{}, h.Shapes, map[string]float64{}}
	maps.Copy(joined.Floors, h.Floors)
	for width, floor := range other.Floors {
		joined.Floors[width] = min(floor, cmp.Or(h.Floors[width], floor))
	}
	for _, breaks := range []map[string][]float64{h.Breaks, other.Breaks} {
		for channel, places := range breaks {
			joined.Breaks[channel] = append(joined.Breaks[channel], places...)
		}
	}
	return joined
}

// A grid is the quadrature rule of an unbinned channel. Asimov data and toys are counts on its nodes. Any sum over those of a smooth
// function has the cumulants that it would have over real events, since they are integrals.
type grid struct {
	channel *model.Channel
	breaks  []float64
	// inCells says that a node holds the integral over its stretch. A sum of values is not smooth in a border that moves past them.
	inCells bool
	// scales has, by panel, the factor that makes weighted events fluctuate as a count does.
	scales []float64
	// counts has the scaled weights of the events about each node. places and weights stand for those events in the likelihood.
	counts, places, weights []float64
}

// The fineness of a grid, in panels.
const (
	fewestPanels, fewestIfWeighted = 4, 32
	// A bump's width has so many, or more if events are so few that single ones matter.
	perBump, perSparseBump = 2, 4
	sparse                 = 200 // events within the bump's width
	// The range has so many as wide as that at a border.
	perBorder = 2048
)

// panelsOf returns the breaks of a channel's grid.
func panelsOf(c *model.Channel, s *survey, more []float64) []float64 {
	low, high, fewest := c.Edges[0], c.Edges[len(c.Edges)-1], fewestPanels
	breaks := append([]float64{low, high}, s.breaks...)
	if isStepped(c) {
		breaks = append(breaks, c.Edges...)
	}
	if c.Events.Weights != nil && !c.Events.Counts {
		fewest = fewestIfWeighted
	}
	breaks = refine(inOrder(breaks), low, high, (high-low)/float64(fewest))
	for _, b := range s.bumps {
		panels := float64(perBump)
		if eventsWithin(c, b) < sparse {
			panels = perSparseBump
		}
		breaks = refine(breaks, b.place-b.width, b.place+b.width, b.width/panels)
	}
	for _, b := range s.swept {
		breaks = refine(breaks, b.place-b.width, b.place+b.width, b.width/perBump)
	}
	for _, border := range s.borders {
		for width := high - low; width*perBorder >= high-low; width /= 2 {
			breaks = refine(breaks, border-width, border+width, width)
		}
	}
	return inOrder(slices.DeleteFunc(append(breaks, more...), func(x float64) bool { return x < low || x > high }))
}

func inOrder(breaks []float64) []float64 {
	slices.Sort(breaks)
	return slices.Compact(breaks)
}

// eventsWithin estimates those in a bump's width, from the data or else from the yields.
func eventsWithin(c *model.Channel, b bump) (events float64) {
	for bin, high := range c.Edges[1:] {
		share := max(min(high, b.place+b.width/2)-max(c.Edges[bin], b.place-b.width/2), 0) / (high - c.Edges[bin])
		if c.Data != nil && !c.Blinded {
			events += share * c.Data[bin]
			continue
		}
		for _, s := range c.Samples {
			events += share * s.Yields[bin]
		}
	}
	return events
}

// refine halves the panels that reach into a stretch, until none is much wider than a limit.
func refine(breaks []float64, from, to, widest float64) []float64 {
	const slack = 1.3
	for i := hist.FindBin(breaks, from); i < len(breaks)-1 && breaks[i] < to; {
		if middle := (breaks[i] + breaks[i+1]) / 2; breaks[i+1] > from && breaks[i+1]-breaks[i] > slack*widest && middle > breaks[i] {
			breaks = slices.Insert(breaks, i+1, middle)
		} else {
			i++
		}
	}
	return breaks
}

// newGrid sorts any events that are in use into the panels.
func newGrid(c *model.Channel, s *survey, more []float64) (*grid, error) {
	breaks := panelsOf(c, s, more)
	g := &grid{channel: c, breaks: breaks, inCells: s.borders != nil, scales: slices.Repeat([]float64{1}, len(breaks)-1)}
	if c.Data == nil || c.Blinded {
		return g, nil
	}
	if err := g.condense(c.Events); err != nil {
		return nil, fmt.Errorf("channel %q: %w", c.Name, err)
	}
	return g, nil
}

func (g *grid) nodes() int { return density.Nodes * len(g.scales) }

// hasFractions reports whether its events are counts that are not whole, as those of Asimov data are.
func (g *grid) hasFractions() bool {
	events := g.channel.Events
	return events.Counts && slices.ContainsFunc(events.Weights, func(n float64) bool { return n != math.Floor(n) })
}

// atNodes returns the sampling whose rows are the mean counts on the nodes.
func (g *grid) atNodes(known map[string]dist.Distribution) *sampling {
	s := &sampling{channel: g.channel, known: known}
	if g.inCells {
		s.edges, s.factors = g.cellEdges(1), slices.Repeat([]float64{1}, g.nodes())
	} else {
		s.places, s.factors = nodesOn(g.breaks)
	}
	for node := range s.factors {
		scale := g.scales[node/density.Nodes]
		s.factors[node] *= scale
		s.counted = append(s.counted, 1/scale)
	}
	return s
}

// atEvents returns the sampling whose bins add up to the exact mean count, and whose places are the events. They stand for a width that
// holds one event on average, which keeps the logarithms small.
func (g *grid) atEvents(known map[string]dist.Distribution) *sampling {
	low, high, stepped := g.breaks[0], g.breaks[len(g.breaks)-1], isStepped(g.channel)
	var edges, scales []float64
	for panel, scale := range g.scales {
		from := g.breaks[panel]
		if _, atEdge := slices.BinarySearch(g.channel.Edges, from); panel == 0 || scale != g.scales[panel-1] || stepped && atEdge {
			edges, scales = append(edges, from), append(scales, scale)
		}
	}
	events := 0.0
	for node, count := range g.counts {
		events += count / g.scales[node/density.Nodes]
	}
	s := binsAndPlaces(g.channel, append(edges, high), scales, g.places, (high-low)/max(events, 1))
	s.known = known
	return s
}

// resolves reports whether the panels are narrow enough for the bumps and the borders of a survey.
func (g *grid) resolves(s *survey) bool {
	for _, b := range s.bumps {
		if len(refine(slices.Clone(g.breaks), b.place-b.width/2, b.place+b.width/2, b.width*1.5/perBump)) > len(g.breaks) {
			return false
		}
	}
	const slack = 4
	return !slices.ContainsFunc(s.borders, func(border float64) bool {
		panel := hist.FindBin(g.breaks, border)
		return (g.breaks[panel+1]-g.breaks[panel])*perBorder > slack*(g.breaks[len(g.breaks)-1]-g.breaks[0])
	})
}

// Hints returns those that give another likelihood the grids of this one, or finer ones.
func (l *Likelihood) Hints() Hints {
	h := Hints{map[string][]float64{}, l.known, l.floors}
	for _, g := range l.grids {
		h.Breaks[g.channel.Name] = g.breaks
	}
	return h
}

// Unbinned reports whether any channel is.
func (l *Likelihood) Unbinned() bool { return l.grids != nil }

// IsNode reports whether one of the Means is that of a node, and no bin.
func (l *Likelihood) IsNode(row int) bool { return row >= l.terms[0].term.(*templates).firstNode }

// HintsFor returns those for grids that resolve the densities at x. It reports whether they ask for more than the present ones have.
func (l *Likelihood) HintsFor(x []float64) (h Hints, finer bool) {
	h = l.Hints()
	for _, g := range l.grids {
		if s := surveyChannel(g.channel, l.Parameters, x, l.index, false); !g.resolves(s) {
			h.Breaks[g.channel.Name], finer = panelsOf(g.channel, s, g.breaks), true
		}
	}
	return h, finer
}
