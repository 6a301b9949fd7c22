package root

import "iter"

// A record is a serialised object with all that it points to. References within it count from the start of its key.
type record struct {
	payload []byte
	keySize int64
}

// pointer reads a pointer to an object, and returns its class and its serialised form. The class is empty for null.
func (r record) pointer(c *cursor) (class string, object *cursor) {
	const newClass, origin = -1, 2
	at := func(reference int64) *cursor {
		earlier := &cursor{data: r.payload}
		earlier.take(reference - origin - r.keySize)
		return earlier
	}
	size := c.int32()
	if size == 0 {
		return "", &cursor{failed: true}
	}
	if size < hasByteCount { // It refers to an object that was written before.
		c = at(size)
		size = c.int32()
	}
	object = &cursor{data: c.take(size - hasByteCount)}
	object.failed = c.failed
	name := object
	if tag := object.int32(); tag != newClass { // It refers to the first object of the class.
		name = at(tag & (1<<31 - 1))
		name.int32()
	}
	return name.terminated(), object
}

// items yields the class and serialised form of each object in a TList, THashList or TObjArray.
// If the collection is damaged, c has failed at the end.
func (r record) items(class string, c *cursor) iter.Seq2[string, *cursor] {
	return func(yield func(string, *cursor) bool) {
		list := c.object()
		list.name()
		n := list.int32()
		if class == "TObjArray" {
			list.int32() // The index of its first object.
		}
		for ; n > 0 && !list.failed; n-- {
			itemClass, object := r.pointer(list)
			if class != "TObjArray" {
				list.text() // How to draw it.
			}
			if itemClass != "" && !list.failed && !yield(itemClass, object) {
				return
			}
		}
		c.failed = c.failed || list.failed
	}
}
