package load

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/model"
)

// contentsSummary is the result of inspect.
type contentsSummary struct {
	Format       string             `json:"format"`
	Measurements []string           `json:"measurements,omitempty"`
	Point        string             `json:"point,omitempty"`
	POI          string             `json:"poi,omitempty"`
	Channels     []channelSummary   `json:"channels,omitempty"`
	Parameters   []parameterSummary `json:"parameters,omitempty"`
	Labels       []string           `json:"labels,omitempty"`
	Points       []pointSummary     `json:"points,omitempty"`
	Histograms   []entrySummary     `json:"histograms,omitempty"`
	Notes        []string           `json:"notes"`
}

type channelSummary struct {
	Name    string          `json:"name"`
	Bins    int             `json:"bins"`
	Edges   []float64       `json:"edges,omitempty"`
	Data    []float64       `json:"data,omitempty"`
	Samples []sampleSummary `json:"samples"`
}

type sampleSummary struct {
	Name    string    `json:"name"`
	Signal  bool      `json:"signal"`
	Yields  []float64 `json:"yields"`
	Scale   float64   `json:"scale"`
	Factors []string  `json:"factors"`
	Rates   []string  `json:"rate_systematics"`
	Shapes  []string  `json:"shape_systematics"`
	PerBin  []string  `json:"per_bin"`
}

type parameterSummary struct {
	Name       string     `json:"name"`
	Init       float64    `json:"init"`
	Bounds     [2]float64 `json:"bounds"`
	Fixed      bool       `json:"fixed"`
	Constraint string     `json:"constraint"`
	Observed   *float64   `json:"observed,omitempty"`
	Sigma      float64    `json:"sigma,omitempty"`
	Tau        float64    `json:"tau,omitempty"`
	Groups     []string   `json:"groups,omitempty"`
}

type pointSummary struct {
	Name   string    `json:"name"`
	Values []float64 `json:"values"`
}

func summariseContents(c *load.Contents) *contentsSummary {
	s := &contentsSummary{Format: c.Format, Measurements: c.Measurements, Point: c.Point, Histograms: summariseEntries(c.Entries)}
	if c.Grid != nil {
		s.Labels = c.Grid.Labels
		for _, p := range c.Grid.Points {
			s.Points = append(s.Points, pointSummary{p.Name, p.Values})
		}
	}
	if c.Model == nil {
		return s
	}
	s.POI, s.Notes = c.Model.POI, c.Model.Notes
	starts := make(map[string]float64, len(c.Model.Parameters))
	for _, p := range c.Model.Parameters {
		starts[p.Name] = p.Init
	}
	starts[s.POI] = 1
	for _, channel := range c.Model.Channels {
		summary := channelSummary{Name: channel.Name, Bins: channel.Bins(), Edges: channel.Edges, Data: channel.Data}
		for _, sample := range channel.Samples {
			summary.Samples = append(summary.Samples, summariseSample(&sample, s.POI, starts))
		}
		s.Channels = append(s.Channels, summary)
	}
	for _, p := range c.Model.Parameters {
		s.Parameters = append(s.Parameters, summariseParameter(p))
	}
	return s
}

func summariseSample(sample *model.Sample, poi string, starts map[string]float64) sampleSummary {
	s := sampleSummary{Name: sample.Name, Signal: sample.Uses(poi), Yields: sample.Yields}
	s.Scale = sample.Scale(func(name string) float64 { return starts[name] })
	for _, f := range sample.Factors {
		s.Factors = append(s.Factors, f.Parameter)
	}
	for _, f := range sample.Formulas {
		s.Factors = append(s.Factors, f.Name)
	}
	for _, r := range sample.Rates {
		s.Rates = append(s.Rates, r.Parameter)
	}
	for _, shape := range sample.Shapes {
		s.Shapes = append(s.Shapes, shape.Parameter)
	}
	addSets := func(names []string) {
		for _, name := range names {
			if set, _, _ := model.SplitElement(name); set != "" {
				s.PerBin = append(s.PerBin, set)
			}
		}
	}
	for _, f := range sample.BinFactors {
		addSets(f.Parameters)
	}
	for _, e := range sample.BinErrors {
		addSets(e.Parameters)
	}
	s.PerBin = slices.Compact(s.PerBin)
	return s
}

func (s *sampleSummary) total() float64 { return s.Scale * floats.Sum(s.Yields) }

func summariseParameter(p model.Parameter) parameterSummary {
	s := parameterSummary{Name: p.Name, Init: p.Init, Bounds: [2]float64{p.Min, p.Max}, Fixed: p.Fixed, Constraint: "none", Groups: p.Groups}
	switch c := p.Constraint; c.Shape {
	case model.Gaussian:
		s.Constraint, s.Observed, s.Sigma = "Gaussian", &c.Observed, c.Sigma
	case model.Poisson:
		s.Constraint, s.Observed, s.Tau = "Poisson", &c.Observed, c.Tau
	}
	return s
}

func (s *contentsSummary) describe(t *text) {
	t.row("Format", s.Format)
	if s.Measurements != nil {
		t.row("Measurements", strings.Join(s.Measurements, ", "))
	}
	if s.Point != "" {
		t.row("Signal point", s.Point)
	}
	if s.Channels != nil {
		s.describeSize(t)
		s.describeChannels(t)
		s.describeSamples(t)
		s.describeParameters(t)
	}
	if s.Points != nil {
		s.describePoints(t)
	}
	if s.Histograms != nil {
		describeEntries(t, s.Histograms)
	}
}

func (s *contentsSummary) describeSize(t *text) {
	bins, hasSignal := 0, false
	for _, c := range s.Channels {
		bins += c.Bins
		hasSignal = hasSignal || slices.ContainsFunc(c.Samples, func(s sampleSummary) bool { return s.Signal })
	}
	switch {
	case s.POI == "":
		t.row("Parameter of interest", "none")
	case hasSignal:
		t.row("Parameter of interest", s.POI)
	default:
		t.row("Parameter of interest", s.POI+" (it scales no sample: there is no signal)")
	}
	t.row("Channels", len(s.Channels))
	t.row("Bins", bins)
	t.row("Parameters", len(s.Parameters))
}

func (s *contentsSummary) describeChannels(t *text) {
	t.line("")
	t.row("Channel", "Bins", "Signal", "Background", "Data")
	for _, c := range s.Channels {
		var signal, background float64
		for _, sample := range c.Samples {
			if sample.Signal {
				signal += sample.total()
			} else {
				background += sample.total()
			}
		}
		data := "-"
		if c.Data != nil {
			data = number(floats.Sum(c.Data))
		}
		t.row(c.Name, c.Bins, signal, background, data)
	}
}

func (s *contentsSummary) describeSamples(t *text) {
	t.line("")
	t.row("Channel", "Sample", "Yield", "Rates", "Shapes", "Factors")
	for _, c := range s.Channels {
		for _, sample := range c.Samples {
			factors := strings.Join(slices.Concat(sample.Factors, sample.PerBin), ", ")
			t.row(c.Name, sample.Name, sample.total(), len(sample.Rates), len(sample.Shapes), factors)
		}
	}
}

// describeParameters gives the elements of a per-bin set one row.
func (s *contentsSummary) describeParameters(t *text) {
	t.line("")
	t.row("Parameter", "Initial", "Bounds", "Constraint", "Fixed")
	for rest := s.Parameters; len(rest) > 0; {
		p := rest[0]
		set, _, _ := model.SplitElement(p.Name)
		n, fixed := 0, 0
		for ; n < len(rest) && (n == 0 || strings.HasPrefix(rest[n].Name, set+"[")); n++ {
			if rest[n].Fixed {
				fixed++
			}
		}
		t.row(p.row(set, n, fixed)...)
		rest = rest[n:]
	}
}

// row describes the first of n parameters of a set, of which some are fixed.
func (p parameterSummary) row(set string, n, fixed int) []any {
	name, constraint, state := p.Name, p.Constraint, ""
	switch {
	case n > 1:
		name = fmt.Sprintf("%s[%d bins]", set, n)
	case p.Sigma != 0:
		constraint += fmt.Sprintf(" %s +- %s", number(*p.Observed), number(p.Sigma))
	case p.Tau != 0:
		constraint += fmt.Sprintf(" %s events", number(*p.Observed))
	}
	if fixed == n {
		state = "yes"
	} else if fixed > 0 {
		state = fmt.Sprintf("%d of %d", fixed, n)
	}
	return []any{name, p.Init, fmt.Sprintf("[%s, %s]", number(p.Bounds[0]), number(p.Bounds[1])), constraint, state}
}

func (s *contentsSummary) describePoints(t *text) {
	t.line("")
	header := []any{"Point"}
	for _, label := range s.Labels {
		header = append(header, label)
	}
	t.row(header...)
	for _, p := range s.Points {
		cells := []any{p.Name}
		for _, value := range p.Values {
			cells = append(cells, strings.Replace(fmt.Sprint(value), "NaN", "-", 1))
		}
		t.row(cells...)
	}
}
