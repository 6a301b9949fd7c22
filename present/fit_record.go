package present

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present/table"
)

// CorrelationTable has a row for each pair of parameters, in both orders, as HEPData draws a matrix from.
func CorrelationTable(r *infer.FitResult) table.Table {
	return correlationTable(r.Correlation, mostCorrelated(r, len(r.Correlation.Names)))
}

func correlationTable(c infer.Correlation, shown []int) table.Table {
	var pairs rowsOf[[2]int]
	for _, i := range shown {
		for _, j := range shown {
			pairs = append(pairs, [2]int{i, j})
		}
	}
	values := pairs.plain("Correlation", func(pair [2]int) float64 { return c.Matrix[pair[0]][pair[1]] })
	values.Decimals = 3
	return table.Table{
		independent(pairs.words("First parameter", func(pair [2]int) string { return c.Names[pair[0]] })),
		independent(pairs.words("Second parameter", func(pair [2]int) string { return c.Names[pair[1]] })),
		values,
	}
}

// A channelBin is a row of a table of bins.
type channelBin struct {
	*infer.ChannelYields
	bin int
}

func (b channelBin) of(values []float64) float64 {
	if b.bin >= len(values) {
		return math.NaN()
	}
	return values[b.bin]
}

// BinTable has a row for each bin of each channel, with its data and each sample's yield before and after the fit.
func BinTable(r *infer.FitResult) table.Table {
	rows := binsOf(r.Yields)
	return slices.Concat(
		table.Table{independent(rows.words("Channel", func(b channelBin) string { return b.Name })), binColumn(rows)},
		binYields(r.Yields, rows))
}

func binsOf(channels []infer.ChannelYields) (rows rowsOf[channelBin]) {
	for i := range channels {
		for bin := range channels[i].PreFit.Total.Bins {
			rows = append(rows, channelBin{&channels[i], bin})
		}
	}
	return rows
}

// binColumn gives the bins' edges, or else their labels or numbers.
func binColumn(rows rowsOf[channelBin]) table.Column {
	if slices.ContainsFunc(rows, func(b channelBin) bool { return b.Labels != nil }) {
		return independent(rows.words("Bin", func(b channelBin) string {
			if b.bin < len(b.Labels) {
				return b.Labels[b.bin]
			}
			return strconv.Itoa(b.bin + 1)
		}))
	}
	if slices.ContainsFunc(rows, func(b channelBin) bool { return len(b.Edges) != len(b.PreFit.Total.Bins)+1 }) {
		return independent(rows.plain("Bin", func(b channelBin) float64 { return float64(b.bin + 1) }))
	}
	edges := independent(rows.plain("Bin", func(b channelBin) float64 { return b.Edges[b.bin] }))
	edges.High = each(rows, func(b channelBin) float64 { return b.Edges[b.bin+1] })
	return edges
}

func binYields(channels []infer.ChannelYields, rows rowsOf[channelBin]) table.Table {
	columns := table.Table{rows.plain(dataLabel(hasAsimov(channels)), func(b channelBin) float64 { return b.of(b.Data) })}
	var samples []string
	for _, c := range channels {
		for _, y := range c.PreFit.Samples {
			if !slices.Contains(samples, y.Name) {
				samples = append(samples, y.Name)
			}
		}
	}
	for _, postFit := range []bool{false, true} {
		add := func(name string, find func(infer.Prediction) infer.Yield) {
			yield := func(b channelBin) infer.Yield { return find(either(postFit, b.PostFit, b.PreFit)) }
			columns = append(columns, detail(!postFit, rows.withErrors(either(postFit, "Post-fit ", "Pre-fit ")+name,
				func(b channelBin) float64 { return b.of(yield(b).Bins) }, func(b channelBin) float64 { return b.of(yield(b).Errors) })))
		}
		for _, name := range samples {
			add(name, func(p infer.Prediction) (y infer.Yield) {
				if i := slices.IndexFunc(p.Samples, func(y infer.Yield) bool { return y.Name == name }); i >= 0 {
					y = p.Samples[i]
				}
				return y
			})
		}
		if slices.ContainsFunc(channels, hasSignal) {
			add("total background", func(p infer.Prediction) infer.Yield { return p.Background })
		}
		add("total", func(p infer.Prediction) infer.Yield { return p.Total })
	}
	return append(columns, pullColumn(rows.plain("Significance", func(b channelBin) float64 { return b.of(cmp.Or(b.Significance, &infer.Significance{}).Bins) })))
}

// FitHEPData returns a fit's tables as a submission for HEPData.
func FitHEPData(r *infer.FitResult) table.Record {
	const mostCorrelations, longestName = 150, 40 // which keep a file under HEPData's 10 MB, and a table's name under its 64 characters
	const errors = " Pre-fit errors come from the constraints, and post-fit ones from the fit's covariance."
	c := r.Correlation
	kept, among := min(len(c.Names), mostCorrelations), max(len(c.Names), c.Among)
	which := either(among > kept, fmt.Sprintf("the %d most correlated of %d parameters", kept, among), "the parameters")
	record := table.Record{
		{Name: "Parameters", Description: "The best fit, with Hessian errors and 68% profile intervals.", Table: ParameterTable(r)},
		{Name: "Correlations of the parameters of interest", Description: "Their correlations at the best fit.", Table: correlationTable(c, correlatedPOIs(r))},
		{Name: "Correlations", Description: "The correlations of " + which + " at the best fit.", Table: correlationTable(c, mostCorrelated(r, mostCorrelations))},
		{Name: "Fit by channel", Description: "The best fit of " + r.POI + " in each channel, with Hessian errors and 68% profile intervals.", Table: CompatibilityTable(r)},
		{Name: "Yields", Description: "The events of each sample in each channel." + errors, Table: YieldTable(r)},
	}
	for i, c := range r.Yields {
		one, name := r.Yields[i:i+1], []rune(c.Name)
		rows := binsOf(one)
		record = append(record, table.Entry{
			Name:        fmt.Sprintf("Channel %d: %s", i+1, string(name[:min(len(name), longestName)])),
			Description: "The events in each bin of " + c.Name + either(c.Validation, ", a validation region that is not fitted.", ".") + errors,
			Table:       append(table.Table{binColumn(rows)}, binYields(one, rows)...),
		})
	}
	return record
}
