// Package jsonio sets the conventions of the JSON that wilks writes, and reads results back.
// NaN and the infinities are written as null, and null is read as NaN.
package jsonio

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	legacy "github.com/go-json-experiment/json/v1"

	"github.com/wilks-hep/wilks/internal/finite"
)

// formatVersion is the version of every result. It changes when a key goes or changes its meaning.
const formatVersion = 1

// Conventions are the options that decide which members are written, and in what order.
var Conventions = json.JoinOptions(jsontext.AllowInvalidUTF8(true), json.Deterministic(true), legacy.OmitEmptyWithLegacySemantics(true))

// Marshal returns a value as indented JSON, with each list of numbers on one line.
// It escapes every control code, since JSON is often read on a terminal.
func Marshal(value any, own ...*json.Marshalers) ([]byte, error) {
	var text layout
	marshalers := json.JoinMarshalers(append(own, json.MarshalToFunc(writeNumber), json.MarshalToFunc(text.deferList))...)
	err := json.MarshalWrite(&text, value, Conventions, jsontext.WithIndent("  "), json.WithMarshalers(marshalers))
	text.add(text.unfinished)
	return append(bytes.TrimSpace(text.done), '\n'), err
}

// Rewording makes Marshal pass each string through a function.
func Rewording(reword func(string) string) *json.Marshalers {
	return json.MarshalToFunc(func(e *jsontext.Encoder, s *string) error { return e.WriteToken(jsontext.String(reword(*s))) })
}

// A layout joins the lines of each list of numbers as they are written, so that the whole is held only once.
type layout struct {
	done, unfinished []byte
	inList           bool
	// lists wait for the lines that hold their places.
	lists [][]float64
}

// listMark holds the place of a list. It is a number that the encoder never writes of itself.
const listMark = "-0e0"

// deferList spares a long list the encoder's work on each number, and the layout's on each line.
func (l *layout) deferList(e *jsontext.Encoder, list *[]float64) error {
	l.lists = append(l.lists, *list)
	return e.WriteValue(jsontext.Value(listMark))
}

func (l *layout) addList() {
	const longestNumber = len("-0.0000012345678901234567, ")
	list := l.lists[0]
	l.lists = l.lists[1:]
	l.reserve(longestNumber * len(list))
	l.done = append(l.done, '[')
	for i, x := range list {
		if i > 0 {
			l.done = append(l.done, ", "...)
		}
		if finite.Is(x) {
			l.done = jsontext.AppendFloat(l.done, x, 64)
		} else {
			l.done = append(l.done, "null"...)
		}
	}
	l.done = append(l.done, ']')
}

// reserve doubles the room when it runs out, where append would copy a long text many times over.
func (l *layout) reserve(n int) {
	if n > cap(l.done)-len(l.done) {
		l.done = slices.Grow(l.done, max(n, len(l.done)))
	}
}

func (l *layout) Write(text []byte) (int, error) {
	l.unfinished = append(l.unfinished, text...)
	end := bytes.LastIndexByte(l.unfinished, '\n') + 1
	l.add(l.unfinished[:end])
	l.unfinished = slices.Delete(l.unfinished, 0, end)
	return len(text), nil
}

func (l *layout) add(lines []byte) {
	l.reserve(len(lines))
	for line := range bytes.Lines(lines) {
		line = bytes.TrimSuffix(line, []byte("\n"))
		if head, isList := bytes.CutSuffix(bytes.TrimSuffix(line, []byte(",")), []byte(listMark)); isList {
			l.done = appendPrintable(append(l.done, '\n'), head)
			l.addList()
			l.done, l.inList = append(l.done, line[len(head)+len(listMark):]...), false
			continue
		}
		item := bytes.TrimSpace(line)
		isNumber := strings.IndexByte("-0123456789n", item[0]) >= 0 // as a member starts with its quoted key
		switch {
		case isNumber && l.inList:
			l.done = append(append(l.done, ' '), item...)
		case isNumber || l.inList && item[0] == ']':
			l.done = append(l.done, item...)
		default:
			l.done = appendPrintable(append(l.done, '\n'), line)
		}
		l.inList = isNumber
	}
}

func appendPrintable(out, line []byte) []byte {
	if !slices.ContainsFunc(line, func(b byte) bool { return b > '~' }) { // the encoder escapes the codes below a space
		return append(out, line...)
	}
	for _, r := range string(line) {
		if r <= math.MaxUint16 && !strconv.IsGraphic(r) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}

func writeNumber(e *jsontext.Encoder, x *float64) error {
	if finite.Is(*x) {
		return e.WriteToken(jsontext.Float(*x))
	}
	return e.WriteToken(jsontext.Null)
}

// MarshalResult is Marshal for a Result.
func MarshalResult(result any, notes []string, own ...*json.Marshalers) ([]byte, error) {
	return Marshal(Result(result, notes), own...)
}

// Result returns a value that has the members of a struct or a map, between the format's version and the notes.
func Result(result any, notes []string) any {
	value := reflect.ValueOf(result)
	whole := reflect.New(wholeType(value.Type()))
	version, body, last := whole.Elem().Field(0), whole.Elem().Field(1), whole.Elem().Field(2)
	version.SetInt(formatVersion)
	reflect.NewAt(value.Type(), body.Addr().UnsafePointer()).Elem().Set(value) // The two types have one layout.
	last.Set(reflect.ValueOf(notes))
	return whole.Interface()
}

var wholeTypes sync.Map

func wholeType(result reflect.Type) reflect.Type {
	whole, known := wholeTypes.Load(result)
	if !known {
		whole = reflect.StructOf([]reflect.StructField{
			{Name: "Version", Type: reflect.TypeFor[int](), Tag: `json:"format_version"`},
			{Name: "Body", Type: withoutMethods(result), Tag: `json:",embed"`},
			{Name: "Notes", Type: reflect.TypeFor[[]string](), Tag: `json:"notes"`},
		})
		wholeTypes.Store(result, whole)
	}
	return whole.(reflect.Type)
}

// UnmarshalResult reads what MarshalResult wrote into the struct that result points to.
func UnmarshalResult(text []byte, result any) error {
	var head struct {
		Version int `json:"format_version"`
	}
	if err := json.Unmarshal(text, &head); err != nil {
		return err
	}
	if head.Version > formatVersion {
		return fmt.Errorf("the result has format_version %d, and this version of wilks reads up to %d; update wilks", head.Version, formatVersion)
	}
	target := plain(reflect.ValueOf(result))
	defer dropEmptyLists(target)
	return json.Unmarshal(text, target.Interface(), json.WithUnmarshalers(json.UnmarshalFromFunc(readNumber)))
}

func readNumber(d *jsontext.Decoder, x *float64) error {
	if d.PeekKind() != 'n' {
		return errors.ErrUnsupported // leaves it to the library
	}
	*x = math.NaN()
	return d.SkipValue()
}

// plain returns a pointer to the same value, whose type is withoutMethods.
func plain(pointer reflect.Value) reflect.Value {
	return reflect.NewAt(withoutMethods(pointer.Type().Elem()), pointer.UnsafePointer())
}

// withoutMethods returns a type of the same layout in which no struct has methods. A result's MarshalJSON would
// otherwise call itself, or stand in for a struct that embeds the result.
func withoutMethods(t reflect.Type) reflect.Type {
	switch {
	case !holdsResult(t): // making a type takes tens of microseconds
		return t
	case t.Kind() == reflect.Pointer:
		return reflect.PointerTo(withoutMethods(t.Elem()))
	case t.Kind() == reflect.Slice:
		return reflect.SliceOf(withoutMethods(t.Elem()))
	}
	fields := slices.Collect(t.Fields())
	for i, f := range fields {
		if f.Anonymous && f.Tag == "" {
			f.Name, f.PkgPath, f.Tag = "Embedded"+f.Name, "", `json:",embed"`
		}
		if isWritten(f) {
			f.Type = withoutMethods(f.Type)
		}
		f.Anonymous = false
		fields[i] = f
	}
	return reflect.StructOf(fields)
}

func isWritten(f reflect.StructField) bool {
	return (f.IsExported() || f.Anonymous) && f.Tag.Get("json") != "-"
}

// holdsResult reports whether t is a struct with a MarshalJSON, or leads to one.
func holdsResult(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice:
		return holdsResult(t.Elem())
	case reflect.Struct:
		return t.Implements(reflect.TypeFor[json.Marshaler]()) ||
			slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return isWritten(f) && holdsResult(f.Type) })
	}
	return false
}

// UnmarshalName sets target to the constant, from 0 to last, whose name is text.
func UnmarshalName[T interface {
	~int
	fmt.Stringer
}](text []byte, target *T, last T) error {
	for value := range last + 1 {
		if value.String() == string(text) {
			*target = value
			return nil
		}
	}
	return fmt.Errorf("%q is no %T", text, last)
}
