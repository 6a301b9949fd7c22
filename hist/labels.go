package hist

import (
	"fmt"
	"maps"
	"slices"

	"github.com/wilks-hep/wilks/internal/suggest"
)

// IsLabelled reports whether the labels identify the bins: none repeats, and every bin that holds
// anything has one. Other labels only decorate an axis.
func (h *Histogram) IsLabelled() bool {
	if h == nil || len(h.Labels) != len(h.Sums) {
		return false
	}
	seen := make(map[string]bool, len(h.Labels))
	for i, label := range h.Labels {
		if seen[label] || label == "" && h.Sums[i] != 0 {
			return false
		}
		seen[label] = label != ""
	}
	return slices.ContainsFunc(h.Labels, func(label string) bool { return label != "" })
}

// InOrderOf returns the histogram in the labelled bins of another. A label that it lacks was never filled,
// and is an empty bin; contents under a label that the other lacks are an error.
// Unless both are labelled, it returns the histogram as it is.
func (h *Histogram) InOrderOf(other *Histogram) (*Histogram, error) {
	if !h.IsLabelled() || !other.IsLabelled() {
		return h, nil
	}
	if err := h.Validate(); err != nil {
		return nil, err
	}
	to := other.Find(h.Labels)
	for i, label := range h.Labels {
		if to[i] < 0 && h.Sums[i] != 0 {
			return nil, fmt.Errorf("%s has contents in the bin %q, but the bins of %s are %s; give both the same labels",
				h.label(), label, other.label(), suggest.List(other.Labels))
		}
	}
	return h.Moved(to, other), nil
}

// Find returns the bin that has each of some labels, or -1. No bin has the empty label.
func (h *Histogram) Find(labels []string) []int {
	numbers := make(map[string]int, len(h.Labels))
	for i, label := range h.Labels {
		numbers[label] = i + 1
	}
	delete(numbers, "")
	bins := make([]int, len(labels))
	for i, label := range labels {
		bins[i] = numbers[label] - 1
	}
	return bins
}

// Align returns histograms that share their masks and their labels. A bin that any of them masks is empty in all.
// Labelled bins take the order of the first, followed by the labels that only later ones have.
// Those without labels are matched by position, which is an error where the labelled ones disagree on what
// each position is. A nil histogram stays nil.
func Align(histograms ...*Histogram) ([]*Histogram, error) {
	aligned := slices.Clone(histograms)
	if err := alignLabels(aligned); err != nil {
		return nil, err
	}
	masked := map[int]bool{}
	for _, h := range aligned {
		for i := 0; h != nil && i < len(h.Masked); i++ {
			masked[h.Masked[i]] = true
		}
	}
	keep := func(bin int) float64 {
		if masked[bin] {
			return 0
		}
		return 1
	}
	for i, h := range aligned {
		if h != nil && len(masked) > 0 {
			aligned[i] = h.ScaleBins(keep)
			aligned[i].Masked = slices.Sorted(maps.Keys(masked))
		}
	}
	return aligned, nil
}

func alignLabels(histograms []*Histogram) error {
	labelled := slices.DeleteFunc(slices.Clone(histograms), func(h *Histogram) bool { return !h.IsLabelled() })
	if len(labelled) < 2 {
		return nil
	}
	axis, err := unionOfLabels(labelled)
	if err != nil {
		return err
	}
	reordered := slices.IndexFunc(labelled, func(h *Histogram) bool { return labelConflict(h.Labels, axis.Labels) >= 0 })
	for i, h := range histograms {
		if reordered >= 0 && h != nil && !h.IsLabelled() && !h.isFlat() {
			other := labelled[reordered]
			return fmt.Errorf("%s has no bin labels, so its bins could be in the order of %s (%s) or of %s (%s); label them, or give those two one order",
				h.label(), axis.label(), suggest.List(labelled[0].Labels), other.label(), suggest.List(other.Labels))
		}
		if histograms[i], err = h.InOrderOf(axis); err != nil {
			return err
		}
	}
	return nil
}

// unionOfLabels returns a histogram that has the labels of all. It is the first, if that will do.
func unionOfLabels(labelled []*Histogram) (*Histogram, error) {
	var labels []string
	uses := map[string]int{}
	for _, h := range labelled {
		for _, label := range h.Labels {
			if label != "" && uses[label] == 0 {
				labels = append(labels, label)
			}
			uses[label]++
		}
	}
	// Whole sets of labels with nothing in common may be two spellings of the same bins.
	for _, h := range labelled {
		if len(h.Labels) < 2 || slices.ContainsFunc(h.Labels, func(label string) bool { return label == "" || uses[label] > 1 }) {
			continue
		}
		for _, other := range labelled {
			if other != h && len(other.Labels) == len(h.Labels) {
				return nil, fmt.Errorf("%s has the bins %s and %s has %s, which may be other bins or other names for the same; "+
					"give them the same labels, or add :unlabelled after the name of one to match them by position",
					h.label(), suggest.List(h.Labels), other.label(), suggest.List(other.Labels))
			}
		}
	}
	first := labelled[0]
	if !slices.Contains(first.Find(labels), -1) {
		return first, nil
	}
	return &Histogram{Name: first.Name, Labels: labels, Sums: make([]float64, len(labels))}, nil
}

// labelConflict returns the first bin that has one label in a and another in b, or -1.
func labelConflict(a, b []string) int {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] && a[i] != "" && b[i] != "" {
			return i
		}
	}
	return -1
}

// isFlat reports whether all bins are alike, so that their order does not matter.
func (h *Histogram) isFlat() bool {
	varies := func(values []float64) bool { return len(values) > 0 && slices.Min(values) != slices.Max(values) }
	return !varies(h.Sums) && !varies(h.Variances) &&
		!slices.ContainsFunc(h.Systematics, func(s Systematic) bool { return varies(s.Up) || varies(s.Down) })
}
