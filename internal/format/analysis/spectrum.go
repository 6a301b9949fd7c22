package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/format/points"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/internal/yamldoc"
	"github.com/wilks-hep/wilks/model"
)

// readAxis reads a channel's unbinned events and its own bins. It needs the channel's range.
func readAxis(m mapping, c *Channel) {
	c.Observable = m.Get("observable").Text()
	if events := m.Get("events"); events.Given() {
		if c.Data.Specs != nil {
			events.Failf("data is a histogram and events are unbinned; give one of them")
		}
		c.Data, c.Unbinned = readSource(events), true
	}
	v := m.Get("bins")
	numbers := yamldoc.Parsed(v, quantity.List)
	switch r := c.Options.Binning.Range; {
	case numbers == nil:
	case len(numbers) > 1:
		c.Edges = numbers
		v.Check((&hist.Histogram{Name: "bins", Edges: numbers, Sums: numbers[1:]}).Validate())
	case numbers[0] != math.Round(numbers[0]) || numbers[0] < 1 || numbers[0] > model.MaxBins:
		v.Failf("bins is a whole number from 1 to %d, or a list of edges", model.MaxBins)
	case r == nil || !finite.Is(r.High-r.Low):
		v.Failf("a number of bins needs both ends of the channel's range, as in \"range: [100, 160]\"")
	default:
		c.Edges = hist.Uniform(int(numbers[0]), r.Low, r.High)
	}
}

// readEvents gives a region the events of all of a channel's sources, and bins for them unless it has some.
func (r *resolver) readEvents(c Channel, region *model.Region) error {
	all := new(model.Events)
	for i, spec := range c.Data.Specs {
		events, name, notes, err := r.reader.Events(Expand(spec, placeholders{"channel": c.Name}))
		if err != nil {
			return c.Data.Errorf("%w", err)
		}
		if i == 0 {
			all, region.Observable = events, cmp.Or(region.Observable, name)
		} else {
			all = joinEvents(all, events)
		}
		r.notes = append(r.notes, notes...)
	}
	region.Events = all
	if region.Axis != nil || slices.ContainsFunc(region.Backgrounds, func(p model.Process) bool { return p.Histogram != nil }) {
		return nil
	}
	ends := c.Options.Binning.Range
	if ends == nil || !finite.Is(ends.High-ends.Low) {
		return c.Data.Errorf("events need the range in which they are fitted, with both ends, as in \"range: [100, 160]\"")
	}
	region.Axis = axisOf(hist.Uniform(binsFor(len(all.Values), ends.High-ends.Low), ends.Low, ends.High))
	return nil
}

func axisOf(edges []float64) *hist.Histogram {
	if edges == nil {
		return nil
	}
	return &hist.Histogram{Name: "bins", Edges: edges, Sums: make([]float64, len(edges)-1)}
}

func joinEvents(a, b *model.Events) *model.Events {
	joined := &model.Events{Values: slices.Concat(a.Values, b.Values)}
	if a.Weights == nil && b.Weights == nil {
		return joined
	}
	for _, part := range []*model.Events{a, b} {
		joined.Weights = append(joined.Weights, part.Weights...)
		joined.Weights = append(joined.Weights, slices.Repeat([]float64{1}, len(part.Values)-len(part.Weights))...)
	}
	return joined
}

// binsFor returns a number of bins for figures: about the root of the number of events, and of a round width if one divides the range.
func binsFor(events int, span float64) int {
	const fewest, most, leeway, rounding = 15, 60, 1.6, 1e-9
	aim := min(max(math.Sqrt(float64(events)), fewest), most)
	best, miss := aim, math.Log(leeway)
	decade := math.Pow(10, math.Floor(math.Log10(span/aim)))
	for _, width := range []float64{1, 2, 2.5, 5, 10} {
		bins := span / (width * decade)
		if off := math.Abs(math.Log(bins / aim)); off < miss && math.Abs(bins-math.Round(bins)) < rounding {
			best, miss = bins, off
		}
	}
	return int(math.Round(best))
}

// densityProcesses is processes for a sample with a density.
func (r *resolver) densityProcesses(s Sample, at map[string]float64) (map[string][]model.Process, error) {
	byChannel := map[string][]model.Process{}
	for _, c := range r.Channels {
		if !s.isIn(c.Name) {
			continue
		}
		p, err := r.densityProcess(s, c.Name, at)
		if err = cmp.Or(err, r.addSystematics(&p, c.Name, nil)); err != nil {
			return nil, err
		}
		byChannel[c.Name] = []model.Process{p}
	}
	return byChannel, nil
}

func (r *resolver) densityProcess(s Sample, channel string, at map[string]float64) (p model.Process, err error) {
	p = s.process()
	p.Density = s.Densities[channel]
	if s.FreeByChannel {
		p.Free = []string{s.Free[0] + "_" + channel}
	}
	switch {
	case s.Yields != nil:
		p.Yield, err = s.Yields[channel].at(at, "yield", math.MaxFloat64)
	case s.Efficiencies != nil:
		p.Yield, err = s.Efficiencies[channel].at(at, "efficiency", 1)
		p.Yield *= s.CrossSection * r.Luminosity
	case s.YieldTables != nil:
		p.Yield, err = r.tabulatedYield(s.YieldTables[channel], channel, at)
	}
	p.Yield *= s.KFactor
	return p, err
}

// at returns an amount at some coordinates, if it lies from zero to the most that it may be.
func (a *Amount) at(coordinates map[string]float64, key string, most float64) (float64, error) {
	s := model.Sample{Formulas: []model.Formula{a.Formula}}
	value := s.Scale(func(name string) float64 { return coordinates[name] })
	switch {
	case !finite.Is(value) || value < 0:
		return 0, a.Errorf("the %s is %g; give a finite number of zero or more", key, value)
	case value > most:
		return 0, a.Errorf("the %s is %g; give a fraction from 0 to %g", key, value, most)
	}
	return value, nil
}

func (r *resolver) tabulatedYield(source Source, channel string, at map[string]float64) (float64, error) {
	spec := Expand(source.Specs[0], placeholders{"channel": channel})
	table, known := r.yieldTables[spec]
	var err error
	if !known {
		path, column, _ := strings.Cut(spec, ":")
		if table, err = points.ReadYields(r.reader.Path(path), column, r.labels); err != nil {
			return 0, source.Errorf("%w", err)
		}
		r.yieldTables[spec] = table
	}
	yield, err := table.At(at)
	if err != nil {
		return 0, source.Errorf("%w", err)
	}
	return yield, nil
}

// atCoordinates fixes the parameters that stand for a point's coordinates, in a model that is being built.
func atCoordinates(m *model.Model, names []string, at map[string]float64) error {
	for i, p := range m.Parameters {
		if !slices.Contains(names, p.Name) {
			continue
		}
		if !finite.Is(at[p.Name]) {
			return fmt.Errorf("a formula uses the coordinate %q, so each point needs a number for it", p.Name)
		}
		m.Parameters[i].Init = at[p.Name]
	}
	return nil
}
