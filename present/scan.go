package present

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/present/table"
)

const riseLabel = `$-2\Delta\ln L$`

// Scan draws a profile likelihood, with its 68% and 95% levels or regions.
func Scan(r *infer.ScanResult) plot.Figure {
	x := r.Axes[0]
	p := plot.Panel{X: plot.Axis{Label: parameterSymbol(x.Name)}}
	for _, a := range r.Axes {
		p.Caption = append(p.Caption, parameterSymbol(a.Name)+" = $"+measureTeX(a.Best, a.Best-a.Interval[0], a.Interval[1]-a.Best)+"$")
	}
	return plot.Single(either(r.Plane == nil, withLine, withPlane)(p, r)).Of("scan")
}

// withLine shows the profile as far as its levels stay readable.
func withLine(p plot.Panel, r *infer.ScanResult) plot.Panel {
	const leastTop, threeSigma = 4.5, 9.0 // the first shows the 95% level
	x, ceiling := r.Axes[0], threeSigma+1
	for _, region := range r.Line.Regions {
		ceiling = max(ceiling, 2*orZero(region.Level))
		p.Layers = append(p.Layers, plot.Rule{At: region.Level, Name: "level", Text: wholePercent(region.CL), Dash: plot.Dashed})
	}
	top := max(leastTop, slices.Max(each(r.Line.Rise, orZero)))
	total, statistical := plot.Line{X: x.Values, Y: r.Line.Rise}, plot.Line{X: x.Values, Y: r.Line.Statistical}
	shown := [2]float64{x.Values[0], x.Values[len(x.Values)-1]}
	if top > ceiling && slices.ContainsFunc(append(levelCrossings(r), zipped(total)...), func(at plot.XY) bool { return at[1] < ceiling }) {
		top, total = ceiling, refinedProfile(total, append(levelCrossings(r), plot.XY{x.Best, 0}))
		if statistical.Y != nil {
			statistical = refinedProfile(statistical, []plot.XY{{x.Best, 0}})
		}
		shown = stretchBelow(total, ceiling)
		p.X.Min, p.X.Max = &shown[0], &shown[1]
	}
	p.Y = plot.Axis{Label: riseLabel, Min: new(0.0), Max: new(1.05 * top)}
	total.Name, total.Label, total.Color = "total", "Total", plot.Black
	p.Layers = append(p.Layers, total)
	if statistical.Y != nil {
		statistical.Name, statistical.Label, statistical.Color, statistical.Dash = "statistical", "Statistical", plot.Blue, plot.Dashed
		p.Layers = append(p.Layers, statistical)
	}
	for _, l := range landmarksWithin(x.Reference, shown) {
		if l.at > shown[0] { // or else the frame hides it
			p.Layers = append(p.Layers, l.upright(0, leastTop)) // the legend goes above it
		}
	}
	return p
}

func withPlane(p plot.Panel, r *infer.ScanResult) plot.Panel {
	x, y := r.Axes[0], r.Axes[1]
	p.X.Min, p.X.Max = &x.Values[0], &x.Values[len(x.Values)-1]
	p.Y = plot.Axis{Label: parameterSymbol(y.Name), Min: &y.Values[0], Max: &y.Values[len(y.Values)-1]}
	if r.Method == infer.Toys {
		p.Caption = append(p.Caption, "Feldman-Cousins")
	}
	p.Layers = []plot.Layer{plot.HeatMap{
		X: cellEdges(x.Values), Y: cellEdges(y.Values), Z: r.Plane.Rise, Scale: plot.Axis{Label: riseLabel, Min: new(0.0), Max: new(20.0)},
	}}
	for k, region := range r.Plane.Regions {
		p.Layers = append(p.Layers, plot.Curves{Lines: region.Contours, Color: plot.Black, Dash: plot.Dash(k), Name: "region", Label: wholePercent(region.CL)})
	}
	p.Layers = append(p.Layers, plot.Points{X: []float64{x.Best}, Y: []float64{y.Best}, Name: "best_fit", Label: "Best fit"})
	p.Layers = append(p.Layers, planeLandmarks(x, y)...)
	return p
}

// planeLandmarks marks a point if both parameters are of interest, and a line if only one is.
func planeLandmarks(x, y infer.ScanAxis) (layers []plot.Layer) {
	const size = 9
	scanned := func(a infer.ScanAxis) []landmark {
		return landmarksWithin(a.Reference, [2]float64{a.Values[0], a.Values[len(a.Values)-1]})
	}
	if x.Null == nil || y.Null == nil {
		vertical := x.Null != nil
		return each(scanned(either(vertical, x, y)), func(l landmark) plot.Layer { return l.rule(vertical) })
	}
	for _, a := range scanned(x) {
		for _, b := range scanned(y) {
			// A coefficient has only its null, which goes with a strength's nominal signal.
			if a.name == b.name && x.Strength == y.Strength || a.name != b.name && x.Strength != y.Strength {
				l := either(y.Strength, a, b)
				layers = append(layers, plot.Points{X: []float64{a.at}, Y: []float64{b.at}, Name: l.name, Label: l.label, Color: l.color, Size: size, Open: true})
			}
		}
	}
	return layers
}

// cellEdges returns the midpoints between values, and the two outermost values.
func cellEdges(values []float64) []float64 {
	last := len(values) - 1
	return indexed(last+2, func(i int) float64 { return (values[max(i-1, 0)] + values[min(i, last)]) / 2 })
}

func wholePercent(share float64) string { return round.Decimals(100*share, 0) + "%" }

// ScanText words a scan's intervals and regions.
func ScanText(r *infer.ScanResult) (t Text) {
	const outside = "not within the scan"
	t.Row("Parameter", "Best fit", "68% profile interval", "Scanned")
	for _, a := range r.Axes {
		t.Row(a.Name, within(a.Best, a.Interval), fromTo(a.Interval), fromTo([2]float64{a.Values[0], a.Values[len(a.Values)-1]}))
	}
	t.Line("")
	byWilks := r.Method <= infer.Asymptotic
	if r.Line != nil {
		for _, region := range r.Line.Regions {
			pieces := strings.Join(each(region.Intervals, fromTo), ", and ")
			rule := either(byWilks, "-2 ln L rises by "+round.Number(region.Level), "Feldman-Cousins")
			t.Line("%v region (%v): %v", wholePercent(region.CL), rule, cmp.Or(pieces, outside))
		}
	} else {
		t.Row("Joint region", "-2 ln L rises by", "Contour in "+r.Axes[0].Name, "Contour in "+r.Axes[1].Name)
		for _, region := range r.Plane.Regions {
			t.Row(wholePercent(region.CL), either(byWilks, round.Number(region.Level), "what toys give"), cmp.Or(extent(region.Contours, 0), outside), cmp.Or(extent(region.Contours, 1), outside))
		}
	}
	if r.Plane != nil && !byWilks {
		t.Line("")
		t.Line("Method: Feldman-Cousins, from %d toys, seed %d (%s).", r.Toys, r.Seed, cmp.Or(r.Reason, "as requested"))
	}
	t.Section(channelText(r.Channels))
	return t
}

// ScanTable has a row for each point of a scan.
func ScanTable(r *infer.ScanResult) table.Table {
	x := table.Column{Name: r.Axes[0].Name, Independent: true}
	rise := table.Column{Name: "twice_delta_nll", TeX: `$-2\Delta\ln L$`}
	if r.Line != nil {
		x.Values, rise.Values = r.Axes[0].Values, r.Line.Rise
		if r.Line.Statistical == nil {
			return table.Table{x, rise}
		}
		return table.Table{x, rise, {Name: "twice_delta_nll_stat", TeX: rise.TeX + " (stat.)", Values: r.Line.Statistical}}
	}
	y := table.Column{Name: r.Axes[1].Name, Independent: true}
	for i, row := range r.Plane.Rise {
		x.Values, rise.Values = append(x.Values, r.Axes[0].Values...), append(rise.Values, row...)
		y.Values = append(y.Values, slices.Repeat([]float64{r.Axes[1].Values[i]}, len(row))...)
	}
	return table.Table{x, y, rise}
}
