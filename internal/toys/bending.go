package toys

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/internal/parallel"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/mc"
)

// Bending measures how far a likelihood is from linear between two hypotheses, which are fits to the same data.
// Were it linear, each toy's profile likelihood ratio would equal the simple ratio of the two densities.
// Bending returns the mean and the spread of the difference, in standard deviations of the ratio.
func Bending(ctx context.Context, l likelihood.Likelihood, hypotheses [2][]float64, threads int) (bias, spread float64, err error) {
	const fewest, most, precision = 16, 64, 0.03
	laws := [2]likelihood.Distribution{l.Distribution(hypotheses[0]), l.Distribution(hypotheses[1])}
	separation := laws[0].Contrast(laws[1]).Separation()
	fitters := make([]*profile.Fitter, parallel.Workers(threads))
	differences := make([]float64, most)
	for done, n := 0, fewest; ; done, n = n, 2*n {
		err := parallel.For(ctx, threads, n-done, func(worker, i int) error {
			if fitters[worker] == nil {
				fitters[worker] = profile.NewFitter(l)
				fitters[worker].Options = minimize.Options{Tolerance: 1e-4, Quick: true}
			}
			f := fitters[worker]
			f.SetData(laws[i%2].Draw(nil, mc.Stream(0, uint64(done+i))))
			differences[done+i] = (gain(f, hypotheses[1]) - gain(f, hypotheses[0])) / separation
			return nil
		})
		bias, spread = stat.MeanStdDev(differences[:n], nil)
		if err != nil || n == most || !(spread > precision*math.Sqrt(float64(n))) {
			return bias, spread, err
		}
	}
}

// gain returns how much profiling the nuisance parameters lowers the objective from x, or NaN if the fit fails.
func gain(f *profile.Fitter, x []float64) float64 {
	before := f.Value(x)
	after, _, _ := f.Fixed(slices.Clone(x), f.Likelihood.POI())
	return before - after
}
