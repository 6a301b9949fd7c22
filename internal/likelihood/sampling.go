package likelihood

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/model"
)

// A sampling says where some rows of a term take a channel's samples: first in bins, and then at places.
type sampling struct {
	channel *model.Channel
	edges   []float64 // over the channel's range, or nil
	places  []float64
	// factors has one for each row, and is nil for the channel's own bins. That of a place includes the width which it stands for.
	factors []float64
	// counted weights the rows so that they add up to the channel's yield. It is nil if they do so as they are.
	counted []float64
	// shown says that the rows are not fitted, so that only predictions need them.
	shown bool
	// known gives some samples, by name, a fixed shape in place of their histogram's.
	known map[string]dist.Distribution
}

// ownBins returns the sampling of each channel in its own bins.
func ownBins(m *model.Model) (samplings []*sampling) {
	for i := range m.Channels {
		c := &m.Channels[i]
		samplings = append(samplings, &sampling{channel: c, edges: c.Edges, shown: c.Events != nil})
	}
	return samplings
}

// binsAndPlaces returns the sampling of some bins, each with a factor, and of some places, which all have one width.
func binsAndPlaces(c *model.Channel, edges, factors, places []float64, width float64) *sampling {
	s := &sampling{channel: c, edges: edges, places: places, counted: make([]float64, len(factors)+len(places))}
	s.factors = append(slices.Clone(factors), slices.Repeat([]float64{width}, len(places))...)
	for i, factor := range factors {
		s.counted[i] = 1 / factor
	}
	return s
}

func (s *sampling) bins() int { return max(len(s.edges)-1, 0) }

func (s *sampling) rows() int {
	if s.factors == nil {
		return s.channel.Bins()
	}
	return len(s.factors)
}

// isStepped reports whether the channel's intensity may jump at the edges of its bins.
func isStepped(c *model.Channel) bool {
	return slices.ContainsFunc(c.Samples, func(s model.Sample) bool { return s.Density == nil || s.BinFactors != nil || s.BinErrors != nil })
}

// locate returns the channel's samples in these rows, the first of which is some bin of a term.
func (s *sampling) locate(bin int, moves func(parameter string) bool) (samples []located) {
	var steps steps
	if s.factors != nil {
		steps = s.steps()
	}
	for i := range s.channel.Samples {
		own := located{Sample: &s.channel.Samples[i], channel: s.channel.Name, bin: bin}
		if own.Density != nil || s.factors != nil {
			own.sampling, own.total, own.moves = s, floats.Sum(own.Yields), moves
		}
		if s.factors != nil {
			own.Sample = steps.resample(*own.Sample)
		}
		if shape := s.known[own.Name]; shape != nil && s.factors != nil {
			own.Yields = s.tabulate(shape, own.total)
		}
		samples = append(samples, own)
	}
	return samples
}

// tabulate shares a total among the rows as a distribution does.
func (s *sampling) tabulate(shape dist.Distribution, total float64) (yields []float64) {
	for i := range s.bins() {
		yields = append(yields, total*math.Exp(dist.LogProbability(shape, s.edges[i], s.edges[i+1])))
	}
	for _, x := range s.places {
		yields = append(yields, total*dist.PDF(shape, x))
	}
	floats.Mul(yields, s.factors)
	return yields
}

// steps take a histogram for a step function: each row has a share of one of the channel's bins.
type steps struct {
	bins   []int
	shares []float64
}

func (s *sampling) steps() (rows steps) {
	edges := s.channel.Edges
	add := func(x, width float64) {
		bin := hist.FindBin(edges, x)
		rows.bins, rows.shares = append(rows.bins, bin), append(rows.shares, width/(edges[bin+1]-edges[bin]))
	}
	for i := range s.bins() {
		add(s.edges[i], s.edges[i+1]-s.edges[i])
	}
	for _, x := range s.places {
		add(x, 1)
	}
	floats.Mul(rows.shares, s.factors)
	return rows
}

func (s steps) of(values []float64) []float64 {
	rows := gather(nil, values, s.bins)
	floats.Mul(rows, s.shares)
	return rows
}

// resample returns a sample with each of its lists by row.
func (s steps) resample(sample model.Sample) *model.Sample {
	sample.Yields = s.of(sample.Yields)
	sample.Shapes, sample.BinFactors, sample.BinErrors = slices.Clone(sample.Shapes), slices.Clone(sample.BinFactors), slices.Clone(sample.BinErrors)
	for i := range sample.Shapes {
		shape := &sample.Shapes[i]
		shape.Up, shape.Down = s.of(shape.Up), s.of(shape.Down)
	}
	for i := range sample.BinFactors {
		f := &sample.BinFactors[i]
		f.Parameters = gather(nil, f.Parameters, s.bins)
	}
	for i := range sample.BinErrors {
		e := &sample.BinErrors[i]
		e.Parameters, e.Errors = gather(nil, e.Parameters, s.bins), s.of(e.Errors)
	}
	if sample.Morph.Skew != nil {
		sample.Morph.Skew = gather(nil, sample.Morph.Skew, s.bins)
		floats.Div(sample.Morph.Skew, s.shares)
	}
	return &sample
}
