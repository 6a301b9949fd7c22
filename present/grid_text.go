package present

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/study"
)

// GridText words a grid's points, contours and regions.
func GridText(r *study.GridResult) (t Text) {
	t.addPoints(r)
	t.Section(Text{{gridConventions(r)}})
	t.Section(contourText(r))
	t.Section(regionText(r))
	if g := r.Global; g != nil && g.Q0 == 0 {
		t.Section(Text{{"No point shows " + either(r.TwoSided, "a deviation", "an excess") + ", so the global p-value is 1."}})
	} else if g != nil {
		t.Section(Text{{largestExcess(r)}})
		t.Line("Global p-value: %s, a trials factor of %v (method %s; %d of %d toys exceed the data).",
			measured(g.P0, g.Error), g.TrialsFactor, g.Method, g.Exceeding, g.Toys)
	}
	return t
}

func gridConventions(r *study.GridResult) string {
	text := fmt.Sprintf("Limits are at %s CL, and expected results are %s.", round.Percent(r.CL), expectationWord(r.Expected))
	if r.Null != nil {
		text += " Z tests the null hypothesis " + r.Null.String() + either(r.TwoSided, " against any other.", ".")
	}
	if r.Null != nil && anyPoint(r, hasCLs) {
		text += sentence(" CLs and exclusion are of %s = %v.", r.POI, r.Mu)
	}
	return text
}

func hasCLs(p study.Point) bool { return p.Error == "" && isNumber(p.ExpectedCLs[median]) }

// excessWord names what a significance measures. A two-sided one may come from a deficit.
func excessWord(r *study.GridResult) string { return either(r.TwoSided, "deviation", "excess") }

func largestExcess(r *study.GridResult) string {
	g := r.Global
	return fmt.Sprintf("The largest %s is at %s: %s locally, and %s globally.", excessWord(r), g.Point, sigmas(g.LocalZ), sigmas(g.Z))
}

func isAsimov(r *study.GridResult) bool {
	return anyPoint(r, func(p study.Point) bool { return p.Asimov })
}

func anyPoint(r *study.GridResult, has func(study.Point) bool) bool {
	return slices.ContainsFunc(r.Points, has)
}

// A pointColumn is one column of the table of points. It is left out if every cell is a dash.
type pointColumn struct {
	heading string
	cell    func(study.Point) string
}

func (t *Text) addPoints(r *study.GridResult) {
	// Toys spend little on a CLs that is far too small to matter, so only a bound on it can be quoted.
	cls := func(value, mcError float64) string {
		const smallest, roughest = 1e-3, 0.15
		if bound := math.Pow(10, math.Ceil(math.Log10(value+2*mcError))); bound <= smallest && mcError > roughest*value {
			return "< " + round.Number(bound)
		}
		return measured(value, mcError)
	}
	errs := func(p study.Point) *study.PointErrors { return cmp.Or(p.Errors, &study.PointErrors{}) }
	unit, perPicobarn := quantity.Convert("pb", []string{r.CrossSectionUnit})
	columns := []pointColumn{
		{"Region", func(p study.Point) string { return cmp.Or(p.Region, "-") }},
		{"Events", func(p study.Point) string { return round.Number(p.Events) }},
		{"Z", func(p study.Point) string { return measured(p.Z, errs(p).Z) }},
		{"Z exp", func(p study.Point) string { return measured(p.ExpectedZ, errs(p).ExpectedZ) }},
		{"CLs", func(p study.Point) string { return cls(p.CLs, errs(p).CLs) }},
		{"CLs exp", func(p study.Point) string { return cls(p.ExpectedCLs[median], errs(p).ExpectedCLs[median]) }},
		{"Limit", func(p study.Point) string { return measured(p.Limit, errs(p).Limit) }},
		{"Limit exp", func(p study.Point) string { return measured(p.ExpectedLimit[median], errs(p).ExpectedLimit[median]) }},
		{"Lower limit", func(p study.Point) string { return round.Number(p.Lower.OrMissing().Limit) }},
		{"Lower exp", func(p study.Point) string { return round.Number(p.Lower.OrMissing().ExpectedLimit[median]) }},
		{"Limit [" + unit + "]", func(p study.Point) string { return round.Number(perPicobarn * p.CrossSectionLimit) }},
		{"Exp [" + unit + "]", func(p study.Point) string { return round.Number(perPicobarn * p.ExpectedCrossSectionLimit[median]) }},
		{"Method", pointMethod},
	}
	columns = slices.DeleteFunc(columns, func(c pointColumn) bool {
		return !anyPoint(r, func(p study.Point) bool { return c.cell(p) != "-" })
	})
	t.list("Point", each(columns, func(c pointColumn) string { return c.heading }))
	for _, p := range r.Points {
		t.list(p.Name, each(columns, func(c pointColumn) string { return c.cell(p) }))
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

// bandUnderMedian moves the median expected exclusion ahead of its band, whose rows are indented under it.
func bandUnderMedian(contours []study.Contour) []study.Contour {
	first := slices.IndexFunc(contours, func(c study.Contour) bool { return strings.HasPrefix(c.Name, "expected") })
	middle := slices.IndexFunc(contours, func(c study.Contour) bool { return c.Name == "expected" })
	if middle < 0 {
		return contours
	}
	return slices.Concat(contours[:first], contours[middle:middle+1], contours[first:middle], contours[middle+1:])
}

// contourText says how far each contour reaches.
func contourText(r *study.GridResult) (t Text) {
	if len(r.Contours) == 0 {
		return t
	}
	t.list("", each(r.Axes, r.Heading))
	for _, c := range bandUnderMedian(r.Contours) {
		title := contourTitle(c.Name)
		if len(c.Rings) > 0 {
			t.Row(title, "within "+extent(c.Rings, 0), "within "+extent(c.Rings, 1))
			continue
		}
		ranges := each(c.Ranges, fromTo)
		if len(ranges) > 0 && math.IsNaN(c.End) {
			ranges[len(ranges)-1] += ", where the grid ends"
		}
		t.Row(append([]any{title, cmp.Or(strings.Join(ranges, ", "), "nowhere")}, slices.Repeat([]any{"nowhere"}, len(r.Axes)-1)...)...)
	}
	return t
}

// regionText lists the limits on any signal.
func regionText(r *study.GridResult) (t Text) {
	if len(r.Regions) == 0 {
		return t
	}
	t.Line("Limits on any signal, in events and as a visible cross section:")
	t.Row("Region", "Channel", "Bin", dataLabel(isAsimov(r)), "Background", "Events", "Events exp", "Visible [fb]", "Exp [fb]", "Method")
	for _, l := range r.Regions {
		mcError := cmp.Or(l.Errors, &infer.LimitErrors{}).Limit
		t.Row(l.Name, l.Channel, l.Bin, l.Data, l.Background, measured(l.Events, mcError), l.ExpectedEvents[median], l.Visible, l.ExpectedVisible[median], l.Method)
	}
	return t
}
