package density

import (
	"errors"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/kernel"
)

const (
	// BlockSize is the number of places that are evaluated at a time, so that their rows stay in the cache.
	BlockSize = 512
	// keptBlocks keep what has been computed for them. To read more from memory would take as long as to compute it again.
	keptBlocks = 32
)

// Rows are a density's values and derivatives at some places, or in some bins. They must not be changed.
type Rows struct {
	Values []float64
	// Slopes has a row for each of the density's Parameters. It is nil if that is not wanted, or has no effect.
	Slopes [][]float64
}

// An Evaluator evaluates a Density, and allocates nothing once it is warm. One goroutine at a time may use it.
// Bind it to places or to bins, Set the parameters, and ask for each Block.
type Evaluator struct {
	density *Density
	root    *node
	// x and wanted are by the density's own parameters.
	x      []float64
	wanted []bool

	mode   mode
	places []float64
	// frames has those of the first blocks, and then one that the others share. It last held the block shared.
	frames []frame
	shared int
	// widths are those of bins that are taken at their centres, or else empty.
	widths, centres []float64
	scaled          frame
	sumSlopes       []float64
}

// NewEvaluator returns one that is bound to no places.
func (d *Density) NewEvaluator() *Evaluator {
	n := len(d.Parameters)
	e := &Evaluator{density: d, x: make([]float64, n), wanted: make([]bool, n), sumSlopes: make([]float64, n)}
	e.root = newNode(d.root, e)
	e.BindPlaces(nil)
	return e
}

// BindPlaces asks for the density at some places. They must not change while they are bound.
func (e *Evaluator) BindPlaces(places []float64) {
	e.mode, e.places, e.widths, e.shared = normalised, places, e.widths[:0], -1
	e.frames = resized(e.frames, min(e.Blocks(), keptBlocks+1))
	for k := range e.frames {
		e.frames[k].bind(e.placesOf(k))
	}
}

// BindBins asks for the probability of each bin, all in one block. The edges run from the lower end of the density's
// range to the upper, and must not change while they are bound.
func (e *Evaluator) BindBins(edges []float64) {
	e.mode, e.places, e.widths = binned, nil, e.widths[:0]
	e.frames = resized(e.frames, 1)
	e.frames[0].bind(edges)
}

// BindCentres is BindBins, but takes the density at each bin's centre times its width.
func (e *Evaluator) BindCentres(edges []float64) {
	e.BindBins(edges)
	e.mode, e.centres = normalised, e.centres[:0]
	for i, high := range edges[1:] {
		e.widths, e.centres = append(e.widths, high-edges[i]), append(e.centres, (edges[i]+high)/2)
	}
	e.frames[0].bind(e.centres)
}

// Blocks returns their number, which is at least 1. Block k starts at the place k BlockSize.
func (e *Evaluator) Blocks() int { return max(1, (len(e.places)+BlockSize-1)/BlockSize) }

func (e *Evaluator) placesOf(block int) []float64 {
	return e.places[block*BlockSize : min((block+1)*BlockSize, len(e.places))]
}

// Set gives the values of all the model's parameters. wanted says for each of the density's own Parameters
// whether its derivatives are, and is nil if none are. A part for which neither has changed is not computed again.
func (e *Evaluator) Set(x []float64, wanted []bool) {
	for k, i := range e.density.Parameters {
		e.x[k], e.wanted[k] = x[i], wanted != nil && wanted[k]
	}
	e.root.update()
}

// Block returns the rows of one block, which are valid until the next call of any method. It returns false if the
// parameters lie outside the density's domain, or a value or a derivative is not finite. Values may be negative.
func (e *Evaluator) Block(k int) (Rows, bool) {
	f := &e.frames[min(k, keptBlocks)]
	if k >= keptBlocks && k != e.shared {
		e.shared = k
		f.bind(e.placesOf(k))
	}
	fresh := f.version != e.root.version
	if e.root.compute(f, e.mode) && fresh {
		e.finish(f)
	}
	if len(e.widths) > 0 {
		return e.scaled.Rows, f.ok
	}
	return f.Rows, f.ok
}

func (e *Evaluator) finish(f *frame) {
	for _, k := range e.root.active {
		if !finite.Is(f64.Sum(f.Slopes[k])) {
			f.ok = e.root.fail(errDerivative)
		}
	}
	if len(e.widths) == 0 {
		return
	}
	e.scaled.layOut(e.root, len(e.widths))
	kernel.Product(e.scaled.Values, f.Values, e.widths)
	for _, k := range e.root.active {
		kernel.Product(e.scaled.Slopes[k], f.Slopes[k], e.widths)
	}
}

// Sum returns the sum of the contents of an Extended histogram, and its wanted derivatives by the density's Parameters.
// For any other density they are 1 and zeros.
func (e *Evaluator) Sum() (sum float64, slopes []float64) {
	clear(e.sumSlopes)
	if !e.root.Extended {
		return 1, e.sumSlopes
	}
	for _, k := range e.root.active {
		for _, u := range e.root.uses[k] {
			e.sumSlopes[k] += e.root.derivative(u)
		}
	}
	return f64.Sum(e.root.Contents) + f64.Sum(e.root.run.Values), e.sumSlopes
}

// Fault says why a Block was refused at the present parameters, and names the part.
func (e *Evaluator) Fault() error { return e.root.firstFault() }

// The reasons for which a density has no value.
var (
	errArgument   = errors.New("an argument is not a finite number")
	errValue      = errors.New("it is not a finite number over the whole range")
	errDerivative = errors.New("a derivative of it is not finite")
	errIntegral   = errors.New("it has no finite integral above zero")
	errShares     = errors.New("its coefficients do not add up to more than zero")
	errIndex      = errors.New("its index is not the number of a part")
	errResolution = errors.New("it has too much fine structure to be integrated")
)

// resized returns a slice of some length. It keeps what the old one held up to its capacity, so that memory is used again.
func resized[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return slices.Grow(s[:cap(s)], n-cap(s))[:n]
}
