package present

import (
	"fmt"
	"math"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/mc"
)

// EventCounts draws how many events each process has had, against time.
func EventCounts(processes []mc.Arrivals, names []string, end float64, clock string) Panel {
	p := Panel{X: Axis{Label: clock}, Y: Axis{Label: "Events so far", Min: new(0.0)}}
	for i, times := range processes {
		steps := Steps{Edges: []float64{0}, Y: []float64{0}, Label: Literal(names[i])}
		for j := 0; j < len(times); j += 1 + len(times)/2000 {
			steps.Edges, steps.Y = append(steps.Edges, times[j]), append(steps.Y, float64(j+1))
		}
		steps.Edges = append(steps.Edges, end)
		p.Layers = append(p.Layers, steps)
	}
	return p
}

// LargeNumbers draws running means against the number of draws, and where they should lie.
func LargeNumbers(d dist.Distribution, title string, counts []float64, runs [][]float64) Panel {
	p := Panel{Title: Literal(title), X: Axis{Label: "Draws", Log: true}, Y: Axis{Label: "Running mean"}}
	m := d.Moments()
	if m.Variance < math.Inf(1) {
		edge := func(sigmas float64) []float64 {
			return mapped(counts, func(n float64) float64 { return m.Mean + sigmas*math.Sqrt(m.Variance/n) })
		}
		p.Layers = append(p.Layers, Band{X: counts, Lo: edge(-2), Hi: edge(2), Color: Gray.Alpha(0.25), Label: `$\pm 2\sigma/\sqrt{n}$`})
	}
	for _, means := range runs {
		p.Layers = append(p.Layers, Line{X: counts, Y: means, Width: 1})
	}
	if math.Abs(m.Mean) < math.Inf(1) {
		p.Layers = append(p.Layers, Rule{At: m.Mean, Color: Black, Dash: Dashed, Label: "Mean"})
	} else {
		p.Caption = []string{"There is no mean to settle at"}
	}
	return p
}

// SmallNumbers draws binomial distributions of one mean over their Poisson limit.
func SmallNumbers(mean float64, binomials []dist.Binomial) Panel {
	limit := dist.Poisson{Mean: mean}
	low, high := bulk(limit)
	k := lawGrid(limit, low, high)
	p := Panel{X: Axis{Label: "Successes"}, Y: densityAxis(limit), Layers: []Layer{Steps{
		Edges: edgesAround(k), Y: mapped(k, func(k float64) float64 { return dist.PDF(limit, k) }), Filled: true, Color: Gray, Label: "Poisson",
	}}}
	for _, b := range binomials {
		mass := mapped(k, func(k float64) float64 { return dist.PDF(b, k) })
		p.Layers = append(p.Layers, Line{X: k, Y: mass, Markers: len(k) < 50, Width: 0.8, Label: fmt.Sprintf("%.0f trials", b.N)})
	}
	return p
}

// Propagated draws each function's Monte Carlo values, and the normal distribution of its linear error.
func Propagated(p *mc.Propagation) Figure {
	var panels []Panel
	for _, o := range p.Outputs {
		var linear dist.Distribution
		if o.Error > 0 && o.Error < math.Inf(1) {
			linear = dist.Normal{Mean: o.Value, Sigma: o.Error}
		}
		panels = append(panels, Density(o.MonteCarlo.Sample, 0, o.Name, linear, "Linear"))
	}
	return Gallery(panels...)
}
