package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/sample"
)

func dataCommand() *cobra.Command {
	cmd := group("data", "Describe, compare and fit columns of numbers",
		describeCommand(), compareCommand(), efficiencyCommand(), dataFitCommand(), regressCommand(), conjugateCommand())
	cmd.Long = `Data works on columns of numbers. A COLUMN is file.csv:name, a file with one column,
or numbers such as 1.5,2,4. Several columns of one table are file.csv:x,y.
Before a list that starts with a minus sign, put the flags and then --.`
	return cmd
}

// sibling turns a bare name into a column of the file before it.
func sibling(spec string) string {
	if _, err := quantity.List(spec); err == nil && strings.Contains(spec, ",") || strings.Contains(spec, ":") {
		return spec
	}
	return ":" + spec
}

// weightFlags is the flag group that weights the rows of a table.
type weightFlags struct{ weights, counts string }

func (w *weightFlags) register(cmd *cobra.Command) {
	w.registerCounts(cmd)
	cmd.Flags().StringVar(&w.weights, "weights", "", "weight each row by `COLUMN`, as simulated events are")
	cmd.MarkFlagsMutuallyExclusive("weights", "counts")
}

func (w *weightFlags) registerCounts(cmd *cobra.Command) {
	cmd.Flags().StringVar(&w.counts, "counts", "", "take each row as often as `COLUMN` says")
}

// with adds the column of weights, if there is one, to others.
func (w *weightFlags) with(specs []string) []string {
	if spec := w.weights + w.counts; spec != "" {
		return append(slices.Clip(specs), sibling(spec))
	}
	return specs
}

// A dataTable holds columns and their weights.
type dataTable struct {
	*load.Rows
	weights sample.Weights
}

func (w *weightFlags) load(specs ...string) (*dataTable, error) {
	all := w.with(specs)
	rows, err := load.Columns(all...)
	if err != nil {
		return nil, err
	}
	d := &dataTable{Rows: rows}
	if last := len(rows.Columns) - 1; len(all) > len(specs) {
		d.weights = sample.Weights{Values: rows.Columns[last], Counts: w.counts != ""}
		rows.Names, rows.Columns = rows.Names[:last], rows.Columns[:last]
	}
	return d, nil
}

// loadOne reads a single column as a sample.
func (w *weightFlags) loadOne(spec string) (*dataTable, *sample.Sample, error) {
	d, err := w.load(spec)
	if err != nil {
		return nil, nil, err
	}
	if len(d.Columns) != 1 {
		return nil, nil, usageErrorf("give one column, not %d", len(d.Columns))
	}
	s, err := d.sample(0)
	return d, s, err
}

// sample returns a column as a sample, which reorders it.
func (d *dataTable) sample(column int) (*sample.Sample, error) {
	s, err := sample.New(d.Columns[column], d.weights)
	return s, d.about(column, err)
}

// about names a column in an error.
func (d *dataTable) about(column int, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", d.Names[column], err)
	}
	return nil
}

func alternativeFlag(cmd *cobra.Command, target *sample.Alternative) {
	choiceFlag(cmd, target, "alternative", "the departures that the test looks for", "two-sided", "less", "greater")
}

// skipped is the part of a JSON result that counts the rows left out.
type skipped struct {
	Empty int `json:"empty"`
	Text  int `json:"non_numeric"`
}

func (d *dataTable) skipped() skipped { return skipped{d.Empty, d.Text} }
