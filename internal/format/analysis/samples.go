package analysis

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/internal/yamldoc"
)

func sampleKeys(more ...string) []string {
	return append([]string{"name", "histogram", "yield", "efficiency", "cross_section", "k_factor", "generated"}, more...)
}

func (p *parser) background(v value) Sample {
	m := v.Mapping(sampleKeys("density", "channels", "weighted", "free", "scale")...)
	s := Sample{Name: define(&p.samples, m.Require("name").Text(), v), Weighted: m.Get("weighted").Flag(), KFactor: 1}
	s.Scale = p.scale(m.Get("scale"), false)
	p.readSample(&s, m, m.Get("channels").Among("channel", p.channels), false)
	if free := m.Get("free"); free.IsFlag() {
		if free.Flag() {
			s.Free = []string{s.Name + "_norm"}
		}
	} else {
		s.Free = free.Texts()
	}
	// Yields that start from the data have no ratio to keep.
	s.FreeByChannel = len(s.Densities) > 1 && s.Free != nil && s.Yields == nil && s.Efficiencies == nil
	if s.FreeByChannel && !m.Get("free").IsFlag() {
		m.Get("free").Failf("a factor that channels share keeps the ratios of their yields; give the yields, or \"free: true\" for a factor in each")
	}
	if s.Densities != nil && s.CrossSection > 0 && s.Efficiencies == nil {
		m.Get("cross_section").Failf("the cross_section of a density needs an efficiency; add one, or give only the yield")
	}
	if s.Weighted && s.CrossSection > 0 {
		m.Failf("%q is weighted, so it takes no cross_section; remove one of the two", s.Name)
	}
	p.checkNormalisation(v, s, false)
	return s
}

// readSample sets what a mapping states, and keeps the rest.
func (p *parser) readSample(s *Sample, m mapping, channels []string, isSignal bool) {
	s.Line = m.Line
	p.readDensity(s, m, channels, isSignal)
	if v := m.Get("histogram"); v.Given() {
		s.Histograms = p.sources(v, channels)
	}
	s.CrossSection = cmp.Or(yamldoc.Parsed(m.Get("cross_section"), quantity.CrossSection), s.CrossSection)
	s.KFactor = cmp.Or(m.Get("k_factor").Positive(), s.KFactor)
	if v := m.Get("generated"); v.Given() {
		s.Generated = parseGenerated(v)
	}
}

func parseGenerated(v value) Generated {
	if !v.Is(yaml.MappingNode) {
		sum, err := quantity.Number(v.Text())
		if err != nil || sum <= 0 {
			v.Failf("generated is the sum of weights before any cut: a number above zero, or the keys histogram and bin of a cutflow")
		}
		return Generated{Sum: sum}
	}
	m := v.Mapping("histogram", "bin")
	g := Generated{Cutflow: readSource(m.Require("histogram"))}
	bin := m.Require("bin").Positive()
	if g.Bin = int(min(bin, math.MaxInt32)); float64(g.Bin) != bin {
		m.Get("bin").Failf("bin must be a whole number; the first is 1")
	}
	return g
}

// checkNormalisation requires that a sample is declared weighted or has all that scaling needs.
func (p *parser) checkNormalisation(at value, s Sample, hasTable bool) {
	generated := s.Generated.Sum > 0 || s.Generated.Bin > 0
	switch {
	case s.Densities != nil:
		p.checkYield(at, s, hasTable)
	case s.Histograms == nil:
		at.Failf("%s needs the key %q or %q", at.Key, "histogram", "density")
	case s.Weighted && generated:
		at.Failf("a weighted sample takes no generated; remove one of the two")
	case s.Weighted:
	case !generated || s.CrossSection == 0 && !hasTable:
		at.Failf("%s needs \"weighted: true\" if its histograms hold expected events, or else both cross_section and generated", at.Key)
	case p.Luminosity == 0:
		at.Failf("scaling by a cross section needs the file's luminosity, such as \"luminosity: 140 /fb\"")
	}
}

func (p *parser) signal(v value) Signal {
	m := v.Mapping(sampleKeys("density", "yields", "channels", "weighted", "scale", "cross_sections", "theory_uncertainty", "points")...)
	s := Signal{CrossSections: readSource(m.Get("cross_sections")), Units: map[string]string{}}
	s.Scale = p.scale(m.Get("scale"), true)
	s.Name, s.Weighted, s.KFactor = define(&p.samples, cmp.Or(m.Get("name").Text(), "signal"), v), m.Get("weighted").Flag(), 1
	channels := m.Get("channels").Among("channel", p.channels)
	p.readSample(&s.Sample, m, channels, true)
	hasTable := m.Get("cross_sections").Text() != ""
	if hasTable && s.CrossSection > 0 {
		m.Failf("give cross_section or a table of cross_sections, not both")
	}
	s.TheoryUp, s.TheoryDown = parseTheory(m.Get("theory_uncertainty"))
	if !m.Get("points").Given() {
		p.checkNormalisation(v, s.Sample, hasTable)
		s.Labels = s.Histograms.labels(p.channels)
		return s
	}
	for _, item := range m.Get("points").List("a point") {
		for _, point := range p.points(&s, item, channels) {
			p.checkNormalisation(item, point.Sample, hasTable)
			s.Points = append(s.Points, point)
		}
	}
	if s.Points == nil {
		m.Get("points").Failf("points is empty")
	}
	return s
}

func parseTheory(v value) (up, down float64) {
	if v.Is(yaml.MappingNode) {
		m := v.Mapping("up", "down")
		up, down = math.Abs(yamldoc.Parsed(m.Require("up"), signedPercent)), math.Abs(yamldoc.Parsed(m.Require("down"), signedPercent))
	} else {
		up = yamldoc.Parsed(v, quantity.Percent)
		down = up
	}
	if down >= 1 {
		v.Failf("the downward uncertainty must be below 100%%")
	}
	return up, down
}

// points reads a mapping whose keys, other than a sample's, are coordinates; the first point
// sets them. With one placeholder in the signal's histogram, its value alone is enough.
func (p *parser) points(s *Signal, v value, channels []string) []Point {
	point := Point{Sample: s.Sample}
	point.Name, point.Line = "", v.Line
	if labels := s.Histograms.labels(channels); len(labels) == 1 && v.Is(yaml.ScalarNode) && len(s.Labels) <= 1 {
		s.Labels, point.Coordinates = labels, []string{v.Text()}
		return []Point{point}
	}
	if s.Densities != nil && v.Is(yaml.ScalarNode) {
		v.Failf("the points of a density need the name of their coordinate, as in \"points: {mass: [1000, 1500]}\"")
	}
	// Beside histograms, the keys of a density are coordinates like any other.
	own := slices.DeleteFunc(sampleKeys(), func(key string) bool { return s.Densities == nil && (key == "yield" || key == "efficiency") })
	if s.Points == nil {
		for _, key := range v.AnyMapping().Keys {
			// A misspelt key must not pass for a coordinate.
			if !slices.Contains(own, key) && (len(key) < 5 || suggest.Nearest(key, own) == nil) {
				s.Labels = append(s.Labels, key)
			}
		}
	}
	m := v.Mapping(slices.Concat(own, s.Labels)...)
	point.Name = m.Get("name").Text()
	settings := m
	settings.Values = maps.Clone(m.Values)
	maps.DeleteFunc(settings.Values, func(key string, _ value) bool { return !slices.Contains(own, key) })
	p.readSample(&point.Sample, settings, channels, true)
	if s.Labels == nil {
		m.Require("name")
	}
	return s.spread(point, m)
}

// labels returns the placeholders that stand for coordinates, in the order in which they first appear.
func (s Sources) labels(channels []string) (labels []string) {
	for _, channel := range channels {
		for _, spec := range s[channel].Specs {
			for _, name := range Placeholders(spec) {
				if !slices.Contains(labels, name) && !slices.Contains([]string{"channel", "sample", "point"}, name) {
					labels = append(labels, name)
				}
			}
		}
	}
	return labels
}
