package bayes

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"gonum.org/v1/gonum/interp"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/internal/likelihood"
)

// A Prior is the distribution of a parameter of interest before the data. The zero value is flat on
// the parameter's range, which for a signal strength is mu >= 0.
type Prior struct {
	// Min and Max cut the prior to a range. Zero means no cut, unless it is set by From or To.
	Min, Max float64

	hasMin, hasMax bool
	name           string
	law            dist.Distribution
	density        func(mu float64) float64
}

// From returns the prior cut below a value, which may be zero.
func (p Prior) From(value float64) Prior {
	p.Min, p.hasMin = value, true
	return p
}

// To returns the prior cut above a value, which may be zero.
func (p Prior) To(value float64) Prior {
	p.Max, p.hasMax = value, true
	return p
}

// cuts returns the ends, infinite where there is none.
func (p Prior) cuts() (from, to float64) {
	from, to = math.Inf(-1), math.Inf(1)
	if p.hasMin || p.Min != 0 {
		from = p.Min
	}
	if p.hasMax || p.Max != 0 {
		to = p.Max
	}
	return from, to
}

const flat, jeffreys, logUniform = "flat", "jeffreys", "log-uniform"

// Jeffreys returns the prior that is the square root of the Fisher information on the parameter
// of interest, with the nuisance parameters at their nominal values (Jeffreys, Proc. R. Soc. Lond. A 186 (1946) 453).
func Jeffreys() Prior { return Prior{name: jeffreys} }

// LogUniform returns the prior 1/mu above a positive lower bound.
func LogUniform(from float64) Prior {
	return Prior{Min: from, name: logUniform, density: func(mu float64) float64 { return 1 / mu }}
}

// Distributed returns a continuous distribution as a prior, under a name for the result.
func Distributed(name string, law dist.Distribution) Prior { return Prior{name: name, law: law} }

// Proportional returns the prior with a density, which need not be normalised, under a name for
// the result. Several goroutines may call the density at once.
func Proportional(name string, density func(mu float64) float64) Prior {
	return Prior{name: name, density: density}
}

// ParsePrior reads "flat", "jeffreys", "log-uniform" (whose Min must then be set), a distribution
// such as "normal:1,0.5", or a formula in mu such as "exp(-mu/2)". The formula may call mu by other names too.
func ParsePrior(text string, names ...string) (Prior, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case flat, "uniform":
		return Prior{}, nil
	case jeffreys:
		return Jeffreys(), nil
	case logUniform, "loguniform":
		return LogUniform(0), nil
	}
	if name, _, found := strings.Cut(text, ":"); found && !strings.Contains(name, "?") && !strings.Contains(text, "::") {
		law, err := dist.Parse(text)
		return Distributed(text, law), err
	}
	names = slices.Compact(append([]string{"mu"}, names...))
	f, err := formula.Compile(text, names)
	if err != nil {
		return Prior{}, fmt.Errorf("a prior is flat, jeffreys, log-uniform, a distribution such as normal:1,0.5, or a formula in mu: %w", err)
	}
	return Proportional(text, func(mu float64) float64 { return f.Eval(slices.Repeat([]float64{mu}, len(names)), nil) }), nil
}

func (p Prior) check() error {
	switch from, to := p.cuts(); {
	case !(from < to):
		return fmt.Errorf("the prior runs from %v to %v; give an upper bound above the lower one", from, to)
	case p.name == logUniform && p.Min <= 0:
		return errors.New("a log-uniform prior needs a positive lower bound, on which the result depends; state one with the option Prior.Min")
	case p.law != nil && p.law.Support().Discrete:
		return fmt.Errorf("the prior %q is discrete; give a continuous distribution", p.name)
	}
	return nil
}

// A priorDensity is a Prior made ready for one parameter of a model.
type priorDensity struct {
	name      string
	parameter int
	// strength says that it is a signal strength that cannot be negative.
	strength       bool
	null, from, to float64
	// logDensity is normalised if the prior is proper.
	logDensity func(mu float64) float64
	// law is the distribution of the axis's coordinate, or nil if the prior is improper. pole says that it is so at 0.
	law  dist.Distribution
	axis axis
	pole bool
	// outside is the share of a distribution that lies beyond the parameter's own range.
	outside float64
}

func (p Prior) resolve(l *likelihood.Likelihood, poi likelihood.Interest) (priorDensity, error) {
	parameter := l.Parameters[poi.Parameter]
	d := priorDensity{name: cmp.Or(p.name, flat), parameter: poi.Parameter, null: poi.Null}
	lowest, highest := parameter.Min, parameter.Max
	if poi.Strength && !parameter.Strict {
		lowest = 0
	}
	d.strength = poi.Strength && lowest >= 0
	from, to := p.cuts()
	d.from, d.to = max(from, lowest), min(to, highest)
	switch {
	case d.strength && from < 0 && !math.IsInf(from, -1):
		return d, fmt.Errorf("it starts at %v, but a signal strength is 0 or more; give it a range from there with the option Bounds", from)
	case !(d.from < d.to):
		return d, fmt.Errorf("it is cut from %v to %v, which leaves none of the parameter's range from %v to %v", from, to, lowest, highest)
	case d.from < 0:
		d.axis = axisAbout(math.Exp(-logReach), 0)
	}
	density := p.density
	switch {
	case p.law != nil && d.strength:
		d.outside = dist.CDF(p.law, 0)
		return d.distributed(p.law)
	case p.law != nil:
		d.outside = -math.Expm1(dist.LogProbability(p.law, lowest, highest))
		return d.distributed(p.law)
	case p.name == jeffreys && d.strength:
		density = jeffreysDensity(l, poi.Parameter)
	case p.name == jeffreys:
		density = rootInformation(l, poi.Parameter)
	case density == nil && !math.IsInf(d.to-d.from, 1):
		return d.distributed(dist.Uniform{Min: d.from, Max: d.to})
	case density == nil:
		d.logDensity = func(float64) float64 { return 0 }
		return d, nil
	}
	return d.proportional(density)
}

func (d priorDensity) distributed(law dist.Distribution) (priorDensity, error) {
	law, err := dist.Truncate(law, d.from, d.to)
	if err != nil {
		return d, err
	}
	d.from, d.to, d.logDensity = law.Support().Min, law.Support().Max, law.LogPDF
	a := d.axis
	d.law = dist.Transform(law, dist.Map{Forward: a.y, Inverse: a.x, Slope: func(mu float64) float64 { return math.Exp(-a.logSlope(a.y(mu))) }})
	return d, nil
}

// isSteep reports whether the prior has a pole or a zero at its lower end, as seen by a posterior of some width.
func (d *priorDensity) isSteep(sigma float64) bool {
	const probe, steep = 20, 0.5 // Its logarithm changes by that much over sigma/probe.
	return !math.IsInf(d.from, -1) && !(math.Abs(d.logDensity(d.from)-d.logDensity(d.from+sigma/probe)) < steep)
}

const (
	// Densities are tabulated and normalised for ln |mu| within logReach of 0.
	logReach = 60
	// offCentre is a quantile at which a density is sure to be positive. The median may lie in a gap between equal parts.
	offCentre = 0.4321
)

// proportional normalises a density, unless it has weight left at an open end of the range.
func (d priorDensity) proportional(density func(float64) float64) (priorDensity, error) {
	const (
		farOut     = 5     // in ln mu, past which NaN is taken for 0 times an overflow
		negligible = 1e-7  // as a density of ln mu
		lastTail   = 1e-10 // the probability beyond what counts as an end
		beyond     = 1e-6  // the share past such an end at which the density is tried
	)
	a := d.axis
	low, high := max(a.y(d.from), -logReach), min(a.y(d.to), logReach)
	if a.signed() {
		low, high = a.y(max(d.from, -math.Exp(logReach))), a.y(min(d.to, math.Exp(logReach)))
	}
	var fault error
	perLog := func(y float64) float64 {
		mu := a.x(y)
		value := density(mu)
		if math.IsNaN(value) && math.Abs(a.logSlope(y)) > farOut || math.Abs(mu) < a.width {
			return 0
		}
		if !(value >= 0 && value < math.Inf(1)) && fault == nil {
			fault = fmt.Errorf("it is %g at mu = %.4g; it must be finite and not negative, so change it or its range", value, mu)
		}
		return value * math.Exp(a.logSlope(y))
	}
	law, err := dist.FromDensity(perLog, low, high)
	if err := cmp.Or(fault, err); err != nil {
		return d, err
	}
	logTotal := 0.0
	nearZero := max(dist.PDF(law, -2), dist.PDF(law, 2))
	if !a.signed() {
		nearZero = dist.PDF(law, low)
	}
	d.pole = d.from <= 0 && !(nearZero < negligible)
	if !d.pole && (d.from > math.Inf(-1) || dist.PDF(law, low) < negligible) && (d.to < math.Inf(1) || dist.PDF(law, high) < negligible) {
		y := dist.Quantile(law, offCentre)
		d.law, logTotal = law, math.Log(perLog(y))-law.LogPDF(y)
		// Where a formula such as mu<5 ends, chains need a bound to bounce off.
		if end := a.x(dist.Quantile(law, lastTail)); density(end*(1-math.Copysign(beyond, end))) == 0 {
			d.from = end
		}
		if end := a.x(dist.UpperQuantile(law, lastTail)); density(end*(1+math.Copysign(beyond, end))) == 0 {
			d.to = end
		}
	}
	d.logDensity = func(mu float64) float64 {
		if value := density(mu); value > 0 {
			return math.Log(value) - logTotal
		}
		return math.Inf(-1)
	}
	return d, nil
}

// jeffreysDensity interpolates the logarithm of the information in ln mu.
func jeffreysDensity(l *likelihood.Likelihood, parameter int) func(float64) float64 {
	const spacing = 0.125
	objective, x := l.NewObjective(), l.Nominal()
	var logMus, logRoots []float64
	for y := -float64(logReach); y <= logReach; y += spacing {
		x[parameter] = math.Exp(y)
		logMus = append(logMus, y)
		logRoots = append(logRoots, math.Log(max(objective.Information(x, parameter), 1e-300))/2)
	}
	var spline interp.AkimaSpline
	_ = spline.Fit(logMus, logRoots) // it always returns nil
	return func(mu float64) float64 { return math.Exp(spline.Predict(math.Log(mu))) }
}

// rootInformation is jeffreysDensity for a parameter in a formula. The information may then vanish anywhere, so it is not interpolated.
func rootInformation(l *likelihood.Likelihood, parameter int) func(float64) float64 {
	objectives := sync.Pool{New: func() any { return l.NewObjective() }}
	return func(at float64) float64 {
		objective, _ := objectives.Get().(*likelihood.Objective)
		defer objectives.Put(objective)
		x := l.Nominal()
		x[parameter] = at
		if information := objective.Information(x, parameter); finite.Is(information) {
			return math.Sqrt(information)
		}
		return 0
	}
}
