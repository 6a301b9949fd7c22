package hepdata

import (
	"fmt"
	"strings"

	"github.com/wilks-hep/wilks/internal/format/series"
	"github.com/wilks-hep/wilks/internal/quantity"
)

// A statedError is one source of error, with each bin's two sides as text.
type statedError struct {
	label       string
	plus, minus []string
}

func (v *variable) sources(values []float64) (sources []series.Source, err error) {
	for _, e := range v.errors {
		s := series.Source{Label: e.label, Up: make([]float64, len(values)), Down: make([]float64, len(values))}
		for bin, value := range values {
			if s.Up[bin], err = shift(e.plus[bin], value); err == nil {
				s.Down[bin], err = shift(e.minus[bin], value)
			}
			if err != nil {
				return nil, fmt.Errorf("bin %d: %w", bin+1, err)
			}
		}
		sources = append(sources, s)
	}
	return sources, nil
}

// shift reads one side of an error, which may be a percentage of the value, or missing.
func shift(text string, value float64) (float64, error) {
	number, relative := strings.CutSuffix(strings.TrimSpace(text), "%")
	if number == "" || number == "-" {
		return 0, nil
	}
	size, err := quantity.Float(strings.TrimSpace(number))
	if err != nil {
		return 0, fmt.Errorf("the error %q is not a number", text)
	}
	if relative {
		size *= value / 100
	}
	return size, nil
}
