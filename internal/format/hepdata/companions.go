package hepdata

import (
	"fmt"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/format/series"
	"github.com/wilks-hep/wilks/internal/format/table"
)

// findCompanions sets the variables side by side as the columns of a table, whose rules say
// which of them hold the errors of others, as "Background uncertainty" does.
func findCompanions(variables []*variable, names map[*variable]string) (*table.Errors, error) {
	drawnAbout := map[string]string{}
	for _, v := range variables {
		if values, err := series.Floats(v.values); err == nil && !table.IsError(names[v]) {
			drawnAbout[fmt.Sprint(values)] = names[v]
		}
	}
	var columns []table.Column
	for _, v := range variables {
		column := table.Column{Heading: names[v], Cells: v.values, IsError: table.IsError(names[v])}
		if strings.Contains(v.unit, "%") {
			column.Heading += " [%]"
		}
		if column.IsError && v.errors != nil {
			sides, err := v.band(names[v], drawnAbout)
			if err != nil {
				return nil, fmt.Errorf("the variable %q: %w", names[v], err)
			}
			v.column, columns = -1, append(columns, sides...)
			continue
		}
		v.column, columns = len(columns), append(columns, column)
	}
	return table.ErrorsAmong("the table", columns)
}

// band returns a column for each side of the errors that a variable draws about zero, or about the values of
// another, which then owns them. One that has any other values holds yields of its own.
func (v *variable) band(name string, drawnAbout map[string]string) (sides []table.Column, err error) {
	centres, err := series.Floats(v.values)
	owner, isOwned := drawnAbout[fmt.Sprint(centres)]
	if err != nil || !isOwned && floats.Norm(centres, 1) != 0 {
		return nil, nil
	}
	if floats.Norm(centres, 1) == 0 {
		owner = ""
	}
	sources, err := v.sources(centres)
	for _, s := range sources {
		for side, shifts := range [][]float64{s.Up, s.Down} {
			heading := strings.Join([]string{[]string{"error up", "error down"}[side], owner, name, s.Label}, " ")
			column := table.Column{Heading: heading, IsError: true}
			for _, shift := range shifts {
				column.Cells = append(column.Cells, strconv.FormatFloat(shift, 'g', -1, 64))
			}
			sides = append(sides, column)
		}
	}
	return sides, err
}

// companionSources returns the errors that other variables hold for this one's values.
func (v *variable) companionSources(values []float64) ([]series.Source, error) {
	errors, err := v.companions()
	if err != nil || v.column < 0 {
		return nil, err
	}
	sources, err := errors.Sources(v.column, values)
	for i, s := range sources {
		if series.IsPlainError(s.Label) { // Beside the variable's own errors, it counts for what they leave unexplained.
			sources[i].Label = series.Total
		}
	}
	return sources, err
}
