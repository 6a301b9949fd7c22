package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/model"
	"github.com/wilks-hep/wilks/present"
)

func validateCommand() *cobra.Command {
	var q question[infer.ValidateOptions, *infer.ValidateResult]
	q.call = func(ctx context.Context, m *model.Model, options infer.ValidateOptions) (*infer.ValidateResult, error) {
		options.Truth = q.in.data.truth(m)
		options.Truth.Mu = 1
		for _, p := range m.Parameters {
			if _, named := q.in.data.values[p.Name]; p.Fixed && !named && m.OtherPOIs != nil {
				delete(options.Truth.Values, p.Name) // a single number is for the free ones
			}
		}
		return infer.Validate(ctx, m, options)
	}
	var truth string
	cmd := &cobra.Command{
		Use:   "validate [FILE...]",
		Short: "Does the fit recover an injected signal?",
		Long: `Validate injects a signal into toys, fits each as wilks fit does, and gives the bias of
each parameter of interest, its variance beside the Cramer-Rao bound, its pulls, and
the coverage of its profile intervals. The toys may come from another model.`,
		Example: `  wilks validate --signal 12,11 --background 50,52 --background-error 3,7 --inject 2
  wilks validate workspace.json --toys 5000 --nuisances fitted --plot toys.pdf
  wilks validate eft.yaml --inject c1=0.5,c2=0 --truth other_generator.yaml`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if cmd.Flags().Changed("truth") {
				if q.options.Model, err = q.in.loadTruth(truth, args); err != nil {
					return err
				}
			}
			return q.ask(cmd, args, "toys", &q.options.Progress)
		},
	}
	q.in.register(cmd)
	q.in.data.registerBlinding(cmd)
	q.in.data.registerTruth(cmd, "inject", "throw the toys at `MU` in every parameter of interest, or at values such as c1=0.5,c2=0 (default: 1 for a signal strength, else the start)")
	cmd.Flags().StringVar(&truth, "truth", "", "throw the toys from the model in `FILE`, which has the same channels")
	cmd.Flags().IntVar(&q.options.Toys, "toys", 0, "throw `N` toys (default: 200 to 10000, by the model's size)")
	registerRandomness(cmd, &q.options.Seed, &q.options.Threads)
	q.out.words = func(r *infer.ValidateResult) ([]string, present.Text) { return r.Notes, present.ValidationText(r) }
	q.out.offer(cmd, present.ValidateKind)
	return cmd
}

// loadTruth reads a second model. The flags that choose a signal apply to it, and those that change parameters or channels do not.
func (in *modelInput) loadTruth(path string, args []string) (*model.Model, error) {
	o := in.options
	if len(args) > 0 {
		if err := in.histograms.addSignal(&o); err != nil {
			return nil, err
		}
	}
	return load.Model(path, load.Options{
		Patchset: o.Patchset, SignalTable: o.SignalTable, Point: o.Point, Patches: o.Patches, Measurement: o.Measurement,
		Mass: o.Mass, Signal: o.Signal, Scales: o.Scales, POI: o.POI, Separately: true,
	})
}
