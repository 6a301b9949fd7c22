package datacard

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go-hep.org/x/hep/groot/rhist"
	"go-hep.org/x/hep/groot/riofs"
	"go-hep.org/x/hep/hbook"

	"github.com/wilks-hep/wilks/internal/likelihood"
	"github.com/wilks-hep/wilks/model"
)

// counting has 6 lines. Its columns are s and b in channel A, and b in channel B.
const counting = `bin A B
observation 25 90
bin A A B
process s b b
process 0 1 1
rate 5 20 100
`

type point = map[string]float64

// A template has a sum and a variance for each bin. Without variances they equal the sums' sizes.
type template struct{ sums, variances []float64 }

func sums(values ...float64) template { return template{sums: values} }

// writeTemplates makes t.root in a new folder, and returns the path of a card beside it.
func writeTemplates(tb testing.TB, templates map[string]template) string {
	tb.Helper()
	folder := tb.TempDir()
	file, err := riofs.Create(filepath.Join(folder, "t.root"))
	if err != nil {
		tb.Fatal(err)
	}
	for name, t := range templates {
		h := hbook.NewH1D(len(t.sums), 0, float64(len(t.sums)))
		for i, sum := range t.sums {
			cell := &h.Binning.Bins[i].Dist.Dist
			cell.SumW, cell.SumW2 = sum, math.Abs(sum)
			if t.variances != nil {
				cell.SumW2 = t.variances[i]
			}
		}
		if err := riofs.Dir(file).Put(name, rhist.NewH1DFrom(h)); err != nil {
			tb.Fatal(err)
		}
	}
	if err := file.Close(); err != nil {
		tb.Fatal(err)
	}
	return filepath.Join(folder, "card.txt")
}

// read reads one card.
func read(path string, text []byte, mass string) (*model.Model, error) {
	var r Reader
	defer r.Close()
	models, err := r.Read([]Source{{path, text}}, Options{Mass: mass})
	if err != nil {
		return nil, err
	}
	return models[0], nil
}

func mustRead(t *testing.T, path, text string) *model.Model {
	t.Helper()
	m, err := read(path, []byte(text), "125.0")
	if err == nil {
		err = m.Validate()
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// wantYields compares every bin's expected total, with the parameters at a point or else at their starts.
func wantYields(t *testing.T, m *model.Model, at point, want ...float64) {
	t.Helper()
	compiled, err := new(likelihood.Compiler).Compile(m)
	if err != nil {
		t.Fatal(err)
	}
	x, moved := make([]float64, len(m.Parameters)), 0
	for i, p := range compiled.Parameters {
		x[i] = p.Init
		if value, ok := at[p.Name]; ok {
			x[i], moved = value, moved+1
		}
	}
	if moved != len(at) {
		t.Fatalf("the model lacks one of %v: it has %+v", at, m.Parameters)
	}
	if got := compiled.NewObjective().Means(nil, x); !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-10 }) {
		t.Errorf("at %v the yields are %v, want %v", at, got, want)
	}
}

func parameter(t *testing.T, m *model.Model, name string) model.Parameter {
	t.Helper()
	i := slices.IndexFunc(m.Parameters, func(p model.Parameter) bool { return p.Name == name })
	if i < 0 {
		t.Fatalf("there is no parameter %q among %+v", name, m.Parameters)
	}
	return m.Parameters[i]
}

func wantError(t *testing.T, path, text string, mentions ...string) {
	t.Helper()
	_, err := read(path, []byte(text), "")
	for _, mention := range append(mentions, "card.txt: ") {
		if err == nil || !strings.Contains(err.Error(), mention) {
			t.Errorf("the error is %v, want a mention of %q, for\n%s", err, mention, text)
		}
	}
}

// step is the smooth step of Combine's interpolations.
func step(x float64) float64 {
	x = min(max(x, -1), 1)
	return (15*x - 10*x*x*x + 3*x*x*x*x*x) / 8
}

// asymmetric is the factor of an lnN written down/up.
func asymmetric(down, up, t float64) float64 {
	return math.Exp(t / 2 * (math.Log(up/down) + step(2*t)*math.Log(up*down)))
}
