package compiled

import (
	"context"
	"slices"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/model"
)

// NewWith is New with hints. The grids of unbinned channels must resolve the densities where a fit ends, and a width may end
// far narrower than it starts. So it makes a first fit, and finer grids and lower floors for as long as that calls for them.
func NewWith(compiler *likelihood.Compiler, source *model.Model, hints likelihood.Hints) (*Model, error) {
	const mostRounds = 4
	m, err := newOn(compiler, source, hints)
	if err != nil || m.likelihood.Observed == nil || !m.likelihood.MayOutgrowGrids() {
		return m, err
	}
	x := m.likelihood.Nominal()
	for range mostRounds {
		fit := profile.NewFitter(context.Background(), m.likelihood).NewFit(m.likelihood.Observed)
		if failed := fit.Minimize(x) != nil; failed { // as the question's own fit will say
			break
		}
		floors := lowerFloors(fit)
		x = fit.Best.X
		hints, finer := m.likelihood.HintsFor(x)
		if !finer && floors == nil {
			break
		}
		if m, err = m.CompileOn(m.whole, hints.With(likelihood.Hints{Floors: floors})); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// lowerFloors moves the floor of each width that a fit has brought near to it, if the data call for that beyond doubt, and fits again.
// A lone event gains only the logarithm of the ratio of the widths, which is at most 1.6. It returns the new floors, or nil.
func lowerFloors(fit *profile.Fit) (floors map[string]float64) {
	const mostRounds, beyondDoubt = 10, 12.5 // the last is 5 sigma, in ln L
	for range mostRounds {
		lowered := false
		for _, i := range fit.Objective.Floored() {
			wide := slices.Clone(fit.Best.X)
			wide[i] = fit.Lower[i] / likelihood.FloorShare
			if width := fit.Best.X[i]; width < wide[i]/2 && fit.Value(wide) > fit.Best.Value+beyondDoubt {
				if floors == nil {
					floors = map[string]float64{}
				}
				fit.Lower[i], lowered = likelihood.FloorShare*width, true
				floors[fit.Parameters[i].Name] = fit.Lower[i]
			}
		}
		if !lowered || fit.Minimize(fit.Best.X) != nil {
			break
		}
	}
	return floors
}

// Resolving returns the Model with grids that resolve its densities at x. That is m itself if they do.
func (m *Model) Resolving(x []float64) (*Model, error) {
	if hints, finer := m.likelihood.HintsFor(x); finer {
		return m.CompileOn(m.whole, hints)
	}
	return m, nil
}

// CompileOn is Compile with some grids. Models share their toys if each has the hints of all.
func (m *Model) CompileOn(other *model.Model, hints likelihood.Hints) (*Model, error) {
	return newOn(m.compiler, other, hints)
}
