package likelihood

import (
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// Binned is a compiled model. Its bins are those of the channels in turn, and its cells
// those of the samples in turn. Its Data hold the count of each bin, NaN for one that is
// left out, and then one auxiliary measurement per parameter.
type Binned struct {
	model *model.Model
	poi   int
	bins  int
	notes []string

	samples                 []sample
	nominal                 []float64 // by cell
	binOfCell, sampleOfCell []int32

	factors     []use // by sample
	formulas    []formulaUse
	rates       rateTable     // over samples
	clipped     []int         // the samples whose Rates may not turn them negative
	logRates    linearTable   // over samples
	shapes      linearTable   // over cells
	steepRates  [][]steepRate // by parameter
	morphs      []morph
	binFactors  []use   // by cell
	multipliers []int32 // the parameters of factors and binFactors, each once
	binErrors   []binError

	constraints constraints
	layout      layout

	observed   Data
	signalOnly []int // bins that only the signal is expected in
}

// A sample is a run of cells that lies over a run of bins.
type sample struct {
	cell, bin, length int
}

// A use is a parameter that multiplies a sample or a cell.
type use struct {
	parameter, target int32
}

type formulaUse struct {
	formula    *formula.Formula
	parameters []int
	sample     int
}

// A binError adds its parameter times sqrt(sum of (normalisation * error)^2) to a bin.
type binError struct {
	parameter, bin int
	samples        []int
	errors         []float64
}

// Model returns the model as it was checked and compiled.
func (b *Binned) Model() *model.Model { return b.model }

// Bins returns the number of bins.
func (b *Binned) Bins() int { return b.bins }

// Parameters implements Likelihood.
func (b *Binned) Parameters() []model.Parameter { return b.model.Parameters }

// POI implements Likelihood.
func (b *Binned) POI() int { return b.poi }

// HasSignal reports whether the signal strength, if there is one, acts on any yield.
func (b *Binned) HasSignal() bool {
	scales, acts := false, false
	for _, channel := range b.model.Channels {
		for i := range channel.Samples {
			if s := &channel.Samples[i]; s.Uses(b.model.POI) {
				scales, acts = true, acts || slices.ContainsFunc(s.Yields, func(yield float64) bool { return yield != 0 })
			}
		}
	}
	return acts || !scales
}

// Blocks implements Likelihood: each block holds the parameters that act on one bin alone.
func (b *Binned) Blocks() [][]int {
	byBin := make([][]int, b.bins)
	for _, l := range b.layout.locals {
		byBin[l.target] = append(byBin[l.target], int(l.parameter))
	}
	return slices.DeleteFunc(byBin, func(block []int) bool { return block == nil })
}

// Cost implements Likelihood.
func (b *Binned) Cost() float64 {
	tables := len(b.rates.Values) + len(b.logRates.Values) + 2*len(b.shapes.Values)
	algebra := 4 * b.bins * len(b.layout.globals)
	return float64(2000 + tables + algebra + 100*len(b.nominal) + 200*len(b.model.Parameters))
}

// Notes implements Likelihood.
func (b *Binned) Notes() []string { return b.notes }

// Observed implements Likelihood.
func (b *Binned) Observed() Data { return b.observed }

// Background implements Likelihood.
func (b *Binned) Background(data Data) (rest Data, hadEvents bool) {
	if len(b.signalOnly) == 0 {
		return data, false
	}
	rest = slices.Clone(data)
	for _, bin := range b.signalOnly {
		hadEvents = hadEvents || data[bin] > 0
		rest[bin] = math.NaN()
	}
	return rest, hadEvents
}

// Asimov implements Likelihood.
func (b *Binned) Asimov(x []float64) Data {
	y := b.NewYields()
	y.Predict(x)
	data := make(Data, b.bins+len(x))
	for bin, total := range y.Bins() {
		if total > negligible {
			data[bin] = total
		}
	}
	for bin, count := range b.observed[:min(b.bins, len(b.observed))] {
		if math.IsNaN(count) {
			data[bin] = count
		}
	}
	b.constraints.expect(data[b.bins:], x)
	return data
}

// readData lays out the observed data, and finds the bins that lack a background.
func (b *Binned) readData() {
	var counts []float64
	var signalOnly, unexplained []string
	for _, channel := range b.model.Channels {
		first := len(counts)
		counts = append(counts, make([]float64, channel.Bins())...)
		copy(counts[first:], channel.Data)
		signal, background := splitYields(&channel, b.model.POI)
		for i := range signal {
			switch bin := first + i; {
			case channel.Blinded:
				counts[bin] = math.NaN()
			case background[i] > 0:
			case signal[i] > 0:
				b.signalOnly = append(b.signalOnly, bin)
				signalOnly = append(signalOnly, binName(channel.Name, i))
			case counts[bin] > 0:
				counts[bin] = math.NaN()
				unexplained = append(unexplained, binName(channel.Name, i))
			}
		}
	}
	if b.model.HasData() {
		for _, p := range b.model.Parameters {
			counts = append(counts, p.Constraint.Observed)
		}
		b.observed = counts
	}
	b.notes = slices.Clip(b.model.Notes)
	if signalOnly != nil {
		b.notes = append(b.notes, "signal is expected but no background in "+suggest.List(signalOnly)+
			": exclusion uses such a bin, and discovery cannot")
	}
	if unexplained != nil {
		b.notes = append(b.notes, "events were seen but neither signal nor background is expected in "+
			suggest.List(unexplained)+": such a bin is left out")
	}
}

func binName(channel string, index int) string {
	return fmt.Sprintf("%s bin %d", channel, index+1)
}

// splitYields adds up a channel's nominal yields.
func splitYields(channel *model.Channel, poi string) (signal, background []float64) {
	signal, background = make([]float64, channel.Bins()), make([]float64, channel.Bins())
	for i := range channel.Samples {
		s, sums := &channel.Samples[i], background
		if s.Uses(poi) {
			sums = signal
		}
		for bin, yield := range s.Yields {
			if yield > 0 || !s.Morph.Clip {
				sums[bin] += yield
			}
		}
	}
	return signal, background
}
