package saf

import (
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/format/series"
	"github.com/wilks-hep/wilks/internal/format/series/seriestest"
)

// Seven events of weight 2 and one of weight -3.
const sample = `<SAFheader>
</SAFheader>
<Histo>
  <Description>
    "mass #1"
    # nbins xmin xmax
    2 1 9
    SR # Region nr. 1
  </Description>
  <Statistics>
    7 1
    14 3
    7 1
    14 3
    28 9 # sum weights^2
  </Statistics>
  <Data>
    0 0 # underflow
    8 3
    4 0
    2 0 # overflow
  </Data>
</Histo>
<HistoFrequency>
  <Description>
    "NPID"
  </Description>
  <Statistics>
    7 1
    14 3
    7 1
    14 3
  </Statistics>
  <Data>
    -11 10 0
    13 4 3
  </Data>
</HistoFrequency>
<InitialCounter>
"Initial number of events" #
10 2
20 6
40 18
</InitialCounter>
<Counter>
"MET > 200" # 1st cut
7 1
14 3
28 9
</Counter>
<SAFfooter>
</SAFfooter>
`

func TestParse(t *testing.T) {
	type f = []float64
	mass := hist.Histogram{Edges: f{1, 5, 9}, Sums: f{5, 4}, Variances: f{4*4 + 9, 2 * 4}, Overflow: hist.Bin{Sum: 2, Variance: 4}}
	seriestest.Expect(t, Parse, sample, map[string]series.Series{
		"mass #1": {Histogram: mass},
		"NPID":    {Histogram: hist.Histogram{Labels: []string{"-11", "13"}, Sums: f{10, 1}, Variances: f{5 * 4, 2*4 + 9}}},
		"cutflow": {Histogram: hist.Histogram{Sums: f{14, 11}, Variances: f{58, 37}}},
	})
	mass.Edges = f{1, 3, 9}
	seriestest.Expect(t, Parse, strings.ReplaceAll(sample, "Histo>", "HistoLogX>"), map[string]series.Series{"mass #1": {Histogram: mass}})
}

func FuzzParse(f *testing.F) { seriestest.Fuzz(f, Parse, sample) }
