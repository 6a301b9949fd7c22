package likelihood

import (
	"fmt"
	"slices"
	"sort"

	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/internal/kernel"
	"github.com/wilks-hep/wilks/model"
)

// A family stands for the samples of a channel that differ only in their yields and in a polynomial that scales them, as the
// hundreds of templates of an effective field theory do. It is compiled as one sample, whose yields are a matrix times some monomials.
type family struct {
	sample    int
	monomials []int // among those of the term
	// The matrix has a Padded row of bins for each monomial. byBin is its transpose.
	byMonomial, byBin []float64
	byParameter       []occurrences
}

// occurrences lists where a parameter stands in a family's monomials.
type occurrences struct {
	parameter int32
	places    []occurrence
}

// An occurrence is a row of the matrix, and a place in the list of its monomial's parameters.
type occurrence struct{ row, place int }

// A member is one of the model's samples, with the compiled one that holds it.
type member struct {
	sample int
	// In a family, it has these yields times a polynomial in the term's parameters.
	yields     []float64
	polynomial formula.Polynomial
}

// compileFormula parses each expression once, as templates repeat a few of them many times.
func (c *compiler) compileFormula(f model.Formula) (*formula.Formula, error) {
	key := fmt.Sprint(len(f.Parameters), " ", f.Expression)
	if known := c.compiled[key]; known != nil {
		return known, nil
	}
	names := make([]string, len(f.Parameters))
	for i := range names {
		names[i] = fmt.Sprint("x", i)
	}
	compiled, err := formula.Compile(f.Expression, names)
	c.compiled[key] = compiled
	return compiled, err
}

// sharesModifiers reports whether two samples have the same channel, and all that a family has in common.
func (s located) sharesModifiers(other located) bool {
	return s.bin == other.bin && s.Morph.Clip == other.Morph.Clip && slices.Equal(s.Rates, other.Rates) &&
		slices.EqualFunc(s.BinFactors, other.BinFactors, func(a, b model.BinFactor) bool { return slices.Equal(a.Parameters, b.Parameters) })
}

// polynomialOf returns the product of a sample's Factors and Formulas. It is nil unless the sample can join a family.
func (c *compiler) polynomialOf(s located) formula.Polynomial {
	hasKin := len(s.Formulas) > 0 || len(s.Factors) > 0 && slices.ContainsFunc(c.withFormulas[s.bin], s.sharesModifiers)
	if !hasKin || len(s.Shapes)+len(s.BinErrors) > 0 || s.Density != nil || isMorphed(s.Sample) {
		return nil
	}
	product, on := formula.Polynomial{{Coefficient: 1}}, sample{bin: s.bin, length: len(s.Yields)}.reach()
	for _, f := range s.Factors {
		product = product.Times(formula.Polynomial{{Coefficient: 1, Variables: []int{int(c.parameter(f.Parameter, on))}}})
	}
	for _, f := range s.Formulas {
		compiled, err := c.compileFormula(f)
		if err != nil {
			return nil // for addFormula to report
		}
		polynomial, parameters := compiled.Polynomial(), c.parametersOf(f, on)
		for i, m := range polynomial {
			polynomial[i].Variables = gather(nil, parameters, m.Variables)
		}
		product = product.Times(polynomial)
	}
	return product
}

// join adds a sample to the family with its other modifiers, which it founds if there is none.
func (c *compiler) join(s located, polynomial formula.Polynomial) error {
	// The samples come by channel, so those of this one are the last.
	first := sort.Search(len(c.founded), func(k int) bool { return c.samples[c.founded[k].sample].bin >= s.bin })
	k := first + slices.IndexFunc(c.founded[first:], func(f family) bool {
		return s.sharesModifiers(located{Sample: c.sources[f.sample], bin: c.samples[f.sample].bin})
	})
	if k < first {
		k, c.founded = len(c.founded), append(c.founded, family{sample: len(c.samples)})
		shared := model.Sample{Yields: make([]float64, len(s.Yields)), Rates: s.Rates, BinFactors: s.BinFactors, Morph: model.Morph{Clip: s.Morph.Clip}}
		if err := c.addSample(located{Sample: &shared, channel: s.channel, bin: s.bin}); err != nil {
			return err
		}
	}
	f, width := &c.founded[k], kernel.Padded(len(s.Yields))
	for _, term := range polynomial {
		monomial := c.monomial(term.Variables)
		row := slices.Index(f.monomials, monomial)
		if row < 0 {
			row, f.monomials, f.byMonomial = len(f.monomials), append(f.monomials, monomial), append(f.byMonomial, make([]float64, width)...)
		}
		kernel.AddScaled(f.byMonomial[row*width:][:len(s.Yields)], term.Coefficient, s.Yields)
	}
	for _, source := range s.Formulas {
		compiled, _ := c.compileFormula(source) // as polynomialOf did
		c.expanded = append(c.expanded, formulaUse{formula: compiled, parameters: c.parametersOf(source, reach{})})
	}
	c.members = append(c.members, member{f.sample, s.Yields, polynomial})
	return nil
}

// monomial returns the index of a product of parameters. It numbers one that is new, after all that it builds on. The first is 1.
func (c *compiler) monomial(parameters []int) int {
	var link use
	if last := len(parameters) - 1; last >= 0 {
		link = use{int32(parameters[last]), int32(c.monomial(parameters[:last]))}
	} else if len(c.monomials) > 0 {
		return 0
	}
	k := c.linked[link]
	if k == 0 {
		k, c.linked[link] = len(c.monomials), len(c.monomials)
		c.monomials, c.links = append(c.monomials, parameters), append(c.links, link)
	}
	return k
}

// closeFamilies pads, transposes and indexes the matrices of the new ones.
func (c *compiler) closeFamilies() {
	for _, f := range c.founded {
		width, height := kernel.Padded(c.samples[f.sample].length), kernel.Padded(len(f.monomials))
		f.byMonomial = append(f.byMonomial, make([]float64, width*height-len(f.byMonomial))...)
		f.byBin = make([]float64, width*height)
		for k, yield := range f.byMonomial {
			f.byBin[k%width*height+k/width] = yield
		}
		for row, monomial := range f.monomials {
			for place, p := range c.monomials[monomial] {
				k := slices.IndexFunc(f.byParameter, func(o occurrences) bool { return int(o.parameter) == p })
				if k < 0 {
					k, f.byParameter = len(f.byParameter), append(f.byParameter, occurrences{parameter: int32(p)})
				}
				f.byParameter[k].places = append(f.byParameter[k].places, occurrence{row, place})
			}
		}
		c.families = append(c.families, f)
	}
}

// productWithout multiplies some entries of x, but for those at two places in their list, which may be -1.
func productWithout(x []float64, indices []int, first, second int) float64 {
	product := 1.0
	for k, i := range indices {
		if k != first && k != second {
			product *= x[i]
		}
	}
	return product
}

// A familyState has room for the products of the families' matrices.
type familyState struct {
	monomialValues, byMonomial []float64 // by the term's monomials: each one's value, and the derivative by it
	overMonomials, overBins    []float64
}

// room returns vectors of zeros that fit a family's matrix.
func (y *templateState) room(f *family) (overMonomials, overBins []float64) {
	y.overMonomials = append(y.overMonomials[:0], make([]float64, kernel.Padded(len(f.monomials)))...)
	y.overBins = append(y.overBins[:0], make([]float64, kernel.Padded(y.samples[f.sample].length))...)
	return y.overMonomials, y.overBins
}

// shapeFamilies sets the shapes of their cells.
func (y *templateState) shapeFamilies() {
	products, x := y.monomialValues[:len(y.links)], y.x
	for k, link := range y.links {
		products[k] = 1
		if k > 0 {
			products[k] = products[link.target] * x[link.parameter]
		}
	}
	for i := range y.families {
		f := &y.families[i]
		values, yields := y.room(f)
		gather(values, y.monomialValues, f.monomials)
		kernel.Combine(yields, f.byMonomial, values)
		s := y.samples[f.sample]
		copy(y.shape[s.cell:][:s.length], yields)
	}
}

// pullBackFamilies adds to gradient the derivatives that pass through those shapes.
func (y *templateState) pullBackFamilies(gradient []float64) {
	clear(y.byMonomial)
	for i := range y.families {
		f := &y.families[i]
		sums, weights := y.room(f)
		s := y.samples[f.sample]
		copy(weights, y.byShift[s.cell:][:s.length])
		kernel.Combine(sums, f.byBin, weights)
		for row, k := range f.monomials {
			y.byMonomial[k] += sums[row]
		}
	}
	y.overMonomials = append(y.overMonomials[:0], y.byMonomial...)
	chained, products, x := y.overMonomials, y.monomialValues, y.x
	for k := len(chained) - 1; k > 0; k-- {
		link, slope := y.links[k], chained[k]
		gradient[link.parameter] += slope * products[link.target]
		chained[link.target] += slope * x[link.parameter]
	}
}

// familySlopes returns the derivatives of a family's shape by one of its parameters. They are valid until the next call.
func (y *templateState) familySlopes(f *family, p occurrences) []float64 {
	length := y.samples[f.sample].length
	y.overBins = append(y.overBins[:0], make([]float64, length)...)
	for _, at := range p.places {
		slope := productWithout(y.x, y.monomials[f.monomials[at.row]], at.place, -1)
		kernel.AddScaled(y.overBins, slope, f.byMonomial[at.row*kernel.Padded(length):][:length])
	}
	return y.overBins
}

// differentiateFamilies adds their part of the Jacobian.
func (y *templateState) differentiateFamilies(j jacobian) {
	for k := range y.families {
		f := &y.families[k]
		s := y.samples[f.sample]
		for _, p := range f.byParameter {
			slopes := y.familySlopes(f, p)
			row, scale := j.from(p.parameter, s.bin)[:len(slopes)], y.scale[s.cell:][:len(slopes)]
			for i, slope := range slopes {
				row[i] += slope * scale[i]
			}
		}
	}
}

// addFamilyCurvature adds the monomials' own second derivatives. Where quadratic terms lead, they are as large as the Fisher matrix.
func (y *templateState) addFamilyCurvature(mixed *pairs, diagonal []float64) {
	for k, parameters := range y.monomials {
		for first, p := range parameters {
			for second, q := range parameters[:first] {
				curvature := y.byMonomial[k] * productWithout(y.x, parameters, first, second)
				if p == q {
					diagonal[p] += 2 * curvature
				} else {
					mixed.add(p, q, curvature)
				}
			}
		}
	}
}
