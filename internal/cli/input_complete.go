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
	for _, flag := range []string{"measurement", "point", "poi", "fix", "channels", "drop-channels"} {
		completeFlag(cmd, flag, func(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
			options := load.Options{Patchset: in.options.Patchset, Patches: in.options.Patches, Mass: in.options.Mass}
			if len(args) > 0 && !slices.Contains(slices.Concat(unlabelled(args), []string{options.Patchset}, options.Patches), "-") {
				if contents, err := load.InspectJoined(args, options); err == nil {
					names = namesFor(flag, contents)
				}
			}
			return slices.DeleteFunc(names, needsQuoting), cobra.ShellCompDirectiveNoFileComp
		})
	}
}

func namesFor(flag string, c *load.Contents) (names []string) {
	switch {
	case flag == "measurement":
		return c.Measurements
	case flag == "point" && c.Grid != nil:
		for _, point := range c.Grid.Points {
			names = append(names, point.Name)
		}
	case strings.HasSuffix(flag, "channels") && c.Model != nil:
		return c.Model.ChannelNames()
	case (flag == "poi" || flag == "fix") && c.Model != nil:
		for _, p := range c.Model.Parameters {
			set, _, _ := model.SplitElement(p.Name)
			names = append(names, set)
		}
	}
	return slices.Compact(names)
}

// needsQuoting reports whether a shell might take part of a name for something other than text.
func needsQuoting(name string) bool {
	return strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.+/", r)
	})
}
