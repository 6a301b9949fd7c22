package hepdata

import (
	"fmt"
	"reflect"
	"slices"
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
    errors: [{symerror: 10%, label: stat}, {asymerror: {plus: 4, minus: -2}, label: "sys,a"}]
  - value: 2
    errors: [{asymerror: {plus: 2, minus: ''}, label: stat}]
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
		"Data": {Histogram: hist.Histogram{Edges: f{0, 50, 100}, Sums: f{7, 3}}},
		"m = (1,2)": {Histogram: hist.Histogram{Edges: f{0, 50, 100}, Sums: f{40, 2}, Variances: f{16, 1},
			Systematics: []hist.Systematic{{Name: "a", Up: f{4, 0}, Down: f{-2, 0}}}}},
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
		"<Events / GeV>": series.Density, "Events / (GeV/c^2)": series.Density, "Events / GeV (bkg)": series.Density,
		`$\langle$Events / GeV$\rangle$`: series.Density, `Events/(GeV/$c^{2}$)`: series.Density, `Events [$\mathrm{GeV}^{-1}$]`: series.Density,
		`$\frac{\text{Events}}{\text{GeV}}$`: series.Density, "Events / GeV, W/Z": series.Density, "Events/bin/GeV": series.Density,
		"Events / 1 GeV": series.Density, "EVENTS/GEV**1": series.Density, "Yield [1/GeV]": series.Density, "events_per_GeV": series.Density,
		"Events / (50 GeV/c^2) (bkg)": series.Counts, "Signal (m = 500 GeV/c^2)": series.Counts, "Signal, m/GeV = 500": series.Counts,
		"Events / 139 fb$^{-1}$": series.Counts, "Dijet/Diboson": series.Counts, "Background/Data": series.Counts, "Events (50 GeV)^{-1}": series.Counts,
		"<Events / 10 GeV>": series.Unstated, "Events / GeV / rad": series.Unstated, "Events / GeV^2": series.Unstated, "Event density": series.Unstated,
		`Events / $\Delta m$`: series.Unstated, "Events / unit mass": series.Unstated, "Events / MeV (post-fit)": series.Unstated, "Events / 0.1": series.Unstated,
		"Signal x 10": series.Scaled, `Signal ($\times$20)`: series.Scaled, "Signal ×5": series.Scaled, "ttH (x100)": series.Scaled,
		"Signal X500": series.Counts, "Signal x1": series.Counts, `$\sigma\times$BR`: series.Counts, "Max 10": series.Counts,
	} {
		if got := (&variable{name: heading, axes: []axis{{unit: "GeV"}}}).meaning(s); got != want {
			t.Errorf("%s means %d, want %d", heading, got, want)
		}
	}
}

func TestErrorsInVariablesOfTheirOwn(t *testing.T) {
	table := func(variables ...string) string {
		text := "independent_variables: [{header: {name: Region}, values: [{value: SRb}, {value: SRa}]}]\ndependent_variables:\n"
		for pair := range slices.Chunk(variables, 2) {
			text += fmt.Sprintf("- {header: {name: %q}, values: [{value: %s}, {value: %[2]s}]}\n", pair[0], pair[1])
		}
		return text
	}
	read := func(text, name string) string {
		entries, err := ParseYAML(text)
		if err != nil {
			return err.Error()
		}
		e, _ := series.NewIndex(entries).Find(name)
		s, err := e.Read()
		if err != nil {
			return err.Error()
		}
		return fmt.Sprint(s.Labels, s.Variances, s.Systematics)
	}
	text := table("Top", "50", "Stat. error", "3", "Top pair", "20", "Data", "70", "Top JES uncertainty [%]", "10", "Uncertainty on Top pair", "2")
	for _, c := range [][3]string{
		{text, "Top", "[SRb SRa] [9 9] [{jes [5 5] [-5 -5]}]"},
		{text, "Top pair", "[SRb SRa] [4 4] []"},
		{text, "Data", "[SRb SRa] [] []"},
		{table("Top", "50", "Top syst up", "55"), "Top", `"Top syst up" is one side`},
		{table("Top", "50", "Data", "60", "Uncertainty", "50, errors: [{symerror: 4}]"), "Top", "[16 16] []"},
		{table("Top", "50", "Top (stat. only)", "48, errors: [{symerror: 4}]"), "Top", "[] []"},
		{table("Background", "50", "Bkg. error", "5"), "Background", "[25 25] []"},
		{table("Background", "50", "Fakes error", "5"), "Background", "or of something else"},
		{table("Total SM", "50", "Top", "20", "Uncertainty", "5"), "Total SM", `may be an error of "Top" or "Total SM"`},
		{table("Data", "60", "Background", "50", "Uncertainty", "0, errors: [{symerror: 3, label: stat}, {symerror: 4, label: sys}]"), "Background", "[9 9] [{syst [4 4] [-4 -4]}]"},
		{table("Top", "50, errors: [{symerror: 3, label: stat}]", "Top uncertainty", "5"), "Top", "[9 9] [{syst [4 4] [-4 -4]}]"},
		{table("Top", "50", `W$^\pm$Z`, "5"), "Top", "[] []"},
		{table("Top", "50, error: 3"), "Top", `no key "error"`},
		{table("Top", "50, errors: [{asymerror: {up: 1}}]"), "Top", `no key "up"`},
	} {
		if got := read(c[0], c[1]); !strings.Contains(got, c[2]) {
			t.Errorf("%s gave %s, want %s", c[1], got, c[2])
		}
	}
}

func TestMatrix(t *testing.T) {
	entries, err := ParseCSV("#: name: Covariance\nFirst,Second,Covariance\nSR b,SR b,4\nSR b,SR a,1\nSR a,SR a,9\n")
	if err != nil {
		t.Fatal(err)
	}
	if got, labels, err := entries[0].Matrix(); err != nil || labels[0] != "SR b" || !reflect.DeepEqual(got, [][]float64{{4, 1}, {1, 9}}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func FuzzYAML(f *testing.F) { seriestest.Fuzz(f, ParseYAML, sampleYAML) }
func FuzzCSV(f *testing.F)  { seriestest.Fuzz(f, ParseCSV, sampleCSV) }
