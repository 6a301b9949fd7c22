package load

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/model"
)

// Events reads unbinned events, given as any of
//
//	101.5,124.2                               the values themselves
//	file.csv:mass                             a table's column, also with :weight=COLUMN
//	file.root:tree/branch                     a flat tree or RNTuple, also with :weight=w and :cut=n>=4
//
// It also returns the name of the column or branch, and notes on rows that were left out.
func (r *Reader) Events(spec string) (events *model.Events, name string, notes []string, err error) {
	if numbers, err := quantity.List(spec); err == nil {
		return &model.Events{Values: numbers}, "", nil, nil
	}
	path, address, err := cutPath(spec, func(path string) bool { return isFile(r.resolve(path)) })
	if err != nil {
		return nil, "", nil, err
	}
	path = r.resolve(path)
	name, s, err := cutSettings(address)
	isTree := isPlainROOT(path)
	switch {
	case err != nil:
	case s.filling.Edges != nil || s.counts || s.unlabelled || s.poisson || s.nominal || s.per > 0:
		err = errors.New("unbinned events take only :weight= and :cut=; give the bins of figures to the channel")
	case s.filling.Cuts != nil && !isTree:
		err = errors.New("only a ROOT tree or RNTuple takes a cut; select the table's rows beforehand")
	}
	if err != nil {
		return nil, "", nil, fmt.Errorf("%q: %w", spec, err)
	}
	if !isTree {
		return tableEvents(path, append([]string{name}, s.filling.Weights...))
	}
	src, err := r.open(path)
	if err != nil {
		return nil, "", nil, err
	}
	events = new(model.Events)
	events.Values, events.Weights, name, err = src.root.Entries(name, s.filling)
	return events, name, nil, err
}

// tableEvents reads the first of some columns, weighted by the product of the others.
func tableEvents(path string, names []string) (events *model.Events, name string, notes []string, err error) {
	var rows Rows
	if err := rows.readNamed(path, names); err != nil {
		return nil, "", nil, err
	}
	if len(rows.Columns) != len(names) {
		return nil, "", nil, fmt.Errorf("%s: events come from one column; give any weights as :weight=COLUMN", path)
	}
	events = &model.Events{Values: rows.Columns[0]}
	for _, weights := range rows.Columns[1:] {
		if events.Weights == nil {
			events.Weights = weights
		} else {
			floats.Mul(events.Weights, weights)
		}
	}
	return events, rows.Names[0], rows.Notes, nil
}
