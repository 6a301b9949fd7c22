package likelihood

import (
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/internal/kernel"
	"github.com/wilks-hep/wilks/model"
)

// Compile checks a model and lays it out for evaluation. Modifiers that do nothing are dropped.
func Compile(m *model.Model) (*Binned, error) {
	m, err := m.Checked()
	if err != nil {
		return nil, err
	}
	c := compiler{Binned: &Binned{model: m, poi: -1}, index: make(map[string]int32, len(m.Parameters))}
	for i, p := range m.Parameters {
		c.index[p.Name] = int32(i)
		if p.Name == m.POI {
			c.poi = i
		}
	}
	for i := range m.Channels {
		if err := c.addChannel(&m.Channels[i]); err != nil {
			return nil, err
		}
	}
	padding := kernel.Padded(len(c.nominal)) - len(c.nominal)
	c.nominal = append(c.nominal, make([]float64, padding)...)
	c.binOfCell = append(c.binOfCell, make([]int32, padding)...)
	c.sampleOfCell = append(c.sampleOfCell, make([]int32, padding)...)
	c.listMultipliers()
	c.tabulateRates()
	c.tabulateShapes()
	c.constraints = newConstraints(m.Parameters)
	c.layout = newLayout(c.Binned)
	c.readData()
	return c.Binned, c.checkSize()
}

// The Jacobian is dense, and the smaller side of it is factored. These keep a thread within a gigabyte, and a step within seconds.
const mostDerivatives, mostFactored = 50_000_000, 5000

func (c *compiler) checkSize() error {
	if globals := len(c.layout.globals); c.bins*globals > mostDerivatives || min(c.bins, globals) > mostFactored {
		return fmt.Errorf("the model has %d bins and %d parameters that act across bins; the limit is %d on their product and %d "+
			"on the smaller; merge bins, or prune small systematics", c.bins, globals, mostDerivatives, mostFactored)
	}
	return nil
}

// WithFreePOI frees a signal strength that the file fixes: asking about it means varying it.
func WithFreePOI(m *model.Model) *model.Model {
	i := slices.IndexFunc(m.Parameters, func(p model.Parameter) bool { return p.Name == m.POI && p.Fixed })
	if i < 0 {
		return m
	}
	free := *m
	free.Parameters = slices.Clone(m.Parameters)
	free.Parameters[i].Fixed = false
	free.Notes = append(slices.Clip(m.Notes), "the parameter of interest is fixed in the model, and was freed in order to ask about it")
	return &free
}

type compiler struct {
	*Binned
	index   map[string]int32
	sources []*model.Sample
}

func (c *compiler) addChannel(channel *model.Channel) error {
	pooled := map[use]int{} // the binError of a parameter and a bin
	for i := range channel.Samples {
		source, s := &channel.Samples[i], sample{len(c.nominal), c.bins, channel.Bins()}
		target := len(c.samples)
		c.sources, c.samples = append(c.sources, source), append(c.samples, s)
		c.addCells(source, s)
		if source.Morph.Clip && len(source.Rates) > 0 {
			c.clipped = append(c.clipped, target)
		}
		for _, f := range source.Factors {
			c.factors = append(c.factors, use{c.index[f.Parameter], int32(target)})
		}
		for _, f := range source.Formulas {
			if err := c.addFormula(f, target); err != nil {
				return fmt.Errorf("channel %q, sample %q, formula %q: %w", channel.Name, source.Name, f.Name, err)
			}
		}
		for _, e := range source.BinErrors {
			c.addBinErrors(e, target, pooled)
		}
	}
	c.bins += channel.Bins()
	return nil
}

func (c *compiler) addCells(source *model.Sample, s sample) {
	c.nominal = append(c.nominal, source.Yields...)
	for i := range s.length {
		c.binOfCell, c.sampleOfCell = append(c.binOfCell, int32(s.bin+i)), append(c.sampleOfCell, int32(len(c.samples)-1))
	}
	for _, f := range source.BinFactors {
		for i, name := range f.Parameters {
			if name != "" {
				c.binFactors = append(c.binFactors, use{c.index[name], int32(s.cell + i)})
			}
		}
	}
	if m := source.Morph; (m.Logarithmic || m.Skew != nil || m.Clip || m.Renormalise) && (len(source.Shapes) > 0 || slices.Min(source.Yields) < 0) {
		c.morphs = append(c.morphs, newMorph(source, s))
	}
}

func (c *compiler) addFormula(f model.Formula, target int) error {
	names, parameters := make([]string, len(f.Parameters)), make([]int, len(f.Parameters))
	for i, name := range f.Parameters {
		names[i], parameters[i] = fmt.Sprint("x", i), int(c.index[name])
	}
	compiled, err := formula.Compile(f.Expression, names)
	c.formulas = append(c.formulas, formulaUse{compiled, parameters, target})
	return err
}

func (c *compiler) addBinErrors(e model.BinError, target int, pooled map[use]int) {
	for i, name := range e.Parameters {
		if name == "" || e.Errors[i] == 0 {
			continue
		}
		key := use{c.index[name], int32(c.bins + i)}
		k, seen := pooled[key]
		if !seen {
			k, pooled[key] = len(c.binErrors), len(c.binErrors)
			c.binErrors = append(c.binErrors, binError{parameter: int(key.parameter), bin: int(key.target)})
		}
		pool := &c.binErrors[k]
		pool.samples, pool.errors = append(pool.samples, target), append(pool.errors, e.Errors[i])
	}
}

func (c *compiler) listMultipliers() {
	listed := make([]bool, len(c.index))
	for _, f := range slices.Concat(c.factors, c.binFactors) {
		if !listed[f.parameter] {
			listed[f.parameter], c.multipliers = true, append(c.multipliers, f.parameter)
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

func (c *compiler) tabulateRates() {
	c.steepRates = make([][]steepRate, len(c.index))
	var refs []modifierRef
	for s, source := range c.sources {
		refs = slices.Grow(refs, len(source.Rates))
		for i, r := range source.Rates {
			if r.Up != 1 || r.Down != 1 {
				refs = append(refs, modifierRef{c.index[r.Parameter], int32(s), int32(i)})
			}
		}
	}
	for _, ref := range c.byParameter(refs) {
		r, row := &c.sources[ref.sample].Rates[ref.index], int(ref.sample)
		logUp, logDown := logFactor(r.Up), logFactor(r.Down)
		c.noteSteepRate(ref.parameter, row, logUp, logDown)
		if r.Interpolation == model.Polynomial {
			c.rates.reserve(len(refs))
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
	entries := 0
	for s, source := range c.sources {
		refs = slices.Grow(refs, len(source.Shapes))
		for i, shape := range source.Shapes {
			if !slices.Equal(shape.Up, source.Yields) || !slices.Equal(shape.Down, source.Yields) {
				refs = append(refs, modifierRef{c.index[shape.Parameter], int32(s), int32(i)})
				entries += len(source.Yields) + 1
			}
		}
	}
	c.shapes.Values = make([]float64, 0, 2*(entries+entries/8))
	for _, ref := range c.byParameter(refs) {
		source := c.sources[ref.sample]
		shape := &source.Shapes[ref.index]
		width := widthOf(shape)
		for i, yield := range source.Yields {
			up, down := shape.Up[i]-yield, shape.Down[i]-yield
			if source.Morph.Logarithmic {
				up, down = logRatio(shape.Up[i], yield), logRatio(shape.Down[i], yield)
			}
			c.shapes.set(ref.parameter, width, c.samples[ref.sample].cell+i, up, down)
		}
	}
}

func logRatio(varied, nominal float64) float64 {
	if varied <= 0 || nominal <= 0 {
		return 0
	}
	return math.Log(varied / nominal)
}
