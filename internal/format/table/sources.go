package table

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/internal/format/series"
	"github.com/wilks-hep/wilks/internal/quantity"
)

// A source is an error with the column that it comes from.
type source struct {
	series.Source
	from errorColumn
}

func (s source) size(row int) float64 { return math.Sqrt(series.Variance(s.Down[row], s.Up[row])) }

// Sources returns every error of a column that holds the given values, or refuses one by name.
func (e *Errors) Sources(column int, values []float64) ([]series.Source, error) {
	var sources []source
	if err := e.checkUnclear(column); err != nil {
		return nil, err
	}
	columns := slices.DeleteFunc(slices.Clone(e.of[column]), func(c errorColumn) bool {
		use := e.table.use(c.column)
		isPart := c.sense.has(statistical|systematic) || c.sense.has(anyError) && !c.placed
		return use == Variation || use == WholeError && !isPart
	})
	for _, c := range columns {
		if err := e.checkMeaning(column, c); err != nil {
			return nil, err
		}
		s, err := e.source(column, c, columns, values)
		if err != nil {
			return nil, err
		}
		twin := slices.IndexFunc(sources, func(other source) bool { return other.Label == s.Label })
		switch {
		case twin < 0:
			sources = append(sources, s)
		case !addUpTo(sources[twin:twin+1], s): // The other side of a pair agrees, as does the same error in percent.
			return nil, e.errorf(c, "gives the same error as %q, with other values; keep one", e.name(sources[twin].from.column))
		}
	}
	labelled := make([]series.Source, len(sources))
	for i, s := range sources {
		labelled[i] = s.Source
		if s.Label == "" && len(sources) > 1 {
			var err error
			if labelled[i].Label, err = e.labelBeside(s, slices.Delete(slices.Clone(sources), i, i+1)); err != nil {
				return nil, err
			}
		}
	}
	return labelled, nil
}

func (e *Errors) errorf(c errorColumn, format string, args ...any) error {
	return fmt.Errorf("%s: column %q %s", e.table.source, e.name(c.column), fmt.Sprintf(format, args...))
}

// label names the source in the words that series.SetErrors goes by. The two sides of a source have one label.
func (c errorColumn) label() string {
	words := strings.Fields(c.name)
	for _, class := range []struct {
		sense
		word string
	}{{total, series.Total}, {statistical, "stat"}, {systematic, "syst"}} {
		if c.sense.has(class.sense) {
			words = append(words, class.word)
		}
	}
	return strings.Join(words, " ")
}

// labelBeside judges from its sizes what a plain "error" is beside other sources: their total, or the statistical error.
func (e *Errors) labelBeside(s source, others []source) (string, error) {
	hasStatistical := slices.ContainsFunc(others, func(other source) bool { return other.from.sense.has(statistical) })
	switch least, _ := excess(s, others); {
	case addUpTo(others, s) && (hasStatistical || len(others) > 1):
		return series.Total, nil
	case least < -rounding && !hasStatistical:
		return "stat", nil
	case e.table.use(s.from.column) == WholeError:
		return series.Total, nil
	}
	return "", e.errorf(s.from, "may be a total that includes %q, or another error beside it; put \"total\", \"stat\" or \"syst\" in its name",
		e.name(others[0].from.column))
}

// checkMeaning refuses a heading that does not say that it holds one standard deviation.
func (e *Errors) checkMeaning(value int, c errorColumn) error {
	isSized := c.sense.has(surelyError|percent|signed) || c.sense.has(perhapsError) && c.name == "" || c.name == "theory" && c.sense.has(up|down)
	switch {
	case c.sense.has(interval) || c.name != "" && strings.Trim(c.name, "0123456789") == "" && !c.sense.has(systematic):
		return e.errorf(c, "may be one standard deviation of %q, or a multiple or power of it; give one standard deviation as \"NAME_error\"", e.name(value))
	case !isSized || !c.sense.has(surelyError) && e.of[c.column] != nil && !e.of[c.column][0].placed:
		return e.errorf(c, "may be an error of %q, or other yields; put \"error\" in its name if it is an error, "+
			"give it as a shape in an analysis file if it holds varied yields, or else rename it", e.name(value))
	}
	return nil
}

// source reads a column, with its other side if it is one of a pair.
func (e *Errors) source(value int, c errorColumn, columns []errorColumn, values []float64) (s source, err error) {
	s.from, s.Label = c, c.label()
	sides := [2]errorColumn{c, c}
	if side := c.sense & (up | down); side == up || side == down {
		i := slices.IndexFunc(columns, func(other errorColumn) bool {
			return other.label() == s.Label && other.sense&(up|down) == (up|down)^side
		})
		if i < 0 {
			return s, e.errorf(c, "is one side of an error of %q; add a column for the other side", e.name(value))
		}
		if sides[1] = columns[i]; side == down {
			sides[0], sides[1] = sides[1], sides[0]
		}
	}
	if s.Up, err = e.readFor(value, sides[0], values); err != nil {
		return s, err
	}
	if s.Down, err = e.readFor(value, sides[1], values); err != nil {
		return s, err
	}
	isPair := sides[0].column != sides[1].column
	if isPair && !c.sense.has(anyError|statistical|percent) && mayBeYields(s.Up, s.Down, values) {
		return s, e.errorf(c, "may hold shifts of %q, or values of its own; give the shifts, and put \"error\" in their names", e.name(value))
	}
	if !isPair || floats.Min(s.Up) >= 0 && floats.Min(s.Down) >= 0 { // They are sizes, without signs.
		floats.Scale(-1, s.Down)
	}
	return s, nil
}

// mayBeYields reports whether two columns lie on either side of the values and nearer to them than to zero,
// as variations do, or add up to them, as those of two charges do.
func mayBeYields(a, b, values []float64) bool {
	const tolerance = 0.02 // for rounded cells
	sum := floats.Sum(values)
	x, y := floats.Sum(a)-sum, floats.Sum(b)-sum
	return x*y <= 0 && max(math.Abs(x), math.Abs(y)) < sum/2 || math.Abs(x+y+sum) < tolerance*sum
}

// readFor returns an error in the unit of its value.
func (e *Errors) readFor(value int, c errorColumn, values []float64) ([]float64, error) {
	own, unit := e.table.Unit(c.column), e.table.Unit(value)
	isAbsolute := func(cell string) bool { return !strings.HasSuffix(cell, "%") }
	shifts, err := e.read(c, values)
	switch {
	case err != nil:
		return nil, err
	case c.sense.has(relative|percent) || !slices.ContainsFunc(e.table.columns[c.column], isAbsolute):
	case quantity.Picobarns(own) > 0 && quantity.Picobarns(unit) > 0:
		floats.Scale(quantity.Picobarns(own)/quantity.Picobarns(unit), shifts)
	case e.NeedUnits:
		return nil, e.errorf(c, "needs a unit: [%%], or that of a column of cross sections")
	case quantity.Picobarns(own) > 0:
		return nil, e.errorf(c, "is in %s, and %q is not; give both in one unit, or the error in percent", own, e.name(value))
	}
	return shifts, nil
}

// read returns the cells of an error as shifts of the values.
func (e *Errors) read(c errorColumn, values []float64) ([]float64, error) {
	t := e.table
	if t.Text(len(values), c.column) != "" {
		return nil, e.errorf(c, "has more than the %d values that it is the error of", len(values))
	}
	shifts := make([]float64, len(values))
	for row := range shifts {
		cell, inPercent := strings.CutSuffix(t.Text(row, c.column), "%")
		x, err := t.number(row, c.column, strings.TrimSpace(strings.TrimPrefix(cell, "±")))
		if err != nil {
			return nil, err
		}
		if x < 0 && (c.sense.has(squared) || !c.sense.has(up|down|systematic) && c.name == "") {
			return nil, t.Errorf(row, "column %q is negative", t.names[c.column])
		}
		if c.sense.has(squared) {
			x = math.Sqrt(x)
		}
		switch {
		case inPercent || c.sense.has(percent):
			x *= values[row] / 100
		case c.sense.has(relative) && math.Abs(x) > 1:
			return nil, t.Errorf(row, "column %q holds %s, which may be a fraction, a factor or a percentage; give it in percent, as \"[%%]\"", t.names[c.column], cell)
		case c.sense.has(relative):
			x *= values[row]
		}
		shifts[row] = x
	}
	return shifts, nil
}

// rounding is how far a sum of errors may be from its stated total, as they are often given to one or two digits.
const rounding = 0.15

// excess returns the least and the most by which a source exceeds some others in quadrature, as a share of the larger.
func excess(s source, others []source) (least, most float64) {
	for row := range s.Up {
		own, sum := s.size(row), 0.0
		for _, other := range others {
			sum = math.Hypot(sum, other.size(row))
		}
		if own != sum {
			share := (own - sum) / max(own, sum)
			least, most = min(least, share), max(most, share)
		}
	}
	return least, most
}

func addUpTo(parts []source, whole source) bool {
	least, most := excess(whole, parts)
	return -least <= rounding && most <= rounding
}

// arePoisson reports whether errors are the square roots of the counts, where there are any.
func arePoisson(sizes, counts []float64) bool {
	for row, n := range counts {
		if n > 0 && math.Abs(sizes[row]-math.Sqrt(n)) > rounding*math.Sqrt(n) {
			return false
		}
	}
	return true
}
