package table

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/wilks-hep/wilks/internal/round"
	"github.com/wilks-hep/wilks/present/internal/tex"
)

// latex writes a tabular environment that needs no package, to be \input.
func (t Table) latex(out *bytes.Buffer) error {
	t = slices.DeleteFunc(t.withEdgesApart(), func(c Column) bool { return c.Detail && !c.Independent })
	alignment, cells := make([]byte, len(t)), make([]string, len(t))
	for i, c := range t {
		alignment[i], cells[i] = 'r', withUnit(cmp.Or(c.TeX, latexText(c.Name)), latexText(c.Unit))
		if c.Text != nil {
			alignment[i] = 'l'
		}
	}
	fmt.Fprintf(out, "{\\renewcommand{\\arraystretch}{1.25}%%\n\\begin{tabular}{%s}\n\\hline\n%s \\\\\n\\hline\n", alignment, strings.Join(cells, " & "))
	for row := range t.Rows() {
		for i, c := range t {
			cells[i] = c.latexCell(row)
		}
		fmt.Fprintf(out, "%s \\\\\n", strings.Join(cells, " & "))
	}
	out.WriteString("\\hline\n\\end{tabular}}\n")
	return nil
}

func (c Column) latexCell(row int) string {
	switch {
	case c.Text != nil && slices.Contains(c.typeset, c.Text[row]):
		return "{" + c.Text[row] + "}"
	case c.Text != nil:
		return latexText(c.Text[row])
	case math.IsNaN(c.Values[row]):
		return "--"
	case c.BandLow != nil:
		value := c.Values[row]
		return "$" + round.Measure(value, value-c.BandLow[row], c.BandHigh[row]-value).TeX() + "$"
	}
	return "$" + c.rounded(row, round.Measurement.TeX, round.TeX) + "$"
}

var textCommands = map[rune]string{'\\': `\textbackslash{}`, '^': `\textasciicircum{}`, '~': `\textasciitilde{}`}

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
		case textCommands[r] != "":
			b.WriteString(textCommands[r])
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

// Typesetting returns the table in which LaTeX sets these texts, wherever a cell has one, as a figure would.
// One with a command that figures do not know stays literal, so that no text can make LaTeX do more than typeset.
func (t Table) Typesetting(labels ...string) Table {
	t = slices.Clone(t)
	labels = slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return !tex.IsPlainLaTeX(label) })
	for i := range t {
		t[i].typeset = labels
	}
	return t
}
