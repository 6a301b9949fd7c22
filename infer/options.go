// Package infer answers the questions of a search by the profile likelihood: is there a
// signal, is this signal excluded, how much is still allowed, and what fits best.
//
// Each question is a method of a Compiled model, and a function that compiles a model first. It takes options
// whose zero value is right, and returns a result in which NaN stands for a value that does not exist; the result's Notes say why.
package infer

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/wilks-hep/wilks/internal/finite"
	"github.com/wilks-hep/wilks/internal/toys"
	"github.com/wilks-hep/wilks/mc"
)

// Options adjusts Test, Limit and Interval.
type Options struct {
	Method    Method
	Statistic Statistic
	Expected  Expectation
	// CL is the confidence level. Zero means 0.95.
	CL float64
	// Mu is the signal strength that Test tries to exclude. Zero means 1.
	Mu float64
	// Null replaces values of the null hypothesis, which is that of model.Model.Null, in Test and Limit.
	Null Hypothesis
	// Power asks Test for the size and power of its tests as well.
	Power bool
	// Only limits Test to one of its two questions.
	Only Question
	// ExpectedOnly leaves out the observed results.
	ExpectedOnly bool

	// Toys is the number of toys per hypothesis. Zero means as many as it takes for errors of under 1% on a limit,
	// 2.5% on a CLs near 0.05 and 0.013 on Z, within a budget that is set by the model's size.
	Toys int
	// Seed chooses the toys. Zero means 1.
	Seed uint64
	// Threads is the number of goroutines that throw toys. Zero means one per core. It never changes a result.
	Threads int
	// Progress, if set, is told how many toys are done.
	Progress func(done, total int)
	// Batch, if set, stands between the calculation and each batch of toys, to store it or to share out the
	// work. It returns the batch's numbers, from compute or as stored under key for the same model,
	// or ErrPending to leave the batch to another process. Batch 0 is needed to plan the others.
	Batch func(key string, index int, compute func() ([]float64, error)) ([]float64, error)
}

// ErrPending is returned once all other batches of toys are done, if Options.Batch returned it for any.
var ErrPending = toys.ErrPending

// MaxToys is the most that Options.Toys may be.
const MaxToys = 10_000_000

// A Question is one of the two that Test answers. The zero value is both.
type Question int

const (
	// Exclusion asks whether the data exclude the tested signal.
	Exclusion Question = iota + 1
	// Discovery asks whether they show a signal.
	Discovery
)

// Method says how the distribution of a test statistic is found.
type Method int

const (
	// Auto uses the asymptotic formulae where they hold; elsewhere an exact sum if the outcomes are few, or else toys.
	Auto Method = iota
	// Asymptotic uses the formulae of Cowan, Cranmer, Gross and Vitells.
	Asymptotic
	// Exact sums over every outcome, and fails if there are too many.
	Exact
	// Toys throws pseudo-experiments.
	Toys
)

func (m Method) String() string { return [...]string{"auto", "asymptotic", "exact", "toys"}[m] }

// MarshalText returns the name that the command line uses.
func (m Method) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// Statistic names the test statistic.
type Statistic int

const (
	// QTilde is the one-sided profile likelihood ratio, with the best fit kept at mu >= 0.
	QTilde Statistic = iota
	// Q is QTilde with the best fit free to be negative.
	Q
	// Ratio is the simple likelihood ratio of Neyman and Pearson, between the tested signal and
	// none. Each hypothesis has its nuisance parameters at their fit to the data.
	Ratio
)

func (s Statistic) String() string { return [...]string{"qtilde", "q", "ratio"}[s] }

// MarshalText returns the name that the command line uses.
func (s Statistic) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Expectation says which nuisance parameters expected results assume.
type Expectation int

const (
	// PostFit takes those fitted to the data. Without data it means PreFit.
	PostFit Expectation = iota
	// PreFit takes the nominal ones.
	PreFit
)

func (e Expectation) String() string { return [...]string{"postfit", "prefit"}[e] }

// MarshalText returns the name that the command line uses.
func (e Expectation) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

// Check reports an option that is out of range.
func (o Options) Check() error {
	switch {
	case o.CL != 0 && !(o.CL >= 0.5 && o.CL < 1):
		return fmt.Errorf("the confidence level is %v; give a fraction from 0.5 to just under 1, such as 0.95", o.CL)
	case !finite.Is(o.Mu):
		return fmt.Errorf("the value to test is %v; give a finite one", o.Mu)
	case o.Toys != 0 && (o.Toys < fewestToys || o.Toys > MaxToys):
		return fmt.Errorf("the number of toys is %d; give %d to %d", o.Toys, fewestToys, MaxToys)
	case o.Threads < 0 || o.Threads > 4096:
		return fmt.Errorf("the number of threads is %d; give 1 to 4096, or 0 for one per core", o.Threads)
	case uint(o.Method) > uint(Toys) || uint(o.Statistic) > uint(Ratio) || uint(o.Expected) > uint(PreFit) || uint(o.Only) > uint(Discovery):
		return errors.New("the method, statistic, expectation or question is not one of this package's constants")
	}
	return nil
}

const fewestToys = 100

func (o Options) withDefaults() Options {
	o.CL, o.Mu = cmp.Or(o.CL, 0.95), cmp.Or(o.Mu, 1)
	o.Seed = cmp.Or(o.Seed, mc.DefaultSeed)
	return o
}

func (o Options) runner() toys.Runner {
	return toys.Runner{Threads: o.Threads, Progress: o.Progress, Batch: o.Batch}
}
