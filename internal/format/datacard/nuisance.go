package datacard

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/model"
)

// A nuisance is a line that constrains a parameter and, unless it is a param, says what it does to each column.
type nuisance struct {
	line       int
	name, kind string
	// entries holds the cells that are not empty, by column.
	entries map[int]entry
	// stated is the parameter of a gmN, unif or param line, whose arguments define it.
	stated model.Parameter
}

// An entry is a cell of a nuisance's line: one value, or "down/up".
type entry struct {
	value float64
	// down is 0 unless the cell is a pair.
	down float64
	// systematic replaces $SYSTEMATIC. It keeps the name that the nuisance had before any renaming.
	systematic string
}

// kappas returns the factors of a log-normal at -1 and 1.
func (e entry) kappas() (down, up float64) {
	if e.down == 0 {
		return 1 / e.value, e.value
	}
	return e.down, e.value
}

func (n *nuisance) isShape() bool     { return strings.HasPrefix(n.kind, "shape") }
func (n *nuisance) isLogShape() bool  { return strings.HasPrefix(n.kind, "shapeN") }
func (n *nuisance) isLogNormal() bool { return n.kind == "lnN" || n.kind == "lnU" }
func (n *nuisance) isLinear() bool    { return n.kind == "trG" || n.kind == "unif" }

// isOptional reports whether the nuisance is a log-normal on the processes that lack its templates.
func (n *nuisance) isOptional() bool { return strings.HasSuffix(n.kind, "?") }

func (c *card) readNuisance(n *nuisance, args []string) (err error) {
	c.nuisances = append(c.nuisances, n)
	switch n.kind {
	case "param":
		n.stated, err = readParam(args)
		return err
	case "gmN":
		n.stated, args, err = readGamma(args)
	case "unif":
		n.stated, args, err = readUniform(args)
	case "shapeU?", "shapeNU":
		c.notef(n.line, "as in Combine, the %s %q has a Gaussian constraint; of the shapes, only shapeU is flat", n.kind, n.name)
	}
	if err != nil {
		return err
	}
	if len(args) < len(c.columns) {
		return fmt.Errorf("it has %d entries for %d columns; give one per column, and - where it has no effect", len(args), len(c.columns))
	}
	if extra := args[len(c.columns):]; len(extra) > 0 && !slices.ContainsFunc(extra, func(w string) bool { return !isEntry(w) }) {
		c.notef(n.line, "%q has %d entries for %d columns; as in Combine, those at the end count as a comment", n.name, len(args), len(c.columns))
	}
	n.entries = map[int]entry{}
	for i, word := range args[:len(c.columns)] {
		if isDash(word) {
			continue
		}
		e, err := n.readEntry(word)
		if err != nil {
			return fmt.Errorf("%v: %w", &c.columns[i], err)
		}
		if e.value != 0 {
			n.entries[i] = e
			c.entries++
		}
	}
	return nil
}

func isEntry(word string) bool {
	first, _, _ := strings.Cut(word, "/")
	return isDash(word) || isNumber(first)
}

// readEntry reads a cell. Its value is 0 if it has no effect.
func (n *nuisance) readEntry(word string) (e entry, err error) {
	e.systematic = n.name
	down, up, pair := strings.Cut(word, "/")
	if !pair {
		if e.value, err = number(word); err == nil && e.value < 0 && n.kind != "trG" {
			err = fmt.Errorf("%g is negative; a log-normal that lowers a yield by 10%% is written 0.9", e.value)
		}
		if n.isLogNormal() && e.value == 1 {
			e.value = 0
		}
		return e, err
	}
	values, err := numbers([]string{down, up})
	switch {
	case err != nil:
		return e, err
	case !n.isLogNormal() && !n.isOptional():
		return e, fmt.Errorf("%q is a pair, which only lnN, lnU and shape? take; give one number", word)
	case min(values[0], values[1]) <= 0:
		return e, fmt.Errorf("in %q, both factors must be above zero, as in 0.9/1.1", word)
	}
	e.down, e.value = values[0], values[1]
	return e, nil
}

// readParam reads "mean sigma [low,high]", where sigma may be "-below/+above".
func readParam(args []string) (p model.Parameter, err error) {
	if len(args) < 2 {
		return p, errors.New("write NAME param MEAN SIGMA, and a range [low,high] if it needs one")
	}
	values, err := numbers(append([]string{args[0]}, strings.SplitN(args[1], "/", 2)...))
	if err != nil {
		return p, err
	}
	mean, below, above := values[0], values[1], values[len(values)-1]
	if len(values) > 2 {
		below = -below
	}
	if min(below, above) <= 0 {
		return p, fmt.Errorf("its width is %s; give one above zero, or two as in -0.1/+0.2", args[1])
	}
	p = model.Parameter{Min: mean - 4*below, Max: mean + 4*above, Constraint: model.Constraint{Shape: model.Gaussian, Observed: mean, Sigma: above}}
	if below != above {
		p.Constraint.SigmaBelow = below
	}
	if len(args) > 2 && strings.HasPrefix(args[2], "[") {
		p.Min, p.Max, err = bounds(args[2:])
	} else {
		p = p.Unbounded(math.Inf(-1))
	}
	p.Init = min(max(mean, p.Min), p.Max)
	return p, err
}

// readGamma takes the count N of a gmN. The parameter is the control region's mean count.
func readGamma(args []string) (p model.Parameter, rest []string, err error) {
	if len(args) > 0 {
		if n, err := number(args[0]); err == nil && n >= 0 && n == math.Floor(n) {
			return poissonParameter(n, 1, n+1), args[1:], nil
		}
	}
	return p, nil, errors.New("it needs the control region's count, a whole number, before its entries")
}

// poissonParameter returns an x with the constraint Poisson(count | tau*x).
func poissonParameter(count, tau, start float64) model.Parameter {
	const aboveZero = 1e-10 // The likelihood of a count above 0 vanishes at x = 0.
	return model.Parameter{
		Init: start, Max: math.Inf(1),
		Constraint: model.Constraint{Shape: model.Poisson, Observed: count, Tau: tau},
	}.Unbounded(min(count, 1) * aboveZero)
}

func readUniform(args []string) (p model.Parameter, rest []string, err error) {
	if len(args) >= 2 {
		if ends, err := numbers(args[:2]); err == nil && ends[0] <= ends[1] {
			return model.Parameter{Init: ends[0]/2 + ends[1]/2, Min: ends[0], Max: ends[1]}, args[2:], nil
		}
	}
	return p, nil, errors.New("it needs the low and high end of its range before its entries")
}

// unitGaussian returns a parameter that is measured as 0 +- 1, and that Combine stops at +-reach.
func unitGaussian(name string, reach float64) model.Parameter {
	p := model.Systematic(name)
	p.Customary = [2]float64{-reach, reach}
	return p
}

// parameter returns the nuisance's parameter, with Combine's start, and its range as the customary one.
func (n *nuisance) parameter() (p model.Parameter, err error) {
	switch n.kind {
	case "param", "gmN", "unif":
		p = n.stated
	case "gmM":
		p, err = n.gammaParameter()
	case "lnU", "shapeU": // Combine takes shapeU? and shapeNU for Gaussian.
		p = model.Parameter{Min: -1, Max: 1}
	case "shape":
		p = unitGaussian(n.name, 4)
	default:
		p = unitGaussian(n.name, 7)
	}
	if n.kind == "trG" { // Every factor 1 + value*x stays at or above zero.
		for _, e := range n.entries {
			if e.value > 0 {
				p.Min = max(p.Min, -1/e.value)
			} else {
				p.Max = min(p.Max, -1/e.value)
			}
		}
	}
	p.Name = n.name
	return p, err
}

// gammaParameter returns the factor x of a gmM with the relative error s. Its gamma density,
// x^(k-1) exp(-k x) with k = 1/s^2, is in proportion to Poisson(k-1 | k x).
func (n *nuisance) gammaParameter() (model.Parameter, error) {
	s := 0.0
	for _, e := range n.entries {
		if s != 0 && e.value != s || e.value > 1 {
			return model.Parameter{}, fmt.Errorf("gmM %q needs the same relative error, at most 1, on every process", n.name)
		}
		s = e.value
	}
	p := poissonParameter(1/(s*s)-1, 1/(s*s), 1)
	p.Customary = [2]float64{max(0.01, 1-5*s), 1 + 5*s}
	return p, nil
}
