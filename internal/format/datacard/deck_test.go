package datacard

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/model"
)

// control has 6 lines and no signal. Its one column is b in channel C.
const control = "bin C\nobservation 50\nbin C\nprocess b\nprocess 1\nrate 40\n"

func joinSources(o Options, sources ...Source) (*model.Model, error) {
	r := Reader{Beside: true}
	defer r.Close()
	models, err := r.Read(sources, o)
	if err != nil {
		return nil, err
	}
	var parts []model.Part
	for i, m := range models {
		parts = append(parts, model.Part{Model: m, Name: sources[i].Path})
	}
	return model.Combine(parts, model.CombineOptions{Separate: o.Separate})
}

// joinTwo joins the cards counting and control, with some more lines in each.
func joinTwo(a, b string, separate ...string) (*model.Model, error) {
	return joinSources(Options{Separate: separate}, Source{"a.txt", []byte(counting + a)}, Source{"b.txt", []byte(control + b)})
}

func TestWhatSpansCardsAndWhatDoesNot(t *testing.T) {
	for _, c := range []struct {
		name, a, b string
		at         point
		want       []float64
	}{
		{"a nuisance", "x lnN - 1.1 -", "x lnN 1.5", point{"x": 1}, []float64{27, 100, 60}},
		{"a wildcard", "k rateParam * b 1", "", point{"k": 2}, []float64{45, 200, 40}},
		{"a formula's argument", "f rateParam A b @0*@0 k", "k rateParam C b 1", point{"k": 2}, []float64{85, 100, 80}},
		{"the first rateParam", "k rateParam B b 2", "k rateParam C b 3", nil, []float64{25, 200, 80}},
		{"the last extArg", "f rateParam B b @0 e\ne extArg 2", "e extArg 3", nil, []float64{25, 300, 40}},
		{"drop", "x lnN - 1.1 -\nnuisance edit drop * * x", "x lnN 1.5", point{"x": 1}, []float64{25, 100, 60}},
		{"rename in channels", "x lnN - 1.1 -\nnuisance edit rename * * x y", "x lnN 1.5", point{"y": 1}, []float64{27, 100, 40}},
		{"rename", "x lnN - 1.1 -\nnuisance edit rename x y", "x lnN 1.5", point{"y": 1}, []float64{27, 100, 60}},
		{"rename of another's", "y lnN - 1.1 -\nnuisance edit rename x y", "x lnN 1.5", point{"y": 1}, []float64{27, 100, 60}},
		{"changepdf", "nuisance edit changepdf x trG", "x lnN 1.5", point{"x": 1}, []float64{25, 100, 40 * (1 + math.Log(1.5))}},
		{"a line with no effect", "x lnU - - -", "x lnN 1.5", point{"x": 1}, []float64{25, 100, 60}},
	} {
		t.Run(c.name, func(t *testing.T) {
			m, err := joinTwo(c.a, c.b)
			if err != nil {
				t.Fatal(err)
			}
			wantYields(t, m, c.at, c.want...)
		})
	}
}

func TestOneCardConstrainsGroupsAndFreezesAnothersParameters(t *testing.T) {
	m, err := joinTwo("k param 1.2 0.1\ng group = x\nnuisance edit freeze y\nnuisance edit freeze n.*\nn1 rateParam A b 1",
		"k rateParam C b 1\nx lnN 1.1\ny lnN 1.2\nn2 lnN 1.3\ng group = y")
	if err != nil {
		t.Fatal(err)
	}
	k, x, y := parameter(t, m, "k"), parameter(t, m, "x"), parameter(t, m, "y")
	if k.Constraint != (model.Constraint{Shape: model.Gaussian, Observed: 1.2, Sigma: 0.1}) || k.Min != 0 ||
		!slices.Equal(slices.Concat(x.Groups, y.Groups), []string{"g", "g"}) || x.Fixed || !y.Fixed {
		t.Errorf("got %+v", m.Parameters)
	}
	if notes := strings.Join(m.Notes, "\n"); notes != "a.txt: datacard line 9: as after combineCards.py, this edit acts on b.txt too" {
		t.Errorf("the notes are %s", notes)
	}

	m, err = joinTwo("n1 rateParam A b 1\nnuisance edit freeze n.*", "n2 lnN 1.3")
	if err != nil || !parameter(t, m, "n1").Fixed || parameter(t, m, "n2").Fixed {
		t.Errorf("a pattern that matches a free parameter spares the others, but got %+v, %v", m, err)
	}
}

func TestCardsThatDisagreeAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"x lnN 1.1 - -", "x lnU 1.1", `b.txt: line 7: line 7 of a.txt gives "x" another constraint`},
		{"x param 0 1", "x param 0 2", `b.txt: line 7: line 7 of a.txt gives "x" another constraint`},
		{"f rateParam A b @0 r", "f rateParam C b 2*@0 r", `b.txt: line 7: line 7 of a.txt gives "f" another formula`},
		{"k rateParam C b 1", "", `a.txt: line 7: rateParam "k": no channel matches "C"`},
		{"", "nuisance edit freeze x", `b.txt: line 7: nuisance edit freeze: nothing above`},
		{"nuisance edit rename x y", "", `a.txt: line 7: nuisance edit rename: no nuisance`},
		{"", "g group = x", `b.txt: line 7: group "g"`},
		{"c constr r-1 0.1", "c constr r-2 0.1", `b.txt: line 7: line 7 of a.txt has another constr`},
	} {
		if _, err := joinTwo(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("got %v, want %s", err, c[2])
		}
	}
	_, err := joinSources(Options{}, Source{"a.txt", []byte(counting)}, Source{"b.txt", []byte(strings.Replace(control, "process b", "process s", 1))})
	if err == nil || !strings.Contains(err.Error(), `b.txt: process "s" is a signal in one of this card and a.txt`) {
		t.Errorf("got %v", err)
	}
}

func TestSeparateNamesKeepToTheirCards(t *testing.T) {
	m, err := joinTwo("x lnN - 1.1 -\nnuisance edit freeze x\nk param 1 0.1", "x lnU 1.5\nk rateParam C b 1", "x")
	if err != nil {
		t.Fatal(err)
	}
	if second := parameter(t, m, "x_2"); !parameter(t, m, "x_1").Fixed || second.Fixed || second.Max != 1 || parameter(t, m, "k").Constraint.Sigma != 0.1 {
		t.Errorf("got %+v", m.Parameters)
	}
}

// Both cards have a channel A and a file t.root, and so has the working directory. x is a shape in one and a log-normal in the other.
func TestJoinedCardsKeepTheirOwnTemplatesAndErrors(t *testing.T) {
	const card = "shapes * * t.root $CHANNEL/$PROCESS $CHANNEL/$PROCESS_$SYSTEMATIC\nbin A\nobservation -1\nbin A\nprocess b\nprocess 1\nrate -1\n* autoMCStats 0\n"
	write := func(nominal float64) string {
		return writeTemplates(t, map[string]template{"A/data_obs": sums(nominal, 9), "A/b": sums(nominal, 16),
			"A/b_xUp": sums(nominal+1, 15), "A/b_xDown": sums(nominal-1, 17)})
	}
	first, second := write(25), write(36)
	t.Chdir(filepath.Dir(write(49)))
	m, err := joinSources(Options{}, Source{first, []byte(card + "x shape 1")}, Source{second, []byte(card + "x lnN 1.5")})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(m.ChannelNames(), []string{"ch1_A", "ch2_A"}) {
		t.Errorf("the channels are %v", m.ChannelNames())
	}
	wantYields(t, m, point{"x": 1}, 26, 15, 54, 24)
	wantYields(t, m, point{"prop_binA_bin0_2": 1}, 25, 16, 42, 16)
}

func TestMassesAreFoundAndTheirFileIsReadOnce(t *testing.T) {
	path := writeTemplates(t, map[string]template{
		"data_obs": sums(9), "b": sums(8), "s200": sums(1), "s2200": sums(2), "s12.5": sums(3), "s212.5": sums(4), "s200_xUp": sums(1),
	})
	source := Source{path, []byte("shapes * * t.root $PROCESS$MASS\nshapes b * t.root b\nshapes data_obs * t.root data_obs\n" +
		"bin A\nobservation 9\nbin A A A\nprocess s s2 b\nprocess 0 -1 1\nrate -1 -1 8\n")}
	var r Reader
	defer r.Close()
	masses, depends, err := r.Masses(source)
	if slices.Sort(masses); err != nil || !depends || !slices.Equal(slices.Compact(masses), []string{"12.5", "200"}) {
		t.Fatalf("got %v, %v, %v", masses, depends, err)
	}
	if err := os.WriteFile(filepath.Join(filepath.Dir(path), "other"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	// The path now leads to an empty file, so only what is open already can be read.
	if err := os.Rename(filepath.Join(filepath.Dir(path), "other"), filepath.Join(filepath.Dir(path), "t.root")); err != nil {
		t.Fatal(err)
	}
	for mass, want := range map[string]float64{"200.0": 11, "12.5": 15} {
		models, err := r.Read([]Source{source}, Options{Mass: mass})
		if err != nil {
			t.Fatal(err)
		}
		wantYields(t, models[0], nil, want)
	}
}

func TestEveryFormOfConstr(t *testing.T) {
	const defined = counting + "p rateParam A b 3\nq rateParam B b 1\nf rateParam A s 2*@0 q\nw extArg 0.5 [const]\n"
	for _, line := range []string{
		"p-q 0.5", "p-q delta[0.5]", "p-q p,q 0.5", "@1-@0 q,p 0.5", "p-q {p,q} delta[0.5]", "p-q w",
		"@3*(@0-@1+@2) p,q,zero[0.],two[2] 1", "p-f/2 5e-1", "TMath::Abs(q-p) 0.5",
	} {
		m := mustRead(t, "card.txt", "kmax 1\n"+defined+"c constr "+line)
		pull := (&model.Sample{Formulas: []model.Formula{m.Penalties[0].Formula}}).Scale(func(name string) float64 { return parameter(t, m, name).Init })
		if pull /= m.Penalties[0].Sigma; len(m.Penalties) != 1 || pull != 4 {
			t.Errorf("%s: the pull is %g in %+v, want (3 - 1)/0.5", line, pull, m.Penalties)
		}
	}
	for line, mention := range map[string]string{
		"p-q": "write NAME constr", "p - q 0.5": "write NAME constr", "p-q 0": "above zero", "p-q p": "must be a constant",
		"p-q d[0.1,0,1]": "neither a name", "p-q p 0.5": `"q"`, "p-q w[0.7]": "otherwise", "@0-@1 0.5": "names no parameter",
	} {
		wantError(t, "card.txt", defined+"c constr "+line, "line 11", mention)
	}
	if m, err := joinTwo("c constr r-1 0.1", "c constr r-1 0.1"); err != nil || len(m.Penalties) != 1 {
		t.Errorf("a line in both cards counts once, but got %+v, %v", m, err)
	}
}

func FuzzJoin(f *testing.F) {
	f.Add("x lnN - 1.1 -\nnuisance edit rename x y\nk param 1 0.1\nc constr @0-k r,k d[0.1]", "x lnN 1.5\nk rateParam C b 1\nnuisance edit freeze y", false)
	f.Add("f rateParam A b @0*@0 k\ng group = x\nnuisance edit changepdf x trG", "k rateParam C b 1\nx lnN 1.2\nc constr k-f {k,f} 2", true)
	f.Fuzz(func(t *testing.T, a, b string, separate bool) {
		if strings.Contains(strings.ToLower(a+b), "shapes") {
			t.Skip("it may name a file outside the test's folder")
		}
		var patterns []string
		if separate {
			patterns = []string{"x"}
		}
		if m, err := joinTwo(a, b, patterns...); err == nil {
			_ = m.CheckPenalties() // It may await parameters, but must not panic.
		} else if strings.Contains(err.Error(), "defines no parameter") {
			t.Errorf("the model is inconsistent: %v", err)
		}
	})
}
