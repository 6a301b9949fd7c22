package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/internal/quantity"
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
	if err := cmd.RegisterFlagCompletionFunc(name, complete); err != nil {
		panic(err) // the program names a flag that it never added
	}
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
	cmd.Flags().Func("cl", "the confidence `LEVEL` (default "+usual+")", func(text string) (err error) {
		if *target, err = quantity.Number(text); err == nil && !(*target > 0 && *target < 1) {
			return usageErrorf("give a level between 0 and 1, such as 0.95")
		}
		return err
	})
}

func seedFlag(cmd *cobra.Command, seed *uint64) {
	cmd.Flags().Uint64Var(seed, "seed", 1, "the random seed `N`")
}
