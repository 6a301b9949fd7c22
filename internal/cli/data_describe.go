package cli

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/present"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/sample"
)

// A view is a way to draw a column.
type view int

const (
	histogramView view = iota
	cdfView
	ccdfView
	seriesView
	testView
)

type describeFlags struct {
	weightFlags
	options     sample.DescribeOptions
	testMean    float64
	alternative sample.Alternative
	categories  bool
	view        view
	bins        int
	out         illustrated
}

func describeCommand() *cobra.Command {
	var f describeFlags
	cmd := &cobra.Command{
		Use:   "describe COLUMN...",
		Short: "Moments, percentiles, outliers, intervals and correlations",
		Long: `Describe gives the statistics of each column, and the covariance of several.
For two samples and their Fisher discriminant see wilks data compare, and for passed out of total wilks data efficiency.`,
		Example: `  wilks data describe 9.79,9.82,9.81,9.85 --test-mean 9.81
  wilks data describe events.csv:mass --weights w --plot mass.pdf
  wilks data describe events.csv:mass,pt`,
		Args: cobra.MinimumNArgs(1),
		RunE: f.run,
	}
	f.register(cmd)
	levelFlag(cmd, &f.options.CL, "0.95")
	cmd.Flags().Float64SliceVar(&f.options.Percentiles, "percentiles", nil, "the `PERCENTS` to give (default 5,25,50,75,95)")
	cmd.Flags().Lookup("percentiles").DefValue = ""
	numberFlag(cmd, &f.testMean, "test-mean", "test whether the mean is `M`")
	alternativeFlag(cmd, &f.alternative)
	cmd.Flags().BoolVar(&f.categories, "categories", false, "count the cells as labels, even if some are numbers")
	choiceFlag(cmd, &f.view, "show", "what --plot draws", "histogram", "cdf", "ccdf", "series", "test")
	cmd.Flags().IntVar(&f.bins, "bins", 0, "draw the histogram in `N` bins")
	f.out.register(cmd, "each column")
	return cmd
}

// described is the result for one column, or for several with their covariance.
type described struct {
	*describedColumn
	Columns []*describedColumn `json:"columns,omitempty"`
	*sample.Joint
	skipped
}

// categorised is the result for a column of labels.
type categorised struct {
	Name        string                     `json:"name"`
	Mode        string                     `json:"mode"`
	Frequencies []sample.Frequency[string] `json:"frequencies"`
	skipped
}

// A describedColumn holds all that is said of one column.
type describedColumn struct {
	Name string `json:"name"`
	*sample.Description
	Test       *sample.TTest      `json:"test,omitempty"`
	Efficiency *sample.Efficiency `json:"efficiency,omitempty"`
	Histogram  plottedHistogram   `json:"histogram"`
	panel      plot.Panel
}

type plottedHistogram struct {
	Edges  []float64 `json:"edges"`
	Counts []float64 `json:"counts"`
}

const maxPlottedBins = 10000

func (f *describeFlags) run(cmd *cobra.Command, args []string) error {
	switch {
	case math.IsNaN(f.testMean) && (f.view == testView || cmd.Flags().Changed("alternative")):
		return usageErrorf("give the mean to test, with --test-mean")
	case f.bins < 0 || f.bins > maxPlottedBins:
		return usageErrorf("--bins takes from 1 to %d", maxPlottedBins)
	case f.categories:
		return f.runCategories(cmd, args)
	}
	d, err := f.load(args...)
	if errors.Is(err, load.ErrNoNumbers) && len(args) == 1 && !strings.HasPrefix(args[0], "-") && math.IsNaN(f.testMean) {
		if f.runCategories(cmd, args) == nil {
			return nil
		}
	}
	if err != nil {
		return err
	}
	var joint *sample.Joint
	if len(d.Columns) > 1 {
		if joint, err = sample.NewJoint(d.Columns, d.weights); err != nil {
			return err
		}
	}
	columns := make([]*describedColumn, len(d.Columns))
	for i := range columns {
		if columns[i], err = f.describe(d, i); err != nil {
			return err
		}
	}
	return f.write(cmd, d, columns, joint)
}

func (f *describeFlags) describe(d *dataTable, i int) (*describedColumn, error) {
	c := &describedColumn{Name: d.Names[i]}
	if f.view == seriesView { // before the sample reorders the values
		c.panel = present.TimeSeries(d.Columns[i], c.Name)
	}
	s, err := d.sample(i)
	if err != nil {
		return nil, err
	}
	if c.Description, err = s.Describe(f.options); err != nil {
		return nil, err
	}
	if !math.IsNaN(f.testMean) {
		if c.Test, err = s.TestMean(f.testMean, f.alternative); err != nil {
			return nil, d.about(i, err)
		}
	}
	if s.Min() >= 0 && s.Max() <= 1 && s.Whole() && f.weights == "" {
		c.Efficiency, _ = sample.NewEfficiency(int(math.Round(c.Mean*c.EffectiveN)), int(math.Round(c.EffectiveN)), c.CL) // nil without trials
	}
	h := s.Histogram(s.Edges(f.bins))
	c.Histogram = plottedHistogram{h.Edges, h.Sums}
	switch {
	case len(f.out.saves) == 0:
	case f.view == histogramView:
		c.panel = present.Density(s, f.bins, c.Name, nil, "")
	case f.view == cdfView || f.view == ccdfView:
		c.panel = present.EmpiricalCDF(s, c.Name, f.view == ccdfView)
	case f.view == testView:
		c.panel = present.StudentTest(c.Test)
	}
	return c, nil
}

func (f *describeFlags) write(cmd *cobra.Command, d *dataTable, columns []*describedColumn, joint *sample.Joint) error {
	var panels []plot.Panel
	var text present.Text
	for _, c := range columns {
		panels, f.out.jsonNotes = append(panels, c.panel), append(f.out.jsonNotes, c.missing()...)
		text.Section(c.text())
	}
	result := described{columns[0], nil, joint, d.skipped()}
	if joint != nil {
		result.describedColumn, result.Columns = nil, columns
		text.Section(present.MatrixText("Covariance", d.Names, joint.Covariance))
		text.Section(present.MatrixText("Correlation", d.Names, joint.Correlation))
	}
	return f.out.show(cmd, result, d.Notes, text, func() plot.Figure { return plot.Gallery(panels...) })
}

// missing says why some statistics do not exist.
func (c *describedColumn) missing() (notes []string) {
	if math.IsNaN(c.Mode) {
		notes = append(notes, c.Name+": no value occurs twice, so there is no mode")
	}
	if math.IsNaN(c.Gini) {
		notes = append(notes, c.Name+": there is no Gini coefficient, as a value is negative or all are zero")
	}
	if math.IsNaN(c.Std + c.Skewness) {
		notes = append(notes, c.Name+": too few values differ for every statistic of spread and shape to exist")
	}
	return notes
}

func (c *describedColumn) text() present.Text {
	t := present.DescriptionText(c.Name, c.Description)
	if c.Efficiency != nil {
		t.Add(present.EfficiencyText(c.Efficiency))
	}
	if c.Test != nil {
		t.Add(present.TTestText(c.Test))
	}
	if 2*float64(len(c.Frequencies)) <= c.EffectiveN {
		t.Section(present.FrequencyText(c.Frequencies))
	}
	return t
}

func (f *describeFlags) runCategories(cmd *cobra.Command, args []string) error {
	if len(args) > 1 {
		return usageErrorf("--categories takes one column")
	}
	counts, rows, err := load.Categories(f.with(args)...)
	if err != nil {
		return err
	}
	if !f.categories {
		rows.Notes = append(rows.Notes, "no cell is a number, so the cells are counted as labels")
	}
	list, name := sample.Categories(counts), rows.Names[0]
	result := categorised{name, list[0].Value, list, skipped{rows.Empty, rows.Text}}
	text := present.Text{{fmt.Sprintf("%s: %d categories", name, len(list))}}
	text.Section(present.FrequencyText(list))
	return f.out.show(cmd, result, rows.Notes, text, func() plot.Figure { return plot.Single(present.Shares(list, name)) })
}
