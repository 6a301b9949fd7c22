package likelihood

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/suggest"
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
func (c *Compiler) Compile(m *model.Model) (*Likelihood, error) {
	for _, channel := range m.Channels {
		if channel.Events != nil {
			return nil, fmt.Errorf("unbinned channels cannot be fitted yet")
		}
	}
	moves := movable(m)
	t, err := c.templates(m, moves)
	if err != nil {
		return nil, err
	}
	l, err := linkModel(m, t)
	if err != nil {
		return nil, err
	}
	x := l.Nominal()
	t.initial = gather(nil, x, l.terms[0].parameters)
	if err := cmp.Or(t.checkDensities(), l.addChoices(m, moves)); err != nil {
		return nil, err
	}
	for _, d := range t.densities {
		for _, p := range d.Parameters {
			l.inDensity[l.terms[0].parameters[p]] = true
		}
	}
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

func (c *Compiler) templates(m *model.Model, moves func(parameter string) bool) (*templates, error) {
	var signals, others []located
	var isSignal []bool
	var channels []run
	bins := 0
	for _, channel := range m.Channels {
		for i := range channel.Samples {
			s := located{Sample: &channel.Samples[i], channel: channel.Name, bin: bins}
			if s.Density != nil {
				s.sampling, s.total, s.moves = &sampling{channel: &channel, edges: channel.Edges, atCentres: channel.AtCentres}, floats.Sum(s.Yields), moves
			}
			isSignal = append(isSignal, m.IsSignal(s.Sample))
			if isSignal[len(isSignal)-1] {
				signals = append(signals, s)
			} else {
				others = append(others, s)
			}
		}
		channels = append(channels, run{bins, channel.Bins()})
		bins += channel.Bins()
	}
	base, err := c.background(others)
	if err != nil {
		return nil, err
	}
	t, err := base.with(signals)
	if err != nil {
		return nil, err
	}
	t.binCount, t.firstSignal = bins, len(others)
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

// WithDataOf returns the likelihood with the data and the notes of a model that has its channels and parameters.
// It finds the bins that lack a background, which is whatever the model predicts at the null hypothesis.
func (l Likelihood) WithDataOf(m *model.Model) *Likelihood {
	l.leftOut, l.signalOnly, l.Observed, l.Notes = nil, nil, nil, slices.Clip(m.Notes)
	l.Parameters = slices.Clone(l.Parameters)
	for i, p := range m.Parameters {
		l.Parameters[i].Constraint.Observed = p.Constraint.Observed
	}
	y, own := l.terms[0].newState().(*templateState), l.terms[0].parameters
	null, signal := y.reachable(gather(nil, l.generic(0), own)), y.reachable(gather(nil, l.generic(genericValue), own))
	var counts []float64
	var signalOnly, unexplained []string
	for _, channel := range m.Channels {
		for i := range channel.Bins() {
			at, count := place{0, len(counts)}, 0.0
			if channel.Data != nil {
				count = channel.Data[i]
			}
			switch {
			case channel.Blinded:
				count = math.NaN()
			case null[at.bin] > negligible:
			case signal[at.bin] > negligible:
				l.signalOnly = append(l.signalOnly, at)
				signalOnly = append(signalOnly, binName(channel.Name, i))
			case count > 0:
				count = math.NaN()
				unexplained = append(unexplained, binName(channel.Name, i))
			}
			if math.IsNaN(count) {
				l.leftOut = append(l.leftOut, at)
			}
			counts = append(counts, count)
		}
	}
	if m.HasData() {
		l.Observed = Data{auxiliaryOf(m.Parameters), counts}
	}
	if l.Penalties > 0 {
		l.Notes = append(l.Notes, penaltyNote)
	}
	if signalOnly != nil {
		l.Notes = append(l.Notes, "signal is expected but no background in "+suggest.List(signalOnly)+
			": exclusion uses such a bin, and discovery cannot")
	}
	if unexplained != nil {
		l.Notes = append(l.Notes, "events were seen but neither signal nor background is expected in "+
			suggest.List(unexplained)+": such a bin is left out")
	}
	return &l
}

// genericValue stands for any value of a free parameter. It is no round number, at which a formula might vanish.
const genericValue = 0.7310585786300049

// generic returns the Raised parameters with those of interest at some distance from the null. Any other that the data
// determine, and that starts at zero, is moved off it: it may well scale a sample. Those of densities stay.
func (l *Likelihood) generic(distance float64) []float64 {
	x := l.Raised()
	for i, p := range l.Parameters {
		if x[i] == 0 && !p.Fixed && p.Constraint.Shape != model.Gaussian && p.Choices == nil && !l.inDensity[i] {
			x[i] = min(genericValue, p.Max)
		}
	}
	for k, poi := range l.POIs {
		if !l.inDensity[poi.Parameter] {
			x[poi.Parameter] = poi.Null + distance/float64(1+k) // unlike each other, or a difference would vanish
		}
	}
	return x
}

func auxiliaryOf(parameters []model.Parameter) []float64 {
	aux := make([]float64, len(parameters))
	for i, p := range parameters {
		aux[i] = p.Constraint.Observed
	}
	return aux
}

func binName(channel string, index int) string {
	return fmt.Sprintf("%s bin %d", channel, index+1)
}
