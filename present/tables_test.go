package present

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present/table"
	"github.com/wilks-hep/wilks/report"
	"github.com/wilks-hep/wilks/study"
)

// bandEntry turns the name of a column into its path in the JSON.
var bandEntry = strings.NewReplacer(
	"limit_exp_minus2", "limit_exp.0", "limit_exp_minus1", "limit_exp.1", "limit_exp_plus1", "limit_exp.3", "limit_exp_plus2", "limit_exp.4",
	"limit_exp", "limit_exp.2", "CLs_exp", "CLs_exp.2")

// checkColumns compares every column of numbers with the rows' JSON: at the key of its name, unless paths gives another.
func checkColumns[T any](t *testing.T, columns table.Table, rows []T, paths map[string]string) {
	t.Helper()
	for _, c := range columns {
		path := cmp.Or(paths[c.Name], bandEntry.Replace(c.Name))
		if c.Text == nil {
			same(t, c.Name, c.Values, field(rows, path))
		}
		if c.Up != nil {
			same(t, c.Name+" up", c.Up, field(rows, paths[c.Name+" error"]))
			same(t, c.Name+" down", c.Down, c.Up)
		}
		if stem, isMedian := strings.CutSuffix(path, ".2"); isMedian && c.BandLow != nil {
			same(t, c.Name+" low", c.BandLow, field(rows, stem+".1"))
			same(t, c.Name+" high", c.BandHigh, field(rows, stem+".3"))
		}
	}
}

func headings(columns table.Table) string {
	return strings.Join(each(columns, table.Column.Heading), ",")
}

func TestFitTables(t *testing.T) {
	r := fitted()
	checkColumns(t, ParameterTable(r), r.Parameters, map[string]string{
		"Value": "value", "Value error": "error", "Pull": "pull", "Constraint": "constraint", "Interval from": "interval.0", "Interval to": "interval.1",
	})
	equal(t, "names", ParameterTable(r)[0].Text, each(r.Parameters, func(p infer.FittedParameter) string { return p.Name }))

	var rows [][2]infer.Yield
	var names []string
	for _, c := range r.Yields {
		for i, y := range c.PostFit.Samples {
			rows, names = append(rows, [2]infer.Yield{c.PreFit.Samples[i], y}), append(names, y.Name)
		}
		if slices.ContainsFunc(c.PostFit.Samples, func(y infer.Yield) bool { return y.Signal }) {
			rows, names = append(rows, [2]infer.Yield{c.PreFit.Background, c.PostFit.Background}), append(names, "Total background")
		}
		data := infer.Yield{Sum: floats.Sum(c.Data), SumError: math.NaN()}
		rows, names = append(rows, [2]infer.Yield{c.PreFit.Total, c.PostFit.Total}, [2]infer.Yield{data, data}), append(names, "Total", "Data")
	}
	checkColumns(t, YieldTable(r), rows, map[string]string{"Pre-fit": "0.sum", "Pre-fit error": "0.sum_error", "Post-fit": "1.sum", "Post-fit error": "1.sum_error"})
	equal(t, "samples", YieldTable(r)[1].Text, names)
}

func TestRankTables(t *testing.T) {
	r := ranked()
	checkColumns(t, ImpactTable(r), r.Impacts, map[string]string{
		"Post-fit down": "postfit.down", "Post-fit up": "postfit.up", "Pre-fit down": "prefit.down", "Pre-fit up": "prefit.up",
		"Pull": "pull", "Constraint": "constraint", "Global": "global",
	})
	checkColumns(t, BreakdownTable(r), r.Parts(), map[string]string{"Down": "down", "Up": "up", "Global": "global"})
}

func TestScanTables(t *testing.T) {
	line := ScanTable(scanned())
	equal(t, "headings", headings(line), "mu,twice_delta_nll,twice_delta_nll_stat")
	same(t, "mu", line[0].Values, scanned().Axes[0].Values)
	same(t, "total", line[1].Values, scanned().Line.Rise)
	same(t, "statistical", line[2].Values, scanned().Line.Statistical)

	r := scannedPlane()
	plane := ScanTable(r)
	equal(t, "rows", plane.Rows(), 49)
	for row := range plane.Rows() {
		column, line := slices.Index(r.Axes[0].Values, plane[0].Values[row]), slices.Index(r.Axes[1].Values, plane[1].Values[row])
		equal(t, "rise", plane[2].Values[row], r.Plane.Rise[line][column])
	}
}

func TestGridTables(t *testing.T) {
	r := massPlane()
	checkColumns(t, PointTable(r), r.Points, map[string]string{"m_stop": "values.0", "m_neutralino": "values.1"})
	checkColumns(t, RegionTable(r), r.Regions, nil)
	for _, c := range slices.Concat(PointTable(r), RegionTable(r)) {
		if strings.Contains(c.Name, "cross_section") {
			equal(t, c.Name, c.Unit, either(strings.HasPrefix(c.Name, "visible"), "fb", "pb"))
		}
	}
	record := HEPData(r)
	equal(t, "record", each(record, func(e table.Entry) string { return headings(e.Table) }),
		each([]table.Table{PointTable(r), ContourTable(r), RegionTable(r)}, headings))

	for _, r := range []*study.GridResult{massScan(), massPlane()} {
		columns, listed := ContourTable(r), map[string][]float64{}
		for row, name := range columns[0].Text {
			for _, c := range columns[2:] {
				listed[name] = append(listed[name], c.Values[row])
			}
		}
		for _, c := range r.Contours {
			var want []float64
			for _, pair := range append(slices.Concat(c.Lines...), c.Ranges...) {
				want = append(want, pair[:]...)
			}
			equal(t, c.Name, listed[c.Name], want)
		}
	}
}

func TestGridTableFitsAPage(t *testing.T) {
	p := massScan().Points[16]
	band := p.ExpectedCrossSectionLimit
	latex := string(must(PointTable(massScan()).Encode(".tex")))
	for _, want := range []string{
		`mass [GeV] & $Z^{\mathrm{obs}}$ & $Z^{\mathrm{exp}}$ & $\mathrm{CL}_s^{\mathrm{obs}}$ & $\sigma^{\mathrm{theory}}$ [fb] & $\sigma^{\mathrm{obs}}$ [fb] & $\sigma^{\mathrm{exp}}$ [fb] & method`,
		fmt.Sprintf(`$%.4g$ & $%.2f^{+%.2f}_{-%.2f}$`, 1000*p.CrossSectionLimit, 1000*band[2], 1000*(band[3]-band[2]), 1000*(band[2]-band[1])),
	} {
		if !strings.Contains(latex, want) {
			t.Errorf("no %s in\n%s", want, latex)
		}
	}
}

func TestStudyTables(t *testing.T) {
	checkColumns(t, ReachTable(reached()), reached().Points, nil)
	checkColumns(t, MassReachTable(massReached()), massReached().Points, nil)
	checkColumns(t, CutTable(cutScan()), cutScan().Points, nil)
}

func TestEveryFormatRoundsAlike(t *testing.T) {
	r := *fitted()
	r.Parameters = []infer.FittedParameter{{Name: "a", Value: 0.37304, Error: 0.11414, Pull: -0.126, Constraint: 0.9}}
	page := must(Report("", &report.Result{Fit: &r}).HTML(t.Context(), 1))
	for format, text := range map[string]string{
		"text": FitText(&r, false).String(), "HTML": string(page), "LaTeX": strings.ReplaceAll(string(must(ParameterTable(&r).Encode(".tex"))), `\pm`, "±"),
	} {
		if !regexp.MustCompile(`0\.37 ± 0\.11\D.*[ >$]-0\.13\D.*[ >$]0\.90\D`).MatchString(text) {
			t.Errorf("the %s has other digits:\n%.2000s", format, text)
		}
	}
}

func TestTextHoldsNoControlCode(t *testing.T) {
	var text Text
	text.Line("%s is %v", "a\x1b[2J%d", 1.23456)
	text.Row("b\tc\u202e", 2.0)
	equal(t, "text", text.String(), "a\\x1b[2J%d is 1.235\nb\\tc\\u202e  2\n")
}
