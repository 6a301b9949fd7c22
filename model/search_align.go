package model

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// histogramsOf returns a copy of the processes, and the place in that copy of each histogram.
// The nominal ones come first.
func histogramsOf(processes []Process) (copied []Process, places []**hist.Histogram, err error) {
	copied = slices.Clone(processes)
	for i := range copied {
		places = append(places, &copied[i].Histogram)
	}
	for i := range copied {
		p := &copied[i]
		if p.Histogram == nil || slices.ContainsFunc(p.Variations, func(v Variation) bool { return v.Up == nil }) {
			return nil, nil, fmt.Errorf("sample %q lacks a histogram", p.Name)
		}
		p.Variations = slices.Clone(p.Variations)
		for k := range p.Variations {
			places = append(places, &p.Variations[k].Up, &p.Variations[k].Down)
		}
	}
	return copied, places, nil
}

// align gives all of the region's histograms the same bins, or says how they differ.
func (r *region) align() error {
	backgrounds, places, err := histogramsOf(r.Backgrounds)
	if err != nil {
		return err
	}
	r.Backgrounds, places = backgrounds, append(places, &r.Data, &r.Axis)
	for _, place := range places {
		r.stated = append(r.stated, *place)
	}
	aligned, err := hist.Align(r.stated...)
	if err != nil {
		return err
	}
	r.axis = aligned[0]
	for i, h := range slices.Backward(aligned) {
		if *places[i] = h; h != nil && (h.Edges != nil || h.Axes != nil) {
			r.axis = h
		}
	}
	for _, h := range aligned {
		if h == nil {
			continue
		}
		if err := cmp.Or(h.Validate(), r.axis.Validate(), h.SameBins(r.axis)); err != nil {
			return err
		}
	}
	// Some histograms may have edges and others labels.
	axis := *r.axis
	if i := slices.IndexFunc(aligned, (*hist.Histogram).IsLabelled); i >= 0 {
		axis.Labels = aligned[i].Labels
	}
	r.axis = &axis
	if r.statedTotal, err = hist.Sum("background", r.stated[:len(backgrounds)]...); err != nil {
		return err
	}
	return r.checkSpelling(r.statedData())
}

func (r *region) statedData() *hist.Histogram { return r.stated[len(r.stated)-2] }

// checkSpelling refuses data or a signal that has as many labels as the backgrounds, but not the same.
// Taken as they stand, its events would have no background, and a background no events.
func (r *region) checkSpelling(h *hist.Histogram) error {
	extra, lacking := missingFrom(r.statedTotal, h), missingFrom(h, r.statedTotal)
	if len(extra) > 0 && len(extra) == len(lacking) {
		return fmt.Errorf("%q has %s where the backgrounds have %s, which may be other bins or other names for the same; give them the same labels",
			h.Name, suggest.List(extra), suggest.List(lacking))
	}
	return nil
}

// missingFrom returns the labels of another histogram that h lacks, if both are labelled.
func missingFrom(h, other *hist.Histogram) (labels []string) {
	if !h.IsLabelled() || !other.IsLabelled() {
		return nil
	}
	for i, bin := range h.Find(other.Labels) {
		if bin < 0 && other.Labels[i] != "" {
			labels = append(labels, other.Labels[i])
		}
	}
	return labels
}

// alignSignal returns the processes with their histograms in the region's own bins.
func (r *region) alignSignal(processes []Process) ([]Process, error) {
	processes, places, err := histogramsOf(processes)
	if err != nil {
		return nil, err
	}
	for _, place := range places {
		if *place == nil {
			continue
		}
		if *place, err = r.inOwnBins(*place); err != nil {
			return nil, err
		}
	}
	return processes, nil
}

func (r *region) inOwnBins(h *hist.Histogram) (*hist.Histogram, error) {
	aligned, err := hist.Align(append(slices.Clip(r.stated), h)...)
	if err = cmp.Or(h.Validate(), err, r.checkSpelling(h)); err != nil {
		return nil, err
	}
	h = aligned[len(r.stated)]
	if err := checkMask(h, r.axis); err != nil {
		return nil, err
	}
	// A label that only the signal has is one more bin without background, and so joins the last.
	if r.merges && missingFrom(r.axis, h) != nil {
		to := r.axis.Find(h.Labels)
		for i, bin := range to {
			if bin < 0 {
				to[i] = len(r.axis.Sums) - 1
			}
		}
		return h.Moved(to, r.axis), nil
	}
	if h, err = h.InOrderOf(r.axis); err != nil {
		return nil, err
	}
	return h, h.SameBins(r.axis)
}

// checkMask refuses a signal that masks more bins than the backgrounds do. Their bins cannot depend on the signal.
func checkMask(signal, axis *hist.Histogram) error {
	if len(signal.Masked) > len(axis.Masked) {
		return fmt.Errorf("%q masks %s, where it may be empty or unknown, but the backgrounds do not; mask the same bins in a background, or none in the signal",
			signal.Name, describeBins(signal.Masked, signal.Edges))
	}
	return nil
}
