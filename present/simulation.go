package present

import (
	"math"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/present/plot"
)

// EventCounts draws how many events each process has had, against time.
func EventCounts(processes []mc.Arrivals, names []string, end float64, clock string) plot.Panel {
	p := plot.Panel{X: plot.Axis{Label: clock}, Y: plot.Axis{Label: "Events so far", Min: new(0.0)}}
	for i, times := range processes {
		steps := plot.Steps{Edges: []float64{0}, Y: []float64{0}, Label: plot.Literal(names[i])}
		for j := 0; j < len(times); j += 1 + len(times)/2000 {
			steps.Edges, steps.Y = append(steps.Edges, times[j]), append(steps.Y, float64(j+1))
		}
		steps.Edges = append(steps.Edges, end)
		p.Layers = append(p.Layers, steps)
	}
	return p
}

// LargeNumbers draws running means against the number of draws, and where they should lie.
func LargeNumbers(d dist.Distribution, title string, counts []float64, runs [][]float64) plot.Panel {
	p := plot.Panel{Title: plot.Literal(title), X: plot.Axis{Label: "Draws", Log: true}, Y: plot.Axis{Label: "Running mean"}}
	m := d.Moments()
	if m.Variance < math.Inf(1) {
		edge := func(sigmas float64) []float64 {
			return each(counts, func(n float64) float64 { return m.Mean + sigmas*math.Sqrt(m.Variance/n) })
		}
		p.Layers = append(p.Layers, plot.Band{X: counts, Lo: edge(-2), Hi: edge(2), Color: plot.Gray.Alpha(0.25), Label: `$\pm 2\sigma/\sqrt{n}$`})
	}
	for _, means := range runs {
		p.Layers = append(p.Layers, plot.Line{X: counts, Y: means, Width: 1})
	}
	if finite.Is(m.Mean) {
		p.Layers = append(p.Layers, plot.Rule{At: m.Mean, Color: plot.Black, Dash: plot.Dashed, Label: "Mean"})
	} else {
		p.Caption = []string{"There is no mean to settle at"}
	}
	return p
}

// SmallNumbers draws binomial distributions of one mean over their Poisson limit.
func SmallNumbers(mean float64, binomials []dist.Binomial) plot.Panel {
	limit := dist.Poisson{Mean: mean}
	low, high := bulk(limit)
	k := lawGrid(limit, low, high)
	p := plot.Panel{X: plot.Axis{Label: "Successes"}, Y: densityAxis(limit), Layers: []plot.Layer{plot.Steps{
		Edges: edgesAround(k), Y: each(k, func(k float64) float64 { return dist.PDF(limit, k) }), Filled: true, Color: plot.Gray, Label: "Poisson",
	}}}
	for _, b := range binomials {
		mass := each(k, func(k float64) float64 { return dist.PDF(b, k) })
		p.Layers = append(p.Layers, plot.Line{X: k, Y: mass, Markers: len(k) < 50, Width: 0.8, Label: round.Decimals(b.N, 0) + " trials"})
	}
	return p
}

// Propagation draws each function's Monte Carlo values, and the normal distribution of its linear error.
func Propagation(p *mc.Propagation) plot.Figure {
	var panels []plot.Panel
	for _, o := range p.Outputs {
		var linear dist.Distribution
		if o.Error > 0 && o.Error < math.Inf(1) {
			linear = dist.Normal{Mean: o.Value, Sigma: o.Error}
		}
		panels = append(panels, Density(o.MonteCarlo.Sample, 0, o.Name, linear, "Linear"))
	}
	return plot.Gallery(panels...)
}

// PropagationText words each function's value and errors.
func PropagationText(p *mc.Propagation) (t Text) {
	for _, o := range p.Outputs {
		t.Section(Text{{o.Name + " = " + measured(o.Value, o.Error)}})
		for _, c := range o.Contributions {
			if c.Shift != 0 {
				t.Row("  From "+c.Name, c.Shift)
			}
		}
		m := o.MonteCarlo
		t.Row("  Monte Carlo mean and std", measured(m.Mean, m.Std))
		t.Row("  Median, central 68.3%", round.Resolved(m.Median, m.Std)+" in "+span(m.Interval))
	}
	if names := each(p.Outputs, func(o mc.Output) string { return o.Name }); len(names) > 1 {
		t.Section(MatrixText("Correlation", names, p.Correlation))
	}
	return t
}
