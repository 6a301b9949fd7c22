package cli

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/model"
)

type combineFlags struct {
	options                                   model.CombineOptions
	mass                                      string
	dropChannels, dropSamples, dropParameters []string
}

func combineCommand() *cobra.Command {
	var f combineFlags
	var out modelOutput
	cmd := &cobra.Command{
		Use:   "combine [LABEL=]FILE...",
		Short: "Join models into one, and prune or rename their parts",
		Long: `Combine joins models of any formats whose channels hold different events.
Parameters of one name become one parameter, except for per-bin statistical
errors. A label goes before the names of its file's channels. Renaming comes
after labels, and dropping last. With one file, it only renames and drops.

The result is a pyhf workspace or HS3, and neither holds every datacard exactly.
A note says when it is an approximation.`,
		Example: `  wilks combine electrons.json muons.json -o both.json
  wilks combine run2=a.json run3=b.json --separate lumi -o both.json
  wilks combine a.json b.json --rename-parameter mu_SIG=mu -o both.json
  wilks combine workspace.json --drop-parameters 'JET_*' --rename-channel SR1=SR -o pruned.json`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := f.combine(args)
			if err != nil {
				return err
			}
			return out.writeModel(cmd, m, "join datacards with Combine's combineCards.py, and write other models as HS3")
		},
	}
	flags, rename := cmd.Flags(), &f.options.Rename
	flags.StringSliceVar(&f.options.Separate, "separate", nil, "let each file keep its own parameters that match these `PATTERNS`")
	flags.Func("rename-channel", "rename a channel, `OLD=NEW` (repeatable)", addRenaming(&rename.Channels))
	flags.Func("rename-sample", "rename a sample, `OLD=NEW` (repeatable)", addRenaming(&rename.Samples))
	flags.Func("rename-parameter", "rename a parameter, `OLD=NEW`; taking another's name correlates the two (repeatable)", addRenaming(&rename.Parameters))
	flags.StringSliceVar(&f.dropChannels, "drop-channels", nil, "leave out the channels that match these `PATTERNS`")
	flags.StringSliceVar(&f.dropSamples, "drop-samples", nil, "leave out the samples that match these `PATTERNS`")
	flags.StringSliceVar(&f.dropParameters, "drop-parameters", nil, "leave out the parameters that match these `PATTERNS`, with their modifiers")
	flags.StringVar(&f.options.POI, "poi", "", "the `NAME` of the parameter of interest, if the files differ")
	flags.StringVar(&f.mass, "mass", "", "the value `M` of a datacard's $MASS")
	out.register(cmd)
	return cmd
}

func addRenaming(names *map[string]string) func(string) error {
	*names = make(map[string]string)
	return func(setting string) error {
		old, renamed, _ := strings.Cut(setting, "=")
		if old == "" || renamed == "" || (*names)[old] != "" {
			return errors.New("write OLD=NEW, once for each old name")
		}
		(*names)[old] = renamed
		return nil
	}
}

func (f *combineFlags) combine(args []string) (m *model.Model, err error) {
	parts := make([]model.Part, len(args))
	for i, path := range args {
		parts[i].Label, path = cutLabel(path)
		if parts[i].Model, err = load.Model(path, load.Options{Mass: f.mass}); err != nil {
			return nil, err
		}
	}
	if m, err = model.Combine(parts, f.options); err != nil {
		return nil, err
	}
	if m, err = m.WithoutChannels(f.dropChannels...); err != nil {
		return nil, err
	}
	if m, err = m.WithoutSamples(f.dropSamples...); err != nil {
		return nil, err
	}
	return m.WithoutParameters(f.dropParameters...)
}

// cutLabel splits LABEL=FILE, unless the whole is the name of a file.
func cutLabel(arg string) (label, path string) {
	label, path, found := strings.Cut(arg, "=")
	if _, err := os.Stat(arg); err == nil || !found {
		return "", arg
	}
	return label, path
}
