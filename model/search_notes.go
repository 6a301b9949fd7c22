package model

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/suggest"
)

func (m *Model) note(channel, format string, args ...any) {
	m.Notes = append(m.Notes, fmt.Sprintf("channel %q: ", channel)+fmt.Sprintf(format, args...))
}

func (b builder) note(format string, args ...any) { b.model.note(b.Name, format, args...) }

// noteOutside says when much of a sample lies beyond its histogram's edges.
func (m *Model) noteOutside(channel, sample string, h *hist.Histogram) {
	if share := h.Outside(); share != "" {
		m.note(channel, "%q has %s, which is left out", sample, share)
	}
}

// noteLeftOut reports the underflow and overflow of a sample, unless the binning takes them in or stops short of them.
func (b builder) noteLeftOut(sample string, h *hist.Histogram) {
	open := *h
	if b.asked.Underflow || b.asked.Bounds[0] > 0 {
		open.Underflow = hist.Bin{}
	}
	if b.asked.Overflow || b.asked.Bounds[len(b.asked.Bounds)-1] < len(h.Sums) {
		open.Overflow = hist.Bin{}
	}
	b.model.noteOutside(b.Name, sample, &open)
}

// noteMergedSignal says how much of a signal lay in bins without background, which were merged.
// stated is its histogram before it took the region's bins, and aligned after.
func (b builder) noteMergedSignal(sample string, stated, aligned *hist.Histogram) {
	sums := aligned.Join(b.asked).Sums
	held := 0.0
	for _, i := range b.merged {
		held += math.Abs(sums[i])
	}
	for _, i := range stated.Find(missingFrom(b.axis, stated)) {
		held += math.Abs(stated.Sums[i])
	}
	if held > 0 {
		b.note("the bins that were merged for want of background held %.3g events of %q, %.3g%% of that signal",
			held, sample, 100*held/floats.Norm(sums, 1))
	}
}

// isNoise reports whether a variation's shifts are within what its statistical errors would give by chance. That is judged
// only for one that has clearly fewer events than the nominal histogram: one that weights the same events shares their errors.
func isNoise(varied, nominal *hist.Histogram) bool {
	const fewerEvents, chiSquarePerBin = 1.5, 2
	own, usual := varied.Total(), nominal.Total()
	if nominal.Variances == nil || own.Variance*usual.Sum*usual.Sum <= fewerEvents*usual.Variance*own.Sum*own.Sum {
		return false
	}
	chiSquare, bins := 0.0, 0.0
	for i, variance := range varied.Variances {
		if shift := varied.Sums[i] - nominal.Sums[i]; variance > 0 {
			chiSquare += shift * shift / variance
			bins++
		}
	}
	return chiSquare > 0 && chiSquare < chiSquarePerBin*bins
}

// noteInputs reports what the region's backgrounds and data lack, or hold in vain.
func (b builder) noteInputs(samples []Sample) {
	for i, p := range b.Backgrounds {
		b.noteLeftOut(samples[i].Name, p.Histogram)
	}
	if b.axis.Masked != nil {
		b.note("a histogram masks %s, so every sample and the data are left out there", describeBins(b.axis.Masked, b.axis.Edges))
	}
	if b.Data == nil {
		return
	}
	b.noteLeftOut("data", b.Data)
	if b.Data.Systematics != nil {
		b.note("the data are taken as plain counts, so the systematic errors stored with them are not used")
	}
	if lacking := missingFrom(b.statedData(), b.axis); lacking != nil {
		b.note("the data have no bin %s, which is taken as no events there", suggest.List(lacking))
	}
}
