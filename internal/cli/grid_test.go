package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	resonanceSearch = "../../examples/resonance/analysis.yaml"
	stopSearch      = "../../examples/stop/analysis.yaml"
)

func TestStudiesWriteTheirFiguresAndTables(t *testing.T) {
	cuts := []string{"cuts", "--signal", "1,3,6,4", "--background", "900,120,14,3"}
	for _, c := range []struct {
		args    []string
		printed string
		files   map[string]string // by flag
	}{
		{[]string{"grid", resonanceSearch, "--method", "asymptotic"}, "Expected exclusion", map[string]string{"plot": "a.pdf", "plot-p0": "b.svg", "table": "c.tex", "table-contours": "d.yaml"}},
		{[]string{"grid", stopSearch, "--method", "asymptotic"}, "Visible [fb]", map[string]string{"plot": "a.svg", "plot-p0": "b.pdf", "table": "c.yaml", "table-contours": "d.csv", "table-regions": "e.tex"}},
		{[]string{"grid", stopSearch, "--where", "m_neutralino=100", "--channels", "SR_mid"}, "m_stop", map[string]string{"plot": "a.svg", "table": "b.csv"}},
		{[]string{"grid", resonanceSearch, "--point", "1200"}, "1200", map[string]string{"plot": "a.svg", "plot-p0": "b.svg", "table": "c.yaml", "table-contours": "d.csv"}},
		{[]string{"reach", resonanceSearch, "--steps", "2", "--to", "0.3 /ab", "--method", "asymptotic"}, "300", map[string]string{"plot": "a.svg", "table": "b.yaml"}},
		{[]string{"reach", stopSearch, "--steps", "2", "--to", "300", "--method", "asymptotic"}, "m_stop", map[string]string{"plot": "a.svg", "table": "b.tex"}},
		{[]string{"reach", resonanceSearch, "--point", "2200"}, "Discovery", map[string]string{"plot": "a.svg", "table": "b.tex"}},
		{cuts, "keeps above 2", map[string]string{"plot": "a.svg", "plot-roc": "b.svg", "table": "c.yaml"}},
		{with(cuts, "--keep", "window"), "keeps 2 to 4", map[string]string{"plot": "a.svg", "table": "c.tex"}},
		{sparseCount("test", "--toys", "100"), "CLs", map[string]string{"plot": "a.svg", "plot-discovery": "b.svg", "plot-exclusion": "c.svg"}},
		{sparseCount("limit", "--toys", "100"), "limit", map[string]string{"plot": "a.svg"}},
		{sparseCount("interval", "--toys", "100"), "between", map[string]string{"plot": "a.svg"}},
	} {
		folder, args := t.TempDir(), c.args
		for flag, name := range c.files {
			args = with(args, "--"+flag, filepath.Join(folder, name))
		}
		wilks(t, args...).succeeds(c.printed)
		for _, name := range c.files {
			if contents, err := os.ReadFile(filepath.Join(folder, name)); err != nil || len(contents) == 0 {
				t.Errorf("%q wrote no %s: %v", c.args, name, err)
			}
		}
	}
}

func TestGridReportsAFailedPointAndGoesOn(t *testing.T) {
	folder := t.TempDir()
	for name, contents := range map[string]string{
		"h.csv": "b,s_100,s_200\n400,90,20\n",
		"a.yaml": `version: 1
channels: [{name: SR}]
backgrounds: [{name: b, histogram: "h.csv:b", weighted: true}]
signal:
  name: s
  histogram: "h.csv:s_{mass}"
  weighted: true
  points: [{mass: 100}, {mass: 150}, {mass: 200}]
`,
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(contents), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	o := wilks(t, "grid", filepath.Join(folder, "a.yaml"), "--method", "asymptotic")
	if o.fails(exitFailed, "1 of the points failed", "s_150"); strings.Count(o.stdout, "asymptotic") != 2 || !strings.Contains(o.stdout, "Expected exclusion") {
		t.Errorf("the other points are missing from:\n%s", o.stdout)
	}
}

func TestWhereMatchesNames(t *testing.T) {
	var r struct{ Points []struct{ Name string } }
	if wilks(t, "grid", resonanceSearch, "--where", "name=*1?00", "--json").decode(&r); len(r.Points) != 10 {
		t.Errorf("the points are %v", r.Points)
	}
}

func TestStudiesRefuseBadFlagsBeforeWorking(t *testing.T) {
	sparse := sparseGrid(t, 100)
	wilks(t, with(sparse, "--table", sparse[3])...).fails(exitFailed, "would replace an input")
	wilks(t, "grid", resonanceSearch, "--plot", "limits.jpg").fails(exitUsage, ".pdf")
	wilks(t, "grid", resonanceSearch, "--table", filepath.Join(t.TempDir(), "absent", "t.csv")).fails(exitUsage, "no folder")
	wilks(t, "grid", resonanceSearch, "--where", "mas=400").fails(exitFailed, `"mass"`)
	wilks(t, "reach", "--signal", "1", "--background", "100").fails(exitUsage, "--lumi")
	wilks(t, "reach", resonanceSearch, "--from", "300", "--to", "100").fails(exitUsage, "smaller first")
	wilks(t, "reach", resonanceSearch, "--lumi", "3000").fails(exitUsage, "140 /fb")
	wilks(t, "reach", stopSearch, "--point", "1000_100").fails(exitFailed, "overlap")
}
