package likelihood

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/density"
	"github.com/wilks-hep/wilks/internal/kernel"
)

// A shaped sample is one whose cells come from a density. It numbers its parameters as the term does.
type shaped struct {
	*density.Density
	*sampling
	name   string
	sample int
	total  float64
	// wanted says which of the density's Parameters can move, and free lists those by their places among them.
	wanted []bool
	free   []int
	// positive says that a fit must keep it at or above zero.
	positive bool
}

// addDensity makes the density of a source the shape of a compiled sample.
func (c *compiler) addDensity(source located, target int) (err error) {
	d := shaped{sampling: source.sampling, name: source.Name, sample: target, total: source.total}
	edges := d.channel.Edges
	d.Density, err = density.Compile(source.Density, edges[0], edges[len(edges)-1], func(name string) int {
		if !source.moves(name) {
			d.wanted = append(d.wanted, false)
			return int(c.parameter(name, reach{}))
		}
		d.free, d.wanted = append(d.free, len(d.wanted)), append(d.wanted, true)
		return int(c.parameter(name, c.samples[target].reach()))
	})
	d.positive = d.free != nil && d.total > 0 && source.ScaledAt == ""
	c.densities = append(c.densities, d)
	return err
}

// moving returns the term's parameters that can change the shape.
func (d *shaped) moving() []int { return gather(nil, d.Parameters, d.free) }

// A shaper computes the cells of a shaped sample.
type shaper struct {
	*shaped
	inBins, atPlaces *density.Evaluator
	// The rest hold for the arguments, if those are not nil.
	arguments []float64
	fault     error
	values    []float64
	slopes    [][]float64 // by free parameter: empty if it has no effect
	// asleep says that the last evaluation did not need the cells.
	asleep bool
}

func (d *shaped) newShaper() *shaper {
	s := &shaper{shaped: d, values: make([]float64, d.bins()+len(d.places)), slopes: make([][]float64, len(d.free))}
	switch {
	case d.channel.AtCentres && d.factors == nil: // in the channel's own bins
		s.inBins = d.NewEvaluator()
		s.inBins.BindCentres(d.edges)
	case d.edges != nil:
		s.inBins = d.NewEvaluator()
		s.inBins.BindBins(d.edges)
	}
	if len(d.places) > 0 {
		s.atPlaces = d.NewEvaluator()
		s.atPlaces.BindPlaces(d.places)
	}
	return s
}

// moveTo brings it to the term's parameters x, and reports whether the density has a value there.
func (s *shaper) moveTo(x []float64) bool {
	if s.arguments != nil && slices.EqualFunc(s.arguments, s.Parameters, func(known float64, p int) bool { return known == x[p] }) {
		return s.fault == nil
	}
	s.arguments = gather(slices.Grow(s.arguments, 1), x, s.Parameters)
	if s.fault = s.fill(s.inBins, x, 0); s.fault == nil {
		s.fault = s.fill(s.atPlaces, x, s.bins())
	}
	return s.fault == nil
}

// fill sets the rows of an evaluator, which may be nil, from the first on.
func (s *shaper) fill(e *density.Evaluator, x []float64, first int) error {
	if e == nil {
		return nil
	}
	e.Set(x, s.wanted)
	for block := range e.Blocks() {
		rows, ok := e.Block(block)
		if !ok {
			return e.Fault()
		}
		sum, bySum := e.Sum()
		cells := run{first + block*density.BlockSize, len(rows.Values)}
		s.store(s.values, cells, rows.Values, sum)
		for k, own := range s.free {
			if s.slopes[k] = s.slopes[k][:0]; rows.Slopes[own] == nil {
				continue
			}
			s.slopes[k] = slices.Grow(s.slopes[k], len(s.values))[:len(s.values)]
			s.store(s.slopes[k], cells, rows.Slopes[own], sum)
			if bySum[own] != 0 {
				kernel.AddScaled(s.slopes[k][cells.first:cells.end()], bySum[own]/sum, s.values[cells.first:cells.end()])
			}
		}
	}
	return nil
}

// store turns a multiple of some probabilities into yields.
func (s *shaper) store(dst []float64, cells run, probabilities []float64, multiple float64) {
	dst = dst[cells.first:cells.end()]
	kernel.Affine(dst, probabilities, s.total*multiple, 0)
	if s.factors != nil {
		kernel.Product(dst, dst, s.factors[cells.first:cells.end()])
	}
}

// derivatives yields those of the cells, by each of the term's parameters that has an effect.
func (s *shaper) derivatives() iter.Seq2[int32, []float64] {
	return func(yield func(int32, []float64) bool) {
		for k, slopes := range s.slopes {
			if len(slopes) > 0 && !s.asleep && s.fault == nil && !yield(int32(s.Parameters[s.free[k]]), slopes) {
				return
			}
		}
	}
}

// shapeDensities sets the shapes of their cells. Those of a density that has no value are NaN.
func (y *templateState) shapeDensities(x []float64) {
	y.undefined = false
	for _, s := range y.shapers {
		if s.asleep = s.shown && y.fitting; s.asleep {
			continue
		}
		cells := y.shape[y.samples[s.sample].cell:][:len(s.values)]
		if s.moveTo(x) {
			copy(cells, s.values)
		} else {
			kernel.Fill(cells, math.NaN())
			y.undefined = true
		}
	}
}

// weightsOf returns the term's derivatives by the cells of a shaper.
func (y *templateState) weightsOf(s *shaper) []float64 {
	return y.byShift[y.samples[s.sample].cell:][:len(s.values)]
}

func (y *templateState) pullBackDensities(gradient []float64) {
	for _, s := range y.shapers {
		weights := y.weightsOf(s)
		for p, slopes := range s.derivatives() {
			gradient[p] += kernel.Dot(weights, slopes)
		}
	}
}

// differentiateDensities adds their part of the Jacobian.
func (y *templateState) differentiateDensities(j jacobian) {
	for _, s := range y.shapers {
		cells := y.samples[s.sample]
		scales := y.scale[cells.cell:][:cells.length]
		for p, slopes := range s.derivatives() {
			row := j.from(p, cells.bin)[:len(scales)]
			for i, scale := range scales {
				row[i] += scale * slopes[i]
			}
		}
	}
}

// curveDensities adds their own second derivatives, from differences of their gradients, and those of their penalties.
func (y *templateState) curveDensities(r *remainder) {
	x, ofPenalty := slices.Clone(y.x), make([]float64, len(y.x))
	for _, s := range y.shapers {
		if s.asleep {
			continue
		}
		moved, parameters, weights := s.newShaper(), s.moving(), y.weightsOf(s)
		r.addDifferences(func(arguments, gradient []float64) float64 {
			for k, p := range parameters {
				x[p] = arguments[k]
			}
			if !moved.moveTo(x) {
				return math.NaN()
			}
			clear(ofPenalty)
			moved.addPenalty(ofPenalty)
			for k, slopes := range moved.slopes {
				gradient[k] = kernel.Dot(weights[:len(slopes)], slopes) + ofPenalty[parameters[k]]
			}
			return 0
		}, parameters, y.x, 1)
		copy(x, y.x)
	}
}

// addDensityRemainders adds their part of the Remainders. A move to where a density has no value gets NaN.
func (y *templateState) addDensityRemainders(dst, from, to []float64) {
	x := slices.Clone(from)
	for _, s := range y.shapers {
		moved, weights := s.newShaper(), y.weightsOf(s)
		if s.asleep || !moved.moveTo(x) {
			continue
		}
		here := slices.Clone(moved.values)
		for p, slopes := range moved.derivatives() {
			dst[p] -= (to[p] - from[p]) * kernel.Dot(weights, slopes)
		}
		for _, p := range s.moving() {
			if x[p] = to[p]; !moved.moveTo(x) {
				dst[p] = math.NaN()
			}
			dst[p] += floats.Dot(weights, floats.SubTo(make([]float64, len(here)), moved.values, here))
			x[p] = from[p]
		}
	}
}

// checkDensities reports one that has no value at the term's initial parameters.
func (t *templates) checkDensities() error {
	for i := range t.densities {
		if s := t.densities[i].newShaper(); !s.moveTo(t.initial) {
			return fmt.Errorf("%w, where the parameters start; change their initial values, or the range", s.placedFault())
		}
	}
	return nil
}

func (s *shaper) placedFault() error {
	return fmt.Errorf("channel %q, sample %q, %w", s.channel.Name, s.name, s.fault)
}

// Fault says which density, if any, had no value at the point last predicted.
func (o *Objective) Fault() error {
	for _, s := range templatesOf(o.parts[0].state).shapers {
		if s.fault != nil {
			return s.placedFault()
		}
	}
	return nil
}

// reachable returns the means at x, but with 1 in each bin that a density lacks only for as long as its parameters stay there.
func (y *templateState) reachable(x []float64) []float64 {
	means := slices.Clone(y.predict(x))
	for _, s := range y.shapers {
		if cells := y.samples[s.sample]; s.free != nil && s.total != 0 && math.Abs(y.norm[s.sample]) > negligible {
			kernel.Fill(means[cells.bin:][:cells.length], 1)
		}
	}
	return means
}
