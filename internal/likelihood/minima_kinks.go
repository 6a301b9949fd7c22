package likelihood

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A crossing is a search for a Rival on the other side of a concave kink.
type crossing struct {
	Rival
	precision, aux float64
	here           float64 // the parameter's value at the minimum
	layer          int
}

// noteCrossing lists one for a kink where phi has the term kink |t|. A search is dear, so it passes over a kink that is far too weak.
func (y *templateState) noteCrossing(p int, centre, precision, aux, kink float64) {
	const safety = 3
	if math.Abs(y.x[p]-centre) > safety*-kink/precision {
		return
	}
	layer := 2 * y.layering().layerOf[p]
	if centre != 0 {
		layer++ // as the parameter may have a kink at 0 too
	}
	rival := Rival{Parameter: p, Beyond: true, Kink: centre, gain: math.Inf(-1)}
	y.crossings = append(y.crossings, crossing{rival, precision, aux, y.x[p], layer})
}

// appendAcrossKinks makes the searches, a layer at a time. It takes phi from the yields themselves, as a rate and a shape of one
// parameter multiply.
func (y *templateState) appendAcrossKinks(rivals []Rival, slack float64) []Rival {
	const nearest, farthest, growth = 0.05, 2.5, 1.5 // nearest and farthest are in standard deviations
	if len(y.crossings) == 0 {
		return rivals
	}
	if y.shapes.slabs != nil {
		y.near = y.shapes.anchorAt(y.x, y.rounding, len(y.shape))
	}
	slices.SortStableFunc(y.crossings, func(a, b crossing) int { return a.layer - b.layer })
	for rest := y.crossings; len(rest) > 0; {
		size := 1
		for size < len(rest) && rest[size].layer == rest[0].layer {
			size++
		}
		for distance := nearest; distance < farthest; distance *= growth {
			y.tryCrossings(rest[:size], distance)
		}
		rest = rest[size:]
	}
	y.near = nil
	y.addUp(y.x)
	for _, c := range y.crossings {
		c.gain += y.phi(&c)
		missed := (growth - 1) * (c.Value - c.Kink) // the minimum of phi may lie so far from the place tried
		if c.gain > -slack-c.precision*missed*missed/2 {
			rivals = append(rivals, c.Rival)
		}
	}
	return rivals
}

// tryCrossings moves some parameters to a distance beyond their kinks. Each keeps minus its lowest phi as its gain.
func (y *templateState) tryCrossings(layer []crossing, distance float64) {
	for _, c := range layer {
		y.x[c.Parameter] = c.Kink - math.Copysign(distance/math.Sqrt(c.precision), c.here-c.Kink)
	}
	y.addUp(y.x)
	for k := range layer {
		c := &layer[k]
		if gain := -y.phi(c); gain > c.gain {
			c.Value, c.gain = y.x[c.Parameter], gain
		}
		y.x[c.Parameter] = c.here
	}
}

// phi is that of a crossing's parameter at the last prediction, but for the channels that it does not act on.
func (y *templateState) phi(c *crossing) float64 {
	pull := y.x[c.Parameter] - c.aux
	sum := c.precision * pull * pull / 2
	for _, k := range y.layering().channelsOf[c.Parameter] {
		bins := y.index().channels[k].run
		sum += floats.Dot(y.slopes[bins.first:bins.end()], y.total[bins.first:bins.end()])
	}
	return sum
}
