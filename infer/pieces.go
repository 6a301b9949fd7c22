package infer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/toys"
)

// The interval of a measurement has a piece for each valley of the profile that is low enough. Wilks' theorem gives one level
// for all. Where it fails, the level depends on the tested value, and toys find it on each flank of each valley.

// pieces returns the accepted intervals in rising order.
func (a *analysis) pieces() (pieces [][2]figure, err error) {
	e, level := a.observed, lineLevel(a.options.CL)
	// A critical value lies between that of a parameter at a bound, and that of two free parameters.
	inner, outer := square(significance(math.Log(a.alpha())))/2, 1.25*dist.UpperQuantile(dist.ChiSquare(2), a.alpha())+0.5
	if a.options.Method == Asymptotic {
		a.reasons.add("as requested")
		regions, err := e.Regions(level)
		for _, ends := range regions {
			pieces = append(pieces, [2]figure{{value: ends[0]}, {value: ends[1]}})
		}
		return pieces, err
	}
	var known []profile.Tangent
	_ = e.Settle(func() error { // a survey cannot fail
		known = e.Survey(2 * outer)
		return nil
	})
	var steps []func() error
	best, lowest := 0, math.Inf(1)
	for k, t := range known {
		lower := func(other profile.Tangent) bool { return other.Value < t.Value }
		if t.Value > outer || slices.ContainsFunc(around(known, k), lower) || k > 0 && known[k-1].Value == t.Value {
			continue
		}
		piece := len(pieces)
		pieces = append(pieces, [2]figure{})
		if t.Value < lowest {
			best, lowest = piece, t.Value
		}
		for side, stretch := range [2][]profile.Tangent{reversed(known[:k+1]), known[k:]} {
			f := flank{analysis: a, points: rising(stretch), upper: side == 1, stream: uint64(flankStream + 2*piece + side)}
			steps = append(steps, func() (err error) {
				pieces[piece][side], err = f.end(inner, level, outer)
				return err
			})
		}
	}
	if err := toys.Each(steps...); err != nil {
		return nil, err
	}
	return joined(pieces, best), nil
}

func reversed[T any](items []T) []T {
	items = slices.Clone(items)
	slices.Reverse(items)
	return items
}

// rising returns the first points of a profile, as far as they rise.
func rising(points []profile.Tangent) []profile.Tangent {
	k := 1
	for k < len(points) && points[k].Value >= points[k-1].Value {
		k++
	}
	return points[:k]
}

// joined drops the pieces in which nothing is accepted, and joins those that meet. That of the best fit always stays.
func joined(pieces [][2]figure, best int) (kept [][2]figure) {
	for k, piece := range pieces {
		switch last := len(kept) - 1; {
		case piece[0].value == piece[1].value && k != best:
		case last >= 0 && kept[last][1].value >= piece[0].value:
			kept[last][1] = piece[1]
		default:
			kept = append(kept, piece)
		}
	}
	return kept
}

// A flank is the part of a profile that rises from a minimum, to a maximum or a bound or without end.
type flank struct {
	*analysis
	points []profile.Tangent
	upper  bool
	stream uint64
}

// where returns the place at which the flank passes a level, or else its nearer end.
func (f flank) where(level float64) (float64, error) {
	switch k := slices.IndexFunc(f.points, func(t profile.Tangent) bool { return t.Value > level }); k {
	case -1:
		return f.points[len(f.points)-1].At, nil
	case 0:
		return f.points[0].At, nil
	default:
		return f.observed.CrossingBetween(f.points[k-1].At, f.points[k].At, level)
	}
}

// end returns the outermost accepted value, or the minimum if there is none. It expects that between an inner and an outer level.
func (f flank) end(inner, level, outer float64) (figure, error) {
	e, last := f.observed, f.points[len(f.points)-1]
	var places [3]float64
	for k, height := range []float64{inner, level, outer} {
		var err error
		if places[k], err = f.where(height); err != nil {
			return figure{}, err
		}
	}
	from, guess, to := places[0], places[1], places[2]
	bounded := last.At == e.Lower[f.poi] || last.At == e.Upper[f.poi]
	endless := !bounded && math.Abs(last.At-e.Best.At) > 1e4*e.Sigma()
	switch {
	case endless && guess == last.At:
		return figure{value: missing}, nil
	case endless && to == last.At:
		to = guess + 4*(guess-from)
	case from == to:
		return figure{value: to}, nil
	}
	sigma := math.Abs(to-from) / max(math.Sqrt(min(outer, last.Value))-math.Sqrt(max(inner, f.points[0].Value)), 0.5)
	ensemble, figures, err := f.answer(question{
		name: "the interval", experiment: e, design: f.span(from, to), asymptotic: []float64{guess},
		widen: func(ensemble *toys.Ensemble, d *design) bool {
			if to == last.At || pValueAt(ensemble, to, false).Log <= math.Log(f.alpha()) {
				return false
			}
			outer *= 1.6
			further, err := f.where(outer)
			if err != nil || endless && further == last.At {
				return false
			}
			to, *d = further, f.span(from, further)
			return true
		},
		figures: func(ensemble *toys.Ensemble) []figure {
			found := f.outermost(ensemble, f.upper)
			found.precision = precisionOfEnd(found.value, guess, 2*math.Sqrt(level)*sigma, f.upper)
			return []figure{found}
		},
	})
	if ensemble == nil {
		return figure{value: guess}, err
	}
	return figures[0], err
}

// span has the hypotheses at both ends among its sources, and a tail on each side of that in the middle.
func (f flank) span(from, to float64) design {
	count := 5
	if f.Objective.Small() {
		count = 7
	}
	nodes := floats.Span(make([]float64, count), min(from, to), max(from, to))
	nodes[count-1] = max(from, to)
	middle := nodes[count/2]
	sources := []source{{middle, middle, -1}, {middle, middle, 0}, {middle, middle, 1}, {from, middle, 0}, {to, middle, 0}, {to, to, 1}}
	return design{stream: f.stream, statistic: toys.TwoSided, tested: nodes, sources: sources, alternative: f.observed.Best.At}
}
