package present

import (
	"cmp"
	"fmt"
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
	addIfMade(r.Interval, p.addInterval)
	addIfMade(r.Fit, p.addFit)
	addIfMade(r.Rank, p.addRank)
	p.addScans(r)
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
	return r.Grid != nil && (isAsimov(r.Grid) || !anyPoint(r.Grid, isObserved) && !anyPoint(r.Grid, hasSignificance)) ||
		r.Test != nil && (r.Test.Asimov || r.Test.Null == nil && math.IsNaN(r.Test.CLs)) ||
		r.Limit != nil && r.Limit.Asimov ||
		r.Fit != nil && slices.ContainsFunc(r.Fit.Yields, func(c infer.ChannelYields) bool { return c.Asimov || c.Data == nil && !c.Validation })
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

// addNullTest shows the test of a measurement.
func (p *Page) addNullTest(r *infer.TestResult) {
	mcErrors := cmp.Or(r.Errors, &infer.TestErrors{})
	if isNumber(r.P0) {
		p.find("The null hypothesis, %s, %s rejected at %s CL: p = %v, or %s.", r.Null.String(),
			either(r.P0 < 1-r.CL, "is", "is not"), round.Percent(r.CL), measured(r.P0, mcErrors.P0), sigmas(r.Z))
	} else if isNumber(r.ExpectedZ) {
		p.find("The initial values are expected to differ from the null hypothesis, %s, by %s.", r.Null.String(), sigmas(r.ExpectedZ))
	}
	if r.Discovery == nil && r.Exclusion == nil {
		return
	}
	s := p.section("Tests", "", TestText(r))
	if r.Discovery != nil {
		s.figure("The statistic that tests the null hypothesis.", Discovery(r))
	}
	if r.Exclusion != nil {
		p.find("Exclusion: %s", exclusionVerdict(r))
		s.figure("The statistic that tests the given value.", Exclusion(r))
	}
}

func (p *Page) addInterval(r *infer.IntervalResult) {
	for _, one := range append([]infer.ParameterInterval{r.ParameterInterval}, r.Others...) {
		p.find("At %s CL, %s is from %s.", round.Percent(one.CL), one.POI, strings.Join(each(one.Intervals, fromTo), ", or from "))
	}
	p.section("Intervals", "", IntervalText(r)).figure("The confidence intervals, with the best fit.", Interval(r))
}

func (p *Page) addTest(r *infer.TestResult) {
	if r.Null != nil {
		p.addNullTest(r)
		return
	}
	if math.IsNaN(r.Z) && r.ExpectedZ > 0 {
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
	blinded := slices.ContainsFunc(r.Yields, func(c infer.ChannelYields) bool { return c.Blinded && !c.Validation })
	for _, fitted := range r.Parameters {
		if !blinded && (fitted.Name == r.POI || slices.Contains(r.POIs, fitted.Name)) && fitted.Interval != nil && slices.ContainsFunc(fitted.Interval[:], isNumber) {
			p.find("Best fit: %s = %v, with the 68%% interval %s.", fitted.Name, measured(fitted.Value, fitted.Error), pieces(fitted))
		}
	}
	if test := r.Goodness.Saturated; isNumber(test.P) && !hasAsimov(r.Yields) {
		p.find("The fit describes the data%s: the saturated likelihood test gives p = %v, with %d degrees of freedom.",
			either(test.P < poorFit, " poorly", ""), measured(test.P, test.Error), r.Goodness.DOF)
	}
	const lead = "A pull is how far the fit moves a parameter, and a constraint is its fitted error, both in units of its error before the fit."
	text := either(len(r.POIs) > 1 && !blinded, interestText(r), nil)
	text.Section(goodnessText(r.Goodness))
	s := p.section("Fit", lead, text)
	s.figure("Pulls and constraints"+either(r.WithoutSignal == nil, ".", ", at the best fit and without signal."), Pulls(r))
	s.figure("Correlations.", Correlations(r))
	if len(r.Parameters) > mostInOrder {
		order, _ := notableFirst(r)
		s.table("Parameters, the most affected first", ParameterTable(withParameters(r, order)))
	} else {
		s.table("Parameters", ParameterTable(r))
	}
	p.addYields(r)
}

func (p *Page) addYields(r *infer.FitResult) {
	s, stacks := p.section("Yields", "", validationRegionText(r.Yields)), NewStacks(r)
	s.table("Yields", YieldTable(r))
	all := either(len(r.Yields) > 1, "All channels", r.Yields[0].Name)
	if len(r.Yields) > 1 || !isSpectrum(r.Yields[0]) { // A function's start is no prediction.
		s.figure(all+", before the fit.", stacks.Summary(false))
	}
	s.figure(all+", after the fit.", stacks.Summary(true))
	drawn, isAll := channelsToDraw(r.Yields)
	if !isAll {
		s.Lead = fmt.Sprintf("Of %d channels, those that the fit describes worst are drawn, the worst first; wilks fit draws all.", len(r.Yields))
	}
	for _, i := range drawn {
		if !isSpectrum(r.Yields[i]) {
			s.figure(r.Yields[i].Name+", before the fit.", stacks.Channel(i, false))
		}
		s.figure(r.Yields[i].Name+", after the fit.", stacks.Channel(i, true))
	}
}

func (p *Page) addRank(r *infer.RankResult) {
	const mostDrawn = 20
	if len(r.Impacts) == 0 {
		return
	}
	const lead = "An impact is how far the best fit of a parameter of interest moves when another parameter is held one error from its own. " +
		"A global impact shifts that parameter's auxiliary measurement, and those add up in quadrature."
	s := p.section("Impacts", lead, nil)
	for _, one := range r.Rankings() {
		if isNumber(one.Systematic.Up) {
			p.find("The upward uncertainty of %s is %v statistical and %v systematic.", one.POI, one.Statistical.Up, one.Systematic.Up)
		}
		s.figure("The largest impacts on "+one.POI+".", plot.Single(rankingPanel(one, mostDrawn)))
		s.figure("The parts of the uncertainty of "+one.POI+".", plot.Single(breakdownPanel(one)))
	}
	s.table("Parts of the uncertainty", BreakdownTable(r))
	s.table("Impacts", ImpactTable(r))
}

func (p *Page) addScans(r *report.Result) {
	scans := only(append([]*infer.ScanResult{r.Scan}, r.OtherScans...), func(scan *infer.ScanResult) bool { return scan != nil })
	if len(scans) > 0 {
		s := p.section(either(len(scans) > 1, "Scans", "Scan"), "", nil)
		for _, scan := range scans {
			withoutChannels := *scan
			withoutChannels.Channels = nil
			s.Text.Section(ScanText(either(len(scans) > 1, &withoutChannels, scan)))
			s.figure("The profile likelihood of "+scan.Axes[0].Name+".", Scan(scan))
		}
	}
	if r.Plane != nil {
		p.section("Plane", "", ScanText(r.Plane)).figure("The confidence regions of the first two parameters of interest.", Scan(r.Plane))
	}
}

func (p *Page) addPosterior(r *bayes.Result) {
	s := p.section("Posterior", "", PosteriorText(r))
	for _, m := range r.Marginals() {
		if r.Null == nil {
			p.find("With a flat prior, %s < %v has a probability of %s.", r.POI, credibleLimit(r), round.Percent(r.CL))
		} else {
			p.find("With a flat prior and a probability of %s, %s is from %s.", round.Percent(r.CL), m.POI, strings.Join(each(m.Intervals, fromTo), ", or from "))
		}
		s.figure("The posterior of "+m.POI+".", plot.Single(marginalPanel(r, m)))
	}
	if r.Regions != nil {
		s.figure("The credible regions of the first two parameters of interest.", CredibleRegions(r))
	}
}

func (p *Page) addGrid(r *study.GridResult) {
	p.findInGrid(r)
	s := p.section("Exclusion and discovery", gridConventions(r), contourText(r))
	s.figure("Exclusion.", GridExclusion(r))
	s.figure("Significance.", GridDiscovery(r))
	s = p.section("Points", either(r.Null == nil, "Limits are on the signal strength, unless their column has the unit of a cross section.", "Limits are on "+r.POI+"."), nil)
	s.table("Signal points", PointTable(r))
	s.table("Limits on any signal, by region", RegionTable(r))
}

func (p *Page) findInGrid(r *study.GridResult) {
	observed := only(r.Points, isObserved)
	excluded := len(only(observed, func(at study.Point) bool { return at.CLs < 1-r.CL }))
	expected := len(only(r.Points, func(at study.Point) bool { return at.Error == "" && at.ExpectedCLs[median] < 1-r.CL }))
	switch {
	case !anyPoint(r, hasCLs):
		observed = only(r.Points, hasSignificance)
	case len(observed) == 0:
		p.find("Of %d signal points, %d are expected to be excluded at %s CL.", len(r.Points), expected, round.Percent(r.CL))
	default:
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
		p.find("%s", largestExcess(r))
	case top.Z >= leastExcess:
		p.find("The largest %s is at %s: %s locally, before the look-elsewhere effect.", excessWord(r), top.Name, sigmas(top.Z))
	case top.Z >= 0:
		p.find("No point shows %s.", either(r.TwoSided, "a deviation from the null hypothesis", "an excess over the background"))
	}
}

func hasSignificance(p study.Point) bool { return isNumber(p.Z) && p.Error == "" }

func isObserved(p study.Point) bool { return isNumber(p.CLs) && p.Error == "" }
