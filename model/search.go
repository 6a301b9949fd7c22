package model

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// A Search is the backgrounds and data of an analysis in their final bins, ready for any signal.
// The bins depend on the backgrounds alone, so they are the same for every signal.
type Search struct {
	background Model
	regions    []*region
	// shared holds the parameters that processes share by name.
	shared map[string]Parameter
	// declared names those that a model has only if it uses them.
	declared map[string]bool
}

// A Region is a channel as histograms state it.
type Region struct {
	Name        string
	Backgrounds []Process
	// Every region has Data or Events, or none has. Events make it unbinned, and those outside its bins are left out.
	Data   *hist.Histogram
	Events *Events
	// Observable names the quantity along the bins, or is empty.
	Observable string
	// Axis, if not nil, lends its edges where the backgrounds and data have none.
	Axis *hist.Histogram
	RegionOptions
}

// RegionOptions holds a region's binning and the uncertainties of its single bins.
type RegionOptions struct {
	Binning hist.Binning
	// KeepEmptyBins stops bins without background from being merged with their neighbours.
	// Plain numbers, which have neither edges nor errors, are never merged.
	KeepEmptyBins bool
	MCStat        MCStat

	// BackgroundError is the whole error on the total background in each of the histograms' bins,
	// and RelativeBackgroundError the same as a fraction of each final bin. The errors are independent,
	// and give a Poisson-constrained factor with tau = (b/error)^2.
	// Covariance makes the errors correlated instead; it needs a single background.
	// Set at most one of the three. It replaces the backgrounds' MCStat factors, but the whole error
	// never falls below the one that the histograms store.
	BackgroundError         []float64
	RelativeBackgroundError float64
	Covariance              *Covariance
}

// MCStat says how the errors that histograms store enter the model (Barlow and Beeston).
type MCStat int

const (
	// MCStatLite gives each bin one Poisson-constrained factor on the summed background and one on the signal.
	// Processes whose scales differ cannot share a factor: a few have one each, and many share one additive error.
	MCStatLite MCStat = iota
	// MCStatFull gives each bin one factor per process.
	MCStatFull
	// MCStatOff drops the errors that are independent between bins. A histogram's Systematics stay.
	MCStatOff
)

// A Process is a sample as histograms state it. Parameters of one name are one parameter.
type Process struct {
	Name string
	// Histogram brings its own errors. Its Systematics of one cause are one parameter in all processes and regions.
	Histogram *hist.Histogram
	// Density takes the Histogram's place. Its parameters are those of NewMeasurement, and Yield is its number of events in the region.
	// A Free background whose Yield is zero starts from the data. The sample's Yields are flat, as only their sum is meant.
	Density *Density
	Yield   float64
	// Free names normalisation factors that the data determine.
	Free       []string
	Rates      []Rate
	Variations []Variation
	// Scale, if not nil, multiplies the process, a signal in place of mu. Its parameters are those of NewMeasurement,
	// and the histogram may be negative. ScaledAt says where it was stated, for messages.
	Scale    *Formula
	ScaledAt string
}

func (p Process) isScaled() bool { return p.Scale != nil }

// A Variation holds a process's histograms where a parameter is 1 and -1.
// Without Down, the change to Up is mirrored.
type Variation struct {
	Parameter string
	Up, Down  *hist.Histogram
}

const searchPOI = "mu"

// NewSearch bins the regions and builds their backgrounds.
func NewSearch(regions ...Region) (*Search, error) { return NewMeasurement(nil, nil, regions...) }

// NewMeasurement is NewSearch with the parameters of the processes' scales, which may also stand for mu or a free factor,
// and the names of those of interest. Without any, that is mu. The bins follow the backgrounds at the parameters' initial values.
func NewMeasurement(declared []Parameter, pois []string, regions ...Region) (*Search, error) {
	if !slices.ContainsFunc(declared, func(p Parameter) bool { return p.Name == searchPOI }) {
		declared = append([]Parameter{Normalisation(searchPOI)}, declared...)
	}
	s := &Search{background: Model{POI: searchPOI, Parameters: slices.Clone(declared)}, shared: map[string]Parameter{}, declared: map[string]bool{}}
	for _, p := range declared {
		s.shared[p.Name], s.declared[p.Name] = p, true
	}
	if len(pois) > 0 {
		s.background.setPOIs(pois)
	}
	for _, stated := range regions {
		if err := s.addRegion(stated); err != nil {
			return nil, fmt.Errorf("channel %q: %w", stated.Name, err)
		}
	}
	return s, s.background.Validate()
}

func (s *Search) addRegion(stated Region) error {
	r := &region{Region: stated}
	if err := r.setDensitiesAside(); err != nil {
		return err
	}
	// The plain backgrounds go first, as they share their errors.
	templates := r.Backgrounds
	r.Backgrounds = slices.DeleteFunc(slices.Clone(templates), Process.isScaled)
	r.plain = len(r.Backgrounds)
	r.Backgrounds = append(r.Backgrounds, slices.DeleteFunc(slices.Clone(templates), func(p Process) bool { return !p.isScaled() })...)
	b := builder{&s.background, s.shared, r}
	if err := b.chooseBins(); err != nil {
		return err
	}
	channel := Channel{Name: r.Name, Edges: r.total.Edges, Labels: r.total.Labels, Observable: r.Observable}
	if r.Data != nil {
		channel.Data = r.finalBins(r.Data).Sums
	}
	if r.Events != nil {
		if err := b.addEvents(&channel); err != nil {
			return err
		}
	}
	bin := r.backgroundBins
	if r.Covariance != nil { // It holds the correlated errors too.
		bin = func(h *hist.Histogram) *hist.Histogram { return r.backgroundBins(&hist.Histogram{Sums: h.Sums}) }
	}
	samples, err := b.samples(r.Backgrounds, "background", bin, nil)
	if err != nil {
		return err
	}
	b.noteInputs(samples)
	if err := b.backgroundErrors(samples); err != nil {
		return err
	}
	channel.Samples = samples
	if err := b.addDensities(&channel); err != nil {
		return err
	}
	s.background.Channels, s.regions = append(s.background.Channels, channel), append(s.regions, r)
	return nil
}

// Model returns the search with a signal, given as its processes in each region where it has any.
// Without any, the model is background-only. Several goroutines may call it at once.
func (s *Search) Model(signal map[string][]Process) (*Model, error) {
	m, shared := s.background.clone(), maps.Clone(s.shared)
	for _, name := range slices.Sorted(maps.Keys(signal)) {
		i := slices.IndexFunc(s.regions, func(r *region) bool { return r.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no channel %q; %s", name, suggest.Phrase(name, m.ChannelNames()))
		}
		if err := (builder{m, shared, s.regions[i]}).addSignal(&m.Channels[i], signal[name]); err != nil {
			return nil, fmt.Errorf("channel %q: %w", name, err)
		}
	}
	if err := m.dropUnused(s.declared).Validate(); err != nil {
		return nil, err
	}
	if !m.IsPOI(searchPOI) && m.anySample(func(s *Sample) bool { return s.ScaledAt == "" && s.Uses(searchPOI) }) {
		m.Notes = append(m.Notes, "a signal without a scale is multiplied by mu, which is not of interest and so is fitted freely; give it the scale 1 to keep its yields")
	}
	return m, nil
}

// A builder adds the samples of one region to a model.
type builder struct {
	model  *Model
	shared map[string]Parameter
	*region
}

func (b builder) addSignal(channel *Channel, stated []Process) error {
	stated, densities := splitDensities(stated)
	processes, err := b.alignSignal(stated)
	if err != nil {
		return err
	}
	samples, err := b.samples(processes, "signal", func(h *hist.Histogram) *hist.Histogram { return b.finalBins(h) }, channel.Samples)
	if err != nil {
		return err
	}
	binned := make([]*hist.Histogram, len(samples))
	for i, p := range processes {
		binned[i] = b.finalBins(p.Histogram)
		b.noteLeftOut(samples[i].Name, p.Histogram)
		b.noteMergedSignal(samples[i].Name, stated[i].Histogram, p.Histogram)
	}
	b.simulationErrors(samples, binned, signalSet, channel.Samples[:b.plain])
	shaped, err := b.densitySamples(densities, "signal", slices.Concat(samples, channel.Samples))
	if err != nil {
		return err
	}
	channel.Samples = slices.Concat(samples, shaped, channel.Samples)
	for i, p := range slices.Concat(processes, densities) {
		if p.Scale == nil {
			channel.Samples[i].MultiplyBy(searchPOI)
		}
	}
	return nil
}

// samples converts processes, all but for their per-bin errors. Unnamed ones are called by their role,
// and none as one of the others is.
func (b builder) samples(processes []Process, role string, bin func(*hist.Histogram) *hist.Histogram, others []Sample) ([]Sample, error) {
	var samples []Sample
	var noisy []string
	for _, p := range processes {
		nominal := bin(p.Histogram)
		sample := Sample{Name: unusedName(cmp.Or(p.Name, role), slices.Concat(others, samples)), Yields: nominal.Sums, Density: p.Density, Rates: p.Rates}
		var errs []error
		for _, name := range p.Free {
			sample.Factors = append(sample.Factors, Factor{name})
			errs = append(errs, b.share(Parameter{Name: name, Init: 1, Max: math.Inf(1)}))
		}
		if p.Scale != nil {
			sample.scaleBy(*p.Scale, cmp.Or(p.ScaledAt, "its scale"))
		}
		for _, rate := range p.Rates {
			errs = append(errs, b.share(Systematic(rate.Parameter)))
		}
		for _, v := range p.Variations {
			up := bin(v.Up)
			down := &hist.Histogram{Sums: mirror(up.Sums, nominal.Sums, sample.hasSignedYields())}
			if v.Down != nil {
				down = bin(v.Down)
			}
			sample.Shapes = append(sample.Shapes, Shape{Parameter: v.Parameter, Up: up.Sums, Down: down.Sums})
			if isNoise(up, nominal) || isNoise(down, nominal) {
				noisy = append(noisy, v.Parameter+" of "+sample.Name)
			}
			errs = append(errs, b.share(Systematic(v.Parameter)))
		}
		errs = append(errs, b.storedSystematics(&sample, nominal.Systematics))
		if err := errors.Join(errs...); err != nil {
			return nil, fmt.Errorf("sample %q: %w", sample.Name, err)
		}
		samples = append(samples, sample)
	}
	if noisy != nil {
		b.note("some variations are no larger than their statistical errors, which are no part of the model, so their shapes are mostly noise: %s; "+
			"simulate more events, use wider bins, or give them as rates", suggest.List(noisy))
	}
	return samples, nil
}

// share defines a parameter unless another process has.
func (b builder) share(p Parameter) error {
	earlier, defined := b.shared[p.Name]
	switch {
	case p.Name == searchPOI:
		return fmt.Errorf("%q is the signal strength; choose another name", p.Name)
	case !defined:
		b.shared[p.Name], b.model.Parameters = p, append(b.model.Parameters, p)
	case earlier.Constraint != p.Constraint:
		return fmt.Errorf("%q names both a free normalisation and a systematic; rename one", p.Name)
	}
	return nil
}

// hasSignedYields reports whether a sample has a scale and a negative bin, as a template of interference has.
func (s *Sample) hasSignedYields() bool { return s.ScaledAt != "" && slices.Min(s.Yields) < 0 }

// startOf returns the value of a process's scale where the parameters start, or 1 if it has none.
func (b builder) startOf(p Process) (float64, error) {
	if p.Scale == nil {
		return 1, nil
	}
	s, start := Sample{Name: p.Name}, func(name string) float64 { return b.shared[name].Init }
	s.scaleBy(*p.Scale, p.ScaledAt)
	scale := s.Scale(start)
	if !finite.Is(scale) {
		return 0, s.faultAtStart("", start, "its scale is %g", scale)
	}
	return scale, nil
}

// mirror reflects a variation about the nominal yields, but not below zero unless those are signed.
func mirror(up, nominal []float64, isSigned bool) []float64 {
	down := make([]float64, len(up))
	for i := range down {
		if down[i] = 2*nominal[i] - up[i]; !isSigned {
			down[i] = max(down[i], min(nominal[i], 0))
		}
	}
	return down
}

// unusedName numbers a name that a sample already has, as histograms from several files often do.
func unusedName(name string, samples []Sample) string {
	unused := name
	for n := 2; slices.ContainsFunc(samples, func(s Sample) bool { return s.Name == unused }); n++ {
		unused = fmt.Sprintf("%s (%d)", name, n)
	}
	return unused
}
