package sample

import "math"

// rough holds the statistics from which fits start.
type rough struct {
	min, max, mean, variance, median, spread float64
	logMean, logSigma                        float64
}

func (o *observations) rough() rough {
	s := o.sample
	r := rough{min: s.Min(), max: s.Max(), median: s.Quantile(0.5), spread: s.Quantile(0.75) - s.Quantile(0.25)}
	meanAndVariance := func(f func(float64) float64) (mean, variance float64) {
		centre := f(r.median)
		for _, n := range o.condensed() {
			mean += n.count * (f(n.from) - centre)
		}
		mean = centre + mean/s.size
		for _, n := range o.condensed() {
			variance += n.count * (f(n.from) - mean) * (f(n.from) - mean)
		}
		return mean, variance / s.size
	}
	r.mean, r.variance = meanAndVariance(func(x float64) float64 { return x })
	r.logMean, r.logSigma = meanAndVariance(math.Log)
	r.logSigma = math.Sqrt(r.logSigma)
	if r.spread == 0 {
		r.spread = math.Sqrt(r.variance)
	}
	if r.spread == 0 {
		r.spread = max(math.Abs(r.mean), 1)
	}
	return r
}

// start returns parameters near the best fit. Where that has a closed form, they are the best fit.
func (r rough) start(family string) []float64 {
	m, v := r.mean, r.variance
	switch family {
	case "normal":
		return []float64{m, math.Sqrt(v)}
	case "lognormal":
		return []float64{r.logMean, r.logSigma}
	case "uniform", "discrete-uniform":
		return []float64{r.min, r.max}
	case "exponential", "geometric":
		return []float64{1 / m}
	case "gamma":
		return []float64{m * m / v, m / v}
	case "erlang":
		return r.given(family, max(math.Round(m*m/v), 1))
	case "binomial":
		return r.given(family, max(math.Ceil(r.max), 1))
	case "pascal":
		return r.given(family, max(min(math.Round(m*m/(m+v)), math.Floor(r.min)), 1))
	case "beta":
		n := m*(1-m)/v - 1
		return []float64{m * n, (1 - m) * n}
	case "noncentral-chi2":
		shift := min(max(v/2-m, 0.1*m), 0.9*m)
		return []float64{m - shift, shift}
	case "student":
		return []float64{5}
	case "scaled-student":
		return []float64{5, r.median, r.spread / 1.5}
	case "cauchy":
		return []float64{r.median, r.spread / 2}
	case "landau": // wide enough for the lowest value, since the left tail falls very fast
		scale := max(r.spread/4.66, (r.median-r.min)/5)
		return []float64{r.median - 1.356*scale, scale}
	case "pareto":
		return []float64{r.min, 1 / (r.logMean - math.Log(r.min))}
	}
	return []float64{m} // chi2, bernoulli and poisson
}

// given returns the parameters that match the mean, in a family whose first parameter is the whole number k.
func (r rough) given(family string, k float64) []float64 {
	if family == "binomial" {
		return []float64{k, r.mean / k}
	}
	return []float64{k, k / r.mean}
}
