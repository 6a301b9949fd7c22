package infer

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/dist"
	"github.com/wilks-hep/wilks/internal/compiled"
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
	// KolmogorovSmirnov and AndersonDarling, if asked for, are the sums of those of the Channels. Their p-values come from toys.
	KolmogorovSmirnov *GoodnessTest     `json:"kolmogorov_smirnov,omitempty"`
	AndersonDarling   *GoodnessTest     `json:"anderson_darling,omitempty"`
	Channels          []ChannelGoodness `json:"channels,omitempty"`
	// DOF counts the bins and constraints, less the parameters that the fit adjusts and no bound holds.
	DOF int `json:"dof"`
	// Method is that of the first two: Asymptotic, for the chi-square distribution, or Toys.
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
	// Distribution has the statistic of each toy. The goodness of fit keeps it only with the option ShapeTests.
	Distribution []float64 `json:"distribution,omitempty"`
}

// A ChannelGoodness tests the shape of a channel that has several bins.
type ChannelGoodness struct {
	Name              string       `json:"name"`
	KolmogorovSmirnov GoodnessTest `json:"kolmogorov_smirnov"`
	AndersonDarling   GoodnessTest `json:"anderson_darling"`
}

var errNoExactGoodness = errors.New("the goodness of fit has no exact method; use auto, asymptotic or toys")

// goodnessInBins judges unbinned channels by a fit to their histograms, since the chi-square distribution does not hold at
// the unbinned estimates (Chernoff and Lehmann, Ann. Math. Statist. 25 (1954) 579).
func (d *diagnosis) goodnessInBins(ctx context.Context, m *compiled.Model, options FitOptions) (Goodness, error) {
	if !d.Objective.Unbinned() {
		return d.goodness(ctx, options)
	}
	unknown := GoodnessTest{Statistic: missing, P: missing}
	none := Goodness{Saturated: unknown, Pearson: unknown, Method: Asymptotic}
	histograms := *d.source
	histograms.Channels = slices.Clone(histograms.Channels)
	for i := range histograms.Channels {
		c := &histograms.Channels[i]
		if c.Events != nil && c.Events.Weights != nil && !c.Events.Counts && !c.Blinded {
			d.notes.add("there is no goodness of fit, since the histogram of weighted events holds no Poisson counts")
			return none, nil
		}
		c.Events = nil
	}
	binned, err := m.Compile(&histograms)
	if err != nil {
		return none, err
	}
	fit := profile.NewFitter(ctx, binned.Likelihood()).NewFit(binned.Likelihood().Observed)
	if fit.Data == nil {
		fit.Data = fit.Objective.Asimov(d.Best.X)
	}
	if err := fit.Minimize(d.Best.X); err != nil {
		d.notes.add("there is no goodness of fit, since the histograms of the events could not be fitted")
		return none, ctx.Err()
	}
	inBins := newDiagnosis(fit, &histograms, d.threads)
	inBins.findErrors()
	inBins.notes = d.notes
	g, err := inBins.goodness(ctx, options)
	d.notes = inBins.notes
	return g, err
}

func (d *diagnosis) goodness(ctx context.Context, options FitOptions) (g Goodness, err error) {
	const perfectFit = 1e-6 // degenerate parameters take fewer degrees of freedom than they count for, so only this tells
	g.Method = Asymptotic
	var shaped [][2]int
	if options.ShapeTests {
		shaped = d.addShapeTests(&g)
	}
	tests := g.tests()
	for k, statistic := range goodnessStatistics(d.Fit, shaped) {
		*tests[k] = GoodnessTest{Statistic: statistic, P: missing}
	}
	var means []float64
	g.DOF, means = d.degreesOfFreedom()
	regular := d.errors.Covariance != nil
	if d.Objective.Observed == nil {
		return g, nil
	}
	if g.DOF <= 0 && (regular || options.Method == Asymptotic || g.Saturated.Statistic < perfectFit) {
		d.notes.add("there is no goodness of fit: the fit has at least as many free parameters as bins")
		return g, nil
	}
	asymptotic := options.Method == Asymptotic || options.Method == Auto && regular && d.Objective.Penalties == 0 && chiSquareHolds(means, g.DOF, d.Objective.Switches)
	if options.ShapeTests || !asymptotic {
		err = d.goodnessByToys(ctx, &g, shaped, options)
	}
	if asymptotic {
		g.Method = Asymptotic
		g.Saturated.byChiSquare(g.DOF)
		g.Pearson.byChiSquare(g.DOF)
	}
	return g, err
}

// addShapeTests makes room for them, and returns where the bins of each of their channels begin and end.
func (d *diagnosis) addShapeTests(g *Goodness) (shaped [][2]int) {
	first := 0
	for _, c := range d.source.Channels {
		if c.Bins() > 1 && !c.Blinded {
			g.Channels, shaped = append(g.Channels, ChannelGoodness{Name: c.Name}), append(shaped, [2]int{first, first + c.Bins()})
		}
		first += c.Bins()
	}
	if shaped == nil {
		d.notes.add("there are no tests of shape, since no fitted channel has more than one bin")
	} else {
		g.KolmogorovSmirnov, g.AndersonDarling = new(GoodnessTest), new(GoodnessTest)
	}
	return shaped
}

// The places of the tests of the whole fit among the goodnessStatistics. A pair for each channel follows.
const (
	saturatedTest = iota
	pearsonTest
	kolmogorovSmirnovTest
	andersonDarlingTest
	wholeFitTests
)

func (g *Goodness) tests() []*GoodnessTest {
	tests := []*GoodnessTest{&g.Saturated, &g.Pearson}
	if g.Channels != nil {
		tests = append(tests, g.KolmogorovSmirnov, g.AndersonDarling)
	}
	for i := range g.Channels {
		tests = append(tests, &g.Channels[i].KolmogorovSmirnov, &g.Channels[i].AndersonDarling)
	}
	return tests
}

// goodnessBudget returns how many toys to throw at first, and how many for a poor fit. Unless a test that needs them was asked for,
// the first are a few milliseconds' worth.
func goodnessBudget(cost float64, options FitOptions, asked bool) (first, most int) {
	const operations, largestCost, usual, fewest, mostAsked = 1e6, 5e5, 1000, 20, 2000
	switch {
	case options.Toys > 0 || options.Method == Toys:
		return cmp.Or(options.Toys, usual), cmp.Or(options.Toys, usual)
	case asked:
		first = min(toysFor(cost), mostAsked)
	case cost <= largestCost:
		first = fewest * max(int(operations/cost)/fewest, 1)
	}
	return first, 16 * first
}

// enoughWorse is how many toys must fit worse than the data before no more are thrown.
const enoughWorse = 10

func (d *diagnosis) goodnessByToys(ctx context.Context, g *Goodness, shaped [][2]int, options FitOptions) error {
	n, most := goodnessBudget(d.Objective.Cost(), options, options.ShapeTests)
	if most == 0 {
		d.notes.add("the goodness of fit has no p-value: the chi-square distribution does not hold, and toys are slow for this model; the option Toys = 1000 throws them")
		return nil
	}
	g.Method, g.Seed = Toys, cmp.Or(options.Seed, mc.DefaultSeed)
	job, tests := toys.From(d.Fit, d.Best.X, g.Seed, goodnessStream), g.tests()
	job.Width, job.BatchSize = len(tests), min(n, job.BatchSize)
	job.Measure = func(fit *profile.Fit, start []float64, _ int, out []float64) error {
		err := fit.Minimize(start)
		if err == nil {
			copy(out, goodnessStatistics(fit, shaped))
		}
		return err
	}
	set, worse := toys.NewSet(job, toys.Runner{Threads: options.Threads, Progress: options.Progress}), 0
	for ; worse < enoughWorse && n <= most; n *= 4 {
		if err := set.Grow(ctx, n); err != nil {
			return err
		}
		worse = n
		for k, test := range tests {
			statistics, zero := set.Column(k), chiSquareZero
			if k >= kolmogorovSmirnovTest {
				zero = 0 // a distance between shapes shrinks as the counts grow
			}
			count := test.rankAmong(statistics, zero)
			if k < wholeFitTests {
				worse = min(worse, count)
			}
			if k < wholeFitTests && options.ShapeTests {
				test.Distribution = statistics
			}
		}
	}
	if worse == 0 {
		d.notes.add("no toy fits as badly as the data, so the goodness of fit's p-value may be far smaller; the option Toys asks for more")
	}
	tally, err := d.notes.toys(set)
	g.Toys = set.Len() - tally.Failed
	return err
}

func (t *GoodnessTest) byChiSquare(dof int) {
	t.P, t.Error = dist.Survival(dist.ChiSquare(float64(dof)), t.Statistic), 0
}

// chiSquareZero is what the inaccuracy of fits may leave of a chi-square that is zero.
const chiSquareZero = 1e-4

// rankAmong sets the p-value from the statistics of toys, and returns how many of them are at least as large, to within what
// counts as zero. The data count as one more toy, so that the p-value is never 0.
func (t *GoodnessTest) rankAmong(statistics []float64, zero float64) (worse int) {
	const tie = 1e-4
	worse = floats.Count(func(statistic float64) bool { return statistic >= t.Statistic*(1-tie)-zero }, statistics)
	n := float64(len(statistics) + 1)
	t.P = float64(worse+1) / n
	t.Error = math.Sqrt(t.P * max(1-t.P, 1/n) / n)
	return worse
}

// goodnessStatistics returns the saturated statistic (Baker and Cousins, Nucl. Instrum. Meth. 221 (1984) 437) and Pearson's,
// and then any tests of shape for some ranges of bins.
func goodnessStatistics(fit *profile.Fit, shaped [][2]int) []float64 {
	fit.Value(fit.Best.X)
	statistics := []float64{saturatedTest: max(2*(fit.Best.Value-fit.Objective.ChoiceCost(fit.Best.X)), 0), pearsonTest: fit.Objective.Pearson()}
	if shaped == nil {
		return statistics
	}
	statistics = append(statistics, 0, 0)
	counts, means := slices.Concat(fit.Data[1:]...), fit.Objective.Means(nil, fit.Best.X)
	for _, bins := range shaped {
		ks, ad := shapeDistances(counts[bins[0]:bins[1]], means[bins[0]:bins[1]])
		statistics[kolmogorovSmirnovTest] += ks
		statistics[andersonDarlingTest] += ad
		statistics = append(statistics, ks, ad)
	}
	return statistics
}

// shapeDistances compares the shares E of the N events, and F of the prediction, that lie up to the end of each bin. As in Combine,
// Kolmogorov and Smirnov's is the largest |E - F|, and Anderson and Darling's is N times the sum of (E - F)^2 dF / (F (1 - F)).
// It overwrites its arguments.
func shapeDistances(counts, means []float64) (ks, ad float64) {
	for bin, n := range counts {
		means[bin] = max(means[bin], 0)
		if math.IsNaN(n) { // a bin that is left out
			counts[bin], means[bin] = 0, 0
		}
	}
	seen, predicted := floats.CumSum(counts, counts), floats.CumSum(means, means)
	events, total, before := seen[len(seen)-1], predicted[len(seen)-1], 0.0
	if events == 0 || total == 0 {
		return 0, 0
	}
	for bin := range seen {
		e, f := seen[bin]/events, predicted[bin]/total
		ks = max(ks, math.Abs(e-f))
		if f > 0 && f < 1 {
			ad += events * (e - f) * (e - f) * (f - before) / (f * (1 - f))
		}
		before = f
	}
	return ks, ad
}

// degreesOfFreedom also returns the fitted mean of every count.
func (d *diagnosis) degreesOfFreedom() (dof int, means []float64) {
	nominal := slices.Concat(d.Objective.Asimov(d.Objective.Nominal())[1:]...)
	for bin, mean := range d.Objective.Means(nil, d.Best.X) {
		if max(mean, nominal[bin]) > likelihood.EmptyBin { // not so in a bin that is left out, whose Asimov count is NaN
			means = append(means, mean)
		}
	}
	dof = len(means) + d.Objective.Penalties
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
// Nor must the other functions that a fit may switch to, which lower it.
func chiSquareHolds(means []float64, dof, switches int) bool {
	const fewestEvents, largestShift, perSwitch = 5, 0.05, 0.25
	shift := 0.0
	for _, mean := range means {
		if mean < fewestEvents {
			return false
		}
		shift += 1 / (6 * mean)
	}
	return max(shift, perSwitch*float64(switches)) < largestShift*math.Sqrt(2*float64(dof))
}
