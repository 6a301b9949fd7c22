// Package plain brings a model as close as it can to plain HistFactory, for the writers
// of pyhf workspaces and of HS3, and records what changes on the way.
package plain

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/jsonio"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// A Model has data, no BinErrors, no Width, and no Morph but Clip. Its per-bin factors
// are in BinSets and not in the samples.
type Model struct {
	Channels   []Channel
	Parameters []*model.Parameter
	POIs       []string
	// Asimov says that the source had no data, and these are its background's expectation.
	Asimov bool

	byName map[string]*model.Parameter
	null   map[string]float64
	// inexact says that some change can alter a fit.
	inexact bool
	// changes lists the kinds of change in order, and places says where each was made.
	changes []string
	places  map[string][]string
	noted   map[[2]string]bool
}

// A Channel is a model's channel with its per-bin factors regrouped.
type Channel struct {
	model.Channel
	BinSets []*BinSet
}

// Reduce converts a valid model, which it leaves unchanged.
func Reduce(source *model.Model) (*Model, error) {
	if len(source.Penalties) > 0 {
		return nil, fmt.Errorf("the model is regularised by the penalty %q, which cannot be written; write it without, and regularise it when it is used", source.Penalties[0].Name)
	}
	m := &Model{
		POIs: source.POIs(), null: source.Null(), Asimov: !source.HasData(),
		byName: map[string]*model.Parameter{}, places: map[string][]string{}, noted: map[[2]string]bool{},
	}
	for _, c := range source.Channels {
		if c.Validation {
			m.Change("validation regions are left out, since other tools would fit them", c.Name)
		}
	}
	source = source.WithoutValidation()
	for _, p := range source.Parameters {
		m.Parameters, m.byName[p.Name] = append(m.Parameters, &p), &p
		if p.Strict && p.Min < 0 && source.IsPOI(p.Name) && source.IsStrength(p.Name) {
			m.Change("a parameter of interest that only multiplies samples is read back as a signal strength, which tests keep at or above zero unless the option Bounds gives its range again", p.Name)
		}
		for _, group := range p.Groups {
			m.Change("groups of parameters are left out", group)
		}
	}
	for _, c := range source.Channels {
		if c.Blinded {
			return nil, fmt.Errorf("channel %q is blinded, which neither pyhf nor HS3 can express; drop it, or give its data", c.Name)
		}
		c.Samples = slices.Clone(c.Samples)
		for i := range c.Samples {
			m.reduceMorph(&c.Samples[i], c.Name)
		}
		if m.Asimov {
			var err error
			if c.Data, err = m.background(c); err != nil {
				return nil, err
			}
			m.Change("there are no data, so the expected background is written in their place", c.Name)
		}
		m.replaceBinErrors(&c)
		m.Channels = append(m.Channels, Channel{c, m.groupBinFactors(c)})
	}
	return m, nil
}

// Parameter returns the parameter of a name, which a writer may change.
func (m *Model) Parameter(name string) *model.Parameter { return m.byName[name] }

// Change records that what is written differs from the model in some way at a place.
func (m *Model) Change(how, place string) {
	if m.places[how] == nil {
		m.changes = append(m.changes, how)
	}
	if key := [2]string{how, place}; !m.noted[key] {
		m.noted[key], m.places[how] = true, append(m.places[how], place)
	}
}

// Approximate is Change for a difference in the likelihood, beyond a constant.
func (m *Model) Approximate(how, place string) {
	m.inexact = true
	m.Change(how, place)
}

// A File is a model as a writer has written it.
type File struct {
	Text []byte
	// Changes has a sentence for each kind of change, and Exact says that none can alter a fit.
	Changes []string
	Exact   bool
}

// File returns a document as JSON, with the changes that were recorded.
func (m *Model) File(document any) (f File, err error) {
	for _, how := range m.changes {
		f.Changes = append(f.Changes, how+": "+suggest.List(m.places[how]))
	}
	f.Exact = !m.inexact
	f.Text, err = jsonio.Marshal(document)
	return f, err
}

func (m *Model) reduceMorph(s *model.Sample, channel string) {
	place := channel + "/" + s.Name
	if len(s.Shapes) == 0 {
		if s.Morph.Clip && slices.Min(s.Yields) < 0 {
			s.Yields = slices.Clone(s.Yields)
			for bin, y := range s.Yields {
				s.Yields[bin] = max(y, 0)
			}
		}
		s.Morph = model.Morph{}
		return
	}
	if s.Morph.Logarithmic {
		m.Approximate("logarithmic morphing (shapeN) becomes linear", place)
	}
	if slices.ContainsFunc(s.Morph.Skew, func(x float64) bool { return x != 0 }) {
		m.Approximate("third moments are left out", place)
	}
	if s.Morph.Renormalise && !keepsTotal(s) {
		m.Approximate("the morphed shape is no longer scaled back to its nominal total", place)
	}
	for _, shape := range s.Shapes {
		if shape.Interpolation != model.Polynomial {
			m.Approximate("piecewise linear and parabolic shapes become polynomial between -1 and 1 (code 4p)", shape.Parameter)
		} else if shape.Width != 0 && shape.Width != 1 {
			m.Approximate("the smooth part of a shape's interpolation runs from -1 to 1, not over its own width", shape.Parameter)
		}
	}
	s.Morph = model.Morph{Clip: s.Morph.Clip}
}

// keepsTotal reports whether a sample's shapes leave its total alone without being renormalised.
func keepsTotal(s *model.Sample) bool {
	total := floats.Sum(s.Yields)
	differs := func(values []float64) bool { return math.Abs(floats.Sum(values)-total) > 1e-9*math.Abs(total) }
	return !s.Morph.Logarithmic && (!s.Morph.Clip || Shortfall(s) == nil) &&
		!slices.ContainsFunc(s.Shapes, func(shape model.Shape) bool { return differs(shape.Up) || differs(shape.Down) })
}

// Shortfall bounds how far below zero a sample's shapes can take each bin while their
// parameters stay within 5 sigma, in quadrature. It is nil if no bin can go below zero.
func Shortfall(s *model.Sample) []float64 {
	shortfall := make([]float64, len(s.Yields))
	for bin, y := range s.Yields {
		variance := 0.0
		for _, shape := range s.Shapes {
			shift := max(math.Abs(shape.Up[bin]-y), math.Abs(shape.Down[bin]-y))
			variance += shift * shift
		}
		shortfall[bin] = max(5*math.Sqrt(variance)-y, 0)
	}
	if len(s.Shapes) == 0 || slices.Max(shortfall) == 0 {
		return nil
	}
	return shortfall
}

// background returns a channel's nominal yields with its factors at their initial values and no signal.
func (m *Model) background(c model.Channel) ([]float64, error) {
	total := make([]float64, c.Bins())
	for _, s := range c.Samples {
		scale := s.Scale(m.withoutSignal)
		if math.IsNaN(scale) || math.IsInf(scale, 0) {
			return nil, fmt.Errorf("channel %q: the formulas of sample %q have no value without a signal; give data", c.Name, s.Name)
		}
		for bin, y := range s.Yields {
			for _, f := range s.BinFactors {
				if name := f.Parameters[bin]; name != "" {
					y *= m.withoutSignal(name)
				}
			}
			total[bin] += scale * y
		}
	}
	for bin := range total {
		total[bin] = max(total[bin], 0)
	}
	return total, nil
}

func (m *Model) withoutSignal(parameter string) float64 {
	if value, isPOI := m.null[parameter]; isPOI {
		return value
	}
	return m.byName[parameter].Init
}

// Names hands out names that differ from each other. The zero value is ready.
type Names struct{ uses map[string]int }

// Fresh returns name if it is free, or else name with a number.
func (n *Names) Fresh(name string) string {
	if n.uses == nil {
		n.uses = make(map[string]int)
	}
	fresh := name
	for n.uses[fresh] > 0 {
		n.uses[name]++
		fresh = fmt.Sprintf("%s_%d", name, n.uses[name])
	}
	n.uses[fresh]++
	return fresh
}

// IsPower reports whether a rate is exactly Up^t.
func IsPower(r model.Rate) bool {
	return r.Interpolation != model.Polynomial && math.Abs(r.Up*r.Down-1) < 1e-12
}
