package bayes

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/nuts"
	"github.com/wilks-hep/wilks/model"
)

// A target is a density to draw from: the whole posterior, or the nuisances' at one signal strength.
// Its coordinates are the parameters, except for those that have a transform.
type target struct {
	*problem
	held         []bool
	lower, upper []float64
	transforms   []softplus
	// priors are those of the parameters of interest that are not held.
	priors []priorDensity
	// start is the first approximation, around the fit, and jumps lead from its mode to others.
	start *normal
	fit   []float64
	jumps []modeJump
	// peaks are the modes of a measurement, the heaviest first.
	peaks []peak
}

// A softplus transform, x = width ln(1 + exp(u/width)), moves a zero or a pole of the density from x = 0
// to u = -Inf, where leapfrog steps cannot trip over it. Far above its width it changes nothing,
// and far below it is a logarithm. Both x and u count from an edge, and downwards if the width is negative.
type softplus struct {
	index       int
	edge, width float64
}

func (s softplus) parameter(u float64) float64 {
	z := (u - s.edge) / s.width
	return s.edge + s.width*(max(z, 0)+math.Log1p(math.Exp(-math.Abs(z))))
}

func (s softplus) coordinate(x float64) float64 {
	return x + s.width*math.Log(s.slope(x))
}

// slope returns dx/du, which is 0 at the edge and beyond.
func (s softplus) slope(x float64) float64 { return -math.Expm1(-max((x-s.edge)/s.width, 0)) }

// nuisancesAt returns the target at a fixed signal strength.
func (p *problem) nuisancesAt(mu float64) (*target, error) {
	t, err := p.newTarget(mu)
	if err == nil {
		t.transformPressedBounds()
		t.transformFactors()
		t.findModeJumps()
	}
	return t, err
}

func (p *problem) newTarget(mu float64) (*target, error) {
	fit, err := p.profile.At(mu)
	if err != nil {
		return nil, err
	}
	return p.targetAt(fit.X), nil
}

func (p *problem) targetAt(fit []float64) *target {
	t := &target{problem: p, fit: fit, held: slices.Clone(p.held), lower: slices.Clone(p.profile.Lower), upper: slices.Clone(p.profile.Upper)}
	t.start = t.newNormal(p.offEdge(fit), p.stiffness(fit))
	return t
}

// whole returns the target over all parameters of a search, given Laplace's approximation to the posterior of ln mu.
func (p *problem) whole(laplace dist.Distribution) (*target, error) {
	quantile := func(share float64) float64 { return math.Exp(dist.Quantile(laplace, share)) }
	t, err := p.newTarget(quantile(0.5))
	if err != nil {
		return nil, err
	}
	t.held[p.poi], t.lower[p.poi], t.upper[p.poi] = false, p.prior.from, p.prior.to
	t.priors = append(t.priors, p.prior)
	const slightly = 0.01 // the share of the precision that keeps the first normal proper
	low, high := quantile(0.025), quantile(0.975)
	sigma := (high - low) / 4
	if low < 2*sigma && (p.prior.isSteep(sigma) || p.onlySignal()) {
		s := t.transform(p.poi, 0, sigma/2)
		sigma = (s.coordinate(high) - s.coordinate(low)) / 4
	}
	// Make the signal strength no wider than the approximation has it.
	t.start.extra[p.poi] = slightly / (sigma * sigma)
	t.start = t.newNormal(t.start.mean, t.start.extra)
	t.start.extra[p.poi] += max(1/(sigma*sigma)-1/t.start.variance(p.poi), 0)
	t.start = t.newNormal(t.start.mean, t.start.extra)
	t.transformFactors()
	t.findModeJumps()
	return t, nil
}

// transformPressedBounds moves to infinity each bound that the fit presses a parameter hard against. The density falls
// exponentially from there, and in many such dimensions no normal overlaps it.
func (t *target) transformPressedBounds() {
	const hard = 3 // times the slope that the curvature gives at one sigma
	slopes, diagonal := make([]float64, len(t.held)), make([]float64, len(t.held))
	t.profile.Gradient(t.fit, slopes)
	t.likelihood.NewMetric(t.profile.Data, t.fit, nil, t.held).Diagonal(diagonal)
	for i, x := range t.fit {
		pressed := x == t.lower[i] && slopes[i] > 0 || x == t.upper[i] && slopes[i] < 0
		reach := 1 / slopes[i]
		if !t.held[i] && pressed && square(hard*reach)*diagonal[i] < 1 && math.Abs(reach) < (t.upper[i]-t.lower[i])/hard {
			t.start.mean[i] += reach
			t.transform(i, x, reach)
		}
	}
	t.start = t.newNormal(t.start.mean, t.start.extra)
}

// transformFactors transforms each factor whose constraint, by a few counts, leaves weight near 0. It also takes
// the logarithm of each free factor that is clear of 0 and trades off against others: as the data fix
// their product, that turns a curved ridge into a straight one.
func (t *target) transformFactors() {
	const (
		fewCounts           = 8
		clearOfZero, trades = 2, 3 // in standard deviations; and as the factor by which the others widen its error
		logarithmic         = 5    // the width, over the factor, at which the softplus is nearly a logarithm
	)
	diagonal := make([]float64, len(t.held))
	t.start.metric.Diagonal(diagonal)
	for i, parameter := range t.likelihood.Parameters {
		x, c := t.start.mean[i], parameter.Constraint
		if t.held[i] || !(x > 0) || t.isTransformed(i) {
			continue
		}
		if count := t.profile.Data.Auxiliary()[i]; c.Shape == model.Poisson && count > 0 && count < fewCounts {
			t.transform(i, 0, min(x, 1/c.Tau+x/2))
		} else if c.Shape == model.Unconstrained && t.lower[i] >= 0 {
			if variance := t.start.variance(i); x*x > square(clearOfZero)*variance && variance*diagonal[i] > square(trades) {
				t.transform(i, 0, logarithmic*x)
			}
		}
	}
	t.start = t.newNormal(t.start.mean, t.start.extra)
}

func (t *target) isTransformed(i int) bool {
	return slices.ContainsFunc(t.transforms, func(s softplus) bool { return s.index == i })
}

// onlySignal reports whether the data hold events that only a signal can explain.
func (p *problem) onlySignal() bool {
	_, found := p.likelihood.Background(p.profile.Data)
	return found && !slices.ContainsFunc(p.interest, func(d priorDensity) bool { return d.null != 0 })
}

func (t *target) transform(i int, edge, width float64) softplus {
	s := softplus{i, edge, width}
	t.start.extra[i] *= square(s.slope(t.start.mean[i]))
	t.transforms = append(t.transforms, s)
	t.lower[i], t.upper[i] = s.coordinate(t.lower[i]), s.coordinate(t.upper[i])
	t.start.mean[i] = s.coordinate(t.start.mean[i])
	return s
}

// parameters turns coordinates into parameters, reusing dst.
func (t *target) parameters(dst, u []float64) []float64 {
	dst = append(dst[:0], u...)
	for _, s := range t.transforms {
		dst[s.index] = s.parameter(u[s.index])
	}
	return dst
}

// newPotential returns the negative log-density of the coordinates, for one goroutine.
func (t *target) newPotential() nuts.Potential {
	objective := t.likelihood.NewObjective()
	objective.SetData(t.profile.Data)
	var x []float64
	return func(u, gradient []float64) float64 {
		x = t.parameters(x, u)
		value := objective.Evaluate(x, gradient)
		for _, d := range t.interest {
			if t.held[d.parameter] {
				gradient[d.parameter] = 0
			}
		}
		for _, prior := range t.priors {
			logPrior, slope := prior.withSlope(x[prior.parameter])
			value -= logPrior
			gradient[prior.parameter] -= slope
		}
		for _, s := range t.transforms {
			slope := s.slope(x[s.index])
			value -= math.Log(slope)
			gradient[s.index] = gradient[s.index]*slope - (1-slope)/s.width
		}
		return value
	}
}

// withSlope also returns the slope of the log-density. Its error costs a chain speed, not accuracy.
func (d *priorDensity) withSlope(mu float64) (logDensity, slope float64) {
	const relativeStep = 1e-7
	step := relativeStep * mu // away from 0, where a pole may be
	logDensity = d.logDensity(mu)
	slope = (d.logDensity(mu+step) - logDensity) / step
	if !finite.Is(slope) {
		slope = 0
	}
	return logDensity, slope
}

// A normal approximates a target. Its precision is the Fisher matrix at its mean, plus a diagonal.
type normal struct {
	mean, extra []float64
	metric      *likelihood.Metric
}

func (t *target) newNormal(mean, extra []float64) *normal {
	x, slopes := t.parameters(nil, mean), slices.Repeat([]float64{1}, len(mean))
	for _, s := range t.transforms {
		slopes[s.index] = s.slope(x[s.index])
	}
	n := &normal{mean, extra, t.likelihood.NewMetric(t.profile.Data, x, slopes, t.held)}
	n.metric.Stiffen(extra)
	return n
}

func (n *normal) variance(i int) float64 { return covarianceColumn(n.metric, len(n.mean), i)[i] }

// deviate writes a draw, less the mean.
func (n *normal) deviate(dst, scratch []float64, rng *rand.Rand) {
	n.metric.Draw(scratch, rng)
	n.metric.Solve(dst, scratch)
}

// fitNormal centres a normal on draws, and moves its diagonal until its variances are within their noise
// of the draws'. That takes in what the Fisher matrix misses: bounds, priors and one-sided systematics.
func (t *target) fitNormal(draws [][]float64, previous *normal) *normal {
	const (
		rounds     = 3
		noiseScale = 2.5 // That of ln variance is sqrt(2/n) for independent draws, and more for a chain's.
		mostMisfit = 4   // in ln variance, for one round
	)
	draws = t.gathered(draws)
	mean, variance := slices.Clone(previous.mean), make([]float64, len(t.held))
	for i, held := range t.held {
		if !held {
			mean[i], variance[i] = stat.PopMeanVariance(column(draws, i), nil)
		}
	}
	n := t.newNormal(mean, slices.Clone(previous.extra))
	noise := noiseScale / math.Sqrt(float64(len(draws)))
	for range rounds {
		for i := range mean {
			if !(variance[i] > 0) {
				continue
			}
			modelled := n.variance(i)
			misfit := math.Log(modelled / variance[i])
			misfit -= min(max(misfit, -noise), noise)
			// Half steps, as correlated parameters move together.
			n.extra[i] += math.Expm1(min(misfit, mostMisfit)/2) / modelled
		}
		n.metric.Stiffen(n.extra)
	}
	return n
}
