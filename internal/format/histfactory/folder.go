package histfactory

import (
	"fmt"
	"path/filepath"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/files"
	"github.com/wilks-hep/wilks/internal/format/root"
	"github.com/wilks-hep/wilks/model"
)

// ModelIn is Model for a top-level file that lies in a folder.
func (c *Config) ModelIn(folder, measurement string) (*model.Model, error) {
	inputs := &diskFiles{folder: folder, found: make(map[string]string)}
	defer inputs.cache.Close()
	return c.Model(measurement, inputs)
}

// diskFiles opens the files that a HistFactory configuration in a folder names.
type diskFiles struct {
	folder string
	found  map[string]string
	cache  root.Cache
}

func (x *diskFiles) Text(path string) ([]byte, error) {
	found, err := x.find(path)
	if err != nil {
		return nil, err
	}
	return files.ReadText(found)
}

func (x *diskFiles) Histogram(path, name string) (*hist.Histogram, error) {
	found, err := x.find(path)
	if err != nil {
		return nil, err
	}
	return x.cache.Histogram(found, name)
}

// find tries a path from the working directory, as ROOT does, then from the configuration's folder and its parent.
func (x *diskFiles) find(path string) (string, error) {
	if found, ok := x.found[path]; ok {
		return found, nil
	}
	candidates := []string{path, filepath.Join(x.folder, path), filepath.Join(x.folder, "..", path)}
	for _, candidate := range candidates {
		if files.IsRegular(candidate) && candidate != "-" {
			x.found[path] = candidate
			return candidate, nil
		}
	}
	return "", fmt.Errorf("there is no file %q in the working directory, in %q or in its parent", path, x.folder)
}
