package load_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/wilks-hep/wilks/load"
)

// JSON is YAML, and a script may well write it. A workspace stays one, even with a sample called "backgrounds".
func TestAnAnalysisFileInJSONIsNoWorkspace(t *testing.T) {
	for _, text := range []string{
		`{"version": 1, "channels": [{"name": "SR", "data": [7, 3]}], "backgrounds": [{"name": "top", "weighted": true, "histogram": [5, 4]}],
		"signal": {"weighted": true, "histogram": [1, 2]}}`,
		`{"channels": [{"name": "SR", "samples": [{"name": "backgrounds", "data": [5, 4], "modifiers": [{"name": "mu", "type": "normfactor", "data": null}]}]}],
		"observations": [{"name": "SR", "data": [7, 3]}], "measurements": [{"name": "m", "config": {"poi": "mu", "parameters": []}}], "version": "1.0.0"}`,
	} {
		path := filepath.Join(t.TempDir(), "model.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		m, err := load.Model(path, load.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if data := m.Channels[0].Data; !slices.Equal(data, []float64{7, 3}) {
			t.Errorf("the data of %s are %v", text, data)
		}
	}
}
