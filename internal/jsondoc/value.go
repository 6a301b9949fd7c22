package jsondoc

import (
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/internal/suggest"
)

// A Value walks a document by keys, where convenience matters more than speed. All the
// values of one walk share their first error. A value that is absent reads as zero.
type Value struct {
	node *Node
	err  *error
}

// Walk starts a walk at a node.
func Walk(n *Node) Value { return Value{n, new(error)}.at(n) }

// at opens an object once, so that each Get does not.
func (v Value) at(n *Node) Value {
	if n != nil && n.first == '{' && n.decoded == nil {
		n = n.opened()
	}
	return Value{n, v.err}
}

// Err returns the first error of the walk.
func (v Value) Err() error { return *v.err }

// Failf records an error at this value, unless the walk has one already.
func (v Value) Failf(format string, args ...any) {
	switch {
	case *v.err != nil:
	case v.node == nil:
		*v.err = fmt.Errorf(format, args...)
	default:
		*v.err = &placedError{v.node.source, v.node.start, fmt.Errorf(format, args...).Error()}
	}
}

// Exists reports whether the value is present.
func (v Value) Exists() bool { return v.node != nil }

// IsNull reports whether the value is null.
func (v Value) IsNull() bool { return v.node != nil && v.node.first == 'n' }

// IsString reports whether the value is a string.
func (v Value) IsString() bool { return v.node != nil && v.node.first == '"' }

// IsNumber reports whether the value is a number.
func (v Value) IsNumber() bool {
	return v.node != nil && (v.node.first == '-' || isDigit(v.node.first))
}

// IsList reports whether the value is a list.
func (v Value) IsList() bool { return v.node != nil && v.node.first == '[' }

// container returns the open node if it starts with the given bracket, or else an empty one.
func (v Value) container(bracket byte) *Node {
	switch {
	case v.node == nil:
	case v.node.first == bracket:
		return v.node.opened()
	default:
		v.Failf("expected %s, found %s", describe([]byte{bracket}), describe(v.node.appendText(nil)))
	}
	return new(Node)
}

// Get returns the value of an object's key, which may be absent.
func (v Value) Get(key string) Value { return v.at(v.container('{').member(key)) }

// Need is Get for a key that must be there if the object is.
func (v Value) Need(key string) Value {
	member := v.Get(key)
	if v.Exists() && !member.Exists() {
		v.Failf("the key %q is missing", key)
	}
	return member
}

// Only requires that an object has no other keys than these, and none twice.
func (v Value) Only(keys ...string) Value {
	object := v.container('{')
	for i, key := range object.keys {
		switch {
		case *v.err != nil:
			return v
		case !slices.Contains(keys, key):
			v.at(object.items[i]).Failf("%s", UnknownKey(key, keys...))
		case slices.Index(object.keys, key) < i:
			v.at(object.items[i]).Failf("the key %q appears twice; remove one", key)
		}
	}
	return v
}

// UnknownKey is the message for a key that is not among the known ones.
func UnknownKey(key string, known ...string) string {
	return fmt.Sprintf("unknown key %q; %s", key, suggest.Phrase(key, known))
}

// Items returns the items of a list.
func (v Value) Items() []Value {
	nodes := v.container('[').items
	items := make([]Value, len(nodes))
	for i, n := range nodes {
		items[i] = Value{n, v.err}
	}
	return items
}

// Objects is Items for a list whose items will be walked in turn.
func (v Value) Objects() []Value {
	items := v.Items()
	for i, item := range items {
		items[i] = v.at(item.node)
	}
	return items
}

// Decode reads a value with decode, unless Decoded has done so already.
func Decode[T any](v Value, decode func(*Scanner) T) (result T) {
	if v.node == nil {
		return result
	}
	if result, ok := v.node.decoded.(T); ok {
		return result
	}
	s := v.node.scan()
	result = decode(s)
	if *v.err == nil {
		*v.err = s.err
	}
	return result
}

// Text returns a string.
func (v Value) Text() string { return string(Decode(v, (*Scanner).Bytes)) }

// Number returns a number.
func (v Value) Number() float64 { return Decode(v, (*Scanner).Number) }

// Numbers returns a list of numbers. It is nil only if the value is absent.
func (v Value) Numbers() []float64 {
	return Decode(v, func(s *Scanner) []float64 { return s.AppendNumbers([]float64{}) })
}

// Bool returns a boolean.
func (v Value) Bool() bool {
	return Decode(v, func(s *Scanner) bool {
		if s.Word("true") {
			return true
		}
		if !s.Word("false") {
			s.expected("true or false")
		}
		return false
	})
}
