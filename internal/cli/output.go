package cli

import (
	"fmt"
	"slices"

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
	cmd.Flags().StringVarP(&o.file, "output-file", "o", "", "write the result to `FILE`, not to standard output")
}

// write prints the notes to standard error, then the result: as text, or as JSON.
// The result is a struct or a map with JSON tags. Its JSON gets a format_version and the notes.
func (o *output) write(cmd *cobra.Command, result any, notes []string, text present.Text) error {
	printNotes(cmd, notes)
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
	if o.file != "" && o.file != "-" {
		return files.Write(o.file, data)
	}
	_, err := cmd.OutOrStdout().Write(data)
	return err
}

func printNotes(cmd *cobra.Command, notes []string) {
	for _, note := range notes {
		fmt.Fprintf(cmd.ErrOrStderr(), "note: %s\n", present.Printable(withFlags(note)))
	}
}
