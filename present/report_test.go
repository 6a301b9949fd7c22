package present

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/present/table"
	"github.com/wilks-hep/wilks/report"
	"github.com/wilks-hep/wilks/study"
)

func says(t *testing.T, lines []string, want string) {
	t.Helper()
	if !slices.Contains(lines, want) {
		t.Errorf("no %q in %q", want, lines)
	}
}

func linesOf(text Text) []string {
	return each(text, func(cells []string) string { return strings.Join(cells, "|") })
}

func TestDiscoveryVerdicts(t *testing.T) {
	for z, want := range map[float64]string{
		0: "no excess over the background.", 2.998: "no significant excess (2.99 sigma).",
		3:     "an excess of 3.00 sigma: evidence, short of the 5 sigma of an observation.",
		4.999: "an excess of 4.99 sigma: evidence, short of the 5 sigma of an observation.",
		5:     "an excess of 5.00 sigma, which passes the 5 sigma of an observation.",
	} {
		says(t, linesOf(TestText(&infer.TestResult{Z: z})), "Discovery: "+want)
	}
}

func TestGridInWords(t *testing.T) {
	point := func(observed, expected float64) study.Point {
		return study.Point{CLs: observed, ExpectedCLs: infer.Band{2: expected}}
	}
	r := &study.GridResult{
		Coordinates: study.Coordinates{Labels: []string{"x", "y"}, Axes: []int{0, 1}}, CL: 0.9,
		Points:   []study.Point{point(0.07, 0.01), point(0.2, 0.09), point(0.2, 0.11), {Error: "failed"}},
		Contours: []study.Contour{{Name: "observed", Rings: [][]plot.XY{{{100, 5}, {300, 7}, {200, 2}}}}},
		Global:   &study.Global{Q0: 9, LocalP0: 0.00135, P0: 0.027, Error: 0.0036, TrialsFactor: 20, Method: "toys", Exceeding: 54, Toys: 2000},
	}
	text := linesOf(GridText(r))
	says(t, text, "Excluded|within 100 to 300|within 2 to 7")
	says(t, text, "Global p-value: 0.0270 ± 0.0036, a trials factor of 20 (method toys; 54 of 2000 toys exceed the data).")
	var page Page
	page.findInGrid(r)
	says(t, page.Findings, "Of 4 signal points, 1 are excluded at 90% CL, where 2 were expected to be.")
}

func TestEveryPullIsDrawnOnce(t *testing.T) {
	for _, n := range []int{41, 161, 700} {
		r := &infer.FitResult{Parameters: indexed(n, func(i int) infer.FittedParameter {
			return infer.FittedParameter{Name: fmt.Sprint("p", i), Pull: float64(i) / 100, Constraint: 1}
		})}
		var s Section
		s.addPulls(r)
		var drawn []float64
		for _, f := range slices.Concat(s.Figures, s.Folded) {
			if len(f.Panels) != 1 {
				t.Fatalf("%q has %d columns", f.Caption, len(f.Panels))
			}
			layers := f.Panels[0].Layers
			drawn = append(drawn, layers[len(layers)-1].(plot.Points).X...)
		}
		if slices.Sort(drawn); !slices.Equal(drawn, each(r.Parameters, func(p infer.FittedParameter) float64 { return p.Pull })) {
			t.Errorf("of %d pulls, %d are drawn, or they are others", n, len(drawn))
		}
	}
}

func TestPageHasEveryColumnOfAGrid(t *testing.T) {
	r := massPlane()
	tables := Report("", &report.Result{Grid: r}).Sections[1].Tables
	shown := slices.Concat(slices.Concat(each(tables, shownParts)...)...)
	for _, want := range slices.Concat(PointTable(r).Filled()[1:], only(RegionTable(r).Filled(), func(table.Column) bool { return len(r.Regions) > 0 })) {
		if !slices.ContainsFunc(shown, func(c table.Column) bool { return fmt.Sprint(c) == fmt.Sprint(want) }) {
			t.Errorf("the page lacks the column %s", want.Name)
		}
	}
}

func TestPageLeavesOutFolders(t *testing.T) {
	here := must(os.Getwd())
	p := Page{Notes: []string{`/home/a b/h.root: "top" is scaled to 140 /fb, as in "/data/xs.csv"`}, Provenance: report.Provenance{
		Command: "wilks report " + here + "/in/a.yaml '--data=/home/a b/h.root:SR/data' A=/data/card.txt --lumi '140 /fb' -o /tmp/r.html",
		Inputs:  []report.Input{{Path: here + "/in/a.yaml"}, {Path: "/home/a b/h.root"}},
	}}
	p.LeaveOutFolders()
	says(t, p.Notes, `h.root: "top" is scaled to 140 /fb, as in "xs.csv"`)
	says(t, []string{p.Provenance.Command}, "wilks report in/a.yaml '--data=h.root:SR/data' A=card.txt --lumi '140 /fb' -o r.html")
	if want := []report.Input{{Path: "in/a.yaml"}, {Path: "h.root"}}; !slices.Equal(p.Provenance.Inputs, want) {
		t.Errorf("the inputs are %v", p.Provenance.Inputs)
	}
}

func TestPageHoldsTheResultsFiguresAndTables(t *testing.T) {
	r := must(report.Model(t.Context(), resonance(), report.Options{Options: asymptotic, Posterior: new(false)}))
	r.Grid = massPlane()
	stacks := NewStacks(r.Fit)
	figures := map[string]plot.Figure{
		"The statistic that tests the background alone.": Discovery(r.Test), "The statistic that tests the signal.": Exclusion(r.Test),
		"CLs against the signal strength.": Limit(r.Limit), "Correlations.": Correlations(r.Fit),
		"All channels, before the fit.": stacks.Summary(false), "All channels, after the fit.": stacks.Summary(true),
		"SR, before the fit.": stacks.Channel(0, false), "SR, after the fit.": stacks.Channel(0, true),
		"The largest impacts on mu.": Ranking(r.Rank, 20), "The parts of the uncertainty of mu.": Breakdown(r.Rank),
		"The profile likelihood of mu.": Scan(r.Scan), "Exclusion.": GridExclusion(r.Grid), "Significance.": GridDiscovery(r.Grid),
	}
	tables := map[string]table.Table{
		"Parameters": ParameterTable(r.Fit), "Yields": YieldTable(r.Fit), "Parts of the uncertainty": BreakdownTable(r.Rank),
		"Impacts": ImpactTable(r.Rank),
	}
	for _, s := range Report("", r).Sections {
		for _, f := range s.Figures {
			if want, ok := figures[f.Caption]; ok && bytes.Equal(must(f.Encode(".svg")), must(want.Encode(".svg"))) {
				delete(figures, f.Caption)
			}
		}
		for _, c := range s.Tables {
			if want, ok := tables[c.Caption]; ok && bytes.Equal(must(c.Encode(".csv")), must(want.Encode(".csv"))) {
				delete(tables, c.Caption)
			}
		}
	}
	for _, caption := range slices.Concat(slices.Collect(maps.Keys(figures)), slices.Collect(maps.Keys(tables))) {
		t.Errorf("the page lacks %q, or shows something else there", caption)
	}
}
