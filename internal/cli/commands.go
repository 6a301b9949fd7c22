package cli

import "github.com/spf13/cobra"

// commands lists every command, in alphabetical order.
func commands() []*cobra.Command {
	return []*cobra.Command{
		combineCommand(),
		convertCommand(),
		dataCommand(),
		distCommand(),
		fitCommand(),
		initCommand(),
		inspectCommand(),
		intervalCommand(),
		limitCommand(),
		posteriorCommand(),
		propagateCommand(),
		simulateCommand(),
		testCommand(),
	}
}
