package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wilks-hep/wilks/internal/checkpoint"
	"github.com/wilks-hep/wilks/internal/files"
)

func mergeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "merge SHARD...",
		Short: "The result of a run that was split with --shard",
		Long: `Merge takes the outputs of all the shards of a grid, reach, test, limit or interval,
and gives what one plain run would, digit for digit. It reads the inputs again,
so run it where their paths hold. Flags for plots and tables are those of the
command that was split.`,
		Example: `  wilks grid analysis.yaml --shard 1/2 -o shard1.json
  wilks grid analysis.yaml --shard 2/2 -o shard2.json
  wilks merge shard1.json shard2.json --plot limits.pdf`,
		Args: cobra.MinimumNArgs(1),
		RunE: runMerge,
	}
	for _, split := range []*cobra.Command{gridCommand(), testCommand()} {
		split.Flags().VisitAll(func(flag *pflag.Flag) {
			if isPresentation(flag.Name) && cmd.Flags().Lookup(flag.Name) == nil {
				cmd.Flags().AddFlag(flag)
			}
		})
	}
	return cmd
}

// runMerge runs the shards' command again, with all that they finished at hand.
func runMerge(cmd *cobra.Command, paths []string) error {
	merged, err := readShards(paths)
	if err != nil {
		return err
	}
	own, err := parseCommandLine(cmd.Root(), commandWords(cmd))
	if err != nil {
		return err
	}
	// A shard names the inputs. Which files are written is for the user alone to say.
	root := rootCommand()
	line, err := parseCommandLine(root, merged.Command)
	if err != nil || line.command.Flags().Lookup("shard") == nil || !slices.Equal(line.calculation(), merged.Command) {
		return fmt.Errorf("%s: it does not hold the command line of a shard; run that shard again", files.Name(paths[0]))
	}
	args := line.calculation(own.presentation...)
	root.SetArgs(args)
	root.SetOut(cmd.OutOrStdout())
	root.SetErr(cmd.ErrOrStderr())
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return usageErrorf("for shards of wilks %s: %w", args[0], err)
	})
	return root.ExecuteContext(context.WithValue(withArguments(cmd.Context(), args), mergedKey{}, merged))
}

func readShards(paths []string) (merged checkpoint.Shard, err error) {
	shards := make([]checkpoint.Shard, len(paths))
	for i, path := range paths {
		text, err := files.ReadText(path)
		if err != nil {
			return merged, err
		}
		if shards[i], err = checkpoint.ParseShard(text); err != nil {
			return merged, fmt.Errorf("%s: %w", files.Name(path), err)
		}
	}
	merged, err = checkpoint.Merge(shards, paths)
	if err == nil && merged.Program != checkpoint.Build() {
		err = errors.New("the shards were made by another build of wilks; merge with the same executable")
	}
	return merged, err
}
