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
	return n.scan().Tree(MaxDepth).appendCanonical(nil)
}

func (n *Node) appendCanonical(out []byte) []byte {
	switch {
	case n.isContainer():
		return n.opened().sorted().appendItems(out, (*Node).appendCanonical)
	case n.first == '"':
		return appendString(out, string(n.scan().Bytes()))
	case n.isNumber() && bytes.ContainsAny(n.text(), ".eE"):
		return appendPythonFloat(out, n.scan().Number())
	case string(n.text()) == "-0":
		return append(out, '0')
	}
	return append(out, n.text()...)
}

func (n *Node) isNumber() bool { return n.first == '-' || isDigit(n.first) }

// sorted returns an open node with its keys, if it has any, in order.
func (n *Node) sorted() *Node {
	if slices.IsSorted(n.keys) {
		return n
	}
	order := make([]int, len(n.keys))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return strings.Compare(n.keys[i], n.keys[j]) })
	sorted := &Node{first: n.first, open: true}
	for _, i := range order {
		sorted.keys, sorted.items = append(sorted.keys, n.keys[i]), append(sorted.items, n.items[i])
	}
	return sorted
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
