package likelihood

import (
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// A Spread holds the variances of some bins' yields, and that of their sum.
type Spread struct {
	Bins []float64
	Sum  float64
}

// A ChannelSpread holds those of a channel's samples, of some groups of them, of their total, and of its background.
type ChannelSpread struct {
	Samples, Groups   []Spread
	Total, Background Spread
}

// Yields propagates the covariance linearly to the yields at x. The background is the total at the null hypothesis
// if atNull is set, and otherwise the sum of the samples that no parameter of interest scales.
// The sums, if there are any, have for each channel the places of the samples in each of its groups.
func (c *Covariance) Yields(x []float64, atNull bool, sums ...[][]int) (channels []ChannelSpread) {
	l := c.likelihood
	for i := range l.terms {
		t := &l.terms[i]
		if _, isTemplates := t.term.(*templates); !isTemplates {
			continue
		}
		p := propagation{gradients: c.newGradients(), term: t, fitted: differentiateAt(t, x), sums: sums[min(len(channels), len(sums)):]}
		if atNull {
			null := slices.Clone(x)
			for _, poi := range l.POIs {
				null[poi.Parameter] = poi.Null
			}
			p.null = differentiateAt(t, null)
		}
		channels = append(channels, p.spreads()...)
	}
	return channels
}

func differentiateAt(t *placedTerm, x []float64) *sampleDerivatives {
	const rounding = 1e-4 // so that a kink has the mean of its two slopes
	y := t.newState().(*templateState)
	y.rounding = rounding
	y.addUp(gather(nil, x, t.parameters))
	return y.newSampleDerivatives()
}

// A propagation whitens the gradients of the yields, for a few bins of a channel at a time. The columns are those bins of each
// of the channel's members in turn, and then of their sum at the null hypothesis if that is needed.
type propagation struct {
	*gradients
	term         *placedTerm
	fitted, null *sampleDerivatives
	sums         [][][]int // by channel of the term
}

func (p *propagation) spreads() []ChannelSpread {
	index := p.fitted.index
	spreads := make([]ChannelSpread, index.channelOf(p.fitted.firstNode))
	for k, b := range p.covariance.likelihood.layout.blocks {
		p.enter(k)
		for _, r := range b.runs {
			for c := index.channelOf(r.first - p.term.firstRow); c < min(index.channelOf(r.end()-p.term.firstRow), len(spreads)); c++ {
				var sums [][]int
				if c < len(p.sums) {
					sums = p.sums[c]
				}
				spreads[c] = p.spread(&index.channels[c], sums)
			}
		}
	}
	return spreads
}

// A tally adds up the squares of the whitened gradients of some bins, and the gradient of their sum.
type tally struct {
	Spread
	overRows []float64
}

// add takes one row of some bins. A layer's entries are independent.
func (t *tally) add(row int, bins run, z []float64) {
	variances, sum := t.Bins[bins.first:][:len(z)], 0.0
	for j, entry := range z {
		variances[j] += entry * entry
		sum += entry
	}
	if row < len(t.overRows) {
		t.overRows[row] += sum
	} else {
		t.Sum += kernel.Dot(z, z)
	}
}

func (p *propagation) spread(c *channel, sums [][]int) ChannelSpread {
	members := len(c.members)
	tallies := make([]tally, members+2+len(sums))
	for k := range tallies {
		tallies[k] = tally{Spread{Bins: make([]float64, c.length)}, make([]float64, p.Height())}
	}
	fitted, null, groups := p.fitted.newYieldGradients(c), (*yieldGradients)(nil), members
	if p.null != nil {
		null, groups = p.null.newYieldGradients(c), members+1
	}
	width := max(mostColumns/groups, 1)
	for first := 0; first < c.length; first += width {
		bins := run{first, min(width, c.length-first)}
		p.reset(groups * bins.length)
		for j := range p.bins {
			p.bins[j] = p.term.firstRow + c.first + first + j%bins.length
		}
		fitted.add(bins, func(parameter int32, member int) []float64 {
			return p.row(p.term.parameters[parameter])[member*bins.length:][:bins.length]
		})
		if null != nil {
			unused := make([]float64, bins.length)
			null.add(bins, func(own int32, _ int) []float64 {
				if parameter := p.term.parameters[own]; !p.covariance.likelihood.IsPOI(parameter) {
					return p.row(parameter)[members*bins.length:][:bins.length]
				}
				return unused
			})
		}
		p.whiten()
		p.tally(tallies, c, bins, sums)
	}
	spreads := make([]Spread, len(tallies))
	for k, t := range tallies {
		spreads[k] = Spread{t.Bins, t.Sum + floats.Dot(t.overRows, t.overRows)}
	}
	return ChannelSpread{spreads[:members], spreads[members+2:], spreads[members], spreads[members+1]}
}

// tally adds the whitened columns to those of the members, the total, the background and the groups.
func (p *propagation) tally(tallies []tally, c *channel, bins run, sums [][]int) {
	members := len(c.members)
	total, background := make([]float64, bins.length), make([]float64, bins.length)
	for row := range p.rows() {
		if row >= len(p.Variables) && row < p.Height() {
			continue
		}
		z := p.values[row*p.stride:]
		clear(total)
		clear(background)
		for k, m := range c.members {
			own, sum := z[k*bins.length:][:bins.length], background
			if m >= p.fitted.firstSignal {
				sum = total
			}
			tallies[k].add(row, bins, own)
			floats.Add(sum, own)
		}
		floats.Add(total, background)
		if p.null != nil {
			copy(background, z[members*bins.length:])
		}
		tallies[members].add(row, bins, total)
		tallies[members+1].add(row, bins, background)
		for g, group := range sums {
			clear(total)
			for _, k := range group {
				floats.Add(total, z[k*bins.length:][:bins.length])
			}
			tallies[members+2+g].add(row, bins, total)
		}
	}
}

// yieldGradients differentiates the yields of a channel's members, as appendYields gives them.
type yieldGradients struct {
	*sampleDerivatives
	channel *channel
	// By member: the derivatives of ln N, and those of the logarithm of its renormalisation.
	norms, renormalisations [][]partial
}

func (d *sampleDerivatives) newYieldGradients(c *channel) *yieldGradients {
	g := &yieldGradients{sampleDerivatives: d, channel: c}
	for _, m := range c.members {
		s := d.members[m].sample
		g.norms, g.renormalisations = append(g.norms, d.appendNorm(nil, s)), append(g.renormalisations, d.appendRenormalisation(nil, s))
	}
	return g
}

// add adds the derivatives in some of the channel's bins to the vectors that into returns.
func (g *yieldGradients) add(bins run, into func(parameter int32, member int) []float64) {
	yields, scaled := make([]float64, bins.length), make([]float64, bins.length)
	for k, index := range g.channel.members {
		m := g.members[index]
		cell := g.samples[m.sample].cell + bins.first
		if m.polynomial == nil {
			copy(yields, g.yield[cell:])
			floats.MulTo(scaled, g.scale[cell:][:bins.length], g.stretch[cell:][:bins.length])
			for p, slopes := range g.shifts(m.sample, bins) {
				row := into(p, k)[:len(slopes)]
				for j, slope := range slopes {
					row[j] += slope * scaled[j]
				}
			}
		} else {
			clear(yields)
			floats.MulTo(scaled, g.scale[cell:][:bins.length], m.yields[bins.first:bins.end()])
		}
		for _, term := range m.polynomial {
			kernel.AddScaled(yields, term.Coefficient*productWithout(g.x, term.Variables, -1, -1), scaled)
			for place, p := range term.Variables {
				kernel.AddScaled(into(int32(p), k), term.Coefficient*productWithout(g.x, term.Variables, place, -1), scaled)
			}
		}
		for _, partials := range [][]partial{g.norms[k], g.renormalisations[k]} {
			for _, f := range partials {
				kernel.AddScaled(into(f.parameter, k), f.first, yields)
			}
		}
		factors := g.modifiersOf[m.sample].binFactors
		for _, f := range factors[sort.Search(len(factors), func(i int) bool { return int(factors[i].target) >= cell }):] {
			j := int(f.target) - cell
			if j >= bins.length {
				break
			}
			into(f.parameter, k)[j] += yields[j] / g.x[f.parameter]
		}
	}
	g.addBinErrors(bins, into)
}

// addBinErrors differentiates each sample's part x q of an error, where q is its share of the size.
func (g *yieldGradients) addBinErrors(bins run, into func(parameter int32, member int) []float64) {
	errors, first := g.channel.binErrors, g.channel.first+bins.first
	for _, k := range errors[sort.Search(len(errors), func(i int) bool { return g.binErrors[errors[i]].bin >= first }):] {
		pool := &g.binErrors[k]
		j := pool.bin - first
		if j >= bins.length {
			return
		}
		for i, s := range pool.samples {
			member := g.modifiersOf[s].member
			into(int32(pool.parameter), member)[j] += g.errorShare(k, i)
			for l, other := range pool.samples {
				byNorm := -g.errorByNorm(k, i) * g.errorShare(k, l) / g.errorSizes[k]
				if l == i {
					byNorm += 2 * g.errorByNorm(k, i)
				}
				for _, f := range g.norms[g.modifiersOf[other].member] {
					into(f.parameter, member)[j] += byNorm * f.first
				}
			}
		}
	}
}
