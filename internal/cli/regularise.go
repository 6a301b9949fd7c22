package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/load"
)

func registerRegularise(cmd *cobra.Command, o *load.Options) {
	cmd.Flags().Func("regularise", "penalise the curvature of a series of parameters, as `PATTERNS=DELTA`; a smaller DELTA is stronger (repeatable)", func(text string) error {
		series, width, _ := strings.Cut(text, "=")
		delta, err := quantity.Number(width)
		if err != nil || series == "" || delta <= 0 || o.Regularise[series] != 0 {
			return errors.New("write each series once, with a width above zero, such as 'r_*=0.1' or r_low,r_mid,r_high=0.1")
		}
		if o.Regularise == nil {
			o.Regularise = make(map[string]float64)
		}
		o.Regularise[series] = delta
		return nil
	})
}
