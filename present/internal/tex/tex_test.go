package tex

import (
	"image/color"
	"math"
	"strings"
	"testing"
	"unicode"

	"github.com/wilks-hep/wilks/present/internal/canvas"
)

func runs(label string) []canvas.Text {
	var texts []canvas.Text
	for _, it := range Layout(label, 10).items {
		if t, ok := it.(canvas.Text); ok {
			texts = append(texts, t)
		}
	}
	return texts
}

func shown(label string) string {
	var b strings.Builder
	for _, t := range runs(label) {
		b.WriteString(t.Text)
	}
	return b.String()
}

func TestCharactersShown(t *testing.T) {
	for label, want := range map[string]string{
		`$m_{\tilde\chi_1^0}$`: "mχ01", `fb$^{-1}$`: "fb−1", `\sqrt{s}`: "s", `\hat\mu`: "μ", `$Z'\to\ell\ell$`: "Z′→ℓℓ",
		`$a\times b\pm c$`: "a×b±c", `$\text{a-b c}$`: "a-b c", `$\mathcal{L}$`: "ℒ", `$\left(x\right)$`: "(x)", `95\% CL`: "95% CL",
		"mu_SIG": "mu_SIG", "$weird": "$weird", "<script>": "<script>", "a^{b}": "a^{b}", `\nosuch{x}`: `\nosuch{x}`,
		`\α`: `\α`, `a\`: `a\`, "a\nb\x1b": "a b\ufffd",
	} {
		if got := shown(label); got != want {
			t.Errorf("%s shows %q, want %q", label, got, want)
		}
	}
}

func TestFaces(t *testing.T) {
	for label, want := range map[string]canvas.Face{
		"x": canvas.Regular, "$x$": canvas.Italic, `$\mu$`: canvas.Italic, `$\Delta$`: canvas.Regular, "$2$": canvas.Regular,
		`$\mathrm{x}$`: canvas.Regular, `${\rm x}$`: canvas.Regular, `$\ln$`: canvas.Regular, `\textbf{x}`: canvas.Bold,
		`$\mathbf{x}$`: canvas.Bold, `{\bf x}`: canvas.Bold, `\textit{x}`: canvas.Italic, `$\textbf{x}$`: canvas.Bold,
		`\textbf{\textit{x}}`: canvas.BoldItalic, `\textit{\textbf{x}}`: canvas.BoldItalic, `$\boldsymbol\mu$`: canvas.BoldItalic,
	} {
		if got := runs(label)[0].Face; got != want {
			t.Errorf("%s is in face %d, want %d", label, got, want)
		}
	}
}

func TestNestedAndStackedScripts(t *testing.T) {
	r := runs(`$m_{\chi_1^0}$`)
	m, chi, sup, sub := r[0], r[1], r[2], r[3]
	if chi.Size >= m.Size || sub.Size >= chi.Size || chi.At.Y >= 0 || sub.At.Y >= chi.At.Y || sup.At.Y <= chi.At.Y {
		t.Errorf("wrong sizes or heights: %+v", r)
	}
	if math.Abs(sup.At.X-sub.At.X) > 1 || sup.Bounds().Overlaps(sub.Bounds()) {
		t.Errorf("the scripts should be one above the other: %+v, %+v", sup, sub)
	}
}

func TestAccentsClearTheirLetter(t *testing.T) {
	for _, label := range []string{`\bar{t}`, `\hat\mu`, `$\tilde\chi$`, `$\vec p$`, `$\dot x$`} {
		items := Layout(label, 10).items
		letter, accent := items[0].Bounds(), items[1].Bounds()
		if mid := (accent.Min.X + accent.Max.X) / 2; accent.Min.Y <= letter.Max.Y || mid < letter.Min.X || mid > letter.Max.X {
			t.Errorf("%s: the accent at %v is not over the letter at %v", label, accent, letter)
		}
	}
}

func TestOnlyBinarySignsAreSpaced(t *testing.T) {
	width := func(label string) float64 { return Layout(label, 10).Width }
	if unary, binary := width("$-1$")-width("−1"), width("$1-1$")-width("1−1"); math.Abs(unary) > 1e-9 || binary < 2 {
		t.Errorf("extra space: %g around a unary minus, %g around a binary one", unary, binary)
	}
}

func TestEverySymbolHasAGlyph(t *testing.T) {
	fields := strings.Fields(symbolTable)
	for i := 0; i < len(fields); i += 2 {
		if got := shown(`\` + fields[i]); got != fields[i+1] || canvas.Regular.Measure(got) == canvas.Regular.Measure("\U0010fffd") {
			t.Errorf(`\%s shows %q, or has no glyph`, fields[i], got)
		}
	}
}

func FuzzLayout(f *testing.F) {
	for _, seed := range []string{`$m_{\tilde\chi_1^0}$`, `$\frac{a}{\sqrt{b}}^^''_$`, `\`, `$\!\!x$`, "$$", `\text{$}`, "\xff",
		"$" + strings.Repeat("{", 5000) + "$", "$" + strings.Repeat("x^", 400) + "$", strings.Repeat(`\hat`, 200)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, label string) {
		b := Layout(label, 10)
		if size := b.Width + b.Ascent + b.Descent; !(size >= 0 && size < 1e6) {
			t.Fatalf("the box is %+v", b)
		}
		b.Drawing(color.NRGBA{}).SVG()
		if len(label) < maxLength/2 && !strings.ContainsFunc(label, func(r rune) bool { return !unicode.IsPrint(r) }) {
			squeeze := func(s string) string { return strings.ReplaceAll(string([]rune(s)), " ", "") }
			if got := shown(Literal(label)); squeeze(got) != squeeze(label) {
				t.Fatalf("the literal %q shows %q", label, got)
			}
		}
	})
}
