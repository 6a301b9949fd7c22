package cli

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// inFolder makes some files, and works beside them.
func inFolder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, text := range files {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func countingCard(channel string, seen, signal, background float64) string {
	return fmt.Sprintf("bin %s\nobservation %g\nbin %[1]s %[1]s\nprocess s b\nprocess 0 1\nrate %[3]g %[4]g\n", channel, seen, signal, background)
}

const (
	controlCard = "bin CR\nobservation 200\nbin CR\nprocess b\nprocess 1\nrate 100\nk rateParam * b 1\n"
	// The workspace alone gives mu = 2.
	smallWorkspace = `{"version": "1.0.0", "observations": [{"name": "W", "data": [40]}], "measurements": [{"name": "m", "config": {"poi": "mu", "parameters": []}}],
"channels": [{"name": "W", "samples": [{"name": "s", "data": [10], "modifiers": [{"name": "mu", "type": "normfactor", "data": null}]},
{"name": "b", "data": [20], "modifiers": []}]}]}`
)

func TestSeveralFilesAreOneModel(t *testing.T) {
	inFolder(t, map[string]string{
		"a.txt": countingCard("SR", 70, 10, 20) + "k rateParam * b 1", "cr.txt": controlCard, "w.json": smallWorkspace,
		"b.txt": countingCard("SR", 30, 10, 20), "c.txt": countingCard("SR", 60, 10, 20),
		"tied.txt": controlCard + "f rateParam CR b @0/2 mu\nk param 1 1e-6\ng group = mu", "prior.txt": controlCard + "mu param 1 1",
		"blind.txt": strings.Replace(controlCard, "bin CR\nobservation 200\n", "", 1),
	})
	// Where the channels have the same yields, the best fit comes from their mean count. With tied.txt, 200/mu + 40/(mu+2) = 60.
	for args, want := range map[string]float64{
		"a.txt cr.txt": 3, "b.txt c.txt": 2.5, "x=b.txt y=b.txt": 1, "x=b.txt c.txt --channels x_SR": 1, "b.txt c.txt --channels ch2_SR": 4,
		"cr.txt w.json": 2, "tied.txt w.json": 1 + math.Sqrt(23.0/3), "b.txt w.json --rename-parameter mu=r": 1.5, "b.txt w.json --poi mu": 2,
	} {
		var fit struct {
			Mu float64 `json:"mu_hat"`
		}
		if wilks(t, strings.Fields("fit --json "+args)...).decode(&fit); math.Abs(fit.Mu-want) > 1e-4 {
			t.Errorf("%s: the best fit is %g, want %g", args, fit.Mu, want)
		}
	}
	wilks(t, "limit", "b.txt", "w.json").fails(exitFailed, `"r" in b.txt and "mu" in w.json`, "--rename-parameter")
	wilks(t, "limit", "prior.txt", "w.json").fails(exitFailed, `in prior.txt and w.json, the parameters named "mu" have different constraints`)
	wilks(t, "limit", "b.txt", "b.txt").fails(exitFailed, "count twice")
	wilks(t, "limit", "b.txt", "blind.txt").fails(exitFailed, "only one of b.txt and blind.txt has observed data")
	wilks(t, "limit", "b.txt", "missing.txt").fails(exitFailed, "missing.txt")
	wilks(t, "limit", "x=-", "y=-").fails(exitUsage, "standard input")
	wilks(t, "inspect", "a.txt", "cr.txt").succeeds("SR", "CR")
	wilks(t, "report", "a.txt", "x=cr.txt", "--json", "--method=asymptotic").succeeds(`"path": "a.txt"`, `"path": "cr.txt"`)

	wilks(t, "test", "a.txt", "x=cr.txt", "--method=toys", "--toys=100", "--shard=1/1", "-o", "shard.json").succeeds()
	wilks(t, "merge", "shard.json").succeeds("x_CR")
	if err := os.WriteFile("cr.txt", []byte(strings.Replace(controlCard, "200", "201", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	wilks(t, "merge", "shard.json").fails(exitFailed, "inputs have changed")
}

type gridPoints struct {
	Labels []string
	Points []struct {
		Name, Error string
		Values      []float64
		Limit       float64 `json:"limit_obs"`
		Events      float64 `json:"signal_events"`
	}
}

// With no event seen and exact yields, the limit is -ln 0.05 events.
func TestGridsOfCards(t *testing.T) {
	inFolder(t, map[string]string{
		"m1000/card.txt": countingCard("SR", 0, 1, 1), "m200/card.txt": countingCard("SR", 0, 5, 1), "m62p5/card.txt": countingCard("SR", 0, 10, 1),
		"more.txt": countingCard("X", 0, 2, 1), "x_1000.txt": countingCard("X", 0, 1, 1), "x_200.txt": countingCard("X", 0, 1, 1),
		"p_200_1.txt": countingCard("SR", 0, 3, 1), "p_200_2.txt": countingCard("SR", 0, 4, 1), "p_1000_1.txt": countingCard("SR", 0, 7, 1),
		"own_1.txt": countingCard("A", 3, 3, 1), "own_2.txt": countingCard("B", 3, 4, 1),
		"mh.txt":     countingCard("SR", 0, 1, 1) + "f rateParam SR s 600/@0 MH",
		"theory.csv": "mass [GeV],cross_section [fb]\n62.5,4000\n200,100\n1000,500\n",
	})
	for args, events := range map[string][]float64{
		"m{mass}/card.txt":                                                   {10, 5, 1},
		"m{mass}/card.txt more.txt":                                          {12, 7, 3},
		"m{mass}/card.txt --mass 1000,200":                                   {5, 1},
		"p_{m1}_{m2}.txt x_{m1}.txt":                                         {4, 5, 8},
		"mh.txt --mass 100:300:100,600":                                      {6, 3, 2, 1},
		"mh.txt x=m{mass}/card.txt --point 200":                              {8},
		"m{mass}/card.txt --cross-sections theory.csv --normalised-to table": {10, 5, 1},
		"m{mass}/card.txt --cross-sections theory.csv --normalised-to 2pb":   {20, 0.25, 0.25},
	} {
		var grid gridPoints
		if wilks(t, strings.Fields("grid --json --only=exclusion "+args)...).decode(&grid); len(grid.Points) != len(events) {
			t.Fatalf("%s: got %+v", args, grid)
		}
		for i, p := range grid.Points {
			if want := -math.Log(0.05) / events[i]; math.Abs(p.Limit/want-1) > 1e-3 || math.Abs(p.Events-events[i]) > 1e-9 {
				t.Errorf("%s: got %+v, want the limit %g and %g events", args, p, want, events[i])
			}
		}
	}
	for args, mention := range map[string]string{
		"grid m{mass}/card.txt x_{mass}.txt":                `x_{mass}.txt: it has nothing for the point "62p5"`,
		"grid m{mass}/card.txt x_{m}.txt":                   "name them alike",
		"grid m{mass}/card.txt --mass 300":                  "no signal point with the mass 300",
		"grid m{mass}/card.txt --cross-sections theory.csv": "--normalised-to table",
		"grid y_{mass}.txt":                                 "no file matches",
		"grid more.txt --mass 1,2":                          "no signal points",
		"grid mh.txt":                                       "--mass",
		"grid mh.txt --mass 100:300":                        "range with a step",
		"grid mh.txt --mass 1:1e9:1":                        "limit of 100000",
		"grid own_{m}.txt --global":                         "different channels or data",
		"limit mh.txt --mass 100,200":                       "one mass",
		"limit m{mass}/card.txt":                            "--point",
	} {
		wilks(t, strings.Fields(args)...).fails(exitFailed, mention)
	}
	wilks(t, "grid", "m{mass}/card.txt", "--global-toys=100").succeeds("lobal")
	wilks(t, "limit", "m{mass}/card.txt", "--mass=200").succeeds("0.599")
}
