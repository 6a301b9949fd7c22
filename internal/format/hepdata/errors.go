package hepdata

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/internal/format/series"
)

// A statedError is one source of error on one value. A symmetric one has only plus.
type statedError struct {
	label, plus, minus string
	symmetric          bool
}

// maxErrorCells bounds the sources times the bins, since each bin may bring labels of its own.
const maxErrorCells = 5_000_000

// sources gathers the errors of all values by label. Those of one label in one value are told apart by their order.
func (v *variable) sources(values []float64) ([]series.Source, error) {
	type key struct {
		label string
		count int
	}
	var sources []series.Source
	index := map[key]int{}
	for bin, stated := range v.errors {
		counts := map[string]int{}
		for _, e := range stated {
			counts[e.label]++
			k := key{e.label, counts[e.label]}
			if _, known := index[k]; !known {
				if len(sources)*len(values) > maxErrorCells {
					return nil, fmt.Errorf("its sources of error times its bins exceed the limit of %d", maxErrorCells)
				}
				index[k] = len(sources)
				sources = append(sources, series.Source{Label: e.label, Up: make([]float64, len(values)), Down: make([]float64, len(values))})
			}
			up, down, err := e.shifts(values[bin])
			if err != nil {
				return nil, fmt.Errorf("bin %d: %w", bin+1, err)
			}
			sources[index[k]].Up[bin], sources[index[k]].Down[bin] = up, down
		}
	}
	return sources, nil
}

func (e statedError) shifts(value float64) (up, down float64, err error) {
	if up, err = shift(e.plus, value); err != nil || e.symmetric {
		return up, 0 - up, err
	}
	down, err = shift(e.minus, value)
	return up, down, err
}

// shift reads one side of an error, which may be a percentage of the value, or missing.
func shift(text string, value float64) (float64, error) {
	number, relative := strings.CutSuffix(strings.TrimSpace(text), "%")
	if number == "" || number == "-" {
		return 0, nil
	}
	size, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil {
		return 0, fmt.Errorf("the error %q is not a number", text)
	}
	if relative {
		size *= value / 100
	}
	return size, nil
}
