package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/checkpoint"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/study"
)

// inferenceFlags is the flag group that says how p-values are found.
type inferenceFlags struct {
	options infer.Options
}

// register adds the flags that every frequentist command has.
func (f *inferenceFlags) register(cmd *cobra.Command) {
	flags, o := cmd.Flags(), &f.options
	choiceFlag(cmd, &o.Method, "method", "how p-values are found; auto uses the asymptotic formulae only where they hold", "auto", "asymptotic", "exact", "toys")
	flags.Float64Var(&o.CL, "cl", 0.95, "the confidence `LEVEL`")
	flags.IntVar(&o.Toys, "toys", 0, "throw `N` toys per hypothesis (default: as many as the precision needs)")
	registerRandomness(cmd, &o.Seed, &o.Threads)
}

// registerQuestion adds the flag of commands that test both for a signal and against one.
func (f *inferenceFlags) registerQuestion(cmd *cobra.Command) {
	choiceFlag(cmd, &f.options.Only, "only", "answer just one of the two questions, and save the other's toys", "both", "exclusion", "discovery")
}

// registerExclusion adds the flags of commands that use CLs.
func (f *inferenceFlags) registerExclusion(cmd *cobra.Command) {
	f.register(cmd)
	choiceFlag(cmd, &f.options.Statistic, "test-stat", "the test statistic; ratio is Neyman and Pearson's simple likelihood ratio", "qtilde", "q", "ratio")
	choiceFlag(cmd, &f.options.Expected, "expected", "take the nuisance parameters of expected results from the fit to data, or as nominal", "postfit", "prefit")
	cmd.Flags().Float64Var(&f.options.Mu, "test-poi", 1, "the signal strength `MU` whose exclusion is tested")
}

func registerRandomness(cmd *cobra.Command, seed *uint64, threads *int) {
	seedFlag(cmd, seed)
	registerThreads(cmd, threads)
}

// checked returns the options, or the usage error in them.
func (f *inferenceFlags) checked(cmd *cobra.Command) (infer.Options, error) {
	// To the library, zero stands for the default; typed by a user, it is a mistake.
	switch err := f.options.Check(); {
	case cmd.Flags().Changed("test-poi") && f.options.Mu == 0:
		return f.options, usageErrorf("--test-poi is 0; the test of no signal is always made, so give a positive signal strength")
	case f.options.CL == 0:
		return f.options, usageErrorf("--cl is 0; give a confidence level such as 0.95")
	case err != nil:
		return f.options, usageError{err}
	}
	return f.options, nil
}

func registerThreads(cmd *cobra.Command, threads *int) {
	cmd.Flags().IntVar(threads, "threads", 0, "use `N` threads, which never changes a result (default: one per core)")
}

// An inference is a command that makes one call to infer, whose toys can be stored and shared out.
type inference[R any] struct {
	in    modelInput
	flags inferenceFlags
	work  workFlags
	out   outputs[R]
}

// register adds all but the inferenceFlags, which differ between commands.
func (c *inference[R]) register(cmd *cobra.Command, what string, draw func(R) plot.Figure) {
	c.in.register(cmd)
	c.in.data.registerForTests(cmd)
	c.work.register(cmd)
	c.out.register(cmd, what, draw)
}

// run loads the model, makes the call with a progress bar and checkpoints, and shows the result.
func (c *inference[R]) run(cmd *cobra.Command, args []string, call func(context.Context, *model.Model, infer.Options) (R, error), show func(R) error) error {
	options, err := c.flags.checked(cmd)
	if err != nil {
		return err
	}
	m, err := c.in.load(args)
	if err != nil {
		return err
	}
	var result R
	return c.work.run(cmd, &c.out.output, job{
		inputs: func() string { return checkpoint.Digest(m) },
		compute: func(w study.Work) (err error) {
			defer showProgress(cmd, "toys", &options.Progress)()
			result, err = call(cmd.Context(), m, w.Batches(m, options))
			return aboutModel(args, err)
		},
		show: func() error { return show(result) },
	})
}

// diagnose checks the options, loads the model and makes one call. reporter points to the Progress of options.
func diagnose[O, R any](cmd *cobra.Command, args []string, in *modelInput, unit string, options *O, reporter *func(done, total int),
	call func(context.Context, *model.Model, O) (R, error),
) (result R, err error) {
	if o, ok := any(options).(interface{ Check() error }); ok && o.Check() != nil {
		return result, usageError{o.Check()}
	}
	m, err := in.load(args)
	if err != nil {
		return result, err
	}
	defer showProgress(cmd, unit, reporter)()
	result, err = call(cmd.Context(), m, *options)
	return result, aboutModel(args, err)
}

// aboutModel names the model's file in an error.
func aboutModel(args []string, err error) error {
	if err == nil || len(args) == 0 {
		return err
	}
	return fmt.Errorf("%s: %w", args[0], err)
}
