package load_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/model"
)

// describePoint gives a grid's first point, its signal, and the shifts and effective events of the signal's errors.
func describePoint(t *testing.T, grid *model.Grid, err error) string {
	t.Helper()
	if err != nil {
		return err.Error()
	}
	p := grid.Points[0]
	m, err := p.Model()
	if err != nil {
		return err.Error()
	}
	text := fmt.Sprintf("%s %v %.4g pb +%.4g -%.4g", p.Name, p.Values, p.CrossSection, p.TheoryUp, p.TheoryDown)
	for _, c := range m.Channels {
		for _, s := range c.Samples {
			if s.Name == "signal" {
				text += fmt.Sprintf(" %s%v", c.Name, s.Yields)
			}
		}
	}
	for _, p := range m.Parameters {
		if p.Constraint.Shape == model.Poisson {
			text += fmt.Sprintf(" tau=%.4g", p.Constraint.Tau)
		} else if strings.HasPrefix(p.Name, "signal_") {
			text += " " + p.Name
		}
	}
	return text
}

func TestSignalTablesAsPeopleWriteThem(t *testing.T) {
	const background = "version: 1\nchannels: [{name: SR}, {name: SR_high}]\nbackgrounds: [{name: b, weighted: true, histogram: {SR: [5, 6], SR_high: 7}}]\n"
	const plain = "400 [400] 0 pb +0 -0 SR[1 2] SR_high[4]"
	for table, want := range map[string]string{
		"sr_high,sr[1],sr[0],x\n4,2,1,400\n":                         plain,
		"SR[0],Mass,SR High,SR[1],Remarks\n1,400,4,2,2 runs\n":       plain,
		"status,m,SR[0],SR[1],SR_high,by\nok,400,1,2,4,me\n":         plain,
		"m,SR[0],SR[1],SR_high\nGeV,events,events,events\n400,1,2,4": plain,
		"m,delta_m,SR_high\n400,10,4\n":                              "400_10 [400 10] 0 pb +0 -0 SR_high[4]",
		"model,SR_high\nwino,4\n":                                    "wino [] 0 pb +0 -0 SR_high[4]",
		"m,SR_high,err\n400,4,1\n":                                   "400 [400] 0 pb +0 -0 SR_high[4] tau=16",
		"m,SR[0],SR[1],sr_stat[1],SR[0]_unc [%]\n400,1,2,1,10\n":     "400 [400] 0 pb +0 -0 SR[1 2] tau=100 tau=4",
		"m,SR[0],syst,SR[1],syst,SR_high,syst\n400,1,.1,2,.3,4,1\n":  plain + " signal_syst",
		"m,xsec [fb],uncertainty [%],SR_high\n400,50,10,4\n":         "400 [400] 0.05 pb +0.1 -0.1 SR_high[4]",
		"m,SR_high,theory_up [%],theory_down [%]\n400,4,10,-5\n":     "400 [400] 0 pb +0.1 -0.05 SR_high[4]",
		"m,SR[0],SR[1],syst\n400,1,2,1\n":                            `column "syst" may be an error of "SR[1]" or "SR[0]"`,
		"m,SR_high,SR[0]_error\n400,4,1\n":                           `"SR[0]_error"`,
		"m,k_factor,SR_high\n400,1.3,4\n":                            `may or may not include the factor "k_factor"`,
		"m1,m2,SR_high\n400,100 GeV,4\n":                             `column "m2" holds "100 GeV"`,
		"m,SR_high [fb]\n400,4\n":                                    `"SR_high [fb]"`,
		"m,SR_high,theory_uncertainty,xsec [pb]\n400,4,0.1,2\n":      `"theory_uncertainty" needs a unit`,
		"m,SR_high,generated\n400,4,1000\n":                          `"generated" names no bin`,
	} {
		dir := folderOf(t, "b.yaml", background, "s.csv", table)
		grid, err := load.Grid(filepath.Join(dir, "b.yaml"), load.Options{SignalTable: filepath.Join(dir, "s.csv")})
		if got := describePoint(t, grid, err); got != want && (err == nil || !strings.Contains(got, want)) {
			t.Errorf("%q gave %s, want %s", table, got, want)
		}
	}
}

func TestTablesOfCrossSections(t *testing.T) {
	const analysis = `version: 1
channels: [{name: SR}]
backgrounds: [{name: b, weighted: true, histogram: 7}]
signal: {histogram: "s.csv:z_{mass}", weighted: true, cross_sections: xs.csv}
`
	for table, want := range map[string]string{
		"mass,cross_section,theory_uncertainty\nGeV,fb,%\n400,50,10\n":                     "0.05 pb +0.1 -0.1",
		"mass,cross_section,theory_uncertainty\n[GeV],[fb],(pb)\n400,50,0.01\n":            "0.05 pb +0.2 -0.2",
		"mass,xsec [pb],scale_up [%],scale_down [%],pdf [%],remarks\n400,2,3,-7.5,4,NLO\n": "2 pb +0.05 -0.085",
		"mass,xsec [pb],theory_uncertainty [%],scale_unc [%],pdf_unc [%]\n400,2,5,3,4\n":   "2 pb +0.05 -0.05",
		"mass,cross_section [pb],xsec_err [fb]\n400,2,100\n500,n/a,\n":                     "2 pb +0.05 -0.05",
		"mass,xsec [pb],theory_up,theory_down\n400,2,+8%,-6%\n":                            "2 pb +0.08 -0.06",
		"mass,xsec [pb],theory_up [%]\n400,2,8\n":                                          `"theory_up [%]" is one side`,
		"mass,xsec [pb],xsec_up [pb],xsec_down [pb]\n400,2,2.2,1.9\n":                      `"xsec_up [pb]" may be an error`,
		"mass,xsec [pb],K-factor\n400,2,1.3\n":                                             `factor "K-factor"`,
		"mass,xsec [pb],BR\n400,2,0.3\n":                                                   `factor "BR"`,
		"mass,xsec [pb],NNLO [pb]\n400,2,2.4\n":                                            `may be "xsec [pb]" or "NNLO [pb]"`,
		"mass,xsec [pb]\nGeV,fb\n400,2\n":                                                  `has the unit "fb" below it`,
	} {
		dir := folderOf(t, "a.yaml", analysis, "s.csv", "z_400\n3\n", "xs.csv", table)
		grid, err := load.Grid(filepath.Join(dir, "a.yaml"), load.Options{})
		if got := describePoint(t, grid, err); !strings.Contains(got, want) {
			t.Errorf("%q gave %s, want %s", table, got, want)
		}
	}
}

func TestColumnsWithAUseOfTheirOwnAreNoErrors(t *testing.T) {
	dir := folderOf(t, "y.csv", "top,top_syst_up,top_syst_down,data,unc\n100,120,85,90,30\n", "a.yaml", `version: 1
channels: [{name: SR, data: "y.csv:data", background_error: "y.csv:unc"}]
backgrounds: [{name: top, weighted: true, histogram: "y.csv:top"}]
systematics: [{name: jes, shape: {up: "y.csv:{sample}_syst_up", down: "y.csv:3"}}]
`)
	m, err := load.Model(filepath.Join(dir, "a.yaml"), load.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if shapes := m.Channels[0].Samples[0].Shapes; len(shapes) != 1 || shapes[0].Up[0] != 120 || shapes[0].Down[0] != 85 {
		t.Errorf("got %+v", shapes)
	}
}

func TestDensitiesInTables(t *testing.T) {
	dir := folderOf(t, "y.csv", "low,high,a,b,c\nGeV,GeV,events/GeV,events / 50 GeV,events/TeV\n0,50,2,2,2\n50,100,1,1,1\n")
	for column, want := range map[string][]float64{"a": {100, 50}, "b": {2, 1}, "c": nil} {
		h, err := load.Histogram(filepath.Join(dir, "y.csv") + ":" + column)
		if (err != nil) != (want == nil) || err == nil && !slices.Equal(h.Sums, want) {
			t.Errorf("%s gave %v, %v", column, h, err)
		}
	}
}

func TestAPartGivenAsTheWholeErrorIsStillStored(t *testing.T) {
	path := filepath.Join(folderOf(t, "y.csv", "b,b_stat,b_syst\n100,15,20\n"), "y.csv")
	var r load.Reader
	defer r.Close()
	r.ExpectBackgroundError(path + ":b_syst")
	if h, err := r.Histogram(path + ":b"); err != nil || h.TotalVariances()[0] != 625 {
		t.Errorf("got %v, %v", h, err)
	}
}
