package likelihood

import (
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// WithDataOf returns the likelihood with the data and the notes of a model that has its channels and parameters. If it is Unbinned,
// the model must have the same events or no data. It finds the bins that lack a background, which is whatever the model predicts at the null hypothesis.
func (l Likelihood) WithDataOf(m *model.Model) *Likelihood {
	l.leftOut, l.signalOnly, l.Observed, l.Notes = nil, nil, nil, slices.Clip(m.Notes)
	l.Parameters = slices.Clone(l.Parameters)
	for i, p := range m.Parameters {
		l.Parameters[i].Constraint.Observed = p.Constraint.Observed
	}
	c, grids := census{Likelihood: &l, data: Data{auxiliaryOf(m.Parameters)}}, l.grids
	c.enter()
	for _, channel := range m.Channels {
		counts := channel.Data
		if channel.Blinded || channel.Events != nil {
			counts = slices.Repeat([]float64{math.NaN()}, channel.Bins())
		}
		c.add(counts, channel.Bins(), func(bin int) string { return fmt.Sprintf("%s bin %d", channel.Name, bin+1) })
	}
	for _, channel := range m.Channels {
		if channel.Events == nil {
			continue
		}
		counts, nodes := grids[0].counts, grids[0].nodes()
		if grids = grids[1:]; channel.Blinded {
			counts = slices.Repeat([]float64{math.NaN()}, nodes)
		} else if !m.HasData() {
			counts = nil
		}
		c.add(counts, nodes, partOf(channel.Name))
	}
	if m.HasData() {
		c.addEvents()
		l.Observed = c.data
	}
	if l.Penalties > 0 {
		l.Notes = append(l.Notes, penaltyNote)
	}
	if c.signalOnly != nil {
		l.Notes = append(l.Notes, "signal is expected but no background in "+suggest.List(slices.Compact(c.signalOnly))+
			": exclusion uses such a bin, and discovery cannot")
	}
	if c.unexplained != nil {
		l.Notes = append(l.Notes, "events were seen but neither signal nor background is expected in "+
			suggest.List(slices.Compact(c.unexplained))+": such a bin is left out")
	}
	return &l
}

func partOf(channel string) func(int) string {
	return func(int) string { return "part of " + channel }
}

// A census gathers the data of one term after another, and sorts their bins by what is expected in them.
type census struct {
	*Likelihood
	data                    Data
	null, signal            []float64 // by the present term's bins
	signalOnly, unexplained []string
}

// enter starts the next term.
func (c *census) enter() {
	t := &c.terms[len(c.data)-1]
	y := templatesOf(t.newState())
	c.null, c.signal = y.reachable(gather(nil, c.generic(0), t.parameters)), y.reachable(gather(nil, c.generic(genericValue), t.parameters))
	c.data = append(c.data, nil)
}

// add takes the next bins, whose counts may be nil.
func (c *census) add(counts []float64, bins int, name func(bin int) string) {
	part := &c.data[len(c.data)-1]
	for i := range bins {
		at, count := place{len(c.data) - 2, len(*part)}, 0.0
		if counts != nil {
			count = counts[i]
		}
		switch {
		case math.IsNaN(count), c.null[at.bin] > negligible:
		case c.signal[at.bin] > negligible:
			c.Likelihood.signalOnly, c.signalOnly = append(c.Likelihood.signalOnly, at), append(c.signalOnly, name(i))
		case count != 0:
			count, c.unexplained = math.NaN(), append(c.unexplained, name(i))
		}
		if math.IsNaN(count) {
			c.leftOut = append(c.leftOut, at)
		}
		*part = append(*part, count)
	}
}

// addEvents adds the part of their term, if there is one.
func (c *census) addEvents() {
	if len(c.terms) < 2 {
		return
	}
	if e, found := c.terms[1].term.(*events); found {
		c.enter()
		for k, g := range e.grids {
			c.add(nil, e.bins[k], partOf(g.channel.Name))
			c.add(g.weights, len(g.weights), partOf(g.channel.Name))
		}
	}
}

// genericValue stands for any value of a free parameter. It is no round number, at which a formula might vanish.
const genericValue = 0.7310585786300049

// generic returns the Raised parameters with those of interest at some distance from the null. Any other that the data
// determine, and that starts at zero, is moved off it: it may well scale a sample. Those of densities stay.
func (l *Likelihood) generic(distance float64) []float64 {
	x := l.Raised()
	for i, p := range l.Parameters {
		if x[i] == 0 && !p.Fixed && p.Constraint.Shape != model.Gaussian && p.Choices == nil && !l.inDensity[i] {
			x[i] = min(genericValue, p.Max)
		}
	}
	for k, poi := range l.POIs {
		if !l.inDensity[poi.Parameter] {
			x[poi.Parameter] = poi.Null + distance/float64(1+k) // unlike each other, or a difference would vanish
		}
	}
	return x
}

func auxiliaryOf(parameters []model.Parameter) []float64 {
	aux := make([]float64, len(parameters))
	for i, p := range parameters {
		aux[i] = p.Constraint.Observed
	}
	return aux
}
