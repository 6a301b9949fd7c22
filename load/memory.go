package load

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/format/table"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// readNamed adds some columns of the table at a path, which may be in memory.
func (rows *Rows) readNamed(path string, names []string) error {
	held, found := files.InMemory[*Rows](path)
	if !found {
		return streamColumns(path, names, rows.read)
	}
	chosen, err := held.choose(names)
	if err != nil {
		return inFile(path, err)
	}
	columns := make([][]float64, len(chosen))
	for i := range columns {
		columns[i] = make([]float64, 0, len(held.Columns[0]))
	}
	var skipped table.Skipped
	for row := range held.Columns[0] {
		if slices.ContainsFunc(chosen, func(column int) bool { return !finite.Is(held.Columns[column][row]) }) {
			skipped.Empty++
			continue
		}
		for i, column := range chosen {
			columns[i] = append(columns[i], held.Columns[column][row])
		}
	}
	if len(columns[0]) == 0 {
		return inFile(path, ErrNoNumbers)
	}
	rows.noteSkipped(path, skipped)
	for i, column := range chosen {
		rows.Names, rows.Columns = append(rows.Names, held.Names[column]), append(rows.Columns, columns[i])
	}
	return nil
}

// choose returns the columns of some names. The empty name stands for all that are not named.
func (rows *Rows) choose(names []string) (chosen []int, err error) {
	for _, name := range names {
		before := len(chosen)
		for i, own := range rows.Names {
			if strings.EqualFold(own, name) || name == "" && !slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(own, other) }) {
				chosen = append(chosen, i)
			}
		}
		if len(chosen) == before {
			return nil, fmt.Errorf("there is no column %q; %s", name, suggest.Phrase(name, rows.Names))
		}
	}
	return chosen, nil
}
