// Package likelihood compiles a model to flat arrays, and gives its value, gradient and
// curvature, its Asimov data and its toys. A compiled likelihood is immutable and shared;
// each goroutine has an Objective of its own.
package likelihood

import (
	"math/rand/v2"

	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/model"
)

// Data is one data set, auxiliary measurements included, in the layout of the Likelihood that made it.
type Data []float64

// A Likelihood is all that inference needs of a model.
type Likelihood interface {
	// Parameters lists the parameters, in the order of every x.
	Parameters() []model.Parameter
	// POI is the index of the signal strength, or -1 if there is none.
	POI() int
	// Blocks lists sets of parameters that interact only through those that are in no set.
	Blocks() [][]int
	// Notes tell the user of the model's peculiarities.
	Notes() []string

	// Observed returns the observed data, or nil if there are none.
	Observed() Data
	// Asimov returns the data that x predicts.
	Asimov(x []float64) Data
	// Distribution returns how data are distributed at x.
	Distribution(x []float64) Distribution
	// Background returns data without the part that only a signal can explain,
	// and whether that part held any events.
	Background(data Data) (rest Data, hadEvents bool)

	NewObjective() Objective
	// Cost is the rough number of arithmetic operations in one evaluation. It sets budgets of work.
	Cost() float64
}

// An Objective is the negative log-likelihood of a data set, less a constant.
type Objective interface {
	minimize.Objective
	SetData(Data)
	// Constant returns what must be added for the whole negative log-likelihood.
	Constant() float64
}

// A Distribution is the law of the data at one set of parameters.
type Distribution interface {
	// Draw returns a toy, which reuses the storage of dst.
	Draw(dst Data, rng *rand.Rand) Data
	// LogDensity returns the log-probability of data, less a term that depends on them alone.
	LogDensity(data Data) float64
	// Contrast compares it with another Distribution of the same Likelihood.
	Contrast(other Distribution) Contrast
}
