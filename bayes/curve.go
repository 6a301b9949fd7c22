package bayes

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/wilks-hep/wilks/dist"
)

// ErrImproper is returned for a posterior that cannot be normalised.
var ErrImproper = errors.New("the posterior is improper")

// A curve follows the log marginal likelihood along an axis, as far as the posterior has weight.
type curve struct {
	prior    priorDensity
	axis     axis
	marginal func(mu float64) (estimate, error)
	nodes    []node            // in order of y
	peak     float64           // the greatest height
	law      dist.Distribution // of y, once chains need it
}

type node struct {
	y float64
	estimate
	settled bool // the interval that follows needs no more nodes
}

// A precision says how closely a curve is followed.
type precision struct {
	// drop is how far the log posterior falls before the curve ends.
	drop float64
	// tolerance is the error allowed in the log marginal likelihood where the posterior peaks.
	tolerance float64
	mostNodes int
}

// longestStep is that in ln mu near the start, over which a cubic still follows the likelihood.
const longestStep = 0.5

// trace walks outwards from the modes, and then fills in.
func (p *problem) trace(marginal func(float64) (estimate, error), goal precision) (c *curve, err error) {
	c = &curve{prior: p.prior, marginal: p.orImpossible(marginal), peak: math.Inf(-1)}
	if p.search {
		err = c.walkFromFit(p.profile.Best.At, p.sigma, goal.drop)
	} else {
		c.axis = p.axisThroughModes()
		goal.mostNodes *= len(c.axis.centres)
		err = c.walkThroughCentres(p.profile.Best.At, goal.drop)
	}
	switch {
	case errors.Is(err, ErrImproper):
		return nil, p.improper(p.prior)
	case err != nil:
		return nil, err
	}
	return c, c.refine(goal)
}

// walkThroughCentres covers all between the axis's centres, however low, and goes on beyond the outermost.
func (c *curve) walkThroughCentres(best, drop float64) error {
	offsets := c.axis.offsets
	places := slices.Clone(offsets)
	for k := 1; k < len(offsets); k++ {
		steps := math.Ceil((offsets[k] - offsets[k-1]) / longestStep)
		for n := 1.0; n < steps; n++ {
			places = append(places, offsets[k-1]+n/steps*(offsets[k]-offsets[k-1]))
		}
	}
	first := nearest(c.axis.centres, best) // which is sure to be possible
	places[0], places[first] = places[first], places[0]
	for _, y := range places {
		if _, err := c.add(y); err != nil {
			return err
		}
	}
	if err := c.walk(offsets[len(offsets)-1], longestStep, c.axis.y(c.prior.to), drop); err != nil {
		return err
	}
	return c.walk(offsets[0], -longestStep, c.axis.y(c.prior.from), drop)
}

// walkFromFit follows ln mu up and down from near a signal strength's best fit.
func (c *curve) walkFromFit(best, sigma, drop float64) error {
	const (
		priorTail    = 1e-3 // the start lies inside these tails of the prior
		shortestStep = 1e-9
	)
	low, high := math.Log(c.prior.from), math.Log(c.prior.to)
	start := min(max(math.Log(max(best, sigma)), low), high)
	step := longestStep
	if d := c.prior.law; d != nil {
		start = min(max(start, dist.Quantile(d, priorTail)), dist.Quantile(d, 1-priorTail))
		if math.IsInf(c.prior.logDensity(math.Exp(start)), -1) { // in a gap, which a slightly more central quantile leaves
			start = dist.Quantile(d, 0.01+0.98*dist.CDF(d, start))
		}
		step = min(step, dist.Quantile(d, 0.75)-dist.Quantile(d, 0.25))
	}
	step = max(min(step, sigma/math.Exp(start)), shortestStep)
	if _, err := c.add(start); err != nil {
		return err
	}
	if err := c.walk(start, step, high, drop); err != nil {
		return err
	}
	return c.walk(start, -step, low, drop)
}

func (c *curve) add(y float64) (node, error) {
	const impossible = 100 // a fall in ln L that stands for an infinite one, and keeps the interpolation finite
	e, err := c.marginal(c.mu(y))
	if err != nil {
		return node{}, err
	}
	if len(c.nodes) > 0 && !(e.value > math.Inf(-1)) {
		e = estimate{value: slices.MaxFunc(c.nodes, func(a, b node) int { return cmp.Compare(a.value, b.value) }).value - impossible}
	}
	k := node{y: y, estimate: e}
	c.nodes = slices.Insert(c.nodes, c.find(y), k)
	if height := c.heightOf(k); height < math.Inf(1) { // a prior may be infinite at its bound
		c.peak = max(c.peak, height)
	}
	return k, nil
}

// mu is the parameter at y, which rounding must not take out of the prior's range.
func (c *curve) mu(y float64) float64 { return min(max(c.axis.x(y), c.prior.from), c.prior.to) }

func (c *curve) find(y float64) int {
	return sort.Search(len(c.nodes), func(i int) bool { return c.nodes[i].y >= y })
}

// heightOf returns the log posterior density of y, less a constant.
func (c *curve) heightOf(k node) float64 {
	return k.value + c.prior.logDensity(c.mu(k.y)) + c.axis.logSlope(k.y)
}

func (c *curve) height(y float64) float64 {
	return c.heightOf(node{y: y, estimate: estimate{value: c.at(y)}})
}

// walk adds nodes in growing steps, up to the end of the prior or until no weight can be left.
func (c *curve) walk(start, step, end, drop float64) error {
	const (
		farthestUp, farthestDown = 45, 600 // in ln mu; a posterior with weight beyond is improper
		farthestSigned           = 25      // beyond it, signed terms that cancel have lost their digits
		absurd                   = 10      // in ln mu above the start, where fits may fail
		growth                   = 1.5
		// Above the peak the likelihood falls as exp(-mu), so a step upwards gains only this share of the way covered.
		upwardShare = 0.25
	)
	before := c.heightOf(c.nodes[c.find(start)])
	for y := start; (end-y)*step > 0; step = min(growth*step, longestStep+upwardShare*math.Abs(y-start)) {
		y += step
		if (y-end)*step > -step*step/4 { // past the end, or within a quarter of a step of it
			y = end
		}
		outwards := y - start
		if c.axis.signed() {
			outwards = math.Abs(outwards)
		}
		if outwards > farthestUp || outwards < -farthestDown || c.axis.signed() && c.prior.law == nil && outwards > farthestSigned {
			return ErrImproper
		}
		k, err := c.add(y)
		if err != nil {
			if outwards > absurd && c.prior.law == nil { // and the weight has not fallen off
				return ErrImproper
			}
			return err
		}
		left := c.heightOf(k)
		if d := c.prior.law; d != nil && step > 0 { // a prior may resume after a gap
			left = max(left, k.value+d.LogSurvival(c.prior.axis.y(c.mu(y))))
		} else if d != nil {
			left = max(left, k.value+d.LogCDF(c.prior.axis.y(c.mu(y))))
		}
		// Next to a centre the axis is stretched, so a low height may still rise to a plateau's.
		if rising := c.axis.signed() && c.heightOf(k) > before; left < c.peak-drop && !rising {
			break
		}
		before = c.heightOf(k)
	}
	return nil
}

// refine halves each interval until its midpoint is predicted as well as its weight demands.
func (c *curve) refine(goal precision) error {
	const narrowest = 1e-10 // in ln mu, which ends the search at a step
	for added := true; added; {
		added = false
		for i := 0; i+1 < len(c.nodes) && len(c.nodes) < goal.mostNodes; i++ {
			if c.nodes[i].settled {
				continue
			}
			middle := (c.nodes[i].y + c.nodes[i+1].y) / 2
			predicted, predictedHeight := c.at(middle), c.height(middle)
			k, err := c.add(middle)
			if err != nil {
				return err
			}
			height := max(c.heightOf(c.nodes[i]), c.heightOf(k), c.heightOf(c.nodes[i+2]), predictedHeight)
			miss := math.Abs(k.value-predicted) - k.err
			weight := math.Exp(min(height-c.peak, 0) / 3) // The cube root keeps the tails good enough for a limit.
			settled := !(miss*weight > goal.tolerance) || middle-c.nodes[i].y < narrowest
			c.nodes[i].settled, c.nodes[i+1].settled, added = settled, settled, true
			i++
		}
	}
	return nil
}

// at interpolates the log marginal likelihood, by Lagrange's cubic through the four nearest nodes.
func (c *curve) at(y float64) (sum float64) {
	first := max(min(c.find(y)-2, len(c.nodes)-4), 0)
	near := c.nodes[first:min(first+4, len(c.nodes))]
	for i := range near {
		term := near[i].value - near[0].value
		for j := range near {
			if j != i {
				term *= (y - near[j].y) / (near[i].y - near[j].y)
			}
		}
		sum += term
	}
	if c.axis.signed() { // Every mode has a node, so more than a slight rise between two is the cubic's swing from a deep valley.
		const slight = 3
		right := min(max(c.find(y), 1), len(c.nodes)-1)
		return min(sum+near[0].value, max(c.nodes[max(right-1, 0)].value, c.nodes[right].value)+slight)
	}
	return sum + near[0].value
}

// posterior returns the distribution of y, and the logarithm of the integral that normalises it.
func (c *curve) posterior() (law dist.Distribution, logTotal float64, err error) {
	law, err = dist.FromDensity(func(y float64) float64 {
		if height := c.height(y); height < math.Inf(1) { // rounding can land on a pole of the prior
			return math.Exp(height - c.peak)
		}
		return 0
	}, c.nodes[0].y, c.nodes[len(c.nodes)-1].y)
	if err != nil {
		return nil, 0, fmt.Errorf("the marginal posterior: %w", err)
	}
	y := dist.Quantile(law, offCentre)
	return law, c.height(y) - law.LogPDF(y), nil
}

// hasMoment reports whether the weight of mu^power has died away where the curve ends.
func (c *curve) hasMoment(power float64) bool {
	const diedAway = 5 // in the logarithm
	weight := func(k node) float64 { return c.heightOf(k) + power*c.axis.logSlope(k.y) }
	greatest := math.Inf(-1)
	for _, k := range c.nodes[1:] {
		greatest = max(greatest, weight(k))
	}
	ends := func(k node, bound float64) bool {
		return k.y == c.axis.y(bound) || c.axis.signed() && !math.IsInf(bound, 0) || weight(k) < greatest-diedAway
	}
	return ends(c.nodes[len(c.nodes)-1], c.prior.to) && (!c.axis.signed() || ends(c.nodes[0], c.prior.from))
}

// worstError returns the largest error of a node, each weighed by the posterior there.
func (c *curve) worstError() (worst float64) {
	for _, k := range c.nodes {
		worst = max(worst, k.err*math.Exp(min(c.heightOf(k)-c.peak, 0)/2))
	}
	return worst
}
