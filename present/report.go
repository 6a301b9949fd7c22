package present

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/wilks-hep/wilks/bayes"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/report"
)

// Report lays a report out as a page.
func Report(title string, r *report.Result) *Page {
	p := &Page{Title: title, Notes: r.Notes, Provenance: r.Provenance}
	if onlyExpected(r) {
		p.find("The results are expected ones: nothing here says whether the real data show a signal.")
	}
	addIfMade(r.Test, p.addTest)
	addIfMade(r.Limit, p.addLimit)
	addIfMade(r.Fit, p.addFit)
	addIfMade(r.Fit, p.addYields)
	addIfMade(r.Rank, p.addRank)
	addIfMade(r.Scan, p.addScan)
	addIfMade(r.Posterior, p.addPosterior)
	addIfMade(r.Grid, p.addGrid)
	return p
}

func addIfMade[R any](result *R, add func(*R)) {
	if result != nil {
		add(result)
	}
}

// onlyExpected reports whether the data are missing, blinded or Asimov data.
func onlyExpected(r *report.Result) bool {
	switch {
	case r.Grid != nil:
		return isAsimov(r.Grid) || !anyPoint(r.Grid, isObserved)
	case r.Fit != nil:
		return slices.ContainsFunc(r.Fit.Yields, func(c infer.ChannelYields) bool { return c.Asimov || c.Data == nil })
	case r.Test != nil:
		return r.Test.Asimov || math.IsNaN(r.Test.CLs)
	}
	return r.Limit != nil && (r.Limit.Asimov || math.IsNaN(r.Limit.Limit))
}

func (p *Page) add(s Section) { p.Sections = append(p.Sections, s) }

func (p *Page) find(format string, args ...any) {
	p.Findings = append(p.Findings, fmt.Sprintf(format, args...))
}

func (p *Page) addTest(test *infer.TestResult) {
	if math.IsNaN(test.Z) && !math.IsNaN(test.ExpectedZ) {
		p.find("Discovery: %s = 1 is expected to give %.2f sigma.", test.POI, test.ExpectedZ)
	} else {
		p.find("Discovery: %s", discoveryVerdict(test.Z))
	}
	p.find("Exclusion: %s", exclusionVerdict(test))
	p.add(Section{
		Title: "Tests", Text: TestText(test),
		Figures: []PageFigure{
			{Caption: "The statistic that tests the background alone.", Figure: Discovery(test)},
			{Caption: "The statistic that tests the signal.", Figure: Exclusion(test)},
		},
	})
}

func (p *Page) addLimit(limit *infer.LimitResult) {
	if expected := round.Number(limit.ExpectedLimit[median]); !math.IsNaN(limit.Limit) {
		p.find("Upper limit: %s < %s at %s CL, where %s was expected.", limit.POI, round.Number(limit.Limit), round.Percent(limit.CL), expected)
	} else if !math.IsNaN(limit.ExpectedLimit[median]) {
		p.find("Expected upper limit: %s < %s at %s CL.", limit.POI, expected, round.Percent(limit.CL))
	}
	p.add(Section{
		Title: "Limit", Text: LimitText(limit),
		Figures: []PageFigure{{Caption: "CLs against the signal strength.", Figure: Limit(limit)}},
	})
}

func (p *Page) addFit(fit *infer.FitResult) {
	everyChannel := !slices.ContainsFunc(fit.Yields, func(c infer.ChannelYields) bool { return c.Blinded })
	asimov := slices.ContainsFunc(fit.Yields, func(c infer.ChannelYields) bool { return c.Asimov })
	if everyChannel && (!math.IsNaN(fit.MuInterval[0]) || !math.IsNaN(fit.MuInterval[1])) {
		p.find("Best fit: %s = %s, with the 68%% interval %s.", fit.POI, round.Number(fit.MuHat), fromTo(fit.MuInterval))
	}
	if g := fit.Goodness; !math.IsNaN(g.Saturated.P) && !asimov {
		verdict := either(g.Saturated.P < 0.05, "describes the data poorly", "describes the data")
		p.find("The fit %s: the saturated likelihood test gives p = %s, with %d degrees of freedom.", verdict, round.WithError(g.Saturated.P, g.Saturated.Error), g.DOF)
	}
	p.add(Section{
		Title: "Fit", Text: goodnessText(fit.Goodness),
		Lead: "A pull is how far the fit moves a parameter, and a constraint is its fitted error, both in units of its error before the fit.",
		Figures: []PageFigure{
			{Caption: "Pulls and constraints.", Figure: Pulls(fit), Wide: len(fit.Parameters) > 40},
			{Caption: "Correlations.", Figure: Correlations(fit), Wide: len(fit.Correlation.Names) > 10},
		},
		Tables: []PageTable{{Caption: "Parameters", Table: ParameterTable(fit)}},
	})
}

func (p *Page) addYields(fit *infer.FitResult) {
	const mostDrawn = 40
	channels := fit.Yields
	s, stacks := Section{Title: "Yields", Tables: []PageTable{{Caption: "Yields", Table: YieldTable(fit)}}}, NewStacks(fit)
	both := func(name string, draw func(postFit bool) plot.Figure) {
		s.Figures = append(s.Figures, PageFigure{Caption: name + ", before the fit.", Figure: draw(false)}, PageFigure{Caption: name + ", after the fit.", Figure: draw(true)})
	}
	if len(channels) > 1 {
		both("All channels", stacks.Summary)
	}
	for i, c := range channels {
		switch {
		case len(s.Figures) >= 2*mostDrawn:
			s.Lead = "Only the first channels are drawn; wilks fit draws all."
		case len(c.PreFit.Total.Bins) > 1 || len(channels) == 1:
			both(c.Name, func(postFit bool) plot.Figure { return stacks.Channel(i, postFit) })
		}
	}
	p.add(s)
}

func (p *Page) addRank(rank *infer.RankResult) {
	if len(rank.Impacts) == 0 {
		return
	}
	if !math.IsNaN(rank.Systematic.Up) {
		p.find("The upward uncertainty of %s is %s statistical and %s systematic.", rank.POI, round.Number(rank.Statistical.Up), round.Number(rank.Systematic.Up))
	}
	p.add(Section{
		Title: "Impacts", Lead: "An impact is how far the best signal strength moves when one parameter is held one error from its best fit.",
		Figures: []PageFigure{
			{Caption: "The largest impacts.", Figure: Ranking(rank, 20), Wide: true},
			{Caption: "The parts of the uncertainty.", Figure: Breakdown(rank)},
		},
		Tables: []PageTable{{Caption: "Parts of the uncertainty", Table: BreakdownTable(rank)}, {Caption: "Impacts", Table: ImpactTable(rank)}},
	})
}

func (p *Page) addScan(scan *infer.ScanResult) {
	p.add(Section{Title: "Scan", Text: ScanText(scan), Figures: []PageFigure{{Caption: "The profile likelihood.", Figure: Scan(scan)}}})
}

func (p *Page) addPosterior(r *bayes.Result) {
	p.find("With a flat prior, %s < %s has a probability of %s.", r.POI, round.Number(cmp.Or(r.AsimovLimit, r.Limit)), round.Percent(r.CL))
	p.add(Section{Title: "Posterior", Text: PosteriorText(r), Figures: []PageFigure{{Caption: "The posterior of the signal strength.", Figure: Posterior(r)}}})
}
