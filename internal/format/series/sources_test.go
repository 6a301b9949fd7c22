package series

import (
	"fmt"
	"strings"
	"testing"
)

func TestSetErrors(t *testing.T) {
	// Each case lists LABEL=SIZE, and gives the variance and then each systematic's name and shifts.
	for sources, want := range map[string]string{
		"=3|=4":                       "[25] []",
		"error=3|error_2=4":           "[25] []",
		"total=5":                     "[25] []",
		`sys $\otimes$ stat=5`:        "[25] []",
		"Stat.=3|syst=4":              "[9] [{syst [4] [-4]}]",
		"sys,MC stat=3|sys,uncor=4":   "[25] []",
		"sys,JES (not correlated)=2":  "[4] []",
		"final state radiation=2":     "[] [{final_state_radiation [2] [-2]}]",
		"sys,lumi (correlated)=-2":    "[] [{lumi [-2] [2]}]",
		"correlated=2|uncorrelated=1": "[1] [{syst [2] [-2]}]",
		"total=5|stat=3|syst=4":       "[9] [{syst [4] [-4]}]",
		"stat+syst=5|stat=3|lumi=4":   "[9] [{lumi [4] [-4]}]",
		"=5|stat=3|syst=4":            "[9] [{syst [4] [-4]}]",
		"=2|stat=3|syst=4":            "[13] [{syst [4] [-4]}]",
		"total=5|stat=3":              "[9] [{syst [4] [-4]}]",
		"total=5|lumi=3":              "[16] [{lumi [3] [-3]}]",
		"total=1|stat=3":              "[9] []",
		"sys=3|sys,lumi=3":            "[] [{lumi [3] [-3]} {syst [3] [-3]}]",
		"stat=1|syst=5|a=3|b=4":       "[1] [{a [3] [-3]} {b [4] [-4]}]",
		"total=13|stat=12|sys,total=5|sys,a=3|sys,MC stat=4": "[160] [{a [3] [-3]}]",
	} {
		var list []Source
		for source := range strings.SplitSeq(sources, "|") {
			label, text, _ := strings.Cut(source, "=")
			size, _ := Floats([]string{text})
			list = append(list, Source{label, size, []float64{-size[0]}})
		}
		var s Series
		s.Sums = []float64{100}
		s.SetErrors(list)
		if got := fmt.Sprint(s.Variances, s.Systematics); got != want {
			t.Errorf("%s gave %s, want %s", sources, got, want)
		}
	}
}

func TestSidesOfOneSign(t *testing.T) {
	var s Series
	s.Sums = []float64{100}
	s.SetErrors([]Source{{"jer", []float64{3}, []float64{1}}, {"lumi", []float64{2}, []float64{2}}, {"syst", []float64{9}, []float64{7}}})
	if got := fmt.Sprint(s.Systematics); got != "[{jer [3] [1]} {lumi [2] [-2]} {syst [9] [-7]}]" {
		t.Errorf("got %s", got)
	}
}
