package present

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/plot"
)

// A Text is a result in words and short tables, line by line. A line of one cell is a sentence,
// and the cells of longer ones line up with those above and below.
type Text [][]string

// Line adds a sentence, which ends any table above it. Each float64 is rounded, and takes the verb %v.
func (t *Text) Line(format string, args ...any) { t.Row(sentence(format, args...)) }

// Row adds a row of a table. A float64 is rounded, and any other cell is shown as by fmt.Sprint.
func (t *Text) Row(cells ...any) {
	*t = append(*t, each(cells, func(cell any) string { return fmt.Sprint(rounded(cell)) }))
}

func sentence(format string, args ...any) string { return fmt.Sprintf(format, each(args, rounded)...) }

func rounded(value any) any {
	if x, ok := value.(float64); ok {
		return round.Number(x)
	}
	return value
}

// Add adds another text.
func (t *Text) Add(more Text) { *t = append(*t, more...) }

// Section adds another text after a gap. An empty one leaves none.
func (t *Text) Section(more Text) {
	if len(*t) > 0 && len(more) > 0 {
		t.Line("")
	}
	t.Add(more)
}

// list adds a row of one cell and then some others.
func (t *Text) list(first string, rest []string) { *t = append(*t, append([]string{first}, rest...)) }

// String returns the text for a terminal. Nothing in it can act as a control code.
func (t Text) String() string {
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, cells := range t {
		fmt.Fprintln(w, strings.TrimRight(strings.Join(each(cells, Printable), "\t"), "\t"))
	}
	_ = w.Flush() // a strings.Builder takes every write
	return out.String()
}

// Printable spells out control codes, line breaks and text-direction marks as Go escapes.
func Printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

func measured(value, sigma float64) string { return round.WithError(value, sigma) }
func sigmas(z float64) string              { return round.Significance(z) + " sigma" }

// fromTo shows an interval. An end that was not found is open.
func fromTo(ends [2]float64) string {
	return strings.Join(each(ends[:], func(end float64) string { return either(isNumber(end), within(end, ends), "(open)") }), " to ")
}

// within shows an end of an interval, or a value in it, with the digits that its width calls for.
func within(x float64, ends [2]float64) string { return round.Resolved(x, (ends[1]-ends[0])/2) }

// measuredWithin is that for a value that may have a Monte Carlo error, which then sets its digits.
func measuredWithin(x, mcError float64, ends [2]float64) string {
	return either(mcError > 0, measured(x, mcError), within(x, ends))
}

// extent shows the range of one coordinate over some curves.
func extent(curves [][]plot.XY, axis int) string {
	values := each(slices.Concat(curves...), func(p plot.XY) float64 { return p[axis] })
	if len(values) == 0 {
		return ""
	}
	return fromTo([2]float64{slices.Min(values), slices.Max(values)})
}

// span shows an interval with the digits that its width calls for.
func span(ends [2]float64) string {
	scale := (ends[1] - ends[0]) / 10
	return fmt.Sprintf("[%s, %s]", round.Resolved(ends[0], scale), round.Resolved(ends[1], scale))
}

func expectationWord(e infer.Expectation) string {
	return strings.Replace(e.String(), "fit", "-fit", 1)
}

// observedLabel names the results that come from the data, and dataLabel the data.
func observedLabel(asimov bool) string { return either(asimov, "Asimov", "Observed") }
func dataLabel(asimov bool) string     { return either(asimov, "Asimov data", "Data") }
