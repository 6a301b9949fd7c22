package hepdata

import (
	"cmp"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/wilks-hep/wilks/internal/format/series"
	"github.com/wilks-hep/wilks/internal/yamldoc"
)

type yamlVariable struct {
	Header     struct{ Name, Units string }
	Qualifiers []struct{ Value string }
	Values     []*struct {
		Value, Low, High string
		Errors           []struct {
			Symerror  string
			Asymerror struct{ Minus, Plus string }
		}
	}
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
	if err := sameLengths(append(file.Independent, file.Dependent...)); err != nil {
		return nil, err
	}
	axes := make([]axis, len(file.Independent))
	for i, y := range file.Independent {
		axes[i] = y.axis()
	}
	variables := make([]*variable, len(file.Dependent))
	for i, y := range file.Dependent {
		variables[i] = y.variable(axes)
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
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return err
	}
	if err := yamldoc.Check(&document); err != nil {
		return err
	}
	return document.Decode(into)
}

func sameLengths(all []yamlVariable) error {
	for _, y := range all {
		if first := all[0]; len(y.Values) != len(first.Values) {
			return fmt.Errorf("%q has %d values, but %q has %d; the file may be cut short",
				y.Header.Name, len(y.Values), first.Header.Name, len(first.Values))
		}
		for i, point := range y.Values {
			if point == nil {
				return fmt.Errorf("%q: value %d is empty", y.Header.Name, i+1)
			}
		}
	}
	return nil
}

func (y yamlVariable) axis() axis {
	a := axis{unit: cmp.Or(y.Header.Units, unitOf(y.Header.Name))}
	for _, point := range y.Values {
		a.labels = append(a.labels, cmp.Or(point.Value, point.Low))
		a.lows, a.highs = append(a.lows, point.Low), append(a.highs, point.High)
	}
	return a
}

func (y yamlVariable) variable(axes []axis) *variable {
	v := &variable{name: y.Header.Name, unit: y.Header.Units, axes: axes}
	for _, qualifier := range y.Qualifiers {
		v.qualifiers = append(v.qualifiers, qualifier.Value)
	}
	for _, point := range y.Values {
		var sources [][2]string
		for _, e := range point.Errors {
			sources = append(sources, [2]string{cmp.Or(e.Symerror, e.Asymerror.Minus), cmp.Or(e.Symerror, e.Asymerror.Plus)})
		}
		v.values, v.errors = append(v.values, point.Value), append(v.errors, sources)
	}
	return v
}
