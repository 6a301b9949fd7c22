package root

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

func isList(class string) bool {
	return class == "TList" || class == "THashList" || class == "TObjArray"
}

// isDrawing reports whether a class is for showing histograms, which are often stored outside it too.
func isDrawing(class string) bool { return class == "THStack" || class == "TCanvas" || class == "TPad" }

func isContainer(class string) bool { return isList(class) || isDrawing(class) || class == "TFolder" }

// An inventory lists the objects in a container and in those within it, by their paths from it.
type inventory struct {
	record
	names []string
	keys  map[string]*key
	// seen holds the first byte of each object that was entered, as a record may refer to one twice, or in a loop.
	seen      map[*byte]bool
	nameBytes int
}

// lazyInventory returns a function that reads a container when it is first asked to.
func (f *File) lazyInventory(k *key) func() (*inventory, error) {
	return sync.OnceValues(func() (*inventory, error) {
		r, object, err := f.object(k)
		if err != nil {
			return nil, err
		}
		c := &inventory{record: r, keys: map[string]*key{}, seen: map[*byte]bool{}}
		return c, c.addAll("", k.class, object, 0)
	})
}

func (c *inventory) addAll(prefix, class string, object *cursor, depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("lists are nested more than %d deep", maxDepth)
	}
	listClass, list := c.list(class, object)
	if listClass == "" {
		return nil
	}
	for itemClass, item := range c.items(listClass, list) {
		name := c.nameOf(itemClass, *item)
		if name == "" || isDrawing(class) && name == "hframe" || c.seen[&item.data[0]] { // DrawFrame makes hframe.
			continue
		}
		name = prefix + name
		if c.nameBytes += len(name); c.nameBytes > maxObject {
			return errDamaged
		}
		c.add(name, itemClass, item.data)
		if !isContainer(itemClass) {
			continue
		}
		c.seen[&item.data[0]] = true
		if err := c.addAll(name+"/", itemClass, item, depth+1); err != nil {
			return err
		}
	}
	if list.failed {
		return errDamaged
	}
	return nil
}

func (c *inventory) add(name, class string, object []byte) {
	earlier := c.keys[name]
	switch {
	case earlier == nil:
		c.names = append(c.names, name)
		c.keys[name] = &key{class: class, within: &c.record, object: object}
	case &earlier.object[0] != &object[0]:
		earlier.isAmbiguous = true
	}
}

// list returns the collection that a container keeps its objects in. The class is empty if it has none.
func (r record) list(class string, c *cursor) (listClass string, list *cursor) {
	switch class {
	case "THStack", "TFolder":
		c = c.object()
		c.object() // TNamed.
		if listClass, list = r.pointer(c); c.failed {
			return "TList", c
		}
		return listClass, list
	case "TCanvas":
		c = c.object()
		fallthrough
	case "TPad":
		return "TList", padPrimitives(c)
	}
	return class, c
}

// padPrimitives steps to the list of what a TPad of ROOT 6 shows.
func padPrimitives(c *cursor) *cursor {
	pad := c.object()
	pad.object() // TVirtualPad and TAttBBox2D.
	pad.object()
	pad.take(39*8 + 9*4 + 2*2 + 6) // Its geometry and settings.
	return pad
}

// nameOf returns the name of a container, a histogram or one of its kin, and "" for any other object.
func (r record) nameOf(class string, c cursor) string {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(class, prefix) }
	switch {
	case class == "TPad":
		pad := padPrimitives(&c)
		pad.object()
		r.pointer(pad) // The commands that it runs.
		c = *pad
	case isContainer(class) && class != "TCanvas" || slices.ContainsFunc([]string{"TH", "TProfile", "TEfficiency", "TGraph"}, hasPrefix):
		for len(c.data) > 0 && c.data[0]&(hasByteCount>>24) != 0 && !c.failed { // Each begins with its first base class.
			c.enter()
		}
		c.identity()
	default:
		return ""
	}
	name := c.text()
	switch {
	case c.failed:
		return ""
	case name == "":
		return class // As TCollection::GetName does.
	}
	return name
}
