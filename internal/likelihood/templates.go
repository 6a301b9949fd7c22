package likelihood

import (
	"math"

	"github.com/wilks-hep/wilks/internal/formula"
)

// templates is the term of the channels whose samples are histograms or densities. They are evaluated together,
// which keeps the vector lanes full. Its bins are those of the channels in turn, and a cell is one bin
// of one sample. Its data hold the count of each bin, or NaN for one that is left out.
type templates struct {
	parameters []string
	reach      []reach   // by parameter
	initial    []float64 // by parameter
	// The bins from firstNode on are the nodes of unbinned channels.
	binCount, firstNode int
	// sections divides the rows, and the others are worked out when they are first needed.
	sections []section
	index    func() *index
	layering func() *layering
	additive func() bool

	// samples and members have the backgrounds first. order lists the members as the model does.
	samples                 []sample
	members                 []member
	order                   []int
	firstSignal             int       // among the members
	nominal                 []float64 // by cell
	binOfCell, sampleOfCell []int32

	factors     []use // by sample
	formulas    []formulaUse
	families    []family
	densities   []shaped
	monomials   [][]int      // the parameters in each product that a family takes
	links       []use        // each as a parameter times an earlier one
	expanded    []formulaUse // those that families stand for
	rates       rateTable    // over samples
	clipped     []int        // the samples whose Rates may not turn them negative
	logRates    linearTable  // over samples
	shapes      linearTable  // over cells
	steepRates  [][]steepRate
	morphs      []morph
	binFactors  []use   // by cell
	multipliers []int32 // the parameters of factors and binFactors, each once
	binErrors   []binError
}

// A sample is a run of cells that lies over a run of bins.
type sample struct {
	cell, bin, length int
}

func (s sample) reach() reach { return reach{int32(s.bin), int32(s.bin + s.length), true} }

// A use is a parameter that multiplies a sample or a cell.
type use struct {
	parameter, target int32
}

type formulaUse struct {
	formula    *formula.Formula
	edges      []formula.Edge
	parameters []int
	sample     int
}

// A binError adds its parameter times sqrt(sum of (normalisation * error)^2) to a bin.
type binError struct {
	parameter, bin int
	samples        []int
	errors         []float64
}

func (t *templates) names() []string  { return t.parameters }
func (t *templates) reaches() []reach { return t.reach }
func (t *templates) rows() int        { return t.sections[len(t.sections)-1].spare.end() }

// The operations that a cell takes, and those that a density adds.
const perCell, perDensity, perSlope = 100, 2000, 10

func (t *templates) cost() float64 {
	matrices := 0
	for _, f := range t.families {
		matrices += 2 * len(f.byBin)
	}
	for _, d := range t.densities {
		if d.free != nil && !d.shown {
			matrices += perDensity + perSlope*len(d.free)*t.samples[d.sample].length
		}
	}
	return float64(matrices + len(t.rates.Values) + len(t.logRates.Values) + 2*len(t.shapes.Values) + perCell*len(t.nominal))
}

func (t *templates) law(means []float64) *poissons {
	typical := make([]float64, t.binCount)
	for cell, yield := range t.nominal {
		typical[t.binOfCell[cell]] += yield
	}
	for _, m := range t.members {
		for i, yield := range m.yields {
			typical[t.samples[m.sample].bin+i] += math.Abs(yield)
		}
	}
	return newPoissons(means, typical)
}
