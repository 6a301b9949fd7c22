package cli

import (
	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/model"
)

// dataFlags is the flag group that hides a model's data, or replaces them by Asimov data.
// A command that does not register it leaves the data alone.
type dataFlags struct {
	cmd       *cobra.Command
	blind     []string
	mu        float64
	nuisances int // 0 for nominal, 1 for fitted
	// predicts makes blinding stand for background-only Asimov data, from the fit to the other channels.
	predicts bool
}

// register adds the flags to a command that fits, and can leave channels out.
func (d *dataFlags) register(cmd *cobra.Command) {
	d.registerBlinding(cmd)
	cmd.Flags().Float64Var(&d.mu, "asimov", 0, "replace the data by the prediction for the signal strength `MU`")
}

// registerForTests adds them to a command whose answer needs every channel.
func (d *dataFlags) registerForTests(cmd *cobra.Command) {
	d.register(cmd)
	d.predicts = true
}

func (d *dataFlags) registerBlinding(cmd *cobra.Command) {
	d.cmd = cmd
	cmd.Flags().StringSliceVar(&d.blind, "blind", nil, "never use or show the data of the channels that match these `PATTERNS`")
	choiceFlag(cmd, &d.nuisances, "nuisances", "the nuisance parameters of simulated data; fitted ones come from the data that are not blinded", "nominal", "fitted")
}

func (d *dataFlags) truth() infer.Truth { return infer.Truth{Mu: d.mu, Fitted: d.nuisances == 1} }

func (d *dataFlags) apply(m *model.Model) (*model.Model, error) {
	if d.cmd == nil {
		return m, nil
	}
	flags, truth := d.cmd.Flags(), d.truth()
	if flags.Changed("blind") && len(d.blind) == 0 {
		return nil, usageErrorf("--blind is empty; name the channels to blind, such as 'SR*'")
	}
	m, err := m.WithBlinded(d.blind...)
	switch {
	case err != nil || flags.Lookup("asimov") == nil:
		return m, err
	case flags.Changed("asimov"):
	case d.predicts && len(d.blind) > 0 && m.HasData():
		truth.Fitted = truth.Fitted || !flags.Changed("nuisances") && m.HasOpenData()
	case flags.Changed("nuisances"):
		return nil, usageErrorf("--nuisances is for Asimov data; add --asimov MU")
	default:
		return m, nil
	}
	return infer.Asimov(d.cmd.Context(), m, truth)
}
