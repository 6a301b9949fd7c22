package table

import (
	"slices"

	csv "github.com/wilks-hep/wilks/internal/format/table"
	"github.com/wilks-hep/wilks/internal/quantity"
)

// In returns the table with its energies and cross sections converted to the units given, such as "TeV" and "fb".
func (t Table) In(units ...string) Table {
	t = slices.Clone(t)
	for i := range t {
		c := &t[i]
		name, unit := c.Name, c.Unit
		if unit == "" {
			name, unit = csv.SplitUnit(name)
		}
		unit, factor := quantity.Convert(unit, units)
		if factor == 1 {
			continue
		}
		c.Name, c.Unit, c.Decimals = name, unit, 0
		for _, values := range []*[]float64{&c.Values, &c.Down, &c.Up, &c.High, &c.BandLow, &c.BandHigh} {
			*values = slices.Clone(*values)
			for k, v := range *values {
				(*values)[k] = quantity.Shifted(v, factor)
			}
		}
	}
	return t
}

// In returns the record with each table in the units given.
func (r Record) In(units ...string) Record {
	r = slices.Clone(r)
	for i := range r {
		r[i].Table = r[i].Table.In(units...)
	}
	return r
}
