package infer

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/internal/toys"
	"github.com/wilks-hep/wilks/model"
)

// withToysOf gives the job of one model the toys of another, which has the same channels in the same order. An auxiliary
// measurement goes by its parameter's name. One that the other model does not make stays as the job itself draws it.
func withToysOf(job toys.Job, m *model.Model, other toys.Job, source *model.Model) toys.Job {
	measured := make(map[string]int)
	for j, p := range source.Parameters {
		if _, sigma := auxiliary(p); sigma > 0 {
			measured[p.Name] = j
		}
	}
	var pairs [][2]int
	for i, p := range m.Parameters {
		if j, found := measured[p.Name]; found && !p.Fixed && p.Constraint.Shape != model.Unconstrained {
			pairs = append(pairs, [2]int{i, j})
		}
	}
	own := job.Draw
	job.Draw = func(dst likelihood.Data, index int) (likelihood.Data, []float64) {
		data, start := own(dst, index)
		thrown, _ := other.Draw(nil, index)
		copy(data[1:], thrown[1:])
		for _, pair := range pairs {
			i, j := pair[0], pair[1]
			data[0][i] = convertMeasurement(thrown[0][j], source.Parameters[j].Constraint, m.Parameters[i].Constraint)
		}
		return data, start
	}
	return job
}

// shareGrids replaces two asimovDiagnoses by ones whose unbinned channels have the same nodes, so that they can share toys.
func (c *Compiled) shareGrids(ctx context.Context, both ...**diagnosis) error {
	var hints likelihood.Hints
	for range 2 { // as a model without its data may ask for other breaks
		for _, d := range both {
			hints = hints.With((*d).Objective.Hints())
		}
		for _, d := range both {
			m, err := c.inner().CompileOn(withData((*d).source, Data{}), hints)
			if err != nil {
				return err
			}
			*d = diagnoseAsimov(ctx, m.Likelihood(), (*d).source, (*d).Best.X, (*d).threads)
		}
	}
	return nil
}

// convertMeasurement returns what a constraint must observe to give its parameter the value that another constraint gives it.
func convertMeasurement(observed float64, from, to model.Constraint) float64 {
	if from.Shape == model.Poisson {
		observed /= from.Tau
	}
	if to.Shape == model.Poisson {
		return max(observed, 0) * to.Tau
	}
	return observed
}

// matchChannels returns a true model with just the channels of a fitted one, in its order, and blinded where it is.
func matchChannels(truth, fitted *model.Model) (*model.Model, error) {
	names, matched := truth.ChannelNames(), *truth
	matched.Channels = nil
	for _, c := range fitted.Channels {
		i := slices.Index(names, c.Name)
		if i < 0 {
			return nil, fmt.Errorf("the true model has no channel %q; %s", c.Name, suggest.Phrase(c.Name, names))
		}
		own := truth.Channels[i]
		if own.Bins() != c.Bins() {
			return nil, fmt.Errorf("channel %q has %d bins in the true model and %d in the fitted one; bin them alike", c.Name, own.Bins(), c.Bins())
		}
		const rounding = 1e-6 // of edges that were stored in single precision
		if own.Edges != nil && c.Edges != nil && !floats.EqualApprox(own.Edges, c.Edges, rounding) || own.Labels != nil && c.Labels != nil && !slices.Equal(own.Labels, c.Labels) {
			return nil, fmt.Errorf("channel %q has other edges or labels in the true model than in the fitted one; bin them alike", c.Name)
		}
		if (own.Events == nil) != (c.Events == nil) {
			return nil, fmt.Errorf("channel %q is unbinned in only one of the true and the fitted model; make it so in both, or in neither", c.Name)
		}
		own.Validation, own.Blinded = false, own.Blinded || c.Blinded && truth.HasData()
		matched.Channels = append(matched.Channels, own)
	}
	return &matched, nil
}

// share returns the truth as a fitted model and a true one each know it. A parameter of interest is the one of the same name in
// the other model or, if each has just one, that. Without a counterpart it can only be at its null value.
func (t Truth) share(fitted, truth *model.Model) (forFitted, forTruth Truth, err error) {
	forFitted, forTruth = Truth{Mu: t.Mu, Values: Hypothesis{}}, Truth{Mu: t.Mu, Values: Hypothesis{}, Fitted: t.Fitted}
	truth = truth.WithoutIdlePOI()
	known := namesOf(truth.Parameters)
	for name, value := range t.Values {
		if slices.Contains(known, name) {
			forTruth.Values[name] = value
		} else {
			forFitted.Values[name] = value
		}
	}
	injected, null := t.hypothesis(fitted), fitted.Null()
	for _, name := range fitted.POIs() {
		counterpart := name
		if !slices.Contains(known, name) && len(null) == 1 && len(truth.POIs()) == 1 {
			counterpart = truth.POI
		}
		value, given := t.Values[counterpart]
		if !given {
			value = injected[name]
		}
		forFitted.Values[name] = value
		if slices.Contains(known, counterpart) {
			forTruth.Values[counterpart] = value
		} else if value != null[name] {
			return forFitted, forTruth, fmt.Errorf("the true model has no signal for %s = %g; give it one, or inject %g", name, value, null[name])
		}
	}
	return forFitted, forTruth, nil
}
