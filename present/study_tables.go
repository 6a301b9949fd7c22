package present

import (
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/format/export"
	"github.com/wilks-hep/wilks/internal/format/table"
	"github.com/wilks-hep/wilks/study"
)

func coordinateColumn[T any](rows rowsOf[T], label string, value func(T) float64) export.Column {
	name, unit := table.SplitUnit(label)
	return independent(rows.numbers(name, "", unit, value))
}

// Points has a row for each point of a grid.
func Points(r *study.GridResult) export.Table {
	rows := rowsOf[study.Point](r.Points)
	names := rows.words("name", func(p study.Point) string { return p.Name })
	names.Independent = len(r.Axes) == 0
	columns := export.Table{names}
	for i := range r.Labels {
		columns = append(columns, coordinateColumn(rows, r.Heading(i), func(p study.Point) float64 { return p.Values[i] }))
	}
	if len(r.Regions) > 0 {
		columns = append(columns, rows.words("region", func(p study.Point) string { return p.Region }))
	}
	return slices.Concat(columns,
		export.Table{
			rows.numbers("signal_events", "Events", "", func(p study.Point) float64 { return p.Events }),
			rows.numbers("p0_obs", `$p_0$`, "", func(p study.Point) float64 { return p.P0 }),
			rows.numbers("Z_obs", `$Z^{\mathrm{obs}}$`, "", func(p study.Point) float64 { return p.Z }),
			rows.numbers("Z_exp", `$Z^{\mathrm{exp}}$`, "", func(p study.Point) float64 { return p.ExpectedZ }),
			rows.numbers("CLs_obs", `$\mathrm{CL}_s^{\mathrm{obs}}$`, "", func(p study.Point) float64 { return p.CLs }),
			rows.numbers("CLs_exp", `$\mathrm{CL}_s^{\mathrm{exp}}$`, "", func(p study.Point) float64 { return p.ExpectedCLs[2] }),
			rows.numbers("limit_obs", `$\mu^{\mathrm{obs}}$`, "", func(p study.Point) float64 { return p.Limit }),
		},
		rows.band("limit_exp", `\mu`, "", func(p study.Point) infer.Band { return p.ExpectedLimit }),
		export.Table{
			rows.numbers("cross_section", `$\sigma^{\mathrm{theory}}$`, "pb", func(p study.Point) float64 { return p.CrossSection }),
			rows.numbers("cross_section_limit_obs", `$\sigma^{\mathrm{obs}}$`, "pb", func(p study.Point) float64 { return p.CrossSectionLimit }),
		},
		rows.band("cross_section_limit_exp", `\sigma`, "pb", func(p study.Point) infer.Band { return p.ExpectedCrossSectionLimit }),
		export.Table{rows.words("method", Method)})
}

// Contours has a row for each vertex of each line or, along one axis, for both ends of each range.
func Contours(r *study.GridResult) export.Table {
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
	columns := export.Table{
		rows.words("contour", func(v vertex) string { return v.contour }),
		rows.numbers("piece", "", "", func(v vertex) float64 { return float64(v.piece) }),
	}
	for k, axis := range r.Axes {
		columns = append(columns, coordinateColumn(rows, r.Heading(axis), func(v vertex) float64 { return v.at[k] }))
	}
	return columns
}

// Regions has a row for each bin of each of a grid's regions.
func Regions(r *study.GridResult) export.Table {
	type limit = study.RegionLimit
	rows := rowsOf[limit](r.Regions)
	return slices.Concat(
		export.Table{
			independent(rows.words("region", func(l limit) string { return l.Name })),
			independent(rows.words("channel", func(l limit) string { return l.Channel })),
			independent(rows.numbers("bin", "", "", func(l limit) float64 { return float64(l.Bin) })),
			rows.numbers("data", "", "", func(l limit) float64 { return l.Data }),
			rows.numbers("background", "", "", func(l limit) float64 { return l.Background }),
			rows.numbers("events_limit_obs", `$S^{\mathrm{obs}}$`, "", func(l limit) float64 { return l.Events }),
		},
		rows.band("events_limit_exp", "S", "", func(l limit) infer.Band { return l.ExpectedEvents }),
		export.Table{
			rows.numbers("visible_cross_section_limit_obs", `$\sigma_{\mathrm{vis}}^{\mathrm{obs}}$`, "fb", func(l limit) float64 { return l.Visible }),
			rows.numbers("visible_cross_section_limit_exp", `$\sigma_{\mathrm{vis}}^{\mathrm{exp}}$`, "fb", func(l limit) float64 { return l.ExpectedVisible[2] }),
			rows.words("method", func(l limit) string { return l.Method.String() }),
		})
}

// Reach has a row for each luminosity.
func Reach(r *study.ReachResult) export.Table {
	type point = study.ReachPoint
	rows := rowsOf[point](r.Points)
	return slices.Concat(
		export.Table{
			independent(rows.numbers("lumi", "Luminosity", "1/fb", func(p point) float64 { return p.Luminosity })),
			rows.numbers("Z_exp", `$Z^{\mathrm{exp}}$`, "", func(p point) float64 { return p.ExpectedZ }),
		},
		rows.band("limit_exp", `\mu`, "", func(p point) infer.Band { return p.ExpectedLimit }),
		export.Table{rows.words("method", func(p point) string { return p.Method.String() })})
}

// MassReach has a row for each luminosity of a grid.
func MassReach(r *study.GridReachResult) export.Table {
	type point = study.GridReachPoint
	rows := rowsOf[point](r.Points)
	_, unit := table.SplitUnit(r.Heading(r.Axes[0]))
	return export.Table{
		independent(rows.numbers("lumi", "Luminosity", "1/fb", func(p point) float64 { return p.Luminosity })),
		rows.numbers("mass_exclusion", "Exclusion", unit, func(p point) float64 { return p.Exclusion }),
		rows.numbers("mass_evidence", `$3\sigma$`, unit, func(p point) float64 { return p.Evidence }),
		rows.numbers("mass_discovery", `$5\sigma$`, unit, func(p point) float64 { return p.Discovery }),
		rows.words("method", func(p point) string { return p.Method.String() }),
	}
}

// Cuts has a row for each cut.
func Cuts(r *study.CutsResult) export.Table {
	rows := rowsOf[study.Cut](r.Points)
	return export.Table{
		independent(rows.numbers("low", "", "", func(c study.Cut) float64 { return c.Low })),
		independent(rows.numbers("high", "", "", func(c study.Cut) float64 { return c.High })),
		rows.numbers("signal", "", "", func(c study.Cut) float64 { return c.Signal }),
		rows.numbers("background", "", "", func(c study.Cut) float64 { return c.Background }),
		rows.numbers("background_error", `$\sigma_b$`, "", func(c study.Cut) float64 { return c.BackgroundError }),
		rows.numbers("signal_efficiency", `$\epsilon_s$`, "", func(c study.Cut) float64 { return c.SignalEfficiency }),
		rows.numbers("background_efficiency", `$\epsilon_b$`, "", func(c study.Cut) float64 { return c.BackgroundEfficiency }),
		rows.numbers("Z_exp", `$Z^{\mathrm{exp}}$`, "", func(c study.Cut) float64 { return c.ExpectedZ }),
	}
}

// Method says how a point's figures were found.
func Method(p study.Point) string {
	name := func(m infer.Method, approximate bool) string {
		if approximate {
			return "approximate"
		}
		return m.String()
	}
	test, limit := name(p.TestMethod, p.ApproximateTest), name(p.LimitMethod, p.ApproximateLimit)
	switch {
	case p.Error != "":
		return "failed"
	case test == limit:
		return test
	}
	return fmt.Sprintf("test %s, limit %s", test, limit)
}

// HEPData returns a grid's tables as a record for HEPData.
func HEPData(r *study.GridResult) []export.Entry {
	limits := fmt.Sprintf("Limits are at %.10g%% CL, by the CLs method.", 100*r.CL)
	return []export.Entry{
		{Name: "Signal points", Description: "The p-values and upper limits at each signal point. " + limits, Table: Filled(Points(r))},
		{Name: "Contours", Description: "Where exclusion, evidence and discovery begin and end. " + limits, Table: Filled(Contours(r))},
		{Name: "Regions", Description: "The upper limits on any signal in each bin of each region. " + limits, Table: Filled(Regions(r))},
	}
}
