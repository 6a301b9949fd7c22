package cli

import (
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/model"
)

// registerCompletions lets the shell complete the names in the file that is already on the command line.
func (in *modelInput) registerCompletions(cmd *cobra.Command) {
	complete := func(flag string, names func(*load.Contents) []string) {
		completeFlag(cmd, flag, func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			options := load.Options{Patchset: in.options.Patchset, Patches: in.options.Patches, Mass: in.options.Mass}
			if len(args) == 0 || args[0] == "-" || options.Patchset == "-" || slices.Contains(options.Patches, "-") {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			contents, err := load.Inspect(args[0], options)
			if err != nil {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return slices.DeleteFunc(names(contents), needsQuoting), cobra.ShellCompDirectiveNoFileComp
		})
	}
	complete("measurement", func(c *load.Contents) []string { return c.Measurements })
	complete("point", pointNames)
	complete("poi", parameterSetNames)
	complete("fix", parameterSetNames)
	complete("channels", channelNames)
	complete("drop-channels", channelNames)
}

// needsQuoting reports whether a shell might take part of a name for something other than text.
func needsQuoting(name string) bool {
	return strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.+/", r)
	})
}

func pointNames(c *load.Contents) (names []string) {
	if c.Grid != nil {
		for _, point := range c.Grid.Points {
			names = append(names, point.Name)
		}
	}
	return names
}

func channelNames(c *load.Contents) (names []string) {
	if c.Model != nil {
		names = c.Model.ChannelNames()
	}
	return names
}

func parameterSetNames(c *load.Contents) (names []string) {
	if c.Model != nil {
		for _, p := range c.Model.Parameters {
			set, _, _ := model.SplitElement(p.Name)
			names = append(names, set)
		}
	}
	return slices.Compact(names)
}
