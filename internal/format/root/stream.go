package root

import (
	"cmp"
	"fmt"
	"strings"
)

// A stream is a record that is read by the file's descriptions. Nothing is decoded until it is asked for, and
// what lies before it is skipped by its length. So objects may point to one another to any depth, or in a loop.
type stream struct {
	record
	file *File
	descriptions
	err error
	// steps counts down the members and items that may yet be visited, since a damaged record can refer to the same ones without end.
	steps int64
}

// A sound record takes about one step for each byte.
const stepsPerByte, leastSteps = 32, 1 << 20

var errUnread = fmt.Errorf("%w, or has a member of a type that is not read", errDamaged)

func (s *stream) fail(err error) { s.err = cmp.Or(s.err, err) }

// check fails if a cursor has, and reports whether all is well.
func (s *stream) check(c *cursor) bool {
	if c.failed {
		s.fail(errDamaged)
	}
	return s.err == nil
}

// spend takes steps, and reports whether all is well.
func (s *stream) spend(steps int64) bool {
	if s.steps -= steps; steps < 0 || s.steps < 0 {
		s.fail(errDamaged)
	}
	return s.err == nil
}

// hasLength reports whether an object's length comes next.
func (c *cursor) hasLength() bool { return len(c.data) > 0 && c.data[0]>>6 == hasByteCount>>30 }

// take returns the value at the cursor, and moves past it. count is the length of a counted array.
func (s *stream) take(c *cursor, l *layout, count int64, depth int) Value {
	start := c.data
	if depth > maxNesting {
		s.fail(fmt.Errorf("%w, or its classes are nested more than %d deep", errDamaged, maxNesting))
	}
	if !s.spend(1) {
		return Value{stream: s}
	}
	switch {
	case l.headed || l.form == opaqueForm || l.form == objectForm && c.hasLength():
		c.take(c.int32() - hasByteCount)
	case l.form == numberForm:
		c.take(cellSize(l.letter))
	case l.form == fixedArrayForm:
		c.take(l.length * cellSize(l.letter))
	case l.form == countedArrayForm:
		if c.int8() != 0 {
			c.take(count * cellSize(l.letter))
		}
	case l.form == textForm:
		c.textBytes()
	case l.form == pointerForm:
		if size := c.int32(); size >= hasByteCount {
			c.take(size - hasByteCount)
		}
	case l.form == collectionForm:
		s.eachItem(c, l, depth, func(_, _ Value) {})
	case l.form == objectForm:
		s.skipObject(c, l.class, depth)
	default:
		s.fail(errUnread)
	}
	if !s.check(c) {
		return Value{stream: s}
	}
	return Value{s, l, l.class, start[:len(start)-len(c.data)]}
}

// isBuiltIn reports whether a class is read without a description.
func isBuiltIn(class string) bool {
	return class == "TObject" || class == "TRef" || class == "RooLinkedList" || isList(class)
}

// skipObject moves past an object that does not begin with its length.
func (s *stream) skipObject(c *cursor, class string, depth int) {
	switch class {
	case "TObject":
		c.identity()
	case "TRef": // It names the process that made its target, by a UUID or by a number.
		const hasUUID = 1 << 5
		if _, bits := c.identity(); bits&hasUUID != 0 {
			c.textBytes()
		} else {
			c.take(2)
		}
	case "RooLinkedList":
		s.eachLinked(c, func(Value) {})
	default:
		if !s.eachMember(c, s.enter(c, class), depth, func(*member, Value) bool { return true }) {
			s.fail(errUnread)
		}
	}
}

// enter steps to the first member of an object, and returns its description. That is empty after an error.
func (s *stream) enter(c *cursor, class string) *description {
	version, checksum := c.enter(), int64(0)
	if version <= 0 && len(c.data) >= 4 {
		checksum = c.int32()
	}
	return s.describe(class, version, checksum)
}

func (s *stream) describe(class string, version, checksum int64) *description {
	if s.spend(int64(len(s.descriptions[class]))) {
		if d := s.find(class, version, checksum); d != nil {
			return d
		}
	}
	s.fail(fmt.Errorf("%w, or does not describe version %d of the class %.80q", errDamaged, version, class))
	return &description{}
}

// eachMember visits an object's base classes and own members, until visit returns false.
// It reports false if it had to stop at one whose end it cannot find.
func (s *stream) eachMember(c *cursor, d *description, depth int, visit func(*member, Value) bool) (isReadable bool) {
	var numbers []int64
	if d.hasCounter {
		numbers = make([]int64, len(d.members))
	}
	for i := range d.members {
		m, count := &d.members[i], int64(0)
		if m.form == unknownForm || m.form == objectForm && !c.hasLength() && !isBuiltIn(m.class) && s.descriptions[m.class] == nil {
			return false
		}
		if m.form == countedArrayForm {
			count = numbers[m.counter]
		}
		v := s.take(c, m.layout, count, depth+1)
		if d.hasCounter && m.form == numberForm {
			numbers[i] = int64(int32(v.Number()))
		}
		if s.err != nil || !visit(m, v) {
			break
		}
	}
	return true
}

// eachItem visits the items of a collection that is written item by item, from its count onwards. Only those of a map have a key.
func (s *stream) eachItem(c *cursor, l *layout, depth int, visit func(key, item Value)) {
	for n := c.int32(); n != 0 && s.check(c); n-- {
		key := Value{stream: s}
		if l.key != nil {
			key = s.take(c, l.key, 0, depth+1)
		}
		visit(key, s.take(c, l.item, 0, depth+1))
	}
}

var pointerLayout, objectLayout = &layout{form: pointerForm}, &layout{form: objectForm}

// eachLinked visits the pointers in a RooLinkedList.
func (s *stream) eachLinked(c *cursor, visit func(Value)) {
	version := c.enter()
	c.identity()
	s.eachItem(c, &layout{item: pointerLayout}, 0, func(_, item Value) { visit(item) })
	if version == 2 || version == 3 {
		c.textBytes() // Its name.
	}
}

// memberwise marks the version of a collection that holds each member for all its items, and then the next.
const memberwise = 1 << 14

// column returns one member of each item in such a collection, from the version of the items' class onwards.
func (s *stream) column(c *cursor, l *layout, name string) (values []Value) {
	version, checksum := c.int16(), int64(0)
	if version <= 0 {
		checksum = c.int32()
	}
	n := c.int32()
	if n == 0 {
		return nil
	}
	for _, m := range s.columnsOf(l, version, checksum) {
		bare := *m.layout
		if bare.headed {
			c.enter() // One length and version serve the whole column.
		}
		if bare.headed = false; m.isBase && m.class != "TObject" {
			continue // RooPrintable, the only other base that occurs, has no members.
		}
		for i := int64(0); i != n && s.check(c); i++ {
			if v := s.take(c, &bare, 0, 0); m.name == name {
				values = append(values, v.followed())
			}
		}
		if m.name == name {
			break
		}
	}
	return values
}

// columnsOf returns the members of a collection's items. A file need not describe pairs.
func (s *stream) columnsOf(l *layout, version, checksum int64) []member {
	first, second := l.key, l.item
	if inner, isPair := strings.CutPrefix(l.item.class, "pair<"); isPair && first == nil {
		pair := layoutOf("map<"+inner, 0)
		first, second = pair.key, pair.item
	}
	if first == nil {
		return s.describe(l.item.class, version, checksum).members
	}
	members := []member{{name: "first", layout: new(*first)}, {name: "second", layout: new(*second)}}
	for _, m := range members {
		m.headed = m.form == collectionForm || m.form == textForm && m.class == "string"
	}
	return members
}
