package kernel

// Invert replaces the factor by the entries of the matrix's inverse Z that lie within the envelope, which At and Row
// then give. It uses Takahashi's recurrence, Z L = inverse(L'), from the last column to the first.
func (c *Cholesky) Invert() {
	below := make([][]int, c.N)
	for i, first := range c.first {
		for j := first; j < i; j++ {
			below[j] = append(below[j], i)
		}
	}
	column, product := make([]float64, c.N), make([]float64, c.N)
	for j := c.N - 1; j >= 0; j-- {
		inverse := c.At(j, j)
		for _, i := range below[j] {
			column[i], product[i] = c.At(i, j)*inverse, 0
		}
		for n, i := range below[j] {
			for _, k := range below[j][:n] {
				z := c.Values[c.origin[i]+k]
				product[i] += z * column[k]
				product[k] += z * column[i]
			}
			product[i] += c.At(i, i) * column[i]
		}
		diagonal := inverse * inverse
		for _, i := range below[j] {
			c.Values[c.origin[i]+j] = -product[i]
			diagonal += product[i] * column[i]
		}
		c.Values[c.origin[j]+j] = diagonal
	}
}

// InverseDiagonal writes the diagonal of the matrix's inverse, and leaves the factor as it is.
func (c *Cholesky) InverseDiagonal(dst []float64) {
	inverse := c.Clone()
	inverse.Invert()
	for i := range c.N {
		dst[i] = inverse.At(i, i)
	}
}
