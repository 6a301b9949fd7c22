package jsondoc

import "slices"

// A Node is one value of a document. It is immutable, so documents share nodes.
// An object or a list is either closed, and then only text, or open, with its items as nodes.
type Node struct {
	// source is nil in a container that a patch has changed.
	source      *source
	start, size int
	// first is the first byte of the text, which tells the kind.
	first byte
	open  bool
	keys  []string
	items []*Node
	// decoded is what Scanner.Decoded made of the text, if anything.
	decoded any
}

// Parse reads a document, opening its containers to a depth.
func Parse(name string, text []byte, depth int) (*Node, error) {
	s := NewScanner(name, text)
	root := s.Tree(depth)
	return root, s.Finish()
}

// Tree reads a value, opening its containers to a depth. Lists of numbers within it stay text.
func (s *Scanner) Tree(depth int) *Node {
	if depth == 0 {
		return s.node(func(*Node) { s.Skip() })
	}
	return s.Container(func(string) *Node {
		if s.atNumbers() {
			return s.Tree(0)
		}
		return s.Tree(depth - 1)
	})
}

// atNumbers reports whether a list that begins with a number is next.
func (s *Scanner) atNumbers() bool {
	if s.Peek() != '[' {
		return false
	}
	inside := Scanner{text: s.text, at: s.at + 1}
	return isDigit(inside.Peek()) || inside.Peek() == '-'
}

// Container reads a value. If that is an object or a list, item reads each of its items;
// those of a list have an empty key.
func (s *Scanner) Container(item func(key string) *Node) *Node {
	return s.node(func(n *Node) {
		n.open = n.isContainer()
		switch n.first {
		case '{':
			for key := range s.Object() {
				name := string(key)
				n.keys, n.items = append(n.keys, name), append(n.items, item(name))
			}
		case '[':
			for range s.List() {
				n.items = append(n.items, item(""))
			}
		default:
			s.Skip()
		}
	})
}

// Decoded reads a value with decode, and keeps the result for Decode. If decode fails, the
// value stays text, so a fault in a part that a patch replaces is never reported.
func Decoded[T any](s *Scanner, decode func(*Scanner) T) *Node {
	return s.node(func(n *Node) {
		before := *s
		if result := decode(s); s.err == nil {
			n.decoded = result
			return
		}
		*s = before
		s.Skip()
	})
}

func (s *Scanner) node(read func(*Node)) *Node {
	s.nodes++
	if s.nodes > maxNodes {
		s.Failf("the document has more than the limit of %d values", maxNodes)
	}
	first := s.Peek()
	n := &Node{source: s.source, start: s.at, first: first}
	read(n)
	n.size = s.at - n.start
	return n
}

func (n *Node) isContainer() bool { return n.first == '{' || n.first == '[' }

// scan returns a scanner over the node's text.
func (n *Node) scan() *Scanner {
	if n.source == nil {
		return NewScanner("", n.appendText(nil))
	}
	return &Scanner{source: n.source, text: n.source.text[:n.start+n.size], at: n.start}
}

// appendText writes the node as JSON.
func (n *Node) appendText(out []byte) []byte {
	if n.source != nil {
		return append(out, n.source.text[n.start:][:n.size]...)
	}
	out = append(out, n.first)
	for i, item := range n.items {
		if i > 0 {
			out = append(out, ", "...)
		}
		if n.first == '{' {
			out = append(appendString(out, n.keys[i]), ": "...)
		}
		out = item.appendText(out)
	}
	if n.first == '{' {
		return append(out, '}')
	}
	return append(out, ']')
}

// opened returns the node with its own items as nodes.
func (n *Node) opened() *Node {
	if n.open || !n.isContainer() {
		return n
	}
	return n.scan().Tree(1)
}

// member returns the value of a key in an open node, or nil.
func (n *Node) member(key string) *Node {
	if i := slices.Index(n.keys, key); i >= 0 {
		return n.items[i]
	}
	return nil
}
