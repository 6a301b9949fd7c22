package cli

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/format/export"
	"github.com/wilks-hep/wilks/internal/format/table"
	"github.com/wilks-hep/wilks/study"
)

// tableFiles is the value of a flag that names tables. A bad name is refused before any work is done.
type tableFiles []string

func (f *tableFiles) register(cmd *cobra.Command, name, what string) {
	cmd.Flags().Var(f, name, "write "+what+" to `FILE`: .csv, .tex, or .yaml for HEPData (repeatable)")
}

func (f *tableFiles) String() string { return strings.Join(*f, ",") }
func (f *tableFiles) Type() string   { return "FILE" }

func (f *tableFiles) Set(path string) error {
	*f = append(*f, path)
	return cmp.Or(export.CheckPath(path), checkFolderOf(path))
}

// save writes the table to each file, without the columns of numbers that have none.
func (f tableFiles) save(build func() export.Table) error {
	for _, path := range f {
		columns := slices.DeleteFunc(build(), func(c export.Column) bool {
			return len(c.Values) > 0 && !slices.ContainsFunc(c.Values, func(x float64) bool { return math.Abs(x) < math.Inf(1) })
		})
		if strings.EqualFold(filepath.Ext(path), ".tex") {
			columns = forPage(columns)
		}
		if err := columns.Save(path); err != nil {
			return err
		}
	}
	return nil
}

// forPage narrows a table to fit a page. A band becomes its median with errors of one sigma,
// and a column goes if another says much the same.
func forPage(columns export.Table) (narrow export.Table) {
	find := func(name string) int {
		return slices.IndexFunc(columns, func(c export.Column) bool { return c.Name == name })
	}
	replacements := map[string]string{
		"p0_obs": "Z_obs", "signal_events": "Z_exp", "CLs_exp": "limit_exp", "limit_obs": "cross_section_limit_obs", "limit_exp": "cross_section_limit_exp",
	}
	for _, c := range columns {
		replacement, replaceable := replacements[c.Name]
		inBand := strings.Contains(c.Name, "_exp_minus") || strings.Contains(c.Name, "_exp_plus")
		if !c.Independent && (inBand || c.Name == "name" || replaceable && find(replacement) >= 0) {
			continue
		}
		if low, high := find(c.Name+"_minus1"), find(c.Name+"_plus1"); low >= 0 && high >= 0 {
			c.Down = floats.SubTo(make([]float64, len(c.Values)), c.Values, columns[low].Values)
			c.Up = floats.SubTo(make([]float64, len(c.Values)), columns[high].Values, c.Values)
		}
		narrow = append(narrow, c)
	}
	return narrow
}

// tableRows makes columns from a list of results.
type tableRows[T any] []T

func (rows tableRows[T]) numbers(name, tex, unit string, value func(T) float64) export.Column {
	c := export.Column{Name: name, TeX: tex, Unit: unit}
	for _, row := range rows {
		c.Values = append(c.Values, value(row))
	}
	return c
}

func (rows tableRows[T]) words(name string, value func(T) string) export.Column {
	c := export.Column{Name: name}
	for _, row := range rows {
		c.Text = append(c.Text, value(row))
	}
	return c
}

// band returns a column for each entry of an expected band. symbol is TeX, without a superscript.
func (rows tableRows[T]) band(name, symbol, unit string, value func(T) infer.Band) (columns export.Table) {
	for i, entry := range [][2]string{{"_minus2", `-2\sigma`}, {"_minus1", `-1\sigma`}, {"", `\mathrm{exp}`}, {"_plus1", `+1\sigma`}, {"_plus2", `+2\sigma`}} {
		columns = append(columns, rows.numbers(name+entry[0], fmt.Sprintf("$%s^{%s}$", symbol, entry[1]), unit, func(row T) float64 { return value(row)[i] }))
	}
	return columns
}

func independent(c export.Column) export.Column {
	c.Independent = true
	return c
}

func coordinateColumn[T any](rows tableRows[T], label string, value func(T) float64) export.Column {
	name, unit := table.SplitUnit(label)
	return independent(rows.numbers(name, "", unit, value))
}

func pointTable(r *study.GridResult) export.Table {
	rows := tableRows[study.Point](r.Points)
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
		export.Table{rows.words("method", pointMethod)})
}

// contourTable has a row for each vertex of each line or, along one axis, for both ends of each range.
func contourTable(r *study.GridResult) export.Table {
	type vertex struct {
		contour string
		piece   int
		at      [2]float64
	}
	var rows tableRows[vertex]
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

func regionTable(r *study.GridResult) export.Table {
	type limit = study.RegionLimit
	rows := tableRows[limit](r.Regions)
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

func reachTable(r *study.ReachResult) export.Table {
	type point = study.ReachPoint
	rows := tableRows[point](r.Points)
	return slices.Concat(
		export.Table{
			independent(rows.numbers("lumi", "Luminosity", "1/fb", func(p point) float64 { return p.Luminosity })),
			rows.numbers("Z_exp", `$Z^{\mathrm{exp}}$`, "", func(p point) float64 { return p.ExpectedZ }),
		},
		rows.band("limit_exp", `\mu`, "", func(p point) infer.Band { return p.ExpectedLimit }),
		export.Table{rows.words("method", func(p point) string { return p.Method.String() })})
}

func massReachTable(r *study.GridReachResult) export.Table {
	type point = study.GridReachPoint
	rows := tableRows[point](r.Points)
	_, unit := table.SplitUnit(r.Heading(r.Axes[0]))
	return export.Table{
		independent(rows.numbers("lumi", "Luminosity", "1/fb", func(p point) float64 { return p.Luminosity })),
		rows.numbers("mass_exclusion", "Exclusion", unit, func(p point) float64 { return p.Exclusion }),
		rows.numbers("mass_evidence", `$3\sigma$`, unit, func(p point) float64 { return p.Evidence }),
		rows.numbers("mass_discovery", `$5\sigma$`, unit, func(p point) float64 { return p.Discovery }),
		rows.words("method", func(p point) string { return p.Method.String() }),
	}
}

func cutTable(r *study.CutsResult) export.Table {
	rows := tableRows[study.Cut](r.Points)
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
