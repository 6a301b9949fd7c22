package likelihood

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/model"
)

// A Contrast is also a direction in the space of the data, whose coordinates are the u of each count and then the g of each Gaussian.

// Len returns the number of coordinates.
func (c Contrast) Len() int { return len(c.means) + len(c.pulls) }

// direction returns the coordinates, and the variance of the data along each. That is zero for a decisive count.
func (c Contrast) direction() (coordinates, variances []float64) {
	coordinates, variances = make([]float64, len(c.means), c.Len()), make([]float64, len(c.means), c.Len())
	for i, a := range c.bases {
		if u := math.Log(c.means[i] / a); math.Abs(u) < decisive {
			coordinates[i], variances[i] = u, math.Sqrt(a*c.means[i])
		}
	}
	return append(coordinates, c.pulls...), append(variances, slices.Repeat([]float64{1}, len(c.pulls))...)
}

// regression returns the multiple of x that comes nearest to y.
func regression(y, x, variances []float64) float64 {
	weighted := floats.MulTo(make([]float64, len(x)), x, variances)
	return floats.Dot(weighted, y) / max(floats.Dot(weighted, x), negligible)
}

// Split returns the multiple of c that comes nearest to another Contrast, and writes the coordinates of the rest.
func (c Contrast) Split(rest []float64, other Contrast) (multiple float64) {
	const largestRest = 1 // a fit that nearly empties a bin gives it any u
	x, variances := c.direction()
	y, _ := other.direction()
	for i := range c.means {
		y[i] = min(max(y[i], -2*math.Abs(x[i])-largestRest), 2*math.Abs(x[i])+largestRest)
	}
	multiple = regression(y, x, variances)
	floats.AddScaledTo(rest, y, -multiple, x)
	return multiple
}

// Turned returns the Contrast that comes nearest to c in the direction of c plus a rest.
func (c Contrast) Turned(rest []float64) Contrast {
	x, variances := c.direction()
	y := floats.AddTo(make([]float64, len(x)), x, rest)
	floats.Scale(regression(x, y, variances), y)
	turned := Contrast{c.bases, slices.Clone(c.means), y[len(c.means):], nil}
	for i, a := range c.bases {
		if variances[i] > 0 {
			turned.means[i] = a * math.Exp(y[i])
		}
	}
	return turned
}

// OnlyCounts reports whether the data are counts and Gaussian measurements of one width.
func (d *Distribution) OnlyCounts() bool { return d.twoWidths == nil }

// Toward returns the Distribution whose Contrast with d is c. No parameters need give it, and d must have OnlyCounts.
func (d *Distribution) Toward(c Contrast) *Distribution {
	other := &Distribution{x: slices.Clone(d.x), expected: slices.Clone(d.expected), gaussians: d.gaussians}
	next := c.means
	for _, counts := range d.laws {
		means := slices.Clone(counts.mean)
		for _, i := range counts.counts {
			means[i], next = next[0], next[1:]
		}
		other.laws = append(other.laws, newPoissons(means, counts.typical))
	}
	for k, g := range d.gaussians {
		other.x[g.parameter] += c.pulls[k] * g.sigma
		other.expected[g.parameter] = other.x[g.parameter]
	}
	return other
}

// Coordinates returns a place whose distance from that of another Distribution is their Separation.
func (d *Distribution) Coordinates() (place []float64) {
	for _, l := range d.laws {
		for _, mean := range l.mean {
			if !math.IsNaN(mean) {
				place = append(place, 2*math.Sqrt(mean))
			}
		}
	}
	for _, g := range d.gaussians {
		place = append(place, d.expected[g.parameter]/g.sigma)
	}
	for _, t := range d.twoWidths {
		place = append(place, d.expected[t.parameter]/math.Sqrt(t.Sigma*t.SigmaBelow)) // by its Fisher information
	}
	return place
}

// Magnified returns binned data whose differences from Asimov data are multiplied by a factor, as far as counts allow.
func (l *Likelihood) Magnified(data, asimov Data, factor float64) Data {
	magnified := data.Clone()
	for k, part := range magnified {
		for i, value := range part {
			part[i] = asimov[k][i] + factor*(value-asimov[k][i])
			if k > 0 || l.Parameters[i].Constraint.Shape == model.Poisson {
				part[i] = max(part[i], 0)
			}
		}
	}
	return magnified
}
