package present

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/bayes"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/plot"
	"github.com/wilks-hep/wilks/internal/report"
	"github.com/wilks-hep/wilks/internal/report/tables"
	"github.com/wilks-hep/wilks/model"
)

// Past these numbers of parameters, a report leaves out what would take long.
const (
	mostForPosterior = 30
	mostForRanking   = 600
)

// addModel fills the page for one model. Of a blinded one, only the fit uses data.
func (r *reporter) addModel(m *model.Model) (err error) {
	whole := m
	if m.HasBlinded() {
		if whole, err = r.in.data.forExpectations(m); err != nil {
			return err
		}
		if !m.HasOpenData() {
			m = whole
		}
	}
	if !whole.HasData() || r.cmd.Flags().Changed("asimov") {
		r.find("The results are expected ones: nothing here says whether the real data show a signal.")
	}
	o := r.options
	if m.POI != "" {
		addPart(r, "test", whole, infer.Test, o, r.addTest)
		addPart(r, "limit", whole, infer.Limit, o, r.addLimit)
	}
	fitOptions := infer.FitOptions{Toys: o.Toys, Seed: o.Seed, Threads: o.Threads}
	if len(m.Parameters) <= mostForRanking {
		fitOptions.Toys = cmp.Or(o.Toys, 500)
	}
	fit := addPart(r, "fit", m, infer.Fit, fitOptions, func(fit *infer.FitResult) { r.addFit(fit, m == whole) })
	if m.POI != "" && fit != nil {
		rankOptions := infer.RankOptions{Groups: r.groups, Threads: o.Threads}
		if len(m.Parameters) > mostForRanking {
			rankOptions.Parameters = mostCorrelated(fit)
			r.note("the ranking covers only the parameters most correlated with the signal strength; wilks rank covers all")
		}
		addPart(r, "rank", whole, infer.Rank, rankOptions, r.addRank)
		addPart(r, "scan", whole, infer.Scan, infer.ScanOptions{Threads: o.Threads}, r.addScan)
		r.tryPosterior(whole)
	}
	if len(r.results) == 0 {
		return r.failure
	}
	return r.cmd.Context().Err()
}

// addPart makes one calculation and shows it. If that fails the page says so, and the rest goes on.
func addPart[O, R any](r *reporter, name string, m *model.Model, call func(context.Context, *model.Model, O) (*R, error), options O, show func(*R)) *R {
	result, err := call(r.cmd.Context(), m, options)
	if err != nil {
		r.note(fmt.Sprintf("the %s is missing: %v", name, err))
		r.failure = errors.Join(r.failure, fmt.Errorf("%s: %w", name, err))
		return nil
	}
	r.results[name] = result
	show(result)
	return result
}

func (r *reporter) add(s report.Section) { r.page.Sections = append(r.page.Sections, s) }

func (r *reporter) addTest(test *infer.TestResult) {
	if r.note(test.Notes...); math.IsNaN(test.Z) && !math.IsNaN(test.ExpectedZ) {
		r.find("Discovery: %s = 1 is expected to give %.2f sigma.", test.POI, test.ExpectedZ)
	} else {
		r.find("Discovery: %s", discoveryVerdict(test))
	}
	r.find("Exclusion: %s", exclusionVerdict(test))
	r.add(report.Section{
		Title: "Tests", Listing: listing(func(t *text) { describeTest(t, test) }),
		Figures: []report.Figure{
			{Caption: "The statistic that tests the background alone.", Figure: plot.Single(plot.Discovery(test))},
			{Caption: "The statistic that tests the signal.", Figure: plot.Single(plot.Exclusion(test))},
		},
	})
}

func (r *reporter) addLimit(limit *infer.LimitResult) {
	r.note(limit.Notes...)
	if expected := number(limit.ExpectedLimit[2]); !math.IsNaN(limit.Limit) {
		r.find("Upper limit: %s < %s at %s CL, where %s was expected.", limit.POI, number(limit.Limit), percent(limit.CL), expected)
	} else if !math.IsNaN(limit.ExpectedLimit[2]) {
		r.find("Expected upper limit: %s < %s at %s CL.", limit.POI, expected, percent(limit.CL))
	}
	r.add(report.Section{
		Title: "Limit", Listing: listing(func(t *text) { describeLimit(t, limit) }),
		Figures: []report.Figure{{Caption: "CLs against the signal strength.", Figure: plot.CLsScan(limit)}},
	})
}

func (r *reporter) addFit(fit *infer.FitResult, everyChannel bool) {
	if r.note(fit.Notes...); everyChannel && (!math.IsNaN(fit.MuInterval[0]) || !math.IsNaN(fit.MuInterval[1])) {
		r.find("Best fit: %s = %s, with the 68%% interval %s.", fit.POI, number(fit.MuHat), fromTo(fit.MuInterval))
	}
	if g := fit.Goodness; !math.IsNaN(g.Saturated.P) && !r.cmd.Flags().Changed("asimov") {
		verdict := "describes the data"
		if g.Saturated.P < 0.05 {
			verdict += " poorly"
		}
		r.find("The fit %s: the saturated likelihood test gives p = %.2g, with %d degrees of freedom.", verdict, g.Saturated.P, g.DOF)
	}
	r.add(report.Section{
		Title: "Fit", Listing: listing(func(t *text) { describeFitQuality(t, fit.Goodness) }),
		Lead: "A pull is how far the fit moves a parameter, and a constraint is its fitted error, both in units of its error before the fit.",
		Figures: []report.Figure{
			{Caption: "Pulls and constraints.", Figure: plot.Pulls(fit.Parameters), Wide: len(fit.Parameters) > 40},
			{Caption: "Correlations.", Figure: plot.Correlations(fit.Correlation, fit.POI), Wide: len(fit.Correlation.Names) > 10},
		},
		Tables: []report.Table{{Caption: "Parameters", Table: tables.Parameters(fit.Parameters)}},
	})
	r.addYields(fit.Yields)
}

func (r *reporter) addYields(channels []infer.ChannelYields) {
	const mostDrawn = 40
	s, stacks := report.Section{Title: "Yields", Tables: []report.Table{{Caption: "Yields", Table: tables.Yields(channels)}}}, plot.NewStacks(channels)
	both := func(name string, draw func(postFit bool) plot.Figure) {
		s.Figures = append(s.Figures, report.Figure{Caption: name + ", before the fit.", Figure: draw(false)}, report.Figure{Caption: name + ", after the fit.", Figure: draw(true)})
	}
	if len(channels) > 1 {
		both("All channels", stacks.Summary)
	}
	for i, c := range channels {
		switch {
		case len(s.Figures) >= 2*mostDrawn:
			s.Lead = "Only the first channels are drawn; wilks fit --plot-postfit draws all."
		case len(c.PreFit.Total.Bins) > 1 || len(channels) == 1:
			both(c.Name, func(postFit bool) plot.Figure { return stacks.Channel(i, postFit) })
		}
	}
	r.add(s)
}

// mostCorrelated names the signal strength, and the parameters that are likely to move it most.
func mostCorrelated(fit *infer.FitResult) []string {
	const most = 30
	c, strength := fit.Correlation, map[string]float64{}
	if poi := slices.Index(c.Names, fit.POI); poi >= 0 {
		for i, name := range c.Names {
			strength[name] = math.Abs(c.Matrix[poi][i])
		}
	}
	names := slices.SortedStableFunc(slices.Values(c.Names), func(a, b string) int { return cmp.Compare(strength[b], strength[a]) })
	return append(names[:min(most, len(names))], fit.POI)
}

func (r *reporter) addRank(rank *infer.RankResult) {
	if r.note(rank.Notes...); len(rank.Impacts) == 0 {
		return
	}
	if !math.IsNaN(rank.Systematic.Up) {
		r.find("The upward uncertainty of %s is %.2g statistical and %.2g systematic.", rank.POI, rank.Statistical.Up, rank.Systematic.Up)
	}
	r.add(report.Section{
		Title: "Impacts", Lead: "An impact is how far the best signal strength moves when one parameter is held one error from its best fit.",
		Figures: []report.Figure{
			{Caption: "The largest impacts.", Figure: plot.Ranking(rank, 20), Wide: true},
			{Caption: "The parts of the uncertainty.", Figure: plot.Breakdown(rank)},
		},
		Tables: []report.Table{{Caption: "Parts of the uncertainty", Table: tables.Breakdown(rank)}, {Caption: "Impacts", Table: tables.Impacts(rank)}},
	})
}

func (r *reporter) addScan(scan *infer.ScanResult) {
	r.note(scan.Notes...)
	r.add(report.Section{
		Title: "Scan", Listing: listing(func(t *text) { describeScan(t, scan) }),
		Figures: []report.Figure{{Caption: "The profile likelihood.", Figure: plot.ProfileScan(scan)}},
	})
}

// tryPosterior adds the posterior if it is asked for or cheap. Only in the first case is its failure the command's.
func (r *reporter) tryPosterior(m *model.Model) {
	if !r.posterior && (r.cmd.Flags().Changed("posterior") || len(m.Parameters) > mostForPosterior) {
		return
	}
	o, failure := r.options, r.failure
	addPart(r, "posterior", m, bayes.Posterior, bayes.Options{CL: o.CL, Mu: o.Mu, Seed: o.Seed, Threads: o.Threads}, func(p *bayes.Result) {
		r.note(p.Notes...)
		r.find("With a flat prior, %s < %s has a probability of %s.", p.POI, number(cmp.Or(p.AsimovLimit, p.Limit)), percent(p.CL))
		r.add(report.Section{
			Title: "Posterior", Listing: listing(func(t *text) { describeCredible(t, p) }),
			Figures: []report.Figure{{Caption: "The posterior of the signal strength.", Figure: plot.Posterior(p)}},
		})
	})
	if !r.posterior {
		r.failure = failure
	}
}
