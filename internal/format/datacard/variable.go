package datacard

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/internal/format/roofit"
	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/internal/lazy"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// A variable is what an extArg or rateParam line defines: a free parameter, or a formula.
type variable struct {
	place
	model.Parameter
	external bool
	reach
	// expression, if not empty, is a formula in @0, @1, ..., which stand for the arguments.
	expression string
	arguments  []string
	// source is "file:workspace:name" if the line imports its definition. function is then that object, unless it is a variable.
	source   string
	function *roofit.Node
}

func (c *card) readExtArg(number int, name string, args []string) error {
	if len(args) == 0 {
		return errors.New("write NAME extArg VALUE, and [low,high] or [const] if it needs one")
	}
	v := &variable{place: place{c.name, number}, Parameter: model.Parameter{Name: name}, external: true}
	c.variables = append(c.variables, v)
	return v.readValue(args)
}

func (c *card) readRateParam(number int, name string, args []string) (err error) {
	if len(args) < 3 {
		return errors.New("write NAME rateParam CHANNEL PROCESS, then VALUE, VALUE [low,high] or FORMULA ARGUMENTS")
	}
	v := &variable{place: place{c.name, number}, Parameter: model.Parameter{Name: name}}
	c.variables = append(c.variables, v)
	if rest := args[2:]; len(rest) == 1 || strings.HasPrefix(rest[1], "[") {
		err = v.readValue(rest)
	} else {
		err = v.readFormula(rest)
	}
	if err != nil {
		return err
	}
	return c.scaleColumns(v, args[0], args[1])
}

// readValue reads "start", "start [low,high]", "start [const]" or "file:workspace". Without a range there are no bounds.
func (v *variable) readValue(words []string) (err error) {
	if strings.Contains(words[0], ":") {
		v.source = strings.Replace(words[0], ":RecycleConflictNodes", "", 1) + ":" + v.Name
		return nil
	}
	v.Min, v.Max = math.Inf(-1), math.Inf(1)
	v.Parameter = v.Unbounded(v.Min)
	if v.Init, err = number(words[0]); err != nil || len(words) == 1 {
		return err
	}
	if v.Fixed = strings.EqualFold(strings.Join(words[1:], ""), "[const]"); v.Fixed {
		return nil
	}
	v.Customary = [2]float64{}
	if v.Min, v.Max, err = bounds(words[1:]); err == nil && (v.Init < v.Min || v.Init > v.Max) {
		err = fmt.Errorf("%q starts at %g, outside its range [%g, %g]; change one of them", v.Name, v.Init, v.Min, v.Max)
	}
	return err
}

// readFormula reads "formula a,b,c", and turns every reference to an argument into @position.
func (v *variable) readFormula(words []string) error {
	end := len(words) - 1
	for end > 1 && strings.HasSuffix(words[end-1], ",") {
		end--
	}
	v.arguments = strings.Split(strings.Join(words[end:], ""), ",")
	v.expression = replaceTerms(strings.Join(words[:end], " "), func(term string) string {
		if i := slices.Index(v.arguments, term); i >= 0 && !isNumber(term) {
			return "@" + strconv.Itoa(i)
		}
		if index, ok := strings.CutPrefix(term, "x["); ok {
			return "@" + strings.TrimSuffix(index, "]")
		}
		return term
	})
	if strings.Contains(v.expression, "$") {
		return fmt.Errorf("formula %q has a $; refer to its arguments as @0, @1 and so on", v.Name)
	}
	if _, err := formula.Compile(v.expression, v.arguments); err != nil {
		return err
	}
	if err := formula.CheckTFormula(v.expression); err != nil {
		return fmt.Errorf("formula %q: %w", v.Name, err)
	}
	return nil
}

// replaceTerms rewrites each number, name, @position and x[position] of a formula.
func replaceTerms(expression string, replace func(term string) string) string {
	return termPattern().ReplaceAllStringFunc(expression, replace)
}

var termPattern = lazy.Regexp(`x\[\d+\]|@\d+|[\d.]+(?:[eE][-+]?\d+)?|(?:\w+::)?\w+`)

// scaleColumns attaches a rateParam. As in Combine, the channel and the process must each exist, but need not meet.
func (c *card) scaleColumns(v *variable, channels, processes string) error {
	for i, name := range c.processes {
		if matchesWildcard(processes, name) {
			v.processes = append(v.processes, i)
		}
	}
	for k, ch := range c.channels {
		if !matchesWildcard(channels, ch.name) {
			continue
		}
		v.channels = append(v.channels, k)
		for _, i := range ch.columns {
			if col := &c.columns[i]; matchesWildcard(processes, col.process) {
				col.scales = append(col.scales, v)
			}
		}
	}
	if v.channels == nil {
		return fmt.Errorf("rateParam %q: no channel matches %q; %s", v.Name, channels, suggest.Phrase(channels, c.channelNames()))
	}
	if v.processes == nil {
		return fmt.Errorf("rateParam %q: no process matches %q; %s", v.Name, processes, suggest.Phrase(processes, c.processes))
	}
	return nil
}

func (v *variable) sameAs(w *variable) bool {
	return v.Init == w.Init && v.Min == w.Min && v.Max == w.Max && v.Fixed == w.Fixed &&
		v.expression == w.expression && slices.Equal(v.arguments, w.arguments)
}

func hasRange(p model.Parameter) bool { return p.Customary == [2]float64{} }

// floor keeps the parameter of a rateParam line at or above zero, if it starts above zero and no range says otherwise.
func (v *variable) floor(p *model.Parameter) {
	if !v.external && !hasRange(*p) && p.Init > 0 && (!hasRange(v.Parameter) || v.Min >= 0) {
		p.Min = max(p.Min, 0)
	}
}
