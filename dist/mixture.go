package dist

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
)

// Mix returns the distribution that draws from each component with a chance proportional to its
// weight. The components must be all discrete or all continuous.
func Mix(components []Distribution, weights []float64) (Distribution, error) {
	if len(components) != len(weights) {
		return nil, errors.New("a mixture needs one weight for each component")
	}
	chances, err := Normalize(weights)
	if err != nil {
		return nil, err
	}
	var m mixture
	for i, d := range components {
		if d.Support().Discrete != components[0].Support().Discrete {
			return nil, errors.New("a mixture cannot have both discrete and continuous components")
		}
		if chances[i] > 0 {
			m.components, m.chances = append(m.components, d), append(m.chances, chances[i])
		}
	}
	return m, nil
}

type mixture struct {
	components []Distribution
	chances    []float64
}

func (m mixture) Support() Support {
	all := m.components[0].Support()
	for _, d := range m.components {
		all.Min, all.Max = min(all.Min, d.Support().Min), max(all.Max, d.Support().Max)
	}
	return all
}

func (m mixture) LogPDF(x float64) float64 { return m.logAverage(Distribution.LogPDF, x) }

func (m mixture) LogCDF(x float64) float64 { return min(m.logAverage(Distribution.LogCDF, x), 0) }

func (m mixture) LogSurvival(x float64) float64 {
	return min(m.logAverage(Distribution.LogSurvival, x), 0)
}

func (m mixture) logAverage(logF func(Distribution, float64) float64, x float64) float64 {
	sum := math.Inf(-1)
	for i, d := range m.components {
		sum = logAdd(sum, math.Log(m.chances[i])+logF(d, x))
	}
	return sum
}

func (m mixture) Moments() Moments {
	var mean, m2, m3, m4 float64
	for i, d := range m.components {
		mean += m.chances[i] * Cumulant(d, 1)
	}
	for i, d := range m.components {
		shift, k2, k3, k4 := Cumulant(d, 1)-mean, Cumulant(d, 2), Cumulant(d, 3), Cumulant(d, 4)
		m2 += m.chances[i] * (k2 + shift*shift)
		m3 += m.chances[i] * (k3 + shift*(3*k2+shift*shift))
		m4 += m.chances[i] * (k4 + 3*k2*k2 + shift*(4*k3+shift*(6*k2+shift*shift)))
	}
	return standardise(mean, m2, m3, m4-3*m2*m2)
}

func (m mixture) Rand(r *rand.Rand) float64 {
	u := r.Float64()
	i := slices.IndexFunc(m.chances, func(chance float64) bool {
		u -= chance
		return u < 0
	})
	return m.components[max(i, 0)].Rand(r)
}

func (m mixture) expect(g func(float64) float64) float64 {
	sum := 0.0
	for i, d := range m.components {
		sum += m.chances[i] * Expect(d, g)
	}
	return sum
}

func (m mixture) characteristic(t float64) complex128 {
	var sum complex128
	for i, d := range m.components {
		sum += complex(m.chances[i], 0) * Characteristic(d, t)
	}
	return sum
}
