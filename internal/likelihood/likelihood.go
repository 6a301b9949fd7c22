// Package likelihood compiles a model to flat arrays, and gives its value, gradient and
// curvature, its Asimov data and its toys.
//
// A Likelihood is a sum of terms, each for some channels, and of the parameters' constraints.
// It is immutable and shared; each goroutine evaluates it through an Objective of its own.
package likelihood

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/model"
)

// Data is one data set: the auxiliary measurements, by parameter, and then each term's data in that term's layout.
type Data [][]float64

// Auxiliary returns the auxiliary measurement of each parameter. It means nothing for one without a constraint.
func (d Data) Auxiliary() []float64 { return d[0] }

// Clone returns a copy that shares nothing.
func (d Data) Clone() Data {
	copied := make(Data, len(d))
	for i, part := range d {
		copied[i] = slices.Clone(part)
	}
	return copied
}

// A term is what some channels add to the likelihood. It numbers its own parameters, and knows of no others.
type term interface {
	// names lists the parameters, and reaches the bins that each acts on.
	names() []string
	reaches() []reach
	// rows is the number of rows that it fills in the Fisher matrix, the bins first.
	rows() int
	// pieces divides those rows by the parameters that act on them. Only a large model asks.
	pieces() []piece
	// cost is the rough number of arithmetic operations in one evaluation.
	cost() float64
	// law returns how the term's data are distributed if its bins have some means. It is nil if toys have no part for it.
	law(means []float64) *poissons
	newState() state
}

// A state evaluates a term, and keeps what the derivatives need. It belongs to one goroutine.
type state interface {
	setData(data []float64)
	// predict returns the mean of each bin at x, and appendYields the part that each sample has in them.
	predict(x []float64) []float64
	appendYields(dst []float64) []float64
	// evaluate returns half the deviance and adds its derivatives to gradient. It rounds kinks
	// over a width, and reports whether a narrower one would change the value.
	evaluate(x, gradient []float64, rounding float64) (value float64, rounded bool)
	// constant is what evaluate lacks of the negative log-likelihood.
	constant() float64

	// The rest concern the point last evaluated.

	// linearise fills the term's rows of J and W, and adds any second derivatives of its own to diagonal.
	linearise(j jacobian, weights, diagonal []float64, far bool)
	// appendScales adds some numbers that are not negative. Its curvature has not shrunk by much for as long as none of them has.
	appendScales(dst []float64) []float64
	// curve gives the term's Hessian as J'WJ plus a remainder: it sets W, and adds to the remainder what it has summed over all its rows.
	curve(r *remainder, weights []float64)
	// curveRows adds the rest of the remainder, for some whole pieces.
	curveRows(e *element, rows run)
	// addLeastCurvature adds, by parameter, a lower bound everywhere on the second derivative of the sum of each row times the term's
	// present derivative by it. It reports false unless the term is convex in its rows, and each is a sum of functions of one parameter.
	addLeastCurvature(dst []float64) bool
	// pearson returns the sum of squared residuals, each over its variance.
	pearson() float64
	// appendRivals adds the places where a lower minimum may lie, given the Gaussian constraints.
	appendRivals(dst []Rival, precision, aux []float64, slack float64) []Rival
}

// A placedTerm is a term with its place in a Likelihood.
type placedTerm struct {
	term
	// parameters gives the Likelihood's index of each of the term's own, and slots its slot in the layout.
	parameters []int
	slots      []int32
	firstRow   int
}

// gather returns the entries of x at some indices, in dst if that has room.
func gather[T any](dst, x []T, indices []int) []T {
	dst = slices.Grow(dst[:0], len(indices))[:len(indices)]
	for k, i := range indices {
		dst[k] = x[i]
	}
	return dst
}

// addTo adds numbers that are listed by the term's own parameters to those of the Likelihood.
func (t *placedTerm) addTo(sums, own []float64) {
	for k, p := range t.parameters {
		sums[p] += own[k]
	}
}

// A Likelihood is all that inference needs of a model.
type Likelihood struct {
	// Parameters are in the order of every x. Their bounds keep each formula within its domain.
	Parameters []model.Parameter
	// POIs lists the parameters of interest. POI is the index of the first, or -1 if there is none.
	POIs []Interest
	POI  int
	// Nonlinear says that a formula takes one of them, so that the yields need not be linear in it.
	Nonlinear bool
	// Multimodal lists any such, and then those in which a formula turns or ends. Each may have several minima.
	Multimodal []int
	// Coefficients lists those of them that have no constraint and no edge. Quadric is nil unless the means are quadratic in these.
	Coefficients []int
	Quadric      *Quadric
	// HasEdges says that some formula is defined in only part of the space, and HasKinkedFormula that one may have a kink.
	HasEdges, HasKinkedFormula bool
	// Peaks lists the parameters that move one freely. SignalShape lists the free ones that shape only a signal,
	// and so mean nothing without one, which Wilks's theorem does not allow (Davies, Biometrika 64 (1977) 247).
	Peaks       []Peak
	SignalShape []int
	// Penalties counts those that regularise it. With any, the best fit to Asimov data need not be the point that made them.
	Penalties int
	// Envelopes lists the discrete parameters. Switches counts the other values that those which are free may take, one at a time.
	Envelopes []Envelope
	Switches  int
	// Observed is nil if there are no data.
	Observed Data
	// Notes tell the user of the model's peculiarities.
	Notes []string

	spectra
	stated      []model.Parameter // with the model's own bounds
	terms       []placedTerm
	edges       []edge
	offset      offset
	pickedBy    [][]pick    // by parameter: the choices that put it to use, or nil if it needs none
	pivotRows   map[int]int // by parameter of an edge: the row that a Chart has for its constraint
	choiceCosts []choiceCost
	inDensity   []bool // by parameter
	rows        int
	mixed       bool // a term gives second derivatives by pairs of parameters
	constraints constraints
	layout      layout
	price       int
	// leftOut lists the bins that no data set has, and signalOnly those that are empty under the null hypothesis.
	leftOut, signalOnly []place
}

// An Interest is a parameter of interest.
type Interest struct {
	Parameter int
	// Strength says that it is a signal strength, and Null is its value where there is no new signal.
	Strength bool
	Null     float64
}

// A place is a bin of a term.
type place struct{ term, bin int }

// link joins terms into a Likelihood without data. Every parameter that they name must be listed. It must then be laid out.
func link(parameters []model.Parameter, pois []Interest, terms ...term) *Likelihood {
	l := &Likelihood{Parameters: slices.Clone(parameters), POIs: pois, POI: -1, stated: parameters, constraints: newConstraints(parameters)}
	l.inDensity = make([]bool, len(parameters))
	index := make(map[string]int, len(parameters))
	for i, p := range parameters {
		index[p.Name] = i
	}
	if len(pois) > 0 {
		l.POI = pois[0].Parameter
	}
	for _, t := range terms {
		placed := placedTerm{term: t, firstRow: l.rows}
		for _, name := range t.names() {
			placed.parameters = append(placed.parameters, index[name])
		}
		l.terms = append(l.terms, placed)
		l.rows += t.rows()
	}
	return l
}

// Nominal returns the initial values of the parameters.
func (l *Likelihood) Nominal() []float64 {
	x := make([]float64, len(l.Parameters))
	for i, p := range l.Parameters {
		x[i] = p.Init
	}
	return x
}

// Raised returns them with each bin's own Gaussian error one sigma up, so that a background such as 0 +- 1 has some events.
func (l *Likelihood) Raised() []float64 {
	x := l.Nominal()
	for _, local := range l.layout.locals {
		if p := l.Parameters[local.parameter]; p.Constraint.Shape == model.Gaussian && !p.Fixed {
			x[local.parameter] = min(max(p.Init, 0)+p.Constraint.Sigma, p.Max)
		}
	}
	return x
}

// Blocks lists sets of parameters that interact only through those that are in no set: each holds those of one bin.
func (l *Likelihood) Blocks() [][]int {
	byBin := make([][]int, l.rows)
	for _, local := range l.layout.locals {
		byBin[local.target] = append(byBin[local.target], int(local.parameter))
	}
	return slices.DeleteFunc(byBin, func(block []int) bool { return block == nil })
}

// Cost is the rough number of arithmetic operations in one evaluation. It sets budgets of work.
func (l *Likelihood) Cost() float64 {
	const overhead, perParameter, perDerivative = 2000, 200, 4
	cost := float64(overhead + perParameter*len(l.Parameters) + perDerivative*l.layout.derivatives)
	for _, t := range l.terms {
		cost += t.cost()
	}
	return cost
}

// Small reports whether an evaluation is so cheap that thousands of toys take no time: up to about 30 bins and 50 parameters.
// The many nodes of an unbinned channel blur nothing, so they count for little.
func (l *Likelihood) Small() bool {
	const discount = 0.95
	cost := l.Cost()
	for _, g := range l.grids {
		cost -= discount * float64(perCell*len(g.channel.Samples)*(g.nodes()+g.channel.Bins()))
	}
	return cost < 25e3
}

// Background returns data without the bins that only a signal can fill, and whether those held any events.
func (l *Likelihood) Background(data Data) (rest Data, hadEvents bool) {
	if len(l.signalOnly) == 0 {
		return data, false
	}
	rest = data.Clone()
	for _, at := range l.signalOnly {
		if 1+at.term >= len(rest) { // only observed data have events
			continue
		}
		count := &rest[1+at.term][at.bin]
		hadEvents = hadEvents || *count > 0
		*count = math.NaN()
	}
	return rest, hadEvents
}

// ForDiscovery returns the likelihood whose toys and Asimov data lack those bins.
func (l *Likelihood) ForDiscovery() *Likelihood {
	if len(l.signalOnly) == 0 {
		return l
	}
	reduced := *l
	reduced.leftOut, reduced.signalOnly = slices.Concat(l.leftOut, l.signalOnly), nil
	return &reduced
}
