// Package quantity parses what users type for numbers, percentages, units and binnings.
// Flags and analysis files share these forms.
package quantity

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/finite"
)

// Float is strconv.ParseFloat without Go's underscores between digits: 200_100 names a signal point, and is no number.
func Float(text string) (float64, error) {
	if strings.Contains(text, "_") {
		return 0, strconv.ErrSyntax
	}
	return strconv.ParseFloat(text, 64)
}

// Number parses a finite number.
func Number(text string) (float64, error) {
	x, err := Float(strings.TrimSpace(text))
	if err != nil || !finite.Is(x) {
		return 0, fmt.Errorf("%q is not a finite number", strings.TrimSpace(text))
	}
	return x, nil
}

// List parses finite numbers parted by commas or by spaces, perhaps in square brackets.
func List(text string) ([]float64, error) {
	text = strings.Trim(text, "[] \t")
	fields := strings.Split(text, ",")
	if len(fields) == 1 && text != "" {
		fields = strings.Fields(text)
	}
	if len(fields) == 0 {
		return nil, errors.New("there are no numbers")
	}
	values := make([]float64, len(fields))
	for i, field := range fields {
		var err error
		if values[i], err = Number(field); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// Percent parses "10%" as 0.1. The sign is required, as 10, 0.1 and 1.1 are each some tool's way to write that.
func Percent(text string) (float64, error) {
	number, isPercent := strings.CutSuffix(strings.TrimSpace(text), "%")
	x, err := Number(number)
	if !isPercent || err != nil || x < 0 {
		return 0, fmt.Errorf("%q is not a percentage of zero or more, such as 10%%", text)
	}
	return x / 100, nil
}

// Picobarns returns the size of a unit of cross section, or 0 if it is none.
func Picobarns(unit string) float64 { return picobarns[strings.ToLower(unit)] }

var picobarns = map[string]float64{"mb": 1e9, "ub": 1e6, "µb": 1e6, "μb": 1e6, "nb": 1e3, "pb": 1, "fb": 1e-3, "ab": 1e-6}

var gigaelectronvolts = map[string]float64{"eV": 1e-9, "keV": 1e-6, "MeV": 1e-3, "GeV": 1, "TeV": 1e3}

// Units lists those that Convert knows.
var Units = []string{"eV", "keV", "MeV", "GeV", "TeV", "ab", "fb", "pb", "nb", "ub", "µb", "μb", "mb"}

// Convert returns the last of the wanted units that measures what a unit does, and the factor by which values grow in it.
// If there is none, it returns the unit itself and 1.
func Convert(unit string, wanted []string) (to string, factor float64) {
	for _, to := range slices.Backward(wanted) {
		for _, sizes := range []map[string]float64{picobarns, gigaelectronvolts} {
			if sizes[unit] > 0 && sizes[to] > 0 {
				return to, math.Pow10(int(math.Round(math.Log10(sizes[unit] / sizes[to]))))
			}
		}
	}
	return unit, 1
}

// Shifted multiplies by a power of ten by moving the decimal point, so that 1100 GeV are exactly what one would type as 1.1 TeV.
func Shifted(x, factor float64) float64 {
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', -1, 64), "e")
	power, err := strconv.Atoi(exponent)
	if err != nil { // It is not finite.
		return x
	}
	x, _ = strconv.ParseFloat(digits+"e"+strconv.Itoa(power+int(math.Round(math.Log10(factor)))), 64)
	return x
}

// CrossSection parses a positive cross section such as "0.3 pb", in picobarns.
func CrossSection(text string) (float64, error) {
	x, unit := cutUnit(text)
	if x *= Picobarns(unit); !(x > 0) || math.IsInf(x, 0) {
		return 0, fmt.Errorf("%q is not a cross section above zero with a unit, such as 0.3 pb or 12 fb", text)
	}
	return x, nil
}

// Luminosity parses a positive integrated luminosity such as "3000 /fb" or "3 ab^-1", in inverse picobarns.
func Luminosity(text string) (float64, error) {
	x, unit := cutUnit(text)
	for _, form := range [][2]string{{"/", ""}, {"i", ""}, {"", "^-1"}, {"", "^{-1}"}, {"", "-1"}, {"", "⁻¹"}} {
		name, hasPrefix := strings.CutPrefix(unit, form[0])
		name, hasSuffix := strings.CutSuffix(name, form[1])
		if inverse := x / Picobarns(name); hasPrefix && hasSuffix && inverse > 0 && !math.IsInf(inverse, 0) {
			return inverse, nil
		}
	}
	return 0, fmt.Errorf("%q is not a luminosity above zero with a unit, such as 140 /fb or 3 ab^-1", text)
}

// cutUnit splits a text where its number ends. The number is 0 if there is none.
func cutUnit(text string) (float64, string) {
	text = strings.TrimSpace(text)
	end := strings.IndexFunc(text, func(r rune) bool { return !unicode.IsDigit(r) && !strings.ContainsRune("+-.eE", r) })
	if end < 0 {
		end = len(text)
	}
	x, _ := Number(text[:end])
	return x, strings.TrimSpace(text[end:])
}

// Rebin parses a factor or a list of edges into b. "none" joins no bins, not even empty ones,
// and "auto" only those.
func Rebin(text string, b *hist.Binning) (keepEmpty bool, err error) {
	if word := strings.ToLower(text); word == "none" || word == "auto" {
		return word == "none", nil
	}
	values, err := List(text)
	switch {
	case err == nil && len(values) > 1:
		b.Edges = values
	case err == nil && values[0] >= 1 && values[0] <= math.MaxInt32 && values[0] == math.Round(values[0]):
		b.Factor = int(values[0])
	default:
		return false, fmt.Errorf("%q is not a whole factor such as 2, edges such as 100,200,500, or none", text)
	}
	return false, nil
}

// Range parses "LOW,HIGH" or "LOW:HIGH". Either end may be left out.
func Range(text string) (*hist.Range, error) {
	ends := strings.Split(strings.ReplaceAll(strings.Trim(text, "[]"), ":", ","), ",")
	values := []float64{math.Inf(-1), math.Inf(1)}
	var err error
	for i := 0; i < 2 && len(ends) == 2 && err == nil; i++ {
		if end := strings.TrimSpace(ends[i]); end != "" {
			values[i], err = Float(strings.Replace(end, ".inf", "inf", 1))
		}
	}
	if len(ends) != 2 || err != nil || !(values[0] < values[1]) {
		return nil, fmt.Errorf("%q is not a range such as 500,3000 with the lower end first", text)
	}
	return &hist.Range{Low: values[0], High: values[1]}, nil
}

// Factor returns what turns a value in one unit into another, whatever their case. It is 0 if they measure different things.
func Factor(from, to string) float64 {
	spelled := func(unit string) string {
		if i := slices.IndexFunc(Units, func(known string) bool { return strings.EqualFold(known, unit) }); i >= 0 {
			return Units[i]
		}
		return strings.ToLower(unit)
	}
	if reached, factor := Convert(spelled(from), []string{spelled(to)}); reached == spelled(to) {
		return factor
	}
	return 0
}
