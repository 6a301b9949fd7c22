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
	Name   string    `json:"name"`
	Edges  []float64 `json:"edges,omitempty"`
	Labels []string  `json:"labels,omitempty"`
	// Data is nil in a blinded channel, and in a model without data.
	Data    []float64 `json:"data,omitempty"`
	Blinded bool      `json:"blinded"`
	// DataVariances has the sums of squared weights, if Data is the histogram of weighted events.
	DataVariances []float64 `json:"data_variances,omitempty"`
	// Validation marks a channel that was not fitted. If it has data, Significance compares them with the PostFit total.
	Validation   bool          `json:"validation,omitempty"`
	Significance *Significance `json:"significance,omitempty"`
	// Asimov says that Data is a prediction.
	Asimov bool `json:"asimov,omitempty"`
	// PreFit is at the nominal parameters, with the errors of their constraints.
	PreFit Prediction `json:"prefit"`
	// PostFit is at the best fit, with errors propagated linearly from the covariance.
	PostFit Prediction `json:"postfit"`
	// Unbinned says that the events were fitted, of which Data is the histogram.
	Unbinned bool `json:"unbinned,omitempty"`
	// Observable names the quantity along the Edges, and Curves is nil unless some sample has a smooth density.
	Observable string  `json:"observable,omitempty"`
	Curves     *Curves `json:"curves,omitempty"`
}

// A Prediction holds the expected counts of a channel.
type Prediction struct {
	Samples []Yield `json:"samples"`
	// Total is their sum.
	Total Yield `json:"total"`
	// Background is the Total with the parameters of interest at their null values, and all others as they are.
	Background Yield `json:"background"`
	// Groups has the sums of two or more samples that FitOptions.SampleGroup asks for. Their errors heed the samples' correlations.
	Groups []Yield `json:"groups,omitempty"`
}

// A Yield holds the expected counts of a sample, or of all together.
type Yield struct {
	Name string `json:"name,omitempty"`
	// Signal is set if a parameter of interest scales the sample.
	Signal   bool      `json:"signal,omitempty"`
	Bins     []float64 `json:"bins"`
	Errors   []float64 `json:"errors"`
	Sum      float64   `json:"sum"`
	SumError float64   `json:"sum_error"`
	// AtNull is the part of a signal's Bins that belongs to the Background, as where a coupling scales a known process. It is nil if there is none.
	AtNull []float64 `json:"at_null,omitempty"`
	// Members names the samples of a group.
	Members []string `json:"members,omitempty"`
}

// yields takes the data from the whole model, in which validation regions still have theirs.
func (d *diagnosis) yields(ctx context.Context, whole *model.Model, groupOf func(string, Yield) string) ([]ChannelYields, error) {
	groups := groupSamples(d.source, groupOf)
	stages := [...]func() *propagation{func() *propagation { return d.preFitYields(groups) }, func() *propagation { return d.postFitYields(whole, groups) }}
	var predictions [len(stages)][]Prediction
	err := parallel.For(ctx, d.threads, len(stages), func(_, k int) error {
		predictions[k] = stages[k]().predictions()
		return nil
	})
	if err != nil {
		return nil, err
	}
	channels := make([]ChannelYields, len(d.source.Channels))
	for i, c := range whole.Channels {
		y := &channels[i]
		*y = ChannelYields{
			Name: c.Name, Edges: c.Edges, Labels: c.Labels, Blinded: c.Blinded, Validation: c.Validation,
			PreFit: predictions[0][i], PostFit: predictions[1][i], Unbinned: c.Events != nil, Observable: c.Observable,
		}
		if y.Curves, err = d.curves(&d.source.Channels[i]); err != nil {
			return nil, err
		}
		if !c.Blinded {
			y.Data, y.Asimov = c.Data, whole.Asimov
		}
		if e := c.Events; y.Data != nil && e != nil && e.Weights != nil && !e.Counts {
			squared := model.Events{Values: e.Values, Weights: floats.MulTo(make([]float64, len(e.Weights)), e.Weights, e.Weights)}
			y.DataVariances = squared.Histogram(c.Edges)
		}
		if c.Validation && y.Data != nil {
			y.Significance = newSignificance(y.Data, y.PostFit.Total)
		}
	}
	return channels, nil
}

// preFitYields takes half the difference between each constrained parameter's +1 and -1 sigma.
func (d *diagnosis) preFitYields(groups sampleGroups) *propagation {
	p := d.newPropagation(d.Objective.Nominal(), groups)
	v := make([]float64, len(p.x))
	move := func(parameters []int, local bool) {
		clear(v)
		moved := false
		for _, i := range parameters {
			if _, sigma := auxiliary(d.Parameters[i]); sigma > 0 {
				v[i], moved = sigma, true
			}
		}
		if moved {
			p.add(v, 1, local)
		}
	}
	var layers [][]int // each has one parameter of every bin
	for _, block := range d.Objective.Blocks() {
		for k, i := range block {
			if k == len(layers) {
				layers = append(layers, nil)
			}
			layers[k] = append(layers[k], i)
		}
	}
	for _, layer := range d.Objective.Layers() {
		move(layer, false)
	}
	for _, layer := range layers {
		move(layer, true)
	}
	return p
}

func (d *diagnosis) postFitYields(whole *model.Model, groups sampleGroups) *propagation {
	const step = 1e-4 // in standard deviations
	p := d.newPropagation(d.Best.X, groups)
	covariance, known := d.errors.Covariance.(*likelihood.Covariance)
	if !known {
		floats.AddConst(missing, p.variances)
		floats.AddConst(missing, p.sumVariances)
		return p
	}
	p.set(covariance.Yields(p.x, p.atNull != nil, groups.members...))
	// One that only validation regions have is at a bound if an empty sideband measures it. It keeps the error of that measurement.
	v := make([]float64, len(p.x))
	if fitted := whole.WithoutValidation(); fitted != whole {
		names := namesOf(fitted.Parameters)
		for i, parameter := range d.Parameters {
			if _, sigma := auxiliary(parameter); sigma > 0 && d.atBound(i) && !slices.Contains(names, parameter.Name) {
				v[i] = sigma
				p.add(v, step, false)
				v[i] = 0
			}
		}
	}
	// A yield has no error if it depends on a nuisance parameter of which the fit knows nothing, as one that only blinded channels have.
	for i, role := range d.errors.Roles {
		if role == profile.Idle && !d.Objective.IsPOI(i) {
			v[i] = 1
		}
	}
	if !slices.Contains(v, 1) {
		return p
	}
	unknown := d.newPropagation(p.x, groups)
	unknown.add(v, step, true)
	for _, pair := range [][2][]float64{{p.variances, unknown.variances}, {p.sumVariances, unknown.sumVariances}} {
		for i, variance := range pair[1] {
			if variance > likelihood.EmptyBin*likelihood.EmptyBin {
				pair[0][i] = missing
			}
		}
	}
	return p
}

// A propagation adds up the variances of yields over independent moves of the parameters.
// Its entries are the bins of every sample, and then those of each channel's total, background and groups; a run is one of these.
type propagation struct {
	objective *likelihood.Objective
	source    *model.Model
	groups    sampleGroups
	x, moved  []float64
	runs      []int  // their lengths
	isSignal  []bool // by sample
	// atNull has the samples' bins at the null hypothesis. It is nil if that only takes the signal away.
	atNull                  []float64
	ahead, behind           []float64
	variances, sumVariances []float64 // by entry and by run
}

func (d *diagnosis) newPropagation(x []float64, groups sampleGroups) *propagation {
	p := &propagation{objective: d.Objective.NewObjective(), source: d.source, groups: groups, x: x, moved: make([]float64, len(x))}
	var totals []int
	for i, c := range d.source.Channels {
		p.runs = append(p.runs, slices.Repeat([]int{c.Bins()}, len(c.Samples))...)
		totals = append(totals, slices.Repeat([]int{c.Bins()}, 2+len(groups.members[i]))...)
		for k := range c.Samples {
			p.isSignal = append(p.isSignal, d.source.IsSignal(&c.Samples[k]))
		}
	}
	if d.Objective.Nonlinear || slices.ContainsFunc(d.Objective.POIs, func(poi likelihood.Interest) bool { return !poi.Strength }) {
		p.atNull = []float64{}
	}
	p.runs = append(p.runs, totals...)
	p.variances, p.sumVariances = make([]float64, len(p.predict(nil, x))), make([]float64, len(p.runs))
	return p
}

func (p *propagation) predict(dst, x []float64) []float64 {
	dst = p.objective.Yields(dst[:0], x)
	if p.atNull != nil {
		null := slices.Clone(x)
		for _, poi := range p.objective.POIs {
			null[poi.Parameter] = poi.Null
		}
		p.atNull = p.objective.Yields(p.atNull[:0], null)
	}
	cell, sample := 0, 0
	for i, c := range p.source.Channels {
		bins, firstCell := c.Bins(), cell
		dst = append(dst, make([]float64, 2*bins)...)
		total, background := dst[len(dst)-2*bins:][:bins], dst[len(dst)-bins:]
		for range c.Samples {
			floats.Add(total, dst[cell:cell+bins])
			if p.atNull != nil {
				floats.Add(background, p.atNull[cell:cell+bins])
			} else if !p.isSignal[sample] {
				floats.Add(background, dst[cell:cell+bins])
			}
			cell, sample = cell+bins, sample+1
		}
		for _, members := range p.groups.members[i] {
			dst = append(dst, make([]float64, bins)...)
			for _, k := range members {
				floats.Add(dst[len(dst)-bins:], dst[firstCell+k*bins:][:bins])
			}
		}
	}
	return dst
}

// set takes the variances from the spreads of the channels.
func (p *propagation) set(channels []likelihood.ChannelSpread) {
	var samples, totals []likelihood.Spread
	for _, c := range channels {
		samples, totals = append(samples, c.Samples...), append(append(totals, c.Total, c.Background), c.Groups...)
	}
	p.variances = p.variances[:0]
	for run, spread := range append(samples, totals...) {
		p.variances, p.sumVariances[run] = append(p.variances, spread.Bins...), spread.Sum
	}
}

// add differentiates along v, over a share of its length each way. A local v moves each bin independently.
func (p *propagation) add(v []float64, step float64, local bool) {
	p.ahead = p.predict(p.ahead, floats.AddScaledTo(p.moved, p.x, step, v))
	p.behind = p.predict(p.behind, floats.AddScaledTo(p.moved, p.x, -step, v))
	entry := 0
	for run, length := range p.runs {
		var sum, squares float64
		for range length {
			change := (p.ahead[entry] - p.behind[entry]) / (2 * step)
			sum += change
			squares += change * change
			p.variances[entry] += change * change
			entry++
		}
		if !local {
			squares = sum * sum
		}
		p.sumVariances[run] += squares
	}
}

// zeroYield is the size below which one is zero. The likelihood keeps exact zeros out of its products.
const zeroYield = 1e-30

func (p *propagation) predictions() []Prediction {
	clean := func(value float64) float64 {
		if math.Abs(value) < zeroYield {
			return 0
		}
		return value
	}
	values := p.predict(nil, p.x)
	for i := range values {
		values[i], p.variances[i] = clean(values[i]), clean(math.Sqrt(p.variances[i]))
	}
	for i, value := range p.atNull {
		p.atNull[i] = clean(value)
	}
	entry, run := 0, 0
	next := func() Yield {
		end := entry + p.runs[run]
		y := Yield{Bins: values[entry:end:end], Errors: p.variances[entry:end:end], SumError: clean(math.Sqrt(p.sumVariances[run]))}
		entry, run = end, run+1
		return y
	}
	predictions := make([]Prediction, len(p.source.Channels))
	for i, c := range p.source.Channels {
		for _, s := range c.Samples {
			signal := p.isSignal[run]
			y := next()
			y.Name, y.Signal = s.Name, signal
			if signal && p.atNull != nil && floats.Norm(p.atNull[entry-c.Bins():entry], 1) > 0 {
				y.AtNull = p.atNull[entry-c.Bins() : entry : entry]
			}
			predictions[i].Samples = append(predictions[i].Samples, y)
		}
	}
	for i := range predictions {
		predictions[i].Total = next()
		predictions[i].Background = next()
		for g, name := range p.groups.names[i] {
			y := next()
			y.Name = name
			for _, k := range p.groups.members[i][g] {
				y.Members = append(y.Members, predictions[i].Samples[k].Name)
			}
			predictions[i].Groups = append(predictions[i].Groups, y)
		}
		predictions[i].addUp()
	}
	return predictions
}

// addUp empties each bin whose total is below the floor at zero, and sets the sums.
func (p *Prediction) addUp() {
	for bin, total := range p.Total.Bins {
		p.Background.Bins[bin] = max(p.Background.Bins[bin], 0)
		if total < 0 {
			p.Total.Bins[bin] = 0
			for _, s := range slices.Concat(p.Samples, p.Groups) {
				s.Bins[bin] = 0
			}
		}
	}
	for _, yields := range [][]Yield{p.Samples, p.Groups} {
		for k := range yields {
			yields[k].Sum = floats.Sum(yields[k].Bins)
		}
	}
	p.Total.Sum, p.Background.Sum = floats.Sum(p.Total.Bins), floats.Sum(p.Background.Bins)
}
