package yamldoc

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/wilks-hep/wilks/internal/quantity"
	"github.com/wilks-hep/wilks/internal/suggest"
)

// Decode returns the top value of a text that holds one document. The name is what messages call it.
func Decode(text []byte, name string) (Value, error) {
	var document, extra yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(Unpasted(string(text))))
	if err := decoder.Decode(&document); err != nil {
		return Value{}, SyntaxError{err}
	}
	if err := decoder.Decode(&extra); !errors.Is(err, io.EOF) && (err != nil || extra.Content[0].Tag != "!!null") {
		return Value{}, errors.New("text follows the end of the YAML document; check the indentation, and remove any --- after the first line")
	}
	return Value{document.Content[0], name, 1, new(error)}, Check(&document)
}

// A SyntaxError says that a text is not YAML.
type SyntaxError struct{ error }

// A Line is a place in the file.
type Line int

// Errorf returns an error that begins with the line.
func (l Line) Errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", l, fmt.Errorf(format, args...))
}

// A Value is a YAML node, or nil for an absent key. Reading one that is wrong
// gives a zero and records the first such fault.
type Value struct {
	node *yaml.Node
	// Key is what the value is called in messages.
	Key   string
	Line  Line
	fault *error
}

// Err returns the first fault found anywhere in the value's document.
func (v Value) Err() error { return *v.fault }

// Given reports whether the key is there.
func (v Value) Given() bool { return v.node != nil }

// Is reports whether the value is there and of a kind.
func (v Value) Is(kind yaml.Kind) bool { return v.Given() && v.node.Kind == kind }

// IsNull reports whether the key is there with nothing after it.
func (v Value) IsNull() bool { return v.Given() && v.node.Tag == "!!null" }

// Failf records a fault at the value's line, unless there is an earlier one.
func (v Value) Failf(format string, args ...any) {
	if *v.fault == nil {
		*v.fault = v.Line.Errorf(format, args...)
	}
}

// Check records an error, if there is one, under the name of the key.
func (v Value) Check(err error) {
	if err != nil {
		v.Failf("%s: %w", v.Key, err)
	}
}

func (v Value) child(key string, node *yaml.Node) Value {
	line := Line(node.Line)
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	return Value{node, key, line, v.fault}
}

// A Mapping is a value's keys, in the file's order, and their values.
type Mapping struct {
	Value
	Keys   []string
	Values map[string]Value
}

// AnyMapping reads a mapping with any keys.
func (v Value) AnyMapping() Mapping {
	m := Mapping{Value: v, Values: map[string]Value{}}
	if !v.Is(yaml.MappingNode) {
		v.Failf("%s needs keys and values, as in \"key: value\"", v.Key)
		return m
	}
	for pair := range slices.Chunk(v.node.Content, 2) {
		key := pair[0].Value
		child := v.child(key, pair[1])
		child.Line = Line(pair[0].Line)
		if _, repeated := m.Values[key]; repeated {
			child.Failf("the key %q appears twice", key)
		}
		if key != "<<" {
			m.Keys, m.Values[key] = append(m.Keys, key), child
		}
	}
	if len(m.Keys) < len(v.node.Content)/2 { // The library resolves merge keys.
		var merged map[string]yaml.Node
		v.Check(v.node.Decode(&merged))
		own := len(m.Keys)
		for key, node := range merged {
			if !m.Get(key).Given() {
				m.Keys, m.Values[key] = append(m.Keys, key), v.child(key, &node)
			}
		}
		slices.Sort(m.Keys[own:])
	}
	return m
}

// Mapping reads a mapping that may have only the given keys.
func (v Value) Mapping(allowed ...string) Mapping {
	m := v.AnyMapping()
	for _, key := range m.Keys {
		if !slices.Contains(allowed, key) {
			m.Values[key].Failf("%s has no key %q; %s", v.Key, key, suggest.Phrase(key, allowed))
		}
	}
	return m
}

// Get returns the value of a key, which may be absent.
func (m Mapping) Get(key string) Value {
	if v, found := m.Values[key]; found {
		return v
	}
	return Value{nil, key, m.Line, m.fault}
}

// Require is Get for a key that must be there.
func (m Mapping) Require(key string) Value {
	v := m.Get(key)
	if !v.Given() {
		m.Failf("%s needs the key %q", m.Key, key)
	}
	return v
}

// List returns the items of a sequence, each called by the given name. Any other value is a list of one.
func (v Value) List(item string) []Value {
	if !v.Given() || v.Err() != nil {
		return nil
	}
	if !v.Is(yaml.SequenceNode) {
		return []Value{{v.node, item, v.Line, v.fault}}
	}
	var items []Value
	for _, node := range v.node.Content {
		items = append(items, v.child(item, node))
	}
	return items
}

// Text reads a single value.
func (v Value) Text() string {
	switch {
	case !v.Given():
		return ""
	case !v.Is(yaml.ScalarNode):
		v.Failf("%s needs a single value; put quotes around one that begins with a bracket", v.Key)
	case strings.TrimSpace(v.node.Value) == "" || v.node.Tag == "!!null":
		v.Failf("%s is empty", v.Key)
	case v.node.Value == "FIXME":
		v.Failf("%s is still FIXME; fill it in", v.Key)
	}
	return v.node.Value
}

// Texts reads a list of single values.
func (v Value) Texts() []string {
	var texts []string
	for _, item := range v.List(v.Key) {
		texts = append(texts, item.Text())
	}
	if v.Given() && texts == nil {
		v.Failf("%s is empty", v.Key)
	}
	return texts
}

// Parsed reads a value, or a list as if typed with commas, through a function. An absent one is zero.
func Parsed[T any](v Value, parse func(string) (T, error)) (result T) {
	if v.Given() {
		var err error
		result, err = parse(strings.Join(v.Texts(), ","))
		v.Check(err)
	}
	return result
}

// Positive reads a number above zero.
func (v Value) Positive() float64 {
	x := Parsed(v, quantity.Number)
	if v.Given() && x <= 0 {
		v.Failf("%s must be above zero", v.Key)
	}
	return x
}

// IsFlag reports whether the value is true or false, which YAML also spells yes, no, on and off.
func (v Value) IsFlag() bool {
	return v.Is(yaml.ScalarNode) && v.node.Tag != "!!null" && v.node.Decode(new(bool)) == nil
}

// Flag reads true or false.
func (v Value) Flag() (set bool) {
	if v.Given() && (v.Text() == "" || v.node.Decode(&set) != nil) {
		v.Failf("%s must be true or false", v.Key)
	}
	return set
}

// Among reads a list of names that must each be known. An absent list is all of them.
func (v Value) Among(kind string, known []string) []string {
	if !v.Given() {
		return known
	}
	names := v.Texts()
	for _, name := range names {
		v.RequireKnown(kind, name, known)
	}
	return names
}

// RequireKnown records a fault, with the nearest names, unless a name is known.
func (v Value) RequireKnown(kind, name string, known []string) {
	if v.Err() == nil && !slices.Contains(known, name) {
		v.Failf("there is no %s %q; %s", kind, name, suggest.Phrase(name, known))
	}
}
