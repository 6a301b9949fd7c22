package toys

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/parallel"
	"github.com/wilks-hep/wilks/mc"
)

// Runner says how the work is done. None of it changes a result.
type Runner struct {
	Threads  int
	Progress func(done, total int)
	// Batch returns the numbers of a batch of toys: from compute, or as they were stored under key.
	// It returns ErrPending for a batch that is left to another process.
	Batch func(key string, index int, compute func() ([]float64, error)) ([]float64, error)
}

// ErrPending says that some batches of toys are left to other processes.
var ErrPending = errors.New("some toys are left to other shards")

// An Ensemble is a weighted set of data sets.
type Ensemble struct {
	Plan
	// Exact is set once the Ensemble holds every outcome, in place of toys.
	Exact bool

	runner          Runner
	mus             []float64
	tested, sources []likelihood.Distribution
	alternative     likelihood.Distribution
	recorders       []*recorder // by worker

	observed record
	records  []float64
}

// groups is the number of parts that toys are split into, to estimate errors by the jackknife.
const groups = 20

// New returns an empty Ensemble.
func New(plan Plan, runner Runner) (*Ensemble, error) {
	e := &Ensemble{
		Plan: plan, runner: runner, recorders: make([]*recorder, parallel.Workers(runner.Threads)),
		tested: plan.distributions(plan.Tested...), sources: plan.distributions(plan.Sources...),
		alternative: plan.Likelihood.Distribution(plan.Alternative),
	}
	for _, x := range plan.Tested {
		e.mus = append(e.mus, x[plan.Likelihood.POI()])
	}
	// The observed data go the way of a toy, with more care, so that a toy equal to them ties with them.
	r := e.newRecorder()
	r.fitter.Options.Quick = false
	e.observed = make(record, e.recordLength())
	if r.fill(e.observed, plan.Observed, plan.Best, 0); math.IsNaN(e.observed[muHat]) {
		return nil, errors.New("a fit to the observed data did not converge")
	}
	return e, nil
}

func (e *Ensemble) recordLength() int { return headerLength + len(e.mus)*nodeLength }

// Len returns the number of data sets.
func (e *Ensemble) Len() int { return len(e.records) / e.recordLength() }

func (e *Ensemble) record(i int) record { return e.records[i*e.recordLength():][:e.recordLength()] }

// Fits returns how many fits were made, how many needed another start, and how many data sets had one that failed even so.
func (e *Ensemble) Fits() (made, retried, failed int) {
	for i := range e.Len() {
		r := e.record(i)
		made, retried = made+int(r[fitCount]), retried+int(r[retryCount])
		if math.IsNaN(r[muHat]) {
			failed++
		}
	}
	return made, retried, failed
}

// Evaluations returns the work of one data set: the mean over the first batch, or a guess before that.
func (e *Ensemble) Evaluations() float64 {
	n := min(e.Len(), e.BatchSize())
	if n == 0 {
		return float64(6 * (len(e.mus) + 1))
	}
	sum := 0.0
	for i := range n {
		sum += e.record(i)[evaluationCount]
	}
	return 2 + sum/float64(n) // throwing and weighting cost about two
}

// Enumerate fills the Ensemble with every outcome, and sets Exact, if there are no more than limit.
func (e *Ensemble) Enumerate(ctx context.Context, limit int) (err error) {
	laws := slices.Concat(e.sources, e.tested, []likelihood.Distribution{e.alternative})
	outcomes := likelihood.Outcomes(laws, limit)
	if outcomes == nil {
		return nil
	}
	e.Exact = true
	starts := slices.Concat(e.Sources, e.Tested, [][]float64{e.Alternative})
	e.records, err = e.compute(ctx, len(outcomes), func(r *recorder, out record, i int) {
		likeliest, most := 0, math.Inf(-1)
		for k, law := range laws {
			if density := law.LogDensity(outcomes[i].Data); density > most {
				likeliest, most = k, density
			}
		}
		r.fill(out, outcomes[i].Data, starts[likeliest], -outcomes[i].LogBase)
	})
	return err
}

// BatchSize returns the number of toys that are stored together. Each group of a batch has every source equally often.
func (e *Ensemble) BatchSize() int {
	round := groups * len(e.Sources)
	return round * ((500 + round - 1) / round)
}

// Grow throws toys until there are n. Those so far must be a whole number of batches.
func (e *Ensemble) Grow(ctx context.Context, n int) error {
	const mostNumbers = 250_000_000 // 2 GB
	if most := mostNumbers / e.recordLength(); n > most {
		return fmt.Errorf("%d toys would not fit in memory; for this question ask for at most %d per hypothesis", n, most/len(e.Sources))
	}
	e.records = slices.Grow(e.records, max(n-e.Len(), 0)*e.recordLength())
	var pending error
	for first := e.Len(); first < n; first += e.BatchSize() {
		last := min(first+e.BatchSize(), n)
		records, err := e.batch(ctx, first, last)
		if errors.Is(err, ErrPending) {
			pending = err
		} else if err != nil {
			return err
		}
		e.records = append(e.records, records...)
		if e.runner.Progress != nil {
			e.runner.Progress(last, n)
		}
	}
	return pending
}

func (e *Ensemble) batch(ctx context.Context, first, last int) ([]float64, error) {
	compute := func() ([]float64, error) {
		return e.compute(ctx, last-first, func(r *recorder, out record, i int) { r.throw(out, first+i) })
	}
	if e.runner.Batch == nil {
		return compute()
	}
	records, err := e.runner.Batch(e.key(first, last), first/e.BatchSize(), compute)
	if want := (last - first) * e.recordLength(); err == nil && len(records) != want {
		return nil, fmt.Errorf("a stored batch of toys has %d numbers, not %d; delete the checkpoint", len(records), want)
	}
	return records, err
}

// compute makes n records in parallel.
func (e *Ensemble) compute(ctx context.Context, n int, fill func(r *recorder, out record, i int)) ([]float64, error) {
	// Small models take their toys in runs, so that the workers do not contend for each one.
	run := min(max(int(1e5/e.Likelihood.Cost()), 1), 16)
	length := e.recordLength()
	records := make([]float64, n*length)
	return records, parallel.For(ctx, e.runner.Threads, (n+run-1)/run, func(worker, task int) error {
		if e.recorders[worker] == nil {
			e.recorders[worker] = e.newRecorder()
		}
		for i := task * run; i < min((task+1)*run, n); i++ {
			fill(e.recorders[worker], records[i*length:][:length], i)
		}
		return nil
	})
}

// throw makes the record of the toy with an index, from a random stream of its own.
func (r *recorder) throw(out record, index int) {
	source := index % len(r.sources)
	r.data = r.sources[source].Draw(r.data, mc.Stream(r.Seed, r.Stream, uint64(source), uint64(index/len(r.sources))))
	densities := r.x[:0]
	for _, law := range r.sources {
		densities = append(densities, law.LogDensity(r.data))
	}
	r.fill(out, r.data, r.Sources[source], floats.LogSumExp(densities))
}
