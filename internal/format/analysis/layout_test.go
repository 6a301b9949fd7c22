package analysis

import (
	"fmt"
	"strings"
	"testing"
)

func TestLayouts(t *testing.T) {
	// In a spec, each of a|b is taken in turn.
	var expand func(spec string) []string
	expand = func(spec string) (specs []string) {
		before, rest, found := strings.Cut(spec, "(")
		if !found {
			return []string{spec}
		}
		choices, after, _ := strings.Cut(rest, ")")
		for choice := range strings.SplitSeq(choices, "|") {
			specs = append(specs, expand(before+choice+after)...)
		}
		return specs
	}
	for layout, want := range map[string]string{
		"h.root:(data|ttbar|other|Zp_M1000|Zp_M1500)/(mll|pt)":          "[SR] [data ttbar other] h.root:Zp_M{mass}/mll",
		"h.root:(G_100|G_200|G_300|a|b)/mll":                            "[SR] [a b] h.root:G_{mass}/mll",
		"h.root:(G_100|G_200|G_300|a)/(SR|CR)/(mll|pt)":                 "[SR CR] [a] h.root:G_{mass}/SR/mll",
		"h.root:(SR|CR)/(G_100|G_200|G_300|a)/mll":                      "[SR CR] [a] h.root:SR/G_{mass}/mll",
		"h.root:mll/(SR|CR)/(G_100|G_200|G_300|a)":                      "[SR CR] [a] h.root:mll/SR/G_{mass}",
		"h.root:(SR100|SR200|SR300)/(a|x) s.root:sig/SR100":             "[SR100 SR200 SR300] [a x] ",
		"(top|data).root:mll s.root:Zp_M(1000|1500)/mll":                "[SR] [top data] s.root:Zp_M{mass}/mll",
		"data.root:mll b.root:(a|b)/mll s.root:Zp_M(1000|1500)/mll":     "[SR] [data a b] s.root:Zp_M{mass}/mll",
		"top.root:SR/(mll|pt) sig_(10|20).root:SR/(pt|mll)":             "[SR] [top] sig_{mass}.root:SR/mll",
		"h.root:(DY_HT100|DY_HT200|DY_HT400|signal_10|signal_20)/h_mll": "[SR] [DY_HT100 DY_HT200 DY_HT400] h.root:signal_{mass}/h_mll",
	} {
		var found []Found
		for _, specs := range strings.Fields(layout) {
			for _, spec := range expand(specs) {
				file, name, _ := strings.Cut(spec, ":")
				found = append(found, Found{File: file, Name: name})
			}
		}
		g := newGuess(found)
		signal := g.takeSignal()
		var samples []string
		for _, s := range g.samples {
			samples = append(samples, s.name)
		}
		if got := fmt.Sprint(g.channels, samples, " ", signal.specs["SR"]); got != want {
			t.Errorf("%s gave %s, want %s", layout, got, want)
		}
	}
}
