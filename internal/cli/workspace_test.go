package cli

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/load"
)

const (
	backgroundFile = "../../examples/workspace/background.json"
	patchFile      = "../../examples/workspace/signal.json"
	patchsetFile   = "../../examples/workspace/patchset.json"
	xmlFile        = "../../examples/histfactory/search.xml"
)

func workspaceText(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile(backgroundFile)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

type bestFit struct {
	Version  int     `json:"format_version"`
	MuHat    float64 `json:"mu_hat"`
	MuError  float64 `json:"mu_error"`
	TwiceNLL float64 `json:"twice_nll"`
}

func bestFitOf(t *testing.T, args ...string) (fit bestFit) {
	t.Helper()
	wilks(t, append([]string{"fit", "--json"}, args...)...).decode(&fit)
	return fit
}

func TestEveryRouteGivesPyhfsFit(t *testing.T) {
	var compressed bytes.Buffer
	zip := gzip.NewWriter(&compressed)
	_, _ = io.WriteString(zip, "\ufeff"+strings.ReplaceAll(workspaceText(t), "\n", "\r\n"))
	_ = zip.Close()
	converted := func(format string) string {
		return tempFile(t, format, wilks(t, "convert", backgroundFile, "-p", patchFile, "--to", format).succeeds().stdout)
	}
	for _, args := range [][]string{
		{backgroundFile, "-p", patchFile},
		{backgroundFile, "--patchset", patchsetFile, "--point", "mass_600"},
		{tempFile(t, "w.gz", compressed.String()), "--patchset", patchsetFile, "--point", "mass_600"},
		{converted("pyhf")},
		{converted("hs3")},
	} {
		// pyhf 0.7.6 gives these.
		if fit := bestFitOf(t, args...); math.Abs(fit.MuHat-0.12448) > 1e-4 || math.Abs(fit.TwiceNLL-9.870234) > 1e-5 || fit.Version != 1 {
			t.Errorf("%v: %+v", args, fit)
		}
	}
}

func TestCombiningIndependentCopiesDoublesTheInformation(t *testing.T) {
	one := tempFile(t, "one.json", wilks(t, "convert", xmlFile).succeeds().stdout)
	both := filepath.Join(t.TempDir(), "both.json")
	wilks(t, "combine", "a="+one, "b="+one, "--separate", "alpha_*,lumi", "--to", "hs3", "-o", both).succeeds()
	single, double := bestFitOf(t, xmlFile), bestFitOf(t, both)
	if math.Abs(double.MuHat-single.MuHat) > 1e-4 || math.Abs(double.MuError*math.Sqrt2/single.MuError-1) > 1e-3 {
		t.Errorf("one gives %+v, two give %+v", single, double)
	}
	pruned := wilks(t, "combine", backgroundFile, "--drop-parameters", "jet*", "--drop-samples", "diboson", "--rename-channel", "CR=top_CR").succeeds("top_CR")
	if strings.Contains(pruned.stdout, "jet_scale") || strings.Contains(pruned.stdout, "lumi") {
		t.Errorf("not pruned: %s", pruned.stdout)
	}
}

func TestInspectModels(t *testing.T) {
	wilks(t, "inspect", backgroundFile).succeeds("pyhf workspace", "there is no signal", "staterror_SR[3 bins]", "Gaussian 1 +- 0.02")
	wilks(t, "inspect", patchsetFile).succeeds("pyhf patchset", "mass_800  800")
	wilks(t, "inspect", backgroundFile, "--patchset", patchsetFile).succeeds("mass_400", "mass_800")
	wilks(t, "inspect", xmlFile).succeeds("HistFactory XML", "nominal, exact_luminosity", "alpha_top_theory")

	var summary load.Summary
	wilks(t, "inspect", backgroundFile, "--signal", "SR=1,2,3", "--drop-channels", "C?", "--fix", "mu_top=1.5", "--json").decode(&summary)
	if samples := summary.Channels[0].Samples; len(summary.Channels) != 1 || !samples[2].Signal || samples[2].Yields[2] != 3 ||
		!summary.Parameters[0].Fixed || summary.Parameters[0].Init != 1.5 {
		t.Errorf("got %+v", summary)
	}
}

func TestExitStatuses(t *testing.T) {
	wilks(t, "--version").succeeds("wilks version")
	wilks(t, "inspekt").fails(exitUsage, "inspect")
	wilks(t, "inspect", "--no-such-flag").fails(exitUsage, "wilks inspect --help")
	wilks(t, "inspect").fails(exitUsage)
	wilks(t, "inspect", "a", "b").fails(exitFailed, "no such file")
	wilks(t, "inspect", backgroundFile, "--fix", "lumi=").fails(exitUsage, "lumi=1.02")
	wilks(t, "inspect", "-", "-p", "-").fails(exitUsage, "standard input")
	wilks(t, "convert", backgroundFile, "--to", "xml").fails(exitUsage, "pyhf, hs3")
	wilks(t, "inspect", "missing.json").fails(exitFailed, "missing.json")
	wilks(t, "limit", backgroundFile).fails(exitFailed, `"mu"`, "--patch")
	wilks(t, "fit", patchsetFile).fails(exitFailed, "patchset")
	wilks(t, "fit", backgroundFile, "--patchset", patchsetFile).fails(exitFailed, "--point", "mass_400")
	wilks(t, "fit", backgroundFile, "--measurement", "serach").fails(exitFailed, `did you mean "search"`)
	wilks(t, "fit", xmlFile, "-p", patchFile).fails(exitFailed, "takes patches")
	other := tempFile(t, "other.json", strings.Replace(workspaceText(t), "52.0", "53.0", 1))
	wilks(t, "fit", other, "--patchset", patchsetFile, "--point", "mass_600").fails(exitFailed, "digest")

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if status := Run(cancelled, []string{"limit", backgroundFile, "-p", patchFile}, nil, io.Discard, io.Discard); status != exitInterrupted {
		t.Errorf("an interrupted command exits with %d", status)
	}
}

func TestAFailureLeavesTheOutputFile(t *testing.T) {
	path := tempFile(t, "result.json", "earlier")
	wilks(t, "convert", backgroundFile, "--poi", "nothing", "-o", path).fails(exitFailed)
	if text, _ := os.ReadFile(path); string(text) != "earlier" {
		t.Errorf("the file holds %q", text)
	}
}

func TestNamesCannotControlTheTerminal(t *testing.T) {
	text := strings.NewReplacer(`"SR"`, `"S\u001b[2J\tR\u009b"`, `"name": "lumi", "aux`, `"name": "\u001b]0;"}, {"name": "lumi", "aux`).Replace(workspaceText(t))
	path := tempFile(t, "w.json", text)
	for _, args := range [][]string{{"inspect", path}, {"inspect", path, "--json"}, {"convert", path}, {"inspect", "\x1b"}, {"__complete", "fit", path, "--channels", ""}} {
		if o := wilks(t, args...); strings.ContainsAny(o.stdout+o.stderr, "\x1b\t\u009b") {
			t.Errorf("%q prints %q", args, o.stdout+o.stderr)
		}
	}
}

func TestCompletion(t *testing.T) {
	wilks(t, "__complete", "fit", backgroundFile, "--fix", "").succeeds("jet_scale\n", "staterror_SR\n")
	wilks(t, "__complete", "fit", backgroundFile, "--patchset", patchsetFile, "--point", "").succeeds("mass_800\n")
	wilks(t, "__complete", "convert", "--to", "").succeeds("hs3\n")
	wilks(t, "completion", "bash").succeeds("wilks")
}
