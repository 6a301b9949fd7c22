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
func Report(title string, r *report.Result) *Page { return StyledReport(title, r, plot.Style{}) }

// StyledReport is Report with a style for its figures and tables. Titles, labels and ranges count only in the style's sections, since none suits every figure.
func StyledReport(title string, r *report.Result, style plot.Style) *Page {
	p := &Page{Title: title, Notes: r.Notes, Provenance: r.Provenance, style: forEveryFigure(style)}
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
	for _, s := range p.Sections {
		for _, figures := range [][]PageFigure{s.Figures, s.Folded} {
			for i, f := range figures {
				figures[i].Figure = f.With(p.style)
			}
		}
		for i, t := range s.Tables {
			s.Tables[i].Table = t.In(style.For("", "").Units...)
		}
	}
	return p
}

func forEveryFigure(s plot.Style) plot.Style {
	s.Title, s.XLabel, s.YLabel = "", "", ""
	s.X, s.Y, s.Z, s.Lower = plot.AxisStyle{}, plot.AxisStyle{}, plot.AxisStyle{}, plot.AxisStyle{}
	if s.Base != nil {
		s.Base = new(forEveryFigure(*s.Base))
	}
	return s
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

// addOthers adds the figures and tables that the result can give, except those named, which the page has in a form of its own or leaves out.
// A table's name is given as "table:NAME".
func (s *Section) addOthers(result any, except ...string) {
	kind := KindOf(result)
	for _, f := range kind.Figures {
		if !slices.Contains(except, f.Name) && f.Check(result) == nil {
			s.figure(capitalised(f.About)+".", f.Draw(result))
		}
	}
	for _, named := range only(kind.Tables, func(t NamedTable) bool { return !slices.Contains(except, "table:"+t.Name) }) {
		if t, err := named.Build(result); err == nil {
			s.table(capitalised(named.About), t)
		}
	}
}

func capitalised(words string) string { return strings.ToUpper(words[:1]) + words[1:] }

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
	s.addOthers(r, "statistics", "discovery", "exclusion")
}

func (p *Page) addInterval(r *infer.IntervalResult) {
	for _, one := range append([]infer.ParameterInterval{r.ParameterInterval}, r.Others...) {
		p.find("At %s CL, %s is from %s.", round.Percent(one.CL), one.POI, strings.Join(each(one.Intervals, fromTo), ", or from "))
	}
	p.section("Intervals", "", IntervalText(r)).addOthers(r)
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
	s.addOthers(r, "statistics", "discovery", "exclusion")
}

func (p *Page) addLimit(r *infer.LimitResult) {
	mcErrors := cmp.Or(r.Errors, &infer.LimitErrors{})
	expected := measured(r.ExpectedLimit[median], mcErrors.ExpectedLimit[median])
	if isNumber(r.Limit) {
		p.find("Upper limit: %s < %v at %s CL, where %v was expected.", r.POI, measured(r.Limit, mcErrors.Limit), round.Percent(r.CL), expected)
	} else if isNumber(r.ExpectedLimit[median]) {
		p.find("Expected upper limit: %s < %v at %s CL.", r.POI, expected, round.Percent(r.CL))
	}
	p.section("Limit", "", LimitText(r)).addOthers(r)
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
			s.addOthers(scan, "scan", "table:scan")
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
		s.figure("The posterior of "+m.POI+".", plot.Single(marginalPanel(r, m)).Of("posterior"))
	}
	s.addOthers(r, "posterior")
}

func (p *Page) addGrid(r *study.GridResult) {
	p.findInGrid(r)
	s := p.section("Exclusion and discovery", gridConventions(r), contourText(r))
	s.figure("Exclusion.", GridExclusion(r))
	s.figure("Significance.", GridDiscovery(r))
	s.figure(either(len(r.Axes) == 2, "Discovery with the exclusion.", "The significance of each signal."), GridSignificance(r))
	s.addOthers(r, "limits", "p0", "significance", "table:points", "table:contours", "table:regions")
	s = p.section("Points", either(r.Null == nil, "Limits are on the signal strength, unless their column has the unit of a cross section.", "Limits are on "+r.POI+"."), nil)
	s.addPoints(PointTable(Styled(r, p.style)))
	regions, isVisible := RegionTable(r).Filled(), func(c table.Column) bool { return strings.HasPrefix(c.Name, "visible") }
	s.table("Limits on any signal, by region", only(regions, func(c table.Column) bool { return !isVisible(c) }))
	if slices.ContainsFunc(regions, isVisible) {
		s.table("Limits on visible cross sections, by region", only(regions, func(c table.Column) bool { return c.Independent || isVisible(c) }))
	}
}

// addPoints gives the tests, the limits and the cross sections a table each.
func (s *Section) addPoints(all table.Table) {
	topic := func(c table.Column) string {
		switch {
		case strings.HasPrefix(c.Name, "cross_section"):
			return "Cross sections"
		case strings.Contains(c.Name, "limit_"):
			return "Limits"
		}
		return "Tests"
	}
	all = only(all.Filled(), func(c table.Column) bool { return c.Independent || c.Name != "name" }) // which repeats the coordinates
	for _, caption := range []string{"Tests", "Limits", "Cross sections"} {
		columns := only(all, func(c table.Column) bool { return c.Independent || topic(c) == caption })
		if slices.ContainsFunc(columns, func(c table.Column) bool { return !c.Independent }) {
			s.table(caption, columns)
		}
	}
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
