package likelihood

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/integrate/quad"

	"github.com/wilks-hep/wilks/model"
)

// A Continuum is a smooth density on a range, proportional to exp(c1 P1(u) + c2 P2(u) + ...).
// The P are Legendre polynomials, and u runs from -1 to 1 in step with x or with ln x.
// At degree 1 it is an exponential or a power law, which may fall or rise.
type Continuum struct {
	low, high    float64
	degree       int
	logarithmic  bool
	centre, half float64 // of x or ln x
	// weights and nodes integrate over x.
	weights []float64
	nodes   []terms
}

// MaxDegree is the highest degree of a Continuum.
const MaxDegree = 4

// terms holds a number for each polynomial from the first.
type terms [MaxDegree]float64

const (
	// steepest bounds each coefficient. Without a bound, a toy with an event or two has no best fit.
	steepest              = 30
	panels, nodesPerPanel = 16, 8
)

// NewContinuum returns the continuum of a degree on a finite range, which must be positive if it is logarithmic.
func NewContinuum(low, high float64, degree int, logarithmic bool) *Continuum {
	c := &Continuum{low: low, high: high, degree: degree, logarithmic: logarithmic}
	if logarithmic {
		low, high = math.Log(low), math.Log(high)
	}
	c.centre, c.half = (low+high)/2, (high-low)/2
	places, weights := quadrature(c.knots())
	for _, x := range places {
		c.nodes = append(c.nodes, legendre(c.u(x)))
	}
	c.weights = weights
	return c
}

func (c *Continuum) u(x float64) float64 {
	if c.logarithmic {
		x = math.Log(x)
	}
	return (x - c.centre) / c.half
}

// knots divides the range into panels that are equal in u.
func (c *Continuum) knots() []float64 {
	knots := make([]float64, panels+1)
	for i := range knots {
		if knots[i] = c.centre + c.half*(2*float64(i)/panels-1); c.logarithmic {
			knots[i] = math.Exp(knots[i])
		}
	}
	knots[0], knots[panels] = c.low, c.high
	return knots
}

// parameters are the coefficients, but that the first is the rate of exp(-rate x) or the index of x^-index.
func (c *Continuum) parameters() []model.Parameter {
	var parameters []model.Parameter
	for k := range c.degree {
		bound, name := steepest/math.Abs(c.factor(k)), fmt.Sprint("c", k+1)
		if k == 0 {
			name = map[bool]string{false: "rate", true: "index"}[c.logarithmic]
		}
		parameters = append(parameters, model.Parameter{Name: name, Min: -bound, Max: bound})
	}
	return parameters
}

// factor turns parameter k into its coefficient.
func (c *Continuum) factor(k int) float64 {
	if k == 0 {
		return -c.half
	}
	return 1
}

// A shape is a Continuum at one set of parameters.
type shape struct {
	coefficients terms
	// norm makes the density integrate to one, and means are those of the polynomials under it.
	norm  float64
	means terms
}

func (c *Continuum) at(parameters []float64) shape {
	f := shape{norm: 1}
	for k, value := range parameters {
		f.coefficients[k] = value * c.factor(k)
	}
	total := 0.0
	for i := range c.nodes {
		mass := c.weights[i] * f.densityOf(&c.nodes[i])
		total += mass
		for k, p := range &c.nodes[i] {
			f.means[k] += mass * p
		}
	}
	for k := range f.means {
		f.means[k] /= total
	}
	f.norm = 1 / total
	return f
}

// Density returns the density at some parameters.
func (c *Continuum) Density(parameters []float64) func(float64) float64 {
	f := c.at(parameters)
	return func(x float64) float64 { return f.density(c.u(x)) }
}

func (f *shape) density(u float64) float64 {
	p := legendre(u)
	return f.densityOf(&p)
}

func (f *shape) densityOf(p *terms) float64 { return f.norm * math.Exp(f.exponent(p)) }

func (f *shape) exponent(p *terms) float64 {
	c := &f.coefficients
	return c[0]*p[0] + c[1]*p[1] + c[2]*p[2] + c[3]*p[3]
}

func legendre(u float64) terms {
	v := u * u
	return terms{u, 1.5*v - 0.5, u * (2.5*v - 1.5), v*(4.375*v-3.75) + 0.375}
}

// quadrature returns a Gauss-Legendre rule on each panel between the knots.
func quadrature(knots []float64) (places, weights []float64) {
	n := (len(knots) - 1) * nodesPerPanel
	places, weights = make([]float64, n), make([]float64, n)
	for i := range len(knots) - 1 {
		from, to := i*nodesPerPanel, (i+1)*nodesPerPanel
		quad.Legendre{}.FixedLocations(places[from:to], weights[from:to], knots[i], knots[i+1])
	}
	return places, weights
}
