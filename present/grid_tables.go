package present

import (
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/table"
	"github.com/wilks-hep/wilks/study"
)

// PointTable has a row for each point of a grid.
func PointTable(r *study.GridResult) table.Table {
	type point = study.Point
	rows := rowsOf[point](r.Points)
	names := rows.words("name", func(p point) string { return p.Name })
	names.Independent, names.Detail = len(r.Axes) == 0, true
	columns := table.Table{names}
	for i := range r.Labels {
		columns = append(columns, rows.coordinate(r.Heading(i), func(p point) float64 { return p.Values[i] }))
	}
	if len(r.Regions) > 0 {
		columns = append(columns, rows.words("region", func(p point) string { return p.Region }))
	}
	obs, inPicobarns := observedSuperscript(r), anyPoint(r, func(p point) bool { return isNumber(p.CrossSection) })
	columns = append(columns,
		detail(true, rows.numbers("signal_events", "Events", "", func(p point) float64 { return p.Events })),
		detail(true, rows.numbers("p0_obs", `$p_0$`, "", func(p point) float64 { return p.P0 })),
		rows.numbers("Z_obs", `$Z`+obs, "", func(p point) float64 { return p.Z }),
		rows.numbers("Z_exp", `$Z^{\mathrm{exp}}$`, "", func(p point) float64 { return p.ExpectedZ }),
		rows.numbers("CLs_obs", `$\mathrm{CL}_s`+obs, "", func(p point) float64 { return p.CLs }),
		detail(true, rows.numbers("CLs_exp", `$\mathrm{CL}_s^{\mathrm{exp}}$`, "", func(p point) float64 { return p.ExpectedCLs[median] })),
		detail(inPicobarns, rows.numbers("limit_obs", `$`+limitSymbol(r.Subject)+obs, "", func(p point) float64 { return p.Limit })))
	for _, c := range rows.band("limit_exp", limitSymbol(r.Subject), "", func(p point) infer.Band { return p.ExpectedLimit }) {
		columns = append(columns, detail(inPicobarns, c))
	}
	if anyPoint(r, hasLower) {
		columns = append(columns, rows.numbers("lower_limit_obs", `$`+lowerSymbol+obs, "", func(p point) float64 { return p.Lower.OrMissing().Limit }))
		columns = append(columns, rows.band("lower_limit_exp", lowerSymbol, "", func(p point) infer.Band { return p.Lower.OrMissing().ExpectedLimit })...)
	}
	columns = append(columns,
		rows.numbers("cross_section", `$\sigma^{\mathrm{theory}}$`, "pb", func(p point) float64 { return p.CrossSection }),
		rows.numbers("cross_section_limit_obs", `$\sigma`+obs, "pb", func(p point) float64 { return p.CrossSectionLimit }))
	columns = append(columns, rows.band("cross_section_limit_exp", `\sigma`, "pb", func(p point) infer.Band { return p.ExpectedCrossSectionLimit })...)
	return append(columns, rows.words("method", pointMethod)).In(r.CrossSectionUnit)
}

// limitSymbol is the TeX for an upper limit, and lowerSymbol for a lower one.
func limitSymbol(s study.Subject) string { return either(s.Null == nil, `\mu`, `\mathrm{upper}`) }

const lowerSymbol = `\mathrm{lower}`

// observedSuperscript ends the TeX heading of a result that comes from the data.
func observedSuperscript(r *study.GridResult) string {
	return `^{\mathrm{` + either(isAsimov(r), "Asimov", "obs") + `}}$`
}

// ContourTable has a row for each vertex of each line or, along one axis, for both ends of each range.
func ContourTable(r *study.GridResult) table.Table {
	type vertex struct {
		contour string
		piece   int
		at      [2]float64
	}
	var rows rowsOf[vertex]
	for _, c := range r.Contours {
		for i, span := range c.Ranges {
			rows = append(rows, vertex{c.Name, i + 1, [2]float64{span[0]}}, vertex{c.Name, i + 1, [2]float64{span[1]}})
		}
		for i, line := range c.Lines {
			for _, at := range line {
				rows = append(rows, vertex{c.Name, i + 1, at})
			}
		}
	}
	columns := table.Table{
		rows.words("contour", func(v vertex) string { return v.contour }),
		rows.plain("piece", func(v vertex) float64 { return float64(v.piece) }),
	}
	for k, axis := range r.Axes {
		columns = append(columns, rows.coordinate(r.Heading(axis), func(v vertex) float64 { return v.at[k] }))
	}
	return columns
}

// RegionTable has a row for each bin of each of a grid's regions.
func RegionTable(r *study.GridResult) table.Table {
	type limit = study.RegionLimit
	rows := rowsOf[limit](r.Regions)
	return slices.Concat(
		table.Table{
			independent(rows.words("region", func(l limit) string { return l.Name })),
			independent(rows.words("channel", func(l limit) string { return l.Channel })),
			independent(rows.plain("bin", func(l limit) float64 { return float64(l.Bin) })),
			rows.plain(either(isAsimov(r), "asimov_data", "data"), func(l limit) float64 { return l.Data }),
			rows.plain("background", func(l limit) float64 { return l.Background }),
			rows.numbers("events_limit_obs", `$S`+observedSuperscript(r), "", func(l limit) float64 { return l.Events }),
		},
		rows.band("events_limit_exp", "S", "", func(l limit) infer.Band { return l.ExpectedEvents }),
		table.Table{
			rows.numbers("visible_cross_section_limit_obs", `$\sigma_{\mathrm{vis}}`+observedSuperscript(r), "fb", func(l limit) float64 { return l.Visible }),
			rows.numbers("visible_cross_section_limit_exp", `$\sigma_{\mathrm{vis}}^{\mathrm{exp}}$`, "fb", func(l limit) float64 { return l.ExpectedVisible[median] }),
			rows.words("method", func(l limit) string { return l.Method.String() }),
		})
}

// pointMethod says how a point's figures were found.
func pointMethod(p study.Point) string {
	test := either(p.ApproximateTest, "approximate", p.TestMethod.String())
	limit := either(p.ApproximateLimit, "approximate", p.LimitMethod.String())
	switch {
	case p.Error != "":
		return "failed"
	case test == limit:
		return test
	}
	return fmt.Sprintf("test %s, limit %s", test, limit)
}

// HEPData returns a grid's tables as a submission for HEPData.
func HEPData(r *study.GridResult) table.Record {
	limits := "Limits are at " + round.Percent(r.CL) + " CL, by the CLs method."
	return table.Record{
		{Name: "Signal points", Description: "The p-values and upper limits at each signal point. " + limits, Table: PointTable(r)},
		{Name: "Contours", Description: "Where exclusion, evidence and discovery begin and end. " + limits, Table: ContourTable(r)},
		{Name: "Regions", Description: "The upper limits on any signal in each bin of each region. " + limits, Table: RegionTable(r)},
	}
}
