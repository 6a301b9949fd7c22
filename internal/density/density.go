// Package density evaluates a model.Density: its normalised values at places, or the probabilities
// of bins, with exact derivatives by its parameters.
//
// A Density is immutable, and each goroutine has an Evaluator of its own. A result depends on the
// parameters and the places alone, and never on what was computed before.
package density

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/model"
)

// A Density is a compiled one.
type Density struct {
	// Parameters has the index in the model of each of the density's own parameters. Derivatives come in this order.
	Parameters []int
	// Choices lists the density's discrete choices, at any depth.
	Choices []Choice

	root *part
}

// A Choice is a discrete parameter that picks a part. Its numbers are indices in the model.
type Choice struct {
	Index int
	// Parts lists the parameters of each part.
	Parts   [][]int
	Penalty float64
}

// A part is a density or one of its parts.
type part struct {
	*model.Density
	// It is normalised from low to high, and is also evaluated beyond if it is uncut.
	low, high float64
	uncut     bool
	// parameters are the places, among the density's own, of those that it and its parts take. index is that of a Choice's.
	parameters []int
	index      int

	// tape gives the arguments. uses has, for each of the density's parameters, where it enters their Jacobian.
	tape      *formula.Tape
	arguments int
	uses      map[int][]use
	family    *family
	parts     []*part
}

// A use is an argument, and a position in its gradient.
type use struct{ argument, position int }

// maxParameters bounds those of one density, each of which has a row of derivatives.
const maxParameters = 2000

// Compile compiles a density of a valid model, to be normalised from low to high. index gives a parameter's place in the model.
func Compile(d *model.Density, low, high float64, index func(parameter string) int) (*Density, error) {
	c := compiler{Density: &Density{}, own: map[string]int{}}
	for k, name := range d.Parameters() {
		c.own[name], c.Parameters = k, append(c.Parameters, index(name))
	}
	if len(c.Parameters) > maxParameters {
		return nil, fmt.Errorf("its density has more than the limit of %d parameters; divide the channel into several", maxParameters)
	}
	var err error
	if c.root, err = c.compile(d, low, high, false); err != nil {
		return nil, err
	}
	return c.Density, nil
}

type compiler struct {
	*Density
	own map[string]int
}

func (c *compiler) compile(d *model.Density, low, high float64, uncut bool) (*part, error) {
	p := &part{Density: d, low: low, high: high, uncut: uncut}
	arguments, err := p.findFamily()
	if err == nil {
		err = c.addArguments(p, arguments)
	}
	if err != nil {
		return nil, p.named(err)
	}
	for i := 0; i < len(d.Parts) && p.family == nil; i++ {
		from, to := low, high
		if d.Kind == model.Convolution && i == 1 { // every shift that stays within the range
			from, to = low-high, high-low
		}
		inner, err := c.compile(&d.Parts[i], from, to, uncut || d.Kind == model.Convolution)
		if err != nil {
			return nil, err
		}
		p.parts, p.parameters = append(p.parts, inner), append(p.parameters, inner.parameters...)
	}
	if d.Kind == model.Choice {
		c.addChoice(p)
	}
	slices.Sort(p.parameters)
	p.parameters = slices.Compact(p.parameters)
	return p, nil
}

func (c *compiler) addArguments(p *part, arguments []model.Formula) (err error) {
	outputs := make([]formula.Output, len(arguments))
	for k, f := range arguments {
		outputs[k] = formula.Output{Expression: f.Expression, Variables: make([]int, len(f.Parameters))}
		for i, name := range f.Parameters {
			outputs[k].Variables[i] = c.own[name]
		}
	}
	if p.tape, err = formula.CompileTape(outputs); err != nil {
		return err
	}
	p.arguments, p.uses = len(arguments), map[int][]use{}
	for k := range arguments {
		for position, parameter := range p.tape.Variables(k) {
			if p.uses[parameter] == nil {
				p.parameters = append(p.parameters, parameter)
			}
			p.uses[parameter] = append(p.uses[parameter], use{k, position})
		}
	}
	return nil
}

func (c *compiler) addChoice(p *part) {
	p.index = c.own[p.Index]
	p.parameters = append(p.parameters, p.index)
	choice := Choice{Index: c.Parameters[p.index], Parts: make([][]int, len(p.parts)), Penalty: p.Penalty}
	for i, inner := range p.parts {
		for _, k := range inner.parameters {
			choice.Parts[i] = append(choice.Parts[i], c.Parameters[k])
		}
	}
	c.Choices = append(c.Choices, choice)
}

func (p *part) named(err error) error {
	return fmt.Errorf("density %q: %w", cmp.Or(p.Name, string(p.Kind)), err)
}
