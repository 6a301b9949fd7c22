package present

import (
	"fmt"

	"github.com/wilks-hep/wilks/infer"
)

const riseLabel = `$-2\Delta\ln L$`

// ProfileScan draws a profile likelihood, with its 68% and 95% levels or regions.
func ProfileScan(r *infer.ScanResult) Figure {
	x := r.Axes[0]
	p := Panel{X: Axis{Label: parameterSymbol(x.Name)}}
	for _, a := range r.Axes {
		p.Caption = append(p.Caption, parameterSymbol(a.Name)+" = "+asymmetric(a.Best, a.Best-a.Interval[0], a.Interval[1]-a.Best))
	}
	if r.Plane != nil {
		return Single(withPlane(p, r))
	}
	top := 4.5
	for _, rise := range r.Line.Rise {
		top = max(top, orZero(rise))
	}
	p.Y = Axis{Label: riseLabel, Min: new(0.0), Max: new(1.05 * top)}
	for _, region := range r.Line.Regions {
		p.Layers = append(p.Layers, Rule{At: region.Level, Text: wholePercent(region.CL), Dash: Dashed})
	}
	p.Layers = append(p.Layers, Line{X: x.Values, Y: r.Line.Rise, Color: Black, Label: "Total"})
	if r.Line.Statistical != nil {
		p.Layers = append(p.Layers, Line{X: x.Values, Y: r.Line.Statistical, Color: Blue, Dash: Dashed, Label: "Statistical"})
	}
	return Single(p)
}

func withPlane(p Panel, r *infer.ScanResult) Panel {
	x, y := r.Axes[0], r.Axes[1]
	p.X.Min, p.X.Max = &x.Values[0], &x.Values[len(x.Values)-1]
	p.Y = Axis{Label: parameterSymbol(y.Name), Min: &y.Values[0], Max: &y.Values[len(y.Values)-1]}
	p.Layers = []Layer{HeatMap{
		X: cellEdges(x.Values), Y: cellEdges(y.Values), Z: r.Plane.Rise, Scale: Axis{Label: riseLabel, Min: new(0.0), Max: new(20.0)},
	}}
	for k, region := range r.Plane.Regions {
		p.Layers = append(p.Layers, Curves{Lines: region.Contours, Color: Black, Dash: Dash(k), Label: wholePercent(region.CL)})
	}
	p.Layers = append(p.Layers, Points{X: []float64{x.Best}, Y: []float64{y.Best}, Label: "Best fit"})
	return p
}

// cellEdges returns the midpoints between values, and the two outermost values.
func cellEdges(values []float64) []float64 {
	edges := []float64{values[0]}
	for i, next := range values[1:] {
		edges = append(edges, (values[i]+next)/2)
	}
	return append(edges, values[len(values)-1])
}

func wholePercent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }
