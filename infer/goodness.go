package infer

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/internal/profile"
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

func (f *bestFit) goodness(ctx context.Context, l *likelihood.Binned, options FitOptions) (Goodness, error) {
	yields := l.NewYields()
	observed := goodnessStatistics(yields, f.curve.Data, f.curve.Best.X, f.curve.Best.Value)
	g := Goodness{Saturated: GoodnessTest{observed[0], missing, 0}, Pearson: GoodnessTest{observed[1], missing, 0}, Method: Asymptotic}
	var means []float64
	g.DOF, means = f.degreesOfFreedom(yields)
	first, most := goodnessBudget(l, options)
	const perfectFit = 1e-6 // degenerate parameters take fewer degrees of freedom than they count for, so only this tells
	switch {
	case l.Observed() == nil:
	case g.DOF <= 0 && (f.covariance != nil || options.Method == Asymptotic || g.Saturated.Statistic < perfectFit):
		f.note("there is no goodness of fit: the fit has at least as many free parameters as bins")
	case options.Method == Asymptotic || options.Method == Auto && f.covariance != nil && chiSquareHolds(means, g.DOF):
		law := dist.ChiSquare(float64(g.DOF))
		g.Saturated.P, g.Pearson.P = dist.Survival(law, g.Saturated.Statistic), dist.Survival(law, g.Pearson.Statistic)
	case most == 0:
		f.note("the goodness of fit has no p-value: the chi-square distribution does not hold, and toys are slow for this model; --toys 1000 throws them")
	default:
		study := toyStudy{l, f.curve.Best.X, first, options.Threads, options.Seed, goodnessStream, options.Progress}
		err := f.goodnessByToys(ctx, &g, study, most)
		return g, err
	}
	return g, nil
}

// goodnessBudget returns how many toys to throw at first, a few milliseconds' worth, and how many for a poor fit.
func goodnessBudget(l likelihood.Likelihood, options FitOptions) (first, most int) {
	const operations, largestCost, usual = 1e6, 5e5, 1000
	switch {
	case options.Toys > 0 || options.Method == Toys:
		return cmp.Or(options.Toys, usual), cmp.Or(options.Toys, usual)
	case l.Cost() > largestCost:
		return 0, 0
	}
	first = 20 * max(int(operations/l.Cost())/20, 1)
	return first, 16 * first
}

// goodnessByToys throws more toys while few of them fit worse than the data.
func (f *bestFit) goodnessByToys(ctx context.Context, g *Goodness, study toyStudy, most int) error {
	const enough = 10
	for ; ; study.toys *= 4 {
		toys, err := measureToys(ctx, study, func(toy toyFit) ([2]float64, error) {
			return goodnessStatistics(toy.yields, toy.Data, toy.Best.X, toy.Best.Value), nil
		})
		if err != nil {
			return err
		}
		g.Method, g.Toys, g.Seed = Toys, len(toys), study.seed
		worse := min(g.Saturated.rankAmong(toys, 0), g.Pearson.rankAmong(toys, 1))
		if worse < enough && study.toys < most {
			continue
		}
		if f.noteLostToys(study.toys, len(toys)); worse == 0 {
			f.note("no toy fits as badly as the data, so the goodness of fit's p-value may be far smaller; --toys asks for more")
		}
		return nil
	}
}

// rankAmong sets the p-value from statistic k of the toys, and returns how many of them are at least as large.
// The data count as one more toy, so that the p-value is never 0.
func (t *GoodnessTest) rankAmong(toys [][2]float64, k int) (worse int) {
	const tie = 1e-4
	for _, toy := range toys {
		if toy[k] >= t.Statistic*(1-tie)-tie {
			worse++
		}
	}
	n := float64(len(toys) + 1)
	t.P = float64(worse+1) / n
	t.Error = math.Sqrt(t.P * max(1-t.P, 1/n) / n)
	return worse
}

// goodnessStatistics returns the saturated statistic and Pearson's, for a fit that ended at x with a value.
func goodnessStatistics(yields *likelihood.Yields, data likelihood.Data, x []float64, value float64) [2]float64 {
	pearson := 0.0
	add := func(residual, variance float64) {
		if variance > emptyBin && !math.IsNaN(residual) {
			pearson += residual * residual / variance
		}
	}
	yields.Predict(x)
	for bin, mean := range yields.Bins() {
		add(data[bin]-mean, mean)
	}
	aux := data[len(yields.Bins()):]
	for i, p := range yields.Parameters() {
		switch c := p.Constraint; {
		case p.Fixed:
		case c.Shape == model.Gaussian:
			add(aux[i]-x[i], c.Sigma*c.Sigma)
		case c.Shape == model.Poisson:
			add(aux[i]-c.Tau*x[i], c.Tau*x[i])
		}
	}
	return [2]float64{max(2*value, 0), pearson}
}

// A bin that expects no more than emptyBin events is padding.
const emptyBin = 1e-8

// degreesOfFreedom also returns the fitted mean of every count, given the yields at the best fit.
func (f *bestFit) degreesOfFreedom(yields *likelihood.Yields) (dof int, means []float64) {
	nominal := yields.Asimov(profile.Nominal(f.likelihood))
	for bin, mean := range yields.Bins() {
		if !math.IsNaN(f.curve.Data[bin]) && max(mean, nominal[bin]) > emptyBin {
			dof, means = dof+1, append(means, mean)
		}
	}
	for i, p := range yields.Parameters() {
		if !f.measured(i) {
			continue
		}
		if p.Constraint.Shape != model.Unconstrained {
			dof++
		}
		if !f.atBound(i) {
			dof--
		}
		// A parameter that the bins hardly constrain follows its auxiliary count, which then leaves no residual.
		const unconstrained = 0.95
		if _, width := auxiliary(p); p.Constraint.Shape == model.Poisson && !(f.error(i) > unconstrained*width) {
			means = append(means, p.Constraint.Tau*f.curve.Best.X[i])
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
