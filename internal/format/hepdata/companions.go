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
	var headings []string
	var columns [][]string
	for _, v := range variables {
		heading := names[v]
		if v.errors == nil || !table.IsError(heading) {
			if strings.Contains(v.unit, "%") {
				heading += " [%]"
			}
			v.column, headings, columns = len(columns), append(headings, heading), append(columns, v.values)
			continue
		}
		v.column = -1
		owner, sources, err := v.band(drawnAbout)
		if err != nil {
			return nil, fmt.Errorf("the variable %q: %w", heading, err)
		}
		for _, s := range sources {
			source := owner + " " + heading + " " + s.Label
			headings, columns = append(headings, "error up "+source, "error down "+source), append(columns, texts(s.Up), texts(s.Down))
		}
	}
	return table.ErrorsAmong(headings, columns)
}

// band returns the errors that a variable draws about zero, or about the values of another, which then owns them.
// One that has any other values holds yields of its own.
func (v *variable) band(drawnAbout map[string]string) (owner string, sources []series.Source, err error) {
	centres, err := series.Floats(v.values)
	owner, isOwned := drawnAbout[fmt.Sprint(centres)]
	switch {
	case err == nil && floats.Norm(centres, 1) == 0:
		owner = ""
	case err != nil || !isOwned:
		return "", nil, nil
	}
	sources, err = v.sources(centres)
	return owner, sources, err
}

func texts(values []float64) (cells []string) {
	for _, x := range values {
		cells = append(cells, strconv.FormatFloat(x, 'g', -1, 64))
	}
	return cells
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
