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

// With 100 events on a background of 100, the yield has a gamma posterior, so the mean signal is one event.
func TestPosteriorOfASignedParameter(t *testing.T) {
	var r struct {
		Mean   float64    `json:"mean"`
		Range  [2]float64 `json:"prior_range"`
		Factor float64    `json:"log_bayes_factor"`
	}
	signed := []string{"posterior", "--signal", "10", "--background", "100", "--data", "100", "--bounds", "mu=-9,9"}
	wilks(t, append(signed, "--test-poi", "mu=-1", "--json")...).decode(&r)
	if math.Abs(r.Mean-0.1) > 1e-4 || math.Abs(r.Factor-(100*math.Log(0.9)+10)) > 1e-9 {
		t.Errorf("got %+v", r)
	}
	wilks(t, append(signed, "--prior", "mu=mu<=1", "--prior-max", "0", "--json")...).decode(&r)
	if r.Range != [2]float64{-9, 0} {
		t.Errorf("the prior's range is %v", r.Range)
	}
	wilks(t, signed...).succeeds("Credible set", "Null: mu = 0")
	wilks(t, append(signed, "--prior", "nu=flat")...).fails(exitFailed, "nu")
}
