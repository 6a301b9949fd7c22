package table

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func sample() Table {
	return Table{
		{Name: "m", Unit: "GeV", Independent: true, Values: []float64{0, 100, 250.5}},
		{Name: "region", Independent: true, Text: []string{"=1+1", "SR_a", "100-200"}},
		{Name: "yield", Values: []float64{12.345, 2, 0}, Down: []float64{1.5, 0.25, 0}, Up: []float64{1.5, 0.5, 0}},
		{Name: "p0", TeX: "$p_0$", Values: []float64{0.123456, 1e-7, math.NaN()}},
	}
}

func awkwardTexts() []string {
	return []string{`\input{secrets}`, "[1cm]", "*", "a & b % c # d_e ^^5c ~ $", "<script>|", "a--b", "μ → ℓν fb⁻¹", "yes", "null", "1e3", ": {\"\n\t\x1b\u2028"}
}

func encoded(t *testing.T, table Table, path string) string {
	t.Helper()
	data, err := table.Encode(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestCSV(t *testing.T) {
	want := `m [GeV],region,yield,yield_error_down,yield_error_up,p0
0,'=1+1,12.345,1.5,1.5,0.123456
100,SR_a,2,0.25,0.5,1e-07
250.5,100-200,0,0,0,
`
	if got := encoded(t, sample(), "a.CSV"); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestHEPData(t *testing.T) {
	want := `independent_variables:
- header: {name: "m", units: "GeV"}
  values:
  - {value: 0}
  - {value: 100}
  - {value: 250.5}
- header: {name: "region"}
  values:
  - {value: "=1+1"}
  - {value: "SR_a"}
  - {value: "100–200"}
dependent_variables:
- header: {name: "yield"}
  values:
  - {value: 12.345, errors: [{symerror: 1.5}]}
  - {value: 2, errors: [{asymerror: {minus: -0.25, plus: 0.5}}]}
  - {value: 0}
- header: {name: "$p_0$"}
  values:
  - {value: 0.123456}
  - {value: 1.0e-07}
  - {value: "-"}
`
	if got := encoded(t, sample(), "a.yaml"); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestHEPDataKeepsText(t *testing.T) {
	var file map[string][]struct{ Values []struct{ Value any } }
	if err := yaml.Unmarshal([]byte(encoded(t, Table{{Text: awkwardTexts()}}, "a.yml")), &file); err != nil {
		t.Fatal(err)
	}
	for i, want := range awkwardTexts() {
		if got := file["dependent_variables"][0].Values[i].Value; !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v, want %q", got, want)
		}
	}
}

func TestLaTeXNumbers(t *testing.T) {
	for want, v := range map[string][3]float64{
		`$12.3 \pm 1.5$`: {12.345, 1.5, 1.5}, `$2.00^{+0.50}_{-0.25}$`: {2, 0.25, 0.5}, `$0.0^{+1.8}_{-0.0}$`: {0, 0, 1.84},
		`$0.00 \pm 0.10$`: {-1e-9, 0.0999, 0.0999}, `$(3.20 \pm 0.41) \times 10^{-5}$`: {3.2e-5, 4.1e-6, 4.1e-6},
		`$12346 \pm 111$`: {12345.6, 111, 111}, `$1.00^{+\infty}_{-0.50}$`: {1, 0.5, math.Inf(1)},
		`$0.1235$`: {0.123456}, `$123457$`: {123456.7}, `$2.867 \times 10^{-7}$`: {2.8665e-7 + 1e-12}, `$1 \times 10^{-300}$`: {1e-300},
		`$0$`: {}, `$-\infty$`: {math.Inf(-1)}, `--`: {math.NaN()},
	} {
		if got := (Column{Values: v[:1], Down: v[1:2], Up: v[2:]}).latexCell(0); got != want {
			t.Errorf("%v: got %s, want %s", v, got, want)
		}
	}
}

func TestLaTeXText(t *testing.T) {
	for text, want := range map[string]string{
		`\input{a_b}`: `\textbackslash{}input\{a\_b\}`, "[5%]": `{[}5\%]`, "μ < 1\n": `$\mu$ $<$ 1 `, "^^5c": `\textasciicircum{}\textasciicircum{}5c`,
	} {
		if got := latexText(text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestLaTeXCompiles(t *testing.T) {
	if _, err := exec.LookPath("pdflatex"); err != nil {
		t.Skip(err)
	}
	document := `\documentclass{article}\begin{document}` + encoded(t, sample(), ".tex") + "\n" +
		encoded(t, Table{{Name: "a_b", Unit: "%", Text: awkwardTexts()}}, ".tex") + `\end{document}`
	cmd := exec.Command("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex")
	cmd.Dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(cmd.Dir, "paper.tex"), []byte(document), 0o600); err != nil {
		t.Fatal(err)
	}
	if log, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, log)
	}
}

func TestBadTablesWriteNothing(t *testing.T) {
	one := []float64{1}
	for name, table := range map[string]Table{
		"format.txt": sample(), "empty.csv": {}, "ragged.csv": {{Values: one}, {}}, "half.tex": {{Values: one, Up: one}},
		"band.csv": {{Values: one, BandLow: one}}, "coordinates.yaml": {{Values: one, Independent: true}},
	} {
		path := filepath.Join(t.TempDir(), name)
		err := table.Save(path)
		if _, absent := os.Stat(path); err == nil || absent == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
