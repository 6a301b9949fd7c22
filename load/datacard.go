package load

import (
	"github.com/wilks-hep/wilks/internal/format/datacard"
	"github.com/wilks-hep/wilks/model"
)

func readDatacard(path string, text []byte, opts Options) (*document, error) {
	return &document{model: func() (*model.Model, error) { return datacard.Read(path, text, opts.Mass) }}, nil
}

func isDatacard(text []byte) bool { return datacard.Matches(text) }
