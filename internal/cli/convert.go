package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/export"
	"github.com/wilks-hep/wilks/model"
)

func convertCommand() *cobra.Command {
	var in modelInput
	var out modelOutput
	cmd := &cobra.Command{
		Use:   "convert [FILE...]",
		Short: "Write a model as a pyhf workspace or as HS3",
		Long: `Convert writes any model that wilks reads, after patches and other changes, as a
pyhf workspace or as HS3. Each way in which the new file differs from the model
gets a note, and a last one says if that can change a result.`,
		Example: `  wilks convert config/example.xml -o workspace.json
  wilks convert datacard.txt --mass 125 --to hs3 -o model.json
  wilks convert background.json --patch signal.json -o patched.json
  wilks convert --signal 12,11 --background 50,52 --background-error 3,7 --data 51,48`,
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := in.load(args)
			if err != nil {
				return err
			}
			return out.writeModel(cmd, m, "give wilks the original")
		},
	}
	in.register(cmd)
	out.register(cmd)
	return cmd
}

// modelOutput is the flag group of the commands whose result is a model.
type modelOutput struct {
	output
	format export.Format
}

func (o *modelOutput) register(cmd *cobra.Command) {
	choiceFlag(cmd, &o.format, "to", "the format to write", "pyhf", "hs3")
	o.registerFile(cmd)
	cmd.Flags().BoolVar(&o.json, "json", false, "has no effect, as both formats are JSON")
}

// writeModel writes a model. The remedy is what to do if the format cannot hold it exactly.
func (o *modelOutput) writeModel(cmd *cobra.Command, m *model.Model, remedy string) error {
	result, err := export.Model(m, o.format)
	if err != nil {
		return err
	}
	printNotes(cmd, slices.Concat(m.Notes, result.Changes))
	if !result.Exact {
		printNotes(cmd, []string{"the file only approximates the model, so its fits and limits will differ; for exact ones, " + remedy})
	}
	return o.writeBytes(cmd, result.Text)
}
