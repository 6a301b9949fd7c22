package jsonio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// ResultKeys returns the outermost keys of a result, by which its type can be told.
func ResultKeys(text []byte) (map[string]bool, error) {
	if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		return nil, errors.New("it is no result in JSON; save the result as JSON first")
	}
	var members map[string]skipped
	if err := json.Unmarshal(text, &members); err != nil {
		return nil, Locate(text, err)
	}
	if _, isResult := members["format_version"]; !isResult {
		return nil, errors.New("it has no format_version, so it is no result; compute one from it, and save that as JSON")
	}
	keys := map[string]bool{}
	for key := range members {
		keys[key] = true
	}
	return keys, nil
}

type skipped struct{}

// UnmarshalJSONFrom passes over any value.
func (*skipped) UnmarshalJSONFrom(d *jsontext.Decoder) error { return d.SkipValue() }

// Locate words an error in reading a result with its line and a remedy.
func Locate(text []byte, err error) error {
	line := func(offset int64) int { return 1 + bytes.Count(text[:min(int(offset), len(text))], []byte("\n")) }
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("line %d: the result is cut short; save it again", line(int64(len(text))))
	}
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("line %d: %w; save the result again", line(e.ByteOffset), e.Err)
	}
	if e, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("line %d: %q has a value that no result has there; save the result again", line(e.ByteOffset), e.JSONPointer)
	}
	return err
}

// dropEmptyLists sets each empty slice to nil, since a nil one is written as [] and stands for something that a result lacks.
func dropEmptyLists(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		dropEmptyLists(v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			dropEmptyLists(v.Field(i))
		}
	case reflect.Slice:
		if v.Len() == 0 && v.CanSet() {
			v.SetZero()
		}
		if v.Type().Elem().Kind() != reflect.Float64 {
			for i := range v.Len() {
				dropEmptyLists(v.Index(i))
			}
		}
	default:
	}
}
