package jsondoc

import "strconv"

// Number reads a number, correctly rounded. One too large for a float64 is infinite.
func (s *Scanner) Number() float64 {
	numeral := s.numeral()
	if x, ok := shortDecimal(numeral); ok {
		return x
	}
	x, _ := strconv.ParseFloat(string(numeral), 64)
	return x
}

// shortDecimal converts a numeral of up to 15 characters with no sign or exponent.
// Its digits and its power of ten are both exact, so one division rounds correctly.
func shortDecimal(numeral []byte) (float64, bool) {
	if len(numeral) > 15 {
		return 0, false
	}
	var digits, scale int64
	for _, c := range numeral {
		switch {
		case isDigit(c):
			digits, scale = 10*digits+int64(c-'0'), 10*scale
		case c == '.':
			scale = 1
		default:
			return 0, false
		}
	}
	return float64(digits) / float64(max(scale, 1)), true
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
		if at = end + 1; is(at, '+') || is(at, '-') {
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
