package bayes

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/interp"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/internal/likelihood"
)

// A Prior is the distribution of the signal strength before the data. The zero value is flat on mu >= 0.
type Prior struct {
	// Min and Max cut the prior to a range, within mu >= 0. A Max of zero means none.
	Min, Max float64

	name    string
	law     dist.Distribution
	density func(mu float64) float64
}

const flat, jeffreys, logUniform = "flat", "jeffreys", "log-uniform"

// Jeffreys returns the prior that is the square root of the Fisher information on the signal
// strength, with the nuisance parameters at their nominal values (Jeffreys, Proc. R. Soc. Lond. A 186 (1946) 453).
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
// such as "normal:1,0.5", or a formula in mu such as "exp(-mu/2)".
func ParsePrior(text string) (Prior, error) {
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
	f, err := formula.Compile(text, []string{"mu"})
	if err != nil {
		return Prior{}, fmt.Errorf("a prior is flat, jeffreys, log-uniform, a distribution such as normal:1,0.5, or a formula in mu: %w", err)
	}
	return Proportional(text, func(mu float64) float64 { return f.Eval([]float64{mu}, nil) }), nil
}

func (p Prior) check() error {
	switch {
	case !(p.Min >= 0 && p.Min < cmp.Or(p.Max, math.Inf(1))):
		return fmt.Errorf("the prior runs from %v to %v; give a lower bound of 0 or more, and an upper bound above it", p.Min, cmp.Or(p.Max, math.Inf(1)))
	case p.name == logUniform && p.Min == 0:
		return errors.New("a log-uniform prior needs a positive lower bound, on which the result depends; state one with the option Prior.Min")
	case p.law != nil && p.law.Support().Discrete:
		return fmt.Errorf("the prior %q is discrete; give a continuous distribution", p.name)
	}
	return nil
}

// A priorDensity is a Prior made ready for one parameter of a model.
type priorDensity struct {
	parameter int
	from, to  float64
	// logDensity is normalised if the prior is proper.
	logDensity func(mu float64) float64
	// ofLog is the distribution of ln mu, or nil if the prior is improper.
	ofLog dist.Distribution
}

func (p Prior) resolve(l *likelihood.Likelihood, parameter int) (priorDensity, error) {
	d := priorDensity{parameter: parameter, from: p.Min, to: cmp.Or(p.Max, math.Inf(1))}
	density := p.density
	switch {
	case p.law != nil:
		return d.distributed(p.law)
	case p.name == jeffreys:
		density = jeffreysDensity(l, parameter)
	case density == nil && p.Max != 0:
		return d.distributed(dist.Uniform{Min: p.Min, Max: p.Max})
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
	d.ofLog = dist.Transform(law, dist.Map{Forward: math.Log, Inverse: math.Exp, Slope: func(mu float64) float64 { return 1 / mu }})
	return d, nil
}

const (
	// Densities are tabulated and normalised for ln mu within logReach of 0.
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
	low, high := max(math.Log(d.from), -logReach), min(math.Log(d.to), logReach)
	var fault error
	perLog := func(y float64) float64 {
		mu := math.Exp(y)
		value := density(mu)
		if math.IsNaN(value) && math.Abs(y) > farOut {
			return 0
		}
		if !(value >= 0 && value < math.Inf(1)) && fault == nil {
			fault = fmt.Errorf("it is %g at mu = %.4g; it must be finite and not negative, so change it or its range", value, mu)
		}
		return value * mu
	}
	law, err := dist.FromDensity(perLog, low, high)
	if err := cmp.Or(fault, err); err != nil {
		return d, err
	}
	logTotal := 0.0
	if (d.from > 0 || dist.PDF(law, low) < negligible) && (d.to < math.Inf(1) || dist.PDF(law, high) < negligible) {
		y := dist.Quantile(law, offCentre)
		d.ofLog, logTotal = law, math.Log(perLog(y))-law.LogPDF(y)
		// Where a formula such as mu<5 ends, chains need a bound to bounce off.
		if end := math.Exp(dist.Quantile(law, lastTail)); density(end*(1-beyond)) == 0 {
			d.from = end
		}
		if end := math.Exp(dist.UpperQuantile(law, lastTail)); density(end*(1+beyond)) == 0 {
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
