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
	// stated holds the histograms before they were aligned: the backgrounds, their variations, the data and the Axis.
	// statedTotal is the sum of those backgrounds.
	stated      []*hist.Histogram
	statedTotal *hist.Histogram
	// axis is a histogram whose bins all others must have, and masked lists those of them that are left out.
	axis   *hist.Histogram
	masked []int
	// asked is the user's binning, and partition the same with the bins without background merged, if the region merges.
	asked, partition hist.Partition
	merges           bool
	// negative lists the asked bins whose background total is negative, and merged those that joined a neighbour.
	negative, merged []int
	// total is the summed background in the final bins.
	total *hist.Histogram
	notes []string
}

func newRegion(stated Region) (*region, error) {
	r := &region{Region: stated}
	if len(r.Backgrounds) == 0 {
		return nil, errors.New("it has no background; add one, if only of zeros")
	}
	if err := r.align(); err != nil {
		return nil, err
	}
	var nominal []*hist.Histogram
	for _, p := range r.Backgrounds {
		nominal = append(nominal, p.Histogram)
	}
	total, err := hist.Sum("background", nominal...)
	if err != nil {
		return nil, err
	}
	if r.asked, err = r.axis.Partition(r.Binning); err != nil {
		return nil, err
	}
	if r.Data != nil {
		if err := r.checkData(total); err != nil {
			return nil, err
		}
	}
	simulated := total.Edges != nil || total.Axes != nil || total.Labels != nil || total.TotalVariances() != nil
	r.merges, r.masked = simulated && !r.KeepEmptyBins && r.Covariance == nil, total.Masked
	total.Edges, total.Labels = r.axis.Edges, r.axis.Labels
	r.chooseBins(total.Join(r.asked))
	r.total = r.backgroundBins(total)
	return r, nil
}

// chooseBins sets the final partition from the total background in the asked bins. A bin without
// background joins the bin below it, or the one above if there is no background below.
func (r *region) chooseBins(total *hist.Histogram) {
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
	if !r.merges || empty == nil || len(empty) == len(total.Sums) {
		return
	}
	r.merged = empty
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
// A bin whose total is negative loses its yield, but keeps its statistical error.
func (r *region) backgroundBins(h *hist.Histogram) *hist.Histogram {
	if r.negative == nil {
		return h.Join(r.partition)
	}
	asked := h.Join(r.asked)
	for _, i := range r.negative {
		asked.Sums[i] = 0
		for _, s := range asked.Systematics {
			s.Up[i], s.Down[i] = 0, 0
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
