package cli

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/checkpoint"
	"github.com/wilks-hep/wilks/internal/format/export"
	"github.com/wilks-hep/wilks/internal/plot"
	"github.com/wilks-hep/wilks/internal/report/tables"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/study"
)

// reach holds the flags of wilks reach.
type reach struct {
	in      gridInput
	flags   inferenceFlags
	options study.ReachOptions
	work    workFlags
	out     illustrated
	table   tableFiles
}

func reachCommand() *cobra.Command {
	var c reach
	cmd := &cobra.Command{
		Use:   "reach [FILE]",
		Short: "Sensitivity against luminosity",
		Long: `Reach scales a search to other luminosities. For one signal it gives the expected
significance and limit, and the luminosity for 3 sigma, 5 sigma and exclusion; for
a grid of signals, the masses within reach. Relative uncertainties stay as they
are, except for those that --shrink names.`,
		Example: `  wilks reach --signal 10 --background 100 --background-error 5% --lumi 140 --to 3000 --shrink '*'
  wilks reach analysis.yaml --to 3000 --shrink 'staterror*' --plot reach.pdf`,
		RunE: c.run,
	}
	c.in.register(cmd)
	c.flags.registerExclusion(cmd)
	o := &c.options
	luminosityFlag(cmd, &o.Luminosity, "lumi", "the luminosity `L` of the inputs, in 1/fb (default: the analysis file's)")
	luminosityFlag(cmd, &o.From, "from", "the lowest luminosity `L` (default: that of the inputs)")
	luminosityFlag(cmd, &o.To, "to", "the highest luminosity `L` (default: a hundred times the lowest)")
	cmd.Flags().IntVar(&o.Steps, "steps", 11, "take `N` luminosities, evenly spaced in the logarithm")
	cmd.Flags().StringSliceVar(&o.Shrink, "shrink", nil, "let the uncertainties that match these `PATTERNS` fall as the square root of the luminosity")
	c.work.register(cmd)
	c.out.register(cmd, "the reach")
	c.table.register(cmd, "table", "the results at each luminosity")
	return cmd
}

func (c *reach) run(cmd *cobra.Command, args []string) (err error) {
	if c.options.Options, err = c.flags.checkedExclusion(cmd); err != nil {
		return err
	}
	m, grid, err := c.load(args)
	if err != nil {
		return err
	}
	c.options.Axes, c.options.Regions = c.in.axes, c.in.regions
	if err := c.options.Check(); err != nil {
		return usageError{err}
	}
	var one *study.ReachResult
	var many *study.GridReachResult
	j := job{compute: func(w study.Work) (err error) {
		report, erase := progress(cmd, "reach")
		defer erase()
		if c.options.Work, c.options.Progress = w, report; m != nil {
			one, err = study.Reach(cmd.Context(), m, c.options)
		} else {
			many, err = study.GridReach(cmd.Context(), grid, c.options)
		}
		return aboutModel(args, err)
	}}
	if m != nil {
		j.inputs, j.show = func() string { return checkpoint.Digest(m, c.options.Luminosity) }, func() error { return c.showOne(cmd, one) }
	} else {
		j.inputs, j.show = func() string { return gridDigest(grid) }, func() error { return c.showMany(cmd, many) }
	}
	return c.work.run(cmd, &c.out.output, j)
}

// load returns the input's grid if that has several points, and otherwise its model. It takes the luminosity that a file states.
func (c *reach) load(args []string) (m *model.Model, grid *model.Grid, err error) {
	o := c.in.options
	mustBeGrid := o.Patchset != "" || o.SignalTable != "" || c.in.shapesGrid()
	// Standard input can be read only once.
	if mustBeGrid || len(args) > 0 && args[0] != "-" && !slices.Contains(o.Patches, "-") {
		grid, err = c.in.loadGrid(args)
	}
	if grid == nil {
		if !mustBeGrid {
			m, err = c.in.load(args)
		}
		return m, nil, err
	}
	if err := checkLuminosity(c.options.Luminosity, grid); err != nil {
		return nil, nil, err
	}
	c.options.Luminosity = cmp.Or(c.options.Luminosity, grid.Luminosity)
	if len(grid.Points) > 1 {
		return nil, grid, nil
	}
	if c.in.regions != nil {
		return nil, nil, usageErrorf("--region needs several signal points; for one, choose the region with --channels")
	}
	if len(grid.Overlapping) > 0 { // loading it as a model refuses a fit to several of them
		c.in.options.Point = grid.Points[0].Name
		m, err = c.in.load(args)
	} else {
		m, err = grid.Points[0].Model()
	}
	return m, nil, err
}

func (c *reach) showOne(cmd *cobra.Command, r *study.ReachResult) error {
	return errors.Join(
		c.out.write(cmd, r, r.Notes, func(t *text) { describeReach(t, r) }),
		c.out.plots.save(func() plot.Figure { return plot.Reach(r) }),
		c.table.save(func() export.Table { return tables.Reach(r) }))
}

func (c *reach) showMany(cmd *cobra.Command, r *study.GridReachResult) error {
	return errors.Join(
		c.out.write(cmd, r, r.Notes, func(t *text) { describeMassReach(t, r) }),
		c.out.plots.save(func() plot.Figure { return plot.MassReach(r) }),
		c.table.save(func() export.Table { return tables.MassReach(r) }),
		failedPoints(r.Failures))
}

func describeReach(t *text, r *study.ReachResult) {
	needed := func(luminosity, mcError float64) string {
		if math.IsNaN(luminosity) {
			return "out of reach"
		}
		return withError(luminosity, mcError) + " /fb"
	}
	t.row("Exclusion at "+percent(r.CL)+" CL", needed(r.Exclusion, r.ExclusionError))
	t.row("Evidence, 3 sigma", needed(r.Evidence, 0))
	t.row("Discovery, 5 sigma", needed(r.Discovery, 0))
	t.line("")
	t.row("Luminosity [/fb]", "Expected Z", "Expected limit", "-1 sigma", "+1 sigma", "Method")
	for _, p := range r.Points {
		mcErrors := cmp.Or(p.Errors, &infer.LimitErrors{}).ExpectedLimit
		t.row(p.Luminosity, p.ExpectedZ, withError(p.ExpectedLimit[2], mcErrors[2]), p.ExpectedLimit[1], p.ExpectedLimit[3], p.Method)
	}
	describeProjection(t, r.Projection)
}

func describeMassReach(t *text, r *study.GridReachResult) {
	t.line("The highest %s within reach:", r.Heading(r.Axes[0]))
	t.row("Luminosity [/fb]", "Exclusion at "+percent(r.CL)+" CL", "3 sigma", "5 sigma", "Method")
	for _, p := range r.Points {
		t.row(p.Luminosity, p.Exclusion, p.Evidence, p.Discovery, p.Method)
	}
	describeProjection(t, r.Projection)
}

func describeProjection(t *text, p study.Projection) {
	t.line("")
	t.line("Scaled from the %s expectation at %s /fb.", expectationWord(p.Expected), number(p.Luminosity))
	if len(p.Shrink) == 0 {
		t.line("Relative uncertainties stay fixed; see --shrink.")
	} else {
		t.line("Uncertainties that shrink as the square root: %s", strings.Join(p.Shrink, ", "))
	}
}
