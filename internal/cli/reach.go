package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/internal/checkpoint"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/present"
	"github.com/wilks-hep/wilks/study"
)

// reach holds the flags of wilks reach.
type reach struct {
	in      gridInput
	options study.ReachOptions
	work    workFlags
	out     outputs[any]
	// one is the result for a signal, and many that for a grid.
	one  *study.ReachResult
	many *study.GridReachResult
}

func reachCommand() *cobra.Command {
	var c reach
	cmd := &cobra.Command{
		Use:   "reach [FILE...]",
		Short: "Sensitivity against luminosity",
		Long: `Reach scales a search to other luminosities. For one signal it gives the median
significance and limit, and the luminosity for 3 sigma, 5 sigma and exclusion; for
a grid of signals, the masses within reach. Relative uncertainties stay as they
are, except for those that --shrink names.`,
		Example: `  wilks reach --signal 10 --background 100 --background-error 5% --lumi 140 --to 3000 --shrink '*'
  wilks reach analysis.yaml --to 3000 --shrink 'staterror*' --plot reach.pdf`,
		RunE: c.run,
	}
	c.in.register(cmd)
	registerExclusion(cmd, &c.options.Options)
	o := &c.options
	luminosityFlag(cmd, &o.Luminosity, "lumi", "the luminosity `L` of the inputs, in 1/fb (default: the analysis file's)")
	luminosityFlag(cmd, &o.From, "from", "the lowest luminosity `L` (default: that of the inputs)")
	luminosityFlag(cmd, &o.To, "to", "the highest luminosity `L` (default: a hundred times the lowest)")
	cmd.Flags().IntVar(&o.Steps, "steps", 11, "take `N` luminosities, evenly spaced in the logarithm")
	cmd.Flags().StringSliceVar(&o.Shrink, "shrink", nil, "let the uncertainties that match these `PATTERNS` fall as the square root of the luminosity")
	cmd.Flags().BoolVar(&o.PerPoint, "per-point", false, "for a grid, also find the luminosities that each signal needs")
	c.work.register(cmd)
	c.out.words = func(any) ([]string, present.Text) {
		if c.one != nil {
			return c.one.Notes, present.ReachText(c.one)
		}
		return c.many.Notes, present.MassReachText(c.many)
	}
	c.out.offer(cmd, present.ReachKind, present.GridReachKind)
	cmd.Flags().Lookup("plot-luminosity").Usage += "; it implies --per-point"
	cmd.Flags().Lookup("table-luminosity").Usage += "; it implies --per-point"
	return cmd
}

func (c *reach) run(cmd *cobra.Command, args []string) error {
	if err := checkInference(cmd, c.options.Options); err != nil {
		return err
	}
	m, grid, err := c.load(args)
	if err != nil {
		return err
	}
	c.options.Axes, c.options.Edge, c.options.Regions = c.in.axes, c.in.edge, c.in.regions
	c.options.PerPoint = c.options.PerPoint || cmd.Flags().Changed("plot-luminosity") || cmd.Flags().Changed("table-luminosity")
	if err := c.options.Check(); err != nil {
		return usageError{err}
	}
	return c.work.run(cmd, &c.out.output, job{
		inputs: func() string {
			if m != nil {
				return checkpoint.Digest(m, c.options.Luminosity)
			}
			return checkpoint.GridDigest(grid)
		},
		compute: func(w study.Work) (err error) {
			defer showProgress(cmd, "reach", &c.options.Progress)()
			if c.options.Work = w; m != nil {
				c.one, err = study.Reach(cmd.Context(), m, c.options)
			} else {
				c.many, err = study.GridReach(cmd.Context(), grid, c.options)
			}
			return aboutModel(args, err)
		},
		show: func() error {
			if c.one != nil {
				return c.out.show(cmd, c.one)
			}
			return errors.Join(c.out.show(cmd, c.many), study.Failures(c.many.Failures).Err())
		},
	})
}

// load returns the input's grid if that has several points, and otherwise its model. It takes the luminosity that a file states.
func (c *reach) load(args []string) (m *model.Model, grid *model.Grid, err error) {
	if grid, err = c.in.loadIfGrid(args, c.in.options.Patchset != "" || c.in.options.SignalTable != ""); grid == nil {
		if err == nil {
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
