package present

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/format/export"
)

// State says why a parameter is not an ordinary free one, if it is not.
func State(p infer.FittedParameter) string {
	switch {
	case p.Fixed:
		return "fixed"
	case p.AtBound:
		return "at a bound"
	}
	return ""
}

// Parameters has a row for each parameter of a fit.
func Parameters(parameters []infer.FittedParameter) export.Table {
	type row = infer.FittedParameter
	rows := rowsOf[row](parameters)
	end := func(side int) func(row) float64 {
		return func(p row) float64 {
			if p.Interval == nil {
				return math.NaN()
			}
			return p.Interval[side]
		}
	}
	return export.Table{
		independent(rows.words("Parameter", func(p row) string { return p.Name })),
		rows.withErrors("Value", func(p row) (_, _ float64) { return p.Value, p.Error }),
		rows.numbers("Pull", "", "", func(p row) float64 { return p.Pull }),
		rows.numbers("Constraint", "", "", func(p row) float64 { return p.Constraint }),
		rows.numbers("Interval from", "", "", end(0)), rows.numbers("Interval to", "", "", end(1)),
		rows.words("State", State),
	}
}

// Yields has a row for each sample of each channel, for their total and for the data.
func Yields(channels []infer.ChannelYields) export.Table {
	type row struct {
		channel, sample string
		pre, post       infer.Yield
	}
	var rows rowsOf[row]
	for _, c := range channels {
		for i, y := range c.PreFit.Samples {
			rows = append(rows, row{c.Name, y.Name, y, c.PostFit.Samples[i]})
		}
		rows = append(rows, row{c.Name, "Total", c.PreFit.Total, c.PostFit.Total})
		if c.Data != nil {
			data := infer.Yield{Sum: floats.Sum(c.Data), SumError: math.NaN()}
			rows = append(rows, row{c.Name, "Data", data, data})
		}
	}
	return export.Table{
		independent(rows.words("Channel", func(r row) string { return r.channel })),
		independent(rows.words("Sample", func(r row) string { return r.sample })),
		rows.withErrors("Pre-fit", func(r row) (_, _ float64) { return r.pre.Sum, r.pre.SumError }),
		rows.withErrors("Post-fit", func(r row) (_, _ float64) { return r.post.Sum, r.post.SumError }),
	}
}

// Impacts has a row for each ranked parameter.
func Impacts(r *infer.RankResult) export.Table {
	type row = infer.Impact
	rows := rowsOf[row](r.Impacts)
	return export.Table{
		independent(rows.words("Parameter", func(i row) string { return i.Name })),
		rows.numbers("Post-fit down", "", "", func(i row) float64 { return i.PostFit.Down }),
		rows.numbers("Post-fit up", "", "", func(i row) float64 { return i.PostFit.Up }),
		rows.numbers("Pre-fit down", "", "", func(i row) float64 { return i.PreFit.Down }),
		rows.numbers("Pre-fit up", "", "", func(i row) float64 { return i.PreFit.Up }),
		rows.numbers("Pull", "", "", func(i row) float64 { return i.Pull }),
		rows.numbers("Constraint", "", "", func(i row) float64 { return i.Constraint }),
	}
}

// Breakdown has a row for each part of the signal strength's uncertainty.
func Breakdown(r *infer.RankResult) export.Table {
	type row = infer.GroupImpact
	rows := rowsOf[row](r.Parts())
	return export.Table{
		independent(rows.words("Source", func(g row) string { return g.Name })),
		rows.numbers("Down", "", "", func(g row) float64 { return g.Down }),
		rows.numbers("Up", "", "", func(g row) float64 { return g.Up }),
	}
}

// Scan has a row for each point of a scan.
func Scan(r *infer.ScanResult) export.Table {
	x := export.Column{Name: r.Axes[0].Name, Independent: true}
	rise := export.Column{Name: "twice_delta_nll", TeX: `$-2\Delta\ln L$`}
	if r.Line != nil {
		x.Values, rise.Values = r.Axes[0].Values, r.Line.Rise
		if r.Line.Statistical == nil {
			return export.Table{x, rise}
		}
		return export.Table{x, rise, {Name: "twice_delta_nll_stat", TeX: rise.TeX + " (stat.)", Values: r.Line.Statistical}}
	}
	y := export.Column{Name: r.Axes[1].Name, Independent: true}
	for i, row := range r.Plane.Rise {
		x.Values, rise.Values = append(x.Values, r.Axes[0].Values...), append(rise.Values, row...)
		y.Values = append(y.Values, slices.Repeat([]float64{r.Axes[1].Values[i]}, len(row))...)
	}
	return export.Table{x, y, rise}
}
