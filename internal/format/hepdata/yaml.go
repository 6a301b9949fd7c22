package hepdata

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/wilks-hep/wilks/internal/format/series"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/internal/yamldoc"
)

type yamlVariable struct {
	Header     struct{ Name, Units string }
	Qualifiers []struct{ Value string }
	Values     []*yamlPoint
}

// In a yamlPoint, each Other takes the keys that the format does not have.
type yamlPoint struct {
	Value, Low, High string
	Errors           []struct {
		Label, Symerror string
		Asymerror       struct {
			Minus, Plus string
			Other       map[string]any `yaml:",inline"`
		}
		Other map[string]any `yaml:",inline"`
	}
	Other map[string]any `yaml:",inline"`
}

func (p *yamlPoint) check() error {
	unknown := slices.Collect(maps.Keys(p.Other))
	for _, e := range p.Errors {
		if e.Symerror != "" && e.Asymerror.Minus+e.Asymerror.Plus != "" {
			return errors.New("an error has both a symerror and an asymerror; keep one")
		}
		unknown = slices.AppendSeq(slices.AppendSeq(unknown, maps.Keys(e.Other)), maps.Keys(e.Asymerror.Other))
	}
	if unknown != nil {
		key := slices.Min(unknown)
		return fmt.Errorf("HEPData has no key %q here; %s", key,
			suggest.Phrase(key, []string{"value", "low", "high", "errors", "label", "symerror", "asymerror", "plus", "minus"}))
	}
	return nil
}

// DetectYAML reports whether text has either key of a HEPData table, of which one ends with the other.
func DetectYAML(text string) bool {
	return strings.Contains(text, "dependent_variables:")
}

// ParseYAML lists the dependent variables of a table.
func ParseYAML(text string) ([]series.Entry, error) {
	var file struct {
		Independent []yamlVariable `yaml:"independent_variables"`
		Dependent   []yamlVariable `yaml:"dependent_variables"`
	}
	if err := decodeYAML(text, &file); err != nil {
		return nil, err
	}
	if !strings.Contains(text, "independent_variables:") {
		return nil, fmt.Errorf("it lacks independent_variables; the file may be cut short")
	}
	if err := complete(append(file.Independent, file.Dependent...)); err != nil {
		return nil, err
	}
	axes := make([]axis, len(file.Independent))
	for i, y := range file.Independent {
		axes[i] = y.axis()
	}
	variables := make([]*variable, len(file.Dependent))
	for i, y := range file.Dependent {
		var err error
		if variables[i], err = y.variable(axes); err != nil {
			return nil, err
		}
	}
	return entries(variables)
}

// maxYAML is the largest table in bytes. Parsing it takes many times that.
const maxYAML = 10 << 20

func decodeYAML(text string, into any) error {
	if len(text) > maxYAML {
		return fmt.Errorf("a HEPData table in YAML may have at most %d MiB; use its CSV", maxYAML>>20)
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(yamldoc.Unpasted(text)), &document); err != nil {
		return err
	}
	if err := yamldoc.Check(&document); err != nil {
		return err
	}
	return document.Decode(into)
}

// complete refuses variables that differ in length, and keys that would be passed over.
func complete(all []yamlVariable) error {
	for _, y := range all {
		if first := all[0]; len(y.Values) != len(first.Values) {
			return fmt.Errorf("%q has %d values, but %q has %d; the file may be cut short",
				y.Header.Name, len(y.Values), first.Header.Name, len(first.Values))
		}
		for i, point := range y.Values {
			if point == nil {
				return fmt.Errorf("%q: value %d is empty", y.Header.Name, i+1)
			}
			if err := point.check(); err != nil {
				return fmt.Errorf("%q: value %d: %w", y.Header.Name, i+1, err)
			}
		}
	}
	return nil
}

func (y yamlVariable) axis() axis {
	a := axis{name: y.Header.Name, unit: cmp.Or(y.Header.Units, unitOf(y.Header.Name))}
	for _, point := range y.Values {
		a.labels = append(a.labels, cmp.Or(point.Value, point.Low))
		a.lows, a.highs = append(a.lows, point.Low), append(a.highs, point.High)
	}
	return a
}

// variable gathers the errors of all values by label. Those of one label in one value are told apart by their order.
func (y yamlVariable) variable(axes []axis) (*variable, error) {
	v := &variable{name: y.Header.Name, unit: y.Header.Units, axes: axes}
	for _, qualifier := range y.Qualifiers {
		v.qualifiers = append(v.qualifiers, qualifier.Value)
	}
	n, byLabel := len(y.Values), map[string][]statedError{}
	for bin, point := range y.Values {
		v.values = append(v.values, point.Value)
		seen := map[string]int{}
		for _, e := range point.Errors {
			if seen[e.Label] == len(byLabel[e.Label]) {
				if len(v.errors)*n > maxCells { // Each bin may bring labels of its own.
					return nil, fmt.Errorf("%q: its sources of error times its bins exceed the limit of %d", v.name, maxCells)
				}
				source := statedError{e.Label, make([]string, n), make([]string, n)}
				v.errors, byLabel[e.Label] = append(v.errors, source), append(byLabel[e.Label], source)
			}
			source := byLabel[e.Label][seen[e.Label]]
			source.plus[bin], source.minus[bin] = e.Asymerror.Plus, e.Asymerror.Minus
			if e.Symerror != "" {
				source.plus[bin], source.minus[bin] = e.Symerror, opposite(e.Symerror)
			}
			seen[e.Label]++
		}
	}
	return v, nil
}

// opposite changes the sign of a number or a percentage.
func opposite(text string) string {
	size, isNegative := strings.CutPrefix(strings.TrimLeft(text, " +"), "-")
	if isNegative {
		return size
	}
	return "-" + size
}
