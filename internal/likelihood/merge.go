package likelihood

import "github.com/wilks-hep/wilks/internal/kernel"

// Tables of two sets of samples are merged by copying their blocks. Both have their columns in order of parameter.

// interleave calls take for the columns of two tables in order of parameter, with 0 for the first table and 1 for the second.
func interleave(first, second []int32, take func(table, column int)) {
	for i, j := 0, 0; i < len(first) || j < len(second); {
		if j == len(second) || i < len(first) && first[i] <= second[j] {
			take(0, i)
			i++
		} else {
			take(1, j)
			j++
		}
	}
}

func (l *linearTable) merged(other *linearTable) (m linearTable) {
	if len(l.parameters) == 0 {
		return *other
	}
	if len(other.parameters) == 0 {
		return *l
	}
	tables, values := [2]*linearTable{l, other}, kernel.NewMerger(&m.Sparse, l.Sparse, other.Sparse)
	interleave(l.parameters, other.parameters, func(table, column int) {
		p, width, last := tables[table].parameters[column], tables[table].widths[column], len(m.parameters)-1
		if last < 0 || m.parameters[last] != p || m.widths[last] != width {
			m.parameters = append(m.parameters, p)
			m.widths = append(m.widths, width)
			m.AddColumn()
		}
		values.Take(table)
	})
	return m
}

func (r *rateTable) merged(other *rateTable) (m rateTable) {
	if len(r.parameters) == 0 {
		return *other
	}
	if len(other.parameters) == 0 {
		return *r
	}
	tables := [2]*rateTable{r, other}
	values, parts := kernel.NewMerger(&m.Sparse, r.Sparse, other.Sparse), kernel.NewMerger(&m.parts, r.parts, other.parts)
	interleave(r.parameters, other.parameters, func(table, column int) {
		if p, last := tables[table].parameters[column], len(m.parameters)-1; last < 0 || m.parameters[last] != p {
			m.parameters = append(m.parameters, p)
			m.AddColumn()
			m.parts.AddColumn()
		}
		values.Take(table)
		parts.Take(table)
	})
	return m
}
