package profile

import (
	"slices"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/minimize"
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
