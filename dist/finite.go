package dist

import (
	"errors"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Permutations returns the number of ordered choices of k things among n, which is n!/(n-k)!.
func Permutations(n, k int) *big.Int {
	if k < 0 || k > n {
		return new(big.Int)
	}
	return new(big.Int).MulRange(int64(n-k+1), int64(n))
}

// Combinations returns the number of unordered choices of k things among n.
func Combinations(n, k int) *big.Int { return Partitions(k, n-k) }

// Partitions returns the multinomial coefficient: the number of ways to divide things among
// labelled groups of the given sizes.
func Partitions(sizes ...int) *big.Int {
	ways, total := big.NewInt(1), int64(0)
	for _, size := range sizes {
		if size < 0 {
			return new(big.Int)
		}
		total += int64(size)
		ways.Mul(ways, new(big.Int).Binomial(total, int64(size)))
	}
	return ways
}

// Normalize returns the probabilities that are proportional to the weights.
func Normalize(weights []float64) ([]float64, error) {
	total := floats.Sum(weights)
	if !(total > 0) || math.IsInf(total, 0) || floats.Min(weights) < 0 {
		return nil, errors.New("probabilities must be finite, not negative, and not all zero")
	}
	chances := make([]float64, len(weights))
	for i, w := range weights {
		chances[i] = w / total
	}
	return chances, nil
}

// Bayes applies Bayes' rule to exclusive hypotheses, given the prior weight of each and the
// chance of the observation under it. It also returns the total probability of the observation.
func Bayes(prior, likelihood []float64) (posterior []float64, total float64, err error) {
	if len(prior) != len(likelihood) {
		return nil, 0, errors.New("each hypothesis needs a prior and a likelihood")
	}
	joint, err := Normalize(prior)
	if err != nil {
		return nil, 0, err
	}
	floats.Mul(joint, likelihood)
	posterior, err = Normalize(joint)
	return posterior, floats.Sum(joint), err
}

// A Joint is a table of the probabilities of two finite variables: P(X = i, Y = j) is at [i][j].
type Joint [][]float64

// NewJoint returns the table that is proportional to the given counts or weights.
func NewJoint(weights [][]float64) (Joint, error) {
	chances, err := Normalize(slices.Concat(weights...))
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(weights, func(row []float64) bool { return len(row) != len(weights[0]) }) {
		return nil, errors.New("the rows of a joint table must have one length")
	}
	return slices.Collect(slices.Chunk(chances, len(weights[0]))), nil
}

// Transpose returns the table with X and Y exchanged.
func (t Joint) Transpose() Joint {
	columns := make(Joint, len(t[0]))
	for _, row := range t {
		for j, p := range row {
			columns[j] = append(columns[j], p)
		}
	}
	return columns
}

// Marginal returns P(X = i) for each i.
func (t Joint) Marginal() []float64 {
	sums := make([]float64, len(t))
	for i, row := range t {
		sums[i] = floats.Sum(row)
	}
	return sums
}

// Given returns P(Y = j | X = i) for each j. It fails if X is never i.
func (t Joint) Given(i int) ([]float64, error) { return Normalize(t[i]) }

// Independent reports whether each entry is, but for rounding, the product of its marginals.
func (t Joint) Independent() bool {
	x, y := t.Marginal(), t.Transpose().Marginal()
	for i, row := range t {
		for j, p := range row {
			if math.Abs(p-x[i]*y[j]) > 1e-12*x[i]*y[j] {
				return false
			}
		}
	}
	return true
}

// Markov returns Markov's upper bound on P(X >= a), for a variable that is never negative.
func Markov(mean, a float64) float64 {
	if a <= mean {
		return 1
	}
	return mean / a
}

// Chebyshev returns Chebyshev's upper bound on P(|X - mean| >= distance).
func Chebyshev(variance, distance float64) float64 {
	return Markov(variance, max(distance, 0)*distance)
}
