package dist

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/internal/suggest"
)

// A Family is a named kind of distribution, such as "normal". Get one from [Families] or [Lookup].
type Family struct {
	Name       string
	Parameters []Parameter
	build      func(p []float64) Distribution
}

// A Parameter of a family takes finite values from Min to Max inclusive.
type Parameter struct {
	Name     string
	Min, Max float64
	Whole    bool
	domain   string // the same in words
}

const (
	tiny     = math.SmallestNonzeroFloat64
	maxWhole = 1e15
)

// Families returns every family that has a name.
func Families() []Family {
	inf := math.Inf(1)
	number := func(name string) Parameter { return Parameter{name, -inf, inf, false, "a finite number"} }
	positive := func(name string) Parameter { return Parameter{name, tiny, inf, false, "a positive number"} }
	notNegative := func(name string) Parameter { return Parameter{name, 0, inf, false, "zero or a positive number"} }
	whole := func(name string, least float64) Parameter {
		return Parameter{name, least, maxWhole, true, fmt.Sprintf("a whole number from %g to %g", least, maxWhole)}
	}
	chance, success := Parameter{"p", 0, 1, false, "from 0 to 1"}, Parameter{"p", tiny, 1, false, "above 0 and at most 1"}
	family := func(name string, build func([]float64) Distribution, p ...Parameter) Family {
		return Family{name, p, build}
	}
	return []Family{
		family("normal", func(p []float64) Distribution { return Normal{p[0], p[1]} }, number("mean"), positive("sigma")),
		family("lognormal", func(p []float64) Distribution { return LogNormal{p[0], p[1]} }, number("mu"), positive("sigma")),
		family("uniform", func(p []float64) Distribution { return Uniform{p[0], p[1]} }, number("min"), number("max")),
		family("exponential", func(p []float64) Distribution { return Exponential(p[0]) }, positive("rate")),
		family("erlang", func(p []float64) Distribution { return Gamma{p[0], p[1]} }, whole("k", 1), positive("rate")),
		family("gamma", func(p []float64) Distribution { return Gamma{p[0], p[1]} }, positive("shape"), positive("rate")),
		family("beta", func(p []float64) Distribution { return Beta{p[0], p[1]} }, positive("alpha"), positive("beta")),
		family("chi2", func(p []float64) Distribution { return ChiSquare(p[0]) }, positive("dof")),
		family("noncentral-chi2", func(p []float64) Distribution { return NoncentralChiSquare{p[0], p[1]} },
			positive("dof"), notNegative("noncentrality")),
		family("student", func(p []float64) Distribution { return Student{p[0]} }, positive("dof")),
		family("scaled-student", func(p []float64) Distribution { return Linear(Student{p[0]}, p[2], p[1]) },
			positive("dof"), number("location"), positive("scale")),
		family("cauchy", func(p []float64) Distribution { return Cauchy{p[0], p[1]} }, number("location"), positive("scale")),
		family("landau", func(p []float64) Distribution { return Landau{p[0], p[1]} }, number("location"), positive("scale")),
		family("pareto", func(p []float64) Distribution { return Pareto{p[0], p[1]} }, positive("scale"), positive("shape")),
		family("discrete-uniform", func(p []float64) Distribution { return DiscreteUniform{p[0], p[1]} },
			whole("min", -maxWhole), whole("max", -maxWhole)),
		family("bernoulli", func(p []float64) Distribution { return Bernoulli(p[0]) }, chance),
		family("binomial", func(p []float64) Distribution { return Binomial{p[0], p[1]} }, whole("n", 0), chance),
		family("geometric", func(p []float64) Distribution { return Geometric(p[0]) }, success),
		family("pascal", func(p []float64) Distribution { return Pascal{p[0], p[1]} }, whole("k", 1), success),
		family("poisson", func(p []float64) Distribution { return Poisson{p[0]} }, notNegative("mean")),
	}
}

// Lookup returns the family with a name, in any letter case.
func Lookup(name string) (Family, error) {
	key := strings.ToLower(strings.TrimSpace(name))
	switch key {
	case "gaussian", "gauss", "gaus":
		key = "normal"
	case "breit-wigner":
		key = "cauchy"
	}
	var names []string
	for _, f := range Families() {
		if f.Name == key {
			return f, nil
		}
		names = append(names, f.Name)
	}
	return Family{}, fmt.Errorf("no distribution is called %q; %s", name, suggest.Phrase(key, names))
}

// Parse returns the distribution written as NAME:P1,P2, such as "normal:0,1".
func Parse(text string) (Distribution, error) {
	name, list, _ := strings.Cut(text, ":")
	family, err := Lookup(name)
	if err != nil {
		return nil, err
	}
	var values []float64
	for field := range strings.SplitSeq(list, ",") {
		value, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil {
			return nil, fmt.Errorf("%q: write %s, with a number for each parameter", text, family)
		}
		values = append(values, value)
	}
	return family.New(values...)
}

// String returns the form that [Parse] reads, such as "normal:mean,sigma".
func (f Family) String() string {
	var names []string
	for _, p := range f.Parameters {
		names = append(names, p.Name)
	}
	return f.Name + ":" + strings.Join(names, ",")
}

// New checks the parameters and returns that member of the family.
func (f Family) New(values ...float64) (Distribution, error) {
	if len(values) != len(f.Parameters) {
		return nil, fmt.Errorf("%s takes %d parameter(s), not %d; write %s", f.Name, len(f.Parameters), len(values), f)
	}
	for i, p := range f.Parameters {
		if err := p.Check(values[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	d := f.build(values)
	if s := d.Support(); s.Min > s.Max || s.Min == s.Max && !s.Discrete {
		return nil, fmt.Errorf("%s: min must be below max", f.Name)
	}
	return d, nil
}

// Check returns an error if the parameter cannot take a value.
func (p Parameter) Check(value float64) error {
	if !(value >= p.Min && value <= p.Max) || math.IsInf(value, 0) || p.Whole && value != math.Floor(value) {
		return fmt.Errorf("%s must be %s, not %g", p.Name, p.domain, value)
	}
	return nil
}
