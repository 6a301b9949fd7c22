package cli

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/infer"
)

// Two of its backgrounds share a systematic, and the third has one of its own.
const styledAnalysis = `version: 1
channels:
  - {name: SR, data: [150, 80]}
backgrounds:
  - {name: WW, histogram: [40, 20], weighted: true}
  - {name: top, histogram: [70, 30], weighted: true}
  - {name: WZ, histogram: [30, 10], weighted: true}
signal: {name: zprime, histogram: [2, 20], weighted: true}
systematics:
  - {name: bosons, rate: 10%, samples: [WW, WZ]}
  - {name: tops, rate: 20%, samples: [top]}
style:
  title: From the file
  status: Internal
  samples:
    - {name: 'W*', label: '$VV$'}
    - {name: top, label: '\input{x}'}
    - {name: zprime, overlay: true}
`

func written(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestStyleOfAnAnalysisFile(t *testing.T) {
	analysis := tempFile(t, "analysis.yaml", styledAnalysis)
	figure, table := filepath.Join(t.TempDir(), "f.svg"), filepath.Join(t.TempDir(), "t.tex")
	var r infer.FitResult
	wilks(t, "fit", analysis, "--method", "asymptotic", "--json", "--title", "From the flag", "--style", "status: Preliminary", "--plot-prefit", figure, "--table-yields", table).decode(&r)

	// Fully correlated errors add up, where independent ones would add in quadrature.
	for _, p := range []infer.Prediction{r.Yields[0].PreFit, r.Yields[0].PostFit} {
		ww, wz := p.Samples[1], p.Samples[3]
		if len(p.Groups) != 1 || math.Abs(p.Groups[0].Sum-ww.Sum-wz.Sum)+math.Abs(p.Groups[0].SumError-ww.SumError-wz.SumError)+
			math.Abs(p.Groups[0].Errors[1]-ww.Errors[1]-wz.Errors[1]) > 1e-9 {
			t.Errorf("%+v is not the sum of %+v and %+v", p.Groups, ww, wz)
		}
	}
	for path, texts := range map[string][]string{
		figure: {"From the flag", "Preliminary", ">VV<", "Data / Bkg."},
		table:  {`SR & {$VV$} & $100.0 \pm 9.5$`, `\textbackslash{}input`}, // (1.1 - 1/1.1) / 2 = 9.5%
	} {
		for _, text := range texts {
			if !strings.Contains(written(t, path), text) {
				t.Errorf("no %q in:\n%s", text, written(t, path))
			}
		}
	}

	wilks(t, "limit", tempFile(t, "a.yaml", strings.Replace(styledAnalysis, "name: top, label", "name: tpo, label", 1))).
		fails(exitFailed, `a.yaml: line 17: no sample matches "tpo"; did you mean "top"`)
	wilks(t, "limit", tempFile(t, "a.yaml", styledAnalysis+"  legned: top\n")).fails(exitFailed, `a.yaml: line 19: style has no key "legned"; did you mean "legend"`)
}

func TestUnitsOfTextAndTables(t *testing.T) {
	const resonance = "../../examples/resonance/analysis.yaml" // whose table gives 424.1 fb at 400 GeV
	csv, tex := filepath.Join(t.TempDir(), "t.csv"), filepath.Join(t.TempDir(), "t.tex")
	for units, want := range map[string][5]string{
		"GeV":    {"Limit [fb]", "cross_section [pb]", ",0.4241", "[fb]", "$424.1$"},
		"TeV,ab": {"Limit [ab]", "cross_section [ab]", "\n400,0.4,", "mass [TeV]", "$424100$"},
	} {
		wilks(t, "grid", resonance, "--where", "mass=400", "--method", "asymptotic", "--units", units, "--table", csv, "--table", tex).succeeds(want[0])
		for i, path := range []string{csv, csv, tex, tex} {
			if !strings.Contains(written(t, path), want[i+1]) {
				t.Errorf("%s: no %q in:\n%s", units, want[i+1], written(t, path))
			}
		}
	}
}
