package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/present"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/sample"
)

type comparison struct {
	Tests  []namedTest   `json:"tests"`
	Fisher *discriminant `json:"fisher"`
	// projected holds the discriminant's values in the two samples.
	projected [2]*sample.Sample
	notes     []string
}

type namedTest struct {
	Name string `json:"name"`
	*sample.TTest
}

type discriminant struct {
	sample.Linear
	Separation float64 `json:"separation"`
}

func compareCommand() *cobra.Command {
	var weights weightFlags
	var alternative sample.Alternative
	var out illustrated
	cmd := &cobra.Command{
		Use:   "compare COLUMNS COLUMNS",
		Short: "Welch's test and Fisher's discriminant between two samples",
		Example: `  wilks data compare 5.1,4.9,5.3,5.2 4.7,4.8,5.0 --alternative greater
  wilks data compare signal.csv:pt,eta background.csv:pt,eta --plot fisher.pdf`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var tables [2]*dataTable
			for i, spec := range args {
				if tables[i], err = weights.load(spec); err != nil {
					return err
				}
			}
			c, err := compareTables(tables, alternative)
			if err != nil {
				return err
			}
			return out.show(cmd, c, c.notes, c.text(tables[0].Names), func() plot.Figure {
				if c.Fisher == nil {
					return plot.Single(present.StudentTest(c.Tests[0].TTest))
				}
				return plot.Single(present.Contrast(c.projected, sampleLabels(args), "Fisher discriminant"))
			})
		},
	}
	weights.register(cmd)
	alternativeFlag(cmd, &alternative)
	out.register(cmd, "the discriminant in both samples")
	return cmd
}

// sampleLabels names the two samples in a legend.
func sampleLabels(specs []string) [2]string {
	labels := [2]string{"First sample", "Second sample"}
	for i, spec := range specs {
		if !namesMemory(strings.TrimSuffix(spec, ":")) {
			labels[i] = spec
		}
	}
	return labels
}

func compareTables(tables [2]*dataTable, alternative sample.Alternative) (*comparison, error) {
	a, b := tables[0], tables[1]
	if len(a.Columns) != len(b.Columns) {
		return nil, usageErrorf("give as many columns of the second sample as of the first")
	}
	c := &comparison{notes: slices.Concat(a.Notes, b.Notes)}
	if err := c.discriminate(tables); err != nil {
		c.notes = append(c.notes, "there is no Fisher discriminant: "+err.Error())
	}
	for i, name := range a.Names {
		first, err := a.sample(i)
		if err != nil {
			return nil, err
		}
		second, err := b.sample(i)
		if err != nil {
			return nil, err
		}
		test, err := sample.CompareMeans(first, second, alternative)
		if err != nil {
			return nil, a.about(i, err)
		}
		c.Tests = append(c.Tests, namedTest{name, test})
	}
	return c, nil
}

func (c *comparison) discriminate(tables [2]*dataTable) (err error) {
	var joints [2]*sample.Joint
	for i, d := range tables {
		if joints[i], err = sample.NewJoint(d.Columns, d.weights); err != nil {
			return err
		}
	}
	f, separation, err := sample.Fisher(joints[0], joints[1])
	if err != nil {
		return err
	}
	for i, d := range tables {
		if c.projected[i], err = sample.New(f.Apply(d.Columns), d.weights); err != nil {
			return err
		}
	}
	c.Fisher = &discriminant{f, separation}
	return nil
}

func (c *comparison) text(names []string) (t present.Text) {
	for _, test := range c.Tests {
		t.Section(append(present.Text{{test.Name + ": the first sample less the second"}}, present.TTestText(test.TTest)...))
	}
	if c.Fisher != nil {
		t.Section(present.FisherText(names, c.Fisher.Linear, c.Fisher.Separation))
	}
	return t
}
