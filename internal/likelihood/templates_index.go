package likelihood

import (
	"slices"
	"sort"
	"sync"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// An index lists by channel and sample what the tables of templates store by parameter.
type index struct {
	channels    []channel
	modifiersOf []modifiers // by sample
}

// A channel is a run of bins.
type channel struct {
	run
	samples   []int
	members   []int // in the model's order
	binErrors []int // in order of bin
}

// modifiers lists those of one sample.
type modifiers struct {
	factors         []int32
	formulas        []int
	rates, logRates []extent
	shapes          []extent
	binFactors      []use // in order of cell
	family          *family
	densities       []int // at most one
	morph           *morph
	member          int // its place among the members of its channel, unless it is a family
}

// count returns about how many act on a cell.
func (m *modifiers) count() int {
	count := len(m.factors) + len(m.rates) + len(m.logRates) + len(m.shapes) + min(len(m.binFactors), 1)
	if m.formulas != nil || m.family != nil || m.densities != nil {
		count += 2
	}
	return count
}

// An extent is some blocks of a table's column, whose offsets rise.
type extent struct{ column, block, blocks int32 }

// divide sets the sections, given the bins of each channel. If apart is set, each channel is one.
func (t *templates) divide(channels []run, apart bool) {
	globals := 0
	for _, r := range t.reach {
		if r.isGlobal() {
			globals++
		}
	}
	t.sections = []section{{bins: run{0, t.binCount}}}
	if apart || denseWork(t.binCount, globals) > leastDivided {
		t.sections = make([]section, len(channels))
		for k, bins := range channels {
			t.sections[k].bins = bins
		}
	}
	t.addSpareRows()
	t.index = sync.OnceValue(func() *index { return t.newIndex(channels) })
	t.layering = sync.OnceValue(func() *layering {
		return newLayering(len(t.parameters), t.parametersByChannel(), func(p int) bool { return t.reach[p].isGlobal() })
	})
	t.additive = sync.OnceValue(t.isAdditive)
}

func (t *templates) newIndex(channels []run) *index {
	x := &index{make([]channel, len(channels)), make([]modifiers, len(t.samples))}
	for k, bins := range channels {
		x.channels[k].run = bins
	}
	for s, sample := range t.samples {
		c := &x.channels[x.channelOf(sample.bin)]
		c.samples = append(c.samples, s)
	}
	for _, m := range t.order {
		s := t.members[m].sample
		c := &x.channels[x.channelOf(t.samples[s].bin)]
		x.modifiersOf[s].member, c.members = len(c.members), append(c.members, m)
	}
	for k, e := range t.binErrors {
		c := &x.channels[x.channelOf(e.bin)]
		c.binErrors = append(c.binErrors, k)
	}
	for _, c := range x.channels {
		slices.SortStableFunc(c.binErrors, func(a, b int) int { return t.binErrors[a].bin - t.binErrors[b].bin })
	}
	t.listModifiers(x.modifiersOf)
	return x
}

// channelOf returns the first channel that ends beyond a bin.
func (x *index) channelOf(bin int) int {
	return sort.Search(len(x.channels), func(k int) bool { return x.channels[k].end() > bin })
}

// within returns the channels in some rows.
func (x *index) within(rows run) []channel {
	return x.channels[x.channelOf(rows.first):x.channelOf(rows.end())]
}

func (t *templates) listModifiers(samples []modifiers) {
	for _, f := range t.factors {
		samples[f.target].factors = append(samples[f.target].factors, f.parameter)
	}
	for k, f := range t.formulas {
		samples[f.sample].formulas = append(samples[f.sample].formulas, k)
	}
	for k, f := range t.families {
		samples[f.sample].family = &t.families[k]
	}
	for k, d := range t.densities {
		samples[d.sample].densities = []int{k}
	}
	for k, m := range t.morphs {
		samples[t.sampleOfCell[m.cell]].morph = &t.morphs[k]
	}
	for _, f := range t.binFactors {
		m := &samples[t.sampleOfCell[f.target]]
		m.binFactors = append(m.binFactors, f)
	}
	for _, m := range samples {
		slices.SortStableFunc(m.binFactors, func(a, b use) int { return int(a.target - b.target) })
	}
	listExtents(&t.rates.parts, nil, func(s int32) *[]extent { return &samples[s].rates })
	listExtents(&t.logRates.Sparse, nil, func(s int32) *[]extent { return &samples[s].logRates })
	listExtents(&t.shapes.Sparse, t.sampleOfCell, func(s int32) *[]extent { return &samples[s].shapes })
}

// listExtents adds those of a table of two planes to the lists of their samples. Its rows are the samples, if sampleOf is nil.
func listExtents(table *kernel.Sparse, sampleOf []int32, listOf func(sample int32) *[]extent) {
	block := int32(0)
	for column, count := range table.Counts {
		var open *extent // which a block right after it extends
		sample := int32(-1)
		for end := block + count; block < end; block++ {
			row := table.Offsets[block]
			follows := open != nil && open.block+open.blocks == block && table.Offsets[block-1] < row
			if follows && sampleOf != nil && sampleOf[row] == sample && sampleOf[row+kernel.Lanes-1] == sample {
				open.blocks++
				continue
			}
			values, seen := table.Values[2*kernel.Lanes*int(block):], false
			for lane := range int32(kernel.Lanes) {
				s := row + lane
				if sampleOf != nil {
					s = sampleOf[s]
				}
				switch {
				case values[lane] == 0 && values[kernel.Lanes+lane] == 0, seen && s == sample:
					continue
				case follows && s == sample && sampleOf != nil:
					open.blocks++
				default:
					list := listOf(s)
					*list = append(*list, extent{int32(column), block, 1})
					open, sample = &(*list)[len(*list)-1], s
				}
				seen = true
			}
		}
	}
}

// parametersOf lists those of a channel, some more than once. Those of the samples that have the fewest come last,
// so that the gradients of those samples start with zeros, which solving skips.
func (t *templates) parametersOf(c *channel) []int {
	lists := make([][]int, len(c.samples))
	for k, s := range c.samples {
		lists[k] = t.parametersOfSample(&t.index().modifiersOf[s])
	}
	slices.SortStableFunc(lists, func(a, b []int) int { return len(b) - len(a) })
	parameters := slices.Concat(lists...)
	for _, k := range c.binErrors {
		parameters = append(parameters, t.binErrors[k].parameter)
	}
	return parameters
}

func (t *templates) parametersOfSample(m *modifiers) (parameters []int) {
	add := func(p int32) { parameters = append(parameters, int(p)) }
	for _, f := range m.binFactors {
		add(f.parameter)
	}
	for _, e := range m.shapes {
		add(t.shapes.parameters[e.column])
	}
	for _, e := range m.rates {
		add(t.rates.parameters[e.column])
	}
	for _, e := range m.logRates {
		add(t.logRates.parameters[e.column])
	}
	for _, k := range m.formulas {
		parameters = append(parameters, t.formulas[k].parameters...)
	}
	if m.family != nil {
		for _, p := range m.family.byParameter {
			add(p.parameter)
		}
	}
	for _, k := range m.densities {
		parameters = append(parameters, t.densities[k].moving()...)
	}
	for _, p := range m.factors {
		add(p)
	}
	return parameters
}

func (t *templates) pieces() (pieces []piece) {
	for _, s := range t.sections {
		p := piece{runs: []run{s.bins}}
		if s.spare.length > 0 {
			p.runs = append(p.runs, s.spare)
		}
		for _, c := range t.index().within(s.bins) {
			p.parameters = append(p.parameters, t.parametersOf(&c)...)
		}
		pieces = append(pieces, p)
	}
	return pieces
}
