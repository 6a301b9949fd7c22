// Package cli is the wilks command line. Each command has a file of its own, in
// which it parses flags, makes one library call and prints.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/present"
)

// Exit statuses.
const (
	exitDone        = 0
	exitFailed      = 1 // bad input, or a fit that failed
	exitUsage       = 2
	exitInterrupted = 130
	exitClosedPipe  = 141
)

// Run executes a command line, given without the program's name, and returns the exit
// status. Ctrl-C cancels the command's context; a second one ends the process.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	// A reader that leaves early, as head does, must not kill the process before its files are written.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	ctx, s, stopWatching := watch(ctx, streams{stdin, stdout, stderr})
	defer stopWatching()
	stdin, stdout, stderr = s.in, s.out, s.err

	root := rootCommand()
	root.AddCommand(serveCommand())
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		registerCompletions(root)
	}
	args = shieldNumbers(root, args)
	root.SetArgs(args)
	files.SetStdin(stdin)
	defer files.Watch()()
	root.SetOut(stdout)
	root.SetErr(stderr)
	started := false // whatever fails before that is wrong usage
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmd.ValidateFlagGroups() // cobra would do it only after this
		started = err == nil
		return err
	}

	cmd, err := execute(withArguments(ctx, args), root)
	switch {
	case err == nil:
		return exitDone
	case ctx.Err() != nil:
		fmt.Fprintln(stderr, "wilks: interrupted")
		return exitInterrupted
	case isClosedPipe(err):
		return exitClosedPipe
	case !started || errors.As(err, new(usageError)):
		fmt.Fprintf(stderr, "wilks: %s\nRun '%s --help' for usage.\n", printableLines(withFlags(err.Error())), cmd.CommandPath())
		return exitUsage
	}
	fmt.Fprintf(stderr, "wilks: %s\n", printableLines(withFlags(err.Error())))
	return exitFailed
}

// shieldNumbers puts a space before each argument such as -1,2, which would pass for a flag.
// The result is never nil, which cobra takes to mean os.Args.
func shieldNumbers(root *cobra.Command, args []string) []string {
	shielded := append([]string{}, args...)
	for i := 1; i < len(args); i++ {
		if _, err := quantity.List(args[i]); err != nil || !strings.HasPrefix(args[i], "-") {
			continue
		}
		if cmd, _, _ := root.Find(args[:i]); !awaitsValue(cmd.Flags(), args[i-1]) {
			shielded[i] = " " + args[i]
		}
	}
	return shielded
}

// awaitsValue reports whether a word is a flag whose value is the next word.
func awaitsValue(flags *pflag.FlagSet, word string) bool {
	var flag *pflag.Flag
	if name, long := strings.CutPrefix(word, "--"); long {
		flag = flags.Lookup(name)
	} else if len(word) == 2 && word[0] == '-' {
		flag = flags.ShorthandLookup(word[1:])
	}
	return flag != nil && flag.NoOptDefVal == ""
}

// isClosedPipe reports whether nothing failed but writing to a reader that had gone.
func isClosedPipe(err error) bool {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return !slices.ContainsFunc(joined.Unwrap(), func(err error) bool { return !isClosedPipe(err) })
	}
	return errors.Is(err, syscall.EPIPE)
}

// execute runs the command that root's arguments name. One that is interrupted has a few seconds
// to save its work. Then it is abandoned, as it may be waiting for input that never comes.
func execute(ctx context.Context, root *cobra.Command) (*cobra.Command, error) {
	const grace = 5 * time.Second
	var cmd *cobra.Command
	done := make(chan error, 1)
	go func() {
		var err error
		cmd, err = root.ExecuteContextC(ctx)
		done <- err
	}()
	abandoned := make(chan struct{})
	context.AfterFunc(ctx, func() { time.AfterFunc(grace, func() { close(abandoned) }) })
	select {
	case err := <-done:
		return cmd, err
	case <-abandoned:
		return root, ctx.Err()
	}
}

// version returns the module's version, which the Go tool derives from the checkout.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// A usageError is a fault of the command line itself, not of the files that it names.
type usageError struct{ error }

func usageErrorf(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// asUsage makes a usageError of an error that may be nil.
func asUsage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

// printableLines is present.Printable for a message that may have several lines.
func printableLines(s string) string {
	lines := strings.Split(strings.TrimSpace(s), "\n")
	for i, line := range lines {
		lines[i] = present.Printable(strings.ReplaceAll(line, "\t", "  "))
	}
	return strings.Join(lines, "\n")
}
