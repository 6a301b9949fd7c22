package profile

import (
	"math"
	"slices"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/minimize"
	"github.com/wilks-hep/wilks/mc"
)

// unfold tries the objective's folds from a minimum at x, and moves to any lower one.
func (f *Fitter) unfold(x []float64, value float64) float64 {
	const mostTried = 8
	copy(f.slopes, f.minimizer.Gradient())
	f.Unfolded = -1
	folded, ok := f.Objective.(likelihood.Folded)
	if !ok {
		return value
	}
	f.folds, f.tried = append(f.folds[:0], folded.Folds()...), f.tried[:0]
	for len(f.folds) > 0 && len(f.tried) < mostTried {
		fold := f.folds[0]
		f.folds = slices.Delete(f.folds, 0, 1)
		if f.Lower[fold.Parameter] == f.Upper[fold.Parameter] || slices.Contains(f.tried, fold.Parameter) {
			continue
		}
		f.tried, f.other = append(f.tried, fold.Parameter), append(f.other[:0], x...)
		f.other[fold.Parameter] = fold.Value
		if lower, found := f.descendBelow(f.other, value); found {
			value, f.Unfolded = lower, fold.Parameter
			copy(x, f.other)
			copy(f.slopes, f.minimizer.Gradient())
			f.folds = append(f.folds[:0], folded.Folds()...)
		}
	}
	return value
}

// descendBelow fits roughly from x, and goes on to a proper fit only if that ends below value.
func (f *Fitter) descendBelow(x []float64, value float64) (lower float64, found bool) {
	const rough = 1e-4
	summary := f.minimize(x, minimize.Options{Tolerance: rough, Quick: true})
	if f.Options.Warm = summary.Status == minimize.Converged; !f.Options.Warm || summary.Value > value-rough {
		return 0, false
	}
	summary = f.minimize(x, f.Options)
	f.Options.Warm = summary.Status == minimize.Converged
	return summary.Value, f.Options.Warm && summary.Value < value
}

// scatter fits from random starts, for about a millisecond's work, and moves x to any lower minimum.
// Once that has happened the model is known to hide its minima, and gets ten times the work.
// So does a fit that is far worse than the data's own fluctuations allow.
func (f *Fitter) scatter(x []float64, value float64) float64 {
	const operations, mostStarts = 8e6, 30
	implausible := 10 + 2*float64(max(len(f.data)-len(x), 0)) // the data beyond the auxiliary ones are the bins
	rng, before := mc.Stream(0), f.Tally.Evaluations
	start := make([]float64, len(x))
	for starts, effort := 0.0, 1.0; ; starts++ {
		if f.deceptive || value > implausible {
			effort = 10
		}
		const evaluationsPerStart = 12
		if spent := float64(f.Tally.Evaluations-before+evaluationsPerStart) * f.Likelihood.Cost(); spent > effort*operations || starts >= effort*mostStarts {
			break
		}
		f.jitter(start, 0.5+rng.Float64(), rng)
		if lower, found := f.descendBelow(start, value); found {
			value, f.deceptive = f.unfold(start, lower), true
			f.Unfolded = mostMoved(x, start)
			copy(x, start)
		}
	}
	f.Options.Warm = false
	return value
}

func mostMoved(from, to []float64) (parameter int) {
	for i := range from {
		if math.Abs(to[i]-from[i]) > math.Abs(to[parameter]-from[parameter]) {
			parameter = i
		}
	}
	return parameter
}
