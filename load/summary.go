package load

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/jsonio"
	"github.com/wilks-hep/wilks/model"
)

// A Summary lists what a file holds, in a form that marshals to the JSON of the command line.
type Summary struct {
	Format       string             `json:"format"`
	Measurements []string           `json:"measurements,omitempty"`
	Point        string             `json:"point,omitempty"`
	POI          string             `json:"poi,omitempty"`
	POIs         []string           `json:"pois,omitempty"`
	Channels     []ChannelSummary   `json:"channels,omitempty"`
	Parameters   []ParameterSummary `json:"parameters,omitempty"`
	Labels       []string           `json:"labels,omitempty"`
	Points       []PointSummary     `json:"points,omitempty"`
	Histograms   []EntrySummary     `json:"histograms,omitempty"`
	Notes        []string           `json:"notes"`
}

// A ChannelSummary is a channel of a Summary.
type ChannelSummary struct {
	Name    string          `json:"name"`
	Bins    int             `json:"bins"`
	Edges   []float64       `json:"edges,omitempty"`
	Data    []float64       `json:"data,omitempty"`
	Samples []SampleSummary `json:"samples"`
	// Validation marks a region that is predicted but not fitted.
	Validation bool `json:"validation,omitempty"`
	// Observable names the quantity along the Edges. Unbinned says that Data only show the events, which are fitted one by one.
	Observable string `json:"observable,omitempty"`
	Unbinned   bool   `json:"unbinned,omitempty"`
}

// A SampleSummary has a sample's nominal yields, and names its modifiers. Scale is the product of its factors at their starts.
type SampleSummary struct {
	Name    string    `json:"name"`
	Signal  bool      `json:"signal"`
	Yields  []float64 `json:"yields"`
	Scale   float64   `json:"scale"`
	Factors []string  `json:"factors"`
	Rates   []string  `json:"rate_systematics"`
	Shapes  []string  `json:"shape_systematics"`
	PerBin  []string  `json:"per_bin"`
	// Density names the kind of the sample's shape and those of its parts, as in "sum(gaussian, exponential)". It is empty for a template.
	Density string `json:"density,omitempty"`
}

// A ParameterSummary is a parameter of a Summary.
type ParameterSummary struct {
	Name       string     `json:"name"`
	Init       float64    `json:"init"`
	Bounds     [2]float64 `json:"bounds"`
	Fixed      bool       `json:"fixed"`
	Constraint string     `json:"constraint"`
	Observed   *float64   `json:"observed,omitempty"`
	Sigma      float64    `json:"sigma,omitempty"`
	Tau        float64    `json:"tau,omitempty"`
	Groups     []string   `json:"groups,omitempty"`
	// SigmaBelow is the lower width of a Gaussian that has two. Choices names the values of a discrete parameter.
	SigmaBelow float64  `json:"sigma_below,omitempty"`
	Choices    []string `json:"choices,omitempty"`
}

// A PointSummary is a signal point of a Summary.
type PointSummary struct {
	Name   string    `json:"name"`
	Values []float64 `json:"values"`
}

// Summary lists the contents.
func (c *Contents) Summary() *Summary {
	s := &Summary{Format: c.Format, Measurements: c.Measurements, Point: c.Point, Histograms: c.Entries}
	if c.Grid != nil {
		s.Labels = c.Grid.Labels
		for _, p := range c.Grid.Points {
			s.Points = append(s.Points, PointSummary{p.Name, p.Values})
		}
	}
	if c.Model == nil {
		return s
	}
	s.POI, s.POIs, s.Notes = c.Model.POI, c.Model.POIs(), c.Model.Notes
	starts := c.Model.Starts()
	for _, name := range s.POIs {
		if c.Model.IsStrength(name) {
			starts[name] = 1
		}
	}
	for _, channel := range c.Model.Channels {
		summary := ChannelSummary{Name: channel.Name, Bins: channel.Bins(), Edges: channel.Edges, Data: channel.Data, Validation: channel.Validation}
		if channel.Blinded {
			summary.Data = nil
		}
		summary.Observable, summary.Unbinned = channel.Observable, channel.Events != nil
		for _, sample := range channel.Samples {
			summary.Samples = append(summary.Samples, summariseSample(&sample, c.Model.IsSignal(&sample), starts))
		}
		s.Channels = append(s.Channels, summary)
	}
	for _, p := range c.Model.Parameters {
		s.Parameters = append(s.Parameters, summariseParameter(p))
	}
	return s
}

func summariseSample(sample *model.Sample, isSignal bool, starts map[string]float64) SampleSummary {
	s := SampleSummary{Name: sample.Name, Signal: isSignal, Yields: sample.Yields}
	s.Scale = sample.Scale(func(name string) float64 { return starts[name] })
	if d := sample.Density; d != nil {
		s.Density = describe(*d)
		if d.Extended {
			total := floats.Sum(d.Contents)
			for i := range d.Arguments {
				total += (&model.Sample{Formulas: d.Arguments[i : i+1]}).Scale(func(name string) float64 { return starts[name] })
			}
			s.Scale *= total
		}
	}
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

func describe(d model.Density) string {
	if d.Parts == nil {
		return string(d.Kind)
	}
	parts := make([]string, len(d.Parts))
	for i, part := range d.Parts {
		parts[i] = describe(part)
	}
	return string(d.Kind) + "(" + strings.Join(parts, ", ") + ")"
}

// Total returns the sample's nominal number of events.
func (s *SampleSummary) Total() float64 { return s.Scale * floats.Sum(s.Yields) }

func summariseParameter(p model.Parameter) ParameterSummary {
	s := ParameterSummary{Name: p.Name, Init: p.Init, Bounds: [2]float64{p.Min, p.Max}, Fixed: p.Fixed, Constraint: "none", Groups: p.Groups}
	s.SigmaBelow, s.Choices = p.Constraint.SigmaBelow, p.Choices
	switch c := p.Constraint; c.Shape {
	case model.Gaussian:
		s.Constraint, s.Observed, s.Sigma = "Gaussian", &c.Observed, c.Sigma
	case model.Poisson:
		s.Constraint, s.Observed, s.Tau = "Poisson", &c.Observed, c.Tau
	}
	return s
}

// MarshalJSON writes the JSON of the command line.
func (s Summary) MarshalJSON() ([]byte, error) { return jsonio.MarshalResult(s, s.Notes) }

// UnmarshalJSON reads it back, with NaN for null.
func (s *Summary) UnmarshalJSON(text []byte) error { return jsonio.UnmarshalResult(text, s) }
