package formula

import (
	"errors"
	"fmt"
)

const (
	// MaxLength is the number of bytes in the longest expression.
	MaxLength  = 1 << 17
	maxNesting = 256 // of parentheses, signs, powers and choices
)

var errSyntax = errors.New("only numbers, names, arithmetic, comparisons, ?: and mathematical functions are allowed")

// A Term is a number, a name, or an operation on other terms.
type Term struct {
	Kind TermKind
	// Text is the number, the name, the operator or the function. It is "?" for a choice, and "!" for any negation.
	Text string
	// Source is the whole term as it was written.
	Source string
	Value  float64 // of a Number
	// Chained marks the && for which a < b < c stands.
	Chained bool
}

// A TermKind says what a Term is.
type TermKind int

// The kinds of term.
const (
	Number TermKind = iota
	Name
	Operation
)

// Fold parses an expression, and makes a value of each term from the values of its operands. It builds no tree.
// Operators bind as in C++, and a power binds more tightly than a sign.
func Fold[T any](expression string, value func(term Term, operands []T) (T, error)) (result T, err error) {
	if len(expression) > MaxLength {
		return result, fmt.Errorf("longer than %d characters", MaxLength)
	}
	p := parser[T]{scanner: scanner{text: expression}, value: value}
	p.advance()
	p.expression()
	p.expect("")
	if p.err != nil {
		return result, p.err
	}
	return p.stack[0], nil
}

// How tightly operators bind.
const (
	bindsOr = iota + 1
	bindsAnd
	bindsComparison
	bindsSum
	bindsProduct
	bindsSign
	bindsPower
)

// binding returns 0 for anything but an operator of two operands.
func binding(token string) int {
	switch token {
	case "||", "or":
		return bindsOr
	case "&&", "and":
		return bindsAnd
	case "<", "<=", ">", ">=", "==", "!=":
		return bindsComparison
	case "+", "-":
		return bindsSum
	case "*", "/", "%":
		return bindsProduct
	case "^", "**":
		return bindsPower
	}
	return 0
}

func isOrdering(token string) bool {
	return token == "<" || token == ">" || token == "<=" || token == ">="
}

// A parser climbs by precedence (Richards and Whitby-Strevens, BCPL: the Language and its Compiler, 1979).
// Each of its rules leaves one value on the stack, unless there is an error.
type parser[T any] struct {
	scanner
	value func(Term, []T) (T, error)
	stack []T
	depth int
}

// reduce replaces the last values by that of their term, whose text began at start.
func (p *parser[T]) reduce(term Term, start, operands int) {
	if p.err != nil {
		return
	}
	term.Source = p.text[start:p.consumed]
	first := len(p.stack) - operands
	value, err := p.value(term, p.stack[first:])
	p.stack = append(p.stack[:first], value)
	if err != nil {
		p.fail(err)
	}
}

func (p *parser[T]) nest() {
	p.depth++
	if p.depth > maxNesting {
		p.fail(fmt.Errorf("nested more than %d deep", maxNesting))
	}
}

func (p *parser[T]) expression() {
	start := p.start
	p.operations(bindsOr)
	if p.accept("?") {
		p.nest()
		p.expression()
		p.expect(":")
		p.expression()
		p.depth--
		p.reduce(Term{Kind: Operation, Text: "?"}, start, 3)
	}
}

// operations reads operands for as long as the operators between them bind tightly enough.
func (p *parser[T]) operations(loosest int) {
	start := p.start
	p.operand()
	for binds := binding(p.token); binds >= loosest; binds = binding(p.token) {
		if isOrdering(p.token) {
			p.orderings(start)
			continue
		}
		operator := p.token
		p.advance()
		if binds == bindsPower { // which groups from the right
			p.nest()
			p.operations(binds)
			p.depth--
		} else {
			p.operations(binds + 1)
		}
		p.reduce(Term{Kind: Operation, Text: operator}, start, 2)
	}
}

// orderings reads the rest of a < b < c as a < b && b < c.
func (p *parser[T]) orderings(start int) {
	for chained := false; isOrdering(p.token); chained = true {
		operator := p.token
		p.advance()
		p.operations(bindsComparison + 1)
		if p.err != nil {
			return
		}
		right := p.stack[len(p.stack)-1]
		p.reduce(Term{Kind: Operation, Text: operator}, start, 2)
		if chained {
			p.reduce(Term{Kind: Operation, Text: "&&", Chained: true}, start, 2)
		}
		if isOrdering(p.token) {
			p.stack = append(p.stack, right)
		}
	}
}

func (p *parser[T]) operand() {
	start, token := p.start, p.token
	switch {
	case token == "(":
		p.advance()
		p.nest()
		p.expression()
		p.depth--
		p.expect(")")
	case token == "-" || token == "+" || token == "!" || token == "not":
		if token == "not" {
			token = "!"
		}
		p.advance()
		p.nest()
		p.operations(bindsSign)
		p.depth--
		p.reduce(Term{Kind: Operation, Text: token}, start, 1)
	case p.kind == Number:
		number := p.number()
		p.advance()
		p.reduce(Term{Kind: Number, Text: token, Value: number}, start, 0)
	case p.kind == Name && binding(token) == 0:
		p.advance()
		if p.accept("(") {
			p.reduce(Term{Kind: Operation, Text: token}, start, p.arguments())
		} else {
			p.reduce(Term{Kind: Name, Text: token}, start, 0)
		}
	default:
		p.unexpected()
	}
}

// arguments reads up to a function's closing parenthesis, and returns their number.
func (p *parser[T]) arguments() (n int) {
	p.nest()
	for more := true; more && p.token != ")"; more = p.accept(",") {
		p.expression()
		n++
	}
	p.depth--
	p.expect(")")
	return n
}
