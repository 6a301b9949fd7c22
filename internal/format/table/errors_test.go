package table

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// errorsOf describes the errors of a column in a table of one row, as in "var 4 syst +20 -20".
func errorsOf(header, row, column string) string {
	table, err := Parse("test", []byte(header+"\n"+row+"\n"))
	if err != nil {
		return err.Error()
	}
	h, err := table.Histogram(column)
	if err != nil {
		return err.Error()
	}
	var parts []string
	if h.Variances != nil {
		parts = append(parts, fmt.Sprintf("var %.6g", h.Variances[0]))
	}
	for _, s := range h.Systematics {
		parts = append(parts, fmt.Sprintf("%s %+.6g %+.6g", s.Name, s.Up[0], s.Down[0]))
	}
	return strings.Join(parts, " ")
}

func TestNamesOfOneError(t *testing.T) {
	for want, headings := range map[string][]string{
		"var 400": {
			"background_error", "Background Uncertainty", "bkg_err", "bkgerr", "BkgErr", "bgErr", "b_unc", "err_bkg", "errbkg", "sigma_b", "σ_b", "dB", "db",
			"delta_bkg", "Δb", "back_err", "n_bkg_err", "error", "err", "±", "+/-", "sigma", "stat", "Stat. unc.", "background (stat)", "bkg_mcstat",
			"MC stat", "background_std", "bin_error", "yerr", "total error", "bkg_stat+syst", "background_err [events]", "background error [%]",
			"bkg_err_pct", "bkg_syst_uncorr", "bkg_1sigma", "uncertainty on the background",
		},
		"var 20": {"background_sumw2", "sumw2", "SumW2", "bkg_var", "variance"},
		"syst +20 -20": {
			"background_syst", "bkg_sys", "syst", "Syst. error", "systematic uncertainty", "syst_bkg", "bkgsyst", "syserr", "background (syst)", "syst [%]",
			"bkg_total_syst",
		},
		"jes +20 -20": {"background_jes_syst", "bkg_JES_unc", "jes_err_bkg", "bkg_jes [%]"},
	} {
		for _, heading := range headings {
			header := "signal,background," + heading + ",data"
			if got := errorsOf(header, "5,100,20,140", "background"); got != want {
				t.Errorf("%s gave %q, want %q", heading, got, want)
			}
			if got := errorsOf(header, "5,100,20,140", "signal") + errorsOf(header, "5,100,20,140", "data"); got != "" {
				t.Errorf("%s gave the other columns %q", heading, got)
			}
		}
	}
}

func TestErrorsAreUsed(t *testing.T) {
	for _, c := range [][4]string{
		{"bkg,bkg_stat,bkg_syst", "100,2,20", "bkg", "var 4 syst +20 -20"},
		{"bkg_syst,data,bkg_error,bkg", "20,7,2,100", "bkg", "var 4 syst +20 -20"},
		{"bkg,stat,syst,total error", "100,3,4,5", "bkg", "var 9 syst +4 -4"},
		{"bkg,error,stat,syst", "100,5,3,4", "bkg", "var 9 syst +4 -4"},
		{"bkg,bkg_err,bkg_sumw2", "100,3,9", "bkg", "var 9"},
		{"bkg,err,err [%]", "200,4,2", "bkg", "var 16"},
		{"bkg,bkg_rel_syst", "200,0.1", "bkg", "syst +20 -20"},
		{"bkg,syst", "200,10%", "bkg", "syst +20 -20"},
		{"bkg;syst", "200;±2,5 %", "bkg", "syst +5 -5"},
		{"bkg,syst\nevents,%", "200,10", "bkg", "syst +20 -20"},
		{"bkg,bkg_syst_down,bkg_syst_up", "100,10,20", "bkg", "syst +20 -10"},
		{"bkg,syst +,syst -", "100,20,-10", "bkg", "syst +20 -10"},
		{"bkg,bkg_jes_err_up,bkg_jes_err_down", "100,-20,10", "bkg", "jes -20 +10"},
		{"bkg,err_low,err_high", "100,2,4", "bkg", "var 9"},
		{"bkg,bkg_plus,bkg_minus", "100,2,4", "bkg", "var 9"},
		{"bkg,lumi_syst,data", "100,2,4", "bkg", "lumi +2 -2"},
		{"top,error,wjets,error", "100,2,50,3", "top", "var 4"},
		{"top,error,wjets,error", "100,2,50,3", "wjets", "var 9"},
		{"ttbar,wjets,tt_err,w_err", "100,50,2,3", "ttbar", "var 4"},
		{"SR,SR_high,SR_low,SR_high_err", "9,5,4,2", "SR_high", "var 4"},
		{"SR,SR_high,SR_low,SR_high_err", "9,5,4,2", "SR", ""},
		{"W+jets,W+,W-,DY,status,func", "9,5,4,2,1,1", "W+jets", ""},
		{"A,B,C,D,multijet,mu_plus,mu_minus", "9,5,4,2,1,1,1", "C", ""},
		{"multijet,mu_plus,mu_minus", "9,1,1", "multijet", ""},
		{"N,dN", "9,3", "N", "var 9"},
		{"n,bkg,n_bkg_err", "9,5,2", "bkg", "var 4"},
		{"m,sigma,stat,syst", "9,5,2,1", "sigma", "var 4 syst +1 -1"},
		{"m,sigma,sigma_err", "9,5,2", "sigma", "var 4"},
		{"bin,x,xerr,y,yerr", "1,5,2,7,3", "y", "var 9"},
		{"bkg,data,error", "90,100,10", "bkg", ""},
		{"error,events", "3,100", "events", "var 9"},
		{"signal,bkg,remarks on errors", "1,2,none seen", "bkg", ""},
	} {
		if got := errorsOf(c[0], c[1], c[2]); got != c[3] {
			t.Errorf("%s of %q gave %q, want %q", c[2], c[0], got, c[3])
		}
	}
}

func TestUnclearErrorsAreRefusedByName(t *testing.T) {
	for _, c := range [][3]string{
		{"signal,bkg,data,syst", "5,100,140,20", `"syst" may be an error of "data" or "bkg"`},
		{"bkg,signal,error,data", "100,5,20,140", `"error" may be an error of "signal" or "bkg"`},
		{"data,error,bkg", "140,20,100", `"error" may be an error of "data" or "bkg"`},
		{"error,bkg,signal", "20,100,5", `"error" may be an error of "bkg" or "signal"`},
		{"signal,bkg,lumi_syst", "5,100,2", `"lumi_syst" may be an error of "signal" or "bkg"`},
		{"bkg,fakes_err", "100,2", `"fakes_err" may be an error of "bkg"`},
		{"bkg,bkg_2,b_err", "100,50,2", `"b_err" may be an error of "bkg" or "bkg_2"`},
		{"bkg,bkg_up,bkg_down", "100,120,80", `"bkg_up" may be an error of "bkg", or other yields`},
		{"bkg,bkg_jes", "100,12", `"bkg_jes" may be an error of "bkg", or other yields`},
		{"signal,bkg,jesUp,jesDown", "5,100,120,80", `"jesUp" may be an error of`},
		{"bkg,bkg_syst_up,bkg_syst_down", "100,120,85", `"bkg_syst_up" may hold shifts of "bkg", or values of its own`},
		{"bkg,bkg+,bkg-", "100,70,30", `"bkg+" may hold shifts`},
		{"bkg,bkg_syst_up", "100,20", `"bkg_syst_up" is one side`},
		{"bkg,bkg_error,bkg_syst", "100,25,20", `"bkg_error" may be a total that includes "bkg_syst"`},
		{"bkg,bkg_err,bkg_unc", "100,25,10", `"bkg_unc" gives the same error as "bkg_err"`},
		{"bkg,bkg_rel_err", "100,20", "a fraction, a factor or a percentage"},
		{"bkg,bkg_err2", "100,20", `"bkg_err2" may be one standard deviation`},
		{"bkg,bkg_2sigma", "100,20", `"bkg_2sigma" may be one standard deviation`},
		{"bkg,bkg_err [pb]", "100,20", "is in pb"},
		{"bkg,bkg_syst", "100,", `"bkg_syst" is empty`},
	} {
		if got := errorsOf(c[0], c[1], "bkg"); !strings.Contains(got, c[2]) {
			t.Errorf("%q gave %q, want %q", c[0], got, c[2])
		}
	}
}

func TestBinLabels(t *testing.T) {
	for text, want := range map[string][]string{
		"flavour,n\nee,1\nmumu,2\n":           {"ee", "mumu"},
		"remarks,n,Region\na,1,ee\nb,2,emu\n": {"ee", "emu"},
		"remarks,n\na,1\nb,2\n":               nil,
		"bin,n\n1,1\n2,2\n":                   nil,
		"channel,n\nee,1\nee,2\n":             nil,
	} {
		table, err := Parse("test", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if h, err := table.Histogram("n"); err != nil || !slices.Equal(h.Labels, want) {
			t.Errorf("%q gave %v, %v", text, h, err)
		}
	}
}

func TestAnIndexIsNoUnit(t *testing.T) {
	if got := errorsOf("SR[0],x", "1,2", "SR[1]"); !strings.Contains(got, "no column") {
		t.Errorf("got %q", got)
	}
}
