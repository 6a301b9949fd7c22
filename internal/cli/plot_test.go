package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/present"
)

func contentsOf(t testing.TB, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestSavedResultsDrawAsTheirCommandsDo(t *testing.T) {
	const (
		blind    = " --signal 12,11 --background 50,52 --background-error 3,7"
		twoBins  = blind + " --data 63,60"
		quickly  = " --method asymptotic"
		onePoint = " @resonance/analysis.yaml --point 1200"
		masses   = " @resonance/analysis.yaml" + quickly
		plane    = " @stop/analysis.yaml" + quickly
	)
	drawn := map[*present.Kind]map[string]bool{}
	for _, c := range []struct {
		kind  *present.Kind
		lines []string
	}{
		{present.TestKind, []string{"test" + twoBins, "test" + blind, "test --signal 2 --background 1 --data 3", "test @eft.yaml" + quickly}},
		{present.LimitKind, []string{"limit" + twoBins, "limit" + blind, "limit @eft.yaml" + quickly}},
		{present.IntervalKind, []string{"interval" + twoBins, "interval @eft.yaml" + quickly}},
		{present.FitKind, []string{"fit --toys 100 --without-signal" + onePoint, "fit --toys 100 --blind SR --fix mu=0" + onePoint, "fit --toys 100 @eft.yaml",
			"fit --toys 100 --per-channel " + tempFile(t, "card.txt", "bin a b\nobservation 60 35\nbin a a b b\nprocess s b s b\nprocess 0 1 0 1\nrate 9 50 4 30\n"),
			"fit --toys 100 @bump/diphoton.yaml --point 125"}},
		{present.RankKind, []string{"rank --top 3" + onePoint, "rank @eft.yaml"}},
		{present.ScanKind, []string{"scan" + twoBins, "scan @eft.yaml -x cW -y cB --points 9" + quickly}},
		{present.ValidateKind, []string{"validate --toys 100" + twoBins}},
		{present.FunctionsKind, []string{"functions @bump/envelope.yaml" + quickly}},
		{present.PosteriorKind, []string{"posterior" + twoBins, "posterior" + blind, "posterior @eft.yaml"}},
		{present.GridKind, []string{"grid --global-toys 100" + masses, "grid" + plane, "grid --blind SR" + masses}},
		{present.ReachKind, []string{"reach --lumi 140 --steps 3" + blind + quickly}},
		{present.GridReachKind, []string{"reach --steps 2" + masses, "reach --steps 2" + plane}},
		{present.CutsKind, []string{"cuts --signal 1,3,6,4 --background 900,120,14,3", "cuts --signal 1,3,6,4 --background 900,120,14,3 --keep below"}},
	} {
		drawn[c.kind] = map[string]bool{}
		for _, line := range c.lines {
			for _, name := range redrawn(t, c.kind, line) {
				drawn[c.kind][name] = true
			}
		}
		for _, f := range c.kind.Figures {
			if !drawn[c.kind][f.Name] {
				t.Errorf("no result of %s has the figure %q", c.kind.Name, f.Name)
			}
		}
	}
}

// redrawn runs a command with all its figures, and draws again from its JSON those that it has the parts for. It returns their names.
func redrawn(t *testing.T, kind *present.Kind, line string) (names []string) {
	t.Helper()
	dir := t.TempDir()
	result, flags := filepath.Join(dir, "result.json"), []string{"--caption", "Simulation"}
	file := func(f present.NamedFigure, suffix string) string { return filepath.Join(dir, f.Name+suffix+".svg") }
	for i, f := range kind.Figures {
		if flag := flagFor("plot", i, f.Name); flag != "plot-channels" || strings.Contains(line, "--per-channel") {
			flags = append(flags, "--"+flag, file(f, ""))
		}
	}
	typed(t, line, append(flags, "--json", "-o", result)...).succeeds()
	saved, err := present.Open(result)
	if err != nil || present.KindOf(saved.Result()) != kind {
		t.Fatalf("%s: it is not read as its kind: %v", line, err)
	}
	for _, f := range kind.Figures {
		if f.Check(saved.Result()) != nil {
			continue
		}
		wilks(t, "plot", result, "--figure", f.Name, "--caption", "Simulation", "-o", file(f, "-again")).succeeds()
		if !bytes.Equal(contentsOf(t, file(f, "")), contentsOf(t, file(f, "-again"))) {
			t.Errorf("%s: the figure %q differs when it is drawn from the JSON", line, f.Name)
		}
		names = append(names, f.Name)
	}
	return names
}

func TestPlotDrawsEachChannelAndAReportsFigures(t *testing.T) {
	t.Chdir(t.TempDir())
	const input = " --signal 12,11 --background 50,52 --background-error 3,7 --data 63,60 "
	typed(t, "fit"+input+"--plot-postfit a_{channel}.svg --json -o fit.json").succeeds()
	typed(t, "limit"+input+"--plot a_limit.svg").succeeds()
	typed(t, "report"+input+"--json -o report.json").succeeds()
	typed(t, "plot fit.json --figure postfit -o b_{channel}.svg").succeeds()
	typed(t, "plot report.json -o b_limit.svg").succeeds()
	for _, name := range []string{"_SR.svg", "_limit.svg"} {
		if !bytes.Equal(contentsOf(t, "a"+name), contentsOf(t, "b"+name)) {
			t.Errorf("b%s differs from what the command draws", name)
		}
	}
	typed(t, "plot report.json").succeeds("cls", "pulls", "ranking", "fit again with --per-channel")
}

func TestPlotDrawsOneChannel(t *testing.T) {
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	typed(t, "fit @resonance/analysis.yaml --point 1200 --json", "-o", in("fit.json"),
		"--plot-prefit", in("prefit_{channel}.svg"), "--plot-postfit", in("postfit_{channel}.svg")).succeeds()
	for want, flags := range map[string]string{"postfit_CR.svg": "--channel CR", "prefit_SR.svg": "--channel SR --figure prefit"} {
		typed(t, "plot "+flags, in("fit.json"), "-o", in("one.svg")).succeeds()
		if !bytes.Equal(contentsOf(t, in(want)), contentsOf(t, in("one.svg"))) {
			t.Errorf("%s does not draw %s", flags, want)
		}
	}
	typed(t, "plot --channel CR1", in("fit.json"), "-o", in("one.svg")).fails(exitFailed, `did you mean "CR"`)
	typed(t, "plot --channel CR --figure pulls", in("fit.json"), "-o", in("one.svg")).fails(exitFailed, "not drawn for each channel")
	typed(t, "plot --channel CR", in("fit.json"), "-o", in("{channel}.svg")).fails(exitFailed, "asks for every channel")
}

func releasedResults(t testing.TB) []string {
	paths, err := filepath.Glob("testdata/released/*.json")
	if err != nil || len(paths) == 0 {
		t.Fatal("there are no released results", err)
	}
	return paths
}

func TestReleasedResultsDraw(t *testing.T) {
	figure := filepath.Join(t.TempDir(), "figure.svg")
	for _, path := range releasedResults(t) {
		saved, err := present.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		for i, f := range saved.Figures() {
			outcome := wilks(t, "plot", path, "--figure", f.Name, "-o", figure)
			if lack := f.Check(saved.Result()); lack != nil && i > 0 {
				outcome.fails(exitFailed, path, withFlags(lack.Error()))
			} else if outcome.succeeds(); bytes.Contains(contentsOf(t, figure), []byte("NaN")) {
				t.Errorf("the figure %q of %s shows a NaN", f.Name, path)
			}
		}
	}
}

func TestPlotRefusesBadInput(t *testing.T) {
	const released = "testdata/released/"
	figure, limit := filepath.Join(t.TempDir(), "figure.svg"), string(contentsOf(t, released+"limit.json"))
	scan := string(contentsOf(t, released+"scan.json"))
	for want, args := range map[string][]string{
		"cut short":                       {tempFile(t, "a.json", limit[:len(limit)/2])},
		"no result in JSON":               {tempFile(t, "a.json", "")},
		"no format_version":               {"../../examples/workspace/background.json"},
		"update wilks":                    {tempFile(t, "a.json", strings.Replace(limit, `"format_version": 1`, `"format_version": 9`, 1))},
		`line 3: "/limit_obs" has a`:      {tempFile(t, "a.json", strings.Replace(limit, `"limit_obs":`, `"limit_obs": "x", "was":`, 1))},
		"no whole result":                 {tempFile(t, "a.json", wilks(t, "dist", "normal:0,1", "--json").stdout)},
		"do not fit together":             {tempFile(t, "a.json", strings.Replace(scan, `"parameters": [`, `"parameters": [], "was": [`, 1))},
		`no figure "cls"`:                 {released + "limit.json", released + "scan.json"},
		`did you mean "postfit"`:          {released + "fit.json", "--figure", "postfi"},
		"cannot be overlaid":              {"a=" + released + "fit.json", "b=" + released + "fit.json", "--figure", "postfit"},
		"give each its own":               {released + "fit.json", released + "fit.json"},
		"of the same quantities":          {released + "scan.json", released + "scan_plane.json"},
		`did you mean "observed"`:         {released + "limit.json", "--show", "observd"},
		"which does not suit the axis":    {released + "limit.json", "--theory", "../../examples/resonance/cross_sections.csv"},
		"a curve needs two columns":       {released + "limit.json", "--curve", tempFile(t, "a.csv", "x\n1\n2\n")},
		"fit again with --per-channel":    {released + "fit.json", "--figure", "channels"},
		"names along an axis, so no curv": {released + "fit.json", "--curve", tempFile(t, "a.csv", "x,y\n1,2\n2,3\n")},
	} {
		wilks(t, append([]string{"plot", "-o", figure}, args...)...).fails(exitFailed, want)
	}
	if _, err := os.Stat(figure); err == nil {
		t.Error("a figure was written")
	}
}

// FuzzPlot edits one value of a real result, since few other changes leave it readable.
func FuzzPlot(f *testing.F) {
	for _, path := range releasedResults(f) {
		f.Add(contentsOf(f, path), uint16(40), "1e308")
		f.Add(contentsOf(f, path), uint16(7), "null")
	}
	value := regexp.MustCompile(`\[[^\[\]{}]*\]|-?\d[\d.e+-]*|null`)
	f.Fuzz(func(_ *testing.T, text []byte, place uint16, with string) {
		if found := value.FindAllIndex(text, -1); found != nil {
			at := found[int(place)%len(found)]
			text = bytes.Join([][]byte{text[:at[0]], text[at[1]:]}, []byte(with))
		}
		saved, err := present.Parse("result.json", text)
		if err != nil {
			return
		}
		for _, named := range saved.Figures() {
			if figure, err := saved.Figure(named.Name); err == nil {
				_, _ = figure.Encode(".svg")
				if both, err := present.Overlay(present.Scenario{Label: "a", Figure: figure}, present.Scenario{Label: "b", Figure: figure}); err == nil {
					_, _ = both.Encode(".pdf")
				}
			}
		}
	})
}
