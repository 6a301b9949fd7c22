package cli

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/present"
	"github.com/wilks-hep/wilks/present/plot"
)

func plotCommand() *cobra.Command {
	var d present.Drawing
	var out outputs[*present.Drawing]
	var paths, theories, curves []string
	cmd := &cobra.Command{
		Use:   "plot [LABEL=]RESULT.json...",
		Short: "Draw saved results again, or overlay them",
		Long: `Plot draws what another command saved with --json, and computes nothing. Several
results are overlaid, each in a colour and with the bands of the first. Further
theory curves, and earlier limits or contours, come from tables in CSV or from
HEPData, with units in their headers. Without -o it lists a result's figures.`,
		Example: `  wilks plot grid.json -o limits.pdf
  wilks plot fit.json --figure postfit -o 'postfit_{channel}.pdf'
  wilks plot fit.json --channel SR -o postfit.pdf
  wilks plot Nominal=a.json 'No systematics=b.json' --show expected,theory -o both.pdf
  wilks plot grid.json --theory 'SSM=ssm.csv' --curve 'Run 1=hepdata.yaml:Observed' -o limits.pdf`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageErrorf("give a result that was saved with --json, as in wilks plot grid.json -o limits.pdf")
			}
			d.Results, d.Theories, d.Curves = labelled(args), labelled(theories), labelled(curves)
			if paths != nil {
				return d.Save(out.style, paths...)
			}
			if len(args) > 1 || cmd.Flags().NFlag() > 0 {
				return usageErrorf("name the figure's file with -o, as in -o figure.pdf")
			}
			saved, err := present.Open(d.Results[0].Path)
			if err != nil {
				return err
			}
			return out.write(cmd, nil, nil, present.FiguresText(saved))
		},
	}
	flags := cmd.Flags()
	flags.FuncP("output-file", "o", "draw the figure in `FILE`: .pdf, .svg, .png, or .json for its numbers (repeatable)", func(path string) error {
		paths = append(paths, path)
		return cmp.Or(plot.CheckPath(path), checkFolderOf(path))
	})
	flags.StringVar(&d.Name, "figure", "", "draw the figure of this `NAME`, such as p0 for what --plot-p0 draws (default: what --plot draws)")
	flags.StringVar(&d.Channel, "channel", "", "draw a fit's postfit, or with --figure its prefit, in the channel of this `NAME`")
	flags.StringSliceVar(&d.Show, "show", nil, "draw only the curves and bands of these `NAMES`, such as observed,expected")
	flags.StringArrayVar(&theories, "theory", nil, "add a prediction from the table `[LABEL=]FILE[:COLUMN]` (repeatable)")
	flags.StringArrayVar(&curves, "curve", nil, "add an earlier limit or contour from the table `[LABEL=]FILE[:COLUMN]` (repeatable)")
	out.registerStyle(cmd)
	return cmd
}

// labelled parts each LABEL=FILE at the first sign that a file follows, or else at the last, as a label may hold any text.
func labelled(args []string) (list []present.Labelled) {
	for _, arg := range args {
		start := 0
		for (namesMemory(arg) || !namesFile(arg[start:])) && strings.Contains(arg[start:], "=") {
			start += strings.Index(arg[start:], "=") + 1
		}
		list = append(list, present.Labelled{Label: arg[:max(start-1, 0)], Path: arg[start:]})
	}
	return list
}

// namesFile reports whether a text is a file's name, perhaps with a colon and a column after it.
func namesFile(text string) bool {
	beforeColon, _, _ := strings.Cut(text, ":")
	_, wholeErr := os.Stat(text)
	info, err := os.Stat(beforeColon)
	return wholeErr == nil || err == nil && !info.IsDir()
}
