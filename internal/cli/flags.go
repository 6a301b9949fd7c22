package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/mc"
)

// choiceFlag adds a flag that takes one of a few words, which the shell completes.
// It stores the word's position, so list the words in the order of T's constants.
// The default is what target already holds.
func choiceFlag[T ~int](cmd *cobra.Command, target *T, name, usage string, words ...string) {
	cmd.Flags().Var(choice[T]{target, words}, name, usage)
	completeFlag(cmd, name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

type choice[T ~int] struct {
	target *T
	words  []string
}

func (c choice[T]) String() string { return c.words[*c.target] }
func (c choice[T]) Type() string   { return strings.Join(c.words, "|") }

func (c choice[T]) Set(word string) error {
	i := slices.Index(c.words, strings.ToLower(word))
	if i < 0 {
		return fmt.Errorf("choose one of %s", strings.Join(c.words, ", "))
	}
	*c.target = T(i)
	return nil
}

// completeFlag says how the shell completes the value of one of cmd's flags.
func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	flag := cmd.Flags().Lookup(name)
	flag.Value = completed{flag.Value, complete}
}

// completed is a value that carries its completion. Cobra never forgets one that is registered, and Python builds a command for each call.
type completed struct {
	pflag.Value
	complete cobra.CompletionFunc
}

func registerCompletions(root *cobra.Command) {
	visitFlags(root, func(cmd *cobra.Command, flag *pflag.Flag) {
		if value, ok := flag.Value.(completed); ok {
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, value.complete) // The flag exists, and has no other.
		}
	})
}

// parsedFlag adds a flag whose text a function reads.
func parsedFlag[T any](cmd *cobra.Command, target *T, name, usage string, parse func(string) (T, error)) {
	cmd.Flags().Func(name, usage, func(text string) (err error) {
		*target, err = parse(text)
		return err
	})
}

// numberFlag adds a flag that takes a finite number. The target is NaN until it is given.
func numberFlag(cmd *cobra.Command, target *float64, name, usage string) {
	*target = math.NaN()
	parsedFlag(cmd, target, name, usage, quantity.Number)
}

// levelFlag adds --cl. Its target stays zero, which the library takes as its usual level, until it is given.
func levelFlag(cmd *cobra.Command, target *float64, usual string) {
	parsedFlag(cmd, target, "cl", "the confidence `LEVEL` (default "+usual+")", func(text string) (float64, error) {
		level, err := quantity.Number(text)
		if err == nil && (level <= 0 || level >= 1) {
			err = errors.New("give a level between 0 and 1, such as 0.95")
		}
		return level, err
	})
}

func seedFlag(cmd *cobra.Command, seed *uint64) {
	cmd.Flags().Uint64Var(seed, "seed", mc.DefaultSeed, "the random seed `N`")
}

// refuseZero reports a flag that was given as 0. To the library, zero stands for the default; typed by a user, it is a mistake.
func refuseZero(cmd *cobra.Command, remedy string, names ...string) error {
	for _, name := range names {
		if cmd.Flags().Changed(name) && strings.TrimPrefix(cmd.Flag(name).Value.String(), "-") == "0" {
			return usageErrorf("--%s is 0; %s", name, remedy)
		}
	}
	return nil
}
