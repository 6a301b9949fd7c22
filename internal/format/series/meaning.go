package series

import (
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/internal/lazy"
)

const (
	numberPattern = `([0-9]*\.?[0-9]+(?:e[-+]?[0-9]+)?)`
	// unitPattern matches the units of the quantities that events are binned in.
	unitPattern = `(?:[kmgt]?ev|[cmnuμµ]m|[mnpuμµ]s|m?rad|deg(?:rees?)?|sr)`
)

var (
	superscripts = strings.NewReplacer("⁻¹", "^-1", "²", "^2", "−", "-")
	fraction     = lazy.Regexp(`\\[dt]?frac\s*\{((?:[^{}]|\{[^{}]*\})*)\}`)
	decoration   = lazy.Regexp(`\\(math[a-z]+|text[a-z]*|rm|it|bf|mbox|left|right|langle|rangle|[,;:! ])|#(it|bf)|[$\\{}\[\]()<>⟨⟩~]`)
	per          = lazy.Regexp(`(^|[\s_])per[\s_]`)
	// Natural units: GeV/c and GeV/c^2 are GeV.
	lightSpeed = lazy.Regexp(`ev\s*/\s*c(\s*(\^|\*\*)?\s*[24])?\b`)
	power      = lazy.Regexp(`\s*(?:\^|\*\*)\s*`)
	inverse    = lazy.Regexp(`(?:` + numberPattern + `\s*)?(` + unitPattern + `)\^?-([12])\b`)
	// A denominator begins with a width, a unit or both. The rest may be a remark.
	denominator = lazy.Regexp(`^\s*` + numberPattern + `?\s*([\pL]+(?:\^[0-9])?)?\s*(=?)`)
	knownUnit   = lazy.Regexp(`^` + unitPattern + `(\^[0-9])?$`)
	anyWidth    = lazy.Regexp(`^\s*(bin[\s_-]*(width|size)|width|unit|delta|δ)`)
	derivative  = lazy.Regexp(`(^|[^a-z])d\s*(\^?[0-9]\s*)?(n|sig|σ|gamma|γ|b|r|p|events)[^/]*/\s*d|densit|differential`)
	yieldPer    = lazy.Regexp(`^\s*(events|entries|candidates|counts)\s*/`)
)

// plain returns a heading in lower case without LaTeX or brackets, and with a slash before every divisor.
func plain(heading string) string {
	text := superscripts.Replace(strings.ToLower(heading))
	if !strings.ContainsAny(text, `/\#${}[]()<>⟨⟩~^*-`) && !strings.Contains(text, "per") { // Most headings have nothing to rewrite.
		return strings.TrimSpace(text)
	}
	text = decoration().ReplaceAllString(fraction().ReplaceAllString(text, "$1/"), " ")
	text = power().ReplaceAllString(per().ReplaceAllString(text, "/"), "^")
	text = inverse().ReplaceAllString(lightSpeed().ReplaceAllString(text, "ev"), "/$1 $2^$3")
	return strings.TrimSpace(strings.ReplaceAll(text, "^1", ""))
}

// A divisor is a width that a heading divides by. Its unit may be unknown, and then is empty.
type divisor struct {
	width float64
	unit  string
}

func divisors(heading, axisUnit string) (found []divisor) {
	for _, text := range strings.Split(heading, "/")[1:] {
		parts := denominator().FindStringSubmatch(text)
		number, unit, isSetting := parts[1], parts[2], parts[3] != "" // As in "m/GeV = 500".
		d := divisor{width: 1}
		if number != "" {
			d.width, _ = strconv.ParseFloat(number, 64) // It matched numberPattern.
		}
		switch {
		case isSetting:
		case unit != "" && unit == axisUnit || knownUnit().MatchString(unit):
			found = append(found, divisor{d.width, unit})
		case number != "" && !strings.HasSuffix(unit, "b") && unit != "bin" || anyWidth().MatchString(text): // Not "139 fb^-1".
			found = append(found, d)
		}
	}
	return found
}

// MeaningOf judges from a heading and its qualifiers whether the values are divided by the bins' widths.
// "Events / 50 GeV" over bins of 50 GeV is a count, and "Events / GeV" a density.
func (s *Series) MeaningOf(heading, axisUnit string, qualifiers ...string) Meaning {
	heading, axisUnit = plain(heading), plain(axisUnit)
	for _, qualifier := range qualifiers {
		if qualifier = plain(qualifier); yieldPer().MatchString(qualifier) && !strings.Contains(heading, qualifier) {
			heading += " " + qualifier
		}
	}
	found := divisors(heading, axisUnit)
	if found == nil && derivative().MatchString(heading) {
		found = []divisor{{width: 1}}
	}
	switch {
	case found == nil:
		return Counts
	case len(found) > 1:
		return Unstated
	}
	d := found[0]
	switch {
	case (d.unit == axisUnit || d.unit == "" || axisUnit == "") && s.AllWidths(d.width):
		return Counts
	case d.unit == axisUnit && d.unit != "" && d.width == 1 && s.Edges != nil:
		return Density
	}
	return Unstated
}
