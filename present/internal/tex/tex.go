// Package tex typesets one line of the LaTeX that physicists type in labels.
//
// Mathematics goes between dollar signs. Outside them commands still work, and every other character, _ ^ { and }
// included, stands for itself. Nothing is an error: an unknown command or an unpaired dollar is shown as typed.
package tex

import (
	"slices"
	"strings"
	"unicode"

	"github.com/wilks-hep/wilks/present/internal/canvas"
)

const (
	maxLength   = 1000 // characters; a longer label ends in an ellipsis
	maxDepth    = 24   // of nesting; deeper markup is shown as typed
	scriptScale = 0.72
)

var sizeScales = map[string]float64{"small": 0.8, "large": 1.25}

// Literal returns the label that shows s exactly as it is.
func Literal(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, `\`, `\\`), `$`, `\$`)
}

// Layout typesets a label at a font size in points.
func Layout(label string, size float64) Box {
	p := parser{size: size}
	for _, r := range label {
		if len(p.rest) == maxLength {
			p.rest = append(p.rest, '…')
			break
		}
		if unicode.IsSpace(r) {
			r = ' '
		} else if !unicode.IsGraphic(r) {
			r = unicode.ReplacementChar
		}
		p.rest = append(p.rest, r)
	}
	b := p.list(style{size: size}, 0)
	b.joinRuns()
	return b
}

type style struct {
	size         float64
	face         canvas.Face
	math         bool
	slantLetters bool // letters are variables, in italics
	calligraphic bool
	script       bool
	depth        int
}

type parser struct {
	rest []rune
	size float64 // of the label
}

// An atom is a character or a group. The character, if it is one, decides the space around it.
type atom struct {
	Box
	char rune
}

func (p *parser) accept(r rune) bool {
	if len(p.rest) == 0 || p.rest[0] != r {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

func (p *parser) atClosing(closing rune) bool { return len(p.rest) == 0 || p.rest[0] == closing }

func (p *parser) skipSpaces() {
	for len(p.rest) > 0 && p.rest[0] == ' ' {
		p.rest = p.rest[1:]
	}
}

// list typesets up to the closing character, or to the end.
func (p *parser) list(s style, closing rune) Box {
	var b Box
	afterOperand := false
	for {
		if s.math {
			p.skipSpaces()
		}
		if len(p.rest) == 0 || p.accept(closing) {
			return b
		}
		a := p.atom(&s)
		if !s.math {
			b.append(a.Box)
			continue
		}
		// A sign with no operand before it is unary, and set close.
		space := operatorSpace(a.char) * s.size
		isOperator := space > 0
		if s.script || !afterOperand && (!isRelation(a.char) || p.atClosing(closing)) {
			space = 0
		}
		if afterOperand {
			b.Width += space
		}
		b.append(p.scripts(a.Box, s))
		b.Width += space
		if a.char == ',' && !s.script {
			b.Width += 0.17 * s.size
		}
		afterOperand = !isOperator && !strings.ContainsRune("([,/", a.char)
	}
}

// scripts attaches any primes, subscript and superscript that follow.
func (p *parser) scripts(base Box, s style) Box {
	var sub, sup *Box
	for s.depth < maxDepth {
		p.skipSpaces()
		switch {
		case p.accept('\''):
			base.Width += base.overhang
			prime := character('′', canvas.Regular, s.size)
			prime.tokens = []token{{math: "'"}}
			base.append(prime)
		case sub == nil && p.accept('_'):
			sub = new(p.argument(p.smaller(s)))
		case sup == nil && p.accept('^'):
			sup = new(p.argument(p.smaller(s)))
		case sub == nil && sup == nil:
			return base
		default:
			return base.withScripts(sub, sup, s.size)
		}
	}
	return base
}

func (p *parser) smaller(s style) style {
	s.size, s.script = max(scriptScale*s.size, p.size/2), true
	return s
}

// argument typesets a group in braces or a single atom.
func (p *parser) argument(s style) Box {
	s.depth++
	p.skipSpaces()
	switch {
	case p.accept('{'):
		return p.list(s, '}')
	case p.atClosing('}') || p.atClosing('$'):
		return Box{}
	}
	return p.atom(&s).Box
}

// atom typesets the next character, group or command. A declaration such as \rm changes s.
func (p *parser) atom(s *style) atom {
	if s.depth < maxDepth {
		if s.math && (p.rest[0] == '_' || p.rest[0] == '^' || p.rest[0] == '\'') {
			return atom{Box: p.scripts(Box{}, *s)}
		}
		if p.rest[0] == '{' && (s.math || p.declarationFollows()) {
			return atom{Box: p.argument(*s)}
		}
		if p.accept('\\') {
			return p.command(s)
		}
	}
	r := p.rest[0]
	p.rest = p.rest[1:]
	if r == '$' && !s.math && s.depth < maxDepth && p.dollarFollows() {
		inner := s.inMath()
		inner.depth++
		return atom{Box: p.list(inner, '$')}
	}
	if s.math && r == '-' {
		r = '−'
	} else if s.math && r == '~' {
		r = ' '
	}
	return s.atom(r)
}

// declarationFollows reports whether a brace opens a group such as {\bf ATLAS}.
func (p *parser) declarationFollows() bool {
	ahead := parser{rest: p.rest[1:]}
	return ahead.accept('\\') && slices.Contains([]string{"rm", "it", "bf", "itshape", "bfseries", "small", "large"}, ahead.commandName())
}

func (p *parser) dollarFollows() bool {
	for i := 0; i < len(p.rest); i++ {
		if p.rest[i] == '$' {
			return true
		}
		if p.rest[i] == '\\' {
			i++
		}
	}
	return false
}

func (s style) inMath() style {
	if !s.math {
		s.math, s.slantLetters = true, s.face&canvas.Italic == 0
	}
	return s
}

func (s style) withFace(face canvas.Face) style {
	s.face, s.slantLetters = face, false
	return s
}

func (s style) atom(r rune) atom {
	face := s.face
	if s.calligraphic {
		r = calligraphic(r)
	}
	if s.slantLetters && (unicode.IsLower(r) || 'A' <= r && r <= 'Z') {
		face |= canvas.Italic
	}
	b := character(r, face, s.size)
	b.tokens = []token{s.token(r, face)}
	return atom{b, r}
}

// commandName reads the letters after a backslash, or else one other character.
func (p *parser) commandName() string {
	n := 0
	for n < len(p.rest) && p.rest[n] < unicode.MaxASCII && unicode.IsLetter(p.rest[n]) {
		n++
	}
	n = min(max(n, 1), len(p.rest))
	name := string(p.rest[:n])
	p.rest = p.rest[n:]
	return name
}

func (p *parser) command(s *style) atom {
	name := p.commandName()
	if len(name) == 1 && strings.ContainsAny(name, `\${}_^%&#|`) {
		return s.atom(rune(name[0]))
	}
	if _, ok := spaceWidths[name]; ok {
		return atom{Box: space(name, s.size)}
	}
	if b, ok := p.construct(name, s.inMath()); ok {
		return atom{Box: b}
	}
	if b, ok := p.restyle(name, s); ok {
		return atom{Box: b}
	}
	if r, ok := symbol(name); ok {
		return s.atom(r)
	}
	return atom{Box: s.word(`\` + name)}
}

func (s style) word(text string) Box {
	var b Box
	s.slantLetters, s.calligraphic = false, false
	for _, r := range text {
		b.append(s.atom(r).Box)
	}
	return b
}

// construct typesets the commands that build something from their arguments, and the upright names.
func (p *parser) construct(name string, s style) (b Box, ok bool) {
	switch name {
	case "bar", "overline", "hat", "widehat", "tilde", "widetilde", "vec", "dot":
		return p.argument(s).withAccent(name, s.size), true
	case "sqrt":
		return p.argument(s).underRoot(s.size), true
	case "slashed", "not":
		return p.argument(s).struckOut(s.size), true
	case "frac", "tfrac", "dfrac":
		return fraction(p.argument(p.smaller(s)), p.argument(p.smaller(s)), s.size), true
	case "ln", "log", "exp", "sin", "cos", "tan", "cot", "sinh", "cosh", "tanh", "min", "max", "det":
		if !s.script {
			b.Width, b.tokens = 0.1*s.size, []token{{math: `\hspace{0.1}`}}
		}
		b.append(s.word(name))
		if p.skipSpaces(); len(p.rest) > 0 && !strings.ContainsRune("_^(}$", p.rest[0]) {
			b.append(space(",", s.size))
		}
		return b, true
	case "eV", "keV", "MeV", "GeV", "TeV":
		return s.word(name), true
	case "left", "right", "big", "Big", "bigl", "bigr", "displaystyle":
		p.accept('.')
		return b, true
	}
	return b, false
}

// restyle handles the commands that choose a face: for their argument, or from here on.
func (p *parser) restyle(name string, s *style) (b Box, ok bool) {
	inner := s.inMath()
	if strings.HasPrefix(name, "text") || name == "mbox" || name == "emph" {
		inner.math = false
	}
	switch name {
	case "mathrm", "mathsf", "mathtt", "operatorname", "text", "textrm", "textsf", "texttt", "textup", "mbox":
		b = p.argument(inner.withFace(s.face &^ canvas.Italic))
	case "textnormal":
		b = p.argument(inner.withFace(canvas.Regular))
	case "mathit", "textit", "textsl", "emph":
		b = p.argument(inner.withFace(s.face | canvas.Italic))
	case "textbf":
		b = p.argument(inner.withFace(s.face | canvas.Bold))
	case "mathbf":
		b = p.argument(inner.withFace(canvas.Bold))
	case "boldsymbol", "bm":
		inner.face |= canvas.Bold
		b = p.argument(inner)
	case "mathcal", "mathscr":
		inner.calligraphic = true
		b = p.argument(inner)
	case "rm":
		*s = s.withFace(canvas.Regular)
	case "it":
		*s = s.withFace(canvas.Italic)
	case "bf":
		*s = s.withFace(canvas.Bold)
	case "small", "large":
		s.size = sizeScales[name] * p.size
		p.skipSpaces()
	case "itshape":
		*s = s.withFace(s.face | canvas.Italic)
	case "bfseries":
		*s = s.withFace(s.face | canvas.Bold)
	case "cal":
		s.calligraphic = true
	default:
		return b, false
	}
	return b, true
}

// IsPlainLaTeX reports whether LaTeX itself would take a label as it stands: it is ASCII, its braces and dollars pair up,
// it has only commands that Layout knows, and none of the characters that LaTeX reads otherwise.
func IsPlainLaTeX(label string) bool {
	depth, inMath := 0, false
	for _, r := range label {
		switch {
		case r < ' ' || r > '~' || strings.ContainsRune("%#&", r), !inMath && strings.ContainsRune("_^<>", r), r == '}' && depth == 0:
			return false
		case r == '{':
			depth++
		case r == '}':
			depth--
		case r == '$':
			inMath = !inMath
		}
	}
	isUnknown := func(item canvas.Item) bool {
		text, _ := item.(canvas.Text)
		return strings.ContainsAny(text.Text, `\$`)
	}
	return depth == 0 && !inMath && len(label) < maxLength && !strings.Contains(label, "^^") && !slices.ContainsFunc(Layout(label, 1).items, isUnknown)
}
