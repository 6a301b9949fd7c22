package present

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/report/tables"
	"github.com/wilks-hep/wilks/study"
)

func describeGrid(t *text, r *study.GridResult) {
	describePoints(t, r)
	t.line("")
	t.line("Limits are at %s CL, and expected results are %s.", percent(r.CL), expectationWord(r.Expected))
	if anyPoint(r, func(p study.Point) bool { return p.ApproximateTest || p.ApproximateLimit }) {
		t.line("A figure with ~ is only approximate: it is asymptotic, with too few events.")
	}
	describeContours(t, r)
	describeRegions(t, r.Regions)
	if g := r.Global; g != nil && g.Q0 == 0 {
		t.line("")
		t.line("No point shows an excess, so the global p-value is 1.")
	} else if g != nil {
		t.line("")
		t.line("The largest excess is at %s: %.2f sigma locally, and %.2f sigma globally.", g.Point, g.LocalZ, g.Z)
		t.line("Global p-value: %s, a trials factor of %.3g (method %s; %d of %d toys exceed the data).",
			withError(g.P0, g.Error), g.TrialsFactor, g.Method, g.Exceeding, g.Toys)
	}
}

func anyPoint(r *study.GridResult, has func(study.Point) bool) bool {
	return slices.ContainsFunc(r.Points, has)
}

// A pointColumn is one column of the table of points. It is left out if every cell is a dash.
type pointColumn struct {
	heading string
	cell    func(study.Point) string
}

func describePoints(t *text, r *study.GridResult) {
	figure := func(value, mcError float64, approximate bool) string {
		if approximate && !math.IsNaN(value) {
			return "~" + number(value)
		}
		return withError(value, mcError)
	}
	errs := func(p study.Point) *study.PointErrors { return cmp.Or(p.Errors, &study.PointErrors{}) }
	columns := []pointColumn{
		{"Region", func(p study.Point) string { return cmp.Or(p.Region, "-") }},
		{"Events", func(p study.Point) string { return number(p.Events) }},
		{"Z", func(p study.Point) string { return figure(p.Z, errs(p).Z, p.ApproximateTest && p.Z > 0) }},
		{"Z exp", func(p study.Point) string { return number(p.ExpectedZ) }},
		{"CLs", func(p study.Point) string { return figure(p.CLs, errs(p).CLs, p.ApproximateTest) }},
		{"CLs exp", func(p study.Point) string { return figure(p.ExpectedCLs[2], 0, p.ApproximateTest) }},
		{"Limit", func(p study.Point) string { return figure(p.Limit, errs(p).Limit, p.ApproximateLimit) }},
		{"Limit exp", func(p study.Point) string { return figure(p.ExpectedLimit[2], 0, p.ApproximateLimit) }},
		{"Limit [pb]", func(p study.Point) string { return figure(p.CrossSectionLimit, 0, p.ApproximateLimit) }},
		{"Exp [pb]", func(p study.Point) string { return figure(p.ExpectedCrossSectionLimit[2], 0, p.ApproximateLimit) }},
		{"Method", tables.Method},
	}
	columns = slices.DeleteFunc(columns, func(c pointColumn) bool {
		return !anyPoint(r, func(p study.Point) bool { return c.cell(p) != "-" })
	})
	headings := []any{"Point"}
	for _, c := range columns {
		headings = append(headings, c.heading)
	}
	t.row(headings...)
	for _, p := range r.Points {
		cells := []any{p.Name}
		for _, c := range columns {
			cells = append(cells, c.cell(p))
		}
		t.row(cells...)
	}
}

// contourTitle words the name of a contour.
func contourTitle(name string) string {
	return map[string]string{
		"observed": "Excluded", "observed_theory_down": "  with theory -1 sigma", "observed_theory_up": "  with theory +1 sigma",
		"expected":        "Expected exclusion",
		"expected_minus2": "  with limits at -2 sigma", "expected_minus1": "  with limits at -1 sigma",
		"expected_plus1": "  with limits at +1 sigma", "expected_plus2": "  with limits at +2 sigma",
		"evidence_expected": "Expected 3 sigma", "discovery_expected": "Expected 5 sigma",
		"evidence_observed": "Observed 3 sigma", "discovery_observed": "Observed 5 sigma",
	}[name]
}

func describeContours(t *text, r *study.GridResult) {
	if len(r.Contours) == 0 {
		return
	}
	t.line("")
	headings := []any{""}
	for _, axis := range r.Axes {
		headings = append(headings, r.Heading(axis))
	}
	t.row(headings...)
	for _, c := range r.Contours {
		title := contourTitle(c.Name)
		if vertices := slices.Concat(c.Rings...); len(vertices) > 0 {
			t.row(title, "within "+extent(vertices, 0), "within "+extent(vertices, 1))
			continue
		}
		var ranges []string
		for _, span := range c.Ranges {
			ranges = append(ranges, number(span[0])+" to "+number(span[1]))
		}
		if ranges != nil && math.IsNaN(c.End) {
			ranges[len(ranges)-1] += ", where the grid ends"
		}
		t.row(append([]any{title, cmp.Or(strings.Join(ranges, ", "), "nowhere")}, slices.Repeat([]any{"nowhere"}, len(r.Axes)-1)...)...)
	}
}

func extent(vertices [][2]float64, axis int) string {
	byAxis := func(a, b [2]float64) int { return cmp.Compare(a[axis], b[axis]) }
	return number(slices.MinFunc(vertices, byAxis)[axis]) + " to " + number(slices.MaxFunc(vertices, byAxis)[axis])
}

func describeRegions(t *text, regions []study.RegionLimit) {
	if len(regions) == 0 {
		return
	}
	t.line("")
	t.line("Limits on any signal, in events and as a visible cross section:")
	t.row("Region", "Channel", "Bin", "Data", "Background", "Events", "Events exp", "Visible [fb]", "Exp [fb]", "Method")
	for _, l := range regions {
		mcError := cmp.Or(l.Errors, &infer.LimitErrors{}).Limit
		t.row(l.Name, l.Channel, l.Bin, l.Data, l.Background, withError(l.Events, mcError), l.ExpectedEvents[2], l.Visible, l.ExpectedVisible[2], l.Method)
	}
}
