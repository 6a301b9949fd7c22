package present

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/plot"
	"github.com/wilks-hep/wilks/internal/report"
	"github.com/wilks-hep/wilks/internal/report/tables"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/study"
)

// addGrid fills the page for several signal points.
func (r *reporter) addGrid(grid *model.Grid) error {
	if len(r.groups) > 0 || r.posterior {
		return usageErrorf("--group and --posterior are for one model; choose a signal point with --point")
	}
	options := study.GridOptions{Options: r.options, Axes: r.in.axes, Regions: r.in.regions}
	if r.global {
		options.GlobalToys = 2000
	}
	var erase func()
	options.Progress, erase = progress(r.cmd, "grid")
	defer erase()
	g, err := study.Grid(r.cmd.Context(), grid, options)
	if err != nil {
		return err
	}
	failures := failuresOf(g)
	for _, failure := range failures {
		r.note("a point failed: " + failure)
	}
	if r.results["grid"], r.failure = g, failedPoints(failures); g.Failed == len(g.Points) {
		return r.failure
	}
	r.note(g.Notes...)
	r.findInGrid(g)
	r.add(report.Section{
		Title: "Exclusion and discovery", Listing: listing(func(t *text) { describeContours(t, g) }),
		Lead: fmt.Sprintf("Limits are at %s CL, and expected results are %s.", percent(g.CL), expectationWord(g.Expected)),
		Figures: []report.Figure{
			{Caption: "Exclusion.", Figure: plot.GridExclusion(g)}, {Caption: "Significance.", Figure: plot.GridDiscovery(g)},
		},
	})
	r.add(report.Section{
		Title: "Points", Lead: "Limits are on the signal strength. An approximate figure is asymptotic, with too few events, where toys could change no conclusion.",
		Tables: []report.Table{{Caption: "Signal points", Table: tables.Points(g)}, {Caption: "Limits on any signal, by region", Table: tables.Regions(g)}},
	})
	return nil
}

func (r *reporter) findInGrid(g *study.GridResult) {
	observed := slices.DeleteFunc(slices.Clone(g.Points), func(p study.Point) bool { return math.IsNaN(p.CLs) || p.Error != "" })
	count := func(cls func(study.Point) float64) (excluded int) {
		for _, p := range g.Points {
			if p.Error == "" && cls(p) < 1-g.CL {
				excluded++
			}
		}
		return excluded
	}
	if r.cmd.Flags().Changed("asimov") || len(observed) == 0 {
		r.find("The results are expected ones: nothing here says whether the real data show a signal.")
	}
	if expected := count(func(p study.Point) float64 { return p.ExpectedCLs[2] }); len(observed) == 0 {
		r.find("Of %d signal points, %d are expected to be excluded at %s CL.", len(g.Points), expected, percent(g.CL))
	} else {
		excluded := count(func(p study.Point) float64 { return p.CLs })
		r.find("Of %d signal points, %d are excluded at %s CL, where %d were expected to be.", len(g.Points), excluded, percent(g.CL), expected)
	}
	for _, name := range []string{"observed", "expected"} {
		if c := g.Contour(name); c != nil && len(c.Ranges) > 0 {
			var ranges []string
			for _, span := range c.Ranges {
				ranges = append(ranges, fromTo(span))
			}
			r.find("%s: %s from %s.", contourTitle(name), g.Heading(g.Axes[0]), strings.Join(ranges, ", and from "))
		}
	}
	if g.Global != nil && g.Global.Q0 > 0 {
		r.find("The largest excess is at %s: %.2f sigma locally, and %.2f sigma globally.", g.Global.Point, g.Global.LocalZ, g.Global.Z)
	} else if len(observed) > 0 {
		if top := slices.MaxFunc(observed, func(a, b study.Point) int { return cmp.Compare(a.Z, b.Z) }); top.Z >= 0.005 {
			r.find("The largest excess is at %s: %.2f sigma locally, before the look-elsewhere effect.", top.Name, top.Z)
		} else if top.Z >= 0 {
			r.find("No point shows an excess over the background.")
		}
	}
}
