package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/present"
	"github.com/wilks-hep/wilks/present/plot"
)

// propagated has the first formula's result at hand.
type propagated struct {
	mc.Output
	*mc.Propagation
}

func propagateCommand() *cobra.Command {
	var options mc.PropagateOptions
	var out illustrated
	cmd := &cobra.Command{
		Use:   "propagate [NAME=]FORMULA... NAME=VALUE+-ERROR...",
		Short: "Carry errors through formulas, linearly and by Monte Carlo",
		Long: `Propagate gives the value and the uncertainty of each formula.

An input is a=2+-0.1, a=2+-5%, an exact a=2, or any distribution, as in n=poisson:12.
Put -- before the arguments if a formula starts with a minus sign.`,
		Example: `  wilks propagate 'a*b/c' a=2+-0.1 b=3+-5% c=4
  wilks propagate 'r=hypot(x,y)' 'phi=atan2(y,x)' x=3+-0.1 y=4+-0.2 --correlation x,y=0.5`,
		Args: cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			functions, inputs, notes, err := parsePropagation(args)
			if err != nil {
				return err
			}
			p, err := mc.Propagate(cmd.Context(), functions, inputs, options)
			if err != nil {
				return err
			}
			result := propagated{p.Outputs[0], p}
			return out.show(cmd, result, append(notes, p.Notes...), present.PropagationText(p), func() plot.Figure { return present.Propagation(p) })
		},
	}
	cmd.Flags().Func("correlation", "correlate two inputs, as `A,B=RHO` (repeatable)", func(text string) error {
		pair, value, _ := strings.Cut(text, "=")
		a, b, isPair := strings.Cut(pair, ",")
		rho, err := quantity.Number(value)
		if err != nil || !isPair {
			return errors.New("write two names and a coefficient, such as a,b=0.5")
		}
		options.Correlations = append(options.Correlations, mc.Correlation{A: strings.TrimSpace(a), B: strings.TrimSpace(b), Coefficient: rho})
		return nil
	})
	cmd.Flags().IntVarP(&options.Draws, "draws", "n", 100_000, "use `N` Monte Carlo draws")
	seedFlag(cmd, &options.Seed)
	cmd.SetFlagErrorFunc(hintAtMinus)
	out.register(cmd, "the Monte Carlo values")
	return cmd
}

// parsePropagation sorts arguments into inputs, whose right side is a quantity, and formulas.
func parsePropagation(args []string) (functions []mc.Function, inputs []mc.Input, notes []string, err error) {
	var names []string
	var formulas [][2]string
	for _, arg := range args {
		name, body := cutName(arg)
		d, err := parseUncertain(body)
		switch {
		case name != "" && err != nil:
			return nil, nil, nil, fmt.Errorf("%q: %w", arg, err)
		case name != "" && d != nil:
			names, inputs = append(names, name), append(inputs, mc.Input{Name: name, Distribution: d})
		default:
			formulas = append(formulas, [2]string{cmp.Or(name, body), body})
		}
	}
	if len(formulas) == 0 || len(inputs) == 0 {
		return nil, nil, nil, usageErrorf("give a formula and its inputs, such as 'a*b' a=2+-0.1 b=3+-0.2")
	}
	var compiled []*formula.Formula
	for _, named := range formulas {
		f, err := formula.Compile(named[1], names)
		if err != nil {
			return nil, nil, nil, err
		}
		compiled, functions = append(compiled, f), append(functions, mc.Function{
			Name:     named[0],
			Value:    func(x []float64) float64 { return f.Eval(x, nil) },
			Gradient: func(x, gradient []float64) { f.Eval(x, gradient) },
		})
	}
	for i, name := range names {
		if !slices.ContainsFunc(compiled, func(f *formula.Formula) bool { return f.Uses(i) }) {
			notes = append(notes, "no formula uses "+name)
		}
	}
	return functions, inputs, notes, nil
}

// cutName splits NAME=BODY. Without a name, as in a==b, all is body.
func cutName(arg string) (name, body string) {
	name, body, found := strings.Cut(arg, "=")
	name = strings.TrimSpace(name)
	if !found || strings.HasPrefix(body, "=") || strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}) {
		return "", arg
	}
	return name, strings.TrimSpace(body)
}

// parseUncertain reads 2, 2+-0.1, 2+-5% or poisson:3. It returns nil for what can only be a formula.
func parseUncertain(text string) (dist.Distribution, error) {
	if strings.Contains(text, ":") && !strings.Contains(text, "?") && !strings.Contains(text, "::") {
		return dist.Parse(text)
	}
	centre, spread, uncertain := strings.Cut(strings.NewReplacer("±", "+-", "+/-", "+-").Replace(text), "+-")
	value, err := quantity.Number(strings.TrimSpace(centre))
	switch {
	case err != nil && strings.ContainsFunc(text, unicode.IsLetter):
		return nil, nil
	case err != nil:
		return nil, errors.New("write a value and its error as 2.5+-0.1; for an asymmetric error, name a distribution")
	case !uncertain:
		return dist.Normal{Mean: value}, nil
	}
	digits, relative := strings.CutSuffix(spread, "%")
	sigma, err := quantity.Number(strings.TrimSpace(digits))
	if err != nil || sigma < 0 {
		return nil, errors.New("the error must be one number that is not negative, or a percentage")
	}
	if relative {
		sigma *= math.Abs(value) / 100
	}
	return dist.Normal{Mean: value, Sigma: sigma}, nil
}
