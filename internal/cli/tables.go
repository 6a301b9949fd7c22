package cli

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/internal/format/export"
	"github.com/wilks-hep/wilks/internal/report/tables"
)

// tableFiles is the value of a flag that names tables. A bad name is refused before any work is done.
type tableFiles []string

func (f *tableFiles) register(cmd *cobra.Command, name, what string) {
	cmd.Flags().Var(f, name, "write "+what+" to `FILE`: .csv, .tex, or .yaml for HEPData (repeatable)")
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
