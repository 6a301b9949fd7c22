package infer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// A Truth is the hypothesis that pseudo-data come from. The zero value is the nominal background.
type Truth struct {
	// Mu is the signal strength.
	Mu float64
	// Fitted takes the nuisance parameters from the fit to the data at Mu, in place of their nominal values.
	// Blinded channels play no part in that fit.
	Fitted bool
}

var errAllBlinded = errors.New("every channel is blinded, so there are no data to fit; blind fewer, or use --asimov with nominal nuisance parameters")

// Asimov returns the model with its data, and its auxiliary measurements, replaced by what the truth
// predicts. That includes any blinded channels, which are then blinded no more.
func Asimov(ctx context.Context, m *model.Model, truth Truth) (*model.Model, error) {
	l, x, err := truth.locate(ctx, m)
	if err != nil {
		return nil, err
	}
	asimov := *l.Model()
	asimov.Asimov = true
	data := l.Asimov(x)
	asimov.Channels, asimov.Parameters = slices.Clone(asimov.Channels), measuredAt(l, data)
	for i := range asimov.Channels {
		c := &asimov.Channels[i]
		c.Data, data = data[:c.Bins():c.Bins()], data[c.Bins():]
	}
	asimov.Notes = append(slices.Clip(asimov.Notes), "the data are replaced by the Asimov data for "+truth.describe(m.POI)+", so nothing here is observed")
	return &asimov, nil
}

// WithoutData returns the model with no data, for which Test and Limit give only expected results. If fitted
// is set, its nominal nuisance parameters are those of the fit with no signal to the channels that are not blinded.
func WithoutData(ctx context.Context, m *model.Model, fitted bool) (*model.Model, error) {
	l, x, err := Truth{Fitted: fitted}.locate(ctx, m)
	if err != nil {
		return nil, err
	}
	if !fitted {
		return l.Model(), nil
	}
	moved := *l.Model()
	moved.Parameters = measuredAt(l, l.Asimov(x))
	for i := range moved.Parameters {
		if i != l.POI() {
			moved.Parameters[i].Init = x[i]
		}
	}
	moved.Notes = append(slices.Clip(moved.Notes), "the nominal, or pre-fit, nuisance parameters are here those of the fit with no signal to "+suggest.List(fittedChannels(m)))
	return &moved, nil
}

// ForBlinded returns the model that Test and Limit work on. That is m itself, unless it has blinded channels:
// then it is m WithoutData, fitted to the open channels if there are any and e is PostFit.
func (e Expectation) ForBlinded(ctx context.Context, m *model.Model) (*model.Model, error) {
	if !m.HasBlinded() {
		return m, nil
	}
	return WithoutData(ctx, m, e == PostFit && m.HasOpenData())
}

// measuredAt returns the parameters with the auxiliary measurements of a data set.
func measuredAt(l *likelihood.Binned, data likelihood.Data) []model.Parameter {
	parameters := slices.Clone(l.Parameters())
	for i, aux := range data[l.Bins():] {
		if p := &parameters[i]; !p.Fixed && p.Constraint.Shape != model.Unconstrained {
			p.Constraint.Observed = aux
		}
	}
	return parameters
}

func (t Truth) describe(poi string) string {
	nuisances := "nominal nuisance parameters"
	if t.Fitted {
		nuisances = "nuisance parameters fitted to the data"
	}
	if poi == "" {
		return nuisances
	}
	return fmt.Sprintf("%s = %g and %s", poi, t.Mu, nuisances)
}

// locate returns the likelihood of a model without its data or blinding, and the truth's parameters.
func (t Truth) locate(ctx context.Context, m *model.Model) (*likelihood.Binned, []float64, error) {
	bare := *m
	bare.Channels = slices.Clone(m.Channels)
	for i := range bare.Channels {
		bare.Channels[i].Data, bare.Channels[i].Blinded = nil, false
	}
	l, err := likelihood.Compile(&bare)
	if err != nil {
		return nil, nil, err
	}
	x := profile.Nominal(l)
	if poi := l.POI(); poi >= 0 {
		if math.IsNaN(t.Mu) || math.IsInf(t.Mu, 0) || t.Mu < min(l.Parameters()[poi].Min, 0) {
			return nil, nil, fmt.Errorf("the true signal strength is %v; give a number of at least %v", t.Mu, min(l.Parameters()[poi].Min, 0))
		}
		x[poi] = t.Mu
	}
	if t.Fitted {
		x, err = fitAt(ctx, m, x)
	}
	return l, x, err
}

// fitAt fits the nuisance parameters to a model's data, with the signal strength as it is in start.
func fitAt(ctx context.Context, m *model.Model, start []float64) ([]float64, error) {
	if !m.HasData() {
		return nil, errors.New("the model has no data to fit nuisance parameters to; use their nominal values")
	}
	if !m.HasOpenData() {
		return nil, errAllBlinded
	}
	l, err := likelihood.Compile(m)
	if err != nil {
		return nil, err
	}
	fitter, data := profile.NewFitter(l), l.Observed()
	if poi := l.POI(); poi >= 0 {
		if fitter.Lower[poi], fitter.Upper[poi] = start[poi], start[poi]; start[poi] == 0 {
			data, _ = l.Background(data)
		}
	}
	fitter.SetData(data)
	if _, err := fitter.Free(start); err != nil {
		return nil, fmt.Errorf("the fit of the nuisance parameters to the data %w", err)
	}
	return start, ctx.Err()
}
