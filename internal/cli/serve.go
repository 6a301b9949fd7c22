package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wilks-hep/wilks/internal/compiled"
	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/progress"
	"github.com/wilks-hep/wilks/internal/serve"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/present"
	"github.com/wilks-hep/wilks/present/plot"
)

func serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "serve",
		Short:  "Work for the Python package",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			requests := cmd.InOrStdin()
			files.SetStdin(noStdin{})
			return serve.Serve(cmd.Context(), requests, cmd.OutOrStdout(), &served{bar{out: io.Discard}})
		},
	}
}

type noStdin struct{}

func (noStdin) Read([]byte) (int, error) {
	return 0, errors.New("Python has none to give; give a file's name, or its contents as bytes") //nolint:staticcheck // It is a name.
}

// served runs commands for Python. They hand their results and notes to a serve.Call, and print nothing.
type served struct{ bar bar }

type callKey struct{}

// callOf returns the call that a command serves, or nil on the command line.
func callOf(cmd *cobra.Command) *serve.Call {
	call, _ := cmd.Context().Value(callKey{}).(*serve.Call)
	return call
}

// namesMemory reports whether a word ends in an input that Python holds, whose name is in angle brackets.
func namesMemory(word string) bool {
	_, found := files.InMemory[any](word[max(strings.LastIndexByte(word, '<'), 0):])
	return found && strings.HasSuffix(word, ">")
}

// Run builds only the command that is asked for, since all of them take longer to build than a small fit takes.
func (s *served) Run(ctx context.Context, call *serve.Call) error {
	cmd, err := parseServed(call.Words)
	if err != nil {
		call.Fault = serve.Usage
		return err
	}
	cmd.SetOut(io.Discard)
	cmd.SetErr(barWriter{io.Discard, &s.bar})
	cmd.SetContext(context.WithValue(withArguments(progress.Watched(ctx, s.bar.begin), call.Words), callKey{}, call))
	err = cmd.RunE(cmd, cmd.Flags().Args())
	if errors.As(err, new(usageError)) {
		call.Fault = serve.Usage
	}
	return err
}

func (s *served) Progress() string             { return s.bar.step() }
func (s *served) Reword(message string) string { return withKeywords(message) }

func parseServed(words []string) (*cobra.Command, error) {
	build, known := servedCommands()[words[0]]
	if !known {
		return nil, errors.New("there is no command " + words[0])
	}
	root := &cobra.Command{Use: "wilks"}
	root.AddCommand(build())
	cmd, rest := root.Commands()[0], words[1:]
	if i := slices.IndexFunc(cmd.Commands(), func(c *cobra.Command) bool { return len(rest) > 0 && c.Name() == rest[0] }); i >= 0 {
		cmd, rest = cmd.Commands()[i], rest[1:]
	}
	for _, word := range rest {
		if word == "--" {
			break
		}
		name, _, _ := strings.Cut(strings.TrimPrefix(word, "--"), "=")
		if flag := cmd.Flags().Lookup(name); flag == nil || !hasKeyword(cmd, flag) {
			return nil, unknownKeyword(cmd, name)
		}
	}
	if err := cmd.Flags().Parse(rest); err != nil {
		if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
			return nil, fmt.Errorf("--%s is given as %q: %w", invalid.GetFlag().Name, invalid.GetValue(), invalid.Unwrap())
		}
		return nil, err
	}
	cmd.Flags().SortFlags = false
	return cmd, errors.Join(cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateFlagGroups())
}

func unknownKeyword(cmd *cobra.Command, name string) error {
	var keywords []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if hasKeyword(cmd, flag) {
			keywords = append(keywords, keywordFor(flag.Name))
		}
	})
	return usageErrorf("%s has no keyword %q; %s", cmd.Name(), keywordFor(name), suggest.Phrase(keywordFor(name), keywords))
}

// handOver is output.write for a call.
func (o *output) handOver(call *serve.Call, result any, notes []string, text present.Text) {
	if result != nil {
		call.SetResult(result, call.Reworded(slices.Concat(notes, o.jsonNotes)))
	}
	call.Text = call.Reword(text.String())
}

// loadCommand gives Python a model to keep. An input that is only a grid is checked, and read again by each later command.
func loadCommand() *cobra.Command {
	var in modelInput
	var style plot.Style
	cmd := &cobra.Command{Use: "load [FILE...]", RunE: func(cmd *cobra.Command, args []string) error {
		call := callOf(cmd)
		if in.options.Point == "" && (in.options.Patchset != "" || in.options.SignalTable != "") && call.Model == nil {
			return in.checkGrid(args)
		}
		m, err := in.load(args)
		if err != nil {
			if len(args) > 0 && in.checkGrid(args) == nil {
				return nil
			}
			return err
		}
		var relative *compiled.Kept
		if call.Model != nil {
			relative = call.Model.Kept
		}
		call.Made = &serve.Model{Kept: compiled.Keep(m, relative), Style: *styleOf(cmd).bottom}
		return nil
	}}
	in.register(cmd)
	in.data.registerPatterns(cmd)
	registerStyle(cmd, &style)
	return cmd
}

// checkGrid reports what is wrong with an input as a grid, or with its first point.
func (in *modelInput) checkGrid(args []string) error {
	grid, err := (&gridInput{modelInput: *in}).loadGrid(args)
	if err != nil {
		return err
	}
	for _, point := range grid.Points {
		if _, err = point.Model(); err == nil { // Any other that fails is reported in its place.
			break
		}
	}
	return err
}

// kept returns the model that Python holds for a command, or nil.
func (in *modelInput) kept() *serve.Model {
	if call := callOf(in.data.cmd); call != nil {
		return call.Model
	}
	return nil
}

// edit applies the flags to a model that has been read.
func (in *modelInput) edit(kept *serve.Model) (*model.Model, error) {
	name := in.histograms.firstGiven(readingFlags...)
	if name == "" && in.histograms.signals == nil {
		name = in.histograms.firstGiven(histogramFlags...)
	}
	if name != "" {
		return nil, usageErrorf("--%s says how to read an input, and this model has been changed since; give it in the call that takes the input", name)
	}
	options := in.options
	if err := in.histograms.addSignal(&options); err != nil {
		return nil, err
	}
	return options.Apply(kept.Source)
}
