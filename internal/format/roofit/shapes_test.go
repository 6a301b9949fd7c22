package roofit

import (
	"math"
	"testing"

	"github.com/wilks-hep/wilks/internal/formula"
)

// Each ratio is ROOT 6.40's, of the pdf at 4.2 and at a second place.
func TestShapesOfFlavourPhysics(t *testing.T) {
	for class, c := range map[string]struct {
		members       []string
		values        []float64
		second, ratio float64
	}{
		"RooJohnson":     {[]string{"mass", "mu", "lambda", "gamma", "delta"}, []float64{4.2, 5, 0.4, 0.3, 1.2}, 5.5, 0.862637899655773},
		"RooNovosibirsk": {[]string{"x", "peak", "width", "tail"}, []float64{4.2, 5, 0.4, 0.3}, 5.9, 413.9729366166917},
		"RooDstD0BG":     {[]string{"dm", "dm0", "C", "A", "B"}, []float64{4.2, 2, 3, 0.5, 0.1}, 5.5, 0.6554055366997915},
	} {
		f, err := formula.Compile(shapes[class].formula, c.members)
		if err != nil {
			t.Fatal(err)
		}
		first := f.Eval(c.values, nil)
		c.values[0] = c.second
		if got := first / f.Eval(c.values, nil); !(math.Abs(got/c.ratio-1) < 1e-10) {
			t.Errorf("%s: the ratio is %v, want %v", class, got, c.ratio)
		}
	}
}
