package jsondoc

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Canonical returns the text that Python writes for the document with
// json.dumps(sort_keys=True, ensure_ascii=False), over which pyhf takes its digests.
func (n *Node) Canonical() []byte {
	return n.scan().appendCanonical(nil)
}

// appendCanonical writes the next value. It makes no nodes, as a workspace has millions of numbers.
func (s *Scanner) appendCanonical(out []byte) []byte {
	first, start := s.Peek(), s.at
	switch first {
	case '{':
		return s.appendObject(out)
	case '[':
		out = append(out, '[')
		separator := ""
		for range s.List() {
			out, separator = s.appendCanonical(append(out, separator...)), ", "
		}
		return append(out, ']')
	case '"':
		return appendString(out, string(s.Bytes()))
	}
	s.Skip()
	switch text := s.text[start:s.at]; {
	case (first == '-' || isDigit(first)) && bytes.ContainsAny(text, ".eE"):
		return appendPythonFloat(out, parseNumeral(text))
	case string(text) == "-0":
		return append(out, '0')
	default:
		return append(out, text...)
	}
}

// appendObject writes an object's members as they come, then puts them in the order of their keys.
func (s *Scanner) appendObject(out []byte) []byte {
	type member struct {
		key      []byte
		from, to int
	}
	var members []member
	out = append(out, '{')
	start := len(out)
	for key := range s.Object() {
		if members != nil {
			out = append(out, ", "...)
		}
		from := len(out)
		out = s.appendCanonical(append(appendString(out, string(key)), ": "...))
		members = append(members, member{key, from - start, len(out) - start})
	}
	if byKey := func(a, b member) int { return bytes.Compare(a.key, b.key) }; !slices.IsSortedFunc(members, byKey) {
		slices.SortFunc(members, byKey)
		written := bytes.Clone(out[start:])
		out = out[:start]
		for i, m := range members {
			if i > 0 {
				out = append(out, ", "...)
			}
			out = append(out, written[m.from:m.to]...)
		}
	}
	return append(out, '}')
}

func appendPythonFloat(out []byte, x float64) []byte {
	switch size := math.Abs(x); {
	case math.IsInf(x, 1):
		return append(out, "Infinity"...)
	case math.IsInf(x, -1):
		return append(out, "-Infinity"...)
	case x != 0 && (size < 1e-4 || size >= 1e16):
		return strconv.AppendFloat(out, x, 'e', -1, 64)
	case x == math.Trunc(x):
		return strconv.AppendFloat(out, x, 'f', 1, 64)
	}
	return strconv.AppendFloat(out, x, 'f', -1, 64)
}

func appendString(out []byte, s string) []byte {
	const special, escapes = "\"\\\n\r\t\b\f", `"\nrtbf`
	out = append(out, '"')
	for _, c := range []byte(s) {
		if c >= ' ' && c != '"' && c != '\\' {
			out = append(out, c)
		} else if i := strings.IndexByte(special, c); i >= 0 {
			out = append(out, '\\', escapes[i])
		} else {
			out = fmt.Appendf(out, `\u%04x`, c)
		}
	}
	return append(out, '"')
}
