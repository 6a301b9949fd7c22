package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/model"
)

type combineFlags struct {
	options                     load.Options
	dropSamples, dropParameters []string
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
A note says when it is an approximation. Every other command joins its files in
the same way, and exactly, so none needs this one first.`,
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
			return out.writeModel(cmd, m, "give the files themselves to any other command, which joins them exactly")
		},
	}
	flags, rename := cmd.Flags(), &f.options.Rename
	registerJoin(cmd, &f.options)
	flags.Func("rename-channel", "rename a channel, `OLD=NEW` (repeatable)", addRenaming(&rename.Channels))
	flags.Func("rename-sample", "rename a sample, `OLD=NEW` (repeatable)", addRenaming(&rename.Samples))
	flags.StringSliceVar(&f.options.DropChannels, "drop-channels", nil, "leave out the channels that match these `PATTERNS`")
	flags.StringSliceVar(&f.dropSamples, "drop-samples", nil, "leave out the samples that match these `PATTERNS`")
	flags.StringSliceVar(&f.dropParameters, "drop-parameters", nil, "leave out the parameters that match these `PATTERNS`, with their modifiers")
	flags.StringVar(&f.options.POI, "poi", "", "the `NAMES` of the parameters of interest, if the files differ")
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

func (f *combineFlags) combine(args []string) (*model.Model, error) {
	m, err := load.Join(args, f.options)
	if err != nil {
		return nil, err
	}
	if m, err = m.WithoutSamples(f.dropSamples...); err != nil {
		return nil, err
	}
	return m.WithoutParameters(f.dropParameters...)
}

// registerJoin adds the flags that say how the files of any command are joined.
func registerJoin(cmd *cobra.Command, o *load.Options) {
	flags := cmd.Flags()
	flags.StringVar(&o.Mass, "mass", "", "the value `M` of a datacard's $MASS; for a grid, also M1,M2 or LOW:HIGH:STEP")
	flags.StringSliceVar(&o.Separate, "separate", nil, "let each file keep its own parameters that match these `PATTERNS`")
	flags.Func("rename-parameter", "rename a parameter, `OLD=NEW`; taking another's name correlates the two (repeatable)", addRenaming(&o.Rename.Parameters))
}

func unlabelled(args []string) []string {
	paths := make([]string, len(args))
	for i, arg := range args {
		_, paths[i] = load.CutLabel(arg)
	}
	return paths
}
