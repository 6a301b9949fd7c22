package root

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wilks-hep/wilks/internal/formula"
	"github.com/wilks-hep/wilks/internal/lazy"
)

// A scan reads the branches that some expressions use, each once, a block of entries at a time.
type scan struct {
	file    *File
	tree    *tree
	columns []*column
}

func (s *scan) column(name string) (*column, error) {
	if i := slices.IndexFunc(s.columns, func(c *column) bool { return c.name == name }); i >= 0 {
		return s.columns[i], nil
	}
	b, err := s.tree.flat(name)
	if err != nil {
		return nil, err
	}
	c := s.file.column(b)
	s.columns = append(s.columns, c)
	return c, nil
}

func (s *scan) read(n int) error {
	for _, c := range s.columns {
		if err := c.read(n); err != nil {
			return err
		}
	}
	return nil
}

func (s *scan) close() {
	for _, c := range s.columns {
		c.stop()
	}
}

// An expression is a branch, or a formula in branches.
type expression struct {
	text    string
	columns []*column
	blocks  [][]float64
	formula *formula.Columns
}

// eval returns the values for the n entries that the scan read last.
func (e *expression) eval(n int) []float64 { return e.formula.Eval(e.blocks, n) }

func (s *scan) compile(texts []string) (expressions []*expression, err error) {
	for _, text := range texts {
		e := &expression{text: text}
		if err := e.compile(s); err != nil {
			return nil, err
		}
		expressions = append(expressions, e)
	}
	return expressions, nil
}

func (e *expression) compile(s *scan) error {
	tokens := []string{e.text}
	if s.tree.index(e.text) < 0 && e.text != "" {
		tokens = token().FindAllString(e.text, -1)
	}
	plain, err := e.translate(tokens, s)
	if err != nil {
		return err
	}
	names := make([]string, len(e.columns))
	for i := range names {
		names[i] = placeholder(i)
	}
	compiled, err := formula.Compile(plain, names)
	if err != nil {
		return fmt.Errorf("%.80q: %w", e.text, errors.Unwrap(err)) // Without the translation, which the user never wrote.
	}
	e.formula = compiled.Columns(len(names))
	return e.checkLogic(plain, names)
}

// token matches a number, a name, an operator of two characters, or any other character but a space.
var token = lazy.Regexp(`(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\w*|[\pL_$]([\pL\w.$]|::)*|&&|\|\||\*\*|<<|>>|[<>=!]=|\S`)

// synonym gives package formula's spelling of the words and operators of C++, TTree::Draw and NumPy.
// It keeps "and" and "or" for & and |, so that checkLogic can find them.
func synonym(word string) (string, bool) {
	plain, found := map[string]string{
		"and": "&&", "or": "||", "not": "!", "&": "and", "|": "or", "~": "!", "=": "==", "pi": "pi",
		"true": "1", "True": "1", "kTRUE": "1", "false": "0", "False": "0", "kFALSE": "0",
	}[strings.TrimPrefix(word, "np.")]
	return plain, found
}

func placeholder(i int) string { return "branch" + strconv.Itoa(i) }

// translate rewrites tokens for package formula, with a placeholder for each branch.
func (e *expression) translate(tokens []string, s *scan) (_ string, err error) {
	plain := make([]string, len(tokens))
	for i, word := range tokens {
		isCall := i+1 < len(tokens) && tokens[i+1] == "("
		if plain[i], err = e.translateWord(word, isCall, s); err != nil {
			return "", err
		}
	}
	return strings.Join(plain, " "), nil
}

func (e *expression) translateWord(word string, isCall bool, s *scan) (string, error) {
	if isCall || s.tree.index(word) < 0 {
		if plain, found := synonym(word); found {
			return plain, nil
		}
		switch first, _ := utf8.DecodeRuneInString(word); {
		case first == '.' || unicode.IsDigit(first):
			x, err := strconv.ParseFloat(strings.TrimRight(word, "fFuUlL"), 64)
			if err != nil {
				return "", fmt.Errorf("%.80q: %q is not a number; write a product as 2*x", e.text, word)
			}
			return strconv.FormatFloat(x, 'e', -1, 64), nil
		case word == "<<" || word == ">>" || word == "@":
			return "", fmt.Errorf("%.80q: %s is not supported", e.text, word)
		case word != "" && first != '_' && !unicode.IsLetter(first):
			return word, nil
		case isCall:
			return strings.TrimPrefix(word, "np."), nil
		}
	}
	c, err := s.column(word)
	if err != nil {
		return "", err
	}
	e.columns, e.blocks = append(e.columns, c), append(e.blocks, c.block)
	return placeholder(len(e.columns) - 1), nil
}

// A logicalType says whether a term is always 0 or 1, and whether it is a negation.
type logicalType struct{ truth, negation bool }

// checkLogic refuses &, | and ~ unless they mean what &&, || and ! do, and what C++ and Python read differently.
func (e *expression) checkLogic(plain string, names []string) error {
	var misused, comparedNegation bool
	_, err := formula.Fold(plain, func(term formula.Term, operands []logicalType) (logicalType, error) {
		switch term.Text {
		case "and", "or":
			misused = misused || !operands[0].truth || !operands[1].truth
		case "!":
			misused = misused || strings.Contains(e.text, "~") && !operands[0].truth
		case "<", "<=", ">", ">=", "==", "!=":
			comparedNegation = comparedNegation || operands[0].negation
		case "&&", "||":
		default:
			i := slices.Index(names, term.Text)
			return logicalType{truth: i >= 0 && e.columns[i].kind == truthValue}, nil
		}
		return logicalType{truth: true, negation: term.Text == "!"}, nil
	})
	switch {
	case comparedNegation:
		return fmt.Errorf("%.80q: !x>1 could negate x or the comparison; write !(x>1)", e.text)
	case misused:
		return fmt.Errorf("%.80q: &, | and ~ act on bits, and are supported only for conditions; write &&, || and !, or test a bit as floor(x/4)%%2==1", e.text)
	case strings.Contains(plain, " or ") && strings.Contains(plain, "&&"): // In C++ | binds more tightly than &&, and || less.
		return fmt.Errorf("%.80q has both | and &&; write || for |", e.text)
	}
	return err
}
