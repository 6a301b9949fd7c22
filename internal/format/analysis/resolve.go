package analysis

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/density"
	"github.com/wilks-hep/wilks/internal/format/points"
	"github.com/wilks-hep/wilks/model"
)

// Inputs reads the specs that a File gives. It is used by one goroutine at a time.
type Inputs interface {
	Histogram(spec string) (*hist.Histogram, error)
	Sample(spec string) (*hist.Histogram, error)
	// Events also returns the name of the column or branch.
	Events(spec string) (events *model.Events, name string, notes []string, err error)
	BackgroundError(spec string, backgrounds []*hist.Histogram, options *model.RegionOptions) error
	Covariance(matrix, thirdMoments string) (*model.Covariance, error)
	// Matching returns the placeholders' values for each histogram that a pattern matches.
	Matching(pattern string) ([]map[string]string, error)
	// Path returns where a path in the file leads.
	Path(path string) string
}

// A resolver reads what an analysis file refers to. The backgrounds are read at once, and a signal
// point when its model is asked for, so its files stay open until the resolver is collected.
type resolver struct {
	*File
	name   string
	search *model.Search
	// notes gives the yields of the scaled backgrounds.
	notes []string

	mutex  sync.Mutex
	reader Inputs
	// labels names the points' coordinates, and yieldTables holds the tables that were read, by their specs.
	labels      []string
	yieldTables map[string]*points.Yields
}

// placeholders holds the text for each {name} in a spec.
type placeholders map[string]string

func (p placeholders) with(name, text string) placeholders {
	extended := placeholders{name: text}
	maps.Copy(extended, p)
	return extended
}

// Resolve reads the backgrounds. It returns the grid of a file with a signal, and otherwise the builder
// of its one model. Errors from building a model call the file by name.
func (f *File) Resolve(name string, inputs Inputs) (only func() (*model.Model, error), grid *model.Grid, err error) {
	r := &resolver{File: f, name: name, reader: inputs, yieldTables: map[string]*points.Yields{}}
	if r.search, err = r.readBackgrounds(); err != nil {
		return nil, nil, err
	}
	if r.Signals == nil {
		return func() (*model.Model, error) { return r.model(nil, nil, nil) }, nil, nil
	}
	grid, err = r.grid()
	return nil, grid, err
}

func (r *resolver) readBackgrounds() (*model.Search, error) {
	processes := map[string][]model.Process{}
	for _, sample := range r.Backgrounds {
		byChannel, notes, err := r.processes(sample, placeholders{"sample": sample.Name}, nil)
		if err != nil {
			return nil, err
		}
		for channel, p := range byChannel {
			processes[channel] = append(processes[channel], p...)
		}
		r.notes = append(r.notes, notes...)
	}
	var regions []model.Region
	for _, channel := range r.Channels {
		region, err := r.region(channel, processes[channel.Name])
		if err != nil {
			return nil, err
		}
		regions = append(regions, region)
	}
	search, err := model.NewMeasurement(r.Parameters, r.POIs, regions...)
	if err != nil || !slices.ContainsFunc(r.Backgrounds, func(s Sample) bool { return s.Densities != nil }) {
		return search, err
	}
	m, err := search.Model(nil)
	if err == nil { // A fault in a background's density is the file's, and not each point's.
		_, err = density.Fill(m)
	}
	return search, err
}

func (r *resolver) region(c Channel, backgrounds []model.Process) (region model.Region, err error) {
	region = model.Region{Name: c.Name, Backgrounds: backgrounds, Axis: axisOf(c.Edges), Observable: c.Observable, RegionOptions: c.Options}
	if backgrounds == nil {
		return region, c.Errorf("channel %q has no background", c.Name)
	}
	values := placeholders{"channel": c.Name}
	spec := func(s Source) string { return Expand(strings.Join(s.Specs, ""), values) }
	if c.Unbinned {
		err = r.readEvents(c, &region)
	} else {
		region.Data, err = sumOf(c.Data, values, r.reader.Histogram)
	}
	if err != nil {
		return region, err
	}
	if c.BackgroundError.Specs != nil {
		if slices.ContainsFunc(backgrounds, func(p model.Process) bool { return p.Density != nil }) {
			return region, c.BackgroundError.Errorf("background_error is that of histograms, and the density of a background is fitted; give systematics instead")
		}
		var nominal []*hist.Histogram
		for _, p := range backgrounds {
			nominal = append(nominal, p.Histogram)
		}
		if err := r.reader.BackgroundError(spec(c.BackgroundError), nominal, &region.RegionOptions); err != nil {
			return region, c.BackgroundError.Errorf("%w", err)
		}
	}
	if c.Covariance.Specs != nil {
		if region.Covariance, err = r.reader.Covariance(spec(c.Covariance), spec(c.ThirdMoments)); err != nil {
			return region, c.Covariance.Errorf("%w", err)
		}
	}
	return region, nil
}

// sumOf reads and adds the histograms of a source. It is nil if there are none.
func sumOf(source Source, values placeholders, read func(spec string) (*hist.Histogram, error)) (*hist.Histogram, error) {
	if source.Specs == nil {
		return nil, nil
	}
	var terms []*hist.Histogram
	for _, spec := range source.Specs {
		spec = Expand(spec, values)
		h, err := read(spec)
		if err != nil {
			return nil, source.Errorf("%w", err)
		}
		h.Name, terms = spec, append(terms, h)
	}
	sum, err := hist.Sum(terms[0].Name, terms...)
	if err != nil {
		return nil, source.Errorf("%w", err)
	}
	return sum, nil
}

// processes returns a sample, scaled and with its systematics, in each channel that has it.
// If it is scaled, a note gives its yields. at holds the coordinates of a signal's point.
func (r *resolver) processes(s Sample, values placeholders, at map[string]float64) (map[string][]model.Process, []string, error) {
	if s.Densities != nil {
		byChannel, err := r.densityProcesses(s, at)
		return byChannel, nil, err
	}
	weight, arithmetic, err := r.weight(s, values)
	if err != nil {
		return nil, nil, err
	}
	byChannel := map[string][]model.Process{}
	var yields []string
	bins := 0
	for _, channel := range r.Channels {
		source, present := s.Histograms[channel.Name]
		if !present {
			continue
		}
		values := values.with("channel", channel.Name)
		read := func(source Source) (*hist.Histogram, error) {
			h, err := sumOf(source, values, r.reader.Sample)
			if h == nil {
				return nil, err
			}
			if !s.Weighted && h.Variances == nil && AreCounts(h.Sums) {
				h.Variances, h.Underflow.Variance, h.Overflow.Variance = h.Sums, h.Underflow.Sum, h.Overflow.Sum
			}
			return h.Scale(weight), nil
		}
		p := s.process()
		if p.Histogram, err = read(source); err != nil {
			return nil, nil, err
		}
		final := inFinalBins(p.Histogram, channel.Options.Binning)
		if bins += len(final.Sums); bins > model.MaxBins {
			return nil, nil, source.Errorf("%w", model.CheckSize(bins, 0))
		}
		if err := r.addSystematics(&p, channel.Name, read); err != nil {
			return nil, nil, err
		}
		byChannel[channel.Name] = []model.Process{p}
		yield := fmt.Sprintf("%.6g in %s", final.Total().Sum, channel.Name)
		if !s.Weighted && final.Total().Sum > (1+1e-6)*s.KFactor*s.CrossSection*r.Luminosity {
			yield += " (more than before any cut: check generated)"
		}
		yields = append(yields, yield)
	}
	if arithmetic == "" {
		return byChannel, nil, nil
	}
	return byChannel, []string{fmt.Sprintf("%s is scaled by %s; its yields are %s", s.Name, arithmetic, strings.Join(yields, ", "))}, nil
}

// process returns what a sample has in every channel.
func (s Sample) process() model.Process {
	p := model.Process{Name: s.Name, Free: s.Free, Scale: s.Scale}
	if s.Scale != nil {
		p.ScaledAt = fmt.Sprintf("line %d", s.Line)
	}
	return p
}

// inFinalBins returns a histogram in the bins that a channel asks for.
func inFinalBins(h *hist.Histogram, binning hist.Binning) *hist.Histogram {
	if binned, err := h.Rebin(binning); err == nil { // The model reports a binning that does not fit.
		return binned
	}
	return h
}

// AreCounts reports whether contents can be those of events with unit weights.
func AreCounts(sums []float64) bool {
	return !slices.ContainsFunc(sums, func(x float64) bool { return x < 0 || x != float64(int64(x)) })
}

// weight returns the factor on a sample's histograms, and how it came about if it is not 1.
func (r *resolver) weight(s Sample, values placeholders) (weight float64, arithmetic string, err error) {
	if s.KFactor != 1 {
		arithmetic = fmt.Sprintf("k %.6g", s.KFactor)
	}
	if s.Weighted {
		return s.KFactor, arithmetic, nil
	}
	generated := s.Generated.Sum
	if source := s.Generated.Cutflow; source.Specs != nil {
		cutflow, err := sumOf(source, values, r.reader.Histogram)
		if err != nil {
			return 0, "", err
		}
		if s.Generated.Bin > len(cutflow.Sums) || cutflow.Sums[s.Generated.Bin-1] <= 0 {
			return 0, "", source.Errorf("%q has no positive sum of weights in bin %d, counting from 1", cutflow.Name, s.Generated.Bin)
		}
		for channel, own := range s.Histograms {
			if strings.TrimSuffix(Expand(own.Specs[0], values.with("channel", channel)), ":nominal") == cutflow.Name {
				return 0, "", source.Errorf("generated must count the events before any cut, so it cannot come from the sample's own histogram")
			}
		}
		generated = cutflow.Sums[s.Generated.Bin-1]
	}
	if arithmetic != "" {
		arithmetic += " x "
	}
	arithmetic += fmt.Sprintf("%.6g pb x %.6g /fb / %.6g generated", s.CrossSection, r.Luminosity/1000, generated)
	return s.KFactor * s.CrossSection * r.Luminosity / generated, arithmetic, nil
}

func (r *resolver) addSystematics(p *model.Process, channel string, read func(Source) (*hist.Histogram, error)) (err error) {
	hasRate, isVaried := map[string]bool{}, map[string]bool{}
	for _, s := range r.Systematics {
		if !slices.Contains(s.Samples, p.Name) || !slices.Contains(s.Channels, channel) {
			continue
		}
		up, hasShape := s.Up[channel]
		if s.Rate != nil && hasRate[s.Name] || hasShape && isVaried[s.Name] {
			return s.Errorf("an earlier entry already gives %q to sample %q in channel %q", s.Name, p.Name, channel)
		}
		if s.Rate != nil {
			p.Rates, hasRate[s.Name] = append(p.Rates, *s.Rate), true
		}
		if !hasShape {
			continue
		}
		if p.Density != nil {
			return s.Errorf("the sample %q has a density, which takes no shape systematic; give its arguments a parameter with a mean and a width, or list other samples", p.Name)
		}
		v := model.Variation{Parameter: s.Name}
		if v.Up, err = read(up); err != nil {
			return err
		}
		if v.Down, err = read(s.Down[channel]); err != nil {
			return err
		}
		p.Variations, isVaried[s.Name] = append(p.Variations, v), true
	}
	return nil
}

func (r *resolver) model(signal map[string][]model.Process, at map[string]float64, notes []string) (*model.Model, error) {
	m, err := r.search.Model(signal)
	if err == nil {
		err = atCoordinates(m, r.Coordinates, at)
	}
	if err == nil {
		m, err = density.Fill(m)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.name, err)
	}
	m.Notes = slices.Concat(r.notes, notes, m.Notes)
	return m.WithValidation(r.Validation...)
}
