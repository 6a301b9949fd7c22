package model

import (
	"slices"
	"strconv"

	"github.com/wilks-hep/wilks/hist"
)

// A Density is the shape of a sample in its channel's observable x. It and each of its Parts are
// normalised from the first to the last of the channel's Edges. The definitions are RooFit's.
type Density struct {
	Kind DensityKind
	// Name is what results and errors call it. It may be empty.
	Name string
	// Arguments are functions of the parameters, in the order that the Kind gives.
	Arguments []Formula
	Parts     []Density

	// Edges and Contents describe a Histogram. Linear joins the densities at its bins' centres by straight lines.
	Edges, Contents []float64
	Linear          bool
	// Extended makes the sum of a Histogram's contents a factor of the sample, as for Combine's RooParametricHist.
	// Only a sample's own Density may have it.
	Extended bool

	// Index names the discrete parameter of a Choice. Penalty is what -ln L gains for each free parameter of the part that is chosen.
	Index   string
	Penalty float64
}

// A DensityKind names a family of shapes.
type DensityKind string

// The kinds that are given by their Arguments alone. ArgumentNames lists those.
const (
	// Expression has one argument, which alone may use x.
	Expression         DensityKind = "formula"
	Normal             DensityKind = "gaussian"
	BifurcatedGaussian DensityKind = "bifurcated_gaussian"
	// CrystalBall has its tail on the left, or on the right if alpha is negative.
	CrystalBall       DensityKind = "crystal_ball"
	DoubleCrystalBall DensityKind = "double_crystal_ball"
	// BreitWigner is the Cauchy distribution, with its full width at half maximum. Voigt is its convolution with a Gaussian.
	BreitWigner DensityKind = "breit_wigner"
	Voigt       DensityKind = "voigt"
	Landau      DensityKind = "landau"
	// Exponential is exp(slope x), and PowerLaw is x^power.
	Exponential DensityKind = "exponential"
	PowerLaw    DensityKind = "power_law"
	// Bernstein has a coefficient for each polynomial of its basis, over the channel's range.
	Bernstein DensityKind = "bernstein"
	// Chebychev is 1 + c1 T1(u) + c2 T2(u) + ..., where u runs from -1 to 1 over the channel's range.
	Chebychev DensityKind = "chebychev"
	// Argus is x t^power exp(curvature t) below the end point, where t = 1 - (x/end)^2.
	Argus DensityKind = "argus"
)

// The other kinds.
const (
	// Histogram has the content of each bin in Contents, or else in Arguments.
	Histogram DensityKind = "histogram"
	// Sum has an argument for each part, to which its share is proportional. If the last has none, the others are fractions and it takes the rest.
	Sum     DensityKind = "sum"
	Product DensityKind = "product"
	// Convolution smears its first part by the second, which is a density of the shift in x. Neither is cut at the channel's range.
	Convolution DensityKind = "convolution"
	// Choice is the part that a discrete parameter picks: the envelope of Dauncey et al., JINST 10 (2015) P04015.
	Choice DensityKind = "choice"
)

// ArgumentNames lists the arguments of each kind that has a fixed number of them.
var ArgumentNames = map[DensityKind][]string{
	Expression:         {"formula"},
	Normal:             {"mean", "sigma"},
	BifurcatedGaussian: {"mean", "sigma_left", "sigma_right"},
	CrystalBall:        {"mean", "sigma", "alpha", "n"},
	DoubleCrystalBall:  {"mean", "sigma_left", "sigma_right", "alpha_left", "n_left", "alpha_right", "n_right"},
	BreitWigner:        {"mean", "width"},
	Voigt:              {"mean", "width", "sigma"},
	Landau:             {"mean", "sigma"},
	Exponential:        {"slope"},
	PowerLaw:           {"power"},
	Argus:              {"end", "curvature", "power"},
	Product:            {},
	Convolution:        {},
	Choice:             {},
}

// Number returns the Formula of a constant.
func Number(value float64) Formula {
	return Formula{Expression: strconv.FormatFloat(value, 'e', -1, 64)}
}

// ValueOf returns the Formula of one parameter.
func ValueOf(parameter string) Formula {
	return Formula{Name: parameter, Expression: "x0", Parameters: []string{parameter}}
}

// Events are the data of an unbinned channel.
type Events struct {
	// Values lie within the channel's Edges. Weights has one for each, or is nil.
	Values, Weights []float64
	// Counts says that the Weights are numbers of events, as in Asimov data. Otherwise each value is one event, which is weighted.
	Counts bool
}

// Histogram returns the sum of the weights in each of some bins, which cover the events. A sum below zero becomes zero, as Data need.
func (e *Events) Histogram(edges []float64) []float64 {
	sums := make([]float64, len(edges)-1)
	for i, x := range e.Values {
		bin := hist.FindBin(edges, x)
		if i < len(e.Weights) {
			sums[bin] += e.Weights[i]
		} else {
			sums[bin]++
		}
	}
	for bin, sum := range sums {
		sums[bin] = max(sum, 0)
	}
	return sums
}

// All yields the density and all its parts, at any depth. It yields nothing if the density is nil.
func (d *Density) All(yield func(*Density) bool) { d.walk(yield) }

func (d *Density) walk(yield func(*Density) bool) bool {
	if d == nil {
		return true
	}
	more := yield(d)
	for i := 0; more && i < len(d.Parts); i++ {
		more = d.Parts[i].walk(yield)
	}
	return more
}

// Parameters lists those that the density takes, each once, with the Index of any Choice. The density may be nil.
func (d *Density) Parameters() (names []string) {
	seen := map[string]bool{"": true}
	add := func(more ...string) {
		for _, name := range more {
			if !seen[name] {
				names, seen[name] = append(names, name), true
			}
		}
	}
	for part := range d.All {
		add(part.Index)
		for _, f := range part.Arguments {
			add(f.Parameters...)
		}
	}
	return names
}

func (d *Density) takes(parameter string) bool { return slices.Contains(d.Parameters(), parameter) }

// edited returns a copy with a change made to it and to each part. The change must not write to their lists. The density may be nil.
func (d *Density) edited(change func(*Density)) *Density {
	if d == nil {
		return nil
	}
	copied := *d
	copied.Parts = changed(d.Parts, func(part *Density) { *part = *part.edited(change) })
	change(&copied)
	return &copied
}

// FreeShapes lists the parameters of the backgrounds' densities that only data can determine. Their nominal values are mere starts.
func (m *Model) FreeShapes() (names []string) {
	taken := make(map[string]bool)
	for s := range m.samples {
		if s.Density != nil && !m.IsSignal(s) {
			for _, name := range s.Density.Parameters() {
				taken[name] = true
			}
		}
	}
	for _, p := range m.Parameters {
		if taken[p.Name] && !p.Fixed && p.Constraint.Shape == Unconstrained && !m.IsPOI(p.Name) {
			names = append(names, p.Name)
		}
	}
	return names
}

// HasDensities reports whether a density shapes some sample, or a channel is unbinned.
func (m *Model) HasDensities() bool {
	return m.anySample(func(s *Sample) bool { return s.Density != nil }) ||
		slices.ContainsFunc(m.Channels, func(c Channel) bool { return c.Events != nil })
}
