package main

import (
	"cmp"
	"encoding"
	"fmt"
	"log"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/wilks-hep/wilks/present"
)

// classNames renames the types whose own names would say too little without their packages.
var classNames = map[string]string{
	"bayes.Result": "PosteriorResult", "report.Result": "Report", "load.Summary": "Contents", "mc.Estimate": "Integral",
}

// classes holds a class for each struct that a result leads to.
type classes struct {
	types map[string]reflect.Type
	bases map[string]string
}

func newClasses() *classes { return &classes{map[string]reflect.Type{}, map[string]string{}} }

func (c *classes) addResult(result any) string {
	t := reflect.TypeOf(result)
	name := c.annotation(t)
	switch {
	case name == "Report":
		c.bases[name] = "Page"
	case present.KindOf(reflect.New(t).Interface()) != nil:
		c.bases[name] = "Drawable"
	default:
		c.bases[name] = "Result"
	}
	return name
}

// annotation returns Python's name for a type. Python converts values by it, too.
func (c *classes) annotation(t reflect.Type) string {
	if t.Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
		return "str"
	}
	switch t.Kind() {
	case reflect.Bool:
		return "bool"
	case reflect.String:
		return "str"
	case reflect.Float64:
		return "float"
	case reflect.Int, reflect.Int64, reflect.Uint64:
		return "int"
	case reflect.Pointer:
		return c.annotation(t.Elem())
	case reflect.Map:
		return "dict[str, " + c.annotation(t.Elem()) + "]"
	case reflect.Slice, reflect.Array:
		element := c.annotation(t.Elem())
		if element == "float" || element == "Array" && t.Elem().Elem().Kind() == reflect.Float64 {
			return "Array"
		}
		if _, isRecord := c.types[element]; isRecord {
			return "Records[" + element + "]"
		}
		return "list[" + element + "]"
	case reflect.Struct:
		return c.class(t)
	default:
		log.Fatalf("a result holds a %v, which Python has no type for", t)
		return ""
	}
}

func (c *classes) class(t reflect.Type) string {
	capital := func(s string) string { return strings.ToUpper(s[:1]) + s[1:] }
	own, parameter, _ := strings.Cut(strings.TrimSuffix(t.Name(), "]"), "[")
	name := cmp.Or(classNames[t.String()], capital(own))
	if parameter == "string" {
		name = "Label" + name
	}
	if other, taken := c.types[name]; taken && other != t {
		packageName, _, _ := strings.Cut(t.String(), ".")
		name = capital(packageName) + name
	}
	if other, taken := c.types[name]; !taken {
		c.types[name] = t
		c.members(t)
	} else if other != t {
		log.Fatalf("%v and %v would both be %s; add one to classNames", t, other, name)
	}
	return name
}

// A member is a key of a JSON object.
type member struct{ key, annotation string }

// members follows JSON's rule, that a struct's own field hides one of a struct that it embeds.
func (c *classes) members(t reflect.Type) (all []member) {
	var embedded []member
	for f := range t.Fields() {
		key, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		inner := f.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch {
		case f.Anonymous && key == "":
			embedded = append(embedded, c.members(inner)...)
		case f.IsExported() && key != "-":
			annotation := c.annotation(f.Type)
			if annotation == "Array" && f.Name == "Axes" { // Any other list of lists is a matrix.
				annotation = "list[Array]"
			}
			if inner != f.Type || strings.Contains(options, "omit") && !hasZero(annotation) {
				annotation += " | None"
			}
			all = append(all, member{cmp.Or(key, f.Name), annotation})
		}
	}
	for _, m := range embedded {
		if !slices.ContainsFunc(all, func(own member) bool { return own.key == m.key }) {
			all = append(all, m)
		}
	}
	return all
}

// hasZero reports whether Python gives a key that is left out its type's empty value. Any other is None.
func hasZero(annotation string) bool {
	head, _, _ := strings.Cut(annotation, "[")
	return slices.Contains([]string{"bool", "int", "str", "list", "Records", "dict"}, head)
}

func (c *classes) module() string {
	var b strings.Builder
	b.WriteString(heading + `"""The classes of results. Their attributes are the keys of the command line's JSON."""

from __future__ import annotations

from ._results import Answers as Answers
from ._results import Drawable, Page, Record, Records, Result
from ._types import Array
`)
	for _, name := range slices.Sorted(maps.Keys(c.types)) {
		base := "Record"
		if c.bases[name] != "" {
			base = fmt.Sprintf("%s, go=%q", c.bases[name], c.types[name].String())
		}
		fmt.Fprintf(&b, "\n\nclass %s(%s):\n", name, base)
		for _, m := range c.members(c.types[name]) {
			if strings.ContainsFunc(m.key, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
				log.Fatalf("the key %q of %v cannot be an attribute", m.key, c.types[name])
			}
			if slices.Contains([]string{"from", "global", "lambda", "class", "in", "is", "pass"}, m.key) {
				m.key += "_"
			}
			fmt.Fprintf(&b, "    %s: %s\n", m.key, m.annotation)
		}
	}
	return b.String()
}
