package infer

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/compiled"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/progress"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// A diagnosis describes the free fit of a model, within the model's own bounds.
type diagnosis struct {
	*profile.Fit
	// errors has only the Roles until findErrors is called.
	errors  *profile.Errors
	source  *model.Model
	poi     int
	threads int
	notes   notes
}

func diagnose(ctx context.Context, m *compiled.Model, threads int) (*diagnosis, error) {
	l, lowest := m.Likelihood(), 0.0
	if l.POI >= 0 {
		lowest = l.Parameters[l.POI].Min
	}
	defer progress.Begin(ctx, "fitting")()
	fit, err := m.Fit(ctx, lowest, threads)
	if err != nil {
		return nil, err
	}
	d := newDiagnosis(fit, m.Source(), threads)
	if l.Observed == nil {
		d.notes.add("the model has no data, so this is the fit to its nominal Asimov data")
	}
	return d, nil
}

func newDiagnosis(fit *profile.Fit, source *model.Model, threads int) *diagnosis {
	roles, _ := fit.Roles()
	return &diagnosis{fit, &profile.Errors{Roles: roles}, source, fit.Objective.POI, threads, slices.Clone(fit.Objective.Notes)}
}

// begin names a step of the work, and returns the function that ends it.
func (d *diagnosis) begin(step string) (end func()) { return progress.Begin(d.Context(), step) }

// settle is profile.Fit.Settle for work that adds notes.
func (d *diagnosis) settle(work func() error) error {
	known := len(d.notes)
	return d.Settle(func() error {
		d.notes = d.notes[:known]
		d.errors.Roles, _ = d.Roles()
		return work()
	})
}

// finish returns the tally and the notes of a result that rests on the best fit, and on some others.
func (d *diagnosis) finish(fitted ...[]float64) (Fits, []string) {
	d.notes.minimum(d.Fit)
	d.notes.bounds(d.Objective.Likelihood, append(fitted, d.Best.X)...)
	return fitsOf(d.Tally), d.notes
}

func (d *diagnosis) name(i int) string { return d.Parameters[i].Name }

func (d *diagnosis) bounds(i int) [2]float64 { return [2]float64{d.Lower[i], d.Upper[i]} }

// measured reports whether a parameter is free and has an effect on the fit.
func (d *diagnosis) measured(i int) bool { return d.errors.Roles[i] <= profile.Stationary }

func (d *diagnosis) atBound(i int) bool { return d.errors.Roles[i] == profile.AtBound }

// checkMeasured refuses a parameter that cannot be studied.
func (d *diagnosis) checkMeasured(i int) error {
	switch d.errors.Roles[i] {
	case profile.Idle:
		return fmt.Errorf("%q has no effect on the channels that are fitted; if its own are blinded, use infer.Asimov with a signal", d.name(i))
	case profile.Fixed:
		return fmt.Errorf("%q is fixed; choose a free parameter", d.name(i))
	case profile.Discrete:
		return fmt.Errorf("%q is discrete, and has no profile; infer.Functions compares its choices", d.name(i))
	case profile.Unchosen:
		return fmt.Errorf("%q belongs to a function that the best fit does not choose; hold its index at that function with the option Fix", d.name(i))
	}
	return nil
}

// An interval is a profile interval, with the fits at its ends.
type interval struct {
	ends   [2]float64
	fitted [][]float64
}

// intervalOf returns where the profile along a parameter has risen by some sigmas.
func intervalOf(fit *profile.Fit, parameter int, sigmas float64) (interval, error) {
	curve := fit.Along(parameter)
	ends, err := curve.Interval(sigmas)
	found := interval{ends: ends}
	slack := 0.01 * (ends[1] - ends[0])
	for _, p := range curve.Points() {
		if p.At >= ends[0]-slack && p.At <= ends[1]+slack {
			found.fitted = append(found.fitted, p.X)
		}
	}
	return found, err
}

// intervals returns those of several parameters.
func (d *diagnosis) intervals(parameters []int, sigmas float64, progress func(done, total int)) ([]interval, error) {
	found := make([]interval, len(parameters))
	return found, d.Each(d.threads, len(parameters), progress, func(fit *profile.Fit, k int) (err error) {
		found[k], err = intervalOf(fit, parameters[k], sigmas)
		return err
	})
}

// explainEnds notes the ends of an interval that are not crossings, and turns infinite ones into NaN.
func (d *diagnosis) explainEnds(ends [2]float64, parameter int) [2]float64 {
	for side, bound := range d.bounds(parameter) {
		word := [...]string{"lower", "upper"}[side]
		if math.IsInf(ends[side], 0) {
			ends[side] = missing
			d.notes.add("the interval of %q has no %s end: other parameters can make up for it", d.name(parameter), word)
		} else if ends[side] == bound {
			d.notes.add("the interval of %q ends at its %s bound", d.name(parameter), word)
		}
	}
	return ends
}

// findErrors inverts the Hessian, and notes which parameters have no error.
func (d *diagnosis) findErrors() {
	defer d.begin("inverting the Hessian")()
	d.errors = d.Errors()
	byRole := map[profile.Role][]string{}
	for i, role := range d.errors.Roles {
		byRole[role] = append(byRole[role], d.name(i))
	}
	if names := byRole[profile.AtBound]; names != nil {
		d.notes.add("at a bound, where a Hessian error means little or is left out: %s", suggest.List(names))
	}
	if names := byRole[profile.Stationary]; names != nil {
		d.notes.add("without a Hessian error, since the likelihood has no curvature at the best fit: %s", suggest.List(names))
	}
	if names := byRole[profile.Idle]; names != nil {
		d.notes.add("without effect on the fit, and so left as they started, without an error: %s", suggest.List(names))
	}
	if byRole[profile.Discrete] != nil {
		d.notes.add(envelopeNote)
	}
	switch {
	case d.errors.Covariance != nil:
	case d.errors.TooLarge:
		d.notes.add("there are no Hessian errors, since their matrix would take over 2 GB; profile intervals still hold, or prune small systematics")
	case d.Objective.AtEdge(d.Best.X) != nil:
		d.errors.Degenerate = nil
		d.notes.add("there are no Hessian errors on the edge of where a formula is defined; profile intervals still hold")
	default:
		d.notes.add("there are no Hessian errors, and other values fit as well as these: the data cannot settle some mix of %s; "+
			"fix or constrain one of them", d.degenerate())
	}
}

// degenerate names the parameters that the data cannot tell apart, but for some.
func (d *diagnosis) degenerate(except ...int) string {
	var names []string
	for _, i := range d.errors.Degenerate {
		if !slices.Contains(except, i) {
			names = append(names, d.name(i))
		}
	}
	return suggest.List(names)
}
