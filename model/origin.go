package model

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

// Outwards returns the model whose parameter of interest is its distance from a value: upwards if direction is 1, and downwards if it is -1.
// A limit on that distance is one on the parameter.
func (m *Model) Outwards(from, direction float64) (*Model, error) {
	edited := m.clone()
	p := &edited.Parameters[slices.IndexFunc(m.Parameters, func(p Parameter) bool { return p.Name == m.POI })]
	ends := []float64{direction * (p.Min - from), direction * (p.Max - from)}
	p.Init, p.Min, p.Max, p.Strict, p.Customary = 0, slices.Min(ends), slices.Max(ends), true, [2]float64{}
	if from == 0 && direction > 0 {
		return edited, nil
	}
	p.Constraint.Observed = direction * (p.Constraint.Observed - from)
	if c := &p.Constraint; direction < 0 && c.SigmaBelow > 0 {
		c.Sigma, c.SigmaBelow = c.SigmaBelow, c.Sigma
	}
	origin := strconv.FormatFloat(from, 'e', -1, 64)
	value := func(argument string) string { return fmt.Sprintf("((%s)+(%.1f)*%s)", origin, direction, argument) }
	edited.Penalties = changed(m.Penalties, func(p *Penalty) { p.substitute(m.POI, value) })
	movable := p.Constraint.Shape != Poisson
	for s := range edited.samples {
		s.substitute(m.POI, value)
		movable = s.reflect(m.POI, from == 0) && movable
	}
	if !movable {
		return nil, fmt.Errorf("%q acts through a systematic or on single bins, so it has no limit from %g; ask for an interval", m.POI, from)
	}
	return edited, nil
}

// substitute puts an expression of a parameter in its place, in the sample's Formulas and Factors.
func (s *Sample) substitute(parameter string, value func(argument string) string) {
	inFormula := func(f *Formula) { f.substitute(parameter, value) }
	s.Formulas = changed(s.Formulas, inFormula)
	s.Density = s.Density.edited(func(d *Density) { d.Arguments = changed(d.Arguments, inFormula) })
	if i := slices.Index(s.Factors, Factor{parameter}); i >= 0 {
		s.Factors = slices.Delete(slices.Clone(s.Factors), i, i+1)
		s.Formulas = append(s.Formulas, Formula{Name: parameter + "_outwards", Expression: value("x0"), Parameters: []string{parameter}})
	}
}

func (f *Formula) substitute(parameter string, value func(argument string) string) {
	for k, name := range f.Parameters {
		if argument := "x" + strconv.Itoa(k); name == parameter {
			f.Expression = regexp.MustCompile(`\b`+argument+`\b`).ReplaceAllLiteralString(f.Expression, value(argument))
		}
	}
}

// reflect exchanges the two sides of a parameter's Rates and Shapes, if it may. It reports whether that leaves no other use of it.
func (s *Sample) reflect(parameter string, may bool) (done bool) {
	done = !slices.ContainsFunc(s.BinFactors, func(f BinFactor) bool { return slices.Contains(f.Parameters, parameter) }) &&
		!slices.ContainsFunc(s.BinErrors, func(e BinError) bool { return slices.Contains(e.Parameters, parameter) })
	s.Rates, s.Shapes = slices.Clone(s.Rates), slices.Clone(s.Shapes)
	for i, r := range s.Rates {
		if r.Parameter == parameter {
			s.Rates[i].Up, s.Rates[i].Down, done = r.Down, r.Up, done && may
		}
	}
	for i, shape := range s.Shapes {
		if shape.Parameter == parameter {
			s.Shapes[i].Up, s.Shapes[i].Down, done = shape.Down, shape.Up, done && may
		}
	}
	return done
}
