package likelihood

import (
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/internal/kernel"
	"github.com/wilks-hep/wilks/model"
)

// A compiler adds samples to a templates term. Modifiers that do nothing are dropped.
type compiler struct {
	*templates
	index map[string]int32
	// sources has an entry for each sample. That of one which was compiled before is empty.
	sources      []*model.Sample
	pooled       map[use]int       // the binError of a parameter and a bin
	founded      []family          // those that are new
	linked       map[use]int       // the monomial of a link
	withFormulas map[int][]located // among the new samples, by first bin
	compiled     map[string]*formula.Formula
}

// A located sample is a model's sample, with its channel's name and first bin.
type located struct {
	*model.Sample
	channel string
	bin     int
	// A density needs its sampling, the sum of its yields, and to know which parameters can move.
	sampling *sampling
	total    float64
	moves    func(parameter string) bool
}

// with returns the term with more samples. Nothing that it already holds is compiled again.
func (t *templates) with(samples []located) (*templates, error) {
	c := t.newCompiler()
	c.withFormulas = make(map[int][]located)
	for _, s := range samples {
		if len(s.Formulas) > 0 {
			c.withFormulas[s.bin] = append(c.withFormulas[s.bin], s)
		}
	}
	for _, s := range samples {
		if err := c.addMember(s); err != nil {
			return nil, fmt.Errorf("channel %q, sample %q, %w", s.channel, s.Name, err)
		}
	}
	c.closeFamilies()
	padding := kernel.Padded(len(c.nominal)) - len(c.nominal)
	c.nominal = append(c.nominal, make([]float64, padding)...)
	c.binOfCell = append(c.binOfCell, make([]int32, padding)...)
	c.sampleOfCell = append(c.sampleOfCell, make([]int32, padding)...)
	c.listMultipliers()
	c.tabulateRates()
	c.tabulateShapes()
	c.rates = t.rates.merged(&c.rates)
	c.logRates = t.logRates.merged(&c.logRates)
	c.shapes = t.shapes.merged(&c.shapes)
	return c.templates, nil
}

// newCompiler starts from a copy of the term's lists, and from empty tables.
func (t *templates) newCompiler() *compiler {
	c := &compiler{
		templates: &templates{
			parameters: slices.Clip(t.parameters), reach: slices.Clone(t.reach), binCount: t.binCount,
			samples: slices.Clip(t.samples), nominal: slices.Clip(t.nominal),
			binOfCell: slices.Clip(t.binOfCell), sampleOfCell: slices.Clip(t.sampleOfCell),
			factors: slices.Clip(t.factors), formulas: slices.Clip(t.formulas),
			members: slices.Clip(t.members), families: slices.Clip(t.families),
			monomials: slices.Clip(t.monomials), links: slices.Clip(t.links), expanded: slices.Clip(t.expanded),
			clipped: slices.Clip(t.clipped), morphs: slices.Clip(t.morphs), densities: slices.Clip(t.densities),
			binFactors: slices.Clip(t.binFactors), binErrors: slices.Clone(t.binErrors),
		},
		index:    make(map[string]int32, len(t.parameters)),
		sources:  slices.Repeat([]*model.Sample{{}}, len(t.samples)),
		pooled:   make(map[use]int),
		linked:   make(map[use]int),
		compiled: make(map[string]*formula.Formula),
	}
	for p, name := range t.parameters {
		c.index[name] = int32(p)
		c.steepRates = append(c.steepRates, slices.Clip(t.steepRates[p]))
	}
	for k, link := range t.links {
		c.linked[link] = k
	}
	for k, e := range t.binErrors {
		c.pooled[use{int32(e.parameter), int32(e.bin)}] = k
	}
	return c
}

// parameter returns the index of a parameter that acts on some bins. It numbers one that is new.
func (c *compiler) parameter(name string, on reach) int32 {
	p, known := c.index[name]
	if !known {
		p = int32(len(c.parameters))
		c.index[name] = p
		c.parameters = append(c.parameters, name)
		c.reach = append(c.reach, reach{})
		c.steepRates = append(c.steepRates, nil)
	}
	c.reach[p].extend(on)
	return p
}

func (c *compiler) binParameter(name string, bin int) int32 {
	return c.parameter(name, reach{int32(bin), int32(bin + 1), false})
}

func (c *compiler) addMember(source located) error {
	if polynomial := c.polynomialOf(source); polynomial != nil {
		return c.join(source, polynomial)
	}
	c.members = append(c.members, member{sample: len(c.samples)})
	return c.addSample(source)
}

func (c *compiler) addSample(source located) error {
	s, target := sample{len(c.nominal), source.bin, len(source.Yields)}, len(c.samples)
	c.sources = append(c.sources, source.Sample)
	c.samples = append(c.samples, s)
	c.addCells(source, s)
	if source.Morph.Clip && len(source.Rates) > 0 {
		c.clipped = append(c.clipped, target)
	}
	for _, f := range source.Factors {
		c.factors = append(c.factors, use{c.parameter(f.Parameter, s.reach()), int32(target)})
	}
	for _, f := range source.Formulas {
		if err := c.addFormula(f, target); err != nil {
			return fmt.Errorf("formula %q: %w", f.Name, err)
		}
	}
	for _, e := range source.BinErrors {
		c.addBinErrors(e, target)
	}
	if source.Density != nil {
		return c.addDensity(source, target)
	}
	return nil
}

func (c *compiler) addCells(source located, s sample) {
	c.nominal = append(c.nominal, source.Yields...)
	for i := range s.length {
		c.binOfCell = append(c.binOfCell, int32(s.bin+i))
		c.sampleOfCell = append(c.sampleOfCell, int32(len(c.samples)-1))
	}
	for _, f := range source.BinFactors {
		for i, name := range f.Parameters {
			if name != "" {
				c.binFactors = append(c.binFactors, use{c.binParameter(name, s.bin+i), int32(s.cell + i)})
			}
		}
	}
	if isMorphed(source.Sample) {
		c.morphs = append(c.morphs, newMorph(source, s))
	}
}

// isMorphed reports whether a sample's Morph does anything.
func isMorphed(s *model.Sample) bool {
	m := s.Morph
	return s.Density == nil && (m.Logarithmic || m.Skew != nil || m.Clip || m.Renormalise) && (len(s.Shapes) > 0 || slices.Min(s.Yields) < 0)
}

func (c *compiler) parametersOf(f model.Formula, on reach) (parameters []int) {
	for _, name := range f.Parameters {
		parameters = append(parameters, int(c.parameter(name, on)))
	}
	return parameters
}

func (c *compiler) addFormula(f model.Formula, target int) error {
	parameters := c.parametersOf(f, c.samples[target].reach())
	compiled, err := c.compileFormula(f)
	if err != nil {
		return err
	}
	compiled, edges := compiled.ForFitting()
	c.formulas = append(c.formulas, formulaUse{compiled, edges, parameters, target})
	return nil
}

func (c *compiler) addBinErrors(e model.BinError, target int) {
	for i, name := range e.Parameters {
		if name == "" || e.Errors[i] == 0 {
			continue
		}
		bin := c.samples[target].bin + i
		key := use{c.binParameter(name, bin), int32(bin)}
		if _, seen := c.pooled[key]; !seen {
			c.pooled[key] = len(c.binErrors)
			c.binErrors = append(c.binErrors, binError{parameter: int(key.parameter), bin: bin})
		}
		pool := &c.binErrors[c.pooled[key]]
		pool.samples = append(slices.Clip(pool.samples), target)
		pool.errors = append(slices.Clip(pool.errors), e.Errors[i])
	}
}

func (c *compiler) listMultipliers() {
	listed := make([]bool, len(c.index))
	for _, f := range slices.Concat(c.factors, c.binFactors) {
		if !listed[f.parameter] {
			listed[f.parameter] = true
			c.multipliers = append(c.multipliers, f.parameter)
		}
	}
}

// A modifierRef finds one of a sample's Rates or Shapes.
type modifierRef struct {
	parameter, sample, index int32
}

// byParameter sorts by counting, and keeps the order of samples within a parameter.
func (c *compiler) byParameter(refs []modifierRef) []modifierRef {
	next := make([]int, len(c.index)+1)
	for _, r := range refs {
		next[r.parameter+1]++
	}
	for i := range len(c.index) {
		next[i+1] += next[i]
	}
	sorted := make([]modifierRef, len(refs))
	for _, r := range refs {
		sorted[next[r.parameter]] = r
		next[r.parameter]++
	}
	return sorted
}

// countBlocks returns the most blocks that a table needs for some modifiers in order, given each sample's first row and number of rows.
func countBlocks(refs []modifierRef, rows func(sample int32) (first, count int)) (blocks int) {
	last := -1
	for k, ref := range refs {
		first, count := rows(ref.sample)
		if first/kernel.Lanes != last || ref.parameter != refs[k-1].parameter {
			blocks++
		}
		last = (first + count - 1) / kernel.Lanes
		blocks += last - first/kernel.Lanes
	}
	return blocks
}

func (c *compiler) tabulateRates() {
	var refs []modifierRef
	for s, source := range c.sources {
		refs = slices.Grow(refs, len(source.Rates))
		for i, r := range source.Rates {
			if r.Up != 1 || r.Down != 1 {
				refs = append(refs, modifierRef{c.parameter(r.Parameter, c.samples[s].reach()), int32(s), int32(i)})
			}
		}
	}
	refs = c.byParameter(refs)
	blocks := countBlocks(refs, func(sample int32) (int, int) { return int(sample), 1 })
	for _, ref := range refs {
		r, row := &c.sources[ref.sample].Rates[ref.index], int(ref.sample)
		logUp, logDown := logFactor(r.Up), logFactor(r.Down)
		c.noteSteepRate(ref.parameter, row, logUp, logDown)
		if r.Interpolation == model.Polynomial {
			c.rates.reserve(blocks)
			c.rates.set(ref.parameter, row, r.Up, r.Down, logUp, logDown)
			continue
		}
		width := 0.5
		if r.Interpolation == model.Piecewise {
			width = 0
		}
		c.logRates.set(ref.parameter, width, row, logUp, logDown)
	}
}

func (c *compiler) tabulateShapes() {
	var refs []modifierRef
	for s, source := range c.sources {
		refs = slices.Grow(refs, len(source.Shapes))
		for i, shape := range source.Shapes {
			if !slices.Equal(shape.Up, source.Yields) || !slices.Equal(shape.Down, source.Yields) {
				refs = append(refs, modifierRef{c.parameter(shape.Parameter, c.samples[s].reach()), int32(s), int32(i)})
			}
		}
	}
	refs = c.byParameter(refs)
	c.shapes.Reserve(countBlocks(refs, func(s int32) (int, int) { return c.samples[s].cell, c.samples[s].length }), 2)
	for _, ref := range refs {
		source, cell := c.sources[ref.sample], c.samples[ref.sample].cell
		shape := &source.Shapes[ref.index]
		width := widthOf(shape)
		if !source.Morph.Logarithmic {
			c.shapes.setShifts(ref.parameter, width, cell, shape.Up, shape.Down, source.Yields)
			continue
		}
		for i, yield := range source.Yields {
			c.shapes.set(ref.parameter, width, cell+i, logRatio(shape.Up[i], yield), logRatio(shape.Down[i], yield))
		}
	}
}

func logRatio(varied, nominal float64) float64 {
	if varied <= 0 || nominal <= 0 {
		return 0
	}
	return math.Log(varied / nominal)
}
