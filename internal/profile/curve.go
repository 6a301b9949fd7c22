package profile

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/likelihood"
)

// A Point is a minimum of the likelihood, at one value of a Curve's parameter.
type Point struct {
	Knot
	X []float64
}

// A Curve is the profile likelihood of one data set along one parameter. It keeps each
// fit, and starts the next from the nearest. Several Curves may take turns with one Fitter.
type Curve struct {
	// Best is the free fit. It improves if a fit with the parameter fixed ever beats it.
	Best Point
	Data likelihood.Data

	fitter    *Fitter
	parameter int
	points    []Point // in order of the parameter
}

// Fit makes the free fit to data, from start, and returns the curve through it.
func (f *Fitter) Fit(data likelihood.Data, parameter int, start []float64) (*Curve, error) {
	c := &Curve{Data: data, fitter: f, parameter: parameter}
	return c, c.fitFreely(start)
}

// Search is Fit with some random starts as well. It is for the data whose results will be reported.
func (f *Fitter) Search(data likelihood.Data, parameter int, start []float64) (*Curve, error) {
	c, err := f.Fit(data, parameter, start)
	if err == nil {
		x := c.Best.X
		value := f.scatter(x, c.Best.Value)
		c.Best.Knot = Knot{x[parameter], value, f.slopes[parameter]}
	}
	return c, err
}

// Asimov returns the curve of the data that x predicts, whose free fit is x itself.
func (f *Fitter) Asimov(data likelihood.Data, parameter int, x []float64) *Curve {
	return &Curve{Best: Point{Knot{At: x[parameter]}, x}, Data: data, fitter: f, parameter: parameter}
}

// activate gives the fitter this curve's data, unless it has them and can stay warm.
func (c *Curve) activate() {
	if len(c.fitter.data) == 0 || &c.fitter.data[0] != &c.Data[0] {
		c.fitter.SetData(c.Data)
	}
}

func (c *Curve) fitFreely(start []float64) error {
	c.activate()
	x := slices.Clone(start)
	value, err := c.fitter.Free(x)
	if err != nil {
		return fmt.Errorf("the fit with every parameter free %w", err)
	}
	c.Best = Point{Knot{x[c.parameter], value, c.fitter.slopes[c.parameter]}, x}
	return nil
}

// At returns the fit with the parameter fixed at a value. The caller must not change its X.
func (c *Curve) At(ctx context.Context, at float64) (Point, error) {
	if at == c.Best.At {
		return c.Best, nil
	}
	i, found := slices.BinarySearchFunc(c.points, at, func(p Point, at float64) int { return cmp.Compare(p.At, at) })
	if found {
		return c.points[i], nil
	}
	if err := ctx.Err(); err != nil {
		return Point{}, err
	}
	c.activate()
	x := c.startAt(at)
	value, slope, err := c.fitter.Fixed(x, c.parameter)
	if err != nil {
		return Point{}, fmt.Errorf("the fit with %s = %g %w", c.fitter.Likelihood.Parameters()[c.parameter].Name, at, err)
	}
	point := Point{Knot{at, value, slope}, x}
	c.points = slices.Insert(c.points, i, point)
	if value < c.Best.Value-1e-7 && at >= c.fitter.Lower[c.parameter] && at <= c.fitter.Upper[c.parameter] {
		err = c.fitFreely(x)
	}
	return point, err
}

// startAt returns the nearest fit, moved along the line through the next nearest if that is more likely.
func (c *Curve) startAt(at float64) []float64 {
	known := append([]Point{c.Best}, c.points...)
	slices.SortStableFunc(known, func(a, b Point) int { return cmp.Compare(math.Abs(a.At-at), math.Abs(b.At-at)) })
	x := slices.Clone(known[0].X)
	x[c.parameter] = at
	if len(known) == 1 || known[0].At == known[1].At {
		return x
	}
	line, share := make([]float64, len(x)), (at-known[0].At)/(known[1].At-known[0].At)
	for i, near := range known[0].X {
		line[i] = min(max(near+share*(known[1].X[i]-near), c.fitter.Lower[i]), c.fitter.Upper[i])
	}
	if line[c.parameter] = at; math.Abs(share) < 1 || math.Abs(share) < 100 && c.fitter.Value(line) < c.fitter.Value(x) {
		return line
	}
	return x
}

// Rise returns twice the log-likelihood ratio to the best fit at a value of the parameter, and its slope.
func (c *Curve) Rise(ctx context.Context, at float64) (Knot, error) {
	p, err := c.At(ctx, at)
	return Knot{at, max(2*(p.Value-c.Best.Value), 0), 2 * p.Slope}, err
}

// Sigma estimates the parameter's uncertainty at the best fit.
func (c *Curve) Sigma() float64 {
	c.activate()
	return c.fitter.Sigma(c.Best.X, c.parameter)
}

// Crossing returns where the square root of the Rise reaches a number of sigmas, on the side of the best
// fit where guess lies. If that is not before the parameter's bound, it returns the bound.
func (c *Curve) Crossing(ctx context.Context, sigmas, guess float64) (float64, error) {
	direction, bound := 1.0, c.fitter.Upper[c.parameter]
	if guess < c.Best.At {
		direction, bound = -1, c.fitter.Lower[c.parameter]
	}
	offset := math.Abs(guess - c.Best.At)
	for {
		best := c.Best
		at, err := Climb(best.At, best.At+direction*offset, bound, func(at float64) (value, slope float64, err error) {
			rise, err := c.Approach(ctx, at, sigmas*sigmas)
			root := math.Sqrt(rise.Value)
			return root - sigmas, rise.Slope / (2 * root), err
		})
		if err != nil || c.Best.Value == best.Value {
			return at, err
		}
	}
}

// Nearby returns a value within 0.1% of the given one at which a fit is already made, or else the given one.
func (c *Curve) Nearby(at float64) float64 {
	for _, p := range c.points {
		if math.Abs(p.At-at) < 1e-3*math.Abs(at) {
			return p.At
		}
	}
	return at
}
