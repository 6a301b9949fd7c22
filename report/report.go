// Package report makes every usual calculation for a model or a grid. Package present turns the result into a page.
package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/bayes"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/checkpoint"
	"github.com/wilks-hep/wilks/internal/jsonio"
	"github.com/wilks-hep/wilks/internal/progress"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/study"
)

// Options are those of the tests and limits, and a few more.
type Options struct {
	infer.Options
	// Groups and RefitAll are as in infer.RankOptions.
	Groups   map[string][]string
	RefitAll bool
	// SampleGroup is as in infer.FitOptions.
	SampleGroup func(channel string, sample infer.Yield) string
	// Posterior says whether to include the posterior for a flat prior. Nil means if the model is small.
	Posterior *bool
	// Expectations stands in for a blinded model in all but the fit. Nil means what infer.Compiled.ForBlinded gives.
	Expectations *model.Model
}

// A Result holds each calculation that was made. The others are nil.
type Result struct {
	// Findings state the result in words. They are empty until the caller takes them from the page.
	Findings []string `json:"findings"`
	Provenance

	Test  *infer.TestResult  `json:"test,omitempty"`
	Limit *infer.LimitResult `json:"limit,omitempty"`
	// Interval takes the place of Limit in a measurement.
	Interval *infer.IntervalResult `json:"interval,omitempty"`
	Fit      *infer.FitResult      `json:"fit,omitempty"`
	Rank     *infer.RankResult     `json:"rank,omitempty"`
	// Scan is of the first parameter of interest, OtherScans of the rest, and Plane of the first two.
	Scan       *infer.ScanResult   `json:"scan,omitempty"`
	OtherScans []*infer.ScanResult `json:"other_scans,omitempty"`
	Plane      *infer.ScanResult   `json:"plane,omitempty"`
	Posterior  *bayes.Result       `json:"posterior,omitempty"`
	Grid       *study.GridResult   `json:"grid,omitempty"`
	// Notes has those of every calculation, each once.
	Notes []string `json:"notes"`
}

// Provenance is what it takes to make a Result again. The version, the command and the inputs are for the caller to fill in.
type Provenance struct {
	Version string `json:"version"`
	Command string `json:"command"`
	Seed    uint64 `json:"seed"`
	// Model is a digest of the model or grid as it was built.
	Model  string  `json:"model_digest"`
	Inputs []Input `json:"inputs"`
}

// An Input is a file that was read. Its digest is empty if it cannot be given.
type Input struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

// MarshalJSON writes the JSON of the command line.
func (r Result) MarshalJSON() ([]byte, error) { return jsonio.MarshalResult(r, r.Notes) }

// UnmarshalJSON reads it back, with NaN for null.
func (r *Result) UnmarshalJSON(text []byte) error { return jsonio.UnmarshalResult(text, r) }

const (
	// Past these numbers of parameters, a report leaves out what would take long.
	mostForPosterior, mostForToys = 30, 600
	// goodnessToys give the goodness of fit a p-value to about 0.02.
	goodnessToys = 500
)

// Model tests a model, sets its limit or for a measurement finds its intervals, fits it, and ranks and scans its parameters.
// Of a blinded one, only the fit uses data, and that is of the null hypothesis.
// If some calculations fail, it returns the others together with the error.
func Model(ctx context.Context, m *model.Model, o Options) (*Result, error) {
	whole, open, err := o.compile(ctx, m)
	if err != nil {
		return nil, err
	}
	r := &Result{Provenance: Provenance{Seed: cmp.Or(o.Seed, mc.DefaultSeed), Model: checkpoint.Digest(m)}}
	pois, _, search, err := whole.Interest(o.Options)
	if err != nil {
		return nil, err
	}
	hasSignal := pois != nil
	var failure error
	succeeded := func(name string, err error) bool {
		if err != nil {
			r.note(fmt.Sprintf("the %s is missing: %v", name, err))
			failure = errors.Join(failure, fmt.Errorf("%s: %w", name, err))
		}
		return err == nil
	}
	if hasSignal {
		test := o.Options
		if !search && o.Mu == 0 { // a default of 1 means nothing for a coefficient
			test.Only = infer.Discovery
		}
		if r.Test, err = step(ctx, "testing", whole.Test, test); succeeded("test", err) {
			r.note(r.Test.Notes...)
		}
	}
	switch {
	case hasSignal && search:
		if r.Limit, err = step(ctx, "finding the limit", whole.Limit, o.Options); succeeded("limit", err) {
			r.note(r.Limit.Notes...)
		}
	case hasSignal && whole.Model().HasData():
		if r.Interval, err = step(ctx, "finding intervals", whole.Interval, o.Options); succeeded("interval", err) {
			r.note(r.Interval.Notes...)
		}
	}
	fitting := o.forFit(m)
	fitting.WithoutSignal = hasSignal && whole == open && whole.Model().HasData()
	if r.Fit, err = step(ctx, "fitting", open.Fit, fitting); succeeded("fit", err) {
		r.note(r.Fit.Notes...)
	}
	if hasSignal && r.Fit != nil {
		ranking := infer.RankOptions{Groups: o.Groups, RefitAll: o.RefitAll, Threads: o.Threads, Progress: o.Progress}
		if r.Rank, err = step(ctx, "ranking", whole.Rank, ranking); succeeded("rank", err) {
			r.note(r.Rank.Notes...)
		}
		r.addScans(ctx, whole, pois, o, succeeded)
		failure = errors.Join(failure, r.addPosterior(ctx, whole, o))
	}
	if ctx.Err() != nil || r.Test == nil && r.Limit == nil && r.Fit == nil {
		return nil, cmp.Or(ctx.Err(), failure)
	}
	return r, failure
}

// step asks a question, under a name for whoever watches the progress.
func step[O, R any](ctx context.Context, name string, question func(context.Context, O) (R, error), options O) (R, error) {
	defer progress.Begin(ctx, name)()
	return question(ctx, options)
}

// addScans scans each parameter of interest, and the plane of the first two.
func (r *Result) addScans(ctx context.Context, c *infer.Compiled, pois []string, o Options, succeeded func(string, error) bool) {
	scan := func(name string, options infer.ScanOptions) *infer.ScanResult {
		options.Threads, options.Progress = o.Threads, o.Progress
		result, err := step(ctx, "scanning", c.Scan, options)
		if succeeded(name, err) {
			r.note(result.Notes...)
		}
		return result
	}
	r.Scan = scan("scan", infer.ScanOptions{X: infer.ScanRange{Name: pois[0]}})
	for _, name := range pois[1:] {
		if result := scan(fmt.Sprintf("scan of %q", name), infer.ScanOptions{X: infer.ScanRange{Name: name}}); result != nil {
			r.OtherScans = append(r.OtherScans, result)
		}
	}
	if len(pois) > 1 {
		plane := infer.ScanOptions{X: infer.ScanRange{Name: pois[0]}, Y: infer.ScanRange{Name: pois[1]}, Toys: o.Toys, Seed: o.Seed}
		if o.Method != infer.Exact {
			plane.Method = o.Method
		}
		r.Plane = scan("plane", plane)
	}
}

// compile returns the model of the questions that need every channel, and that of the fit. They are one unless channels are blinded.
func (o Options) compile(ctx context.Context, m *model.Model) (whole, open *infer.Compiled, err error) {
	defer progress.Begin(ctx, "compiling")()
	var compiler infer.Compiler
	m = m.WithoutIdlePOI()
	if open, err = compiler.Compile(m); err != nil || !m.HasBlinded() {
		return open, open, err
	}
	if o.Expectations != nil {
		whole, err = compiler.Compile(o.Expectations.WithoutIdlePOI())
	} else {
		whole, err = open.ForBlinded(ctx, o.Expected)
	}
	if err != nil || !m.HasOpenData() {
		return whole, whole, err
	}
	null := m.Null()
	for _, name := range m.POIs() {
		if m, err = m.WithFixed(name, null[name]); err != nil {
			return nil, nil, err
		}
	}
	if len(null) > 0 {
		open, err = compiler.Compile(m)
	}
	return whole, open, err
}

func (o Options) forFit(m *model.Model) infer.FitOptions {
	options := infer.FitOptions{SampleGroup: o.SampleGroup, Toys: o.Toys, Seed: o.Seed, Threads: o.Threads, Progress: o.Progress}
	if len(m.Parameters) <= mostForToys {
		options.Toys = cmp.Or(o.Toys, goodnessToys)
	}
	return options
}

// addPosterior adds the posterior if it is asked for or cheap. Only in the first case is its failure an error.
func (r *Result) addPosterior(ctx context.Context, c *infer.Compiled, o Options) (err error) {
	if wanted := *cmp.Or(o.Posterior, new(len(c.Model().Parameters) <= mostForPosterior)); !wanted {
		return nil
	}
	defer progress.Begin(ctx, "finding the posterior")()
	r.Posterior, err = bayes.PosteriorOf(ctx, c, bayes.Options{CL: o.CL, Mu: o.Mu, Seed: o.Seed, Threads: o.Threads, Progress: o.Progress})
	if err == nil {
		r.note(r.Posterior.Notes...)
		return nil
	}
	r.note(fmt.Sprintf("the posterior is missing: %v", err))
	if o.Posterior == nil {
		return nil
	}
	return fmt.Errorf("posterior: %w", err)
}

// Grid tests each point of a grid. If some fail, it returns the others together with the error.
func Grid(ctx context.Context, grid *model.Grid, o study.GridOptions) (*Result, error) {
	g, err := study.Grid(ctx, grid, o)
	if err != nil {
		return nil, err
	}
	failures := g.Failures()
	if g.Failed == len(g.Points) {
		return nil, failures.Err()
	}
	r := &Result{Provenance: Provenance{Seed: cmp.Or(o.Seed, mc.DefaultSeed), Model: checkpoint.GridDigest(grid)}, Grid: g}
	for _, failure := range failures {
		r.note("a point failed: " + failure)
	}
	r.note(g.Notes...)
	return r, failures.Err()
}

func (r *Result) note(notes ...string) {
	for _, note := range notes {
		if !slices.Contains(r.Notes, note) {
			r.Notes = append(r.Notes, note)
		}
	}
}
