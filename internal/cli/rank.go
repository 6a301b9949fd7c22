package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present"
)

func rankCommand() *cobra.Command {
	q := question[infer.RankOptions, *infer.RankResult]{call: infer.Rank}
	top := &q.options.Top
	cmd := &cobra.Command{
		Use:   "rank [FILE...]",
		Short: "Which uncertainties matter? Pulls and impacts",
		Long: `Rank holds each nuisance parameter one error from its best fit, both ways and with both
its fitted and its nominal error, and says how far each parameter of interest moves. It also
splits their uncertainties into statistical and systematic, and by group. In a large
model it estimates the small impacts from the covariance. Global impacts, which shift
the auxiliary measurements, add up in quadrature.`,
		Example: `  wilks rank workspace.json --plot ranking.pdf
  wilks rank workspace.json --asimov 1 --group 'jets=JES*,JER*' --group 'b-tagging=FT_*'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if *top < 1 {
				return usageErrorf("--top is %d; give at least 1", *top)
			}
			return q.ask(cmd, args, "", &q.options.Progress)
		},
	}
	q.in.register(cmd)
	q.in.data.register(cmd)
	cmd.Flags().StringSliceVar(&q.options.Parameters, "parameters", nil, "rank only the parameters that match these `PATTERNS`")
	registerGroups(cmd, &q.options.Groups)
	cmd.Flags().IntVar(top, "top", 20, "print and draw the `N` largest impacts, which are always refitted (the JSON and the table have all)")
	registerRefitAll(cmd, &q.options.RefitAll)
	registerThreads(cmd, &q.options.Threads)
	q.out.words = func(r *infer.RankResult) ([]string, present.Text) { return r.Notes, present.RankText(r, *top) }
	q.out.offer(cmd, present.RankKind)
	return cmd
}

func registerRefitAll(cmd *cobra.Command, all *bool) {
	cmd.Flags().BoolVar(all, "refit-all", false, "find every impact by refits, even in a large model")
}

func registerGroups(cmd *cobra.Command, groups *map[string][]string) {
	groupFlag(cmd, groups, "group", "give the joint impact of the parameters that match, as `NAME=PATTERNS` (repeatable)", "jets=JES*,JER*")
}

// groupFlag adds a flag that gives names to lists of patterns.
func groupFlag(cmd *cobra.Command, groups *map[string][]string, flag, usage, example string) {
	*groups = map[string][]string{}
	cmd.Flags().Func(flag, usage, func(group string) error {
		name, patterns, _ := strings.Cut(group, "=")
		if name = strings.TrimSpace(name); name == "" || patterns == "" {
			return errors.New("write a name and patterns, such as '" + example + "'")
		}
		for pattern := range strings.SplitSeq(patterns, ",") {
			(*groups)[name] = append((*groups)[name], strings.TrimSpace(pattern))
		}
		return nil
	})
}
