package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "wilks",
		Short: "Statistical inference for particle physics",
		Long: `Wilks turns histograms or a published likelihood into p-values, limits and fits.

It reads ROOT and text histograms, pyhf workspaces, Combine datacards,
HistFactory XML, RooWorkspaces and HS3.`,
		Example: `  wilks test --signal 12,11 --background 50,52 --background-error 3,7 --data 51,48
  wilks limit workspace.json --patch signal.json`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	for _, build := range commands() {
		root.AddCommand(build())
	}
	return root
}

// commands returns the function that builds each command.
func commands() map[string]func() *cobra.Command {
	return map[string]func() *cobra.Command{
		"combine": combineCommand, "convert": convertCommand, "cuts": cutsCommand, "data": dataCommand, "dist": distCommand,
		"fit": fitCommand, "functions": functionsCommand, "grid": gridCommand, "init": initCommand, "inspect": inspectCommand,
		"interval": intervalCommand, "limit": limitCommand, "merge": mergeCommand, "plot": plotCommand, "posterior": posteriorCommand,
		"propagate": propagateCommand, "rank": rankCommand, "reach": reachCommand, "report": reportCommand, "scan": scanCommand,
		"simulate": simulateCommand, "test": testCommand, "validate": validateCommand,
	}
}

// visitFlags visits the flags of a command and of all beneath it.
func visitFlags(cmd *cobra.Command, visit func(*cobra.Command, *pflag.Flag)) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { visit(cmd, flag) })
	for _, member := range cmd.Commands() {
		visitFlags(member, visit)
	}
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
