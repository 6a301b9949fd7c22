package infer

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
	"github.com/wilks-hep/wilks/internal/toys"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/model"
)

// Goodness says how well the best fit describes the data, auxiliary measurements included.
type Goodness struct {
	// Saturated is twice the log-likelihood ratio to a model that predicts every measurement exactly.
	Saturated GoodnessTest `json:"saturated"`
	// Pearson is the sum of squared residuals, each over its variance.
	Pearson GoodnessTest `json:"pearson"`
	// DOF counts the bins and constraints, less the parameters that the fit adjusts and no bound holds.
	DOF int `json:"dof"`
	// Method is Asymptotic, for the chi-square distribution, or Toys.
	Method Method `json:"method"`
	Toys   int    `json:"toys,omitempty"`
	Seed   uint64 `json:"seed,omitempty"`
}

// A GoodnessTest is a statistic, and the probability of one at least as large if the model is right.
type GoodnessTest struct {
	Statistic float64 `json:"statistic"`
	P         float64 `json:"p_value"`
	// Error is the Monte Carlo error of P, or 0.
	Error float64 `json:"mc_error"`
}

var errNoExactGoodness = errors.New("the goodness of fit has no exact method; use auto, asymptotic or toys")

func (d *diagnosis) goodness(ctx context.Context, options FitOptions) (Goodness, error) {
	const perfectFit = 1e-6 // degenerate parameters take fewer degrees of freedom than they count for, so only this tells
	observed := goodnessStatistics(d.Fit)
	g := Goodness{Saturated: GoodnessTest{observed[0], missing, 0}, Pearson: GoodnessTest{observed[1], missing, 0}, Method: Asymptotic}
	var means []float64
	g.DOF, means = d.degreesOfFreedom()
	first, most := goodnessBudget(d.Objective.Cost(), options)
	regular := d.errors.Covariance != nil
	switch {
	case d.Objective.Observed == nil:
	case g.DOF <= 0 && (regular || options.Method == Asymptotic || g.Saturated.Statistic < perfectFit):
		d.notes.add("there is no goodness of fit: the fit has at least as many free parameters as bins")
	case options.Method == Asymptotic || options.Method == Auto && regular && chiSquareHolds(means, g.DOF):
		law := dist.ChiSquare(float64(g.DOF))
		g.Saturated.P, g.Pearson.P = dist.Survival(law, g.Saturated.Statistic), dist.Survival(law, g.Pearson.Statistic)
	case most == 0:
		d.notes.add("the goodness of fit has no p-value: the chi-square distribution does not hold, and toys are slow for this model; the option Toys = 1000 throws them")
	default:
		err := d.goodnessByToys(ctx, &g, options, first, most)
		return g, err
	}
	return g, nil
}

// goodnessBudget returns how many toys to throw at first, a few milliseconds' worth, and how many for a poor fit.
func goodnessBudget(cost float64, options FitOptions) (first, most int) {
	const operations, largestCost, usual, fewest = 1e6, 5e5, 1000, 20
	switch {
	case options.Toys > 0 || options.Method == Toys:
		return cmp.Or(options.Toys, usual), cmp.Or(options.Toys, usual)
	case cost > largestCost:
		return 0, 0
	}
	first = fewest * max(int(operations/cost)/fewest, 1)
	return first, 16 * first
}

// goodnessByToys throws more toys while few of them fit worse than the data.
func (d *diagnosis) goodnessByToys(ctx context.Context, g *Goodness, options FitOptions, n, most int) error {
	const enough = 10
	g.Method, g.Seed = Toys, cmp.Or(options.Seed, mc.DefaultSeed)
	job := toys.From(d.Fit, d.Best.X, g.Seed, goodnessStream)
	job.Width, job.BatchSize = 2, min(n, job.BatchSize)
	job.Measure = func(fit *profile.Fit, start []float64, _ int, out []float64) error {
		err := fit.Minimize(start)
		if err == nil {
			copy(out, goodnessStatistics(fit))
		}
		return err
	}
	set, worse := toys.NewSet(job, toys.Runner{Threads: options.Threads, Progress: options.Progress}), 0
	for ; worse < enough && n <= most; n *= 4 {
		if err := set.Grow(ctx, n); err != nil {
			return err
		}
		worse = min(g.Saturated.rankAmong(set.Column(0)), g.Pearson.rankAmong(set.Column(1)))
	}
	if worse == 0 {
		d.notes.add("no toy fits as badly as the data, so the goodness of fit's p-value may be far smaller; the option Toys asks for more")
	}
	tally, err := d.notes.toys(set)
	g.Toys = set.Len() - tally.Failed
	return err
}

// rankAmong sets the p-value from the statistics of toys, and returns how many of them are at least as large.
// The data count as one more toy, so that the p-value is never 0.
func (t *GoodnessTest) rankAmong(statistics []float64) (worse int) {
	const tie = 1e-4
	worse = floats.Count(func(statistic float64) bool { return statistic >= t.Statistic*(1-tie)-tie }, statistics)
	n := float64(len(statistics) + 1)
	t.P = float64(worse+1) / n
	t.Error = math.Sqrt(t.P * max(1-t.P, 1/n) / n)
	return worse
}

// goodnessStatistics returns the saturated statistic (Baker and Cousins, Nucl. Instrum. Meth. 221 (1984) 437) and Pearson's.
func goodnessStatistics(fit *profile.Fit) []float64 {
	fit.Value(fit.Best.X)
	return []float64{max(2*fit.Best.Value, 0), fit.Objective.Pearson()}
}

// degreesOfFreedom also returns the fitted mean of every count.
func (d *diagnosis) degreesOfFreedom() (dof int, means []float64) {
	nominal := slices.Concat(d.Objective.Asimov(d.Objective.Nominal())[1:]...)
	for bin, mean := range d.Objective.Means(nil, d.Best.X) {
		if max(mean, nominal[bin]) > likelihood.EmptyBin { // not so in a bin that is left out, whose Asimov count is NaN
			means = append(means, mean)
		}
	}
	dof = len(means)
	for i, p := range d.Parameters {
		if !d.measured(i) {
			continue
		}
		if p.Constraint.Shape != model.Unconstrained {
			dof++
		}
		if !d.atBound(i) {
			dof--
		}
		// A parameter that the bins hardly constrain follows its auxiliary count, which then leaves no residual.
		const unconstrained = 0.95
		if _, width := auxiliary(p); p.Constraint.Shape == model.Poisson && !(d.errors.Sigma(i) > unconstrained*width) {
			means = append(means, p.Constraint.Tau*d.Best.X[i])
		}
	}
	return max(dof, 0), means
}

// chiSquareHolds reports whether counts with these means are Gaussian enough. Each raises the mean of the
// saturated statistic by about 1/(6 mean), and together they must not move it by much of its width.
func chiSquareHolds(means []float64, dof int) bool {
	const fewestEvents, largestShift = 5, 0.05
	shift := 0.0
	for _, mean := range means {
		if mean < fewestEvents {
			return false
		}
		shift += 1 / (6 * mean)
	}
	return shift < largestShift*math.Sqrt(2*float64(dof))
}
