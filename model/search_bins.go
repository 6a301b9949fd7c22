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
	// axis is a histogram whose bins all others must have.
	axis *hist.Histogram
	// asked is the user's binning. If the region merges, merging then joins the bins without background to their neighbours.
	asked   hist.Partition
	merging *hist.Partition
	merges  bool
	// negative lists the asked bins whose background total is negative, and merged those that joined a neighbour.
	negative, merged []int
	// plain counts the backgrounds that have no scale, which come first.
	plain int
	// densities holds the backgrounds that have one, which are not among the Backgrounds. hasStandIn says that there are no others.
	densities  []Process
	hasStandIn bool
	// total is the summed background in the final bins, where the parameters start.
	total *hist.Histogram
}

// chooseBins checks the region's histograms, and sets its final bins.
func (b builder) chooseBins() error {
	if len(b.Backgrounds) == 0 {
		return errors.New("it has no background; add one, if only of zeros")
	}
	if err := b.align(); err != nil {
		return err
	}
	terms, err := b.backgroundsAtStart()
	if err != nil {
		return err
	}
	total, err := hist.Sum("background", terms...)
	if err != nil {
		return err
	}
	if b.asked, err = b.axis.Partition(b.Binning); err != nil {
		return err
	}
	if b.Data != nil {
		if err := b.checkData(total); err != nil {
			return err
		}
	}
	simulated := total.Edges != nil || total.Axes != nil || total.Labels != nil || total.TotalVariances() != nil
	b.merges = simulated && !b.KeepEmptyBins && b.Covariance == nil
	total.Edges, total.Labels = b.axis.Edges, b.axis.Labels
	b.mergeEmptyBins(total.Join(b.asked), terms[b.plain:])
	b.total = b.backgroundBins(total)
	return nil
}

// backgroundsAtStart returns the backgrounds' histograms, each times its scale where the parameters start.
func (b builder) backgroundsAtStart() (terms []*hist.Histogram, err error) {
	for _, p := range b.Backgrounds {
		scale, err := b.startOf(p)
		if err != nil {
			return nil, err
		}
		if scale != 1 && b.Covariance != nil {
			return nil, fmt.Errorf("the scale of %q starts at %g, so the covariance may be that of its yields before or after it; let the scale start at 1", p.Name, scale)
		}
		if scale != 1 {
			p.Histogram = p.Histogram.Scale(scale)
		}
		terms = append(terms, p.Histogram)
	}
	return terms, nil
}

// mergeEmptyBins judges the total background in the asked bins. A bin without background joins
// the bin below it, or the one above if there is no background below. A total that one of the scaled backgrounds
// makes negative is no fluctuation, so its bin stays for CheckStart to judge.
func (b builder) mergeEmptyBins(total *hist.Histogram, scaled []*hist.Histogram) {
	isMeant := make([]bool, len(total.Sums))
	for _, h := range scaled {
		for i, sum := range h.Join(b.asked).Sums {
			isMeant[i] = isMeant[i] || sum < 0 && total.Sums[i] < 0
		}
	}
	var empty, filled []int
	for i, sum := range total.Sums {
		if sum < 0 && !isMeant[i] {
			b.negative = append(b.negative, i)
		}
		if sum > 0 || isMeant[i] {
			filled = append(filled, i)
		} else {
			empty = append(empty, i)
		}
	}
	if b.negative != nil {
		b.note("the background total is negative in %s, so the backgrounds and their variations are set to zero there",
			describeBins(b.negative, total.Edges))
	}
	if b.merges && empty != nil && filled != nil {
		b.merged, b.merging = empty, &hist.Partition{Bounds: slices.Concat([]int{0}, filled[1:], []int{len(total.Sums)})}
		b.note("there are no background events in %s; merging with the neighbours leaves %d of %d bins (\"rebin none\" keeps them all)",
			describeBins(empty, total.Edges), len(filled), len(total.Sums))
	}
}

// finalBins returns a histogram in the final bins. It first empties some of the asked bins, all but their statistical errors.
func (r *region) finalBins(h *hist.Histogram, emptied ...int) *hist.Histogram {
	h = h.Join(r.asked)
	for _, i := range emptied {
		h.Sums[i] = 0
		for _, s := range h.Systematics {
			s.Up[i], s.Down[i] = 0, 0
		}
	}
	if r.merging != nil {
		return h.Join(*r.merging)
	}
	return h
}

// backgroundBins is finalBins for a background, or one of its variations or errors.
func (r *region) backgroundBins(h *hist.Histogram) *hist.Histogram {
	return r.finalBins(h, r.negative...)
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
