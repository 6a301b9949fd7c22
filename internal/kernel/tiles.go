package kernel

import "slices"

// Tiles is a matrix each of whose rows has one run of entries. It is stored as the squares of Lanes rows and columns that those touch.
type Tiles struct {
	ends    []int32 // the tiles of the k-th Lanes rows go from ends[k] to ends[k+1]
	columns []int32 // the first of each tile
	values  []float64
	runs    []Run
	leading []int // by row: the tile in which its run starts
}

// A Run is a range of columns.
type Run struct{ First, Length int }

// NewTiles returns a matrix of zeros with a row for each run.
func NewTiles(runs []Run) *Tiles {
	t := &Tiles{ends: []int32{0}, runs: runs}
	for rows := range slices.Chunk(runs, Lanes) {
		var columns []int32
		for _, r := range rows {
			for column := r.First &^ (Lanes - 1); column < r.First+r.Length; column += Lanes {
				columns = append(columns, int32(column))
			}
		}
		slices.Sort(columns)
		columns = slices.Compact(columns)
		for _, r := range rows {
			place, _ := slices.BinarySearch(columns, int32(r.First&^(Lanes-1)))
			t.leading = append(t.leading, len(t.columns)+place)
		}
		t.columns = append(t.columns, columns...)
		t.ends = append(t.ends, int32(len(t.columns)))
	}
	t.values = make([]float64, Lanes*Lanes*len(t.columns))
	return t
}

// SetRow fills a row's run.
func (t *Tiles) SetRow(row int, entries []float64) {
	values, lane := t.values[Lanes*(Lanes*t.leading[row]+row%Lanes):], uint(t.runs[row].First%Lanes)
	for _, entry := range entries[:t.runs[row].Length] {
		values[lane/Lanes*Lanes*Lanes+lane%Lanes] = entry
		lane++
	}
}

// Combine adds A'x to dst, whose length is Padded. The vector x is a column of a Sparse matrix, given by its
// offsets and values: its first plane, plus mix times its second.
func (t *Tiles) Combine(dst []float64, mix float64, offsets []int32, values []float64) {
	if useAVX2 {
		combineTilesAVX2(dst, mix, offsets, values, t.ends, t.columns, t.values)
	} else {
		combineTiles(dst, mix, offsets, values, t.ends, t.columns, t.values)
	}
}

func combineTiles(dst []float64, mix float64, offsets []int32, values []float64, ends, columns []int32, tiles []float64) {
	for k, row := range offsets {
		b := (*[2 * Lanes]float64)(values[2*Lanes*k:])
		x0, x1, x2, x3 := b[0]+mix*b[4], b[1]+mix*b[5], b[2]+mix*b[6], b[3]+mix*b[7]
		for tile := ends[row/Lanes]; tile < ends[row/Lanes+1]; tile++ {
			out, a := (*[Lanes]float64)(dst[columns[tile]:]), (*[Lanes * Lanes]float64)(tiles[Lanes*Lanes*int(tile):])
			for j := range out {
				out[j] += x0*a[j] + x1*a[Lanes+j] + x2*a[2*Lanes+j] + x3*a[3*Lanes+j]
			}
		}
	}
}
