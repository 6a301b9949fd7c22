package load

import (
	"fmt"

	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/format/hs3"
	"github.com/wilks-hep/wilks/internal/jsondoc"
	"github.com/wilks-hep/wilks/model"
)

func isHS3(text []byte) bool {
	return jsondoc.FirstKeyOf(text, "distributions", "channels") == "distributions"
}

func readHS3(path string, text []byte, opts Options) (*document, error) {
	name := files.Name(path)
	parsed, err := hs3.Read(name, text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	build := func() (*model.Model, error) {
		m, err := parsed.Model(opts.Measurement)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return m, nil
	}
	return &document{model: build, measurements: parsed.Analyses()}, nil
}
