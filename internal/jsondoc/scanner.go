// Package jsondoc reads, patches and hashes JSON documents.
//
// It exists because reading a likelihood takes longer than fitting it. A Scanner decodes
// in one pass without reflection, and a Node stays text until it is needed, so a patch
// costs only what it touches. Unlike the general decoders, it never takes null for zero.
// As Python does, it reads NaN and Infinity as numbers.
package jsondoc

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is the deepest nesting that is accepted.
const MaxDepth = 100

// maxNodes bounds the values that are kept apart, each of which costs far more memory than its text.
const maxNodes = 5_000_000

// maxItems bounds a list or an object, so that opening one later cannot pass maxNodes.
const maxItems = 2_000_000

// A source is a named text. Text that a patch has produced has no name.
type source struct {
	name string
	text []byte
}

// A placedError ends with the file, line and column of an offset. It counts lines only when it is shown.
type placedError struct {
	source  *source
	offset  int
	message string
}

func (e *placedError) Error() string {
	if e.source == nil || e.source.name == "" {
		return e.message + " (after patching)"
	}
	before := e.source.text[:e.offset]
	line, column := 1+bytes.Count(before, []byte{'\n'}), e.offset-bytes.LastIndexByte(before, '\n')
	place := fmt.Sprintf("%s:%d:%d", e.source.name, line, column)
	const longLine = 200
	if column > longLine || e.source.name[0] == '<' { // Nobody can look up a column there, or in a text that is only in memory.
		place += pointerAfter(before)
	}
	return fmt.Sprintf("%s (%s)", e.message, place)
}

// pointerAfter names the value that ends or starts where a text is cut, or nothing if the text is faulty before that.
func pointerAfter(before []byte) string {
	d := jsontext.NewDecoder(io.MultiReader(bytes.NewReader(before), strings.NewReader(" 0")), jsontext.AllowDuplicateNames(true))
	for {
		if _, err := d.ReadToken(); err != nil {
			break
		}
	}
	if d.StackPointer() == "" || len(bytes.Trim(before[min(int(d.InputOffset()), len(before)):], " \t\r\n,:")) > 0 {
		return ""
	}
	return ", at " + string(d.StackPointer())
}

// A Scanner reads the values of a text in order. After the first error every loop ends
// and every method returns a zero value, so callers check only once.
type Scanner struct {
	source *source
	text   []byte
	at     int
	depth  int
	nodes  int
	err    error
}

// NewScanner returns a scanner at the start of a text, which messages call name.
func NewScanner(name string, text []byte) *Scanner {
	return &Scanner{source: &source{name, text}, text: text}
}

// Finish requires that nothing follows, and returns the first error.
func (s *Scanner) Finish() error {
	s.Peek()
	if s.at < len(s.text) {
		s.expected("the end of the file")
	}
	return s.err
}

// Failf records an error at the current place, unless there is one already.
func (s *Scanner) Failf(format string, args ...any) {
	if s.err == nil {
		s.err = &placedError{s.source, s.at, fmt.Sprintf(format, args...)}
	}
	s.at = len(s.text)
}

func (s *Scanner) expected(what string) {
	if s.at >= len(s.text) {
		s.Failf("expected %s, but the text ends; is the file cut short?", what)
		return
	}
	s.Failf("expected %s, found %s", what, describe(s.text[s.at:]))
}

// describe names what a text starts with.
func describe(text []byte) string {
	for _, word := range []string{"null", "true", "false"} {
		if bytes.HasPrefix(text, []byte(word)) {
			return word
		}
	}
	switch c := text[0]; {
	case c == '{':
		return "an object"
	case c == '[':
		return "a list"
	case c == '"':
		return "a string"
	case c == '-' || isDigit(c):
		return "a number"
	}
	r, _ := utf8.DecodeRune(text)
	return strconv.QuoteRune(r)
}

// Eight bytes at a time: every byte's lowest bit, and its highest.
const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// Peek returns the first byte of the next token, or 0 at the end.
func (s *Scanner) Peek() byte {
	if s.at < len(s.text) && s.text[s.at] > ' ' {
		return s.text[s.at]
	}
	return s.peekPastSpace()
}

// peekPastSpace crosses indentation, most of a published file, eight bytes at a time.
func (s *Scanner) peekPastSpace() byte {
	text, at := s.text, s.at
	for at < len(text) {
		if c := text[at]; c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			s.at = at
			return c
		}
		for at++; at+8 <= len(text); at += 8 {
			if others := binary.LittleEndian.Uint64(text[at:]) ^ (lowBits * ' '); others != 0 {
				at += bits.TrailingZeros64(others) / 8
				break
			}
		}
	}
	s.at = at
	return 0
}

// enter passes the opening bracket of a container, and reports whether an item follows.
func (s *Scanner) enter(open, shut byte) bool {
	if s.Peek() != open {
		s.expected(describe([]byte{open}))
		return false
	}
	if s.depth == MaxDepth {
		s.Failf("the nesting is deeper than the limit of %d", MaxDepth)
		return false
	}
	s.at++
	if s.Peek() == shut {
		s.at++
		return false
	}
	s.depth++
	return true
}

// next passes the comma or the closing bracket after some items, and reports whether an item follows.
func (s *Scanner) next(shut byte, items int) bool {
	switch s.Peek() {
	case ',':
		s.at++
		if items == maxItems {
			s.Failf("a list or an object has more than the limit of %d items", maxItems)
			return false
		}
		return true
	case shut:
		s.at++
		s.depth--
	default:
		s.expected(fmt.Sprintf("',' or '%c'", shut))
	}
	return false
}

func (s *Scanner) key() []byte {
	key := s.Bytes()
	if s.Peek() != ':' {
		s.expected("':'")
		return nil
	}
	s.at++
	return key
}

// Object yields each key of an object. The loop's body must read that key's value.
func (s *Scanner) Object() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for n, more := 1, s.enter('{', '}'); more && yield(s.key()); n++ {
			more = s.next('}', n)
		}
	}
}

// List runs a loop's body, which must read one value, for each item of a list.
func (s *Scanner) List() func(yield func() bool) {
	return func(yield func() bool) {
		for n, more := 1, s.enter('[', ']'); more && yield(); n++ {
			more = s.next(']', n)
		}
	}
}

// Bytes reads a string. The result may share memory with the text.
func (s *Scanner) Bytes() []byte {
	if s.Peek() != '"' {
		s.expected("a string")
		return nil
	}
	text, start := s.text, s.at+1
	for at := start; at+8 <= len(text); at += 8 {
		// (x - n) &^ x has the high bit set in the first byte of x that is below n.
		word := binary.LittleEndian.Uint64(text[at:])
		quotes, backslashes := word^(lowBits*'"'), word^(lowBits*'\\')
		special := ((quotes-lowBits)&^quotes | (backslashes-lowBits)&^backslashes | (word-lowBits*' ')&^word) & highBits
		if special == 0 {
			continue
		}
		at += bits.TrailingZeros64(special) / 8
		if text[at] == '"' {
			s.at = at + 1
			return text[start:at]
		}
		break
	}
	return s.escapedBytes()
}

// escapedBytes is Bytes for the rare string that has escapes or faults, or ends the text.
func (s *Scanner) escapedBytes() []byte {
	end := s.at + 1
	for ; end < len(s.text) && s.text[end] != '"'; end++ {
		if s.text[end] == '\\' {
			end++
		}
	}
	if end >= len(s.text) {
		s.Failf("a string never ends; is the file cut short?")
		return nil
	}
	var unescaped string
	if err := json.Unmarshal(s.text[s.at:end+1], &unescaped); err != nil {
		s.Failf("%v", err)
		return nil
	}
	s.at = end + 1
	return []byte(unescaped)
}

// Word passes a literal such as null, and reports whether it was next.
func (s *Scanner) Word(word string) bool {
	s.Peek()
	if rest := s.text[s.at:]; len(rest) < len(word) || string(rest[:len(word)]) != word {
		return false
	}
	s.at += len(word)
	return true
}

// Skip passes one value of any kind, checking its syntax.
func (s *Scanner) Skip() {
	switch c := s.Peek(); {
	case c == '"':
		s.Bytes()
	case c == '{':
		for range s.Object() {
			s.Skip()
		}
	case c == '[':
		for range s.List() {
			s.Skip()
		}
	case c == '-' || isDigit(c) || c == 'N' || c == 'I':
		s.numeral()
	case !s.Word("null") && !s.Word("true") && !s.Word("false"):
		s.expected("a value")
	}
}

// FirstKeyOf returns whichever of some keys comes first in the object that a text holds,
// or "" if there is none. It reads no further, which makes it a quick test of a format.
func FirstKeyOf(text []byte, keys ...string) string {
	s := NewScanner("", text)
	for key := range s.Object() {
		if slices.Contains(keys, string(key)) {
			return string(key)
		}
		s.Skip()
	}
	return ""
}
