package pyhf

import (
	"fmt"
	"strings"

	"github.com/wilks-hep/wilks/internal/jsondoc"
)

// A Patch is a list of RFC 6902 operations.
type Patch []jsondoc.Operation

// ReadPatch parses a patch file.
func ReadPatch(name string, text []byte) (Patch, error) {
	root, err := jsondoc.Parse(name, text, 2)
	if err != nil {
		return nil, err
	}
	list := jsondoc.Walk(root)
	if !list.IsList() {
		list.Failf("a patch is a list of operations; for a patchset, use the option Patchset and the option Point")
	}
	operations := list.Operations()
	return operations, list.Err()
}

// Patched returns the workspace after a patch. Paths are those of the whole workspace, or
// of the model document that pyhf's command line patches, whose /parameters are the measurement's.
func (w *Workspace) Patched(patch Patch, measurement string) (*Workspace, error) {
	for i, operation := range patch {
		root, err := w.apply(operation, measurement)
		if err != nil {
			return nil, fmt.Errorf("operation %d (%s %s): %w; was the patch made for this workspace?", i+1, operation.Op, operation.Path, err)
		}
		w = &Workspace{root}
	}
	return w, nil
}

func (w *Workspace) apply(operation jsondoc.Operation, measurement string) (*jsondoc.Node, error) {
	for _, pointer := range []*string{&operation.Path, &operation.From} {
		if !strings.HasPrefix(*pointer+"/", "/parameters/") {
			continue
		}
		i, err := w.findMeasurement(measurement)
		if err != nil {
			return nil, err
		}
		*pointer = fmt.Sprintf("/measurements/%d/config%s", i, *pointer)
	}
	return w.root.Apply(operation)
}
