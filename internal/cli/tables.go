package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wilks-hep/wilks/internal/format/export"
	"github.com/wilks-hep/wilks/internal/report/tables"
)

// tableFiles is the value of a flag that names tables. A bad name is refused before any work is done.
type tableFiles []string

func (f *tableFiles) register(cmd *cobra.Command, name, what string) {
	cmd.Flags().Var(f, name, "write "+what+" to `FILE`: .csv, .tex, or .yaml for HEPData (repeatable)")
	earlier := cmd.PreRunE
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		if err := f.checkApartFrom(cmd, args); err != nil || earlier == nil {
			return err
		}
		return earlier(cmd, args)
	}
}

// checkApartFrom refuses to replace an input that the command line names: analysis files and signal tables end as tables do.
func (f *tableFiles) checkApartFrom(cmd *cobra.Command, args []string) error {
	inputs := slices.Clone(args)
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			inputs = append(inputs, list.GetSlice()...)
		} else if !isPresentation(flag.Name) {
			inputs = append(inputs, flag.Value.String())
		}
	})
	for _, path := range *f {
		table, _ := os.Stat(path)
		for _, input := range inputs {
			file, _, _ := strings.Cut(input, ":")
			if info, _ := os.Stat(file); os.SameFile(info, table) {
				return fmt.Errorf("the table %q would replace an input; give it another name", path)
			}
		}
	}
	return nil
}

func (f *tableFiles) String() string { return strings.Join(*f, ",") }
func (f *tableFiles) Type() string   { return "FILE" }

func (f *tableFiles) Set(path string) error {
	*f = append(*f, path)
	return cmp.Or(export.CheckPath(path), checkFolderOf(path))
}

// save writes the table to each file. It calls build only if there is one.
func (f tableFiles) save(build func() export.Table) (err error) {
	for _, path := range f {
		err = errors.Join(err, tables.Save(build(), path))
	}
	return err
}
