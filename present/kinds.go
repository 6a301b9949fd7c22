package present

import (
	"cmp"
	"slices"

	"github.com/wilks-hep/wilks/bayes"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/study"
)

// The figures and tables of each kind of result. An entry here becomes a flag of the command, a figure of a saved result, and a part of the report.
var (
	TestKind = &Kind{Name: "test", is: is[*infer.TestResult], Figures: []NamedFigure{
		{Name: "statistics", About: "the distributions of both test statistics", draw: of(Test)},
		{Name: "discovery", About: "the distribution of the discovery statistic", draw: of(Discovery), lacks: of(lacksDiscovery)},
		{Name: "exclusion", About: "the distribution of the exclusion statistic", draw: of(Exclusion), lacks: of(lacksExclusion)},
	}}

	LimitKind = &Kind{Name: "limit", is: is[*infer.LimitResult], Figures: []NamedFigure{
		{Name: "cls", About: "CLs against the signal strength", draw: of(Limit)},
	}}

	IntervalKind = &Kind{Name: "interval", is: is[*infer.IntervalResult], Figures: []NamedFigure{
		{Name: "interval", About: "the interval", draw: of(Interval)},
	}}

	FitKind = &Kind{Name: "fit", is: is[*infer.FitResult], Figures: []NamedFigure{
		{Name: "pulls", About: "the pulls and constraints", draw: of(Pulls)},
		{Name: "correlation", About: "the correlation matrix", draw: of(Correlations)},
		{Name: "prefit", About: "the data over the nominal yields", draw: of(stackOverview(false)), channels: of(stackChannels(false))},
		{Name: "postfit", About: "the data over the fitted yields", draw: of(stackOverview(true)), channels: of(stackChannels(true))},
		{Name: "totals", About: "each channel's data over its fitted total", draw: of(stackSummary(true))},
		{Name: "totals-prefit", About: "each channel's data over its nominal total", draw: of(stackSummary(false))},
		{Name: "normalisations", About: "the free normalisations", draw: of(Normalisations), lacks: of(lacksNormalisations)},
		{Name: "poi-correlation", About: "the correlations of the parameters of interest", draw: of(InterestCorrelations), lacks: of(lacksSeveral)},
		{Name: "channels", About: "the parameter of interest in each channel", draw: of(Compatibility), lacks: of(lacksChannels)},
		{Name: "goodness", About: "the toys of the goodness of fit", draw: of(Goodness), lacks: of(lacksToys)},
	}, Tables: []NamedTable{
		{Name: "parameters", About: "the parameters", build: of(ParameterTable)},
		{Name: "yields", About: "the yields", build: of(YieldTable)},
		{Name: "bins", About: "the data and the yields in each bin", build: of(BinTable)},
		{Name: "correlation", About: "the correlations", build: of(CorrelationTable)},
		{Name: "channels", About: "the parameter of interest in each channel", build: of(CompatibilityTable), lacks: of(lacksChannels)},
	}}

	RankKind = &Kind{Name: "rank", is: is[*infer.RankResult], Figures: []NamedFigure{
		{Name: "ranking", About: "the ranking", draw: of(topRanking)},
		{Name: "groups", About: "the parts of the uncertainty", draw: of(Breakdown)},
		{Name: "summary", About: "each parameter of interest with its statistical and total errors", draw: of(ParameterSummary)},
	}, Tables: []NamedTable{
		{Name: "impacts", About: "the impacts", build: of(ImpactTable)},
		{Name: "groups", About: "the parts of the uncertainty", build: of(BreakdownTable)},
	}}

	ScanKind = &Kind{Name: "scan", is: is[*infer.ScanResult], Figures: []NamedFigure{
		{Name: "scan", About: "the scan", draw: of(Scan)},
	}, Tables: []NamedTable{
		{Name: "scan", About: "the scan", build: of(ScanTable)},
	}}

	ValidateKind = &Kind{Name: "validate", is: is[*infer.ValidateResult], Figures: []NamedFigure{
		{Name: "estimates", About: "the estimates and their pulls", draw: of(Validation)},
	}}

	FunctionsKind = &Kind{Name: "functions", is: is[*infer.FunctionsResult], Figures: []NamedFigure{
		{Name: "spurious", About: "the spurious signals", draw: of(SpuriousSignals)},
	}, Tables: []NamedTable{
		{Name: "functions", About: "the functions and their F-tests", build: of(FunctionTable)},
		{Name: "bias", About: "the spurious signals and biases", build: of(BiasTable)},
	}}

	PosteriorKind = &Kind{Name: "posterior", is: is[*bayes.Result], Figures: []NamedFigure{
		{Name: "posterior", About: "the posterior", draw: of(Posterior)},
		{Name: "plane", About: "the credible regions of the first two parameters of interest", draw: of(CredibleRegions), lacks: of(lacksRegions)},
	}}

	GridKind = &Kind{Name: "grid", is: is[*study.GridResult], Figures: []NamedFigure{
		{Name: "limits", About: "the limits against mass, or the exclusion contours", draw: of(GridExclusion)},
		{Name: "p0", About: "the local p-value against mass, or the discovery contours", draw: of(GridDiscovery), ownAxes: of(ownYAlongMass)},
		{Name: "significance", About: "the significance against mass, or the discovery contours with the exclusion", draw: of(GridSignificance), ownAxes: of(ownYAlongMass)},
		{Name: "map", About: "a plane's upper limits in colour, under the exclusion contours", draw: of(LimitMap), lacks: of(lacksLimitsInPlane)},
		{Name: "points", About: "a plane's signal points and their regions, under the exclusion contours", draw: of(GridPoints), lacks: of(lacksPlane)},
	}, Tables: []NamedTable{
		{Name: "points", About: "each point's results", build: of(PointTable)},
		{Name: "contours", About: "the contours", build: of(ContourTable)},
		{Name: "regions", About: "each region's limits on any signal", build: of(RegionTable), lacks: of(lacksSignalRegions)},
	}}

	ReachKind = &Kind{Name: "reach", is: is[*study.ReachResult], Figures: []NamedFigure{
		{Name: "reach", About: "the reach", draw: of(Reach)},
	}, Tables: []NamedTable{
		{Name: "reach", About: "the results at each luminosity", build: of(ReachTable)},
	}}

	GridReachKind = &Kind{Name: "reach of a grid", is: is[*study.GridReachResult], Figures: []NamedFigure{
		{Name: "reach", About: "the reach", draw: of(MassReach)},
		{Name: "luminosity", About: "the luminosity that each signal of a grid needs", draw: of(LuminosityNeeded), lacks: of(lacksThresholds),
			ownAxes: of(func(r *study.GridReachResult) axes { return axes{x: len(r.Axes) < 2, y: len(r.Axes) < 2} })},
	}, Tables: []NamedTable{
		{Name: "reach", About: "the results at each luminosity", build: of(MassReachTable)},
		{Name: "luminosity", About: "the luminosity that each signal of a grid needs", build: of(LuminosityTable), lacks: of(lacksThresholds)},
	}}

	CutsKind = &Kind{Name: "cuts", is: is[*study.CutsResult], Figures: []NamedFigure{
		{Name: "cuts", About: "the significance and efficiencies against the cut", draw: of(Cuts)},
		{Name: "roc", About: "the ROC curve", draw: of(ROC), ownAxes: func(any) axes { return axes{x: true, y: true} }},
	}, Tables: []NamedTable{
		{Name: "cuts", About: "the scan", build: of(CutTable)},
	}}
)

var kinds = []*Kind{TestKind, LimitKind, IntervalKind, FitKind, RankKind, ScanKind, ValidateKind, FunctionsKind, PosteriorKind, GridKind, ReachKind, GridReachKind, CutsKind}

// KindOf returns the kind of a result, such as an *infer.FitResult, or nil if it has no named figures.
func KindOf(result any) *Kind {
	if i := slices.IndexFunc(kinds, func(k *Kind) bool { return k.is(result) }); i >= 0 {
		return kinds[i]
	}
	return nil
}

func stackSummary(postFit bool) func(*infer.FitResult) plot.Figure {
	return func(r *infer.FitResult) plot.Figure { return NewStacks(r).Summary(postFit) }
}

func stackOverview(postFit bool) func(*infer.FitResult) plot.Figure {
	return func(r *infer.FitResult) plot.Figure { return NewStacks(r).Overview(postFit) }
}

func stackChannels(postFit bool) func(*infer.FitResult) []ChannelFigure {
	return func(r *infer.FitResult) []ChannelFigure {
		stacks := NewStacks(r)
		return indexed(len(r.Yields), func(i int) ChannelFigure { return ChannelFigure{r.Yields[i].Name, stacks.Channel(i, postFit)} })
	}
}

// topRanking draws as many impacts as the ranking was asked for.
func topRanking(r *infer.RankResult) plot.Figure {
	const usual = 20
	return Ranking(r, either(r.Top > 0, r.Top, usual))
}

func ownYAlongMass(r *study.GridResult) axes { return axes{y: len(r.Axes) < 2} }

func lacksChannels(r *infer.FitResult) string {
	return either(r.Compatibility == nil, "it has no fit in each channel; fit again with the option PerChannel", "")
}

func lacksNormalisations(r *infer.FitResult) string {
	has := slices.ContainsFunc(r.Parameters, func(p infer.FittedParameter) bool { return p.Normalisation && !p.Fixed && !p.Unchosen })
	return either(has, "", "it names no free normalisation; if the first release saved it, fit again")
}

func lacksToys(r *infer.FitResult) string {
	return either(r.Goodness.Saturated.Distribution == nil && r.Goodness.AndersonDarling == nil, "it has no toys; fit again with the option ShapeTests", "")
}

func lacksDiscovery(r *infer.TestResult) string {
	return either(r.Discovery == nil, "it has no test of discovery; test again without the option Only", "")
}

func lacksExclusion(r *infer.TestResult) string {
	return either(r.Exclusion == nil, "it has no test of exclusion; test again without the option Only, and for a measurement with the option Mu", "")
}

func lacksRegions(r *bayes.Result) string {
	return either(r.Regions == nil, "it has no credible regions, which need two parameters of interest", "")
}

func lacksSignalRegions(r *study.GridResult) string {
	return either(len(r.Regions) == 0, "it has no regions to list; name them with the option Regions", "")
}

func lacksSeveral(r *infer.FitResult) string {
	return either(correlatedPOIs(r) == nil, "it has no two parameters of interest with errors; name several with the option POI", "")
}

func lacksPlane(r *study.GridResult) string {
	return either(len(r.Axes) == 2, "", "it is no plane, which needs two coordinates that vary")
}

func lacksLimitsInPlane(r *study.GridResult) string {
	hasLimit := anyPoint(r, func(p study.Point) bool { return p.ExpectedLimit[median] > 0 })
	return cmp.Or(lacksPlane(r), either(hasLimit, "", "it has no upper limits; ask about exclusion too"))
}

func lacksThresholds(r *study.GridReachResult) string {
	return either(r.PerPoint, "", "it has no luminosity for each signal; run it again with the option PerPoint")
}
