package load_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/hist"
	"github.com/wilks-hep/wilks/load"
	"github.com/wilks-hep/wilks/model"
)

// loadBeside loads an analysis file, given without its first line, that lies beside a file called "in".
func loadBeside(t *testing.T, in, analysis string) error {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{"in": in, "analysis.yaml": "version: 1\n" + analysis} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	_, err := load.Model(filepath.Join(dir, "analysis.yaml"), load.Options{})
	return err
}

func expectRefusal(t *testing.T, name string, err error, want string) {
	t.Helper()
	if want == "" && err != nil || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
		t.Errorf("%q gave %v, want %q", name, err, want)
	}
}

func TestColumnsNamedAfterASample(t *testing.T) {
	const top = "channels: [{name: SR}]\nbackgrounds:\n- {name: top, weighted: true, histogram: 'in:{sample}'}\n"
	for _, c := range [][3]string{
		{"top,top_btag\n100,8", top, `other yields: "top_btag";`},
		{"Top [events],TOP b-tag\n100,8", top, "other yields"},
		{"top,top_btag\n100,8", strings.Replace(top, "}'", "}:nominal'", 1), ""},
		{"top,top_btag\n100,8", top + "- {name: top_btag, weighted: true, histogram: 'in:{sample}'}", ""},
		{"top,top_btag\n100,108", top + "systematics: [{name: b, shape: {up: 'in:{sample}_btag'}}]", ""},
		{"top,top_btag,top_ctag\n100,108,103", top + "systematics: [{name: b, shape: {up: 'in:{sample}_btag'}}]", `other yields: "top_ctag";`},
		{"top,k_factor\n100,1.3", top, `other yields: "k_factor";`},
		{"top,wjets,wjets_btag\n100,50,8", top, ""},
		{"top,data,data_btag\n100,99,8", strings.Replace(top, "SR}", "SR, data: 'in:data'}", 1), ""},
		{"top,top_btag\n100,0", top, ""},
		{"top,top_btag,top_btag_error\n100,8,1", top, ""},
		{"top,top_single,top_pair\n100,8,92", top, ""},
		{"top,top_173,top_CR,top_postfit,topology\n100,8,9,101,2", top, ""},
	} {
		expectRefusal(t, c[0], loadBeside(t, c[0], c[1]), c[2])
	}
}

func TestOtherEventWeightsInYODA(t *testing.T) {
	counter := func(name string, sum float64) string {
		return fmt.Sprintf("BEGIN YODA_COUNTER_V2 %s\n---\n%g 1 5\nEND YODA_COUNTER_V2\n", name, sum)
	}
	file := counter("/A/n", 10) + counter("/A/n[MUR2]", 9) + counter("/A/n[PDF1]", 11) + counter("/_EVTCOUNT", 50) + counter("/_EVTCOUNT[MUR2]", 45)
	const head = "luminosity: 1 /pb\nchannels: [{name: SR}]\nbackgrounds:\n- {name: b, cross_section: 1 pb, generated: {histogram: 'in:/_EVTCOUNT', bin: 1}, "
	for rest, want := range map[string]string{
		"histogram: 'in:/A/n'}":         `"[MUR2]" and "[PDF1]"`,
		"histogram: 'in:/A/n:nominal'}": "",
		"histogram: 'in:/A/n[MUR2]'}":   "",
		"histogram: 'in:/A/n'}\nsystematics: [{name: scale, shape: {up: 'in:A/n[MUR2]'}}]": "",
	} {
		expectRefusal(t, rest, loadBeside(t, file, head+rest), want)
	}
	same := counter("/A/n", 10) + counter("/A/n[Default]", 10) + counter("/_EVTCOUNT", 50)
	expectRefusal(t, "equal weights", loadBeside(t, same, head+"histogram: 'in:/A/n'}"), "")
}

func TestWeightedDataNeedAnEnding(t *testing.T) {
	const rest = "'}]\nbackgrounds: [{name: b, weighted: true, histogram: 'in:b'}]"
	for spec, want := range map[string]string{"in:data": "weighted or scaled", "in:data:poisson": ""} {
		expectRefusal(t, spec, loadBeside(t, "b,data,data_error\n100,150,39", "channels: [{name: SR, data: '"+spec+rest), want)
	}
}

func TestBackgroundErrorOfTheOverflow(t *testing.T) {
	path := filepath.Join(t.TempDir(), "error.yoda")
	const text = "BEGIN YODA_HISTO1D_V2 /e\n---\nOverflow Overflow 4 0\n0 1 3 0\nEND YODA_HISTO1D_V2\n"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	var r load.Reader
	options := model.RegionOptions{Binning: hist.Binning{Overflow: true}}
	if err := r.BackgroundError(path, []*hist.Histogram{{Sums: []float64{9}}}, &options); err != nil || !slices.Equal(options.BackgroundError, []float64{5}) {
		t.Errorf("got %v, %v", options.BackgroundError, err)
	}
}
