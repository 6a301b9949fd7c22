package likelihood

import (
	"cmp"
	"slices"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/model"
)

// spectra is what a Likelihood knows of its channels with densities or events.
type spectra struct {
	// shaped holds the templates of the first term.
	shaped  *templates
	surveys []*survey
	grids   []*grid
	nudges  []Nudge
	known   map[string]dist.Distribution
	// floors has the lower bound of each width that was given one.
	floors map[string]float64
	// index finds a parameter by its name.
	index func(parameter string) int
}

// surveySpectra looks at the densities where the parameters start, and lays out the grids.
func surveySpectra(m *model.Model, hints Hints) (s spectra, err error) {
	if !m.HasDensities() {
		return s, nil
	}
	indices, x := make(map[string]int, len(m.Parameters)), make([]float64, len(m.Parameters))
	for i, p := range m.Parameters {
		indices[p.Name], x[i] = i, p.Init
	}
	s.known, s.index = hints.Shapes, func(name string) int { return indices[name] }
	for i := range m.Channels {
		c := &m.Channels[i]
		found := surveyChannel(c, m.Parameters, x, s.index, true)
		if s.surveys = append(s.surveys, found); c.Events == nil {
			continue
		}
		g, err := newGrid(c, found, hints.Breaks[c.Name])
		if err != nil {
			return s, err
		}
		s.grids = append(s.grids, g)
	}
	return s, nil
}

// addSpectra checks the densities of the first term, and notes what their parameters do.
func (l *Likelihood) addSpectra(m *model.Model, t *templates, s spectra, moves func(parameter string) bool) error {
	if err := cmp.Or(t.checkDensities(), l.addChoices(m, moves)); err != nil {
		return err
	}
	s.shaped = t
	l.spectra = s
	for _, found := range s.surveys {
		l.addPeaks(found)
	}
	inBackground := make([]bool, len(l.Parameters))
	for _, c := range m.Channels {
		for i := range c.Samples {
			for _, name := range c.Samples[i].Density.Parameters() {
				p := s.index(name)
				l.inDensity[p], inBackground[p] = true, inBackground[p] || !m.IsSignal(&c.Samples[i])
			}
		}
	}
	for i, p := range l.Parameters {
		if l.inDensity[i] && !inBackground[i] && roams(p) {
			l.SignalShape = append(l.SignalShape, i)
		}
	}
	return nil
}

// MayOutgrowGrids reports whether a fit may take an unbinned channel's densities far from where they start.
func (l *Likelihood) MayOutgrowGrids() bool {
	return slices.ContainsFunc(l.grids, func(g *grid) bool {
		return slices.ContainsFunc(g.channel.Samples, func(s model.Sample) bool {
			return slices.ContainsFunc(s.Density.Parameters(), func(name string) bool { return roams(l.Parameters[l.index(name)]) })
		})
	})
}
