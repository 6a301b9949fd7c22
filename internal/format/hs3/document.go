// Package hs3 reads and writes the models of HS3, the HEP Statistics
// Serialization Standard, by ROOT's conventions. It reads versions up to 0.3, and writes 0.2.
package hs3

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wilks-hep/wilks/internal/format/roofit"
	"github.com/wilks-hep/wilks/internal/jsondoc"
	"github.com/wilks-hep/wilks/internal/suggest"
	"github.com/wilks-hep/wilks/model"
)

// version is the one that is written, which ROOT 6.40 reads.
const version = "0.2"

// A Document is a parsed file. It refers to the text that it was read from.
type Document struct {
	root *jsondoc.Node
}

// Read parses a document, which messages call name.
func Read(name string, text []byte) (*Document, error) {
	const modifierDepth = 7 // the document, its distributions, one, its samples, one, its modifiers, one
	root, err := jsondoc.Parse(name, text, modifierDepth)
	return &Document{root}, err
}

// Analyses returns the names of the analyses, or of the likelihoods if there are none.
// Those on Asimov data come last, so the first is the default.
func (d *Document) Analyses() []string {
	root := jsondoc.Walk(d.root)
	likelihoods := byName(root.Get("likelihoods"))
	var observed, asimov []string
	for _, analysis := range analyses(root) {
		if name := analysis.Get("name").Text(); isAsimov(likelihoodOf(analysis, likelihoods)) {
			asimov = append(asimov, name)
		} else {
			observed = append(observed, name)
		}
	}
	return append(observed, asimov...)
}

// isExplicit reports whether a document is of version 0.3, in which a constraint or an error that is not stated does not exist.
func isExplicit(root jsondoc.Value) bool {
	v := root.Get("metadata").Get("hs3_version")
	if !v.Exists() {
		return false
	}
	var text string
	if v.IsNumber() {
		text = fmt.Sprint(v.Number())
	} else {
		text = v.Text()
	}
	is := func(release string) bool { return strings.HasPrefix(text+".", release+".") }
	if !is("0.1") && !is("0.2") && !is("0.3") {
		v.Failf("HS3 version %q is not supported, only 0.1 to 0.3", text)
	}
	return is("0.3")
}

func analyses(root jsondoc.Value) []jsondoc.Value {
	if list := root.Get("analyses").Objects(); len(list) > 0 {
		return list
	}
	return root.Get("likelihoods").Objects()
}

func likelihoodOf(analysis jsondoc.Value, likelihoods index) jsondoc.Value {
	if analysis.Get("distributions").Exists() {
		return analysis
	}
	return likelihoods.find(analysis.Need("likelihood"), "likelihood")
}

func isAsimov(likelihood jsondoc.Value) bool {
	return slices.ContainsFunc(likelihood.Get("data").Items(), func(data jsondoc.Value) bool {
		return data.IsString() && roofit.IsAsimov(data.Text())
	})
}

// Model builds the model of the named analysis, or of the default one if the name is empty.
func (d *Document) Model(name string) (*model.Model, error) {
	root := jsondoc.Walk(d.root)
	names := d.Analyses()
	switch {
	case len(names) == 0:
		root.Failf(`there are no "analyses" or "likelihoods"; export the workspace with its data and ModelConfig`)
	case name == "":
		name = names[0]
	case !slices.Contains(names, name):
		return nil, fmt.Errorf("there is no analysis %q; %s", name, suggest.Phrase(name, names))
	}
	for _, analysis := range analyses(root) {
		if analysis.Need("name").Text() == name && root.Err() == nil {
			return newReader(root, analysis).read(analysis)
		}
	}
	return nil, root.Err()
}

// An index holds the objects of a list by their names.
type index map[string]jsondoc.Value

func byName(list jsondoc.Value) index {
	objects := make(index)
	for _, object := range list.Objects() {
		name := object.Need("name").Text()
		if _, repeated := objects[name]; repeated {
			object.Failf("%q is defined twice; remove or rename one", name)
		}
		objects[name] = object
	}
	return objects
}

// find returns the object that a reference names. If there is none, it fails and returns an absent value.
func (x index) find(reference jsondoc.Value, kind string) jsondoc.Value {
	name := reference.Text()
	object, ok := x[name]
	if !ok {
		if reference.Err() == nil {
			reference.Failf("there is no %s %q; %s", kind, name, suggest.Phrase(name, slices.Sorted(maps.Keys(x))))
		}
		return reference.Get("") // absent, as the walk has failed
	}
	return object
}
