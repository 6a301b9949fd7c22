package cli

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/format/export"
	"github.com/wilks-hep/wilks/internal/plot"
	"github.com/wilks-hep/wilks/internal/report/tables"
)

func rankCommand() *cobra.Command {
	var (
		in                modelInput
		options           infer.RankOptions
		top               int
		plots             plotFlags
		groupPlot         plotFiles
		table, groupTable tableFiles
		out               output
	)
	cmd := &cobra.Command{
		Use:   "rank [FILE]",
		Short: "Which uncertainties matter? Pulls and impacts",
		Long: `Rank holds each nuisance parameter one error from its best fit, both ways and with both
its fitted and its nominal error, and says how far the signal strength moves. It also
splits the signal strength's uncertainty into statistical and systematic, and by group.`,
		Example: `  wilks rank workspace.json --plot ranking.pdf
  wilks rank workspace.json --asimov 1 --group 'jets=JES*,JER*' --group 'b-tagging=FT_*'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := (infer.Options{Threads: options.Threads}).Check(); err != nil {
				return usageError{err}
			}
			if top < 1 {
				return usageErrorf("--top is %d; give at least 1", top)
			}
			r, err := diagnose(cmd, args, &in, "parameters", &options, &options.Progress, infer.Rank)
			if err != nil {
				return err
			}
			return errors.Join(
				out.write(cmd, r, r.Notes, func(t *text) { describeRank(t, r, top) }),
				plots.save(func() plot.Figure { return plot.Ranking(r, top) }),
				plots.saveTo(groupPlot, func() plot.Figure { return plot.Breakdown(r) }),
				table.save(func() export.Table { return tables.Impacts(r) }),
				groupTable.save(func() export.Table { return tables.Breakdown(r) }),
			)
		},
	}
	in.register(cmd)
	in.data.register(cmd)
	cmd.Flags().StringSliceVar(&options.Parameters, "parameters", nil, "rank only the parameters that match these `PATTERNS`")
	registerGroups(cmd, &options.Groups)
	cmd.Flags().IntVar(&top, "top", 20, "print and draw the `N` largest impacts (the JSON and the table have all)")
	registerThreads(cmd, &options.Threads)
	plots.register(cmd, "the ranking")
	groupPlot.register(cmd, "plot-groups", "the parts of the uncertainty")
	table.register(cmd, "table", "the impacts")
	groupTable.register(cmd, "table-groups", "the parts of the uncertainty")
	out.register(cmd)
	return cmd
}

func registerGroups(cmd *cobra.Command, groups *map[string][]string) {
	*groups = map[string][]string{}
	cmd.Flags().Var(parameterGroups(*groups), "group", "give the joint impact of the parameters that match the patterns (repeatable)")
}

// parameterGroups is the value of --group.
type parameterGroups map[string][]string

func (parameterGroups) String() string { return "" }
func (parameterGroups) Type() string   { return "NAME=PATTERNS" }

func (g parameterGroups) Set(group string) error {
	name, patterns, _ := strings.Cut(group, "=")
	if name = strings.TrimSpace(name); name == "" || patterns == "" {
		return errors.New("write a name and patterns, such as 'jets=JES*,JER*'")
	}
	for pattern := range strings.SplitSeq(patterns, ",") {
		g[name] = append(g[name], strings.TrimSpace(pattern))
	}
	return nil
}

func describeRank(t *text, r *infer.RankResult, top int) {
	t.line("Best fit: %s = %s", r.POI, number(r.MuHat))
	t.line("")
	t.row("Uncertainty", "Down", "Up")
	part := func(name string, u infer.Uncertainty) { t.row(name, signed(-u.Down), signed(u.Up)) }
	part("Total", r.Total)
	part("Statistical", r.Statistical)
	part("Systematic", r.Systematic)
	for _, g := range r.Groups {
		part(fmt.Sprintf("  %s (%d)", g.Name, len(g.Parameters)), g.Uncertainty)
	}
	if len(r.Impacts) > 0 {
		t.line("")
		t.row("Impact on "+r.POI, "Post-fit down", "Post-fit up", "Pre-fit down", "Pre-fit up", "Pull", "Constraint")
	}
	for _, i := range r.Impacts[:min(top, len(r.Impacts))] {
		t.row(i.Name, signed(i.PostFit.Down), signed(i.PostFit.Up), signed(i.PreFit.Down), signed(i.PreFit.Up), twoDecimals(i.Pull), twoDecimals(i.Constraint))
	}
	if len(r.Impacts) > top {
		t.line("%d more are smaller; --top shows them.", len(r.Impacts)-top)
	}
	t.line("")
	describeChannels(t, r.Channels)
}

func signed(x float64) string {
	if math.IsNaN(x) || x == 0 {
		return number(math.Abs(x))
	}
	return fmt.Sprintf("%+.3g", x)
}
