package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/wilks-hep/wilks/internal/progress"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/present/table"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/jsonio"
	"github.com/wilks-hep/wilks/present"
)

// output is the flag group that says where a result goes, and in which form.
type output struct {
	json bool
	file string
	// jsonNotes are for JSON alone, as the text says the same in its own way.
	jsonNotes []string
}

func (o *output) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.json, "json", false, "write the result as JSON")
	o.registerFile(cmd)
}

func (o *output) registerFile(cmd *cobra.Command) {
	cmd.Flags().FuncP("output-file", "o", "write the result to `FILE`, not to standard output", func(path string) error {
		o.file = path
		return claim(cmd, "output-file", path)
	})
}

// claim refuses a file that another flag of the command writes too.
func claim(cmd *cobra.Command, flag, path string) error {
	whole, err := filepath.Abs(path)
	if err != nil {
		return nil //nolint:nilerr // Writing will report what is wrong with the folder.
	}
	if other := cmd.Annotations[whole]; other != "" && other != flag {
		return fmt.Errorf("--%s writes that file too; give each output its own name", other)
	}
	if cmd.Annotations == nil {
		cmd.Annotations = map[string]string{}
	}
	cmd.Annotations[whole] = flag
	return nil
}

// isData reports whether the result goes out as numbers, in JSON or to Python, and not as text.
func (o *output) isData(cmd *cobra.Command) bool { return o.json || callOf(cmd) != nil }

// write prints the notes to standard error, then the result: as text, or as JSON.
// The result is a struct or a map with JSON tags. Its JSON gets a format_version and the notes.
func (o *output) write(cmd *cobra.Command, result any, notes []string, text present.Text) error {
	printNotes(cmd, notes)
	if call := callOf(cmd); call != nil {
		o.handOver(call, result, notes, text)
		return nil
	}
	if !o.json {
		return o.writeBytes(cmd, []byte(withFlags(text.String())))
	}
	data, err := jsonio.MarshalResult(result, slices.Concat(notes, o.jsonNotes), jsonio.Rewording(withFlags))
	if err != nil {
		return err
	}
	return o.writeBytes(cmd, data)
}

// writeBytes sends data to standard output, or replaces the output file atomically.
func (o *output) writeBytes(cmd *cobra.Command, data []byte) error {
	call := callOf(cmd)
	if call != nil {
		call.Output = data
	}
	if o.file != "" && o.file != "-" {
		defer hideProgress(cmd)() // the file may be /dev/stdout
		return files.Write(o.file, data)
	}
	if call != nil {
		return nil
	}
	_, err := cmd.OutOrStdout().Write(data)
	return err
}

func printNotes(cmd *cobra.Command, notes []string) {
	if call := callOf(cmd); call != nil {
		call.AddNotes(notes)
		return
	}
	for _, note := range notes {
		fmt.Fprintf(cmd.ErrOrStderr(), "note: %s\n", present.Printable(withFlags(note)))
	}
}

// outputs is the flag group of a result of type R that can also be drawn, and perhaps tabulated.
type outputs[R any] struct {
	output
	// words returns the result's notes and its text.
	words func(R) ([]string, present.Text)
	style plot.Style
	saves []func(R) error
}

// register adds the flags for the result, --plot, which draws what, and the flags for the style of every figure.
func (o *outputs[R]) register(cmd *cobra.Command, what string, draw func(R) plot.Figure) {
	o.output.register(cmd)
	o.plotWith(cmd, "plot", what, func(r R, path string) error { return draw(r).With(o.style).Save(path) })
	o.registerStyle(cmd)
}

func (o *outputs[R]) registerStyle(cmd *cobra.Command) { registerFigureStyle(cmd, &o.style) }

// plotWith adds a flag that draws a figure.
func (o *outputs[R]) plotWith(cmd *cobra.Command, name, what string, save func(R, string) error) {
	o.files(cmd, name, "draw "+what+" in `FILE`: .pdf, .svg or .png (repeatable)", plot.CheckPath, save)
	completeFlag(cmd, name, cobra.FixedCompletions([]string{"pdf", "svg", "png"}, cobra.ShellCompDirectiveFilterFileExt))
}

// tableWith adds a flag that writes a table.
func (o *outputs[R]) tableWith(cmd *cobra.Command, name, what string, save func(R, string) error) {
	o.files(cmd, name, "write "+what+" to `FILE`: .csv, .tex, or .yaml for HEPData (repeatable)", table.CheckPath, save)
}

// record adds the flag that writes some tables as a submission for HEPData.
func (o *outputs[R]) record(cmd *cobra.Command, what string, build func(R) table.Record) {
	o.files(cmd, "hepdata", "write "+what+" to `FILE.zip`, as a submission for HEPData", func(path string) error {
		if files.Extension(path) != ".zip" {
			return errors.New("end the name in .zip")
		}
		return nil
	}, func(r R, path string) error {
		return build(present.Styled(r, o.style)).In(o.style.For("", "").Units...).Save(path)
	})
}

// files adds a flag that names files to save the result in. A bad name is refused before any work is done.
func (o *outputs[R]) files(cmd *cobra.Command, name, usage string, check func(string) error, save func(R, string) error) {
	cmd.Flags().Func(name, usage, func(path string) error {
		o.saves = append(o.saves, func(r R) error { return save(r, path) })
		return cmp.Or(check(path), checkFolderOf(path), claim(cmd, name, path))
	})
}

// show writes the result and every file that it can, so that one bad name does not lose a long run.
func (o *outputs[R]) show(cmd *cobra.Command, r R) error {
	defer progress.Begin(cmd.Context(), "writing")()
	notes, text := o.words(present.Styled(r, o.style))
	return errors.Join(o.write(cmd, r, notes, text), o.save(r))
}

func (o *outputs[R]) save(r R) (err error) {
	for _, save := range o.saves {
		err = errors.Join(err, save(r))
	}
	return err
}

// illustrated is outputs for a command whose one figure takes more than its result to draw.
type illustrated struct{ outputs[func() plot.Figure] }

func (o *illustrated) register(cmd *cobra.Command, what string) {
	o.outputs.register(cmd, what, func(draw func() plot.Figure) plot.Figure { return draw() })
}

func (o *illustrated) show(cmd *cobra.Command, result any, notes []string, text present.Text, draw func() plot.Figure) error {
	return errors.Join(o.write(cmd, result, notes, text), o.save(draw))
}

// checkFolderOf reports a file that cannot be written because its folder is missing.
func checkFolderOf(path string) error {
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return fmt.Errorf("there is no folder %q; create it first", filepath.Dir(path))
	}
	return nil
}
