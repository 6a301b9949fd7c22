package cli

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/format/export"
	"github.com/wilks-hep/wilks/internal/plot"
	"github.com/wilks-hep/wilks/internal/report/tables"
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

// gridOutput is the flag group for all that a grid writes.
type gridOutput struct {
	illustrated
	p0                        plotFiles
	points, contours, regions tableFiles
	record                    string
}

func (o *gridOutput) register(cmd *cobra.Command) {
	o.illustrated.register(cmd, "the limits against mass, or the exclusion contours,")
	o.p0.register(cmd, "plot-p0", "the local p-value against mass, or the discovery contours,")
	o.points.register(cmd, "table", "each point's results")
	o.contours.register(cmd, "table-contours", "the contours")
	o.regions.register(cmd, "table-regions", "each region's limits on any signal")
	cmd.Flags().Func("hepdata", "write those three tables to `FILE.zip`, as a submission for HEPData", func(path string) error {
		if o.record = path; !strings.EqualFold(filepath.Ext(path), ".zip") {
			return errors.New("end the name in .zip")
		}
		return checkFolderOf(path)
	})
}

// write makes every output that it can, so that one bad name does not lose a long run.
func (o *gridOutput) write(cmd *cobra.Command, r *study.GridResult) error {
	failures := failuresOf(r)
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
		o.points.save(func() export.Table { return tables.Points(r) }),
		o.contours.save(func() export.Table { return tables.Contours(r) }),
		o.regions.save(func() export.Table { return tables.Regions(r) }),
		o.saveRecord(r),
		failedPoints(failures),
	)
}

func (o *gridOutput) saveRecord(r *study.GridResult) error {
	if o.record == "" {
		return nil
	}
	return files.WriteFrom(o.record, func(w io.Writer) error { return export.WriteRecord(w, tables.HEPData(r)) })
}

func failuresOf(r *study.GridResult) (failures []string) {
	for _, p := range r.Points {
		if p.Error != "" {
			failures = append(failures, p.Name+": "+p.Error)
		}
	}
	return failures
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
