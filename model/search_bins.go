package model

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/hist"
)

// A region is a Region with its final bins.
type region struct {
	Region
	// axis is a histogram whose bins all others must have.
	axis *hist.Histogram
	// asked is the user's binning, and partition the same with the bins without background merged.
	asked, partition hist.Partition
	// negative lists the asked bins whose background total is negative.
	negative []int
	// total is the summed background in the final bins.
	total *hist.Histogram
	notes []string
}

func newRegion(stated Region) (*region, error) {
	r := &region{Region: stated}
	if len(r.Backgrounds) == 0 {
		return nil, errors.New("it has no background; add one, if only of zeros")
	}
	var nominal []*hist.Histogram
	for _, p := range r.Backgrounds {
		nominal = append(nominal, p.Histogram)
	}
	r.axis = nominal[0]
	for _, h := range slices.Backward(append(slices.Clip(nominal), r.Data, r.Axis)) {
		if h != nil && (h.Edges != nil || h.Axes != nil) {
			r.axis = h
		}
	}
	if err := r.check(r.Backgrounds); err != nil {
		return nil, err
	}
	if err := r.checkData(); err != nil {
		return nil, err
	}
	total, err := hist.Sum("background", nominal...)
	if err != nil {
		return nil, err
	}
	if r.asked, err = r.axis.Partition(r.Binning); err != nil {
		return nil, err
	}
	simulated := total.Edges != nil || total.Axes != nil || total.Variances != nil
	total.Edges = r.axis.Edges
	r.chooseBins(total.Join(r.asked), simulated && !r.KeepEmptyBins && r.Covariance == nil)
	r.total = r.backgroundBins(total)
	return r, nil
}

// check requires that every histogram of the processes is sound and has the region's bins.
func (r *region) check(processes []Process) error {
	for _, p := range processes {
		all := []*hist.Histogram{p.Histogram}
		for _, v := range p.Variations {
			if all = append(all, v.Up); v.Down != nil {
				all = append(all, v.Down)
			}
		}
		if r.axis == nil || slices.Contains(all, nil) {
			return fmt.Errorf("sample %q lacks a histogram", p.Name)
		}
		for _, h := range all {
			if err := r.checkBins(h); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *region) checkBins(h *hist.Histogram) error {
	if err := errors.Join(h.Validate(), r.axis.Validate()); err != nil {
		return err
	}
	return h.SameBins(r.axis)
}

func (r *region) checkData() error {
	if r.Data == nil {
		return nil
	}
	if err := r.checkBins(r.Data); err != nil {
		return err
	}
	if i := slices.IndexFunc(r.Data.Sums, func(n float64) bool { return n < 0 }); i >= 0 {
		return fmt.Errorf("data: bin %d holds %g; a count cannot be negative", i+1, r.Data.Sums[i])
	}
	return nil
}

// chooseBins sets the final partition from the total background in the asked bins. A bin without
// background joins the bin below it, or the one above if there is no background below.
func (r *region) chooseBins(total *hist.Histogram, merge bool) {
	var empty []int
	for i, sum := range total.Sums {
		if sum < 0 {
			r.negative = append(r.negative, i)
		}
		if sum <= 0 {
			empty = append(empty, i)
		}
	}
	if r.negative != nil {
		r.note("the background total is negative in %s, so the backgrounds and their variations are set to zero there",
			describeBins(r.negative, total.Edges))
	}
	r.partition = r.asked
	if !merge || empty == nil || len(empty) == len(total.Sums) {
		return
	}
	var bounds []int
	for i, sum := range total.Sums {
		if sum > 0 {
			bounds = append(bounds, r.asked.Bounds[i])
		}
	}
	bounds[0] = r.asked.Bounds[0]
	r.partition.Bounds = append(bounds, r.asked.Bounds[len(total.Sums)]) //nolint:gocritic // bounds is not used again.
	r.note("there are no background events in %s; merging with the neighbours leaves %d of %d bins (\"rebin none\" keeps them all)",
		describeBins(empty, total.Edges), len(bounds), len(total.Sums))
}

// backgroundBins returns a background, or one of its variations or errors, in the final bins.
func (r *region) backgroundBins(h *hist.Histogram) *hist.Histogram {
	if r.negative == nil {
		return h.Join(r.partition)
	}
	asked := h.Join(r.asked)
	for _, i := range r.negative {
		if asked.Sums[i] = 0; asked.Variances != nil {
			asked.Variances[i] = 0
		}
	}
	merged := make([]int, len(r.partition.Bounds))
	for i, bound := range r.partition.Bounds {
		merged[i], _ = slices.BinarySearch(r.asked.Bounds, bound)
	}
	return asked.Join(hist.Partition{Bounds: merged})
}

func (r *region) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf("channel %q: ", r.Name)+fmt.Sprintf(format, args...))
}

// describeBins names runs of bins, from 1, with their edges: "bins 3 (20 to 30), 7-9 (60 to 90)".
func describeBins(bins []int, edges []float64) string {
	const maxRuns = 10
	var runs []string
	for i := 0; i < len(bins); i++ {
		if len(runs) == maxRuns {
			runs = append(runs, fmt.Sprintf("and %d more", len(bins)-i))
			break
		}
		first := bins[i]
		for i+1 < len(bins) && bins[i+1] == bins[i]+1 {
			i++
		}
		run := fmt.Sprint(first + 1)
		if bins[i] > first {
			run += fmt.Sprint("-", bins[i]+1)
		}
		if edges != nil {
			run += fmt.Sprintf(" (%.6g to %.6g)", edges[first], edges[bins[i]+1])
		}
		runs = append(runs, run)
	}
	if len(bins) == 1 {
		return "bin " + runs[0]
	}
	return "bins " + strings.Join(runs, ", ")
}
