// Package export writes a model in the formats of other tools.
package export

import (
	"github.com/wilks-hep/wilks/internal/format/hs3"
	"github.com/wilks-hep/wilks/internal/format/pyhf"
	"github.com/wilks-hep/wilks/model"
)

// A Format is a kind of file that a model can be written as.
type Format int

const (
	// Pyhf is pyhf's HistFactory JSON workspace.
	Pyhf Format = iota
	// HS3 is the HEP Statistics Serialization Standard, version 0.2, which ROOT reads.
	HS3
)

// A Result is a model as a file.
type Result struct {
	Text []byte
	// Changes has a sentence for each way in which the file differs from the model, with the places.
	Changes []string
	// Exact says that the file has the model's likelihood, up to a constant, so that its fits are the same.
	Exact bool
}

// Model writes a model, which need not have a signal. Where the format lacks a feature, the nearest
// is written and listed in the result's Changes. Where it has nothing near, that is an error.
func Model(m *model.Model, format Format) (Result, error) {
	if err := m.Validate(); err != nil {
		return Result{}, err
	}
	write := pyhf.Write
	if format == HS3 {
		write = hs3.Write
	}
	file, err := write(m)
	return Result(file), err
}
