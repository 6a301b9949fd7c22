// Package toys throws and fits pseudo-experiments, and finds the distribution of a test statistic from them.
//
// A Set is the one toy runner. It owns the threads, the batches, their checkpoints, and the rule for fits that fail.
// An Ensemble is a Set whose data sets carry their profile likelihood at a few values of mu, and their probability there.
package toys

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/parallel"
	"github.com/wilks-hep/wilks/internal/profile"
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

// Each runs steps until one fails. It goes on past one that waits for other processes, and returns ErrPending at the end.
func Each(steps ...func() error) (pending error) {
	for _, step := range steps {
		if err := step(); errors.Is(err, ErrPending) {
			pending = err
		} else if err != nil {
			return err
		}
	}
	return pending
}

// A Job says what is done with each toy.
type Job struct {
	// Like is a fit whose likelihood and bounds the toys' fits take, and Tolerance is theirs.
	Like      *profile.Fit
	Tolerance float64
	// Draw returns the toy with an index, in the storage of dst, and where its fit starts. It must depend on the index alone.
	Draw func(dst likelihood.Data, index int) (data likelihood.Data, start []float64)
	// Measure makes a toy's fits and writes Width numbers.
	Measure func(fit *profile.Fit, start []float64, index int, out []float64) error
	Width   int
	// BatchSize is the number of toys that are stored together. Identity tells them from others of the same likelihood.
	BatchSize int
	Identity  any
}

// From returns a Job, without its Measure, whose toys all come from one set of parameters.
func From(like *profile.Fit, truth []float64, seed, stream uint64) Job {
	const tolerance, batchSize = 1e-7, 250
	law := like.Objective.Distribution(truth)
	return Job{
		Like: like, Tolerance: tolerance, BatchSize: batchSize, Identity: []any{truth, seed, stream},
		Draw: func(dst likelihood.Data, index int) (likelihood.Data, []float64) {
			return law.Draw(dst, mc.Stream(seed, stream, uint64(index))), truth
		},
	}
}

// A Set is a growing list of the measurements of toys.
type Set struct {
	Job
	Runner  Runner
	workers []*profile.Fit
	records []float64
	digest  *[sha256.Size]byte // of what all batches share, once one has been stored
}

// Each toy's record has this header before its measurements.
const (
	fitCount = iota
	retryCount
	evaluationCount
	hasFailed
	heldParameter // one more than the index of a parameter that a stated bound held, or 0
	headerLength
)

// NewSet returns an empty Set.
func NewSet(job Job, runner Runner) *Set {
	return &Set{Job: job, Runner: runner, workers: make([]*profile.Fit, parallel.Workers(runner.Threads))}
}

func (s *Set) stride() int { return headerLength + s.Width }

// Len returns the number of toys, those that failed included.
func (s *Set) Len() int { return len(s.records) / s.stride() }

// All yields the index and the measurements of each toy whose fits converged.
func (s *Set) All() iter.Seq2[int, []float64] {
	return func(yield func(int, []float64) bool) {
		for i := range s.Len() {
			record := s.records[i*s.stride():][:s.stride()]
			if record[hasFailed] == 0 && !yield(i, record[headerLength:]) {
				return
			}
		}
	}
}

// Column returns one measurement of each of those toys.
func (s *Set) Column(k int) (values []float64) {
	for _, measured := range s.All() {
		values = append(values, measured[k])
	}
	return values
}

// A Tally sums up the fits to a Set.
type Tally struct {
	profile.Tally
	// Failed counts the toys that are left out.
	Failed int
	// Held names the parameters that a stated bound held in more than a few toys.
	Held []string
}

// Tally returns the work done. It fails if so many fits did that leaving their toys out could bias a result.
func (s *Set) Tally() (t Tally, err error) {
	const mostFailed, fewHeld = 1.0 / 500, 0.02
	held := make([]int, 1+len(s.Like.Parameters))
	for record := range slices.Chunk(s.records, s.stride()) {
		t.Add(profile.Tally{Fits: int(record[fitCount]), Retried: int(record[retryCount]), Evaluations: int(record[evaluationCount])})
		t.Failed += int(record[hasFailed])
		held[int(record[heldParameter])]++
	}
	for i, count := range held[1:] {
		if float64(count) > fewHeld*float64(s.Len()) {
			t.Held = append(t.Held, s.Like.Parameters[i].Name)
		}
	}
	if float64(t.Failed) > max(mostFailed*float64(s.Len()), 1) {
		err = fmt.Errorf("fits to %d of %d toys %w, too many to leave out; look for degenerate or unbounded parameters", t.Failed, s.Len(), profile.ErrNotConverged)
	}
	return t, err
}

// Grow throws toys until there are n.
func (s *Set) Grow(ctx context.Context, n int) error {
	const mostNumbers = 250_000_000 // 2 GB
	if most := mostNumbers / s.stride(); n > most {
		return fmt.Errorf("%d toys would not fit in memory; this question can take %d over all its hypotheses", n, most)
	}
	if size := n * s.stride(); size > cap(s.records) {
		s.records = append(make([]float64, 0, size), s.records...) // slices.Grow would touch every page before the first toy.
	}
	var pending error
	for first := s.Len(); first < n; first += s.BatchSize {
		last := min(first+s.BatchSize, n)
		records, err := s.batch(ctx, first, last)
		if errors.Is(err, ErrPending) {
			pending = err
		} else if err != nil {
			return err
		}
		s.records = append(s.records, records...)
		if s.Runner.Progress != nil {
			s.Runner.Progress(last, n)
		}
	}
	return pending
}

func (s *Set) batch(ctx context.Context, first, last int) ([]float64, error) {
	compute := func() ([]float64, error) { return s.compute(ctx, first, last) }
	if s.Runner.Batch == nil {
		return compute()
	}
	if s.digest == nil {
		s.digest = new(sha256.Sum256(fmt.Append(nil, s.Identity, s.Like.Lower, s.Like.Upper)))
	}
	key := sha256.Sum256(fmt.Append(nil, *s.digest, first, last))
	records, err := s.Runner.Batch(fmt.Sprintf("%.16x", key), first/s.BatchSize, compute)
	if want := (last - first) * s.stride(); err == nil && len(records) != want {
		return nil, fmt.Errorf("a stored batch of toys has %d numbers, not %d; delete the checkpoint", len(records), want)
	}
	return records, err
}

func (s *Set) compute(ctx context.Context, first, last int) ([]float64, error) {
	// Small models take their toys in runs, so that the workers do not contend for each one.
	const operationsPerRun, longestRun = 1e5, 16
	run := min(max(int(operationsPerRun/s.Like.Objective.Cost()), 1), longestRun)
	n := last - first
	records := make([]float64, n*s.stride())
	return records, parallel.For(ctx, s.Runner.Threads, (n+run-1)/run, func(worker, task int) error {
		if s.workers[worker] == nil {
			s.workers[worker] = s.newWorker(ctx)
		}
		for i := task * run; i < min((task+1)*run, n); i++ {
			s.throw(s.workers[worker], first+i, records[i*s.stride():][:s.stride()])
		}
		return ctx.Err()
	})
}

func (s *Set) newWorker(ctx context.Context) *profile.Fit {
	fitter := profile.NewFitter(ctx, s.Like.Objective.Likelihood)
	fitter.Options = minimize.Options{Tolerance: s.Tolerance, Quick: true}
	fit := fitter.NewFit(nil).Curved(s.Like)
	copy(fit.Lower, s.Like.Lower)
	copy(fit.Upper, s.Like.Upper)
	return fit
}

func (s *Set) throw(fit *profile.Fit, index int, record []float64) {
	data, start := s.Draw(fit.Data, index)
	fit.Reset(data)
	fit.Tally = profile.Tally{}
	if err := s.Measure(fit, start, index, record[headerLength:]); err != nil {
		record[hasFailed] = 1
	}
	record[fitCount] = float64(fit.Tally.Fits)
	record[retryCount] = float64(fit.Tally.Retried)
	record[evaluationCount] = float64(fit.Tally.Evaluations)
	for i, x := range fit.Best.X {
		if !fit.Objective.IsPOI(i) && fit.Objective.Adjusts(i, fit.Best.X) && fit.Objective.HeldAt(i, x) {
			record[heldParameter] = float64(i + 1)
		}
	}
}
