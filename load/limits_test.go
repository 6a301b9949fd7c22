package load_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wilks-hep/wilks/load"
)

func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestInputPastALimitIsRefused(t *testing.T) {
	aliases := "a0: &a0 [x, x]\n"
	for i := range 40 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	const analysis, hepdata = "version: 1\n", "dependent_variables: []\n"
	for name, c := range map[string]struct{ text, want string }{
		"aliases":         {analysis + aliases, "aliases written out"},
		"aliased table":   {hepdata + aliases, "aliases written out"},
		"alias of itself": {analysis + "channels: &a [*a]", "deeper than the limit"},
		"keys":            {hepdata + numbered(2001, "k%d: 1\n"), "2000 keys"},
		"long table":      {hepdata + strings.Repeat(" ", 10<<20), "10 MiB"},
		"long XML":        {"<" + strings.Repeat(" ", 16<<20), "16 MiB"},
		"deep JSON":       {`{"channels":` + strings.Repeat("[", 101), "deeper than the limit"},
		"long list":       {`{"channels":[{"name":"a","samples":[{"data":[` + strings.Repeat("0,", 1_000_000) + "0]}]}]}", "1000000 bins"},
		"parameters": {`{"measurements":[{}],"channels":[{"name":"a","samples":[{"name":"b","data":[` + strings.Repeat("1,", 99_999) + `1],"modifiers":[` +
			numbered(21, `{"name":"f%d","type":"shapefactor"},`) + `{"name":"mu","type":"normfactor"}]}]}]}`, "2000000 parameters"},
		"items":            {`{"channels":[],"observations":[[` + strings.Repeat("0,", 2_000_000) + "0]]}", "2000000 items"},
		"words":            {"imax 1\nbin" + strings.Repeat(" a", 500_000), "500000 words"},
		"columns":          {strings.Repeat("1,", 250_000) + "1", "250000 columns"},
		"bins of channels": {analysis + "channels: [{name: a}, {name: b}]\nbackgrounds: [{name: x, weighted: true, histogram: {a: &h '" + strings.Repeat("1 ", 600_000) + "', b: *h}}]", "1000000"},
		"points":           {analysis + "channels: [{name: a}]\nbackgrounds: [{name: x, weighted: true, histogram: 1}]\nsignal: {weighted: true, histogram: '{m}', points: [" + numbered(100_001, "%d,") + "]}", "signal points"},
	} {
		path := filepath.Join(t.TempDir(), "input")
		if err := os.WriteFile(path, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := load.Inspect(path, load.Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gave %.200v, want %q", name, err, c.want)
		}
	}
}
