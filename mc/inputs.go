package mc

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// An Input is an uncertain quantity. A [dist.Normal] with no width is an exact one.
type Input struct {
	Name         string
	Distribution dist.Distribution
}

// A Correlation ties two normal inputs together, with a coefficient from -1 to 1.
type Correlation struct {
	A, B        string
	Coefficient float64
}

// jointInputs draws inputs together.
type jointInputs struct {
	inputs          []Input
	centres, sigmas []float64
	// tied lists the inputs with a correlation, and root times its transpose is their correlation matrix.
	tied   []int
	root   *mat.Dense
	normal []float64
}

func newJointInputs(inputs []Input, correlations []Correlation) (*jointInputs, error) {
	j := &jointInputs{inputs: inputs}
	var names []string
	for _, input := range inputs {
		if slices.Contains(names, input.Name) {
			return nil, fmt.Errorf("the input %q is given twice", input.Name)
		}
		m := input.Distribution.Moments()
		if !finite.Is(m.Mean) {
			m.Mean = dist.Median(input.Distribution)
		}
		sigma := math.Sqrt(m.Variance)
		if normal, ok := input.Distribution.(dist.Normal); ok {
			sigma = normal.Sigma // whose square may underflow
		}
		names, j.centres, j.sigmas = append(names, input.Name), append(j.centres, m.Mean), append(j.sigmas, sigma)
	}
	if len(correlations) == 0 {
		return j, nil
	}
	pairs := map[[2]int]float64{}
	for _, c := range correlations {
		a, errA := j.tie(c.A, names)
		b, errB := j.tie(c.B, names)
		if err := errors.Join(errA, errB); err != nil {
			return nil, err
		}
		pair := [2]int{min(a, b), max(a, b)}
		if _, repeated := pairs[pair]; repeated || a == b || !(math.Abs(c.Coefficient) <= 1) {
			return nil, fmt.Errorf("%s and %s: give each pair of different inputs one correlation, from -1 to 1", c.A, c.B)
		}
		pairs[pair] = c.Coefficient
	}
	return j, j.factor(pairs)
}

// tie returns an input's place among the tied ones, adding it if need be.
func (j *jointInputs) tie(name string, names []string) (int, error) {
	i := slices.Index(names, name)
	if i < 0 {
		return 0, fmt.Errorf("no input is called %q; %s", name, suggest.Phrase(name, names))
	}
	if _, ok := j.inputs[i].Distribution.(dist.Normal); !ok {
		return 0, fmt.Errorf("%s is not normal, so it cannot have a correlation", name)
	}
	if !slices.Contains(j.tied, i) {
		j.tied = append(j.tied, i)
	}
	return slices.Index(j.tied, i), nil
}

// factor finds the root from eigenvectors, since a full correlation has no Cholesky factor.
func (j *jointInputs) factor(pairs map[[2]int]float64) error {
	n := len(j.tied)
	matrix := mat.NewSymDense(n, nil)
	for i := range n {
		matrix.SetSym(i, i, 1)
	}
	for pair, coefficient := range pairs {
		matrix.SetSym(pair[0], pair[1], coefficient)
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(matrix, true) || eigen.Values(nil)[0] < -1e-12 {
		return errors.New("the correlations contradict each other: their matrix has a negative eigenvalue")
	}
	j.root, j.normal = new(mat.Dense), make([]float64, n)
	eigen.VectorsTo(j.root)
	variances := eigen.Values(nil)
	j.root.Apply(func(_, k int, v float64) float64 {
		if variances[k] < 1e-14 {
			return 0
		}
		return v * math.Sqrt(variances[k])
	}, j.root)
	return nil
}

func (j *jointInputs) draw(x []float64, r *rand.Rand) {
	for i, input := range j.inputs {
		x[i] = input.Distribution.Rand(r)
	}
	for k := range j.normal {
		j.normal[k] = r.NormFloat64()
	}
	for k, i := range j.tied {
		x[i] = j.centres[i] + j.sigmas[i]*floats.Dot(j.root.RawRowView(k), j.normal)
	}
}

// independent turns the shifts due to each input into shifts due to uncorrelated sources.
func (j *jointInputs) independent(shifts []float64) []float64 {
	turned := slices.Clone(shifts)
	for source, slot := range j.tied {
		turned[slot] = 0
		for k, i := range j.tied {
			turned[slot] += shifts[i] * j.root.At(k, source)
		}
	}
	return turned
}
