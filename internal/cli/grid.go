package cli

import (
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/internal/checkpoint"
	"github.com/wilks-hep/wilks/internal/format/export"
	"github.com/wilks-hep/wilks/internal/plot"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/study"
)

func gridCommand() *cobra.Command {
	var in gridInput
	var flags inferenceFlags
	var options study.GridOptions
	var work workFlags
	var out gridOutput
	cmd := &cobra.Command{
		Use:   "grid FILE",
		Short: "Tests and limits at every signal point, and contours",
		Long: `Grid gives the p-value, CLs and limits at every signal point of an analysis file, a
patchset or a table of yields. Along one mass it finds where exclusion, evidence
and discovery end; over two, their contours. A point that fails is reported, the
rest go on, and the exit status is 1.`,
		Example: `  wilks grid analysis.yaml --plot limits.pdf --plot-p0 p0.pdf --table limits.yaml --global
  wilks grid workspace.json --patchset patchset.json --method asymptotic --plot contours.pdf
  wilks grid workspace.json --signal-table yields.csv --region 'SR*' --lumi 139`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if options.Options, err = flags.checkedExclusion(cmd); err != nil {
				return err
			}
			if global, _ := cmd.Flags().GetBool("global"); !global && !cmd.Flags().Changed("global-toys") {
				options.GlobalToys = 0
			}
			options.Axes, options.Regions = in.axes, in.regions
			if err := options.Check(); err != nil {
				return usageError{err}
			}
			grid, err := in.loadGrid(args)
			if err != nil {
				return err
			}
			if err := checkLuminosity(options.Luminosity, grid); err != nil {
				return err
			}
			var r *study.GridResult
			return work.run(cmd, &out.output, job{
				inputs: func() string { return gridDigest(grid) },
				compute: func(w study.Work) (err error) {
					report, erase := progress(cmd, "grid")
					defer erase()
					options.Work, options.Progress = w, report
					r, err = study.Grid(cmd.Context(), grid, options)
					return aboutModel(args, err)
				},
				show: func() error { return out.write(cmd, r) },
			})
		},
	}
	in.register(cmd)
	in.data.registerForTests(cmd)
	flags.registerExclusion(cmd)
	cmd.Flags().BoolVar(&options.Everywhere, "everywhere", false, "with --method auto, throw toys even where they can change no conclusion")
	cmd.Flags().Bool("global", false, "give the global p-value of the largest excess")
	cmd.Flags().IntVar(&options.GlobalToys, "global-toys", 2000, "find the global p-value from `N` toys")
	luminosityFlag(cmd, &options.Luminosity, "lumi", "the luminosity `L` of the inputs in 1/fb, for visible cross sections (default: the analysis file's)")
	work.register(cmd)
	out.register(cmd)
	return cmd
}

// luminosityFlag adds a flag that takes a number of 1/fb, or a luminosity with its unit.
func luminosityFlag(cmd *cobra.Command, target *float64, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) (err error) {
		if *target, err = quantity.Number(text); err != nil {
			*target, err = quantity.Luminosity(text)
			*target /= 1000
		}
		if err != nil || *target <= 0 {
			return errors.New("give a positive number of 1/fb, such as 140, or one with its unit, such as '3 /ab'")
		}
		return nil
	})
}

// checkLuminosity refuses a --lumi that contradicts the file: it is easily taken for the luminosity to scale to.
func checkLuminosity(given float64, grid *model.Grid) error {
	if given != 0 && grid.Luminosity != 0 && math.Abs(given/grid.Luminosity-1) > 1e-9 {
		return usageErrorf("--lumi is the luminosity of the inputs, which the file gives as %g /fb; leave it out, and scale with wilks reach --to", grid.Luminosity)
	}
	return nil
}

// gridInput is the flag group that gives a command its signal points.
type gridInput struct {
	modelInput
	where   map[string]float64
	named   []string // patterns, all of which a point's name must match
	axes    []string
	regions []study.Region
}

func (in *gridInput) register(cmd *cobra.Command) {
	in.modelInput.register(cmd)
	flags := cmd.Flags()
	flags.Func("where", "keep only the points with `COORDINATE=VALUE`, or with name=PATTERN (repeatable)", func(text string) error {
		if pattern, ok := strings.CutPrefix(text, "name="); ok {
			in.named = append(in.named, pattern)
			_, err := path.Match(pattern, "")
			return err
		}
		if (fixedValues{&in.where}).Set(text) != nil {
			return errors.New("give each coordinate one number, as in mass=100, or match the points' names, as in 'name=wino_*'")
		}
		return nil
	})
	flags.StringSliceVar(&in.axes, "axes", nil, "the one or two `COORDINATES` of the contours (default: those that vary)")
	flags.Func("region", "use only the best expected of the channels that match `PATTERNS`, or with NAME=PATTERNS, of such sets (repeatable)", func(text string) error {
		name, patterns, named := strings.Cut(text, "=")
		if !named {
			name, patterns = "", text
		}
		in.regions = append(in.regions, study.Region{Name: name, Channels: strings.Split(patterns, ",")})
		return nil
	})
}

// shapesGrid reports whether a flag was given that only a grid can use.
func (in *gridInput) shapesGrid() bool {
	return in.where != nil || in.named != nil || in.axes != nil || in.regions != nil
}

func (in *gridInput) loadGrid(args []string) (*model.Grid, error) {
	input := in.modelInput
	input.options.Separately = true
	grid, err := input.loadGrid(args)
	if err != nil {
		return nil, err
	}
	for label, value := range in.where {
		i := slices.Index(grid.Labels, label)
		if i < 0 {
			return nil, fmt.Errorf("--where: the grid has no coordinate %q; %s", label, suggest.Phrase(label, grid.Labels))
		}
		grid.Points = slices.DeleteFunc(grid.Points, func(p model.Point) bool { return !(math.Abs(p.Values[i]-value) <= 1e-9*math.Abs(value)) })
	}
	for _, pattern := range in.named {
		grid.Points = slices.DeleteFunc(grid.Points, func(p model.Point) bool {
			matches, _ := path.Match(pattern, p.Name)
			return !matches
		})
	}
	if len(grid.Points) == 0 {
		return nil, errors.New("--where leaves no signal point; wilks inspect lists them")
	}
	return grid, nil
}

func gridDigest(grid *model.Grid) string {
	parts := []any{grid}
	for _, p := range grid.Points {
		m, _ := p.Model() // a point that fails is reported in its place
		parts = append(parts, checkpoint.Digest(m))
	}
	return checkpoint.Digest(parts...)
}

// gridOutput is the flag group for all that a grid writes.
type gridOutput struct {
	illustrated
	p0                        plotFiles
	points, contours, regions tableFiles
}

func (o *gridOutput) register(cmd *cobra.Command) {
	o.illustrated.register(cmd, "the limits against mass, or the exclusion contours,")
	o.p0.register(cmd, "plot-p0", "the local p-value against mass, or the discovery contours,")
	o.points.register(cmd, "table", "each point's results")
	o.contours.register(cmd, "table-contours", "the contours")
	o.regions.register(cmd, "table-regions", "each region's limits on any signal")
}

// write makes every output that it can, so that one bad name does not lose a long run.
func (o *gridOutput) write(cmd *cobra.Command, r *study.GridResult) error {
	var failures []string
	for _, p := range r.Points {
		if p.Error != "" {
			failures = append(failures, p.Name+": "+p.Error)
		}
	}
	if r.Failed == len(r.Points) && !o.json {
		return failedPoints(failures)
	}
	second := o.plots
	if len(r.Axes) < 2 {
		second.yLabel = "" // it is that of the limits
	}
	return errors.Join(
		o.output.write(cmd, r, r.Notes, func(t *text) { describeGrid(t, r) }),
		o.plots.save(func() plot.Figure { return plot.GridExclusion(r) }),
		second.saveTo(o.p0, func() plot.Figure { return plot.GridDiscovery(r) }),
		o.points.save(func() export.Table { return pointTable(r) }),
		o.contours.save(func() export.Table { return contourTable(r) }),
		o.regions.save(func() export.Table { return regionTable(r) }),
		failedPoints(failures),
	)
}

func failedPoints(failures []string) error {
	const mostShown = 10
	if len(failures) == 0 {
		return nil
	}
	shown := strings.Join(failures[:min(len(failures), mostShown)], "\n  ")
	if len(failures) > mostShown {
		shown += "\n  and more, which --json lists"
	}
	return fmt.Errorf("%d of the points failed:\n  %s", len(failures), shown)
}
