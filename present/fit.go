package present

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/present/table"
)

const pullLabel = `$(\hat\theta - \theta_0)/\Delta\theta$`

// Pulls draws the pull and the constraint of each constrained parameter, beside any of the fit without signal.
// Of very many, it takes those that a fit moves or narrows most.
func Pulls(r *infer.FitResult) plot.Figure {
	const most, rowsPerColumn = 120, 40
	shown := only(indexed(len(r.Parameters), func(i int) int { return i }), func(i int) bool { return isNumber(r.Parameters[i].Pull) })
	if len(shown) == 0 {
		return plot.Single(plot.Panel{X: plot.Axis{Label: pullLabel, Symmetric: true, Include: []float64{3}}, Y: plot.Axis{Categories: []string{""}},
			Caption: []string{"No parameter has a constraint"}})
	}
	title := ""
	if len(shown) > most {
		title, shown = fmt.Sprintf("The %d most affected of %d", most, len(shown)), mostAffectedFirst(r, shown)[:most]
	}
	reach := 3.0
	for _, i := range shown {
		reach = max(reach, inEitherFit(r, i, func(p infer.FittedParameter) float64 { return math.Abs(p.Pull) + orZero(p.Constraint) }))
	}
	columns := (len(shown) + rowsPerColumn - 1) / rowsPerColumn
	rows := (len(shown) + columns - 1) / columns
	figure := plot.Figure{Kind: "pulls", Columns: columns}
	for part := range slices.Chunk(shown, rows) {
		names := make([]string, rows)
		for row, i := range part {
			names[row] = shortName(r.Parameters[i].Name)
		}
		markers := []plot.Layer{pullMarkers(pick(r.Parameters, part))}
		if r.WithoutSignal != nil {
			markers = pairedMarkers(pick(r.Parameters, part), pick(r.WithoutSignal, part), len(figure.Panels) == columns-1)
		}
		figure.Panels = append(figure.Panels, plot.Panel{
			X: plot.Axis{Label: pullLabel, Symmetric: true, Include: []float64{reach}}, Y: plot.Axis{Categories: names},
			Layers: append([]plot.Layer{pullBand(2, plot.Yellow), pullBand(1, plot.Green), plot.Rule{Vertical: true, Dash: plot.Dashed, Color: plot.Black}}, markers...),
		})
	}
	figure.Panels[0].Title = title
	return figure
}

// inEitherFit returns the larger size that a parameter has at the best fit and without signal.
func inEitherFit(r *infer.FitResult, i int, size func(infer.FittedParameter) float64) float64 {
	largest := orZero(size(r.Parameters[i]))
	if r.WithoutSignal != nil {
		largest = max(largest, orZero(size(r.WithoutSignal[i])))
	}
	return largest
}

// mostAffectedFirst sorts some parameters by how far a fit moves and narrows them.
func mostAffectedFirst(r *infer.FitResult, parameters []int) []int {
	return pick(parameters, falling(len(parameters), func(k int) float64 {
		return inEitherFit(r, parameters[k], func(p infer.FittedParameter) float64 { return math.Abs(p.Pull) + max(0, 1-orZero(p.Constraint)) })
	}))
}

// mostInOrder is the number of parameters up to which a text or a page lists all, in the model's order.
const mostInOrder = 600

// notableFirst orders all parameters, and counts the notable ones: those of interest or with an interval,
// the first of those without a constraint, and the most affected.
func notableFirst(r *infer.FitResult) (order []int, notable int) {
	const mostFree, mostAffected = 10, 30
	var first, free, rest []int
	for i, p := range r.Parameters {
		switch {
		case p.Interval != nil || slices.Contains(r.POIs, p.Name):
			first = append(first, i)
		case !p.Fixed && !isNumber(p.Pull) && len(free) < mostFree:
			free = append(free, i)
		default:
			rest = append(rest, i)
		}
	}
	return slices.Concat(first, free, mostAffectedFirst(r, rest)), len(first) + len(free) + min(mostAffected, len(rest))
}

// withParameters returns a result that has only some of them.
func withParameters(r *infer.FitResult, parameters []int) *infer.FitResult {
	picked := *r
	picked.Parameters = pick(r.Parameters, parameters)
	if r.WithoutSignal != nil {
		picked.WithoutSignal = pick(r.WithoutSignal, parameters)
	}
	return &picked
}

// pairedMarkers sets the pulls with signal just above those without.
func pairedMarkers(with, without []infer.FittedParameter, labelled bool) []plot.Layer {
	const offset, size = 0.2, 4 // in rows, and in points
	upper, lower := pullMarkers(with), pullMarkers(without)
	floats.AddConst(-offset, upper.Y)
	floats.AddConst(offset, lower.Y)
	upper.Size, lower.Size, lower.Color, lower.Open = size, size, plot.Purple, true
	if labelled {
		upper.Label, lower.Label = "Best fit", "Without signal"
	}
	return []plot.Layer{upper, lower}
}

func pullBand(sigmas float64, color plot.Color) plot.Layer {
	low, high := math.Inf(-1), math.Inf(1)
	return plot.Band{X: []float64{-sigmas, sigmas}, Lo: []float64{low, low}, Hi: []float64{high, high}, Color: color}
}

func pullMarkers(parameters []infer.FittedParameter) plot.Points {
	points := plot.Points{Y: plot.Positions(len(parameters))}
	for _, p := range parameters {
		points.X, points.Left = append(points.X, p.Pull), append(points.Left, orZero(p.Constraint))
	}
	points.Right = points.Left
	return points
}

// Correlations draws a correlation matrix. Of many parameters, it takes those of interest and those with the strongest correlations.
func Correlations(r *infer.FitResult) plot.Figure {
	const most = 20
	c := r.Correlation
	if len(c.Names) == 0 {
		return plot.Single(plot.Panel{Caption: []string{"No parameter has a Hessian error"}})
	}
	title := either(len(c.Names) > most, fmt.Sprintf("The %d most correlated of %d parameters", most, max(len(c.Names), c.Among)), "")
	return correlationMatrix(c, mostCorrelated(r, most), title)
}

// InterestCorrelations draws the correlations of the parameters of interest alone.
func InterestCorrelations(r *infer.FitResult) plot.Figure {
	shown := correlatedPOIs(r)
	if shown == nil {
		return plot.Single(plot.Panel{Caption: []string{"Fewer than two parameters of interest have a Hessian error"}})
	}
	return correlationMatrix(r.Correlation, shown, "")
}

func correlationMatrix(c infer.Correlation, shown []int, title string) plot.Figure {
	heat := plot.HeatMap{Numbers: true, Scale: plot.Axis{Label: "Correlation", Symmetric: true}}
	var names plot.Axis
	for _, i := range shown {
		heat.Z, names.Categories = append(heat.Z, pick(c.Matrix[i], shown)), append(names.Categories, shortName(c.Names[i]))
	}
	return plot.Single(plot.Panel{X: names, Y: names, Layers: []plot.Layer{heat}, Title: title}).Of("correlations")
}

// mostCorrelated picks, among the correlations' names, the parameters of interest and those with the strongest correlations.
func mostCorrelated(r *infer.FitResult, most int) []int {
	c := r.Correlation
	return highest(len(c.Names), most, func(i int) (strongest float64) {
		isOfInterest := c.Names[i] == r.POI || slices.Contains(r.POIs, c.Names[i])
		for j, r := range c.Matrix[i] {
			if j != i || isOfInterest {
				strongest = max(strongest, math.Abs(r))
			}
		}
		return strongest
	})
}

// correlatedPOIs finds the parameters of interest among those names, if there are several.
func correlatedPOIs(r *infer.FitResult) []int {
	found := only(each(r.POIs, func(name string) int { return slices.Index(r.Correlation.Names, name) }), func(i int) bool { return i >= 0 })
	return either(len(found) > 1, found, nil)
}

// shortName is Literal, with the middle of a very long name left out.
func shortName(name string) string {
	const head, tail = 22, 20
	if runes := []rune(name); len(runes) > head+tail+3 {
		name = string(runes[:head]) + "..." + string(runes[len(runes)-tail:])
	}
	return plot.Literal(name)
}

// parameterSymbol is the label of a parameter.
func parameterSymbol(name string) string { return either(name == "mu", `$\mu$`, shortName(name)) }

// FitText words a fit, with each sample's yield if that is asked for.
func FitText(r *infer.FitResult, yields bool) (t Text) {
	t = interestText(r)
	t.Line("Twice the negative log-likelihood is %s.", round.Decimals(r.TwiceNLL, 4))
	t.Section(choicesText(r.Choices))
	t.Section(goodnessText(r.Goodness))
	t.Section(compatibilityText(r))
	t.Section(validationRegionText(r.Yields))
	t.Section(parameterText(withParameters(r, continuous(r))))
	for _, c := range either(yields, r.Yields, nil) {
		t.Section(yieldText(c))
	}
	t.Section(channelText(r.Channels))
	return t
}

func parameterText(r *infer.FitResult) Text {
	if len(r.Parameters) <= mostInOrder {
		return parameterRows(r)
	}
	order, notable := notableFirst(r)
	t := parameterRows(withParameters(r, order[:notable]))
	if notable < len(order) {
		t.Line("%d more are left out, which the fit pulls and narrows less; present.ParameterTable has all.", len(order)-notable)
	}
	return t
}

func parameterRows(r *infer.FitResult) (t Text) {
	cells := func(p infer.FittedParameter) []string {
		return []string{valueCell(p), inSigmas(p.Pull), inSigmas(p.Constraint)}
	}
	second := either(r.WithoutSignal == nil, nil, []string{"Without signal", "Pull", "Constraint"})
	t.list("Parameter", slices.Concat([]string{"Value", "Pull", "Constraint"}, second, []string{"Profile interval"}))
	for i, p := range r.Parameters {
		if r.WithoutSignal != nil {
			second = cells(r.WithoutSignal[i])
		}
		t.list(p.Name, slices.Concat(cells(p), second, []string{intervalAndState(p)}))
	}
	return t
}

func intervalAndState(p infer.FittedParameter) string {
	var remarks []string
	if p.Interval != nil {
		remarks = append(remarks, pieces(p))
	}
	if s := state(p); s != "" {
		remarks = append(remarks, "("+s+")")
	}
	return strings.Join(remarks, " ")
}

// interestText gives the parameters of interest, and the correlations of several.
func interestText(r *infer.FitResult) (t Text) {
	for _, name := range either(r.POIs == nil, []string{r.POI}, r.POIs) {
		for _, p := range only(r.Parameters, func(p infer.FittedParameter) bool { return p.Name == name }) {
			if p.Interval != nil && slices.ContainsFunc(p.Interval[:], isNumber) {
				t.Line("Best fit: %s = %s, with the 68%% profile interval from %s.", name, measured(p.Value, p.Error), pieces(p))
			} else if p.Fixed || p.Interval != nil {
				t.Line("The fit has %v = %v.", name, p.Value)
			}
		}
	}
	correlated := correlatedPOIs(r)
	if correlated == nil {
		return t
	}
	t.Line("")
	t.list("Correlation", pick(r.Correlation.Names, correlated))
	for _, i := range correlated {
		t.list(r.Correlation.Names[i], each(pick(r.Correlation.Matrix[i], correlated), inSigmas))
	}
	t.Line("")
	return t
}

// pieces shows every piece of a parameter's profile interval.
func pieces(p infer.FittedParameter) string {
	return strings.Join(each(either(p.Intervals == nil, [][2]float64{*p.Interval}, p.Intervals), fromTo), " and from ")
}

// inSigmas shows a pull or a constraint, with room for a sign.
func inSigmas(x float64) string {
	return either(math.IsNaN(x), "-", fmt.Sprintf("%5s", round.Decimals(x, pullDecimals)))
}

// state says why a parameter is not an ordinary free one, if it is not.
func state(p infer.FittedParameter) string {
	switch {
	case p.Choice != "":
		return either(p.Fixed, "fixed at ", "chooses ") + p.Choice
	case p.Unchosen:
		return "not chosen"
	case p.Fixed:
		return "fixed"
	case p.AtBound:
		return "at a bound"
	}
	return ""
}

// ParameterTable has a row for each parameter of a fit.
func ParameterTable(r *infer.FitResult) table.Table {
	return parameterTable("Parameter", r.Parameters, r.WithoutSignal)
}

func parameterTable(heading string, parameters, withoutSignal []infer.FittedParameter) table.Table {
	type row = infer.FittedParameter
	fitted := func(rows rowsOf[row], suffix string) table.Table {
		return table.Table{
			rows.withErrors("Value"+suffix, func(p row) float64 { return either(p.Unchosen, math.NaN(), p.Value) }, func(p row) float64 { return p.Error }),
			pullColumn(rows.plain("Pull"+suffix, func(p row) float64 { return p.Pull })),
			pullColumn(rows.plain("Constraint"+suffix, func(p row) float64 { return p.Constraint })),
		}
	}
	end := func(side int) func(row) float64 {
		return func(p row) float64 { return cmp.Or(p.Interval, &[2]float64{math.NaN(), math.NaN()})[side] }
	}
	rows := rowsOf[row](parameters)
	columns := append(table.Table{independent(rows.words(heading, func(p row) string { return p.Name }))}, fitted(rows, "")...)
	if withoutSignal != nil {
		columns = append(columns, fitted(withoutSignal, " without signal")...)
	}
	return append(columns, rows.plain("Interval from", end(0)), rows.plain("Interval to", end(1)),
		rows.words("State", func(p row) string { return either(p.Intervals == nil, state, intervalAndState)(p) }))
}

// pullDecimals suits pulls and constraints, which are in units of an error.
const pullDecimals = 2

func pullColumn(c table.Column) table.Column {
	c.Decimals = pullDecimals
	return c
}
