package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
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
