package datacard

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/model"
)

// shaped has 7 lines, and the processes s and b in one channel.
const shaped = `shapes * * t.root $PROCESS $PROCESS_$SYSTEMATIC
bin A
observation -1
bin A A
process s b
process 0 1
rate -1 -1
`

func twoBins(tb testing.TB) string {
	return writeTemplates(tb, map[string]template{
		"data_obs": {[]float64{33, 12}, []float64{math.NaN(), 12}},
		"s":        sums(1, 3),
		"b":        sums(30, 10),
		"b_xUp":    sums(30, 20), // 24 and 16, times 1.25
		"b_xDown":  sums(28, 4),  // 35 and 5, times 0.8
		"b_yUp":    sums(32, 8.02),
		"b_yDown":  sums(29, 11),
		"b_zUp":    sums(1, 2, 3),
		"b_zDown":  sums(1, 2, 3),
		"b_eUp":    sums(0, 0),
		"b_eDown":  sums(30, 10),
		"A/s125":   sums(2, 2),
		"other":    sums(7, 7),
		"empty":    sums(0, 0),
		"negative": sums(12, -2),
		"long":     sums(1, 2, 3),
	})
}

// shift is Combine's vertical morph at x, with the smooth region |x| < region.
func shift(down, up, x, region float64) float64 {
	return x / 2 * (up - down + step(x/region)*(up+down))
}

func TestShape(t *testing.T) {
	path := twoBins(t)
	m := mustRead(t, path, shaped+"x shape - 1")
	if p := parameter(t, m, "x"); p.Customary != [2]float64{-4, 4} || p.Max != math.Inf(1) || !slices.Equal(m.Channels[0].Data, []float64{33, 12}) {
		t.Errorf("got %+v with the data %v", p, m.Channels[0].Data)
	}
	wantYields(t, m, point{"x": 1}, 31, 23)
	wantYields(t, m, point{"x": -1}, 29, 7)
	k := asymmetric(0.8, 1.25, 0.3)
	wantYields(t, m, point{"x": 0.3}, 1+k*(30+shift(5, -6, 0.3, 1)), 3+k*(10+shift(-5, 6, 0.3, 1)))

	// At -3 the bins are 45 and -5. The second is clipped, and only autoMCStats leaves it at that.
	wantYields(t, m, point{"x": -3}, 1+40*0.512, 3)
	wantYields(t, mustRead(t, path, shaped+"x shape - 1\nA autoMCStats -1"), point{"x": -3}, 1+45*0.512, 3)
	wantYields(t, mustRead(t, path, shaped+"x shape - 1\nA autoMCStats -1 0 2"), point{"x": -0.5}, 31+shift(-2, 0, -0.5, 1), 13+shift(-6, 10, -0.5, 1))
	wantYields(t, mustRead(t, path, shaped+"x shape - 1\nnuisance edit rename b A x w"), point{"w": 1}, 31, 23)
	wantYields(t, mustRead(t, path, shaped+"x shape? 2 1"), point{"x": 1}, 32, 26)
}

// The scale 0.5 of x also narrows the smooth region of y, whose change of 0.05% in the integral is dropped.
func TestScaledShapes(t *testing.T) {
	m := mustRead(t, twoBins(t), shaped+"x shape - 0.5\ny shape - 1")
	k := asymmetric(math.Sqrt(0.8), math.Sqrt(1.25), 0.4)
	moved := shift(5, -6, 0.2, 0.5) + shift(-1, 32*40/40.02-30, -0.3, 0.5)
	wantYields(t, m, point{"x": 0.4, "y": -0.3}, 1+k*(30+moved), 3+k*(10-moved))
}

func TestShapeN(t *testing.T) {
	m := mustRead(t, twoBins(t), shaped+"x shapeN - 0.5")
	first := 30 * math.Exp(shift(math.Log(35.0/30), math.Log(24.0/30), -0.4, 0.5))
	second := 10 * math.Exp(shift(math.Log(5.0/10), math.Log(16.0/10), -0.4, 0.5))
	k := math.Pow(0.8, 0.4) * 40 / (first + second)
	wantYields(t, m, point{"x": -0.8}, 1+k*first, 3+k*second)
}

func TestTemplateChoiceAndNormalisation(t *testing.T) {
	path := twoBins(t)
	for _, c := range []struct {
		rates, lines  string
		first, second float64
	}{
		{"-1 -1", "shapes s * t.root $CHANNEL/$PROCESS$MASS", 32, 12},
		{"-1 -1", "shapes s * t.root other\nshapes * A t.root $PROCESS", 31, 13},
		{"-1 -1", "shapes s A t.root other\nshapes * A t.root $PROCESS", 37, 17},
		{"4 40.2", "", 31.15, 13.05},
		{"4 40.2", "* autoMCStats 0", 31, 13},
		{"4 0", "shapes b A t.root absent", 1, 3},
		{"4 -1", "shapes b A t.root empty", 1, 3},
		{"4 10", "shapes b A t.root negative", 11, 3},
		{"4 10", "shapes b A t.root negative\n* autoMCStats 0", 13, 3},
		{"4 40", "n gmN 4 - 10", 1 + 37.5, 3 + 12.5},
		{"4 40", "n gmN 4 - 10.2\n* autoMCStats 0", 1 + 37.5, 3 + 12.5},
	} {
		t.Run(c.lines, func(t *testing.T) {
			text := strings.Replace(shaped, "rate -1 -1", "rate "+c.rates, 1) + c.lines
			wantYields(t, mustRead(t, path, text), point{}, c.first, c.second)
		})
	}
}

func TestCountingChannelInShapeCard(t *testing.T) {
	text := "shapes * A t.root $PROCESS\nshapes * B FAKE\n" + strings.NewReplacer("25 90", "45 90", "5 20", "4 40").Replace(counting)
	wantYields(t, mustRead(t, twoBins(t), text), point{}, 31, 13, 100)
}

func TestAutoMCStats(t *testing.T) {
	// The background has 100, 4, no and under 1 effective events in the four bins.
	path := writeTemplates(t, map[string]template{
		"data_obs": sums(1, 1, 1, 1),
		"s":        {[]float64{4, 10, 5, 0}, []float64{1, 1, 1, 0}},
		"b":        {[]float64{20, 6, 0, 1}, []float64{4, 9, 0, 4}},
	})
	m := mustRead(t, path, shaped+"k rateParam A b 1\n* autoMCStats 4")
	var names []string
	for _, p := range m.Parameters[2:] {
		names = append(names, strings.TrimPrefix(p.Name, "prop_binA_"))
	}
	if want := []string{"bin0", "bin1_s", "bin1_b", "bin3_b"}; !slices.Equal(names, want) {
		t.Fatalf("the parameters are %q, want %q", names, want)
	}
	if got, want := parameter(t, m, "prop_binA_bin1_b").Constraint, (model.Constraint{Shape: model.Poisson, Observed: 4, Tau: 4}); got != want {
		t.Errorf("the constraint is %+v, want %+v", got, want)
	}
	at := point{"r": 3, "k": 2, "prop_binA_bin0": 1, "prop_binA_bin1_s": -1, "prop_binA_bin1_b": 1.5, "prop_binA_bin3_b": 0.5}
	wantYields(t, m, at, 52+math.Hypot(3, 4), 3*(10-1)+2*6*1.5, 15, 2*(1+0.5*2))

	withSignal := mustRead(t, path, shaped+"* autoMCStats 4 1")
	wantYields(t, withSignal, point{"prop_binA_bin1": 1, "prop_binA_bin2": 1}, 24, 16+math.Sqrt(10), 6, 1)

	// Where the background starts at a tenth, the second bin is mostly signal, with 103 effective events.
	scaled := mustRead(t, path, shaped+"k rateParam A b 0.1\n* autoMCStats 100 1")
	wantYields(t, scaled, point{"prop_binA_bin1": 1}, 6, 10.6+math.Sqrt(1.09), 5, 0.1)
}

func TestFaultyTemplates(t *testing.T) {
	path := twoBins(t)
	for lines, mention := range map[string]string{
		"shapes s A absent.root h":         `line 8: there is no file "absent.root"`,
		"shapes s A t.root othr":           `"other"`,
		"shapes s A t.root s$MASS":         "the option Mass",
		"shapes s A t.root s$YEAR":         "keyword",
		"shapes s A t.csv A:s":             "data frame",
		"shapes s A t.root other:x":        "RooWorkspace",
		"shapes s A t.root":                "line 8: write shapes",
		"shapes * * t.root other":          "line 1 gives the shapes",
		"shapes b A t.root long":           "3 bins",
		"shapes data_obs A t.root long":    "3 bins",
		"x shape 1 1":                      `no histogram "s_xUp"`,
		"x shape? - 0.9/1.1":               "one number",
		"z shape - 1":                      "3 bins",
		"e shape - 1":                      "sums to 0",
		"x shape - 1\ny shapeN - 1":        "line 9: shapeN",
		"x shape - 1\nx shape - 1":         "same parameter",
		"x shape - 1\nshapes b A t.root b": "no pattern for variations",
	} {
		wantError(t, path, shaped+lines, mention)
	}
	wantError(t, path, strings.Replace(shaped, "rate -1 -1", "rate 4 41", 1), "line 7: ", "sums to 40")
	wantError(t, path, strings.Replace(shaped, "rate -1 -1", "rate -4 40", 1), "line 7: ", "negative rate")
	wantError(t, path, strings.Replace(shaped, "observation -1", "observation 44", 1), "line 3: ", "holds 45")
	wantError(t, path, strings.Replace(shaped, "shapes * *", "shapes s *", 1), `no shapes line covers "b"`)
}

func FuzzRead(f *testing.F) {
	path := twoBins(f)
	f.Add(shaped + "x shape? 1.1 0.5\ny shape - 1\nn gmN 4 - 10\n* autoMCStats 5 1 2")
	f.Add(shaped + "x shapeN - 1\nnuisance edit rename b A x w\ng group = w\nnuisance edit freeze w")
	f.Add("imax 2\njmax *\nkmax 2\n" + counting + "x lnN 0.9/1.1 - 2\np param 1 0.1 [0,2]\nf rateParam * b @0*@1 p,g\ng rateParam A s e+1 e\ne extArg 1 [const]")
	f.Add(counting + "x lnN 2 2 -\nu unif 0 1 - - 1\nm gmM - 0.1 -\nnuisance edit add b * x lnN 1.1 addq\nnuisance edit split b A x y z 1.1 1.2\n" +
		"nuisance edit merge * * y z\nnuisance edit flip * * y p2n\nnuisance edit changepdf x trG\nnuisance edit drop s A x")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "shapes") && strings.Contains(text, "..") {
			t.Skip("it may name a file outside the test's folder")
		}
		m, err := read(path, []byte(text), "125")
		if err != nil {
			if !strings.HasPrefix(err.Error(), path+": ") {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		if err := m.Validate(); err != nil && strings.Contains(err.Error(), "defines no parameter") {
			t.Errorf("the model is inconsistent: %v", err)
		}
	})
}

// BenchmarkRead reads a card of 10 channels, each with 10 processes under 10 shapes: 2110 histograms.
func BenchmarkRead(b *testing.B) {
	flat := sums(slices.Repeat([]float64{5}, 30)...)
	templates := map[string]template{}
	var channels, bins, names, indices, lines string
	for c := range 10 {
		channels += fmt.Sprint(" c", c)
		templates[fmt.Sprintf("c%d/data_obs", c)] = flat
		for p := range 10 {
			bins, names, indices = bins+fmt.Sprint(" c", c), names+fmt.Sprint(" p", p), indices+fmt.Sprint(" ", p)
			templates[fmt.Sprintf("c%d/p%d", c, p)] = flat
			for s := range 10 {
				templates[fmt.Sprintf("c%d/p%d_s%dUp", c, p, s)], templates[fmt.Sprintf("c%d/p%d_s%dDown", c, p, s)] = flat, flat
			}
		}
		lines += fmt.Sprintf("s%d shape%s\n", c, strings.Repeat(" 1", 100))
	}
	path := writeTemplates(b, templates)
	text := fmt.Appendf(nil, "shapes * * t.root $CHANNEL/$PROCESS $CHANNEL/$PROCESS_$SYSTEMATIC\nbin%s\nobservation%s\nbin%s\nprocess%s\nprocess%s\nrate%s\n%s",
		channels, strings.Repeat(" -1", 10), bins, names, indices, strings.Repeat(" -1", 100), lines)
	for b.Loop() {
		if _, err := read(path, text, ""); err != nil {
			b.Fatal(err)
		}
	}
}

// testdata/saved.C writes the file. Combine would take the zoomed signal's rate from its second bin alone.
func TestWhatROOTSavesBesideTheBins(t *testing.T) {
	const path = "testdata/card.txt"
	card := strings.Replace(shaped, "t.root", "saved.root", 1)
	m := mustRead(t, path, card)
	wantYields(t, m, point{}, 31, 13)
	if len(m.Notes) != 1 || !strings.Contains(m.Notes[0], `"s" in channel "A" has 50% in its overflow`) {
		t.Errorf("the notes are %q", m.Notes)
	}
	wantYields(t, mustRead(t, path, card+"shapes data_obs A saved.root zoomed"), point{}, 31, 13)
	wantError(t, path, card+"shapes s A saved.root zoomed", "axis range", "sums it to 3")
	wantError(t, path, card+"shapes s A saved.root swapped", "labels differ")
	wantError(t, path, card+"shapes data_obs A saved.root swapped", "labels differ")
	wantError(t, path, card+"x shape - 1", "labels differ")
}

func TestWeightedDataAreNoted(t *testing.T) {
	const text = "shapes * * t.root $PROCESS\nbin A\nobservation -1\nbin A A\nprocess s b\nprocess 0 1\nrate -1 -1\n"
	for variance, want := range map[float64]bool{100: false, 20: false, 500: true} {
		path := writeTemplates(t, map[string]template{"s": sums(5), "b": sums(90), "data_obs": {[]float64{100}, []float64{variance}}})
		if notes := mustRead(t, path, text).Notes; (len(notes) == 1) != want {
			t.Errorf("a variance of %g gave the notes %q", variance, notes)
		}
	}
}
