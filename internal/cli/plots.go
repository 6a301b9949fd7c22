package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/internal/plot"
)

// plotFlags is the flag group that says where a command's figure goes, and how it is labelled.
type plotFlags struct {
	files                 plotFiles
	title, xLabel, yLabel string
	captions              []string
}

// register adds --plot, which draws what, and the flags for labels.
func (p *plotFlags) register(cmd *cobra.Command, what string) {
	p.files.register(cmd, "plot", what)
	flags := cmd.Flags()
	flags.StringVar(&p.title, "title", "", "put `TEXT`, which may hold LaTeX, above the plot")
	flags.StringArrayVar(&p.captions, "caption", nil, "put a line of `TEXT` inside the plot (repeatable)")
	flags.StringVar(&p.xLabel, "x-label", "", "label the plot's x axis with `TEXT`")
	flags.StringVar(&p.yLabel, "y-label", "", "label the plot's y axis with `TEXT`")
}

// save writes the figure to each file of --plot. It calls draw only if there is one.
func (p *plotFlags) save(draw func() plot.Figure) error { return p.saveTo(p.files, draw) }

// saveTo is save for a command's further figures.
func (p *plotFlags) saveTo(files plotFiles, draw func() plot.Figure) (err error) {
	if len(files) == 0 {
		return nil
	}
	figure := draw()
	if len(figure.Panels) > 0 {
		first := &figure.Panels[0]
		first.Title, first.Caption = cmp.Or(p.title, first.Title), slices.Concat(p.captions, first.Caption)
		first.X.Label, first.Y.Label = cmp.Or(p.xLabel, first.X.Label), cmp.Or(p.yLabel, first.Y.Label)
	}
	for _, file := range files {
		err = errors.Join(err, figure.Save(file))
	}
	return err
}

// plotFiles is the value of a flag that names figures. A bad name is refused before any work is done.
type plotFiles []string

func (f *plotFiles) register(cmd *cobra.Command, name, what string) {
	cmd.Flags().Var(f, name, "draw "+what+" in `FILE`: .pdf, .svg or .png (repeatable)")
	completeFlag(cmd, name, cobra.FixedCompletions([]string{"pdf", "svg", "png"}, cobra.ShellCompDirectiveFilterFileExt))
}

func (f *plotFiles) String() string { return strings.Join(*f, ",") }
func (f *plotFiles) Type() string   { return "FILE" }

func (f *plotFiles) Set(path string) error {
	*f = append(*f, path)
	return cmp.Or(plot.CheckPath(path), checkFolderOf(path))
}

// checkFolderOf reports a file that cannot be written because its folder is missing.
func checkFolderOf(path string) error {
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return fmt.Errorf("there is no folder %q; create it first", filepath.Dir(path))
	}
	return nil
}
