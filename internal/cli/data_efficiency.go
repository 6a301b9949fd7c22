package cli

import (
	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/present"
	"github.com/wilks-hep/wilks/sample"
)

func efficiencyCommand() *cobra.Command {
	var out output
	var cl float64
	cmd := &cobra.Command{
		Use:     "efficiency PASSED TOTAL",
		Short:   "A binomial efficiency and its intervals",
		Example: "  wilks data efficiency 48 50 --cl 0.68",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			passed, errPassed := quantity.Number(args[0])
			total, errTotal := quantity.Number(args[1])
			if errPassed != nil || errTotal != nil || passed != float64(int(passed)) || total != float64(int(total)) {
				return usageErrorf("give two whole numbers, such as 48 50")
			}
			e, err := sample.NewEfficiency(int(passed), int(total), cl)
			if err != nil {
				return err
			}
			return out.write(cmd, e, nil, present.EfficiencyText(e))
		},
	}
	levelFlag(cmd, &cl, "0.95")
	out.register(cmd)
	return cmd
}
