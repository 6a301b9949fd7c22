package load_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/load"
)

func fitText(t *testing.T, text string, opts load.Options) (*infer.FitResult, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	m, err := load.Model(path, opts)
	if err != nil {
		return nil, err
	}
	return infer.Fit(t.Context(), m, infer.FitOptions{})
}

// The second bin has (160 - 10)/10 = 15 times its signal, which is beyond pyhf's default bound.
func TestElementOfInterest(t *testing.T) {
	const workspace = `{"channels": [{"name": "SR", "samples": [{"name": "b", "data": [10, 10], "modifiers": []},
{"name": "s", "data": [5, 10], "modifiers": [{"name": "mu", "type": "shapefactor", "data": null}]}]}],
"observations": [{"name": "SR", "data": [20, 160]}], "measurements": [{"name": "m", "config": {"poi": "POI"}}]}`
	for _, c := range [][2]string{{"mu", "mu[1]"}, {"mu[1]", ""}, {"mu[0]", "mu[1]"}} {
		fit, err := fitText(t, strings.Replace(workspace, "POI", c[0], 1), load.Options{POI: c[1]})
		if err != nil || math.Abs(fit.MuHat-15) > 1e-3 {
			t.Errorf("%q: got %+v, %v", c, fit, err)
		}
	}
	if fit, err := fitText(t, strings.Replace(workspace, "POI", "mu", 1), load.Options{}); err != nil || math.Abs(fit.MuHat-2) > 1e-3 {
		t.Errorf("a whole set of parameters of interest: got %+v, %v", fit, err)
	}
}

func TestFitOfACardWithNoSignal(t *testing.T) {
	fit, err := fitText(t, "bin A\nobservation 30\nbin A\nprocess b\nprocess 1\nrate 20\nk rateParam A b 1\n", load.Options{})
	if err != nil || math.Abs(fit.Values["k"][0]-1.5) > 1e-4 || !math.IsNaN(fit.MuHat) {
		t.Errorf("got %+v, %v", fit, err)
	}
}
