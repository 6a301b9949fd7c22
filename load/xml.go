package load

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/format/histfactory"
	"github.com/wilks-hep/wilks/internal/format/root"
	"github.com/wilks-hep/wilks/model"
)

func isXML(text []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(text), []byte("<"))
}

func readXML(path string, text []byte, opts Options) (*document, error) {
	config, err := histfactory.Read(files.Name(path), text)
	if err != nil {
		return nil, err
	}
	build := func() (*model.Model, error) {
		inputs := &xmlInputs{folder: filepath.Dir(path), found: make(map[string]string)}
		defer inputs.cache.Close()
		return config.Model(opts.Measurement, inputs)
	}
	return &document{model: build, measurements: config.Measurements()}, nil
}

// xmlInputs opens the files that a HistFactory configuration in a folder names.
type xmlInputs struct {
	folder string
	found  map[string]string
	cache  root.Cache
}

func (x *xmlInputs) Text(path string) ([]byte, error) {
	found, err := x.find(path)
	if err != nil {
		return nil, err
	}
	return files.ReadText(found)
}

func (x *xmlInputs) Histogram(path, name string) (*hist.Histogram, error) {
	found, err := x.find(path)
	if err != nil {
		return nil, err
	}
	return x.cache.Histogram(found, name)
}

// find tries a path from the working directory, as ROOT does, then from the configuration's folder and its parent.
func (x *xmlInputs) find(path string) (string, error) {
	if found, ok := x.found[path]; ok {
		return found, nil
	}
	candidates := []string{path, filepath.Join(x.folder, path), filepath.Join(x.folder, "..", path)}
	for _, candidate := range candidates {
		if info, err := os.Stat(candidate); err == nil && info.Mode().IsRegular() && candidate != "-" {
			x.found[path] = candidate
			return candidate, nil
		}
	}
	return "", fmt.Errorf("there is no file %q in the working directory, in %q or in its parent", path, x.folder)
}
