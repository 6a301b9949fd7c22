package present

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/bayes"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/present/table"
	"github.com/wilks-hep/wilks/report"
	"github.com/wilks-hep/wilks/study"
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
	return r.Grid != nil && (isAsimov(r.Grid) || !anyPoint(r.Grid, isObserved)) ||
		r.Test != nil && (r.Test.Asimov || math.IsNaN(r.Test.CLs)) ||
		r.Limit != nil && r.Limit.Asimov ||
		r.Fit != nil && slices.ContainsFunc(r.Fit.Yields, func(c infer.ChannelYields) bool { return c.Asimov || c.Data == nil })
}

// section adds a section, which is to be filled before the next.
func (p *Page) section(title, lead string, text Text) *Section {
	p.Sections = append(p.Sections, Section{Title: title, Lead: lead, Text: text})
	return &p.Sections[len(p.Sections)-1]
}

func (s *Section) figure(caption string, f plot.Figure) {
	s.Figures = append(s.Figures, PageFigure{caption, f})
}
func (s *Section) table(caption string, t table.Table) {
	s.Tables = append(s.Tables, PageTable{caption, t})
}

func (p *Page) find(format string, args ...any) {
	p.Findings = append(p.Findings, sentence(format, args...))
}

func (p *Page) addTest(r *infer.TestResult) {
	if math.IsNaN(r.Z) && !math.IsNaN(r.ExpectedZ) {
		p.find("Discovery: %s = 1 is expected to give %s.", r.POI, sigmas(r.ExpectedZ))
	} else {
		p.find("Discovery: %s", discoveryVerdict(r.Z))
	}
	p.find("Exclusion: %s", exclusionVerdict(r))
	s := p.section("Tests", "", TestText(r))
	s.figure("The statistic that tests the background alone.", Discovery(r))
	s.figure("The statistic that tests the signal.", Exclusion(r))
}

func (p *Page) addLimit(r *infer.LimitResult) {
	mcErrors := cmp.Or(r.Errors, &infer.LimitErrors{})
	expected := measured(r.ExpectedLimit[median], mcErrors.ExpectedLimit[median])
	if isNumber(r.Limit) {
		p.find("Upper limit: %s < %v at %s CL, where %v was expected.", r.POI, measured(r.Limit, mcErrors.Limit), round.Percent(r.CL), expected)
	} else if isNumber(r.ExpectedLimit[median]) {
		p.find("Expected upper limit: %s < %v at %s CL.", r.POI, expected, round.Percent(r.CL))
	}
	p.section("Limit", "", LimitText(r)).figure("CLs against the signal strength.", Limit(r))
}

func (p *Page) addFit(r *infer.FitResult) {
	const poorFit = 0.05 // the p-value below which a fit is called poor
	blinded := slices.ContainsFunc(r.Yields, func(c infer.ChannelYields) bool { return c.Blinded })
	if !blinded && slices.ContainsFunc(r.MuInterval[:], isNumber) {
		p.find("Best fit: %s = %v, with the 68%% interval %s.", r.POI, measured(r.MuHat, r.MuError), fromTo(r.MuInterval))
	}
	if test := r.Goodness.Saturated; isNumber(test.P) && !hasAsimov(r.Yields) {
		p.find("The fit describes the data%s: the saturated likelihood test gives p = %v, with %d degrees of freedom.",
			either(test.P < poorFit, " poorly", ""), measured(test.P, test.Error), r.Goodness.DOF)
	}
	const lead = "A pull is how far the fit moves a parameter, and a constraint is its fitted error, both in units of its error before the fit."
	s := p.section("Fit", lead, goodnessText(r.Goodness))
	s.figure("Pulls and constraints.", Pulls(r))
	s.figure("Correlations.", Correlations(r))
	s.table("Parameters", ParameterTable(r))
	p.addYields(r)
}

func (p *Page) addYields(r *infer.FitResult) {
	const mostDrawn = 40
	s, stacks := p.section("Yields", "", nil), NewStacks(r)
	s.table("Yields", YieldTable(r))
	all := either(len(r.Yields) > 1, "All channels", r.Yields[0].Name)
	s.figure(all+", before the fit.", stacks.Summary(false))
	s.figure(all+", after the fit.", stacks.Summary(true))
	for i, c := range r.Yields {
		switch {
		case len(s.Figures) >= 2*mostDrawn:
			s.Lead = "Only the first channels are drawn; wilks fit draws all."
		case len(c.PreFit.Total.Bins) > 1 && len(r.Yields) > 1:
			s.figure(c.Name+", before the fit.", stacks.Channel(i, false))
			s.figure(c.Name+", after the fit.", stacks.Channel(i, true))
		}
	}
}

func (p *Page) addRank(r *infer.RankResult) {
	const mostDrawn = 20
	if len(r.Impacts) == 0 {
		return
	}
	if isNumber(r.Systematic.Up) {
		p.find("The upward uncertainty of %s is %v statistical and %v systematic.", r.POI, r.Statistical.Up, r.Systematic.Up)
	}
	s := p.section("Impacts", "An impact is how far the best signal strength moves when one parameter is held one error from its best fit.", nil)
	s.figure("The largest impacts.", Ranking(r, mostDrawn))
	s.figure("The parts of the uncertainty.", Breakdown(r))
	s.table("Parts of the uncertainty", BreakdownTable(r))
	s.table("Impacts", ImpactTable(r))
}

func (p *Page) addScan(r *infer.ScanResult) {
	p.section("Scan", "", ScanText(r)).figure("The profile likelihood.", Scan(r))
}

func (p *Page) addPosterior(r *bayes.Result) {
	p.find("With a flat prior, %s < %v has a probability of %s.", r.POI, credibleLimit(r), round.Percent(r.CL))
	p.section("Posterior", "", PosteriorText(r)).figure("The posterior of the signal strength.", Posterior(r))
}

func (p *Page) addGrid(r *study.GridResult) {
	p.findInGrid(r)
	s := p.section("Exclusion and discovery", gridConventions(r), contourText(r))
	s.figure("Exclusion.", GridExclusion(r))
	s.figure("Significance.", GridDiscovery(r))
	s = p.section("Points", "Limits are on the signal strength, unless their column has the unit of a cross section.", nil)
	s.table("Signal points", PointTable(r))
	s.table("Limits on any signal, by region", RegionTable(r))
}

func (p *Page) findInGrid(r *study.GridResult) {
	observed := only(r.Points, isObserved)
	excluded := len(only(observed, func(at study.Point) bool { return at.CLs < 1-r.CL }))
	expected := len(only(r.Points, func(at study.Point) bool { return at.Error == "" && at.ExpectedCLs[median] < 1-r.CL }))
	if len(observed) == 0 {
		p.find("Of %d signal points, %d are expected to be excluded at %s CL.", len(r.Points), expected, round.Percent(r.CL))
	} else {
		p.find("Of %d signal points, %d are excluded at %s CL, where %d were expected to be.", len(r.Points), excluded, round.Percent(r.CL), expected)
	}
	for _, name := range []string{"observed", "expected"} {
		if c := r.Contour(name); c != nil && len(c.Ranges) > 0 {
			p.find("%s: %s from %s.", contourTitle(name), r.Heading(r.Axes[0]), strings.Join(each(c.Ranges, fromTo), ", and from "))
		}
	}
	if len(observed) == 0 {
		return
	}
	switch top := slices.MaxFunc(observed, func(a, b study.Point) int { return cmp.Compare(a.Z, b.Z) }); {
	case r.Global != nil && r.Global.Q0 > 0:
		p.find("%s", largestExcess(r.Global))
	case top.Z >= leastExcess:
		p.find("The largest excess is at %s: %s locally, before the look-elsewhere effect.", top.Name, sigmas(top.Z))
	case top.Z >= 0:
		p.find("No point shows an excess over the background.")
	}
}

func isObserved(p study.Point) bool { return isNumber(p.CLs) && p.Error == "" }
