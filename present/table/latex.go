package table

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Significant digits in LaTeX: of a coordinate, of a result without errors, and of an error.
const coordinateDigits, resultDigits, errorDigits = 10, 4, 2

// latex writes a tabular environment that needs no package, to be \input.
func (t Table) latex(out *bytes.Buffer) error {
	alignment, cells := make([]byte, len(t)), make([]string, len(t))
	for i, c := range t {
		alignment[i], cells[i] = 'r', withUnit(cmp.Or(c.TeX, latexText(c.Name)), latexText(c.Unit))
		if c.Text != nil {
			alignment[i] = 'l'
		}
	}
	fmt.Fprintf(out, "{\\renewcommand{\\arraystretch}{1.25}%%\n\\begin{tabular}{%s}\n\\hline\n%s \\\\\n\\hline\n", alignment, strings.Join(cells, " & "))
	for row := range t[0].rows() {
		for i, c := range t {
			cells[i] = c.latexCell(row)
		}
		fmt.Fprintf(out, "%s \\\\\n", strings.Join(cells, " & "))
	}
	out.WriteString("\\hline\n\\end{tabular}}\n")
	return nil
}

func (c Column) latexCell(row int) string {
	if c.Text != nil {
		return latexText(c.Text[row])
	}
	v := c.Values[row]
	down, up, hasErrors := c.errorsAt(row)
	switch {
	case math.IsNaN(v):
		return "--"
	case c.High != nil:
		return "$[" + latexNumber(v, coordinateDigits) + ", " + latexNumber(c.High[row], coordinateDigits) + ")$"
	case c.Independent:
		return "$" + latexNumber(v, coordinateDigits) + "$"
	case hasErrors && !math.IsInf(v, 0):
		return "$" + latexMeasurement(v, down, up) + "$"
	}
	return "$" + latexNumber(v, resultDigits) + "$"
}

// decade is the power of ten of the leading digit of v, once rounded to some digits.
func decade(v float64, digits int) int {
	_, exponent, _ := strings.Cut(strconv.FormatFloat(v, 'e', digits-1, 64), "e")
	n, _ := strconv.Atoi(exponent) // 0 for NaN and infinities
	return n
}

// commonPower is the power of ten to factor out of a number of that decade: none, unless it is very large or small.
func commonPower(decade int) int {
	if decade < -3 || decade > 6 {
		return decade
	}
	return 0
}

// scaled writes v/10^power to some decimals.
func scaled(v float64, power, decimals int) string {
	switch {
	case math.IsNaN(v):
		return "?"
	case math.IsInf(v, 1):
		return `\infty`
	case math.IsInf(v, -1):
		return `-\infty`
	}
	s := strconv.FormatFloat(v/math.Pow10(power/2)/math.Pow10(power-power/2), 'f', max(decimals, 0), 64)
	if strings.Trim(s, "-0.") == "" {
		return strings.TrimPrefix(s, "-")
	}
	return s
}

func timesTenTo(power int) string {
	if power == 0 {
		return ""
	}
	return fmt.Sprintf(` \times 10^{%d}`, power)
}

func latexNumber(v float64, digits int) string {
	leading := decade(v, digits)
	power := commonPower(leading)
	s := scaled(v, power, digits-1-leading+power)
	if strings.Contains(s, ".") {
		s = strings.TrimSuffix(strings.TrimRight(s, "0"), ".")
	}
	return s + timesTenTo(power)
}

// latexMeasurement rounds a value and its errors at the second digit of the smaller error.
func latexMeasurement(v, down, up float64) string {
	sizes := slices.DeleteFunc([]float64{math.Abs(down), math.Abs(up)}, func(e float64) bool { return !(e > 0) || math.IsInf(e, 0) })
	if len(sizes) == 0 {
		sizes = []float64{math.Abs(v) / 10}
	}
	leading := decade(max(math.Abs(v), slices.Max(sizes)), resultDigits)
	power := commonPower(leading)
	decimals := min(errorDigits-1-decade(slices.Min(sizes), errorDigits), coordinateDigits-1-leading) + power
	value, minus, plus := scaled(v, power, decimals), scaled(down, power, decimals), scaled(up, power, decimals)
	s := value + ` \pm ` + plus
	if minus != plus {
		s = strings.NewReplacer("+-", "-", "--", "+").Replace(value + "^{+" + plus + "}_{-" + minus + "}")
	}
	if power == 0 {
		return s
	}
	return "(" + s + ")" + timesTenTo(power)
}

// latexText makes s print as itself.
func latexText(s string) string {
	var b strings.Builder
	for _, r := range s {
		switch command := mathCommand(r); {
		case command != "":
			b.WriteString("$" + command + "$")
		case strings.ContainsRune("&%$#_{}", r):
			b.WriteString(`\` + string(r))
		case strings.ContainsRune("[*-`'", r): // \\ would take the first two as arguments; the rest form ligatures
			b.WriteString("{" + string(r) + "}")
		case r == '\\':
			b.WriteString(`\textbackslash{}`)
		case r == '^':
			b.WriteString(`\textasciicircum{}`)
		case r == '~':
			b.WriteString(`\textasciitilde{}`)
		case !unicode.IsPrint(r):
			b.WriteByte(' ')
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// mathCommand returns the mathematics for a character that LaTeX's text fonts lack, or "".
func mathCommand(r rune) string {
	const commands = ` << >> || α\alpha β\beta γ\gamma δ\delta ε\varepsilon ζ\zeta η\eta θ\theta ι\iota κ\kappa λ\lambda μ\mu` +
		` ν\nu ξ\xi π\pi ρ\rho σ\sigma τ\tau υ\upsilon φ\phi χ\chi ψ\psi ω\omega Γ\Gamma Δ\Delta Θ\Theta Λ\Lambda Ξ\Xi Π\Pi` +
		` Σ\Sigma Υ\Upsilon Φ\Phi Ψ\Psi Ω\Omega ℓ\ell ≤\leq ≥\geq ≈\approx →\to √\surd ∞\infty −- ′' ⁻^- ⁺^+ ⁰^0 `
	_, rest, _ := strings.Cut(commands, " "+string(r))
	command, _, _ := strings.Cut(rest, " ")
	return command
}
