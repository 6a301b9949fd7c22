package analysis

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/internal/suggest"
)

func sampleKeys(more ...string) []string {
	return append([]string{"name", "histogram", "yield", "efficiency", "cross_section", "k_factor", "generated"}, more...)
}

func (p *parser) background(v value) Sample {
	m := v.mapping(sampleKeys("density", "channels", "weighted", "free", "scale")...)
	s := Sample{Name: define(&p.samples, m.require("name").text(), v), Weighted: m.get("weighted").flag(), KFactor: 1}
	s.Scale = p.scale(m.get("scale"), false)
	p.readSample(&s, m, m.get("channels").among("channel", p.channels), false)
	if free := m.get("free"); free.isFlag() {
		if free.flag() {
			s.Free = []string{s.Name + "_norm"}
		}
	} else {
		s.Free = free.texts()
	}
	// Yields that start from the data have no ratio to keep.
	s.FreeByChannel = len(s.Densities) > 1 && s.Free != nil && s.Yields == nil && s.Efficiencies == nil
	if s.FreeByChannel && !m.get("free").isFlag() {
		m.get("free").failf("a factor that channels share keeps the ratios of their yields; give the yields, or \"free: true\" for a factor in each")
	}
	if s.Densities != nil && s.CrossSection > 0 && s.Efficiencies == nil {
		m.get("cross_section").failf("the cross_section of a density needs an efficiency; add one, or give only the yield")
	}
	if s.Weighted && s.CrossSection > 0 {
		m.failf("%q is weighted, so it takes no cross_section; remove one of the two", s.Name)
	}
	p.checkNormalisation(v, s, false)
	return s
}

// readSample sets what a mapping states, and keeps the rest.
func (p *parser) readSample(s *Sample, m mapping, channels []string, isSignal bool) {
	s.Line = m.line
	p.readDensity(s, m, channels, isSignal)
	if v := m.get("histogram"); v.given() {
		s.Histograms = p.sources(v, channels)
	}
	s.CrossSection = cmp.Or(parsed(m.get("cross_section"), quantity.CrossSection), s.CrossSection)
	s.KFactor = cmp.Or(m.get("k_factor").positive(), s.KFactor)
	if v := m.get("generated"); v.given() {
		s.Generated = parseGenerated(v)
	}
}

func parseGenerated(v value) Generated {
	if !v.is(yaml.MappingNode) {
		sum, err := quantity.Number(v.text())
		if err != nil || sum <= 0 {
			v.failf("generated is the sum of weights before any cut: a number above zero, or the keys histogram and bin of a cutflow")
		}
		return Generated{Sum: sum}
	}
	m := v.mapping("histogram", "bin")
	g := Generated{Cutflow: m.require("histogram").source()}
	bin := m.require("bin").positive()
	if g.Bin = int(min(bin, math.MaxInt32)); float64(g.Bin) != bin {
		m.get("bin").failf("bin must be a whole number; the first is 1")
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
		at.failf("%s needs the key %q or %q", at.key, "histogram", "density")
	case s.Weighted && generated:
		at.failf("a weighted sample takes no generated; remove one of the two")
	case s.Weighted:
	case !generated || s.CrossSection == 0 && !hasTable:
		at.failf("%s needs \"weighted: true\" if its histograms hold expected events, or else both cross_section and generated", at.key)
	case p.Luminosity == 0:
		at.failf("scaling by a cross section needs the file's luminosity, such as \"luminosity: 140 /fb\"")
	}
}

func (p *parser) signal(v value) Signal {
	m := v.mapping(sampleKeys("density", "yields", "channels", "weighted", "scale", "cross_sections", "theory_uncertainty", "points")...)
	s := Signal{CrossSections: m.get("cross_sections").source(), Units: map[string]string{}}
	s.Scale = p.scale(m.get("scale"), true)
	s.Name, s.Weighted, s.KFactor = define(&p.samples, cmp.Or(m.get("name").text(), "signal"), v), m.get("weighted").flag(), 1
	channels := m.get("channels").among("channel", p.channels)
	p.readSample(&s.Sample, m, channels, true)
	hasTable := m.get("cross_sections").text() != ""
	if hasTable && s.CrossSection > 0 {
		m.failf("give cross_section or a table of cross_sections, not both")
	}
	s.TheoryUp, s.TheoryDown = parseTheory(m.get("theory_uncertainty"))
	if !m.get("points").given() {
		p.checkNormalisation(v, s.Sample, hasTable)
		s.Labels = s.Histograms.labels(p.channels)
		return s
	}
	for _, item := range m.get("points").list("a point") {
		for _, point := range p.points(&s, item, channels) {
			p.checkNormalisation(item, point.Sample, hasTable)
			s.Points = append(s.Points, point)
		}
	}
	if s.Points == nil {
		m.get("points").failf("points is empty")
	}
	return s
}

func parseTheory(v value) (up, down float64) {
	if v.is(yaml.MappingNode) {
		m := v.mapping("up", "down")
		up, down = math.Abs(parsed(m.require("up"), signedPercent)), math.Abs(parsed(m.require("down"), signedPercent))
	} else {
		up = parsed(v, quantity.Percent)
		down = up
	}
	if down >= 1 {
		v.failf("the downward uncertainty must be below 100%%")
	}
	return up, down
}

// points reads a mapping whose keys, other than a sample's, are coordinates; the first point
// sets them. With one placeholder in the signal's histogram, its value alone is enough.
func (p *parser) points(s *Signal, v value, channels []string) []Point {
	point := Point{Sample: s.Sample}
	point.Name, point.Line = "", v.line
	if labels := s.Histograms.labels(channels); len(labels) == 1 && v.is(yaml.ScalarNode) && len(s.Labels) <= 1 {
		s.Labels, point.Coordinates = labels, []string{v.text()}
		return []Point{point}
	}
	if s.Densities != nil && v.is(yaml.ScalarNode) {
		v.failf("the points of a density need the name of their coordinate, as in \"points: {mass: [1000, 1500]}\"")
	}
	// Beside histograms, the keys of a density are coordinates like any other.
	own := slices.DeleteFunc(sampleKeys(), func(key string) bool { return s.Densities == nil && (key == "yield" || key == "efficiency") })
	if s.Points == nil {
		for _, key := range v.anyMapping().keys {
			// A misspelt key must not pass for a coordinate.
			if !slices.Contains(own, key) && (len(key) < 5 || suggest.Nearest(key, own) == nil) {
				s.Labels = append(s.Labels, key)
			}
		}
	}
	m := v.mapping(slices.Concat(own, s.Labels)...)
	point.Name = m.get("name").text()
	settings := m
	settings.values = maps.Clone(m.values)
	maps.DeleteFunc(settings.values, func(key string, _ value) bool { return !slices.Contains(own, key) })
	p.readSample(&point.Sample, settings, channels, true)
	if s.Labels == nil {
		m.require("name")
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
