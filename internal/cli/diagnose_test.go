package cli

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/internal/round"
)

// hostileSample would run, or end the element around it, if it were not shown as text.
const hostileSample = `<script>document.title='owned'</script></svg><img src=x>`

// regionsWorkspace has a signal region with these counts, and a control region.
func regionsWorkspace(counts string) string {
	return `{"version": "1.0.0", "channels": [
	{"name": "SR", "samples": [
		{"name": "signal", "data": [12, 25], "modifiers": [{"name": "mu", "type": "normfactor", "data": null}]},
		{"name": "<script>", "data": [60, 40], "modifiers": [{"name": "k", "type": "normfactor", "data": null},
			{"name": "stat", "type": "staterror", "data": [3, 3]}]},
		{"name": "` + hostileSample + `", "data": [9, 20], "modifiers": [{"name": "<b>rate", "type": "normsys", "data": {"hi": 1.2, "lo": 0.8}}]}]},
	{"name": "../CR", "samples": [{"name": "<script>", "data": [300, 100], "modifiers": [{"name": "k", "type": "normfactor", "data": null}]}]}],
	"observations": [{"name": "SR", "data": [` + counts + `]}, {"name": "../CR", "data": [330, 104]}],
	"measurements": [{"name": "m", "config": {"poi": "mu", "parameters": []}}]}`
}

func TestDiagnosticsWriteTheirPlotsAndTables(t *testing.T) {
	workspace, folder := tempFile(t, "workspace.json", regionsWorkspace("85, 90")), t.TempDir()
	for line, printed := range map[string]string{
		"fit --yields --minos k --plot @a.svg --plot-correlation @b.pdf --plot-prefit @c.svg --table @d.csv --table-yields @e.tex": "Pearson",
		"fit --plot-postfit @{channel}.svg --table @f.yaml --table-yields @g.yaml":                                                 "Pull",
		"rank --group all=*rate,stat --plot @h.svg --plot-groups @i.svg --table @j.yaml --table-groups @k.csv":                     "all (3)",
		"scan -x 0:3 --plot @l.svg --table @m.csv":                                                                                 "95% region",
		"scan -y k=0.8:1.3 --points 9 --plot @n.svg --table @o.csv":                                                                "Joint region",
		"validate --toys 100 --inject 2 --nuisances fitted --plot @p.svg":                                                          "mu = 2",
	} {
		words := strings.Fields(line)
		for i := range words {
			words[i] = strings.Replace(words[i], "@", folder+string(filepath.Separator), 1)
		}
		wilks(t, append(words, workspace)...).succeeds(printed)
	}
	written, _ := filepath.Glob(filepath.Join(folder, "*"))
	if _, err := os.Stat(filepath.Join(folder, "___CR.svg")); err != nil || len(written) != 18 {
		t.Errorf("the files are %q", written)
	}
}

func TestBlindedCountsReachNoOutput(t *testing.T) {
	workspace := tempFile(t, "workspace.json", "")
	for _, line := range []string{
		"fit --json", "fit --yields", "rank --asimov 1 --nuisances fitted --json", "scan --asimov 1 --json", "test --json", "limit",
		"posterior --json", "validate --toys 100 --nuisances fitted --json", "report --posterior=false",
	} {
		var outputs []string
		for _, counts := range []string{"85, 90", "0, 4321"} {
			if err := os.WriteFile(workspace, []byte(regionsWorkspace(counts)), 0o600); err != nil {
				t.Fatal(err)
			}
			o := wilks(t, append(strings.Fields(line), workspace, "--blind", "SR")...).succeeds()
			outputs = append(outputs, o.stdout+o.stderr)
		}
		if outputs[0] != outputs[1] {
			t.Errorf("%s depends on blinded data", line)
		}
	}
	typedIn := wilks(t, "report", "--signal", "9", "--background", "4000", "--data", "4321", "--blind", "*").succeeds("--data BLINDED")
	if regexp.MustCompile(`\b4321\b`).MatchString(typedIn.stdout) {
		t.Error("the report repeats the blinded count")
	}
}

func TestDiagnosticsExplainMistakes(t *testing.T) {
	workspace := tempFile(t, "workspace.json", regionsWorkspace("85, 90"))
	run := func(line string) outcome { return wilks(t, append(strings.Fields(line), workspace)...) }
	run("fit --blind Sr").fails(exitFailed, `did you mean "SR"`)
	run("fit --blind=").fails(exitUsage, "name the channels")
	run("fit --blind *").fails(exitFailed, "every channel is blinded")
	run("fit --minos stats").fails(exitFailed, `"stat"`)
	run("fit --asimov -1").fails(exitFailed, "from 0")
	run("fit --nuisances fitted").fails(exitUsage, "--asimov")
	run("rank --blind SR").fails(exitFailed, "--asimov 1")
	run("rank --group jets").fails(exitUsage, "name and patterns")
	run("scan -x stat").fails(exitFailed, `"stat[0]"`)
	run("scan -x mu=3:1").fails(exitUsage, "lower end first")
	run("scan -y mu").fails(exitFailed, "two parameters")
	run("scan -x k --fix k=1").fails(exitFailed, "is fixed")
	run("validate --toys 3").fails(exitUsage, "number of toys")
}

func TestReportSaysHowToReproduceIt(t *testing.T) {
	contents := regionsWorkspace("85, 90")
	workspace := tempFile(t, "it's.json", contents)
	var page struct {
		Command  string
		Seed     int
		Findings []string
		Inputs   []struct{ Path, SHA256 string }
		Limit    struct {
			Observed float64 `json:"limit_obs"`
		}
	}
	wilks(t, "report", workspace, "--seed", "7", "--method", "asymptotic", "--posterior=false", "--json").decode(&page)
	if len(page.Inputs) != 1 || page.Inputs[0].SHA256 != fmt.Sprintf("%x", sha256.Sum256([]byte(contents))) {
		t.Errorf("the inputs are %v", page.Inputs)
	}
	if page.Seed != 7 || !strings.Contains(page.Command, `it'\''s.json' --seed 7`) {
		t.Errorf("the seed is %d and the command %s", page.Seed, page.Command)
	}
	wilks(t, "limit", workspace, "--method", "asymptotic").succeeds(round.Number(page.Limit.Observed))
	if !strings.Contains(strings.Join(page.Findings, ""), "mu < "+round.Number(page.Limit.Observed)) {
		t.Errorf("the findings are %q", page.Findings)
	}
}

func TestReportOfAGrid(t *testing.T) {
	analysis := filepath.Join("..", "..", "examples", "resonance", "analysis.yaml")
	wilks(t, "report", analysis).succeeds("Of 40 signal points", "The largest excess", "signals.root", "cross_sections.csv", "<svg")
	if blinded := wilks(t, "report", analysis, "--blind", "SR").succeeds("are expected to be excluded"); strings.Contains(blinded.stdout, "CLs_obs") {
		t.Error("a blinded grid has observed results")
	}
}

const validatedAnalysis = `version: 1
channels: [{name: CR, data: [240]}, {name: VR, data: [70]}, {name: ee, data: [90]}, {name: mumu, data: [80]}]
backgrounds: [{name: top, free: true, weighted: true, histogram: {CR: [200], VR: [50], ee: [50], mumu: [50]}}]
signal: {name: s, weighted: true, histogram: {ee: [10], mumu: [10]}}
`

func TestTheChecksOfAFitReachTheUser(t *testing.T) {
	plain, keyed := tempFile(t, "plain.yaml", validatedAnalysis), tempFile(t, "keyed.yaml", validatedAnalysis+"validation: [VR]\n")
	for _, input := range [][]string{{plain, "--validation", "V*"}, {keyed}} {
		var r infer.FitResult
		archive := filepath.Join(t.TempDir(), "fit.zip")
		wilks(t, append([]string{"fit", "--json", "--per-channel", "--without-signal", "--hepdata", archive}, input...)...).decode(&r)
		// The control region alone measures the background, and leaves 30 and 20 events of signal.
		got := []float64{r.Yields[1].PostFit.Total.Sum, r.Compatibility.Channels[0].Value, r.Compatibility.Channels[1].Value, r.WithoutSignal[1].Value}
		if want := []float64{60, 3, 2, 410.0 / 300}; !floats.EqualApprox(got, want, 1e-4) {
			t.Errorf("got %v, want %v", got, want)
		}
		record, err := zip.OpenReader(archive)
		if err != nil || len(record.File) != 9 || record.Close() != nil {
			t.Errorf("the record is %v, %v", record, err)
		}
	}
	var r infer.ValidateResult
	truth := tempFile(t, "truth.yaml", strings.ReplaceAll(validatedAnalysis, "[10]", "[20]"))
	wilks(t, "validate", keyed, "--truth", truth, "--inject", "mu=2", "--toys", "400", "--json").decode(&r)
	if math.Abs(r.Bias.Value-2) > 3*r.Bias.Error {
		t.Errorf("twice the signal gives the bias %+v, want 2", r.Bias)
	}
}
