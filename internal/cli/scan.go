package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/present"
)

func scanCommand() *cobra.Command {
	q := question[infer.ScanOptions, *infer.ScanResult]{call: infer.Scan}
	cmd := &cobra.Command{
		Use:   "scan [FILE...]",
		Short: "The profile likelihood in one or two parameters",
		Long: `Scan follows the profile likelihood along the signal strength, along any other parameter,
or over the plane of two, and gives the 68% and 95% regions. Those in a plane are
Feldman and Cousins's where Wilks' theorem fails.`,
		Example: `  wilks scan workspace.json --plot scan.pdf
  wilks scan workspace.json -x mu_ggF -y mu_VBF=0:3 --plot plane.pdf`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("y") && q.options.Y.Name == "" {
				return usageErrorf("-y needs the name of a parameter, such as mu_b=0:3")
			}
			return q.ask(cmd, args, "scan", &q.options.Progress)
		},
	}
	q.in.register(cmd)
	q.in.data.register(cmd)
	cmd.Flags().FuncP("x", "x", "the parameter to scan, as `NAME[=FROM:TO]`, or just its range (default: the signal strength, to 3 sigma)", setScanRange(&q.options.X))
	cmd.Flags().FuncP("y", "y", "a second parameter, as `NAME[=FROM:TO]`, for a scan over a plane", setScanRange(&q.options.Y))
	cmd.Flags().IntVar(&q.options.Points, "points", 0, "take `N` values of each parameter (default: 41, or 25 in a plane)")
	choiceFlag(cmd, &q.options.Method, "method", "how the regions are found; auto uses toys in a plane where Wilks' theorem fails", methods...)
	cmd.Flags().IntVar(&q.options.Toys, "toys", 0, "hold each point against `N` toys (default: 1500 in a plane)")
	registerRandomness(cmd, &q.options.Seed, &q.options.Threads)
	q.out.words = func(r *infer.ScanResult) ([]string, present.Text) { return r.Notes, present.ScanText(r) }
	q.out.offer(cmd, present.ScanKind)
	return cmd
}

// setScanRange reads the value of -x or -y.
func setScanRange(r *infer.ScanRange) func(string) error {
	return func(text string) error {
		i := strings.LastIndexByte(text, '=')
		from, to, _ := strings.Cut(text[i+1:], ":")
		low, lowErr := quantity.Float(strings.TrimSpace(from))
		high, highErr := quantity.Float(strings.TrimSpace(to))
		switch numeric := lowErr == nil && highErr == nil; {
		case numeric && low < high:
			*r = infer.ScanRange{Name: text[:max(i, 0)], From: low, To: high}
		case numeric || i >= 0:
			return errors.New("write a name and a range with the lower end first, such as mu=0:3")
		default:
			*r = infer.ScanRange{Name: text}
		}
		return nil
	}
}
