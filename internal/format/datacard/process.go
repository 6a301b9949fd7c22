package datacard

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/model"
)

// A process turns a column into a sample. It only reads the card and the scope, so many can be built at once.
type process struct {
	card    *card
	scope   *scope
	column  *column
	effects []effect
	// mcStats is nil unless the channel has autoMCStats, which changes how templates are normalised.
	mcStats *mcStats

	// Sample has no Yields if the process contributes nothing.
	model.Sample
	templates templateSet
	// nominal is nil in a counting channel, and for a pdf.
	nominal *hist.Histogram
	// weight turns the nominal histogram into the yields.
	weight float64
	// start is the product of the factors where the parameters start.
	start float64
	notes []string
	// rates finds each of the Rates by its parameter.
	rates map[string]int
	// morphs are the shape nuisances on a pdf.
	morphs []effect
}

// An effect is what one nuisance does to one process.
type effect struct {
	*nuisance
	entry
}

func (p *process) notef(number int, format string, args ...any) {
	p.notes = append(p.notes, note(number, format, args...))
}

func (p *process) edges() []float64 {
	if p.nominal == nil {
		return nil
	}
	return p.nominal.Edges
}

func (p *process) build(source *library) error {
	gamma, err := p.gamma()
	if err != nil || p.column.rate == 0 && gamma == nil {
		return err
	}
	rule, err := p.card.shapeRule(p.column.process, p.column.channel)
	if err != nil {
		return err
	}
	p.Name, p.start = p.column.process, 1
	p.templates = templateSet{source, rule, shapeKey{p.column.process, p.column.channel}}
	if !rule.isFake() && p.column.pdf == nil {
		if p.nominal, err = p.templates.read("", p.mcStats != nil && p.mcStats.threshold >= 0); err != nil {
			return at(rule.line, err)
		}
	}
	if err := p.setYields(gamma); err != nil || p.Yields == nil {
		return err
	}
	if p.column.signal {
		p.multiply(poi)
	}
	for _, v := range p.column.scales {
		if slices.Contains(p.Factors, model.Factor{Parameter: v.Name}) {
			p.notef(v.line, "%q multiplies %v a second time, as in Combine", v.Name, p.column)
		}
		p.multiply(v.Name)
		if i, isParameter := p.scope.index[v.Name]; !isParameter || p.scope.parameters[i].Init < 0 {
			p.ScaledAt = fmt.Sprintf("line %d", v.line)
		}
	}
	return p.addEffects()
}

// gamma returns the process's gmN, if it has one.
func (p *process) gamma() (found *effect, err error) {
	for i := range p.effects {
		if e := &p.effects[i]; e.kind == "gmN" {
			if found != nil {
				return nil, at(e.line, fmt.Errorf("%v has the gmN %q already, and can have only one", p.column, found.name))
			}
			found = e
		}
	}
	return found, nil
}

// setYields normalises the template to the rate, or under a gmN to the yield per control event.
// With autoMCStats, Combine takes the template as it is and only checks the rate.
func (p *process) setYields(gamma *effect) error {
	rate, err := p.rate(gamma != nil)
	if err != nil || rate == 0 && gamma == nil {
		return at(p.card.rateLine, err)
	}
	total, count := rate, 1.0
	if gamma != nil {
		total, count = gamma.value, gamma.stated.Constraint.Observed
		if math.Abs(total*count-rate) > max(0.05*max(rate, 1), total) {
			return at(gamma.line, fmt.Errorf("gmN %q: %g events times %g make %g, but %v has the rate %g; they must agree", gamma.name, count, total, total*count, p.column, rate))
		}
	}
	if p.nominal == nil {
		p.Yields = []float64{total}
		return nil
	}
	p.weight = total / p.nominal.Total().Sum
	if p.mcStats != nil {
		p.weight = 1 / max(count, 1)
	}
	p.Yields = floats.ScaleTo(make([]float64, len(p.nominal.Sums)), p.weight, p.nominal.Sums)
	return nil
}

// rate returns the column's rate, checked against its template.
func (p *process) rate(hasGamma bool) (float64, error) {
	rate := p.column.rate
	if rate < 0 && (p.column.pdf != nil || p.column.isUnit) {
		return 0, fmt.Errorf("%v has the rate %g, but a pdf has no integral to take it from; give the rate, or 1 if the workspace has a PDF_norm", p.column, rate)
	}
	if p.nominal == nil {
		if rate == fromTemplate {
			return 0, fmt.Errorf("%v has the rate -1, but no histogram to take it from; give the rate, or a shapes line", p.column)
		}
		return rate, nil
	}
	integral := p.nominal.Total().Sum
	switch {
	case p.column.isUnit && rate > 0:
	case rate == fromTemplate && !slices.ContainsFunc(p.nominal.Sums, func(y float64) bool { return y != 0 }) && !hasGamma:
		p.notef(p.card.rateLine, "%v is left out, since its histogram is empty", p.column)
		return 0, nil
	case integral <= 0:
		return 0, fmt.Errorf("the histogram %q of %v sums to %g; a template must sum to more than zero, and the rate 0 leaves it out", p.nominal.Name, p.column, integral)
	case rate == fromTemplate:
		return integral, nil
	case rate < 0:
		return 0, fmt.Errorf("%v has the negative rate %g, which is not supported for a template; scale it by a negative rateParam", p.column, rate)
	case math.Abs(integral-rate) > 0.01*max(1, rate):
		return 0, fmt.Errorf("%v has the rate %g, but its histogram %q sums to %g; correct it, or write -1 to take the histogram's", p.column, rate, p.nominal.Name, integral)
	}
	return rate, nil
}

// multiply scales the process by a parameter or a formula.
func (p *process) multiply(name string) {
	if f := p.scope.formulas[name]; f != nil {
		p.Formulas, p.start = append(p.Formulas, f.Formula), p.start*f.start
		return
	}
	p.start *= p.scope.parameters[p.scope.index[name]].Init
	p.MultiplyBy(name)
}

func (p *process) addEffects() error {
	var morphs []effect
	p.rates = make(map[string]int, len(p.effects))
	for _, e := range p.effects {
		hasTemplates := p.nominal != nil || p.column.pdf != nil
		if e.isOptional() && hasTemplates {
			var err error
			if hasTemplates, err = p.templates.has(e.systematic + "Up"); err != nil {
				return at(e.line, err)
			}
		}
		switch {
		case e.isShape() && hasTemplates:
			morphs = append(morphs, e)
		case e.isLogNormal() || e.isOptional():
			down, up := e.kappas()
			p.addLogNormal(e.name, down, up)
		case e.isShape():
			p.notef(e.line, "%v has no histogram, so as in Combine the shape %q leaves it alone; shape? would make it an lnN", p.column, e.name)
		case e.isLinear():
			p.addLinear(e)
		default: // The parameter of a gmN or gmM is itself the factor.
			p.multiply(e.name)
		}
	}
	if p.nominal == nil {
		p.morphs = morphs
		return nil
	}
	return p.addMorphs(morphs)
}

// addLogNormal multiplies by kappa^t. Its logarithm is linear in those of the kappas, so two on one parameter make one.
func (p *process) addLogNormal(name string, down, up float64) {
	if i, found := p.rates[name]; found {
		p.Rates[i].Down *= down
		p.Rates[i].Up *= up
	} else if down != 1 || up != 1 {
		p.rates[name] = len(p.Rates)
		p.Rates = append(p.Rates, model.Rate{Parameter: name, Up: up, Down: down, Interpolation: model.LogPolynomial})
	}
}

// addLinear multiplies by 1 + value*t.
func (p *process) addLinear(e effect) {
	p.start *= 1 + e.value*p.scope.parameters[p.scope.index[e.name]].Init
	p.Formulas = append(p.Formulas, model.Formula{
		Name:       e.name + "_" + p.column.channel + "_" + p.column.process,
		Expression: "1+(" + strconv.FormatFloat(e.value, 'e', -1, 64) + ")*x0",
		Parameters: []string{e.name},
	})
}
