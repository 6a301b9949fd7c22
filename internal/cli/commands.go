package cli

import "github.com/spf13/cobra"

// commands lists every command, in alphabetical order.
func commands() []*cobra.Command {
	return []*cobra.Command{
		combineCommand(),
		convertCommand(),
		cutsCommand(),
		dataCommand(),
		distCommand(),
		fitCommand(),
		gridCommand(),
		initCommand(),
		inspectCommand(),
		intervalCommand(),
		limitCommand(),
		mergeCommand(),
		posteriorCommand(),
		propagateCommand(),
		rankCommand(),
		reachCommand(),
		reportCommand(),
		scanCommand(),
		simulateCommand(),
		testCommand(),
		validateCommand(),
	}
}
