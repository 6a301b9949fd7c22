package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/load"
)

func initCommand() *cobra.Command {
	var out output
	cmd := &cobra.Command{
		Use:   "init [FILE or FOLDER]...",
		Short: "Write a first analysis file for some histograms",
		Long: `Init writes a commented analysis file for the histograms in the given files and
folders, or in the current folder. It guesses channels, samples, signal points and
shape systematics from their names, and marks FIXME what you must fill in.
It never replaces a file.`,
		Example: `  wilks init
  wilks init backgrounds.root zprime_*.root -o search.yaml
  wilks init histograms/ -o -`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if info, err := os.Stat(out.file); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
				return fmt.Errorf("%s already exists; remove it, or choose another name with -o", out.file)
			}
			if len(args) == 0 {
				args = []string{"."}
			}
			draft, err := load.Draft(filepath.Dir(out.file), args...)
			if err == nil {
				err = out.writeBytes(cmd, draft)
			}
			if err == nil && out.file != "-" {
				printNotes(cmd, []string{"wrote " + out.file + "; check its guesses, then run wilks inspect on it"})
			}
			return err
		},
	}
	cmd.Flags().StringVarP(&out.file, "output-file", "o", "analysis.yaml", "the `FILE` to write, or - for standard output")
	return cmd
}
