package study

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/infer"
)

// ReachOptions adjusts Reach and GridReach. Luminosities are in 1/fb.
type ReachOptions struct {
	// Options apply at each luminosity. Progress counts luminosities, and Batch is set from Work.
	infer.Options
	// Luminosity is that of the model's yields. It is required, except for a grid that knows its own.
	Luminosity float64
	// From and To are the ends of the range. The defaults are Luminosity and a hundred times From.
	From, To float64
	// Steps is the number of luminosities, evenly spaced in the logarithm. Zero means 11.
	Steps int
	// Shrink holds patterns, such as "staterror*" or "*", for the parameters whose uncertainties fall as
	// the square root of the luminosity. The others keep their size relative to the yields.
	Shrink []string
	// Axes and Regions are for GridReach, as in GridOptions.
	Axes    []string
	Regions []Region
	// Edge is as there too. PerPoint also finds the luminosities that each signal of a grid needs.
	Edge     *float64
	PerPoint bool
	Work     Work
}

// Check reports an option that is out of range.
func (o ReachOptions) Check() error {
	_, err := o.luminosities()
	return cmp.Or(err, o.Options.Check(), o.Work.check())
}

// searchFactor is how far beyond the range, as a factor, a luminosity is looked for.
const searchFactor = 1e4

// searched returns the ends of that search.
func (o ReachOptions) searched() (lowest, highest float64) {
	all, _ := o.luminosities()
	return min(all[0], o.Luminosity) / (searchFactor * searchFactor), max(all[len(all)-1], o.Luminosity) * searchFactor
}

func (o ReachOptions) luminosities() ([]float64, error) {
	const widest = 1e8
	from := cmp.Or(o.From, o.Luminosity)
	if o.From == 0 && o.To != 0 && o.To <= from {
		from = o.To / 100
	}
	to, steps := cmp.Or(o.To, 100*from), cmp.Or(o.Steps, 11)
	switch {
	case !(o.Luminosity > 0) || math.IsInf(o.Luminosity, 1):
		return nil, errors.New("give the luminosity of the inputs in 1/fb, as in the option Luminosity = 140")
	case !(from > 0 && to >= from):
		return nil, fmt.Errorf("the luminosities run from %v to %v; give positive numbers, the smaller first", from, to)
	case to > widest*o.Luminosity || from < o.Luminosity/widest:
		return nil, fmt.Errorf("the range is more than a factor of %g from the luminosity of the inputs; check the units", widest)
	case steps < 2 || steps > 1000:
		return nil, fmt.Errorf("the number of steps is %d; give 2 to 1000", steps)
	case from == to:
		return []float64{from}, nil
	}
	all := floats.LogSpan(make([]float64, steps), from, to)
	all[0], all[steps-1] = from, to
	return all, nil
}
