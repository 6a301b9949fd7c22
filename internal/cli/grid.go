package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/internal/checkpoint"
	"github.com/wilks-hep/wilks/present"
	"github.com/wilks-hep/wilks/study"
)

func gridCommand() *cobra.Command {
	var in gridInput
	var options study.GridOptions
	var work workFlags
	var out outputs[*study.GridResult]
	cmd := &cobra.Command{
		Use:   "grid FILE...",
		Short: "Tests and limits at every signal point, and contours",
		Long: `Grid gives the p-value, CLs and limits at every signal point of an analysis file, a
patchset or a table of yields, at a datacard's masses, or for the files that match
a pattern. Along one mass it finds where exclusion, evidence and discovery end;
over two, their contours. A point that fails is reported, the rest go on, and the
exit status is 1.`,
		Example: `  wilks grid analysis.yaml --plot limits.pdf --plot-p0 p0.pdf --table limits.yaml --global
  wilks grid workspace.json --patchset patchset.json --only exclusion --plot contours.pdf
  wilks grid workspace.json --signal-table yields.csv --region 'SR*' --lumi 139
  wilks grid sr.txt cr.txt --mass 200:1000:100 --cross-sections theory.csv --normalised-to 1pb --plot limits.pdf
  wilks grid 'cards/{m1}_{m2}/card.txt' --plot contours.pdf`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if global, _ := cmd.Flags().GetBool("global"); !global && !cmd.Flags().Changed("global-toys") {
				options.GlobalToys = 0
			}
			options.Axes, options.Edge, options.Regions = in.axes, in.edge, in.regions
			if err := cmp.Or(checkInference(cmd, options.Options), asUsage(options.Check())); err != nil {
				return err
			}
			grid, err := in.loadGrid(args)
			if err != nil {
				return err
			}
			if err := checkLuminosity(options.Luminosity, grid); err != nil {
				return err
			}
			if cmd.Flags().Changed("table-regions") && len(in.regions) == 0 && len(grid.Overlapping) < 2 {
				return errNoRegions
			}
			var r *study.GridResult
			return work.run(cmd, &out.output, job{
				inputs: func() string { return checkpoint.GridDigest(grid) },
				compute: func(w study.Work) (err error) {
					defer showProgress(cmd, "grid", &options.Progress)()
					options.Work = w
					r, err = study.Grid(cmd.Context(), grid, options)
					return aboutModel(args, err)
				},
				show: func() error {
					if r.Failed == len(r.Points) && !out.isData(cmd) {
						return r.Failures().Err()
					}
					return errors.Join(out.show(cmd, r), r.Failures().Err())
				},
			})
		},
	}
	in.register(cmd)
	in.data.registerForTests(cmd)
	registerTests(cmd, &options.Options)
	cmd.Flags().Bool("everywhere", true, "")
	_ = cmd.Flags().MarkDeprecated("everywhere", "every point gets the method that it needs") // the flag exists
	cmd.Flags().Bool("global", false, "give the global p-value of the largest excess")
	cmd.Flags().IntVar(&options.GlobalToys, "global-toys", globalToys, "find the global p-value from `N` toys")
	luminosityFlag(cmd, &options.Luminosity, "lumi", "the luminosity `L` of the inputs in 1/fb, for visible cross sections (default: the analysis file's)")
	work.register(cmd)
	registerGridOutputs(cmd, &out)
	return cmd
}

var errNoRegions = usageErrorf("--table-regions has no regions to list; name them with --region, as in --region 'SR*'")

// globalToys is the usual number of toys for a global p-value.
const globalToys = 2000

func registerGridOutputs(cmd *cobra.Command, out *outputs[*study.GridResult]) {
	out.words = func(r *study.GridResult) ([]string, present.Text) { return r.Notes, present.GridText(r) }
	out.offer(cmd, present.GridKind)
	out.record(cmd, "those three tables", present.HEPData)
}
