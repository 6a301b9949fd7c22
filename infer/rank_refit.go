package infer

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/profile"
)

// refitRows replaces some rows of every ranking's Impacts by the results of fits.
func (k ranker) refitRows(ranked, rows []int) error {
	defer k.begin("refitting")()
	return k.Each(k.threads, len(rows), k.options.Progress, func(fit *profile.Fit, task int) error {
		row := rows[task]
		postFit, preFit, err := k.shifts(fit, ranked[row], k.rankings[0].Impacts[row].FittedParameter)
		for n := range postFit {
			impact := &k.rankings[n].Impacts[row]
			impact.PostFit, impact.PreFit, impact.Estimated = postFit[n], preFit[n], false
		}
		return err
	})
}

// shifts makes the four refits of one parameter, which serve every parameter of interest. Without a Hessian error, its profile interval stands in.
func (k ranker) shifts(fit *profile.Fit, i int, fitted FittedParameter) (postFit, preFit []Shift, err error) {
	ends := [2]float64{fitted.Value - fitted.Error, fitted.Value + fitted.Error}
	if math.IsNaN(fitted.Error) {
		found, err := intervalOf(fit, i, 1)
		if err != nil {
			return nil, nil, err
		}
		ends = found.ends
	}
	// A parameter of interest is then within 1e-4 sigma. Each start is next to a minimum, so no saddle is sought, unless a square may make one.
	fit.Options = minimize.Options{Tolerance: 5e-9, Quick: !k.Objective.Nonlinear}
	before := [2]float64{fitted.Value - widthTowards(k.Parameters[i], -1), fitted.Value + widthTowards(k.Parameters[i], 1)}
	path := k.valley(i)
	return k.shift(fit, i, ends, path), k.shift(fit, i, before, path), nil
}

// valley returns how the covariance expects each parameter to follow a unit move of parameter i.
func (d *diagnosis) valley(i int) []float64 {
	sigma := d.errors.Sigma(i)
	if !(sigma > 0) {
		return make([]float64, len(d.Parameters))
	}
	path := d.errors.Column(i)
	for j, role := range d.errors.Roles {
		path[j] /= sigma * sigma
		if role != profile.Measured {
			path[j] = 0
		}
	}
	return path
}

// shift returns the Shift of each parameter of interest.
func (k ranker) shift(fit *profile.Fit, i int, at [2]float64, path []float64) []Shift {
	var moved [2][]float64
	var jumped [2]bool
	for side := range at {
		at[side] = min(max(at[side], k.Lower[i]), k.Upper[i])
		switch move := at[side] - k.Best.X[i]; {
		case move == 0:
			moved[side] = k.Best.X
		case !(math.Abs(move) < math.Inf(1)):
		case k.Objective.Nonlinear:
			moved[side], jumped[side] = k.follow(fit, i, at[side], path)
		default:
			moved[side] = k.refit(fit, i, at[side], path)
		}
	}
	shifts := make([]Shift, len(k.pois))
	for n, poi := range k.pois {
		change := func(x []float64) float64 {
			if x == nil {
				return missing
			}
			return x[poi] - k.Best.X[poi]
		}
		shifts[n] = Shift{change(moved[0]), change(moved[1]), at, jumped[0] || jumped[1]}
	}
	return shifts
}

// refit returns the minimum with parameter i held at a value, or nil.
func (k ranker) refit(fit *profile.Fit, i int, at float64, path []float64) []float64 {
	const shortMove = 3 // in standard deviations; a longer one can leave the valley's straight line, and even the domain
	move := at - k.Best.X[i]
	x := floats.AddScaledTo(make([]float64, len(path)), k.Best.X, move, path)
	fit.Hold(i, at)
	if math.Abs(move) <= shortMove*k.errors.Sigma(i) && fit.Descend(x) {
		return x
	}
	if fit.Minimize(k.Best.X) != nil {
		return nil
	}
	return fit.Best.X
}

// follow is refit for a likelihood that may have several valleys. It keeps to that of the best fit by continuation: a step is halved
// until its fit ends near where the last one pointed (Allgower and Georg, Numerical Continuation Methods, 1990, chapter 2).
// If the shortest step does not, the valley has ended.
func (k ranker) follow(fit *profile.Fit, i int, at float64, path []float64) (x []float64, jumped bool) {
	const shortest, mostFits = 0x1p-12, 200 // the first as a share of the way
	x = k.Best.X
	way := at - x[i]
	heading := floats.ScaleTo(make([]float64, len(x)), way, path)
	for done, step, fits := 0.0, 1.0, 0; done < 1; fits++ {
		step = min(step, 1-done)
		predicted := floats.AddScaledTo(make([]float64, len(x)), x, step, heading)
		next := slices.Clone(predicted)
		fit.Hold(i, at-(1-done-step)*way)
		converged := fit.Descend(next)
		switch {
		case converged && k.near(next, predicted):
			floats.Scale(1/step, floats.SubTo(heading, next, x))
		case step > shortest && fits < mostFits:
			step /= 2
			continue
		case !converged:
			return nil, false
		default:
			jumped = true
			clear(heading)
		}
		x, done, step = next, done+step, 2*step
	}
	return x, jumped
}

// near reports whether two points differ in every parameter of interest by a small part of its uncertainty.
func (k ranker) near(a, b []float64) bool {
	const smallPart = 0.3
	for n, poi := range k.pois {
		total := k.rankings[n].Total
		if distance := math.Abs(a[poi] - b[poi]); distance > smallPart*total.Down || distance > smallPart*total.Up {
			return false
		}
	}
	return true
}
