package cli

import "github.com/spf13/cobra"

// commands lists every command, in alphabetical order.
func commands() []*cobra.Command {
	return []*cobra.Command{
		fitCommand(),
		inspectCommand(),
		intervalCommand(),
		limitCommand(),
		testCommand(),
	}
}
