package present

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present/table"
)

type yieldRow struct {
	channel, sample string
	pre, post       infer.Yield
}

// yieldRows lists a channel's samples, the background if there is a signal, the total and any data.
func yieldRows(c infer.ChannelYields) (rows []yieldRow) {
	for i, y := range c.PreFit.Samples {
		rows = append(rows, yieldRow{c.Name, y.Name, y, c.PostFit.Samples[i]})
	}
	if hasSignal(c) {
		rows = append(rows, yieldRow{c.Name, "Total background", c.PreFit.Background, c.PostFit.Background})
	}
	rows = append(rows, yieldRow{c.Name, "Total", c.PreFit.Total, c.PostFit.Total})
	if c.Data != nil {
		data := infer.Yield{Sum: floats.Sum(c.Data), SumError: math.NaN()}
		rows = append(rows, yieldRow{c.Name, dataLabel(c.Asimov), data, data})
	}
	return rows
}

// YieldTable has a row for each sample of each channel, for their total and for the data.
func YieldTable(r *infer.FitResult) table.Table {
	type row = yieldRow
	rows := rowsOf[row](slices.Concat(each(r.Yields, yieldRows)...))
	return table.Table{
		independent(rows.words("Channel", func(y row) string { return y.channel })),
		independent(rows.words("Sample", func(y row) string { return y.sample })),
		rows.withErrors("Pre-fit", func(y row) float64 { return y.pre.Sum }, func(y row) float64 { return y.pre.SumError }),
		rows.withErrors("Post-fit", func(y row) float64 { return y.post.Sum }, func(y row) float64 { return y.post.SumError }),
	}
}

func yieldText(c infer.ChannelYields) (t Text) {
	t.Row(c.Name, "Pre-fit", "Post-fit")
	for _, y := range yieldRows(c) {
		t.Row("  "+y.sample, measured(y.pre.Sum, y.pre.SumError), measured(y.post.Sum, y.post.SumError))
	}
	if c.Blinded {
		t.Row("  Data", "blinded", "blinded")
	}
	return t
}

// validationRegionText compares the data of each validation region with its prediction. It is empty if there are none.
func validationRegionText(channels []infer.ChannelYields) (t Text) {
	for _, c := range only(channels, func(c infer.ChannelYields) bool { return c.Validation }) {
		if t == nil {
			t.Row("Validation region", dataLabel(hasAsimov(channels)), "Predicted", "Significance", "Largest in a bin")
		}
		total := c.PostFit.Total
		if c.Significance == nil {
			t.Row(c.Name, either(c.Blinded, "blinded", "-"), measured(total.Sum, total.SumError), "-", "-")
			continue
		}
		bins, largest := c.Significance.Bins, "-"
		if bin := floats.MaxIdx(each(bins, math.Abs)); len(bins) > 1 && isNumber(bins[bin]) {
			largest = fmt.Sprintf("%s in bin %d", inSigmas(bins[bin]), bin+1)
		}
		t.Row(c.Name, floats.Sum(c.Data), measured(total.Sum, total.SumError), inSigmas(c.Significance.Sum), largest)
	}
	return t
}

// channelsToDraw returns those that a page draws besides their totals. If all would make it large, they are the ones that fit worst.
func channelsToDraw(channels []infer.ChannelYields) (drawn []int, isAll bool) {
	const mostInFull, mostChosen, mostBins = 39, 12, 4000
	bins := func(i int) int { return len(channels[i].PreFit.Total.Bins) }
	drawn = only(indexed(len(channels), func(i int) int { return i }), func(i int) bool { return bins(i) > 1 && len(channels) > 1 })
	worst := pick(drawn, falling(len(drawn), func(k int) float64 { return misfit(channels[drawn[k]]) }))
	fitting := 0
	for total := 0; fitting < len(worst) && total < mostBins; fitting++ {
		total += bins(worst[fitting])
	}
	if fitting == len(drawn) && fitting <= mostInFull {
		return drawn, true
	}
	return worst[:min(fitting, mostChosen)], false
}

// misfit says how badly the fit describes a channel: by how many standard deviations the deviance of its bins is above their number.
// In a validation region it is the largest significance.
func misfit(c infer.ChannelYields) float64 {
	if c.Significance != nil {
		return slices.Max(each(c.Significance.Bins, func(z float64) float64 { return orZero(math.Abs(z)) }))
	}
	if c.Data == nil {
		return math.Inf(-1)
	}
	deviance, bins := 0.0, float64(len(c.Data))
	for bin, count := range c.Data {
		deviance += poissonDeviance(count, c.PostFit.Total.Bins[bin])
	}
	return (deviance - bins) / math.Sqrt(2*bins)
}
