// Package jsonout writes indented JSON. It follows encoding/json's struct tags, but
// writes NaN and infinities as null, which that package cannot be made to do. It also
// writes a nil slice as [] and keeps a list of numbers on one line.
package jsonout

import (
	"bytes"
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Marshal returns the JSON text of value, with a final line break.
func Marshal(value any) ([]byte, error) {
	var e encoder
	e.value(reflect.ValueOf(value))
	return append(e.out, '\n'), e.err
}

// Merged is a list of structs or maps that is written as one object. Where several
// have a key, the first wins.
type Merged []any

type encoder struct {
	out   []byte
	depth int
	err   error
}

type member struct {
	key   string
	value reflect.Value
}

func (e *encoder) value(v reflect.Value) {
	if !v.IsValid() || (v.Kind() == reflect.Pointer && v.IsNil()) {
		e.out = append(e.out, "null"...)
		return
	}
	switch kind := v.Kind(); {
	case kind == reflect.Interface:
		e.value(v.Elem())
	case marshalsItself(v):
		e.standard(v)
	case kind == reflect.Pointer:
		e.value(v.Elem())
	case kind == reflect.Struct, kind == reflect.Map, v.Type() == reflect.TypeFor[Merged]():
		e.object(appendMembers(nil, v))
	case kind == reflect.Slice, kind == reflect.Array:
		e.array(v)
	case kind == reflect.String:
		e.string(v.String())
	case v.CanFloat():
		e.float(v.Float(), v.Type().Bits())
	case v.CanInt():
		e.out = strconv.AppendInt(e.out, v.Int(), 10)
	default:
		e.standard(v)
	}
}

func marshalsItself(v reflect.Value) bool {
	t := v.Type()
	return t.Implements(reflect.TypeFor[json.Marshaler]()) || t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

// standard leaves v to encoding/json.
func (e *encoder) standard(v reflect.Value) {
	text, err := json.Marshal(v.Interface())
	if err == nil {
		out := bytes.NewBuffer(e.out)
		err = json.Indent(out, text, strings.Repeat("  ", e.depth), "  ")
		e.out = out.Bytes()
	}
	if e.err == nil {
		e.err = err
	}
}

func (e *encoder) float(x float64, bits int) {
	switch size := math.Abs(x); {
	case math.IsNaN(x) || math.IsInf(x, 0):
		e.out = append(e.out, "null"...)
	case x != 0 && (size < 1e-6 || size >= 1e21):
		e.out = strconv.AppendFloat(e.out, x, 'e', -1, bits)
	default:
		e.out = strconv.AppendFloat(e.out, x, 'f', -1, bits)
	}
}

// string escapes every control code, since JSON is often read on a terminal.
func (e *encoder) string(s string) {
	e.out = append(e.out, '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			e.out = append(e.out, '\\', byte(r))
		case r <= math.MaxUint16 && !strconv.IsGraphic(r):
			e.out = fmt.Appendf(e.out, `\u%04x`, r)
		default:
			e.out = utf8.AppendRune(e.out, r)
		}
	}
	e.out = append(e.out, '"')
}

func (e *encoder) array(v reflect.Value) {
	element := reflect.Zero(v.Type().Elem())
	inline := element.CanFloat() || element.CanInt()
	e.list('[', ']', v.Len(), inline, func(i int) { e.value(v.Index(i)) })
}

func (e *encoder) object(members []member) {
	seen := make(map[string]bool, len(members))
	members = slices.DeleteFunc(members, func(m member) bool {
		repeated := seen[m.key]
		seen[m.key] = true
		return repeated
	})
	e.list('{', '}', len(members), false, func(i int) {
		e.string(members[i].key)
		e.out = append(e.out, ": "...)
		e.value(members[i].value)
	})
}

func (e *encoder) list(open, shut byte, n int, inline bool, item func(i int)) {
	e.out = append(e.out, open)
	e.depth++
	for i := range n {
		if i > 0 {
			e.out = append(e.out, ',')
		}
		if !inline {
			e.newline()
		} else if i > 0 {
			e.out = append(e.out, ' ')
		}
		item(i)
	}
	e.depth--
	if n > 0 && !inline {
		e.newline()
	}
	e.out = append(e.out, shut)
}

func (e *encoder) newline() {
	e.out = append(e.out, '\n')
	for range e.depth {
		e.out = append(e.out, "  "...)
	}
}

// appendMembers adds the members of a struct, a map or a Merged, or of a pointer to one.
func appendMembers(members []member, v reflect.Value) []member {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return appendMembers(members, v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			members = appendMembers(members, v.Index(i))
		}
	case reflect.Map:
		first := len(members)
		for key, value := range v.Seq2() {
			members = append(members, member{fmt.Sprint(key), value})
		}
		slices.SortFunc(members[first:], func(a, b member) int { return strings.Compare(a.key, b.key) })
	case reflect.Struct:
		return appendFields(members, v)
	}
	return members
}

func appendFields(members []member, v reflect.Value) []member {
	var own []string // these hide the fields of embedded structs
	for field := range v.Type().Fields() {
		own = append(own, fieldKey(field))
	}
	for field, value := range v.Fields() {
		tag := field.Tag.Get("json")
		switch {
		case tag == "-":
		case field.Anonymous && tag == "":
			embedded := slices.DeleteFunc(appendMembers(nil, value), func(m member) bool { return slices.Contains(own, m.key) })
			members = append(members, embedded...)
		case !field.IsExported():
		case strings.Contains(tag, ",omitzero") && value.IsZero():
		case strings.Contains(tag, ",omitempty") && isEmpty(value):
		default:
			members = append(members, member{fieldKey(field), value})
		}
	}
	return members
}

func fieldKey(field reflect.StructField) string {
	if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" {
		return key
	}
	return field.Name
}

func isEmpty(v reflect.Value) bool {
	if v.Kind() == reflect.Slice || v.Kind() == reflect.Map {
		return v.Len() == 0
	}
	return v.Kind() != reflect.Struct && v.IsZero()
}
