package density

import (
	"math"
	"sync"

	"github.com/wilks-hep/wilks/internal/integrate"
	"github.com/wilks-hep/wilks/internal/kernel"
)

// Nodes is the number of Gauss-Legendre nodes for which Panels are narrow enough.
const Nodes = 8

// longNodes suit wide intervals better.
const longNodes = 16

// A rule is Gauss and Legendre's on [0, 1], with the transform to the Legendre series of the polynomial through its nodes.
type rule struct {
	integrate.Rule
	// transform has the weights of each coefficient. The first is the mean.
	transform [][]float64
}

var (
	shortRule = sync.OnceValue(func() *rule { return newRule(Nodes) })
	longRule  = sync.OnceValue(func() *rule { return newRule(longNodes) })
)

func newRule(n int) *rule {
	r := &rule{integrate.NewRule(n), make([][]float64, n)}
	polynomials := make([]float64, n)
	for i, t := range r.Nodes {
		legendre(polynomials, t)
		for k, p := range polynomials {
			r.transform[k] = append(r.transform[k], float64(2*k+1)*r.Weights[i]*p)
		}
	}
	return r
}

// appendSeries appends the coefficients for the values at the nodes.
func (r *rule) appendSeries(series, values []float64) []float64 {
	for _, weights := range r.transform {
		series = append(series, kernel.Dot(weights, values))
	}
	return series
}

// legendre sets the polynomials of each degree at a place t in [0, 1], by Bonnet's recursion.
func legendre(p []float64, t float64) {
	u := 2*t - 1
	p[0], p[1] = 1, u
	for k := 2; k < len(p); k++ {
		p[k] = u*p[k-1] + bonnet[k]*(u*p[k-1]-p[k-2])
	}
}

var bonnet = func() (ratios [longNodes]float64) {
	for k := 1; k < longNodes; k++ {
		ratios[k] = float64(k-1) / float64(k)
	}
	return ratios
}()

// estimate returns a bound on the error of the mean, from the sizes of the last two coefficients and of two halfway along (null rules:
// Berntsen and Espelid, ACM Trans. Math. Softw. 17 (1991) 233). The error is the coefficient 2n, and their decay is trusted part of the way there.
func (r *rule) estimate(middle, last float64) float64 {
	if !(last < middle) {
		return last
	}
	decay := last / middle
	if len(r.Nodes) == Nodes {
		return last * decay * decay * decay
	}
	return last * decay * math.Sqrt(decay)
}
