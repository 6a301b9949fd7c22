package infer

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/parallel"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/model"
)

// ChannelYields compares one channel's data with its predictions.
type ChannelYields struct {
	Name  string    `json:"name"`
	Edges []float64 `json:"edges,omitempty"`
	// Data is nil in a blinded channel, and in a model without data.
	Data    []float64 `json:"data,omitempty"`
	Blinded bool      `json:"blinded"`
	// Asimov says that Data is a prediction.
	Asimov bool `json:"asimov,omitempty"`
	// PreFit is at the nominal parameters, with the errors of their constraints.
	PreFit Prediction `json:"prefit"`
	// PostFit is at the best fit, with errors propagated linearly from the covariance.
	PostFit Prediction `json:"postfit"`
}

// A Prediction holds the expected counts of a channel.
type Prediction struct {
	Samples []Yield `json:"samples"`
	// Total also has the additive per-bin terms of a datacard's autoMCStats, which belong to no sample.
	Total Yield `json:"total"`
}

// A Yield holds the expected counts of a sample, or of all together.
type Yield struct {
	Name string `json:"name,omitempty"`
	// Signal is set if the signal strength scales the sample.
	Signal   bool      `json:"signal,omitempty"`
	Bins     []float64 `json:"bins"`
	Errors   []float64 `json:"errors"`
	Sum      float64   `json:"sum"`
	SumError float64   `json:"sum_error"`
}

func (f *bestFit) yields(ctx context.Context, l *likelihood.Binned) ([]ChannelYields, error) {
	var stages [2][]Prediction
	err := parallel.For(ctx, f.threads, len(stages), func(_, k int) error {
		stages[k] = [...]func(*likelihood.Binned) []Prediction{preFitYields, f.postFitYields}[k](l)
		return nil
	})
	if err != nil {
		return nil, err
	}
	channels := make([]ChannelYields, len(l.Model().Channels))
	for i, c := range l.Model().Channels {
		channels[i] = ChannelYields{Name: c.Name, Edges: c.Edges, Blinded: c.Blinded, PreFit: stages[0][i], PostFit: stages[1][i]}
		if !c.Blinded {
			channels[i].Data, channels[i].Asimov = c.Data, l.Model().Asimov
		}
	}
	return channels, nil
}

// preFitYields takes half the difference between each constrained parameter's +1 and -1 sigma.
func preFitYields(l *likelihood.Binned) []Prediction {
	p := newPropagation(l, profile.Nominal(l))
	v := make([]float64, len(p.x))
	move := func(parameters []int, local bool) {
		clear(v)
		moved := false
		for _, i := range parameters {
			if _, sigma := auxiliary(l.Parameters()[i]); sigma > 0 {
				v[i], moved = sigma, true
			}
		}
		if moved {
			p.add(v, 1, local)
		}
	}
	var layers [][]int // each has one parameter of every bin
	isLocal := make([]bool, len(v))
	for _, block := range l.Blocks() {
		for k, i := range block {
			if k == len(layers) {
				layers = append(layers, nil)
			}
			layers[k], isLocal[i] = append(layers[k], i), true
		}
	}
	for i, local := range isLocal {
		if !local {
			move([]int{i}, false)
		}
	}
	for _, layer := range layers {
		move(layer, true)
	}
	return p.predictions()
}

func (f *bestFit) postFitYields(l *likelihood.Binned) []Prediction {
	p := newPropagation(l, f.curve.Best.X)
	if f.covariance == nil {
		floats.AddConst(missing, p.variances)
		floats.AddConst(missing, p.sumVariances)
		return p.predictions()
	}
	for v, local := range f.covariance.Layers {
		p.add(v, 1e-4, local)
	}
	f.withholdUnmeasured(p, l)
	return p.predictions()
}

// withholdUnmeasured removes the errors of yields that depend on a nuisance
// parameter of which the fit knows nothing, as one that only blinded channels have.
func (f *bestFit) withholdUnmeasured(p *propagation, l *likelihood.Binned) {
	v := make([]float64, len(f.idle))
	for i, idle := range f.idle {
		if idle && i != l.POI() {
			v[i] = 1
		}
	}
	if !slices.Contains(v, 1) {
		return
	}
	unknown := newPropagation(l, p.x)
	unknown.add(v, 1e-4, true)
	for _, pair := range [][2][]float64{{p.variances, unknown.variances}, {p.sumVariances, unknown.sumVariances}} {
		for i, variance := range pair[1] {
			if variance > emptyBin*emptyBin {
				pair[0][i] = missing
			}
		}
	}
}

// A propagation adds up the variances of yields over independent moves of the parameters.
// Its entries are the cells of every sample and then the totals of every channel; a run is one sample or total.
type propagation struct {
	yields                  *likelihood.Yields
	x, moved                []float64
	runs                    []int // their lengths
	change                  []float64
	variances, sumVariances []float64 // by entry and by run
}

func newPropagation(l *likelihood.Binned, x []float64) *propagation {
	p := &propagation{yields: l.NewYields(), x: x, moved: make([]float64, len(x))}
	var totals []int
	for _, c := range l.Model().Channels {
		p.runs, totals = append(p.runs, slices.Repeat([]int{c.Bins()}, len(c.Samples))...), append(totals, c.Bins())
	}
	p.runs = append(p.runs, totals...)
	p.change = p.predict(nil, x)
	p.variances, p.sumVariances = make([]float64, len(p.change)), make([]float64, len(p.runs))
	return p
}

func (p *propagation) predict(dst, x []float64) []float64 {
	p.yields.Predict(x)
	return append(append(dst[:0], p.yields.Cells()...), p.yields.Bins()...)
}

// add differentiates along v, over a share of its length each way. A local v moves each bin independently.
func (p *propagation) add(v []float64, step float64, local bool) {
	p.change = p.predict(p.change, floats.AddScaledTo(p.moved, p.x, step, v))
	p.yields.Predict(floats.AddScaledTo(p.moved, p.x, -step, v))
	cells := len(p.yields.Cells())
	floats.Sub(p.change[:cells], p.yields.Cells())
	floats.Sub(p.change[cells:], p.yields.Bins())
	entry, scale := 0, 1/(2*step)
	for run, length := range p.runs {
		var sum, squares float64
		for range length {
			change := scale * p.change[entry]
			sum, squares = sum+change, squares+change*change
			p.variances[entry] += change * change
			entry++
		}
		if !local {
			squares = sum * sum
		}
		p.sumVariances[run] += squares
	}
}

func (p *propagation) predictions() []Prediction {
	const zero = 1e-30 // the likelihood keeps exact zeros out of its products
	clean := func(value float64) float64 {
		if math.Abs(value) < zero {
			return 0
		}
		return value
	}
	values, m := p.predict(nil, p.x), p.yields.Model()
	for i := range values {
		values[i], p.variances[i] = clean(values[i]), clean(math.Sqrt(p.variances[i]))
	}
	entry, run := 0, 0
	next := func(s *model.Sample) Yield {
		end := entry + p.runs[run]
		y := Yield{Bins: values[entry:end:end], Errors: p.variances[entry:end:end], SumError: clean(math.Sqrt(p.sumVariances[run]))}
		if entry, run = end, run+1; s != nil {
			y.Name, y.Signal = s.Name, s.Uses(m.POI)
		} else {
			for i, total := range y.Bins {
				y.Bins[i] = max(total, 0)
			}
		}
		y.Sum = floats.Sum(y.Bins)
		return y
	}
	predictions := make([]Prediction, len(m.Channels))
	for i, c := range m.Channels {
		for k := range c.Samples {
			predictions[i].Samples = append(predictions[i].Samples, next(&c.Samples[k]))
		}
	}
	for i := range predictions {
		predictions[i].Total = next(nil)
	}
	return predictions
}
