package likelihood

import (
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/density"
	"github.com/wilks-hep/wilks/model"
)

// If something else can explain the other events, the unbinned likelihood grows without end as a peak shrinks onto one,
// and has spurious maxima on close pairs (Day, Biometrika 56 (1969) 463). So a free width that may reach zero gets a floor.

// FloorShare is the share of a width that is its floor. The width is the initial one, until the data call for a narrower.
// At that share, the peak is about as wide as the grid's nodes lie apart, so toys can still follow it.
const FloorShare = 0.2

// mayHaveSpikes reports whether the channel has events in use, which may come from several densities.
func (s *survey) mayHaveSpikes() bool {
	c := s.channel
	if c.Events == nil || c.Data == nil || c.Blinded {
		return false
	}
	for part := range c.Samples[0].Density.All {
		if part.Kind == model.Sum {
			return true
		}
	}
	return len(c.Samples) > 1
}

// addWidths lists the parameters of a leaf that shrink its peak to nothing as they go to zero together, if their ranges let them.
func (s *survey) addWidths(d *density.Density, b bump, motions []motion, low, high float64) {
	const leastElasticity, shrunk = 0.05, 1e-3 // the first is d ln(width) / d ln(parameter)
	var widths []int
	x := slices.Clone(s.x)
	for k, i := range d.Parameters {
		p, m := s.parameters[i], motions[k]
		if roams(p) && p.Min <= 0 && x[i] > 0 && x[i]*m.growth/m.step > leastElasticity && !m.movesPeak(b, high-low) {
			widths, x[i] = append(widths, i), shrunk*x[i]
		}
	}
	if widths == nil {
		return
	}
	breaks, err := d.Panels(x, math.Sqrt(quadratureError))
	if err != nil {
		return
	}
	narrow, motions := measure(d.NewEvaluator(), x, make([]bool, len(d.Parameters)), breaks)
	// An exponential shrinks onto an end of the range, where no event lies.
	if motions != nil && narrow.width < math.Sqrt(shrunk)*b.width && low+narrow.width < narrow.place && narrow.place < high-narrow.width {
		s.widths = append(s.widths, widths...)
	}
}

// addFloors raises the lower bounds of the widths of the channels that have real events, and of those that are hinted.
func (l *Likelihood) addFloors(m *model.Model, hinted map[string]float64) {
	if !l.Unbinned() {
		return
	}
	l.floors = map[string]float64{}
	for _, s := range l.surveys {
		if m.Asimov || !s.mayHaveSpikes() {
			continue
		}
		for _, width := range s.widths {
			l.floors[m.Parameters[width].Name] = FloorShare * m.Parameters[width].Init
		}
	}
	for i, p := range l.Parameters {
		if floor, found := hinted[p.Name]; found && roams(p) && p.Min < floor && floor < p.Init {
			l.floors[p.Name] = floor
		}
		if floor, found := l.floors[p.Name]; found {
			l.Parameters[i].Min = floor
		}
	}
}

// Floored lists the widths whose lower bound is such a floor.
func (l *Likelihood) Floored() (widths []int) {
	for i, p := range l.Parameters {
		if l.floors[p.Name] > 0 {
			widths = append(widths, i)
		}
	}
	return widths
}

// FloorNote explains the floor of one of those.
func (l *Likelihood) FloorNote(width int) string {
	p := l.Parameters[width]
	return fmt.Sprintf("%q is kept at or above %.3g, since the likelihood grows without end as a peak shrinks onto one event, "+
		"and the result depends on that floor; state a range above zero with the option Bounds", p.Name, p.Min)
}

// SpikeNotes tells of the peaks that a fit has shrunk onto a few events, as it can where a stated range or a formula leaves them no floor.
func (l *Likelihood) SpikeNotes(x []float64) (notes []string) {
	const few, slack = 10, 0.9 // the slack passes a width that lies on its floor
	for _, initial := range l.surveys {
		c := initial.channel
		if !initial.mayNarrow || !initial.mayHaveSpikes() {
			continue
		}
		span := c.Edges[len(c.Edges)-1] - c.Edges[0]
		for k, b := range surveyChannel(c, l.Parameters, x, l.index, false).bumps {
			if k >= len(initial.bumps) || !initial.bumps[k].isPeak(span) || b.width > slack*FloorShare*initial.bumps[k].width {
				continue
			}
			if events := eventsNear(c.Events, b); events > 0 && events < few {
				notes = append(notes, fmt.Sprintf("the fit has shrunk a peak onto the few events of %q at %.6g, which may be mere chance; "+
					"keep its width above the resolution with the option Bounds", c.Name, b.place))
			}
		}
	}
	return notes
}

// eventsNear counts those within a bump's width.
func eventsNear(events *model.Events, b bump) (count float64) {
	for i, x := range events.Values {
		switch {
		case math.Abs(x-b.place) > b.width/2:
		case events.Counts:
			count += events.Weights[i]
		default:
			count++
		}
	}
	return count
}
