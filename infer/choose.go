package infer

import (
	"fmt"
	"math"
	"strings"
)

// The asymptotic formulae take the log-likelihood ratio to be Gaussian. It is a sum over events, so they
// fail where few events carry it, or where it moves in coarse steps. docs/calibration.md has the
// ladder of models on which these bounds were set against toys.
const (
	fewestEvents  = 16
	coarsestGrain = 0.13
)

// needsEnsemble decides whether a question, which compares a signal strength with none, calls for
// toys or an exact sum. It adds the reason to the summary.
func (a *analysis) needsEnsemble(question string, e *experiment, mus ...float64) (bool, error) {
	if a.options.Method != Auto {
		a.summary.Reason = "as requested"
		return a.options.Method != Asymptotic, nil
	}
	null := a.likelihood.Distribution(e.null)
	events, grain := math.Inf(1), 0.0
	for _, mu := range mus {
		x, err := a.hypothesis(e, mu)
		if err != nil {
			return false, err
		}
		contrast := null.Contrast(a.likelihood.Distribution(x))
		events, grain = min(events, contrast.Events()), max(grain, contrast.Grain())
	}
	switch {
	case events < fewestEvents:
		a.explain("%s rests on about %.2g events, too few for the asymptotic formulae", question, events)
	case grain > coarsestGrain:
		a.explain("%s rests on one bin, whose counts are too coarse for the asymptotic formulae", question)
	default:
		a.explain("%s rests on enough events for the asymptotic formulae", question)
		return false, nil
	}
	return true, nil
}

func (a *analysis) explain(format string, args ...any) {
	switch reason := fmt.Sprintf(format, args...); {
	case a.summary.Reason == "":
		a.summary.Reason = reason
	case !strings.Contains(a.summary.Reason, reason):
		a.summary.Reason += "; " + reason
	}
}
