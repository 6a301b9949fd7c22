package roofit

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' || c >= 0x80 }

// words yields each number, name, @position, x[position] and ** of a formula, and any other character on its own.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" {
			n := wordLength(text)
			if !yield(text[:n]) {
				return
			}
			text = text[n:]
		}
	}
}

func wordLength(text string) int {
	at := func(i int) byte {
		if i < len(text) {
			return text[i]
		}
		return 0
	}
	digits := func(i int) int {
		for isDigit(at(i)) {
			i++
		}
		return i
	}
	n := 1
	switch first := text[0]; {
	case first == '@':
		return digits(1)
	case first == '*' && at(1) == '*':
		return 2
	case first == 'x' && at(1) == '[' && at(digits(2)) == ']':
		return digits(2) + 1
	case isDigit(first) || first == '.':
		n = digits(1)
		if at(n) == '.' {
			n = digits(n + 1)
		}
		if at(n)|0x20 == 'e' && (isDigit(at(n+1)) || (at(n+1) == '-' || at(n+1) == '+') && isDigit(at(n+2))) {
			n = digits(n + 2)
		}
	case isLetter(first):
		for isLetter(at(n)) || isDigit(at(n)) || at(n) == ':' && (at(n+1) == ':' || at(n-1) == ':') {
			n++
		}
	}
	return n
}

// Names returns those in a formula, other than the names of functions.
func Names(expression string) (names []string) {
	all := slices.Collect(words(strings.Join(strings.Fields(expression), " ")))
	for i, word := range all {
		next := strings.Join(all[i+1:min(i+3, len(all))], "")
		if isLetter(word[0]) && !strings.HasPrefix(strings.TrimSpace(next), "(") {
			names = append(names, word)
		}
	}
	return names
}

// positional returns the expression of a RooFormulaVar or a RooGenericPdf, with each of its arguments as @position.
func positional(n *Node) string {
	arguments := n.list("actualVars")
	positions := make(map[string]int, len(arguments))
	for i, argument := range arguments {
		positions[argument.Name] = i
	}
	var text strings.Builder
	for word := range words(n.member("formExpr").Text) {
		if i, isArgument := positions[word]; isArgument && isLetter(word[0]) {
			word = "@" + strconv.Itoa(i)
		} else if index, isIndexed := strings.CutPrefix(word, "x["); isIndexed {
			word = "@" + strings.TrimSuffix(index, "]")
		}
		text.WriteString(word)
	}
	return text.String()
}

// beforeSign lists the words after which + and - are signs.
var beforeSign = []string{"(", "*", "**", "/", "^", "%", "+", "-"}

// operands cuts an expression before each of some operators that lies outside all parentheses. It
// returns the whole, less any parentheses around it, if an operator that binds less tightly does too.
func operands(expression, operators, looser string) []string {
	expression = strings.TrimSpace(expression)
	var parts []string
	depth, start, end, isEnclosed, last := 0, 0, 0, strings.HasPrefix(expression, "("), "("
	for word := range words(expression) {
		isEnclosed = isEnclosed && (depth > 0 || end == 0)
		switch {
		case word == "(":
			depth++
		case word == ")":
			depth--
		case depth > 0 || len(word) > 1:
		case strings.Contains(looser, word):
			return []string{expression}
		case strings.Contains(operators, word) && !slices.Contains(beforeSign, last):
			parts, start = append(parts, expression[start:end]), end
		}
		end += len(word)
		if word != " " {
			last = word
		}
	}
	if isEnclosed {
		return operands(expression[1:len(expression)-1], operators, looser)
	}
	return append(parts, expression[start:])
}
