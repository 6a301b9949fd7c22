package cli

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/plot"
	"github.com/wilks-hep/wilks/internal/quantity"
)

// illustrated is the flag group of a result that can also be drawn.
type illustrated struct {
	output
	plots plotFlags
}

func (o *illustrated) register(cmd *cobra.Command, drawing string) {
	o.output.register(cmd)
	o.plots.register(cmd, drawing)
}

// show saves the figure, if one was asked for, and then writes the result.
func (o *illustrated) show(cmd *cobra.Command, result any, notes []string, describe func(*text), draw func() plot.Figure) error {
	if err := o.plots.save(draw); err != nil {
		return err
	}
	return o.write(cmd, result, notes, describe)
}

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

// resolved shows x with enough digits to see a tenth of scale, which is its error or spread.
func resolved(x, scale float64) string {
	digits := math.Floor(math.Log10(math.Abs(x))) - math.Floor(math.Log10(scale)) + 2
	if !(digits > 4) {
		return number(x)
	}
	return strconv.FormatFloat(x, 'g', int(min(max(digits, min(math.Floor(math.Log10(math.Abs(x)))+1, 15)), 15)), 64)
}

func measured(x, sigma float64) string {
	if math.IsNaN(sigma) {
		return resolved(x, 1e-5*math.Abs(x))
	}
	return resolved(x, sigma) + " ± " + strconv.FormatFloat(sigma, 'g', 3, 64)
}

func span(ends [2]float64) string {
	scale := cmp.Or(ends[1]-ends[0], math.Inf(1)) / 10
	return fmt.Sprintf("[%s, %s]", resolved(ends[0], scale), resolved(ends[1], scale))
}

// probability shows a number from its natural logarithm, however small it is.
func probability(logP float64, digits int) string {
	if logP < -700 && !math.IsInf(logP, -1) {
		return fmt.Sprintf("10^%.*g", digits+2, logP/math.Ln10)
	}
	return strconv.FormatFloat(math.Exp(logP), 'g', digits, 64)
}

func describeMatrix(t *text, title string, names []string, matrix [][]float64) {
	t.line("")
	header := []any{title}
	for _, name := range names {
		header = append(header, name)
	}
	t.row(header...)
	for i, row := range matrix {
		cells := []any{names[i]}
		for _, x := range row {
			cells = append(cells, x)
		}
		t.row(cells...)
	}
}
