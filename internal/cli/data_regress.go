package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/present"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/sample"
)

type regressFlags struct {
	formula, errors string
	start           map[string]float64
	options         sample.RegressOptions
	out             illustrated
}

type regressed struct {
	Formula string `json:"formula"`
	*sample.Regression
	skipped
}

func regressCommand() *cobra.Command {
	var f regressFlags
	cmd := &cobra.Command{
		Use:   "regress Y X...",
		Short: "Fit a line or a formula by least squares",
		Long: `Regress fits the first column as a function of the others: linear, or by --formula.
In a formula they are x, or x1, x2 and so on; its parameters are those of --start.`,
		Example: `  wilks data regress 2.1,3.9,6.2,7.8 1,2,3,4
  wilks data regress decay.csv:rate,time --errors error --formula 'a*exp(-x/tau)' --start a=100,tau=1`,
		Args: cobra.MinimumNArgs(1),
		RunE: f.run,
	}
	cmd.Flags().StringVar(&f.formula, "formula", "", "the `FORMULA` to fit (default: linear)")
	cmd.Flags().Var(parameterValues{&f.start}, "start", "a parameter of the formula and a first guess, as `NAME=VALUE` (repeatable)")
	cmd.MarkFlagsRequiredTogether("formula", "start")
	cmd.Flags().StringVar(&f.errors, "errors", "", "the `COLUMN` of errors on Y (default: equal ones, from the scatter)")
	levelFlag(cmd, &f.options.CL, "0.6827")
	f.out.register(cmd, "the curve over the data")
	return cmd
}

func (f *regressFlags) run(cmd *cobra.Command, args []string) error {
	d, err := (&weightFlags{weights: f.errors}).load(args...)
	if err != nil {
		return err
	}
	y, xs := d.Columns[0], d.Columns[1:]
	switch {
	case len(xs) == 0:
		return usageErrorf("give the column to fit, then those that it depends on, such as file.csv:y,x")
	case len(xs) > 1 && len(f.out.saves) > 0:
		return usageErrorf("--plot draws a function of one column only")
	}
	curve, at, err := f.curve(xs)
	if err != nil {
		return err
	}
	f.options.Errors = d.weights.Values
	r, err := sample.Regress(cmd.Context(), curve, y, f.options)
	if err != nil {
		return d.about(0, err)
	}
	notes := d.Notes
	if f.errors == "" {
		notes = append(notes, "without --errors the uncertainties come from the scatter, which leaves no test of the goodness of fit")
	}
	result := regressed{f.formula, r, d.skipped()}
	return f.out.show(cmd, result, notes, present.RegressionText(d.Names[0]+" = "+f.formula, r), func() plot.Figure {
		var best []float64
		for _, p := range r.Parameters {
			best = append(best, p.Value)
		}
		return present.Regression(r, xs[0], y, f.options.Errors, d.Names[1], d.Names[0], func(x float64) float64 {
			return at.Eval(append(slices.Clip(best), x), nil)
		})
	})
}

// curve compiles the formula, whose names are the parameters and then the columns.
func (f *regressFlags) curve(xs [][]float64) (sample.Curve, *formula.Formula, error) {
	variables := []string{"x"}
	if len(xs) > 1 {
		variables = nil
		for i := range xs {
			variables = append(variables, fmt.Sprint("x", i+1))
		}
	}
	c := sample.Curve{Names: slices.Sorted(maps.Keys(f.start))}
	if f.formula == "" {
		c.Names, f.formula = []string{"intercept"}, "intercept"
		for _, x := range variables {
			slope := strings.Replace(x, "x", "slope", 1)
			c.Names, f.formula = append(c.Names, slope), f.formula+" + "+slope+"*"+x
		}
	}
	names := slices.Concat(c.Names, variables)
	compiled, err := formula.Compile(f.formula, names)
	if err != nil {
		return c, nil, err
	}
	for i, name := range c.Names {
		if c.Start = append(c.Start, f.start[name]); !compiled.Uses(i) || slices.Contains(variables, name) {
			return c, nil, usageErrorf("%s is no parameter of the formula; take it out of --start", name)
		}
	}
	values, slopes := make([]float64, len(names)), make([]float64, len(names))
	c.Predict = func(row int, parameters, gradient []float64) float64 {
		k := copy(values, parameters)
		for i, x := range xs {
			values[k+i] = x[row]
		}
		y := compiled.Eval(values, slopes)
		copy(gradient, slopes)
		return y
	}
	return c, compiled, nil
}
