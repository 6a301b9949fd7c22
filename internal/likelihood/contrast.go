package likelihood

import "math"

// A Contrast describes the log-likelihood ratio between two distributions. The asymptotic
// formulae take it to be Gaussian. But it is a sum, to which each event of a count with the
// means a and b adds a step u = ln(b/a); that count has the share d^2 = 4 (sqrt(b) - sqrt(a))^2 of its variance.
type Contrast struct {
	squared    float64 // the sum of d^2, and of the Gaussian measurements' squared pulls
	cubed      float64 // the sum of d^2 |u|
	step, bulk float64 // |u| and d^2 of the count with the largest d^2 |u|
}

func (c *Contrast) addCount(a, b float64) {
	if a == b {
		return
	}
	const largestStep = 5 // beyond this an event is decisive, whatever its step
	d := 2 * (math.Sqrt(b) - math.Sqrt(a))
	step := min(math.Abs(math.Log(b/a)), largestStep)
	c.squared += d * d
	c.cubed += d * d * step
	if d*d*step > c.bulk*c.step {
		c.step, c.bulk = step, d*d
	}
}

// Separation returns the distance between the distributions, in standard deviations.
func (c Contrast) Separation() float64 {
	return math.Sqrt(c.squared)
}

// Events returns the count of the single bin whose ratio would be as far from Gaussian:
// the inverse square of Lyapunov's ratio.
func (c Contrast) Events() float64 {
	if c.cubed == 0 {
		return math.Inf(1)
	}
	return c.squared * c.squared * c.squared / (c.cubed * c.cubed)
}

// Grain returns the spacing of the ratio's values, in standard deviations: the step of
// the leading count, as far as it still shows under the spread of all the rest.
func (c Contrast) Grain() float64 {
	if c.cubed == 0 {
		return 0
	}
	blur := (c.squared - c.bulk) / (c.step * c.step)
	return c.step / math.Sqrt(c.squared) * math.Exp(-2*blur)
}
