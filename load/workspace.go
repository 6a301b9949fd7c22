package load

import (
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/format/pyhf"
	"github.com/wilks-hep/wilks/model"
)

const workspaceFormat = "pyhf workspace"

// A namedPatch remembers what to call a patch in a message.
type namedPatch struct {
	name  string
	patch pyhf.Patch
}

func readWorkspace(path string, text []byte, opts Options) (*document, error) {
	name := files.Name(path)
	workspace, err := pyhf.Read(name, text)
	if err != nil {
		return nil, inFile(name, err)
	}
	var patches []namedPatch
	for _, path := range opts.Patches {
		patch, err := parseFile(path, pyhf.ReadPatch)
		if err != nil {
			return nil, err
		}
		patches = append(patches, namedPatch{files.Name(path), patch})
	}
	builder := func(first ...namedPatch) func() (*model.Model, error) {
		return func() (*model.Model, error) {
			return patchedModel(name, workspace, append(first[:len(first):len(first)], patches...), opts)
		}
	}
	doc := &document{measurements: workspace.Measurements()}
	if opts.Patchset == "" {
		doc.model = builder()
		return doc, nil
	}

	set, err := parseFile(opts.Patchset, pyhf.ReadPatchset)
	if err != nil {
		return nil, err
	}
	if err := set.Verify(workspace); err != nil {
		return nil, fmt.Errorf("%s with %s: %w", name, files.Name(opts.Patchset), err)
	}
	doc.grid = &model.Grid{Labels: set.Labels}
	for _, p := range set.Points {
		patch := namedPatch{fmt.Sprintf("%s: point %q", files.Name(opts.Patchset), p.Name), p.Patch}
		doc.grid.Points = append(doc.grid.Points, model.Point{Name: p.Name, Values: p.Values, Model: builder(patch)})
	}
	return doc, nil
}

func patchedModel(name string, workspace *pyhf.Workspace, patches []namedPatch, opts Options) (*model.Model, error) {
	var err error
	for _, p := range patches {
		if workspace, err = workspace.Patched(p.patch, opts.Measurement); err != nil {
			return nil, inFile(p.name, err)
		}
	}
	m, err := workspace.Model(opts.Measurement)
	if err == nil && m.POI != "" && opts.POI == "" && !slices.ContainsFunc(m.Parameters, func(p model.Parameter) bool { return p.Name == m.POI }) {
		m, err = m.WithPOI(m.POI) // It names a per-bin set.
	}
	return m, inFile(name, err)
}

// parseFile reads a text file and parses it. Its errors name the file.
func parseFile[T any](path string, parse func(name string, text []byte) (T, error)) (parsed T, err error) {
	text, err := files.ReadText(path)
	if err != nil {
		return parsed, err
	}
	parsed, err = parse(files.Name(path), text)
	return parsed, inFile(files.Name(path), err)
}
