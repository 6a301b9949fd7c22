// Package yamldoc walks a YAML document with the line of each value at hand, and bounds what that can cost.
package yamldoc

import (
	"fmt"

	"go.yaml.in/yaml/v3"
)

const (
	maxValues = 5_000_000
	maxDepth  = 100
	// maxKeys bounds a mapping, in which the library compares every pair of keys.
	maxKeys = 2000
)

// Check refuses a document that is too large or too deep once its aliases are written out.
func Check(document *yaml.Node) error {
	values := 0
	return check(document, 0, &values)
}

func check(node *yaml.Node, depth int, values *int) error {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	*values++
	switch {
	case *values > maxValues:
		return fmt.Errorf("line %d: with its aliases written out, the file passes the limit of %d values", node.Line, maxValues)
	case depth > maxDepth:
		return fmt.Errorf("line %d: the nesting is deeper than the limit of %d", node.Line, maxDepth)
	case node.Kind == yaml.MappingNode && len(node.Content) > 2*maxKeys:
		return fmt.Errorf("line %d: a mapping has more than the limit of %d keys", node.Line, maxKeys)
	}
	for _, child := range node.Content {
		if err := check(child, depth+1, values); err != nil {
			return err
		}
	}
	return nil
}
