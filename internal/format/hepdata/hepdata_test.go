package hepdata

import (
	"reflect"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/internal/format/series"
	"github.com/wilks-hep/wilks/internal/format/series/seriestest"
)

const sampleYAML = `independent_variables:
- header: {name: mass, units: GeV}
  values:
  - {low: 0, high: 50}
  - {low: 50, high: 100}
dependent_variables:
- header: {name: Events / 50 GeV}
  qualifiers: [{name: SQRT(S), value: 13000}, {name: Process, value: Data}]
  values: [{value: 7}, {value: 3}]
- header: {name: Events / 50 GeV}
  qualifiers: [{name: SQRT(S), value: 13000}, {name: Process, value: "m = (1,2)"}]
  values:
  - value: 40
    errors: [{symerror: 10%}, {asymerror: {plus: 4, minus: -2}}]
  - value: 2
    errors: [{asymerror: {plus: 2, minus: ''}}]
`

const sampleCSV = `#: name: Yields, by process
#: SQRT(S),,,13000
#: Process,,,Data
mass [GeV],mass [GeV] LOW,mass [GeV] HIGH,Events / 50 GeV
25,0,50,7
,,,
75,50,100,3

#: SQRT(S),,,13000
#: Process,,,m = (1,2)
mass [GeV],mass [GeV] LOW,mass [GeV] HIGH,Events / 50 GeV,stat +,stat -,"sys,a +","sys,a -"
25,0,50,40,10%,-10%,4,-2
75,50,100,2,2,0
`

func TestParse(t *testing.T) {
	type f = []float64
	want := map[string]series.Series{
		"Data":      {Histogram: hist.Histogram{Edges: f{0, 50, 100}, Sums: f{7, 3}}},
		"m = (1,2)": {Histogram: hist.Histogram{Edges: f{0, 50, 100}, Sums: f{40, 2}, Variances: f{25, 1}}},
	}
	seriestest.Expect(t, ParseYAML, sampleYAML, want)
	seriestest.Expect(t, ParseCSV, sampleCSV, want)

	const resaved = "#: Process;;;Data\nm;m LOW;m HIGH;Events\n0,25;0;0,5;1\n0,75;0,5;1;2\n;;;\n" +
		"#: Process;;;Top\nm;m LOW;m HIGH;Events\n0,25;0;0,5;7,5\n0,75;0,5;1;3\n"
	for _, separator := range []string{";", "\t"} {
		seriestest.Expect(t, ParseCSV, strings.ReplaceAll(resaved, ";", separator), map[string]series.Series{
			"Top": {Histogram: hist.Histogram{Edges: f{0, 0.5, 1}, Sums: f{7.5, 3}}},
		})
	}
}

func TestMeaning(t *testing.T) {
	s := &series.Series{Histogram: hist.Histogram{Edges: []float64{0, 50, 100}}}
	for heading, want := range map[string]series.Meaning{
		"Events": series.Counts, "Events / bin": series.Counts, "Events / 50 GeV": series.Counts, "W/Z + jets": series.Counts,
		"Z/DY": series.Counts, "Events / GeV": series.Density, `d$\sigma$/d$m$ [pb/GeV]`: series.Density, "Events per GeV": series.Density,
		"Events / 10 GeV": series.Unstated, "Events / TeV": series.Unstated, "dN/dx": series.Unstated, "D(SIG)/DM": series.Unstated,
		`$\frac{d\sigma}{dm}$`: series.Unstated, "Events / bin width": series.Unstated,
	} {
		if got := (&variable{name: heading, axes: []axis{{unit: "GeV"}}}).meaning(s); got != want {
			t.Errorf("%s means %d, want %d", heading, got, want)
		}
	}
}

func TestMatrix(t *testing.T) {
	entries, err := ParseCSV("#: name: Covariance\nFirst,Second,Covariance\nSR b,SR b,4\nSR b,SR a,1\nSR a,SR a,9\n")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := entries[0].Matrix(); err != nil || !reflect.DeepEqual(got, [][]float64{{4, 1}, {1, 9}}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func FuzzYAML(f *testing.F) { seriestest.Fuzz(f, ParseYAML, sampleYAML) }
func FuzzCSV(f *testing.F)  { seriestest.Fuzz(f, ParseCSV, sampleCSV) }
