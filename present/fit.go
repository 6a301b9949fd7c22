package present

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present/plot"
)

const pullLabel = `$(\hat\theta - \theta_0)/\Delta\theta$`

// Pulls draws the pull and the constraint of each constrained parameter. Of very many, it takes those that the fit moves or narrows most.
func Pulls(r *infer.FitResult) plot.Figure {
	const most, rowsPerColumn = 120, 40
	shown := slices.DeleteFunc(slices.Clone(r.Parameters), func(p infer.FittedParameter) bool { return math.IsNaN(p.Pull) })
	if len(shown) == 0 {
		return plot.Single(plot.Panel{X: plot.Axis{Label: pullLabel, Symmetric: true, Include: []float64{3}}, Y: plot.Axis{Categories: []string{""}},
			Caption: []string{"No parameter has a constraint"}})
	}
	title := ""
	if len(shown) > most {
		title = fmt.Sprintf("The %d most affected of %d", most, len(shown))
	}
	shown = pick(shown, highest(len(shown), most, func(i int) float64 { return math.Abs(shown[i].Pull) + max(0, 1-orZero(shown[i].Constraint)) }))
	reach := 3.0
	for _, p := range shown {
		reach = max(reach, math.Abs(p.Pull)+orZero(p.Constraint))
	}
	columns := (len(shown) + rowsPerColumn - 1) / rowsPerColumn
	rows := (len(shown) + columns - 1) / columns
	figure := plot.Figure{Columns: columns}
	for part := range slices.Chunk(shown, rows) {
		names := make([]string, rows)
		for i, p := range part {
			names[i] = shortName(p.Name)
		}
		figure.Panels = append(figure.Panels, plot.Panel{
			X: plot.Axis{Label: pullLabel, Symmetric: true, Include: []float64{reach}}, Y: plot.Axis{Categories: names},
			Layers: []plot.Layer{pullBand(2, plot.Yellow), pullBand(1, plot.Green), plot.Rule{Vertical: true, Dash: plot.Dashed, Color: plot.Black}, pullMarkers(part)},
		})
	}
	figure.Panels[0].Title = title
	return figure
}

func pullBand(sigmas float64, color plot.Color) plot.Layer {
	low, high := math.Inf(-1), math.Inf(1)
	return plot.Band{X: []float64{-sigmas, sigmas}, Lo: []float64{low, low}, Hi: []float64{high, high}, Color: color}
}

func pullMarkers(parameters []infer.FittedParameter) plot.Points {
	points := plot.Points{Y: plot.Positions(len(parameters))}
	for _, p := range parameters {
		points.X, points.Left = append(points.X, p.Pull), append(points.Left, orZero(p.Constraint))
	}
	points.Right = points.Left
	return points
}

// Correlations draws a correlation matrix. Of many parameters, it takes the signal strength and those with the strongest correlations.
func Correlations(r *infer.FitResult) plot.Figure {
	const most = 20
	c, poi := r.Correlation, r.POI
	if len(c.Names) == 0 {
		return plot.Single(plot.Panel{Caption: []string{"No parameter has a Hessian error"}})
	}
	shown := highest(len(c.Names), most, func(i int) (strongest float64) {
		for j, r := range c.Matrix[i] {
			if j != i || c.Names[i] == poi {
				strongest = max(strongest, math.Abs(r))
			}
		}
		return strongest
	})
	heat := plot.HeatMap{Numbers: true, Scale: plot.Axis{Label: "Correlation", Symmetric: true}}
	var names plot.Axis
	for _, i := range shown {
		heat.Z, names.Categories = append(heat.Z, pick(c.Matrix[i], shown)), append(names.Categories, shortName(c.Names[i]))
	}
	p := plot.Panel{X: names, Y: names, Layers: []plot.Layer{heat}}
	if len(shown) < len(c.Names) {
		p.Title = fmt.Sprintf("The %d most correlated of %d parameters", most, len(c.Names))
	}
	return plot.Single(p)
}

// highest returns, in rising order, the indices below n of the highest scores, up to most of them.
func highest(n, most int, score func(int) float64) []int {
	indices, scores := make([]int, n), make([]float64, n)
	for i := range indices {
		indices[i], scores[i] = i, score(i)
	}
	slices.SortStableFunc(indices, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return slices.Sorted(slices.Values(indices[:min(n, most)]))
}

func pick[T any](all []T, indices []int) []T {
	return each(indices, func(i int) T { return all[i] })
}

func orZero(x float64) float64 { return either(math.IsNaN(x), 0, x) }

// shortName is Literal, with the middle of a very long name left out.
func shortName(name string) string {
	const head, tail = 22, 20
	if runes := []rune(name); len(runes) > head+tail+3 {
		name = string(runes[:head]) + "..." + string(runes[len(runes)-tail:])
	}
	return plot.Literal(name)
}

// parameterSymbol is the label of a parameter.
func parameterSymbol(name string) string { return either(name == "mu", `$\mu$`, shortName(name)) }
