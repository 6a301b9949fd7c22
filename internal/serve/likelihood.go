package serve

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/compiled"
	"github.com/wilks-hep/wilks/internal/parallel"
	"github.com/wilks-hep/wilks/model"
)

// A likelihoodRequest is one call of an infer.Compiled, or the same call for many rows.
type likelihoodRequest struct {
	Ask string
	// X holds the values of the parameters, row after row.
	X    []float64
	Rows int
	// A toy has the Seed, and an index that counts from First. Its row of X may be the only one.
	Seed, First uint64
	Hypothesis  infer.Hypothesis
	Data        infer.Data
	// Histograms has the counts of the Data, channel by channel. That of an unbinned channel is nil.
	Histograms []*input
	Settings   settings
	// Mu is the signal strength at which there may be few events.
	Mu      float64
	Threads int
}

// maxNumbers bounds a reply.
const maxNumbers = 1 << 29

func (r likelihoodRequest) answer(ctx context.Context, call *Call) error {
	if r.Ask == "with settings" {
		m, err := r.Settings.apply(call.Model.Source)
		call.Made = &Model{Kept: compiled.Keep(m, call.Model.Kept), Style: call.Model.Style}
		return err
	}
	inner, err := call.Model.Compiled()
	if err != nil {
		return err
	}
	c := (*infer.Compiled)(inner)
	switch r.Ask {
	case "describe":
		call.Result = describe(c)
	case "best fit":
		call.Result, err = c.BestFit(ctx, r.Hypothesis)
	case "minimum":
		err = r.minimum(ctx, c, call)
	case "errors", "errors and correlations":
		err = hessianErrors(ctx, c, r.Ask != "errors", call)
	case "few events":
		call.Result, err = c.HasFewEvents(ctx, r.Mu)
	case "hessian":
		call.Result, err = c.Hessian(r.X)
	case "yields":
		call.Result, err = c.Yields(r.X)
	case "with data":
		err = r.withData(c, call)
	default:
		call.Result, err = r.eachRow(ctx, c)
	}
	return err
}

func (r likelihoodRequest) withData(c *infer.Compiled, call *Call) (err error) {
	channels := c.Model().Channels
	r.Data.Counts = make([][]float64, len(r.Histograms))
	for i, h := range r.Histograms {
		if h == nil || i >= len(channels) {
			continue
		}
		if r.Data.Counts[i], err = h.countsFor(channels[i]); err != nil {
			return fmt.Errorf("channel %q: %w", channels[i].Name, err)
		}
	}
	if c, err = c.WithData(r.Data); err == nil {
		call.Made = &Model{Kept: (*compiled.Model)(c).Kept(), Style: call.Model.Style}
	}
	return err
}

// minimum gives the best fit with its negative log-likelihood, and the notes on the model and on any bounds that hold the fit.
func (r likelihoodRequest) minimum(ctx context.Context, c *infer.Compiled, call *Call) error {
	x, err := c.BestFit(ctx, r.Hypothesis)
	if err != nil {
		return err
	}
	l := (*compiled.Model)(c).Likelihood()
	call.AddNotes(slices.Concat(l.Notes, l.BoundNotes(x)))
	value, _, err := c.NLL(x)
	call.Result = slices.Concat(x, []float64{value})
	return err
}

func hessianErrors(ctx context.Context, c *infer.Compiled, correlate bool, call *Call) error {
	r, err := c.HessianErrors(ctx, correlate)
	if err != nil {
		return err
	}
	var values, sigmas []float64
	for _, p := range r.Parameters {
		values, sigmas = append(values, p.Value), append(sigmas, p.Error)
	}
	call.AddNotes(r.Notes)
	call.Result = map[string]any{"Values": values, "TwiceNLL": r.TwiceNLL, "Errors": sigmas, "Correlation": r.Correlation}
	return nil
}

// A description lays out the vectors of a model.
type description struct {
	Names        []string
	Init         []float64
	Lower, Upper []float64
	Fixed        []bool
	// Auxiliary has the measurement of each parameter that is Constrained.
	Auxiliary   []float64
	Constrained []bool
	POIs        []string
	// Linear says that the first of the POIs only multiplies samples.
	Linear   bool
	Channels []channel
}

type channel struct {
	Name    string
	Bins    int
	Samples []string
	Edges   []float64     `json:",omitzero"`
	Labels  []string      `json:",omitzero"`
	Data    []float64     `json:",omitzero"`
	Events  *model.Events `json:",omitzero"`
}

func describe(c *infer.Compiled) description {
	m := c.Model()
	d := description{POIs: m.POIs(), Linear: m.IsStrength(m.POI) && !m.InFormula(m.POI)}
	for _, p := range c.Parameters() {
		d.Names, d.Init, d.Fixed = append(d.Names, p.Name), append(d.Init, p.Init), append(d.Fixed, p.Fixed)
		d.Lower, d.Upper = append(d.Lower, p.Min), append(d.Upper, p.Max)
		d.Auxiliary = append(d.Auxiliary, p.Constraint.Observed)
		d.Constrained = append(d.Constrained, p.Constraint.Shape != model.Unconstrained)
	}
	for _, own := range m.Channels {
		described := channel{Name: own.Name, Bins: own.Bins(), Edges: own.Edges, Labels: own.Labels, Data: own.Data, Events: own.Events}
		if own.Blinded && own.Data != nil {
			described.Data = slices.Repeat([]float64{math.NaN()}, own.Bins())
		}
		if own.Blinded && own.Events != nil {
			described.Events = &model.Events{}
		}
		for _, s := range own.Samples {
			described.Samples = append(described.Samples, s.Name)
		}
		d.Channels = append(d.Channels, described)
	}
	return d
}

// rows holds the numbers of each row, one row after another, and for unbinned data its events.
type rows struct {
	Numbers []float64
	Events  [][]*model.Events `json:",omitzero"`
}

// eachRow times the first row, and shares the others among threads if they are worth waking any.
func (r likelihoodRequest) eachRow(ctx context.Context, c *infer.Compiled) (*rows, error) {
	const worthSharing, share = 200 * time.Microsecond, 20 * time.Microsecond
	width := len(c.Model().Parameters)
	if r.Rows < 1 || r.Rows > maxNumbers || len(r.X) != width && len(r.X) != width*r.Rows {
		return nil, fmt.Errorf("give from 1 to %d rows, each with a value for the %d parameters", maxNumbers, width)
	}
	began := time.Now()
	first, events, err := r.row(c, 0, width)
	if err != nil {
		return nil, err
	}
	took := max(time.Since(began), 1)
	if len(first)*r.Rows > maxNumbers {
		return nil, fmt.Errorf("the result would have more than the limit of %d numbers; ask for fewer rows at a time", maxNumbers)
	}
	all := &rows{Numbers: append(first, make([]float64, len(first)*(r.Rows-1))...)}
	if events != nil {
		all.Events = append([][]*model.Events{events}, make([][]*model.Events, r.Rows-1)...)
	}
	threads, step := r.Threads, int(share/took)+1
	if took*time.Duration(r.Rows-1) < worthSharing {
		threads = 1
	}
	return all, parallel.For(ctx, threads, (r.Rows-1+step-1)/step, func(_, task int) error {
		for i := 1 + task*step; i < min(1+(task+1)*step, r.Rows); i++ {
			numbers, events, err := r.row(c, i, width)
			if err != nil {
				return fmt.Errorf("row %d: %w", i, err)
			}
			copy(all.Numbers[i*len(first):], numbers)
			if events != nil {
				all.Events[i] = events
			}
		}
		return nil
	})
}

func (r likelihoodRequest) row(c *infer.Compiled, i, width int) (numbers []float64, events []*model.Events, err error) {
	x := r.X
	if len(x) > width {
		x = x[i*width:][:width]
	}
	var data infer.Data
	switch r.Ask {
	case "nll":
		value, _, err := c.NLL(x)
		return []float64{value}, nil, err
	case "gradient":
		value, gradient, err := c.NLL(x)
		return append(gradient, value), nil, err
	case "expected":
		numbers, err = c.Expected(x)
		return numbers, nil, err
	case "asimov":
		data, err = c.Asimov(x)
	case "toy":
		data, err = c.Toy(x, r.Seed, r.First+uint64(i))
	default:
		err = fmt.Errorf("the likelihood has no %q", r.Ask)
	}
	return append(slices.Concat(data.Counts...), data.Auxiliary...), data.Events, err
}
