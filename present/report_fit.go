package present

import (
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/infer"
)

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
	if len(r.Parameters) > mostInOrder {
		order, _ := notableFirst(r)
		s.table("Parameters, the most affected first", ParameterTable(withParameters(r, order)))
	} else {
		s.table("Parameters", ParameterTable(r))
	}
	s.addOthers(r, "pulls", "correlation", "prefit", "postfit", "totals", "totals-prefit", "table:parameters", "table:yields", "table:bins", "table:correlation")
	s.figure("Correlations.", Correlations(r))
	s.addPulls(r)
	p.addYields(r)
}

// addPulls draws the pulls a column at a time, on one scale. Of many, the most affected come first and the rest are folded away.
func (s *Section) addPulls(r *infer.FitResult) {
	const rows, mostOpen, mostDrawn = 40, 4, 30 // in a figure, and in figures
	caption := "Pulls and constraints" + either(r.WithoutSignal == nil, "", ", at the best fit and without signal")
	pulled := only(indexed(len(r.Parameters), func(i int) int { return i }), func(i int) bool { return isNumber(r.Parameters[i].Pull) })
	whole := Pulls(r)
	if len(pulled) <= rows {
		s.figure(caption+".", whole)
		return
	}
	if len(pulled) > rows*mostOpen {
		pulled, caption = mostAffectedFirst(r, pulled), caption+", the most affected first"
	}
	count := (len(pulled) + rows - 1) / rows
	length := (len(pulled) + count - 1) / count
	for k := range min(count, mostDrawn) {
		from, to := k*length, min((k+1)*length, len(pulled))
		f := PageFigure{fmt.Sprintf("%s: %d to %d of %d.", caption, from+1, to, len(pulled)), Pulls(withParameters(r, pulled[from:to]))}
		f.Panels[0].X = whole.Panels[0].X
		if k < mostOpen {
			s.Figures = append(s.Figures, f)
		} else {
			s.Folded = append(s.Folded, f)
			s.Fold = fmt.Sprintf("Pulls %d to %d of %d%s", mostOpen*length+1, to, len(pulled), either(to < len(pulled), "; the table has all", ""))
		}
	}
}

func (p *Page) addYields(r *infer.FitResult) {
	s, stacks := p.section("Yields", "", validationRegionText(r.Yields)), NewStacks(r)
	s.table("Yields", YieldTable(Styled(r, p.style)))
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
		s.figure("The largest impacts on "+one.POI+".", Ranking(&infer.RankResult{Ranking: one}, mostDrawn))
		s.figure("The parts of the uncertainty of "+one.POI+".", Breakdown(&infer.RankResult{Ranking: one}))
	}
	s.table("Parts of the uncertainty", BreakdownTable(r))
	s.table("Impacts", ImpactTable(r))
	s.addOthers(r, "ranking", "groups", "table:impacts", "table:groups")
}
