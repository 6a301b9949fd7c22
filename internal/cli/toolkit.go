package cli

import (
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/quantity"
)

// group returns a command that only holds others.
func group(use, short string, members ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(members...)
	cmd.SetFlagErrorFunc(hintAtMinus)
	return cmd
}

// hintAtMinus explains the error that an argument such as -1,2 or -x^2 causes.
func hintAtMinus(_ *cobra.Command, err error) error {
	if strings.HasPrefix(err.Error(), "unknown shorthand flag") {
		return fmt.Errorf("%w; if that is an argument, put the flags first and then --", err)
	}
	return err
}

// numberFlag adds a flag that takes a finite number. The target is NaN until it is given.
func numberFlag(cmd *cobra.Command, target *float64, name, usage string) {
	*target = math.NaN()
	cmd.Flags().Func(name, usage, func(text string) (err error) {
		*target, err = quantity.Number(text)
		return err
	})
}

// levelFlag adds --cl. Its target stays zero, which the library takes as its usual level, until it is given.
func levelFlag(cmd *cobra.Command, target *float64, usual string) {
	cmd.Flags().Func("cl", "the confidence `LEVEL` (default "+usual+")", func(text string) (err error) {
		if *target, err = quantity.Number(text); err == nil && !(*target > 0 && *target < 1) {
			return usageErrorf("give a level between 0 and 1, such as 0.95")
		}
		return err
	})
}

func rangeFlag(cmd *cobra.Command, target **hist.Range, usage string) {
	cmd.Flags().Func("range", usage, func(text string) (err error) {
		*target, err = quantity.Range(text)
		return err
	})
}
