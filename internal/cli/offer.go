package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/present"
)

// offer adds the flags for the result and the style, and one for each figure and table of the kinds of result that the command gives.
func (o *outputs[R]) offer(cmd *cobra.Command, kinds ...*present.Kind) {
	o.output.register(cmd)
	o.registerStyle(cmd)
	for _, kind := range kinds {
		for i, f := range kind.Figures {
			if flag := flagFor("plot", i, f.Name); cmd.Flags().Lookup(flag) == nil {
				about := f.About
				if f.ByChannel() {
					about += " (each channel if the name has " + present.ChannelPlaceholder + ")"
				}
				o.plotWith(cmd, flag, about, func(r R, path string) error { return o.saveFigure(cmd, r, flag, f.Name, path) })
			}
		}
		for i, t := range kind.Tables {
			if flag := flagFor("table", i, t.Name); cmd.Flags().Lookup(flag) == nil {
				o.tableWith(cmd, flag, t.About, func(r R, path string) error { return o.saveTable(cmd, r, flag, t.Name, path) })
			}
		}
	}
}

// flagFor gives the first figure or table of a kind the bare word.
func flagFor(word string, index int, name string) string {
	if index == 0 {
		return word
	}
	return word + "-" + name
}

func (o *outputs[R]) saveFigure(cmd *cobra.Command, result any, flag, name, path string) error {
	kind := present.KindOf(result)
	i := slices.IndexFunc(kind.Figures, func(f present.NamedFigure) bool { return f.Name == name })
	if i < 0 {
		return errNotOffered(flag)
	}
	figure := kind.Figures[i]
	if err := figure.Check(result); err != nil {
		printNotes(cmd, []string{fmt.Sprintf("%s does not show what --%s asks of the result: %v", path, flag, err)})
	}
	style := figure.SharedStyle(result, o.style)
	if !cmd.Flags().Changed("plot") { // The ranges and scales can then be meant for no other figure.
		style.X, style.Y = o.style.X, o.style.Y
	}
	return figure.Save(result, style, path)
}

func (o *outputs[R]) saveTable(cmd *cobra.Command, result any, flag, name, path string) error {
	kind := present.KindOf(result)
	i := slices.IndexFunc(kind.Tables, func(t present.NamedTable) bool { return t.Name == name })
	if i < 0 {
		return errNotOffered(flag)
	}
	t, err := kind.Tables[i].Styled(result, o.style, path)
	if err != nil {
		return usageErrorf("--%s cannot be written from this result: %w", flag, err)
	}
	if t.Rows() == 0 {
		printNotes(cmd, []string{path + " has only a header, as the result has no rows for --" + flag})
	}
	return t.Save(path)
}

// errNotOffered is for a command that gives one kind of result for one signal, and another for a grid.
func errNotOffered(flag string) error {
	return fmt.Errorf("--%s needs several signal points; give a grid of them", flag)
}
