package present

import (
	"fmt"
	"math"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/sample"
)

// Validation draws the estimates and the pulls of toys, each with the normal distribution of an ideal estimate.
func Validation(r *infer.ValidateResult) Figure {
	measured := func(name string, m infer.Measured) string {
		decimals := min(max(1-int(math.Floor(math.Log10(max(orZero(m.Error), 1e-9)))), 0), 9)
		return fmt.Sprintf(`%s $%.*f \pm %.*f$`, name, decimals, m.Value, decimals, m.Error)
	}
	var ideal dist.Distribution
	if r.CramerRao > 0 {
		ideal = dist.Normal{Mean: r.Injected, Sigma: math.Sqrt(r.CramerRao)}
	}
	estimates, pulls := toyDensity(r.Estimates, ideal, "Cramér-Rao"), toyDensity(r.Pulls, dist.Normal{Sigma: 1}, "Unit normal")
	estimates.X.Label, estimates.Caption = "Fitted "+parameterSymbol(r.POI), append(estimates.Caption, measured("Bias", r.Bias))
	estimates.Layers = append(estimates.Layers, Line{X: []float64{r.Injected, r.Injected}, Y: []float64{0, tallest(estimates)}, Color: Black, Dash: Dashed, Label: "Injected"})
	pulls.X.Label, pulls.Caption = "Pull", append(pulls.Caption, measured("Mean", r.PullMean), measured("Width", r.PullWidth))
	return Figure{Columns: 2, Panels: []Panel{estimates, pulls}, Width: 300, Height: 240}
}

func toyDensity(values []float64, ideal dist.Distribution, label string) Panel {
	s, err := sample.New(values, sample.Weights{})
	if err != nil {
		return Panel{Caption: []string{Literal(err.Error())}}
	}
	return Density(s, 0, "", ideal, label)
}

// tallest returns the top of a panel's histogram.
func tallest(p Panel) (top float64) {
	for _, layer := range p.Layers {
		if steps, ok := layer.(Steps); ok {
			for _, y := range steps.Y {
				top = max(top, y)
			}
		}
	}
	return top
}
