package kernel

// SolveColumns replaces B by inverse(L) B. B is stored by row, with Padded(N) rows of a Padded length, the stride. Its rows
// from N on stay as they are. Zeros at the top of neighbouring columns take no time.
func (c *Cholesky) SolveColumns(b []float64, stride int) {
	n := len(c.origin)
	c.share(c.workers(float64(len(c.Values))*float64(stride)), pieces(stride, panelWidth), func(work *workspace, task int) {
		left, top := task*panelWidth, 0
		width := min(panelWidth, stride-left)
		for top < n && isZero(b[top*stride+left:][:width]) {
			top++
		}
		x := newPanel(&work.panel, top&^(strip-1), n, width)
		for row := x.top; row < n; row += strip {
			for s := range x.strips {
				copyTile(x.at(row, s), tiles{b[row*stride+left+s*strip:], stride, 0})
			}
		}
		for row := x.top; row < n; row += panelWidth {
			c.forward(&x, row, min(row+panelWidth, n))
		}
		for row := x.top; row < n; row += strip {
			for s := range x.strips {
				copyTile(tiles{b[row*stride+left+s*strip:], stride, 0}, x.at(row, s))
			}
		}
	})
}

func isZero(v []float64) bool {
	for _, x := range v {
		if x != 0 {
			return false
		}
	}
	return true
}
