package jsondoc

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/wilks-hep/wilks/internal/suggest"
)

// maxCopiedSize bounds a document after a copy, since each copy can double it.
const maxCopiedSize = 64 << 20

// maxOperations bounds a patch, in which each operation copies the lists on its path.
const maxOperations = 20_000

// An Operation is one step of a JSON Patch (RFC 6902).
type Operation struct {
	// Path and From are JSON Pointers.
	Op, Path, From string
	value          *Node
}

// Operations reads a JSON Patch. Parse it to a depth of 2 to leave its values as text.
func (v Value) Operations() []Operation {
	var operations []Operation
	items := v.Objects()
	if len(items) > maxOperations {
		v.Failf("the patch has %d operations, and the limit is %d", len(items), maxOperations)
		return nil
	}
	for _, item := range items {
		o := Operation{Op: item.Need("op").Text(), Path: item.Need("path").Text()}
		switch o.Op {
		case "add", "replace", "test":
			o.value = item.container('{').member("value") // not Get, which would open it
			if o.value == nil {
				item.Need("value")
			}
		case "move", "copy":
			o.From = item.Need("from").Text()
		case "remove":
		default:
			item.Failf("unknown operation %q; %s", o.Op, suggest.Phrase(o.Op, []string{"add", "remove", "replace", "move", "copy", "test"}))
		}
		operations = append(operations, o)
	}
	return operations
}

// Apply returns the document after an operation. It shares whatever is unchanged with n.
func (n *Node) Apply(o Operation) (*Node, error) {
	path, err := splitPointer(o.Path)
	if err != nil {
		return nil, err
	}
	switch o.Op {
	case "move", "copy":
		return n.transfer(o, path)
	case "test":
		found, err := n.find(path)
		if err == nil && !equal(found, o.value) {
			err = errors.New("the document holds another value there")
		}
		return n, err
	}
	return n.edit(path, o.value, o.Op == "add")
}

func (n *Node) transfer(o Operation, path []string) (*Node, error) {
	from, err := splitPointer(o.From)
	if err != nil {
		return nil, err
	}
	value, err := n.find(from)
	switch {
	case err != nil:
		return nil, fmt.Errorf("from %s: %w", o.From, err)
	case o.Op == "copy" && n.size+value.size > maxCopiedSize:
		return nil, fmt.Errorf("the copy takes the document past the limit of %d MiB", maxCopiedSize>>20)
	case o.Op == "copy":
	case o.From == o.Path:
		return n, nil
	case strings.HasPrefix(o.Path, o.From+"/"):
		return nil, errors.New("a value cannot move into itself")
	default:
		n, err = n.edit(from, nil, false)
		if err != nil {
			return nil, err
		}
	}
	return n.edit(path, value, true)
}

func splitPointer(pointer string) ([]string, error) {
	steps := strings.Split(pointer, "/")
	if steps[0] != "" {
		return nil, fmt.Errorf("the path %q must start with /", pointer)
	}
	if len(steps) > MaxDepth {
		return nil, fmt.Errorf("the path is deeper than the limit of %d", MaxDepth)
	}
	for i, step := range steps {
		steps[i] = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
	}
	return steps[1:], nil
}

func (n *Node) find(path []string) (*Node, error) {
	for _, step := range path {
		n = n.opened()
		i, err := n.position(step, false)
		if err != nil {
			return nil, err
		}
		n = n.items[i]
	}
	return n, nil
}

// position finds one step of a path in an open node. When adding, it may be the end.
func (n *Node) position(step string, adding bool) (int, error) {
	end := len(n.items)
	switch n.first {
	case '{':
		if i := slices.Index(n.keys, step); i >= 0 {
			return i, nil
		}
		if adding {
			return end, nil
		}
		return 0, fmt.Errorf("there is no key %q; %s", step, suggest.Phrase(step, n.keys))
	case '[':
		i, err := strconv.Atoi(step)
		switch {
		case adding && (step == "-" || step == strconv.Itoa(end)):
			return end, nil
		case err != nil || i < 0 || i >= end || step != strconv.Itoa(i):
			return 0, fmt.Errorf("a list of %d has no item %q; items count from 0", end, step)
		}
		return i, nil
	}
	return 0, fmt.Errorf("%s has no part %q", describe(n.appendText(nil)), step)
}

// edit adds a value at a path, or replaces what is there, or removes that if value is nil.
func (n *Node) edit(path []string, value *Node, adding bool) (*Node, error) {
	if len(path) == 0 {
		if value == nil {
			return nil, errors.New("the whole document cannot be removed")
		}
		return value, nil
	}
	n = n.opened()
	last := len(path) == 1
	i, err := n.position(path[0], adding && last)
	if err != nil {
		return nil, err
	}
	edited := &Node{first: n.first, open: true, keys: n.keys, size: n.size}
	switch {
	case last && value == nil:
		edited.items = slices.Concat(n.items[:i], n.items[i+1:])
		edited.size -= n.items[i].size
		if n.first == '{' {
			edited.keys = slices.Concat(n.keys[:i], n.keys[i+1:])
		}
	case last && adding && (n.first == '[' || i == len(n.items)):
		edited.items = slices.Concat(n.items[:i], []*Node{value}, n.items[i:])
		edited.size += value.size + len(path[0])
		if n.first == '{' {
			edited.keys = slices.Concat(n.keys, path)
		}
	default:
		value, err = n.items[i].edit(path[1:], value, adding)
		if err != nil {
			return nil, err
		}
		edited.items = slices.Clone(n.items)
		edited.items[i] = value
		edited.size += value.size - n.items[i].size
	}
	return edited, nil
}

// equal compares numbers by value, and objects in any order.
func equal(a, b *Node) bool {
	var x, y any
	if json.Unmarshal(a.appendText(nil), &x) != nil || json.Unmarshal(b.appendText(nil), &y) != nil { // a number is not finite
		return slices.Equal(a.Canonical(), b.Canonical())
	}
	return reflect.DeepEqual(x, y)
}
