package likelihood

import "math"

// StrongestCorrelations returns the largest size of each parameter's correlation with another in one of its blocks. It leaves out those
// that act on a single bin. Parameters of different blocks are correlated only through the ones that those share.
func (c *Covariance) StrongestCorrelations() []float64 {
	strongest := make([]float64, len(c.held))
	var weights []float64
	for k := range c.leaves {
		marginal := c.inverse.Marginal(k)
		entries, variables := marginal.Entries(), marginal.Variables
		weights = weights[:0]
		for i, p := range variables {
			weight := 0.0
			if c.variances[p] > 0 {
				weight = 1 / math.Sqrt(c.variances[p])
			}
			weights = append(weights, weight)
			for j, covariance := range entries.Row(i)[:i] {
				size, q := math.Abs(covariance)*weight*weights[j], variables[j]
				strongest[p], strongest[q] = larger(strongest[p], size), larger(strongest[q], size)
			}
		}
	}
	return strongest
}
