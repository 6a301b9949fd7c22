package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/model"
)

// RankOptions adjusts Rank.
type RankOptions struct {
	// Parameters holds patterns for those to rank, as for model.Model.MatchParameters. None means all.
	Parameters []string
	// Groups maps a name to patterns. It adds to the groups of the model's parameters.
	Groups map[string][]string
	// Threads and Progress are as in Options.
	Threads  int
	Progress func(done, total int)
}

// A RankResult says where the uncertainty of the signal strength comes from.
type RankResult struct {
	MuHat float64 `json:"mu_hat"`
	// Total holds the distances from MuHat to the ends of its 68% profile interval.
	// Statistical holds those with every constrained parameter held at its best fit,
	// and Systematic the difference in quadrature.
	Total       Uncertainty `json:"total"`
	Statistical Uncertainty `json:"statistical"`
	Systematic  Uncertainty `json:"systematic"`
	// Groups and Impacts have the largest first.
	Groups  []GroupImpact `json:"groups"`
	Impacts []Impact      `json:"impacts"`

	POI      string   `json:"poi"`
	Channels []string `json:"channels"`
	Fits     Fits     `json:"fits"`
	Notes    []string `json:"notes"`
}

// An Uncertainty holds two positive distances. A side that a bound cuts short has none.
type Uncertainty struct {
	Down float64 `json:"down"`
	Up   float64 `json:"up"`
}

// An Impact says how the best signal strength moves when one parameter is held away from its best fit.
type Impact struct {
	FittedParameter
	// PostFit moves the parameter by its fitted error, and PreFit by that of its constraint, if it has one.
	PostFit Shift `json:"postfit"`
	PreFit  Shift `json:"prefit"`
}

// A Shift holds the changes of the best signal strength as a parameter moves down and up.
type Shift struct {
	Down float64 `json:"down"`
	Up   float64 `json:"up"`
	// At holds the parameter's two values, which stop at its bounds.
	At [2]float64 `json:"at"`
}

// size is the larger change. One that does not exist counts as none.
func size(changes ...float64) (largest float64) {
	for _, change := range changes {
		if math.Abs(change) > largest {
			largest = math.Abs(change)
		}
	}
	return largest
}

// Rank gives the impact of each nuisance parameter and group on the signal strength, which
// keeps the model's lower bound, as in Fit.
func Rank(ctx context.Context, m *model.Model, options RankOptions) (*RankResult, error) {
	if err := (Options{Threads: options.Threads}).Check(); err != nil {
		return nil, err
	}
	l, f, err := fitModel(ctx, likelihood.WithFreePOI(m), options.Threads)
	if err != nil {
		return nil, err
	}
	if err := f.checkMeasured(l.POI()); err != nil {
		return nil, err
	}
	if len(options.Parameters) == 0 {
		options.Parameters = []string{"*"}
	}
	ranked, err := l.Model().MatchParameters(options.Parameters...)
	if err != nil {
		return nil, err
	}
	ranked = slices.DeleteFunc(ranked, func(i int) bool { return i == l.POI() || !f.measured(i) })
	groups, err := groupsOf(l, options.Groups)
	if err != nil {
		return nil, err
	}
	r := &RankResult{POI: m.POI, Channels: fittedChannels(m)}
	err = f.settle(func() (err error) {
		if err = f.breakDown(ctx, r, groups); err == nil {
			r.Impacts, err = f.impacts(ctx, ranked, options.Progress)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if f.atBound(l.POI()) {
		f.note("%q is at its lower bound, which hides most impacts; --asimov 1 gives the expected ones", m.POI)
	}
	r.MuHat, r.Fits, r.Notes = f.curve.Best.At, fitsOf(f.fitter.Tally), f.notes
	return r, nil
}

// checkMeasured refuses a parameter that cannot be studied.
func (f *bestFit) checkMeasured(i int) error {
	switch {
	case i < 0:
		return errors.New("the model has no parameter of interest; name one with --poi")
	case f.idle[i]:
		return fmt.Errorf("%q has no effect on the channels that are fitted; if its own are blinded, add --asimov 1", f.name(i))
	case !f.measured(i):
		return fmt.Errorf("%q is fixed; choose a free parameter", f.name(i))
	}
	return nil
}

func (f *bestFit) impacts(ctx context.Context, ranked []int, progress func(done, total int)) ([]Impact, error) {
	f.findCovariance()
	fitted, impacts := f.parameters(), make([]Impact, len(ranked))
	err := f.refit(ctx, len(ranked), progress, func(r *refitter, k int) (err error) {
		impacts[k], err = r.impact(ctx, ranked[k], fitted[ranked[k]])
		return err
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(impacts, func(a, b Impact) int {
		return cmp.Compare(size(b.PostFit.Down, b.PostFit.Up), size(a.PostFit.Down, a.PostFit.Up))
	})
	if slices.ContainsFunc(impacts, func(i Impact) bool {
		return math.IsNaN(i.PostFit.Down+i.PostFit.Up) || !math.IsNaN(i.Pull) && math.IsNaN(i.PreFit.Down+i.PreFit.Up)
	}) {
		f.note("an impact is missing where a parameter's interval has no end, or where the model cannot produce the data")
	}
	return impacts, nil
}

// impact makes the four refits of one parameter. Without a Hessian error, its profile interval stands in.
func (r *refitter) impact(ctx context.Context, i int, fitted FittedParameter) (Impact, error) {
	around := func(sigma float64) [2]float64 { return [2]float64{fitted.Value - sigma, fitted.Value + sigma} }
	postFit := around(fitted.Error)
	if math.IsNaN(fitted.Error) {
		var err error
		if postFit, err = r.crossings(ctx, i, 1); err != nil {
			return Impact{}, err
		}
	}
	// The signal strength is then within 1e-4 sigma. Each start is next to a minimum, so no saddle is sought.
	r.Options = minimize.Options{Tolerance: 5e-9, Quick: true}
	_, width := auxiliary(r.Likelihood.Parameters()[i])
	path := r.best.valley(i)
	return Impact{fitted, r.shift(i, postFit, path), r.shift(i, around(width), path)}, nil
}

// valley returns how the covariance expects each parameter to follow a unit move of parameter i.
func (f *bestFit) valley(i int) []float64 {
	path := make([]float64, len(f.idle))
	if sigma := f.error(i); sigma > 0 {
		for j := range path {
			if !f.atBound(j) && f.measured(j) {
				path[j] = f.covariance.At(j, i) / (sigma * sigma)
			}
		}
	}
	return path
}

func (r *refitter) shift(i int, at [2]float64, path []float64) Shift {
	best, changes := r.best.curve.Best, [2]float64{missing, missing}
	x := make([]float64, len(path))
	for side := range at {
		if at[side] = min(max(at[side], r.Lower[i]), r.Upper[i]); math.IsNaN(at[side]) || math.IsInf(at[side], 0) {
			continue
		}
		if at[side] == best.X[i] {
			changes[side] = 0
			continue
		}
		// A long move can leave the valley's straight line, and even the domain.
		for j := range x {
			x[j] = min(max(best.X[j]+(at[side]-best.X[i])*path[j], r.Lower[j]), r.Upper[j])
		}
		x[i] = at[side]
		if !(math.Abs(at[side]-best.X[i]) <= 3*r.best.error(i)) || !r.follow(x, i) {
			copy(x, best.X)
			x[i], r.Options.Warm = at[side], false // the two minimisers cannot share a curvature
			value, _, err := r.Fixed(x, i)
			if r.Options.Warm = false; err != nil {
				continue
			}
			r.saw(x, value)
		}
		changes[side] = x[r.Likelihood.POI()] - best.At
	}
	return Shift{changes[0], changes[1], at}
}
