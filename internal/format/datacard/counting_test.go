package datacard

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/model"
)

func TestYields(t *testing.T) {
	quadrature := math.Exp(math.Hypot(math.Log(1.1), math.Log(1.2)))
	for _, c := range []struct {
		lines string
		at    point
		a, b  float64
	}{
		{"", point{"r": 3}, 35, 100},
		{"x lnN 1.1 - 0.8 words after the last column", point{"x": 2}, 5*1.21 + 20, 64},
		{"x lnN - - 0.7/1.1", point{"x": 0.2}, 25, 100 * asymmetric(0.7, 1.1, 0.2)},
		{"x lnN - - 0.7/1.1", point{"x": -0.6}, 25, 100 * math.Pow(0.7, 0.6)},
		{"x lnN 0 1.0 1.1\nx lnN - - 1.2", point{"x": 1}, 25, 132},
		{"x lnU - 2 -", point{"x": -1}, 15, 100},
		{"x shape? - 1.5 -", point{"x": 1}, 35, 100},
		{"7 lnN - 1.5 -", point{"theta7": 1}, 35, 100},
		{"x gmN 10 - 2 10", point{}, 5 + 22, 110},
		{"x gmN 10 - 2 10", point{"x": 7}, 5 + 14, 70},
		{"x gmM - 0.2 -", point{"x": 1.5}, 35, 100},
		{"x trG - -0.1 0.2", point{"x": 2}, 21, 140},
		{"x unif -1 3 - - 0.1", point{}, 25, 110},
		{"k rateParam * b 2", point{}, 45, 200},
		{"k rateParam [B-D]* * 2 [0, 5]", point{"k": 3}, 25, 300},
		{"k rateParam B b 2\nk rateParam B * 2", point{"k": 3}, 25, 900},
		{"f rateParam B b (@0*@1) k,e\nk rateParam A b 2\ne extArg 4 [0,9]", point{"e": 3}, 45, 600},
		{"f rateParam B b @1/@0 g,e\ng rateParam A b e+x[1] e,r\ne extArg 4", point{"r": 2}, 10 + 120, 400.0 / 6},
		{"f rateParam B b TMath::Exp(@0) + 1e-2*@1 p, MH\np param 0 1", point{"p": 1}, 25, 100 * (math.E + 1.25)},
		{"x extArg 1 [const]\nx extArg 2 [const]\nf rateParam B b @0 x", point{}, 25, 200},
		{"j rateParam A b 1\nk rateParam B b 2\nk rateParam A b 3", point{}, 65, 300}, // A and b were named first.
		{"j rateParam * * 1\nk rateParam A b 2\nk rateParam B s 3", point{}, 65, 100}, // A wildcard runs over processes, then channels.
		{"k rateParam A b 2\nk rateParam A b 3", point{}, 85, 100},
		{"f rateParam B b 4/2*@0+1./2 r", point{}, 25, 250},
		{"x lnN - - -\nx rateParam B b 2", point{}, 25, 200},
		{"k rateParam B b 1\nk param 1.5 0.1", point{}, 25, 150},

		{"nuisance edit add b * x lnN 1.1", point{"x": 1}, 27, 110},
		{"x lnN - 1.1 1.1\nnuisance edit add b B x lnN 1.2 overwrite", point{"x": 1}, 27, 120},
		{"x lnN - - 1.1\nnuisance edit add b * x lnN 1.2 addq", point{"x": 1}, 29, 100 * quadrature},
		{"x lnN 2 1.1 1.1\nnuisance edit drop s|b A x", point{"x": 1}, 25, 110},
		{"x lnN 2 - -\nxx lnN - - 1.1\nnuisance edit drop * * x|xx", point{"xx": 1}, 25, 110},
		{"x lnN 2 - -\nxx lnN - - 1.1\ny lnN - 2 -\nnuisance edit drop * * xx|x", point{"y": 1}, 45, 100},
		{"x lnN 2 - -\nnuisance edit drop b A y ifexists", point{"x": 1}, 30, 100},
		{"x lnN 2 - -\ny lnN - - 1.1\nnuisance edit rename x y", point{"y": 1}, 30, 110},
		{"x lnN 2 1.1 1.1\nnuisance edit rename b B x y", point{"y": 2}, 25, 121},
		{"p param 1 0.1\np rateParam B b 1\nnuisance edit rename p q", point{"q": 1.2}, 25, 120},
		{"x lnN - - 1.1\ny lnN - 1.2 1.2\nnuisance edit merge b * x y", point{"x": 1}, 29, 100 * quadrature},
		{"x lnN 2 - 1.5\nnuisance edit split b * x y z 1.1 0.7/1.2", point{"x": 1, "y": 1, "z": -1}, 30, 77},
		{"x lnN 0.5 2 0.8/1.25\nnuisance edit flip * * x p2n", point{"x": 1}, 2.5 + 10, 80},
		{"x lnN 0.5 2 -\nnuisance edit flip * * x n2p", point{"x": 1}, 10 + 40, 100},
		{"x lnN - - 1.5\nnuisance edit changepdf x trG", point{"x": 2}, 25, 100 * (1 + 2*math.Log(1.5))},
	} {
		t.Run(c.lines, func(t *testing.T) {
			wantYields(t, mustRead(t, "card.txt", counting+c.lines), c.at, c.a, c.b)
		})
	}
}

func TestParameters(t *testing.T) {
	gaussian := func(mean, sigma float64) model.Constraint {
		return model.Constraint{Shape: model.Gaussian, Observed: mean, Sigma: sigma}
	}
	unit, inf := gaussian(0, 1), math.Inf(1)
	seven, none := [2]float64{-7, 7}, [2]float64{-inf, inf}
	for lines, want := range map[string]model.Parameter{
		"x lnN - - 1.1":                    {Min: -inf, Max: inf, Customary: seven, Constraint: unit},
		"x[nofloat] lnN - - 1.1":           {Min: -inf, Max: inf, Customary: seven, Constraint: unit},
		"x shapeU? - - 1.1":                {Min: -inf, Max: inf, Customary: seven, Constraint: unit},
		"x lnU - - 1.1":                    {Min: -1, Max: 1},
		"x trG - -0.5 0.25":                {Min: -4, Max: 2, Customary: seven, Constraint: unit},
		"x gmN 10 - 2 -":                   {Init: 11, Min: 1e-10, Max: inf, Customary: [2]float64{0, inf}, Constraint: model.Constraint{Shape: model.Poisson, Observed: 10, Tau: 1}},
		"x gmM - 0.5 -":                    {Init: 1, Min: 1e-10, Max: inf, Customary: [2]float64{0.01, 3.5}, Constraint: model.Constraint{Shape: model.Poisson, Observed: 3, Tau: 4}},
		"x rateParam A b 2":                {Init: 2, Max: inf, Customary: none},
		"x rateParam A b 0":                {Min: -inf, Max: inf, Customary: none},
		"x rateParam A b 2 [-inf,inf]":     {Init: 2, Min: -inf, Max: inf},
		"x extArg 2\nf rateParam A b @0 x": {Init: 2, Min: -inf, Max: inf, Customary: none},

		"x rateParam A b 2 [1,3]\nx rateParam B b 4":         {Init: 2, Min: 1, Max: 3},
		"x rateParam A b 2\nx extArg 3 [const]":              {Init: 3, Max: inf, Customary: none, Fixed: true},
		"x rateParam A b 2 [0,9]\nx param 3 0.5":             {Init: 3, Max: inf, Customary: [2]float64{1, 5}, Constraint: gaussian(3, 0.5)},
		"x rateParam A b 2\nx param 3 -1/+1 [0,4]":           {Init: 3, Max: 4, Constraint: gaussian(3, 1)},
		"x lnN - - 1.1\nx param 0 1 [-2,2]":                  {Min: -2, Max: 2, Constraint: unit},
		"x lnN - - 1.1\nnuisance edit changepdf x lnU":       {Min: -1, Max: 1},
		"x lnN - - 1.1\nnuisance edit freeze x.*":            {Min: -inf, Max: inf, Customary: seven, Constraint: unit, Fixed: true},
		"x lnU - - 2\ng group =\ng group += x\nh group = x":  {Min: -1, Max: 1, Groups: []string{"g", "h"}},
		"x lnU - - 2\ny extArg 1\nnuisance edit freeze [xy]": {Min: -1, Max: 1},
	} {
		want.Name = "x"
		if got := parameter(t, mustRead(t, "card.txt", counting+lines), "x"); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %+v, want %+v", lines, got, want)
		}
	}
}

func TestZeroRates(t *testing.T) {
	text := strings.Replace(counting, "rate 5 20", "rate 5 0", 1)
	m := mustRead(t, "card.txt", text+"x lnN - 1.5 -")
	if len(m.Channels[0].Samples) != 1 || len(m.Parameters) != 1 {
		t.Errorf("a process without a rate left something behind: %+v", m)
	}
	wantYields(t, mustRead(t, "card.txt", text+"x gmN 0 - 0.5 -"), point{"x": 3}, 6.5, 100)
}

func TestData(t *testing.T) {
	m := mustRead(t, "card.txt", strings.Replace(counting, "bin A B", "bin B A", 1))
	if b := m.Channels[0]; b.Name != "B" || !slices.Equal(b.Data, []float64{25}) || b.Samples[0].Yields[0] != 100 {
		t.Errorf("the first channel is %+v, want B with 25 events for 100", b)
	}
	for _, observations := range []string{"", "observation -1 -1"} {
		if mustRead(t, "card.txt", strings.Replace(counting, "observation 25 90", observations, 1)).HasData() {
			t.Errorf("%q gave data", observations)
		}
	}
}

func TestCardsAsSaved(t *testing.T) {
	clean := counting + "x lnN 1.1 - 0.9/1.2\n"
	want := mustRead(t, "card.txt", clean)
	for name, text := range map[string]string{
		"Windows":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"old Mac":            strings.ReplaceAll(clean, "\n", "\r"),
		"tabs":               strings.ReplaceAll(clean, " ", "\t"),
		"no-break spaces":    strings.ReplaceAll(clean, " ", "\u00a0"),
		"comments and rules": strings.ReplaceAll(clean, "\n", " # 1 2\n\n  =====\n-- part --\n  "),
		"title and counts":   "Simple shape analysis\nimax 2 channels\njmax 1\nkmax *\n" + clean,
		"letter case":        strings.NewReplacer("observation", "Observation", "rate", "RATE", "lnN", "lnn").Replace(clean),
		"en dash":            strings.Replace(clean, " - ", " – ", 1),
		"numbers first":      strings.Replace(clean, "s b b\nprocess 0 1 1", "-2 3 1\nprocess s b b", 1),
		"one bin line":       strings.Replace(clean, "bin A B\n", "", 1),
		"fake shapes":        "shapes * * FAKE\n" + clean,
	} {
		if got := mustRead(t, "card.txt", text); !Matches([]byte(text)) || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
	for _, other := range []string{"process: ttbar\n", "low high\n1 2\n", "<Combination>", ""} {
		if Matches([]byte(other)) {
			t.Errorf("%q is taken for a datacard", other)
		}
	}
}

func TestNotes(t *testing.T) {
	for lines, mention := range map[string]string{
		"x lnN - - 1.1 1.2":                    "4 entries for 3 columns",
		"x shape - - 1":                        "no histogram",
		"typo param 0 1":                       `depends on "typo"`,
		"x flatParam":                          `depends on "x"`,
		"* autoMCStats 0":                      "no histograms",
		"k rateParam A b 1\nk rateParam B b 2": "different definition on line 7",
		"x shapeU? - - 1.1":                    "Gaussian",
		"nuisance edit add b(|b) * x lnN 1.1\nnuisance edit add |s * x lnN 1.1": `misses "s"`,
		"nuisance edit drop * * x": "matches nothing",
	} {
		if notes := mustRead(t, "card.txt", counting+lines).Notes; !strings.Contains(strings.Join(notes, "\n"), mention) {
			t.Errorf("%q gives the notes %q, want a mention of %q", lines, notes, mention)
		}
	}
}

func TestFaultyStatements(t *testing.T) {
	for lines, mention := range map[string]string{
		"x":                             "stands alone",
		"x lnN 1.1 -":                   "2 entries for 3 columns",
		"x lnN 1,1 - -":                 "decimal point",
		"x lnN nan - -":                 "finite",
		"x lnN -1.1 - -":                "negative",
		"x lnN 0/1.1 - -":               "above zero",
		"x lnM 1.1 - -":                 `"lnN"`,
		"x gmN 4 - 1 -":                 "must agree",
		"x gmN 4.5 - 1 -":               "whole number",
		"x gmM 0.1 0.2 -":               "same relative error",
		"x constr @0":                   "constr",
		"x param 1 0.1/+0.2":            "two as in",
		"x param 1 0":                   "above zero",
		"r lnN 1.1 - -":                 "signal strength",
		"x extArg w.root:ws":            "no file",
		"x rateParam C b 1":             `no channel matches "C"`,
		"x rateParam A c* 1":            `no process matches "c*"`,
		"x rateParam A b 9 [0,5]":       "outside its range",
		"x rateParam A b 1 [5,0]":       "not a range",
		"x rateParam A b @0 y":          `argument "y"`,
		"x rateParam A b @1 r":          "@1",
		"x rateParam A b @0 x":          "refers to itself",
		"x rateParam A b log(@0-1) r":   "-Inf",
		"x rateParam A b 1/2*@0 r":      "divides integers",
		"g group = y":                   `no parameter "y"`,
		"g group += r":                  "not defined yet",
		"* autoMCStats 0 0 3":           "hist-mode",
		"nuisance edit swap":            "verbs",
		"nuisance edit drop b A x":      "ifexists",
		"nuisance edit drop ( A x":      "regular expression",
		"nuisance edit rename x y":      `called "x"`,
		"nuisance edit add b A x":       "needs the arguments",
		"nuisance edit freeze x":        "ifexists",
		"nuisance edit flip * * x":      "p2n",
		"nuisance edit add b A x gmN 1": "must be an lnN",
	} {
		wantError(t, "card.txt", counting+lines, "line 7: ", mention)
	}
	wantError(t, "card.txt", counting+"j rateParam A b 1\nk rateParam B b 1 [0,2]\nk rateParam A b 1 [0,5]", "line 9: ", "another range on line 8")
	for lines, mention := range map[string]string{
		"x lnU - 2 -":                             "another constraint",
		"nuisance edit add s A x lnN 1.2":         "addq or overwrite",
		"nuisance edit add s A x lnN 0.8 addq":    "opposite directions",
		"nuisance edit changepdf x shape":         "cannot become",
		"nuisance edit merge * * x x":             "into itself",
		"nuisance edit add b A templates shape 1": "line of its own",
	} {
		wantError(t, "card.txt", counting+"x lnN 1.1 - -\n"+lines, "line 8: ", mention)
	}
}

func TestFaultyHeaders(t *testing.T) {
	for _, c := range [][3]string{
		{"bin A B", "imax 3\nbin A B", "line 1: imax is 3"},
		{"bin A B", "jmax 2\nbin A B", "line 1: jmax is 2"},
		{"bin A B", "kmax 1\nbin A B", "line 1: kmax is 1"},
		{"bin A B", "bin A C", `channel "B" has a rate but no observation`},
		{"bin A B", "bin A A", "two observations"},
		{"observation 25 90", "observed 25 90", `line 2: "observed"`},
		{"25 90", "25", "1 observations for 2 channels"},
		{"25 90", "25 -1", "line 2: channel \"B\" observes -1"},
		{"s b b", "s b", "line 4: it has 2 processes"},
		{"s b b\nprocess 0", "b b b\nprocess 1", "two columns"},
		{"0 1 1", "0 1 0", "a signal in one channel"},
		{"0 1 1", "x y z", "whole numbers"},
		{"5 20 100", "5 20", "line 6: it has 2 rates"},
		{"5 20 100", "5 20 0", `channel "B" has no process`},
		{"5 20 100", "5 20 -1", "no histogram"},
		{"rate 5 20 100\n", "", "no rate line"},
		{"rate", "x lnN 1.1 - -\nrate", "line 6: this lnN line stands above"},
	} {
		wantError(t, "card.txt", strings.Replace(counting, c[0], c[1], 1), c[2])
	}
}
