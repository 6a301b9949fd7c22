package yoda

import (
	"testing"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/format/series"
	"github.com/wilks-hep/wilks/internal/format/series/seriestest"
)

const sample = `# BEGIN YODA_HISTO1D /v1
Path=/v1
Total Total 12 21 0 0 4
Underflow Underflow 1 1 0 0 1
Overflow Overflow 2 2 0 0 1
0 1 4 8 0 0 1
1 3 5 10 0 0 1
# END YODA_HISTO1D

BEGIN YODA_HISTO1D_V3 /v3
Title: 1 2 3
---
Edges(A1): [0.0e+00, 1, 3]
# sumW sumW2
1 1 0 0 1
4 8 0 0 1
5 10 0 0 1
2 2 0 0 1
END YODA_HISTO1D_V3
BEGIN YODA_ESTIMATE1D_V3 /estimate
---
Edges(A1): [0, 1, 3]
ErrorLabels: ["stat", "sys"]
nan --- --- --- ---
7 -2 4 -4 4
8 -1 1 --- ---
nan --- --- --- ---
END YODA_ESTIMATE1D_V3
BEGIN YODA_BINNEDHISTO<S>_V3 /regions
---
Edges(A1): ["A, tight", "B"]
0 0 0
3 1 9
6 2 9
END YODA_BINNEDHISTO<S>_V3
BEGIN YODA_SCATTER2D_V2 /scatter
---
0.5 0.5 0.5 7 1 3
2 1 1 8 1 1
END YODA_SCATTER2D_V2
BEGIN YODA_HISTO2D_V2 /plane
---
0 1 0 5 11 1
0 1 5 6 21 3
1 2 0 5 12 2
1 2 5 6 22 4
END YODA_HISTO2D_V2
BEGIN YODA_ESTIMATE1D_V3 /masked
---
Edges(A1): [0, 1, 2]
MaskedBins: [1]
ErrorLabels: ["", "stats", "sys,lumi"]
nan --- --- --- --- --- ---
nan --- --- --- --- --- ---
8 -5 5 -3 3 -4 4
nan --- --- --- --- --- ---
END YODA_ESTIMATE1D_V3
BEGIN YODA_SCATTER2D_V2 /breakdown
ErrorBreakdown: {0: {stat: {dn: -3, up: 3}, jes: {dn: -4, up: 4}},
  1: {stat: {dn: -5, up: 5}, jes: {dn: 12, up: -12}}}
Title: a: b
---
0.5 0.5 0.5 7 5 5
1.5 0.5 0.5 8 13 13
END YODA_SCATTER2D_V2
BEGIN YODA_SCATTER2D_V2 /variations
Variations: ["", stat, jes]
---
0.5 0.5 0.5 7 5 5 3 3 4 4
1.5 0.5 0.5 8 13 13 5 5 -12 -12
END YODA_SCATTER2D_V2
BEGIN YODA_COUNTER_V2 /_EVTCOUNT
---
100 50 200
END YODA_COUNTER_V2
`

func TestParse(t *testing.T) {
	type f = []float64
	source := func(name string, a, b float64) []hist.Systematic {
		return []hist.Systematic{{Name: name, Up: f{a, b}, Down: f{0 - a, 0 - b}}}
	}
	edges := f{0, 1, 3}
	filled := hist.Histogram{
		Edges: edges, Sums: f{4, 5}, Variances: f{8, 10}, Underflow: hist.Bin{Sum: 1, Variance: 1}, Overflow: hist.Bin{Sum: 2, Variance: 2},
	}
	seriestest.Expect(t, Parse, sample, map[string]series.Series{
		"/v1":         {Histogram: filled},
		"v3":          {Histogram: filled},
		"/estimate":   {Histogram: hist.Histogram{Edges: edges, Sums: f{7, 8}, Variances: f{9, 1}, Systematics: source("syst", 4, 0)}, Meaning: series.Unstated},
		"/scatter":    {Histogram: hist.Histogram{Edges: edges, Sums: f{7, 8}, Variances: f{4, 1}}, Meaning: series.Unstated},
		"/regions":    {Histogram: hist.Histogram{Labels: []string{"A, tight", "B"}, Sums: f{3, 6}, Variances: f{1, 2}}},
		"/plane":      {Histogram: hist.Histogram{Axes: []f{{0, 1, 2}, {0, 5, 6}}, Sums: f{11, 12, 21, 22}, Variances: f{1, 2, 3, 4}}},
		"/masked":     {Histogram: hist.Histogram{Edges: f{0, 1, 2}, Sums: f{0, 8}, Variances: f{0, 9}, Systematics: source("lumi", 0, 4), Masked: []int{0}}},
		"/breakdown":  {Histogram: hist.Histogram{Edges: f{0, 1, 2}, Sums: f{7, 8}, Variances: f{9, 25}, Systematics: source("jes", 4, -12)}},
		"/variations": {Histogram: hist.Histogram{Edges: f{0, 1, 2}, Sums: f{7, 8}, Variances: f{9, 25}, Systematics: source("jes", 4, -12)}},
		"/_EVTCOUNT":  {Histogram: hist.Histogram{Sums: f{100}, Variances: f{50}}},
	})
}

func FuzzParse(f *testing.F) { seriestest.Fuzz(f, Parse, sample) }
