package frontal

import (
	"slices"

	"github.com/wilks-hep/wilks/internal/kernel"
)

// Entries returns the part of C that joins the Block's Variables, in their order.
func (m *Marginal) Entries() kernel.Cholesky {
	if m.rootRows == nil && m.Own > 0 {
		entries := m.front.Own.Clone()
		entries.Invert()
		return entries
	}
	n := len(m.Variables)
	entries, stride := kernel.NewCholesky(n), kernel.Padded(n)
	if n == 0 {
		return entries
	}
	units := make([]float64, m.Height()*stride)
	for i := range n {
		units[i*stride+i] = 1
	}
	m.Whiten(units, stride)
	entries.AddGram(nil, units, slices.Repeat([]float64{1}, n), stride)
	return entries
}
