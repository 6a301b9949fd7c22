package compiled

import (
	"context"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/model"
)

// NewWith is New with hints. The grids of unbinned channels must resolve the densities where a fit ends, and a width may end
// far narrower than it starts. So it makes a first fit, and finer grids for as long as that calls for them.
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
		x = fit.Best.X
		finer, err := m.Resolving(x)
		if err != nil || finer == m {
			return finer, err
		}
		m = finer
	}
	return m, nil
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
