package pyhf

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/jsondoc"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// minBinFactor is pyhf's lower bound on a staterror or a shapesys.
const minBinFactor = 1e-10

// A parameterSet is what pyhf calls a parameter: a scalar, or one element per bin.
type parameterSet struct {
	name string
	// kind is the type of the modifier that first named the set.
	kind     string
	elements []model.Parameter
	// configured says that the measurement has settings for the set.
	configured bool

	// The channel that last used a per-bin set, and its part of the elements.
	channel *channel
	names   []string
	// A staterror's sums over the samples that carry it, one per element.
	yields, variances []float64
	// dropsError says that some bin has an error but no yield above zero, so that no factor can carry the error.
	dropsError bool
	// sample last used a per-bin set.
	sample *sample
}

// A builder derives a model's parameters from its modifiers.
type builder struct {
	model  model.Model
	sets   []*parameterSet
	byName map[string]*parameterSet
	// perBin counts the elements of the per-bin sets.
	perBin int
}

func newBuilder() *builder { return &builder{byName: make(map[string]*parameterSet)} }

// addChannels keeps the channels in the file's order, but visits them by name:
// that is the order of the elements of a staterror that spans several.
func (b *builder) addChannels(channels []channel) error {
	b.model.Channels = make([]model.Channel, len(channels))
	order := make([]int, len(channels))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return strings.Compare(channels[i].name, channels[j].name) })
	for _, i := range order {
		c := &channels[i]
		samples := make([]model.Sample, len(c.samples))
		for j, s := range c.samples {
			samples[j] = s.Sample
			if err := b.addSample(c, s, &samples[j]); err != nil {
				return fmt.Errorf("channel %q: sample %q: %w", c.name, s.Name, err)
			}
		}
		b.model.Channels[i] = model.Channel{Name: c.name, Samples: samples}
	}
	var lossy []string
	for _, set := range b.sets {
		if set.constrainByPooledErrors(); set.dropsError {
			lossy = append(lossy, set.name)
		}
	}
	if lossy != nil {
		b.model.Notes = append(b.model.Notes, "as in pyhf, errors in bins whose yield is zero or less have no effect, in "+suggest.List(lossy))
	}
	return nil
}

func (b *builder) addSample(c *channel, s *sample, out *model.Sample) error {
	for _, f := range s.Factors {
		kind := normfactor
		if s.hasLumi && f.Parameter == lumi {
			kind = lumi
		}
		if _, err := b.set(f.Parameter, kind); err != nil {
			return err
		}
	}
	for i := range s.Rates {
		if _, err := b.set(s.Rates[i].Parameter, normsys); err != nil {
			return err
		}
	}
	for i := range s.Shapes {
		if _, err := b.set(s.Shapes[i].Parameter, histosys); err != nil {
			return err
		}
	}
	for _, m := range s.perBin {
		set, err := b.set(m.name, m.kind)
		if err != nil {
			return err
		}
		b.perBin -= len(set.elements)
		if err := set.addBins(c, s, m.errors); err != nil {
			return fmt.Errorf("%s %q: %w", m.kind, m.name, err)
		}
		b.perBin += len(set.elements)
		if err := model.CheckSize(0, b.perBin); err != nil {
			return err
		}
		out.BinFactors = append(out.BinFactors, model.BinFactor{Parameters: set.names})
	}
	return nil
}

// set returns the parameters of a modifier, with pyhf's defaults if they are new.
func (b *builder) set(name, kind string) (*parameterSet, error) {
	if set := b.byName[name]; set != nil {
		if set.kind != kind && (!isSystematic(kind) || !isSystematic(set.kind)) {
			return nil, fmt.Errorf("%q is both a %s and a %s; rename one", name, set.kind, kind)
		}
		return set, nil
	}
	set := &parameterSet{name: name, kind: kind}
	switch kind {
	case normsys, histosys:
		set.elements = []model.Parameter{model.Systematic(name)}
	case normfactor, lumi:
		set.elements = []model.Parameter{model.Normalisation(name)}
	}
	b.sets, b.byName[name] = append(b.sets, set), set
	return set, nil
}

func isSystematic(kind string) bool { return kind == normsys || kind == histosys }

// addBins lets one more sample use a per-bin set.
func (set *parameterSet) addBins(c *channel, s *sample, errs []float64) error {
	bins := len(s.Yields)
	first := set.sample == nil
	switch {
	case set.kind != shapefactor && len(errs) != bins:
		return fmt.Errorf("%d errors for %d bins; give one per bin", len(errs), bins)
	case slices.ContainsFunc(errs, func(e float64) bool { return math.IsNaN(e) || math.IsInf(e, 0) }):
		return fmt.Errorf("the errors are %v; give finite numbers", errs)
	case set.channel == c && set.sample == s:
		return fmt.Errorf("it appears twice on sample %q; remove or rename one", s.Name)
	case set.kind == shapesys && !first:
		return fmt.Errorf("sample %q of channel %q has it too; give each shapesys its own name", set.sample.Name, set.channel.name)
	case first || set.kind == staterror && set.channel != c:
		set.appendElements(bins)
	case len(set.names) != bins:
		return fmt.Errorf("it has %d bins here, but %d on sample %q of channel %q; they must agree", bins, len(set.names), set.sample.Name, set.channel.name)
	}
	set.channel, set.sample = c, s
	start := len(set.elements) - bins
	for i, e := range errs {
		switch y := s.Yields[i]; {
		case set.kind == staterror:
			set.yields[start+i] += y
			set.variances[start+i] += e * e
		case y > 0 && e > 0:
			tau := (y / e) * (y / e)
			set.elements[i].Fixed = false
			set.elements[i].Constraint = model.Constraint{Shape: model.Poisson, Observed: tau, Tau: tau}
		case y > 0 && e < 0:
			return fmt.Errorf("bin %d has the error %g, which pyhf takes for none; give its size, or 0", i+1, e)
		case e != 0:
			set.dropsError = true
		}
	}
	return nil
}

// appendElements adds elements as pyhf has them in a bin with no error: fixed, and with a
// placeholder constraint that only adds a constant to the likelihood.
func (set *parameterSet) appendElements(n int) {
	element := model.Normalisation("")
	switch set.kind {
	case shapesys:
		element.Constraint = model.Constraint{Shape: model.Poisson, Observed: 1, Tau: 1}
	case staterror:
		element.Constraint = model.Constraint{Shape: model.Gaussian, Observed: 1, Sigma: 1}
		set.yields, set.variances = append(set.yields, make([]float64, n)...), append(set.variances, make([]float64, n)...)
	}
	if set.kind != shapefactor {
		element.Min, element.Customary[0], element.Fixed = minBinFactor, minBinFactor, true
	}
	set.names = make([]string, n)
	set.elements = slices.Grow(set.elements, n)
	for i := range set.names {
		element.Name = model.Element(set.name, len(set.elements))
		set.names[i], set.elements = element.Name, append(set.elements, element)
	}
}

// constrainByPooledErrors frees each element of a staterror that has a yield and an error.
func (set *parameterSet) constrainByPooledErrors() {
	for i, y := range set.yields {
		if sigma := math.Sqrt(set.variances[i]) / y; y > 0 && sigma > 0 {
			set.elements[i].Fixed, set.elements[i].Constraint.Sigma = false, sigma
		} else if set.variances[i] > 0 {
			set.dropsError = true
		}
	}
}

// observe gives each channel the observation of its name. Others may be left over from a patch.
func (b *builder) observe(list jsondoc.Value) error {
	observed := make(map[string][]float64)
	for _, item := range list.Objects() {
		name := item.Only("name", "data").Need("name").Text()
		if observed[name] != nil {
			item.Failf("it appears twice; remove one")
		}
		if observed[name] = item.Need("data").Numbers(); item.Err() != nil {
			return fmt.Errorf("observation %q: %w", name, item.Err())
		}
	}
	for i := range b.model.Channels {
		c := &b.model.Channels[i]
		if c.Data = observed[c.Name]; c.Data == nil && len(observed) > 0 {
			return fmt.Errorf(`channel %q has no entry in "observations"; add one of that name`, c.Name)
		}
	}
	return list.Err()
}

func (b *builder) finish() *model.Model {
	count := 0
	for _, set := range b.sets {
		count += len(set.elements)
	}
	m := b.model
	m.Parameters = make([]model.Parameter, 0, count)
	for _, set := range b.sets {
		m.Parameters = append(m.Parameters, set.elements...)
	}
	return &m
}
