package cli

import (
	"maps"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/model"
)

// dataFlags is the flag group that hides a model's data, or replaces them by Asimov data.
// A command that does not register it leaves the data alone.
type dataFlags struct {
	cmd       *cobra.Command
	blind     []string
	mu        *float64
	values    map[string]float64
	nuisances int // 0 for nominal, 1 for fitted
	// fixAtBest holds the patterns of --fix PATTERN=best.
	fixAtBest []string
	// predicts makes blinding leave only expected results, as for a model without data.
	predicts bool
}

// register adds the flags to a command that fits, and can leave channels out.
func (d *dataFlags) register(cmd *cobra.Command) {
	d.registerBlinding(cmd)
	d.registerTruth(cmd, "asimov", "replace the data by the prediction for `MU` in every parameter of interest, or for values such as c1=0.5,c2=0")
}

// registerTruth adds the flag that says what simulated data come from.
func (d *dataFlags) registerTruth(cmd *cobra.Command, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) (err error) {
		if strings.Contains(text, "=") {
			return parameterValues{&d.values}.Set(text)
		}
		mu, err := quantity.Number(text)
		d.mu = &mu
		return err
	})
}

// registerForTests adds them to a command whose answer needs every channel.
func (d *dataFlags) registerForTests(cmd *cobra.Command) {
	d.register(cmd)
	d.predicts = true
}

func (d *dataFlags) registerBlinding(cmd *cobra.Command) {
	d.registerPatterns(cmd)
	choiceFlag(cmd, &d.nuisances, "nuisances", "the nuisance parameters of simulated data; fitted ones come from the data that are not blinded", "nominal", "fitted")
}

// registerPatterns adds --blind alone.
func (d *dataFlags) registerPatterns(cmd *cobra.Command) {
	d.cmd = cmd
	cmd.Flags().StringSliceVar(&d.blind, "blind", nil, "never use or show the data of the channels that match these `PATTERNS`")
}

func (d *dataFlags) fitted() bool { return d.nuisances == 1 }

func (d *dataFlags) truth(m *model.Model) infer.Truth {
	truth := infer.Truth{Values: infer.Hypothesis{}, Fitted: d.fitted()}
	for _, name := range m.POIs() {
		if d.mu != nil {
			truth.Values[name] = *d.mu
		}
	}
	maps.Copy(truth.Values, d.values)
	return truth
}

// apply blinds first, so that no later step sees those data, and finds the best fit in the data that the command gets.
func (d *dataFlags) apply(m *model.Model) (*model.Model, error) {
	if d.cmd == nil {
		return m, nil
	}
	ctx, flags := d.cmd.Context(), d.cmd.Flags()
	if flags.Changed("blind") && len(d.blind) == 0 {
		return nil, usageErrorf("--blind is empty; name the channels to blind, such as 'SR*'")
	}
	isAsimov, blinded := flags.Changed("asimov"), len(d.blind) > 0 || m.HasBlinded()
	if flags.Lookup("asimov") != nil && !isAsimov && flags.Changed("nuisances") && !blinded {
		return nil, usageErrorf("--nuisances is for Asimov data; add --asimov MU")
	}
	m, err := m.WithBlinded(d.blind...)
	if err == nil && isAsimov {
		m, err = infer.Asimov(ctx, m, d.truth(m))
	}
	if err == nil {
		m, err = infer.FixAtBest(ctx, m, d.fixAtBest...)
	}
	if err == nil && !isAsimov && d.predicts && blinded && flags.Lookup("asimov") != nil {
		return d.forExpectations(m)
	}
	return m, err
}

// forExpectations drops a blinded model's data. By default the open channels first fit its nuisance parameters.
func (d *dataFlags) forExpectations(m *model.Model) (*model.Model, error) {
	flags, fitted := d.cmd.Flags(), m.HasOpenData()
	if flags.Changed("nuisances") {
		fitted = d.fitted()
	} else if flag := flags.Lookup("expected"); flag != nil && flag.Value.String() == infer.PreFit.String() {
		fitted = false
	}
	return infer.WithoutData(d.cmd.Context(), m, fitted)
}

// applyToGrid is apply for each point of a grid, whose results need every channel.
func (d dataFlags) applyToGrid(grid *model.Grid) {
	d.predicts = true
	for i, point := range grid.Points {
		grid.Points[i].Model = func() (*model.Model, error) {
			m, err := point.Model()
			if err != nil {
				return nil, err
			}
			return d.apply(m)
		}
	}
}
