package present

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present/table"
)

// state says why a parameter is not an ordinary free one, if it is not.
func state(p infer.FittedParameter) string {
	switch {
	case p.Fixed:
		return "fixed"
	case p.AtBound:
		return "at a bound"
	}
	return ""
}

// ParameterTable has a row for each parameter of a fit.
func ParameterTable(r *infer.FitResult) table.Table {
	type row = infer.FittedParameter
	rows := rowsOf[row](r.Parameters)
	end := func(side int) func(row) float64 {
		return func(p row) float64 { return cmp.Or(p.Interval, &[2]float64{math.NaN(), math.NaN()})[side] }
	}
	return table.Table{
		independent(rows.words("Parameter", func(p row) string { return p.Name })),
		rows.withErrors("Value", func(p row) float64 { return p.Value }, func(p row) float64 { return p.Error }),
		pullColumn(rows.plain("Pull", func(p row) float64 { return p.Pull })),
		pullColumn(rows.plain("Constraint", func(p row) float64 { return p.Constraint })),
		rows.plain("Interval from", end(0)), rows.plain("Interval to", end(1)),
		rows.words("State", state),
	}
}

// pullDecimals suits pulls and constraints, which are in units of an error.
const pullDecimals = 2

func pullColumn(c table.Column) table.Column {
	c.Decimals = pullDecimals
	return c
}

type yieldRow struct {
	channel, sample string
	pre, post       infer.Yield
}

// yieldRows lists a channel's samples, their total and any data.
func yieldRows(c infer.ChannelYields) (rows []yieldRow) {
	for i, y := range c.PreFit.Samples {
		rows = append(rows, yieldRow{c.Name, y.Name, y, c.PostFit.Samples[i]})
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

// ImpactTable has a row for each ranked parameter.
func ImpactTable(r *infer.RankResult) table.Table {
	type row = infer.Impact
	rows := rowsOf[row](r.Impacts)
	return table.Table{
		independent(rows.words("Parameter", func(i row) string { return i.Name })),
		rows.plain("Post-fit down", func(i row) float64 { return i.PostFit.Down }),
		rows.plain("Post-fit up", func(i row) float64 { return i.PostFit.Up }),
		rows.plain("Pre-fit down", func(i row) float64 { return i.PreFit.Down }),
		rows.plain("Pre-fit up", func(i row) float64 { return i.PreFit.Up }),
		pullColumn(rows.plain("Pull", func(i row) float64 { return i.Pull })),
		pullColumn(rows.plain("Constraint", func(i row) float64 { return i.Constraint })),
	}
}

// BreakdownTable has a row for each part of the signal strength's uncertainty.
func BreakdownTable(r *infer.RankResult) table.Table {
	type row = infer.GroupImpact
	rows := rowsOf[row](r.Parts())
	return table.Table{
		independent(rows.words("Source", func(g row) string { return g.Name })),
		rows.plain("Down", func(g row) float64 { return g.Down }),
		rows.plain("Up", func(g row) float64 { return g.Up }),
	}
}

// ScanTable has a row for each point of a scan.
func ScanTable(r *infer.ScanResult) table.Table {
	x := table.Column{Name: r.Axes[0].Name, Independent: true}
	rise := table.Column{Name: "twice_delta_nll", TeX: `$-2\Delta\ln L$`}
	if r.Line != nil {
		x.Values, rise.Values = r.Axes[0].Values, r.Line.Rise
		if r.Line.Statistical == nil {
			return table.Table{x, rise}
		}
		return table.Table{x, rise, {Name: "twice_delta_nll_stat", TeX: rise.TeX + " (stat.)", Values: r.Line.Statistical}}
	}
	y := table.Column{Name: r.Axes[1].Name, Independent: true}
	for i, row := range r.Plane.Rise {
		x.Values, rise.Values = append(x.Values, r.Axes[0].Values...), append(rise.Values, row...)
		y.Values = append(y.Values, slices.Repeat([]float64{r.Axes[1].Values[i]}, len(row))...)
	}
	return table.Table{x, y, rise}
}
