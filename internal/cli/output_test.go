package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/bayes"
	"github.com/wilks-hep/wilks/infer"
	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/mc"
	"github.com/wilks-hep/wilks/present"
	"github.com/wilks-hep/wilks/present/plot"
	"github.com/wilks-hep/wilks/present/table"
	"github.com/wilks-hep/wilks/report"
	"github.com/wilks-hep/wilks/sample"
	"github.com/wilks-hep/wilks/study"
)

type (
	figures[R any] map[string]func(*R) plot.Figure
	tables[R any]  map[string]func(*R) table.Table
)

// A Go program that reads a command's JSON writes the same JSON, figures and tables as the command.
func TestSavedResultsGiveTheCommandsFiles(t *testing.T) {
	type fit = infer.FitResult
	sameFiles(t, "test --power"+twoBins, figures[infer.TestResult]{"plot": present.Test, "plot-discovery": present.Discovery, "plot-exclusion": present.Exclusion}, nil)
	sameFiles(t, "limit --method toys --toys 200"+twoBins, figures[infer.LimitResult]{"plot": present.Limit}, nil)
	sameFiles(t, "interval"+twoBins, figures[infer.IntervalResult]{"plot": present.Interval}, nil)
	sameFiles(t, "fit --minos mu"+onePoint, figures[fit]{
		"plot": present.Pulls, "plot-correlation": present.Correlations,
		"plot-prefit":  func(r *fit) plot.Figure { return present.NewStacks(r).Overview(false) },
		"plot-postfit": func(r *fit) plot.Figure { return present.NewStacks(r).Overview(true) },
	}, tables[fit]{"table": present.ParameterTable, "table-yields": present.YieldTable})
	sameFiles(t, "rank --top 1"+twoBins,
		figures[infer.RankResult]{"plot": func(r *infer.RankResult) plot.Figure { return present.Ranking(r, 1) }, "plot-groups": present.Breakdown},
		tables[infer.RankResult]{"table": present.ImpactTable, "table-groups": present.BreakdownTable})
	sameFiles(t, "scan"+twoBins, figures[infer.ScanResult]{"plot": present.Scan}, tables[infer.ScanResult]{"table": present.ScanTable})
	sameFiles(t, "validate --toys 100"+twoBins, figures[infer.ValidateResult]{"plot": present.Validation}, nil)
	sameFiles(t, "posterior"+twoBins, figures[bayes.Result]{"plot": present.Posterior}, nil)
	sameFiles(t, "grid --method asymptotic"+stop, figures[study.GridResult]{"plot": present.GridExclusion, "plot-p0": present.GridDiscovery},
		tables[study.GridResult]{"table": present.PointTable, "table-contours": present.ContourTable, "table-regions": present.RegionTable})
	sameFiles(t, "reach --method asymptotic --lumi 1 --steps 2"+twoBins, figures[study.ReachResult]{"plot": present.Reach}, tables[study.ReachResult]{"table": present.ReachTable})
	sameFiles(t, "reach --method asymptotic --steps 2"+resonance,
		figures[study.GridReachResult]{"plot": present.MassReach}, tables[study.GridReachResult]{"table": present.MassReachTable})
	sameFiles(t, "cuts --signal 1,3,6 --background 900,120,14",
		figures[study.CutsResult]{"plot": present.Cuts, "plot-roc": present.ROC}, tables[study.CutsResult]{"table": present.CutTable})
	sameFiles[report.Result](t, "report"+twoBins, nil, nil)
	sameFiles[load.Summary](t, "inspect"+resonance, nil, nil)
	sameFiles[sample.Efficiency](t, "data efficiency 3 5", nil, nil)
	sameFiles[mc.Estimate](t, "simulate integral x x=0,1 -n 100", nil, nil)
	sameFiles[mc.Propagation](t, "propagate x*x x=1+-0.1 y=2 -n 100", nil, nil)
}

func sameFiles[R any](t *testing.T, command string, drawn figures[R], listed tables[R]) {
	t.Run(command, func(t *testing.T) {
		folder, args := t.TempDir(), strings.Fields(command+" --json")
		encoders := map[string]func(*R) ([]byte, error){}
		for flag, draw := range drawn {
			encoders[flag+".svg"] = func(r *R) ([]byte, error) { return draw(r).Encode(".svg") }
		}
		for flag, list := range listed {
			encoders[flag+".csv"] = func(r *R) ([]byte, error) { return list(r).Encode(".csv") }
		}
		for name := range encoders {
			args = append(args, "--"+strings.TrimSuffix(name, filepath.Ext(name)), filepath.Join(folder, name))
		}
		result := readWhole[R](t, []byte(wilks(t, args...).succeeds().stdout))
		for name, encode := range encoders {
			want, err := encode(result)
			got, _ := os.ReadFile(filepath.Join(folder, name))
			if err != nil || !bytes.Equal(got, want) {
				t.Errorf("%s differs (%v):\n%.300s\n%.300s", name, err, got, want)
			}
		}
	})
}

// readWhole reads a result, and requires that it writes every key and value again.
func readWhole[R any](t *testing.T, text []byte) *R {
	t.Helper()
	result := new(R)
	if err := json.Unmarshal(text, result); err != nil {
		t.Fatal(err)
	}
	again, err := json.Marshal(result)
	var before, after any
	if err = errors.Join(err, json.Unmarshal(text, &before), json.Unmarshal(again, &after)); err != nil {
		t.Fatal(err)
	}
	if !holds(after, before) {
		t.Errorf("read\n%.2000s\nand wrote\n%.2000s", text, again)
	}
	return result
}

// holds reports whether some JSON has all that another has. Objects may have further keys.
func holds(whole, part any) bool {
	switch part := part.(type) {
	case map[string]any:
		members, _ := whole.(map[string]any)
		for key, value := range part {
			if got, ok := members[key]; !ok || !holds(got, value) {
				return false
			}
		}
		return true
	case []any:
		items, ok := whole.([]any)
		return ok && slices.EqualFunc(items, part, holds)
	}
	return whole == part
}

// The files were written by the first release.
func TestReleasedResultsStillOpen(t *testing.T) {
	read := func(name string) []byte {
		text, err := os.ReadFile("testdata/released/" + name + ".json")
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	test := readWhole[infer.TestResult](t, read("test"))
	if !math.IsNaN(test.Z) || test.Expected != infer.PreFit {
		t.Errorf("a test without data has Z = %v, and expects %v", test.Z, test.Expected)
	}
	for i, figure := range []plot.Figure{
		present.Test(test), present.NewStacks(readWhole[infer.FitResult](t, read("fit"))).Overview(true),
		present.Cuts(readWhole[study.CutsResult](t, read("cuts"))), present.GridExclusion(readWhole[study.GridResult](t, read("grid"))),
	} {
		if svg, err := figure.Encode(".svg"); err != nil || bytes.Contains(svg, []byte("NaN")) {
			t.Errorf("figure %d: %v, or it shows a NaN", i, err)
		}
	}
}

func TestTableOfRegionsNeedsRegions(t *testing.T) {
	path := filepath.Join(t.TempDir(), "regions.csv")
	wilks(t, "grid", strings.TrimSpace(resonance), "--table-regions", path).fails(exitUsage, "--region")
	typed(t, "grid --method asymptotic --where m_neutralino=0 --channels SR_low"+stop, "--table-regions", path).fails(exitUsage, "--region")
	if _, err := os.Stat(path); err == nil {
		t.Error("the table was written")
	}
}

func TestWhereNamesItsFlag(t *testing.T) {
	wilks(t, "grid", strings.TrimSpace(resonance), "--where", "mass=1").fails(exitFailed, "--where leaves no signal point")
	wilks(t, "grid", strings.TrimSpace(resonance), "--where", "mas=1").fails(exitFailed, `"mass"`)
}
