package present

import (
	"cmp"
	"fmt"

	"github.com/wilks-hep/wilks/bayes"
)

// Posterior draws the posterior density of the signal strength with its central interval and its
// upper limit, the prior, and a histogram of any chains.
func Posterior(r *bayes.Result) Figure {
	d, level := r.Density, fmt.Sprintf(`%.10g\%%`, 100*r.CL)
	limit, priorLabel := cmp.Or(r.AsimovLimit, r.Limit), "Prior: "+Literal(r.Prior)
	if r.AnySignal == nil {
		priorLabel += " (any scale)"
	}
	name := Literal(r.POI)
	if r.POI == "mu" {
		name = `\mu`
	}
	p := Panel{
		X: Axis{Label: name, Min: new(d.Mu[0]), Max: new(d.Mu[len(d.Mu)-1])},
		Y: Axis{Label: "Probability density", Min: new(0.0)},
		Layers: []Layer{
			Shade{X: d.Mu, Y: d.Posterior, From: r.Interval[0], To: r.Interval[1], Label: level + " central interval", Color: Blue.Alpha(0.35)},
		},
	}
	if d.Drawn != nil {
		p.Layers = append(p.Layers, Steps{Edges: d.Edges, Y: d.Drawn, Label: "Draws", Color: Gray, Width: 0.8})
	}
	p.Layers = append(p.Layers,
		Line{X: d.Mu, Y: d.Prior, Label: priorLabel, Color: Orange, Dash: Dashed, Optional: true},
		Line{X: d.Mu, Y: d.Posterior, Label: "Posterior", Color: Blue},
		Rule{At: limit, Vertical: true, Label: fmt.Sprintf("%s upper limit: %.3g", level, limit), Color: Red, Width: 1.2},
	)
	if r.AsimovLimit != 0 {
		p.Caption = []string{"Expected with no signal"}
	}
	return Single(p)
}
