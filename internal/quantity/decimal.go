package quantity

import (
	"math"
	"math/bits"
)

// mostDigits is the longest run of digits that a uint64 always holds.
const mostDigits = 19

var powersOfTen = [mostDigits]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// Decimal converts the number that a text starts with, in one pass and correctly rounded, and returns its end. The end
// is 0 unless the number is of the usual kind: as JSON writes it, with no exponent and at most 19 digits.
func Decimal(text []byte) (x float64, end int) {
	start, sign := 0, 1.0
	if len(text) > 0 && text[0] == '-' {
		start, sign = 1, -1
	}
	digits, point := accumulate(text, start, 0)
	end, places := point, 0
	if point < len(text) && text[point] == '.' {
		digits, end = accumulate(text, point+1, digits)
		if places = end - point - 1; places == 0 {
			return 0, 0
		}
	}
	whole := point - start
	if end < len(text) && text[end]|' ' == 'e' || whole == 0 || whole > 1 && text[start] == '0' || whole+places > mostDigits {
		return 0, 0
	}
	if digits < 1<<53 { // both are exact as floats, so one division rounds correctly
		return sign * float64(int64(digits)) / float64(int64(powersOfTen[places])), end
	}
	return sign * quotient(digits, powersOfTen[places]), end
}

// accumulate appends the digits that start at a place to a whole number, and returns their end.
func accumulate(text []byte, at int, number uint64) (uint64, int) {
	for ; uint(at) < uint(len(text)) && text[at]-'0' <= 9; at++ {
		number = 10*number + uint64(text[at]-'0')
	}
	return number, at
}

// quotient returns a/b, correctly rounded. It divides to over 60 bits, and keeps in the lowest whether anything remains.
func quotient(a, b uint64) float64 {
	aShift, bShift := bits.LeadingZeros64(a), bits.LeadingZeros64(b)
	a, b = a<<aShift, b<<bShift
	q, remainder := bits.Div64(a>>2, a<<62, b)
	const bias, fractionBits = 1023, 52
	scale := math.Float64frombits(uint64(bias+bShift-aShift-62) << fractionBits)
	return float64(int64(q|min(remainder, 1))) * scale
}
