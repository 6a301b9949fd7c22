// Package round decides how many digits a number is shown with, for text, pages, LaTeX and figures alike.
// A value that does not exist, NaN, is a dash.
package round

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/internal/finite"
)

const (
	resultDigits = 4  // of a number without an error
	errorDigits  = 2  // of an error
	mostDigits   = 15 // that a float64 always holds
	// A number whose leading digit lies outside these decades is written with an exponent.
	lowestPlain, highestPlain = -4, 6
)

// Number shows x to four significant digits, or to the unit if it has up to seven.
func Number(x float64) string { return Significant(x, resultDigits) }

// Coordinate shows a number that was chosen, such as a mass, without its floating-point noise.
func Coordinate(x float64) string { return Significant(x, 10) }

// Percent shows a probability that was chosen, such as a confidence level.
func Percent(p float64) string { return Coordinate(100*p) + "%" }

// Significant shows x to some digits, but leaves no whole number of moderate size to an exponent.
func Significant(x float64, digits int) string {
	if math.IsNaN(x) {
		return "-"
	}
	if leading := decade(x, digits); leading >= digits && leading <= highestPlain {
		return Decimals(x, 0)
	}
	return strconv.FormatFloat(x+0, 'g', digits, 64)
}

// Decimals shows x to a fixed number of decimals, and zero without a sign.
func Decimals(x float64, decimals int) string {
	shown := strconv.FormatFloat(x, 'f', max(decimals, 0), 64)
	switch {
	case math.IsNaN(x):
		return "-"
	case strings.Trim(shown, "-0.") == "":
		return strings.TrimPrefix(shown, "-")
	}
	return shown
}

// Significance shows a number of sigmas to two decimals, but never rounds up to a whole one: 2.998 is short of evidence.
func Significance(z float64) string {
	if whole := math.Ceil(z); z > 0 && z < whole {
		z = min(z, whole-0.01)
	}
	return Decimals(z, 2)
}

// Resolved shows x with enough digits to see a tenth of scale, which is its error or spread.
func Resolved(x, scale float64) string {
	if !isSize(scale) {
		return Number(x)
	}
	leading := decade(x, mostDigits)
	digits := leading - decade(scale, mostDigits) + errorDigits
	if digits <= resultDigits {
		return Number(x)
	}
	return Significant(x, min(max(digits, leading+1), mostDigits))
}

// FromLog shows a number from its natural logarithm, however small it is.
func FromLog(logarithm float64, digits int) string {
	const underflow = -700 // a float64 loses digits below exp(-708)
	if logarithm < underflow && !math.IsInf(logarithm, -1) {
		return fmt.Sprintf("10^%.*g", digits+2, logarithm/math.Ln10)
	}
	return Significant(math.Exp(logarithm), digits)
}

// WithError shows a value, with its error if it has one.
func WithError(value, sigma float64) string { return Measure(value, sigma, sigma).String() }

// A Measurement is a rounded value with its distances down and up, which are empty if it has no error.
// All three are to be multiplied by the exponent, such as "e-05", if there is one.
type Measurement struct{ value, down, up, exponent string }

// Measure rounds a value and its errors at the second digit of the smaller error.
func Measure(value, down, up float64) Measurement {
	smaller, larger := math.Inf(1), 0.0
	for _, size := range []float64{math.Abs(down), math.Abs(up)} {
		if isSize(size) {
			smaller, larger = min(smaller, size), max(larger, size)
		}
	}
	leading, last := decade(max(math.Abs(value), larger), resultDigits), decade(smaller, errorDigits)-errorDigits+1
	if larger == 0 || !finite.Is(value) || leading-last >= mostDigits {
		return Measurement{value: Number(value)}
	}
	var m Measurement
	power := 0
	if leading < lowestPlain || leading > highestPlain && last > 0 {
		power, m.exponent = leading, fmt.Sprintf("e%+03d", leading)
	}
	scaled := func(x float64) string {
		if math.IsNaN(x) {
			return "?"
		}
		return Decimals(x/math.Pow10(power/2)/math.Pow10(power-power/2), power-last) // in two steps, lest 10^power underflow
	}
	m.value, m.down, m.up = scaled(value), scaled(down), scaled(up)
	return m
}

func (m Measurement) String() string { return m.format("%s ± %s", "%s +%s -%s") }

// TeX returns the measurement as LaTeX mathematics.
func (m Measurement) TeX() string { return TeX(m.format(`%s \pm %s`, "%s^{+%s}_{-%s}")) }

func (m Measurement) format(symmetric, asymmetric string) string {
	shown := fmt.Sprintf(symmetric, m.value, m.up)
	switch {
	case m.up == "":
		return m.value
	case m.up != m.down:
		shown = strings.NewReplacer("++", "+", "+-", "-", "-+", "-", "--", "+").Replace(fmt.Sprintf(asymmetric, m.value, m.up, m.down))
	}
	if m.exponent != "" {
		return "(" + shown + ")" + m.exponent
	}
	return shown
}

// TeX turns a rounded number into LaTeX mathematics.
func TeX(number string) string {
	if mantissa, exponent, found := strings.Cut(number, "e"); found {
		power, _ := strconv.Atoi(exponent)
		number = fmt.Sprintf(`%s \times 10^{%d}`, mantissa, power)
	}
	return strings.ReplaceAll(number, "Inf", `\infty`)
}

func isSize(x float64) bool { return x > 0 && x < math.Inf(1) }

// decade is the power of ten of the leading digit of x, once rounded to some digits. It is 0 for NaN and the infinities.
func decade(x float64, digits int) int {
	_, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', digits-1, 64), "e")
	power, _ := strconv.Atoi(exponent)
	return power
}
