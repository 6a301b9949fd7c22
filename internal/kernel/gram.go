package kernel

// AddGram adds A' diag(w) A to the matrix. A is stored by row, with len(w) rows of a Padded length, the stride.
// Its column k belongs to row index[k] of the matrix. The index rises; nil stands for all N rows.
// The product must be zero outside the envelope. The weights may be negative.
func (c *Cholesky) AddGram(index []int, a, w []float64, stride int) {
	if index != nil || c.N > 0 && len(c.Values) != Padded(c.N)*(Padded(c.N)+strip)/2 {
		columns := c.count(index)
		rows := make([]float64, columns*len(w))
		for r := range w {
			for k := range columns {
				rows[k*len(w)+r] = a[r*stride+k]
			}
		}
		c.AddRowGram(index, rows, w, len(w))
		return
	}
	const slab = 32 // rows that stay in cache while every tile visits them
	var room [128]int
	for r := 0; r < len(w); r += slab {
		weights := w[r:min(r+slab, len(w))]
		rows := a[r*stride:][:len(weights)*stride]
		strips := filledStrips(room[:0], rows, stride, c.N)
		for k, top := range strips {
			for _, j := range strips[:k+1] {
				for i := top; i < top+strip; i += Lanes {
					if useAVX2 {
						gramTileAVX2(c.Values[c.origin[i]+j:], rows[i:], rows[j:], weights, stride, top+strip)
					} else {
						gramTile(c.Values[c.origin[i]+j:], rows[i:], rows[j:], weights, stride, top+strip)
					}
				}
			}
		}
	}
}

// AddRowGram is AddGram for the transpose: it adds A diag(w) A'. Row k of A starts at a[k*stride], has len(w)
// entries, and belongs to row index[k] of the matrix.
func (c *Cholesky) AddRowGram(index []int, a, w []float64, stride int) {
	place := func(k int) int {
		if index == nil {
			return k
		}
		return index[k]
	}
	scaled := make([]float64, len(w))
	for k := range c.count(index) {
		for r, weight := range w {
			scaled[r] = weight * a[k*stride+r]
		}
		i := place(k)
		for l := k; l >= 0 && place(l) >= c.first[i]; l-- {
			c.Values[c.origin[i]+place(l)] += dot(scaled, a[l*stride:])
		}
	}
}

func (c *Cholesky) count(index []int) int {
	if index == nil {
		return c.N
	}
	return len(index)
}

// filledStrips appends the first column of each strip of 8 that is not all zeros.
func filledStrips(strips []int, rows []float64, stride, n int) []int {
	for column := 0; column < n; column += 2 * Lanes {
		for i := column; i < len(rows); i += stride {
			if v := (*[2 * Lanes]float64)(rows[i:]); v[0] != 0 || v[1] != 0 || v[2] != 0 || v[3] != 0 ||
				v[4] != 0 || v[5] != 0 || v[6] != 0 || v[7] != 0 {
				strips = append(strips, column)
				break
			}
		}
	}
	return strips
}

// gramTile adds one tile of 4 rows and 8 columns.
func gramTile(dst, left, right, w []float64, stride, dstStride int) {
	for i := range Lanes {
		var s0, s1, s2, s3, s4, s5, s6, s7 float64
		for r, weight := range w {
			f, b := weight*left[r*stride+i], (*[2 * Lanes]float64)(right[r*stride:])
			s0, s1, s2, s3 = s0+f*b[0], s1+f*b[1], s2+f*b[2], s3+f*b[3]
			s4, s5, s6, s7 = s4+f*b[4], s5+f*b[5], s6+f*b[6], s7+f*b[7]
		}
		for j, sum := range [...]float64{s0, s1, s2, s3, s4, s5, s6, s7} {
			dst[i*dstStride+j] += sum
		}
	}
}
