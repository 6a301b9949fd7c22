package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/checkpoint"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/study"
)

// registerMethod adds the flags that say how p-values are found.
func registerMethod(cmd *cobra.Command, o *infer.Options, usage string) {
	choiceFlag(cmd, &o.Method, "method", usage, methods...)
	cmd.Flags().IntVar(&o.Toys, "toys", 0, "throw `N` toys per hypothesis (default: as many as the precision needs)")
	registerRandomness(cmd, &o.Seed, &o.Threads)
}

var methods = []string{"auto", "asymptotic", "exact", "toys"}

// registerInference adds the flags that every frequentist command has.
func registerInference(cmd *cobra.Command, o *infer.Options) {
	registerMethod(cmd, o, "how p-values are found; auto uses the asymptotic formulae only where they hold")
	cmd.Flags().Float64Var(&o.CL, "cl", 0.95, "the confidence `LEVEL`")
}

// registerExclusion adds those, and the flags of commands that use CLs.
func registerExclusion(cmd *cobra.Command, o *infer.Options) {
	registerInference(cmd, o)
	choiceFlag(cmd, &o.Statistic, "test-stat", "the test statistic; ratio is Neyman and Pearson's simple likelihood ratio", "qtilde", "q", "ratio")
	choiceFlag(cmd, &o.Expected, "expected", "take the nuisance parameters of expected results from the fit to data, or as nominal", "postfit", "prefit")
	cmd.Flags().Float64Var(&o.Mu, "test-poi", 0, "the signal strength `MU` whose exclusion is tested (default 1)")
}

// registerTests adds those, and the flag of commands that test both for a signal and against one.
func registerTests(cmd *cobra.Command, o *infer.Options) {
	registerExclusion(cmd, o)
	choiceFlag(cmd, &o.Only, "only", "answer just one of the two questions, and save the other's toys", "both", "exclusion", "discovery")
}

func registerNull(cmd *cobra.Command, o *infer.Options) {
	cmd.Flags().Var(parameterValues{(*map[string]float64)(&o.Null)}, "null",
		"a value of the null hypothesis (repeatable; default: 0 for a signal strength, and the start for any other)")
}

func registerRandomness(cmd *cobra.Command, seed *uint64, threads *int) {
	seedFlag(cmd, seed)
	registerThreads(cmd, threads)
}

func registerThreads(cmd *cobra.Command, threads *int) {
	cmd.Flags().IntVar(threads, "threads", 0, "use `N` threads, which never changes a result (default: one per core)")
}

// checkInference returns the usage error in the options, if there is one.
func checkInference(cmd *cobra.Command, o infer.Options) error {
	return cmp.Or(refuseZero(cmd, "give another value, or test 0 as the null hypothesis, which it is unless --null or a start says otherwise", "test-poi"),
		refuseZero(cmd, "give a confidence level such as 0.95", "cl"), asUsage(o.Check()))
}

// A question is a command that loads a model, makes one call of the library with the options O, and shows the result R.
type question[O, R any] struct {
	call    func(context.Context, *model.Model, O) (R, error)
	options O
	in      modelInput
	out     outputs[R]
}

// ask does the command's work. The bar that counts its units is fed by progress, which is a field of the options.
func (q *question[O, R]) ask(cmd *cobra.Command, args []string, unit string, progress *func(done, total int)) error {
	if o, ok := any(q.options).(interface{ Check() error }); ok && o.Check() != nil {
		return usageError{o.Check()}
	}
	m, err := q.in.load(args)
	if err != nil {
		return err
	}
	end := showProgress(cmd, unit, progress)
	result, err := q.call(cmd.Context(), m, q.options)
	end()
	if err != nil {
		return aboutModel(args, err)
	}
	return q.out.show(cmd, result)
}

// An inference is a question whose toys can be stored and shared out.
type inference[R any] struct {
	question[infer.Options, R]
	work workFlags
}

// newInference gives a command its work, and its flags for the input.
func newInference[R any](cmd *cobra.Command, call func(context.Context, *model.Model, infer.Options) (R, error)) *inference[R] {
	c := &inference[R]{}
	c.call, cmd.RunE = call, c.run
	c.in.register(cmd)
	c.in.data.registerForTests(cmd)
	c.work.register(cmd)
	return c
}

func (c *inference[R]) run(cmd *cobra.Command, args []string) error {
	if err := checkInference(cmd, c.options); err != nil {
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
			defer showProgress(cmd, "toys", &c.options.Progress)()
			result, err = c.call(cmd.Context(), m, w.Batches(m, c.options))
			return aboutModel(args, err)
		},
		show: func() error { return c.out.show(cmd, result) },
	})
}

// aboutModel names the model's file in an error.
func aboutModel(args []string, err error) error {
	if err == nil || len(args) == 0 {
		return err
	}
	return fmt.Errorf("%s: %w", strings.Join(args, " + "), err)
}
