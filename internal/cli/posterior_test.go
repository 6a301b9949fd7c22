package cli

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func runPosterior(t *testing.T, args ...string) outcome {
	t.Helper()
	return wilks(t, append([]string{"posterior", "--signal", "2", "--background", "1.5"}, args...)...)
}

func TestPosteriorOfNoEvents(t *testing.T) {
	var r struct {
		Limit  float64 `json:"limit_obs"`
		Factor float64 `json:"bayes_factor"`
	}
	runPosterior(t, "--data", "0", "--json").decode(&r)
	if math.Abs(r.Limit-math.Log(20)/2) > 1e-4 || math.Abs(r.Factor-math.Exp(-2)) > 1e-9 {
		t.Errorf("got %+v", r)
	}
	runPosterior(t).succeeds("Expected credible limit")
}

func TestPosteriorFiles(t *testing.T) {
	chains, figure := filepath.Join(t.TempDir(), "chains.csv"), filepath.Join(t.TempDir(), "posterior.svg")
	runPosterior(t, "--data", "3", "--prior-max", "9", "--effective-samples", "400", "--chains", chains, "--plot", figure).
		succeeds("Any signal", "R-hat", "divergences")
	for path, want := range map[string]string{chains: "chain,draw,diverged,mu\n", figure: "<svg"} {
		if data, err := os.ReadFile(path); err != nil || !strings.Contains(string(data), want) {
			t.Errorf("no %q in %s: %v", want, path, err)
		}
	}
}

func TestPosteriorMistakes(t *testing.T) {
	runPosterior(t, "--prior", "log-uniform").fails(exitUsage, "--prior-min")
	runPosterior(t, "--prior", "jefreys").fails(exitUsage, "jeffreys")
	runPosterior(t, "--prior", "poisson:2").fails(exitUsage, "discrete")
	runPosterior(t, "--prior-odds", "0").fails(exitUsage, "--prior-odds")
	runPosterior(t, "--method", "quadrature", "--chains", "c.csv").fails(exitUsage, "no chains")
	runPosterior(t, "--prior", "1-mu").fails(exitFailed, "not negative")
	runPosterior(t, "--prior", "1/mu").fails(exitFailed, "improper")
}
