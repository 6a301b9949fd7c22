package hs3

import (
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/format/roofit"
	"github.com/wilks-hep/wilks/internal/jsondoc"
	"github.com/wilks-hep/wilks/model"
)

// interpolation reads a modifier's code, or else its channel's.
func interpolation(m, channel jsondoc.Value) roofit.Code {
	v := m.Get("interpolation")
	if !v.Exists() {
		v = channel.Get("default_interpolation")
	}
	if v.Exists() && !v.IsNumber() {
		return namedInterpolation(v)
	}
	code, err := roofit.CodeOf(numberOr(v, 4), m.Get("type").Text() == "normsys")
	check(v, err)
	return code
}

// namedInterpolation reads an interpolation as version 0.3 writes it: its type, and its functions inside and outside -1 to 1.
func namedInterpolation(v jsondoc.Value) roofit.Code {
	inside := v.Only("type", "in", "out").Need("in").Text()
	outside := inside
	if out := v.Get("out"); out.Exists() && !out.IsNull() {
		outside = out.Text()
	}
	name := strings.Join([]string{v.Need("type").Text(), inside, outside}, " ")
	c, known := map[string]roofit.Code{
		"add poly1 poly1": roofit.Linear, "add poly2 poly1": roofit.Parabolic, "add poly6 poly1": roofit.PolynomialLinear,
		"mult exp exp": roofit.Exponential, "mult poly6 exp": roofit.PolynomialExponential, "mult poly6 poly1": roofit.ScaledPolynomial,
	}[name]
	if !known {
		v.Failf("the interpolation %q is not supported, only those that ROOT has", name)
	}
	return c
}

// asShapes turns the additive rates at the start of a list into shapes, which the fit handles better than
// a formula. That is exact for a sample that has no other shapes, and no negative bins.
func asShapes(yields []float64, rates []roofit.CodedRate) (shapes []roofit.CodedShape, rest []roofit.CodedRate) {
	for len(rates) > 0 && rates[0].Code.IsAdditive() {
		r := rates[0]
		up, down := slices.Clone(yields), slices.Clone(yields)
		floats.Scale(r.Up, up)
		floats.Scale(r.Down, down)
		shapes, rates = append(shapes, roofit.CodedShape{Shape: model.Shape{Parameter: r.Parameter, Up: up, Down: down}, Code: r.Code}), rates[1:]
	}
	return shapes, rates
}
