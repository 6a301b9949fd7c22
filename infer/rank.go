package infer

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/profile"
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

// Check reports an option that is out of range.
func (o RankOptions) Check() error { return Options{Threads: o.Threads}.Check() }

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

// Rank compiles a model for Compiled.Rank.
func Rank(ctx context.Context, m *model.Model, options RankOptions) (*RankResult, error) {
	return ask(ctx, m, options, (*Compiled).Rank)
}

// Rank gives the impact of each nuisance parameter and group on the signal strength, which
// keeps the model's lower bound, as in Fit.
func (c *Compiled) Rank(ctx context.Context, options RankOptions) (*RankResult, error) {
	m, err := c.inner().Asking()
	if err = cmp.Or(options.Check(), err); err != nil {
		return nil, err
	}
	d, err := diagnose(ctx, m, options.Threads)
	if err != nil {
		return nil, err
	}
	if len(options.Parameters) == 0 {
		options.Parameters = []string{"*"}
	}
	ranked, matchErr := d.source.MatchParameters(options.Parameters...)
	groups, groupErr := d.groups(options.Groups)
	if err := cmp.Or(d.checkMeasured(d.poi), matchErr, groupErr); err != nil {
		return nil, err
	}
	ranked = slices.DeleteFunc(ranked, func(i int) bool { return i == d.poi || !d.measured(i) })
	r := &RankResult{POI: d.source.POI, Channels: fittedChannels(d.source)}
	var fitted [][]float64
	err = d.settle(func() (err error) {
		if fitted, err = d.breakDown(r, groups); err == nil {
			r.Impacts, err = d.impacts(ranked, options.Progress)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if d.Best.At <= d.Lower[d.poi] {
		d.notes.add("%q is at its lower bound, which hides most impacts; infer.Asimov with a signal gives the expected ones", r.POI)
	}
	r.MuHat = d.Best.At
	r.Fits, r.Notes = d.finish(fitted...)
	return r, nil
}

func (d *diagnosis) impacts(ranked []int, progress func(done, total int)) ([]Impact, error) {
	d.findErrors()
	fitted, impacts := d.parameters(), make([]Impact, len(ranked))
	err := d.Each(d.threads, len(ranked), progress, func(fit *profile.Fit, k int) (err error) {
		impacts[k], err = d.impact(fit, ranked[k], fitted[ranked[k]])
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
		d.notes.add("an impact is missing where a parameter's interval has no end, or where the model cannot produce the data")
	}
	return impacts, nil
}

// impact makes the four refits of one parameter. Without a Hessian error, its profile interval stands in.
func (d *diagnosis) impact(fit *profile.Fit, i int, fitted FittedParameter) (Impact, error) {
	around := func(sigma float64) [2]float64 { return [2]float64{fitted.Value - sigma, fitted.Value + sigma} }
	postFit := around(fitted.Error)
	if math.IsNaN(fitted.Error) {
		found, err := intervalOf(fit, i, 1)
		if err != nil {
			return Impact{}, err
		}
		postFit = found.ends
	}
	// The signal strength is then within 1e-4 sigma. Each start is next to a minimum, so no saddle is sought.
	fit.Options = minimize.Options{Tolerance: 5e-9, Quick: true}
	_, width := auxiliary(d.Parameters[i])
	path := d.valley(i)
	return Impact{fitted, d.shift(fit, i, postFit, path), d.shift(fit, i, around(width), path)}, nil
}

// valley returns how the covariance expects each parameter to follow a unit move of parameter i.
func (d *diagnosis) valley(i int) []float64 {
	path := make([]float64, len(d.Parameters))
	if sigma := d.errors.Sigma(i); sigma > 0 {
		for j, role := range d.errors.Roles {
			if role == profile.Measured {
				path[j] = d.errors.Covariance.At(j, i) / (sigma * sigma)
			}
		}
	}
	return path
}

func (d *diagnosis) shift(fit *profile.Fit, i int, at [2]float64, path []float64) Shift {
	const shortMove = 3 // in standard deviations; a longer one can leave the valley's straight line, and even the domain
	best, changes := d.Best, [2]float64{missing, missing}
	x := make([]float64, len(path))
	for side := range at {
		at[side] = min(max(at[side], d.Lower[i]), d.Upper[i])
		move := at[side] - best.X[i]
		if move == 0 {
			changes[side] = 0
		}
		if move == 0 || !(math.Abs(move) < math.Inf(1)) {
			continue
		}
		floats.AddScaledTo(x, best.X, move, path)
		fit.Hold(i, at[side])
		if math.Abs(move) <= shortMove*d.errors.Sigma(i) && fit.Descend(x) {
			changes[side] = x[d.poi] - best.At
		} else if fit.Minimize(best.X) == nil {
			changes[side] = fit.Best.At - best.At
		}
	}
	return Shift{changes[0], changes[1], at}
}
