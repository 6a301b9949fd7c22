package root

import (
	"math"
	"strings"

	"github.com/wilks-hep/wilks/internal/quantity"
)

// An encoding is how a leaf stores a number.
type encoding struct {
	kind numberKind
	size int64
	read func(*cursor) float64
}

// decodeLeaf returns the encoding of a leaf that holds one number per entry, or else nil.
func decodeLeaf(class string, object *cursor) *encoding {
	c := object.object().object()
	named := c.object()
	named.name()
	length := c.int32()
	c.take(2*4 + 1)
	isUnsigned, counted := c.int8() != 0, c.int32() != 0
	letter := strings.TrimPrefix(class, "TLeaf")
	i := strings.Index("OBSILGFD", letter)
	switch {
	case c.failed || length != 1 || counted:
		return nil
	case letter == "F16" || letter == "D32":
		return shortFloat(named.text(), letter == "D32")
	case len(letter) != 1 || i < 0:
		return nil
	case letter == "O":
		truth := plain('c')
		truth.kind = truthValue
		return truth
	case isUnsigned:
		return plain("ccsillFD"[i])
	}
	return plain("cCSILLFD"[i])
}

func plain(kind byte) *encoding {
	e := &encoding{wholeNumber, cellSize(kind), func(c *cursor) float64 { return c.number(kind) }}
	if kind == 'F' || kind == 'D' {
		e.kind = realNumber
	}
	return e
}

// shortFloat returns the encoding of a Float16_t or a Double32_t, whose title may end in [low,high,bits].
// With a range it is a whole number of steps; without, an exponent and a mantissa of few bits.
func shortFloat(title string, double bool) *encoding {
	settings := []float64{0, 0, 32}
	if _, list, found := strings.Cut(title, "["); found {
		stated, err := quantity.List(list)
		if copy(settings, stated); err != nil || settings[2] < 2 || settings[2] > 32 {
			return nil
		}
	}
	low, high, bits := settings[0], settings[1], int(settings[2])
	if low < high {
		step := (high - low) / min(math.Ldexp(1, bits), math.MaxUint32)
		return &encoding{realNumber, 4, func(c *cursor) float64 { return low + step*c.number('i') }}
	}
	if bits >= 15 && double {
		return plain('F')
	} else if bits >= 15 {
		bits = 12
	}
	return &encoding{realNumber, 3, func(c *cursor) float64 {
		exponent, mantissa, sign := uint32(c.number('c')), uint32(c.number('s')), uint32(2)<<bits
		return float64(math.Float32frombits(mantissa&sign<<(30-bits) | exponent<<23 | mantissa&(sign-1)<<(23-bits)))
	}}
}
