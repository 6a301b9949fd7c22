package tex

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/wilks-hep/wilks/present/internal/canvas"
)

// maxMathDepth is the nesting of braces beyond which matplotlib's parser may run out of stack.
const maxMathDepth = 8

// A token is a piece of a label in matplotlib's mathtext.
type token struct {
	math  string // as written between dollar signs
	font  string // the command around it there, if any
	plain string // as written outside them, or empty if it cannot be
	depth int    // of the groups within it

	takesScripts bool // as a space or another script does not
}

// Mathtext returns a label as matplotlib takes it. It spells out what Layout has read, so it is valid whatever the label holds.
func Mathtext(label string) string {
	tokens := Layout(label, 1).tokens
	if depthOf(tokens) > maxMathDepth {
		return Mathtext(Literal(label))
	}
	// A legend leaves out what starts with an underscore, and a backslash would escape the dollar that opens a formula.
	for i, t := range slices.Backward(tokens) {
		if i == 0 && t.plain == "_" || t.plain == `\` && i+1 < len(tokens) && tokens[i+1].plain == "" {
			tokens[i].plain = ""
		}
	}
	var text strings.Builder
	for _, run := range runsOf(tokens, func(t token) bool { return t.plain == "" }) {
		if run[0].plain == "" {
			text.WriteString("$" + formula(run) + "$")
			continue
		}
		for _, t := range run {
			text.WriteString(t.plain)
		}
	}
	return text.String()
}

// runsOf parts tokens wherever their key changes.
func runsOf[K comparable](tokens []token, key func(token) K) (runs [][]token) {
	start := 0
	for i := range tokens {
		if i+1 == len(tokens) || key(tokens[i+1]) != key(tokens[i]) {
			runs = append(runs, tokens[start:i+1])
			start = i + 1
		}
	}
	return runs
}

// formula writes tokens as they stand between dollar signs.
func formula(tokens []token) string {
	var text strings.Builder
	for _, run := range runsOf(tokens, func(t token) string { return t.font }) {
		var inner strings.Builder
		for _, t := range run {
			inner.WriteString(t.math)
		}
		if run[0].font == "" {
			text.WriteString(inner.String())
		} else {
			text.WriteString(run[0].font + "{" + inner.String() + "}")
		}
	}
	return text.String()
}

func depthOf(tokens []token) (depth int) {
	for _, t := range tokens {
		depth = max(depth, t.depth)
	}
	return depth
}

// group returns the token of a command with its arguments.
func group(command string, arguments ...Box) token {
	whole := token{math: command, takesScripts: true}
	for _, b := range arguments {
		whole.math += "{" + cmp.Or(formula(b.tokens), "{}") + "}" // Matplotlib refuses most empty arguments.
		whole.depth = max(whole.depth, depthOf(b.tokens)+1)
	}
	return whole
}

// scripted returns the tokens of a base with its scripts, either of which may be nil.
func scripted(base []token, sub, sup *Box) []token {
	if len(base) == 0 || !base[len(base)-1].takesScripts {
		base = append(base, token{math: "{}"})
	}
	if sub != nil {
		base = append(base, group("_", *sub))
	}
	if sup != nil {
		base = append(base, group("^", *sup))
	}
	base[len(base)-1].takesScripts = false
	return base
}

var (
	mathFonts   = [...]string{canvas.Regular: `\mathrm`, canvas.Italic: `\mathit`, canvas.Bold: `\mathbf`, canvas.BoldItalic: `\mathbfit`}
	mathEscapes = map[rune]string{
		' ': `\ `, '$': `\$`, '%': `\%`, '#': `\# `, '_': `\_`, '{': `\{`, '}': `\}`, '\\': `\backslash `, '^': "ˆ", '~': `{\sim}`,
		'\'': "’", '`': "‘", '"': "”", '-': "‐", '−': "-",
	}
)

// token spells a character, whose face is that of the style unless it is a variable.
func (s style) token(r rune, face canvas.Face) token {
	const lastInMath = 0x1ffff
	if i := slices.Index([]rune(scriptCapitals), r); i >= 0 {
		return token{math: plainCapitals[i : i+1], font: `\mathcal`, takesScripts: true}
	}
	t := token{math: cmp.Or(mathEscapes[r], string(r)), takesScripts: r != ' '}
	if r > lastInMath {
		t.math = string(unicode.ReplacementChar)
	}
	name, isSymbol := symbolName(r)
	isVariable := face == canvas.Italic && s.slantLetters
	isBold := face&canvas.Bold != 0
	isNumeral := unicode.IsDigit(r) || r == '.' // Some styles would slant these.
	if isNumeral || unicode.IsLetter(r) && (isBold || !isVariable && !isSymbol) {
		t.font = mathFonts[face]
	}
	switch {
	case isSymbol && s.math:
		t.math = `\` + name + " "
	case isSymbol: // The font of the text may well lack it. The braces keep an operator's spaces away.
		t.math = `{\` + name + "}"
	case !s.math && (face == canvas.Regular || t.font == ""):
		t.plain = strings.ReplaceAll(string(r), "$", `\$`)
	}
	return t
}
