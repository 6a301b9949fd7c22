package likelihood

import (
	"reflect"
	"slices"
	"sync"

	"github.com/wilks-hep/wilks/model"
)

// A Compiler turns models into likelihoods. It keeps the backgrounds that it has compiled, so that
// a model with a known one costs only its signal. The zero value is ready, and safe to share.
type Compiler struct {
	mu          sync.Mutex
	backgrounds []background
	// divided makes a block of each channel, however small the model. Tests compare that with the usual layout.
	divided bool
}

// A background is the compiled form of the samples that no parameter of interest scales.
type background struct {
	samples []located
	*templates
}

// mostBackgrounds bounds the memory of a Compiler. A grid has one background for each of its regions.
const mostBackgrounds = 16

// Compile lays out a valid model for evaluation.
func (c *Compiler) Compile(m *model.Model) (*Likelihood, error) { return c.CompileWith(m, Hints{}) }

// CompileWith does so with hints about its unbinned channels.
func (c *Compiler) CompileWith(m *model.Model, hints Hints) (*Likelihood, error) {
	moves, samplings := movable(m), ownBins(m)
	spectra, err := surveySpectra(m, hints)
	if err != nil {
		return nil, err
	}
	nodes := 0
	for _, g := range spectra.grids {
		samplings, nodes = append(samplings, g.atNodes(hints.Shapes)), nodes+g.nodes()
	}
	t, err := c.templates(m, samplings, moves)
	if err != nil {
		return nil, err
	}
	t.firstNode -= nodes
	observed, err := newEvents(m, spectra.grids, hints, moves)
	if err != nil {
		return nil, err
	}
	l, err := linkModel(m, t, observed)
	if err != nil {
		return nil, err
	}
	x := l.Nominal()
	l.addEnvelopes(m)
	t.initial = gather(nil, x, l.terms[0].parameters)
	if observed != nil {
		observed.initial = gather(nil, x, l.terms[1].parameters)
	}
	if err := l.addSpectra(m, t, spectra, moves); err != nil {
		return nil, err
	}
	l.addFloors(m, hints.Floors)
	for _, poi := range l.POIs {
		l.Nonlinear = l.Nonlinear || l.inDensity[poi.Parameter]
		if m.InFormula(m.Parameters[poi.Parameter].Name) {
			l.Nonlinear, l.Multimodal = true, appendNew(l.Multimodal, poi.Parameter)
		}
	}
	l.addFormulas(slices.Concat(t.formulas, t.expanded), l.terms[0].parameters)
	l.mixed = slices.ContainsFunc(t.monomials, func(parameters []int) bool { return len(parameters) > 1 }) && !l.HasEdges
	l.edges = slices.DeleteFunc(l.edges, func(e edge) bool { return l.keptByBounds(e, x) })
	if err := l.layOut(c.divided); err != nil {
		return nil, err
	}
	l.findCoefficients()
	return l.WithDataOf(m), nil
}

// addFormulas notes the kinks, edges and turns of a term's formulas. own gives the index of each of the term's parameters.
func (l *Likelihood) addFormulas(formulas []formulaUse, own []int) {
	x := l.Nominal()
	for _, f := range formulas {
		parameters := gather(nil, own, f.parameters)
		l.HasKinkedFormula = l.HasKinkedFormula || f.formula.HasKinks()
		l.addEdges(f.edges, parameters, x)
		l.Multimodal = appendNew(l.Multimodal, turning(f.formula, x, parameters)...)
	}
}

func interests(m *model.Model) (pois []Interest) {
	null := m.Null()
	for _, name := range m.POIs() {
		if i := slices.IndexFunc(m.Parameters, func(p model.Parameter) bool { return p.Name == name }); i >= 0 {
			pois = append(pois, Interest{i, m.IsStrength(name), null[name]})
		}
	}
	return pois
}

// movable returns whether a parameter is continuous, and is not fixed.
func movable(m *model.Model) func(parameter string) bool {
	set := sync.OnceValue(func() map[string]bool {
		moves := make(map[string]bool, len(m.Parameters))
		for _, p := range m.Parameters {
			moves[p.Name] = p.Choices == nil && !p.Fixed
		}
		return moves
	})
	return func(name string) bool { return set()[name] }
}

// templates returns the term whose bins are the rows of some samplings. The model says which samples are signals.
func (c *Compiler) templates(m *model.Model, samplings []*sampling, moves func(parameter string) bool) (*templates, error) {
	var signals, others []located
	var isSignal []bool
	var channels []run
	bins := 0
	for _, rows := range samplings {
		for _, s := range rows.locate(bins, moves) {
			isSignal = append(isSignal, m.IsSignal(s.Sample))
			if isSignal[len(isSignal)-1] {
				signals = append(signals, s)
			} else {
				others = append(others, s)
			}
		}
		channels = append(channels, run{bins, rows.rows()})
		bins += rows.rows()
	}
	base, err := c.background(others)
	if err != nil {
		return nil, err
	}
	t, err := base.with(signals)
	if err != nil {
		return nil, err
	}
	t.binCount, t.firstNode, t.firstSignal = bins, bins, len(others)
	t.divide(channels, c.divided)
	next := map[bool]int{false: 0, true: len(others)}
	for _, signal := range isSignal {
		t.order = append(t.order, next[signal])
		next[signal]++
	}
	return t, nil
}

func (c *Compiler) background(samples []located) (*templates, error) {
	if slices.ContainsFunc(samples, func(s located) bool { return s.sampling != nil }) { // which depend on more than the samples
		return new(templates).with(samples)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, known := range c.backgrounds {
		if slices.EqualFunc(known.samples, samples, sameSample) {
			return known.templates, nil
		}
	}
	t, err := new(templates).with(samples)
	if err == nil {
		c.backgrounds = slices.Insert(c.backgrounds[:min(len(c.backgrounds), mostBackgrounds-1)], 0, background{samples, t})
	}
	return t, err
}

// sameSample compares the long lists of modifiers itself, as reflection is slow, and leaves all else to that.
func sameSample(a, b located) bool {
	if a.bin != b.bin || !slices.Equal(a.Rates, b.Rates) || !slices.EqualFunc(a.Shapes, b.Shapes, sameShape) {
		return false
	}
	restA, restB := *a.Sample, *b.Sample
	restA.Rates, restA.Shapes, restB.Rates, restB.Shapes = nil, nil, nil, nil
	return reflect.DeepEqual(restA, restB)
}

func sameShape(a, b model.Shape) bool {
	return a.Parameter == b.Parameter && a.Interpolation == b.Interpolation && a.Width == b.Width &&
		slices.Equal(a.Up, b.Up) && slices.Equal(a.Down, b.Down)
}
