package formula

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// A scanner cuts an expression into tokens. The token is empty at the end, and after an error.
type scanner struct {
	text  string
	token string
	kind  TermKind // Operation stands for all punctuation
	// The token lies from start to end, and the one before it ended at consumed.
	consumed, start, end int
	err                  error
}

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err = err
	}
	s.token, s.kind, s.end = "", Operation, len(s.text)
}

func (s *scanner) advance() {
	s.consumed = s.end
	s.start = len(s.text) - len(strings.TrimLeftFunc(s.text[s.end:], unicode.IsSpace))
	rest := s.text[s.start:]
	length := 0
	switch s.kind = Operation; {
	case rest == "":
	case isDigit(rest[0]) || rest[0] == '.' && len(rest) > 1 && isDigit(rest[1]):
		s.kind, length = Number, numberLength(rest)
	case strings.IndexByte("()+-,?:%^", rest[0]) >= 0:
		length = 1
	default:
		length = operatorLength(rest)
		if length == 0 {
			for _, namespace := range [...]string{"TMath::", "std::", "ROOT::Math::"} {
				rest = strings.TrimPrefix(rest, namespace)
			}
			s.kind, length = Name, nameLength(rest)
		}
		if length == 0 {
			s.fail(errSyntax)
			return
		}
	}
	s.token, s.end = rest[:length], len(s.text)-len(rest)+length
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// numberLength takes in any letters that follow, so that 2x is refused as a whole.
func numberLength(text string) int {
	for i := 1; i < len(text); i++ {
		c, lower := text[i], text[i]|' '
		signsExponent := (c == '+' || c == '-') && text[i-1]|' ' == 'e' && text[1]|' ' != 'x'
		if !isDigit(c) && c != '.' && c != '_' && (lower < 'a' || lower > 'z') && !signsExponent {
			return i
		}
	}
	return len(text)
}

func operatorLength(text string) int {
	switch text[:min(2, len(text))] {
	case "**", "<=", ">=", "==", "!=", "&&", "||":
		return 2
	case "//", "/*":
		return 0
	}
	if strings.IndexByte("*/<>!", text[0]) >= 0 {
		return 1
	}
	return 0
}

func nameLength(text string) int {
	for i, r := range text {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '$' && r != '@' {
			return i
		}
	}
	return len(text)
}

func (s *scanner) number() float64 {
	if value, err := strconv.ParseFloat(s.token, 64); err == nil {
		return value
	}
	whole, err := strconv.ParseInt(s.token, 0, 64) // as 0x1f
	if err != nil {
		s.fail(fmt.Errorf("%q is not a number; write a product as 2*x", s.token))
	}
	return float64(whole)
}

func (s *scanner) accept(token string) bool {
	if s.token != token {
		return false
	}
	s.advance()
	return true
}

func (s *scanner) expect(token string) {
	if s.accept(token) {
		return
	}
	if s.token == "!" || s.token == "not" {
		s.fail(errors.New("a negation follows a value; write it before one, as in a && !b"))
	}
	s.unexpected()
}

func (s *scanner) unexpected() {
	what := strconv.Quote(s.token)
	if s.token == "" {
		what = "end"
	}
	s.fail(fmt.Errorf("unexpected %s; check the parentheses, and write a product as 2*x", what))
}
