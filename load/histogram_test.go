package load_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/model"
)

// folderOf writes pairs of a name and contents into a new folder.
func folderOf(t *testing.T, pairs ...string) string {
	dir := t.TempDir()
	for i := 0; i < len(pairs); i += 2 {
		if err := os.WriteFile(filepath.Join(dir, pairs[i]), []byte(pairs[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestHistogramSpecs(t *testing.T) {
	r := load.Reader{Dir: folderOf(t,
		"a:b.csv", "low,high,x:y\n0,2,5\n2,6,1\n",
		"s.yoda", "BEGIN YODA_SCATTER2D_V2 /s\n---\n1 1 1 5 1 1\n4 2 2 1 1 1\nEND YODA_SCATTER2D_V2\n")}
	defer r.Close()
	for spec, want := range map[string]string{
		"12, 11.5": "[12 11.5]", "a:b.csv:x:y": "[5 1]", "a:b.csv": "[5 1]", "a:b.csv:x:y:density": "[10 4]",
		"s.yoda:/s:counts": "[5 1]", "s.yoda:/s:density=2": "[5 2]", "s.yoda:/s": "add :counts", "s.yoda:/t": `"/s"`,
		"12,,11": "not a finite number", "1,nan": "not a finite number", "absent.root:h": "absent.root: no such file",
	} {
		h, err := r.Histogram(spec)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(h.Sums)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gave %s, want %s", spec, got, want)
		}
	}
}

func yieldsOf(t *testing.T, point model.Point) string {
	t.Helper()
	m, err := point.Model()
	if err != nil {
		return err.Error()
	}
	text := fmt.Sprintf("%s %.6g", point.Name, []float64{point.CrossSection, point.TheoryUp})
	for _, c := range m.Channels {
		for _, s := range c.Samples {
			text += fmt.Sprintf(" %s/%s%.6g", c.Name, s.Name, s.Yields)
			for _, shape := range s.Shapes {
				text += fmt.Sprintf("%.6g%.6g", shape.Up, shape.Down)
			}
		}
	}
	return text
}

func TestAnalysisScalesAndFindsPoints(t *testing.T) {
	dir := folderOf(t,
		"top.csv", "low,high,SR,up\n0,1,40,50\n1,2,10,30\n", "cutflow.csv", "n\n2000\n50\n",
		"z_1000.csv", "n\n1\n2\n", "z_0p5.csv", "n\n10\n20\n", "z_2000.csv", "m\n1\n2\n", "z_old.csv", "",
		"xs.csv", "mass,xsec [fb],uncertainty [fb]\n1000,5,1\n0.5,100,10\n2000,1,0\n",
		"a.yaml", `version: 1
luminosity: 10 /fb
channels: [{name: SR}]
backgrounds:
  - name: top
    histogram: top.csv:{channel}
    cross_section: 2 pb
    k_factor: 1.5
    generated: {histogram: cutflow.csv:n, bin: 1}
signal:
  histogram: z_{mass}.csv:n
  cross_sections: xs.csv
  generated: 100
systematics:
  - {name: jes, samples: top, shape: {up: top.csv:up}}
`)
	grid, err := load.Grid(filepath.Join(dir, "a.yaml"), load.Options{})
	if err != nil || len(grid.Points) != 3 {
		t.Fatal(grid, err)
	}
	// The background's weight is 1.5 x 2 pb x 10000 /pb / 2000 = 15.
	const top = " SR/top[600 150][750 450][450 0]"
	for i, want := range []string{"0p5 [0.1 0.1] SR/signal[100 200]" + top, "1000 [0.005 0.2] SR/signal[0.5 1]" + top, "a.yaml: line 11"} {
		if got := yieldsOf(t, grid.Points[i]); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	m, err := grid.Points[0].Model()
	if err != nil || !strings.Contains(m.Notes[0], "750 in SR") || m.Parameters[2].Constraint.Tau != 40 {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestOverlappingChannelsAreNotCombined(t *testing.T) {
	options := load.Options{Point: "800_100"}
	if _, err := load.Model("../examples/stop/analysis.yaml", options); err == nil || !strings.Contains(err.Error(), "overlap") {
		t.Errorf("got %v", err)
	}
	options.Channels = []string{"SR_mid"}
	if _, err := load.Model("../examples/stop/analysis.yaml", options); err != nil {
		t.Error(err)
	}
}

func TestSignalTableColumns(t *testing.T) {
	const background = "version: 1\nchannels: [{name: SR}, {name: Tight}]\nbackgrounds: [{name: b, weighted: true, histogram: {SR: [5, 6], Tight: 7}}]\n"
	for table, want := range map[string]string{
		"m1,m2,SR[1],SR[0],Tight,cross_section [fb]\n800,0,2,1,3,40\n": "800_0 [0.04 0] SR/b[5 6] SR/signal[1 2] Tight/b[7] Tight/signal[3]",
		"name,Tight,Tight_error\nlight,3,1\n":                          "light [0 0] SR/b[5 6] Tight/b[7] Tight/signal[3]",
		"m,SR[0],Tight\n1,2,3\n":                                       `no column "SR[1]"`,
		"m,SR[1],SR[2]\n1,2,3\n":                                       "SR[0] to SR[1]",
		"m,Tihgt,SR[0],SR[1]\n1,2,3,4\n":                               `did you mean "Tight"`,
		"m,Tight,other\n1,2,3\n":                                       "names no bin",
		"m,Tight\n1,2\n1,3\n":                                          "appears twice",
		"m,Tight,xsec\n1,2,3\n":                                        "needs a unit",
	} {
		dir := folderOf(t, "b.yaml", background, "s.csv", table)
		grid, err := load.Grid(filepath.Join(dir, "b.yaml"), load.Options{SignalTable: filepath.Join(dir, "s.csv")})
		got := fmt.Sprint(err)
		if err == nil {
			got = yieldsOf(t, grid.Points[0])
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q gave %s, want %s", table, got, want)
		}
	}
}

func BenchmarkFortyMasses(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		grid, err := load.Grid("../examples/resonance/analysis.yaml", load.Options{})
		if err != nil || len(grid.Points) != 40 {
			b.Fatal(grid, err)
		}
		for _, point := range grid.Points {
			if _, err := point.Model(); err != nil {
				b.Fatal(err)
			}
		}
	}
}

func ExampleHistogram() {
	h, err := load.Histogram("../examples/dilepton.root:signal")
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(len(h.Sums), "bins from", h.Edges[0], "GeV")
	// Output: 48 bins from 300 GeV
}

func TestAnalysisSlips(t *testing.T) {
	read := func(settings string) (*model.Model, error) {
		dir := folderOf(t, "b.csv", "SR,cutflow\n10,100\n20,5\n", "a.yaml",
			"version: 1\nluminosity: 1 /fb\nchannels: [{name: SR}]\nbackgrounds: [{name: b, "+settings+"}]")
		return load.Model(filepath.Join(dir, "a.yaml"), load.Options{})
	}
	for free, want := range map[string]int{"no": 0, "off": 0, "yes": 1, "k": 1} {
		if m, err := read("histogram: 'b.csv:SR', weighted: true, free: " + free); err != nil || len(m.Channels[0].Samples[0].Factors) != want {
			t.Errorf("free: %s gave %+v, %v", free, m, err)
		}
	}
	const scaled = "histogram: 'b.csv:{channel}', cross_section: 1 pb, generated: "
	for settings, want := range map[string]string{
		scaled + "{histogram: '{sample}.csv:SR', bin: 1}":     "own histogram",
		"histogram: ['b.csv:SR', 'b.csv:SR'], weighted: true": "twice",
	} {
		if _, err := read(settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", settings, err)
		}
	}
	if m, err := read(scaled + "{histogram: 'b.csv:cutflow', bin: 2}"); err != nil || !strings.Contains(m.Notes[0], "check generated") {
		t.Errorf("a bin after the cuts gave %+v, %v", m, err)
	}
}
