package kernel

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/huge"
)

// A Sparse matrix has several numbers, its planes, in each entry. It is stored by
// column, in blocks of Lanes rows; a block holds one vector per plane.
//
// The vectors that its methods index by row must have the Padded length of its rows.
type Sparse struct {
	// Counts is the number of blocks in each column.
	Counts []int32
	// Offsets is the first row of each block.
	Offsets []int32
	Values  []float64
}

// Reserve makes room in an empty matrix for some blocks.
func (s *Sparse) Reserve(blocks, planes int) {
	s.Offsets, s.Values = make([]int32, 0, blocks), huge.Make[float64](blocks * planes * Lanes)[:0]
}

// AddColumn starts a new, empty column.
func (s *Sparse) AddColumn() {
	s.Counts = append(s.Counts, 0)
}

// Set gives a row of the last column its planes. Rows must come in rising order.
// Setting a row again starts a second entry, which acts as well as the first.
func (s *Sparse) Set(row int, planes ...float64) {
	count, lane := &s.Counts[len(s.Counts)-1], row%Lanes
	size := len(planes) * Lanes
	if *count == 0 || int(s.Offsets[len(s.Offsets)-1]) != row-lane || s.taken(lane, size) {
		*count++
		s.Offsets = append(s.Offsets, int32(row-lane))
		s.Values = append(s.Values, make([]float64, size)...)
	}
	block := s.Values[len(s.Values)-size:]
	for p, value := range planes {
		block[p*Lanes+lane] = value
	}
}

// AddBlock starts a block of the last column at a row that is a multiple of Lanes, and returns its two planes to be filled.
func (s *Sparse) AddBlock(row int) *[2 * Lanes]float64 {
	s.Counts[len(s.Counts)-1]++
	s.Offsets = append(s.Offsets, int32(row))
	n := len(s.Values)
	s.Values = slices.Grow(s.Values, 2*Lanes)[:n+2*Lanes]
	return (*[2 * Lanes]float64)(s.Values[n:])
}

// taken reports whether a lane of the last block holds an entry.
func (s *Sparse) taken(lane, size int) bool {
	for i := len(s.Values) - size + lane; i < len(s.Values); i += Lanes {
		if s.Values[i] != 0 {
			return true
		}
	}
	return false
}

// Spread adds to dst the two planes of each column k, times weights[2k] and weights[2k+1].
func (s *Sparse) Spread(dst, weights []float64) {
	if useAVX2 {
		spreadAVX2(dst, weights, s.Counts, s.Offsets, s.Values)
	} else {
		spread(dst, weights, s.Counts, s.Offsets, s.Values)
	}
}

func spread(dst, weights []float64, counts, offsets []int32, values []float64) {
	for k, count := range counts {
		a, b := weights[2*k], weights[2*k+1]
		for _, row := range offsets[:count] {
			out, block := (*[Lanes]float64)(dst[row:]), (*[2 * Lanes]float64)(values)
			for i := range out {
				out[i] += a*block[i] + b*block[Lanes+i]
			}
			values = values[len(block):]
		}
		offsets = offsets[count:]
	}
}

// Project sets dst[2k] and dst[2k+1] to the dot products of v with the two planes of column k.
func (s *Sparse) Project(dst, v []float64) {
	if useAVX2 {
		projectAVX2(dst, v, s.Counts, s.Offsets, s.Values)
	} else {
		project(dst, v, s.Counts, s.Offsets, s.Values)
	}
}

func project(dst, v []float64, counts, offsets []int32, values []float64) {
	for k, count := range counts {
		var a, b float64
		for _, row := range offsets[:count] {
			in, block := (*[Lanes]float64)(v[row:]), (*[2 * Lanes]float64)(values)
			for i, x := range in {
				a += x * block[i]
				b += x * block[Lanes+i]
			}
			values = values[len(block):]
		}
		dst[2*k], dst[2*k+1] = a, b
		offsets = offsets[count:]
	}
}

// Powers multiplies together factors f(t), where t is t[k] in column k. An entry's
// eight planes are c1 to c6, above and below:
//
//	f = 1 + c1 t + ... + c6 t^6  for |t| < 1
//	f = exp(above t)             for t >= 1
//	f = exp(below t)             for t <= -1
//
// Polynomials multiply product, and exponents are added to exponent. slopes receives
// the Values of a matrix of the same pattern, whose two planes are the first and second
// derivatives of f, each over f.
func (s *Sparse) Powers(product, exponent, slopes, t []float64) {
	if useAVX2 {
		powersAVX2(product, exponent, slopes, t, s.Counts, s.Offsets, s.Values)
	} else {
		powers(product, exponent, slopes, t, s.Counts, s.Offsets, s.Values)
	}
}

func powers(product, exponent, slopes, ts []float64, counts, offsets []int32, values []float64) {
	for k, count := range counts {
		t := ts[k]
		side := 6 * Lanes
		if t < 0 {
			side += Lanes
		}
		for _, row := range offsets[:count] {
			c, out := (*[8 * Lanes]float64)(values), (*[2 * Lanes]float64)(slopes)
			for i := range Lanes {
				if math.Abs(t) >= 1 {
					rate := c[side+i]
					exponent[int(row)+i] += rate * t
					out[i], out[Lanes+i] = rate, rate*rate
					continue
				}
				c1, c2, c3, c4, c5, c6 := c[i], c[Lanes+i], c[2*Lanes+i], c[3*Lanes+i], c[4*Lanes+i], c[5*Lanes+i]
				// The tiny term makes f * (f'/f) come out as f' where f is 0.
				f := (1 + t*(c1+t*(c2+t*(c3+t*(c4+t*(c5+t*c6)))))) + 1e-100
				product[int(row)+i] *= f
				inverse := 1 / f
				out[i] = (c1 + t*(2*c2+t*(3*c3+t*(4*c4+t*(5*c5+t*6*c6))))) * inverse
				out[Lanes+i] = (2*c2 + t*(6*c3+t*(12*c4+t*(20*c5+t*30*c6)))) * inverse
			}
			values, slopes = values[len(c):], slopes[len(out):]
		}
		offsets = offsets[count:]
	}
}

// A Merger moves the columns of several matrices, each in its own order, into another.
type Merger struct {
	into *Sparse
	from []Sparse
}

// NewMerger makes room in an empty matrix for the columns of others.
func NewMerger(into *Sparse, from ...Sparse) Merger {
	blocks, values := 0, 0
	for _, s := range from {
		blocks, values = blocks+len(s.Offsets), values+len(s.Values)
	}
	into.Reserve(blocks, values/max(blocks*Lanes, 1))
	return Merger{into, from}
}

// Take appends the next column of the k-th matrix to the last column of the target.
func (m Merger) Take(k int) {
	from, into := &m.from[k], m.into
	blocks := int(from.Counts[0])
	size := blocks * len(from.Values) / max(len(from.Offsets), 1)
	into.Counts[len(into.Counts)-1] += int32(blocks)
	into.Offsets = append(into.Offsets, from.Offsets[:blocks]...)
	into.Values = append(into.Values, from.Values[:size]...)
	*from = Sparse{from.Counts[1:], from.Offsets[blocks:], from.Values[size:]}
}
