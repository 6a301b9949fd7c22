package cli

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func TestRemediesBecomeFlags(t *testing.T) {
	got := withFlags("use the option Method = nuts, the option Patchset or the option Patches, and not the option Unknown")
	if want := "use --method nuts, --patchset or --patch, and not the option Unknown"; got != want {
		t.Errorf("got %q", got)
	}
	wilks(t, "limit", "../../examples/workspace/background.json").fails(exitFailed, "--patch, --patchset or --signal")
	wilks(t, "reach", "--signal", "5", "--background", "900", "--lumi", "1", "--method", "asymptotic").succeeds("see --shrink")
}

// The library's messages name no flag, and each option that they name has one.
func TestLibraryNamesNoFlag(t *testing.T) {
	flags := map[string]bool{}
	var collect func(*cobra.Command)
	collect = func(cmd *cobra.Command) {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { flags["--"+flag.Name] = true })
		for _, sub := range cmd.Commands() {
			collect(sub)
		}
	}
	collect(rootCommand())
	flag, option := regexp.MustCompile(`--[a-z][a-z-]*`), regexp.MustCompile(`the option [A-Z]\w*(\.[A-Z]\w*)?`)
	for place, message := range libraryMessages(t) {
		if i := slices.IndexFunc(flag.FindAllString(message, -1), func(name string) bool { return flags[name] }); i >= 0 {
			t.Errorf("%s names a flag; name the option as remedies.go does: %s", place, message)
		}
		for _, words := range option.FindAllString(message, -1) {
			if !flags[remedies[words]] {
				t.Errorf("%s: remedies.go has no flag for %q", place, words)
			}
		}
	}
}

// libraryMessages returns the strings of several words outside the programs, by their place in the source.
func libraryMessages(t *testing.T) map[token.Position]string {
	programs := []string{"internal/cli", "internal/cmd", "cmd", "examples"}
	messages, positions := map[token.Position]string{}, token.NewFileSet()
	err := fs.WalkDir(os.DirFS("../.."), ".", func(path string, _ fs.DirEntry, err error) error {
		switch {
		case slices.Contains(programs, path):
			return fs.SkipDir
		case err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return err
		}
		file, err := parser.ParseFile(positions, "../../"+path, nil, 0)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if literal, ok := node.(*ast.BasicLit); ok && len(strings.Fields(literal.Value)) > 2 {
				messages[positions.Position(literal.Pos())] = literal.Value
			}
		}
		return nil
	})
	if err != nil || len(messages) == 0 {
		t.Fatalf("%d messages: %v", len(messages), err)
	}
	return messages
}
