package jsondoc

import (
	"strconv"

	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/quantity"
)

// Number reads a number, correctly rounded. One too large for a float64 is infinite.
func (s *Scanner) Number() float64 {
	s.Peek()
	if x, end := quantity.Decimal(s.text[s.at:]); end > 0 {
		s.at += end
		return x
	}
	return parseNumeral(s.numeral())
}

// AppendNumbers reads a list of numbers, or the name of one in the files.Memory.
func (s *Scanner) AppendNumbers(dst []float64) []float64 {
	if s.Peek() == '"' {
		ahead := *s
		if numbers, found := files.InMemory[[]float64](string(ahead.Bytes())); found {
			*s = ahead
			return append(dst, numbers...)
		}
	}
	before := len(dst)
	for more := s.enter('[', ']'); more; more = s.next(']', len(dst)-before) {
		// While a comma follows each number at once, there is nothing else to check.
		rest := s.text[s.at:]
		for len(dst)-before+1 < maxItems {
			x, end := quantity.Decimal(rest)
			if end == 0 || end == len(rest) || rest[end] != ',' {
				break
			}
			dst, rest = append(dst, x), rest[end+1:]
		}
		s.at = len(s.text) - len(rest)
		dst = append(dst, s.Number())
	}
	return dst
}

func parseNumeral(numeral []byte) float64 {
	x, _ := strconv.ParseFloat(string(numeral), 64)
	return x
}

// numeral passes a number and returns its text.
func (s *Scanner) numeral() []byte {
	s.Peek()
	text, start := s.text, s.at
	if end := numeralEnd(text, start); end > start {
		s.at = end
	} else if !s.Word("NaN") && !s.Word("Infinity") && !s.Word("-Infinity") {
		s.expected("a number")
		return nil
	}
	return text[start:s.at]
}

// numeralEnd returns the end of the longest JSON number at start, or start if there is none.
func numeralEnd(text []byte, start int) int {
	is := func(at int, c byte) bool { return at < len(text) && text[at] == c }
	at := start
	if is(at, '-') {
		at++
	}
	end := digitsEnd(text, at)
	if end == at {
		return start
	}
	if is(at, '0') {
		end = at + 1
	}
	if is(end, '.') {
		if fraction := digitsEnd(text, end+1); fraction > end+1 {
			end = fraction
		}
	}
	if is(end, 'e') || is(end, 'E') {
		at = end + 1
		if is(at, '+') || is(at, '-') {
			at++
		}
		if exponent := digitsEnd(text, at); exponent > at {
			end = exponent
		}
	}
	return end
}

func digitsEnd(text []byte, at int) int {
	for at < len(text) && isDigit(text[at]) {
		at++
	}
	return at
}

func isDigit(c byte) bool { return c-'0' <= 9 }
