package pyhf

import (
	"crypto/md5"
	"crypto/sha256"
	"fmt"
	"math"
	"strings"

	"github.com/wilks-hep/wilks/internal/jsondoc"
)

// A Patchset holds one patch for each signal hypothesis of a background-only workspace.
type Patchset struct {
	Labels []string
	Points []Point
	// digests holds the workspace's hash by each algorithm.
	digests map[string]string
}

// A Point is one patch of a Patchset.
type Point struct {
	Name string
	// Values has one coordinate per label. One given as text is NaN.
	Values []float64
	Patch  Patch
}

// ReadPatchset parses a patchset. The values in its patches stay text until a model needs them.
func ReadPatchset(name string, text []byte) (*Patchset, error) {
	const operationDepth = 5 // the patchset, its patches, one of them, its operations, one of those
	node, err := jsondoc.Parse(name, text, operationDepth)
	if err != nil {
		return nil, err
	}
	root := jsondoc.Walk(node)
	if root.IsList() {
		root.Failf("this is a single patch, not a patchset; use the option Patches")
	}
	patches, metadata := root.Need("patches").Objects(), root.Need("metadata")
	set := &Patchset{digests: make(map[string]string)}
	for _, label := range metadata.Need("labels").Items() {
		set.Labels = append(set.Labels, label.Text())
	}
	digests := metadata.Need("digests").Only("sha256", "md5")
	for _, algorithm := range []string{"sha256", "md5"} {
		if digest := digests.Get(algorithm); digest.Exists() {
			set.digests[algorithm] = digest.Text()
		}
	}
	names := make(map[string]bool)
	for _, v := range patches {
		point := readPoint(v, len(set.Labels))
		if names[point.Name] {
			v.Failf("the point %q appears twice; rename one", point.Name)
		}
		names[point.Name], set.Points = true, append(set.Points, point)
	}
	if len(patches) == 0 {
		root.Failf("the patchset has no patches")
	}
	return set, root.Err()
}

func readPoint(v jsondoc.Value, labels int) Point {
	metadata := v.Need("metadata")
	point := Point{Name: metadata.Need("name").Text(), Patch: v.Need("patch").Operations()}
	for _, coordinate := range metadata.Need("values").Items() {
		value := math.NaN()
		if !coordinate.IsString() {
			value = coordinate.Number()
		}
		point.Values = append(point.Values, value)
	}
	if len(point.Values) != labels {
		metadata.Failf("the point %q has %d values for %d labels; give one per label", point.Name, len(point.Values), labels)
	}
	return point
}

// Verify requires that the patchset was made for a workspace. Patches count channels and
// samples by position, so on another one they could put the signal in the wrong place.
func (p *Patchset) Verify(w *Workspace) error {
	text := w.root.Canonical()
	for algorithm, want := range p.digests {
		var got string
		if algorithm == "md5" {
			got = fmt.Sprintf("%x", md5.Sum(text))
		} else {
			got = fmt.Sprintf("%x", sha256.Sum256(text))
		}
		if !strings.EqualFold(got, want) {
			return fmt.Errorf("the patchset was made for a workspace whose %s digest is %s, and this one's is %s; use the workspace published with it, and make any changes with the option Patches", algorithm, want, got)
		}
	}
	return nil
}
