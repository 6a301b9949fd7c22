package root

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

// A Value is an object of any class, or a part of one. One that is absent, or of another form than is asked for, gives
// zero values. After any damage all do, and Err tells of it. One goroutine at a time may use the Values of an object.
type Value struct {
	*stream
	layout *layout
	class  string
	data   []byte
}

// Value returns the object "dir/name".
func (f *File) Value(name string) (Value, error) {
	k := f.key(name)
	if k == nil {
		return Value{}, fmt.Errorf("there is no object %q", name)
	}
	all, err := f.descriptions()
	if err != nil {
		return Value{}, err
	}
	r, object, err := f.object(k)
	if err != nil {
		return Value{}, err
	}
	s := &stream{record: r, file: f, descriptions: all, steps: leastSteps + stepsPerByte*int64(len(r.payload))}
	return Value{s, objectLayout, k.class, object.data}, nil
}

// Err returns the first fault that was met anywhere in the object.
func (v Value) Err() error { return v.err }

// Exists reports whether there is such a member, and it is no null pointer.
func (v Value) Exists() bool { return v.layout != nil && v.err == nil }

func (v Value) is(f form) bool { return v.Exists() && v.layout.form == f }

// IsText reports whether the value is a string.
func (v Value) IsText() bool { return v.is(textForm) }

// Class returns that of an object, or "".
func (v Value) Class() string {
	if !v.is(objectForm) {
		return ""
	}
	return v.class
}

// ID is the same for all pointers to one object.
func (v Value) ID() int { return cap(v.data) }

// Inherits reports whether an object's class is some class, or is derived from it.
func (v Value) Inherits(class string) bool {
	for pending := []string{v.Class()}; len(pending) > 0 && v.spend(1); pending = pending[1:] {
		if pending[0] == class {
			return true
		}
		if versions := v.descriptions[pending[0]]; versions != nil && v.spend(int64(len(versions[0].members))) {
			for _, m := range versions[0].members {
				if m.isBase {
					pending = append(pending, m.name)
				}
			}
		}
	}
	return false
}

// followed returns what a pointer points to, and any other value as it is.
func (v Value) followed() Value {
	if !v.is(pointerForm) {
		return v
	}
	if binary.BigEndian.Uint32(v.data) == 0 {
		return Value{stream: v.stream}
	}
	class, object := v.pointer(&cursor{data: v.data})
	if object.failed = object.failed || class == ""; !v.check(object) {
		return Value{stream: v.stream}
	}
	return Value{v.stream, objectLayout, class, object.data}
}

// hasMembers reports whether the value is an object that a description explains. One with no more than a header needs none.
func (v Value) hasMembers() bool {
	const header = 4 + 2 + 4 // its length, its version and a checksum
	return v.is(objectForm) && !isBuiltIn(v.class) && len(v.data) > header
}

// Get returns a member of an object, or of one of its base classes.
func (v Value) Get(name string) Value { return v.get(name, 0).followed() }

func (v Value) get(name string, depth int) Value {
	found := Value{stream: v.stream}
	if !v.hasMembers() {
		return found
	}
	c := &cursor{data: v.data}
	d := v.enter(c, v.class)
	v.spend(int64(len(d.members)) / 16)
	isOwn := slices.ContainsFunc(d.members, func(m member) bool { return m.name == name })
	if !isOwn && (len(d.members) == 0 || !d.members[0].isBase) {
		return found
	}
	isReadable := v.eachMember(c, d, depth, func(m *member, value Value) bool {
		if m.name == name {
			found = value
		} else if m.isBase && !isOwn {
			found = value.get(name, depth+1)
		}
		return !found.Exists() && (isOwn || m.isBase)
	})
	if isOwn && !isReadable {
		v.fail(errUnread)
	}
	return found
}

// Members visits those of an object and of its base classes, but for the bases that are named.
// It reports whether that was all, which it is not if one has a type that is not read.
func (v Value) Members(visit func(name string, member Value), except ...string) (isComplete bool) {
	return v.members(visit, except, 0)
}

func (v Value) members(visit func(string, Value), except []string, depth int) (isComplete bool) {
	if !v.hasMembers() || slices.Contains(except, v.class) {
		return true
	}
	c, basesAreComplete := &cursor{data: v.data}, true
	isComplete = v.eachMember(c, v.enter(c, v.class), depth, func(m *member, value Value) bool {
		if m.isBase {
			basesAreComplete = value.members(visit, except, depth+1) && basesAreComplete
		} else {
			visit(m.name, value.followed())
		}
		return true
	})
	return isComplete && basesAreComplete
}

// body returns a cursor past any length and version of a string or a collection, and that version.
func (v Value) body() (c *cursor, version int64) {
	c = &cursor{data: v.data}
	if v.layout.headed {
		version = c.enter()
	}
	return c, version
}

// Text returns a string, or the letters in an array.
func (v Value) Text() string {
	if !v.Exists() || !v.spend(int64(len(v.data))/8) {
		return ""
	}
	switch v.layout.form {
	case fixedArrayForm:
		text, _, _ := bytes.Cut(v.data, []byte{0})
		return string(text)
	case textForm:
		c, _ := v.body()
		defer v.check(c)
		return c.text()
	}
	return ""
}

// Number returns a number of any type. Truth is 1.
func (v Value) Number() float64 {
	if !v.is(numberForm) {
		return 0
	}
	return (&cursor{data: v.data}).number(v.layout.letter)
}

// Numbers returns one number, or those in an array or a collection. It is nil for any other value.
func (v Value) Numbers() []float64 {
	if !v.Exists() {
		return nil
	}
	c, letter := &cursor{data: v.data}, v.layout.letter
	switch v.layout.form {
	case countedArrayForm:
		c.int8()
	case collectionForm:
		c, _ = v.body()
		if c.int32(); v.layout.key == nil {
			letter = v.layout.item.letter
		}
	}
	if letter == 0 || !v.check(c) || !v.spend(int64(len(c.data))) {
		return nil
	}
	values := make([]float64, int64(len(c.data))/cellSize(letter))
	for i := range values {
		if letter == 'D' { // Events are many.
			values[i] = math.Float64frombits(binary.BigEndian.Uint64(c.data[8*i:]))
		} else {
			values[i] = c.number(letter)
		}
	}
	return values
}

// Items returns those of a standard collection, a TList, a TObjArray or a RooLinkedList. Null pointers are left out.
func (v Value) Items() (items []Value) {
	add := func(item Value) {
		if item = item.followed(); item.Exists() {
			items = append(items, item)
		}
	}
	c := &cursor{data: v.data}
	switch class := v.Class(); {
	case class == "RooLinkedList":
		v.eachLinked(c, add)
	case isList(class):
		for itemClass, object := range v.items(class, c) {
			if c.failed = object.failed; !v.spend(1) || !v.check(c) {
				break
			}
			add(Value{v.stream, objectLayout, itemClass, object.data})
		}
	case v.is(collectionForm):
		var version int64
		if c, version = v.body(); version&memberwise == 0 {
			v.eachItem(c, v.layout, 0, func(_, item Value) { add(item) })
		}
	}
	v.check(c)
	return items
}

// Column returns one member of each item in a standard collection. Those of a map are "first" and "second".
func (v Value) Column(name string) (values []Value) {
	if !v.is(collectionForm) {
		return nil
	}
	c, version := v.body()
	defer v.check(c)
	if version&memberwise != 0 {
		return v.column(c, v.layout, name)
	}
	v.eachItem(c, v.layout, 0, func(key, item Value) {
		switch {
		case v.layout.key == nil:
			item = item.Get(name)
		case name == "first":
			item = key
		}
		values = append(values, item.followed())
	})
	return values
}

// Branch returns the values of a flat branch, if the object is a TTree. Its file must still be open.
func (v Value) Branch(name string) ([]float64, error) {
	t, err := v.tree(v.Class(), &cursor{data: v.data})
	if err != nil {
		return nil, err
	}
	b, err := t.flat(name)
	if err != nil {
		return nil, err
	}
	if t.entries > maxObject/8 {
		return nil, fmt.Errorf("it has more than the limit of %d entries", maxObject/8)
	}
	c := v.file.column(b)
	defer c.stop()
	var values []float64
	for left := t.entries; left > 0; left -= blockSize {
		n := int(min(left, blockSize))
		if err := c.read(n); err != nil {
			return nil, err
		}
		values = append(values, c.block[:n]...)
	}
	return values, nil
}
