package cli

import (
	"context"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/model"
)

// diagnose loads the model and makes one call to infer. reporter points to the Progress of options.
func diagnose[O, R any](cmd *cobra.Command, args []string, in *modelInput, unit string, options *O, reporter *func(done, total int),
	call func(context.Context, *model.Model, O) (R, error),
) (result R, err error) {
	m, err := in.load(args)
	if err != nil {
		return result, err
	}
	var erase func()
	*reporter, erase = progress(cmd, unit)
	defer erase()
	result, err = call(cmd.Context(), m, *options)
	return result, aboutModel(args, err)
}

func registerThreads(cmd *cobra.Command, threads *int) {
	cmd.Flags().IntVar(threads, "threads", 0, "use `N` threads, which never changes a result (default: one per core)")
}

// plusMinus shows a value, with its uncertainty if it has one.
func plusMinus(value, sigma float64) string {
	if math.IsNaN(sigma) {
		return number(value)
	}
	return number(value) + " ± " + number(sigma)
}

func twoDecimals(x float64) string {
	if math.IsNaN(x) {
		return "-"
	}
	return fmt.Sprintf("% .2f", math.Round(100*x)/100+0)
}
