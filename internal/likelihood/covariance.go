package likelihood

import (
	"sync"

	"github.com/wilks-hep/wilks/internal/frontal"
	"github.com/wilks-hep/wilks/internal/kernel"
)

// A Covariance is the inverse of a likelihood's Hessian, and implements minimize.Covariance. It keeps the factor and not
// the inverse itself, so that of a sparse model is sparse.
type Covariance struct {
	likelihood *Likelihood
	held       []bool
	leaves     []leaf // by block
	inverse    *frontal.Inverse
	variances  []float64

	// column is the last that At has needed, and is that of the parameter columnOf.
	mu       sync.Mutex
	column   []float64
	columnOf int
}

// size returns about how many numbers the factor takes.
func (c *Covariance) size() int {
	numbers := c.likelihood.layout.pattern.Size()
	for k, b := range c.likelihood.layout.blocks {
		numbers += len(c.leaves[k].locals) * len(b.Variables)
	}
	return numbers
}

// Variance implements minimize.Covariance.
func (c *Covariance) Variance(i int) float64 { return c.variances[i] }

// At implements minimize.Covariance.
func (c *Covariance) At(i, j int) float64 {
	if i == j {
		return c.variances[i]
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.column == nil || c.columnOf != i {
		unit := make([]float64, len(c.held))
		unit[i], c.column, c.columnOf = 1, make([]float64, len(unit)), i
		c.Times(c.column, unit)
	}
	return c.column[j]
}

// Times implements minimize.Covariance.
func (c *Covariance) Times(dst, v []float64) {
	l := &c.likelihood.layout
	for p, held := range c.held {
		switch {
		case held:
			dst[p] = 0
		case l.slot[p] == inert:
			dst[p] = c.variances[p] * v[p]
		default:
			dst[p] = v[p]
		}
	}
	var own, shared []float64
	// pass takes each leaf through one half of the substitution.
	pass := func(half func(f *leaf, variables []int)) {
		for k := range c.leaves {
			f, variables := &c.leaves[k], l.blocks[k].Variables
			if f.locals == nil {
				continue
			}
			own = append(own[:0], make([]float64, kernel.Padded(len(f.locals)))...)
			shared = append(shared[:0], make([]float64, kernel.Padded(len(variables)))...)
			for i, local := range f.locals {
				own[i] = dst[local.parameter]
			}
			half(f, variables)
			for i, local := range f.locals {
				dst[local.parameter] = own[i]
			}
		}
	}
	pass(func(f *leaf, variables []int) {
		f.Forward(own, shared)
		for i, p := range variables {
			dst[p] -= shared[i]
		}
	})
	c.inverse.Solve(dst, c.inverse.Room())
	pass(func(f *leaf, variables []int) {
		for i, p := range variables {
			shared[i] = -dst[p]
		}
		f.Back(own, shared)
	})
}

// findVariances sets those of all but the inert parameters.
func (c *Covariance) findVariances() {
	g := c.newGradients()
	for k, leaf := range c.leaves {
		g.enter(k)
		g.Variances(c.variances)
		for left := 0; left < len(leaf.locals); left += mostColumns {
			locals := leaf.locals[left:min(left+mostColumns, len(leaf.locals))]
			g.reset(len(locals))
			for j, local := range locals {
				g.bins[j], g.row(int(local.parameter))[j], c.variances[local.parameter] = int(local.target), 1, 0
			}
			g.whiten()
			for i := range g.rows() {
				for j, z := range g.values[i*g.stride:][:len(locals)] {
					c.variances[locals[j].parameter] += z * z
				}
			}
		}
	}
	for p, held := range c.held {
		if held {
			c.variances[p] = 0
		}
	}
}

// mostColumns is about how many functions are whitened at once: enough for the kernels' full speed on several threads.
const mostColumns = 768

// gradients holds those of some functions, one to a column, each of which depends only on the parameters of one bin in a block.
// It has a row for each of the block's Variables, then some padding, and then layers: the k-th has each bin's k-th free local.
type gradients struct {
	*frontal.Marginal
	covariance *Covariance
	leaf       *leaf
	places     []int // by parameter: its row
	layers     int
	values     []float64 // with a last row for the parameters that are held
	stride     int
	bins       []int // by column
}

func (c *Covariance) newGradients() *gradients {
	return &gradients{covariance: c, places: make([]int, len(c.held))}
}

// enter turns to a block.
func (g *gradients) enter(block int) {
	g.Marginal, g.leaf, g.layers = g.covariance.inverse.Marginal(block), &g.covariance.leaves[block], 0
	for i, p := range g.Variables {
		g.places[p] = i
	}
	for i, local := range g.leaf.locals {
		layer := i - g.leaf.Own.First(i)
		g.places[local.parameter], g.layers = g.Height()+layer, max(g.layers, layer+1)
	}
}

func (g *gradients) rows() int { return g.Height() + g.layers }

// reset makes columns of zeros, whose bins must then be set.
func (g *gradients) reset(columns int) {
	g.stride, g.bins = kernel.Padded(columns), append(g.bins[:0], make([]int, columns)...)
	g.values = append(g.values[:0], make([]float64, (g.rows()+1)*g.stride)...)
}

// row returns the derivatives by one of the Likelihood's parameters.
func (g *gradients) row(parameter int) []float64 {
	if g.covariance.held[parameter] {
		return g.values[g.rows()*g.stride:]
	}
	return g.values[g.places[parameter]*g.stride:][:g.stride]
}

// whiten replaces each column by a vector whose square is the function's variance, and which is linear in the function.
// The layers of different bins stand for independent directions.
func (g *gradients) whiten() {
	for j := 0; j < len(g.bins) && g.layers > 0; j++ {
		first, column := g.leaf.from(g.bins[j]), g.values[j:]
		z := column[g.Height()*g.stride:]
		for i := first; i < len(g.leaf.locals) && int(g.leaf.locals[i].target) == g.bins[j]; i++ {
			factor, k := g.leaf.Own.Row(i), i-first
			for before, entry := range factor[:k] {
				z[k*g.stride] -= entry * z[before*g.stride]
			}
			z[k*g.stride] *= factor[k] // which is the inverse of the diagonal
			if own := z[k*g.stride]; own != 0 {
				for row, entry := range g.leaf.Border(i)[:len(g.Variables)] {
					column[row*g.stride] -= own * entry
				}
			}
		}
	}
	g.Whiten(g.values, g.stride)
}
