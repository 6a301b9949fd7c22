package load_test

import (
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
		m := mustLoad(t, load.Options{}, "model.json", text)
		if data := m.Channels[0].Data; !slices.Equal(data, []float64{7, 3}) {
			t.Errorf("the data of %s are %v", text, data)
		}
	}
}
