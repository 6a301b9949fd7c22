package cli

import (
	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/present"
)

func inspectCommand() *cobra.Command {
	var in modelInput
	var out output
	cmd := &cobra.Command{
		Use:   "inspect [FILE...]",
		Short: "Show what is in a file",
		Long: `Inspect lists a model's channels, bins, samples, parameters and measurements,
a patchset's signal points, or the histograms in a file. It fits nothing, so it
also works on a workspace that has no signal.`,
		Example: `  wilks inspect workspace.json
  wilks inspect workspace.json --patch signal.json --json
  wilks inspect patchset.json.gz
  wilks inspect histograms.root`,
		RunE: func(cmd *cobra.Command, args []string) error {
			contents, err := in.inspect(args)
			if err != nil {
				return err
			}
			summary := contents.Summary()
			return out.write(cmd, summary, summary.Notes, present.SummaryText(summary))
		},
	}
	in.register(cmd)
	out.register(cmd)
	return cmd
}

func (in *modelInput) inspect(args []string) (*load.Contents, error) {
	if len(args) == 0 {
		m, err := in.load(args)
		if in.kept() != nil {
			return &load.Contents{Format: "model", Model: m}, err
		}
		return &load.Contents{Format: "histograms", Model: m}, err
	}
	options, err := in.fileOptions(args)
	if err != nil {
		return nil, err
	}
	return load.InspectJoined(args, options)
}
