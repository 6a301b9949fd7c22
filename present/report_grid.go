package present

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/study"
)

// addGrid fills the page for several signal points.
func (p *Page) addGrid(g *study.GridResult) {
	p.findInGrid(g)
	p.add(Section{
		Title: "Exclusion and discovery", Text: contourText(g),
		Lead: gridConventions(g),
		Figures: []PageFigure{
			{Caption: "Exclusion.", Figure: GridExclusion(g)}, {Caption: "Significance.", Figure: GridDiscovery(g)},
		},
	})
	p.add(Section{
		Title: "Points", Lead: "Limits are on the signal strength. An approximate figure is asymptotic, with too few events, where toys could change no conclusion.",
		Tables: []PageTable{{Caption: "Signal points", Table: PointTable(g)}, {Caption: "Limits on any signal, by region", Table: RegionTable(g)}},
	})
}

func (p *Page) findInGrid(g *study.GridResult) {
	observed := slices.DeleteFunc(slices.Clone(g.Points), func(at study.Point) bool { return !isObserved(at) })
	count := func(cls func(study.Point) float64) (excluded int) {
		for _, at := range g.Points {
			if at.Error == "" && cls(at) < 1-g.CL {
				excluded++
			}
		}
		return excluded
	}
	if expected := count(func(at study.Point) float64 { return at.ExpectedCLs[median] }); len(observed) == 0 {
		p.find("Of %d signal points, %d are expected to be excluded at %s CL.", len(g.Points), expected, round.Percent(g.CL))
	} else {
		excluded := count(func(at study.Point) float64 { return at.CLs })
		p.find("Of %d signal points, %d are excluded at %s CL, where %d were expected to be.", len(g.Points), excluded, round.Percent(g.CL), expected)
	}
	for _, name := range []string{"observed", "expected"} {
		if c := g.Contour(name); c != nil && len(c.Ranges) > 0 {
			p.find("%s: %s from %s.", contourTitle(name), g.Heading(g.Axes[0]), strings.Join(each(c.Ranges, fromTo), ", and from "))
		}
	}
	if g.Global != nil && g.Global.Q0 > 0 {
		p.find("%s", largestExcess(g.Global))
	} else if len(observed) > 0 {
		if top := slices.MaxFunc(observed, func(a, b study.Point) int { return cmp.Compare(a.Z, b.Z) }); top.Z >= 0.005 {
			p.find("The largest excess is at %s: %.2f sigma locally, before the look-elsewhere effect.", top.Name, top.Z)
		} else if top.Z >= 0 {
			p.find("No point shows an excess over the background.")
		}
	}
}

func isObserved(p study.Point) bool { return isNumber(p.CLs) && p.Error == "" }
