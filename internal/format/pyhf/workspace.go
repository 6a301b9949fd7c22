// Package pyhf reads and writes pyhf's HistFactory JSON: workspaces, patches and patchsets.
package pyhf

import (
	"errors"
	"fmt"
	"slices"

	"github.com/wilks-hep/wilks/internal/jsondoc"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// A Workspace is a parsed document. It is immutable, and refers to the text that it was read from.
type Workspace struct {
	root *jsondoc.Node
}

// Read parses a workspace. Only its syntax is checked here, since a patch may yet change it.
func Read(name string, text []byte) (*Workspace, error) {
	s, d := jsondoc.NewScanner(name, text), newDecoder()
	// within reads an object, and each item of the list under one of its keys with item.
	within := func(listKey string, item func(string) *jsondoc.Node) *jsondoc.Node {
		return s.Container(func(key string) *jsondoc.Node {
			if key == listKey {
				return s.Container(item)
			}
			return s.Tree(2)
		})
	}
	root := within("channels", func(string) *jsondoc.Node {
		return within("samples", func(string) *jsondoc.Node { return jsondoc.Decoded(s, d.sample) })
	})
	return &Workspace{root}, s.Finish()
}

// Measurements returns the names of the measurements, the default first.
func (w *Workspace) Measurements() []string {
	var names []string
	for _, m := range jsondoc.Walk(w.root).Get("measurements").Objects() {
		names = append(names, m.Get("name").Text())
	}
	return names
}

// findMeasurement returns the position of the named measurement, or of the first if the name is empty.
func (w *Workspace) findMeasurement(name string) (int, error) {
	names := w.Measurements()
	switch i := slices.Index(names, name); {
	case len(names) == 0:
		return 0, errors.New(`the workspace has no "measurements"; add one that names the parameter of interest`)
	case name == "":
		return 0, nil
	case i >= 0:
		return i, nil
	}
	return 0, fmt.Errorf("there is no measurement %q; %s", name, suggest.Phrase(name, names))
}

// Model builds the model of the named measurement, or of the first if the name is empty.
// What every format has to get right is left to model.Validate.
func (w *Workspace) Model(measurement string) (*model.Model, error) {
	root := jsondoc.Walk(w.root)
	if root.Get("patches").Exists() {
		return nil, errors.New("this is a patchset; give its workspace, and this file with the option Patchset")
	}
	root.Only("channels", "observations", "measurements", "version")
	if v := root.Get("version"); v.Exists() && v.Text() != schemaVersion {
		v.Failf("version %q is not supported, only %s", v.Text(), schemaVersion)
	}
	channels, err := readChannels(root.Need("channels"))
	if err != nil {
		return nil, err
	}
	i, err := w.findMeasurement(measurement)
	if err != nil {
		return nil, err
	}
	b := newBuilder()
	if err := b.addChannels(channels); err != nil {
		return nil, err
	}
	if err := b.observe(root.Get("observations")); err != nil {
		return nil, err
	}
	if err := b.configure(root.Get("measurements").Objects()[i]); err != nil {
		return nil, err
	}
	b.foldAuxiliaryChannels()
	return b.finish(), nil
}

const schemaVersion = "1.0.0"

type channel struct {
	name    string
	samples []*sample
}

func readChannels(list jsondoc.Value) ([]channel, error) {
	var channels []channel
	d := newDecoder()
	for _, item := range list.Objects() {
		c := channel{name: item.Only("name", "samples").Need("name").Text()}
		samples := item.Need("samples").Items()
		if err := item.Err(); err != nil {
			return nil, err
		}
		for _, v := range samples {
			c.samples = append(c.samples, jsondoc.Decode(v, d.sample))
			if err := v.Err(); err != nil {
				return nil, fmt.Errorf("channel %q: sample %q: %w", c.name, v.Get("name").Text(), err)
			}
		}
		channels = append(channels, c)
	}
	return channels, list.Err()
}
