package minimize

import (
	"errors"
	"math"
)

// ErrNoRoot reports that a function has one sign at both ends of the range searched.
var ErrNoRoot = errors.New("the function does not change sign")

// Root returns a point within tolerance of where f changes sign between a and b.
// f may jump or be infinite. The method is Chandrupatla's: inverse quadratic
// interpolation where the last three points allow it, and bisection elsewhere.
func Root(f func(float64) float64, a, b, tolerance float64) (float64, error) {
	fa, fb := f(a), f(b)
	switch {
	case fa == 0:
		return a, nil
	case fb == 0:
		return b, nil
	case math.IsNaN(fa) || math.IsNaN(fb) || (fa < 0) == (fb < 0):
		return math.NaN(), ErrNoRoot
	}
	// a is the newest point, b the other end of the bracket, and c the point just dropped.
	for t := 0.5; ; {
		x := a + t*(b-a)
		fx := f(x)
		if math.IsNaN(fx) {
			return fx, ErrNoRoot
		}
		c, fc := a, fa
		if (fx < 0) != (fa < 0) {
			c, fc, b, fb = b, fb, a, fa
		}
		a, fa = x, fx

		best := a
		if math.Abs(fb) < math.Abs(fa) {
			best = b
		}
		least := (2*epsilon*math.Abs(best) + tolerance/2 + math.SmallestNonzeroFloat64) / math.Abs(b-a)
		if fa == 0 || !(least < 0.5) {
			return best, nil
		}
		t = 0.5
		if xi, phi := (a-b)/(c-b), (fa-fb)/(fc-fb); phi*phi < xi && (1-phi)*(1-phi) < 1-xi {
			t = fa/(fb-fa)*fc/(fb-fc) + (c-a)/(b-a)*fa/(fc-fa)*fb/(fc-fb)
		}
		t = min(max(t, least), 1-least)
	}
}

const epsilon = 0x1p-52
